//! Finds what is mechanical in a code change, and what to look at first. It does no I/O and uses no model.
//!
//! A fold hides nothing: every changed line is left to read, or belongs to exactly one group whose rule reproduces it.

mod file;
mod flags;
mod groups;
mod languages;
mod locks;
mod partition;
mod pattern;
mod roles;
mod symbols;
mod syntax;
mod words;

use belay_protocol::overview::{FileRole, Overview};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use file::{ChangedFile, Edit};
pub use flags::StillUsed;
pub use roles::role_by_path;
pub use symbols::occurrences;

use crate::symbols::Symbols;

/// All of it but the `still-used` flags, which take the rest of the project: see [`StillUsed`].
pub fn overview(files: &[ChangedFile]) -> Overview {
    with_overview(files, |overview| overview)
}

/// Hands it over before the syntax trees are freed, which takes a tenth as long as parsing them.
pub fn with_overview<T>(files: &[ChangedFile], take: impl FnOnce(Overview) -> T) -> T {
    let files = file::prepare(files);
    let roles: Vec<FileRole> = files.iter().map(roles::role).collect();
    let (symbols, locks): (_, Vec<_>) = rayon::join(
        || Symbols::new(&files, &roles),
        || files.par_iter().enumerate().map(|(index, file)| locks::compare(index, file)).collect(),
    );

    let (mut generated, mut packages, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    for (index, lock) in locks.into_iter().enumerate() {
        generated.push(match lock {
            Some(lock) => {
                packages.extend(lock.packages);
                flags.extend(lock.flags);
                Some(lock.fold)
            }
            None => roles::fold_generated(index, &files[index], roles[index]),
        });
    }
    let partition = groups::find(&files, generated);
    let change =
        flags::Change { files: &files, roles: &roles, partition: &partition, symbols: &symbols };
    flags.extend(flags::find(&change));

    let mut overview = Overview {
        flags: flags::in_order(flags),
        symbols: symbols.changes(&partition),
        gone: flags::gone(&change),
        packages,
        ..partition.describe(&files, &roles)
    };
    let indexes: FxHashMap<_, _> =
        files.iter().enumerate().map(|(index, file)| (file.path(), index)).collect();
    for file in &mut overview.files {
        file.scopes = symbols.scopes(indexes[&file.path]);
    }
    take(overview)
}
