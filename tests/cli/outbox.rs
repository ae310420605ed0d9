//! Queued messages, comments and notes.
