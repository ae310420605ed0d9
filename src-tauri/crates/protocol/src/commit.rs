use crate::OsText;
use crate::git::Environment;
use crate::review::OperationOptions;
use crate::sessions::SessionId;

crate::wire_types! {
    /// What a commit that skips its conflicts would hold. Null outside a repository.
    pub struct GetCommitDraft {
        pub session: SessionId,
        pub others: bool,
    }

    pub struct CommitDraft {
        pub message: String,
        /// Null when HEAD is detached.
        pub branch: Option<String>,
        pub files: Vec<CommitFile>,
        pub left: Vec<LeftOut>,
        /// How many files go in only with `others`.
        pub with_others: u32,
        pub token: String,
    }

    pub struct CommitFile {
        pub path: OsText,
        pub is_added: bool,
        pub is_deleted: bool,
    }

    pub struct LeftOut {
        pub path: OsText,
        /// Such as "ignored by git".
        pub reason: String,
    }

    pub struct Commit {
        pub session: SessionId,
        pub message: String,
        pub options: OperationOptions,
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
