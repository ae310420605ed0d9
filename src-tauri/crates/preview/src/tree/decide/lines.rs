//! Adding and removing entries where each has lines of its own.

use std::ops::Range;

use super::source_text::{SourceText, indentation};
use super::{Editor, Entries, Exchange, edit, insertion, interior, merged};
use crate::compare::TextEdit;
use crate::reading::{first_line, lines};

/// A comment is sought this many lines further down.
const REACH: usize = 50;

/// The lines that come and go with an entry.
struct Paragraph {
    /// Comments and blank lines above, which stay where they are.
    left: Range<usize>,
    /// Those above that belong to it.
    above: Range<usize>,
    /// The start of the line after the entry's last, and of the line after the blank ones that belong to it.
    below: Range<usize>,
}

impl Editor<'_> {
    pub(super) fn exchange_lines(self, exchange: &Exchange) -> Vec<TextEdit> {
        let Exchange { target, source, arrivals } = exchange;
        let page = self.target;
        let margin = target.all.first().map(|&first| page.margin(first, target.collection));
        let margin = margin.unwrap_or_default();
        let has_commas = !target.collection.is_block();
        let trails = target.all.last().is_some_and(|&last| page.comma_after(last).is_some());
        let staying = target.moving.iter().filter(|&&moving| !moving).count();
        let mut remaining = staying + arrivals.iter().map(Vec::len).sum::<usize>();
        let mut takes_comma = || {
            remaining -= 1;
            has_commas && (trails || remaining > 0)
        };
        let is_laid_alike = self.source.has_entry_a_line(source);

        let mut edits = Vec::new();
        for (place, arriving) in arrivals.iter().enumerate() {
            let mut gap = if arriving.is_empty() { 0..0 } else { gap(page, target, place) };
            for &index in arriving {
                let mut text = format!("{margin}{}", self.entry(exchange, index, &margin));
                text.extend(takes_comma().then_some(','));
                let tail = self.source.tail(source.all[index]);
                text.extend(tail.map(|tail| &self.source.text[tail]));
                text.push_str(page.newline);
                if is_laid_alike {
                    let Paragraph { left, mut above, below } =
                        paragraph(self.source, page, source, index);
                    let heading = &self.source.text[left.start..above.end];
                    // Nothing closes a block, so the comment that its last entry left may stand past its end.
                    if place == target.all.len() && self.is_yaml() && !has_commas && !self.respell {
                        let after = page.remarks_from(gap.start);
                        gap.end = last_remark_of(page, after, heading).max(gap.end);
                    }
                    gap.start = past_alike(page, gap.clone(), &self.source.text[left]);
                    if self.is_left_behind(gap.clone(), above.clone(), source, index) {
                        gap.start = past_alike(page, gap.clone(), &self.source.text[above.clone()]);
                        above.start = above.end;
                    }
                    let from = self.source.margin(source.all[index], source.collection);
                    // A line break ahead makes even the first line one that is moved.
                    let [above, below] = [above, below].map(|lines| {
                        let text = format!("\n{}", &self.source.text[lines]);
                        self.reindented(&text, &from, &margin)[page.newline.len()..].to_owned()
                    });
                    text = [above, text, below].concat();
                }
                edits.push(insertion(gap.start, text));
            }
            let Some(&entry) = target.all.get(place) else { continue };
            if target.moving[place] {
                let Paragraph { above, below, .. } = paragraph(page, self.source, target, place);
                edits.push(edit(above.start..below.end, ""));
            } else if has_commas {
                match (takes_comma(), page.comma_after(entry)) {
                    (true, None) => edits.push(insertion(entry.end(), ",")),
                    (false, Some(comma)) => edits.push(edit(comma..comma + 1, "")),
                    _ => {}
                }
            }
        }
        let mut edits = merged(edits);
        if let (Some(first), Some(edit)) = (target.all.first(), edits.first_mut())
            && edit.range.start == first.entry()
            && !page.begins_line(first.entry())
        {
            // The first entry shares the line of a dash, so whatever is first now must not be indented.
            if edit.range.is_empty() {
                edit.text.push_str(&margin);
            }
            if edit.text.is_empty() && !exchange.leaves_nothing() {
                edit.range.end += indentation(&page.text[edit.range.end..]).len();
            }
            edit.text = edit.text.trim_start().into();
        }
        edits
    }

    /// Whether a gap of the target still has the comments `above` one of the source's entries, and not as the next one's.
    fn is_left_behind(
        self,
        gap: Range<usize>,
        above: Range<usize>,
        source: &Entries,
        index: usize,
    ) -> bool {
        let own = filled(&self.source.text[above]);
        if own.is_empty() || gap.is_empty() {
            return false;
        }
        let staying =
            source.moving[index..].iter().position(|&moving| !moving).map(|by| index + by);
        let next = match staying {
            Some(next) => self::gap(self.source, source, next),
            None => self.source.remarks_from(self.source.next_line(source.collection.end())),
        };
        let count = |lines: Vec<&str>| lines.windows(own.len()).filter(|it| *it == own).count();
        count(filled(&self.target.text[gap])) > count(filled(&self.source.text[next]))
    }
}

fn filled(text: &str) -> Vec<&str> {
    lines(text).map(str::trim).filter(|it| !it.is_empty()).collect()
}

/// The end of the last of these lines that is one of the comments in `heading`.
fn last_remark_of(page: &SourceText, remarks: Range<usize>, heading: &str) -> usize {
    let is_wanted = |&at: &usize| {
        let line = first_line(&page.text[at..]).0.trim();
        !line.is_empty() && lines(heading).any(|other| other.trim() == line)
    };
    line_starts(page, remarks).filter(is_wanted).last().map_or(0, |at| page.next_line(at))
}

fn line_starts(page: &SourceText, within: Range<usize>) -> impl Iterator<Item = usize> {
    let all = std::iter::successors(Some(within.start), |&at| Some(page.next_line(at)));
    all.take_while(move |&at| at < within.end)
}

/// The comments and blank lines before an entry, or after the last.
fn gap(page: &SourceText, entries: &Entries, place: usize) -> Range<usize> {
    let Entries { collection, all, .. } = entries;
    let start = match place.checked_sub(1) {
        Some(before) => page.next_line(all[before].end()),
        None if !collection.is_block() => {
            page.next_line(collection.end() - 2 - interior(*collection).len())
        }
        None if all.is_empty() => page.text.len(),
        None => match collection.tree.properties.get(&collection.index) {
            Some(properties) => page.next_line(properties.end),
            None if collection.head() > collection.entry() => page.next_line(collection.head()),
            // Only comments come before a file's first value.
            None if collection.index <= 1 => 0,
            None => all[0].entry(),
        },
    };
    let end = match all.get(place) {
        Some(entry) if page.begins_line(entry.entry()) => page.version.line_start(entry.entry()),
        Some(entry) => entry.entry(),
        None if collection.is_block() => start,
        None => page.version.line_start(collection.end() - 1),
    };
    start.min(end)..end
}

/// A comment belongs to the entry below it, unless the `other` version has that comment as often and it did not move with
/// the entry. Blank lines belong to an entry that stands between them, or between them and an end of the collection.
fn paragraph(page: &SourceText, other: &SourceText, entries: &Entries, index: usize) -> Paragraph {
    let (before, after) = (gap(page, entries, index), gap(page, entries, index + 1));
    let is_blank = |&at: &usize| first_line(&page.text[at..]).0.trim().is_empty();
    let is_own = |&at: &usize| {
        let line = first_line(&page.text[at..]).0;
        page.count(line) > other.count(line)
    };
    let above: Vec<_> = line_starts(page, before.clone()).collect();
    let attached = above.iter().rposition(is_blank).map_or(0, |blank| blank + 1);
    let is_one_comment =
        above.get(attached).is_some_and(|&at| page.text[at..before.end].contains("*/"));
    let mut first = match is_one_comment {
        true if above[attached..].iter().any(is_own) => attached,
        true => above.len(),
        false => above.len() - above[attached..].iter().rev().take_while(|at| is_own(at)).count(),
    };
    let has_moved =
        |&at: &usize| other.text.contains(&page.text[above[at]..entries.all[index].end()]);
    first = (attached..first).take(REACH).find(has_moved).unwrap_or(first);
    let filled_below =
        line_starts(page, after.clone()).find(|at| !is_blank(at)).unwrap_or(after.end);
    let is_last = index + 1 == entries.all.len();
    let mut end = after.start;
    if first == attached && index < entries.leading {
        end = filled_below;
    } else if first == attached && (is_last || filled_below > after.start) {
        first -= above[..first].iter().rev().take_while(|at| is_blank(at)).count();
    }
    let start = above.get(first).copied().unwrap_or(before.end);
    Paragraph { left: before.start..start, above: start..before.end, below: after.start..end }
}

/// Where in a gap these lines end, as far as it has them.
pub fn past_alike(page: &SourceText, mut gap: Range<usize>, wanted: &str) -> usize {
    for line in lines(wanted) {
        // A comment is found below others too, but a blank line is like any other.
        let reach = if line.trim().is_empty() { 1 } else { REACH };
        let is_alike = |&at: &usize| first_line(&page.text[at..]).0.trim() == line.trim();
        if let Some(at) = line_starts(page, gap.clone()).take(reach).find(is_alike) {
            gap.start = page.next_line(at);
        }
    }
    gap.start
}
