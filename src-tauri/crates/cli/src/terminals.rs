use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::IsTerminal;

use belay_ids::{LoadId, TerminalId};
use belay_protocol::capabilities::{
    CapabilityLoad, ContextChoices, ContextPartStatus, GetContext, PreviewMessage,
};
use belay_protocol::sessions::Session;
use belay_protocol::terminals::{
    Activity, AskSecondOpinion, Launch, ReadTerminal, ResumeTerminal, SendMessage, StartTerminal,
    StopTerminal, Terminal,
};
use belay_protocol::{Client, Error, OsText, Result};
use belay_terminal::UMASK_VARIABLE;
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use crate::attach::own_size;
use crate::capabilities::APPROVAL_HINT;
use crate::output::{Output, names, note, safe, safe_lines, table_with_headings, word};
use crate::selection::{Selected, current_folder};

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).multiple(true)))]
pub struct Start {
    /// A name from `belay agents`, or `shell`
    #[arg(group = "what")]
    pub agent: Option<String>,
    /// The agent's first message
    #[arg(long, requires = "agent", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Allow writes only inside the workspace, and hide your credentials
    #[arg(long)]
    pub sandbox: bool,
    /// Extra arguments for the agent or, with no agent, any command to run
    #[arg(group = "what", last = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}

pub fn start(
    out: Output,
    mut selected: Selected,
    Start { agent, prompt, sandbox, command }: Start,
) -> Result<()> {
    let first = prompt.clone();
    let launch = match agent {
        None => Launch::Command { argv: command.into_iter().map(Into::into).collect() },
        Some(name) if name != "shell" => {
            let Some(words) = command.iter().map(|word| word.to_str()).collect::<Option<Vec<_>>>()
            else {
                let hint = "Use `belay start -- COMMAND` instead.";
                return Err(Error::invalid("An agent's arguments must be UTF-8.", hint));
            };
            let arguments = (!words.is_empty()).then(|| shell_words::join(words));
            Launch::Agent { name, prompt, arguments }
        }
        Some(_) if prompt.is_none() && command.is_empty() => Launch::Shell,
        Some(_) => {
            let hint = "Start it, then use `belay send`.";
            return Err(Error::invalid("A shell takes no --prompt and no arguments.", hint));
        }
    };
    let workspace = selected.session.workspace.as_path();
    let folder = current_folder().ok().filter(|here| here.starts_with(workspace)).map(Into::into);
    let request = StartTerminal {
        session: selected.id(),
        launch,
        env: own_env(),
        folder,
        size: own_size(),
        sandbox: Some(sandbox),
    };
    let terminal = selected.client.call(&request)?;
    let attached =
        first.map(|text| attached(&mut selected.client, &terminal, &text, LoadId::default()));
    announce(out, "Started", terminal, &attached.unwrap_or_default())
}

#[derive(Args)]
pub struct Opinion {
    /// A name from `belay agents`
    agent: String,
    /// What it should look for
    #[arg(long, allow_hyphen_values = true)]
    prompt: Option<String>,
}

pub fn opinion(
    out: Output,
    mut selected: Selected,
    Opinion { agent, prompt }: Opinion,
) -> Result<()> {
    let (session, env, size) = (selected.id(), own_env(), own_size());
    let request = AskSecondOpinion { session, agent, request: prompt, env, size };
    announce(out, "Started", selected.client.call(&request)?, &[])
}

pub fn resume(out: Output, (mut client, terminal): (Client, Terminal)) -> Result<()> {
    let request = ResumeTerminal { terminal: terminal.id, env: own_env(), size: own_size() };
    announce(out, "Resumed", client.call(&request)?, &[])
}

/// This process's environment, plus its umask, which a terminal would otherwise inherit from the engine.
pub fn own_env() -> Option<Vec<(OsText, OsText)>> {
    let mask = rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
    rustix::process::umask(mask);
    let own = std::env::vars_os().filter(|(name, _)| name != UMASK_VARIABLE);
    let all = own.chain([(UMASK_VARIABLE.into(), format!("{:o}", mask.bits()).into())]);
    Some(all.map(|(name, value)| (name.into(), value.into())).collect())
}

fn announce(
    out: Output,
    verb: &str,
    Terminal { id, title, notice, .. }: Terminal,
    attached: &[String],
) -> Result<()> {
    notice.inspect(|notice| note(format_args!("note: {}", safe(notice))));
    out.show(&terminal_json(id, attached), || {
        let (title, with) = (safe(&title), attached_suffix(attached));
        format!("{verb} {title}{with}. Join it with `belay attach -t {id}`.\n")
    })
}

/// The names of the skills and tools that went with a message or are about to, given the id of the last load before
/// it. It tells of those that were left out for want of approval.
fn attached(
    client: &mut Client,
    terminal: &Terminal,
    text: &str,
    last_load: LoadId,
) -> Vec<String> {
    let (choices, parts_only) = (ContextChoices::default(), Some(true));
    let preview = PreviewMessage { terminal: terminal.id, text: text.into(), choices, parts_only };
    let mut parts = client.call(&preview).map(|it| it.parts).unwrap_or_default();
    // The others are comments and notes, which a script does not send.
    parts.retain(|part| part.id.contains(':'));
    let unapproved: Vec<_> =
        parts.iter().filter(|it| it.needs_approval).map(|it| safe(&it.name)).collect();
    if !unapproved.is_empty() {
        note(format_args!("note: not attached: {}. {APPROVAL_HINT}", unapproved.join(", ")));
    }
    let coming = parts
        .into_iter()
        .filter(|it| matches!(it.status, ContextPartStatus::Whole | ContextPartStatus::Shortened));
    let gone = loads(client, terminal).into_iter().filter(|it| it.id > last_load);
    let names: BTreeSet<_> = gone.map(|it| it.name).chain(coming.map(|it| it.name)).collect();
    names.into_iter().collect()
}

fn loads(client: &mut Client, terminal: &Terminal) -> Vec<CapabilityLoad> {
    let context = client.call(&GetContext { session: terminal.session });
    let mut loads = context.map(|it| it.loads).unwrap_or_default();
    loads.retain(|load| load.terminal.as_ref() == Some(&terminal.id));
    loads
}

fn terminal_json(terminal: TerminalId, attached: &[String]) -> Value {
    match attached {
        [] => json!({ "terminal": terminal }),
        _ => json!({ "terminal": terminal, "attached": attached }),
    }
}

fn attached_suffix(attached: &[String]) -> String {
    if attached.is_empty() {
        String::new()
    } else {
        format!(", with {} attached", safe(&attached.join(", ")))
    }
}

pub fn list(out: Output, Session { terminals, .. }: &Session) -> Result<()> {
    let command = |terminal: &Terminal| shell_words::join(names(&terminal.command));
    let value = |it: &Terminal| json!({ "terminal": it.id, "command": command(it), "activity": it.activity, "exit": it.exit });
    let row = |terminal: &Terminal| {
        let state = match terminal.exit {
            Some(status) if terminal.activity == Activity::Exited => format!("exited {status}"),
            _ => word(terminal.activity),
        };
        [terminal.id.to_string(), state, safe(&command(terminal))]
    };
    for Terminal { id, notice, .. } in terminals {
        if let Some(notice) = notice {
            note(format_args!("note: terminal {id}: {}", safe(notice)));
        }
    }
    out.show(&terminals.iter().map(value).collect::<Vec<_>>(), || {
        if terminals.is_empty() {
            return "No terminals yet. Open one with `belay start AGENT`.\n".into();
        }
        table_with_headings(["TERMINAL", "ACTIVITY", "COMMAND"], terminals.iter().map(row))
    })
}

pub fn read(out: Output, (mut client, Terminal { id, .. }): (Client, Terminal)) -> Result<()> {
    let text = client.call(&ReadTerminal { terminal: id })?;
    out.show(&json!({ "terminal": id, "text": text }), || safe_lines(&text))
}

pub fn send(out: Output, (mut client, terminal): (Client, Terminal), text: String) -> Result<()> {
    if matches!(terminal.activity, Activity::Working | Activity::NeedsYou)
        && std::io::stderr().is_terminal()
    {
        note(format_args!(
            "Waiting until {} is ready. Ctrl+C withdraws the message.",
            safe(&terminal.title)
        ));
    }
    let last_load =
        loads(&mut client, &terminal).iter().map(|load| load.id).max().unwrap_or_default();
    client.call(&SendMessage { terminal: terminal.id, text: text.clone(), submit: true })?;
    let attached = terminal.has_agent.then(|| attached(&mut client, &terminal, &text, last_load));
    let attached = attached.unwrap_or_default();
    out.show(&terminal_json(terminal.id, &attached), || {
        format!("Sent to {}{}.\n", safe(&terminal.title), attached_suffix(&attached))
    })
}

pub fn stop(out: Output, (mut client, terminal): (Client, Terminal)) -> Result<()> {
    client.call(&StopTerminal { terminal: terminal.id })?;
    out.show(&json!({ "terminal": terminal.id }), || {
        format!("Stopped {}.\n", safe(&terminal.title))
    })
}
