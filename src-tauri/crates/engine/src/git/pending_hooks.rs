//! Keeps git from running a hook, or obeying a setting, that an agent changed and nobody has accepted.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use belay_git::{Layout, Repository, Settings, risky_settings};
use belay_protocol::ErrorCode;
use belay_review::{FileState, Origin, RelPath};
use belay_workspace::{ScanMode, Workspace};

use super::Git;
use crate::failure::{Result, failure, names};
use crate::paths::on_disk;

/// What git is about to be asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It runs no hook, but may run a filter or a monitor.
    Reading,
    Writing,
}

/// The files that decide what git runs in one checkout.
pub struct CommandSources {
    common_folder: PathBuf,
    settings: BTreeSet<PathBuf>,
    /// Files and folders.
    hooks: BTreeSet<PathBuf>,
}

impl Git {
    /// Looks in every workspace that holds such a file, since worktrees share them. `outcome` says what was not done.
    pub(super) fn refuse_pending_hooks(
        &self,
        repository: &Repository,
        access: Access,
        outcome: &str,
    ) -> Result<()> {
        let (layout, settings) = (repository.layout()?, repository.settings()?);
        let sources = CommandSources::new(&repository.top, layout, &settings, access);
        self.refuse_pending(&sources, outcome)
    }

    pub(super) fn refuse_pending(&self, sources: &CommandSources, outcome: &str) -> Result<()> {
        self.refuse_unseen_hooks(sources, outcome)?;
        let mut sessions = self.store.sessions()?;
        sessions.retain(|session| sources.reach(&session.folder) && session.folder.is_dir());
        // An open session stands for its workspace, if there is one.
        sessions.sort_by_key(|session| session.is_open());
        let sessions: BTreeMap<_, _> = sessions.iter().map(|it| (it.workspace, it)).collect();
        for session in sessions.into_values() {
            let workspace = self.sessions.workspace(session)?;
            if session.is_open() {
                workspace.refresh(ScanMode::Incremental)?;
            } else if !sources.pending(&workspace).is_empty() {
                workspace.refresh(ScanMode::Full)?;
            }
            let paths = sources.pending(&workspace);
            if !paths.is_empty() {
                let message = format!(
                    "An agent's change to {} is still pending, and it decides what git runs.",
                    names(&paths)
                );
                let hint = format!(
                    "{outcome} Review it in {} session in {}, and accept or revert it first.",
                    if session.is_open() { "the" } else { "a reopened" },
                    session.folder.display()
                );
                return Err(failure(ErrorCode::Conflict, message, hint).with_paths(&paths));
            }
        }
        Ok(())
    }

    /// A linked worktree's hooks lie outside it, where no snapshot sees them. Only their times tell of a turn.
    fn refuse_unseen_hooks(&self, sources: &CommandSources, outcome: &str) -> Result<()> {
        let (sessions, workspaces) = (self.store.sessions()?, self.store.workspaces()?);
        let is_of_repository = |folder: &Path| {
            let layout =
                belay_git::find_top(folder).and_then(|top| Repository::internal(top).layout().ok());
            layout.is_some_and(|it| it.common_folder == sources.common_folder)
        };
        for hook in &sources.hooks {
            let Some(found) = hook.symlink_metadata().ok().filter(|it| !it.is_dir()) else {
                continue;
            };
            let changed = found.ctime().saturating_mul(1000) + found.ctime_nsec() / 1_000_000;
            for session in sessions.iter().filter(|it| it.created_at <= changed) {
                let own = workspaces.iter().find(|it| it.id == session.workspace);
                if own.is_some_and(|it| hook.starts_with(&it.path)) {
                    continue;
                }
                let turn = self.store.turns(session.id)?.into_iter().find(|turn| {
                    turn.started_at <= changed && turn.ended_at.is_none_or(|end| changed <= end)
                });
                if let Some(turn) = turn.filter(|_| is_of_repository(&session.folder)) {
                    let message = format!(
                        "The git hook {} changed during turn {} in {}, and git would run it.",
                        hook.display(),
                        turn.number,
                        session.folder.display()
                    );
                    let hint = format!(
                        "{outcome} Read the hook. Then delete it, or approve it with `touch`."
                    );
                    return Err(failure(ErrorCode::Conflict, message, hint));
                }
            }
        }
        Ok(())
    }
}

impl CommandSources {
    pub fn new(top: &Path, layout: Layout, settings: &Settings, access: Access) -> Self {
        let mut settings: BTreeSet<_> =
            settings.files.iter().flat_map(|file| link_and_target(file)).collect();
        // In a worktree, this file names the repository.
        settings.insert(top.join(".git"));
        let mut hooks = BTreeSet::new();
        if access == Access::Writing {
            let folder = layout.hooks_folder;
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let named_like_hooks = entries.filter(|it| !it.file_name().as_bytes().contains(&b'.'));
            let files = named_like_hooks.map(|entry| entry.path()).filter(|path| path.is_file());
            hooks.extend(files.flat_map(|file| link_and_target(&file)));
            // Husky's hooks, in `.husky/_`, only call those beside that folder.
            let containing = folder.parent().filter(|_| folder.ends_with("_")).map(Path::to_owned);
            hooks.extend(containing.into_iter().chain([folder]).filter(|it| !top.starts_with(it)));
        }
        Self { common_folder: layout.common_folder, settings, hooks }
    }

    fn reach(&self, workspace: &Path) -> bool {
        let mut all = self.settings.iter().chain(&self.hooks).chain([&self.common_folder]);
        all.any(|path| path.starts_with(workspace) || workspace.starts_with(path))
    }

    fn pending(&self, workspace: &Workspace) -> BTreeSet<RelPath> {
        let is_source = |(path, state): &(&RelPath, &std::sync::Arc<FileState>)| {
            let file = on_disk(workspace.root(), path);
            let is_hook = self.hooks.iter().any(|hook| file.starts_with(hook))
                && !path.name().ends_with(b".sample");
            // A submodule's count too, since git looks into each.
            let is_setting = self.settings.contains(&file)
                || (path.is_git_settings()
                    && path.name() != b"exclude"
                    && file.starts_with(&self.common_folder));
            (is_hook || is_setting)
                && is_agents(state)
                && [&state.base, &state.disk].iter().any(|it| it.exists() && !it.is_folder())
                && (is_hook || state.base.exists() || !is_harmless(&file))
        };
        workspace.view().pending.iter().filter(is_source).map(|(path, _)| path.clone()).collect()
    }
}

fn is_agents(state: &FileState) -> bool {
    state.origins().iter().any(|it| matches!(it, Origin::Turn { .. } | Origin::Inherited(_)))
}

/// As the settings are that `git init` writes.
fn is_harmless(file: &Path) -> bool {
    let bytes = file.is_file().then(|| std::fs::read(file).ok()).flatten();
    bytes.is_some_and(|bytes| risky_settings(&bytes).is_ok_and(|risky| risky.is_empty()))
}

/// Where a file is and, if it is a link, where that leads.
fn link_and_target(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let place = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    place().into_iter().chain(file.canonicalize().ok())
}
