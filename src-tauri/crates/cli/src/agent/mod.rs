//! `belay agent`: gives the loop its model, its session and the person at the terminal.

mod console;
mod host;
mod keyboard;
mod lines;
mod link;
mod model;
mod recorder;
mod session;
mod trajectory;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use belay_guard::Guard;
use belay_protocol::builtin::RunStatus;
use belay_protocol::{Error, Home, Result};
use belay_runner::Bounds;
use belay_runner::context::{History, system_prompt};
use belay_runner::execution::Executor;
use belay_runner::model::{Model, RetryPolicy};
use belay_runner::policy::Policy;
use belay_runner::tools::{ToolSet, Toolbox};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use self::console::Console;
use self::host::TerminalHost;
use self::keyboard::Keyboard;
use self::recorder::Recorder;
use self::trajectory::Trajectory;
use crate::engine::connect;
use crate::output::Output;
use crate::run::Confinement;
use crate::selection::current_folder;

const DEFAULT_ROUNDS: u32 = 15;

// The engine adds flags of its own to those that the user gave.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Agent {
    /// The task; at a terminal, leave it out to be asked
    task: Option<String>,
    #[command(flatten)]
    model: model::Flags,
    /// Enforce the rules in this JSON file, instead of asking before each command
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Write all that the model saw to this file, after every round
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// The model's tools: `files` has no shell, and `text` suits a model that cannot call tools
    #[arg(long, default_value = "bash", value_parser = tool_sets())]
    tools: ToolSet,
    /// Put these words before every command, such as "docker exec NAME"
    #[arg(long, value_name = "WORDS")]
    exec_prefix: Option<String>,
    #[command(flatten)]
    confinement: Confinement,
    /// Stop after this many replies [default: the policy's, or 15]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_rounds: Option<u32>,
    /// Pause once more than this many files have changed
    #[arg(long, value_name = "N", default_value_t = 50)]
    max_files: usize,
    /// How many tokens the model's context holds
    #[arg(long, value_name = "N", default_value_t = 128_000, value_parser = clap::value_parser!(u64).range(1000..))]
    context_tokens: u64,
    /// Stay for further messages
    #[arg(long)]
    interactive: bool,
    /// Continue one of the session's conversations
    #[arg(long, value_name = "ID")]
    resume: Option<String>,
}

fn tool_sets() -> impl TypedValueParser<Value = ToolSet> {
    PossibleValuesParser::new(["bash", "files", "text"]).map(|name| match name.as_str() {
        "files" => ToolSet::Files,
        "text" => ToolSet::Text,
        _ => ToolSet::Bash,
    })
}

pub fn run(out: Output, session: Option<&str>, flags: Agent) -> Result<ExitCode> {
    let mut task = flags.task.clone().filter(|task| !task.trim().is_empty());
    let is_interactive = flags.interactive || task.is_none();
    if is_interactive && (out.json || !std::io::stdin().is_terminal()) {
        let message = "There is no task, or no terminal to take further messages from.";
        let hint = "Give one task, as in: belay agent \"Fix the failing test\"";
        return Err(Error::invalid(message, hint));
    }
    let (mut agent, mut terminal) = assemble(out, session, &flags, is_interactive)?;
    if let Some(task) = task.take_if(|_| !is_interactive) {
        let (ending, figures) = terminal.run_task(&mut agent, &task)?;
        if out.json {
            let report = json!({
                "status": ending.status,
                "rounds": figures.round_ms.len(),
                "summary": ending.summary,
                "session": terminal.record.session(),
                "figures": figures,
            });
            out.show(&report, String::new)?;
        }
        return Ok(ExitCode::from(u8::from(ending.status != RunStatus::Done)));
    }
    match &task {
        Some(task) => terminal.console.task(task),
        None => terminal.record.start(flags.resume.is_some()),
    }
    while let Some(task) = task.take().or_else(|| terminal.next_task()) {
        terminal.run_task(&mut agent, &task)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Whatever can be wrong with the arguments comes out before a session is made.
fn assemble(
    out: Output,
    session: Option<&str>,
    flags: &Agent,
    is_interactive: bool,
) -> Result<(belay_runner::Agent, TerminalHost)> {
    let (home, here, is_attended) =
        (Home::from_env()?, current_folder()?, std::io::stdin().is_terminal());
    let policy = flags.policy.as_ref().map(|file| Policy::load(file, &here)).transpose()?;
    let own_prefix = split_prefix(flags.exec_prefix.as_deref().unwrap_or_default())?;
    let choice = flags.model.choose(&home)?;
    let trajectory =
        flags.trajectory.as_ref().map(|file| Trajectory::new(file, &choice)).transpose()?;
    let mut client = connect()?;
    let key = flags.model.key(&choice, &mut client)?;
    let own_key = key.iter().map(|key| (OsString::from("API_KEY"), OsString::from(key)));
    let guard = Guard::load(&home.config).with_secrets(std::env::vars_os().chain(own_key));
    let redactor = guard.redactor().map_err(|problem| {
        let hint =
            "Correct it. Until then, Belay cannot tell which secrets to keep from the model.";
        Error::invalid(problem, hint)
    })?;
    let redactor = redactor.with_env_files_around(&here);
    let model = Model::new(&choice, key, RetryPolicy::default())?;

    let first_line = flags.task.as_deref().and_then(|task| task.lines().next());
    let title = first_line.map(|line| redactor.redact(line).into());
    let folder = policy.as_ref().map_or(&here, |policy| &policy.workspace);
    let place = session::find_or_create(&mut client, session, folder, title)?;
    let is_inside = folder.starts_with(place.session.workspace.as_path());
    let folder = if is_inside { folder.clone() } else { place.session.workspace.as_path().into() };
    let confirms = is_attended && policy.is_none();
    let policy = match policy {
        Some(policy) if is_inside => policy,
        Some(policy) => return Err(session::not_covered(&policy.workspace, &place.session)),
        None if is_attended => Policy::attended(&folder)?,
        None => Policy::unattended(&folder)?,
    };

    let policy = policy.within(place.session.workspace.as_path());
    let mut executor = Executor::new(&policy.workspace);
    executor.prefix =
        [flags.confinement.prefix(&mut client, &place.session, &[])?, own_prefix].concat();
    executor.limits.time = policy.command_timeout.unwrap_or(executor.limits.time);
    // A flag can tighten the policy's limit, but not lift it.
    let max_rounds =
        flags.max_rounds.into_iter().chain(policy.max_rounds).min().unwrap_or(DEFAULT_ROUNDS);
    let bounds = Bounds { max_rounds: max_rounds as usize, max_files: flags.max_files };

    let mut console =
        Console::new(out, redactor.clone(), policy.workspace.clone(), place.token.is_some());
    let mode = match &flags.policy {
        Some(file) => format!("under {}", file.display()),
        None if confirms => "asks before each command".into(),
        None => "safe commands only".into(),
    };
    console.heading(&choice, &mode, &place, flags.resume.is_some());
    let mut record = Recorder::new(client, &home, place, redactor.clone(), choice.model);
    let earlier =
        flags.resume.as_ref().map(|id| record.resume(id)).transpose()?.unwrap_or_default();
    let prompt = redactor.redact(&system_prompt(flags.tools, &policy));
    let history = History::new(prompt, earlier, flags.context_tokens);
    let keyboard = Keyboard::new(is_attended)?;
    let tools = Toolbox {
        set: flags.tools,
        policy,
        guard,
        redactor,
        executor,
        interrupt: keyboard.interrupt(),
    };
    let trajectory = trajectory.map(|trajectory| trajectory.with_tools(&tools.schemas()));
    let terminal =
        TerminalHost::new(console, keyboard, record, trajectory, confirms, is_interactive);
    Ok((belay_runner::Agent { model, tools, history, bounds }, terminal))
}

fn split_prefix(line: &str) -> Result<Vec<OsString>> {
    let words = shell_words::split(line).map_err(|cause| {
        let message = format!("--exec-prefix has a {cause}.");
        Error::invalid(message, "Quote it as you would in a shell.")
    })?;
    Ok(words.into_iter().map(OsString::from).collect())
}
