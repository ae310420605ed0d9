//! Skills and tools: what there is, what a text calls for, and what each agent has been given.

mod cache;
mod on_demand;
mod programs;
mod ranking;
mod selection;

use std::path::Path;

use belay_agents::Agents;
use belay_capabilities::embeddings::Embeddings;
use belay_ids::{SessionId, TerminalId};
use belay_protocol::capabilities::*;
use belay_protocol::{ErrorCode, Event, Home, OsText};
use belay_store::Store;
use belay_store::capabilities::LoadRow;
use derive_new::new;
use parking_lot::Mutex;

pub use self::ranking::{Requester, SUGGESTED};
pub use self::selection::{CapabilitySelection, Request};
use crate::events::Events;
use crate::failure::{Failure, Result, failure};
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::sessions::projects::Projects;

#[derive(new)]
pub struct Capabilities {
    home: &'static Home,
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    projects: &'static Projects,
    secrets: &'static Secrets,
    #[new(default)]
    cache: cache::Cache,
    #[new(default)]
    embeddings: Embeddings,
    /// Held while an agent's own request is answered, so that two at once load nothing twice.
    #[new(default)]
    loading: Mutex<()>,
}

impl Capabilities {
    pub fn context_budget(&self) -> usize {
        belay_settings::load(self.home).budget_tokens as usize
    }

    /// For the end of an agent's task. `terminal` is absent for a command that a client runs.
    pub fn unload(&self, session: SessionId, terminal: Option<TerminalId>, reason: &str) {
        let unload = || {
            let held = self.store.current_loads(session, terminal)?;
            let unloads = held.iter().map(|row| (row.id, reason.into())).collect();
            CapabilitySelection { unloads, ..CapabilitySelection::default() }
                .record(self, session, terminal)
        };
        if let Err(Failure(error)) = unload() {
            tracing::warn!("cannot record an unload: {error}");
        }
    }

    fn announce(&self, session: Option<SessionId>) {
        self.events.send(Event::Capabilities { session });
    }

    pub fn list(&self, call: ListCapabilities) -> Result<Catalogue> {
        let ListCapabilities { folder, path, wait } = call;
        let cached = self.catalogue(folder.as_ref().map(OsText::as_path), true)?;
        let entries = cached.catalogue.entries.iter().cloned();
        let entries = entries.chain(self.agent_entries(path.clone(), wait));
        let mut capabilities: Vec<_> = entries.map(|entry| entry.about).collect();
        self.note_missing(&mut capabilities, path.as_ref());
        let show = |folder: &Path| folder.display().to_string();
        Ok(Catalogue {
            capabilities,
            folders: cached.folders.iter().map(|folder| show(&folder.path)).collect(),
            problems: cached.listing.problems.clone(),
        })
    }

    pub fn find(&self, call: MatchCapabilities) -> Result<CapabilityMatches> {
        let MatchCapabilities { folder, text, path, wait } = call;
        let cached = self.catalogue(Some(folder.as_path()), wait)?;
        let matching = cached.catalogue.compare(&text);
        let matches = selection::with_tools(&cached.catalogue, matching.matches());
        let (suggestions, problem) = self.rank(
            Requester::Folder(folder.as_path()),
            &cached.catalogue,
            &matching,
            &text,
            wait,
            SUGGESTED,
        );
        let skills: Vec<_> = matches.iter().map(|it| it.entry.about.id.as_str()).collect();
        let programs = self.named_programs(&cached.catalogue, &text, &skills, path.as_ref())?;
        let matches = matches.into_iter().map(Into::into).collect();
        Ok(CapabilityMatches { matches, suggestions, programs, problem })
    }

    pub fn change(&self, change: ChangeCapabilities) -> Result<()> {
        match change {
            ChangeCapabilities::Probe { name, path } => self.probe(&name, path.as_ref())?,
            ChangeCapabilities::Dismiss { name } => self.store.keep_probe(&name, None)?,
            ChangeCapabilities::Approve { folder, digests } => {
                self.approve(folder.as_path(), &digests)?
            }
            ChangeCapabilities::Unload { session, load } => {
                let unloads = vec![(load, "You unloaded it.".into())];
                let session = self.sessions.get(session)?.id;
                return CapabilitySelection { unloads, ..CapabilitySelection::default() }
                    .record(self, session, None);
            }
        }
        self.cache.lock().clear();
        self.announce(None);
        Ok(())
    }

    /// An approval names the text that was shown, so one for a file that has changed since is refused.
    fn approve(&self, folder: &Path, digests: &[String]) -> Result<()> {
        let cached = self.catalogue(Some(folder), true)?;
        let waiting = cached.catalogue.entries.iter().filter_map(|entry| {
            let digest =
                &entry.about.unapproved.as_ref().filter(|it| digests.contains(&it.digest))?.digest;
            Some((self.projects.main_checkout(entry.project.as_ref()?), digest.as_str()))
        });
        let waiting: Vec<_> = waiting.collect();
        if !digests.iter().all(|digest| waiting.iter().any(|(_, it)| it == digest)) {
            let message = "A skill has been changed or approved since it was shown.";
            return Err(failure(ErrorCode::Stale, message, "Look at it again."));
        }
        Ok(self.store.approve_skills(&waiting)?)
    }

    pub fn context(&self, GetContext { session }: GetContext) -> Result<Context> {
        let describe = |LoadRow { id, terminal, at, unloaded, load }| CapabilityLoad {
            id,
            capability: load.capability,
            name: load.name,
            terminal,
            tokens: load.tokens,
            loaded: TraceEntry { at, reason: load.reason },
            unloaded: unloaded.map(|(at, reason)| TraceEntry { at, reason }),
        };
        let trace = self.store.capability_trace(self.sessions.get(session)?.id)?;
        let loads = trace.into_iter().map(describe).collect();
        Ok(Context { loads, budget: self.context_budget() as u32 })
    }
}
