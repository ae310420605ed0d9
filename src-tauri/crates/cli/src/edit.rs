//! `edit`.

use std::io::{self, IsTerminal, Read};

use belay_protocol::review::EditLines;
use belay_protocol::{Error, Result};

use crate::arguments::OperationFlags;
use crate::output::{Output, failed, note};
use crate::place::{self, Place};
use crate::review::{only_path, operate};
use crate::selection::Selected;

/// The engine takes no more, and says so.
const MOST_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub struct Edit {
    /// The lines to replace, such as src/a.rs:12 or src/a.rs:12-14
    #[arg(value_name = "PATH:LINE", value_parser = place::parser())]
    place: Place,
    /// Replace nothing, and put the text before that line
    #[arg(long)]
    insert: bool,
    /// The file's encoding if it is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    operation: OperationFlags,
}

pub fn edit(out: Output, mut selected: Selected, edit: Edit) -> Result<()> {
    let Edit { place: Place { path, line, lines }, insert, encoding, operation } = edit;
    let (path, index, lines) =
        (only_path(&selected, &[path])?, line - 1, if insert { 0 } else { lines });
    if io::stdin().is_terminal() {
        note("Type the new lines, and then Ctrl+D.");
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MOST_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|cause| failed("read the new lines", cause, "Pipe them in."))?;
    let text = String::from_utf8(bytes).map_err(|_| {
        let hint = "Give them as UTF-8. Belay writes them in the file's own encoding.";
        Error::invalid("The new lines are not UTF-8 text of up to 8 MiB.", hint)
    })?;
    operate(out, &mut selected, operation.into(), |session, options| EditLines {
        session,
        path,
        version: None,
        index,
        lines,
        text,
        encoding,
        options,
    })
}
