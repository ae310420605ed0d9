use crate::OsText;
use crate::sessions::SessionId;

crate::wire_types! {
    /// Tells a subscribed client what to ask for again. Events carry no state, so they can be merged.
    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum Event {
        /// Anything in `ListSessions`: sessions, terminals, badges, protection, scan progress.
        Sessions,
        /// The files, changes, turns or operations that these sessions show. `paths` is null when any may differ.
        Files { sessions: Vec<SessionId>, paths: Option<Vec<OsText>> },
        /// This session's transcript.
        Transcript { session: SessionId },
        /// This session's queue, comments or notes.
        Outbox { session: SessionId },
        Agents,
        Settings,
    }
}
