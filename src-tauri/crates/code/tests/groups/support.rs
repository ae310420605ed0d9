use std::collections::BTreeSet;
use std::ops::Range;

use belay_code::ChangedFile;
use belay_protocol::overview::{GroupKind, Overview, Place, PlaceSide};

pub use crate::common::changed;
use crate::law;

/// An overview that has been checked against the law.
pub struct Seen {
    pub files: Vec<ChangedFile>,
    pub overview: Overview,
}

pub fn see(files: Vec<ChangedFile>) -> Seen {
    let seen = Seen { overview: belay_code::overview(&files), files };
    law::check(&seen);
    seen
}

pub fn see_one(path: &str, old: &str, new: &str) -> Seen {
    see(vec![changed(path, old, new)])
}

/// A path, a side and a line from 1.
pub type LineId = (String, PlaceSide, u32);

pub fn line_ids(place: &Place) -> impl Iterator<Item = LineId> {
    (place.start..place.start + place.lines).map(|line| (place.path.to_string(), place.side, line))
}

pub fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

impl Seen {
    pub fn text(&self, place: &Place) -> String {
        let mut sides = self.files.iter().map(|file| match place.side {
            PlaceSide::Old => (&file.old_path, &file.old),
            PlaceSide::New => (&file.new_path, &file.new),
        });
        let bytes =
            sides.find(|(path, _)| path.as_ref() == Some(&place.path)).map_or(&[][..], |it| it.1);
        let wanted = &lines(bytes)[range(place)];
        String::from_utf8_lossy(&wanted.concat()).into_owned()
    }

    /// The lines left to read that are not blank, trimmed, each after `-` or `+`.
    pub fn read(&self) -> Vec<String> {
        let marked = |place: &Place| -> Vec<String> {
            let mark = if place.side == PlaceSide::Old { '-' } else { '+' };
            let text = self.text(place);
            text.lines()
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(|it| format!("{mark}{it}"))
                .collect()
        };
        self.overview.read.iter().flat_map(marked).collect()
    }

    pub fn titles(&self) -> Vec<&str> {
        self.overview.groups.iter().map(|group| group.title.as_str()).collect()
    }

    pub fn folded(&self, kind: GroupKind) -> BTreeSet<LineId> {
        let groups = self.overview.groups.iter().filter(|group| group.kind == kind);
        groups.flat_map(|group| &group.places).flat_map(line_ids).collect()
    }

    /// The first file, with the old lines of these groups back in place of the new.
    pub fn reverted(&self, kind: GroupKind) -> String {
        self.reverted_file(&self.files[0], kind)
    }

    pub fn reverted_file(&self, file: &ChangedFile, kind: GroupKind) -> String {
        let (old, mut text) = (lines(&file.old), lines(&file.new));
        let groups = self.overview.groups.iter().filter(|group| group.kind == kind);
        let pairs = groups.flat_map(|group| &group.pairs);
        for pair in pairs.filter(|pair| Some(&pair.new.path) == file.new_path.as_ref()).rev() {
            text.splice(range(&pair.new), old[range(&pair.old)].iter().copied());
        }
        String::from_utf8_lossy(&text.concat()).into_owned()
    }
}

fn range(place: &Place) -> Range<usize> {
    place.start as usize - 1..(place.start + place.lines) as usize - 1
}
