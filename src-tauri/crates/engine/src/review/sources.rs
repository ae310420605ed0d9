//! Where the bytes of a file's versions are.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use belay_preview::Source;
use belay_protocol::ErrorCode;
use belay_protocol::compare::{Versions, WhichVersion};
use belay_review::{Entry, FileState, RelPath};
use belay_workspace::{Scope, View, Workspace, sqlite};

use super::{Reviews, scope};
use crate::failure::{Failure, Result, failure};
use crate::paths::{inside, on_disk};

/// A renamed file's state spans both of its names.
pub fn state_in<'a>(view: &'a View, path: &RelPath) -> Option<&'a Arc<FileState>> {
    let listed = view.changes().iter().find(|it| it.path == *path && it.label() == path.as_bytes());
    listed.map(|change| &change.state).or(view.pending.get(path))
}

/// A file whose session has been opened, and whose path has been checked.
pub struct Sources {
    workspace: Arc<Workspace>,
    path: RelPath,
    scope: Scope,
}

impl Sources {
    pub fn of(reviews: &Reviews, versions: &Versions) -> Result<Self> {
        let (workspace, reviewer) = reviews.open(versions.session)?;
        Ok(Self {
            workspace,
            path: inside(&versions.path)?,
            scope: scope(versions.scope, &reviewer),
        })
    }

    /// Nothing, where there was no file. A version that is on the disk comes as that file, protected or not.
    pub fn version(&self, age: WhichVersion) -> Result<Option<Source>> {
        if age == WhichVersion::Old || !matches!(self.scope, Scope::Pending) {
            let changed = self.workspace.read_view(self.scope, |view, texts| {
                let Some(state) = state_in(view, &self.path) else { return Ok(None) };
                let entry = if age == WhichVersion::Old { &state.base } else { &state.disk };
                Ok(Some(entry.file().map(|file| texts.bytes(file)).transpose()?))
            })?;
            if let Some(bytes) = changed {
                return Ok(bytes.map(|bytes| Source::Bytes(Arc::unwrap_or_clone(bytes))));
            }
        }
        self.on_disk()?.map(|file| self.source(file)).transpose()
    }

    /// The older and the newer, if the file has changed.
    pub fn entries(&self) -> Result<Option<(Entry, Entry)>> {
        Ok(self.workspace.read_view(self.scope, |view, _| {
            Ok(state_in(view, &self.path).map(|state| (state.base.clone(), state.disk.clone())))
        })?)
    }

    /// A database comes with what is in its logs.
    pub fn source(&self, file: File) -> Result<Source> {
        let settled = sqlite::settled(file, &self.place());
        Ok(Source::File(
            settled
                .map_err(|cause| belay_workspace::Error::Read { path: self.path.clone(), cause })?,
        ))
    }

    pub fn place(&self) -> PathBuf {
        on_disk(self.workspace.root(), &self.path)
    }

    pub fn on_disk(&self) -> Result<Option<File>> {
        match self.workspace.open_file(&self.path) {
            Ok(file) => Ok(Some(file)),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(cause) => {
                Err(belay_workspace::Error::Read { path: self.path.clone(), cause }.into())
            }
        }
    }

    /// The newer version or, if the file has been deleted, the older.
    pub fn latest(&self) -> Result<Source> {
        match self.version(WhichVersion::New) {
            Ok(Some(source)) => Ok(source),
            newer => match self.version(WhichVersion::Old) {
                Ok(Some(older)) => Ok(older),
                _ => newer?.ok_or_else(|| self.missing()),
            },
        }
    }

    pub fn missing(&self) -> Failure {
        let message = format!("There is no {} in this folder.", self.path);
        failure(ErrorCode::NotFound, message, "It may have been moved or deleted.")
    }
}
