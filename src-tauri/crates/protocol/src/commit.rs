use belay_ids::SessionId;

use crate::OsText;
use crate::git::Environment;
use crate::review::OperationOptions;

crate::wire_types! {
    /// What a commit that skips its conflicts would hold. Null outside a repository.
    pub struct GetCommitDraft {
        pub session: SessionId,
        pub others: bool,
        pub secrets: bool,
    }

    pub struct CommitDraft {
        pub message: String,
        /// Null when HEAD is detached.
        pub branch: Option<String>,
        pub files: Vec<CommitFile>,
        /// Git's diff of the commit. Only a draft that was asked for has it.
        pub patches: Vec<FilePatch>,
        pub left: Vec<LeftOut>,
        /// How many files go in only with `others`.
        pub with_others: u32,
        /// How many files go in only with `secrets`.
        pub with_secrets: u32,
        /// Stands for what goes in, and for which files are in conflict.
        pub token: String,
    }

    pub struct CommitFile {
        pub path: OsText,
        pub is_added: bool,
        pub is_deleted: bool,
    }

    /// One file of a diff that git made.
    pub struct FilePatch {
        pub path: OsText,
        /// Set for a rename.
        pub old_path: Option<OsText>,
        /// Such as "new", "deleted" or "binary". Empty for an ordinary edit.
        pub note: String,
        pub added: u32,
        pub removed: u32,
        /// A unified diff, from its first `@@` line on.
        pub text: String,
        /// Whether `text` stops early, because the diff is too large to show.
        pub is_cut: bool,
    }

    pub struct LeftOut {
        pub path: OsText,
        /// Such as "ignored by git".
        pub reason: String,
        /// Whether a commit goes on without it only with `skip_conflicts`.
        pub is_conflict: bool,
    }

    pub struct Commit {
        pub session: SessionId,
        pub message: String,
        pub options: OperationOptions,
        /// Lets in the files that add what looks like a secret.
        pub secrets: bool,
        pub env: Environment,
    }

    pub struct Committed {
        /// Null for a dry run, and when there was nothing to commit.
        pub commit: Option<String>,
        pub summary: String,
        pub draft: CommitDraft,
        /// What the hooks printed.
        pub output: String,
    }
}
