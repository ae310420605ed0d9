//! Which cell of the old version is which of the new: by id, then by likeness.

use foldhash::HashSet;

use crate::align::{Matching, NEW, OLD, SIDES, best_pairs, digest, gaps, unique_pairs};
use crate::notebook::{Notebook, text_of};

/// A stretch with more pairs of cells than this is paired in place, since each pair costs a comparison.
const MAX_PAIRS: usize = 40_000;
/// The percentage of their words that two cells must share. A short cell can lose most of them to one edit.
const ALIKE: u32 = 30;

/// A place in the list of both versions' cells. A cell that moved has two.
#[derive(Clone, Copy)]
pub struct Slot {
    pub cells: [Option<usize>; 2],
    /// The versions that have the cell at this place.
    pub is_here: [bool; 2],
}

impl Slot {
    pub fn both(self) -> Option<[usize; 2]> {
        Some([self.cells[OLD]?, self.cells[NEW]?])
    }

    /// Whether it is only the place that a moved cell has left.
    pub fn is_vacated(self) -> bool {
        self.cells[NEW].is_some() && !self.is_here[NEW]
    }
}

pub fn slots(notebooks: &[Notebook; 2]) -> Vec<Slot> {
    let matching = pair_up(notebooks);
    let mut slots = Vec::new();
    for (gap, anchor) in gaps(whole(notebooks), matching.pairs_in_order()) {
        for (side, index) in
            SIDES.into_iter().flat_map(|side| gap[side].clone().map(move |it| (side, it)))
        {
            let cells = SIDES
                .map(|it| if it == side { Some(index) } else { matching.partner(side, index) });
            slots.push(Slot { cells, is_here: SIDES.map(|it| it == side) });
        }
        slots.extend(anchor.map(|pair| Slot { cells: pair.map(Some), is_here: [true; 2] }));
    }
    slots
}

fn whole(notebooks: &[Notebook; 2]) -> [std::ops::Range<usize>; 2] {
    notebooks.each_ref().map(|notebook| 0..notebook.cells.len())
}

fn pair_up(notebooks: &[Notebook; 2]) -> Matching {
    let mut matching = Matching::new(notebooks.each_ref().map(|notebook| notebook.cells.len()));
    let ids = notebooks.each_ref().map(|notebook| {
        notebook.cells().enumerate().filter_map(|(at, cell)| Some((at, cell.member("id")?.text())))
    });
    unique_pairs(ids).for_each(|pair| matching.link(pair));

    let texts: [Vec<_>; 2] = notebooks.each_ref().map(|notebook| {
        notebook.cells().map(|cell| ["cell_type", "source"].map(|key| text_of(cell, key))).collect()
    });
    let content = |side: usize, index: usize| digest(&texts[side][index]);
    matching.link_unique(content);
    matching.link_neighbours(content);

    for (gap, _) in gaps(whole(notebooks), matching.pairs_in_order()) {
        let free: [Vec<usize>; 2] =
            SIDES.map(|side| gap[side].clone().filter(|&it| matching.is_free(side, it)).collect());
        if free.iter().any(Vec::is_empty) {
            continue;
        }
        let words: [Vec<_>; 2] =
            SIDES.map(|side| free[side].iter().map(|&it| words(&texts[side][it][1])).collect());
        let likeness = |old: usize, new: usize| {
            let (was, is) = (&words[OLD][old], &words[NEW][new]);
            let share = (200 * was.intersection(is).count())
                .checked_div(was.len() + is.len())
                .unwrap_or(100) as u32;
            (texts[OLD][free[OLD][old]][0] == texts[NEW][free[NEW][new]][0] && share >= ALIKE)
                .then_some(share)
        };
        let lengths = free.each_ref().map(Vec::len);
        let pairs = match lengths[OLD] * lengths[NEW] <= MAX_PAIRS {
            true => best_pairs(lengths, likeness),
            false => (0..lengths[OLD].min(lengths[NEW]))
                .filter(|&at| likeness(at, at).is_some())
                .map(|at| [at, at])
                .collect(),
        };
        pairs.into_iter().for_each(|[old, new]| matching.link([free[OLD][old], free[NEW][new]]));
    }
    matching
}

fn words(source: &str) -> HashSet<&str> {
    source.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
