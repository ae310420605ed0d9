//! Decisions as edits of the text. Blocks are copied as they were written; the care goes into the gaps between them,
//! which decide whether two blocks stay two.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Document, Version};
use crate::compare::TextEdit;
use crate::reading::lines_with_endings;

/// A block of the result, or its start or end.
#[derive(Clone, Copy)]
struct Placed {
    /// In the version that is edited and in the other, counted from 1 so that the start is 0.
    numbers: [Option<usize>; 2],
    /// Whether it is taken from the other version.
    is_taken: bool,
}

pub fn edits(document: &Document, side: usize, runs: &[Range<usize>]) -> Vec<TextEdit> {
    let sides = [side, 1 - side];
    let versions @ [target, source] = sides.map(|side| &document.versions[side]);
    let decided: HashSet<usize> = runs.iter().cloned().flatten().collect();
    let respaced: HashSet<usize> =
        runs.iter().filter(|run| run.is_empty()).map(|run| run.start).collect();
    // What is put into a file follows that file's line endings.
    let ending = only_ending(target.written).filter(|_| only_ending(source.written).is_some());
    let adopt = |text: &str| -> String {
        ending.map_or_else(|| text.into(), |ending| with_ending(text, ending))
    };

    // The items of a numbered list that are in the result count up again.
    let mut renumbered = HashMap::new();
    for count in document.counts.iter().filter(|it| it.steps.iter().any(|at| decided.contains(at)))
    {
        let stays = |at: &&usize| {
            document.steps[**at].blocks[sides[usize::from(decided.contains(*at))]].is_some()
        };
        renumbered.extend(count.steps.iter().filter(stays).zip(count.first..));
    }
    // Where the number is in a block's text, and what it must be.
    let renumbering = |at: usize, version: &Version, block: usize| {
        let due = renumbered.get(&at).map(u64::to_string)?;
        let digits = version.digits(block)?;
        (version.text_of(block)[digits.clone()] != due).then_some((digits, due))
    };

    let mut edits = Vec::new();
    let mut last = Placed { numbers: [Some(0); 2], is_taken: false };
    // Since the last block that stays: where it ended, whether a decision touches what follows, and the new text.
    let (mut start, mut touched, mut text) = (0, false, String::new());
    for at in 0..=document.steps.len() {
        let numbers = match document.steps.get(at) {
            Some(step) => sides.map(|side| step.blocks[side].map(|block| block + 1)),
            None => versions.map(|version| Some(version.blocks.len() + 1)),
        };
        let next = Placed { numbers, is_taken: decided.contains(&at) };
        touched |= next.is_taken || respaced.contains(&at);
        let Some(number) = numbers[usize::from(next.is_taken)] else { continue };
        if touched {
            text += &match gap(versions, last, next) {
                (0, gap) => gap.into(),
                (_, gap) => adopt(gap),
            };
        }
        last = next;
        if next.is_taken {
            let mut taken = adopt(&source.written[source.place(number - 1)]);
            if let Some((digits, due)) = renumbering(at, source, number - 1) {
                taken.replace_range(digits, &due);
            }
            text += &taken;
            continue;
        }
        let end = target.written.len();
        let place = if at == document.steps.len() { end..end } else { target.place(number - 1) };
        if std::mem::take(&mut touched) {
            edits.push(TextEdit { range: start..place.start, text: std::mem::take(&mut text) });
        }
        if let Some((digits, text)) = renumbering(at, target, number - 1) {
            let range = place.start + digits.start..place.start + digits.end;
            edits.push(TextEdit { range, text });
        }
        start = place.end;
    }
    edits
}

/// What goes between two blocks next to a decision, and the version that it comes from.
fn gap<'a>(versions: [&Version<'a>; 2], last: Placed, next: Placed) -> (usize, &'a str) {
    let before = |side: usize, number: usize| (side, versions[side].gap(number - 1));
    for side in [1, 0] {
        if let (Some(one), Some(other)) = (last.numbers[side], next.numbers[side])
            && one + 1 == other
        {
            return before(side, other);
        }
    }
    // They are neighbours in neither version.
    let [(last_side, last), (next_side, next)] = [last, next].map(|placed| {
        let side = usize::from(placed.is_taken);
        (side, placed.numbers[side].unwrap_or_default())
    });
    let [after_last, before_next] = [before(last_side, last + 1), before(next_side, next)];
    // A document of nothing but spaces must not lend them to a block's line.
    let Some(block) = versions[next_side].blocks.get(next - 1) else {
        return (before_next.0, before_next.1.trim_start_matches([' ', '\t']));
    };
    if last == 0 {
        return (after_last.0, after_last.1.trim_end_matches([' ', '\t']));
    }
    let breaks = |(_, gap): &(usize, &str)| with_ending(gap, "\n").matches('\n').count();
    if breaks(&before_next) > 1 || block.follows {
        return before_next;
    }
    let was_inner = next > 1 && last < versions[last_side].blocks.len();
    match [before_next, after_last].into_iter().max_by_key(breaks) {
        Some(widest) if was_inner || breaks(&widest) > 1 => widest,
        _ if versions[0].written.contains("\r\n") => (0, "\r\n\r\n"),
        _ => (0, "\n\n"),
    }
}

fn only_ending(text: &str) -> Option<&str> {
    let mut endings =
        lines_with_endings(text).map(|(_, ending)| ending).filter(|it| !it.is_empty());
    endings.next().filter(|first| endings.all(|other| other == *first))
}

pub fn with_ending(text: &str, ending: &str) -> String {
    lines_with_endings(text)
        .flat_map(|(line, old)| [line, if old.is_empty() { "" } else { ending }])
        .collect()
}
