//! Requests that stand for several others, in an order that is the engine's to decide.

use belay_ids::{CheckId, SessionId, TerminalId};

use crate::settings::SetSetting;
use crate::terminals::{Launch, Size};

crate::wire_types! {
    /// Starts the program of a session that has just been created. If its worktree has a set-up, the task is held
    /// until that has succeeded, and the reply is null.
    pub struct StartFirstTask {
        pub session: SessionId,
        pub launch: Launch,
        pub size: Option<Size>,
    }

    /// Takes back a session that has just been created.
    pub struct DiscardSession {
        pub session: SessionId,
        /// Whether `CreateInWorktree` made it. The worktree then goes too, unless something in it would be lost.
        pub made_worktree: bool,
    }

    /// As `SaveCheck`, and runs the check unless another command in the file still needs approval.
    pub struct SaveAndRunCheck {
        pub session: SessionId,
        pub command: String,
        pub after_turn: bool,
    }

    /// Queues the report of a failed run as a message to an agent.
    pub struct SendCheckFailure {
        pub session: SessionId,
        pub run: CheckId,
        pub terminal: TerminalId,
    }

    /// Changes numeric settings. One that is lowered can expire history for good, so it is set after the others.
    pub struct SetLimits {
        pub limits: Vec<SetSetting>,
    }
}
