use belay_ids::SessionId;

use crate::OsText;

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
        /// What agents have suggested for this session's shell.
        Suggestions { session: SessionId },
        /// An agent asks for this file to be previewed.
        ShowFile { session: SessionId, path: OsText },
        /// The catalogue, or what this session has loaded.
        Capabilities { session: Option<SessionId> },
        /// This session's runs of the built-in agent.
        BuiltinRuns { session: SessionId },
        /// This session's runs of the project's check.
        Checks { session: SessionId },
        Agents,
        Settings,
    }
}

impl Event {
    /// What has a client ask again for everything. A test holds this to every kind above but `ShowFile`.
    pub fn everything(sessions: &[SessionId]) -> Vec<Self> {
        let general = [
            Self::Sessions,
            Self::Files { sessions: sessions.into(), paths: None },
            Self::Capabilities { session: None },
            Self::Agents,
            Self::Settings,
        ];
        let of_session = |&session: &SessionId| {
            [
                Self::Transcript { session },
                Self::Outbox { session },
                Self::Suggestions { session },
                Self::BuiltinRuns { session },
                Self::Checks { session },
            ]
        };
        general.into_iter().chain(sessions.iter().flat_map(of_session)).collect()
    }
}
