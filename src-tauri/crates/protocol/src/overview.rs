//! What is mechanical in a code change, and what to look at first.

use belay_ids::SessionId;

use crate::OsText;
use crate::history::TimelineRange;
use crate::review::HunkId;

/// How the id of a [`Group`] begins.
pub const GROUP: &str = "group-";
/// How the id of an [`EditInMove`] begins.
pub const EDIT_IN_MOVE: &str = "edit-";

crate::wire_types! {
    /// Of the changes that `GetReview` lists.
    pub struct GetOverview {
        pub session: SessionId,
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
        /// Looks at every file first instead of trusting the watcher, and tries again what had a problem.
        #[ts(optional)]
        pub scan: Option<bool>,
    }

    /// `read` and the groups' places together hold each removed and added line exactly once.
    #[derive(Default)]
    pub struct Overview {
        pub lines: LineCounts,
        pub read: Vec<Place>,
        pub groups: Vec<Group>,
        pub flags: Vec<Flag>,
        pub symbols: Vec<SymbolChange>,
        pub packages: Vec<PackageChange>,
        /// In reading order: source, tests, docs, generated files.
        pub files: Vec<OverviewFile>,
        /// Lines in `read` that were edited while the lines around them moved.
        pub edits_in_moves: Vec<EditInMove>,
        /// The names to search the project for, to find the `still-used` flags. Clients get none.
        pub gone: Vec<GoneDefinition>,
        /// Why groups or flags may be missing.
        pub problem: Option<String>,
    }

    /// Removed and added lines, counted together.
    #[derive(Copy, Default)]
    pub struct LineCounts {
        pub changed: u32,
        pub to_read: u32,
    }

    /// A run of lines. With no lines, it is the position before line `start`.
    pub struct Place {
        /// The file's name on that side.
        pub path: OsText,
        pub side: PlaceSide,
        /// From 1.
        pub start: u32,
        pub lines: u32,
    }

    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum PlaceSide {
        Old,
        New,
    }

    /// Removed lines and the added lines that they became, to be decided together. Either may be empty.
    pub struct PlacePair {
        pub old: Place,
        pub new: Place,
    }

    /// Either end may be empty. Deciding it alone leaves a pure move.
    pub struct EditInMove {
        /// `Target::Hunks` takes it.
        pub id: String,
        pub old: Place,
        pub new: Place,
    }

    pub struct Group {
        /// `Target::Hunks` takes it. It is made from the group's files and text, so it goes stale when they change.
        pub id: String,
        pub kind: GroupKind,
        /// Names and code in it stand between backticks.
        pub title: String,
        /// The ends of `pairs` that are not empty.
        pub places: Vec<Place>,
        /// For a repeated replacement, the first is the example to show.
        pub pairs: Vec<PlacePair>,
        /// What a repeated group replaces. Moved blocks that hold such replacements are a group of their own.
        pub replacements: Vec<Replacement>,
    }

    pub struct Replacement {
        pub old: String,
        pub new: String,
    }

    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum GroupKind {
        Moved,
        Repeated,
        Formatting,
        Generated,
    }

    pub struct OverviewFile {
        /// Its new name, or its old one if it was deleted.
        pub path: OsText,
        /// Set if it was renamed.
        pub old_path: Option<OsText>,
        pub role: FileRole,
        pub lines: LineCounts,
        /// Why it was simply left to read, if it is past a limit.
        pub limit: Option<String>,
        /// In the order of the new version. The last one that holds a line is its enclosing symbol.
        pub scopes: Vec<Scope>,
        /// Those that its lines were counted in.
        pub hunks: Vec<HunkId>,
    }

    /// The lines of a definition.
    pub struct Scope {
        pub name: String,
        pub kind: String,
        /// From 1.
        pub start: u32,
        pub lines: u32,
    }

    /// In reading order.
    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum FileRole {
        Source,
        Test,
        Docs,
        Generated,
    }

    pub struct Flag {
        pub code: FlagCode,
        /// The file's name on `side`.
        pub path: OsText,
        pub side: PlaceSide,
        /// From 1.
        pub line: u32,
        /// One sentence. Names and code in it stand between backticks.
        pub message: String,
        /// The test, definition or package that it is about, for a short label.
        pub name: Option<String>,
    }

    #[derive(Copy, Eq, Hash, PartialOrd, Ord)]
    #[serde(rename_all = "kebab-case")]
    pub enum FlagCode {
        TestSkipped,
        TestRemoved,
        AssertionWeakened,
        CheckSilenced,
        ErrorSwallowed,
        Stub,
        EditInMove,
        StillUsed,
        DependencyAdded,
        PackageSource,
    }

    pub struct SymbolChange {
        pub path: OsText,
        pub name: String,
        pub kind: String,
        pub change: SymbolChangeKind,
        /// From 1, on the new side unless it was deleted.
        pub line: u32,
        /// The class, type or suite that it is part of.
        pub owner: Option<String>,
        /// Set if it was moved or renamed.
        pub from: Option<SymbolOrigin>,
        /// Whether more than its name, place and members changed.
        pub is_edited: bool,
    }

    pub struct SymbolOrigin {
        pub path: OsText,
        pub name: String,
        pub line: u32,
    }

    /// A definition that was deleted or renamed.
    pub struct GoneDefinition {
        pub name: String,
        /// The file that it was in, by its old name.
        pub path: OsText,
        /// The family of languages that could use it.
        pub language: String,
        /// The class or type that it was a member of.
        pub owner: Option<String>,
        pub renamed_to: Option<String>,
    }

    /// A line that defines or uses a name.
    pub struct Occurrence {
        pub path: OsText,
        /// From 1.
        pub line: u32,
        /// The start of the line, without its indentation.
        pub text: String,
        /// The kind of symbol, if this is a definition.
        pub defines: Option<String>,
    }

    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum SymbolChangeKind {
        Added,
        Deleted,
        Modified,
        Moved,
        Renamed,
    }

    pub struct PackageChange {
        /// The lock file.
        pub path: OsText,
        pub name: String,
        pub old: Option<String>,
        pub new: Option<String>,
    }
}
