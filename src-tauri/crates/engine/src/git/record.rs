//! Makes a planned commit with `git commit` on an index of its own, then brings the user's index along.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use belay_git::{Object, Repository};
use belay_protocol::{Error, ErrorCode};
use belay_review::RelPath;

use super::fault::{not_run, refusal};
use super::forms::path_option;
use super::plan::{Blob, Plan};
use crate::fault::{Result, fault, names, wire};

const LOCK_PATIENCE: Duration = Duration::from_secs(3);

pub struct Request<'a> {
    pub message: &'a str,
    /// Whether a hook may add work that is not the session's.
    pub others: bool,
    pub given_up: &'a AtomicBool,
}

/// Gives the commit, and what its hooks printed. On a failure HEAD and the index are as they were.
pub fn record(repository: &Repository, plan: &Plan, request: &Request) -> Result<(String, String)> {
    let (state, index_file) = (repository.state_folder()?, plan.scratch.path().join("index"));
    wait_for_index(repository)?;
    // A copy keeps git from reading every file again. Its time tells git which entries to doubt.
    if let Ok(written) = state.join("index").metadata().and_then(|it| it.modified()) {
        std::fs::copy(state.join("index"), &index_file)
            .and_then(|_| {
                std::fs::File::options().write(true).open(&index_file)?.set_modified(written)
            })
            .map_err(not_run)?;
    }
    let own = repository.with_index(&index_file);
    match &plan.head {
        Some(head) => own.git(&["read-tree", "--reset", head]),
        None => own.git(&["read-tree", "--empty"]),
    }
    .bytes()?;
    let id_length = own.git(&["hash-object", "--stdin"]).text()?.len();
    let blobs: Vec<_> =
        plan.files.iter().map(|file| (&file.name, file.committed.as_ref())).collect();
    own.stage(&write_blobs(&own, &blobs)?, id_length)?;
    let (planned_tree, apart) = (own.git(&["write-tree"]).text()?, unstaged(&own)?);

    if repository.resolve("HEAD")? != plan.head {
        let message = "Another commit was made meanwhile.";
        return Err(fault(ErrorCode::Stale, message, "Nothing was committed. Try again."));
    }
    let git = own.git(&["commit", "--quiet", "--file=-"]).input(request.message);
    let ran = git.until(request.given_up).run()?;
    let is_ours = |commit: &String| {
        // A failure can come after the commit, when it is interrupted in its last hook.
        let holds_index = || own.differences(commit, &own.git(&["write-tree"]).text()?);
        ran.status == Some(0) || holds_index().is_ok_and(|differences| differences.is_empty())
    };
    let now = repository.resolve("HEAD")?;
    let Some(commit) = now.filter(|now| Some(now) != plan.head.as_ref()).filter(is_ours) else {
        let said = [String::from_utf8_lossy(&ran.stdout).trim(), &ran.said].join("\n");
        let hint = "Deal with what git or its hook says, then try again.";
        return Err(refusal("Git did not make the commit.", said.trim(), hint));
    };

    let outcome = match request.others {
        true => Ok(()),
        false => refuse_swept_in(&own, &apart, &planned_tree, &commit),
    };
    if let Err(failure) = outcome.and_then(|()| follow(repository, plan, &commit)) {
        let undo = repository.git(&["update-ref", "-m", "belay: commit taken back"]);
        match &plan.head {
            Some(head) => undo.arg("HEAD").arg(head),
            None => undo.arg("-d").arg("HEAD"),
        }
        .arg(&commit)
        .bytes()?;
        return Err(failure);
    }
    Ok((commit, ran.said))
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
fn follow(repository: &Repository, plan: &Plan, commit: &str) -> Result<()> {
    let restaged =
        plan.files.iter().filter_map(|it| Some((&it.name, it.restaged.as_ref()?.as_ref())));
    let mut entries = write_blobs(repository, &restaged.collect::<Vec<_>>())?;
    let kept: BTreeSet<_> = entries.iter().map(|(name, _)| *name).collect();
    let planned: BTreeSet<_> = plan.files.iter().map(|file| &file.name).collect();
    let tree = repository.tree(Some(commit))?;
    let added = tree.keys().filter(|name| !plan.tree.contains_key(name));
    let changed = plan.tree.keys().filter(|name| plan.tree.get(name) != tree.get(name));
    let follows = |name: &&RelPath| {
        !kept.contains(name)
            && (planned.contains(name) || plan.index.get(name) == plan.tree.get(name))
    };
    entries
        .extend(added.chain(changed).filter(follows).map(|name| (name, tree.get(name).cloned())));

    wait_for_index(repository)?;
    // What was staged while the hooks ran is the user's newer word.
    let index = repository.index()?;
    entries.retain(|(name, _)| index.get(name) == plan.index.get(name));
    repository.stage(&entries, commit.len())?;
    // Without their stat data, the new entries would pass for modified with git's low-level commands.
    let _ = repository.git(&["update-index", "-q", "--refresh"]).run();
    Ok(())
}

fn wait_for_index(repository: &Repository) -> Result<()> {
    let (lock, deadline) =
        (repository.state_folder()?.join("index.lock"), Instant::now() + LOCK_PATIENCE);
    while lock.exists() {
        if Instant::now() > deadline {
            let message = format!("Another git command holds {}.", lock.display());
            let hint =
                "Nothing was committed. Wait for it, or remove that file if none is running.";
            return Err(fault(ErrorCode::Busy, message, hint));
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn write_blobs<'a>(
    repository: &Repository,
    blobs: &[(&'a RelPath, Option<&Blob>)],
) -> Result<Vec<(&'a RelPath, Option<Object>)>> {
    let plain = blobs.iter().filter_map(|(_, blob)| blob.filter(|blob| !blob.may_convert));
    let files: Vec<_> =
        plain.flat_map(|it| [it.file.as_os_str().as_encoded_bytes(), b"\n"].concat()).collect();
    let git = repository.git(&["hash-object", "-w", "--no-filters", "--stdin-paths"]);
    let ids = git.input(files).text()?;
    let mut ids = ids.lines();
    let mut write = |name: &RelPath, blob: &Blob| {
        let id = match blob.may_convert {
            true => repository
                .git(&["hash-object", "-w"])
                .arg(path_option(name))
                .arg(&blob.file)
                .text()?,
            false => ids.next().unwrap_or_default().into(),
        };
        Result::Ok(Object { mode: blob.mode, id })
    };
    blobs
        .iter()
        .map(|&(name, blob)| Ok((name, blob.map(|blob| write(name, blob)).transpose()?)))
        .collect()
}
