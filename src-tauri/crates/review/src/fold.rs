//! The two ways in which a file's hunks change: [`set_side`] for an edit, and [`resolve_hunks`] for a decision.

use std::collections::{BTreeSet, HashMap};

use crate::hunk::origins_of;
use crate::lines::{align, diff_within};
use crate::{
    Edit, Entry, FileState, Hunk, HunkId, Lines, Origins, RelPath, Result, Side, Span, Texts, diff,
    has_turn,
};

/// Who is changing a side.
pub(crate) struct Cause<'a> {
    pub origins: &'a Origins,
    /// The exact edits to the side, each with origins of its own. Without them the side is diffed.
    pub edits: Option<Vec<(Edit, Origins)>>,
}

impl<'a> From<&'a Origins> for Cause<'a> {
    fn from(origins: &'a Origins) -> Self {
        Self { origins, edits: None }
    }
}

/// `state` once `side` has become `entry`. Untouched hunks keep their ids; the others fuse with the change.
pub(crate) fn set_side(
    path: &RelPath,
    state: &FileState,
    side: Side,
    entry: Entry,
    cause: Cause,
    texts: &Texts,
) -> Result<FileState> {
    if *state.side(side) == entry {
        return Ok(state.clone());
    }
    let mut next = state.with_side(side, entry);
    let (Entry::File(base), Entry::File(disk)) = (&next.base, &next.disk) else {
        if next.base != next.disk {
            let id = HunkId::of((path, &next.base, &next.disk));
            let are_folders = next.base.permissions().and(next.disk.permissions()).is_some()
                && !next.swaps_folder();
            let span = if are_folders { Span::Mode } else { Span::Whole };
            let mut hunk = fused(id, span, &state.hunks, cause.origins);
            hunk.moved_in &= next.disk.file().is_some();
            next.hunks.push(hunk);
        }
        return Ok(next);
    };

    let (was, now) = (state.side(side).file(), if side == Side::Base { base } else { disk });
    let (mode_hunks, content_hunks): (Vec<_>, Vec<_>) =
        state.hunks.iter().cloned().partition(|hunk| hunk.span == Span::Mode);
    let mut hunks = match was {
        _ if base.content == disk.content => Vec::new(),
        Some(was) if was.content == now.content => content_hunks,
        _ if base.text.is_none() || disk.text.is_none() => {
            let id = HunkId::of((path, base.content, disk.content));
            vec![fused(id, Span::Whole, &content_hunks, cause.origins)]
        }
        Some(was) if was.text.is_some() => {
            let fixed = texts.lines(if side == Side::Base { disk } else { base })?;
            let (before, after) = (texts.lines(was)?, texts.lines(now)?);
            let with_origins = |edit| (edit, cause.origins.clone());
            let by_diff = || diff(&before, &after).into_iter().map(with_origins).collect();
            let edits = cause.edits.unwrap_or_else(by_diff);
            let facing = |hunks| if side == Side::Base { flipped(hunks) } else { hunks };
            facing(fold_lines(path, &fixed, &after, &facing(content_hunks), &edits))
        }
        _ => {
            let (old, new) = (texts.lines(base)?, texts.lines(disk)?);
            let hunk = |edit: Edit| {
                let id = id_of(path, &edit, [&old, &new]);
                fused(id, Span::Lines(edit), &content_hunks, cause.origins)
            };
            diff(&old, &new).into_iter().map(hunk).collect()
        }
    };
    match was {
        _ if base.permissions() == disk.permissions() => {}
        Some(was) if was.permissions() == now.permissions() => hunks.extend(mode_hunks),
        _ => {
            let earlier = if was.is_some() { &mode_hunks } else { &state.hunks };
            let id = HunkId::of((path, base.permissions(), disk.permissions()));
            hunks.push(Hunk { moved_in: false, ..fused(id, Span::Mode, earlier, cause.origins) });
        }
    }
    next.hunks = hunks;
    Ok(next)
}

/// Folds `edits`, which made `after`, into `hunks`, which lead from `fixed` to the text that was edited.
pub(crate) fn fold_lines(
    path: &RelPath,
    fixed: &Lines,
    after: &Lines,
    hunks: &[Hunk],
    edits: &[(Edit, Origins)],
) -> Vec<Hunk> {
    let to_fixed: Vec<_> = hunks.iter().filter_map(Hunk::edit).map(Edit::flipped).collect();
    let to_after: Vec<_> = edits.iter().map(|(edit, _)| edit.clone()).collect();
    let mut taken: BTreeSet<_> = hunks.iter().map(|hunk| hunk.id).collect();
    let mut folded = Vec::new();
    for region in align(&to_fixed, fixed, &to_after, after) {
        let (hunks, edits) = (&hunks[region.left.edits], &edits[region.right.edits]);
        let whole = Edit { old: region.left.lines, new: region.right.lines };
        if let ([hunk], []) = (hunks, edits) {
            folded.push(Hunk { span: Span::Lines(whole), ..hunk.clone() });
            continue;
        }
        let origins = edits.iter().flat_map(|(_, origins)| origins.iter().copied()).collect();
        for edit in diff_within(fixed, after, &whole) {
            // The place is counted in the text before the edits, which more edits elsewhere do not move.
            let place = (region.middle.start, edit.new.start - whole.new.start);
            let id = HunkId::of((path, place, fixed.slice(&edit.old), after.slice(&edit.new)));
            folded.push(fused(id.unlike(&mut taken), Span::Lines(edit), hunks, &origins));
        }
    }
    folded
}

/// A hunk that takes the place of the `earlier` ones, with their origins and flags as well as `origins`.
pub(crate) fn fused(id: HunkId, span: Span, earlier: &[Hunk], origins: &Origins) -> Hunk {
    let by_turn = has_turn(origins);
    let overwrote = earlier.iter().any(|hunk| hunk.overwrote || (by_turn && hunk.is_users()));
    let moved_in = earlier.iter().any(|hunk| hunk.moved_in);
    Hunk { id, span, origins: &origins_of(earlier) | origins, overwrote, moved_in }
}

pub(crate) fn id_of(path: &RelPath, edit: &Edit, [old, new]: [&Lines; 2]) -> HunkId {
    HunkId::of((path, edit.old.start, old.slice(&edit.old), new.slice(&edit.new)))
}

fn flipped(mut hunks: Vec<Hunk>) -> Vec<Hunk> {
    for hunk in &mut hunks {
        if let Span::Lines(edit) = &mut hunk.span {
            *edit = edit.flipped();
        }
    }
    hunks
}

/// `state` once `side` has taken the other side's part of the `chosen` hunks. The rest keep their ids and origins.
pub(crate) fn resolve_hunks(
    path: &RelPath,
    state: &FileState,
    side: Side,
    chosen: &BTreeSet<HunkId>,
    texts: &Texts,
) -> Result<FileState> {
    let (taken, kept): (Vec<_>, Vec<_>) =
        state.hunks.iter().partition(|hunk| chosen.contains(&hunk.id));
    if kept.is_empty() {
        return Ok(state.resolved_whole(side));
    }
    let (Entry::File(own), Entry::File(other)) = (state.side(side), state.side(side.other()))
    else {
        return Ok(state.clone());
    };
    let permissions =
        if taken.iter().any(|hunk| hunk.span == Span::Mode) { other } else { own }.permissions();
    let file = if kept.iter().all(|hunk| hunk.span == Span::Mode) {
        other.with_permissions(permissions)
    } else if taken.iter().all(|hunk| hunk.span == Span::Mode) {
        own.with_permissions(permissions)
    } else {
        let source = texts.lines(other)?;
        let edits = taken.iter().filter_map(|hunk| Some(hunk.edit()?.facing(side)));
        let replacements = edits.map(|edit| (edit.old, source.slice(&edit.new)));
        texts.make_with(texts.lines(own)?.spliced(replacements), permissions)
    };

    let (mut next, mut growth) = (state.with_side(side, Entry::File(file)), 0);
    for hunk in &state.hunks {
        match chosen.contains(&hunk.id) {
            true => growth += hunk.edit().map_or(0, |edit| edit.facing(side).growth()),
            false => next.hunks.push(hunk.pushed_down(side, growth)),
        }
    }
    Ok(normalized(path, next))
}

/// After a decision on some lines: drops the line hunks if both sides now have the same bytes, and makes one hunk of
/// them if a side has grown too large to be text.
pub(crate) fn normalized(path: &RelPath, mut state: FileState) -> FileState {
    let lines: Vec<_> = state.hunks.iter().filter(|hunk| hunk.edit().is_some()).cloned().collect();
    let (base, disk) = (state.base.content(), state.disk.content());
    if !lines.is_empty() && (base == disk || state.base.text().and(state.disk.text()).is_none()) {
        state.hunks.retain(|hunk| hunk.edit().is_none());
        if base != disk {
            let id = HunkId::of((path, base, disk));
            state.hunks.insert(0, fused(id, Span::Whole, &lines, &Origins::new()));
        }
    }
    state
}

/// `state` without the runs of hunks that add up to no change, or nothing if it has none. A line that is removed before
/// a repeated one and added after it makes such a run. Every operation ends with this. Unlike the fresh diff in
/// `rewrite`, it only drops hunks, and never moves one.
pub(crate) fn without_no_op_runs(state: &FileState, texts: &Texts) -> Result<Option<FileState>> {
    let edits = || state.hunks.iter().filter_map(Hunk::edit);
    let has_both = edits().any(|it| it.growth() > 0) && edits().any(|it| it.growth() < 0);
    let sides = if has_both { texts.both_sides(state)? } else { None };
    let Some((old, new)) = sides else { return Ok(None) };
    let offset = |old: u32, new: u32| i64::from(new) - i64::from(old);
    // A run that changes nothing ends at the offset at which it began. These are the starts, by their places in `kept`.
    let mut starts: HashMap<i64, Vec<(usize, &Edit)>> = HashMap::new();
    let mut kept: Vec<&Hunk> = Vec::new();
    for hunk in &state.hunks {
        kept.push(hunk);
        let Some(last) = hunk.edit() else { continue };
        let run = starts.get(&offset(last.old.end, last.new.end)).and_then(|it| it.last());
        let cancels = |(_, first): &&(usize, &Edit)| {
            old.slice(&(first.old.start..last.old.end))
                == new.slice(&(first.new.start..last.new.end))
        };
        if let Some(&(from, _)) = run.filter(cancels) {
            for first in kept.drain(from..).rev().skip(1).filter_map(Hunk::edit) {
                starts.entry(offset(first.old.start, first.new.start)).or_default().pop();
            }
        } else {
            let start = starts.entry(offset(last.old.start, last.new.start)).or_default();
            start.push((kept.len() - 1, last));
        }
    }
    let is_shorter = kept.len() < state.hunks.len();
    let hunks = || kept.into_iter().cloned().collect();
    Ok(is_shorter.then(|| FileState::new(state.base.clone(), state.disk.clone(), hunks())))
}
