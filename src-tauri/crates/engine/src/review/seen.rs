//! Files that the user has marked as seen, until they change again.

use std::collections::HashMap;

use belay_ids::SessionId;
use belay_protocol::attention::MarkSeen;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::{Change, Hunk, Ownership};
use belay_workspace::View;

use super::Reviews;
use crate::failure::{Result, failure};

impl Reviews {
    pub fn mark_seen(&self, MarkSeen { session, path, hunks }: MarkSeen) -> Result<()> {
        let (workspace, reviewer) = self.open(session)?;
        let view = workspace.view();
        let version_of = |shown: Vec<String>| {
            let is_as_shown = |change: &&Change| {
                let is_other = |hunk: &Hunk| reviewer.ownership(&hunk.origins) == Ownership::Other;
                change
                    .state
                    .hunks
                    .iter()
                    .all(|it| is_other(it) || shown.contains(&it.id.to_string()))
            };
            let change = view.changes().iter().find(|change| change.label() == path.0);
            change.filter(is_as_shown).map(version).ok_or_else(|| {
                let message =
                    format!("{path} has changed since it was shown, so it is not marked as seen.");
                failure(ErrorCode::Stale, message, "Read it again.")
            })
        };
        let added = hunks.map(version_of).transpose()?;

        let mut lapsed = self.store.seen_files(reviewer.session)?;
        for held in still_seen(&lapsed, &view).iter().filter(|held| **held != path) {
            lapsed.remove(&held.0);
        }
        let lapsed: Vec<_> = lapsed.into_keys().collect();
        let added = added.as_deref().map(|version| (&path.0[..], version));
        self.store.change_seen_files(reviewer.session, &lapsed, added)?;
        self.events.send(Event::Files { sessions: vec![session], paths: Some(Vec::new()) });
        Ok(())
    }

    /// The pending files that are as they were when they were marked.
    pub fn seen(&self, session: SessionId, view: &View) -> Result<Vec<OsText>> {
        Ok(still_seen(&self.store.seen_files(session)?, view))
    }
}

fn still_seen(marks: &HashMap<Vec<u8>, String>, view: &View) -> Vec<OsText> {
    let holds = |change: &Change| {
        let path = change.label();
        (*marks.get(&path)? == version(change)).then_some(OsText(path))
    };
    view.changes().iter().filter_map(holds).collect()
}

/// The disk's side alone, so that accepting a part of a file leaves it seen.
fn version(change: &Change) -> String {
    serde_json::to_string(&change.state.disk).unwrap_or_default()
}
