//! Deciding some of a hunk's lines.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::fold::{fused, normalized, resolve_hunks, set_side};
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
    let all_of_it = || resolve_hunks(path, state, side, &[id].into(), texts);
    let found = state.hunks.iter().position(|hunk| hunk.id == id && hunk.span != Span::Mode);
    let (Some(index), Some(base), Some(disk)) =
        (found, lines_of(&state.base, texts)?, lines_of(&state.disk, texts)?)
    else {
        return all_of_it();
    };
    let hunk = &state.hunks[index];
    let edit = hunk.edit().cloned().unwrap_or(Edit { old: base.all(), new: disk.all() });
    let runs: [Vec<_>; 2] = [base.each(&edit.old).collect(), disk.each(&edit.new).collect()];
    if (0..2).all(|run| (0..runs[run].len() as u32).all(|line| chosen[run].contains(&line))) {
        return all_of_it();
    }

    let text =
        mix(&runs, |run, line| chosen[run].contains(&line) == ((run == 1) == (side == Side::Base)));
    let sides = if side == Side::Base { [&base, &disk] } else { [&disk, &base] };
    let (hunks, span) = (index..index + 1, edit.facing(side));
    with_mixes(
        path,
        state,
        side,
        sides,
        &[Mix { hunks, span, text, origins: Origins::new() }],
        texts,
    )
}

/// Nothing, unless it is text or absent.
pub(crate) fn lines_of(entry: &Entry, texts: &Texts) -> Result<Option<Lines>> {
    match entry {
        Entry::Absent => Ok(Some(Lines::new(Vec::new()))),
        entry => entry.text().map(|file| texts.lines(file)).transpose(),
    }
}

/// What one side gets in place of its lines in a hunk, or in several that touch.
pub(crate) struct Mix {
    pub hunks: Range<usize>,
    /// All their lines, from that side to the other.
    pub span: Edit,
    pub text: Vec<u8>,
    /// For what remains of the hunks, besides their own.
    pub origins: Origins,
}

/// `state` once `side` has the `mixes`, which are in order. Other hunks keep their ids.
pub(crate) fn with_mixes(
    path: &RelPath,
    state: &FileState,
    side: Side,
    [own, other]: [&Lines; 2],
    mixes: &[Mix],
    texts: &Texts,
) -> Result<FileState> {
    let bytes = own.spliced(mixes.iter().map(|mix| (mix.span.old.clone(), &mix.text[..])));
    if bytes == own.bytes() {
        return Ok(state.clone());
    } else if bytes.is_empty() && !state.side(side.other()).exists() {
        return Ok(state.resolved_whole(side));
    }
    let permissions = state.side(side).permissions().or(state.side(side.other()).permissions());
    let file = texts.make_with(bytes, permissions.unwrap_or_default());
    if let ([Hunk { span: Span::Whole, .. }, ..], [mix]) = (&state.hunks[..], mixes) {
        return set_side(path, state, side, Entry::File(file), (&mix.origins).into(), texts);
    }

    let text = texts.lines(&file)?;
    let (mut hunks, mut next, mut growth) = (Vec::new(), 0, 0);
    for mix in mixes {
        let before = &state.hunks[next..mix.hunks.start];
        hunks.extend(before.iter().map(|hunk| hunk.pushed_down(side, growth)));
        let start = mix.span.old.start.wrapping_add_signed(growth);
        let count = mix.text.split_inclusive(|&byte| byte == b'\n').count() as u32;
        let within = Edit { old: start..start + count, new: mix.span.new.clone() };
        let earlier = &state.hunks[mix.hunks.clone()];
        for (part, edit) in diff_within(&text, other, &within).into_iter().enumerate() {
            let (mine, theirs) = (text.slice(&edit.old), other.slice(&edit.new));
            let id = HunkId::of((earlier[0].id, part, mine, theirs));
            hunks.push(fused(id, Span::Lines(edit.facing(side)), earlier, &mix.origins));
        }
        (next, growth) = (mix.hunks.end, growth + count as i32 - mix.span.old.len() as i32);
    }
    hunks.extend(state.hunks[next..].iter().map(|hunk| hunk.pushed_down(side, growth)));
    Ok(normalized(path, FileState { hunks, ..state.with_side(side, Entry::File(file)) }))
}

/// A last line that is no longer last must not run into the next.
pub(crate) fn end_line(text: &mut Vec<u8>, is_crlf: bool) {
    if text.last().is_some_and(|&byte| byte != b'\n') {
        text.extend_from_slice(if is_crlf { b"\r\n" } else { b"\n" });
    }
}

/// The lines of the removed and the added run that stay. An added line takes the place of the removed one that
/// stands level with it.
fn mix(runs: &[Vec<&[u8]>; 2], stays: impl Fn(usize, u32) -> bool) -> Vec<u8> {
    let is_crlf = runs.iter().flatten().any(|line| line.ends_with(b"\r\n"));
    let mut mixed = Vec::new();
    for (at, run) in (0..runs[0].len().max(runs[1].len())).flat_map(|at| [(at, 0), (at, 1)]) {
        let Some(line) = runs[run].get(at).filter(|_| stays(run, at as u32)) else { continue };
        end_line(&mut mixed, is_crlf);
        mixed.extend_from_slice(line);
    }
    mixed
}
