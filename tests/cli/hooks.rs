//! Agents that speak as the real ones do: through hooks, the status escape, titles and their screens.

mod launching;
pub mod puppet;
mod resuming;
mod status;
mod turns;
