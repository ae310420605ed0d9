//! `open`.

use std::path::PathBuf;

use belay_protocol::Result;
use belay_protocol::compare::{Versions, WhichVersion};
use belay_protocol::editor::OpenInApplication;
use serde_json::json;

use crate::output::{Output, safe};
use crate::review::only_path;
use crate::selection::Selected;

pub fn open(out: Output, mut selected: Selected, path: PathBuf, old: bool) -> Result<()> {
    let versions =
        Versions { session: selected.id(), path: only_path(&selected, &[path])?, scope: None };
    let age = if old { WhichVersion::Old } else { WhichVersion::New };
    let opened = selected.client.call(&OpenInApplication { versions, age })?;
    out.show(&json!({ "path": opened }), || format!("Opened {}.\n", safe(&opened.to_string())))
}
