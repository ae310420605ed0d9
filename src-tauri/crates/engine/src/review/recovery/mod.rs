//! Reaches stored files by their paths alone, when their session or their folder may be gone.

mod download;
mod removed;

use belay_protocol::ErrorCode;
use belay_protocol::history::{GetFileHistory, StoredFile};
use belay_review::{ContentId, File, Origin, RelPath};
use belay_store::{SessionRow, StepRow, WorkspaceRow, now};
use belay_workspace::ScanMode;

pub use self::download::Download;
use super::Reviews;
use crate::failure::{Result, failure, wire_path};
use crate::paths::relative;

impl Reviews {
    /// The content, size and mode that a [`version_name`] stands for.
    pub fn stored_version(&self, version: &str) -> Result<(ContentId, u64, u32)> {
        let gone =
            || failure(ErrorCode::Expired, "That version is no longer stored.", "Choose another.");
        let (hash, mode) = version.split_once('-').ok_or_else(gone)?;
        let mut id = ContentId([0; 32]);
        hex::decode_to_slice(hash, &mut id.0).map_err(|_| gone())?;
        let size = self.store.content_size(id)?.ok_or_else(gone)?;
        Ok((id, size, u32::from_str_radix(mode, 8).map_err(|_| gone())?))
    }

    pub fn file_history(&self, GetFileHistory { file }: GetFileHistory) -> Result<Vec<StoredFile>> {
        let (sessions, mut found) = (self.store.sessions()?, Vec::new());
        // Workspaces whose sessions have ended can lie inside each other.
        for row in self.store.workspaces()? {
            let Some(path) = relative(&row.path, file.as_path()) else { continue };
            self.snapshot_if_open(&row, &sessions);
            let versions = self.sessions.load(row.id, &row.path)?.versions(&path)?;
            let begun = sessions.iter().find(|it| it.workspace == row.id).map(|it| it.created_at);
            let mut at = now();
            for (index, version) in versions.iter().enumerate().rev() {
                // One that no step wrote was there by the time of the next.
                at = match &version.step {
                    Some(step) => step.created_at,
                    None => begun.filter(|_| index == 0).map_or(at, |begun| begun.min(at)),
                };
                let Some(file) = version.entry.file() else { continue };
                if self.store.has_content(file.content)? {
                    let cause = version.step.as_ref().map_or("As Belay found it".into(), |step| {
                        cause("Written", step, &sessions)
                    });
                    found.push(describe(&row, &version.path, file, at, cause));
                }
            }
        }
        found.sort_by_key(|file| std::cmp::Reverse(file.at));
        Ok(found)
    }

    /// Stores what only the live view has seen. A folder that is gone still has its history.
    fn snapshot_if_open(&self, row: &WorkspaceRow, sessions: &[SessionRow]) {
        let open = sessions.iter().find(|it| it.workspace == row.id && it.is_open());
        if let Some(Ok(workspace)) = open.map(|session| self.sessions.workspace(session)) {
            let _ = workspace.snapshot(ScanMode::Incremental);
        }
    }
}

/// The mode is in a version's name so that a copy of a private file is private too.
pub fn version_name(file: &File) -> String {
    format!("{}-{:o}", hex::encode(file.content.0), file.mode)
}

fn describe(row: &WorkspaceRow, path: &RelPath, file: &File, at: i64, cause: String) -> StoredFile {
    StoredFile {
        workspace: row.path.clone().into(),
        path: wire_path(path),
        content: version_name(file),
        size: file.size,
        at,
        cause,
    }
}

/// Such as `Deleted in turn 3 of "Split billing"`.
fn cause(verb: &str, step: &StepRow, sessions: &[SessionRow]) -> String {
    let turn = |origin: &Origin| match *origin {
        Origin::Turn { session, number } => Some((session, number)),
        _ => None,
    };
    match (&step.operation, step.origins.iter().find_map(turn)) {
        (Some(operation), _) => format!("{verb} by Belay: {}", operation.summary),
        (None, Some((id, number))) => match sessions.iter().find(|it| it.id == id) {
            Some(session) => format!("{verb} in turn {number} of “{}”", session.title),
            None => format!("{verb} in a turn of a deleted session"),
        },
        (None, None) => format!("{verb} outside any turn"),
    }
}
