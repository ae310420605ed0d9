//! What a session's accepted work makes of one file in git's HEAD.
//!
//! The baseline's moves are folded into a state whose `base` is HEAD and whose `disk` is the baseline. Its hunks are
//! then what is accepted but not committed, each with its origins, and whatever has been committed has vanished.

mod moves;

use std::collections::BTreeSet;
use std::ops::Range;

use crate::fold::{settle, shift};
use crate::hunk::origins_of;
use crate::lines::align;
use crate::{
    Edit, Entry, File, FileState, Hunk, HunkId, Origin, Origins, RelPath, Result, SessionId, Side,
    Span, Texts, diff,
};

pub use moves::Move;

/// Marks where HEAD has moved since the session began. No move has this origin.
const COMMITTED: Origin = Origin::Git;

/// One path, with every entry in the form in which git would compare it.
pub struct Story<'a> {
    pub path: &'a RelPath,
    pub session: SessionId,
    /// In HEAD when the session began.
    pub first_head: Entry,
    pub head: Entry,
    /// Oldest first.
    pub moves: Vec<Move>,
    pub disk: Entry,
}

pub struct Committable {
    /// HEAD with the session's work, and with whatever that builds on.
    pub entry: Entry,
    pub builds_on_others: bool,
    /// Of the hunks that it takes.
    pub origins: Origins,
    /// Whether the file was removed while it held work that is neither committed nor the session's.
    pub removes_others: bool,
}

impl Story<'_> {
    pub fn committable(&self, texts: &Texts) -> Result<Committable> {
        let start = self.moves.first().map_or(&self.disk, |first| &first.from);
        let turn_to = |state: &FileState, side, entry: &Entry, origin: Origin| {
            shift(self.path, state, side, entry.clone(), (&Origins::from([origin])).into(), texts)
        };
        let clean = FileState::clean(self.first_head.clone());
        let left_uncommitted = turn_to(&clean, Side::Disk, start, Origin::Outside)?;
        let mut uncommitted = turn_to(&left_uncommitted, Side::Base, &self.head, COMMITTED)?;
        // Only what the session's moves add up to: lines that it changed and changed back are not its work.
        let mut own = FileState::clean(start.clone());
        let mut removes_others = false;
        for step in &self.moves {
            let is_mixed = uncommitted.hunks.iter().any(|hunk| self.has_others(hunk));
            removes_others |= is_mixed && !step.to.exists();
            uncommitted = step.apply(self.path, &uncommitted, texts)?;
            own = step.apply(self.path, &own, texts)?;
            let others = own.hunks.iter().filter(|hunk| !self.has_own(hunk));
            own =
                settle(self.path, &own, Side::Base, &others.map(|hunk| hunk.id).collect(), texts)?;
        }
        let uncommitted = self.without_echoes(uncommitted, texts)?;
        let on_disk = turn_to(&uncommitted, Side::Disk, &self.disk, Origin::Outside)?;

        let (mut chosen, mut builds_on_others) = (BTreeSet::new(), false);
        for hunk in uncommitted.hunks.iter().filter(|hunk| self.has_own(hunk)) {
            let is_on_disk = on_disk.has(hunk.id);
            // Where the folder agrees with HEAD, a commit would only put back what has been dealt with since.
            let is_settled = !is_on_disk && !meets_any(hunk, &on_disk.hunks, Side::Base);
            let is_shared = self.has_others(hunk);
            if is_settled || (is_shared && !meets_any(hunk, &own.hunks, Side::Disk)) {
                continue;
            }
            // HEAD may hold a later version of these lines than the baseline does.
            builds_on_others |= is_shared || (hunk.origins.contains(&COMMITTED) && !is_on_disk);
            chosen.insert(hunk.id);
        }
        let entry = match chosen.is_empty() {
            true => self.head.clone(),
            false => settle(self.path, &uncommitted, Side::Base, &chosen, texts)?.base,
        };
        let origins = origins_of(uncommitted.hunks.iter().filter(|hunk| chosen.contains(&hunk.id)));
        Ok(Committable { entry, builds_on_others, origins, removes_others })
    }

    fn has_own(&self, hunk: &Hunk) -> bool {
        hunk.origins.iter().any(|origin| origin.session() == Some(self.session))
    }

    fn has_others(&self, hunk: &Hunk) -> bool {
        let is_other = |it: &Origin| *it != COMMITTED && it.session() != Some(self.session);
        hunk.origins.iter().any(is_other)
    }

    /// Among repeated lines, a committed change and the move that made it can be placed apart. The two hunks then
    /// cancel out, and committing one of them would repeat the change.
    fn without_echoes(&self, mut state: FileState, texts: &Texts) -> Result<FileState> {
        let has_moved = state.origins().contains(&COMMITTED);
        let (true, Some(head), Some(baseline)) = (has_moved, state.base.text(), state.disk.text())
        else {
            return Ok(state);
        };
        let edits = diff(&texts.lines(head)?, &texts.lines(baseline)?);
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
            let origins = if near.is_empty() { origins_of(&lines) } else { near };
            Hunk::new(HunkId::of(&edit), Span::Lines(edit), origins)
        };
        state.hunks = edits.into_iter().map(hunk).chain(rest).collect();
        Ok(state)
    }
}

/// Whether two runs of lines share one, or an empty run lies in or at the other.
fn meet(one: &Range<u32>, other: &Range<u32>) -> bool {
    let margin = u32::from(one.is_empty() || other.is_empty());
    one.start < other.end + margin && other.start < one.end + margin
}

/// `side` is the one that all these hunks have in common.
fn meets_any(hunk: &Hunk, others: &[Hunk], side: Side) -> bool {
    others.iter().any(|other| match (&hunk.span, &other.span) {
        (Span::Lines(one), Span::Lines(other)) if side == Side::Base => meet(&one.old, &other.old),
        (Span::Lines(one), Span::Lines(other)) => meet(&one.new, &other.new),
        (Span::Lines(_), Span::Mode) | (Span::Mode, Span::Lines(_)) => false,
        _ => true,
    })
}

/// What the index must hold for the `staged` work to stay staged once `head` has become `committed`, and whether the
/// two overlap. Where they do, the commit's lines win.
pub fn restage([head, committed, staged]: [&Entry; 3], texts: &Texts) -> Result<(Entry, bool)> {
    let (Entry::File(was), Entry::File(new), Entry::File(kept)) = (head, committed, staged) else {
        return Ok((committed.clone(), staged != head && staged != committed));
    };
    let mode = if new.mode == was.mode { kept.mode } else { new.mode };
    if new.content == was.content {
        return Ok((Entry::File(File { mode, ..*kept }), false));
    }
    let is_apart = ![was.content, new.content].contains(&kept.content);
    if !is_apart || [was, new, kept].iter().any(|file| file.text.is_none()) {
        return Ok((Entry::File(File { mode, ..*new }), is_apart));
    }
    let (start, ours, theirs) = (texts.lines(was)?, texts.lines(new)?, texts.lines(kept)?);
    let mut regions = align(&diff(&start, &ours), &ours, &diff(&start, &theirs), &theirs);
    regions.retain(|region| !region.left.edits.is_empty());
    let overlaps = regions.iter().any(|region| {
        !region.right.edits.is_empty()
            && ours.slice(&region.left.lines) != theirs.slice(&region.right.lines)
    });
    let edits = regions.iter().map(|it| (it.right.lines.clone(), ours.slice(&it.left.lines)));
    Ok((Entry::File(texts.make(theirs.spliced(edits), mode)), overlaps))
}
