//! Starts `belay-desktop`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use belay_os::process;
use belay_protocol::{Error, Home, Result};
use serde_json::json;

use crate::engine::own_program;
use crate::output::{Output, failed};
use crate::selection::Selected;

const PROGRAM: &str = "belay-desktop";
const HOW_TO_GET: &str =
    "To get it, install Belay's package, or run `make install` in a clone of its repository.";

/// A missing library or a dead display shows within this time.
const EARLY_FAILURE: Duration = Duration::from_millis(600);

/// An open window takes the folder or session, and no second one appears.
pub fn open(out: Output, folder: Option<&Path>, session: Option<&str>) -> Result<()> {
    let folder = folder.map(existing_folder).transpose()?;
    let program = find()?;
    match session {
        Some(id) => {
            let id = Selected::find(Some(id))?.id().to_string();
            launch(out, &program, &["--session".as_ref(), id.as_ref()])
        }
        None => launch(out, &program, folder.as_deref().map(Path::as_os_str).as_slice()),
    }
}

/// The window's program, if it can be shown here.
pub fn find() -> Result<PathBuf> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !(cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) {
        let hint = "Belay works without one: try `belay demo`, or see `belay --help`.";
        return Err(Error::failed("There is no display for the window.", hint));
    }
    let beside = own_program()?.with_file_name(PROGRAM);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates =
        [beside].into_iter().chain(belay_os::path::candidates(PROGRAM.as_ref(), &path));
    candidates.find(|program| program.is_file()).ok_or_else(|| {
        let message = format!("The window, {PROGRAM}, is neither beside `belay` nor on the PATH.");
        Error::not_found(message, HOW_TO_GET)
    })
}

/// Returns while the window lives on, in a session of its own.
pub fn launch(out: Output, program: &Path, arguments: &[&OsStr]) -> Result<()> {
    let home = Home::from_env()?;
    home.prepare()?;
    let log = home.state.join("window.log");
    let start = || {
        let mut command = Command::new(program);
        process::detach(&mut command).args(arguments).stderr(File::create(&log)?);
        // Opened from one of Belay's own terminals, it must not end with that terminal.
        command.env_remove(belay_terminal::MARK);
        command.spawn().map(|window| process::early_exit(window, EARLY_FAILURE))
    };
    let ended = start().map_err(|cause| {
        failed(format_args!("start {}", program.display()), cause, "Install Belay again.")
    })?;
    if ended.is_some_and(|status| !status.success()) {
        let said = fs::read_to_string(&log).unwrap_or_default();
        let message = format!("The window could not open.\n{}", said.trim());
        let hint =
            "Check DISPLAY, and that WebKitGTK is installed. The other commands need neither.";
        return Err(Error::failed(message.trim_end(), hint));
    }
    out.show(&json!({}), String::new)
}

fn existing_folder(folder: &Path) -> Result<PathBuf> {
    fs::read_dir(folder).and_then(|_| folder.canonicalize()).map_err(|cause| {
        failed(format_args!("open {}", folder.display()), cause, "Name a folder that you can read.")
    })
}
