//! What the page keeps between runs, such as the selected session and the columns' widths.

use std::path::PathBuf;

use belay_protocol::{Home, Result};
use tauri::State;

use crate::engine::failed;

#[tauri::command]
pub fn recall(home: State<'_, Home>) -> Option<String> {
    std::fs::read_to_string(file(&home)).ok()
}

#[tauri::command]
pub fn remember(text: String, home: State<'_, Home>) -> Result<()> {
    std::fs::write(file(&home), text).map_err(failed)
}

fn file(home: &Home) -> PathBuf {
    home.state.join("window.json")
}
