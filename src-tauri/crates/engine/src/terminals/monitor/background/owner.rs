//! Finds the processes that an agent's commands have left running.

use belay_protocol::hooks::TOKEN_VARIABLE;

use super::process::Process;

/// What tells an agent's processes from all others.
#[derive(Clone)]
pub struct Owner {
    /// The entry in their environment.
    pub mark: String,
    /// The leader of its terminal, or the `belay run` around it.
    pub root: Option<u32>,
}

impl Owner {
    pub fn new(token: &str) -> Self {
        Self { mark: format!("{TOKEN_VARIABLE}={token}"), root: None }
    }

    /// Those of the `new` processes that are its own and not the agent itself, unless that `has_exited`.
    pub fn leftovers(&self, new: Vec<Process>, has_exited: bool) -> Vec<Process> {
        let is_root = |pid: u32| Some(pid) == self.root;
        let mut own = new;
        own.retain(|process| {
            let is_marked = |it: &Process| it.has_variable(&self.mark);
            !is_root(process.id.pid)
                && (is_root(process.session)
                    || is_marked(process)
                    || process.ancestors().any(|it| is_root(it.id.pid) || is_marked(&it)))
        });
        let hooks = own.iter().filter(|process| process.is_hook());
        let reporting: Vec<_> =
            hooks.flat_map(|hook| hook.ancestors().chain([*hook])).map(|it| it.id).collect();
        // With no hook to point it out, the agent is whatever has its place at the keyboard.
        let is_in_front = |process: &Process| {
            let session = self.root.and_then(Process::read).map(|root| root.session);
            Some(process.session) == session
                && process.reads_a_terminal()
                && process.ancestors().any(|it| is_root(it.id.pid))
        };
        let is_agent = |process: &Process| match reporting.is_empty() {
            true => !has_exited && is_in_front(process),
            false => reporting.contains(&process.id),
        };
        own.retain(|process| !process.is_inert && !is_agent(process));
        own
    }
}
