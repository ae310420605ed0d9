//! A file's stored versions.

use belay_ids::SessionId;
use belay_protocol::OsText;
use belay_protocol::history::*;
use belay_protocol::review::FileDiff;
use belay_review::{Entry, File, FileState, Hunk, HunkId, MAX_TEXT_BYTES, Reviewer, Span};
use belay_workspace::ScanMode;

use super::recovery::version_name;
use super::{Reviews, describe, diff};
use crate::failure::{Failure, Result, wire_path};
use crate::new_file;
use crate::paths::inside;

impl Reviews {
    pub fn versions(&self, ListVersions { session, path }: ListVersions) -> Result<Vec<Version>> {
        let (workspace, reviewer) = self.open(session)?;
        if self.sessions.get(session)?.is_open() {
            // A folder that is gone still has its history.
            let _ = workspace.snapshot(ScanMode::Incremental);
        }
        let describe = |belay_workspace::Version { entry, step, path }| {
            let stored = match entry.file() {
                Some(file) if self.store.has_content(file.content)? => Some(file),
                _ => None,
            };
            let why_none = match &entry {
                Entry::File(_) => stored.is_none().then_some("Expired"),
                Entry::Absent => Some("Deleted"),
                Entry::Link(_) => Some("A symbolic link"),
                Entry::Folder { .. } => Some("A folder"),
                Entry::Uncaptured(skipped) => Some(describe::reason(skipped.reason)),
            };
            let operation =
                step.as_ref().and_then(|step| Some(step.operation.as_ref()?.summary.clone()));
            Ok(Version {
                path: wire_path(&path),
                content: stored.map(version_name),
                size: entry.file().map_or(0, |file| file.size),
                at: step.as_ref().map(|step| step.created_at),
                origins: step
                    .as_ref()
                    .map(|step| describe::origins(&step.origins, &reviewer))
                    .unwrap_or_default(),
                note: why_none.map(String::from).or(operation),
            })
        };
        workspace.versions(&inside(&path)?)?.into_iter().map(describe).collect()
    }

    pub fn compare_versions(&self, call: CompareVersions) -> Result<FileDiff> {
        let load = |version: Option<String>| {
            let Some(version) = version else { return Ok((Entry::Absent, Vec::new())) };
            let (content, size, _) = self.stored_version(&version)?;
            if size > MAX_TEXT_BYTES {
                let file = File { content, size, text: None, ..File::of(&[], 0) };
                return Ok((Entry::File(file), Vec::new()));
            }
            let bytes = self.store.content(content)?;
            Ok::<_, Failure>((Entry::File(File::of(&bytes, 0)), bytes))
        };
        let ((base, old), (disk, new)) = (load(call.old)?, load(call.new)?);
        let hunk = Hunk::new(HunkId::of((&base, &disk)), Span::Whole, Default::default());
        let hunks = Vec::from_iter((base != disk).then_some(hunk));
        let state = FileState::new(base, disk, hunks);
        // The one hunk has no origins, so it reads the same to any session.
        let reviewer = Reviewer { session: SessionId::default(), open: Default::default() };
        let encoding = diff::named_encoding(call.encoding)?;
        Ok(diff::display(call.path, &state, [&old, &new], encoding, &reviewer))
    }

    pub fn save_version(
        &self,
        SaveVersion { workspace, content, to }: SaveVersion,
    ) -> Result<OsText> {
        let (content, _, mode) = self.stored_version(&content)?;
        new_file::save(workspace.as_path(), &to, mode & 0o777, |file| {
            Ok(self.store.copy_content(content, file)?)
        })
    }
}
