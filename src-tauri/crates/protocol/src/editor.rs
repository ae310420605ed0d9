use belay_ids::SessionId;

use crate::OsText;
use crate::compare::{Versions, WhichVersion};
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

    /// Hands a version to the desktop, unless that could run it. Replies with the file or the copy that was opened.
    pub struct OpenInApplication {
        pub versions: Versions,
        pub age: WhichVersion,
    }
}
