//! The `belay` command as users and scripts meet it, with a real engine, folders and terminals.

mod attach;
mod bad_input;
mod demo;
mod engine;
#[cfg(target_os = "linux")]
mod faults;
mod git;
mod harness;
mod history;
mod output;
mod protection;
mod review;
mod run;
mod sessions;
mod storage;
mod terminals;
mod tools;
