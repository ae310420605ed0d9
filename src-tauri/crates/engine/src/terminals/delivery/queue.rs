//! Requests about the queue. Each message that is going somewhere has a [`Delivery`] in its terminal's loop.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};

use belay_ids::{QueuedId, SessionId, TerminalId};
use belay_protocol::ErrorCode;
use belay_protocol::capabilities::ContextChoices;
use belay_protocol::outbox::{QueueState, QueuedMessage};
use belay_protocol::terminals::{Activity, SendMessage};
use parking_lot::MutexGuard;

use super::steps::{Delivery, Sender, Undelivered};
use super::{Enter, Route, line};
use crate::failure::{Failure, Result, failure};
use crate::messages::outbox::check_length;
use crate::messages::text;
use crate::terminals::{OpenTerminal, Terminals};

const MAX_QUEUED: usize = 100;

impl Terminals {
    pub fn queued(&self, session: SessionId) -> Result<Vec<QueuedMessage>> {
        let routes = self.deliveries.routes.lock();
        let describe = |row: belay_store::outbox::QueuedRow| {
            let route = routes.get(&row.id);
            let refusal = self.deliveries.refusals.lock().get(&row.id).cloned();
            QueuedMessage {
                id: row.id,
                text: row.text,
                attached: row.attached,
                terminal: route.map(|route| route.terminal),
                state: route.map_or(QueueState::Held, |route| route.state),
                refusal: refusal.filter(|_| route.is_none()),
            }
        };
        Ok(self.store.queue(session)?.into_iter().map(describe).collect())
    }

    /// The sender keeps its own copy of a message that it waits for, so one that fails leaves the queue.
    pub fn send(
        &'static self,
        sender_has_left: &Arc<AtomicBool>,
        SendMessage { terminal, text, submit }: SendMessage,
    ) -> Result<()> {
        let terminal = self.live(terminal)?;
        if !terminal.has_agent() {
            check_length(&text)?;
            return type_into_shell(&terminal, &text, submit);
        }
        if !submit {
            let route = route(&terminal, Enter::Never);
            return self.enqueue(&terminal, &text, None, route, None).map(drop);
        }
        let (has_left, (outcome, received)) = (sender_has_left.clone(), mpsc::channel());
        let (route, sender) = (route(&terminal, Enter::UnlessBusy), Sender { has_left, outcome });
        let id = self.enqueue(&terminal, &text, None, route, Some(sender))?;
        let Err(cause) = received.recv().unwrap_or(Err(Undelivered::AgentLeft)) else {
            return Ok(());
        };
        self.store.delete_queued(id)?;
        self.deliveries.refusals.lock().remove(&id);
        self.outboxes.announce(terminal.session);
        Err(match cause {
            Undelivered::AgentLeft => exited(),
            Undelivered::Refused(failure) => failure,
            Undelivered::Withdrawn => failure(
                ErrorCode::Cancelled,
                "The message was removed from the queue before it was sent.",
                "Send it again if you still want it.",
            ),
        })
    }

    /// For an agent that takes no prompt among its arguments.
    pub fn send_first_prompt(
        &'static self,
        terminal: &Arc<OpenTerminal>,
        text: String,
        submit: bool,
    ) -> Result<()> {
        let enter =
            if submit && !terminal.has_known_agent() { Enter::UnlessBusy } else { Enter::IfIdle };
        self.enqueue(terminal, &text, None, route(terminal, enter), None).map(drop)
    }

    pub fn queue(
        &'static self,
        session: SessionId,
        terminal: TerminalId,
        text: &str,
        choices: Option<&ContextChoices>,
    ) -> Result<()> {
        let terminal = self.live_agent(session, terminal)?;
        check_length(text)?;
        // Refused now, it stays in the box. A program that is at work may read otherwise once it has finished.
        if terminal.activity() != Activity::Working {
            line::wait_until_fits(
                &terminal,
                &text::paste_as_one(text, terminal.pty.bracketed_paste()),
            )?;
        }
        self.enqueue(&terminal, text, choices, route(&terminal, Enter::IfIdle), None).map(drop)
    }

    pub fn paste_waiting(&'static self, session: SessionId, terminal: TerminalId) -> Result<()> {
        let terminal = self.live_agent(session, terminal)?;
        let route = Route { waits_for_typing: false, ..route(&terminal, Enter::Never) };
        self.enqueue(&terminal, "", None, route, None).map(drop)
    }

    pub fn pause_queued(&self, session: SessionId, id: QueuedId) -> Result<()> {
        if let Some(route) = self.lock_unsent(session, id)?.get_mut(&id) {
            route.state = QueueState::Paused;
        }
        Ok(())
    }

    pub fn edit_queued(&self, session: SessionId, id: QueuedId, text: &str) -> Result<()> {
        check_length(text)?;
        let mut routes = self.lock_unsent(session, id)?;
        self.store.edit_queued(id, text)?;
        if let Some(route) = routes.get_mut(&id) {
            route.state = QueueState::Waiting;
        }
        Ok(())
    }

    pub fn send_held(
        &'static self,
        session: SessionId,
        id: QueuedId,
        terminal: TerminalId,
    ) -> Result<()> {
        let terminal = self.live_agent(session, terminal)?;
        let mut routes = self.lock_unsent(session, id)?;
        if let Some(route) = routes.get_mut(&id) {
            route.waits_for_typing &= route.state != QueueState::BehindTyping;
            route.state = QueueState::Waiting;
            return Ok(());
        }
        self.deliveries.refusals.lock().remove(&id);
        routes.insert(id, route(&terminal, Enter::IfIdle));
        drop(routes);
        Delivery::new(self, terminal, id, Enter::IfIdle, None).start();
        Ok(())
    }

    pub fn remove_queued(&self, session: SessionId, id: QueuedId) -> Result<()> {
        let mut routes = self.deliveries.routes.lock();
        if self.is_queued(session, id)? {
            self.store.finish_queued(session, id)?;
            // Its delivery has to learn of this, and no longer has a route by which to be woken.
            let terminal = routes.remove(&id).and_then(|route| self.get(route.terminal));
            terminal.inspect(|terminal| terminal.monitor.wake());
        }
        Ok(())
    }

    fn enqueue(
        &'static self,
        terminal: &Arc<OpenTerminal>,
        text: &str,
        choices: Option<&ContextChoices>,
        route: Route,
        sender: Option<Sender>,
    ) -> Result<QueuedId> {
        check_length(text)?;
        // Under the lock, so that no list sees the message without its route.
        let mut routes = self.deliveries.routes.lock();
        if self.store.queue(terminal.session)?.len() >= MAX_QUEUED {
            let message = format!("{MAX_QUEUED} messages are queued in this session already.");
            let hint = "Wait until some have gone, or remove some.";
            return Err(failure(ErrorCode::Busy, message, hint));
        }
        let choices = choices.and_then(|it| serde_json::to_string(it).ok()).unwrap_or_default();
        let id = self.store.enqueue(terminal.session, text, &choices)?;
        routes.insert(id, route);
        drop(routes);
        self.outboxes.announce(terminal.session);
        Delivery::new(self, terminal.clone(), id, route.enter, sender).start();
        Ok(id)
    }

    /// Keeps a message from leaving while it is changed.
    fn lock_unsent(
        &self,
        session: SessionId,
        id: QueuedId,
    ) -> Result<MutexGuard<'_, BTreeMap<QueuedId, Route>>> {
        let routes = self.deliveries.routes.lock();
        if !self.is_queued(session, id)? || routes.get(&id).is_some_and(Route::is_pasted) {
            let message = "This message has already left the queue.";
            return Err(failure(ErrorCode::Stale, message, "Send another to correct it."));
        }
        Ok(routes)
    }

    fn is_queued(&self, session: SessionId, id: QueuedId) -> Result<bool> {
        Ok(self.store.queue(session)?.iter().any(|row| row.id == id))
    }

    fn live_agent(&self, session: SessionId, terminal: TerminalId) -> Result<Arc<OpenTerminal>> {
        let terminal = self.live(terminal)?;
        if terminal.session != session || !terminal.has_agent() {
            let message = "No agent of this session is running in that terminal.";
            return Err(failure(ErrorCode::Invalid, message, "Start an agent, or choose its tab."));
        }
        Ok(terminal)
    }

    pub fn live(&self, terminal: TerminalId) -> Result<Arc<OpenTerminal>> {
        self.get(terminal).filter(|terminal| terminal.is_live()).ok_or_else(exited)
    }
}

fn type_into_shell(terminal: &Arc<OpenTerminal>, text: &str, submit: bool) -> Result<()> {
    let keys = || text::paste(text, terminal.pty.bracketed_paste());
    line::wait_until_fits(terminal, &keys())?;
    if terminal.shows_question() {
        let message = "The message was not sent. A question is waiting in this shell, and would take it for its answer.";
        return Err(failure(ErrorCode::Busy, message, "Answer it first, with `belay attach`."));
    }
    terminal.input((keys() + if submit { "\r" } else { "" }).as_bytes());
    Ok(())
}

fn route(terminal: &OpenTerminal, enter: Enter) -> Route {
    let waits_for_typing = enter != Enter::UnlessBusy;
    Route { terminal: terminal.id, state: QueueState::Waiting, enter, waits_for_typing }
}

fn exited() -> Failure {
    let hint = "Resume it, or start it again.";
    failure(ErrorCode::Failed, "The program has exited, so the message was not sent.", hint)
}
