//! Every process that a terminal's program has started, wherever it has moved since.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "ps.rs")]
mod system;

use std::collections::HashSet;
use std::ffi::OsString;
use std::process::Child;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
pub(crate) use system::{command_line, current_folder, reads_nothing};

/// The variable that gives away a daemon, which has left both the session and the process tree.
pub const MARK: &str = "BELAY_TERMINAL_MARK";

/// How long programs get to save their work after the hang-up.
const GRACE: Duration = Duration::from_secs(2);

/// A process that is stuck in the kernel, or belongs to another user, is given up on.
const PATIENCE: Duration = Duration::from_secs(5);

/// Process ids cannot have gone all the way round in this time.
const PID_WRAP_TIME: Duration = Duration::from_millis(100);

/// Ids are reused, so a process is known by its start time as well.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    pid: i32,
    started: u64,
}

#[derive(Clone, Copy)]
struct Process {
    identity: Identity,
    parent: i32,
    session: i32,
}

pub(crate) struct ProcessTree {
    mark: String,
    known: Mutex<Known>,
}

struct Known {
    /// The leader's id, and when it was started.
    birth: (i32, Instant),
    /// None once the leader is reaped, when its id may go to a stranger.
    session: Option<i32>,
    members: HashSet<Identity>,
}

pub(crate) fn new_mark() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
    format!("{}-{now}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// A process and those above it, nearest first. It is read once, however many terminals are asked about it.
pub struct Ancestry(Vec<(Process, Option<String>)>);

impl Ancestry {
    pub fn of(pid: u32) -> Self {
        let find = system::finder();
        // A reused id could close the chain into a ring.
        let mut met = HashSet::new();
        let chain = std::iter::successors(find(pid.cast_signed()), |child| find(child.parent))
            .take_while(|process| met.insert(process.identity.pid));
        Self(chain.map(|process| (process, system::mark_of(process.identity.pid))).collect())
    }

    /// Each with its arguments, and without the process itself.
    pub fn ancestors(&self) -> Vec<(u32, Vec<OsString>)> {
        let pids = self.0.iter().skip(1).map(|(process, _)| process.identity.pid);
        pids.map(|pid| (pid.cast_unsigned(), command_line(pid).unwrap_or_default())).collect()
    }
}

impl ProcessTree {
    pub fn new(leader: &Child, mark: String) -> Self {
        let pid = leader.id().cast_signed();
        let known =
            Known { birth: (pid, Instant::now()), session: Some(pid), members: HashSet::new() };
        Self { mark, known: Mutex::new(known) }
    }

    /// Waits for the leader's exit, notes whom it leaves behind, and gives its status as a shell would.
    pub fn reap(&self, mut leader: Child) -> i32 {
        let pid = Pid::from_child(&leader);
        let _ = retry_on_intr(|| {
            waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
        });
        let mut known = self.known.lock();
        known.refresh(|_| false);
        known.session = None;
        leader.wait().map_or(1, belay_os::process::shell_status)
    }

    /// Hangs up on everyone, and kills those who stay.
    pub fn end(&self) {
        let began = Instant::now();
        let mut living = self.living();
        // A stopped job hears the hang-up only once it runs again.
        for signal in [Signal::HUP, Signal::CONT] {
            send(&living, signal);
        }
        while !living.is_empty() && began.elapsed() < PATIENCE {
            std::thread::sleep((began.elapsed() / 4).clamp(GRACE / 400, GRACE / 20));
            living = self.living();
            if began.elapsed() > GRACE {
                send(&living, Signal::KILL);
            }
        }
    }

    pub fn includes(&self, ancestry: &Ancestry) -> bool {
        let known = self.known.lock();
        ancestry
            .0
            .iter()
            .any(|(process, mark)| known.has(process) || mark.as_ref() == Some(&self.mark))
    }

    fn living(&self) -> HashSet<Identity> {
        let mut known = self.known.lock();
        known.refresh(|pid| system::mark_of(pid).as_ref() == Some(&self.mark));
        known.members.clone()
    }
}

impl Known {
    fn has(&self, process: &Process) -> bool {
        Some(process.session) == self.session || self.members.contains(&process.identity)
    }

    fn refresh(&mut self, is_marked: impl Fn(i32) -> bool) {
        // Reading every process takes longer than a short command does.
        let since = (self.birth.1.elapsed() < PID_WRAP_TIME).then_some(self.birth.0);
        let (mut found, mut strangers): (Vec<_>, Vec<_>) = system::processes(since)
            .into_iter()
            .partition(|process| self.has(process) || is_marked(process.identity.pid));
        self.members.clear();
        while let Some(Process { identity, .. }) = found.pop() {
            self.members.insert(identity);
            found.extend(strangers.extract_if(.., |process| process.parent == identity.pid));
        }
    }
}

fn send(members: &HashSet<Identity>, signal: Signal) {
    for pid in members.iter().filter_map(|member| Pid::from_raw(member.pid)) {
        let _ = kill_process(pid, signal);
    }
}
