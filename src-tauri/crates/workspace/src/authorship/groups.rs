//! Changes that only make sense together, and so are stored in one step.

use std::collections::{BTreeMap, HashMap};

use belay_review::{Origins, RelPath};

use super::Changes;

/// Gives the same origins to a folder that comes or goes and all below it, and to the two ends of a rename.
pub(super) fn unite<'a>(changes: &Changes<'a>, origins: &mut BTreeMap<&'a RelPath, Origins>) {
    if origins.values().all(|one| Some(one) == origins.values().next()) {
        return;
    }
    let pairs = [in_folders(changes), renames(changes)].concat();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &(one, other) in &pairs {
            if origins[one] != origins[other] {
                let both = &origins[one] | &origins[other];
                origins.extend([(one, both.clone()), (other, both)]);
                has_grown = true;
            }
        }
    }
}

type Pairs<'a> = Vec<(&'a RelPath, &'a RelPath)>;

fn in_folders<'a>(changes: &Changes<'a>) -> Pairs<'a> {
    let outermost = |path: &'a RelPath| {
        let above = path.ancestors().filter_map(|folder| changes.changed.get_key_value(&folder));
        let swapped =
            above.filter(|(folder, now)| changes.before(folder).is_folder() != now.is_folder());
        Some((swapped.last()?.0, path))
    };
    changes.changed.keys().filter_map(outermost).collect()
}

fn renames<'a>(changes: &Changes<'a>) -> Pairs<'a> {
    let (mut by_content, mut by_inode) = (HashMap::new(), HashMap::new());
    for (path, _) in changes.changed.iter().filter(|(_, entry)| !entry.exists()) {
        let file = changes.before(path).file().filter(|file| file.size > 0);
        by_content.extend(file.map(|file| (file.content, path)));
        by_inode.extend(changes.state.stamps.get(path).map(|stamp| (stamp.inode, path)));
    }
    let source = |path: &'a RelPath| {
        let same = changes.changed[path].content().and_then(|content| by_content.get(&content));
        Some((*same.or_else(|| by_inode.get(&changes.inode(path)?))?, path))
    };
    changes.changed.keys().filter(|path| !changes.has_same_inode(path)).filter_map(source).collect()
}
