//! Takes one queued message to its agent, without ever answering a question that the agent is asking. It is a task of
//! the terminal's loop, so no step here waits.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use belay_guard::Outgoing;
use belay_ids::QueuedId;
use belay_protocol::ErrorCode;
use belay_protocol::outbox::QueueState;
use belay_protocol::terminals::Activity;

use super::{Enter, line};
use crate::failure::{Failure, failure};
use crate::messages::outbox::{Allowance, OutgoingMessage, too_long};
use crate::messages::text;
use crate::terminals::monitor::{EventLoop, Wait};
use crate::terminals::{OpenTerminal, Terminals};

/// How long a paste may take to show, on a busy machine.
const ECHO_TIMEOUT: Duration = Duration::from_millis(1500);
/// The same for a known agent, which is bound to show it, but may say that it is idle while it is still loading.
const AGENT_ECHO_TIMEOUT: Duration = Duration::from_secs(8);
/// Some agents drop an Enter that follows a paste too closely. All known ones take it after 150 ms, or 300 ms for 200 lines.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(200);
const PAUSE_PER_LINE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// Each waits for the program to fall quiet, so this many take a minute.
const MOST_ENTERS: usize = 20;

/// Why a message did not reach its agent.
pub enum Undelivered {
    Withdrawn,
    AgentLeft,
    /// It would not have arrived whole, or might have answered a question.
    Refused(Failure),
}

impl<E: Into<Failure>> From<E> for Undelivered {
    fn from(cause: E) -> Self {
        Self::Refused(cause.into())
    }
}

pub type Outcome<T = ()> = Result<T, Undelivered>;

#[derive(Default)]
enum Stage {
    #[default]
    Queued,
    /// With the time since which the next part has been too long for the terminal's line.
    Paste(Option<Instant>),
    Echo {
        part: Outgoing,
        screen: String,
        until: Instant,
    },
    Pause(Instant),
    Submit,
    /// The agent was not ready for a script's Enter.
    SubmitAgain,
    /// The Enter is the user's.
    Pasted,
    Sent,
}

/// A client that waits for its message, and withdraws it by leaving.
pub struct Sender {
    pub has_left: Arc<AtomicBool>,
    pub outcome: mpsc::Sender<Outcome>,
}

/// Once it is dropped, its message has left the queue or is held there.
#[derive(derive_new::new)]
#[new(visibility = "pub(super)")]
pub(super) struct Delivery {
    terminals: &'static Terminals,
    terminal: Arc<OpenTerminal>,
    id: QueuedId,
    enter: Enter,
    sender: Option<Sender>,
    #[new(default)]
    stage: Stage,
    #[new(default)]
    message: OutgoingMessage,
    /// What is still to be pasted, each with an Enter of its own.
    #[new(default)]
    parts: VecDeque<Outgoing>,
    /// How many of those have been submitted, and how many there were.
    #[new(default)]
    progress: (usize, usize),
    #[new(default)]
    is_command: bool,
    #[new(default)]
    is_secret: bool,
    #[new(value = "Err(Undelivered::AgentLeft)")]
    outcome: Outcome,
}

impl Delivery {
    pub fn start(mut self) {
        self.terminal.monitor.clone().spawn(move |event_loop| {
            loop {
                match self.step(event_loop) {
                    Ok(None) => {}
                    Ok(Some(wait)) => return wait,
                    Err(cause) => {
                        self.outcome = Err(cause);
                        return Wait::Done;
                    }
                }
            }
        });
    }

    /// Moves to the next stage, or says what that waits for.
    fn step(&mut self, event_loop: &mut EventLoop) -> Outcome<Option<Wait>> {
        let (terminal, now) = (self.terminal.clone(), Instant::now());
        self.stage = match &self.stage {
            Stage::Queued => match self.leave_queue(event_loop)? {
                None => self.compose()?,
                wait => return Ok(wait),
            },
            &Stage::Paste(since) => return self.paste(since, event_loop),
            Stage::Echo { part, screen: before, until } => {
                let screen = terminal.pty.screen_text().screen;
                // A known agent may redraw its screen for other reasons before it reads the paste.
                let has_shown = match terminal.profile {
                    Some(_) => text::count_echoes(&screen, part) > text::count_echoes(before, part),
                    None => screen != *before,
                };
                if !has_shown && now < *until {
                    return Ok(Some(Wait::Until(*until)));
                }
                // An idle agent may still show a dialog of its own, which ignores a paste but would take the Enter.
                if screen == *before && !self.is_scripted() {
                    self.enter = Enter::Never;
                }
                let pause = PAUSE_BEFORE_ENTER + PAUSE_PER_LINE * part.lines().count() as u32;
                Stage::Pause(now + pause.min(LONGEST_PAUSE))
            }
            &Stage::Pause(until) if now < until => return Ok(Some(Wait::Until(until))),
            Stage::Pause(_) => {
                if self.parts.is_empty() {
                    self.terminals.record_sent(&self.message.selection, &terminal);
                    if terminal.adds_context() && !self.is_command {
                        self.terminals.outboxes.note_spent(terminal.session, self.message.spent);
                    }
                }
                Stage::Submit
            }
            Stage::Submit if terminal.enter_if(event_loop, |it| self.may_submit(it)) => {
                self.progress.0 += 1;
                if self.parts.is_empty() { Stage::Sent } else { Stage::Paste(None) }
            }
            Stage::Submit if self.is_scripted() => {
                self.stage = Stage::SubmitAgain;
                return Ok(Some(Wait::Until(now)));
            }
            Stage::Submit => {
                if let Some(route) = self.terminals.deliveries.routes.lock().get_mut(&self.id) {
                    route.state = QueueState::Pasted;
                }
                self.terminals.outboxes.announce(terminal.session);
                Stage::Pasted
            }
            Stage::SubmitAgain => match self.busy()? {
                None if terminal.activity() == Activity::Unknown && terminal.has_known_agent() => {
                    return Err(status_unknown("The message is pasted, but was not submitted."));
                }
                None => Stage::Submit,
                wait => return Ok(wait),
            },
            Stage::Pasted if terminal.has_draft() => {
                return self.busy().map(|_| Some(Wait::ForEvent));
            }
            Stage::Pasted | Stage::Sent => return self.finish().map(|()| Some(Wait::Done)),
        };
        Ok(None)
    }

    fn leave_queue(&mut self, event_loop: &EventLoop) -> Outcome<Option<Wait>> {
        let (routes, terminal) = (&self.terminals.deliveries.routes, &self.terminal);
        let is_first = || {
            let mut others =
                routes.lock().clone().into_iter().filter(|it| it.1.terminal == terminal.id);
            !others.any(|(id, other)| id < self.id || other.is_pasted())
        };
        // The agent must not start on files that are about to be reverted, and is to hear of that with this message.
        let has_revert_waiting = || {
            let waiting = self.terminals.store.waiting_reverts().unwrap_or_default();
            let latest = event_loop.latest_turn.map(|turn| (turn.session, turn.number));
            waiting.iter().any(|held| Some((held.session, held.turn)) == latest)
        };
        self.refuse_withdrawn()?;
        let wait = if is_first() { self.busy()? } else { Some(Wait::ForEvent) };
        let is_ready = wait.is_none() && !has_revert_waiting();
        let is_typing = is_ready && terminal.has_draft();
        let mut routes = routes.lock();
        let route = routes.get_mut(&self.id).ok_or(Undelivered::Withdrawn)?;
        let state = match route.state {
            QueueState::Paused => QueueState::Paused,
            _ if !is_ready => QueueState::Waiting,
            _ if is_typing && route.waits_for_typing => QueueState::BehindTyping,
            _ => QueueState::Sending,
        };
        if std::mem::replace(&mut route.state, state) != state {
            self.terminals.outboxes.announce(terminal.session);
        }
        self.enter = route.enter;
        Ok((state != QueueState::Sending).then(|| wait.unwrap_or(Wait::ForEvent)))
    }

    fn compose(&mut self) -> Outcome<Stage> {
        let (outboxes, session) = (self.terminals.outboxes, self.terminal.session);
        let row = self.terminals.store.queue(session)?.into_iter().find(|row| row.id == self.id);
        let (row, to) = (row.ok_or(Undelivered::Withdrawn)?, line::recipient(&self.terminal));
        (self.is_command, self.is_secret) = (text::is_command(&row.text), to.reads_secret);
        self.message = if self.is_command || self.is_secret {
            OutgoingMessage { attached: outboxes.attached(session, &row)?, ..Default::default() }
        } else {
            let goes_alone = self.is_scripted() || self.terminal.monitor.is_reviewer();
            let review = |room: &mut Allowance| match goes_alone {
                true => outboxes.attached(session, &row),
                false => outboxes.attach(session, &row, room),
            };
            let choices = serde_json::from_str(&row.choices).unwrap_or_default();
            OutgoingMessage::new(outboxes, &to, (&row.text, &choices), true, review)?
        };
        let is_bracketed = self.terminal.pty.bracketed_paste();
        let message = self.message.wrap(&row.text, is_bracketed);
        // With nothing left to say, only a script means a bare Enter.
        if !self.is_scripted() && message.is_empty() {
            return Ok(Stage::Sent);
        }
        // Without bracketed paste, each of a script's line ends is an Enter, and a question may follow any of them.
        self.parts = match self.is_scripted() && !is_bracketed {
            true => message.reshape(|it| text::paste(it, false)).lines().collect(),
            false => [message].into(),
        };
        self.progress = (0, self.parts.len());
        if self.parts.len() > MOST_ENTERS {
            let message = format!(
                "The message was not sent. This program takes each line for a message, and it has over {MOST_ENTERS}."
            );
            return Err(too_long(&message).into());
        }
        Ok(Stage::Paste(None))
    }

    fn paste(
        &mut self,
        since: Option<Instant>,
        event_loop: &mut EventLoop,
    ) -> Outcome<Option<Wait>> {
        let (terminal, now) = (self.terminal.clone(), Instant::now());
        // Gathering the comments took time, and a dialog can take even pasted text for its answer.
        event_loop.feed_events();
        if let Some(wait) = self.busy()? {
            self.stage = Stage::Paste(None);
            return Ok(Some(wait));
        }
        let (part, is_bracketed) =
            (self.parts.front().cloned().unwrap_or_default(), terminal.pty.bracketed_paste());
        let keys = if self.is_scripted() {
            text::paste(&part, is_bracketed)
        } else {
            let gap = if terminal.has_draft() { "\n\n" } else { "" };
            text::paste_as_one(&format!("{gap}{part}"), is_bracketed)
        };
        // The message goes whole or not at all, so the later lines count too.
        let lines = keys.lines().chain(self.parts.iter().skip(1).map(|part| &**part));
        let since = since.unwrap_or(now);
        if !line::fits(&terminal, lines, since)? {
            self.stage = Stage::Paste(Some(since));
            return Ok(Some(Wait::Until(now + line::POLL_INTERVAL)));
        }
        if self.is_scripted() && !self.may_submit(terminal.activity()) {
            return Err(status_unknown("The message was not sent."));
        }
        let screen = terminal.pty.screen_text().screen;
        terminal.input_in_loop(keys.as_bytes(), event_loop);
        self.parts.pop_front();
        let timeout = if terminal.profile.is_some() { AGENT_ECHO_TIMEOUT } else { ECHO_TIMEOUT };
        self.stage = match self.enter == Enter::Never || keys.is_empty() {
            true => Stage::Pause(now),
            false => Stage::Echo { part, screen, until: Instant::now() + timeout },
        };
        Ok(None)
    }

    fn finish(&mut self) -> Outcome {
        if self.is_command {
            // A command such as `/model` can open a menu while the agent still counts as idle.
            let mut routes = self.terminals.deliveries.routes.lock();
            let next = routes
                .iter_mut()
                .find(|(id, it)| **id != self.id && it.terminal == self.terminal.id);
            if let Some((_, route)) = next.filter(|(_, route)| route.enter == Enter::IfIdle) {
                route.enter = Enter::Never;
            }
        }
        match self.is_scripted() || self.is_secret {
            true => self.terminals.store.delete_queued(self.id)?,
            false => self.terminals.store.finish_queued(self.terminal.session, self.id)?,
        }
        self.outcome = Ok(());
        Ok(())
    }

    /// What to wait for, unless the agent is ready for a message.
    fn busy(&self) -> Outcome<Option<Wait>> {
        self.refuse_withdrawn()?;
        let terminal = &self.terminal;
        match terminal.activity() {
            activity if activity == Activity::Exited || !terminal.has_agent() => {
                Err(Undelivered::AgentLeft)
            }
            Activity::Working | Activity::NeedsYou => Ok(Some(Wait::ForEvent)),
            // A program can be at work in silence, and ask something afterwards. No event tells when it begins to read.
            Activity::Unknown
                if self.is_scripted()
                    && terminal.pty.reads_nothing()
                    && !terminal.has_known_agent() =>
            {
                Ok(Some(Wait::Until(Instant::now() + line::POLL_INTERVAL)))
            }
            _ => Ok(None),
        }
    }

    fn refuse_withdrawn(&self) -> Outcome {
        let is_queued = self.terminals.deliveries.routes.lock().contains_key(&self.id);
        let has_left = self.sender.as_ref().is_some_and(|sender| sender.has_left.load(SeqCst));
        if is_queued && !has_left { Ok(()) } else { Err(Undelivered::Withdrawn) }
    }

    fn may_submit(&self, activity: Activity) -> bool {
        match (self.enter, activity) {
            (Enter::UnlessBusy | Enter::IfIdle, Activity::Idle) => true,
            // A known agent that does not say that it is idle may be asking in words that Belay does not know.
            (Enter::UnlessBusy, Activity::Unknown) => !self.terminal.has_known_agent(),
            _ => false,
        }
    }

    /// A script's text takes only capabilities along. The user's also takes comments and notes, and is kept in the history.
    fn is_scripted(&self) -> bool {
        self.enter == Enter::UnlessBusy
    }

    /// Once the program has taken some lines, "not sent" would be untrue.
    fn explain(&self, cause: Undelivered) -> Undelivered {
        let (sent, all) = self.progress;
        let (code, cause) = match &cause {
            _ if sent == 0 || self.parts.is_empty() => return cause,
            Undelivered::Withdrawn => (ErrorCode::Cancelled, "the message was withdrawn"),
            Undelivered::AgentLeft => (ErrorCode::Failed, "it exited"),
            Undelivered::Refused(Failure(error)) => (error.code, "it could not take the next"),
        };
        let message = format!(
            "Only {sent} of the message's {all} lines arrived. This program takes a line at a time, and then {cause}."
        );
        let hint = "See what it made of them with `belay read`. A message on one line goes whole.";
        failure(code, message, hint).into()
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        let outcome = std::mem::replace(&mut self.outcome, Ok(())).map_err(|it| self.explain(it));
        let deliveries = &self.terminals.deliveries;
        if let Err(Undelivered::Refused(failure)) = &outcome {
            deliveries.refusals.lock().insert(self.id, failure.text());
        }
        deliveries.routes.lock().remove(&self.id);
        self.terminals.outboxes.announce(self.terminal.session);
        self.sender.as_ref().map(|sender| sender.outcome.send(outcome));
    }
}

fn status_unknown(outcome: &str) -> Undelivered {
    let message =
        format!("{outcome} The agent's status is unknown, so an Enter might answer a question.");
    let hint = "Look at it with `belay attach`, and press Enter there yourself.";
    failure(ErrorCode::Busy, message, hint).into()
}
