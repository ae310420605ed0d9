//! Makes a staged commit with `git commit` on its own index, then brings the user's index along.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use belay_git::{Layout, Repository, Survey};
use belay_ids::SessionId;
use belay_protocol::{Error, ErrorCode};
use belay_review::RelPath;
use belay_store::Store;
use belay_store::commits::CommitMark;

use super::fault::refusal;
use super::plan::Plan;
use super::stage::Restaged;
use crate::fault::{Result, fault, names, wire};

const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/// Git's upkeep would inherit the commit's index, and prune what only the user's holds.
const NO_UPKEEP: [&str; 4] = ["-c", "maintenance.auto=false", "-c", "gc.auto=0"];

pub struct Request<'a> {
    pub message: &'a str,
    /// Whether a hook may add work that is not the session's.
    pub others: bool,
    pub restaged: Restaged,
    pub given_up: &'a AtomicBool,
}

/// Gives the commit, and what its hooks printed. On a failure HEAD and the index are as they were.
pub fn record(repository: &Repository, plan: &Plan, request: Request) -> Result<(String, String)> {
    let (own, Survey { head, layout, settings, fingerprint, .. }) =
        (&plan.scratch.own, &plan.survey);
    let has_hooks = settings.has_section("hook")
        || HOOKS.iter().any(|it| layout.hooks_folder.join(it).exists());
    let before_hooks = match has_hooks && !request.others {
        true => Some((own.git(&["write-tree"]).text()?, unstaged(own)?)),
        false => None,
    };
    if layout.fingerprint() != *fingerprint && repository.resolve("HEAD")? != *head {
        let message = "Another commit was made meanwhile.";
        return Err(fault(ErrorCode::Stale, message, "Nothing was committed. Try again."));
    }
    let git = own.git(&[&NO_UPKEEP[..], &["commit", "--quiet", "--file=-"]].concat());
    // A commit that outlived the engine in a slow hook would leave the user's index behind HEAD.
    let git = if has_hooks { git.ending_with_belay() } else { git };
    let ran = git.input(request.message).until(request.given_up).run()?;
    let is_ours = |commit: &String| {
        // A failure can come after the commit, when it is interrupted in its last hook.
        let holds_index = || own.differences(commit, &own.git(&["write-tree"]).text()?);
        ran.status == Some(0) || holds_index().is_ok_and(|differences| differences.is_empty())
    };
    let now = repository.resolve("HEAD")?;
    let Some(commit) = now.filter(|now| Some(now) != head.as_ref()).filter(is_ours) else {
        let said = [String::from_utf8_lossy(&ran.stdout).trim(), &ran.said].join("\n");
        let hint = "Deal with what git or its hook says, then try again.";
        return Err(refusal("Git did not make the commit.", said.trim(), hint));
    };

    let outcome =
        before_hooks.map_or(Ok(()), |(tree, apart)| refuse_swept_in(own, &apart, &tree, &commit));
    if let Err(failure) = outcome.and_then(|()| follow(repository, plan, request.restaged, &commit))
    {
        let undo = repository.git(&["update-ref", "-m", "belay: commit taken back"]);
        match head {
            Some(head) => undo.arg("HEAD").arg(head),
            None => undo.arg("-d").arg("HEAD"),
        }
        .arg(&commit)
        .bytes()?;
        return Err(failure);
    }
    Ok((commit, ran.said))
}

/// Notes how far the session's work is in git, and runs the upkeep that `git commit` would have. Nobody waits for it.
pub fn tidy_up(
    store: &'static Store,
    session: SessionId,
    repository: Repository,
    plan: Plan,
    commit: Option<String>,
) {
    let Plan { survey, step, left_out, .. } = plan;
    let needs_upkeep = commit.is_some() && survey.settings.get("maintenance.auto") != Some("false");
    let mark = commit.or(survey.head).map(|head| CommitMark { head, step, left_out });
    // If either fails, the next commit makes up for it.
    let _ = std::thread::Builder::new().spawn(move || {
        let _ = mark.map(|mark| store.set_commit_mark(session, &mark));
        let _ = needs_upkeep
            .then(|| repository.git(&["maintenance", "run", "--auto", "--quiet"]).run());
    });
}

/// The paths at which the folder holds more than the index.
fn unstaged(repository: &Repository) -> Result<BTreeSet<RelPath>> {
    let all = repository.status(&["--ignore-submodules=dirty"])?.into_iter();
    Ok(all.filter(|([_, folder], _)| *folder != b' ').map(|(_, path)| path).collect())
}

/// A hook that runs `git add` on a whole file takes the user's unstaged lines along.
fn refuse_swept_in(
    own: &Repository,
    apart: &BTreeSet<RelPath>,
    planned_tree: &str,
    commit: &str,
) -> Result<()> {
    let mut swept = &own.differences(planned_tree, commit)? & apart;
    if !swept.is_empty() {
        swept = &swept - &unstaged(own)?;
    }
    if swept.is_empty() {
        return Ok(());
    }
    let message = format!(
        "A hook added work that is not this session's, or not accepted, in {}.",
        names(&swept)
    );
    let hint = "The commit was taken back. Commit or stash that work first; --others lets it in.";
    Err(Error::new(ErrorCode::Conflict, message, hint).with_paths(wire(&swept)).into())
}

/// Gives the user's index the commit's changes, so that it differs from HEAD as it did before.
fn follow(repository: &Repository, plan: &Plan, restaged: Restaged, commit: &str) -> Result<()> {
    if plan.staged.is_empty() && plan.scratch.replace_users_index().unwrap_or(false) {
        return Ok(());
    }
    let head = plan.survey.head.as_deref();
    let planned: BTreeSet<_> = plan.files.iter().map(|file| &file.name).collect();
    let moves = repository.tree_moves(head, Some(commit))?.into_iter();
    let follows =
        moves.filter(|(name, _)| planned.contains(name) || !plan.staged.contains_key(name));
    let entries = follows.map(|(name, object)| (name, object.after)).chain(restaged);
    let mut entries: BTreeMap<_, _> = entries.map(|(name, object)| (name, object.into())).collect();
    wait_for_index(&plan.survey.layout)?;
    // What was staged while the hooks ran is the user's newer word.
    let staged = repository.staged(head)?;
    entries.retain(|name, _| staged.get(name) == plan.staged.get(name));
    Ok(repository.set_entries(&entries)?)
}

pub fn wait_for_index(layout: &Layout) -> Result<()> {
    let deadline = Instant::now() + LOCK_PATIENCE;
    while layout.is_busy() {
        if Instant::now() > deadline {
            let lock = layout.git_folder.join("index.lock");
            let message = format!("Another git command holds {}.", lock.display());
            let hint =
                "Nothing was committed. Wait for it, or remove that file if none is running.";
            return Err(fault(ErrorCode::Busy, message, hint));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
