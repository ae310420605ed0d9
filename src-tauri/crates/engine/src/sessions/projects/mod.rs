//! A project's settings file, and the user's approval of the commands in it.

mod file;
mod propose;

use std::path::{Path, PathBuf};

use belay_guard::sandbox::really_exists;
use belay_protocol::projects::*;
use belay_protocol::{ErrorCode, Event};
use belay_store::Store;
use belay_store::worktrees::WorktreeRow;
use derive_new::new;
pub use propose::proposals;

use super::Sessions;
use crate::events::Events;
use crate::failure::{Result, failure};

pub const FILE_NAME: &str = ".belay.toml";

#[derive(new)]
pub struct Projects {
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
}

impl Projects {
    /// Read anew each time, so that a changed command never runs on an earlier approval.
    pub fn get(&self, folder: &Path) -> Result<Project> {
        let worktree = self.store.worktree_around(folder)?;
        let origin = |path: &Path| origin_in(worktree.as_ref(), path);
        let top = folder.ancestors().find(|top| really_exists(&top.join(".git"))).unwrap_or(folder);
        let mut upwards = folder.ancestors().take_while(|above| above.starts_with(top));
        let home = upwards.find(|it| has_file(it) || has_file(&origin(it))).unwrap_or(folder);
        let (settings, problem) = match file::read(&source(home, &origin(home))) {
            Ok(settings) => (settings, None),
            Err(problem) => (Default::default(), Some(problem)),
        };
        let file::Settings { commands, copy } = settings;
        let is_idle = commands.check.is_none() && commands.setup.is_none();
        let approved = is_idle || self.store.is_approved(&origin(home), &json(&commands))?;
        Ok(Project { file: home.join(FILE_NAME).into(), commands, approved, copy, problem })
    }

    /// The user has typed the command, which approves it. A set-up in the same file stays as approved as it was.
    pub fn save_check(&self, folder: &Path, command: &str, after_turn: bool) -> Result<()> {
        let project = self.get(folder)?;
        let origin = self.main_checkout(project.folder());
        let [before, after] =
            file::write_check(&source(project.folder(), &origin), command, after_turn).map_err(
                |problem| failure(ErrorCode::Failed, problem, "Correct the file, then save again."),
            )?;
        if before.setup.is_none() || self.store.is_approved(&origin, &json(&before))? {
            self.store.approve(&origin, &json(&after))?;
        }
        self.announce_projects()
    }

    fn announce_projects(&self) -> Result<()> {
        for session in self.sessions.all_open()? {
            self.events.send(Event::Checks { session: session.id });
        }
        Ok(())
    }

    /// The folder itself or, in a worktree that Belay made, the same folder in the project.
    pub fn main_checkout(&self, folder: &Path) -> PathBuf {
        origin_in(self.store.worktree_around(folder).ok().flatten().as_ref(), folder)
    }

    pub fn describe(&self, GetProject { folder }: GetProject) -> Result<Project> {
        self.get(&self.sessions.resolve(folder.as_path())?)
    }

    pub fn approve(&self, ApproveProject { folder, commands }: ApproveProject) -> Result<()> {
        let project = self.get(&self.sessions.resolve(folder.as_path())?)?;
        if project.commands != commands {
            let message = format!("{} has changed since it was shown.", project.file);
            return Err(failure(ErrorCode::Stale, message, "Read its commands again."));
        }
        self.store.approve(&self.main_checkout(project.folder()), &json(&commands))?;
        self.announce_projects()
    }
}

fn has_file(folder: &Path) -> bool {
    really_exists(&folder.join(FILE_NAME))
}

/// A worktree lacks a file that is not committed, and then goes by its project's.
fn source(home: &Path, origin: &Path) -> PathBuf {
    if has_file(home) { home } else { origin }.join(FILE_NAME)
}

fn origin_in(worktree: Option<&WorktreeRow>, folder: &Path) -> PathBuf {
    let origin = |worktree: &WorktreeRow| {
        let inside = folder.strip_prefix(&worktree.path).ok()?;
        Some(worktree.repository.iter().chain(inside).collect())
    };
    worktree.and_then(origin).unwrap_or_else(|| folder.into())
}

fn json(commands: &ProjectCommands) -> String {
    serde_json::to_string(commands).unwrap_or_default()
}
