//! Each terminal and each run has one loop, which owns its status and turns and types its messages. Other threads reach
//! the loop through a [`Monitor`]: they post to its inbox, and read the status that it publishes.

mod background;
mod effects;
mod event_loop;
mod inbox;

use std::sync::{Arc, mpsc};
use std::time::Instant;

use belay_activity::{HookState, Input, Program, Status};
use belay_agents::{Hooks, StatusRules};
use belay_ids::{SessionId, TerminalId};
use belay_protocol::terminals::Activity;
use belay_terminal::{ScreenText, Signal};
use belay_workspace::{Turn, Workspace};
use parking_lot::Mutex;

pub use self::background::recover_background;
pub use self::event_loop::{EventLoop, Wait};
use self::inbox::Inbox;
use super::scratch_copy::ScratchCopy;

type Request = Box<dyn FnOnce(&mut EventLoop) + Send>;

/// What a loop needs of its terminal.
pub trait MonitoredTerminal: Send + Sync {
    fn id(&self) -> TerminalId;
    fn screen_text(&self) -> ScreenText;
    /// Those of the known agent in the foreground.
    fn foreground_rules(&self) -> Option<StatusRules>;
    /// After each turn, in case the engine dies.
    fn store_progress(&self);
    /// After the last turn has ended.
    fn store_exit(&self, status: i32);
}

pub struct Monitor {
    pub session: SessionId,
    pub workspace: Arc<Workspace>,
    /// What the program's hooks and its calls to the host tools present.
    pub token: Arc<str>,
    /// The profile of the known agent that it is.
    pub profile: Option<String>,
    /// Where it works instead of the workspace, if it gives a second opinion.
    pub copy: Option<Arc<ScratchCopy>>,
    hooks: Hooks,
    inbox: Inbox<Request>,
    published: Mutex<Published>,
}

#[derive(Clone, Copy)]
struct Published {
    status: Status,
    /// The activity to show instead of "idle" during a closing snapshot, and until when.
    held: Option<(Activity, Instant)>,
}

impl Published {
    fn shown(self) -> Status {
        let held = self.held.filter(|(_, until)| Instant::now() < *until);
        held.map_or(self.status, |(activity, _)| Status { activity, ..self.status })
    }
}

impl belay_terminal::Listener for Monitor {
    fn output(&self) {
        self.post(Input::Output);
    }

    fn signal(&self, signal: Signal) {
        self.post(match signal {
            Signal::Title(title) => Input::Title(title),
            Signal::Status(state) => Input::Escape(state),
        });
    }

    fn exited(&self, status: i32) {
        self.post(Input::Exit(status));
    }
}

impl Monitor {
    pub fn status(&self) -> Status {
        self.published.lock().shown()
    }

    /// Whether it gives a second opinion. It then has no part in the session's turns, transcript and messages.
    pub fn is_reviewer(&self) -> bool {
        self.copy.is_some()
    }

    /// What the user should know of the agent's hooks.
    pub fn notice(&self, agent: &str) -> Option<String> {
        let Status { program, hooks, .. } = self.status();
        let fallback = match program {
            Program::Run => "The whole command is one turn, and replies are not recorded.",
            _ => "Turns follow your Enter instead, and replies are not recorded.",
        };
        match &self.hooks {
            Hooks::Added { .. } if matches!(hooks, HookState::Missed { .. }) => Some(format!(
                "{agent} is not running Belay's hooks: they were declined, are turned off, or do not suit this version. {fallback}"
            )),
            _ if hooks.has_heard() => None,
            Hooks::Added { note } => note.clone(),
            Hooks::LeftOut(reason) => {
                Some(format!("Belay added no hooks, since {reason}. {fallback}"))
            }
            Hooks::None => None,
        }
    }

    /// Opens the agent's turn again if need be.
    pub fn open_turn(&self) -> Option<Turn> {
        self.call(|event_loop| {
            event_loop.feed(Input::NeedTurn);
            event_loop.open_turn()
        })?
    }

    /// Waits until all that earlier hooks reported is stored, and gives the latest turn.
    pub fn wait_for_hooks(&self) -> Option<Turn> {
        self.call(|event_loop| event_loop.latest_turn)?
    }

    /// For an input that has no effects. It never waits for the loop.
    pub(super) fn post(&self, input: Input) {
        self.inbox.post(input);
    }

    /// Has the loop run `request`, unless it has ended.
    pub(super) fn send(&self, request: impl FnOnce(&mut EventLoop) + Send + 'static) {
        self.inbox.send(Box::new(request));
    }

    /// The same, and waits for the result. No loop may call this.
    pub(super) fn call<T: Send + 'static>(
        &self,
        request: impl FnOnce(&mut EventLoop) -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, result) = mpsc::channel();
        self.send(move |event_loop| drop(sender.send(request(event_loop))));
        result.recv().ok()
    }

    /// Has the loop run its tasks.
    pub(super) fn wake(&self) {
        self.send(|_| {});
    }

    /// Has the loop run `task` after each event, until that is done or the loop ends.
    pub(super) fn spawn(&self, task: impl FnMut(&mut EventLoop) -> Wait + Send + 'static) {
        self.send(|event_loop| event_loop.tasks.push(Box::new(task)));
    }
}

/// A running agent goes on when a snapshot fails. The workspace's notice tells the user.
pub fn warn<T>(outcome: belay_workspace::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("a snapshot failed: {error}")).ok()
}
