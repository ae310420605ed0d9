//! What agents and the user can ask of a session besides review: host tools, suggestions, the built-in agent, the editor and other applications.

pub mod application;
pub mod builtin;
pub mod editor;
pub mod mcp;
pub mod suggestions;
