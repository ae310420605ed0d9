//! `belay demo`. With no window to open, it plays the story here, through the real engine.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use belay_protocol::overview::GetOverview;
use belay_protocol::review::{GetFileDiff, Side, Target, Verdict};
use belay_protocol::sessions::{DeleteSession, StartDemo};
use belay_protocol::terminals::{Activity, ReadTerminal, StopTerminal};
use belay_protocol::{Error, ErrorCode, Result};
use console::style;

use crate::engine::connect;
use crate::output::{Output, dim, print, safe, safe_name};
use crate::progress::interrupt_flag;
use crate::selection::{Selected, all_terminals};
use crate::{review, window};

/// How the scripted agent offers its second task, once the first is done.
const AGENT_WAITS: &str = "Press Enter";

/// Has a change that was asked for and one that was not.
const MIXED_FILE: &str = "config.json";

const WHOLE_FILE: &str = "parcel/rounding.py";

pub fn start(out: Output) -> Result<()> {
    let no_window = match window::find() {
        Ok(program) => return window::launch(out, &program, &["--demo".as_ref()]),
        Err(reason) => reason,
    };
    if out.json {
        let message = "With no window, the demo is a story for people and has no JSON.";
        return Err(Error::invalid(message, "Run it without --json."));
    }
    let interrupted = interrupt_flag();
    let mut client = connect()?;
    let session = client.call(&StartDemo {})?;
    let mut demo = Selected { client, session };
    let played =
        watch_agent(&mut demo, &interrupted).and_then(|()| review_its_work(out, &mut demo));
    let deleted = demo.client.call(&DeleteSession { session: demo.id() });
    played.and(deleted)?;
    print(format!(
        "\nThat was the demo, and its copy of the project is gone. In a folder of your own:\n\n{}",
        [
            ("belay new .", "protect it"),
            ("belay agents", "see which agents are installed"),
            ("belay run -- AGENT", "run one, then review as above"),
        ]
        .map(|(command, purpose)| format!("  {command:<20}{}\n", dim(purpose)))
        .concat()
    ))?;
    if no_window.code == ErrorCode::NotFound {
        print(format!("\n{}\n{}\n", no_window.message, no_window.hint))?;
    }
    Ok(())
}

/// Prints the agent's screen line by line, until its first task is done.
fn watch_agent(demo: &mut Selected, interrupted: &AtomicBool) -> Result<()> {
    let folder = safe_name(&demo.session.workspace);
    print(format!(
        "There is no window here, so the demo plays in this terminal.\nProject: {folder}\n\n"
    ))?;
    let mut shown = 0;
    while !interrupted.load(Ordering::Relaxed) {
        let mut terminals = all_terminals(&mut demo.client)?;
        let Some(agent) = terminals.find(|terminal| terminal.session == demo.session.id) else {
            return Err(off_script());
        };
        let text = demo.client.call(&ReadTerminal { terminal: agent.id })?;
        let lines: Vec<&str> = text.lines().collect();
        let end = lines.iter().position(|line| line.trim_start().starts_with(AGENT_WAITS));
        // The last line may still grow.
        for line in lines.iter().take(end.unwrap_or(lines.len().saturating_sub(1))).skip(shown) {
            print(safe(line) + "\n")?;
            shown += 1;
        }
        if end.is_some() {
            return demo.client.call(&StopTerminal { terminal: agent.id });
        }
        if agent.activity == Activity::Exited {
            return Err(off_script());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(Error::new(ErrorCode::Cancelled, "The demo was interrupted.", "Nothing of it is left."))
}

fn review_its_work(out: Output, demo: &mut Selected) -> Result<()> {
    step("Belay saw every change, also those made with sed, rm and mv.", "changes")?;
    review::changes(out, demo, None)?;

    step("It folds what is mechanical, and leads with what is not.", "overview")?;
    review::overview::show(out, demo, None)?;

    let request = GetOverview { session: demo.id(), scope: None, scan: None };
    let edit = demo.client.call(&request)?.edits_in_moves.pop().ok_or_else(off_script)?;
    step("Keep the move, but not the weaker test in it.", &format!("revert --id {}", edit.id))?;
    let target = Target::Hunks { ids: vec![edit.id], options: None };
    review::apply(out, demo, Verdict::Revert, target, Default::default())?;

    step(
        "One file has a change that was asked for, and one that was not.",
        &format!("diff {MIXED_FILE}"),
    )?;
    print(review::readable_diff(demo, vec![MIXED_FILE.into()], None)?)?;

    for (verdict, verb, adds, remark) in [
        (Verdict::Accept, "accept", "express", "Keep the first."),
        (Verdict::Revert, "revert", "debug", "Take back the other."),
    ] {
        let id = change_that_adds(demo, adds)?;
        step(remark, &format!("{verb} --id {id}"))?;
        let target = Target::Hunks { ids: vec![id], options: None };
        review::apply(out, demo, verdict, target, Default::default())?;
    }

    step("Bring back the file that the agent deleted.", &format!("revert {WHOLE_FILE}"))?;
    let file = Target::Paths { paths: vec![WHOLE_FILE.into()] };
    review::apply(out, demo, Verdict::Revert, file, Default::default())?;

    step("Every decision can be undone.", "undo")?;
    review::undo(out, demo, Default::default())?;

    step("The rest waits until you decide.", "changes")?;
    review::changes(out, demo, None)
}

fn step(remark: &str, command: &str) -> Result<()> {
    print(format!(
        "\n{}\n{}\n",
        dim(format_args!("# {remark}")),
        style(format!("$ belay {command}")).bold()
    ))
}

fn change_that_adds(demo: &mut Selected, word: &str) -> Result<String> {
    let request =
        GetFileDiff { session: demo.id(), path: MIXED_FILE.into(), encoding: None, scope: None };
    let diff = demo.client.call(&request)?;
    let Side::Text { text, .. } = &diff.new else { return Err(off_script()) };
    let block = diff.blocks.into_iter().find(|block| {
        let mut lines = text.lines().skip(block.new_index as usize).take(block.new_lines as usize);
        lines.any(|line| line.contains(word))
    });
    block.map(|block| block.hunk).ok_or_else(off_script)
}

fn off_script() -> Error {
    let hint = "It needs sh, sed, cmp and diff. `belay doctor` checks the rest.";
    Error::failed("The demo's agent did not finish its script.", hint)
}
