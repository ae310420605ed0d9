//! Which terminal is "the shell".

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_ids::SessionId;
use belay_protocol::terminals::{Launch, Size, StartTerminal};

use super::Terminals;
use super::launch::Recipe;
use super::no_terminal;
use super::tab::Tab;
use crate::fault::Result;

/// How long a shell that has just been opened may take to show its prompt.
const START_PATIENCE: Duration = Duration::from_secs(3);

impl Terminals {
    /// The one last used. A shell with an agent in front is that agent's, and input could answer its questions.
    pub fn shell(&self, session: SessionId) -> Option<Arc<Tab>> {
        let is_free = |tab: &Arc<Tab>| {
            tab.is_live()
                && !tab.has_agent()
                && self.recipe(tab).is_some_and(|it| it.is_users_shell())
        };
        self.tabs_of(session).into_iter().filter(is_free).max_by_key(|tab| tab.prompt.used_at())
    }

    /// A new one takes the size of the terminal that it opens `beside`.
    pub fn shell_or_new(
        &'static self,
        session: SessionId,
        beside: Option<&Tab>,
    ) -> Result<Arc<Tab>> {
        if let Some(shell) = self.shell(session) {
            return Ok(shell);
        }
        let size = beside.map(|tab| tab.terminal.size());
        let request = StartTerminal {
            session,
            launch: Launch::Shell,
            env: None,
            folder: None,
            size: size.map(|size| Size { cols: size.cols, rows: size.rows }),
            sandbox: None,
        };
        let id = self.start(request, None)?.id;
        self.tab(id).ok_or_else(|| no_terminal(id))
    }

    pub fn tabs_of(&self, session: SessionId) -> Vec<Arc<Tab>> {
        self.tabs.lock().values().filter(|tab| tab.session == session).cloned().collect()
    }

    pub fn recipe(&self, tab: &Tab) -> Option<Recipe> {
        Recipe::of(&self.terminal_row(tab.id).ok()?).ok()
    }
}

/// A shell's start-up files may swallow what is typed ahead.
pub fn wait_for_first_prompt(shell: &Tab) {
    let deadline = shell.prompt.used_at() + START_PATIENCE;
    while Instant::now() < deadline && shell.terminal.sight().screen.trim().is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
}
