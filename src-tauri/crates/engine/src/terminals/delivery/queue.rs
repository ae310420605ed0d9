//! Requests about the queue. Each message that is going somewhere has a [`Courier`] of its own.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_ids::{QueuedId, SessionId, TerminalId};
use belay_protocol::ErrorCode;
use belay_protocol::capabilities::Choices;
use belay_protocol::outbox::{QueueState, QueuedMessage};
use belay_protocol::terminals::{Activity, SendMessage};
use parking_lot::MutexGuard;

use super::courier::{Courier, Enter, Route, Stopped};
use super::line;
use crate::fault::{Fault, Result, fault};
use crate::messages::outbox::check_length;
use crate::messages::text;
use crate::terminals::Terminals;
use crate::terminals::tab::Tab;

const MAX_QUEUED: usize = 100;

impl Terminals {
    pub fn queued(&self, session: SessionId) -> Result<Vec<QueuedMessage>> {
        let routes = self.couriers.routes.lock();
        let describe = |row: belay_store::outbox::QueuedRow| {
            let route = routes.get(&row.id);
            QueuedMessage {
                id: row.id,
                text: row.text,
                attached: row.attached,
                terminal: route.map(|route| route.terminal),
                state: route.map_or(QueueState::Held, |route| route.state),
                refusal: route
                    .is_none()
                    .then(|| self.couriers.refusals.lock().get(&row.id).cloned())
                    .flatten(),
            }
        };
        Ok(self.store.queue(session)?.into_iter().map(describe).collect())
    }

    /// The sender keeps its own copy of a message that it waits for, so one that fails leaves the queue.
    pub fn send(
        &'static self,
        sender_has_left: &AtomicBool,
        SendMessage { terminal, text, submit }: SendMessage,
    ) -> Result<()> {
        let tab = self.live_tab(terminal)?;
        if !tab.has_agent() {
            check_length(&text)?;
            return type_into_shell(&tab, &text, submit);
        }
        if !submit {
            return dispatch(self.enqueue(&tab, &text, None, route(&tab, Enter::Never))?);
        }
        let courier = self.enqueue(&tab, &text, None, route(&tab, Enter::UnlessBusy))?;
        let stopped = match courier.deliver(&|| sender_has_left.load(SeqCst)) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(stopped)) => stopped,
            Err(fault) => Stopped::Refused(fault),
        };
        self.store.delete_queued(courier.id)?;
        self.couriers.refusals.lock().remove(&courier.id);
        self.outboxes.announce(tab.session);
        Err(match stopped {
            Stopped::AgentLeft => exited(),
            Stopped::Refused(fault) => fault,
            Stopped::Withdrawn => fault(
                ErrorCode::Cancelled,
                "The message was removed from the queue before it was sent.",
                "Send it again if you still want it.",
            ),
        })
    }

    /// For an agent that takes no prompt among its arguments.
    pub fn send_first_prompt(
        &'static self,
        tab: &Arc<Tab>,
        text: String,
        submit: bool,
    ) -> Result<()> {
        let enter =
            if submit && !tab.has_known_agent(self) { Enter::UnlessBusy } else { Enter::IfIdle };
        dispatch(self.enqueue(tab, &text, None, route(tab, enter))?)
    }

    pub fn queue(
        &'static self,
        session: SessionId,
        terminal: TerminalId,
        text: &str,
        choices: Option<&Choices>,
    ) -> Result<()> {
        let tab = self.agent_tab(session, terminal)?;
        check_length(text)?;
        // Refused now, it stays in the box. A program that is at work may read otherwise once it has finished.
        if tab.activity() != Activity::Working {
            line::check(&tab, &text::paste_as_one(text, tab.terminal.bracketed_paste()))?;
        }
        dispatch(self.enqueue(&tab, text, choices, route(&tab, Enter::IfIdle))?)
    }

    pub fn paste_waiting(&'static self, session: SessionId, terminal: TerminalId) -> Result<()> {
        let tab = self.agent_tab(session, terminal)?;
        let route = Route { minds_typing: false, ..route(&tab, Enter::Never) };
        dispatch(self.enqueue(&tab, "", None, route)?)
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
        let tab = self.agent_tab(session, terminal)?;
        let mut routes = self.lock_unsent(session, id)?;
        if let Some(route) = routes.get_mut(&id) {
            route.minds_typing &= route.state != QueueState::BehindTyping;
            route.state = QueueState::Waiting;
            return Ok(());
        }
        self.couriers.refusals.lock().remove(&id);
        routes.insert(id, route(&tab, Enter::IfIdle));
        drop(routes);
        dispatch(Courier { terminals: self, tab, id })
    }

    pub fn remove_queued(&self, session: SessionId, id: QueuedId) -> Result<()> {
        let mut routes = self.couriers.routes.lock();
        if self.is_queued(session, id)? {
            self.store.finish_queued(session, id)?;
            routes.remove(&id);
        }
        Ok(())
    }

    fn enqueue(
        &'static self,
        tab: &Arc<Tab>,
        text: &str,
        choices: Option<&Choices>,
        route: Route,
    ) -> Result<Courier> {
        check_length(text)?;
        // Under the lock, so that no list sees the message without its route.
        let mut routes = self.couriers.routes.lock();
        if self.store.queue(tab.session)?.len() >= MAX_QUEUED {
            let message = format!("{MAX_QUEUED} messages are queued in this session already.");
            return Err(fault(
                ErrorCode::Busy,
                message,
                "Wait until some have gone, or remove some.",
            ));
        }
        let choices = choices.and_then(|it| serde_json::to_string(it).ok()).unwrap_or_default();
        let id = self.store.enqueue(tab.session, text, &choices)?;
        routes.insert(id, route);
        self.outboxes.announce(tab.session);
        Ok(Courier { terminals: self, tab: tab.clone(), id })
    }

    /// Keeps a message from leaving while it is changed.
    fn lock_unsent(
        &self,
        session: SessionId,
        id: QueuedId,
    ) -> Result<MutexGuard<'_, BTreeMap<QueuedId, Route>>> {
        let routes = self.couriers.routes.lock();
        if !self.is_queued(session, id)? || routes.get(&id).is_some_and(Route::is_pasted) {
            let message = "This message has already left the queue.";
            return Err(fault(ErrorCode::Stale, message, "Send another to correct it."));
        }
        Ok(routes)
    }

    fn is_queued(&self, session: SessionId, id: QueuedId) -> Result<bool> {
        Ok(self.store.queue(session)?.iter().any(|row| row.id == id))
    }

    fn agent_tab(&self, session: SessionId, terminal: TerminalId) -> Result<Arc<Tab>> {
        let tab = self.live_tab(terminal)?;
        if tab.session != session || !tab.has_agent() {
            let message = "No agent of this session is running in that terminal.";
            return Err(fault(ErrorCode::Invalid, message, "Start an agent, or choose its tab."));
        }
        Ok(tab)
    }

    pub fn live_tab(&self, terminal: TerminalId) -> Result<Arc<Tab>> {
        self.tab(terminal).filter(|tab| tab.is_live()).ok_or_else(exited)
    }
}
fn type_into_shell(tab: &Tab, text: &str, submit: bool) -> Result<()> {
    let keys = || text::paste(text, tab.terminal.bracketed_paste());
    line::check(tab, &keys())?;
    if tab.shows_question() {
        let message = "The message was not sent. A question is waiting in this shell, and would take it for its answer.";
        return Err(fault(ErrorCode::Busy, message, "Answer it first, with `belay attach`."));
    }
    tab.input((keys() + if submit { "\r" } else { "" }).as_bytes());
    Ok(())
}

fn route(tab: &Tab, enter: Enter) -> Route {
    let minds_typing = enter != Enter::UnlessBusy;
    Route { terminal: tab.id, state: QueueState::Waiting, enter, minds_typing }
}

/// Delivers in the background, whatever becomes of the client.
fn dispatch(courier: Courier) -> Result<()> {
    let (terminals, id) = (courier.terminals, courier.id);
    let deliver = move || {
        if let Err(Fault(error)) = courier.deliver(&|| false) {
            tracing::warn!("a message stays in the queue: {error}");
        }
    };
    std::thread::Builder::new().name("courier".into()).spawn(deliver).map(drop).map_err(|cause| {
        terminals.couriers.routes.lock().remove(&id);
        fault(
            ErrorCode::Failed,
            format!("Belay cannot send the message: {cause}."),
            "It is kept in the queue.",
        )
    })
}

fn exited() -> Fault {
    fault(
        ErrorCode::Failed,
        "The program has exited, so the message was not sent.",
        "Resume it, or start it again.",
    )
}
