//! The end of a session, from its last commit to the removal of its worktree.

use belay_ids::SessionId;

use crate::commit::FilePatch;
use crate::git::Environment;
use crate::{Error, OsText};

crate::wire_types! {
    /// What a worktree's branch would bring into its target. Null for a session in place.
    pub struct PreviewMerge {
        pub session: SessionId,
        /// The commit that is to come first, if any. It is taken to skip its conflicts.
        pub commit: Option<FinishCommit>,
    }

    pub struct MergePreview {
        /// From the target to the merged result or, if there are `conflicts`, all that the branch changes.
        pub patches: Vec<FilePatch>,
        pub conflicts: Vec<OsText>,
        pub blockers: Vec<MergeBlocker>,
        /// Stands for the branch's files and the blockers.
        pub token: String,
    }

    /// A file in which the branch holds something that the user has not accepted.
    pub struct MergeBlocker {
        pub path: OsText,
        /// Such as "has lines that you reverted".
        pub reason: String,
    }

    /// Takes its steps in order, whether or not the client stays, and stops at the first that fails. Blockers stop it
    /// as a `conflict`, and so does a merge on which the branches disagree. One that would touch uncommitted work is `busy`.
    pub struct Finish {
        pub session: SessionId,
        #[ts(optional)]
        pub commit: Option<FinishCommit>,
        pub merge: bool,
        /// Goes on in spite of blockers.
        #[ts(optional)]
        pub unreviewed: Option<bool>,
        /// It is `stale` unless `MergePreview::token` is still this.
        #[ts(optional)]
        pub expect: Option<String>,
        pub remove: bool,
        /// The paths of `Worktree::ignored` that may go with the worktree.
        pub discard: Vec<OsText>,
        pub env: Environment,
    }

    #[derive(Default)]
    pub struct FinishCommit {
        /// Null stands for the drafted one.
        pub message: Option<String>,
        pub others: bool,
        pub secrets: bool,
        pub skip_conflicts: bool,
        /// The token of the commit's draft.
        pub expect: Option<String>,
    }

    #[derive(Default)]
    pub struct Finished {
        /// Whole sentences.
        pub summary: String,
        pub commit: Option<String>,
        pub merged: bool,
        pub removed: bool,
        /// Why the worktree stays, though it was to be removed.
        pub kept: Option<String>,
        /// What the commit's hooks printed.
        pub output: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum FinishStep {
        Look,
        Commit,
        Compare,
        Merge,
        Complete,
        Remove,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum FinishState {
        /// `done` says what has changed so far.
        Running { steps: Vec<FinishStep>, step: FinishStep, done: String },
        Done { report: Finished },
        Failed { step: FinishStep, error: Error },
    }

    /// Ends the commit's hooks, and takes no further step. Once it has merged, a finish goes on to its end.
    pub struct CancelFinish {
        pub session: SessionId,
    }

    /// The user has been told how it went.
    pub struct DismissFinish {
        pub session: SessionId,
    }
}
