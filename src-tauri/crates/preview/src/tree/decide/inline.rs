//! Adding and removing entries that share lines, as in `[1, 2, 3]`.

use super::source_text::SourceText;
use super::{Editor, Entries, Exchange, edit, insertion};
use crate::compare::TextEdit;
use crate::tree::Form;

impl Editor<'_> {
    pub(super) fn exchange_inline(self, exchange: &Exchange) -> Vec<TextEdit> {
        let Exchange { target, source, arrivals } = exchange;
        let (page, collection) = (self.target, target.collection);
        let usual = if collection.index == 0 { page.newline } else { ", " };
        let separator = separator(page, target).or_else(|| {
            separator(self.source, source)
                .filter(|it| !it.contains('\n') && !source.collection.is_block())
        });
        let separator = separator.unwrap_or(usual);
        let last_staying = target.moving.iter().rposition(|&moving| !moving);

        // What arrives follows the last entry that stays before it. With none, it goes ahead of them all.
        let (mut edits, mut ahead, mut after) = (Vec::new(), Vec::new(), None);
        for (place, arriving) in arrivals.iter().enumerate() {
            for &index in arriving {
                let near = after.or(target.all.first().map(|first| first.entry()));
                let margin = page.indentation(near.unwrap_or(collection.start()));
                let text = self.entry(exchange, index, margin);
                match after {
                    Some(end) => edits.push(insertion(end, format!("{separator}{text}"))),
                    None => ahead.push(text),
                }
            }
            match target.all.get(place) {
                Some(_) if target.moving[place] => {
                    edits.extend(removal(page, target, place, last_staying))
                }
                Some(entry) => after = Some(entry.end()),
                None => {}
            }
        }
        if !ahead.is_empty() {
            let inside = collection.end() + 1 - collection.body().len();
            let at = target.all.first().map_or(inside, |first| first.entry());
            ahead.extend(last_staying.map(|_| String::new()));
            edits.push(insertion(at, ahead.join(separator)));
        }
        if collection.node().form == Form::Pair {
            edits.insert(0, insertion(collection.start(), "{"));
            edits.push(insertion(collection.end(), "}"));
        }
        edits
    }
}

fn separator<'p>(page: &'p SourceText, entries: &Entries) -> Option<&'p str> {
    let mut between = entries.all.windows(2).map(|pair| &page.text[pair[0].end()..pair[1].entry()]);
    between.find(|text| !text.is_empty() && has_no_comment(text))
}

fn has_no_comment(between: &str) -> bool {
    matches!(between.trim(), "," | "")
}

/// An entry goes with the comma after it or, when none that stays follows, with the one before.
fn removal(
    page: &SourceText,
    entries: &Entries,
    index: usize,
    last_staying: Option<usize>,
) -> Vec<TextEdit> {
    let entry = entries.all[index];
    let (start, end) = (entry.entry(), entry.end());
    let previous = index.checked_sub(1).map(|index| entries.all[index]);
    let before = previous.map(|previous| previous.end()..start);
    let after = entries.all.get(index + 1).map(|next| end..next.entry());
    let is_followed = last_staying.map_or(after.is_some(), |last| last > index);

    let (between, comma) = match is_followed {
        true => (after, page.comma_after(entry)),
        false if last_staying.is_some() => (before, previous.and_then(|it| page.comma_after(it))),
        false => {
            (None, page.comma_after(entry).filter(|_| entries.collection.node().form == Form::Flow))
        }
    };
    let mut edits = vec![edit(start..end, "")];
    // A list that is wrapped stays wrapped.
    let keeps = |between: &str| {
        between.contains('\n') && is_followed && index > entries.leading && !page.begins_line(start)
    };
    match between
        .filter(|it| has_no_comment(&page.text[it.clone()]) && !keeps(&page.text[it.clone()]))
    {
        Some(between) => edits.push(edit(between, "")),
        None => {
            edits.extend(comma.map(|comma| edit(comma..comma + 1, "")));
            if previous.is_some() && !page.begins_line(start) && last_staying.is_some() {
                edits[0].range.start = page.text[..start].trim_end_matches(' ').len();
            }
        }
    }
    edits
}
