//! Divides a terminal's life into turns, for a program that has no hooks to say where they begin and end.
//!
//! A turn begins at the launch and at each submitted input, and ends after a quiet spell. Output that resumes with no
//! key behind it opens the turn again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_review::SessionId;
use belay_workspace::{Look, Turn, Workspace};
use parking_lot::{Condvar, Mutex};

const QUIET: Duration = Duration::from_secs(3);
/// Output this soon after a key or a resize is its echo.
const ECHO: Duration = Duration::from_secs(1);

pub struct Follower {
    session: SessionId,
    workspace: Arc<Workspace>,
    /// Held across snapshots, so the terminal's own thread never takes it.
    turn: Mutex<Current>,
    pulse: Mutex<Pulse>,
    changed: Condvar,
}

#[derive(Clone, Copy)]
enum Current {
    Open(Turn),
    /// With the turn that would be opened again, if one was kept.
    Ended(Option<Turn>),
}

struct Pulse {
    is_working: bool,
    /// The latest output, or the turn's start.
    last_sign: Instant,
    echo_until: Instant,
    has_resumed: bool,
    exit: Option<i32>,
}

/// What the follower's thread has to do next.
pub enum Due {
    /// Output has resumed by itself.
    Resumed,
    Quiet,
    Exited(i32),
}

impl belay_terminal::Listener for Follower {
    fn output(&self) {
        let mut pulse = self.pulse.lock();
        pulse.last_sign = Instant::now();
        if !pulse.is_working && !pulse.has_resumed && pulse.last_sign > pulse.echo_until {
            pulse.has_resumed = true;
            self.changed.notify_all();
        }
    }

    fn exited(&self, status: i32) {
        self.pulse.lock().exit = Some(status);
        self.changed.notify_all();
    }
}

impl Follower {
    pub fn new(session: SessionId, workspace: Arc<Workspace>) -> Self {
        let now = Instant::now();
        Self {
            session,
            workspace,
            turn: Mutex::new(Current::Ended(None)),
            pulse: Mutex::new(Pulse {
                is_working: false,
                last_sign: now,
                echo_until: now,
                has_resumed: false,
                exit: None,
            }),
            changed: Condvar::new(),
        }
    }

    pub fn is_working(&self) -> bool {
        self.pulse.lock().is_working
    }

    pub fn wait_until_due(&self) -> Due {
        let mut pulse = self.pulse.lock();
        loop {
            let quiet_at = pulse.last_sign.max(self.workspace.last_change()) + QUIET;
            if std::mem::take(&mut pulse.has_resumed) {
                return Due::Resumed;
            } else if let Some(status) = pulse.exit {
                return Due::Exited(status);
            } else if !pulse.is_working {
                self.changed.wait(&mut pulse);
            } else if Instant::now() >= quiet_at {
                return Due::Quiet;
            } else {
                self.changed.wait_until(&mut pulse, quiet_at);
            }
        }
    }

    /// Whatever the program prints next only answers a resize, a mouse or a focus report.
    pub fn expect_echo(&self) {
        self.pulse.lock().echo_until = Instant::now() + ECHO;
    }

    /// A key may set the agent going with no Enter, so what the user has edited so far is stored as theirs first.
    pub fn before_key(&self) {
        let pulse = self.pulse.lock();
        let is_first = !pulse.is_working && Instant::now() > pulse.echo_until;
        drop(pulse);
        if is_first {
            warn(self.workspace.snapshot(Look::Watched));
        }
        self.expect_echo();
    }

    /// Input with no text, such as the answer to a question, goes on with the turn that is open.
    pub fn begin(&self, prompt: Option<&str>) -> belay_workspace::Result<()> {
        let mut current = self.turn.lock();
        if prompt.is_some() || matches!(*current, Current::Ended(_)) {
            self.close(&mut current);
            *current = Current::Open(self.workspace.begin_turn(self.session, prompt)?);
        }
        self.start_working();
        Ok(())
    }

    pub fn resume(&self) {
        let mut current = self.turn.lock();
        if let Current::Ended(ended) = *current
            && let Some(turn) = warn(self.workspace.resume_turn(self.session, ended))
        {
            *current = Current::Open(turn);
            self.start_working();
        }
    }

    pub fn end(&self) {
        self.close(&mut self.turn.lock());
    }

    /// Unless an input has begun another turn since it fell quiet.
    pub fn end_if_quiet(&self) {
        let mut current = self.turn.lock();
        if self.pulse.lock().last_sign.elapsed() >= QUIET {
            self.close(&mut current);
        }
    }

    /// For a program that left by itself. After a silence, what was written meanwhile may be its work or the user's.
    pub fn end_at_exit(&self) {
        let mut current = self.turn.lock();
        let was_asked = Instant::now() <= self.pulse.lock().echo_until;
        match *current {
            Current::Ended(ended) if !was_asked => {
                warn(
                    self.workspace
                        .resume_turn(self.session, ended)
                        .and_then(|turn| self.workspace.end_turn_in_doubt(turn)),
                );
            }
            _ => self.close(&mut current),
        }
    }

    fn close(&self, current: &mut Current) {
        if let Current::Open(turn) = *current {
            let last_sign = self.pulse.lock().last_sign;
            *current = Current::Ended(warn(self.workspace.end_turn(turn)).flatten());
            let mut pulse = self.pulse.lock();
            // Output during the closing snapshot counts as resuming.
            pulse.has_resumed = pulse.last_sign > last_sign.max(pulse.echo_until);
            pulse.is_working = false;
            self.changed.notify_all();
        }
    }

    fn start_working(&self) {
        let mut pulse = self.pulse.lock();
        (pulse.is_working, pulse.has_resumed, pulse.last_sign) = (true, false, Instant::now());
        self.changed.notify_all();
    }
}

/// A running agent goes on when a snapshot fails. The workspace's notice tells the user.
fn warn<T>(outcome: belay_workspace::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("a snapshot failed: {error}")).ok()
}
