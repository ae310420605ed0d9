//! The built-in agent: a loop, and around it the model, the tools, the context and the execution of commands.

mod agent;
mod bounds;
pub mod context;
pub mod execution;
mod host;
pub mod model;
pub mod policy;
pub mod tools;

pub use agent::{Agent, RunOutcome};
pub use bounds::Bounds;
pub use host::{Action, Approval, Host, Progress};
