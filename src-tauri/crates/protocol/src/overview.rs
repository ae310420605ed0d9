//! What is mechanical in a code change, and what to look at first.

use crate::OsText;

crate::wire_types! {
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
        pub edits_in_moves: Vec<PlacePair>,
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

    pub struct Group {
        /// `group-` and a hash of its places and their text, so it goes stale when they change.
        pub id: String,
        pub kind: GroupKind,
        /// Names and code in it stand between backticks.
        pub title: String,
        /// The ends of `pairs` that are not empty.
        pub places: Vec<Place>,
        /// For a repeated replacement, the first is the example to show.
        pub pairs: Vec<PlacePair>,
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
        pub message: String,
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
