//! A terminal in a session: its input, its turns and its end.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};

use belay_agents::Agents;
use belay_protocol::Event;
use belay_protocol::terminals::Activity;
use belay_review::SessionId;
use belay_store::LastScreen;
use belay_terminal::{Input, Keys, Terminal, Viewer};
use parking_lot::Mutex;

use crate::Engine;
use crate::follower::{Due, Follower};

/// The statuses of a program ended by a hang-up, Ctrl+C, Ctrl+\ or `kill`.
const USER_SIGNALS: [i32; 4] = [129, 130, 131, 143];

pub struct Tab {
    pub id: i64,
    pub session: SessionId,
    pub terminal: Terminal,
    pub follower: Arc<Follower>,
    /// For a shell, in which only a known agent has turns.
    known_agents: Option<Agents>,
    /// Held while input is passed on, which keeps it in order behind a snapshot.
    keys: Mutex<Keys>,
    was_stopped: AtomicBool,
    /// Set once the last turn and the last screen are stored.
    ended: OnceLock<()>,
}

impl Tab {
    pub fn new(
        id: i64,
        session: SessionId,
        terminal: Terminal,
        follower: Arc<Follower>,
        known_agents: Option<Agents>,
    ) -> Self {
        Self {
            id,
            session,
            terminal,
            follower,
            known_agents,
            keys: Mutex::default(),
            was_stopped: AtomicBool::new(false),
            ended: OnceLock::new(),
        }
    }

    pub fn is_shell(&self) -> bool {
        self.known_agents.is_some()
    }

    pub fn is_live(&self) -> bool {
        self.ended.get().is_none()
    }

    /// Follows the program to its end, on a thread of its own.
    pub fn follow(&self, engine: &Engine) {
        let status = loop {
            match self.follower.wait_until_due() {
                Due::Resumed if self.has_agent() && !self.was_stopped.load(SeqCst) => {
                    self.follower.resume()
                }
                Due::Resumed => {
                    self.follower.expect_echo();
                    continue;
                }
                Due::Quiet => self.follower.end_if_quiet(),
                Due::Exited(status) => break status,
            }
            engine.events.send(Event::Sessions);
        };
        let left_by_itself = self.known_agents.is_none() && !self.was_stopped.load(SeqCst);
        if left_by_itself {
            self.follower.end_at_exit()
        } else {
            self.follower.end()
        }
        if left_by_itself && status != 0 && !USER_SIGNALS.contains(&status) {
            let _ = engine.mark_failed(self.session);
        }
        let (size, replay) = self.terminal.replay();
        let screen =
            LastScreen { cols: size.cols, rows: size.rows, replay, text: self.terminal.text() };
        if let Err(error) = engine.store.end_terminal(self.id, status, &screen) {
            tracing::warn!("cannot store a terminal's last screen: {error}");
        }
        let _ = self.ended.set(());
        engine.events.send(Event::Sessions);
    }

    /// Ends the program and its children, and waits until its last turn is stored.
    pub fn stop(&self) {
        self.was_stopped.store(true, SeqCst);
        self.terminal.stop();
        self.ended.wait();
    }

    /// Passes input on. An Enter for an agent waits for the snapshot that begins its turn.
    pub fn input(&self, bytes: &[u8]) {
        let mut keys = self.keys.lock();
        let is_answer = !keys.has_draft() && self.activity() == Activity::NeedsYou;
        for input in keys.feed(bytes).into_iter().filter(|_| self.is_live()) {
            let bytes = match input {
                Input::Report(bytes) => bytes,
                Input::Typed(bytes) => {
                    if self.has_agent() {
                        self.follower.before_key();
                    }
                    bytes
                }
                Input::Submit { bytes, text } => {
                    self.before_enter(&text);
                    bytes
                }
            };
            self.follower.expect_echo();
            self.terminal.write(&bytes);
        }
        if is_answer {
            keys.forget_draft();
        }
    }

    pub fn activity(&self) -> Activity {
        if !self.is_live() {
            Activity::Exited
        } else if self.follower.is_working() {
            Activity::Working
        } else {
            Activity::Unknown
        }
    }

    /// Whether the agent's prompt hook hands it what is waiting.
    pub fn adds_context(&self) -> bool {
        false
    }

    /// Whether, going by the keys, the agent's own input holds text that has not been submitted.
    pub fn has_draft(&self) -> bool {
        self.keys.lock().has_draft()
    }

    /// Presses Enter if `may` allows it, and no question has come up during the snapshot that begins the turn.
    pub fn enter_if(&self, may: impl Fn(Activity) -> bool) -> bool {
        let mut keys = self.keys.lock();
        if !may(self.activity()) {
            return false;
        }
        if let Some(Input::Submit { text, .. }) = keys.feed(b"\r").pop() {
            self.before_enter(&text);
        }
        if self.activity() == Activity::NeedsYou {
            return false;
        }
        self.follower.expect_echo();
        self.terminal.write(b"\r");
        true
    }

    fn before_enter(&self, text: &str) {
        let starts_agent = |agents: &Agents| {
            agents.recognises(&text.split_whitespace().map(OsString::from).collect::<Vec<_>>())
        };
        let begun = if self.has_agent() {
            self.follower.begin(
                Some(text.trim()).filter(|text| !text.is_empty() && !self.terminal.reads_secret()),
            )
        } else if self.known_agents.as_ref().is_some_and(starts_agent) {
            self.follower.begin(None)
        } else {
            return self.follower.end();
        };
        // The Enter still goes through: it may be the one that quits. The workspace's notice tells the user.
        if let Err(error) = begun {
            tracing::warn!("cannot begin a turn: {error}");
        }
    }

    pub fn has_agent(&self) -> bool {
        let is_in_front = |agents: &Agents| {
            self.terminal.foreground_command().is_some_and(|argv| agents.recognises(&argv))
        };
        self.known_agents.as_ref().is_none_or(is_in_front)
    }
}

/// What a connection carries once it has been given over to a terminal.
pub enum Attachment {
    Live(Arc<Tab>, Viewer),
    /// The last screen of a terminal that an earlier engine ran.
    Past(Vec<u8>),
}

impl Attachment {
    pub fn relay(self, mut stream: UnixStream, early_input: Vec<u8>) -> io::Result<()> {
        let (tab, mut viewer) = match self {
            Self::Live(tab, viewer) => (tab, viewer),
            Self::Past(replay) => {
                return std::thread::Builder::new()
                    .spawn(move || stream.write_all(&replay))
                    .map(drop);
            }
        };
        let (mut input, closer) = (stream.try_clone()?, viewer.closer());
        std::thread::Builder::new().spawn(move || {
            let replay = std::mem::take(&mut viewer.replay);
            let _ = std::iter::once(replay)
                .chain(std::iter::from_fn(|| viewer.next()))
                .try_for_each(|bytes| stream.write_all(&bytes));
            let _ = stream.shutdown(Shutdown::Both);
        })?;
        std::thread::Builder::new().spawn(move || {
            tab.input(&early_input);
            let mut buffer = [0; 16 << 10];
            while let Ok(count @ 1..) = input.read(&mut buffer) {
                tab.input(&buffer[..count]);
            }
            closer.close();
        })?;
        Ok(())
    }
}
