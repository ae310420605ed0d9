//! Deciding some of a hunk's lines.

use std::collections::BTreeSet;

use crate::fold::{normalized, resolve_hunks, set_side};
use crate::lines::diff_within;
use crate::{
    Edit, Entry, FileState, Hunk, HunkId, Lines, Origins, RelPath, Result, Side, Span, Texts,
};

/// `state` once `side` has taken over the `chosen` removed and added lines of one hunk. What remains keeps its origins.
pub(crate) fn resolve_lines(
    path: &RelPath,
    state: &FileState,
    side: Side,
    id: HunkId,
    chosen: [&BTreeSet<u32>; 2],
    texts: &Texts,
) -> Result<FileState> {
    let lines_of = |entry: &Entry| match entry {
        Entry::Absent => Ok(Some(Lines::new(Vec::new()))),
        entry => entry.text().map(|file| texts.lines(file)).transpose(),
    };
    let all_of_it = || resolve_hunks(path, state, side, &[id].into(), texts);
    let found = state.hunks.iter().position(|hunk| hunk.id == id && hunk.span != Span::Mode);
    let (Some(index), Some(base), Some(disk)) =
        (found, lines_of(&state.base)?, lines_of(&state.disk)?)
    else {
        return all_of_it();
    };
    let hunk = &state.hunks[index];
    let edit = hunk.edit().cloned().unwrap_or(Edit { old: base.all(), new: disk.all() });
    let runs: [Vec<_>; 2] = [base.each(&edit.old).collect(), disk.each(&edit.new).collect()];
    if (0..2).all(|run| (0..runs[run].len() as u32).all(|line| chosen[run].contains(&line))) {
        return all_of_it();
    }

    let mixed =
        mix(&runs, |run, line| chosen[run].contains(&line) == ((run == 1) == (side == Side::Base)));
    let (own, other) = if side == Side::Base { (&base, &disk) } else { (&disk, &base) };
    let Edit { old: replaced, new: opposite } = edit.facing(side);
    if mixed == own.slice(&replaced) {
        return Ok(state.clone());
    }
    let permissions = state.side(side).permissions().or(state.side(side.other()).permissions());
    let bytes = own.spliced([(replaced.clone(), &mixed[..])]);
    let file = texts.make_with(bytes, permissions.unwrap_or_default());
    if hunk.span == Span::Whole {
        return set_side(path, state, side, Entry::File(file), (&Origins::new()).into(), texts);
    }

    let text = texts.lines(&file)?;
    let growth = text.all().end as i32 - own.all().end as i32;
    let within =
        Edit { old: replaced.start..replaced.end.wrapping_add_signed(growth), new: opposite };
    let rest =
        diff_within(&text, other, &within).into_iter().enumerate().map(|(part, edit)| Hunk {
            id: HunkId::of((id, part, text.slice(&edit.old), other.slice(&edit.new))),
            span: Span::Lines(edit.facing(side)),
            ..hunk.clone()
        });
    let later = state.hunks[index + 1..].iter().map(|hunk| hunk.pushed_down(side, growth));
    let hunks = state.hunks[..index].iter().cloned().chain(rest).chain(later).collect();
    let next = FileState { hunks, ..state.with_side(side, Entry::File(file)) };
    Ok(normalized(path, next))
}

/// The lines of the removed and the added run that stay. An added line takes the place of the removed one that
/// stands level with it.
fn mix(runs: &[Vec<&[u8]>; 2], stays: impl Fn(usize, u32) -> bool) -> Vec<u8> {
    let is_crlf = runs.iter().flatten().any(|line| line.ends_with(b"\r\n"));
    let mut mixed = Vec::new();
    for (at, run) in (0..runs[0].len().max(runs[1].len())).flat_map(|at| [(at, 0), (at, 1)]) {
        let Some(line) = runs[run].get(at).filter(|_| stays(run, at as u32)) else { continue };
        // A last line that is no longer last must not run into the next.
        if mixed.last().is_some_and(|&byte| byte != b'\n') {
            mixed.extend_from_slice(if is_crlf { b"\r\n" } else { b"\n" });
        }
        mixed.extend_from_slice(line);
    }
    mixed
}
