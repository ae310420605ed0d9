//! What is said to agents and by them: skills to attach, comments and notes that wait, and the transcript.

pub mod capabilities;
pub mod outbox;
pub mod prompt;
pub mod text;
pub mod transcript;
