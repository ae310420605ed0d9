//! The catalogue for an agent that asks for itself: over MCP, or as the built-in agent.

use belay_capabilities::Candidate;
use belay_capabilities::budget::Budget;
use belay_ids::{SessionId, TerminalId};
use belay_protocol::ErrorCode;
use belay_protocol::capabilities::{CapabilityMatch, ContextChoices, ContextPartStatus};

use super::{Capabilities, Request, Requester};
use crate::failure::{Result, failure};
use crate::messages::prompt::without_attachments;

/// How many entries answer a search, and a request with no words. Each costs the agent a line of context.
const FOUND: usize = 10;
const LISTED: usize = 50;

impl Capabilities {
    /// A list for a model to read. With no query it is the start of the catalogue.
    pub fn search(&self, session: SessionId, query: &str) -> Result<String> {
        let cached = self.catalogue_of(session, true)?;
        let (catalogue, agents) = (&cached.catalogue, self.agent_entries(None, false));
        let listed = |entry| CapabilityMatch::from(Candidate { entry, reason: String::new() });
        let (mut found, most): (Vec<_>, _) = if query.trim().is_empty() {
            let sound = catalogue.entries.iter().filter(|it| !it.is_broken());
            (sound.chain(&agents).map(listed).collect(), LISTED)
        } else {
            let matching = catalogue.compare(query);
            let named = matching.matches().into_iter().map(Into::into);
            let agents = agents
                .iter()
                .filter(|it| query.split_whitespace().any(|word| word == it.about.name));
            let (ranked, _) =
                self.rank(Requester::Session(session), catalogue, &matching, query, true, FOUND);
            (named.chain(agents.map(listed)).chain(ranked).collect(), FOUND)
        };
        found.retain(|it| {
            it.approved && !catalogue.get(&it.id).is_some_and(|entry| entry.is_manual)
        });
        let line = |it: &CapabilityMatch| format!("- {}: {:.300}", it.id, it.description);
        let mut lines: Vec<_> = found.iter().take(most).map(line).collect();
        lines.push(match found.len() {
            0 => "No skill or tool was found.".into(),
            all if all > most => format!("There are {} more. Ask with other words.", all - most),
            _ => "Load one by its name with load_capability.".into(),
        });
        Ok(lines.join("\n"))
    }

    /// Its text, or the reason that there is none to send. Nothing is probed for an agent.
    pub fn load(
        &self,
        session: SessionId,
        terminal: Option<TerminalId>,
        name: &str,
    ) -> Result<String> {
        let cached = self.catalogue_of(session, true)?;
        let catalogue = &cached.catalogue;
        let agent = || {
            let mut agents = self.agent_entries(None, true).into_iter();
            agents.find(|it| it.about.id == name || it.about.name == name)
        };
        let Some(entry) = catalogue.get(name).cloned().or_else(agent) else {
            let message = format!("The catalogue has nothing called {name:.200}.");
            let hint = "find_capabilities lists it. Only the user can add a program to it.";
            return Err(failure(ErrorCode::NotFound, message, hint));
        };
        if entry.is_manual {
            let message = format!("Only the user can load {}.", entry.about.name);
            return Err(failure(ErrorCode::Forbidden, message, "Ask them to add it to a message."));
        }
        if !entry.is_approved() {
            let message =
                format!("The user has not approved the project's skill {}.", entry.about.name);
            let hint = "Ask them to, with `belay capabilities approve`.";
            return Err(failure(ErrorCode::Forbidden, message, hint));
        }
        let _one_at_a_time = self.loading.lock();
        let summary = entry.summary();
        let request = Request {
            catalogue,
            matching: &catalogue.compare(&summary),
            choices: &ContextChoices::default(),
            own_folders: &[],
            held: &self.store.current_loads(session, terminal)?,
        };
        let wanted = vec![Candidate { entry: &entry, reason: "The agent asked for it.".into() }];
        let left = self.context_budget();
        let mut selection = request.pack(wanted, &mut Budget { left }, left);
        selection.record(self, session, terminal)?;
        let (name, path) = (&entry.about.name, &entry.about.path);
        match (selection.loads.pop(), selection.parts.pop()) {
            (Some(load), _) => Ok(load.text),
            (None, Some(part)) if part.status == ContextPartStatus::Known => {
                Ok(format!("You have been given {name} already. It is at {path}."))
            }
            (None, part) => {
                let cause = part.and_then(|part| part.note).unwrap_or_default();
                let message = format!("{name} cannot be loaded. {cause}");
                Err(failure(ErrorCode::Failed, message, format!("It is at {path}.")))
            }
        }
    }

    /// Loads what a message names, unloads what no longer fits, and gives the name and text of all that the agent then holds.
    pub fn load_for_task(
        &self,
        session: SessionId,
        terminal: Option<TerminalId>,
        task: &str,
    ) -> Result<Vec<(String, String)>> {
        let cached = self.catalogue_of(session, true)?;
        let _one_at_a_time = self.loading.lock();
        let request = Request {
            catalogue: &cached.catalogue,
            matching: &cached.catalogue.compare(without_attachments(task)),
            choices: &ContextChoices::default(),
            own_folders: &[],
            held: &self.store.current_loads(session, terminal)?,
        };
        let selection = self.pack(&request, &mut Budget { left: self.context_budget() });
        selection.record(self, session, terminal)?;
        let held = self.store.current_loads(session, terminal)?.into_iter();
        Ok(held.map(|row| (row.load.name, row.load.text)).collect())
    }
}
