//! Carries moves across the lines that the diff took for unchanged by chance.
//!
//! When a function leaves a file, a diff often keeps its `}` and removes that of the next function instead. The move
//! then has a hole, and two stray brackets are left over. They are paired here, but only if following the moves and the
//! code that stayed leads from the one to the other.

use std::cmp::Reverse;

use super::judge;
use super::lines::{Line, Lines};
use super::matches::{Match, Matcher};
use crate::partition::LineState;

/// A diff may slide a removal past lines that are the same at both its ends, such as the `/**` above two functions. So
/// the moves get first choice of this many lines at each end of the code that stayed.
const SLIDE: usize = 4;

/// An old line, and the new line that it became.
pub(super) type Link = (usize, usize);

/// Extends the moves, and returns for each the removed and added lines that it accounts for, in their new order.
pub(super) fn links<'a>(matcher: &mut Matcher<'_, 'a>, moves: &mut [Match<'a>]) -> Vec<Vec<Link>> {
    let (old, new) = (matcher.old, matcher.new);
    let kept = kept_lines(old, new);
    let stayed = stayed_runs(new, &kept);
    // The longer a run, the less likely it is to be chance.
    let mut runs: Vec<(Match, Option<usize>)> = (moves.iter().copied().zip((0..).map(Some)))
        .chain(stayed.into_iter().map(|run| (run, None)))
        .collect();
    runs.sort_by_key(|(run, _)| Reverse(run.len));

    let mut cores = Vec::new();
    for (run, index) in runs {
        if let Some(index) = index {
            moves[index] = matcher.take(extend_move(matcher, run));
            continue;
        }
        let free = run.parts_where(|at| matcher.is_free(run.old + at, run.new + at));
        if let Some(part) = free.into_iter().max_by_key(|part| part.len) {
            let run = extend(matcher, part);
            let margin = SLIDE.min((run.len - 1) / 2);
            cores.push(matcher.take(run.part(margin..run.len - margin)));
        }
    }
    let stayed = cores.into_iter().map(|core| (matcher.take(extend(matcher, core)), None));
    let mut went = vec![None; old.all.len()];
    for (run, index) in stayed.chain(moves.iter().copied().zip((0..).map(Some))) {
        run.old_lines().zip(run.new_lines()).for_each(|(from, to)| went[from] = Some((to, index)));
    }

    let mut was = vec![None; new.all.len()];
    kept.iter().for_each(|&(from, to)| was[to] = Some(from));
    let follow = |start: usize| {
        let (mut to, mut index) = went[start]?;
        while new.all[to].state != LineState::ToRead {
            let (next, next_index) = went[was[to]?]?;
            (to, index) = (next, index.or(next_index));
        }
        matcher.has_same_text(&old.all[start], &new.all[to]).then_some((index?, (start, to)))
    };
    let mut links = vec![Vec::new(); moves.len()];
    for (index, link) in (0..old.all.len()).filter(|&at| old.is_to_read(at)).filter_map(follow) {
        links[index].push(link);
    }
    links.iter_mut().for_each(|links| links.sort_by_key(|link| link.1));
    links
}

/// The lines that the diff pairs as unchanged.
fn kept_lines(old: &Lines, new: &Lines) -> Vec<Link> {
    let in_file = |file| old.unchanged(file).zip(new.unchanged(file));
    let is_same =
        |old: &Line, new: &Line| (old.indentation, old.text) == (new.indentation, new.text);
    let kept = (0..old.starts.len()).flat_map(in_file);
    kept.filter(|&(from, to)| is_same(&old.all[from], &new.all[to])).collect()
}

/// The runs of those that are too long to be chance.
fn stayed_runs<'a>(new: &Lines, kept: &[Link]) -> Vec<Match<'a>> {
    let is_next = |one: &Link, next: &Link| {
        *next == (one.0 + 1, one.1 + 1) && new.all[one.1].file == new.all[next.1].file
    };
    (kept.chunk_by(is_next))
        .map(|run| Match { old: run[0].0, new: run[0].1, len: run.len(), shift: (b"", b"") })
        .filter(|run| judge::is_long(new, run))
        .collect()
}

fn extend<'a>(matcher: &Matcher<'_, 'a>, run: Match<'a>) -> Match<'a> {
    [1, -1].into_iter().fold(run, |run, step| matcher.extended(run, step, |_, _| true))
}

/// It goes on only where an unchanged line stopped it. Anywhere else, it ends because the judge said so.
fn extend_move<'a>(matcher: &Matcher<'_, 'a>, found: Match<'a>) -> Match<'a> {
    let (old, new) = (matcher.old, matcher.new);
    let is_sound = |from, to| judge::keeps_context(old, new, (from, to), found.shift);
    [1, -1].into_iter().fold(found, |found, step| {
        let first = if step > 0 { found.old + found.len } else { found.old.wrapping_sub(1) };
        matcher.extended(found, step, |from, to| {
            (from != first || !old.is_to_read(from) || !new.is_to_read(to)) && is_sound(from, to)
        })
    })
}
