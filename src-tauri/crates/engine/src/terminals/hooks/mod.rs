//! The endpoint that agents' hooks report to. A token lets its bearer speak for one terminal, while that runs.

mod hear;

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use belay_agents::Report;
use belay_protocol::hooks::{MCP_URL_VARIABLE, SOCKET_VARIABLE, TOKEN_VARIABLE};
use belay_protocol::wire::MAX_REQUEST_BYTES;
use belay_protocol::{OsText, with_address};
use belay_workspace::Predicate;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::Terminals;
use super::follower::{Follower, take_up_background};
use super::tab::Tab;

/// How long a caller may stall in the middle of its report.
const PATIENCE: Duration = Duration::from_secs(10);

/// The program that a token was given to.
#[derive(Clone)]
pub struct Bearer {
    pub follower: Arc<Follower>,
    /// None for a command that a client runs itself.
    pub tab: Option<Arc<Tab>>,
}

impl Terminals {
    /// What a program needs in its environment to reach its follower with `belay hook`, and the host tools.
    pub fn hook_variables(&self, follower: &Follower) -> [(&'static str, OsText); 3] {
        self.secrets.learn_token(follower.session, &follower.token);
        let text = |text: &str| std::ffi::OsString::from(text).into();
        [
            (SOCKET_VARIABLE, self.home.hook_socket().into()),
            (TOKEN_VARIABLE, text(&follower.token)),
            (MCP_URL_VARIABLE, text(self.agents.mcp_url().unwrap_or_default())),
        ]
    }

    pub fn bearer(&self, token: &[u8]) -> Option<Bearer> {
        // Every byte is compared, so that the time taken says nothing of the token.
        let is_bearer = |follower: &Follower| {
            let own = follower.token.as_bytes();
            let difference = own.iter().zip(token).fold(0, |all, (one, other)| all | (one ^ other));
            own.len() == token.len() && difference == 0
        };
        let tab = self.tabs.lock().values().find(|tab| is_bearer(&tab.follower)).cloned();
        let follower = match &tab {
            Some(tab) => tab.is_live().then(|| tab.follower.clone())?,
            None => {
                self.runs.lock().values().find(|run| is_bearer(&run.follower))?.follower.clone()
            }
        };
        Some(Bearer { follower, tab })
    }

    pub fn listen_for_hooks(&'static self) -> io::Result<()> {
        take_up_background(self);
        let socket = self.home.hook_socket();
        let _ = std::fs::remove_file(&socket);
        let listener = with_address(&socket, |address| UnixListener::bind(address))?;
        let accept = move || {
            for stream in listener.incoming() {
                match stream {
                    // Reports that piled up while the engine was stopped only make sense in their order.
                    Ok(stream) if has_hung_up(&stream) => _ = self.answer_hook(stream),
                    Ok(stream) => {
                        drop(std::thread::Builder::new().spawn(move || self.answer_hook(stream)));
                    }
                    // Out of descriptors, most likely. Some will be closed.
                    Err(_) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        };
        std::thread::Builder::new().name("hooks".into()).spawn(accept).map(drop)
    }

    /// A report that Belay cannot use gets no answer, so the agent goes on as if there were no hook.
    fn answer_hook(&self, stream: UnixStream) -> Option<()> {
        let shared = Arc::new(stream);
        let mut stream = &*shared;
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        stream.set_write_timeout(Some(PATIENCE)).ok()?;
        let mut received = Vec::new();
        stream.take(MAX_REQUEST_BYTES).read_to_end(&mut received).ok()?;
        let (token, json) = received.split_at(received.iter().position(|&byte| byte == b'\n')?);
        let is_agent = |bearer: &Bearer| bearer.tab.as_ref().is_none_or(|tab| tab.sees_agent());
        let Bearer { follower, tab } = self.bearer(token).filter(is_agent)?;
        let caller = shared.clone();
        let has_gone_ahead: Predicate = Arc::new(move || has_hung_up(&caller));
        self.hear(&follower, tab.as_deref(), Report::parse(json)?, &has_gone_ahead, |context| {
            let output = context.map_or(String::new(), |(report, it)| report.answer(&it));
            let _ = stream.write_all(output.as_bytes());
            let _ = stream.shutdown(Shutdown::Both);
        });
        Some(())
    }
}

/// Whether the caller has stopped waiting for its answer. Only Linux tells that from the end of its report.
fn has_hung_up(stream: &UnixStream) -> bool {
    let mut caller = [PollFd::new(stream, PollFlags::empty())];
    cfg!(target_os = "linux")
        && poll(&mut caller, Some(&Timespec::default())).is_ok()
        && caller[0].revents().contains(PollFlags::HUP)
}
