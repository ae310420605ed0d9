//! Finds the mechanical groups.

use belay_protocol::overview::GroupKind;

use crate::file::File;
use crate::partition::{Fold, Pair, Partition};

/// `generated` has, for each file, the title of its group if all of it folds as generated.
pub(crate) fn find(files: &[File], generated: &[Option<String>]) -> Partition {
    let mut partition = Partition::new(files);
    for (index, title) in generated.iter().enumerate() {
        let Some(title) = title.clone() else { continue };
        let edits = files[index].edits.iter();
        let pairs = edits.map(|edit| Pair::within(index, &edit.old, &edit.new)).collect();
        partition.add(Fold { kind: GroupKind::Generated, title, pairs, replacements: Vec::new() });
    }
    partition
}
