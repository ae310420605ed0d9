//! Makes a worktree for a new session.

pub mod held_task;
pub mod listing;
pub mod managed;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::{fs, io};

use belay_git::{GitOutput, Repository};
use belay_ids::SessionId;
use belay_protocol::git::*;
use belay_protocol::sessions::CreateSession;
use belay_protocol::terminals::{Launch, StartTerminal};
use belay_protocol::{ErrorCode, Event, Home, OsText};
use belay_store::Store;
use belay_store::worktrees::WorktreeRow;
use derive_new::new;
use parking_lot::Mutex;

use super::Git;
use super::commit::no_repository;
use super::failure::refusal;
use super::pending_hooks::Access;
use crate::events::Events;
use crate::failure::{Result, failure};
use crate::lifecycle::Lifecycle;
use crate::sessions::Sessions;
use crate::sessions::projects::Projects;
use crate::terminals::Terminals;

/// A few words, short enough to type.
const NAME_CHARS: usize = 40;
const LISTED_BRANCHES: usize = 100;

#[derive(new)]
pub struct Worktrees {
    home: &'static Home,
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
    projects: &'static Projects,
    terminals: &'static Terminals,
    lifecycle: &'static Lifecycle,
    git: &'static Git,
    /// The worktrees that are being made or tidied away.
    #[new(default)]
    busy: Mutex<Vec<PathBuf>>,
    #[new(default)]
    checkouts: Mutex<Vec<Checkout>>,
    /// The sessions whose held task will start by itself.
    #[new(default)]
    awaited: Mutex<BTreeSet<SessionId>>,
    /// Held while a task is being started, so that it starts once.
    #[new(default)]
    releasing: Mutex<()>,
}

/// A worktree that git may still be filling.
struct Checkout {
    /// As it was given to `CreateInWorktree`.
    folder: OsText,
    client_has_left: Arc<AtomicBool>,
    cancelled: Weak<AtomicBool>,
}

impl Worktrees {
    /// Ends git and its hook for the worktree that is being made of this folder, and for those whose client has left.
    pub fn cancel_checkouts(&self, folder: Option<&OsText>) {
        self.checkouts.lock().retain(|checkout| {
            let is_meant =
                folder == Some(&checkout.folder) || checkout.client_has_left.load(SeqCst);
            checkout
                .cancelled
                .upgrade()
                .inspect(|flag| _ = flag.fetch_or(is_meant, SeqCst))
                .is_some()
        });
    }

    pub fn branches(&self, ListBranches { folder }: ListBranches) -> Result<Option<Branches>> {
        let folder = self.sessions.resolve(folder.as_path())?;
        let Some(repository) = self.git.repository(&folder, None) else { return Ok(None) };
        if repository.resolve("HEAD")?.is_none() {
            return Ok(None);
        }
        let mut all = Vec::new();
        for kind in ["refs/heads", "refs/remotes"] {
            let found =
                refs(&repository, kind)?.into_iter().filter(|name| !name.ends_with("/HEAD"));
            all.extend(found.take(LISTED_BRANCHES));
        }
        Ok(Some(Branches { current: repository.branch()?, all }))
    }

    pub fn create_session(
        &self,
        CreateInWorktree { session, base, env }: CreateInWorktree,
        client: Option<u32>,
        has_left: &Arc<AtomicBool>,
    ) -> Result<SessionId> {
        let cancelled = Arc::<AtomicBool>::default();
        self.checkouts.lock().push(Checkout {
            folder: session.folder.clone(),
            client_has_left: has_left.clone(),
            cancelled: Arc::downgrade(&cancelled),
        });
        // The client may have left already.
        self.cancel_checkouts(None);
        let folder = &self.sessions.resolve(session.folder.as_path())?;
        let name = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let title =
            &session.title.clone().filter(|title| !title.trim().is_empty()).unwrap_or_else(name);
        let repository =
            self.git.repository(folder, env.clone()).ok_or_else(|| no_repository(folder))?;
        let project = self.projects.get(folder)?;
        if let Some(problem) = &project.problem {
            return Err(failure(ErrorCode::Failed, problem, "Correct the file, then try again."));
        }
        self.git.refuse_pending_hooks(&repository, Access::Writing, "No worktree was made.")?;
        let (row, _busy) = self.add(&repository, title, base.as_deref(), &cancelled)?;
        let within = |path: &Path| -> PathBuf {
            let inside = path.strip_prefix(&repository.top).unwrap_or(Path::new(""));
            row.path.iter().chain(inside).collect()
        };
        let fill = || {
            if !within(folder).canonicalize().is_ok_and(|it| it.is_dir() && it == within(folder)) {
                let message = format!(
                    "{} is not part of the commit that the worktree starts from.",
                    folder.display()
                );
                let hint = "Commit the folder first, or work in place.";
                return Err(failure(ErrorCode::NotFound, message, hint));
            }
            for path in project.copy.iter().map(|path| project.folder().join(path)) {
                copy_in(&path, &within(&path), &row.path).map_err(|cause| {
                    let message =
                        format!("Belay cannot copy {} to the worktree: {cause}.", path.display());
                    let hint = "Check that it is readable, or take it off worktree.copy.";
                    failure(ErrorCode::Failed, message, hint)
                })?;
            }
            self.lifecycle
                .create_in(CreateSession { title: Some(title.clone()), ..session }, &within(folder))
        };
        let session = fill().inspect_err(|_| self.abandon(&repository, &row))?;
        if let Some(line) = project.runnable().and_then(|commands| commands.setup.clone()) {
            let start = StartTerminal {
                session,
                launch: Launch::Tool {
                    title: Some("Set-up".into()),
                    argv: vec!["/bin/sh".into(), "-c".into(), line.as_str().into()],
                },
                env,
                folder: Some(OsText::from(within(project.folder()))),
                size: None,
                sandbox: None,
            };
            self.terminals.start(start, client)?;
        }
        Ok(session)
    }

    fn add(
        &self,
        repository: &Repository,
        title: &str,
        base: Option<&str>,
        cancelled: &AtomicBool,
    ) -> Result<(WorktreeRow, BusyWorktree<'_>)> {
        let Some(start) = repository.resolve(base.unwrap_or("HEAD"))? else {
            let (message, hint) = match base {
                Some(base) => (
                    format!("There is no branch or commit called {base}."),
                    "`git branch --all` lists them.",
                ),
                None => (
                    "This repository has no commit for a worktree to start from.".into(),
                    "Make a first commit, or work in place.",
                ),
            };
            return Err(failure(ErrorCode::NotFound, message, hint));
        };
        let project = self.projects.main_checkout(&repository.top);
        let lock = super::lock_of(&project);
        let _locked = lock.lock();
        let branches = refs(repository, "refs/heads")?;
        let target = match base.map(|base| base.trim_start_matches("refs/heads/")) {
            Some(base) if branches.iter().any(|branch| branch == base) => Some(base.into()),
            _ => repository.branch()?,
        };
        // A branch is a file, so it leaves no room for a folder of its name, nor does a folder for a file.
        let is_taken = |name: &str| {
            branches.iter().any(|branch| Path::new(&branch.to_lowercase()).starts_with(name))
        };
        let prefix = if branches.iter().any(|it| it.eq_ignore_ascii_case("belay")) {
            "belay-"
        } else {
            "belay/"
        };
        let branch = numbered(&format!("{prefix}{}", slug(title)), |name| Ok(!is_taken(name)))?;
        let place = self.place_for(&project)?;
        // A path that was used before has a history in the store, which is not this worktree's.
        let is_free = |name: &str| {
            let path = place.join(name);
            Ok(path.symlink_metadata().is_err() && self.store.worktree_around(&path)?.is_none())
        };
        let path = place.join(numbered(&slug(title), is_free)?);
        repository.git(&["branch", "--no-track", &branch, &start]).bytes()?;
        let (busy, start) = (BusyWorktree::new(self, &path), Some(start));
        let mut row =
            WorktreeRow { path, repository: project, branch, target, start, hook_failure: None };
        let mut make = || {
            // First, so that whatever stops this leaves nothing that Belay does not list.
            self.store.put_worktree(&row)?;
            row.hook_failure = Self::check_out(repository, &row, cancelled)?;
            Ok(self.store.put_worktree(&row)?)
        };
        let made: Result<()> = make();
        made.inspect_err(|_| self.abandon(repository, &row))?;
        Ok((row, busy))
    }

    /// Gives what the post-checkout hook printed, if it failed.
    fn check_out(
        repository: &Repository,
        row: &WorktreeRow,
        cancelled: &AtomicBool,
    ) -> Result<Option<String>> {
        let GitOutput { status, stderr, .. } =
            repository.add_worktree(&row.path, &row.branch, cancelled)?;
        if cancelled.load(SeqCst) {
            let hint = "Start again.";
            return Err(failure(ErrorCode::Cancelled, "The worktree was cancelled.", hint));
        }
        match status {
            Some(0) => Ok(None),
            // Git removes a worktree that it could not fill, and runs the hook last.
            Some(status) if row.path.join(".git").is_file() => {
                Ok(Some(format!("{stderr}\nIt exited with status {status}.").trim_start().into()))
            }
            _ => Err(refusal(
                "Git could not make the worktree.",
                &stderr,
                "Mend that, then try again.",
            )),
        }
    }

    /// Takes back a worktree that no session ever saw. One that will not go stays listed.
    fn abandon(&self, repository: &Repository, row: &WorktreeRow) {
        // The second lifts the lock that a `git worktree add` leaves if it is killed.
        let _ = repository.git(&["worktree", "remove", "--force", "--force"]).arg(&row.path).run();
        let _ = repository.git(&["branch", "-D", &row.branch]).run();
        let has_history = self
            .store
            .workspaces()
            .is_ok_and(|all| all.iter().any(|it| it.path.starts_with(&row.path)));
        if !row.path.exists() && !has_history {
            let _ = self.store.forget_worktree(&row.path);
        }
    }

    /// The folder for a project's worktrees, which lies in no project and not in Belay's state.
    fn place_for(&self, project: &Path) -> Result<PathBuf> {
        let beside = |folder: &Path| {
            let mut name = folder.file_name()?.to_owned();
            name.push("-worktrees");
            Some(folder.with_file_name(name))
        };
        let state = self.home.state.canonicalize().unwrap_or_else(|_| self.home.state.clone());
        let usual = match self.home.portable {
            true => beside(&state),
            false => std::env::home_dir()
                .and_then(|home| home.canonicalize().ok())
                .map(|it| it.join(".belay-worktrees")),
        };
        let usual = usual.zip(project.file_name()).map(|(all, name)| all.join(name));
        let open = self.sessions.all_open()?.into_iter().map(|row| row.folder);
        let barred: Vec<_> = open.chain([state, project.into()]).collect();
        let is_clear = |place: &PathBuf| !barred.iter().any(|folder| place.starts_with(folder));
        let made =
            |place: PathBuf| fs::create_dir_all(&place).and_then(|()| place.canonicalize()).ok();
        let mut places = usual.into_iter().chain(beside(project)).filter(is_clear).filter_map(made);
        places.find(is_clear).ok_or_else(|| {
            let message = format!(
                "There is no place for a worktree outside {} and the open folders.",
                project.display()
            );
            let hint = "Complete the sessions in the folders above it, or work in place.";
            failure(ErrorCode::Failed, message, hint)
        })
    }
}

/// While it lasts, a worktree with no open session does not count as left.
pub struct BusyWorktree<'a>(&'a Worktrees, PathBuf);

impl<'a> BusyWorktree<'a> {
    pub fn new(worktrees: &'a Worktrees, worktree: &Path) -> Self {
        worktrees.busy.lock().push(worktree.into());
        Self(worktrees, worktree.into())
    }
}

impl Drop for BusyWorktree<'_> {
    fn drop(&mut self) {
        let mut busy = self.0.busy.lock();
        if let Some(at) = busy.iter().position(|path| *path == self.1) {
            busy.remove(at);
        }
        self.0.events.send(Event::Sessions);
    }
}

fn refs(repository: &Repository, kind: &str) -> Result<Vec<String>> {
    let git = repository.git(&[
        "for-each-ref",
        "--sort=-committerdate",
        "--format=%(refname:lstrip=2)",
        kind,
    ]);
    Ok(git.text()?.lines().map(String::from).collect())
}

/// The first words of a title, fit for a branch and a folder.
fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let mut slug = String::new();
    for word in title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug = word.chars().take(NAME_CHARS).collect();
        } else if slug.chars().count() + word.chars().count() < NAME_CHARS {
            slug = format!("{slug}-{word}");
        } else {
            break;
        }
    }
    if slug.is_empty() { "task".into() } else { slug }
}

fn numbered(name: &str, is_free: impl Fn(&str) -> Result<bool>) -> Result<String> {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while !is_free(&candidate)? {
        number += 1;
        candidate = format!("{name}-{number}");
    }
    Ok(candidate)
}

/// Copies what the worktree lacks. A path that the project lacks too is passed over.
fn copy_in(from: &Path, to: &Path, worktree: &Path) -> io::Result<()> {
    let mut folders = to.ancestors().skip(1).take_while(|folder| *folder != worktree);
    if folders.any(Path::is_symlink) {
        return Err(io::Error::other("a folder on its way is a link"));
    }
    if !from.exists() {
        return Ok(());
    }
    fs::create_dir_all(to.parent().unwrap_or(worktree))?;
    // The named path is followed, since a relative link would lead nowhere from the worktree.
    copy(&from.canonicalize()?, to)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let (kind, present) = (from.symlink_metadata()?.file_type(), to.symlink_metadata().ok());
    if kind.is_dir() && present.as_ref().is_none_or(fs::Metadata::is_dir) && !to.starts_with(from) {
        fs::create_dir_all(to)?;
        from.read_dir()?.try_for_each(|entry| {
            entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
        })
    } else if present.is_none() && kind.is_symlink() {
        std::os::unix::fs::symlink(from.read_link()?, to)
    } else if present.is_none() && kind.is_file() {
        fs::copy(from, to).map(drop)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn any_title_gives_a_name_that_git_takes() {
        assert_eq!(slug("Don't round ¥ prices (again)!"), "dont-round-prices-again");
        assert_eq!(slug("--force ../@{x}.lock"), "force-x-lock");
        assert_eq!(slug("価格を丸める"), "価格を丸める");
        assert_eq!(slug("🎉"), "task");
        assert_eq!(slug(&"long word ".repeat(20)), "long-word-long-word-long-word-long-word");
    }
}
