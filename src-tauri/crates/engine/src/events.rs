//! Broadcasts: what clients should ask for again, the bounds of turns, and that the engine is stopping.

use belay_protocol::Event;
use belay_workspace::Turn;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};

/// A receiver that falls further behind is told so, and looks at everything again.
const BACKLOG: usize = 256;

#[derive(Clone, Copy)]
pub enum TurnEvent {
    Opened(Turn),
    Ended(Turn),
}

pub struct Events {
    clients: broadcast::Sender<Event>,
    /// The same events, for services, which must not count as windows.
    services: broadcast::Sender<Event>,
    turns: broadcast::Sender<TurnEvent>,
    stopping: watch::Sender<bool>,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            clients: broadcast::Sender::new(BACKLOG),
            services: broadcast::Sender::new(BACKLOG),
            turns: broadcast::Sender::new(BACKLOG),
            stopping: watch::Sender::new(false),
        }
    }
}

// Sending fails only if nobody listens.
impl Events {
    pub fn send(&self, event: Event) {
        let _ = self.services.send(event.clone());
        let _ = self.clients.send(event);
    }

    /// Blocks for each event. `None` says that some were missed.
    pub fn subscribe(&self) -> impl Iterator<Item = Option<Event>> + use<> {
        blocking(self.services.subscribe())
    }

    pub fn subscribe_client(&self) -> broadcast::Receiver<Event> {
        self.clients.subscribe()
    }

    pub fn has_clients(&self) -> bool {
        self.clients.receiver_count() > 0
    }

    pub fn send_turn(&self, event: TurnEvent) {
        let _ = self.turns.send(event);
    }

    pub fn subscribe_turns(&self) -> impl Iterator<Item = TurnEvent> + use<> {
        blocking(self.turns.subscribe()).flatten()
    }

    pub fn send_stop(&self) {
        self.stopping.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    pub async fn stopping(&self) {
        let _ = self.stopping.subscribe().wait_for(|is_stopping| *is_stopping).await;
    }
}

fn blocking<T: Clone>(mut receiver: broadcast::Receiver<T>) -> impl Iterator<Item = Option<T>> {
    std::iter::from_fn(move || match receiver.blocking_recv() {
        Err(RecvError::Closed) => None,
        received => Some(received.ok()),
    })
}
