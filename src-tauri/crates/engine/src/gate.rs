//! Keeps an agent from deciding on its own work. It guards against accidents: a process that means to can get round it.

use belay_protocol::ErrorCode;

use crate::fault::{Result, fault};
use crate::peer::Peer;

impl Peer {
    pub fn refuse_agents(&self) -> Result<()> {
        if *self.is_agent.get_or_init(|| self.pid.is_some_and(|pid| self.is_in_an_agent(pid))) {
            let message = "An agent cannot decide on changes, and this command was started by one.";
            return Err(fault(
                ErrorCode::Forbidden,
                message,
                "Decide in Belay's window, or in a shell of your own.",
            ));
        }
        Ok(())
    }

    fn is_in_an_agent(&self, pid: u32) -> bool {
        let tabs: Vec<_> = self.tabs.lock().values().cloned().collect();
        let runners: Vec<_> = self.runs.lock().values().filter_map(|run| run.client).collect();
        if tabs.is_empty() && runners.is_empty() {
            return false;
        }
        let ancestors = belay_terminal::ancestors(pid);
        let is_typed_agent = |shell: u32| {
            let below_shell = ancestors
                .iter()
                .position(|(pid, _)| *pid == shell)
                .map_or(&[][..], |at| &ancestors[..=at]);
            below_shell.iter().any(|(_, argv)| self.agents.recognises(argv))
        };
        ancestors.iter().any(|(pid, _)| runners.contains(pid))
            || tabs.iter().any(|tab| {
                if tab.is_shell() {
                    is_typed_agent(tab.terminal.pid())
                } else {
                    tab.terminal.has_started(pid)
                }
            })
    }
}
