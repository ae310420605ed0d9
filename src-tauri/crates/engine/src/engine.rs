//! Builds every service. Only this module and `rpc` know them all.

use std::sync::Arc;

use belay_agents::Agents;
use belay_protocol::{ErrorCode, Event, Home};
use belay_store::{KeyPlace, Store};

use crate::checks::Checks;
use crate::doctor::Diagnostics;
use crate::events::Events;
use crate::failure::{Result, failure};
use crate::git::Git;
use crate::git::finish::Finisher;
use crate::git::worktree::Worktrees;
use crate::lifecycle::Lifecycle;
use crate::lifecycle::maintenance::Maintenance;
use crate::messages::capabilities::Capabilities;
use crate::messages::outbox::Outboxes;
use crate::messages::transcript::Transcripts;
use crate::preferences::Preferences;
use crate::review::Reviews;
use crate::secrets::Secrets;
use crate::session_list::SessionList;
use crate::sessions::Sessions;
use crate::sessions::claims::Claims;
use crate::sessions::projects::Projects;
use crate::sessions::sandbox::Sandboxes;
use crate::terminals::Terminals;
use crate::tools::application::Applications;
use crate::tools::builtin::BuiltinAgent;
use crate::tools::editor::Editors;
use crate::tools::mcp::{self, HostTools};
use crate::tools::suggestions::Suggestions;
use crate::workflows::Workflows;

pub struct Engine {
    pub home: &'static Home,
    pub store: &'static Store,
    pub events: &'static Events,
    pub agents: &'static Agents,
    pub claims: &'static Claims,
    pub sessions: &'static Sessions,
    pub projects: &'static Projects,
    pub sandboxes: &'static Sandboxes,
    pub lifecycle: &'static Lifecycle,
    pub maintenance: &'static Maintenance,
    #[cfg(test)]
    pub secrets: &'static crate::secrets::Secrets,
    pub reviews: &'static Reviews,
    pub capabilities: &'static Capabilities,
    pub transcripts: &'static Transcripts,
    pub outboxes: &'static Outboxes,
    pub terminals: &'static Terminals,
    pub checks: &'static Checks,
    pub git: &'static Git,
    pub worktrees: &'static Worktrees,
    pub finisher: &'static Finisher,
    pub suggestions: &'static Suggestions,
    pub session_list: &'static SessionList,
    pub host_tools: &'static HostTools,
    pub builtin: &'static BuiltinAgent,
    pub editors: &'static Editors,
    pub applications: &'static Applications,
    pub preferences: &'static Preferences,
    pub workflows: &'static Workflows,
    pub doctor: &'static Diagnostics,
}

/// Services last as long as the process, so any thread may borrow one.
fn leak<T>(service: T) -> &'static T {
    Box::leak(Box::new(service))
}

impl Engine {
    // One line for each service, each after those that it needs.
    #[rustfmt::skip]
    pub fn open(home: Home) -> Result<&'static Self> {
        let key_place = if home.portable { KeyPlace::File } else { KeyPlace::Keychain };
        let store = leak(Arc::new(Store::open(&home.state, key_place)?));
        // A full disk must not keep the engine from starting.
        let _ = store.unload_everywhere("The task ended: Belay's engine stopped.");
        let (home, events, claims) = (leak(home), leak(Events::default()), leak(Claims::default()));
        let agents = leak(Agents::new(home.profiles_folder(), home.state.clone(), || events.send(Event::Agents)));

        let sessions = leak(Sessions::new(home, store, events, claims));
        let projects = leak(Projects::new(store, events, sessions));
        let sandboxes = leak(Sandboxes::new(home, agents, sessions));
        let secrets = leak(Secrets::new(home, store, agents, sessions, projects));
        let reviews = leak(Reviews::new(store, events, sessions, secrets));
        let capabilities = leak(Capabilities::new(home, store, events, agents, sessions, projects, secrets));
        let transcripts = leak(Transcripts::new(store, events, sessions, secrets, reviews, capabilities));
        let outboxes = leak(Outboxes::new(store, events, agents, sessions, secrets, capabilities, transcripts));
        let terminals = leak(Terminals::new(home, store, events, agents, sessions, sandboxes, secrets, capabilities, transcripts, outboxes));
        let checks = leak(Checks::new(store, events, agents, sessions, projects, sandboxes, secrets));
        let maintenance = leak(Maintenance::new(home, store, events, sessions));
        let lifecycle = leak(Lifecycle::new(store, events, claims, sessions, terminals, checks, maintenance));
        let git = leak(Git::new(store, events, agents, claims, sessions, projects, secrets));
        let worktrees = leak(Worktrees::new(home, store, events, sessions, projects, terminals, lifecycle, git));
        let finisher = leak(Finisher::new(store, events, sessions, terminals, lifecycle, git, worktrees));
        let session_list = leak(SessionList::new(store, claims, sessions, projects, terminals, checks, worktrees, finisher));
        let suggestions = leak(Suggestions::new(store, events, sessions, secrets, terminals));
        let host_tools = leak(HostTools::new(store, events, agents, sessions, secrets, reviews, capabilities, outboxes, terminals, suggestions));
        let builtin = leak(BuiltinAgent::new(home, store, events, agents, sessions, secrets, capabilities, transcripts, terminals));
        let applications = leak(Applications::new(home, agents, reviews));
        let editors = leak(Editors::new(home, agents, sessions, terminals));
        let preferences = leak(Preferences::new(home, events));
        let workflows = leak(Workflows::new(store, preferences, terminals, checks, lifecycle, worktrees, finisher));
        let doctor = leak(Diagnostics::new(home, store, agents, sessions, secrets));
        Ok(leak(Self {
            home, store, events, agents, claims, sessions, projects, sandboxes, reviews, capabilities,
            transcripts, outboxes, terminals, checks, maintenance, lifecycle, git, worktrees, finisher, session_list,
            suggestions, host_tools, builtin, editors, applications, preferences, workflows, doctor,
            #[cfg(test)] secrets,
        }))
    }

    /// Starts what runs with no client asking. It needs the async runtime.
    pub async fn start(&self) {
        self.terminals.sweep_scratch_copies();
        self.checks.follow_turns();
        self.reviews.follow_turns();
        self.terminals.wake_deliveries_on_events();
        if let Err(cause) = self.terminals.listen_for_hooks() {
            // Agents then run as they do with no hooks.
            tracing::warn!("cannot listen for hooks: {cause}");
        }
        if let Err(cause) = mcp::listen(self.host_tools).await {
            tracing::warn!("cannot serve the host tools: {cause}");
        }
    }

    /// Unless forced, it is refused while stopping would end something.
    pub fn request_stop(&self, force: bool) -> Result<()> {
        let busy = |message: &str, hint| Err(failure(ErrorCode::Busy, message, hint));
        let hint = "Stop them first, or end them with --force.";
        match self.terminals.live_count() {
            _ if force => {}
            _ if self.finisher.is_busy() => {
                return busy(
                    "A session is being finished.",
                    "Wait for it, or end it with --force.",
                );
            }
            0 => {}
            1 => return busy("1 terminal is still running.", hint),
            live => return busy(&format!("{live} terminals are still running."), hint),
        }
        self.events.send_stop();
        Ok(())
    }

    /// Ends what is running, so that the process can exit.
    pub fn shut_down(&self) {
        self.claims.cancel(None);
        self.finisher.cancel_all();
        self.terminals.stop_where(|_| true);
        self.checks.stop_where(|_| true);
        // That has ended the terminals' turns.
        self.reviews.run_due_reverts();
    }
}
