//! Works out an agent's activity from all that is seen of it: hooks, the status escape, what it shows, keys and quiet.
//!
//! The latest report counts. Quiet is the fallback, and how long it must last depends on that report.

use std::time::{Duration, Instant};

use belay_agents::{StatusRules, escape_activity};
use belay_protocol::terminals::Activity::{self, Idle, NeedsYou, Unknown, Working};

use crate::Timer;

/// For a program that reports nothing. A spinner or a streamed reply never pauses for this long.
const QUIET: Duration = Duration::from_secs(3);
/// For a known agent that is starting, which takes the slowest some seconds, or whose stop hook may have been dropped.
const LONG_QUIET: Duration = Duration::from_secs(10);
/// For one that is in a tool call or still signals work. A build or a test suite may print nothing for minutes.
const SILENCE: Duration = Duration::from_mins(10);
/// Output this soon after a key or a resize is its echo, even on a busy machine.
const ECHO: Duration = Duration::from_secs(1);
/// The screen is read this long after output: a few frames, so that a redraw is whole.
const REDRAW: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, PartialEq)]
enum Startup {
    /// It was resumed, and has yet to show its conversation.
    Loading,
    /// It has done no work yet.
    Starting,
    Done,
}

/// Where signals come from. Once a program has used the escape, what it shows no longer counts.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Title,
    /// The cursor's line has matched a pattern.
    Line,
    Escape,
}

#[derive(Clone, Copy, PartialEq)]
enum Reported {
    Nothing,
    Is(Activity),
    /// It counts as working, but no hook may follow.
    Interrupted,
}

pub struct Detector {
    /// The time of the input that is being handled.
    pub now: Instant,
    rules: StatusRules,
    startup: Startup,
    /// By a hook or a signal.
    reported: Reported,
    reported_at: Instant,
    /// What the status escape, the title or the cursor's line says now.
    signal: Option<Activity>,
    source: Source,
    title: String,
    /// Whether the screen shows a question that no hook or signal tells of, such as one about trust.
    shows_dialog: bool,
    /// Whether it is a known agent that has yet to print anything.
    expects_output: bool,
    /// When a prompt was submitted that the agent has not yet taken up. Until it does, its "idle" is stale.
    submitted_at: Option<Instant>,
    /// The tool that a hook said is waiting for permission.
    asking: Option<String>,
    running_tools: u32,
    /// Whether it has signalled work since its turn began.
    pub has_worked: bool,
    /// The latest output, report or start of a turn.
    pub active_at: Instant,
    pub echo_until: Instant,
    pub read_screen_at: Option<Instant>,
    /// The sign of work that is to open a turn.
    pub trigger: Option<Timer>,
}

impl Detector {
    pub fn new(rules: StatusRules, expects_output: bool, is_resumed: bool, now: Instant) -> Self {
        let is_loading = is_resumed && !rules.has_loaded("");
        Self {
            now,
            rules,
            startup: if is_loading { Startup::Loading } else { Startup::Starting },
            reported: Reported::Nothing,
            reported_at: now,
            signal: None,
            source: Source::Title,
            title: String::new(),
            shows_dialog: false,
            expects_output,
            submitted_at: None,
            asking: None,
            running_tools: 0,
            has_worked: false,
            active_at: now,
            echo_until: now,
            read_screen_at: None,
            trigger: None,
        }
    }

    pub fn activity(&self, in_turn: bool) -> Activity {
        let is_stale = self.submitted_at.is_some() || self.startup == Startup::Loading;
        match self.reported() {
            _ if self.shows_dialog || self.signal == Some(NeedsYou) => NeedsYou,
            Some(Idle) | None if is_stale => Working,
            Some(reported) => reported,
            None if in_turn || self.trigger == Some(Timer::OutputResumed) => Working,
            None => Unknown,
        }
    }

    pub fn reported(&self) -> Option<Activity> {
        match self.reported {
            Reported::Nothing => None,
            Reported::Is(activity) => Some(activity),
            Reported::Interrupted => Some(Working),
        }
    }

    pub fn reports_status(&self) -> bool {
        self.reported().or(self.signal).is_some()
    }

    pub fn is_in_tool(&self) -> bool {
        self.running_tools > 0
    }

    pub fn is_echoing(&self) -> bool {
        self.now <= self.echo_until
    }

    pub fn expect_echo(&mut self) {
        self.echo_until = self.now + ECHO;
    }

    /// In a shell all output calls for a look, to see which program is in the foreground.
    fn reads_screen(&self, is_shell: bool) -> bool {
        let has_patterns = !self.rules.line.is_empty() || !self.rules.screen.is_empty();
        is_shell || has_patterns || self.startup == Startup::Loading
    }

    /// From when on output would bring a timer forward, rather than only put one off.
    pub fn output_matters_from(&self, in_turn: bool, is_shell: bool) -> Option<Instant> {
        if self.expects_output || (self.reads_screen(is_shell) && self.read_screen_at.is_none()) {
            return Some(self.now);
        }
        (!in_turn && self.reported().is_none()).then_some(self.echo_until)
    }

    pub fn output(&mut self, in_turn: bool, is_shell: bool) {
        (self.active_at, self.expects_output) = (self.now, false);
        if !in_turn && self.reported().is_none() && !self.is_echoing() {
            self.trigger.get_or_insert(Timer::OutputResumed);
        }
        if self.reads_screen(is_shell) {
            self.read_screen_at.get_or_insert(self.now + REDRAW);
        }
    }

    pub fn escape(&mut self, state: &str, in_turn: bool) {
        if state == "clear" {
            self.set_signal(None, in_turn);
        } else if let Some(activity) = escape_activity(state) {
            self.source = Source::Escape;
            self.set_signal(Some(activity), in_turn);
        }
    }

    pub fn title(&mut self, title: String, in_turn: bool) {
        self.title = title;
        if !self.rules.title.is_empty() {
            self.shown(self.rules.title.read(&self.title), in_turn);
        }
    }

    pub fn screen(&mut self, screen: &str, line: &str, in_turn: bool) {
        if self.startup == Startup::Loading && self.rules.has_loaded(screen) {
            self.startup = Startup::Starting;
        }
        let shown = self.rules.screen.read(screen);
        if std::mem::replace(&mut self.shows_dialog, shown == Some(NeedsYou)) {
            // However long the question was up, the agent has had no time to act on the answer.
            self.reported_at = self.now;
        }
        if let Some(activity @ (Idle | Working)) = shown
            && self.startup != Startup::Done
            && self.reported().is_none()
        {
            self.report(activity);
        }
        if self.rules.line.is_empty() {
            return;
        }
        if self.now < self.active_at + REDRAW {
            self.read_screen_at = Some(self.active_at + REDRAW);
            return;
        }
        let line = self.rules.line.read(line);
        if line.is_some() {
            // Unlike a title, a line that has been drawn since the Enter cannot be stale.
            self.submitted_at = None;
            if self.source == Source::Title {
                self.source = Source::Line;
            }
        }
        self.shown(line, in_turn);
    }

    /// An agent has come to the foreground of a shell.
    pub fn adopt(&mut self, rules: StatusRules, in_turn: bool) {
        (self.rules, self.startup) = (rules, Startup::Starting);
        self.shown(self.rules.title.read(&self.title), in_turn);
    }

    /// No agent is in the foreground of the shell, so whatever was reported is void.
    pub fn reset(&mut self) {
        let Self { active_at, echo_until, now, .. } = *self;
        *self = Self { active_at, echo_until, ..Self::new(Default::default(), false, false, now) };
    }

    /// A prompt has been passed to the agent.
    pub fn submit(&mut self, is_launch: bool) {
        if self.reported() != Some(Working) {
            self.submitted_at = Some(self.now);
        }
        let is_starting = is_launch && self.startup != Startup::Done;
        self.startup = if is_starting { Startup::Starting } else { Startup::Done };
        self.leave_line();
    }

    /// A question has been answered.
    pub fn answer(&mut self) {
        self.leave_line();
        if self.reported() == Some(NeedsYou) && self.signal != Some(NeedsYou) {
            self.report(Working);
        }
    }

    pub fn interrupt(&mut self) {
        if self.signal.is_none() && matches!(self.reported(), Some(Working | NeedsYou)) {
            self.report(Working);
            (self.reported, self.running_tools) = (Reported::Interrupted, 0);
        }
    }

    pub fn prompt_hook(&mut self) {
        self.running_tools = 0;
        self.report(Working);
    }

    /// A subagent's tools say nothing of the agent, which may be idle while they run.
    pub fn tool_hook(&mut self, name: &str, has_ended: bool, is_own: bool) {
        self.running_tools =
            self.running_tools.saturating_add_signed(if has_ended { -1 } else { 1 });
        self.active_at = self.now;
        let answers = has_ended && self.asking.as_deref().is_none_or(|asking| asking == name);
        match self.reported() {
            Some(NeedsYou) if answers => self.answer(),
            Some(NeedsYou) => {}
            Some(Idle) if !is_own || has_ended => {}
            _ => self.report(Working),
        }
    }

    pub fn question_hook(&mut self, tool: Option<String>) {
        if tool.is_some() || self.reported() != Some(NeedsYou) {
            self.asking = tool;
        }
        self.report(NeedsYou);
    }

    pub fn stop_hook(&mut self) {
        self.report(Idle);
        self.running_tools = 0;
        // Another stop hook may yet send the agent back to work. Its signal will tell.
        self.submitted_at = (self.signal == Some(Working)).then_some(self.now);
    }

    pub fn turn_opened(&mut self) {
        (self.trigger, self.active_at) = (None, self.now);
        self.has_worked = self.signal == Some(Working);
    }

    /// `active_at` is from before the closing snapshot: output during it counts as resuming.
    pub fn turn_ended(&mut self, active_at: Instant) {
        if self.reported().is_none() && self.active_at > active_at.max(self.echo_until) {
            self.trigger.get_or_insert(Timer::OutputResumed);
        }
    }

    /// When it will count as quiet, unless there is output or a file changes.
    pub fn quiet_at(&self, in_turn: bool, changed_at: Instant) -> Option<Instant> {
        let (is_starting, line) = (self.startup != Startup::Done, &self.rules.line);
        let timeout = match (self.activity(in_turn), self.reported(), self.submitted_at) {
            (NeedsYou | Unknown, ..) => return None,
            _ if self.startup == Startup::Loading => return Some(self.active_at + LONG_QUIET),
            // An idle agent may animate its screen for ever.
            (_, Some(Idle), Some(submitted)) => {
                return Some(submitted.max(self.reported_at) + QUIET);
            }
            (Idle, ..) if !in_turn => return None,
            _ if self.reported == Reported::Interrupted => QUIET,
            (Idle, ..) => LONG_QUIET,
            _ if self.is_in_tool() || self.signal == Some(Working) => SILENCE,
            (_, Some(_), _) => LONG_QUIET,
            // Until its prompt is back, whatever is typed ahead could answer a question.
            _ if line.can_tell_idle() && self.source == Source::Line => SILENCE,
            // aider, which is of this kind, loads its libraries in silence.
            _ if line.can_tell_idle() && is_starting => 3 * LONG_QUIET,
            _ if self.expects_output || (is_starting && self.rules.can_tell_idle()) => LONG_QUIET,
            _ => QUIET,
        };
        Some(self.active_at.max(changed_at) + timeout)
    }

    /// All that it reported has expired, but for "idle".
    pub fn fall_quiet(&mut self) {
        if self.startup == Startup::Loading {
            self.startup = Startup::Starting;
        }
        self.signal = self.signal.filter(|signal| *signal == Idle);
        let is_idle = self.signal.or(self.reported()) == Some(Idle);
        self.reported = if is_idle { Reported::Is(Idle) } else { Reported::Nothing };
        (self.submitted_at, self.running_tools) = (None, 0);
        self.trigger.take_if(|trigger| *trigger == Timer::WorkSignalled);
    }

    pub fn report(&mut self, activity: Activity) {
        self.reported = Reported::Is(activity);
        (self.reported_at, self.active_at) = (self.now, self.now);
        self.trigger.take_if(|trigger| *trigger == Timer::OutputResumed);
        if activity == Working {
            (self.submitted_at, self.startup) = (None, Startup::Done);
        }
    }

    /// The cursor's line is about to change, so what it said no longer holds.
    fn leave_line(&mut self) {
        if !self.rules.line.is_empty() && self.source != Source::Escape {
            (self.signal, self.reported, self.read_screen_at) = (None, Reported::Nothing, None);
        }
    }

    /// A title repeats itself as it spins, so only a change counts.
    fn shown(&mut self, activity: Option<Activity>, in_turn: bool) {
        if self.source != Source::Escape && activity != self.signal {
            self.set_signal(activity, in_turn);
        }
    }

    fn set_signal(&mut self, signal: Option<Activity>, in_turn: bool) {
        let before = std::mem::replace(&mut self.signal, signal);
        match signal {
            None if self.reported() == before => self.reported = Reported::Nothing,
            Some(Working) => {
                self.has_worked = true;
                self.trigger = if in_turn { self.trigger } else { Some(Timer::WorkSignalled) };
            }
            Some(Idle) if before != Some(Idle) || self.reported() != Some(Idle) => {
                self.running_tools = 0;
                self.submitted_at.take_if(|_| matches!(before, Some(Working | NeedsYou)));
            }
            _ => {}
        }
        signal.inspect(|&activity| self.report(activity));
    }
}
