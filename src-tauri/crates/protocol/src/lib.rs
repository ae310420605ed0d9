//! The engine's wire types and its client. Internal: only programs of one build are meant to speak it.
//!
//! A connection carries JSON lines. Each side first sends a [`Hello`]. The client then sends requests and the engine
//! answers each by id, in any order, with [`Event`]s in between for a client that has subscribed.

pub mod access;
pub mod agents;
pub mod attention;
pub mod blame;
pub mod builtin;
pub mod capabilities;
pub mod checks;
mod client;
pub mod commit;
pub mod compare;
pub mod documents;
pub mod editor;
mod error;
mod event;
pub mod finish;
pub mod git;
pub mod history;
mod home;
pub mod hooks;
pub mod methods;
pub mod navigate;
pub mod notebooks;
mod os_text;
pub mod outbox;
pub mod overview;
pub mod paging;
pub mod pdfs;
pub mod preview;
pub mod projects;
mod providers;
pub mod review;
pub mod sandbox;
pub mod sessions;
pub mod settings;
pub mod suggestions;
pub mod tables;
pub mod terminals;
pub mod transcript;
pub mod trees;
pub mod wire;
pub mod words;
pub mod workbooks;
pub mod workflows;

pub use client::{Client, Connection};
pub use error::{Error, ErrorCode, Result};
pub use event::Event;
pub use home::Home;
pub use methods::Call;
pub use os_text::OsText;
pub use wire::Hello;

/// Gives each item the derives that every wire type has.
macro_rules! wire_types {
    ($($item:item)*) => {
        $(#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)] $item)*
    };
}
pub(crate) use wire_types;
