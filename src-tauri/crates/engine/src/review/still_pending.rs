//! Which pending hunks hold what is left of a past turn's changes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use belay_protocol::OsText;
use belay_protocol::navigate::{ListStillPending, StillPending};
use belay_review::{Change, Edit, FileState, Hunk, Lines, Origin, Reviewer, Span, Texts};
use belay_workspace::{Result, Scope, Workspace};

use super::lines::{listed_hunks, text_of};
use super::{Reviews, scope};

impl Reviews {
    pub fn still_pending(
        &self,
        call: ListStillPending,
    ) -> crate::failure::Result<Vec<StillPending>> {
        let (workspace, reviewer) = self.open(call.session)?;
        let scope = scope(Some(call.scope), &reviewer);
        let last_step = match scope {
            Scope::Turn(it) => {
                self.store.turn(it.session, it.number)?.and_then(|it| it.ended_after)
            }
            Scope::Steps { last, .. } => Some(last),
            Scope::Pending | Scope::SinceSeen(_) => None,
        };
        let names = Names { workspace: &workspace, last_step };
        Ok(workspace.read_view(scope, |past, past_texts| {
            workspace.read_view(Scope::Pending, |view, texts| {
                let old_names = view
                    .changes()
                    .iter()
                    .filter_map(|it| Some((it.old_path.as_ref()?.label(it.is_folder), it)));
                let pending: HashMap<_, _> =
                    old_names.chain(view.changes().iter().map(|it| (it.label(), it))).collect();
                let mut all = Vec::new();
                for shown in past.changes().iter().filter(|_| !pending.is_empty()) {
                    let Some(now) = names.find(shown, &pending)? else { continue };
                    let sides =
                        [Sides::of(&shown.state, past_texts)?, Sides::of(&now.state, texts)?];
                    all.extend(link(shown, now, &sides, (scope, &reviewer)));
                }
                Ok(all)
            })
        })?)
    }
}

struct Names<'a> {
    workspace: &'a Workspace,
    /// Nothing if the scope reaches the present.
    last_step: Option<belay_ids::StepId>,
}

impl Names<'_> {
    /// The pending change of the same file, whatever it is called now.
    fn find<'a>(
        &self,
        shown: &Change,
        pending: &HashMap<Vec<u8>, &'a Change>,
    ) -> Result<Option<&'a Change>> {
        let label = match self.last_step {
            Some(step) if !pending.contains_key(&shown.label()) => {
                self.workspace.current_name(&shown.path, step)?.label(shown.is_folder)
            }
            _ => shown.label(),
        };
        Ok(pending.get(&label).copied())
    }
}

struct Sides {
    old: Lines,
    new: Lines,
}

impl Sides {
    fn of(state: &FileState, texts: &Texts) -> Result<Self> {
        let [old, new] = [&state.base, &state.disk].map(|it| text_of(it, texts).map(Lines::new));
        Ok(Self { old: old?, new: new? })
    }

    fn text(&self, edit: &Edit) -> [&[u8]; 2] {
        [self.old.slice(&edit.old), self.new.slice(&edit.new)]
    }
}

fn link(
    shown: &Change,
    now: &Change,
    [then, today]: &[Sides; 2],
    (scope, reviewer): (Scope, &Reviewer),
) -> Vec<StillPending> {
    let later = belay_review::diff(&then.new, &today.new);
    let pending: Vec<&Hunk> = listed_hunks(&now.state, reviewer).collect();
    let holders = |past: &Hunk| -> Vec<&Hunk> {
        let lines = past.edit().map(|edit| followed(&edit.new, &later));
        let holds = |hunk: &&Hunk| {
            let is_there = match (&past.span, &hunk.span, &lines) {
                (Span::Lines(was), Span::Lines(is), Some(lines)) => {
                    let touches = lines.start <= is.new.end && is.new.start <= lines.end;
                    let removes_the_same = || {
                        let removed: HashSet<_> = then.old.each(&was.old).collect();
                        today.old.each(&is.old).any(|line| removed.contains(line))
                    };
                    lines.start.max(is.new.start) < lines.end.min(is.new.end)
                        || (touches && removes_the_same())
                }
                (Span::Lines(_) | Span::Whole, Span::Lines(_) | Span::Whole, _) => true,
                (was, is, _) => was == is,
            };
            is_there
                && past.origins.iter().any(|it| *it != Origin::Git && hunk.origins.contains(it))
        };
        pending.iter().copied().filter(holds).collect()
    };
    let links: Vec<_> = listed_hunks(&shown.state, reviewer).map(|it| (it, holders(it))).collect();

    let mut shares = HashMap::<_, usize>::new();
    links.iter().flat_map(|(_, hunks)| hunks).for_each(|it| *shares.entry(it.id).or_default() += 1);
    let is_only = |past: &Hunk, hunk: &Hunk| {
        let is_same = match past.edit().zip(hunk.edit()) {
            Some((was, is)) => then.text(was) == today.text(is),
            None => (&shown.state.base, &shown.state.disk) == (&now.state.base, &now.state.disk),
        };
        let is_turns_alone =
            matches!(scope, Scope::Turn(_)) && hunk.origins.is_subset(&past.origins);
        shares[&hunk.id] == 1 && (is_same || is_turns_alone)
    };
    let describe = |(past, hunks): &(&Hunk, Vec<&Hunk>)| StillPending {
        hunk: past.id.to_string(),
        path: OsText(now.label()),
        ids: hunks.iter().map(|hunk| hunk.id.to_string()).collect(),
        is_exact: hunks.iter().all(|hunk| is_only(past, hunk)),
    };
    links.iter().filter(|(_, hunks)| !hunks.is_empty()).map(describe).collect()
}

/// Where these lines are after the edits. An edit that reaches into them is taken in whole.
fn followed(lines: &Range<u32>, edits: &[Edit]) -> Range<u32> {
    let follow = |line: u32, before: usize, within: fn(&Edit) -> u32| match edits[..before].last() {
        Some(edit) if line < edit.old.end => within(edit),
        Some(edit) => edit.new.end + (line - edit.old.end),
        None => line,
    };
    let start = edits.partition_point(|edit| edit.old.start <= lines.start);
    let end = edits.partition_point(|edit| edit.old.start < lines.end);
    let start = follow(lines.start, start, |edit| edit.new.start);
    let end = follow(lines.end, end, |edit| edit.new.end);
    start.min(end)..start.max(end)
}
