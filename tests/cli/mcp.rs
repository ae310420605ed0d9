//! The host tools, called over HTTP as an agent would call them.

pub mod caller;
mod server;
mod suggesting;
mod tools;
