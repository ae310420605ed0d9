//! Labels the hunks from HEAD to the baseline, by folding the baseline's moves as pending work is folded.
//!
//! The labels take the place of origins. Like those, they unite when hunks fuse and vanish when the two sides agree.

use std::collections::HashMap;
use std::ops::Range;

use belay_ids::SessionId;

use super::Story;
use super::moves::Move;
use crate::fold::{Cause, resolve_hunks, set_side};
use crate::hunk::origins_of;
use crate::{Edit, Entry, FileState, Hunk, HunkId, Origin, Origins, Result, Side, Span, diff};

/// The session's accepted work.
pub const OWN: Origin = Origin::Inherited(SessionId(0));
/// The user's uncommitted work, or another session's.
pub const FOREIGN: Origin = Origin::Outside;
/// HEAD has gone where the baseline has not followed, or has left again.
pub const AHEAD: Origin = Origin::Git;
/// A move of the user's. It is the session's if it edits the session's lines, and otherwise foreign.
pub const EDITED: Origin = Origin::Concurrent;
/// A move that undoes an accept. It leaves HEAD ahead, unless that accept was never committed.
pub const WITHDRAWN: Origin = Origin::Operation(SessionId(0));

pub struct Labelled {
    /// From HEAD to the baseline.
    pub state: FileState,
    /// What the session's moves add up to, whether committed or not. These end at the baseline too.
    pub own: Vec<Hunk>,
    pub removes_others: bool,
}

impl Story<'_> {
    /// With `is_shared`, the baseline was the same as HEAD between the two lists of moves.
    pub(super) fn label(
        &self,
        [earlier, later]: [&[Move]; 2],
        is_shared: bool,
    ) -> Result<Labelled> {
        let start = self.sources.in_form(&self.deeds[0].change.before.base)?;
        let mut state =
            if is_shared { FileState::clean(self.head.clone()) } else { self.outset(&start)? };
        let (mut own, mut removes_others) = (FileState::clean(start), false);
        for (index, step) in earlier.iter().chain(later).enumerate() {
            let (mut step, is_later) = (self.in_form(step)?, index >= earlier.len());
            step.resolve(EDITED, &own, Some(OWN), FOREIGN);
            step.resolve(WITHDRAWN, &state, None, AHEAD);
            if is_later {
                removes_others |= !step.to.exists() && state.origins().contains(&FOREIGN);
                state = self.apply(&step, &state)?;
            }
            own = self.apply(&step, &own)?;
            let others = own.hunks.iter().filter(|hunk| !hunk.origins.contains(&OWN));
            own = resolve_hunks(
                self.path,
                &own,
                Side::Base,
                &others.map(|it| it.id).collect(),
                self.texts,
            )?;
        }
        Ok(Labelled { state: self.without_echoes(state)?, own: own.hunks, removes_others })
    }

    /// From HEAD as it is now to the baseline as the session found it.
    fn outset(&self, start: &Entry) -> Result<FileState> {
        let first = match self.sources.first_head()? {
            // An untracked file that has been committed since.
            Entry::Absent if self.head.exists() => start.clone(),
            first => first,
        };
        let first = FileState::clean(first);
        let mut state = self.turn(&first, Side::Disk, start, FOREIGN)?;
        let disk = self.sources.in_form(&self.deeds[0].change.before.disk)?;
        if disk != *start {
            // Where HEAD agreed with the folder, it held pending lines, and the user had nothing uncommitted.
            let uncommitted = self.turn(&first, Side::Disk, &disk, FOREIGN)?.hunks;
            let is_near = |one: &Hunk, other: &Hunk| {
                one.edit().zip(other.edit()).is_none_or(|(one, other)| meet(&one.old, &other.old))
            };
            for hunk in &mut state.hunks {
                if !uncommitted.iter().any(|other| is_near(hunk, other)) {
                    hunk.origins = [AHEAD].into();
                }
            }
        }
        self.turn(&state, Side::Base, self.head, AHEAD)
    }

    fn turn(&self, state: &FileState, side: Side, to: &Entry, label: Origin) -> Result<FileState> {
        set_side(self.path, state, side, to.clone(), (&Origins::from([label])).into(), self.texts)
    }

    /// The same move between git's forms of its entries, with edits if both are texts.
    fn in_form(&self, step: &Move) -> Result<Move> {
        let (from, to) = (self.sources.in_form(&step.from)?, self.sources.in_form(&step.to)?);
        let lines = |entry: &Entry| entry.file().and_then(|file| Some(file.text?.lines));
        let fits = lines(&from) == lines(&step.from) && lines(&to) == lines(&step.to);
        let mut edits = step.edits.clone().filter(|_| fits);
        if let (None, Some(old), Some(new)) = (&edits, from.text(), to.text()) {
            let (old, new, known) =
                (self.texts.lines(old)?, self.texts.lines(new)?, self.labels_by_line(step)?);
            let labelled = |edit: Edit| {
                let lines = old.each(&edit.old).chain(new.each(&edit.new));
                let labels: Origins =
                    lines.filter_map(|line| known.get(line)).flatten().copied().collect();
                (edit, if labels.is_empty() { step.labels.clone() } else { labels })
            };
            edits = Some(diff(&old, &new).into_iter().map(labelled).collect());
        }
        Ok(Move { from, to, labels: step.labels.clone(), edits })
    }

    /// Once a filter has dropped lines, only their text tells which edit the others were in.
    fn labels_by_line(&self, step: &Move) -> Result<HashMap<Vec<u8>, Origins>> {
        let mut known = HashMap::<_, Origins>::new();
        if let (Some(edits), Some(old), Some(new)) = (&step.edits, step.from.text(), step.to.text())
        {
            let (old, new) = (self.texts.lines(old)?, self.texts.lines(new)?);
            for (edit, labels) in edits {
                for line in old.each(&edit.old).chain(new.each(&edit.new)) {
                    known.entry(line.to_vec()).or_default().extend(labels);
                }
            }
        }
        Ok(known)
    }

    fn apply(&self, step: &Move, state: &FileState) -> Result<FileState> {
        // Against a file that HEAD lacks there is one hunk, which takes the labels of every line.
        let mut labels = step.labels.clone();
        if state.base.text().is_none() {
            labels.extend(step.edits.iter().flatten().flat_map(|(_, labels)| labels));
        }
        let cause = Cause { origins: &labels, edits: step.edits.clone() };
        set_side(self.path, state, Side::Disk, step.to.clone(), cause, self.texts)
    }

    /// Among repeated lines, a committed change and the move that made it can be placed apart. The two hunks then
    /// cancel out, and committing one of them would repeat the change.
    fn without_echoes(&self, mut state: FileState) -> Result<FileState> {
        let has_moved = state.origins().contains(&AHEAD);
        let (true, Some(head), Some(baseline)) = (has_moved, state.base.text(), state.disk.text())
        else {
            return Ok(state);
        };
        let edits = diff(&self.texts.lines(head)?, &self.texts.lines(baseline)?);
        let size = |edit: &Edit| edit.old.len() + edit.new.len();
        if edits.iter().map(size).sum::<usize>()
            >= state.hunks.iter().filter_map(Hunk::edit).map(size).sum()
        {
            return Ok(state);
        }
        let (lines, rest): (Vec<_>, Vec<_>) =
            state.hunks.into_iter().partition(|hunk| hunk.edit().is_some());
        let hunk = |edit: Edit| {
            let is_near = |hunk: &&Hunk| hunk.edit().is_some_and(|it| meet(&it.new, &edit.new));
            let near = origins_of(lines.iter().filter(is_near));
            let mut origins = if near.is_empty() { origins_of(&lines) } else { near };
            // A hunk in a new place may be made of what HEAD gained elsewhere.
            origins.extend(lines.iter().all(|hunk| hunk.edit() != Some(&edit)).then_some(AHEAD));
            Hunk::new(HunkId::of(&edit), Span::Lines(edit), origins)
        };
        state.hunks = edits.into_iter().map(hunk).chain(rest).collect();
        Ok(state)
    }
}

impl Move {
    /// Replaces `label`: by `inside` where the move changes the session's hunks in `state`, and by `outside` elsewhere.
    fn resolve(
        &mut self,
        label: Origin,
        state: &FileState,
        inside: Option<Origin>,
        outside: Origin,
    ) {
        let own: Vec<_> = state.hunks.iter().filter(|hunk| hunk.origins.contains(&OWN)).collect();
        let is_all_own = own.iter().any(|hunk| hunk.span == Span::Whole);
        let lines = self.edits.iter_mut().flatten().map(|(edit, labels)| (Some(&edit.old), labels));
        for (lines, labels) in lines.chain([(None, &mut self.labels)]) {
            if labels.remove(&label) {
                let is_inside = is_all_own
                    || lines.is_some_and(|lines| {
                        own.iter().filter_map(|hunk| hunk.edit()).any(|it| overlap(lines, &it.new))
                    });
                labels.extend(if is_inside { inside } else { Some(outside) });
            }
        }
    }
}

pub fn is_mixed(hunk: &Hunk) -> bool {
    hunk.origins.contains(&FOREIGN)
}

/// Whether two runs of lines share one, an empty run lies inside the other, or both are empty at one point.
pub fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one == other || (one.start < other.end && other.start < one.end)
}

/// As [`overlap`], and also for an empty run at either end of the other.
pub fn meet(one: &Range<u32>, other: &Range<u32>) -> bool {
    let margin = u32::from(one.is_empty() || other.is_empty());
    one.start < other.end + margin && other.start < one.end + margin
}

/// For hunks that all end at the baseline.
pub fn meets_any(hunk: &Hunk, others: &[Hunk], test: fn(&Range<u32>, &Range<u32>) -> bool) -> bool {
    others.iter().any(|other| match (&hunk.span, &other.span) {
        (Span::Lines(one), Span::Lines(other)) => test(&one.new, &other.new),
        (Span::Lines(_), Span::Mode) | (Span::Mode, Span::Lines(_)) => false,
        _ => true,
    })
}
