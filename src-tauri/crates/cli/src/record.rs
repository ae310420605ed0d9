//! `search` and `export`.

use belay_protocol::{Error, ErrorCode, Result};
use clap::Args;

use crate::output::Output;
use crate::selection::Selected;

#[derive(Args)]
pub struct Search {}

#[derive(Args)]
pub struct Export {}

pub fn search(_: Output, _: Search) -> Result<()> {
    Err(Error::new(ErrorCode::Failed, "This is not built yet.", ""))
}

pub fn export(_: Output, _: Selected, _: Export) -> Result<()> {
    Err(Error::new(ErrorCode::Failed, "This is not built yet.", ""))
}
