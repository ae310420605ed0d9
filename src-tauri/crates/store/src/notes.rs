//! What is known of a workspace besides its files.

use std::collections::{BTreeMap, BTreeSet};

use belay_review::{ContentId, RelPath};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// What the user has asked to protect, whatever the rules say.
    pub protected: BTreeSet<RelPath>,
    pub committed: BTreeMap<RelPath, Committed>,
    /// What the user is told of an interrupted operation.
    pub recovery: Option<String>,
    /// The ignored folders, repositories and large files whose protected files count against the budget.
    pub extras: BTreeSet<RelPath>,
    /// The budget that left out what is only listed. Absent in a workspace that release 0.1 stored, until its first
    /// snapshot since.
    pub budget: Option<Budget>,
}

/// How much of what git ignores, of large files and of git's own files a workspace protects.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub bytes: u64,
    pub files: u64,
}

/// A pending file as a commit took it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Committed {
    /// Nothing for a deletion.
    pub content: Option<ContentId>,
    pub by_agent: bool,
}
