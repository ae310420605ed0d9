//! A notebook's changes, as the command line lists them and as the window draws them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use belay_protocol::compare::Difference;
use belay_protocol::documents::BlockStatus;
use belay_protocol::notebooks::{
    ComparedCell, MetadataChange, NotebookChanges, OutputsChange, SourceChange,
};
use belay_protocol::preview::{JsonDocument, PatchLine, PatchLineKind};
use belay_protocol::review::{ChangeKind, WarningCode};
use belay_protocol::words::counted;
use serde_json::json;
use serde_json::value::RawValue;
use similar::{Algorithm, ChangeTag};

use super::{COUNT, Change, Changes, Metadata, Part};
use crate::align::{NEW, OLD, SIDES};
use crate::compare::{json, kind_of};
use crate::notebook::draw::Painter;
use crate::notebook::text_of;

/// After this, a cell's lines are still all shown, but fewer are found to have stayed.
const DIFF_TIME: Duration = Duration::from_millis(200);

impl Changes<'_> {
    pub(super) fn listed(&self) -> Vec<Difference> {
        let painter = Painter::new(false);
        let difference = |&Change { ref id, slot, part }: &Change| {
            let (cells, index) = (SIDES.map(|side| self.cell(slot, side)), self.latest(slot).1);
            let (name, [old, new]) = match part {
                Part::Cell if !self.differs(slot, part) => {
                    (None, self.slots[slot].cells.map(|at| json(json!({ "cell": at }))))
                }
                Part::Cell => (None, cells.map(|cell| json(cell.map(|it| painter.cell(it))))),
                Part::Source => {
                    (Some("source"), cells.map(|cell| json(cell.map(|it| text_of(it, "source")))))
                }
                Part::Outputs => {
                    (Some("outputs"), cells.map(|cell| json(cell.map(|it| painter.outputs(it)))))
                }
            };
            let moved = self.slots[slot].cells[OLD]
                .filter(|_| part == Part::Cell && !self.differs(slot, part));
            let detail = moved
                .map(|from| format!(", moved from cell {}", from + 1))
                .or(name.map(|name| format!(", {name}")));
            let place = format!("cell {}{}", index + 1, detail.unwrap_or_default());
            Difference {
                id: id.clone(),
                kind: kind_of(cells),
                place,
                at: json(json!({ "cell": index, "part": name })),
                old,
                new,
            }
        };
        let metadata = self.metadata.as_ref().map(|metadata| {
            let only = match metadata.slots[..] {
                [slot] if !metadata.is_in_notebook => Some(self.latest(slot).1),
                _ => None,
            };
            let [old, new] = SIDES.map(|side| self.metadata_json(metadata, side));
            let at = json(json!({ "cell": only, "part": "metadata" }));
            Difference {
                id: metadata.id.clone(),
                kind: ChangeKind::Modified,
                place: self.describe(metadata),
                at,
                old,
                new,
            }
        });
        self.changes.iter().map(difference).chain(metadata).collect()
    }

    /// The members that differ, in the notebook and in each cell.
    fn differing_metadata<'s>(
        &'s self,
        metadata: &'s Metadata,
        side: usize,
    ) -> impl Iterator<Item = (Option<usize>, crate::tree::Value<'s>)> {
        let places = metadata
            .is_in_notebook
            .then_some(None)
            .into_iter()
            .chain(metadata.slots.iter().copied().map(Some));
        places.flat_map(move |slot| {
            let others = self.metadata_of(slot, 1 - side);
            let digest = move |side: usize, it| self.notebooks[side].json.digest(it);
            let own = self.metadata_of(slot, side).into_iter();
            own.filter(move |&it| {
                !others.iter().any(|&other| {
                    other.key() == it.key() && digest(1 - side, other) == digest(side, it)
                })
            })
            .map(move |it| (slot, it))
        })
    }

    /// An object with a JSON Pointer for each key. Outputs are here only for their counts, so they are left out.
    fn metadata_json(&self, metadata: &Metadata, side: usize) -> JsonDocument {
        let members = self
            .differing_metadata(metadata, side)
            .filter(|(_, it)| it.key() != "outputs")
            .map(|(slot, it)| {
                let cell =
                    slot.map(|slot| format!("/cells/{}", self.latest(slot).1)).unwrap_or_default();
                format!("{}:{}", json!(format!("{cell}/{}", it.key())), it.to_json())
            });
        JsonDocument(
            RawValue::from_string(format!("{{{}}}", members.collect::<Vec<_>>().join(",")))
                .unwrap_or_default(),
        )
    }

    /// Such as "execution counts of 12 cells, the notebook's metadata".
    fn describe(&self, metadata: &Metadata) -> String {
        let mut slots: [BTreeSet<usize>; 3] = Default::default();
        for (slot, member) in
            SIDES.into_iter().flat_map(|side| self.differing_metadata(metadata, side))
        {
            let kind = match &*member.key() {
                COUNT | "outputs" => 0,
                "id" => 1,
                _ => 2,
            };
            slots[kind].extend(slot);
        }
        let kinds = ["execution counts", "ids", "metadata"]
            .into_iter()
            .zip(slots)
            .filter(|(_, slots)| !slots.is_empty());
        let parts =
            kinds.map(|(kind, slots)| format!("{kind} of {}", counted(slots.len(), "cell")));
        parts
            .chain(metadata.is_in_notebook.then(|| "the notebook’s metadata".into()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(super) fn page(&self, unchanged: bool) -> NotebookChanges {
        let painter = Painter::new(true);
        let mut changes = &self.changes[..];
        let cells = (0..self.slots.len())
            .filter(|&slot| !self.slots[slot].is_vacated())
            .filter_map(|slot| {
                let own =
                    changes.split_off(..changes.partition_point(|change| change.slot == slot))?;
                (unchanged || !own.is_empty()).then(|| self.compared(slot, own, &painter))
            });
        NotebookChanges {
            language: self.notebooks[NEW].language(),
            cells: cells.collect(),
            metadata: self
                .metadata
                .as_ref()
                .map(|it| MetadataChange { id: it.id.clone(), text: self.describe(it) }),
        }
    }

    fn compared(&self, slot: usize, changes: &[Change], painter: &Painter) -> ComparedCell {
        let id = |part| {
            changes.iter().find(|change| change.part == part).map(|change| change.id.clone())
        };
        let ((latest, index), [old, new]) =
            (self.latest(slot), SIDES.map(|side| self.cell(slot, side)));
        let cell = painter.cell(latest);
        let (before, is_retyped) = (
            old.unwrap_or(latest),
            old.is_some() && new.is_some() && self.differs(slot, Part::Cell),
        );
        let (was, whole) = (text_of(before, "source"), id(Part::Cell));
        // What a cell lost with its type is shown, and decided with the cell.
        let id =
            |part| id(part).or(whole.clone().filter(|_| is_retyped && self.differs(slot, part)));
        let note = match (self.slots[slot].both(), id(Part::Source)) {
            _ if is_retyped => Some(format!("Was a {} cell", text_of(before, "cell_type"))),
            (Some(at), _) if whole.is_some() => Some(format!("Moved from cell {}", at[OLD] + 1)),
            (_, Some(_)) if was == cell.source => Some("Its attached images changed".into()),
            _ => None,
        };
        ComparedCell {
            number: index as u32 + 1,
            line: new.map(|cell| {
                self.notebooks[NEW].json.line(cell.member("source").unwrap_or(cell).entry()) as u32
            }),
            status: match (old, new) {
                (None, _) => BlockStatus::Added,
                (_, None) => BlockStatus::Removed,
                _ if changes.is_empty() => BlockStatus::Kept,
                _ => BlockStatus::Edited,
            },
            source: id(Part::Source)
                .map(|id| SourceChange { id, lines: compared_lines([&was, &cell.source]) }),
            outputs: id(Part::Outputs).map(|id| OutputsChange { id, old: painter.outputs(before) }),
            warning: self.warning(slot).map(|code| match code {
                WarningCode::OutputsDropped => "Its outputs were dropped.".into(),
                _ => "These outputs are from before the code changed.".into(),
            }),
            id: whole.clone(),
            note,
            cell,
        }
    }
}

fn compared_lines(sources: [&str; 2]) -> Vec<PatchLine> {
    let [old, new] = sources.map(|source| source.split('\n').collect::<Vec<_>>());
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &old,
        &new,
        Some(Instant::now() + DIFF_TIME),
    );
    let line = |change: similar::Change<&str>| PatchLine {
        kind: match change.tag() {
            ChangeTag::Equal => PatchLineKind::Context,
            ChangeTag::Delete => PatchLineKind::Removed,
            ChangeTag::Insert => PatchLineKind::Added,
        },
        text: change.value().into(),
        old: change.old_index().map(|index| index + 1),
        new: change.new_index().map(|index| index + 1),
    };
    steps.iter().flat_map(|step| step.iter_changes(&old, &new)).map(line).collect()
}
