//! Which terminal is "the shell".

use std::sync::Arc;
use std::time::Duration;

use belay_ids::SessionId;
use belay_protocol::terminals::{Launch, Size};

use super::{OpenTerminal, Terminals, no_terminal};
use crate::failure::Result;

/// How long a shell that has just been opened may take to show its prompt.
const START_TIMEOUT: Duration = Duration::from_secs(3);

impl Terminals {
    /// The one last used. A shell with an agent in front is that agent's, and input could answer its questions.
    pub fn shell(&self, session: SessionId) -> Option<Arc<OpenTerminal>> {
        let is_free = |terminal: &Arc<OpenTerminal>| {
            terminal.is_live()
                && !terminal.has_agent()
                && self.launch_record(terminal.id).is_ok_and(|it| it.is_users_shell())
        };
        self.in_session(session)
            .into_iter()
            .filter(is_free)
            .max_by_key(|terminal| terminal.prompt.used_at())
    }

    /// A new one takes the size of the terminal that it opens `beside`.
    pub fn shell_or_new(
        &'static self,
        session: SessionId,
        beside: Option<&OpenTerminal>,
    ) -> Result<Arc<OpenTerminal>> {
        if let Some(shell) = self.shell(session) {
            return Ok(shell);
        }
        let size = beside.map(|terminal| terminal.pty.size());
        let size = size.map(|size| Size { cols: size.cols, rows: size.rows });
        let id = self.start_in_session(session, Launch::Shell, size, None)?.id;
        self.get(id).ok_or_else(|| no_terminal(id))
    }

    pub fn in_session(&self, session: SessionId) -> Vec<Arc<OpenTerminal>> {
        self.open.lock().values().filter(|terminal| terminal.session == session).cloned().collect()
    }
}

/// A shell's start-up files may swallow what is typed ahead.
pub fn wait_for_first_prompt(shell: &Arc<OpenTerminal>) {
    shell.wait_until(shell.prompt.used_at() + START_TIMEOUT, |shell| !shell.is_blank());
}
