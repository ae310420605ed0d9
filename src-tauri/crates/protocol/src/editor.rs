use belay_ids::SessionId;

use crate::OsText;
use crate::terminals::Size;

crate::wire_types! {
    /// Replies with the terminal of an editor that needs one.
    pub struct OpenInEditor {
        pub session: SessionId,
        /// Relative to the workspace.
        pub path: OsText,
        /// Counted from 1.
        pub line: Option<u32>,
        pub size: Option<Size>,
    }
}
