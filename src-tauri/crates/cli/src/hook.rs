//! What an agent's hooks run.

use std::process::ExitCode;

use clap::Args;

#[derive(Args)]
pub struct Hook {}

pub fn report(_: Hook) -> ExitCode {
    ExitCode::SUCCESS
}
