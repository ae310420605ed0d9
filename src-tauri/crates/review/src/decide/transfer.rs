//! A decision on runs of lines in several files, where one side gives up a run and gains a text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::choice::may_take;
use super::placement::Placement;
use crate::hunk::origins_of;
use crate::ledger::Draft;
use crate::partial::{Mix, end_line, lines_of, with_mixes};
use crate::rename::LogicalFile;
use crate::tree::remove_emptied_folders;
use crate::{
    ContentId, Context, Edit, Hunk, HunkId, KeptReason, Lines, Obstacle, Origins, Plan, RelPath,
    Result, Side, Span, Verdict,
};

#[derive(Debug, Clone, Default)]
pub struct Transfers {
    /// The baseline's and the disk's content, of each file that the runs were counted in.
    pub shown: BTreeMap<RelPath, [Option<ContentId>; 2]>,
    pub list: Vec<Transfer>,
}

/// It is made whole or not at all, so that no text leaves one file without reaching the other.
#[derive(Debug, Clone, Hash)]
pub struct Transfer {
    /// What the side that the decision moves gives up.
    pub own: Run,
    /// Its counterpart on the other side.
    pub other: Run,
    pub text: Vec<u8>,
    /// Whether `text` goes where `other` stands. If not, it takes the place of `own`.
    pub is_move: bool,
}

/// Changed lines, counted from 0. With none, it is a position.
#[derive(Debug, Clone, Hash)]
pub struct Run {
    /// As the file is listed.
    pub path: RelPath,
    pub lines: Range<u32>,
}

/// Work that is not the session's own stands in the way as it does for a whole file, but is never left out.
pub fn transfer(context: &Context, verdict: Verdict, transfers: &Transfers) -> Result<Plan> {
    let (side, mut plan, mut draft) = (verdict.side(), Plan::default(), Draft::new(context.ledger));
    let mut files = BTreeMap::new();
    for (path, shown) in &transfers.shown {
        let file = draft.logical_file(path);
        let (base, disk) = (&file.state.base, &file.state.disk);
        if context.skip.contains(path) {
            plan.left.insert(path.label(false));
        } else if verdict == Verdict::Revert && file.state.is_moved_in() && !base.exists() {
            plan.keep(path.label(false), KeptReason::MovedIn);
        } else if [base.content(), disk.content()] != *shown {
            plan.block(path, Obstacle::Stale, []);
        } else if let Some(file) = File::read(file, side, context)? {
            files.insert(path, file);
        } else {
            plan.block(path, Obstacle::Stale, []);
        }
    }

    for transfer in &transfers.list {
        let ends = [&transfer.own.path, &transfer.other.path];
        if !ends.iter().all(|path| files.contains_key(path)) {
            plan.left.extend(ends.map(|path| path.label(false)));
        } else if note(transfer, &mut files).is_some() {
            plan.covered.insert(HunkId::of(transfer));
        } else {
            ends.into_iter().for_each(|path| plan.block(path, Obstacle::Stale, []));
        }
    }

    for (path, file) in files.into_iter().filter(|(_, file)| !file.parts.is_empty()) {
        let mut hunks = file.parts.iter().flat_map(|part| file.hunks(&part.hunks));
        if !hunks.all(|hunk| may_take(context, verdict, hunk)) {
            plan.block(path, Obstacle::Shared, []);
        }
        plan.decided.insert(path.label(false), file.parts.len());
        let (state, sides) = (&file.logical.state, [&file.own, &file.other]);
        let next = with_mixes(path, state, side, sides, &file.mixes(), context.texts)?;
        let next = file.logical.with_state(next);
        for path in draft.replace(vec![(file.logical, next)], context.texts)? {
            plan.block(&path, Obstacle::NoRoom, []);
        }
    }
    if verdict == Verdict::Revert {
        plan.guard_last_copies(&mut draft, context);
    }
    remove_emptied_folders(&mut draft, side);
    plan.finish(draft, &BTreeSet::new(), context)
}

/// Gives each end of a transfer to its file. Nothing, if its lines are no longer changed ones.
fn note<'a>(transfer: &'a Transfer, files: &mut BTreeMap<&RelPath, File<'a>>) -> Option<()> {
    let Transfer { own, other, text, is_move } = transfer;
    let file = files.get_mut(&own.path)?;
    if !is_move {
        let beside = (own.path == other.path).then(|| file.holding(&other.lines, |it| &it.new));
        let is_around = |hunks: &Range<usize>| {
            let around = file.span(hunks).old;
            around.start <= own.lines.start && own.lines.end <= around.end
        };
        let hunks = beside.flatten().filter(|it| own.lines.is_empty() && is_around(it));
        let hunks = hunks.or_else(|| file.holding(&own.lines, |it| &it.old))?;
        file.parts.push(Part { hunks, effect: Effect::Replace(&own.lines, text) });
        return Some(());
    }

    let mut origins = Origins::new();
    if !own.lines.is_empty() {
        let hunks = file.holding(&own.lines, |it| &it.old)?;
        origins = origins_of(file.hunks(&hunks));
        file.parts.push(Part { hunks, effect: Effect::Remove(&own.lines) });
    }
    if !text.is_empty() {
        let file = files.get_mut(&other.path)?;
        let hunks = file.holding(&other.lines, |it| &it.new)?;
        // A text that differs from its counterpart stays pending in its new place, as the work of its authors.
        origins.retain(|_| file.other.slice(&other.lines) != &text[..]);
        file.parts.push(Part { hunks, effect: Effect::Insert(&other.lines, text, origins) });
    }
    Some(())
}

struct File<'a> {
    logical: LogicalFile,
    own: Lines,
    other: Lines,
    /// One for each of its first hunks, from the own side to the other.
    edits: Vec<Edit>,
    parts: Vec<Part<'a>>,
}

/// One end of a transfer, in a hunk or in several that touch.
struct Part<'a> {
    hunks: Range<usize>,
    effect: Effect<'a>,
}

enum Effect<'a> {
    Replace(&'a Range<u32>, &'a [u8]),
    Remove(&'a Range<u32>),
    /// Where these lines of the other side stand.
    Insert(&'a Range<u32>, &'a [u8], Origins),
}

impl File<'_> {
    /// Nothing unless each side is text or absent.
    fn read(logical: LogicalFile, side: Side, context: &Context) -> Result<Option<Self>> {
        let lines = |side| lines_of(logical.state.side(side), context.texts);
        let Some((own, other)) = lines(side)?.zip(lines(side.other())?) else { return Ok(None) };
        let edit = |hunk: &Hunk| match &hunk.span {
            Span::Lines(edit) => Some(edit.facing(side)),
            Span::Whole => Some(Edit { old: own.all(), new: other.all() }),
            Span::Mode | Span::Rename => None,
        };
        let edits = logical.state.hunks.iter().map_while(edit).collect();
        Ok(Some(Self { logical, own, other, edits, parts: Vec::new() }))
    }

    fn hunks(&self, indexes: &Range<usize>) -> &[Hunk] {
        &self.logical.state.hunks[indexes.clone()]
    }

    fn span(&self, hunks: &Range<usize>) -> Edit {
        let (first, last) = (&self.edits[hunks.start], &self.edits[hunks.end - 1]);
        Edit { old: first.old.start..last.old.end, new: first.new.start..last.new.end }
    }

    /// The hunks that hold all of these lines of one side.
    fn holding(&self, lines: &Range<u32>, side: fn(&Edit) -> &Range<u32>) -> Option<Range<usize>> {
        let first = match lines.is_empty() {
            true => self.edits.partition_point(|edit| side(edit).end < lines.start),
            false => self.edits.partition_point(|edit| side(edit).end <= lines.start),
        };
        let end = self.edits.partition_point(|edit| side(edit).start < lines.end).max(first + 1);
        let edits = self.edits.get(first..end)?;
        let is_held = side(edits.first()?).start <= lines.start
            && lines.end <= side(edits.last()?).end
            && edits.windows(2).all(|two| two[0].old.end == two[1].old.start);
        is_held.then_some(first..end)
    }

    fn mixes(&self) -> Vec<Mix> {
        let mut parts: Vec<&Part> = self.parts.iter().collect();
        parts.sort_by_key(|part| part.hunks.start);
        let mut stretches: Vec<(Range<usize>, Vec<&Effect>)> = Vec::new();
        for Part { hunks, effect } in parts {
            match stretches.last_mut() {
                Some((all, effects)) if hunks.start < all.end => {
                    all.end = all.end.max(hunks.end);
                    effects.push(effect);
                }
                _ => stretches.push((hunks.clone(), vec![effect])),
            }
        }
        stretches.into_iter().map(|(hunks, effects)| self.mix(hunks, &effects)).collect()
    }

    fn mix(&self, hunks: Range<usize>, effects: &[&Effect]) -> Mix {
        let span = self.span(&hunks);
        let (mut leaving, mut replaced) = (BTreeSet::new(), BTreeSet::new());
        let (mut arriving, mut in_place, mut origins) = (Vec::new(), Vec::new(), Origins::new());
        for effect in effects {
            match **effect {
                Effect::Remove(lines) => leaving.extend(lines.clone()),
                Effect::Replace(lines, text) => {
                    replaced.extend(lines.clone());
                    in_place.push((lines, text));
                }
                Effect::Insert(lines, text, ref more) => {
                    arriving.push((lines, text));
                    origins.extend(more);
                }
            }
        }
        for texts in [&mut arriving, &mut in_place] {
            texts.sort_by_key(|(lines, _)| (lines.start, lines.end));
        }

        let placement = Placement { own: &self.own, other: &self.other, span: &span };
        let mut pieces: Vec<(u32, &[u8])> = placement.place(&arriving, &leaving);
        pieces.extend(in_place.into_iter().map(|(lines, text)| (lines.start, text)));
        let staying = span.old.clone().filter(|it| !leaving.contains(it) && !replaced.contains(it));
        pieces.extend(staying.map(|line| (line, self.own.slice(&(line..line + 1)))));
        pieces.sort_by_key(|&(line, _)| line);

        let is_crlf = [&self.own, &self.other].iter().any(|it| it.is_crlf());
        let mut text = Vec::new();
        for (_, piece) in pieces.into_iter().filter(|(_, piece)| !piece.is_empty()) {
            end_line(&mut text, is_crlf);
            text.extend_from_slice(piece);
        }
        if span.old.end < self.own.all().end || span.new.end < self.other.all().end {
            end_line(&mut text, is_crlf);
        }
        Mix { hunks, span, text, origins }
    }
}
