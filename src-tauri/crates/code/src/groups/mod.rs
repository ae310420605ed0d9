//! Finds the mechanical groups. Each rule sees only the lines that those before it left to read.

mod align;
mod formatting;
mod moved;
mod repeated;
mod replacement;
mod text;

use belay_protocol::overview::{GroupKind, PlaceSide};
use belay_protocol::words::counted;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::moved::Block;
use crate::file::{Edit, File};
use crate::partition::{Fold, Pair, Partition};

/// `generated` has, for each file, its group if it is generated. Such a file gets no other.
pub(crate) fn find(files: &[File], generated: Vec<Option<Fold>>) -> Partition {
    let mut partition = Partition::new(files);
    let is_open = |index: &usize| generated[*index].is_none() && files[*index].limit.is_none();
    let open: Vec<usize> = (0..files.len()).filter(is_open).collect();
    generated.into_iter().flatten().for_each(|fold| partition.add(fold));

    let formatted: Vec<Vec<Edit>> =
        open.par_iter().map(|&index| formatting::find(&files[index])).collect();
    let by_file = || open.iter().copied().zip(&formatted);
    let count = formatted.iter().filter(|parts| !parts.is_empty()).count();
    partition.add(Fold {
        kind: GroupKind::Formatting,
        title: format!("Formatting only, {}", counted(count, "file")),
        pairs: by_file().flat_map(|(index, parts)| pairs_within(index, parts)).collect(),
        replacements: Vec::new(),
    });

    let rest = by_file()
        .flat_map(|(index, parts)| pairs_within(index, &without(&files[index].edits, parts)));
    let blocks = fold_repeated(files, &rest.collect::<Vec<_>>(), &mut partition);
    fold_moved(blocks, &mut partition);
    partition
}

/// Returns the moves. They are looked for before, so that moved lines are not paired with what took their place,
/// and again afterwards if they may hold the replacements. Only what is repeated outside moves counts, so the same edit
/// in several moved lines is left to read unless an example of it shows.
fn fold_repeated<'a>(
    files: &[File<'a>],
    edits: &[Pair],
    partition: &mut Partition,
) -> Vec<Block<'a>> {
    let blocks = moved::find(files, partition, &FxHashSet::default());
    let lines_of = |pair: &Pair| {
        [PlaceSide::Old, PlaceSide::New]
            .into_iter()
            .flat_map(|side| {
                let span = pair.end(side).clone();
                span.lines.map(move |line| (side, span.file, line))
            })
            .collect::<Vec<_>>()
    };
    let in_blocks: FxHashSet<_> =
        blocks.iter().flat_map(|it| it.pairs.iter().chain(&it.edits)).flat_map(lines_of).collect();
    let mut lines: Vec<_> =
        edits.par_iter().flat_map_iter(|edit| repeated::replaced_lines(files, edit)).collect();
    lines.retain(|line| !lines_of(&line.pair).iter().any(|it| in_blocks.contains(it)));

    let replacements = repeated::keep_repeated(&mut lines);
    if replacements.is_empty() {
        return blocks;
    }
    repeated::folds(&lines).into_iter().for_each(|fold| partition.add(fold));
    if blocks.is_empty() { blocks } else { moved::find(files, partition, &replacements) }
}

/// A block that holds a replacement stays whole, since putting back its renamed lines alone would tear it apart.
fn fold_moved(blocks: Vec<Block>, partition: &mut Partition) {
    partition.edits_in_moves = blocks.iter().flat_map(|block| block.edits.clone()).collect();
    let (unchanged, renamed): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|it| it.replacements.is_empty());
    for blocks in [unchanged, renamed] {
        let (names, replacements) =
            repeated::describe(&blocks.iter().flat_map(|it| it.replacements.clone()).collect());
        let how = if names.is_empty() { "unchanged".into() } else { format!("with {names}") };
        let title = format!("Moved {how}, {}", counted(blocks.len(), "block"));
        let pairs = blocks.into_iter().flat_map(|block| block.pairs).collect();
        partition.add(Fold { kind: GroupKind::Moved, title, pairs, replacements });
    }
}

fn pairs_within(file: usize, edits: &[Edit]) -> Vec<Pair> {
    edits.iter().map(|edit| Pair::within(file, &edit.old, &edit.new)).collect()
}

/// What is left of the edits around these parts of them. Both are in order.
fn without(edits: &[Edit], parts: &[Edit]) -> Vec<Edit> {
    let mut parts = parts.iter().peekable();
    let mut rest = Vec::new();
    for edit in edits {
        let (mut old, mut new) = (edit.old.start, edit.new.start);
        while let Some(part) =
            parts.next_if(|it| it.old.end <= edit.old.end && it.new.end <= edit.new.end)
        {
            rest.push(Edit { old: old..part.old.start, new: new..part.new.start });
            (old, new) = (part.old.end, part.new.end);
        }
        rest.push(Edit { old: old..edit.old.end, new: new..edit.new.end });
    }
    rest.retain(|edit| !edit.old.is_empty() || !edit.new.is_empty());
    rest
}
