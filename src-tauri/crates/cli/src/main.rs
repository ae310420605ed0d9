//! The `belay` command, which is also the engine and the preview worker.

mod agent;
mod agents;
mod arguments;
mod attach;
mod blame;
mod capabilities;
mod checks;
mod comments;
mod commit;
mod config;
mod demo;
mod doctor;
mod edit;
mod engine;
mod files;
mod finish;
mod guard;
mod help;
mod history;
mod hook;
mod log;
mod manual;
mod open;
mod output;
mod place;
mod preview;
mod progress;
mod protection;
mod review;
mod run;
mod selection;
mod sessions;
mod suggestions;
mod terminals;
mod transcript;
mod window;
mod worktrees;

use std::process::ExitCode;

use arguments::{AgentsCommand, Arguments, Command, EngineCommand};
use belay_protocol::review::{ClaimChanges, Redo, Repair, Restore, Verdict};
use belay_protocol::{Error, ErrorCode, Home, Result};
use clap::FromArgMatches;
use output::Output;
use selection::Selected;

/// What `run` exits with when the failure is not its command's.
const RUN_FAILED: u8 = 125;

fn main() -> ExitCode {
    let parser = help::parser();
    if let Err(error) = help::check_first_word(&parser) {
        Output { json: asks_for_json() }.error(&error);
        return ExitCode::from(2);
    }
    let arguments = match parser.try_get_matches().and_then(|it| Arguments::from_arg_matches(&it)) {
        Ok(arguments) => arguments,
        Err(mistake) => return report_usage(&mistake),
    };
    let out = Output { json: arguments.json };
    let is_run = matches!(arguments.command, Some(Command::Run(_)));
    let is_decision =
        matches!(arguments.command, Some(Command::Accept(_) | Command::Revert { .. }));
    dispatch(arguments, out).unwrap_or_else(|error| {
        out.error(&error);
        ExitCode::from(match error.code {
            _ if is_run => RUN_FAILED,
            // The id was right, but its file is decided only as a whole.
            ErrorCode::Invalid if is_decision && !error.paths.is_empty() => 1,
            ErrorCode::Invalid => 2,
            ErrorCode::Conflict | ErrorCode::Stale => 3,
            _ => 1,
        })
    })
}

fn dispatch(arguments: Arguments, out: Output) -> Result<ExitCode> {
    let Arguments { folder, session, command, .. } = arguments;
    let Some(command) = command else {
        return window::open(out, folder.as_deref(), session.as_deref())
            .map(|()| ExitCode::SUCCESS);
    };
    if let Some(word) = folder {
        let message = format!("{} is not a command.", word.display());
        return Err(Error::invalid(message, "`belay --help` lists them."));
    }
    let selected = || Selected::find(session.as_deref());
    let terminal = |id: Option<String>| selection::terminal(session.as_deref(), id.as_deref());
    match command {
        Command::Demo => demo::start(out),
        Command::Agents { command: None } => agents::list(out),
        Command::Agents { command: Some(AgentsCommand::Add { command }) } => {
            agents::add(out, command)
        }
        Command::New(new) => sessions::create(out, new),
        Command::Sessions => sessions::list(out),
        Command::Complete => sessions::complete(out, selected()?),
        Command::Delete => sessions::delete(out, selected()?),
        Command::Run(run) => return run::run(selected()?, run),
        Command::Start(start) => terminals::start(out, selected()?, start),
        Command::Terminals => terminals::list(out, &selected()?.session),
        Command::Attach(which) => attach::attach(out, terminal(which.terminal)?),
        Command::Read(which) => terminals::read(out, terminal(which.terminal)?),
        Command::Send { which, text } => terminals::send(out, terminal(which.terminal)?, text),
        Command::Stop(which) => terminals::stop(out, terminal(which.terminal)?),
        Command::Resume(which) => terminals::resume(out, terminal(which.terminal)?),
        Command::Search(search) => transcript::search(out, search),
        Command::Export(export) => transcript::export(out, selected()?, export),
        Command::Hook => return Ok(hook::report()),
        Command::Changes { turn } => review::changes(out, &mut selected()?, turn),
        Command::Overview { turn } => review::overview::show(out, &mut selected()?, turn),
        Command::Diff { paths, turn, structure: true, reading } => {
            let mut selected = selected()?;
            let path = review::only_path(&selected, &paths)?;
            review::structure::diff(out, &mut selected, path, turn, reading.into())
        }
        Command::Compare { old, new, reading } => {
            review::structure::compare(out, [&old, &new], reading.into())
        }
        Command::Repair { path, encoding, operation } => {
            let mut selected = selected()?;
            let path = review::only_path(&selected, &[path])?;
            let request = |session, options| Repair { session, path, encoding, options };
            review::operate(out, &mut selected, operation.into(), request)
        }
        Command::Diff { paths, turn, .. } => review::diff(out, &mut selected()?, &paths, turn),
        Command::Accept(decision) => {
            review::decide(out, selected()?, Verdict::Accept, decision, Default::default())
        }
        Command::Revert { decision, reverting } => {
            review::decide(out, selected()?, Verdict::Revert, decision, reverting)
        }
        Command::Mine { paths, operation } => {
            let mut selected = selected()?;
            let paths = selected.paths_or_root(&paths)?;
            let request = |session, options| ClaimChanges { session, paths, options };
            review::operate(out, &mut selected, operation.into(), request)
        }
        Command::Undo { held: true, operation } => {
            review::drop_held(out, &mut selected()?, operation.into())
        }
        Command::Undo { operation, .. } => review::undo(out, &mut selected()?, operation.into()),
        Command::Redo(operation) => {
            let request = |session, options| Redo { session, options };
            review::operate(out, &mut selected()?, operation.into(), request)
        }
        Command::Restore { turn, operation } => {
            let request = |session, options| Restore { session, turn, options };
            review::operate(out, &mut selected()?, operation.into(), request)
        }
        Command::Edit(edit) => edit::edit(out, selected()?, edit),
        Command::Open { path, old } => open::open(out, selected()?, path, old),
        Command::Blame { path } => blame::blame(out, session.as_deref(), &path),
        Command::Comment(comment) => comments::add(out, session.as_deref(), comment),
        Command::Comments { action: None } => comments::list(out, selected()?),
        Command::Comments { action: Some(action) } => comments::change(out, selected()?, action),
        Command::Opinion(opinion) => terminals::opinion(out, selected()?, opinion),
        Command::Commit(commit) => commit::commit(out, selected()?, commit),
        Command::Finish(finish) => finish::finish(out, selected()?, finish),
        Command::Check { command } => return checks::check(out, selected()?, command),
        Command::Checks => checks::list(out, selected()?),
        Command::Worktrees { command } => worktrees::dispatch(out, command),
        Command::Suggestions => suggestions::list(out, selected()?),
        Command::Approve(approve) => suggestions::approve(out, approve),
        Command::Deny { id } => suggestions::deny(out, &id),
        Command::Classify { command } => guard::classify(out, &command),
        Command::Redact => guard::redact(out),
        Command::Capabilities { action } => capabilities::show(out, action),
        Command::Agent(agent) => return agent::run(out, session.as_deref(), agent),
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual(manual) => manual::write(manual),
        Command::Log => log::log(out, &mut selected()?),
        Command::Protect { paths } => protection::protect(out, selected()?, &paths),
        Command::History(history) => history::history(out, session.as_deref(), history),
        Command::Relocate { folder } => history::relocate(out, session.as_deref(), &folder),
        Command::Gc => log::collect_garbage(out),
        Command::Preview { file, limit, reading } => {
            preview::show(out, &file, reading.up_to(limit))
        }
        Command::Config { key, value } => config::config(out, key.as_deref(), value.as_deref()),
        Command::Engine(EngineCommand::Status) => engine::status(out),
        Command::Engine(EngineCommand::Stop { force }) => engine::stop(out, force),
        Command::Engine(EngineCommand::Serve) => return Ok(belay_engine::serve(Home::from_env()?)),
        Command::Doctor => return doctor::doctor(out),
        Command::Confine { words } => return Ok(belay_guard::sandbox::confine(&words)),
        Command::PreviewWorker => return Ok(belay_preview::worker::serve()),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// Prints help, the version or a mistake in the arguments.
fn report_usage(mistake: &clap::Error) -> ExitCode {
    if !mistake.use_stderr() {
        let _ = mistake.print();
        return ExitCode::SUCCESS;
    }
    let text = mistake.to_string();
    text.lines().for_each(|line| output::note(output::safe(line)));
    if asks_for_json() {
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
        let error = Error::invalid(cause, "Add --help to see how it is used.");
        output::print_error_json(&error);
    }
    ExitCode::from(2)
}

/// For arguments that could not be parsed.
fn asks_for_json() -> bool {
    std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json")
}
