//! Which definitions were added, deleted, modified, moved and renamed.

mod matching;
mod occurrences;
mod outline;
mod usage;

use std::sync::OnceLock;

use belay_protocol::overview::{
    FileRole, GroupKind, PlaceSide, Scope, SymbolChange, SymbolChangeKind, SymbolOrigin,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use occurrences::occurrences;
pub(crate) use outline::{Definition, Outline};
pub(crate) use usage::{Usage, usages};

use crate::file::{File, Version};
use crate::partition::{LineState, Partition};
use crate::words::{hash, indentation, without_spaces, words};

/// A definition on one side of the file with this index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id {
    pub file: usize,
    pub side: PlaceSide,
    pub index: usize,
}

pub(crate) struct Symbols<'a> {
    pub files: &'a [File<'a>],
    /// By file and side.
    outlines: Vec<[Outline; 2]>,
    /// What each definition became, and what it came from.
    partners: FxHashMap<Id, Id>,
    /// Hashes of each new method's name with each word in its class's heading.
    overrides: OnceLock<FxHashSet<u64>>,
}

impl<'a> Symbols<'a> {
    pub fn new(files: &'a [File<'a>], roles: &[FileRole]) -> Self {
        let outlines = files.par_iter().zip(roles).map(|(file, &role)| {
            let versions = [&file.old, &file.new];
            // With one side unread, all of the other would seem to have come or gone.
            let is_unread = |it: &&Version| it.exists && it.tree().is_none();
            if role == FileRole::Generated
                || file.edits.is_empty()
                || versions.iter().any(is_unread)
            {
                return Default::default();
            }
            versions.map(|version| Outline::new(version, role == FileRole::Test))
        });
        let mut symbols = Self {
            files,
            outlines: outlines.collect(),
            partners: FxHashMap::default(),
            overrides: OnceLock::new(),
        };
        matching::pair_up(&mut symbols);
        symbols
    }

    pub fn outline(&self, file: usize, side: PlaceSide) -> &Outline {
        &self.outlines[file][side as usize]
    }

    pub fn get(&self, id: Id) -> &Definition {
        &self.outline(id.file, id.side).definitions[id.index]
    }

    pub fn version(&self, id: Id) -> &'a Version<'a> {
        self.files[id.file].version(id.side)
    }

    pub fn text(&self, id: Id) -> &'a [u8] {
        &self.version(id).bytes[self.get(id).bytes.clone()]
    }

    pub fn partner(&self, id: Id) -> Option<Id> {
        self.partners.get(&id).copied()
    }

    /// The innermost definition that holds this line.
    pub fn at(&self, file: usize, side: PlaceSide, line: u32) -> Option<Id> {
        self.outline(file, side).index_at(line).map(|index| Id { file, side, index })
    }

    pub fn in_file(&self, file: usize, side: PlaceSide) -> impl Iterator<Item = Id> + use<> {
        (0..self.outline(file, side).definitions.len()).map(move |index| Id { file, side, index })
    }

    pub fn all(&self, side: PlaceSide) -> impl Iterator<Item = Id> {
        (0..self.files.len()).flat_map(move |file| self.in_file(file, side))
    }

    /// Whether a class in the change inherits from this one, and has this method too.
    pub fn is_overridden(&self, class: &str, method: &str) -> bool {
        let bases = |id: Id| {
            let (method, version) = (self.get(id), self.version(id));
            let class = method.parent.map(|index| self.get(Id { index, ..id }));
            let end = |it: &Definition| it.body.as_ref().map_or(0, |body| body.start);
            let rest = class.and_then(|it| version.bytes.get(it.name_bytes.end..end(it)));
            words(rest.unwrap_or_default()).map(|base| hash((base, &method.name[..])))
        };
        let overrides =
            self.overrides.get_or_init(|| self.all(PlaceSide::New).flat_map(bases).collect());
        overrides.contains(&hash((class.as_bytes(), method)))
    }

    /// Whether it is on its side only. Broken syntax can hide a definition whose line is still there.
    pub fn is_unpaired(&self, id: Id, partition: &Partition) -> bool {
        let state = partition.states(id.file, id.side)[self.get(id).line as usize];
        let file = &self.files[id.file];
        let is_broken = [&file.old, &file.new]
            .iter()
            .any(|it| it.tree().is_some_and(|it| it.root_node().has_error()));
        let has_changed =
            matches!(state, LineState::ToRead | LineState::Folded(GroupKind::Repeated));
        self.partner(id).is_none() && (has_changed || !is_broken)
    }

    pub fn changes(&self, partition: &Partition) -> Vec<SymbolChange> {
        let touched = self.touched(partition);
        let mut changes = Vec::new();
        for file in 0..self.files.len() {
            let ids = self.in_file(file, PlaceSide::New).chain(self.in_file(file, PlaceSide::Old));
            let named = ids.filter(|&id| self.get(id).kind != "impl");
            changes.extend(named.filter_map(|id| self.change(id, partition, &touched)));
        }
        changes
    }

    pub fn scopes(&self, file: usize) -> Vec<Scope> {
        let definitions = self.outline(file, PlaceSide::New).definitions.iter();
        let scope = |it: &Definition| Scope {
            name: it.name.clone(),
            kind: it.kind.into(),
            start: it.lines.start + 1,
            lines: it.lines.len() as u32,
        };
        definitions.filter(|it| it.lines.len() > 1).map(scope).collect()
    }

    fn change(
        &self,
        id: Id,
        partition: &Partition,
        touched: &FxHashSet<Id>,
    ) -> Option<SymbolChange> {
        let definition = self.get(id);
        let mut change = SymbolChange {
            path: self.version(id).path.clone(),
            name: definition.name.clone(),
            kind: definition.kind.into(),
            change: SymbolChangeKind::Added,
            line: definition.line + 1,
            owner: definition.owner.clone(),
            from: None,
            is_edited: false,
        };
        let Some(old) = self.partner(id).filter(|_| id.side == PlaceSide::New) else {
            if id.side == PlaceSide::Old {
                change.change = SymbolChangeKind::Deleted;
            }
            return self.is_unpaired(id, partition).then_some(change);
        };
        let before = self.get(old);
        let is_touched = touched.contains(&id) || touched.contains(&old);
        let state = partition.states(id.file, id.side)[definition.line as usize];
        let parent_of = |id: Id| self.get(id).parent.map(|index| Id { index, ..id });
        let is_rehomed = before.owner != definition.owner
            && parent_of(old).and_then(|it| self.partner(it)) != parent_of(id);
        change.is_edited = is_touched && self.own_lines(old) != self.own_lines(id);
        change.change = if before.name != definition.name {
            SymbolChangeKind::Renamed
        } else if old.file != id.file
            || is_rehomed
            || state == LineState::Folded(GroupKind::Moved)
            || self.is_out_of_place(old, id, partition)
        {
            SymbolChangeKind::Moved
        } else if change.is_edited {
            return Some(SymbolChange { change: SymbolChangeKind::Modified, ..change });
        } else {
            return None;
        };
        let path = self.version(old).path.clone();
        change.from = Some(SymbolOrigin { path, name: before.name.clone(), line: before.line + 1 });
        Some(change)
    }

    /// Whether the same text left one edit and came in another: a move too small to be a group.
    fn is_out_of_place(&self, old: Id, new: Id, partition: &Partition) -> bool {
        let is_all_changed = |id: Id| {
            let states = partition.states(id.file, id.side);
            self.get(id).lines.clone().all(|line| states[line as usize] == LineState::ToRead)
        };
        let edits = &self.files[new.file].edits;
        let from = edits.partition_point(|edit| edit.old.end <= self.get(old).line);
        let to = edits.partition_point(|edit| edit.new.end <= self.get(new).line);
        from != to
            && is_all_changed(old)
            && is_all_changed(new)
            && without_spaces(self.text(old)) == without_spaces(self.text(new))
    }

    /// The innermost definitions of the changed lines, other than blank and reformatted ones.
    fn touched(&self, partition: &Partition) -> FxHashSet<Id> {
        let mut touched = FxHashSet::default();
        for (file, side) in
            (0..self.files.len()).flat_map(|file| [(file, PlaceSide::Old), (file, PlaceSide::New)])
        {
            for (line, state) in (0..).zip(partition.states(file, side)) {
                let is_changed = !matches!(
                    state,
                    LineState::Unchanged | LineState::Folded(GroupKind::Formatting)
                );
                if is_changed && !self.files[file].version(side).line(line).trim_ascii().is_empty()
                {
                    touched.extend(self.at(file, side, line));
                }
            }
        }
        touched
    }

    /// Its lines without those of its members, its own indentation and its name.
    fn own_lines(&self, id: Id) -> Vec<Vec<u8>> {
        let (definition, version) = (self.get(id), self.version(id));
        let depth = indentation(version.line(definition.line));
        let own =
            definition.lines.clone().filter(|&line| self.at(id.file, id.side, line) == Some(id));
        let lines = own.map(|line| {
            let (bytes, name) = (version.byte_range(&(line..line + 1)), &definition.name_bytes);
            let start = bytes.start + indentation(version.line(line)).min(depth);
            let cut = name.start.clamp(start, bytes.end)..name.end.clamp(start, bytes.end);
            [&version.bytes[start..cut.start], version.bytes[cut.end..bytes.end].trim_ascii_end()]
                .concat()
        });
        lines.filter(|line| !line.is_empty()).collect()
    }
}
