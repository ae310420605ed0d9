//! Shell completions and man pages, made from the arguments.

use std::path::PathBuf;

use belay_protocol::{Error, Result};
use clap::CommandFactory;

use crate::arguments::Arguments;
use crate::output;

/// Writes the man pages. Packaging uses it.
#[derive(clap::Args)]
pub struct Manual {
    folder: PathBuf,
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "belay", &mut script);
    output::print(script)
}

pub fn write(Manual { folder }: Manual) -> Result<()> {
    clap_mangen::generate_to(Arguments::command(), &folder).map_err(|cause| {
        let message = format!("Belay cannot write man pages to {}: {cause}.", folder.display());
        Error::failed(message, "Name a folder that exists.")
    })
}
