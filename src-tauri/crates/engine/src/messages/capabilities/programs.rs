//! The catalogue's programs: the agents that were detected, and the tools that the user has had probed.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use belay_capabilities::{Catalogue, Entry, programs};
use belay_protocol::agents::{Agent, ListAgents, Risk};
use belay_protocol::capabilities::{Capability, CapabilityKind, NamedProgram, Permission};
use belay_protocol::{ErrorCode, OsText, builtin};
use serde::{Deserialize, Serialize};

use super::Capabilities;
use crate::failure::{Result, failure};

/// As many as fit in a row under the message box.
const OFFERED: usize = 3;

/// As the store keeps it. A program is run only at the user's word, so this is never renewed unasked.
#[derive(Serialize, Deserialize)]
struct Probed {
    path: OsText,
    modified: Option<SystemTime>,
    version: Option<String>,
    description: String,
    help: String,
    needs: Vec<String>,
    risks: Vec<Risk>,
    error: Option<String>,
}

impl Capabilities {
    pub fn probe(&self, name: &str, path: Option<&OsText>) -> Result<()> {
        if !programs::may_offer(name) {
            let message = format!("Belay does not probe {name:.200}.");
            let hint =
                "Give the bare name of a program that does no harm when it is asked for its help.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        let tool = self.agents.probe_tool(name, path)?;
        let redactor = self.secrets.redactor_for(None)?;
        let redact = |text: &str| String::from(redactor.redact(text));
        let probed = Probed {
            modified: modified(&tool.path),
            path: tool.path.into(),
            version: tool.version,
            description: redact(tool.opening.lines().next().unwrap_or_default()),
            help: redact(&programs::help_summary(&tool.opening, &tool.subcommands, &tool.flags)),
            needs: tool.interpreter.into_iter().collect(),
            risks: tool.risks,
            error: tool.error.map(|error| redact(&error)),
        };
        Ok(self.store.keep_probe(name, serde_json::to_string(&probed).ok().as_deref())?)
    }

    pub fn tool_entries(&self) -> Result<Vec<Entry>> {
        let entry = |(name, findings): (String, Option<String>)| {
            let probed: Probed = serde_json::from_str(&findings?).ok()?;
            let mut entry = Entry::new(CapabilityKind::Tool, &name, probed.path.as_path());
            let about = &mut entry.about;
            about.error = match modified(probed.path.as_path()) {
                None => Some(format!("{} is gone.", probed.path)),
                now if now != probed.modified => Some("It has changed since it was probed.".into()),
                _ => probed.error,
            };
            (about.version, about.description) = (probed.version, probed.description);
            (about.dependencies, about.permission) = (probed.needs, permission(&probed.risks));
            entry.help = probed.help;
            Some(entry)
        };
        Ok(self.store.probed_programs()?.into_iter().filter_map(entry).collect())
    }

    /// They load only when they are asked for: “Claude, fix this” is no call for its help text.
    pub fn agent_entries(&self, path: Option<OsText>, wait: bool) -> Vec<Entry> {
        let entry = |agent: Agent| {
            let mut entry = Entry::new(CapabilityKind::Agent, &agent.name, agent.path?.as_path());
            entry.help = programs::help_summary(&agent.title, &agent.subcommands, &agent.flags);
            let about = &mut entry.about;
            (about.description, about.version, about.error) =
                (agent.title, agent.version, agent.reason);
            about.dependencies = self.agents.needs(&agent.name, about.path.as_path());
            about.permission = permission(&agent.risks);
            Some(entry)
        };
        let list = self.agents.list(&ListAgents { path, wait, refresh: false });
        list.agents.into_iter().filter(|it| it.name != builtin::PROFILE).filter_map(entry).collect()
    }

    pub fn note_missing(&self, capabilities: &mut [Capability], path: Option<&OsText>) {
        let mut missing: BTreeSet<_> =
            capabilities.iter().flat_map(|it| it.dependencies.clone()).collect();
        if !missing.is_empty() {
            let find = self.agents.tool_finder(path);
            missing.retain(|name| find(name).is_none());
        }
        for it in capabilities {
            it.missing =
                it.dependencies.iter().filter(|it| missing.contains(*it)).cloned().collect();
        }
    }

    /// The programs on PATH that the text, or a skill with one of these ids, names. None of them is run.
    pub fn named_programs(
        &self,
        catalogue: &Catalogue,
        text: &str,
        skills: &[&str],
        path: Option<&OsText>,
    ) -> Result<Vec<NamedProgram>> {
        let skills = catalogue
            .entries
            .iter()
            .filter(|it| it.is_approved() && skills.contains(&it.about.id.as_str()));
        let needed = skills.flat_map(|Entry { about, .. }| {
            about.dependencies.iter().map(|name| (name.as_str(), Some(&about.name)))
        });
        let named = programs::candidates(text).into_iter().map(|name| (name, None));
        let mut settled: BTreeSet<_> =
            self.store.probed_programs()?.into_iter().map(|(name, _)| name).collect();
        let find = self.agents.tool_finder(path);
        let offer = |(name, skill): (&str, Option<&String>)| {
            let is_open = programs::may_offer(name) && settled.insert(name.into());
            let path = is_open.then(|| find(name))??;
            let reason = match skill {
                Some(skill) => format!("The skill {skill} needs it."),
                None => "The message names it.".into(),
            };
            let is_agent = self.agents.recognises(&[name.into()]);
            (!is_agent).then(|| NamedProgram { name: name.into(), path: path.into(), reason })
        };
        Ok(needed.chain(named).filter_map(offer).take(OFFERED).collect())
    }
}

fn permission(risks: &[Risk]) -> Permission {
    match risks.contains(&Risk::SkipPermissions) {
        true => Permission::Unattended,
        false => Permission::Commands,
    }
}

fn modified(program: &Path) -> Option<SystemTime> {
    program.metadata().ok()?.modified().ok()
}
