mod worktree;

use std::path::PathBuf;

use belay_protocol::checks::GetChecks;
use belay_protocol::git::CreateInWorktree;
use belay_protocol::projects::GetProject;
use belay_protocol::sessions::{
    CancelOpening, CreateSession, DeleteSession, ListSessions, OpeningProgress, Session,
    SessionStatus, UpdateSession,
};
use belay_protocol::{Client, OsText, Result};
use indicatif::{HumanBytes, HumanCount, ProgressBar};
use serde_json::json;
use worktree::follow_setup;
pub use worktree::offer_approval;

use crate::engine::connect;
use crate::output::{
    Output, counted, note, safe, safe_lines, safe_name, table_with_headings, warn, word,
};
use crate::progress;
use crate::protection::warn_unprotected;
use crate::selection::{Selected, absolute, session_in};
use crate::terminals::own_env;
use crate::{checks, worktrees};

#[derive(clap::Args)]
pub struct New {
    /// The folder to work in; it need not be a git repository
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A name for the task
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Work in a new git worktree, on a branch named from the title
    #[arg(long)]
    worktree: bool,
    /// The branch or commit that the worktree starts from, if not HEAD
    #[arg(long, value_name = "REF", requires = "worktree")]
    base: Option<String>,
}

pub fn create(out: Output, New { folder, title, worktree, base }: New) -> Result<()> {
    let folder = OsText::from(absolute(&folder)?);
    let mut client = connect()?;
    if worktree {
        let project = client.call(&GetProject { folder: folder.clone() })?;
        if project.commands.setup.is_some() {
            offer_approval(&mut client, &folder, project)?;
        }
    }
    let interrupted = progress::interrupt_flag();
    let session = CreateSession { folder: folder.clone(), title, sandbox: None };
    let request = move |client: &mut Client| match worktree {
        true => client.call(&CreateInWorktree { session, base, env: own_env() }),
        false => client.call(&session),
    };
    let bar = if out.json { ProgressBar::hidden() } else { ProgressBar::no_length() };
    let cancel = CancelOpening { folder: folder.clone() };
    let session = progress::follow(&mut client, request, &interrupted, &cancel, &bar, |all| {
        if let Some(opening) = all.opening.iter().find(|it| it.folder == folder) {
            draw(&bar, opening);
        }
    });

    let Session { id, workspace, protection, branch, terminals, hook_failure, .. } = session?;
    if let Some(said) = hook_failure {
        warn("Git made the worktree, but its post-checkout hook failed:");
        note(safe_lines(&said));
    }
    if let Some(setup) = terminals.first() {
        follow_setup(&mut client, setup, &interrupted)?;
    }
    // The session exists, so its id has to be told whatever else fails.
    if let Err(error) = warn_unprotected(&mut client, id) {
        warn(&format!("{} `belay protect` lists what is left out.", error.message));
    }
    if !out.json
        && let Err(ambiguity) =
            session_in(client.call(&ListSessions {})?.sessions, workspace.as_path())
    {
        note(safe(&format!("note: {} {}", ambiguity.message, ambiguity.hint)));
    }
    out.show(&json!({ "id": id, "workspace": workspace.to_string() }), || {
        let files = counted(protection.files as usize, "file");
        let notice = protection.notice.map(|notice| safe(&notice) + "\n").unwrap_or_default();
        let branch =
            branch.map(|name| format!(", on the branch {}", safe(&name))).unwrap_or_default();
        format!("Session {id} protects {files} in {}{branch}.\n{notice}", safe_name(&workspace))
    })
}

fn draw(bar: &ProgressBar, opening: &OpeningProgress) {
    let template = match opening.saved {
        None => "{spinner} Counting {msg}. Ctrl+C cancels.",
        Some(_) => "Saving {msg} {bar:24.cyan} {percent}%. Ctrl+C cancels.",
    };
    progress::set_template(bar, template);
    // Storing a file costs about as much as a further 16 KiB of it.
    let work = |files: u64, bytes: u64| (files << 14) + bytes;
    bar.set_length(work(opening.files, opening.bytes));
    bar.set_position(work(opening.saved.unwrap_or(0), opening.saved_bytes));
    bar.set_message(format!("{} files, {}", HumanCount(opening.files), HumanBytes(opening.bytes)));
}

pub fn list(out: Output) -> Result<()> {
    let mut client = connect()?;
    let mut sessions = client.call(&ListSessions {})?.sessions;
    // The watcher may not have told of the latest edit yet.
    let checked: Vec<_> = sessions.iter().filter(|it| it.check.is_some()).collect();
    if !checked.is_empty() {
        for session in checked {
            let _ = client.call(&GetChecks { session: session.id, scan: true });
        }
        sessions = client.call(&ListSessions {})?.sessions;
    }
    let value = |Session { id, title, workspace, status, activity, check, .. }: &Session| {
        let workspace = workspace.to_string();
        let mut value = json!({ "id": id, "title": title, "workspace": workspace, "status": status, "activity": activity });
        if let Some(run) = check {
            value["check"] = checks::value(run);
        }
        value
    };
    let row = |session: &Session| {
        [
            session.id.to_string(),
            safe(&session.title),
            word(session.status),
            word(session.activity),
            session.to_review.to_string(),
            session.check.as_ref().map_or("-", checks::short_status).into(),
            safe_name(&session.workspace),
        ]
    };
    out.show(&sessions.iter().map(value).collect::<Vec<_>>(), || {
        if sessions.is_empty() {
            return "No sessions yet. Create one with `belay new DIR`.\n".into();
        }
        table_with_headings(
            ["ID", "TITLE", "STATUS", "AGENT", "TO REVIEW", "CHECK", "WORKSPACE"],
            sessions.iter().map(row),
        )
    })
}

pub fn complete(out: Output, mut selected: Selected) -> Result<()> {
    let status = Some(SessionStatus::Completed);
    let update = UpdateSession {
        session: selected.id(),
        title: None,
        description: None,
        status,
        sandbox: None,
    };
    selected.client.call(&update)?;
    report_end(out, selected, "Completed")
}

pub fn delete(out: Output, mut selected: Selected) -> Result<()> {
    selected.client.call(&DeleteSession { session: selected.id() })?;
    report_end(out, selected, "Deleted")
}

fn report_end(out: Output, Selected { mut client, session }: Selected, verb: &str) -> Result<()> {
    let mut value = json!({ "id": session.id });
    if let Some(worktree) = worktrees::report_kept_worktree(&mut client, &session.workspace) {
        value["worktree"] = worktree;
    }
    out.show(&value, || format!("{verb} session {}. Files are as they were.\n", session.id))
}
