//! Worktrees that outlive their sessions: listing, reopening and removing them.

use std::path::Path;

use belay_ids::SessionId;
use belay_protocol::git::*;
use belay_protocol::sessions::CreateSession;
use belay_protocol::{ErrorCode, OsText};
use belay_store::SessionRow;
use belay_store::worktrees::WorktreeRow;

use super::Worktrees;
use super::managed::ManagedWorktree;
use crate::failure::{Failure, Result, failure};

impl Worktrees {
    /// It runs no git. `sessions` are all that there were a moment ago.
    pub fn list_known(&self, sessions: &[SessionRow]) -> Result<Vec<KnownWorktree>> {
        let rows = self.store.worktrees()?;
        let busy = self.busy.lock().clone();
        let is_open_in = |sessions: &[SessionRow], path: &Path| {
            sessions.iter().any(|it| it.is_open() && it.folder.starts_with(path))
        };
        // One that has just been made may have got its session since.
        let latest = std::cell::LazyCell::new(|| self.store.sessions().unwrap_or_default());
        let known = |WorktreeRow { path, repository, branch, .. }: WorktreeRow| {
            let inside = sessions.iter().filter(|session| session.folder.starts_with(&path));
            let session = inside.max_by_key(|it| (it.is_open(), it.id));
            KnownWorktree {
                session: session.map(|it| it.id),
                is_left: !is_open_in(sessions, &path)
                    && !busy.contains(&path)
                    && !is_open_in(&latest, &path),
                path: path.into(),
                project: repository.into(),
                branch,
            }
        };
        Ok(rows.into_iter().filter(|row| row.path.is_dir()).map(known).collect())
    }

    pub fn list(&self, _: ListWorktrees) -> Result<Vec<ListedWorktree>> {
        let listed = |worktree: KnownWorktree| {
            let state = self.managed(&worktree.path, None).and_then(|it| it.describe(self.git));
            let problem = state.as_ref().err().map(|Failure(error)| error.message.clone());
            ListedWorktree { worktree, state: state.ok(), problem }
        };
        Ok(self.list_known(&self.store.sessions()?)?.into_iter().map(listed).collect())
    }

    pub fn reopen(&self, ReopenWorktree { path }: ReopenWorktree) -> Result<SessionId> {
        // So that two requests at once make one session.
        let lock = crate::git::lock_of(path.as_path());
        let _locked = lock.lock();
        let KnownWorktree { session, branch, .. } = self.known(&path)?;
        let Some(id) = session else {
            // A session that was in a subfolder left its pending changes with that folder.
            let mut folders = self.store.workspaces()?.into_iter().map(|workspace| workspace.path);
            let earlier = folders.find(|it| it.starts_with(path.as_path()) && it.is_dir());
            let (folder, title) = (earlier.map_or(path, OsText::from), Some(branch));
            return self.lifecycle.create(CreateSession { folder, title, sandbox: None });
        };
        let session = self.sessions.get(id)?;
        if !session.is_open() {
            self.sessions.activate(&session)?;
        }
        Ok(id)
    }

    pub fn remove(&self, call: RemoveWorktree) -> Result<RemovedWorktree> {
        self.known(&call.path)?;
        self.managed(&call.path, call.env)?.remove(self.git, &call.discard)
    }

    fn known(&self, path: &OsText) -> Result<KnownWorktree> {
        let all = self.list_known(&self.store.sessions()?)?;
        all.into_iter().find(|it| it.path == *path).ok_or_else(|| {
            let message = format!("Belay has no worktree at {path}.");
            failure(ErrorCode::NotFound, message, "`belay worktrees` lists them.")
        })
    }

    fn managed(&self, path: &OsText, env: Environment) -> Result<ManagedWorktree> {
        ManagedWorktree::containing(self.git, path.as_path(), env)?.ok_or_else(|| {
            let message = format!("Git no longer knows {path} as a worktree.");
            let hint = "Run `git worktree repair` in its project, or delete the folder yourself.";
            failure(ErrorCode::NotFound, message, hint)
        })
    }
}
