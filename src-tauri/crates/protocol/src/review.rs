//! Paths here are relative to the workspace. A folder's ends in `/`.

use belay_ids::SessionId;

use crate::compare::CompareOptions;
use crate::history::{GitEvent, TimelineRange};
use crate::sessions::Turn;
use crate::{Error, OsText};

/// Names a hunk, or a changed cell, value or block, for as long as its two sides stay as they are.
pub type HunkId = String;

/// How the id of a [`HeldRevert`] begins.
pub const HELD: &str = "held-";

crate::wire_types! {
    pub struct Review {
        /// Own, shared and outside changes: the losses, and then the rest, each sorted by path.
        pub changes: Vec<Change>,
        /// Oldest first.
        pub turns: Vec<Turn>,
        /// What `Undo` would take back, such as "Reverted 1 change in src/a.rs".
        pub undo: Option<String>,
        /// What `Redo` would do again.
        pub redo: Option<String>,
        /// The pending files that the user has marked as seen, and that have not changed since.
        pub seen: Vec<OsText>,
        /// Those that have changed since.
        pub changed_since_seen: Vec<OsText>,
        /// The turns that made work in git unreachable, and are neither reverted nor accepted. Oldest first.
        pub git_losses: Vec<GitLoss>,
        /// Oldest first.
        pub held: Vec<HeldRevert>,
    }

    /// A revert that waits for a turn to end, or that did and then went wrong.
    pub struct HeldRevert {
        /// `Undo` takes this, and cancels the revert or dismisses its problem.
        pub id: String,
        pub turn: u32,
        pub target: Target,
        pub options: OperationOptions,
        /// What it would have written and deleted when it was held.
        pub paths: Vec<OsText>,
        /// Null while it waits.
        pub problem: Option<Error>,
    }

    pub struct GitLoss {
        pub turn: u32,
        pub events: Vec<GitEvent>,
    }

    pub struct Change {
        pub path: OsText,
        pub kind: ChangeKind,
        pub old_path: Option<OsText>,
        /// As far as its path tells.
        pub role: crate::overview::FileRole,
        pub origins: Vec<Origin>,
        pub restorable: bool,
        /// A lost repository, or a change to something of which Belay has no copy and that cannot be made again.
        pub is_loss: bool,
        pub warnings: Vec<Warning>,
        /// The change in its format's own terms, such as "3 rows".
        pub summary: Option<String>,
        /// Whether git would ignore the file.
        pub ignored: bool,
        /// Who committed the file as it is now, if anyone has.
        pub committed: Option<Committer>,
        /// In the order of the file. Other sessions' are left out.
        pub hunks: Vec<Hunk>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Committer {
        User,
        Agent,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ChangeKind {
        Added,
        Modified,
        Deleted,
        Renamed,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Origin {
        /// One of this session's turns.
        Turn { number: u32 },
        /// A finished session whose pending changes this one took over.
        Earlier,
        /// Another session.
        Other,
        Outside,
        /// A checkout, pull, merge, reset or rebase.
        Git,
        Operation,
        /// The user's `EditLines`.
        Edit,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Ownership {
        Own,
        Shared,
        Outside,
        /// Another open session's. It is reviewed there.
        Other,
    }

    pub struct Hunk {
        pub id: HunkId,
        pub kind: HunkKind,
        /// Counted from 1 as in a patch: with no lines, the line before. All four are 0 where there is no text.
        pub old_start: u32,
        pub old_lines: u32,
        pub new_start: u32,
        pub new_lines: u32,
        pub origins: Vec<Origin>,
        pub ownership: Ownership,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum HunkKind {
        Lines,
        /// The file as a whole: added, deleted, binary, huge, a link or a folder.
        Whole,
        /// The mode, the owner or the extended attributes.
        Mode,
        /// The name alone. A renamed file's edits follow it.
        Rename,
    }

    pub struct Warning {
        pub code: WarningCode,
        pub message: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "kebab-case")]
    pub enum WarningCode {
        LineEndings,
        Bom,
        Encoding,
        FinalNewline,
        Mode,
        TooLarge,
        Uncaptured,
        Overwrote,
        LastCopy,
        Repository,
        Invalid,
        Shrunk,
        Elided,
        Secret,
        LeadingZeros,
        RoundedIds,
        SwappedDates,
        EmptiedCells,
        DroppedRows,
        FormulaReplaced,
        SheetRemoved,
        OutputsDropped,
        OutputsStale,
    }

    /// One file, from the baseline to the disk. An unchanged file has no hunks and equal sides.
    pub struct FileDiff {
        pub path: OsText,
        pub old: Side,
        pub new: Side,
        /// All of the file's hunks, other sessions' too.
        pub hunks: Vec<Hunk>,
        /// The runs of changed lines between the two texts, in order.
        pub blocks: Vec<Block>,
        /// Bytes that did not decode, or text that was cut short.
        pub problems: Vec<String>,
        /// Names the bytes of the new side, if that is a file.
        #[ts(optional)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub version: Option<String>,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Side {
        Absent,
        /// Lines end at LF, and keep their CR.
        Text { text: String, mode: u32 },
        Binary { size: u64, mode: u32 },
        /// Text of more than 8 MiB.
        Large { size: u64, mode: u32 },
        Link { target: OsText },
        Folder,
        Uncaptured { reason: String },
    }

    pub struct Block {
        /// A whole-file hunk can have several blocks.
        pub hunk: HunkId,
        /// Indexes of lines, counted from 0.
        pub old_index: u32,
        pub old_lines: u32,
        pub new_index: u32,
        pub new_lines: u32,
    }

    pub struct FileEntry {
        pub path: OsText,
        /// Why it is not protected, if it is not.
        pub unprotected: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Verdict {
        Accept,
        Revert,
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Target {
        All,
        /// Files and folders, as they are now.
        Paths { paths: Vec<OsText> },
        /// These hunks, cells, rows, columns, values or blocks, whoever made them. Or else these groups and edits in
        /// moves, for which work that is not the session's alone is a conflict.
        Hunks {
            ids: Vec<HunkId>,
            #[ts(optional)]
            options: Option<CompareOptions>,
        },
        /// Files as the window listed them. Ownership counts as for `Paths`, a listed hunk that has changed is
        /// stale, and one that arrived since is left.
        Shown { files: Vec<ShownFile> },
        /// Accepts the turn's hunks that no later turn has changed, or takes the turn back and keeps later work.
        Turn { number: u32 },
        /// Some of one hunk's removed and added lines, each counted from 0 within the hunk.
        Lines { id: HunkId, old: Vec<u32>, new: Vec<u32> },
    }

    pub struct ShownFile {
        pub path: OsText,
        pub ids: Vec<HunkId>,
    }

    #[derive(Default)]
    pub struct OperationOptions {
        pub dry_run: bool,
        /// The token of a dry run.
        pub expect: Option<String>,
        /// Takes outside and other sessions' hunks too, and reverts shared ones.
        pub others: bool,
        /// Goes on without the files that are in conflict or stale.
        pub skip_conflicts: bool,
        /// A dry run that does not fail at conflicts, but describes them in `Outcome::conflicts`.
        #[ts(optional)]
        pub explain: Option<bool>,
        /// Answers to the conflict regions that such a run described. An answer can bring out a further conflict region.
        #[ts(optional)]
        pub choices: Option<Vec<ConflictChoice>>,
        /// Where a branch has moved again since the turn, keeps the lost commits on a new branch.
        #[ts(optional)]
        pub keep_commits: Option<bool>,
        /// For a revert while a turn of the session is open: checks it now, and carries it out when that turn ends.
        #[ts(optional)]
        pub after_turn: Option<bool>,
    }

    pub struct ConflictChoice {
        pub region: String,
        /// True takes what the operation wants, and false keeps what is there now.
        pub take: bool,
    }

    pub struct Conflict {
        pub path: OsText,
        pub message: String,
        /// Whether the option `others` would lift it.
        pub others: bool,
        /// Whether the option `keep_commits` would lift it.
        pub keep_commits: bool,
        /// With none, the only way on is without this file.
        pub regions: Vec<ConflictRegion>,
    }

    pub struct ConflictRegion {
        pub id: String,
        /// Where it starts in the file as it is now, counted from 1. Null for the whole file.
        pub line: Option<u32>,
        pub current: Side,
        pub wanted: Side,
        /// The lines of `current`, counted from 0, that are other work than what the operation takes back.
        pub later: Vec<u32>,
    }

    /// Whose work a restore overwrites in one file.
    pub struct OverwrittenWork {
        pub path: OsText,
        pub origins: Vec<Origin>,
    }

    pub struct Outcome {
        /// Null for a dry run, and when there was nothing to do. For a revert that waits, its `HeldRevert::id`.
        pub operation: Option<String>,
        /// Such as "Reverted 1 change in src/a.rs".
        pub summary: String,
        pub written: Vec<OsText>,
        pub deleted: Vec<OsText>,
        /// Paths in the target that still have changes.
        pub left: Vec<OsText>,
        /// Sentences that the user has to read: what could not be taken back and why, and what was done in git.
        pub notes: Vec<String>,
        pub token: String,
        pub conflicts: Vec<Conflict>,
        /// Empty unless it is a restore.
        pub work: Vec<OverwrittenWork>,
        /// For a dry run: the pending files that only agents' edit tools have changed.
        pub by_tools: Vec<OsText>,
    }

    pub struct GetReview {
        pub session: SessionId,
        /// Looks at every file first instead of trusting the watcher, and restarts a watcher that has failed.
        pub scan: bool,
        /// Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
    }

    pub struct GetFileDiff {
        pub session: SessionId,
        pub path: OsText,
        pub encoding: Option<String>,
        /// Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
    }

    /// The session's changes under these paths, or all with none, as a patch for `git apply`.
    pub struct GetPatch {
        pub session: SessionId,
        pub paths: Vec<OsText>,
        /// Shows that stretch of the past, decided or not, instead of what is pending. Its hunks cannot be decided.
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
    }

    /// Every file, and every folder that is not protected, sorted by path.
    pub struct ListFiles {
        pub session: SessionId,
        /// Lists what is directly inside this unprotected folder instead.
        pub inside: Option<OsText>,
    }

    /// A `conflict` or `stale` error names the files, and nothing has been written.
    pub struct Decide {
        pub session: SessionId,
        pub verdict: Verdict,
        pub target: Target,
        pub options: OperationOptions,
    }

    /// Keeps a file's edits, and gives it back its line endings, byte order mark, encoding, final newline and mode.
    pub struct Repair {
        pub session: SessionId,
        pub path: OsText,
        /// That of the baseline, if it is not UTF-8 and has no byte order mark.
        pub encoding: Option<String>,
        pub options: OperationOptions,
    }

    /// Replaces some lines of a file, in its own encoding and line endings. The edit is pending, and the user's own.
    pub struct EditLines {
        pub session: SessionId,
        pub path: OsText,
        /// A `FileDiff::version`. The edit is stale unless the file still has those bytes.
        pub version: Option<String>,
        /// The first line, counted from 0.
        pub index: u32,
        /// With none, the text goes in before that line.
        pub lines: u32,
        /// Whole lines. Empty to delete.
        pub text: String,
        /// The file's, if it is not UTF-8 and has no byte order mark.
        pub encoding: Option<String>,
        pub options: OperationOptions,
    }

    /// Puts the protected files back as they were after a turn. Turn 0 is just before turn 1.
    pub struct Restore {
        pub session: SessionId,
        pub turn: u32,
        pub options: OperationOptions,
    }

    /// Declares the pending changes of these files and folders the user's own.
    pub struct ClaimChanges {
        pub session: SessionId,
        pub paths: Vec<OsText>,
        pub options: OperationOptions,
    }

    /// Does again what the latest `Undo` took back, unless there has been an operation since.
    pub struct Redo {
        pub session: SessionId,
        pub options: OperationOptions,
    }

    /// Takes back the session's newest operation that is not yet undone, or cancels a revert that was held since.
    pub struct Undo {
        pub session: SessionId,
        /// Takes back this one instead: an `Outcome::operation`.
        #[ts(optional)]
        pub operation: Option<String>,
        pub options: OperationOptions,
    }
}
