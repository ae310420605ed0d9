use belay_ids::SessionId;

use crate::OsText;

crate::wire_types! {
    pub struct GetSandbox {}

    pub struct Sandbox {
        /// Why it cannot start on this machine, with the way forward.
        pub problem: Option<String>,
    }

    /// For a command that the client runs itself. Replies with the words to put before it, having tried them.
    pub struct GetSandboxCommand {
        pub session: SessionId,
        /// A known agent gets its own state folders. Empty stands for any command.
        pub command: Vec<OsText>,
        pub env: Vec<(OsText, OsText)>,
        pub network: bool,
    }
}
