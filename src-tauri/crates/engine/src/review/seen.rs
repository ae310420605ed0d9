//! Files that the user has marked as seen, until they change again.

use belay_ids::SessionId;
use belay_protocol::attention::MarkSeen;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::{Change, Entry};
use belay_workspace::{ScanMode, View};

use super::Reviews;
use super::lines::listed_hunks;
use crate::failure::{Result, failure};

impl Reviews {
    pub fn mark_seen(&self, MarkSeen { session, path, hunks }: MarkSeen) -> Result<()> {
        let (workspace, reviewer) = self.open(session)?;
        let view = workspace.view();
        let version_of = |shown: Vec<String>| {
            let is_as_shown = |change: &&Change| {
                listed_hunks(&change.state, &reviewer).all(|it| shown.contains(&it.id.to_string()))
            };
            let change = view.changes().iter().find(|change| change.label() == path.0);
            change.filter(is_as_shown).map(|change| &change.state.disk).ok_or_else(|| {
                let message =
                    format!("{path} has changed since it was shown, so it is not marked as seen.");
                failure(ErrorCode::Stale, message, "Read it again.")
            })
        };
        let added = hunks.map(version_of).transpose()?;

        // What changes later is shown against these bytes, which only the watcher may have seen so far.
        if let Some(content) = added.and_then(Entry::content)
            && !self.store.has_content(content)?
            && let Err(cause) = workspace.snapshot(ScanMode::Incremental)
        {
            tracing::warn!("cannot store a file that was seen: {cause}");
        }

        let mut lapsed = self.store.seen_files(reviewer.session)?;
        for pending in view.changes().iter().map(Change::label).filter(|it| *it != path.0) {
            lapsed.remove(&pending);
        }
        let lapsed: Vec<_> = lapsed.into_keys().collect();
        let added = added.map(|version| (&path.0[..], version));
        self.store.change_seen_files(reviewer.session, &lapsed, added)?;
        self.events.send(Event::Files { sessions: vec![session], paths: Some(Vec::new()) });
        Ok(())
    }

    /// The pending files that are as they were when they were marked, and those that are not. The disk's side alone
    /// counts, so that accepting a part of a file leaves it seen.
    pub fn seen(&self, session: SessionId, view: &View) -> Result<(Vec<OsText>, Vec<OsText>)> {
        let marks = self.store.seen_files(session)?;
        let (mut same, mut changed) = (Vec::new(), Vec::new());
        for change in view.changes() {
            let path = change.label();
            if let Some(mark) = marks.get(&path) {
                if *mark == change.state.disk { &mut same } else { &mut changed }
                    .push(OsText(path));
            }
        }
        Ok((same, changed))
    }
}
