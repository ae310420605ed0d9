//! Finding one's way in a change and in its project.

use belay_ids::SessionId;

use crate::OsText;
use crate::history::TimelineRange;
use crate::overview::{Occurrence, PlaceSide};
use crate::review::HunkId;

crate::wire_types! {
    pub struct SearchCode {
        pub session: SessionId,
        /// Case matters only if it has a capital.
        pub text: String,
        pub within: SearchArea,
        /// Whose changes to search. The project is always searched as it is now.
        #[ts(optional)]
        pub scope: Option<TimelineRange>,
        #[ts(optional)]
        pub is_regex: Option<bool>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SearchArea {
        /// The removed and added lines.
        Changes,
        /// The text files that git does not ignore.
        Project,
    }

    #[derive(Default)]
    pub struct CodeMatches {
        /// By path, and then in the order of the file. One for each line.
        pub matches: Vec<CodeMatch>,
        /// Whether the search stopped at a limit.
        pub more: bool,
    }

    pub struct CodeMatch {
        /// As the file is listed, which for a renamed one is its new name.
        pub path: OsText,
        pub side: PlaceSide,
        /// From 1.
        pub line: u32,
        pub before: String,
        pub matched: String,
        pub after: String,
    }

    /// The definitions and uses of a name in the project as it is now.
    pub struct FindSymbol {
        pub session: SessionId,
        pub name: String,
    }

    pub struct Occurrences {
        /// Definitions first.
        pub occurrences: Vec<Occurrence>,
        /// Whether the search stopped at a limit.
        pub more: bool,
    }

    /// What is still pending of each hunk of a scope. Those of which nothing is are left out.
    pub struct ListStillPending {
        pub session: SessionId,
        pub scope: TimelineRange,
    }

    pub struct StillPending {
        /// In the scope's diff.
        pub hunk: HunkId,
        /// The file's name now.
        pub path: OsText,
        /// The pending hunks that hold what is left of it.
        pub ids: Vec<HunkId>,
        /// Whether they hold nothing else.
        pub is_exact: bool,
    }
}
