//! Only what exists can be mounted read-only, so a missing settings file is stood in for while the command runs.
//!
//! Several sandboxes can rely on one placeholder, and removing it would undo their mounts. Each holds a shared lock
//! on its folder, and the last to leave clears the folder, also of what a killed one left behind.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{CWD, FileType, Mode, mknodat};

use crate::sandbox::{PLACEHOLDER_MODE, is_placeholder};

/// Another sandbox holds a folder for a moment only, to clear it.
const LOCK_TRIES: u32 = 400;
const LOCK_PAUSE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
pub enum Shape {
    Folder,
    /// For a file in a working tree: git passes over a socket, so it cannot be committed.
    Socket,
    File,
}

#[derive(Default)]
pub struct Placeholders {
    locks: BTreeMap<PathBuf, File>,
    forbidden: Vec<PathBuf>,
}

/// What changes nothing for the program that reads this file.
pub fn neutral_text(path: &Path) -> &'static str {
    match path.extension().or(path.file_name()).and_then(|name| name.to_str()) {
        Some("json") if path.ends_with(".mcp.json") => "{\"mcpServers\": {}}\n",
        Some("json" | "jsonc" | "yml" | "yaml") => "{}\n",
        Some("commondir") => ".\n",
        _ => "",
    }
}

/// A placeholder of any shape. A file that the user has written to since is no longer one.
pub fn is_ours(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| {
        let is_neutral = || fs::read(path).is_ok_and(|text| text == neutral_text(path).as_bytes());
        let is_marked_file = found.is_file() && found.mode() & 0o1777 == PLACEHOLDER_MODE;
        is_placeholder(path, &found) || (is_marked_file && is_neutral())
    })
}

impl Placeholders {
    /// Makes one, or shares the one that is there.
    pub fn put(&mut self, path: &Path, shape: Shape) -> io::Result<()> {
        self.lock(path.parent().unwrap_or(path))?;
        let made = match shape {
            Shape::Folder => DirBuilder::new().mode(PLACEHOLDER_MODE).create(path),
            Shape::Socket => {
                let mode = Mode::from_raw_mode(PLACEHOLDER_MODE);
                mknodat(CWD, path, FileType::Socket, mode, 0).map_err(Into::into)
            }
            Shape::File => write_whole(path),
        };
        match made {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            Ok(()) if !is_ours(path) => {
                remove(path);
                Err(io::Error::other("its file system keeps no permissions, so create it first"))
            }
            made => made,
        }
    }

    pub fn forbid(&mut self, path: &Path) {
        self.forbidden.push(path.into());
    }

    fn lock(&mut self, folder: &Path) -> io::Result<()> {
        if self.locks.contains_key(folder) {
            return Ok(());
        }
        let lock = File::open(folder)?;
        for _ in 0..LOCK_TRIES {
            if lock.try_lock_shared().is_ok() {
                break;
            }
            std::thread::sleep(LOCK_PAUSE);
        }
        lock.try_lock_shared()?;
        self.locks.insert(folder.into(), lock);
        Ok(())
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        self.forbidden.iter().for_each(|path| remove(path));
        for (folder, lock) in std::mem::take(&mut self.locks) {
            if lock.unlock().is_ok() && lock.try_lock().is_ok() {
                let paths =
                    fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
                paths.filter(|path| is_ours(path)).for_each(|path| remove(&path));
            }
        }
    }
}

fn remove(path: &Path) {
    let _ = fs::remove_dir(path).or_else(|_| fs::remove_file(path));
}

/// Git gives up on a `commondir` that is still empty.
fn write_whole(path: &Path) -> io::Result<()> {
    let draft = path.with_file_name(format!(".belay-{}.tmp", std::process::id()));
    let mut file =
        OpenOptions::new().write(true).create_new(true).mode(PLACEHOLDER_MODE).open(&draft)?;
    let linked =
        file.write_all(neutral_text(path).as_bytes()).and_then(|()| fs::hard_link(&draft, path));
    fs::remove_file(&draft)?;
    linked
}
