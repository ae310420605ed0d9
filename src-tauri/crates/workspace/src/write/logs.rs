//! The logs that go with a database. One that stayed behind would be played over whatever took the name.

use std::io::{self, Read};

use belay_review::RelPath;

use super::plan::Plan;
use crate::folder::Folder;
use crate::sqlite::{self, LOG_ENDINGS};

/// No log begins with this much text.
const SAMPLE_BYTES: u64 = 32;

impl Plan {
    /// The endings of the files in `folder` that would be logs if `path` were a database.
    pub fn logs(&self, folder: &Folder, path: &RelPath) -> io::Result<Vec<&'static [u8]>> {
        let mut endings = Vec::new();
        for ending in LOG_ENDINGS {
            let name = with_ending(path.name(), ending);
            let opened = match folder.open_file(&name) {
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => None,
                opened => sqlite::if_there(opened)?,
            };
            let Some((log, _)) = opened else { continue };
            let mut start = Vec::new();
            log.take(SAMPLE_BYTES).read_to_end(&mut start)?;
            let is_text =
                !start.is_empty() && !start.contains(&0) && str::from_utf8(&start).is_ok();
            if !is_text && !self.separate.contains(&path.parent().join(&name)) {
                endings.push(ending);
            }
        }
        Ok(endings)
    }
}

pub(super) fn is_database(folder: &Folder, name: &[u8]) -> io::Result<bool> {
    sqlite::if_there(folder.open_file(name))?.map_or(Ok(false), |(it, _)| sqlite::has_header(&it))
}

pub(super) fn with_ending(name: &[u8], ending: &[u8]) -> Vec<u8> {
    [name, ending].concat()
}
