//! Who wrote each line of a file, by replaying its versions.
//!
//! A line keeps its identity after it has been removed. So one that an undo, a revert or a checkout brings back has the
//! author that it had, whereas a turn that writes the same text anew is its author.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use belay_ids::SessionId;

use crate::{ContentId, Edit, Lines, Origin, Origins, diff};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// Outside, or before the history that is kept.
    Unknown,
    /// In the review.
    User,
    Turn {
        session: SessionId,
        number: u32,
        is_shared: bool,
    },
}

/// The way from one version to the next, without the text of either.
pub struct Revision {
    content: ContentId,
    origins: Origins,
    /// The lines that go, and the hashes of those that take their place.
    edits: Vec<(Range<u32>, Vec<u64>)>,
    /// Lines of the new version that the user went on to declare their own.
    pub claimed: Vec<Range<u32>>,
}

impl Revision {
    /// Both texts come from [`Lines::with_plain_endings`], since whoever changes a line's ending has not written it.
    pub fn new([old, new]: [&Lines; 2], content: ContentId, origins: Origins) -> Self {
        let hash = |line: &[u8]| {
            let mut hasher = DefaultHasher::new();
            line.hash(&mut hasher);
            hasher.finish()
        };
        let hashed = |edit: Edit| (edit.old, new.each(&edit.new).map(hash).collect());
        let edits = diff(old, new).into_iter().map(hashed).collect();
        Self { content, origins, edits, claimed: Vec::new() }
    }

    fn author(&self) -> Author {
        let mut people = self.origins.iter().filter(|origin| **origin != Origin::Git);
        match people.next() {
            // Turns sort first.
            Some(&Origin::Turn { session, number }) => {
                Author::Turn { session, number, is_shared: people.next().is_some() }
            }
            Some(Origin::Edit(_)) => Author::User,
            _ => Author::Unknown,
        }
    }

    fn turn(&self) -> Option<Origin> {
        self.origins.first().copied().filter(|origin| origin.is_turn())
    }

    fn is_operation(&self) -> bool {
        self.origins.iter().any(|origin| matches!(origin, Origin::Operation(_)))
    }

    /// A turn brings back only what it removed itself, as around a stash, or what git does for it.
    fn can_restore(&self, removed_by: Option<Origin>) -> bool {
        self.turn().is_none() || self.turn() == removed_by || self.origins.contains(&Origin::Git)
    }
}

/// The author of each line after the last of `revisions`, of which the first starts from no lines.
pub fn blame(revisions: &[Revision]) -> Vec<Author> {
    let last_use: HashMap<_, _> =
        revisions.iter().enumerate().map(|(index, it)| (it.content, index)).collect();
    // The lines of the versions that will come again, and the turn that replaced each. Among lines that read the same,
    // a diff could take the wrong ones away.
    let mut earlier: HashMap<ContentId, (Vec<LineId>, Option<Origin>)> = HashMap::new();
    let mut file = File::default();
    for (index, revision) in revisions.iter().enumerate() {
        let before = file.present.clone();
        match earlier.remove(&revision.content).filter(|(_, by)| revision.can_restore(*by)) {
            Some((lines, _)) => file.replace(lines, revision.turn()),
            None => file.apply(revision),
        }
        if let Some(previous) = index.checked_sub(1).map(|it| revisions[it].content)
            && previous != revision.content
            && last_use.get(&previous).is_some_and(|&last| last > index)
        {
            earlier.insert(previous, (before, revision.turn()));
        }
        for line in revision.claimed.iter().cloned().flatten() {
            if let Some(&id) = file.present.get(line as usize) {
                file.lines[id].author = Author::User;
            }
        }
    }
    file.present.iter().map(|&id| file.lines[id].author).collect()
}

type LineId = usize;

struct Line {
    hash: u64,
    author: Author,
    is_present: bool,
    /// The turn that last removed it, if a turn did.
    removed_by: Option<Origin>,
}

#[derive(Default)]
struct File {
    /// All that it has ever had.
    lines: Vec<Line>,
    present: Vec<LineId>,
    /// The latest removed line with some text, by the line that it followed, and by the one that it came before.
    below: HashMap<(Option<LineId>, u64), LineId>,
    above: HashMap<(Option<LineId>, u64), LineId>,
    /// The removed lines with some text, oldest first.
    removed: HashMap<u64, Vec<LineId>>,
}

impl File {
    fn apply(&mut self, revision: &Revision) {
        let (mut next, mut kept_from) = (Vec::with_capacity(self.present.len()), 0);
        for (old, hashes) in &revision.edits {
            let old = old.start as usize..old.end as usize;
            next.extend_from_slice(&self.present[kept_from..old.start]);
            kept_from = old.end;
            let neighbours = [next.last().copied(), self.present.get(old.end).copied()];
            let returning = self.bring_back(hashes, neighbours, revision);
            for (offset, (&hash, known)) in hashes.iter().zip(returning).enumerate() {
                // A repair, or the revert of a cell, makes a new line out of the one that was there.
                let source =
                    self.present[old.clone()].get(offset).filter(|_| revision.is_operation());
                let author = source.map_or_else(|| revision.author(), |&id| self.lines[id].author);
                next.push(known.unwrap_or_else(|| {
                    self.lines.push(Line { hash, author, is_present: true, removed_by: None });
                    self.lines.len() - 1
                }));
            }
        }
        next.extend_from_slice(&self.present[kept_from..]);
        for line in revision.edits.iter().flat_map(|(old, _)| old.clone()) {
            self.note_removal(line as usize, revision.turn());
        }
        self.present = next;
    }

    fn replace(&mut self, next: Vec<LineId>, turn: Option<Origin>) {
        self.present.iter().for_each(|&id| self.lines[id].is_present = false);
        next.iter().for_each(|&id| self.lines[id].is_present = true);
        for index in 0..self.present.len() {
            if !self.lines[self.present[index]].is_present {
                self.note_removal(index, turn);
            }
        }
        self.present = next;
    }

    fn note_removal(&mut self, index: usize, turn: Option<Origin>) {
        let (id, at) = (self.present[index], |index| self.present.get(index).copied());
        let line = &mut self.lines[id];
        (line.is_present, line.removed_by) = (false, turn);
        self.below.insert((index.checked_sub(1).and_then(at), line.hash), id);
        self.above.insert((at(index + 1), line.hash), id);
        self.removed.entry(line.hash).or_default().push(id);
    }

    /// Finds the removed lines that arrive between two others, and marks them as present.
    fn bring_back(
        &mut self,
        hashes: &[u64],
        [first, last]: [Option<LineId>; 2],
        revision: &Revision,
    ) -> Vec<Option<LineId>> {
        let Self { lines, below, above, removed, .. } = self;
        let mut take = |id: &LineId| {
            let line = &mut lines[*id];
            let is_free = !line.is_present && revision.can_restore(line.removed_by);
            line.is_present |= is_free;
            is_free
        };
        let mut found = vec![None; hashes.len()];
        let mut neighbour = first;
        for (slot, &hash) in found.iter_mut().zip(hashes) {
            *slot = below.get(&(neighbour, hash)).copied().filter(&mut take);
            neighbour = slot.or(neighbour);
        }
        let fills_gap = found
            .iter()
            .zip(hashes)
            .rfind(|it| it.0.is_some())
            .is_some_and(|(id, &hash)| above.get(&(last, hash)) == id.as_ref());
        neighbour = last;
        for (slot, &hash) in found.iter_mut().zip(hashes).rev().take_while(|it| it.0.is_none()) {
            *slot = above.get(&(neighbour, hash)).copied().filter(&mut take);
            if slot.is_none() {
                break;
            }
            neighbour = *slot;
        }
        if revision.is_operation() {
            // An operation writes nothing but old text, wherever that was.
            for (slot, hash) in found.iter_mut().zip(hashes).rev().filter(|it| it.0.is_none()) {
                *slot = std::iter::from_fn(|| removed.get_mut(hash)?.pop()).find(&mut take);
            }
        } else if found.contains(&None) && !fills_gap {
            // Neither all that arrives nor all that was there: new text may well begin or end as some old text did.
            found.iter_mut().filter_map(Option::take).for_each(|id| lines[id].is_present = false);
        }
        found
    }
}
