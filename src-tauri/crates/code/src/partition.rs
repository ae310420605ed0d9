//! Which group holds each changed line, and the same as wire types.

use std::ops::Range;

use belay_protocol::overview::{
    EDIT_IN_MOVE, EditInMove, FileRole, GROUP, Group, GroupKind, LineCounts, Overview,
    OverviewFile, Place, PlacePair, PlaceSide, Replacement,
};

use crate::file::File;

const SIDES: [PlaceSide; 2] = [PlaceSide::Old, PlaceSide::New];

/// Lines of one side of the file with this index, from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub file: usize,
    pub lines: Range<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pair {
    pub old: Span,
    pub new: Span,
}

pub(crate) struct Fold {
    pub kind: GroupKind,
    pub title: String,
    pub pairs: Vec<Pair>,
    /// The old and new text of what was replaced in its lines.
    pub replacements: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LineState {
    Unchanged,
    ToRead,
    Folded(GroupKind),
}

pub(crate) struct Partition {
    pub folds: Vec<Fold>,
    /// Their lines are left to read.
    pub edits_in_moves: Vec<Pair>,
    /// By file, side and line.
    states: Vec<[Vec<LineState>; 2]>,
}

impl Partition {
    /// With every changed line left to read.
    pub fn new(files: &[File]) -> Self {
        let unchanged = |file: &File| {
            SIDES.map(|side| vec![LineState::Unchanged; file.version(side).line_count() as usize])
        };
        let states = files.iter().map(unchanged).collect();
        let mut partition = Self { folds: Vec::new(), edits_in_moves: Vec::new(), states };
        for (index, file) in files.iter().enumerate() {
            for edit in &file.edits {
                partition.set(&Pair::within(index, &edit.old, &edit.new), LineState::ToRead);
            }
        }
        partition
    }

    /// One for each line of that side.
    pub fn states(&self, file: usize, side: PlaceSide) -> &[LineState] {
        &self.states[file][side as usize]
    }

    /// The runs of lines that are left to read.
    pub fn to_read(&self, file: usize, side: PlaceSide) -> impl Iterator<Item = Range<u32>> {
        let mut end = 0;
        self.states(file, side).chunk_by(|one, next| one == next).filter_map(move |run| {
            let start = end;
            end += run.len() as u32;
            (run[0] == LineState::ToRead).then_some(start..end)
        })
    }

    pub fn add(&mut self, fold: Fold) {
        for pair in &fold.pairs {
            self.set(pair, LineState::Folded(fold.kind));
        }
        if !fold.pairs.is_empty() {
            self.folds.push(fold);
        }
    }

    fn set(&mut self, pair: &Pair, state: LineState) {
        for side in SIDES {
            let Span { file, lines } = pair.end(side);
            self.states[*file][side as usize][lines.start as usize..lines.end as usize].fill(state);
        }
    }

    /// All of an overview but its flags, symbols and packages.
    pub fn describe(&self, files: &[File], roles: &[FileRole]) -> Overview {
        let mut overview = Overview::default();
        let mut order: Vec<usize> = (0..files.len()).collect();
        order.sort_by_key(|&index| (roles[index], files[index].path()));
        for index in order {
            let file = &files[index];
            let read: Vec<Place> = (SIDES.into_iter())
                .flat_map(|side| {
                    self.to_read(index, side).map(move |lines| file.version(side).place(&lines))
                })
                .collect();
            let changed = file.edits.iter().map(|edit| (edit.old.len() + edit.new.len()) as u32);
            let to_read = read.iter().map(|place| place.lines).sum();
            let lines = LineCounts { changed: changed.sum(), to_read };
            overview.lines.changed += lines.changed;
            overview.lines.to_read += lines.to_read;
            overview.read.extend(read);
            overview.files.push(OverviewFile {
                path: file.path().clone(),
                old_path: (file.old.path != file.new.path).then(|| file.old.path.clone()),
                role: roles[index],
                lines,
                limit: file.limit.filter(|_| to_read > 0).map(String::from),
                scopes: Vec::new(),
                hunks: Vec::new(),
            });
        }
        overview.groups = self.folds.iter().map(|fold| fold.describe(files)).collect();
        overview.groups.sort_by_key(|group| group.kind);
        overview.edits_in_moves = self.edits_in_moves.iter().map(|it| it.as_edit(files)).collect();
        overview
    }
}

impl Pair {
    pub fn within(file: usize, old: &Range<u32>, new: &Range<u32>) -> Self {
        Self { old: Span { file, lines: old.clone() }, new: Span { file, lines: new.clone() } }
    }

    pub fn end(&self, side: PlaceSide) -> &Span {
        if side == PlaceSide::Old { &self.old } else { &self.new }
    }

    fn describe(&self, files: &[File]) -> PlacePair {
        PlacePair {
            old: files[self.old.file].old.place(&self.old.lines),
            new: files[self.new.file].new.place(&self.new.lines),
        }
    }

    fn as_edit(&self, files: &[File]) -> EditInMove {
        let PlacePair { old, new } = self.describe(files);
        let starts = [old.start, new.start].map(u32::to_le_bytes);
        let id = id(EDIT_IN_MOVE, self.texts(files).chain([starts.as_flattened()]));
        EditInMove { id, old, new }
    }

    /// Each end's path and lines.
    fn texts<'a>(&'a self, files: &'a [File]) -> impl Iterator<Item = &'a [u8]> {
        SIDES.into_iter().flat_map(|side| {
            let version = files[self.end(side).file].version(side);
            [&version.path.0[..], version.text(&self.end(side).lines)]
        })
    }
}

impl Fold {
    fn describe(&self, files: &[File]) -> Group {
        // Line numbers stay out of the id, since deciding other lines shifts them. A move is placed by the line above.
        let moves = self.pairs.iter().filter(|_| self.kind == GroupKind::Moved);
        let above = moves.map(|Pair { new, .. }| {
            files[new.file].new.text(&(new.lines.start.saturating_sub(1)..new.lines.start))
        });
        let id = id(GROUP, self.pairs.iter().flat_map(|pair| pair.texts(files)).chain(above));
        let pairs: Vec<PlacePair> = self.pairs.iter().map(|pair| pair.describe(files)).collect();
        let ends = pairs.iter().flat_map(|pair| [&pair.old, &pair.new]);
        Group {
            id,
            kind: self.kind,
            title: self.title.clone(),
            places: ends.filter(|place| place.lines > 0).cloned().collect(),
            pairs,
            replacements: (self.replacements.iter().cloned())
                .map(|(old, new)| Replacement { old, new })
                .collect(),
        }
    }
}

fn id<'a>(prefix: &str, parts: impl Iterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    format!("{prefix}{}", &hasher.finalize().to_hex()[..16])
}
