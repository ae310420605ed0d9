//! Images that the user pastes for an agent. Agents take them by path, so each is a file, kept as long as its session.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_ids::SessionId;
use belay_protocol::terminals::SavePasted;
use belay_protocol::{ErrorCode, Home, OsText};

use super::Sessions;
use crate::failure::{Result, failure};

impl Sessions {
    pub fn save_pasted(&self, SavePasted { session, base64 }: SavePasted) -> Result<OsText> {
        let session = self.get(session)?;
        let image = BASE64_STANDARD.decode(base64).unwrap_or_default();
        let suffix = suffix_for(&image).ok_or_else(|| {
            let message = "What was pasted is not a PNG, JPEG, GIF or WebP image.";
            let hint = "Save it as a file, and drop that on the terminal.";
            failure(ErrorCode::Invalid, message, hint)
        })?;
        let folder = folder(self.home, session.id);
        write(&folder, suffix, &image).map(Into::into).map_err(|cause| {
            let message = format!("The image cannot be saved in {}: {cause}.", folder.display());
            let hint = "Check the folder and its free space, then paste again.";
            failure(ErrorCode::Failed, message, hint)
        })
    }

    /// Removes the images of sessions that have been deleted.
    pub fn sweep_pasted(&self) -> Result<()> {
        // Listed first, so that a session made meanwhile keeps its own.
        let folders: Vec<_> =
            fs::read_dir(root(self.home)).into_iter().flatten().flatten().collect();
        let sessions = self.store.sessions()?;
        for folder in folders {
            if sessions.iter().all(|session| folder.file_name() != *session.id.to_string())
                && let Err(cause) = fs::remove_dir_all(folder.path())
            {
                tracing::warn!("cannot remove {}: {cause}", folder.path().display());
            }
        }
        Ok(())
    }
}

pub fn folder(home: &Home, session: SessionId) -> PathBuf {
    root(home).join(session.to_string())
}

fn root(home: &Home) -> PathBuf {
    home.state.join("pasted")
}

/// Agents tell an image from any other path by its ending.
fn suffix_for(image: &[u8]) -> Option<&'static str> {
    match image {
        [0x89, b'P', b'N', b'G', ..] => Some(".png"),
        [0xff, 0xd8, 0xff, ..] => Some(".jpg"),
        [b'G', b'I', b'F', b'8', ..] => Some(".gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(".webp"),
        _ => None,
    }
}

fn write(folder: &Path, suffix: &str, image: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().prefix("image-").suffix(suffix).tempfile_in(folder)?;
    file.write_all(image)?;
    Ok(file.keep()?.1)
}
