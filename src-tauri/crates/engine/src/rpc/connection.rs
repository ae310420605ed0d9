//! One client: who it is, and what is kept for it between requests.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use belay_protocol::access::{Access, Authorize};
use belay_protocol::{Error, ErrorCode};
use belay_terminal::Ancestry;
use derive_new::new;
use parking_lot::Mutex;

use crate::engine::Engine;
use crate::review::{Download, Readers};
use crate::terminals::Attachment;

#[derive(new)]
pub struct Connection {
    pub engine: &'static Engine,
    /// The client's process, if the system tells.
    pub pid: Option<u32>,
    /// Set once the client has gone, so that whatever waits on its behalf can give up.
    #[new(default)]
    pub has_left: Arc<AtomicBool>,
    #[new(default)]
    pub attachment: Mutex<Option<Attachment>>,
    #[new(default)]
    pub download: Mutex<Option<Download>>,
    #[new(default)]
    pub readers: Readers,
    #[new(default)]
    is_agent: OnceLock<bool>,
}

impl Connection {
    /// Whether an agent or a check started the client. This guards against accidents: a process that means to can get
    /// round it, unless it is in the sandbox.
    pub fn is_agent(&self) -> bool {
        let Engine { terminals, checks, .. } = self.engine;
        let is_theirs = |client| terminals.is_agent_process(&client) || checks.has_started(&client);
        *self.is_agent.get_or_init(|| self.pid.map(Ancestry::of).is_some_and(is_theirs))
    }

    pub fn is_attached(&self) -> bool {
        self.attachment.lock().is_some()
    }

    /// The client makes no more requests. Returns the terminal that takes over its connection, if any.
    pub fn close(&self) -> Option<Attachment> {
        self.has_left.store(true, SeqCst);
        self.engine.worktrees.cancel_checkouts(None);
        self.engine.terminals.end_abandoned_runs();
        self.engine.terminals.wake_deliveries();
        self.attachment.lock().take()
    }
}

impl Authorize for Connection {
    fn authorize(&self, access: Access) -> belay_protocol::Result<()> {
        let reserved = match access {
            Access::Anyone => None,
            Access::User(reserved) => Some(reserved),
            Access::UserIfShell(id, reserved) => {
                self.engine.terminals.is_shell(id).then_some(reserved)
            }
        };
        reserved.filter(|_| self.is_agent()).map_or(Ok(()), |it| {
            let message =
                format!("An agent cannot {}, and this command was started by one.", it.action);
            Err(Error::new(ErrorCode::Forbidden, message, it.hint))
        })
    }
}
