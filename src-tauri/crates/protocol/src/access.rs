//! Who may make a request. The list in `methods` names one of these rules for each.

use belay_ids::TerminalId;

use crate::Result;
use crate::checks::RunCheck;
use crate::outbox::{ChangeOutbox, OutboxChange};
use crate::sessions::UpdateSession;
use crate::terminals::{Attach, Launch, ReadTerminal, SendMessage, StartTerminal};

pub enum Access {
    /// The user, and any program that an agent or a check has started.
    Anyone,
    User(Reserved),
    /// The user alone if this terminal is a shell, and otherwise anyone.
    UserIfShell(TerminalId, Reserved),
}

/// How an agent is told what it may not do.
pub struct Reserved {
    /// It follows "An agent cannot".
    pub action: &'static str,
    pub hint: &'static str,
}

/// A server that knows who its client is.
pub trait Authorize {
    fn authorize(&self, access: Access) -> Result<()>;
}

pub(crate) fn anyone<C>(_: &C) -> Access {
    Access::Anyone
}

/// An agent must not decide on its own work.
pub(crate) fn user<C>(_: &C) -> Access {
    let hint = "Decide in Belay's window, or in a shell of your own.";
    Access::User(Reserved { action: "decide this", hint })
}

/// The store holds files of every workspace, and secrets that have long left the disk.
pub(crate) fn user_for_stored_files<C>(_: &C) -> Access {
    let hint = "Use Belay's window, or a shell of your own.";
    Access::User(Reserved { action: "read stored files", hint })
}

pub(crate) fn user_to_leave_sandbox(call: &UpdateSession) -> Access {
    if call.sandbox == Some(false) { user(call) } else { Access::Anyone }
}

/// These speak for the user, or decide what another agent gets to read.
pub(crate) fn user_to_manage_comments(call: &ChangeOutbox) -> Access {
    use OutboxChange::*;
    match call.change {
        AddComment { .. }
        | EditComment { .. }
        | RemoveComment { .. }
        | ResolveComment { .. }
        | ReopenComment { .. }
        | SendComment { .. } => Access::User(Reserved {
            action: "manage comments for the user",
            hint: "`belay comment PATH:LINE TEXT` leaves one in the agent's own name.",
        }),
        _ => Access::Anyone,
    }
}

pub(crate) fn user_to_choose_command(call: &RunCheck) -> Access {
    if call.command.is_some() { user(call) } else { Access::Anyone }
}

/// A shell that an agent had set up would count as the user's, and so would its decisions.
pub(crate) fn user_to_open_shell(call: &StartTerminal) -> Access {
    match call.launch {
        Launch::Agent { .. } | Launch::Command { .. } | Launch::CommandLine { .. } => {
            Access::Anyone
        }
        Launch::Shell | Launch::Tool { .. } => Access::User(shell("open a shell for the user")),
    }
}

pub(crate) fn user_to_type_in_shell(call: &SendMessage) -> Access {
    Access::UserIfShell(call.terminal, shell("type in the user's shell"))
}

pub(crate) fn user_to_join_shell(call: &Attach) -> Access {
    Access::UserIfShell(call.terminal, shell("join the user's shell"))
}

/// It would give what the host tool `read_terminal` redacts.
pub(crate) fn user_to_read_shell(call: &ReadTerminal) -> Access {
    Access::UserIfShell(call.terminal, shell("read the user's shell this way"))
}

fn shell(action: &'static str) -> Reserved {
    let hint = "The host tools read_terminal and suggest_input read that shell, and ask the user to type in it.";
    Reserved { action, hint }
}
