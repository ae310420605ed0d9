//! The `belay` command as users and scripts meet it, with a real engine, folders and terminals.

mod agent_terminals;
mod attach;
mod bad_input;
mod demo;
mod documents;
mod engine;
#[cfg(target_os = "linux")]
mod faults;
mod git;
mod harness;
mod history;
mod hooks;
mod outbox;
mod output;
mod paging;
mod protection;
mod record;
mod review;
mod run;
mod sessions;
mod storage;
mod structure;
mod tables;
mod terminals;
mod tools;
mod trees;
