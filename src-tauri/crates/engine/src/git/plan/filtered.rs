//! Tells which version in the folder a filtered object in HEAD stands for.
//!
//! A filter may lose something, as one that strips a notebook's outputs does, so smudging an object need not give back
//! what was added. Cleaning a version does give the object.

use std::collections::{BTreeMap, HashMap};

use belay_git::{CommitBuilder, Converters, Object, Tree};
use belay_review::{File, RelPath, Side};

use super::scope::{PathHistory, Scope};
use crate::failure::Result;

/// By a file's name and an object's id.
pub type FilteredObjects = HashMap<(RelPath, String), File>;

/// Cleans the likeliest version of every file, then the next of those still sought, and so on.
pub fn recognise(
    scope: &Scope,
    builder: &CommitBuilder,
    (converters, tree): (&Converters, &Tree),
    histories: &[&PathHistory],
) -> Result<FilteredObjects> {
    let mut by_filter = BTreeMap::<_, Vec<_>>::new();
    for history @ PathHistory { name, .. } in histories {
        let head = tree.get(name).filter(|it| it.mode != Object::LINK && !it.is_submodule());
        if let Some((filter, head)) = converters.filter(name).zip(head) {
            by_filter.entry(filter).or_default().push((name, head, candidates(scope, history)));
        }
    }
    let mut found = FilteredObjects::new();
    for mut sought in by_filter.into_values() {
        for round in 0.. {
            sought.retain(|(name, head, versions)| {
                round < versions.len() && !found.contains_key(&((*name).clone(), head.id.clone()))
            });
            let mut files = Vec::new();
            for (.., versions) in &sought {
                files.push(builder.temporary_file(&scope.store.content(versions[round].content)?)?);
            }
            // A filter that goes by the file's name, or fails, only has less recognised.
            let Some((first, ..)) = sought.first() else { break };
            let ids = builder.dry_run.hash_files_as(first, &files);
            for ((name, _, versions), id) in sought.iter().zip(ids) {
                found.entry(((*name).clone(), id)).or_insert(versions[round]);
            }
        }
    }
    Ok(found)
}

/// The likeliest first.
fn candidates(scope: &Scope, history: &PathHistory) -> Vec<File> {
    let since_commit = history.records.iter().find(|record| record.step > scope.last_committed);
    let (base, start) = (history.now(Side::Base), history.first_baseline());
    let committed = since_commit.map_or(base, |record| &record.before.base);
    let mut versions = Vec::<File>::new();
    for entry in [committed, base, start, history.now(Side::Disk)] {
        let new = entry.file().filter(|file| versions.iter().all(|it| it.content != file.content));
        versions.extend(new);
    }
    versions
}
