//! Searches the project for the definitions that a change removed or renamed.

use std::collections::BTreeMap;

use belay_code::StillUsed;
use belay_preview::code::CodeReader;
use belay_protocol::overview::Overview;
use belay_review::{File, RelPath, Texts};
use belay_workspace::{Result, View, Workspace};

use crate::failure::wire_path;
use crate::paths::own_program;
use crate::review::project::{Sweep, any_of};

/// Today's files, but those that a view changes as they are after it.
pub struct Project<'a> {
    workspace: &'a Workspace,
    view: &'a View,
    files: BTreeMap<RelPath, File>,
}

impl<'a> Project<'a> {
    /// Only the files that could use what the overview says is gone.
    pub fn after(workspace: &'a Workspace, view: &'a View, overview: &Overview) -> Self {
        let mut files: BTreeMap<_, _> = workspace.project_files().into_iter().collect();
        for (path, state) in view.pending.iter().filter(|(path, _)| !view.ignored.contains(*path)) {
            match state.disk.text() {
                Some(file) => files.insert(path.clone(), *file),
                None => files.remove(path),
            };
        }
        let search = StillUsed::new(&overview.gone);
        files.retain(|path, _| search.wants(&wire_path(path)));
        Self { workspace, view, files }
    }

    pub fn files(&self) -> &BTreeMap<RelPath, File> {
        &self.files
    }

    /// The overview with its `still-used` flags.
    pub fn flag(&self, overview: &Overview, texts: &Texts) -> Result<Overview> {
        let names = any_of(overview.gone.iter().map(|gone| gone.name.as_str()));
        let (sweep, mut unreadable) = (Sweep::start(self.workspace), None);
        let read = |(path, file): (&RelPath, &File)| {
            let bytes = match self.view.pending.contains_key(path) {
                true => texts.bytes(file).map_err(|cause| unreadable = Some(cause)).ok()?.to_vec(),
                false => sweep.read(path),
            };
            Some((wire_path(path), bytes))
        };
        let files = self.files.iter().take_while(|_| sweep.has_time()).map_while(read);
        let files = files.filter(|(_, bytes)| names.as_ref().is_none_or(|it| it.is_match(bytes)));
        let flags =
            CodeReader::start(&own_program()).and_then(|mut it| it.still_used(overview, files));
        if let Some(cause) = unreadable {
            return Err(cause.into());
        }

        // Half a search could miss a definition, and flag its uses.
        let cause = match flags {
            Ok(flags) if !sweep.is_cut_short() => {
                return Ok(Overview { flags, ..overview.clone() });
            }
            Ok(_) => "The project is too large to search in 5 seconds.".into(),
            Err(error) => error.message,
        };
        let problem = format!("{cause} Removed names that are still used are not flagged.");
        Ok(Overview { problem: Some(problem), ..overview.clone() })
    }
}
