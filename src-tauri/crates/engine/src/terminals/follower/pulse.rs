//! Works out an agent's activity from all that is seen of it: hooks, the status escape, what it shows, keys and quiet.
//!
//! The latest word counts. Quiet is the fallback, and how long it must last depends on what was last said.

use std::time::{Duration, Instant};

use belay_agents::{StatusRules, escape_activity};
use belay_protocol::terminals::Activity::{self, Idle, NeedsYou, Unknown, Working};
use belay_terminal::{Sight, Signal};

/// For a program that says nothing of itself.
const QUIET: Duration = Duration::from_secs(3);
/// For a known agent that is starting, and for one whose stop hook may have been dropped.
const LONG_QUIET: Duration = Duration::from_secs(10);
/// For one that is in a tool call, or keeps signalling that it works.
const SILENCE: Duration = Duration::from_mins(10);
/// Output this soon after a key or a resize is its echo.
const ECHO: Duration = Duration::from_secs(1);
/// The screen is looked at this long after output, and counts as settled if none has come since.
const SETTLE: Duration = Duration::from_millis(60);
const REST: Duration = Duration::from_millis(300);

pub struct Pulse {
    pub turn_is_open: bool,
    /// What a hook or a signal last said.
    pub told: Option<Activity>,
    pub told_at: Instant,
    /// What the status escape, or failing that the title or the cursor's line, says now.
    signal: Option<Activity>,
    has_escape: bool,
    has_shown_line: bool,
    title: String,
    rules: StatusRules,
    /// Whether the screen shows a question that no hook or signal tells of, such as one about trust.
    shows_dialog: bool,
    /// True until its first work.
    is_starting: bool,
    /// Whether it was resumed, and has yet to show its conversation.
    is_loading: bool,
    /// When a prompt was submitted that the agent has not yet taken up. Until it does, its "idle" is stale.
    submitted_at: Option<Instant>,
    /// The tool that a hook said is waiting for permission.
    asking: Option<String>,
    pub running_tools: u32,
    was_interrupted: bool,
    /// Whether it has signalled work since its turn began.
    pub has_signalled_work: bool,
    /// Whether the launch was of a known agent, which is bound to print something.
    expects_output: bool,
    /// Whether every stretch of output calls for a look, to see who is in front.
    is_shell: bool,
    /// The latest output, hook or start of a turn.
    pub last_sign: Instant,
    echo_until: Instant,
    look_at: Option<Instant>,
    rest_at: Option<Instant>,
    has_resumed: bool,
    has_started: bool,
    pub exit: Option<i32>,
}

/// What the follower's thread has to do next.
#[derive(Debug, PartialEq)]
pub enum Due {
    /// Output has resumed by itself.
    Resumed,
    /// A signal says that it works, and no turn is open.
    Started,
    /// It is idle, and a turn is open.
    Finished,
    Quiet,
    Look,
    /// A turn has ended, and its last output has been drawn.
    Rested,
    Exited(i32),
}

impl Pulse {
    pub fn new(rules: StatusRules, expects_output: bool, is_shell: bool, now: Instant) -> Self {
        Self {
            turn_is_open: false,
            told: None,
            told_at: now,
            signal: None,
            has_escape: false,
            has_shown_line: false,
            title: String::new(),
            rules,
            shows_dialog: false,
            is_starting: true,
            is_loading: false,
            submitted_at: None,
            asking: None,
            running_tools: 0,
            was_interrupted: false,
            has_signalled_work: false,
            expects_output,
            is_shell,
            last_sign: now,
            echo_until: now,
            look_at: None,
            rest_at: None,
            has_resumed: false,
            has_started: false,
            exit: None,
        }
    }

    /// For a launch that continues a conversation.
    pub fn resumed(self) -> Self {
        Self { is_loading: !self.rules.has_loaded(""), ..self }
    }

    pub fn activity(&self) -> Activity {
        match self.told {
            _ if self.shows_dialog || self.signal == Some(NeedsYou) => NeedsYou,
            Some(Idle) | None if self.submitted_at.is_some() || self.is_loading => Working,
            Some(told) => told,
            None if self.turn_is_open || self.has_resumed => Working,
            None => Unknown,
        }
    }

    /// Whether it has said anything of itself.
    pub fn speaks(&self) -> bool {
        self.told.is_some() || self.signal.is_some()
    }

    pub fn is_echoing(&self, now: Instant) -> bool {
        now <= self.echo_until
    }

    /// Whatever the program prints next only answers a key, a resize, a mouse or a focus report.
    pub fn expect_echo(&mut self, now: Instant) {
        self.echo_until = now + ECHO;
    }

    pub fn output(&mut self, now: Instant) {
        (self.last_sign, self.expects_output) = (now, false);
        self.has_resumed |= !self.turn_is_open && self.told.is_none() && !self.is_echoing(now);
        let has_patterns = !self.rules.line.is_empty() || !self.rules.screen.is_empty();
        if self.is_shell || self.is_loading || has_patterns {
            self.look_at.get_or_insert(now + SETTLE);
        }
    }

    pub fn signal(&mut self, signal: Signal, now: Instant) {
        match signal {
            Signal::Status(state) if state == "clear" => self.signalled(None, now),
            Signal::Status(state) => {
                if let Some(activity) = escape_activity(&state) {
                    self.has_escape = true;
                    self.signalled(Some(activity), now);
                }
            }
            Signal::Title(title) => {
                self.title = title;
                if !self.rules.title.is_empty() {
                    self.shown(self.rules.title.read(&self.title), now);
                }
            }
        }
    }

    pub fn look(&mut self, sight: &Sight, now: Instant) {
        self.is_loading &= !self.rules.has_loaded(&sight.screen);
        let screen = self.rules.screen.read(&sight.screen);
        if std::mem::replace(&mut self.shows_dialog, screen == Some(NeedsYou)) {
            // However long the question was up, the agent has had no time to act on the answer.
            self.told_at = now;
        }
        if let Some(activity) =
            screen.filter(|_| !self.shows_dialog && self.is_starting && self.told.is_none())
        {
            self.tell(activity, now);
        }
        if self.rules.line.is_empty() {
            return;
        }
        if now < self.last_sign + SETTLE {
            self.look_at = Some(self.last_sign + SETTLE);
            return;
        }
        let line = self.rules.line.read(&sight.line);
        // Unlike a title, a line that has settled since the Enter cannot be stale.
        self.submitted_at = self.submitted_at.filter(|_| line.is_none());
        self.has_shown_line |= line.is_some();
        self.shown(line, now);
    }

    /// An agent has come to the front of a shell.
    pub fn arrive(&mut self, rules: StatusRules, now: Instant) {
        (self.rules, self.is_starting) = (rules, true);
        self.shown(self.rules.title.read(&self.title), now);
    }

    /// No agent is in front of the shell, so whatever was said is void.
    pub fn forget(&mut self, now: Instant) {
        let fresh = Self::new(StatusRules::default(), false, self.is_shell, now);
        let Self { turn_is_open, last_sign, echo_until, exit, .. } = *self;
        *self = Self { turn_is_open, last_sign, echo_until, exit, ..fresh };
    }

    /// A prompt has been passed to the agent.
    pub fn submit(&mut self, is_launch: bool, now: Instant) {
        if self.told != Some(Working) {
            self.submitted_at = Some(now);
        }
        (self.is_starting, self.is_loading) = (self.is_starting && is_launch, false);
        self.leave_line();
    }

    /// An Enter has gone to a question.
    pub fn answer(&mut self, now: Instant) {
        self.leave_line();
        if self.told == Some(NeedsYou) && self.signal != Some(NeedsYou) {
            self.tell(Working, now);
        }
    }

    /// Esc or Ctrl+C, after which no hook may fire.
    pub fn interrupt(&mut self, now: Instant) {
        if self.signal.is_none() && matches!(self.told, Some(Working | NeedsYou)) {
            self.tell(Working, now);
            (self.was_interrupted, self.running_tools) = (true, 0);
        }
    }

    pub fn hook_start(&mut self, now: Instant) {
        if self.told.is_none() {
            self.tell(Idle, now);
        }
    }

    pub fn hook_prompt(&mut self, now: Instant) {
        self.running_tools = 0;
        self.tell(Working, now);
    }

    /// A subagent's tools say nothing of the agent, which may be idle while they run.
    pub fn hook_tool(&mut self, name: &str, has_ended: bool, is_own: bool, now: Instant) {
        let count = self.running_tools;
        self.running_tools = if has_ended { count.saturating_sub(1) } else { count + 1 };
        self.last_sign = now;
        let answers = has_ended && self.asking.as_deref().is_none_or(|asking| asking == name);
        match self.told {
            Some(NeedsYou) if answers => self.answer(now),
            Some(NeedsYou) => {}
            Some(Idle) if !is_own || has_ended => {}
            _ => self.tell(Working, now),
        }
    }

    pub fn hook_question(&mut self, tool: Option<String>, now: Instant) {
        if tool.is_some() || self.told != Some(NeedsYou) {
            self.asking = tool;
        }
        self.tell(NeedsYou, now);
    }

    pub fn hook_stop(&mut self, now: Instant) {
        self.tell(Idle, now);
        self.running_tools = 0;
        // Another stop hook may yet send the agent back to work. Its signal will tell.
        self.submitted_at = (self.signal == Some(Working)).then_some(now);
    }

    pub fn turn_opened(&mut self, now: Instant) {
        (self.turn_is_open, self.has_resumed, self.has_started) = (true, false, false);
        (self.last_sign, self.has_signalled_work) = (now, self.signal == Some(Working));
    }

    /// `last_sign` is from before the closing snapshot: output during it counts as resuming.
    pub fn turn_closed(&mut self, last_sign: Instant, now: Instant) {
        (self.turn_is_open, self.rest_at) = (false, Some(now + REST));
        self.has_resumed = self.told.is_none() && self.last_sign > last_sign.max(self.echo_until);
    }

    pub fn is_finished(&self) -> bool {
        self.turn_is_open && self.activity() == Idle && self.running_tools == 0
    }

    /// What it said has run out.
    pub fn fall_quiet(&mut self) {
        self.is_loading = false;
        self.signal = self.signal.filter(|signal| *signal == Idle);
        self.told = self.signal.or(self.told.filter(|told| *told == Idle));
        (self.submitted_at, self.running_tools, self.has_started) = (None, 0, false);
    }

    /// When it will count as quiet, if no sign comes. `last_change` is that of the workspace.
    pub fn quiet_at(&self, last_change: Instant) -> Option<Instant> {
        let last_sign = self.last_sign.max(last_change);
        let patience = match (self.activity(), self.told, self.submitted_at) {
            (NeedsYou | Unknown, ..) => return None,
            _ if self.is_loading => return Some(self.last_sign + LONG_QUIET),
            // An idle agent may animate its screen for ever.
            (_, Some(Idle), Some(submitted)) => return Some(submitted.max(self.told_at) + QUIET),
            (Idle, ..) if !self.turn_is_open => return None,
            _ if self.was_interrupted => QUIET,
            (Idle, ..) => LONG_QUIET,
            _ if self.running_tools > 0 || self.signal == Some(Working) => SILENCE,
            (_, Some(_), _) => LONG_QUIET,
            // Until its prompt is back, whatever is typed ahead could answer a question.
            _ if self.rules.line.can_tell_idle() && self.has_shown_line => SILENCE,
            _ if self.rules.line.can_tell_idle() && self.is_starting => 3 * LONG_QUIET,
            _ if self.expects_output || (self.is_starting && self.rules.can_tell_idle()) => {
                LONG_QUIET
            }
            _ => QUIET,
        };
        Some(last_sign + patience)
    }

    /// What is due, or else when to ask again.
    pub fn take_due(&mut self, last_change: Instant, now: Instant) -> Result<Due, Option<Instant>> {
        let quiet_at = self.quiet_at(last_change);
        if std::mem::take(&mut self.has_started) {
            Ok(Due::Started)
        } else if std::mem::take(&mut self.has_resumed) {
            Ok(Due::Resumed)
        } else if let Some(status) = self.exit {
            Ok(Due::Exited(status))
        } else if self.is_finished() {
            Ok(Due::Finished)
        } else if self.look_at.take_if(|at| now >= *at).is_some() {
            Ok(Due::Look)
        } else if self.rest_at.take_if(|at| now >= *at).is_some() {
            Ok(Due::Rested)
        } else if quiet_at.is_some_and(|at| now >= at) {
            Ok(Due::Quiet)
        } else {
            Err([quiet_at, self.look_at, self.rest_at].into_iter().flatten().min())
        }
    }

    /// Whether output has made anything due sooner than the thread expects.
    pub fn alarms(&self) -> [bool; 3] {
        [self.has_resumed, self.look_at.is_some(), self.expects_output]
    }

    /// The cursor's line is about to change, so what it said no longer holds.
    fn leave_line(&mut self) {
        if !self.rules.line.is_empty() && !self.has_escape {
            (self.signal, self.told, self.look_at) = (None, None, None);
        }
    }

    /// A title repeats itself as it spins, so only a change is news.
    fn shown(&mut self, activity: Option<Activity>, now: Instant) {
        if !self.has_escape && activity != self.signal {
            self.signalled(activity, now);
        }
    }

    fn signalled(&mut self, signal: Option<Activity>, now: Instant) {
        let before = std::mem::replace(&mut self.signal, signal);
        let Some(activity) = signal else {
            self.told = self.told.filter(|told| Some(*told) != before);
            return;
        };
        if activity == Working {
            self.has_started |= !self.turn_is_open;
            self.has_signalled_work = true;
        } else if activity == Idle && (before != Some(Idle) || self.told != Some(Idle)) {
            self.running_tools = 0;
            self.submitted_at = self.submitted_at.filter(|_| matches!(before, None | Some(Idle)));
        }
        self.tell(activity, now);
    }

    fn tell(&mut self, activity: Activity, now: Instant) {
        (self.told, self.told_at, self.last_sign) = (Some(activity), now, now);
        (self.was_interrupted, self.has_resumed) = (false, false);
        if activity == Working {
            (self.submitted_at, self.is_starting, self.is_loading) = (None, false, false);
        }
    }
}

#[cfg(test)]
mod tests;
