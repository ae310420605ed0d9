//! Follows one program: what it is doing now, and the turns that its work falls into.

mod background;
mod calls;
mod pulse;
mod reach;
mod turns;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use belay_agents::{Hooks, LaunchPlan, StatusRules};
use belay_ids::SessionId;
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_store::Store;
use belay_terminal::Signal;
use belay_workspace::{Result, ScanMode, Workspace};
use parking_lot::{Condvar, Mutex};

use super::Terminals;
use crate::events::Events;
pub use background::take_up as take_up_background;
use background::{Followed, Roll};
pub use pulse::Due;
use pulse::Pulse;
use turns::Turns;

/// How long "idle" is held back for the closing snapshot, so that an edit made on seeing it is not the turn's.
const CLOSING: Duration = Duration::from_millis(120);

pub struct Follower {
    pub session: SessionId,
    pub workspace: Arc<Workspace>,
    /// What its hooks and its calls to the host tools present.
    pub token: Arc<str>,
    /// Held while a hook is dealt with, with the conversation that hooks last named.
    pub hearing: Mutex<Option<String>>,
    /// The leader of its terminal, or the client that runs it.
    pub root: OnceLock<u32>,
    /// The profile of the known agent that it is.
    pub profile: Option<String>,
    hooks: Hooks,
    /// Whether it runs in a terminal of the engine's.
    sees_keys: bool,
    is_shell: bool,
    /// The processes from before its launch.
    first_roll: Arc<Roll>,
    /// What it has left running, and the folder where that is noted.
    followed: Mutex<Vec<Arc<Followed>>>,
    records: PathBuf,
    has_heard_hook: AtomicBool,
    /// Whether a turn has gone by without the prompt hook that was added for it.
    has_missed_hook: AtomicBool,
    events: &'static Events,
    store: &'static Store,
    /// Held across snapshots, so the terminal's own thread never takes it.
    turns: Mutex<Turns>,
    pulse: Mutex<Pulse>,
    changed: Condvar,
}

impl belay_terminal::Listener for Follower {
    fn output(&self) {
        // This runs for every read, so the thread is woken only when it has to be.
        let mut pulse = self.pulse.lock();
        let before = pulse.alarms();
        pulse.output(Instant::now());
        if pulse.alarms() != before {
            self.changed.notify_all();
        }
    }

    fn signal(&self, signal: Signal) {
        self.feel(|pulse, now| pulse.signal(signal, now));
    }

    fn exited(&self, status: i32) {
        self.feel(|pulse, _| pulse.exit = Some(status));
    }
}

impl Follower {
    pub fn new(
        terminals: &Terminals,
        session: SessionId,
        workspace: Arc<Workspace>,
        plan: &LaunchPlan,
        sees_keys: bool,
    ) -> Self {
        let expects_output = plan.hooks != Hooks::None || plan.status.can_tell_idle();
        let pulse = Pulse::new(plan.status.clone(), expects_output, plan.is_shell, Instant::now());
        Self {
            session,
            workspace,
            token: uuid::Uuid::new_v4().simple().to_string().into(),
            hearing: Mutex::new(plan.conversation.clone()),
            root: OnceLock::new(),
            profile: plan.profile.clone(),
            hooks: plan.hooks.clone(),
            sees_keys,
            is_shell: plan.is_shell,
            first_roll: Arc::new(Roll::take()),
            followed: Mutex::default(),
            records: background::folder(terminals.home),
            has_heard_hook: AtomicBool::new(false),
            has_missed_hook: AtomicBool::new(false),
            events: terminals.events,
            store: terminals.store,
            turns: Mutex::new(Turns::new(plan.marks_tools)),
            pulse: Mutex::new(if plan.is_resumed { pulse.resumed() } else { pulse }),
            changed: Condvar::new(),
        }
    }

    /// Changes the pulse, and tells whoever has to know.
    pub fn feel<T>(&self, change: impl FnOnce(&mut Pulse, Instant) -> T) -> T {
        let mut pulse = self.pulse.lock();
        let before = pulse.activity();
        let outcome = change(&mut pulse, Instant::now());
        if pulse.activity() != before {
            self.events.send(Event::Sessions);
        }
        self.changed.notify_all();
        outcome
    }

    pub fn activity(&self) -> Activity {
        let mut pulse = self.pulse.lock();
        let deadline = pulse.told_at + CLOSING;
        self.changed.wait_while_until(&mut pulse, |pulse| pulse.is_finished(), deadline);
        pulse.activity()
    }

    /// Whether it says of itself what it is doing.
    pub fn speaks(&self) -> bool {
        self.pulse.lock().speaks()
    }

    /// Whether the agent's hooks work, as far as is known.
    pub fn has_hooks(&self) -> bool {
        self.has_heard_hook.load(SeqCst) && !self.has_missed_hook.load(SeqCst)
    }

    /// Returns whether it is the first.
    pub fn note_hook(&self) -> bool {
        !self.has_heard_hook.swap(true, SeqCst)
    }

    pub fn notice(&self, agent: &str) -> Option<String> {
        let fallback = match self.sees_keys {
            true => "Turns follow your Enter instead, and replies are not recorded.",
            false => "The whole command is one turn, and replies are not recorded.",
        };
        match &self.hooks {
            Hooks::Added { .. } if self.has_missed_hook.load(SeqCst) => Some(format!(
                "{agent} is not running Belay's hooks: they were declined, are turned off, or do not suit this version. {fallback}"
            )),
            _ if self.has_heard_hook.load(SeqCst) => None,
            Hooks::Added { note } => note.clone(),
            Hooks::LeftOut(reason) => {
                Some(format!("Belay added no hooks, since {reason}. {fallback}"))
            }
            Hooks::None => None,
        }
    }

    pub fn wait_until_due(&self) -> Due {
        let mut pulse = self.pulse.lock();
        loop {
            match pulse.take_due(self.workspace.last_change(), Instant::now()) {
                Ok(due) => return due,
                Err(Some(deadline)) => _ = self.changed.wait_until(&mut pulse, deadline),
                Err(None) => self.changed.wait(&mut pulse),
            }
        }
    }

    /// Waits until it has exited or is no longer at work, for at most `patience`.
    pub fn wait_until_settled(&self, patience: Duration) -> Option<i32> {
        let mut pulse = self.pulse.lock();
        let is_busy =
            |pulse: &mut Pulse| pulse.exit.is_none() && pulse.activity() == Activity::Working;
        self.changed.wait_while_for(&mut pulse, is_busy, patience);
        pulse.exit
    }

    pub fn expect_echo(&self) {
        self.pulse.lock().expect_echo(Instant::now());
    }

    /// A key may set the agent going with no Enter, so what the user has edited so far is stored as theirs first.
    pub fn before_key(&self) {
        let pulse = self.pulse.lock();
        let is_first = !pulse.turn_is_open && !pulse.speaks() && !pulse.is_echoing(Instant::now());
        drop(pulse);
        if is_first {
            warn(self.workspace.snapshot(ScanMode::Incremental));
        }
        self.expect_echo();
    }

    /// A known agent has come to the front of the shell.
    pub fn agent_came(&self, rules: StatusRules) {
        self.feel(|pulse, now| pulse.arrive(rules, now));
        self.events.send(Event::Sessions);
    }
}

/// A running agent goes on when a snapshot fails. The workspace's notice tells the user.
pub fn warn<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("a snapshot failed: {error}")).ok()
}
