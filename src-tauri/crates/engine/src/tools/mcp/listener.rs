//! Bounds the open connections. Any user of the machine can reach the port, and must not use up the engine's descriptors.

use std::io;
use std::sync::Arc;

use axum::extract::connect_info::Connected;
use axum::serve::{IncomingStream, Listener};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Far more than the agents of one user hold open, and an eighth of the usual limit on descriptors.
const MAX_CONNECTIONS: usize = 128;

pub struct LimitedListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
}

/// Stands in for a connection's address, which axum keeps until the connection closes.
#[derive(Clone, Debug)]
pub struct ConnectionSlot {
    _permit: Option<Arc<OwnedSemaphorePermit>>,
}

impl LimitedListener {
    pub fn new(listener: TcpListener) -> Self {
        Self { listener, places: Arc::new(Semaphore::new(MAX_CONNECTIONS)) }
    }
}

impl Listener for LimitedListener {
    type Io = TcpStream;
    type Addr = ConnectionSlot;

    async fn accept(&mut self) -> (TcpStream, ConnectionSlot) {
        let permit = self.places.clone().acquire_owned().await.ok().map(Arc::new);
        (Listener::accept(&mut self.listener).await.0, ConnectionSlot { _permit: permit })
    }

    fn local_addr(&self) -> io::Result<ConnectionSlot> {
        Ok(ConnectionSlot { _permit: None })
    }
}

impl Connected<IncomingStream<'_, LimitedListener>> for ConnectionSlot {
    fn connect_info(stream: IncomingStream<'_, LimitedListener>) -> Self {
        stream.remote_addr().clone()
    }
}
