//! Decides which capabilities go with one message, and which are unloaded to make room.

use std::collections::HashSet;

use belay_capabilities::budget::{Budget, cost};
use belay_capabilities::{Candidate, Catalogue, Entry, Matching};
use belay_guard::{Outgoing, Redactor};
use belay_ids::{LoadId, SessionId, TerminalId};
use belay_protocol::capabilities::{ContextChoices, ContextPart, ContextPartStatus};
use belay_protocol::terminals::Launch;
use belay_store::SessionRow;
use belay_store::capabilities::{LoadRow, NewLoad};

use super::Capabilities;
use crate::failure::Result;
use crate::messages::prompt::{SKILLS, without_attachments};
use crate::messages::text::{is_command, plain};

/// In a profile's `skill_folders`, for an agent that asks Belay itself.
const EVERYTHING: &str = "*";

pub struct Request<'a> {
    pub catalogue: &'a Catalogue,
    pub matching: &'a Matching<'a>,
    pub choices: &'a ContextChoices,
    /// The skill folders that the agent reads for itself.
    pub own_folders: &'a [String],
    pub held: &'a [LoadRow],
}

/// Nothing counts as loaded until this is recorded.
#[derive(Default)]
pub struct CapabilitySelection {
    pub parts: Vec<ContextPart>,
    pub loads: Vec<NewLoad>,
    pub unloads: Vec<(LoadId, String)>,
}

/// Each once, and after them the tools that the skills need.
pub fn with_tools<'a>(catalogue: &'a Catalogue, mut all: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
    let tools: Vec<_> = all.iter().flat_map(|it| catalogue.tools_of(it.entry)).collect();
    all.extend(tools);
    let mut seen = HashSet::new();
    all.retain(|it| seen.insert(it.entry.about.id.as_str()));
    all
}

impl Capabilities {
    /// Packs what the user added and what the message names, in that order.
    pub fn pack(&self, request: &Request, budget: &mut Budget) -> CapabilitySelection {
        let Request { catalogue, matching, choices, .. } = request;
        let adds_agent = choices.added.iter().any(|id| id.starts_with("agent:"));
        let agents = if adds_agent { self.agent_entries(None, false) } else { Vec::new() };
        let added = choices.added.iter().filter_map(|id| {
            let entry =
                catalogue.get(id).or_else(|| agents.iter().find(|it| it.about.id == *id))?;
            Some(Candidate { entry, reason: "You added it to the message.".into() })
        });
        let (removed, kept): (Vec<_>, Vec<_>) =
            added.chain(matching.matches()).partition(|it| request.is_removed(it.entry));
        let mut selection =
            request.pack(with_tools(catalogue, kept), budget, self.context_budget());
        selection
            .parts
            .extend(removed.into_iter().map(|it| part(it, ContextPartStatus::Removed, 0, None)));
        selection
    }

    /// Adds what a prompt names to it, for an agent that takes its first one as an argument.
    pub fn pack_launch(
        &self,
        session: &SessionRow,
        launch: &mut Launch,
    ) -> Option<CapabilitySelection> {
        let Launch::Agent { name, prompt: Some(prompt), .. } = launch else { return None };
        let is_prompt = self.agents.takes_prompt(name, prompt) && !is_command(prompt);
        let cached = is_prompt.then(|| self.catalogue(Some(&session.folder), true))?.ok()?;
        let request = Request {
            catalogue: &cached.catalogue,
            matching: &cached.catalogue.compare(without_attachments(prompt)),
            choices: &ContextChoices::default(),
            own_folders: &self.agents.skill_folders(Some(name), &[]),
            held: &[],
        };
        let selection = self.pack(&request, &mut Budget { left: self.context_budget() });
        let attached = selection.text(|| self.secrets.redactor(session.id)).ok()?;
        let packed = String::from(Outgoing::paragraphs([Outgoing::verbatim(prompt), attached]));
        let fits = !selection.loads.is_empty() && self.agents.takes_prompt(name, &packed);
        fits.then(|| *prompt = packed).map(|()| selection)
    }
}

impl Request<'_> {
    /// `budget` is the message's, and `limit` bounds all that the agent holds.
    pub(super) fn pack(
        &self,
        wanted: Vec<Candidate>,
        budget: &mut Budget,
        limit: usize,
    ) -> CapabilitySelection {
        let is_wanted =
            |row: &&LoadRow| wanted.iter().any(|it| it.entry.about.id == row.load.capability);
        let (staying, others): (Vec<_>, Vec<_>) = self.held.iter().partition(is_wanted);
        let tokens = |rows: &[&LoadRow]| rows.iter().map(|it| it.load.tokens as usize).sum();
        let mut free = limit.saturating_sub(tokens(&staying));
        let mut room = Budget { left: budget.left.saturating_sub(cost(SKILLS)) };
        let mut selection = CapabilitySelection::default();
        for candidate in wanted {
            let held = staying.iter().find(|row| row.load.capability == candidate.entry.about.id);
            let freed = held.map_or(0, |row| row.load.tokens as usize);
            let sent = held.map(|row| row.load.text.as_str());
            let (status, text, note) =
                self.choose(candidate.entry, sent, room.left.min(free + freed));
            if room.take(&text) && !text.is_empty() {
                free = free + freed - cost(&text);
                let replaced = |row: &&LoadRow| (row.id, "Its text was sent anew.".into());
                selection.unloads.extend(held.map(replaced));
                let (about, reason) = (&candidate.entry.about, candidate.reason.clone());
                let (capability, name) = (about.id.clone(), about.name.clone());
                let tokens = cost(&text) as u32;
                selection.loads.push(NewLoad {
                    capability,
                    name,
                    text: text.clone(),
                    tokens,
                    reason,
                });
            }
            selection.parts.push(part(candidate, status, cost(&text), note));
        }
        if !selection.loads.is_empty() {
            *budget = room;
        }
        selection.unloads.extend(self.least_relevant(others, free, limit));
        selection
    }

    /// The text to send, if any, and why it is not the whole.
    fn choose(
        &self,
        entry: &Entry,
        sent: Option<&str>,
        room: usize,
    ) -> (ContextPartStatus, String, Option<String>) {
        let nothing = |status, note: &str| (status, String::new(), Some(note.into()));
        if self.is_removed(entry) {
            return (ContextPartStatus::Removed, String::new(), None);
        }
        let reads = |it: &String| it == EVERYTHING || entry.found_in.contains(it);
        let loads_itself = self.own_folders.iter().any(|it| entry.found_in.contains(it));
        if !entry.is_approved() && !loads_itself {
            return nothing(
                ContextPartStatus::LeftOut,
                "It came with the project, and you have not approved it.",
            );
        }
        let forms = if !self.own_folders.iter().any(reads) {
            let whole = match entry.text() {
                Ok(whole) => plain(&whole),
                Err(error) => return nothing(ContextPartStatus::LeftOut, &error),
            };
            let why = format!(
                "Its {} tokens do not fit, so the agent is told where it is.",
                cost(&whole)
            );
            vec![(whole, None), (plain(&entry.pointer()), Some(why))]
        } else if self.choices.added.contains(&entry.about.id) {
            let why = "The agent loads it for itself, so it is only named.";
            vec![(format!("Load {} yourself.", entry.about.name), Some(why.into()))]
        } else {
            return nothing(ContextPartStatus::Known, "The agent loads it for itself.");
        };
        match forms.into_iter().find(|(text, _)| sent == Some(text) || cost(text) <= room) {
            Some((text, _)) if sent == Some(&text) => {
                nothing(ContextPartStatus::Known, "The agent has it already.")
            }
            Some((text, None)) => (ContextPartStatus::Whole, text, None),
            Some((text, why)) => (ContextPartStatus::Shortened, text, why),
            None => nothing(ContextPartStatus::LeftOut, "The budget has no room for it."),
        }
    }

    /// Those of `rows` that must go for the rest to fit in `free`. Of equals, the oldest goes.
    fn least_relevant(
        &self,
        mut rows: Vec<&LoadRow>,
        free: usize,
        limit: usize,
    ) -> Vec<(LoadId, String)> {
        let relevance = |row: &LoadRow| self.matching.relevance(&row.load.capability);
        rows.sort_by(|a, b| relevance(b).total_cmp(&relevance(a)).then(b.id.cmp(&a.id)));
        let mut room = Budget { left: free };
        let reason =
            format!("It was the least relevant when the budget of {limit} tokens ran out.");
        let over = rows.into_iter().skip_while(|row| room.take(&row.load.text));
        over.map(|row| (row.id, reason.clone())).collect()
    }

    fn is_removed(&self, entry: &Entry) -> bool {
        self.choices.removed.contains(&entry.about.id)
    }
}

impl CapabilitySelection {
    /// A message with nothing attached needs no redactor, and goes even while there is none.
    pub fn text(&self, redactor: impl FnOnce() -> Result<Redactor>) -> Result<Outgoing> {
        if self.loads.is_empty() {
            return Ok(Outgoing::default());
        }
        let redactor = redactor()?;
        let texts = self.loads.iter().map(|load| redactor.redact(&load.text));
        Ok(Outgoing::paragraphs([SKILLS.into()].into_iter().chain(texts)))
    }

    pub fn record(
        &self,
        capabilities: &Capabilities,
        session: SessionId,
        terminal: Option<TerminalId>,
    ) -> Result<()> {
        if !self.loads.is_empty() || !self.unloads.is_empty() {
            capabilities.store.record_loads(session, terminal, &self.loads, &self.unloads)?;
            capabilities.announce(Some(session));
        }
        Ok(())
    }
}

fn part(
    Candidate { entry, reason }: Candidate,
    status: ContextPartStatus,
    tokens: usize,
    note: Option<String>,
) -> ContextPart {
    let (id, name) = (entry.about.id.clone(), entry.about.name.clone());
    let needs_approval = status == ContextPartStatus::LeftOut && !entry.is_approved();
    ContextPart { id, name, reason, tokens: tokens as u32, status, note, needs_approval }
}
