//! Line endings, and the newline at the end of a file.

use similar::{Algorithm, DiffTag};

use super::counted;
use crate::table;

const LF: &[u8] = b"\n";

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub text: &'a [u8],
    /// Empty for a last line that has none.
    pub ending: &'a [u8],
}

/// A lone CR ends a line only in a file with no LF: in others it redraws a progress bar.
pub(super) fn lines(bytes: &[u8]) -> impl Iterator<Item = Line<'_>> + Clone {
    let last = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    bytes.split_inclusive(move |&byte| byte == last).map(move |line| {
        let text = line.strip_suffix(&[last]).map_or(line, |text| {
            &text[..text.iter().rposition(|&byte| byte != b'\r').map_or(0, |at| at + 1)]
        });
        Line { text, ending: &line[text.len()..] }
    })
}

/// As [`lines`], but a line break in a table's cell is part of its value, and ends nothing.
fn records<'a>(name: &[u8], bytes: &'a [u8]) -> Vec<Line<'a>> {
    let mut rest = bytes;
    let mut take = |part: &[u8]| rest.split_off(..part.len()).unwrap_or_default();
    let masked = table::without_breaks_in_cells(name, bytes);
    lines(&masked).map(|line| Line { text: take(line.text), ending: take(line.ending) }).collect()
}

pub(super) fn damage(name: &[u8], old: &[u8], new: &[u8]) -> Option<String> {
    if !old.contains(&b'\r') && !new.contains(&b'\r') {
        return None;
    }
    let mended = mend(name, old, new);
    let mut wrong = mended.iter().filter(|(line, ending)| line.ending != *ending);
    let &(first, was) = wrong.next()?;
    let (count, was, is) = (1 + wrong.count(), spelled(was), spelled(first.ending));
    let all = mended.iter().filter(|(line, _)| !line.ending.is_empty()).count();
    let which = if count == all && count > 1 { "All " } else { "" };
    Some(format!("{which}{} went from {was} to {is}.", counted(count, "line ending")))
}

pub(super) fn restored(name: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    mend(name, old, new)
        .into_iter()
        .flat_map(|(line, ending)| [line.text, ending])
        .collect::<Vec<_>>()
        .concat()
}

/// The new lines, each with the ending that it should have.
fn mend<'a>(name: &[u8], old: &'a [u8], new: &'a [u8]) -> Vec<(Line<'a>, &'a [u8])> {
    let [old, new] = [old, new].map(|bytes| records(name, bytes));
    let mut mended: Vec<_> = new.iter().map(|&line| (line, line.ending)).collect();
    let mut give = |at: usize, ending: &'a [u8]| {
        if !mended[at].0.ending.is_empty() && !ending.is_empty() {
            mended[at].1 = ending;
        }
    };
    if let Some(ending) = only_ending(&old) {
        (0..new.len()).for_each(|at| give(at, ending));
        return mended;
    }
    // With mixed endings, each line that stayed tells its own. A new line's is its own business, unless all were
    // made alike.
    let were_made_alike = only_ending(&new).is_some();
    let texts = |lines: &[Line<'a>]| lines.iter().map(|line| line.text).collect::<Vec<_>>();
    let endings: Vec<_> = old.iter().map(|line| line.ending).collect();
    for change in similar::capture_diff_slices(Algorithm::Myers, &texts(&old), &texts(&new)) {
        if change.tag() == DiffTag::Equal || were_made_alike {
            let from = change.old_range();
            for (offset, at) in change.new_range().enumerate() {
                let level = (from.start + offset).min(from.end.saturating_sub(1));
                give(at, endings.get(level).copied().unwrap_or_default());
            }
        }
    }
    mended
}

/// The ending of every line that has one, or none at all. Nothing, if they are mixed.
fn only_ending<'a>(lines: &[Line<'a>]) -> Option<&'a [u8]> {
    let mut endings = lines.iter().map(|line| line.ending).filter(|ending| !ending.is_empty());
    let first = endings.next().unwrap_or_default();
    endings.all(|ending| ending == first).then_some(first)
}

fn spelled(ending: &[u8]) -> &'static str {
    match ending {
        LF => "LF",
        b"\r\n" => "CRLF",
        b"\r" => "CR",
        _ => "a doubled CR and LF",
    }
}

fn is_terminated(bytes: &[u8]) -> Option<bool> {
    bytes.last().map(|last| matches!(last, b'\n' | b'\r'))
}

pub(super) fn final_damage(old: &[u8], new: &[u8]) -> Option<String> {
    let (was, is) = (is_terminated(old)?, is_terminated(new)?);
    (was != is).then(|| format!("The final newline was {}.", if is { "added" } else { "removed" }))
}

/// `new`, ending in a newline just if `old` does.
pub(super) fn with_final(old: &[u8], mut new: Vec<u8>) -> Vec<u8> {
    let last_ending = |bytes| lines(bytes).last().map_or(LF, |line| line.ending);
    match (is_terminated(old), is_terminated(&new)) {
        (Some(true), Some(false)) => new.extend(last_ending(old)),
        (Some(false), Some(true)) => new.truncate(
            new.iter().rposition(|byte| !matches!(byte, b'\n' | b'\r')).map_or(0, |at| at + 1),
        ),
        _ => {}
    }
    new
}
