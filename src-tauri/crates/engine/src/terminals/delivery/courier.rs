//! Takes one queued message to its agent, without ever answering a question that the agent is asking.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_guard::Outgoing;
use belay_ids::{QueuedId, TerminalId};
use belay_protocol::ErrorCode;
use belay_protocol::outbox::QueueState;
use belay_protocol::terminals::Activity;
use belay_store::outbox::QueuedRow;

use super::line;
use crate::fault::{Fault, Result, fault};
use crate::messages::outbox::Parcel;
use crate::messages::outbox::Room;
use crate::messages::text;
use crate::terminals::Terminals;
use crate::terminals::tab::Tab;

/// How often a waiting message looks at its agent.
const GLANCE: Duration = Duration::from_millis(50);
/// How long a paste may take to show.
const ECHO_PATIENCE: Duration = Duration::from_millis(1500);
/// The same for a known agent, which is bound to show it, but may say that it is idle while it is still loading.
const AGENT_ECHO_PATIENCE: Duration = Duration::from_secs(8);
/// Some agents drop an Enter that follows a paste too closely, and a long paste takes them longer.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(200);
const PAUSE_PER_LINE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Each waits for the program to fall quiet.
const MOST_ENTERS: usize = 20;

/// When Belay presses the Enter itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Enter {
    /// Also when the status of a program that never tells it is unknown. For a script, which has nobody to leave the Enter to.
    UnlessBusy,
    IfIdle,
    Never,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub terminal: TerminalId,
    pub state: QueueState,
    pub enter: Enter,
    /// Whether it waits while the user has unsent text in the terminal.
    pub minds_typing: bool,
}

impl Route {
    pub fn is_pasted(&self) -> bool {
        matches!(self.state, QueueState::Sending | QueueState::Pasted)
    }

    /// A script's text takes only capabilities along. The user's also takes comments and notes, and is kept in the history.
    fn is_scripted(&self) -> bool {
        self.enter == Enter::UnlessBusy
    }
}

/// Why a message did not reach its agent.
pub enum Stopped {
    Withdrawn,
    AgentLeft,
    /// It would not have arrived whole, or might have answered a question.
    Refused(Fault),
}

impl Stopped {
    /// Once the program has taken some lines, "not sent" would be untrue.
    fn after(self, sent: usize, all: usize) -> Self {
        let (code, cause) = match &self {
            _ if sent == 0 => return self,
            Self::Withdrawn => (ErrorCode::Cancelled, "the message was withdrawn"),
            Self::AgentLeft => (ErrorCode::Failed, "it exited"),
            Self::Refused(Fault(error)) => (error.code, "it could not take the next"),
        };
        let message = format!(
            "Only {sent} of the message's {all} lines arrived. This program takes a line at a time, and then {cause}."
        );
        let hint = "See what it made of them with `belay read`. A message on one line goes whole.";
        Self::Refused(fault(code, message, hint))
    }
}

pub struct Courier {
    pub terminals: &'static Terminals,
    pub tab: Arc<Tab>,
    pub id: QueuedId,
}

type Trip<T = ()> = std::result::Result<T, Stopped>;

impl Courier {
    /// Returns once the message has left the queue or, with its agent gone, is held there.
    pub fn deliver(&self, sender_has_left: &dyn Fn() -> bool) -> Result<Trip> {
        let outcome = match self.wait_for_turn(sender_has_left) {
            Ok(route) => self.hand_over(route, sender_has_left),
            Err(stopped) => Ok(Err(stopped)),
        };
        let couriers = &self.terminals.couriers;
        if let Err(Fault(error)) | Ok(Err(Stopped::Refused(Fault(error)))) = &outcome {
            couriers.refusals.lock().insert(self.id, format!("{} {}", error.message, error.hint));
        }
        couriers.routes.lock().remove(&self.id);
        couriers.rerouted.notify_all();
        self.terminals.outboxes.announce(self.tab.session);
        outcome
    }

    fn wait_for_turn(&self, sender_has_left: &dyn Fn() -> bool) -> Trip<Route> {
        loop {
            let is_ready =
                matches!(self.look(sender_has_left)?, Activity::Idle | Activity::Unknown)
                    && !self.has_revert_waiting();
            let is_typing = is_ready && self.tab.has_draft();
            let mut routes = self.terminals.couriers.routes.lock();
            let is_first = !routes.iter().any(|(&id, other)| {
                other.terminal == self.tab.id && (id < self.id || other.is_pasted())
            });
            let route = routes.get_mut(&self.id).ok_or(Stopped::Withdrawn)?;
            let state = match route.state {
                QueueState::Paused => QueueState::Paused,
                _ if !is_first || !is_ready => QueueState::Waiting,
                _ if is_typing && route.minds_typing => QueueState::BehindTyping,
                _ => QueueState::Sending,
            };
            if std::mem::replace(&mut route.state, state) != state {
                self.terminals.outboxes.announce(self.tab.session);
            }
            if state == QueueState::Sending {
                return Ok(*route);
            }
            self.terminals.couriers.rerouted.wait_for(&mut routes, GLANCE);
        }
    }

    /// The agent must not start on files that are about to be reverted, and is to hear of that with this message.
    fn has_revert_waiting(&self) -> bool {
        let waiting = self.terminals.store.waiting_reverts().unwrap_or_default();
        let latest = || self.tab.follower.latest_turn().map(|turn| (turn.session, turn.number));
        waiting.iter().any(|held| Some((held.session, held.turn)) == latest())
    }

    fn hand_over(&self, route: Route, sender_has_left: &dyn Fn() -> bool) -> Result<Trip> {
        let (store, session) = (self.terminals.store, self.tab.session);
        let Some(row) = store.queue(session)?.into_iter().find(|row| row.id == self.id) else {
            return Ok(Err(Stopped::Withdrawn));
        };
        let is_command = text::is_command(&row.text);
        let is_secret = self.tab.terminal.reads_secret();
        let parcel = match is_command || is_secret {
            true => Parcel {
                attached: self.terminals.outboxes.attached(session, &row)?,
                ..Parcel::default()
            },
            false => self.pack(&row, route)?,
        };
        let message = parcel.wrap(&row.text, self.tab.terminal.bracketed_paste());
        // With nothing left to say, only a script means a bare Enter.
        if route.is_scripted() || !message.is_empty() {
            let submitted = self.type_in(&message, route, sender_has_left).and_then(|enter| {
                self.terminals.record_sent(&parcel.packing, &self.tab);
                if self.tab.adds_context() && !is_command {
                    self.terminals.outboxes.note_spent(session, parcel.spent);
                }
                self.submit(enter, sender_has_left)
            });
            if submitted.is_err() {
                return Ok(submitted);
            }
        }
        if is_command {
            self.leave_next_enter_to_user();
        }
        match route.is_scripted() || is_secret {
            true => store.delete_queued(self.id)?,
            false => store.finish_queued(session, self.id)?,
        }
        Ok(Ok(()))
    }

    fn pack(&self, row: &QueuedRow, route: Route) -> Result<Parcel> {
        let review = |room: &mut Room| match route.is_scripted() {
            true => self.terminals.outboxes.attached(self.tab.session, row),
            false => self.terminals.outboxes.attach(self.tab.session, row, room),
        };
        let choices = serde_json::from_str(&row.choices).unwrap_or_default();
        Parcel::new(
            self.terminals.outboxes,
            &line::recipient(&self.tab),
            (&row.text, &choices),
            true,
            review,
        )
    }

    /// Returns when to press the last Enter. Without bracketed paste, each of a script's line ends is one too, and the
    /// program may ask a question after any of them.
    fn type_in(
        &self,
        message: &Outgoing,
        route: Route,
        sender_has_left: &dyn Fn() -> bool,
    ) -> Trip<Enter> {
        if !route.is_scripted() || self.tab.terminal.bracketed_paste() {
            return self.paste(message, route, sender_has_left);
        }
        let message = message.reshape(|it| text::paste(it, false));
        let mut lines: Vec<_> = message.lines().collect();
        if lines.len() > MOST_ENTERS {
            let message = format!(
                "The message was not sent. This program takes each line for a message, and it has over {MOST_ENTERS}."
            );
            let hint = "Save it as a file in the folder, and name that file instead.";
            return Err(Stopped::Refused(fault(ErrorCode::TooLarge, message, hint)));
        }
        line::check(&self.tab, &message).map_err(Stopped::Refused)?;
        let (all, last) = (lines.len(), lines.pop().unwrap_or_default());
        for (sent, line) in lines.iter().enumerate() {
            let pasted = self.paste(line, route, sender_has_left);
            let submitted = pasted.and_then(|enter| self.submit(enter, sender_has_left));
            submitted.map_err(|stopped| stopped.after(sent, all))?;
        }
        self.paste(&last, route, sender_has_left).map_err(|stopped| stopped.after(lines.len(), all))
    }

    fn paste(
        &self,
        message: &Outgoing,
        route: Route,
        sender_has_left: &dyn Fn() -> bool,
    ) -> Trip<Enter> {
        // Gathering the comments took time, and a dialog can take even pasted text for its answer.
        self.wait_until_ready(sender_has_left)?;
        let is_bracketed = self.tab.terminal.bracketed_paste();
        let keys = if route.is_scripted() {
            text::paste(message, is_bracketed)
        } else {
            let gap = if self.tab.has_draft() { "\n\n" } else { "" };
            text::paste_as_one(&format!("{gap}{message}"), is_bracketed)
        };
        line::check(&self.tab, &keys).map_err(Stopped::Refused)?;
        self.wait_until_ready(sender_has_left)?;
        if route.is_scripted() && !self.may_submit(self.tab.activity()) {
            return Err(status_unknown("The message was not sent."));
        }
        let screen = self.tab.terminal.sight().screen;
        self.tab.input(keys.as_bytes());
        if route.enter == Enter::Never || keys.is_empty() {
            return Ok(route.enter);
        }
        let has_shown = self.wait_for_echo(&screen, message);
        let pause = PAUSE_BEFORE_ENTER + PAUSE_PER_LINE * message.lines().count() as u32;
        std::thread::sleep(pause.min(LONGEST_PAUSE));
        // An idle agent may still show a dialog of its own, which ignores a paste but would take the Enter.
        Ok(if has_shown || route.is_scripted() { route.enter } else { Enter::Never })
    }

    /// Returns whether the screen has changed. A known agent may redraw it for other reasons before it reads the paste.
    fn wait_for_echo(&self, before: &str, message: &str) -> bool {
        let is_known = self.tab.profile.is_some();
        let deadline = Instant::now() + if is_known { AGENT_ECHO_PATIENCE } else { ECHO_PATIENCE };
        let echoes = text::echoes(before, message);
        loop {
            std::thread::sleep(GLANCE);
            let screen = self.tab.terminal.sight().screen;
            let has_shown =
                if is_known { text::echoes(&screen, message) > echoes } else { screen != before };
            if has_shown || Instant::now() >= deadline {
                return screen != before;
            }
        }
    }

    fn submit(&self, enter: Enter, sender_has_left: &dyn Fn() -> bool) -> Trip {
        if enter == Enter::UnlessBusy {
            while !self.enter_if(|activity| self.may_submit(activity)) {
                self.wait_until_ready(sender_has_left)?;
                if self.tab.activity() == Activity::Unknown && !self.may_submit(Activity::Unknown) {
                    return Err(status_unknown("The message is pasted, but was not submitted."));
                }
            }
            return Ok(());
        }
        if enter == Enter::IfIdle && self.enter_if(|activity| activity == Activity::Idle) {
            return Ok(());
        }
        if let Some(route) = self.terminals.couriers.routes.lock().get_mut(&self.id) {
            route.state = QueueState::Pasted;
        }
        self.terminals.outboxes.announce(self.tab.session);
        while self.tab.has_draft() {
            self.look(sender_has_left)?;
            std::thread::sleep(GLANCE);
        }
        Ok(())
    }

    /// For a script. A known agent that does not say that it is idle may be asking in words that Belay does not know.
    fn may_submit(&self, activity: Activity) -> bool {
        activity == Activity::Idle
            || (activity == Activity::Unknown && !self.tab.has_known_agent(self.terminals))
    }

    /// A shell whose agent has left would run the message as a command.
    fn enter_if(&self, may: impl Fn(Activity) -> bool) -> bool {
        self.tab.enter_if(|activity| may(activity) && self.tab.has_agent())
    }

    /// A command such as `/model` can open a menu while the agent still counts as idle.
    fn leave_next_enter_to_user(&self) {
        let mut routes = self.terminals.couriers.routes.lock();
        let next =
            routes.iter_mut().find(|(id, route)| **id != self.id && route.terminal == self.tab.id);
        if let Some((_, route)) = next.filter(|(_, route)| route.enter == Enter::IfIdle) {
            route.enter = Enter::Never;
        }
    }

    fn wait_until_ready(&self, sender_has_left: &dyn Fn() -> bool) -> Trip {
        while matches!(self.look(sender_has_left)?, Activity::Working | Activity::NeedsYou) {
            std::thread::sleep(GLANCE);
        }
        Ok(())
    }

    fn look(&self, sender_has_left: &dyn Fn() -> bool) -> Trip<Activity> {
        let route = self.terminals.couriers.routes.lock().get(&self.id).copied();
        let route = route.filter(|_| !sender_has_left()).ok_or(Stopped::Withdrawn)?;
        // A program can be at work in silence, and ask something afterwards.
        let is_busy = || {
            route.is_scripted()
                && self.tab.terminal.reads_nothing()
                && !self.tab.has_known_agent(self.terminals)
        };
        match self.tab.activity() {
            Activity::Unknown if self.tab.has_agent() && is_busy() => Ok(Activity::Working),
            activity if activity != Activity::Exited && self.tab.has_agent() => Ok(activity),
            _ => Err(Stopped::AgentLeft),
        }
    }
}

fn status_unknown(outcome: &str) -> Stopped {
    let message =
        format!("{outcome} The agent's status is unknown, so an Enter might answer a question.");
    let hint = "Look at it with `belay attach`, and press Enter there yourself.";
    Stopped::Refused(fault(ErrorCode::Busy, message, hint))
}
