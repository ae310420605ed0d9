//! Feeds the state machine in `belay_activity`, publishes its status, and runs the tasks that wait on it.

use std::fs::File;
use std::io::Write;
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_activity::{Config, Input, Program, Status, Timer, Tracker};
use belay_agents::{Hooks, LaunchPlan};
use belay_ids::SessionId;
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_workspace::{Predicate, Result, Turn, Workspace};
use parking_lot::Mutex;
use serde_json::json;

use super::background::Processes;
use super::inbox::{Inbox, Interest};
use super::{Monitor, MonitoredTerminal, Published, warn};
use crate::terminals::Terminals;
use crate::terminals::scratch_copy::ScratchCopy;

/// How long "idle" is held back for the closing snapshot, so that an edit made on seeing it is not the turn's. The
/// window is to show a status within 200 ms.
const HOLD_IDLE: Duration = Duration::from_millis(120);
/// While output keeps coming, tasks run this often rather than for each read.
const TASK_INTERVAL: Duration = Duration::from_millis(50);
/// A build with this set writes what each machine is fed into that folder, for the tests of `belay_activity`.
const RECORDINGS: Option<&str> = option_env!("BELAY_RECORD_ACTIVITY");

/// When a task is to run again.
#[derive(Clone, Copy)]
pub enum Wait {
    Done,
    ForEvent,
    /// Or sooner, after an event.
    Until(Instant),
}

type Task = Box<dyn FnMut(&mut EventLoop) -> Wait + Send>;

pub struct EventLoop {
    pub terminals: &'static Terminals,
    pub monitor: Arc<Monitor>,
    /// None for a run, and until the program has started.
    pub terminal: Option<Arc<dyn MonitoredTerminal>>,
    pub tracker: Tracker,
    pub processes: Processes,
    /// The open turn, or else the one that would be opened again.
    pub latest_turn: Option<Turn>,
    /// The conversation that hooks last named.
    pub conversation: Option<String>,
    /// While a hook is handled, it tells whether the agent has stopped waiting for the answer.
    pub is_hook_late: Option<Predicate>,
    pub(super) tasks: Vec<Task>,
    /// The thread that stores the screen after a turn.
    pub(super) saving: Option<std::thread::JoinHandle<()>>,
    /// The workspace's latest change, as the machine knows it.
    changed_at: Instant,
    /// Whether there has been output since the tasks last ran.
    has_output: bool,
    is_over: bool,
    recording: Option<(File, Instant)>,
}

impl EventLoop {
    pub fn new(
        terminals: &'static Terminals,
        session: SessionId,
        workspace: Arc<Workspace>,
        plan: &LaunchPlan,
        program: Program,
        copy: Option<Arc<ScratchCopy>>,
    ) -> Self {
        let config = Config {
            program,
            rules: plan.status.clone(),
            has_profile: plan.profile.is_some(),
            has_hooks: matches!(plan.hooks, Hooks::Added { .. }),
            reports_tools: plan.reports_tools,
            expects_output: plan.hooks != Hooks::None || plan.status.can_tell_idle(),
            is_resumed: plan.is_resumed,
        };
        let now = Instant::now();
        let recording = RECORDINGS.and_then(|folder| {
            let mut file = File::create(format!("{folder}/{}.tsv", uuid::Uuid::new_v4())).ok()?;
            writeln!(file, "{}", json!(config)).ok().map(|()| (file, now))
        });
        let tracker = Tracker::new(config, now);
        let monitor = Arc::new(Monitor {
            session,
            workspace,
            token: uuid::Uuid::new_v4().simple().to_string().into(),
            profile: plan.profile.clone(),
            copy,
            hooks: plan.hooks.clone(),
            inbox: Inbox::new(),
            published: Mutex::new(Published { status: tracker.status(), held: None }),
        });
        Self {
            terminals,
            processes: Processes::new(terminals.home, &monitor),
            changed_at: monitor.workspace.last_change(),
            monitor,
            terminal: None,
            tracker,
            latest_turn: None,
            conversation: plan.conversation.clone(),
            is_hook_late: None,
            tasks: Vec::new(),
            saving: None,
            has_output: false,
            is_over: false,
            recording,
        }
    }

    /// Runs on a thread of its own, until [`Self::finish`].
    pub fn start(mut self) {
        std::thread::spawn(move || {
            while !self.is_over {
                self.iterate();
            }
            self.run_tasks();
        });
    }

    /// Feeds the last input, which ends the last turn.
    pub fn finish(&mut self, input: Input) -> Result<()> {
        let ended = self.try_feed(input);
        self.processes.remove_recovery_record();
        self.is_over = true;
        ended
    }

    /// Timers and requests take turns, so that a flood of one holds up neither.
    fn iterate(&mut self) {
        let now = Instant::now();
        self.feed_events();
        let due = self.tracker.next_timer(now).filter(|(at, _)| *at <= now);
        let request = self.monitor.inbox.next_request();
        match due {
            // Hooks from before the exit still count.
            Some((_, Timer::Exited(_))) if request.is_some() => {}
            Some((_, timer)) => self.fire(timer),
            None if request.is_none() => self.sleep(now),
            None => {}
        }
        if let Some(request) = request {
            request(self);
        }
    }

    fn fire(&mut self, timer: Timer) {
        if let (Timer::Exited(status), Some(terminal)) = (timer, self.terminal.clone()) {
            warn(self.finish(Input::Timer(timer)));
            self.saving.take().map(|saving| saving.join());
            return terminal.store_exit(status);
        }
        if matches!(timer, Timer::WorkSignalled | Timer::OutputResumed | Timer::ReadScreen) {
            self.check_for_agent();
        }
        self.feed(Input::Timer(timer));
    }

    /// `now` is from before the events were last taken.
    fn sleep(&mut self, now: Instant) {
        let mut deadlines = self.run_tasks();
        let (has_output, has_tasks) = (take(&mut self.has_output), !self.tasks.is_empty());
        deadlines.extend((has_tasks && has_output).then(|| Instant::now() + TASK_INTERVAL));
        deadlines.extend(self.tracker.next_timer(now).map(|(at, _)| at));
        let for_tasks = (has_tasks && !has_output).then_some(now);
        let output_from = for_tasks.or(self.tracker.output_matters_from());
        self.monitor
            .inbox
            .wait(Interest { output_from, keys: has_tasks }, deadlines.into_iter().min());
    }

    /// Gives their deadlines.
    fn run_tasks(&mut self) -> Vec<Instant> {
        let mut deadlines = Vec::new();
        for mut task in take(&mut self.tasks) {
            match task(self) {
                Wait::Done => continue,
                Wait::ForEvent => {}
                Wait::Until(deadline) => deadlines.push(deadline),
            }
            self.tasks.push(task);
        }
        deadlines
    }

    /// Whether there is an agent. In a shell, the machine learns of one that has come or left.
    pub fn check_for_agent(&mut self) -> bool {
        let is_shell = self.tracker.status().program != Program::Agent;
        let Some(shell) = self.terminal.as_ref().filter(|_| is_shell) else { return true };
        let rules = shell.foreground_rules().map(Box::new);
        let has_agent = rules.is_some();
        self.feed(Input::Foreground(rules));
        has_agent
    }

    pub fn open_turn(&self) -> Option<Turn> {
        self.latest_turn.filter(|_| self.tracker.in_turn())
    }

    pub fn feed(&mut self, input: Input) {
        warn(self.try_feed(input));
    }

    /// Fails if a turn could not begin or end.
    pub fn try_feed(&mut self, input: Input) -> Result<()> {
        self.feed_events();
        self.step(input, Instant::now())
    }

    /// What has happened meanwhile comes before any other input, with the time at which it happened.
    pub fn feed_events(&mut self) {
        let mut events = self.monitor.inbox.take_events();
        let changed_at = self.monitor.workspace.last_change();
        if std::mem::replace(&mut self.changed_at, changed_at) != changed_at
            && !self.monitor.is_reviewer()
        {
            events.push_front((changed_at, Input::FilesChanged));
        }
        for (at, input) in events {
            self.has_output |= matches!(input, Input::Output);
            warn(self.step(input, at));
        }
    }

    fn step(&mut self, input: Input, at: Instant) -> Result<()> {
        let recorded = self.recording.is_some().then(|| json!(input));
        let (effects, activity) = (self.tracker.handle(input, at), self.tracker.status().activity);
        if let (Some((file, start)), Some(input)) = (&mut self.recording, recorded) {
            let _ =
                writeln!(file, "{}\t{input}\t{activity:?}\t{effects:?}", (at - *start).as_micros());
        }
        // A question shows only after its snapshot, so that an edit made on seeing it is not the turn's.
        if activity != Activity::NeedsYou && !effects.is_empty() {
            self.publish();
        }
        let outcomes: Vec<_> = effects.into_iter().map(|effect| self.apply(effect)).collect();
        self.publish();
        outcomes.into_iter().collect()
    }

    fn publish(&self) {
        let (status, events) = (self.tracker.status(), self.terminals.events);
        let mut published = self.monitor.published.lock();
        let (before, was_held) = (published.shown(), published.held);
        let hold = || was_held.unwrap_or((before.activity, Instant::now() + HOLD_IDLE));
        *published = Published { status, held: status.is_finishing.then(hold) };
        let listed = |it: Status| (it.activity, it.program, it.hooks);
        if listed(published.shown()) != listed(before) {
            events.send(Event::Sessions);
        }
        if status.is_finishing && was_held.is_none() {
            // The loop is about to take the snapshot, so it cannot itself tell of a hold that runs out.
            let monitor = Arc::downgrade(&self.monitor);
            let _ = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(HOLD_IDLE);
                if monitor.upgrade().is_some_and(|it| it.published.lock().held.is_some()) {
                    events.send(Event::Sessions);
                }
            });
        }
    }
}

impl Drop for EventLoop {
    fn drop(&mut self) {
        self.monitor.inbox.close();
    }
}
