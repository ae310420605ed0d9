//! The `belay` command as users and scripts meet it, with a real engine, folders and terminals.

mod attach;
mod bad_input;
mod demo;
mod engine;
mod harness;
mod output;
mod protection;
mod review;
mod run;
mod sessions;
mod terminals;
mod tools;
