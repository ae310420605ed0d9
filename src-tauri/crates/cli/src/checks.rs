//! `belay check` and `belay checks`.

use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use belay_protocol::checks::*;
use belay_protocol::{Error, ErrorCode, Result};
use console::{Color, Style};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::output::{Output, names, note, safe, safe_lines, safe_name, table_with_headings};
use crate::progress;
use crate::selection::Selected;
use crate::sessions::offer_approval;
use crate::terminals::own_env;

pub fn check(out: Output, mut selected: Selected, command: Vec<String>) -> Result<ExitCode> {
    let session = selected.id();
    let command = (!command.is_empty()).then(|| shell_words::join(command));
    let known = checks(&mut selected, false)?;
    if command.is_none() && known.command.is_none() && known.project.commands.check.is_some() {
        offer_approval(&mut selected.client, &selected.session.workspace, known.project)?;
    }
    let interrupted = progress::interrupt_flag();
    let id = selected.client.call(&RunCheck { session, command, env: own_env() })?;
    let bar = if out.json { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    let run = loop {
        if interrupted.load(Relaxed) {
            selected.client.call(&StopCheck { session })?;
        }
        match checks(&mut selected, false)?.runs.into_iter().find(|run| run.id == id) {
            Some(run) if run.outcome == CheckOutcome::Running => {
                bar.set_message(format!("Running {}. Ctrl+C stops it.", safe(&run.command)));
                std::thread::sleep(progress::INTERVAL);
            }
            ended => break ended,
        }
    };
    bar.finish_and_clear();
    let run = run.ok_or_else(|| {
        let message = "The check was stopped, and has no result.";
        Error::new(ErrorCode::Cancelled, message, "Run it again.")
    })?;
    let output = selected.client.call(&ReadCheck { session, run: id })?.unwrap_or_default();
    let output: String = output.iter().map(|piece| colored(piece, out.json)).collect();
    if run.outcome == CheckOutcome::NotStarted {
        return Err(Error::failed(output, "Fix that, then run it again."));
    }
    if out.json && !output.is_empty() {
        note(&output);
    }
    out.show(&value(&run), || {
        format!("{output}\n{}\n", verdict(&run)).trim_start_matches('\n').into()
    })?;
    Ok(if run.outcome == CheckOutcome::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn list(out: Output, mut selected: Selected) -> Result<()> {
    let mut runs = checks(&mut selected, true)?.runs;
    runs.retain(|run| run.outcome != CheckOutcome::Running);
    let row = |run: &CheckRun| {
        let turn = run.turn.map_or("-".into(), |number| number.to_string());
        let files = if run.current { "current" } else { "out of date" };
        [turn, run.outcome.status().into(), files.into(), safe(&run.command)]
    };
    out.show(&runs.iter().map(value).collect::<Vec<_>>(), || {
        if runs.is_empty() {
            return "No check has run in this session. Run one with `belay check`.\n".into();
        }
        table_with_headings(["TURN", "STATUS", "FILES", "COMMAND"], runs.iter().map(row))
    })
}

fn checks(selected: &mut Selected, scan: bool) -> Result<Checks> {
    selected.client.call(&GetChecks { session: selected.id(), scan })
}

pub fn value(CheckRun { turn, command, outcome, current, changed, .. }: &CheckRun) -> Value {
    let exit = match outcome {
        CheckOutcome::Passed => Some(0),
        CheckOutcome::Failed { status } => Some(*status),
        _ => None,
    };
    json!({
        "turn": turn,
        "status": outcome.status(),
        "exit": exit,
        "current": current,
        "command": command,
        "changed": names(changed),
    })
}

/// In a word or three, for a list of sessions.
pub fn short_status(run: &CheckRun) -> &'static str {
    let is_stale = !run.current && run.outcome != CheckOutcome::Running;
    if is_stale { "out of date" } else { run.outcome.status() }
}

fn verdict(run: &CheckRun) -> String {
    let how = match run.outcome {
        CheckOutcome::Passed => "passed".into(),
        CheckOutcome::Failed { status } => format!("failed with status {status}"),
        _ => "timed out".into(),
    };
    match &run.changed[..] {
        _ if run.current => format!("Check {how}."),
        [] => format!("The check is out of date: it {how}, but files have changed since it began."),
        changed => format!(
            "The check is out of date: it {how}, but {} changed while it ran. \
             If the check itself writes a file, have git ignore that.",
            changed.iter().map(safe_name).collect::<Vec<_>>().join(", ")
        ),
    }
}

/// The colours show only at a terminal.
fn colored(StyledText { text, color, bold }: &StyledText, is_for_stderr: bool) -> String {
    use Color::{Blue, Cyan, Green, Magenta, Red, Yellow};
    let style = if is_for_stderr { Style::new().for_stderr() } else { Style::new() };
    let style = match *color {
        Some(0) => style.dim(),
        Some(color @ 1..=6) => {
            style.fg([Red, Green, Yellow, Blue, Magenta, Cyan][usize::from(color) - 1])
        }
        _ => style,
    };
    if *bold { style.bold() } else { style }.apply_to(safe_lines(text)).to_string()
}
