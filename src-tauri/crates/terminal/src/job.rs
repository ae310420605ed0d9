//! A program on a pseudo-terminal that has no screen and no user. Its caller reads the output as it comes.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes};

use crate::family::{self, ProcessTree};
use crate::launch::launch;
use crate::pty::Pty;
use crate::{Plan, SpawnError};

const END_OF_INPUT: u8 = 4;

/// Dropping it ends the program and all that it started.
pub struct Job(Arc<Shared>);

struct Shared {
    pty: Pty,
    family: ProcessTree,
    status: OnceLock<i32>,
}

impl Job {
    pub fn spawn(plan: &Plan) -> Result<Self, SpawnError> {
        let pty = Pty::open(plan.size).map_err(SpawnError::NoTerminal)?;
        if let Ok(mut modes) = termios::tcgetattr(&pty.tty) {
            // The output is then exactly what was written, and comes several times as fast.
            modes.output_modes -= OutputModes::OPOST;
            modes.local_modes -= LocalModes::ECHO;
            let _ = termios::tcsetattr(&pty.tty, OptionalActions::Now, &modes);
        }
        let mark = family::new_mark();
        let child = launch(plan, &pty.tty, &mark)?;
        let family = ProcessTree::new(&child, mark);
        let job = Self(Arc::new(Shared { pty, family, status: OnceLock::new() }));
        let shared = job.0.clone();
        let wait = move || {
            let _ = shared.status.set(shared.family.reap(child));
            shared.pty.wake();
        };
        let waiter = std::thread::Builder::new().name("job-wait".into());
        waiter.spawn(wait).map_err(SpawnError::NoTerminal)?;
        Ok(job)
    }

    /// Sleeps until there is output or the program exits, but no longer than `limit`.
    pub fn wait(&self, limit: Duration) {
        self.0.pty.wait(true, Some(limit));
    }

    /// Reads what output is there, without waiting.
    pub fn read(&self, buffer: &mut [u8]) -> usize {
        self.0.pty.read(buffer).unwrap_or(0)
    }

    /// 128+n for a signal.
    pub fn status(&self) -> Option<i32> {
        self.0.status.get().copied()
    }

    /// Types Ctrl+D, unless the last one is still unread. Returns whether it did.
    pub fn end_input(&self) -> bool {
        let mut input = [PollFd::new(&self.0.pty.tty, PollFlags::IN)];
        let is_read = poll(&mut input, Some(&Timespec::default())) == Ok(0);
        if is_read {
            self.0.pty.write(&[END_OF_INPUT]);
        }
        is_read
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.family.end();
    }
}
