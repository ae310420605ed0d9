//! The timeline, and a file's stored versions.

use std::collections::HashMap;

use belay_protocol::history::*;
use belay_protocol::review::FileDiff;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{ContentId, Entry, FileState, Hunk, HunkId, MAX_TEXT_BYTES, Origin, Span};
use belay_store::{self as store, Expiry, StepRow};
use belay_workspace::Look;

use super::{describe, diff, inside, open};
use crate::fault::{Fault, Result, fault};
use crate::new_file;
use crate::peer::Peer;

pub fn timeline(peer: &Peer, GetTimeline { session }: GetTimeline) -> Result<Vec<Moment>> {
    let session = peer.session(&session)?;
    let steps = peer.store.steps(session.workspace, session.created_after)?;
    let mut by_turn: HashMap<u32, Vec<&StepRow>> = HashMap::new();
    for step in &steps {
        let own = |origin: &Origin| match *origin {
            Origin::Turn { session: id, number } if id == session.id => Some(number),
            _ => {
                step.operation
                    .as_ref()
                    .filter(|operation| operation.session == Some(session.id))?
                    .turn
            }
        };
        step.origins
            .iter()
            .filter_map(own)
            .for_each(|number| by_turn.entry(number).or_default().push(step));
    }

    let mut moments = Vec::new();
    let mut turns = peer.store.turns(session.id)?.into_iter().peekable();
    let mut add_turns_before = |step: i64, moments: &mut Vec<Moment>| {
        while let Some(row) = turns.next_if(|row| row.began_after < step) {
            let (operations, own): (Vec<&StepRow>, Vec<_>) = by_turn
                .get(&row.number)
                .into_iter()
                .flatten()
                .partition(|step| step.operation.is_some());
            let mut operations = operations.iter().filter_map(|step| step.operation.as_ref());
            moments.push(Moment::Turn {
                changed: own.iter().any(|step| step.has_edits),
                reverted: operations.any(|operation| {
                    operation.kind == store::OperationKind::Revert && !operation.undone
                }),
                expired: own.iter().any(|step| step.expiry != Expiry::Kept),
                turn: super::turn(row),
            });
        }
    };
    let mut previous = 0;
    for step in &steps {
        add_turns_before(step.id, &mut moments);
        match (moment(step, session.id), moments.last_mut()) {
            // Outside edits that follow each other are one stretch.
            (
                Some(Moment::Outside { git: false, expired: false, .. }),
                Some(Moment::Outside {
                    scope: Scope::Steps { last, .. },
                    at,
                    git: false,
                    expired: false,
                }),
            ) if *last == previous => (*last, *at) = (step.id, step.created_at),
            (moment, _) => moments.extend(moment),
        }
        previous = step.id;
    }
    add_turns_before(i64::MAX, &mut moments);
    Ok(moments)
}

fn moment(step: &StepRow, session: belay_review::SessionId) -> Option<Moment> {
    let (scope, at, expired) = (
        Scope::Steps { first: step.id, last: step.id },
        step.created_at,
        step.expiry != Expiry::Kept,
    );
    let Some(operation) = &step.operation else {
        let is_outside = step.has_edits && !step.origins.iter().any(|origin| origin.is_turn());
        return is_outside.then(|| Moment::Outside {
            scope,
            at,
            git: step.origins.contains(&Origin::Git),
            expired,
        });
    };
    let automatic = operation.kind == store::OperationKind::AutoAccept;
    let kind = match operation.kind {
        store::OperationKind::AutoAccept => OperationKind::Accept,
        _ if operation.session != Some(session) => return None,
        store::OperationKind::Accept => OperationKind::Accept,
        store::OperationKind::Revert => OperationKind::Revert,
        store::OperationKind::Repair => OperationKind::Repair,
        store::OperationKind::Restore => OperationKind::Restore,
        _ => return None,
    };
    Some(Moment::Operation {
        number: step.id,
        kind,
        summary: operation.summary.clone(),
        scope,
        at,
        undone: operation.undone,
        automatic,
        expired,
    })
}

pub fn versions(peer: &Peer, ListVersions { session, path }: ListVersions) -> Result<Vec<Version>> {
    let (workspace, viewer) = open(peer, &session)?;
    if peer.session(&session)?.is_open() {
        // A folder that is gone still has its history.
        let _ = workspace.snapshot(Look::Watched);
    }
    let describe = |belay_workspace::Version { entry, step }| {
        let stored = entry
            .content()
            .map(|id| Ok::<_, Fault>(peer.store.has_content(id)?.then_some(id)))
            .transpose()?
            .flatten();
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
            content: stored
                .and(entry.file())
                .map(|file| format!("{}-{:o}", hex::encode(file.content.0), file.mode)),
            size: entry.file().map_or(0, |file| file.size),
            at: step.as_ref().map(|step| step.created_at),
            origins: step
                .as_ref()
                .map(|step| describe::origins(&step.origins, &viewer))
                .unwrap_or_default(),
            note: why_none.map(String::from).or(operation),
        })
    };
    workspace.versions(&inside(&path)?)?.into_iter().map(describe).collect()
}

pub fn compare_versions(peer: &Peer, call: CompareVersions) -> Result<FileDiff> {
    let load = |version: Option<String>| {
        let Some(version) = version else { return Ok((Entry::Absent, Vec::new())) };
        let (content, size, _) = stored(peer, &version)?;
        if size > MAX_TEXT_BYTES {
            return Ok((
                Entry::File(belay_review::File { content, size, mode: 0, text: None }),
                Vec::new(),
            ));
        }
        let bytes = peer.store.content(content)?;
        Ok::<_, Fault>((Entry::File(belay_review::File::of(&bytes, 0)), bytes))
    };
    let ((base, old), (disk, new)) = (load(call.old)?, load(call.new)?);
    let hunk = Hunk {
        id: HunkId::of((&base, &disk)),
        span: Span::Whole,
        origins: Default::default(),
        overwrote: false,
    };
    let state =
        FileState { hunks: (base != disk).then_some(hunk).into_iter().collect(), base, disk };
    let viewer = peer.viewer(&peer.session(&call.session)?)?;
    Ok(diff::display(
        call.path,
        &state,
        [&old, &new],
        diff::named_encoding(call.encoding)?,
        &viewer,
    ))
}

pub fn save_version(
    peer: &Peer,
    SaveVersion { session, content, to }: SaveVersion,
) -> Result<OsText> {
    let (content, _, mode) = stored(peer, &content)?;
    let folder = peer.session(&session)?.folder;
    new_file::save(&folder, &to, mode & 0o777, |file| Ok(peer.store.copy_content(content, file)?))
}

/// A version's content, size and mode. The mode is in its name so that a copy of a private file is private too.
fn stored(peer: &Peer, version: &str) -> Result<(ContentId, u64, u32)> {
    let gone = || fault(ErrorCode::Expired, "That version is no longer stored.", "Choose another.");
    let (hash, mode) = version.split_once('-').ok_or_else(gone)?;
    let mut id = ContentId([0; 32]);
    hex::decode_to_slice(hash, &mut id.0).map_err(|_| gone())?;
    Ok((
        id,
        peer.store.content_size(id)?.ok_or_else(gone)?,
        u32::from_str_radix(mode, 8).map_err(|_| gone())?,
    ))
}
