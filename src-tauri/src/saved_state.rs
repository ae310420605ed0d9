//! What the page keeps between runs, such as the selected session and the columns' widths.

use std::path::{Path, PathBuf};

use belay_protocol::{Home, Result};
use tauri::State;

use crate::engine::failed;

#[tauri::command]
pub fn read_saved_state(home: State<'_, Home>) -> Option<String> {
    std::fs::read_to_string(file(&home)).ok()
}

#[tauri::command]
pub fn write_saved_state(text: String, home: State<'_, Home>) -> Result<()> {
    replace(&file(&home), &text).map_err(failed)
}

/// In one step, so that a window that is ended meanwhile leaves the old text whole.
pub fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let draft = file.with_extension("new");
    std::fs::write(&draft, text)?;
    std::fs::rename(draft, file)
}

fn file(home: &Home) -> PathBuf {
    home.state.join("window.json")
}
