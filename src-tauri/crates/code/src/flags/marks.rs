//! Tells what a change brought in from what it only moved or edited. A rule marks both sides, and marks cancel out.

use std::collections::VecDeque;
use std::ops::Range;

use belay_protocol::overview::{Flag, PlaceSide};
use rustc_hash::FxHashMap;

use super::Change;
use crate::partition::LineState;
use crate::pattern::Pattern;
use crate::symbols::Id;
use crate::words::{hash, words};

/// Of one rule in one version of a file. Each costs a walk down the tree.
pub(super) const MAX_MARKS: usize = 5000;

static BLANKET: Pattern = Pattern::new(r"(?i)(ignore|noqa|nolint|disable(-next)?(-line)?) *\z");

pub(super) struct Mark {
    /// Only marks of one rule cancel.
    pub rule: usize,
    /// What to say if nothing cancels it. Only marks on one side of a rule have this.
    pub flag: Option<Flag>,
    /// Whether it says something of the definition that it is in, so that on another one it is news.
    pub is_about_scope: bool,
    file: usize,
    side: PlaceSide,
    scope: Option<Id>,
    is_changed: bool,
    text: u64,
    line: u64,
    /// What stands before it on its line, if anything does.
    subject: Option<u64>,
    /// How much it covers, such as the number of things that it lists to ignore.
    pub reach: usize,
}

impl Mark {
    pub fn new(
        change: &Change,
        rule: usize,
        file: usize,
        side: PlaceSide,
        bytes: Range<usize>,
    ) -> Self {
        // A minified file has all its marks on one line.
        const MAX_LINE_BYTES: usize = 400;
        let version = change.files[file].version(side);
        let line = version.line_at(bytes.start);
        let before = &version.bytes[version.byte_range(&(line..line)).start..bytes.start];
        let text = &version.bytes[bytes];
        let hash_words =
            |text: &[u8]| hash(words(&text[..text.len().min(MAX_LINE_BYTES)]).collect::<Vec<_>>());
        Self {
            rule,
            flag: None,
            is_about_scope: false,
            file,
            side,
            scope: change.symbols.at(file, side, line),
            is_changed: change.partition.states(file, side)[line as usize] != LineState::Unchanged,
            text: hash_words(text),
            line: hash_words(version.line(line)),
            subject: words(before).next().map(|_| hash_words(before)),
            reach: if BLANKET.is_in(text) {
                usize::MAX
            } else {
                text.split(|&it| it == b',').count()
            },
        }
    }

    pub fn scope(&self) -> Option<Id> {
        self.scope
    }

    /// The one that has something to say is news if it covers more than the other.
    fn cancels(&self, other: &Self) -> bool {
        let is_news = |one: &Self, other: &Self| one.flag.is_some() && one.reach > other.reach;
        !is_news(self, other) && !is_news(other, self)
    }

    /// The same for a definition and what it became.
    fn home(&self, change: &Change) -> Result<Id, usize> {
        let id = self.scope.ok_or(self.file)?;
        Ok(change.symbols.partner(id).map_or(id, |partner| partner.min(id)))
    }
}

/// Marks with the same key may cancel.
type Key<'a> = dyn Fn(&Mark) -> Option<u64> + 'a;

/// The flags of the marks that the other side has nothing to answer.
pub(super) fn uncancelled(change: &Change, mut marks: Vec<Mark>) -> Vec<Flag> {
    let is_free = |it: &Mark| !it.is_about_scope || !change.is_on_both_sides(it.file, it.scope);
    // From the surest evidence to the least sure.
    let keys: [&Key; 7] = [
        &|it| (!it.is_changed).then(|| hash((it.file, it.line))),
        &|it| Some(hash((it.home(change), it.line))),
        &|it| Some(hash((it.home(change), it.subject?))),
        &|it| Some(hash((it.home(change), it.text))),
        &|it| is_free(it).then_some(it.line),
        &|it| is_free(it).then(|| hash((it.file, it.text))),
        &|it| Some(hash(it.home(change))),
    ];
    for key in keys {
        let mut alike: FxHashMap<(usize, u64), [VecDeque<usize>; 2]> = FxHashMap::default();
        for (index, mark) in marks.iter().enumerate() {
            if let Some(key) = key(mark) {
                alike.entry((mark.rule, key)).or_default()[mark.side as usize].push_back(index);
            }
        }
        let mut is_cancelled = vec![false; marks.len()];
        for [old, mut new] in alike.into_values() {
            for old in old {
                let answer = new.iter().position(|&new| marks[old].cancels(&marks[new]));
                if let Some(new) = answer.and_then(|at| new.remove(at)) {
                    (is_cancelled[old], is_cancelled[new]) = (true, true);
                }
            }
        }
        let mut is_cancelled = is_cancelled.into_iter();
        marks.retain(|_| is_cancelled.next() == Some(false));
    }
    marks.into_iter().filter_map(|mark| mark.flag).collect()
}
