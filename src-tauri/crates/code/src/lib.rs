//! Finds what is mechanical in a code change, and what to look at first. It does no I/O and uses no model.
//!
//! A fold hides nothing: every changed line is left to read, or belongs to exactly one group whose rule reproduces it.

mod file;
mod groups;
mod languages;
mod partition;

use belay_protocol::overview::{FileRole, Overview};

pub use file::{ChangedFile, Edit};

pub fn overview(files: &[ChangedFile]) -> Overview {
    let files = file::prepare(files);
    let roles: Vec<FileRole> = files.iter().map(|_| FileRole::Source).collect();
    // For each file, the title of its `generated` group if all of it folds as one.
    let generated: Vec<Option<String>> = files.iter().map(|_| None).collect();
    let partition = groups::find(&files, &generated);
    partition.describe(&files, &roles)
}
