//! A project's commands: the question before them, and the wait for a new worktree's set-up.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use belay_protocol::projects::{ApproveProject, Project};
use belay_protocol::terminals::{Activity, ReadTerminal, Terminal};
use belay_protocol::{Client, OsText, Result};

use crate::output::{note, read_confirmation, safe_lines, safe_name, warn};
use crate::progress;
use crate::selection::all_terminals;

/// Shows the commands that wait for approval and, at a terminal, asks for it.
pub fn offer_approval(client: &mut Client, folder: &OsText, project: Project) -> Result<()> {
    let Project { file, commands, approved: false, .. } = project else { return Ok(()) };
    note(format_args!("{} names commands that you have not approved.", safe_name(&file)));
    let show = |when: &str, line: &str| {
        note(format_args!("{when}:\n  {}", safe_lines(line).replace('\n', "\n  ")))
    };
    if let Some(setup) = &commands.setup {
        show("In each new worktree", setup);
    }
    if let Some(check) = &commands.check {
        let when =
            if commands.check_after_turn { "After each turn" } else { "When you ask for a check" };
        show(when, check);
    }
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        note("They are skipped. Approve them at a terminal, or in the window.");
        return Ok(());
    }
    eprint!("Let them run, as you? [y/N] ");
    if read_confirmation() {
        client.call(&ApproveProject { folder: folder.clone(), commands })?;
    }
    Ok(())
}

/// Waits for the set-up command, and shows what it printed. Its failure leaves the session as it is.
pub fn follow_setup(
    client: &mut Client,
    Terminal { id, .. }: &Terminal,
    interrupted: &AtomicBool,
) -> Result<()> {
    note(format_args!("Setting up. `belay attach -t {id}` shows it."));
    while !interrupted.load(Ordering::Relaxed) {
        let Some(setup) = all_terminals(client)?.find(|terminal| terminal.id == *id) else { break };
        if setup.activity == Activity::Exited {
            note(safe_lines(client.call(&ReadTerminal { terminal: setup.id })?.trim_end()));
            if let Some(status) = setup.exit.filter(|&status| status != 0) {
                warn(&format!("The set-up command failed with status {status}."));
            }
            break;
        }
        std::thread::sleep(progress::INTERVAL);
    }
    Ok(())
}
