//! A terminal that this engine has started, from its launch until it is closed. No getter here waits for its loop.

mod input;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Instant;

use belay_activity::{Input, Program};
use belay_agents::StatusRules;
use belay_agents::question::{self, TypedText};
use belay_ids::{SessionId, TerminalId};
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_store::LastScreen;
use belay_terminal::{ScreenText, Terminal};
use derive_new::new;
use parking_lot::Mutex;

use self::input::Keyboard;
use super::Terminals;
use super::monitor::{Monitor, MonitoredTerminal, Wait};
use super::shell_line::ShellLine;

/// The statuses of a program ended by a hang-up, Ctrl+C, Ctrl+\ or `kill`.
const USER_SIGNALS: [i32; 4] = [129, 130, 131, 143];

#[derive(new)]
pub struct OpenTerminal {
    pub id: TerminalId,
    pub session: SessionId,
    pub pty: Terminal,
    pub monitor: Arc<Monitor>,
    /// The name of the profile that it was started from.
    pub profile: Option<String>,
    terminals: &'static Terminals,
    /// Of a shell.
    #[new(default)]
    pub prompt: ShellLine,
    #[new(default)]
    keyboard: Keyboard,
    /// What the keys have spelt, for whoever must not wait behind a snapshot.
    #[new(default)]
    typed: Mutex<TypedText>,
    #[new(default)]
    was_stopped: AtomicBool,
    /// Set once it has exited, and only the store has its screen.
    #[new(default)]
    has_dropped_screen: AtomicBool,
    /// Set once the last turn and the last screen are stored.
    #[new(default)]
    exit: OnceLock<i32>,
}

impl OpenTerminal {
    pub fn is_shell(&self) -> bool {
        self.monitor.status().program != Program::Agent
    }

    pub fn is_live(&self) -> bool {
        self.exit.get().is_none()
    }

    pub fn was_stopped(&self) -> bool {
        self.was_stopped.load(SeqCst)
    }

    /// The status, if it has exited by itself with an error.
    pub fn failure(&self) -> Option<i32> {
        self.exit.get().copied().filter(|&status| status != 0 && !self.was_stopped())
    }

    /// Ask after reading the screen, which may go at any moment.
    pub fn has_screen(&self) -> bool {
        !self.has_dropped_screen.load(SeqCst)
    }

    /// Ends the program and its children, and waits until its last turn is stored.
    pub fn stop(&self) {
        self.was_stopped.store(true, SeqCst);
        self.monitor.post(Input::Stop);
        self.pty.stop();
        self.wait_for_end();
    }

    pub fn wait_for_end(&self) {
        self.exit.wait();
    }

    /// Waits until `is_met`, which is asked after each event, or else the exit or the deadline.
    pub(super) fn wait_until(self: &Arc<Self>, deadline: Instant, is_met: fn(&Self) -> bool) {
        let (terminal, (sender, done)) = (self.clone(), mpsc::channel::<()>());
        self.monitor.spawn(move |_| {
            let _dropped_with_the_task = &sender;
            if is_met(&terminal) || Instant::now() >= deadline {
                Wait::Done
            } else {
                Wait::Until(deadline)
            }
        });
        let _ = done.recv_timeout(deadline - Instant::now());
    }

    pub fn activity(&self) -> Activity {
        if self.is_live() { self.live_activity() } else { Activity::Exited }
    }

    /// It adds the guess at a question, which moves no turn's bounds.
    pub fn live_activity(&self) -> Activity {
        let status = self.monitor.status();
        let is_resting = matches!(status.activity, Activity::Idle | Activity::Unknown);
        let asks = is_resting && status.program != Program::Shell && self.shows_question();
        if asks { Activity::NeedsYou } else { status.activity }
    }

    /// Whether the screen ends in a question or a menu, whatever program shows it.
    pub fn shows_question(&self) -> bool {
        let (ScreenText { screen, line }, status) = (self.pty.screen_text(), self.monitor.status());
        let asks = |screen, is_idle| question::asks(screen, &line, &self.typed.lock(), is_idle);
        if status.program != Program::Shell {
            return asks(&screen, status.is_reported);
        }
        // What stands above a shell's own prompt has ended.
        let is_prompt = self.pty.reads_keys() || line.trim_end().ends_with(['$', '#', '%']);
        if is_prompt && self.pty.job().is_none() { asks(&line, true) } else { asks(&screen, false) }
    }

    pub fn is_blank(&self) -> bool {
        self.pty.screen_text().screen.trim().is_empty()
    }

    /// In a shell only a known agent counts, while it is in the foreground.
    pub fn has_agent(&self) -> bool {
        !self.is_shell() || self.foreground_rules().is_some()
    }

    /// Whether the program in the foreground is an agent that is known to have dialogs of its own.
    pub fn has_known_agent(&self) -> bool {
        let command = self.pty.foreground_command().unwrap_or_default();
        self.terminals.agents.is_known(self.profile.as_deref(), &command)
    }

    /// Whether the agent's prompt hook hands it what is waiting.
    pub fn adds_context(&self) -> bool {
        self.is_live() && self.monitor.status().hooks.works() && !self.monitor.is_reviewer()
    }

    fn store_screen(&self, exit: Option<i32>) -> bool {
        let ((size, replay), text) = (self.pty.replay(), self.pty.text());
        let screen = LastScreen { cols: size.cols, rows: size.rows, replay, text };
        let stored = self.terminals.store.keep_screen(self.id, exit, &screen);
        stored
            .inspect_err(|error| tracing::warn!("cannot store a terminal's screen: {error}"))
            .is_ok()
    }
}

impl MonitoredTerminal for OpenTerminal {
    fn id(&self) -> TerminalId {
        self.id
    }

    fn screen_text(&self) -> ScreenText {
        self.pty.screen_text()
    }

    fn foreground_rules(&self) -> Option<StatusRules> {
        self.terminals.agents.status_rules(&self.pty.foreground_command()?)
    }

    fn store_progress(&self) {
        self.terminals.secrets.store_mentioned(self.session);
        // A resumed conversation then still has its scrollback.
        if self.profile.is_some() {
            self.store_screen(None);
        }
    }

    fn store_exit(&self, status: i32) {
        self.monitor.copy.as_ref().inspect(|copy| copy.remove());
        let left_by_itself = !self.is_shell() && !self.was_stopped() && !self.monitor.is_reviewer();
        if left_by_itself && status != 0 && !USER_SIGNALS.contains(&status) {
            let _ = self.terminals.sessions.mark_failed(self.session);
        }
        self.terminals.secrets.store_mentioned(self.session);
        if self.store_screen(Some(status)) {
            self.has_dropped_screen.store(true, SeqCst);
            self.pty.forget_screen();
        }
        let _ = self.exit.set(status);
        self.terminals.end_task(self.session, self.id);
        self.terminals.events.send(Event::Sessions);
    }
}
