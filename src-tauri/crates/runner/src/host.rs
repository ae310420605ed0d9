//! What the loop needs from outside: a person, if there is one, and a session to keep the record.

use std::path::Path;

use belay_guard::Assessment;
use belay_protocol::Result;
use belay_protocol::builtin::{Round, RoundCall};
use serde_json::Value;

use crate::context::History;
use crate::model::StreamEvent;

/// A call whose arguments fit its tool.
pub struct Action {
    pub tool: &'static str,
    pub arguments: Value,
    /// The command, the path or the question.
    pub detail: String,
    pub assessment: Assessment,
}

/// Text in it is the model's or a command's, and is not safe for a terminal.
pub enum Progress<'a> {
    Round { number: usize, of: usize },
    Model(StreamEvent<'a>),
    Output(&'a [u8]),
    Notice(&'a str),
}

pub enum Approval {
    Allowed,
    /// With what to do instead, if the person said.
    Declined(Option<String>),
    Interrupted,
}

/// An error from any of these ends the run: without the record, its changes could not be taken back.
pub trait Host {
    fn show(&mut self, progress: Progress);

    /// Allows everything, unless the run is in confirm mode.
    fn confirm(&mut self, action: &Action) -> Result<Approval>;

    /// Nothing if there is nobody to ask, or they do not answer.
    fn ask(&mut self, question: &str) -> Result<Option<String>>;

    /// Whether the person wants it to go on.
    fn should_continue(&mut self, concern: &str) -> Result<bool>;

    /// After Ctrl+C. Nothing ends the run, and an empty text lets it go on as it was.
    fn steer(&mut self) -> Result<Option<String>>;

    /// What the model said along with its calls.
    fn note_reply(&mut self, text: &str);

    fn before_call(&mut self, action: &Action);

    /// Stores what a file holds, before it is replaced. An error refuses the call, and does not end the run.
    fn back_up(&mut self, file: &Path) -> Result<()>;

    /// `action` is there if [`Self::before_call`] had it.
    fn after_call(&mut self, action: Option<&Action>, call: &RoundCall);

    /// Returns the files that the round changed.
    fn end_round(&mut self, round: &Round, history: &History) -> Result<Vec<String>>;
}
