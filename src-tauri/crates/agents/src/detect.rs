//! Joins profiles, the search and the probes into the list of agents.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use belay_protocol::agents::{Agent, AgentList, AgentStatus, ListAgents};
use belay_protocol::{OsText, builtin};

use crate::cache::Entry;
use crate::locate::{self, Located};
use crate::login::Login;
use crate::probe::{Probe, ProbeFailure, ProbeResult};
use crate::profile::Profile;
use crate::{Agents, help, with_path};

/// One agent, whose probe may still be running.
pub(crate) struct Detection {
    profile: Profile,
    command: PathBuf,
    located: Option<Located>,
    probe: Option<(Arc<Entry>, Probe)>,
    note: Option<String>,
}

impl Agents {
    /// Every profile, installed or not, sorted by name.
    pub fn list(&self, request: &ListAgents) -> AgentList {
        if request.refresh {
            *self.0.login.lock() = Arc::default();
            self.0.cache.clear();
        }
        let mut profiles = self.profiles();
        if !request.wait && self.0.login.lock().get().is_none() {
            let request = ListAgents { refresh: false, ..request.clone() };
            self.in_background(move |agents| {
                agents.login();
                agents.list(&request);
            });
            let agents = profiles.known.iter().map(unchecked).collect();
            return AgentList { agents, problems: profiles.problems };
        }
        let login = self.login();
        let caller_path = request.path.as_ref().map(OsText::as_os_str).unwrap_or_default();
        let detect = |profile| self.detect(profile, caller_path, &login);
        let detections: Vec<_> = profiles.known.into_iter().map(detect).collect();
        if request.wait {
            detections.iter().for_each(|detection| self.finish(detection));
        }
        profiles.problems.extend(login.problem);
        let agents = detections.iter().map(Detection::describe).collect();
        AgentList { agents, problems: profiles.problems }
    }

    /// Finds the agent, and starts its probe unless the cache has it.
    pub(crate) fn detect(&self, profile: Profile, caller_path: &OsStr, login: &Login) -> Detection {
        let command = locate::expand_home(&profile.command, &login.env);
        let located = locate::locate(&command, &profile.needs, caller_path, || login.path());
        let runnable = located.as_ref().filter(|located| located.missing_interpreter().is_none());
        // Belay has nothing to learn from running itself.
        let probe = runnable.filter(|_| profile.name != builtin::PROFILE).map(|located| {
            let probe = Probe {
                program: located.program.clone(),
                args: profile.args.clone(),
                env: with_path(&login.env, &located.path),
                time_limit: self.0.host.time_limit,
            };
            let (entry, is_new) = self.0.cache.entry(located, &profile.args);
            if is_new {
                let (entry, probe) = (Arc::clone(&entry), probe.clone());
                self.in_background(move |agents| agents.0.cache.finish(&entry, &probe));
            }
            (entry, probe)
        });
        Detection { note: self.hook_note(&profile), profile, command, located, probe }
    }

    pub(crate) fn finish(&self, detection: &Detection) {
        if let Some((entry, probe)) = &detection.probe {
            self.0.cache.finish(entry, probe);
        }
    }

    fn in_background(&self, work: impl FnOnce(&Agents) + Send + 'static) {
        let agents = self.clone();
        // With no thread to be had, the work is left to the next caller that waits.
        let _ = std::thread::Builder::new().name("agent-probe".into()).spawn(move || {
            work(&agents);
            (agents.0.on_change)();
        });
    }
}

impl Detection {
    pub(crate) fn describe(&self) -> Agent {
        let mut agent =
            Agent { checking: false, note: self.note.clone(), ..unchecked(&self.profile) };
        let Some(located) = &self.located else {
            return Agent { reason: Some(locate::why_not_found(&self.command)), ..agent };
        };
        agent.path = Some(located.program.as_path().into());
        agent.missing.extend(located.missing_interpreter().map(String::from));
        agent.missing.extend(located.missing.iter().cloned());
        agent.missing.dedup();
        let findings = self.probe.as_ref().and_then(|(entry, _)| entry.findings());
        agent.checking = self.probe.is_some() && findings.is_none();
        (agent.status, agent.reason) = match self.objection(located, findings) {
            Some((status, reason)) => (status, Some(reason)),
            None => (AgentStatus::Available, None),
        };
        if let Some(findings) = findings.cloned() {
            agent.version = findings.version;
            agent.subcommands = findings.subcommands;
            agent.flags = findings.flags;
            agent.risks.extend(findings.risks);
        }
        agent.risks.sort();
        agent.risks.dedup();
        agent
    }

    /// The gravest reason why an installed agent is not simply available.
    fn objection(
        &self,
        located: &Located,
        findings: Option<&ProbeResult>,
    ) -> Option<(AgentStatus, String)> {
        use AgentStatus::{Conditional, Unavailable};
        if let Some(interpreter) = located.missing_interpreter() {
            return Some((Unavailable, needs(&self.profile.name, &[interpreter.into()])));
        }
        match findings.and_then(|findings| findings.trouble.clone()) {
            Some(ProbeFailure::CannotStart(reason)) => return Some((Unavailable, reason)),
            Some(ProbeFailure::Doubtful(reason)) => return Some((Conditional, reason)),
            None => {}
        }
        if !located.missing.is_empty() {
            return Some((Conditional, needs(&self.profile.name, &located.missing)));
        }
        let minimum = self.profile.min_version.as_ref()?;
        let reason = match &findings?.version {
            Some(version) if !help::is_older(version, minimum) => return None,
            Some(version) => format!("Version {version} is older than the minimum, {minimum}."),
            None => format!("It does not give its version, which should be {minimum} or later."),
        };
        Some((Conditional, reason))
    }
}

pub(crate) fn needs(name: &str, missing: &[String]) -> String {
    let verb = if missing.len() == 1 { "was" } else { "were" };
    format!("{name} needs {}, which {verb} not found.", missing.join(" and "))
}

fn unchecked(profile: &Profile) -> Agent {
    Agent {
        name: profile.name.clone(),
        title: profile.title.clone(),
        path: None,
        note: None,
        version: None,
        status: AgentStatus::Unavailable,
        checking: true,
        reason: None,
        install: profile.install.clone(),
        subcommands: Vec::new(),
        flags: Vec::new(),
        missing: Vec::new(),
        risks: profile.risks.clone(),
        custom: profile.custom,
    }
}
