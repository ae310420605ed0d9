//! Where the bytes of a file's versions are.

use std::fs::File;
use std::sync::Arc;

use belay_preview::Source;
use belay_protocol::ErrorCode;
use belay_protocol::compare::{Age, Versions};
use belay_review::{Entry, FileState, RelPath};
use belay_workspace::{Scope, View};

use super::{inside, open, scope};
use crate::fault::{Result, fault};
use crate::peer::Peer;

/// A renamed file's state spans both of its names.
pub fn state_in<'a>(view: &'a View, path: &RelPath) -> Option<&'a Arc<FileState>> {
    let listed = view.changes().iter().find(|it| it.path == *path && it.label() == path.as_bytes());
    listed.map(|change| &change.state).or(view.pending.get(path))
}

/// Nothing, where there was no file. A version that is on the disk comes as that file, protected or not.
pub fn source(peer: &Peer, versions: &Versions, age: Age) -> Result<Option<Source>> {
    let (workspace, viewer) = open(peer, &versions.session)?;
    let (path, scope) = (inside(&versions.path)?, scope(versions.scope, &viewer));
    if age == Age::Old || !matches!(scope, Scope::Pending) {
        let changed = workspace.read_view(scope, |view, texts| {
            let Some(state) = state_in(view, &path) else { return Ok(None) };
            let entry = if age == Age::Old { &state.base } else { &state.disk };
            Ok(Some(entry.file().map(|file| texts.bytes(file)).transpose()?))
        })?;
        if let Some(bytes) = changed {
            return Ok(bytes.map(|bytes| Source::Bytes(Arc::unwrap_or_clone(bytes))));
        }
    }
    Ok(file_on_disk(peer, versions)?.map(Source::File))
}

/// The older and the newer, if the file has changed.
pub fn entries(peer: &Peer, versions: &Versions) -> Result<Option<(Entry, Entry)>> {
    let (workspace, viewer) = open(peer, &versions.session)?;
    let path = inside(&versions.path)?;
    Ok(workspace.read_view(scope(versions.scope, &viewer), |view, _| {
        Ok(state_in(view, &path).map(|state| (state.base.clone(), state.disk.clone())))
    })?)
}

pub fn file_on_disk(peer: &Peer, versions: &Versions) -> Result<Option<File>> {
    let path = inside(&versions.path)?;
    match open(peer, &versions.session)?.0.open_file(&path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(belay_workspace::Error::Read { path, cause }.into()),
    }
}

/// The newer version or, if the file has been deleted, the older.
pub fn latest_source(peer: &Peer, versions: &Versions) -> Result<Source> {
    match source(peer, versions, Age::New) {
        Ok(Some(source)) => Ok(source),
        newer => match source(peer, versions, Age::Old) {
            Ok(Some(older)) => Ok(older),
            _ => newer?.ok_or_else(|| {
                let message = format!("There is no {} in this folder.", versions.path);
                fault(ErrorCode::NotFound, message, "It may have been moved or deleted.")
            }),
        },
    }
}
