//! Which of the names in a check's output are files of the workspace.

use std::cell::LazyCell;
use std::collections::HashMap;

use belay_protocol::OsText;
use belay_protocol::checks::LocateCheckFiles;
use belay_review::RelPath;

use super::Checks;
use crate::failure::{Result, wire_path};
use crate::paths::file_within;

impl Checks {
    pub fn locate_files(
        &self,
        LocateCheckFiles { session, names }: LocateCheckFiles,
    ) -> Result<Vec<Option<OsText>>> {
        let session = self.sessions.get(session)?;
        let (project, workspace) =
            (self.projects.get(&session.folder)?, self.sessions.workspace(&session)?);
        let by_name = LazyCell::new(|| {
            let mut by_name: HashMap<Vec<u8>, Vec<RelPath>> = HashMap::new();
            for file in workspace.files().into_iter().filter(|it| !it.is_folder) {
                by_name.entry(file.path.name().into()).or_default().push(file.path);
            }
            by_name
        });
        // Go, and a runner in each package of a monorepo, name a file from a folder of their own.
        let only_match = |name: &str| {
            let name = RelPath::new(name.as_bytes())?;
            let ending = [b"/", name.as_bytes()].concat();
            let mut found =
                by_name.get(name.name())?.iter().filter(|path| path.as_bytes().ends_with(&ending));
            found.next().filter(|_| found.next().is_none()).map(wire_path)
        };
        let find = |name: &String| {
            let mut folders = [project.folder(), &session.folder].into_iter();
            let direct =
                folders.find_map(|folder| file_within(&session.folder, &folder.join(name)));
            direct.or_else(|| only_match(name))
        };
        Ok(names.iter().map(find).collect())
    }
}
