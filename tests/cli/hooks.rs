//! Turns, status and resume, with scripted agents that have hooks.
