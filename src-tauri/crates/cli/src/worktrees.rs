//! `belay worktrees`.

use std::path::{Path, PathBuf};

use belay_protocol::git::*;
use belay_protocol::sessions::{ListSessions, Session};
use belay_protocol::{Client, Error, OsText, Result};
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, counted, names, note, safe, safe_name, table_with_headings};
use crate::selection::absolute;
use crate::terminals::own_env;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Reopen its session, or start a new one in it
    Reopen {
        /// The worktree's path, folder name or branch
        worktree: PathBuf,
    },
    /// Remove it if nothing would be lost, and its branch if that is merged
    Remove {
        /// The worktree's path, folder name or branch
        worktree: PathBuf,
        /// Delete its uncommitted and ignored files for good
        #[arg(long)]
        discard: bool,
    },
}

pub fn dispatch(out: Output, command: Option<Command>) -> Result<()> {
    let mut client = connect()?;
    let all = client.call(&ListWorktrees {})?;
    match command {
        None => list(out, &all),
        Some(Command::Reopen { worktree }) => {
            let path = find(all, &worktree)?.worktree.path;
            let Session { id, workspace, .. } = client.call(&ReopenWorktree { path })?;
            out.show(&json!({ "id": id, "workspace": workspace.to_string() }), || {
                format!("Session {id} is open in {}.\n", safe_name(&workspace))
            })
        }
        Some(Command::Remove { worktree, discard }) => {
            remove(out, &mut client, find(all, &worktree)?, discard)
        }
    }
}

fn list(out: Output, all: &[ListedWorktree]) -> Result<()> {
    let row = |ListedWorktree { worktree, state, problem }: &ListedWorktree| {
        let session = match &worktree.session {
            Some(id) if worktree.is_left => format!("{id}, completed"),
            Some(id) => format!("{id}, open"),
            None => "none".into(),
        };
        let holds = state.as_ref().map(unmerged_work).or(problem.as_deref().map(safe));
        [safe_name(&worktree.path), safe(&worktree.branch), session, holds.unwrap_or_default()]
    };
    out.show(&all.iter().map(value).collect::<Vec<_>>(), || {
        if all.is_empty() {
            return "No worktrees. Make one with `belay new DIR --worktree`.\n".into();
        }
        table_with_headings(["FOLDER", "BRANCH", "SESSION", "HOLDS"], all.iter().map(row))
    })
}

fn value(ListedWorktree { worktree, state, problem }: &ListedWorktree) -> Value {
    json!({
        "path": worktree.path.to_string(),
        "project": worktree.project.to_string(),
        "branch": worktree.branch,
        "session": worktree.session,
        "left": worktree.is_left,
        "commits": state.as_ref().map(|it| it.commits),
        "uncommitted": state.as_ref().map(|it| names(&it.uncommitted)),
        "ignored": state.as_ref().map(|it| names(&it.ignored)),
        "problem": problem,
    })
}

fn unmerged_work(Worktree { commits, uncommitted, ignored, .. }: &Worktree) -> String {
    let parts = [
        (*commits as usize, "unmerged commit"),
        (uncommitted.len(), "uncommitted file"),
        (ignored.len(), "ignored path"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| counted(*count, noun))
        .collect();
    if parts.is_empty() { "nothing of its own".into() } else { parts.join(", ") }
}

fn remove(out: Output, client: &mut Client, listed: ListedWorktree, discard: bool) -> Result<()> {
    let (path, state) = (listed.worktree.path, listed.state.filter(|_| discard));
    let discard = state.map(|it| [it.uncommitted, it.ignored].concat()).unwrap_or_default();
    let request = RemoveWorktree { path: path.clone(), discard, env: own_env() };
    let RemovedWorktree { kept_branch } = client.call(&request).map_err(|error| Error {
        message: format!("The worktree {path} stays. {}", error.message),
        ..error
    })?;
    out.show(
        &json!({ "path": path.to_string(), "kept_branch": kept_branch }),
        || match &kept_branch {
            Some(branch) => {
                format!("Removed {}. Its branch {} stays.\n", safe_name(&path), safe(branch))
            }
            None => format!("Removed {} and its branch.\n", safe_name(&path)),
        },
    )
}

fn find(mut all: Vec<ListedWorktree>, name: &Path) -> Result<ListedWorktree> {
    let folder = absolute(name)?.canonicalize().ok();
    all.retain(|ListedWorktree { worktree, .. }| {
        let path = worktree.path.as_path();
        folder.as_deref() == Some(path)
            || path.file_name() == Some(name.as_os_str())
            || Path::new(&worktree.branch) == name
    });
    if all.len() > 1 {
        let message = format!("Several worktrees are called {}.", name.display());
        let paths = all.into_iter().map(|it| it.worktree.path).collect();
        return Err(Error::invalid(message, "Give its folder.").with_paths(paths));
    }
    all.pop().ok_or_else(|| {
        Error::not_found(
            format!("There is no worktree {}.", name.display()),
            "`belay worktrees` lists them.",
        )
    })
}

/// Names, on stderr, the worktree that a session in this folder has just left behind, and gives it for `--json`.
pub fn report_kept_worktree(client: &mut Client, folder: &OsText) -> Option<Value> {
    let left = client.call(&ListSessions {}).ok()?.left_worktrees;
    let KnownWorktree { path, branch, .. } =
        left.into_iter().find(|it| folder.as_path().starts_with(it.path.as_path()))?;
    note(format_args!(
        "note: The worktree {} stays, with its branch {}.",
        safe_name(&path),
        safe(&branch)
    ));
    let word = safe(&shell_words::quote(&branch));
    note(format_args!("`belay worktrees remove {word}` removes it, and `reopen` goes on with it."));
    Some(json!({ "path": path.to_string(), "branch": branch }))
}
