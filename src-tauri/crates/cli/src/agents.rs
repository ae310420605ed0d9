use belay_protocol::agents::{AddAgent, Agent, AgentStatus, ListAgents};
use belay_protocol::{OsText, Result};
use console::Style;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, safe, safe_name, table, warn, word};
use crate::selection::absolute;

pub fn list(out: Output) -> Result<()> {
    let list = connect()?.call(&ListAgents { path: own_path(), wait: true, refresh: false })?;
    list.problems.iter().for_each(|problem| warn(problem));
    out.show(&list.agents.iter().map(value).collect::<Value>(), || {
        table(list.agents.iter().map(row))
    })
}

pub fn add(out: Output, command: String) -> Result<()> {
    let agent = connect()?
        .call(&AddAgent { command: with_absolute_program(command)?, path: own_path() })?;
    out.show(&value(&agent), || {
        format!("{}Start it with `belay start {}`.\n", table([row(&agent)]), safe(&agent.name))
    })
}

/// Makes a relative program path absolute, since the engine does not know the current folder.
fn with_absolute_program(command: String) -> Result<String> {
    // A path may hold spaces without being quoted.
    let whole = absolute(command.as_ref())?;
    if command.contains('/') && whole.exists() {
        return Ok(whole.display().to_string());
    }
    let mut words = shell_words::split(&command).unwrap_or_default();
    match words.first_mut() {
        Some(program) if program.contains('/') && !program.starts_with("~/") => {
            *program = absolute(program.as_ref())?.display().to_string();
            Ok(shell_words::join(words))
        }
        _ => Ok(command),
    }
}

fn own_path() -> Option<OsText> {
    std::env::var_os("PATH").map(Into::into)
}

fn value(agent: &Agent) -> Value {
    json!({
        "name": agent.name,
        "path": agent.path.as_ref().map(OsText::to_string),
        "version": agent.version,
        "status": agent.status,
        "reason": agent.reason,
        "install": agent.install,
        "subcommands": agent.subcommands,
        "risks": agent.risks,
    })
}

fn row(agent: &Agent) -> [String; 4] {
    let colour = match agent.status {
        AgentStatus::Available => Style::new().green(),
        AgentStatus::Conditional => Style::new().yellow(),
        AgentStatus::Unavailable => Style::new().dim(),
    };
    let detail = match (&agent.path, &agent.install, &agent.reason) {
        (None, Some(install), _) => dim(format_args!("install: {}", safe(install))),
        (_, _, Some(reason)) => safe(reason),
        (path, ..) => path.as_ref().map(safe_name).unwrap_or_default(),
    };
    let version = safe(agent.version.as_deref().unwrap_or_default());
    [safe(&agent.name), colour.apply_to(word(agent.status)).to_string(), version, detail]
}
