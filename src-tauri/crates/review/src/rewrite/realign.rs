//! Corrects a file's hunks by a fresh diff of its two sides.
//!
//! A rewrite is folded in by its own diff, which may put a returning line on the far side of a blank one that a hunk
//! counts as kept. The line would then be both removed and added, by hunks that hold real changes too.

use crate::fold::{fused, id_of};
use crate::{Edit, FileState, Hunk, HunkId, Origins, RelPath, Result, Span, Texts, diff};

/// `state` with the lines that a fresh comparison finds. Where they are the same, hunks keep their ids and origins.
pub(crate) fn matched_to_fresh_diff(
    path: &RelPath,
    mut state: FileState,
    texts: &Texts,
) -> Result<FileState> {
    let count = state.hunks.iter().take_while(|hunk| hunk.edit().is_some()).count();
    let sides = if count > 0 { texts.both_sides(&state)? } else { None };
    let Some((old, new)) = sides else { return Ok(state) };
    let (mut taken, fresh) = (state.ids(), diff(&old, &new));
    let (mut hunks, mut edits) = (&state.hunks[..count], &fresh[..]);
    let mut aligned = Vec::with_capacity(count);
    while !hunks.is_empty() || !edits.is_empty() {
        let lengths = first_stretch(hunks, edits);
        let (folded, found) = (&hunks[..lengths[0]], &edits[..lengths[1]]);
        (hunks, edits) = (&hunks[lengths[0]..], &edits[lengths[1]..]);
        if may_stay(folded, found) {
            aligned.extend_from_slice(folded);
            continue;
        }
        let earlier = if folded.is_empty() { &state.hunks[..count] } else { folded };
        let united = fused(HunkId::of(path), Span::Whole, earlier, &Origins::new());
        for edit in found {
            let id = id_of(path, edit, [&old, &new]).unlike(&mut taken);
            aligned.push(Hunk { id, span: Span::Lines(edit.clone()), ..united.clone() });
        }
    }
    state.hunks.splice(..count, aligned);
    Ok(state)
}

/// How many of the hunks and of the edits come before a line that both keep, and in the same place.
fn first_stretch(hunks: &[Hunk], edits: &[Edit]) -> [usize; 2] {
    let (mut lengths, mut lead, mut end) = ([0, 0], 0, None);
    loop {
        let next = [hunks.get(lengths[0]).and_then(Hunk::edit), edits.get(lengths[1])];
        let earliest = (0..2).filter_map(|side| Some((side, next[side]?)));
        match earliest.min_by_key(|(_, edit)| edit.old.start) {
            Some((side, edit)) if lead != 0 || end.is_none_or(|end| edit.old.start <= end) => {
                lead += if side == 0 { edit.growth() } else { -edit.growth() };
                end = end.max(Some(edit.old.end));
                lengths[side] += 1;
            }
            _ => return lengths,
        }
    }
}

/// Whether the hunks are as good as the fresh edits. Where both are equally short, the hunks know who wrote which line.
fn may_stay(hunks: &[Hunk], edits: &[Edit]) -> bool {
    let folded = || hunks.iter().filter_map(Hunk::edit);
    let is_short = folded().map(Edit::size).sum::<usize>() <= edits.iter().map(Edit::size).sum();
    let is_same = || {
        folded().flat_map(|it| it.old.clone()).eq(edits.iter().flat_map(|it| it.old.clone()))
            && folded().flat_map(|it| it.new.clone()).eq(edits.iter().flat_map(|it| it.new.clone()))
    };
    is_short && (hunks.windows(2).any(|two| two[0].origins != two[1].origins) || is_same())
}
