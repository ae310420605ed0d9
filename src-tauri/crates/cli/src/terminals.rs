use std::ffi::OsString;
use std::io::IsTerminal;

use belay_protocol::sessions::Session;
use belay_protocol::terminals::{
    Activity, Launch, ReadTerminal, SendMessage, StartTerminal, StopTerminal, Terminal,
};
use belay_protocol::{Client, Error, ErrorCode, Result};
use clap::{ArgGroup, Args};
use serde_json::json;

use crate::attach::own_size;
use crate::output::{Output, headings, names, note, safe, safe_lines, table, word};
use crate::selection::{Selected, current_folder};

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true)))]
pub struct Start {
    /// A name from `belay agents`, or `shell`
    #[arg(group = "what")]
    pub agent: Option<String>,
    /// The agent's first message
    #[arg(long, conflicts_with = "command", allow_hyphen_values = true)]
    pub prompt: Option<String>,
    /// Any command, to run as an agent
    #[arg(group = "what", last = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}

pub fn start(out: Output, mut selected: Selected, start: Start) -> Result<()> {
    let launch = match (start.agent, start.prompt) {
        (None, _) => Launch::Command { argv: start.command.into_iter().map(Into::into).collect() },
        (Some(name), prompt) if name != "shell" => Launch::Agent { name, prompt },
        (_, None) => Launch::Shell,
        (_, Some(_)) => {
            let hint = "Start it, then use `belay send`.";
            return Err(Error::new(ErrorCode::Invalid, "A shell takes no --prompt.", hint));
        }
    };
    let workspace = selected.session.workspace.as_path();
    let folder = current_folder().ok().filter(|here| here.starts_with(workspace)).map(Into::into);
    let env = Some(std::env::vars_os().map(|(name, value)| (name.into(), value.into())).collect());
    let request = StartTerminal { session: selected.id(), launch, env, folder, size: own_size() };
    let Terminal { id, title, .. } = selected.client.call(&request)?;
    out.show(&json!({ "terminal": id }), || {
        format!("Started {}. Join it with `belay attach -t {id}`.\n", safe(&title))
    })
}

pub fn list(out: Output, Session { terminals, .. }: &Session) -> Result<()> {
    let command = |terminal: &Terminal| shell_words::join(names(&terminal.command));
    let value = |it: &Terminal| json!({ "terminal": it.id, "command": command(it), "activity": it.activity, "exit": it.exit });
    let row = |terminal: &Terminal| {
        let state = match terminal.exit {
            Some(status) if terminal.activity == Activity::Exited => format!("exited {status}"),
            _ => word(terminal.activity),
        };
        [terminal.id.clone(), state, safe(&command(terminal))]
    };
    out.show(&terminals.iter().map(value).collect::<Vec<_>>(), || {
        if terminals.is_empty() {
            return "No terminals yet. Open one with `belay start AGENT`.\n".into();
        }
        let headings = headings(["TERMINAL", "ACTIVITY", "COMMAND"]);
        table([headings].into_iter().chain(terminals.iter().map(row)))
    })
}

pub fn read(out: Output, (mut client, Terminal { id, .. }): (Client, Terminal)) -> Result<()> {
    let text = client.call(&ReadTerminal { terminal: id.clone() })?;
    out.show(&json!({ "terminal": id, "text": text }), || safe_lines(&text))
}

pub fn send(out: Output, (mut client, terminal): (Client, Terminal), text: String) -> Result<()> {
    if terminal.activity == Activity::Working && std::io::stderr().is_terminal() {
        note(format_args!(
            "Waiting for {} to stop working. Ctrl+C withdraws the message.",
            safe(&terminal.title)
        ));
    }
    client.call(&SendMessage { terminal: terminal.id.clone(), text, submit: true })?;
    out.show(&json!({ "terminal": terminal.id }), || {
        format!("Sent to {}.\n", safe(&terminal.title))
    })
}

pub fn resume(_: Output, _: (Client, Terminal)) -> Result<()> {
    Err(Error::new(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn stop(out: Output, (mut client, terminal): (Client, Terminal)) -> Result<()> {
    client.call(&StopTerminal { terminal: terminal.id.clone() })?;
    out.show(&json!({ "terminal": terminal.id }), || {
        format!("Stopped {}.\n", safe(&terminal.title))
    })
}
