//! A session's turns and operations, and the outside edits between them.

use std::collections::{BTreeMap, HashMap};

use belay_ids::{SessionId, StepId};
use belay_protocol::history::*;
use belay_protocol::review::GitLoss;
use belay_review::Origin;
use belay_store::{self as store, Expiry, StepRow};
use belay_workspace::{GitStep, View};

use super::Reviews;
use crate::failure::{Result, wire_path};

impl Reviews {
    pub fn timeline(&self, GetTimeline { session }: GetTimeline) -> Result<Vec<TimelineEntry>> {
        let session = self.sessions.get(session)?;
        let steps = self.store.steps(session.workspace, session.created_after)?;
        let mut git: HashMap<StepId, Vec<GitEvent>> = HashMap::new();
        for step in self.sessions.workspace(&session)?.git_steps(session.created_after)? {
            git.entry(step.step).or_default().extend(events(&step));
        }
        let git_of = |step: &StepRow| git.get(&step.id).cloned().unwrap_or_default();
        let mut by_turn: HashMap<u32, Vec<&StepRow>> = HashMap::new();
        for step in &steps {
            let own = |origin: &Origin| match *origin {
                Origin::Turn { session: id, number } if id == session.id => Some(number),
                _ => step.operation.as_ref().filter(|it| it.session == Some(session.id))?.turn,
            };
            for number in step.origins.iter().filter_map(own) {
                by_turn.entry(number).or_default().push(step);
            }
        }

        let mut entries = Vec::new();
        let mut turns = self.store.turns(session.id)?.into_iter().peekable();
        let mut add_turns_before = |step: StepId, entries: &mut Vec<TimelineEntry>| {
            while let Some(row) = turns.next_if(|row| row.began_after < step) {
                let (operations, own): (Vec<&StepRow>, Vec<_>) = by_turn
                    .get(&row.number)
                    .into_iter()
                    .flatten()
                    .partition(|step| step.operation.is_some());
                let operations = operations.iter().filter_map(|step| step.operation.as_ref());
                let reverts: Vec<_> = operations
                    .filter(|it| it.kind == store::OperationKind::Revert && !it.undone)
                    .collect();
                // The turn may have worked on since.
                let turn = Origin::Turn { session: session.id, number: row.number };
                let last_edit = own.iter().rfind(|step| step.is_edit_by(turn)).map(|step| step.id);
                let reverted = reverts
                    .iter()
                    .any(|it| it.is_whole != Some(false) && Some(it.step) > last_edit);
                entries.push(TimelineEntry::Turn {
                    changed: last_edit.is_some(),
                    reverted,
                    partly_reverted: !reverted && !reverts.is_empty(),
                    expired: own.iter().any(|step| step.expiry != Expiry::Kept),
                    turn: super::turn(row),
                    git: own.iter().flat_map(|step| git_of(step)).collect(),
                });
            }
        };
        let mut previous = StepId::ZERO;
        for step in &steps {
            add_turns_before(step.id, &mut entries);
            match (entry(step, session.id, git_of(step)), entries.last_mut()) {
                // Outside edits that follow each other are one stretch.
                (
                    Some(TimelineEntry::Outside {
                        git: false, expired: false, events: more, ..
                    }),
                    Some(TimelineEntry::Outside {
                        scope: TimelineRange::Steps { last, .. },
                        at,
                        git: false,
                        expired: false,
                        events,
                    }),
                ) if *last == previous && more.is_empty() && events.is_empty() => {
                    (*last, *at) = (step.id, step.created_at)
                }
                (entry, _) => entries.extend(entry),
            }
            // A step in which git only did its housekeeping breaks no stretch.
            if step.has_edits || step.operation.is_some() {
                previous = step.id;
            }
        }
        add_turns_before(StepId::MAX, &mut entries);
        Ok(entries)
    }
}

/// The session's turns whose losses in git stand.
pub fn git_losses(view: &View, session: SessionId) -> Vec<GitLoss> {
    let mut by_turn: BTreeMap<u32, Vec<GitEvent>> = BTreeMap::new();
    for loss in view.git_losses.iter().filter(|loss| loss.turn.session == session) {
        by_turn.entry(loss.turn.number).or_default().extend(events(&loss.what));
    }
    by_turn.into_iter().map(|(turn, events)| GitLoss { turn, events }).collect()
}

fn events(step: &GitStep) -> impl Iterator<Item = GitEvent> {
    step.events.iter().map(|event| GitEvent {
        kind: event.kind.as_str().into(),
        name: event.name.clone(),
        repository: wire_path(&step.repository),
        summary: event.summary.clone(),
        is_loss: event.is_loss,
    })
}

fn entry(step: &StepRow, session: SessionId, events: Vec<GitEvent>) -> Option<TimelineEntry> {
    let scope = TimelineRange::Steps { first: step.id, last: step.id };
    let (at, expired) = (step.created_at, step.expiry != Expiry::Kept);
    let Some(operation) = &step.operation else {
        let is_outside = step.has_edits && !step.origins.iter().any(|origin| origin.is_turn());
        return is_outside.then(|| TimelineEntry::Outside {
            scope,
            at,
            git: step.origins.contains(&Origin::Git),
            expired,
            events,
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
        store::OperationKind::Mine => OperationKind::Mine,
        store::OperationKind::Edit => OperationKind::Edit,
        _ => return None,
    };
    Some(TimelineEntry::Operation {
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
