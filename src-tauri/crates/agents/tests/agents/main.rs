//! Detection and launching, with real processes and scripted agents.

mod adding;
mod detection;
mod launching;
mod machine;
