//! The person's lines, Ctrl+C, and the signals that end the program.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_os::process::is_ignored;
use belay_protocol::Result;
use rustix::termios::{QueueSelector, tcflush};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::output::failed;

pub struct Keyboard {
    /// `None` without a terminal.
    editor: Option<DefaultEditor>,
    interrupt: Arc<AtomicBool>,
    is_leaving: Arc<AtomicBool>,
    is_reading: Arc<AtomicBool>,
}

pub enum Typed {
    Line(String),
    Interrupt,
    /// There is no terminal, or its input has ended.
    Nothing,
}

impl Keyboard {
    pub fn new(is_attended: bool) -> Result<Self> {
        let [interrupt, is_leaving, is_reading] =
            std::array::from_fn(|_| Arc::<AtomicBool>::default());
        // A command has a terminal of its own and hears none of these, so the run must live to end it.
        let catch = || {
            flag::register(SIGINT, interrupt.clone())?;
            for signal in [SIGHUP, SIGTERM].into_iter().filter(|&it| !is_ignored(it)) {
                flag::register_conditional_default(signal, is_reading.clone())?;
                flag::register(signal, is_leaving.clone())?;
                flag::register(signal, interrupt.clone())?;
            }
            // Stdout may be a file, or be kept for JSON.
            let config =
                Config::builder().behavior(Behavior::PreferTerm).auto_add_history(true).build();
            let editor = is_attended.then(|| DefaultEditor::with_config(config));
            editor.transpose().map_err(std::io::Error::other)
        };
        let editor =
            catch().map_err(|cause| failed("use the terminal", cause, "Try another one."))?;
        Ok(Self { editor, interrupt, is_leaving, is_reading })
    }

    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.interrupt.clone()
    }

    pub fn is_attended(&self) -> bool {
        self.editor.is_some() && !self.is_leaving.load(SeqCst)
    }

    /// So that keys pressed before a question cannot answer it.
    pub fn forget_typed_ahead(&self) {
        let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    }

    pub fn read(&mut self, prompt: &str) -> Typed {
        self.is_reading.store(true, SeqCst);
        let is_attended = self.is_attended();
        let line =
            self.editor.as_mut().filter(|_| is_attended).map(|editor| editor.readline(prompt));
        self.is_reading.store(false, SeqCst);
        match line {
            Some(Ok(line)) => {
                self.interrupt.store(false, SeqCst);
                Typed::Line(line.trim().into())
            }
            Some(Err(ReadlineError::Interrupted)) => Typed::Interrupt,
            _ => Typed::Nothing,
        }
    }
}
