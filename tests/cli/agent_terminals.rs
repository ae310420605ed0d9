//! What agents need of a terminal.
