//! What is in an operation's way, with the lines that it would cost to go ahead.

use std::collections::BTreeSet;
use std::ops::Range;

use belay_ids::StepId;
use belay_protocol::OsText;
use belay_protocol::review::{Conflict, ConflictRegion};
use belay_review::{Entry, Lines, Obstacle, Origin, Ownership, RelPath, Reviewer};
use belay_store::{StepRow, Store};
use belay_workspace::{Action, OperationResult, Workspace};

use super::diff;
use crate::failure::{sentence, wire_path};

/// How far back a file's versions are read to find whose its lines are.
const MOST_VERSIONS: usize = 200;

pub fn describe(
    store: &Store,
    (workspace, reviewer): (&Workspace, &Reviewer),
    action: &Action,
    OperationResult { plan, texts, git, .. }: &OperationResult,
) -> Vec<Conflict> {
    let side = |entry: &Entry, lines: Option<&Range<u32>>| {
        let bytes = entry
            .text()
            .map_or(Some(Default::default()), |file| texts.get(&file.content).cloned())?;
        let text = Lines::new(bytes);
        Some(diff::side(entry, text.slice(lines.unwrap_or(&text.all())), encoding_rs::UTF_8).0)
    };
    let place = |region: &belay_review::ConflictRegion| match &region.lines {
        Some(edit) => edit.old.clone(),
        None => 0..region.current.file().and_then(|file| file.text).map_or(0, |shape| shape.lines),
    };
    let regions = |path: &RelPath| {
        let regions = plan.regions.get(path)?;
        let current = regions.first()?.current.text().filter(|it| texts.contains_key(&it.content));
        let later = current.and_then(|current| {
            let subject = Subject::of(store, reviewer, action)?;
            let lines = regions.iter().flat_map(place);
            subject.other_work(store, workspace, (path, current), lines)
        });
        let describe = |region: &belay_review::ConflictRegion| {
            let (lines, place) = (region.lines.as_ref(), place(region));
            let later = later.iter().flat_map(|later| later.range(place.clone()));
            Some(ConflictRegion {
                id: region.id.to_string(),
                line: lines.map(|edit| edit.old.start + 1),
                current: side(&region.current, lines.map(|edit| &edit.old))?,
                wanted: side(&region.wanted, lines.map(|edit| &edit.new))?,
                later: later.map(|line| line - place.start).collect(),
            })
        };
        regions.iter().map(describe).collect::<Option<Vec<_>>>()
    };
    let conflict = |(path, &obstacle): (&RelPath, &Obstacle)| Conflict {
        path: wire_path(path),
        message: sentence(obstacle, &path.to_string()),
        others: obstacle == Obstacle::Shared,
        keep_commits: false,
        regions: regions(path).unwrap_or_default(),
    };
    let in_git = git.conflicts.iter().map(|it| Conflict {
        path: OsText(it.path.label(true)),
        message: it.message.clone(),
        others: false,
        keep_commits: it.yields_to_branch,
        regions: Vec::new(),
    });
    plan.obstacles.iter().map(conflict).chain(in_git).collect()
}

/// The work that an operation means to take back.
struct Subject<'a> {
    /// Nothing up to this step is in question.
    after: StepId,
    covers: Box<dyn Fn(&StepRow) -> bool + 'a>,
}

impl<'a> Subject<'a> {
    fn of(store: &Store, reviewer: &'a Reviewer, action: &Action) -> Option<Self> {
        let session = reviewer.session;
        let flipped = match *action {
            Action::RevertTurn(number) => {
                let turn = Origin::Turn { session, number };
                let after = store.turns_from(session, number).ok()?.first()?.began_after;
                let covers = Box::new(move |step: &StepRow| step.origins.contains(&turn));
                return Some(Self { after, covers });
            }
            Action::Undo(Some(step)) => store.step(step).ok()??.operation,
            Action::Undo(None) => store.next_to_undo(session).ok()?,
            Action::Redo => store.next_to_redo(session).ok()?,
            _ => {
                let covers = |step: &StepRow| reviewer.ownership(&step.origins) == Ownership::Own;
                return Some(Self { after: StepId::ZERO, covers: Box::new(covers) });
            }
        };
        Some(Self { after: flipped?.last_step, covers: Box::new(|_| false) })
    }

    /// Which of these lines some other step wrote. Nothing, unless `current` is the file as it is on the disk.
    fn other_work(
        &self,
        store: &Store,
        workspace: &Workspace,
        (path, current): (&RelPath, &belay_review::File),
        lines: impl Iterator<Item = u32>,
    ) -> Option<BTreeSet<u32>> {
        let versions = workspace.versions(path).ok()?;
        let read = |entry: &Entry| match entry.text() {
            Some(file) => store.content(file.content).ok().map(Lines::new),
            None => Some(Lines::new(Vec::new())),
        };
        let latest = versions.last().filter(|it| it.entry.content() == Some(current.content))?;
        let mut newer = read(&latest.entry)?;
        // Each line as it is numbered now, and in the version that is being looked at.
        let mut traced: Vec<_> = lines.map(|line| (line, line)).collect();
        let mut found = BTreeSet::new();
        for pair in versions.windows(2).rev().take(MOST_VERSIONS) {
            let step = pair[1].step.as_ref().filter(|it| it.id > self.after && !traced.is_empty());
            let Some((step, older)) = step.and_then(|step| Some((step, read(&pair[0].entry)?)))
            else {
                break;
            };
            let edits = belay_review::diff(&older, &newer);
            traced.retain_mut(|(line, at)| {
                let before = edits.partition_point(|edit| edit.new.start <= *at);
                let Some(edit) = edits[..before].last() else { return true };
                if *at < edit.new.end {
                    found.extend(Some(*line).filter(|_| !(self.covers)(step)));
                    return false;
                }
                *at = edit.old.end + (*at - edit.new.end);
                true
            });
            newer = older;
        }
        Some(found)
    }
}
