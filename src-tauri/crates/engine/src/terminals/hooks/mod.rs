//! The endpoint that agents' hooks report to. A token lets its holder speak for one terminal, while that runs.

mod comment;
mod report;

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use belay_agents::HookReport;
use belay_protocol::OsText;
use belay_protocol::hooks::{HookRequest, MCP_URL_VARIABLE, SOCKET_VARIABLE, TOKEN_VARIABLE};
use belay_protocol::wire::MAX_REQUEST_BYTES;
use belay_workspace::Predicate;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::monitor::{Monitor, recover_background};
use super::{OpenTerminal, Terminals};
use crate::failure::Failure;

/// How long a caller may stall in the middle of its report.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The program that a token was given to.
#[derive(Clone)]
pub struct TokenHolder {
    pub monitor: Arc<Monitor>,
    /// None for a command that a client runs itself.
    pub terminal: Option<Arc<OpenTerminal>>,
}

impl TokenHolder {
    /// A shell's token counts only while a known agent is in its foreground.
    pub fn is_agent(&self) -> bool {
        let is_shell = self.terminal.as_ref().is_some_and(|terminal| terminal.is_shell());
        !is_shell || self.monitor.call(|event_loop| event_loop.check_for_agent()) == Some(true)
    }
}

impl Terminals {
    /// What a program needs in its environment to reach its monitor with `belay hook`, and the host tools.
    pub fn hook_variables(&self, monitor: &Monitor) -> [(&'static str, OsText); 3] {
        self.secrets.learn_token(monitor.session, &monitor.token);
        let text = |text: &str| std::ffi::OsString::from(text).into();
        [
            (SOCKET_VARIABLE, self.home.hook_socket().into()),
            (TOKEN_VARIABLE, text(&monitor.token)),
            (MCP_URL_VARIABLE, text(self.agents.mcp_url().unwrap_or_default())),
        ]
    }

    pub fn token_holder(&self, token: &[u8]) -> Option<TokenHolder> {
        // Every byte is compared, so that the time taken says nothing of the token.
        let is_holder = |monitor: &Monitor| {
            let own = monitor.token.as_bytes();
            let difference = own.iter().zip(token).fold(0, |all, (one, other)| all | (one ^ other));
            own.len() == token.len() && difference == 0
        };
        let terminal =
            self.open.lock().values().find(|terminal| is_holder(&terminal.monitor)).cloned();
        let monitor = match &terminal {
            Some(terminal) => terminal.is_live().then(|| terminal.monitor.clone())?,
            None => self.runs.lock().values().find(|run| is_holder(&run.monitor))?.monitor.clone(),
        };
        Some(TokenHolder { monitor, terminal })
    }

    pub fn listen_for_hooks(&'static self) -> io::Result<()> {
        recover_background(self);
        let socket = self.home.hook_socket();
        let listener = belay_os::socket::listen(&socket)?;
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
        stream.set_read_timeout(Some(TIMEOUT)).ok()?;
        stream.set_write_timeout(Some(TIMEOUT)).ok()?;
        let mut received = Vec::new();
        (&stream).take(MAX_REQUEST_BYTES).read_to_end(&mut received).ok()?;
        let (token, json) = received.split_at(received.iter().position(|&byte| byte == b'\n')?);
        let holder = self.token_holder(token)?;
        if let Ok(HookRequest::BelayComment { file, line, lines, text }) =
            serde_json::from_slice(json)
        {
            let comment = || self.comment_for(&holder, file.as_path(), (line, lines), text);
            let answer = holder.is_agent().then(comment)?.map_err(|Failure(error)| error);
            return (&stream).write_all(&serde_json::to_vec(&answer).ok()?).ok();
        }
        let report = HookReport::parse(json)?;
        let stream = Arc::new(stream);
        let caller = stream.clone();
        let is_late: Predicate = Arc::new(move || has_hung_up(&caller));
        holder.monitor.send(move |event_loop| {
            if event_loop.check_for_agent() {
                event_loop.handle_hook(report, is_late, |output| {
                    let _ = (&*stream).write_all(output.as_bytes());
                    let _ = stream.shutdown(Shutdown::Both);
                });
            }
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
