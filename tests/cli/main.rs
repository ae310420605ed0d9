//! The `belay` command as users and scripts meet it, with a real engine, folders and terminals.

mod agent_terminals;
mod attach;
mod attention;
mod bad_input;
mod builtin;
mod capabilities;
mod checks;
mod commit;
mod demo;
mod documents;
mod engine;
mod events;
#[cfg(target_os = "linux")]
mod faults;
mod git;
mod guard;
mod harness;
mod held;
mod help;
mod history;
mod hooks;
mod manual;
mod mcp;
mod origins;
mod outbox;
mod output;
mod paging;
mod protection;
mod record;
mod repositories;
mod review;
mod run;
mod sandbox;
mod sessions;
mod settings;
mod storage;
mod structure;
mod tables;
mod terminals;
mod tools;
mod trees;
mod upgrade;
mod way_back;
mod worktrees;
#[cfg(target_os = "linux")]
mod writing;
