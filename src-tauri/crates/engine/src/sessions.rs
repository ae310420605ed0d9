use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_protocol::sessions::*;
use belay_protocol::terminals::{Activity, Launch, StartTerminal, Terminal};
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::{Hunk, Ownership, RelPath, Viewer};
use belay_store::{SessionRow, Status};
use belay_workspace::Workspace;

use crate::fault::{Result, fault};
use crate::peer::Peer;
use crate::{Engine, demo, launch};

const RECENT_FOLDERS: usize = 12;
const MAX_TITLE_CHARS: usize = 200;

impl Engine {
    pub fn session(&self, id: &str) -> Result<SessionRow> {
        let found = id.parse().map_or(Ok(None), |number| self.store.session(number))?;
        let found = found.filter(|row| row.id.to_string() == id);
        found.ok_or_else(|| {
            fault(
                ErrorCode::NotFound,
                format!("There is no session {id:?}."),
                "`belay sessions` lists them.",
            )
        })
    }

    pub fn viewer(&self, session: &SessionRow) -> Result<Viewer> {
        Ok(viewer(session, &self.store.sessions()?))
    }

    /// Makes a paused, failed or completed session active, and gives its workspace.
    pub fn activate(&self, session: &SessionRow) -> Result<Arc<Workspace>> {
        if session.status != Status::Active {
            self.set_status(session, Status::Active)?;
        }
        self.workspace(&SessionRow { status: Status::Active, ..session.clone() })
    }

    /// For an agent that exited with an error that the user did not cause.
    pub fn mark_failed(&self, id: belay_review::SessionId) -> Result<()> {
        if self.session(&id.to_string())?.status == Status::Active {
            self.store.update_session(id, None, None, Some(Status::Failed))?;
        }
        Ok(())
    }

    /// Ends what is running, so that the engine can exit.
    pub fn wind_down(&self) {
        self.folders.cancel(None);
        self.cancel_finishes();
        self.stop_tabs(|_| true);
        self.stop_checks(|_| true);
    }

    pub fn set_status(&self, session: &SessionRow, status: Status) -> Result<()> {
        let _claim = self.folders.claim(OsText::default(), &session.folder);
        if !session.is_open() && status != Status::Completed {
            self.refuse_removed_worktree(&session.folder)?;
            self.refuse_nesting(&session.folder)?;
        }
        if matches!(status, Status::Paused | Status::Completed) {
            self.end_work(session)?;
        }
        self.store.update_session(session.id, None, None, Some(status))?;
        self.events.send(Event::Sessions);
        self.announce_neighbours(session)
    }

    fn refuse_removed_worktree(&self, folder: &Path) -> Result<()> {
        if self.store.worktree_around(folder)?.is_some_and(|worktree| !worktree.path.exists()) {
            let message = "This session's worktree has been removed, so it cannot be reopened.";
            return Err(fault(ErrorCode::Invalid, message, "Start a new session in its project."));
        }
        Ok(())
    }

    /// Belay cannot end a command that a client runs itself.
    pub fn refuse_runs(&self, session: &SessionRow) -> Result<()> {
        if self.runs.lock().contains_key(&session.id) {
            let message = "A command that `belay run` started is still running in this session.";
            return Err(fault(ErrorCode::Busy, message, "End it in its own terminal first."));
        }
        Ok(())
    }

    /// Stops the session's terminals, which ends their turns.
    fn end_work(&self, session: &SessionRow) -> Result<()> {
        self.refuse_runs(session)?;
        self.stop_tabs(|tab| tab.session == session.id);
        self.end_checks(session.id);
        Ok(())
    }

    /// Whose changes are whose depends on which sessions are open.
    fn announce_neighbours(&self, session: &SessionRow) -> Result<()> {
        let neighbours =
            self.store.sessions()?.into_iter().filter(|row| row.workspace == session.workspace);
        self.events.send(Event::Files {
            sessions: neighbours.map(|row| row.id.to_string()).collect(),
            paths: None,
        });
        self.release(session.workspace)
    }

    fn describe(&self, row: &SessionRow, all: &[SessionRow], terminals: &[Terminal]) -> Session {
        let id = row.id.to_string();
        let terminals: Vec<_> =
            terminals.iter().filter(|terminal| terminal.session == id).cloned().collect();
        let run = self.runs.lock().get(&row.id).map(|run| run.follower.clone());
        let agents = terminals.iter().filter(|it| it.has_agent);
        let activities: Vec<_> =
            agents.map(|it| it.activity).chain(run.map(|run| run.activity())).collect();
        let activity = [Activity::NeedsYou, Activity::Working, Activity::Unknown, Activity::Idle]
            .into_iter()
            .find(|activity| activities.contains(activity))
            .unwrap_or(Activity::Exited);
        let (to_review, protection) = match row.is_open().then(|| self.workspace(row)) {
            None => Default::default(),
            Some(Err(fault)) => {
                (0, Protection { notice: Some(fault.0.message), ..Protection::default() })
            }
            Some(Ok(workspace)) => {
                let (view, viewer) = (workspace.view(), viewer(row, all));
                let to_review = view.changes().iter().filter(|change| {
                    view.committed.get(&change.path) != Some(&false)
                        && change.state.hunks.iter().any(|hunk| viewer.has_part_in(hunk))
                });
                let is_listed = |hunk: &Hunk| viewer.ownership(&hunk.origins) != Ownership::Other;
                let losses = view
                    .changes()
                    .iter()
                    .filter(|it| it.is_loss() && it.state.hunks.iter().any(is_listed));
                let turns = view
                    .git_losses
                    .iter()
                    .map(|loss| loss.turn)
                    .filter(|turn| turn.session == row.id);
                let turns: BTreeSet<_> = turns.map(|turn| turn.number).collect();
                let (branch, notice) = (view.branch.clone(), view.notice.clone());
                (
                    (to_review.count() + turns.len()) as u32,
                    Protection {
                        files: view.protected,
                        unprotected: view.unprotected,
                        branch,
                        notice,
                        is_missing: view.is_missing,
                        losses: (losses.count() + turns.len()) as u32,
                        storing: workspace
                            .storing()
                            .map(|(bytes, saved_bytes)| Storing { bytes, saved_bytes }),
                    },
                )
            }
        };
        let worktree = self.store.worktree_around(&row.folder).ok().flatten();
        Session {
            id,
            title: row.title.clone(),
            description: row.description.clone(),
            workspace: row.folder.clone().into(),
            project: self.origin(&row.folder).into(),
            has_lost_worktree: worktree.as_ref().is_some_and(|it| !it.path.exists()),
            hook_failure: worktree.as_ref().and_then(|it| it.hook_failure.clone()),
            branch: worktree.map(|it| it.branch),
            finish: self.finish_state(row),
            held_task: self.held_task(row),
            has_failed_revert: (self.store.held_reverts(row.id))
                .is_ok_and(|held| held.iter().any(|it| it.problem.is_some())),
            check: row.is_open().then(|| self.leading_check(row).ok()).flatten().flatten(),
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

    pub fn describe_one(&self, id: &str) -> Result<Session> {
        Ok(self.describe(&self.session(id)?, &self.store.sessions()?, &self.terminals()?))
    }
}

fn viewer(session: &SessionRow, all: &[SessionRow]) -> Viewer {
    Viewer {
        session: session.id,
        open: all.iter().filter(|row| row.is_open()).map(|row| row.id).collect(),
    }
}

pub fn list(peer: &Peer, _: ListSessions) -> Result<Overview> {
    let (rows, terminals) = (peer.store.sessions()?, peer.terminals()?);
    let mut left_worktrees = peer.known_worktrees(&rows)?;
    left_worktrees.retain(|worktree| worktree.is_left);
    let mut listed = std::collections::HashSet::new();
    let recent = peer
        .store
        .workspaces()?
        .into_iter()
        .map(|workspace| peer.origin(&workspace.path))
        .filter(|path| !demo::holds(path) && listed.insert(path.clone()));
    Ok(Overview {
        sessions: rows.iter().map(|row| peer.describe(row, &rows, &terminals)).collect(),
        recent_folders: recent.take(RECENT_FOLDERS).map(OsText::from).collect(),
        opening: peer.folders.progress(),
        left_worktrees,
        home: std::env::home_dir().unwrap_or_default().into(),
    })
}

pub fn create(peer: &Peer, call: CreateSession) -> Result<Session> {
    let path = resolve(peer, call.folder.as_path())?;
    create_in(peer, call, &path)
}

/// `path` is canonical. The call's own folder only names the first snapshot's progress.
pub fn create_in(
    peer: &Peer,
    CreateSession { folder, title, sandbox }: CreateSession,
    path: &Path,
) -> Result<Session> {
    let claim = peer.folders.claim(folder, path);
    let created = peer.open_folder(&claim).and_then(|workspace| {
        // A session in an ignored folder of an open workspace would otherwise protect nothing.
        let inside = path
            .strip_prefix(workspace.root())
            .ok()
            .and_then(|inside| RelPath::new(inside.as_os_str().as_encoded_bytes()));
        if let Some(inside) = inside.filter(|inside| workspace.hides(inside)) {
            workspace.protect(&inside)?;
        }
        let neighbours: Vec<_> = peer
            .store
            .sessions()?
            .into_iter()
            .filter(|row| row.workspace == workspace.id())
            .collect();
        let title = title
            .as_deref()
            .and_then(tidy_title)
            .unwrap_or_else(|| default_title(path, &neighbours));
        let id = peer.store.create_session(workspace.id(), &title)?;
        peer.note_first_head(id, workspace.root())?;
        if sandbox == Some(true) {
            peer.store.set_sandbox(id, true)?;
        }
        if !neighbours.iter().any(SessionRow::is_open) {
            workspace.welcome(id)?;
        }
        peer.describe_one(&id.to_string())
    });
    drop(claim);
    peer.events.send(Event::Sessions);
    created
}

/// The canonical path of a folder that can be read.
pub fn resolve(engine: &Engine, given: &Path) -> Result<PathBuf> {
    let path = expand_home(given);
    if !path.is_absolute() {
        let message = format!("\"{}\" is not a full path.", given.display());
        return Err(fault(
            ErrorCode::Invalid,
            message,
            "Start it with / or ~, or choose the folder in the dialog.",
        ));
    }
    let canonical =
        path.canonicalize().and_then(|path| path.read_dir().map(|_| path)).map_err(|cause| {
            let path = path.display();
            match cause.kind() {
                io::ErrorKind::NotFound => fault(
                    ErrorCode::NotFound,
                    format!("The folder {path} does not exist."),
                    "Check the path, or create the folder first.",
                ),
                io::ErrorKind::NotADirectory => fault(
                    ErrorCode::Invalid,
                    format!("{path} is not a folder."),
                    "Choose the folder that holds it.",
                ),
                _ => fault(
                    ErrorCode::Failed,
                    format!("Belay cannot read the folder {path}: {cause}."),
                    "Check its permissions, or choose another folder.",
                ),
            }
        })?;
    if engine.home.state.canonicalize().is_ok_and(|state| state == canonical)
        || canonical.iter().any(|part| part == ".git")
    {
        let message = format!(
            "{} holds Belay's or git's own state, which a revert must never write to.",
            canonical.display()
        );
        return Err(fault(ErrorCode::Invalid, message, "Choose a project's folder."));
    }
    Ok(canonical)
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn tidy_title(title: &str) -> Option<String> {
    let words = title.split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then(|| words.chars().take(MAX_TITLE_CHARS).collect())
}

fn default_title(folder: &Path, neighbours: &[SessionRow]) -> String {
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let mut titles =
        (1..).map(|number| if number == 1 { name.to_string() } else { format!("{name} {number}") });
    titles.find(|title| neighbours.iter().all(|row| row.title != *title)).unwrap_or_default()
}

pub fn cancel_opening(peer: &Peer, CancelOpening { folder }: CancelOpening) -> Result<()> {
    peer.cancel_checkouts(Some(&folder));
    peer.folders.cancel(Some(&folder));
    Ok(())
}

pub fn start_demo(peer: &Peer, _: StartDemo) -> Result<Session> {
    let demo = demo::unpack()?;
    let session = create(
        peer,
        CreateSession { folder: demo.folder.into(), title: Some(demo.title), sandbox: None },
    )?
    .id;
    let launch = Launch::Command { argv: demo.argv.into_iter().map(OsText::from).collect() };
    // The script needs nothing from the login shell, so it does not wait for one.
    let env = Some(std::env::vars_os().map(|(name, value)| (name.into(), value.into())).collect());
    launch::start_with(
        peer,
        StartTerminal {
            session: session.clone(),
            launch,
            env,
            folder: None,
            size: None,
            sandbox: None,
        },
        Some(demo.prompt),
    )?;
    peer.describe_one(&session)
}

pub fn update(peer: &Peer, call: UpdateSession) -> Result<()> {
    let session = peer.session(&call.session)?;
    let empty =
        || fault(ErrorCode::Invalid, "A session's title cannot be empty.", "Type a few words.");
    let title = call.title.map(|title| tidy_title(&title).ok_or_else(empty)).transpose()?;
    if let Some(is_on) = call.sandbox {
        if !is_on {
            peer.refuse_agents()?;
        }
        peer.store.set_sandbox(session.id, is_on)?;
    }
    peer.store.update_session(session.id, title.as_deref(), call.description.as_deref(), None)?;
    peer.events.send(Event::Sessions);
    let status = call.status.map(|status| match status {
        SessionStatus::Active => Status::Active,
        SessionStatus::Paused => Status::Paused,
        SessionStatus::Failed => Status::Failed,
        SessionStatus::Completed => Status::Completed,
    });
    status.map_or(Ok(()), |status| peer.set_status(&session, status))
}

pub fn delete(peer: &Peer, call: DeleteSession) -> Result<()> {
    let session = peer.session(&call.session)?;
    let claim = peer.folders.claim(OsText::default(), &session.folder);
    peer.end_work(&session)?;
    let workspace = peer.workspace(&session)?;
    peer.store.has_room();
    peer.store.delete_session(session.id)?;
    peer.events.send(Event::Sessions);
    if peer.store.sessions()?.iter().all(|row| row.workspace != session.workspace) {
        workspace.retire()?;
        demo::remove_if_untouched(&session.folder);
    }
    peer.announce_neighbours(&session)?;
    drop(claim);
    peer.collect_garbage()
}
