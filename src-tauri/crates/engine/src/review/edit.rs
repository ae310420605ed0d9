//! The user's edit of some lines, as an operation.

use std::collections::BTreeSet;

use belay_protocol::ErrorCode;
use belay_protocol::review::{EditLines, Outcome};
use belay_review::{Entry, FileState, MAX_TEXT_BYTES, Rewrite, Rewritten, Texts};
use belay_workspace::Action;

use super::splice::splice;
use super::{Reviews, diff, known_path};
use crate::failure::{failure, refused};

impl Reviews {
    pub fn edit_lines(&self, call: EditLines) -> crate::failure::Result<Outcome> {
        let EditLines { session, path, version, index, lines, text, encoding, options } = call;
        let encoding = diff::named_encoding(encoding)?;
        self.operate(session, options, |workspace| {
            let path = known_path(workspace, &path)?;
            let name = path.clone();
            let make = move |state: &FileState, texts: &Texts| {
                let refusal = |reason: &str, hint: &str| {
                    let message = format!("Belay cannot edit {name}: {reason}.");
                    refused(failure(ErrorCode::Invalid, message, hint).with_paths([&name]).0).into()
                };
                let elsewhere = "Use your own editor.";
                let file = match &state.disk {
                    _ if name.is_git_internal() => {
                        return Err(refusal("it is git's own", "Use git."));
                    }
                    Entry::Uncaptured(_) => {
                        return Err(refusal(
                            "it has no copy to undo that with",
                            "Protect it first.",
                        ));
                    }
                    disk if version.is_some() && disk.content().map(diff::version) != version => {
                        return Ok(Rewritten { entry: disk.clone(), is_stale: true });
                    }
                    Entry::File(file) if file.size <= MAX_TEXT_BYTES => file,
                    Entry::File(_) => return Err(refusal("it is over 8 MiB", elsewhere)),
                    _ => return Err(refusal("it is not a file", elsewhere)),
                };
                match splice(
                    &texts.bytes(file)?,
                    encoding,
                    index..index.saturating_add(lines),
                    &text,
                ) {
                    Ok(bytes) => {
                        let entry = Entry::File(texts.make_with(bytes, file.permissions()));
                        Ok(Rewritten { entry, is_stale: false })
                    }
                    Err((reason, hint)) => Err(refusal(&reason, hint)),
                }
            };
            Ok(Action::Edit(Rewrite { path, ids: BTreeSet::new(), make: Box::new(make) }))
        })
    }
}
