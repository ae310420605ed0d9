//! Watches what a turn has left running for as long as it runs, so that its writes never pass for the user's.
//!
//! Each tree of processes has a file in Belay's state, from which the next engine takes it up.

mod owner;
mod process;
mod tree;

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_ids::{SessionId, WorkspaceId};
use belay_protocol::Home;
use belay_workspace::{
    BackgroundProcesses, Predicate, Suspicion, Turn, Workspace, WriteEvidence, file_clock,
};
use owner::Owner;
use parking_lot::Mutex;
use process::{Process, ProcessList};
use serde::{Deserialize, Serialize};
use tree::ProcessTree;

use super::{Monitor, warn};
use crate::failure::{Failure, Result};
use crate::terminals::Terminals;

/// No event tells of another process's writes, so its counters are polled.
/// The time between two looks is how sharply their writes are told from the user's. Most commands end soon.
const EARLY_PAUSE: Duration = Duration::from_millis(50);
const LATE_PAUSE: Duration = Duration::from_millis(500);
const EARLY: Duration = Duration::from_secs(10);
/// A program that starts short processes all the time would never give a steady list.
const MAX_LOOKS_AGAIN: usize = 3;
/// What happened since the last save counts as doubtful after a crash.
const SAVE_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
struct Record {
    workspace: WorkspaceId,
    session: SessionId,
    turn: u32,
    family: ProcessTree,
}

struct WatchedTree(Mutex<Record>);

impl BackgroundProcesses for WatchedTree {
    fn poll(&self) {
        self.0.lock().family.refresh();
    }

    fn suspicion(&self, write: &WriteEvidence) -> Suspicion {
        self.0.lock().family.suspicion(write)
    }

    fn is_over(&self) -> bool {
        self.0.lock().family.is_over()
    }
}

fn folder(home: &Home) -> PathBuf {
    home.state.join("background")
}

/// What one loop knows of the processes that its program starts.
pub struct Processes {
    pub owner: Owner,
    monitor: Arc<Monitor>,
    folder: PathBuf,
    before_launch: ProcessList,
    /// From before the commands that may be running now.
    before_commands: Option<Arc<ProcessList>>,
    watched: Vec<Arc<WatchedTree>>,
}

impl Processes {
    pub fn new(home: &Home, monitor: &Arc<Monitor>) -> Self {
        Self {
            owner: Owner::new(&monitor.token),
            monitor: monitor.clone(),
            folder: folder(home),
            before_launch: ProcessList::take(),
            before_commands: None,
            watched: Vec::new(),
        }
    }

    pub fn list(&mut self) {
        self.before_commands = Some(Arc::new(ProcessList::take()));
    }

    pub fn forget_list(&mut self) {
        self.before_commands = None;
    }

    /// It tells whether a command runs that was not listed.
    pub fn has_new_command(&self) -> Predicate {
        let (owner, list) = (self.owner.clone(), self.before_commands.clone());
        let has_new = move |list: &ProcessList| {
            !owner.leftovers(ProcessList::take().since(list), false).is_empty()
        };
        Arc::new(move || list.as_deref().is_some_and(&has_new))
    }

    pub fn watch_new(&mut self, turn: Turn) {
        if let Some(list) = self.before_commands.take() {
            self.watch_since(&list, turn, false);
        }
    }

    /// For when the program has exited.
    pub fn watch_leftovers(&mut self, turn: Turn) {
        let list = std::mem::take(&mut self.before_launch);
        self.watch_since(&list, turn, true);
    }

    fn watch_since(&mut self, list: &ProcessList, turn: Turn, has_exited: bool) {
        let since = file_clock();
        let refresh = || {
            let now = ProcessList::take();
            (self.owner.leftovers(now.since(list), has_exited), now)
        };
        let (mut leftovers, mut now) = refresh();
        // One that ended while it was read could not show that it was the agent. The next look has its children.
        for _ in 0..MAX_LOOKS_AGAIN {
            if leftovers.iter().all(Process::still_runs) {
                break;
            }
            (leftovers, now) = refresh();
        }
        self.watched.retain(|it| !it.is_over());
        for known in if leftovers.is_empty() { &[] } else { &self.watched[..] } {
            known.poll();
            leftovers.retain(|leftover| !known.0.lock().family.has(leftover));
        }
        if !leftovers.is_empty() {
            let tree = ProcessTree::new(self.owner.mark.clone(), leftovers, since).complete_at(now);
            let file = self.folder.join(format!("{}.json", uuid::Uuid::new_v4().simple()));
            self.watched.push(watch(self.monitor.workspace.clone(), self.record(turn, tree), file));
        }
    }

    /// Should the engine die, the next one takes whatever still runs of this program for this turn's background.
    pub fn write_recovery_record(&self, turn: Turn, is_run: bool) {
        // A terminal ends with the engine. A command that a client runs goes on, and may work with no engine there.
        let client = self.owner.root.filter(|_| is_run).and_then(Process::read);
        let tree = ProcessTree::new(self.owner.mark.clone(), Vec::from_iter(client), file_clock());
        save(&self.record(turn, tree), &self.recovery_file());
    }

    pub fn remove_recovery_record(&self) {
        let _ = std::fs::remove_file(self.recovery_file());
    }

    fn recovery_file(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.monitor.token))
    }

    fn record(&self, Turn { session, number }: Turn, family: ProcessTree) -> Record {
        Record { workspace: self.monitor.workspace.id(), session, turn: number, family }
    }
}

/// Goes on watching what the last engine watched. It has to come before any client is served.
pub fn recover_background(terminals: &Terminals) {
    let files = std::fs::read_dir(folder(terminals.home)).into_iter().flatten().flatten();
    for file in files.map(|entry| entry.path()).collect::<Vec<_>>() {
        let record = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        match record.map(|record| recover_one(terminals, record, &file)) {
            Some(Ok(true)) => {}
            Some(Err(Failure(error))) => tracing::warn!("cannot follow a turn's commands: {error}"),
            Some(Ok(false)) | None => drop(std::fs::remove_file(&file)),
        }
    }
}

/// Returns whether there is anything to follow.
fn recover_one(terminals: &Terminals, mut record: Record, file: &Path) -> Result<bool> {
    record.family.refresh();
    let sessions = terminals.store.sessions()?;
    let neighbour = sessions.iter().find(|row| row.workspace == record.workspace);
    let Some(neighbour) = neighbour.filter(|_| !record.family.is_over() || record.family.has_run())
    else {
        return Ok(false);
    };
    let is_forgotten = sessions.iter().any(|row| row.id == record.session)
        && terminals.store.turns_from(record.session, record.turn)?.is_empty();
    if is_forgotten {
        record.turn = terminals.store.begin_turn(record.session, None)?;
        terminals.store.end_turn(record.session, record.turn)?;
    }
    watch(terminals.sessions.workspace(neighbour)?, record, file.into());
    Ok(true)
}

/// It holds the workspace, which so stays loaded when its last session is completed.
fn watch(workspace: Arc<Workspace>, record: Record, file: PathBuf) -> Arc<WatchedTree> {
    let turn = Turn { session: record.session, number: record.turn };
    let followed = Arc::new(WatchedTree(Mutex::new(record)));
    workspace.add_background(turn, followed.clone());
    save(&followed.0.lock(), &file);
    let watched = followed.clone();
    let poll = move || {
        let (began, mut saved_at) = (Instant::now(), Instant::now());
        while !watched.is_over() {
            std::thread::sleep(if began.elapsed() < EARLY { EARLY_PAUSE } else { LATE_PAUSE });
            watched.poll();
            if saved_at.elapsed() > SAVE_INTERVAL {
                save(&watched.0.lock(), &file);
                saved_at = Instant::now();
            }
        }
        if warn(workspace.store_background_writes()).is_some() {
            let _ = std::fs::remove_file(&file);
        }
    };
    // With no thread, each look at the workspace still asks.
    let _ = std::thread::Builder::new().name("background".into()).spawn(poll);
    followed
}

fn save(record: &Record, file: &Path) {
    let write = || -> std::io::Result<()> {
        let folder = file.parent().unwrap_or(file);
        std::fs::create_dir_all(folder)?;
        let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
        temporary.write_all(&serde_json::to_vec(record)?)?;
        Ok(temporary.persist(file).map(drop)?)
    };
    if let Err(cause) = write() {
        tracing::warn!("cannot note a turn's commands in {}: {cause}", file.display());
    }
}
