use belay_ids::SessionId;

use crate::OsText;
use crate::review::HunkId;

crate::wire_types! {
    /// Marks a changed file as seen for as long as it stays as it is. `Review::seen` lists them.
    pub struct MarkSeen {
        pub session: SessionId,
        pub path: OsText,
        /// The changes that were on show: it is `stale` if the file has others by now. Null removes the mark.
        pub hunks: Option<Vec<HunkId>>,
    }
}
