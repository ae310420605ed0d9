//! Follows what a turn has left running for as long as it runs, so that its writes never pass for the user's.
//!
//! Each family of processes has a file in Belay's state, from which the next engine takes it up.

mod family;
mod parentage;
mod process;

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_ids::{SessionId, WorkspaceId};
use belay_protocol::Home;
use belay_workspace::{BackgroundProcesses, Suspicion, Turn, Workspace, WriteEvidence, file_clock};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Follower, warn};
use crate::fault::{Fault, Result};
use crate::terminals::Terminals;
use family::Family;
use parentage::Parentage;
use process::Process;
pub use process::Roll;

/// The time between two looks is how sharply their writes are told from the user's. Most commands end soon.
const EARLY_PAUSE: Duration = Duration::from_millis(50);
const LATE_PAUSE: Duration = Duration::from_millis(500);
const EARLY: Duration = Duration::from_secs(10);
const MAX_LOOKS_AGAIN: usize = 3;
const KEEP_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
struct Record {
    workspace: WorkspaceId,
    session: SessionId,
    turn: u32,
    family: Family,
}

pub struct Followed(Mutex<Record>);

impl BackgroundProcesses for Followed {
    fn poll(&self) {
        self.0.lock().family.look();
    }

    fn suspicion(&self, write: &WriteEvidence) -> Suspicion {
        self.0.lock().family.suspicion(write)
    }

    fn is_over(&self) -> bool {
        self.0.lock().family.is_over()
    }
}

pub fn folder(home: &Home) -> PathBuf {
    home.state.join("background")
}

impl Follower {
    pub(super) fn parentage(&self) -> Parentage {
        Parentage::new(&self.token, self.root.get().copied())
    }

    pub(super) fn follow_since(&self, roll: &Roll, turn: Turn, has_exited: bool) {
        let (since, parentage, mut followed) =
            (file_clock(), self.parentage(), self.followed.lock());
        let look = || {
            let now = Roll::take();
            (parentage.strays(now.since(roll), has_exited), now)
        };
        let (mut strays, mut now) = look();
        // One that ended while it was read could not show that it was the agent. The next look has its children.
        for _ in 0..MAX_LOOKS_AGAIN {
            if strays.iter().all(Process::still_runs) {
                break;
            }
            (strays, now) = look();
        }
        followed.retain(|it| !it.is_over());
        for known in followed.iter().filter(|_| !strays.is_empty()).cloned().collect::<Vec<_>>() {
            known.poll();
            strays.retain(|stray| !known.0.lock().family.has(stray));
        }
        if !strays.is_empty() {
            let family = Family::new(parentage.mark, strays, since).complete_at(now);
            let file = self.records.join(format!("{}.json", uuid::Uuid::new_v4().simple()));
            followed.push(follow(self.workspace.clone(), self.record(turn, family), file));
        }
    }

    /// Should the engine die, the next one takes whatever still runs of this program for this turn's background.
    pub(super) fn leave_word(&self, turn: Turn) {
        // A terminal ends with the engine. A command that a client runs goes on, and may work with no engine there.
        let client =
            self.root.get().filter(|_| !self.sees_keys).and_then(|&pid| Process::read(pid));
        if !self.is_shell {
            let family = Family::new(self.parentage().mark, Vec::from_iter(client), file_clock());
            keep(&self.record(turn, family), &self.word());
        }
    }

    /// For when the program has ended, and what it left is followed.
    pub(super) fn take_word_back(&self) {
        let _ = std::fs::remove_file(self.word());
    }

    fn word(&self) -> PathBuf {
        self.records.join(format!("{}.json", self.token))
    }

    fn record(&self, Turn { session, number }: Turn, family: Family) -> Record {
        Record { workspace: self.workspace.id(), session, turn: number, family }
    }
}

/// Takes up what the last engine followed. It has to come before any client is served.
pub fn take_up(terminals: &Terminals) {
    let files = std::fs::read_dir(folder(terminals.home)).into_iter().flatten().flatten();
    for file in files.map(|entry| entry.path()).collect::<Vec<_>>() {
        let record = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        match record.map(|record| take_up_one(terminals, record, &file)) {
            Some(Ok(true)) => {}
            Some(Err(Fault(error))) => tracing::warn!("cannot follow a turn's commands: {error}"),
            Some(Ok(false)) | None => drop(std::fs::remove_file(&file)),
        }
    }
}

/// Returns whether there is anything to follow.
fn take_up_one(terminals: &Terminals, mut record: Record, file: &Path) -> Result<bool> {
    record.family.look();
    let sessions = terminals.store.sessions()?;
    let neighbour = sessions.iter().find(|row| row.workspace == record.workspace);
    let Some(neighbour) =
        neighbour.filter(|_| !record.family.is_over() || record.family.has_stirred())
    else {
        return Ok(false);
    };
    let is_forgotten = sessions.iter().any(|row| row.id == record.session)
        && terminals.store.turns_from(record.session, record.turn)?.is_empty();
    if is_forgotten {
        record.turn = terminals.store.begin_turn(record.session, None)?;
        terminals.store.end_turn(record.session, record.turn)?;
    }
    follow(terminals.sessions.workspace(neighbour)?, record, file.into());
    Ok(true)
}

/// It holds the workspace, which so stays loaded when its last session is completed.
fn follow(workspace: Arc<Workspace>, record: Record, file: PathBuf) -> Arc<Followed> {
    let turn = Turn { session: record.session, number: record.turn };
    let followed = Arc::new(Followed(Mutex::new(record)));
    workspace.add_background(turn, followed.clone());
    keep(&followed.0.lock(), &file);
    let watched = followed.clone();
    let watch = move || {
        let (began, mut kept_at) = (Instant::now(), Instant::now());
        while !watched.is_over() {
            std::thread::sleep(if began.elapsed() < EARLY { EARLY_PAUSE } else { LATE_PAUSE });
            watched.poll();
            if kept_at.elapsed() > KEEP_INTERVAL {
                keep(&watched.0.lock(), &file);
                kept_at = Instant::now();
            }
        }
        if warn(workspace.store_background_writes()).is_some() {
            let _ = std::fs::remove_file(&file);
        }
    };
    // With no thread, each look at the workspace still asks.
    let _ = std::thread::Builder::new().name("background".into()).spawn(watch);
    followed
}

fn keep(record: &Record, file: &Path) {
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
