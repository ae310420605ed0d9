//! A terminal in a session: its input, its turns and its end.

use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use belay_agents::question::{self, Typed};
use belay_agents::{Agents, StatusRules};
use belay_ids::{SessionId, TerminalId};
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_store::LastScreen;
use belay_terminal::{Input, Keys, Sight, Terminal};
use parking_lot::Mutex;

use super::Terminals;
use super::follower::{Due, Follower, warn};
use super::shell_line::ShellLine;

/// The statuses of a program ended by a hang-up, Ctrl+C, Ctrl+\ or `kill`.
const USER_SIGNALS: [i32; 4] = [129, 130, 131, 143];
/// Esc and Ctrl+C, plain and as kitty's keyboard protocol spells them.
const INTERRUPTS: [&[u8]; 5] = [b"\x1b", b"\x03", b"\x1b[27u", b"\x1b[27;1u", b"\x1b[99;5u"];
/// Ctrl+U and Ctrl+C, likewise.
const ERASERS: [&[u8]; 4] = [b"\x15", b"\x03", b"\x1b[117;5u", b"\x1b[99;5u"];
/// The keys that pick an answer to a question with no Enter.
const CHOICES: &[u8] = b"123456789yYnNaApP";

pub struct Tab {
    pub id: TerminalId,
    pub session: SessionId,
    pub terminal: Terminal,
    pub follower: Arc<Follower>,
    /// The name of the profile that it was started from.
    pub profile: Option<String>,
    /// Of a shell.
    pub prompt: ShellLine,
    /// For a shell, in which only a known agent has turns.
    known_agents: Option<Agents>,
    /// Whether one of those was in front at the last look.
    has_guest: AtomicBool,
    /// Held while input is passed on, which keeps it in order behind a snapshot.
    keys: Mutex<Keys>,
    /// What those keys have spelt, for whoever must not wait behind a snapshot.
    typed: Mutex<Typed>,
    /// Set from an interrupt until the input is submitted or erased: some agents put the prompt back there.
    may_hold_prompt: AtomicBool,
    was_stopped: AtomicBool,
    /// Cleared once it has exited, and only the store has its screen.
    has_screen: AtomicBool,
    /// Set once the last turn and the last screen are stored.
    ended: OnceLock<()>,
}

impl Tab {
    pub fn new(
        id: TerminalId,
        terminal: Terminal,
        follower: Arc<Follower>,
        profile: Option<String>,
        known_agents: Option<Agents>,
    ) -> Self {
        let _ = follower.root.set(terminal.pid());
        Self {
            id,
            session: follower.session,
            terminal,
            follower,
            profile,
            prompt: ShellLine::default(),
            known_agents,
            has_guest: AtomicBool::new(false),
            keys: Mutex::default(),
            typed: Mutex::default(),
            may_hold_prompt: AtomicBool::new(false),
            was_stopped: AtomicBool::new(false),
            has_screen: AtomicBool::new(true),
            ended: OnceLock::new(),
        }
    }

    pub fn is_shell(&self) -> bool {
        self.known_agents.is_some()
    }

    pub fn is_live(&self) -> bool {
        self.ended.get().is_none()
    }

    pub fn was_stopped(&self) -> bool {
        self.was_stopped.load(SeqCst)
    }

    /// Ask after reading the screen, which may go at any moment.
    pub fn has_screen(&self) -> bool {
        self.has_screen.load(SeqCst)
    }

    /// Follows the program to its end, on a thread of its own.
    pub fn follow(&self, terminals: &Terminals) {
        let follower = &self.follower;
        let mut had_guest = false;
        let status = loop {
            match follower.wait_until_due() {
                Due::Started if self.sees_agent() && !self.was_stopped() => follower.started(),
                Due::Resumed if self.sees_agent() && !self.was_stopped() => follower.resume(),
                Due::Started | Due::Resumed => follower.expect_echo(),
                Due::Finished => follower.end_if_finished(),
                Due::Quiet => follower.end_if_quiet(),
                Due::Look if self.sees_agent() => {
                    let sight = self.terminal.sight();
                    follower.feel(|pulse, now| pulse.look(&sight, now));
                }
                Due::Look => {}
                Due::Rested => {
                    terminals.secrets.store_mentioned(self.session);
                    // In case the engine dies: a resumed conversation then still has its scrollback.
                    if self.profile.is_some() {
                        self.keep_screen(terminals, None);
                    }
                }
                Due::Exited(status) => break status,
            }
            if std::mem::replace(&mut had_guest, self.has_guest()) && !had_guest {
                terminals.end_task(self);
            }
        };
        let left_by_itself = !self.is_shell() && !self.was_stopped();
        if left_by_itself {
            follower.end_at_exit();
        } else {
            warn(follower.end_for_good());
        }
        if left_by_itself && status != 0 && !USER_SIGNALS.contains(&status) {
            let _ = terminals.sessions.mark_failed(self.session);
        }
        terminals.secrets.store_mentioned(self.session);
        self.keep_screen(terminals, Some(status));
        let _ = self.ended.set(());
        terminals.end_task(self);
        terminals.events.send(Event::Sessions);
    }

    fn keep_screen(&self, terminals: &Terminals, exit: Option<i32>) {
        let (size, replay) = self.terminal.replay();
        let screen =
            LastScreen { cols: size.cols, rows: size.rows, replay, text: self.terminal.text() };
        match terminals.store.keep_screen(self.id, exit, &screen) {
            Ok(()) if exit.is_some() => {
                drop(screen);
                self.has_screen.store(false, SeqCst);
                self.terminal.forget_screen();
            }
            Ok(()) => {}
            Err(error) => tracing::warn!("cannot store a terminal's screen: {error}"),
        }
    }

    /// Ends the program and its children, and waits until its last turn is stored.
    pub fn stop(&self) {
        self.was_stopped.store(true, SeqCst);
        self.terminal.stop();
        self.wait_for_end();
    }

    pub fn wait_for_end(&self) {
        self.ended.wait();
    }

    /// Passes input on. An Enter for an agent waits for the snapshot that begins its turn.
    pub fn input(&self, bytes: &[u8]) {
        let mut keys = self.keys.lock();
        if self.is_shell() {
            self.prompt.note(bytes, &self.terminal);
        }
        let is_answer = !keys.has_draft() && self.told_activity() == Activity::NeedsYou;
        let inputs = keys.feed(bytes);
        // Before the echo can show. A submitted line stays a draft until its Enter goes.
        self.typed.lock().draft = match inputs.last() {
            Some(Input::Submit { text, .. }) => text.clone(),
            _ => keys.draft(),
        };
        for input in inputs.into_iter().filter(|_| self.is_live()) {
            let bytes = match input {
                Input::Report(bytes) => bytes,
                Input::Typed(bytes) => {
                    if self.has_agent() {
                        self.follower.before_key();
                    }
                    if ERASERS.contains(&&bytes[..]) {
                        self.may_hold_prompt.store(false, SeqCst);
                    }
                    if INTERRUPTS.contains(&&bytes[..]) {
                        self.may_hold_prompt
                            .fetch_or(self.told_activity() == Activity::Working, SeqCst);
                        self.follower.before_interrupt();
                    }
                    if matches!(&bytes[..], [key] if CHOICES.contains(key))
                        && self.told_activity() == Activity::NeedsYou
                    {
                        self.follower.before_choice();
                    }
                    bytes
                }
                Input::Submit { bytes, text } => {
                    self.before_enter(&text);
                    self.note_enter(text);
                    bytes
                }
            };
            self.follower.expect_echo();
            self.terminal.write(&bytes);
        }
        if is_answer {
            keys.forget_draft();
        }
        self.typed.lock().draft = keys.draft();
    }

    pub fn activity(&self) -> Activity {
        if self.is_live() { self.live_activity() } else { Activity::Exited }
    }

    pub fn live_activity(&self) -> Activity {
        match self.told_activity() {
            Activity::Idle | Activity::Unknown
                if (!self.is_shell() || self.has_guest()) && self.shows_question() =>
            {
                Activity::NeedsYou
            }
            activity => activity,
        }
    }

    /// Without the guess at a question, which moves no turn's bounds.
    fn told_activity(&self) -> Activity {
        if self.is_shell() && !self.has_guest() {
            Activity::Unknown
        } else {
            self.follower.activity()
        }
    }

    /// Whether the screen ends in a question or a menu, whatever program shows it.
    pub fn shows_question(&self) -> bool {
        let Sight { screen, line } = self.terminal.sight();
        let asks = |screen, is_idle| question::asks(screen, &line, &self.typed.lock(), is_idle);
        if !self.is_shell() || self.has_guest() {
            return asks(&screen, self.follower.speaks());
        }
        // What stands above a shell's own prompt has ended.
        let is_prompt = self.terminal.reads_keys() || line.trim_end().ends_with(['$', '#', '%']);
        if is_prompt && self.terminal.job().is_none() {
            asks(&line, true)
        } else {
            asks(&screen, false)
        }
    }

    /// Whether the program in front is an agent that is known to have dialogs of its own.
    pub fn has_known_agent(&self, terminals: &Terminals) -> bool {
        let command = self.terminal.foreground_command().unwrap_or_default();
        terminals.agents.is_known(self.profile.as_deref(), &command)
    }

    /// The length of the line that has been typed so far.
    pub fn draft_bytes(&self) -> usize {
        self.typed.lock().draft.rsplit('\n').next().map_or(0, str::len)
    }

    fn note_enter(&self, submitted: String) {
        let entered_on = self.terminal.sight().line;
        *self.typed.lock() = Typed { draft: String::new(), submitted, entered_on };
    }

    /// Whether a known agent runs in this shell, as of its latest output.
    pub fn has_guest(&self) -> bool {
        self.has_guest.load(SeqCst)
    }

    /// Whether the agent's prompt hook hands it what is waiting.
    pub fn adds_context(&self) -> bool {
        self.is_live() && self.follower.has_hooks()
    }

    /// Whether, going by the keys, the agent's own input may hold text that has not been submitted.
    pub fn has_draft(&self) -> bool {
        self.keys.lock().has_draft() || self.may_hold_prompt.load(SeqCst)
    }

    /// Presses Enter if `may` allows it, and no question has come up during the snapshot that begins the turn.
    pub fn enter_if(&self, may: impl Fn(Activity) -> bool) -> bool {
        let mut keys = self.keys.lock();
        if !may(self.activity()) {
            return false;
        }
        let (text, screen) = (keys.draft(), self.terminal.sight().screen);
        keys.feed(b"\r");
        self.before_enter(&text);
        let has_changed = self.terminal.sight().screen != screen;
        if self.told_activity() == Activity::NeedsYou || (has_changed && self.shows_question()) {
            return false;
        }
        let pasted = self.typed.lock().draft.clone();
        self.note_enter(pasted);
        self.follower.expect_echo();
        self.terminal.write(b"\r");
        true
    }

    fn before_enter(&self, text: &str) {
        self.may_hold_prompt.store(false, SeqCst);
        let starts_agent = |agents: &Agents| {
            agents.recognises(&text.split_whitespace().map(OsString::from).collect::<Vec<_>>())
        };
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        // On a failure the Enter still goes through: it may be the one that quits.
        warn(if self.sees_agent() {
            self.follower.enter(text.filter(|_| !self.terminal.reads_secret()))
        } else if self.known_agents.as_ref().is_some_and(starts_agent) {
            self.follower.launch(None)
        } else {
            self.follower.end()
        });
    }

    pub fn has_agent(&self) -> bool {
        !self.is_shell() || self.guest_rules().is_some()
    }

    /// As [`Self::has_agent`], and lets the follower know of an agent that has come to a shell or left it.
    pub fn sees_agent(&self) -> bool {
        if !self.is_shell() {
            return true;
        }
        let rules = self.guest_rules();
        let (has_guest, had_guest) =
            (rules.is_some(), self.has_guest.swap(rules.is_some(), SeqCst));
        match rules {
            Some(rules) if !had_guest => self.follower.agent_came(rules),
            Some(_) => {}
            None => {
                self.follower.feel(|pulse, now| pulse.forget(now));
                if had_guest {
                    self.follower.agent_left();
                }
            }
        }
        has_guest
    }

    fn guest_rules(&self) -> Option<StatusRules> {
        self.known_agents.as_ref()?.status_rules(&self.terminal.foreground_command()?)
    }
}
