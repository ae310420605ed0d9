//! Labels the hunks from HEAD to the baseline, by folding the baseline's updates as pending work is folded.
//!
//! The labels take the place of origins. Like those, they unite when hunks fuse and vanish when the two sides agree.

use std::collections::HashMap;
use std::ops::Range;

use belay_ids::SessionId;

use super::FileHistory;
use super::updates::Update;
use crate::fold::{Cause, resolve_hunks, set_side};
use crate::hunk::origins_of;
use crate::{Edit, Entry, FileState, Hunk, HunkId, Origin, Origins, Result, Side, Span, diff};

/// The session's accepted work.
pub const SESSION: Origin = Origin::Inherited(SessionId(0));
/// The user's uncommitted work, or another session's.
pub const OTHERS: Origin = Origin::Outside;
/// HEAD has gone where the baseline has not followed, or has left again.
pub const HEAD_ONLY: Origin = Origin::Git;
/// An update of the user's. It is the session's if it edits the session's lines, and otherwise foreign.
pub const USER_EDIT: Origin = Origin::Concurrent;
/// An update that undoes an accept. It leaves HEAD ahead, unless that accept was never committed.
pub const UNDONE: Origin = Origin::Operation(SessionId(0));

pub struct Labelled {
    /// From HEAD to the baseline.
    pub state: FileState,
    /// What the session's updates add up to, whether committed or not. These end at the baseline too.
    pub own: Vec<Hunk>,
    pub removes_others: bool,
}

impl FileHistory<'_> {
    /// With `is_shared`, the baseline was the same as HEAD between the two lists of updates.
    pub(super) fn label(
        &self,
        [earlier, later]: [&[Update]; 2],
        is_shared: bool,
    ) -> Result<Labelled> {
        let start = self.sources.normalize(&self.records[0].before.base)?;
        let mut state = match is_shared {
            true => FileState::clean(self.head.clone()),
            false => self.initial_state(&start)?,
        };
        let (mut own, mut removes_others) = (FileState::clean(start), false);
        for (index, update) in earlier.iter().chain(later).enumerate() {
            let (mut update, is_later) = (self.normalize(update)?, index >= earlier.len());
            update.resolve(USER_EDIT, &own, Some(SESSION), OTHERS);
            update.resolve(UNDONE, &state, None, HEAD_ONLY);
            if is_later {
                removes_others |= !update.to.exists() && state.origins().contains(&OTHERS);
                state = self.apply(&update, &state)?;
            }
            own = self.apply(&update, &own)?;
            let others = own.hunks.iter().filter(|hunk| !hunk.origins.contains(&SESSION));
            let others = others.map(|hunk| hunk.id).collect();
            own = resolve_hunks(self.path, &own, Side::Base, &others, self.texts)?;
        }
        let state = self.without_cancelling_hunks(state)?;
        Ok(Labelled { state, own: own.hunks, removes_others })
    }

    /// From HEAD as it is now to the baseline as the session found it.
    fn initial_state(&self, start: &Entry) -> Result<FileState> {
        let first = match self.sources.first_head()? {
            // An untracked file that has been committed since.
            Entry::Absent if self.head.exists() => start.clone(),
            first => first,
        };
        let first = FileState::clean(first);
        let shifted = |state: &FileState, side, to: &Entry, label| {
            let labels = Origins::from([label]);
            set_side(self.path, state, side, to.clone(), (&labels).into(), self.texts)
        };
        let mut state = shifted(&first, Side::Disk, start, OTHERS)?;
        let disk = self.sources.normalize(&self.records[0].before.disk)?;
        if disk != *start {
            // Where HEAD agreed with the folder, it held pending lines, and the user had nothing uncommitted.
            let uncommitted = shifted(&first, Side::Disk, &disk, OTHERS)?.hunks;
            let is_near = |one: &Hunk, other: &Hunk| {
                one.edit().zip(other.edit()).is_none_or(|(one, other)| touch(&one.old, &other.old))
            };
            for hunk in &mut state.hunks {
                if !uncommitted.iter().any(|other| is_near(hunk, other)) {
                    hunk.origins = [HEAD_ONLY].into();
                }
            }
        }
        shifted(&state, Side::Base, self.head, HEAD_ONLY)
    }

    /// The same update between git's forms of its entries, with edits if both are texts.
    fn normalize(&self, update: &Update) -> Result<Update> {
        let (from, to) =
            (self.sources.normalize(&update.from)?, self.sources.normalize(&update.to)?);
        let lines = |entry: &Entry| entry.file().and_then(|file| Some(file.text?.lines));
        let fits = lines(&from) == lines(&update.from) && lines(&to) == lines(&update.to);
        let mut edits = update.edits.clone().filter(|_| fits);
        if let (None, Some(old), Some(new)) = (&edits, from.text(), to.text()) {
            let (old, new, known) =
                (self.texts.lines(old)?, self.texts.lines(new)?, self.labels_by_line(update)?);
            let labelled = |edit: Edit| {
                let lines = old.each(&edit.old).chain(new.each(&edit.new));
                let labels: Origins =
                    lines.filter_map(|line| known.get(line)).flatten().copied().collect();
                (edit, if labels.is_empty() { update.labels.clone() } else { labels })
            };
            edits = Some(diff(&old, &new).into_iter().map(labelled).collect());
        }
        Ok(Update { from, to, labels: update.labels.clone(), edits })
    }

    /// Once a filter has dropped lines, only their text tells which edit the others were in.
    fn labels_by_line(&self, update: &Update) -> Result<HashMap<Vec<u8>, Origins>> {
        let mut known = HashMap::<_, Origins>::new();
        if let (Some(edits), Some(old), Some(new)) =
            (&update.edits, update.from.text(), update.to.text())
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

    fn apply(&self, update: &Update, state: &FileState) -> Result<FileState> {
        // Against a file that HEAD lacks there is one hunk, which takes the labels of every line.
        let mut labels = update.labels.clone();
        if state.base.text().is_none() {
            labels.extend(update.edits.iter().flatten().flat_map(|(_, labels)| labels));
        }
        let cause = Cause { origins: &labels, edits: update.edits.clone() };
        set_side(self.path, state, Side::Disk, update.to.clone(), cause, self.texts)
    }

    /// Among repeated lines, a committed change and the update that made it can be placed apart. The two hunks then
    /// cancel out, and committing one of them would repeat the change.
    fn without_cancelling_hunks(&self, mut state: FileState) -> Result<FileState> {
        let has_moved = state.origins().contains(&HEAD_ONLY);
        let (true, Some(head), Some(baseline)) = (has_moved, state.base.text(), state.disk.text())
        else {
            return Ok(state);
        };
        let edits = diff(&self.texts.lines(head)?, &self.texts.lines(baseline)?);
        let folded: usize = state.hunks.iter().filter_map(Hunk::edit).map(Edit::size).sum();
        if edits.iter().map(Edit::size).sum::<usize>() >= folded {
            return Ok(state);
        }
        let (lines, rest): (Vec<_>, Vec<_>) =
            state.hunks.into_iter().partition(|hunk| hunk.edit().is_some());
        let hunk = |edit: Edit| {
            let is_near = |hunk: &&Hunk| hunk.edit().is_some_and(|it| touch(&it.new, &edit.new));
            let near = origins_of(lines.iter().filter(is_near));
            let mut origins = if near.is_empty() { origins_of(&lines) } else { near };
            // A hunk in a new place may be made of what HEAD gained elsewhere.
            origins
                .extend(lines.iter().all(|hunk| hunk.edit() != Some(&edit)).then_some(HEAD_ONLY));
            Hunk::new(HunkId::of(&edit), Span::Lines(edit), origins)
        };
        state.hunks = edits.into_iter().map(hunk).chain(rest).collect();
        Ok(state)
    }
}

impl Update {
    /// Replaces `label`: by `inside` where the update changes the session's hunks in `state`, and by `outside` elsewhere.
    fn resolve(
        &mut self,
        label: Origin,
        state: &FileState,
        inside: Option<Origin>,
        outside: Origin,
    ) {
        let own: Vec<_> =
            state.hunks.iter().filter(|hunk| hunk.origins.contains(&SESSION)).collect();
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

pub fn has_others(hunk: &Hunk) -> bool {
    hunk.origins.contains(&OTHERS)
}

/// Whether two runs of lines share one, an empty run lies inside the other, or both are empty at one point.
pub fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one == other || (one.start < other.end && other.start < one.end)
}

/// As [`overlap`], and also for an empty run at either end of the other.
pub fn touch(one: &Range<u32>, other: &Range<u32>) -> bool {
    let margin = u32::from(one.is_empty() || other.is_empty());
    one.start < other.end + margin && other.start < one.end + margin
}

/// For hunks that all end at the baseline.
pub fn any_matches(
    hunk: &Hunk,
    others: &[Hunk],
    test: fn(&Range<u32>, &Range<u32>) -> bool,
) -> bool {
    others.iter().any(|other| match (&hunk.span, &other.span) {
        (Span::Lines(one), Span::Lines(other)) => test(&one.new, &other.new),
        (Span::Lines(_), Span::Mode) | (Span::Mode, Span::Lines(_)) => false,
        _ => true,
    })
}
