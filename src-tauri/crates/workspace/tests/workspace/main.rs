//! A workspace on a real folder, with a real store and real git. Shell scripts play the agent and the user.

// The scripts need GNU's tools.
#![cfg(target_os = "linux")]

mod blame;
mod databases;
mod decisions;
mod harness;
mod missed_writes;
mod protection;
mod renames;
mod repositories;
mod turns;
