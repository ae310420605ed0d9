//! Whose work a change on the disk is.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{Entry, Origin, Origins, RelPath};

use crate::State;
use crate::capture::Found;

/// Some of what one look found, and whose work it is.
pub(crate) struct Share {
    pub origins: Origins,
    pub changed: BTreeMap<RelPath, Entry>,
    /// The files among them whose bytes are older than their turn.
    pub moved_in: BTreeSet<RelPath>,
}

/// What is known of who is writing, besides which turns are open.
#[derive(Default)]
pub(crate) struct Authorship {}

impl Authorship {
    /// A share has been stored.
    pub fn note_stored(&mut self, _: &Share) {}

    /// A whole snapshot has been stored, whether or not it found anything.
    pub fn note_snapshot(&mut self) {}
}

impl State {
    /// Divides the `changed` paths among their authors, in the order in which they are to be stored. `editor` is the
    /// turn whose edit tool wrote them all. The live view asks too, again and again.
    pub(crate) fn shares(
        &self,
        changed: BTreeMap<RelPath, Entry>,
        _found: &BTreeMap<RelPath, Found>,
        editor: Option<crate::Turn>,
    ) -> Vec<Share> {
        let origins = editor.map_or_else(|| self.origins(), |turn| [turn.into()].into());
        vec![Share { origins, changed, moved_in: BTreeSet::new() }]
    }

    /// The origins of whatever changes now, unless more is known of its path.
    pub(crate) fn origins(&self) -> Origins {
        let mut origins = &self.turns | &self.cut_off;
        if self.turns.is_empty() || !self.cut_off.is_empty() {
            origins.insert(Origin::Outside);
        }
        origins
    }
}
