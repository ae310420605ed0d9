//! Two versions of a notebook, compared by cell.

mod decide;
mod pairing;
mod show;

use std::collections::BTreeSet;

use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::review::{Warning, WarningCode};
use belay_protocol::words::counted;
use belay_protocol::{Error, ErrorCode, OsText, Result};
use foldhash::HashMap;

use self::pairing::Slot;
use super::{Notebook, outputs_of, text_of};
use crate::align::{NEW, OLD, SIDE_NAMES, SIDES, digest, for_both};
use crate::compare::{Comparison, Pair, Texts};
use crate::damage::warnings;
use crate::tree::Value;

const COUNT: &str = "execution_count";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    /// Added, removed, moved, or given another type.
    Cell,
    Source,
    Outputs,
}

struct Change {
    id: String,
    slot: usize,
    part: Part,
}

/// Execution counts, ids and metadata, which are one change for the whole notebook.
struct Metadata {
    id: String,
    /// The slots of the cells in which they differ.
    slots: Vec<usize>,
    is_in_notebook: bool,
}

struct Changes<'a> {
    texts: Texts<'a>,
    notebooks: [Notebook<'a>; 2],
    slots: Vec<Slot>,
    /// In the order of the slots.
    changes: Vec<Change>,
    metadata: Option<Metadata>,
}

pub(super) fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let texts = Texts::decode(pair)?;
    let both = [texts.old, texts.new];
    let [old, new] = for_both(texts.new.len(), |side| {
        Notebook::read(both[side]).map_err(|refusal| {
            let (name, age) = (OsText(pair.names[side].into()), SIDE_NAMES[side]);
            let message =
                format!("The {age} version of {name} cannot be compared by cell. {}", refusal.why);
            Error::new(ErrorCode::Failed, message, "It can still be compared and decided by lines.")
        })
    });
    let notebooks = [old?, new?];
    let slots = pairing::slots(&notebooks);
    let mut changes = Changes { texts, notebooks, slots, changes: Vec::new(), metadata: None };
    (changes.changes, changes.metadata) = (changes.find(pair), changes.find_metadata(pair));
    Ok(Box::new(changes))
}

impl Changes<'_> {
    fn cell(&self, slot: usize, side: usize) -> Option<Value<'_>> {
        Some(self.notebooks[side].cell(self.slots[slot].cells[side]?))
    }

    /// The cell as it is now or, if it was removed, as it was, with its index there.
    fn latest(&self, slot: usize) -> (Value<'_>, usize) {
        let side = if self.slots[slot].cells[NEW].is_some() { NEW } else { OLD };
        let index = self.slots[slot].cells[side].unwrap_or_default();
        (self.notebooks[side].cell(index), index)
    }

    fn digest(&self, slot: usize, side: usize, part: Part) -> Option<u64> {
        let (json, cell) = (&self.notebooks[side].json, self.cell(slot, side)?);
        Some(match part {
            Part::Cell => digest(text_of(cell, "cell_type")),
            Part::Source => {
                let attachments = cell.member("attachments").filter(|all| all.size() > 1);
                digest((text_of(cell, "source"), attachments.map(|all| json.digest(all))))
            }
            Part::Outputs => {
                let of = |output: Value| {
                    let members = output.children().filter(|member| member.key() != COUNT);
                    members.fold(0_u64, |sum, it| {
                        sum.wrapping_add(digest((it.key(), json.digest(it))))
                    })
                };
                digest(outputs_of(cell).map(of).collect::<Vec<_>>())
            }
        })
    }

    fn differs(&self, slot: usize, part: Part) -> bool {
        self.digest(slot, OLD, part) != self.digest(slot, NEW, part)
    }

    /// Which change a member of a cell that both versions have goes with. With none, it is metadata.
    fn part_of(&self, slot: usize, key: &str) -> Option<Part> {
        let part = match key {
            "source" | "attachments" => Part::Source,
            "outputs" | COUNT => Part::Outputs,
            _ => return None,
        };
        self.differs(slot, part).then_some(part)
    }

    fn find(&self, pair: &Pair) -> Vec<Change> {
        let mut found = Vec::new();
        for (slot, place) in self.slots.iter().enumerate().filter(|(_, it)| !it.is_vacated()) {
            let is_replaced = self.differs(slot, Part::Cell);
            for part in [Part::Cell, Part::Source, Part::Outputs] {
                let is_changed = match part {
                    Part::Cell => is_replaced || place.is_here != [true; 2],
                    _ => !is_replaced && self.differs(slot, part),
                };
                // A move outlasts decisions on what is in the cell.
                let content = |side: usize| match (part, is_replaced) {
                    (Part::Cell, true) => {
                        Some(self.notebooks[side].json.digest(self.cell(slot, side)?))
                    }
                    (Part::Cell, false) => Some(digest(text_of(self.cell(slot, side)?, "source"))),
                    _ => self.digest(slot, side, part),
                };
                if is_changed {
                    found.push((digest((part, SIDES.map(content))), slot, part));
                }
            }
        }
        let mut holders = HashMap::<u64, u32>::default();
        found.iter().for_each(|it| *holders.entry(it.0).or_default() += 1);
        let change = |(content, slot, part)| {
            let place = (holders[&content] > 1).then_some((slot, self.slots.len()));
            Change { id: pair.id((content, place)), slot, part }
        };
        found.into_iter().map(change).collect()
    }

    /// The members of a cell, or with no slot of the notebook, that count as metadata.
    fn metadata_of(&self, slot: Option<usize>, side: usize) -> Vec<Value<'_>> {
        let object = slot.map_or(self.notebooks[side].top(), |slot| self.cell(slot, side));
        let is_metadata = |member: &Value| match (slot, member.key()) {
            (None, key) => key != "cells",
            (Some(slot), key) => key != "source" && self.part_of(slot, &key).is_none(),
        };
        object.into_iter().flat_map(Value::children).filter(is_metadata).collect()
    }

    fn find_metadata(&self, pair: &Pair) -> Option<Metadata> {
        let digests = |slot| {
            SIDES.map(|side| {
                let of = |it: Value| digest((it.key(), self.notebooks[side].json.digest(it)));
                self.metadata_of(slot, side).into_iter().map(of).fold(0, u64::wrapping_add)
            })
        };
        let is_changed = |&slot: &usize| {
            let [old, new] = digests(Some(slot));
            !self.slots[slot].is_vacated() && old != new && !self.differs(slot, Part::Cell)
        };
        let slots: Vec<_> = (0..self.slots.len()).filter(is_changed).collect();
        let top = digests(None);
        // A file that comes or goes has no metadata apart from its cells.
        let is_in_notebook =
            top[OLD] != top[NEW] && self.notebooks.iter().all(|it| it.top().is_some());
        let all = slots
            .iter()
            .map(|&slot| digest(digests(Some(slot))))
            .fold(digest(top), u64::wrapping_add);
        (is_in_notebook || !slots.is_empty()).then(|| Metadata {
            id: pair.id(all),
            slots,
            is_in_notebook,
        })
    }

    fn warning(&self, slot: usize) -> Option<WarningCode> {
        let [old, new] = self.slots[slot]
            .both()
            .map(|at| SIDES.map(|side| self.notebooks[side].cell(at[side])))?;
        outputs_of(old)
            .next()
            .filter(|_| !self.slots[slot].is_vacated() && !self.differs(slot, Part::Cell))?;
        if outputs_of(new).next().is_none() {
            return Some(WarningCode::OutputsDropped);
        }
        let was_run = self.differs(slot, Part::Outputs)
            || text_of(old, COUNT) != text_of(new, COUNT) && text_of(new, COUNT) != "null";
        (self.differs(slot, Part::Source) && !was_run).then_some(WarningCode::OutputsStale)
    }
}

impl Comparison for Changes<'_> {
    fn differences(&self) -> Vec<Difference> {
        self.listed()
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        PageChanges::Notebook(self.page(page.unchanged))
    }

    fn decide(&self, target: usize, ids: &mut BTreeSet<String>) -> Result<Vec<u8>> {
        self.texts.edited(target, decide::edits(self, target, ids))
    }

    fn problems(&self) -> Vec<String> {
        self.texts.problems().collect()
    }

    fn summary(&self) -> Option<String> {
        match self.changes.chunk_by(|one, next| one.slot == next.slot).count() {
            0 => self.metadata.as_ref().map(|_| "metadata".into()),
            cells => Some(counted(cells, "cell")),
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        let tell = |code, what: &str| {
            let mut slots = (0..self.slots.len()).filter(|&slot| self.warning(slot) == Some(code));
            let message =
                slots.next().map(|first| match (self.latest(first).1 + 1, slots.count()) {
                    (number, 0) => format!("The outputs of cell {number} {what}."),
                    (number, more) => format!(
                        "The outputs of cell {number} and {} {what}.",
                        counted(more, "other")
                    ),
                });
            (code, message)
        };
        warnings([
            tell(WarningCode::OutputsDropped, "were dropped"),
            tell(
                WarningCode::OutputsStale,
                "are older than the code, which changed and was not run again",
            ),
        ])
    }
}
