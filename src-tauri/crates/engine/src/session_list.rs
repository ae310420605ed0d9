//! Sessions as clients list them, with what every service has to say of each.

use std::collections::{BTreeSet, HashSet};

use belay_ids::SessionId;
use belay_protocol::OsText;
use belay_protocol::sessions::*;
use belay_protocol::terminals::{Activity, Terminal};
use belay_review::{Hunk, Reviewer};
use belay_store::{SessionRow, Status, Store};
use belay_workspace::Workspace;
use derive_new::new;

use crate::checks::Checks;
use crate::failure::Result;
use crate::git::finish::Finisher;
use crate::git::worktree::Worktrees;
use crate::lifecycle::demo;
use crate::sessions::claims::Claims;
use crate::sessions::projects::Projects;
use crate::sessions::{Sessions, reviewer};
use crate::terminals::Terminals;

const RECENT_FOLDERS: usize = 12;

#[derive(new)]
pub struct SessionList {
    store: &'static Store,
    claims: &'static Claims,
    sessions: &'static Sessions,
    projects: &'static Projects,
    terminals: &'static Terminals,
    checks: &'static Checks,
    worktrees: &'static Worktrees,
    finisher: &'static Finisher,
}

impl SessionList {
    pub fn overview(&self, _: ListSessions) -> Result<SessionListing> {
        let (rows, terminals) = (self.store.sessions()?, self.terminals.list()?);
        let mut left_worktrees = self.worktrees.list_known(&rows)?;
        left_worktrees.retain(|worktree| worktree.is_left);
        let mut listed = HashSet::new();
        let recent = self
            .store
            .workspaces()?
            .into_iter()
            .map(|workspace| self.projects.main_checkout(&workspace.path))
            .filter(|path| !demo::holds(path) && listed.insert(path.clone()));
        Ok(SessionListing {
            sessions: rows.iter().map(|row| self.describe_row(row, &rows, &terminals)).collect(),
            recent_folders: recent.take(RECENT_FOLDERS).map(OsText::from).collect(),
            opening: self.claims.progress(),
            left_worktrees,
            home: std::env::home_dir().unwrap_or_default().into(),
        })
    }

    pub fn describe(&self, id: SessionId) -> Result<Session> {
        let row = self.sessions.get(id)?;
        Ok(self.describe_row(&row, &self.store.sessions()?, &self.terminals.list()?))
    }

    fn describe_row(
        &self,
        row: &SessionRow,
        all: &[SessionRow],
        terminals: &[Terminal],
    ) -> Session {
        let id = row.id;
        let terminals: Vec<_> =
            terminals.iter().filter(|terminal| terminal.session == id).cloned().collect();

        let agents = terminals.iter().filter(|it| it.has_agent);
        let activities: Vec<_> =
            agents.map(|it| it.activity).chain(self.terminals.run_activity(id)).collect();
        let activity = [Activity::NeedsYou, Activity::Working, Activity::Unknown, Activity::Idle]
            .into_iter()
            .find(|activity| activities.contains(activity))
            .unwrap_or(Activity::Exited);
        let (to_review, protection) = match row.is_open().then(|| self.sessions.workspace(row)) {
            None => Default::default(),
            Some(Err(failure)) => {
                (0, Protection { notice: Some(failure.0.message), ..Protection::default() })
            }
            Some(Ok(workspace)) => count_changes(&workspace, &reviewer(row, all)),
        };
        let worktree = self.store.worktree_around(&row.folder).ok().flatten();
        Session {
            id,
            title: row.title.clone(),
            description: row.description.clone(),
            workspace: row.folder.clone().into(),
            project: self.projects.main_checkout(&row.folder).into(),
            has_lost_worktree: worktree.as_ref().is_some_and(|it| !it.path.exists()),
            hook_failure: worktree.as_ref().and_then(|it| it.hook_failure.clone()),
            branch: worktree.map(|it| it.branch),
            finish: self.finisher.state(row),
            held_task: self.worktrees.held_task(row),
            has_failed_revert: (self.store.held_reverts(row.id))
                .is_ok_and(|held| held.iter().any(|it| it.problem.is_some())),
            check: row.is_open().then(|| self.checks.most_relevant(row).ok()).flatten().flatten(),
            status: match row.status {
                Status::Active => SessionStatus::Active,
                Status::Paused => SessionStatus::Paused,
                Status::Failed => SessionStatus::Failed,
                Status::Completed => SessionStatus::Completed,
            },
            activity,
            to_review,
            suggestions: if row.is_open() {
                self.store.waiting_suggestions(row.id).unwrap_or(0)
            } else {
                0
            },
            terminals,
            protection,
            sandbox: row.sandbox,
            created_at: row.created_at,
            active_at: row.active_at,
            finished_at: row.finished_at,
        }
    }
}

/// How many things a session has to review, and how well its workspace is protected.
fn count_changes(workspace: &Workspace, reviewer: &Reviewer) -> (u32, Protection) {
    let view = workspace.view();
    let to_review = view.changes().iter().filter(|change| {
        view.committed.get(&change.path) != Some(&false)
            && change.state.hunks.iter().any(|hunk| reviewer.has_part_in(hunk))
    });
    let is_listed = |hunk: &Hunk| reviewer.lists(hunk);
    let losses =
        view.changes().iter().filter(|it| it.is_loss() && it.state.hunks.iter().any(is_listed));
    let turns = view.git_losses.iter().map(|loss| loss.turn);
    let turns: BTreeSet<_> =
        turns.filter(|turn| turn.session == reviewer.session).map(|turn| turn.number).collect();
    let protection = Protection {
        files: view.protected,
        unprotected: view.unprotected,
        branch: view.branch.clone(),
        notice: view.notice.clone(),
        is_missing: view.is_missing,
        losses: (losses.count() + turns.len()) as u32,
        storing: workspace
            .storing()
            .map(|(bytes, saved_bytes)| StoringProgress { bytes, saved_bytes }),
    };
    ((to_review.count() + turns.len()) as u32, protection)
}
