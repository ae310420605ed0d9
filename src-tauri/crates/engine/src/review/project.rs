//! Reading through a project's files, within a limit of time.

use std::cell::Cell;
use std::io::Read;
use std::time::{Duration, Instant};

use belay_review::{MAX_TEXT_BYTES, RelPath};
use belay_workspace::Workspace;
use regex::bytes::{Regex, RegexBuilder};

/// Enough for some 100,000 files that the system has cached.
const MAX_TIME: Duration = Duration::from_secs(5);

pub struct Sweep<'a> {
    workspace: &'a Workspace,
    deadline: Instant,
    is_cut_short: Cell<bool>,
}

impl<'a> Sweep<'a> {
    pub fn start(workspace: &'a Workspace) -> Self {
        Self { workspace, deadline: Instant::now() + MAX_TIME, is_cut_short: Cell::new(false) }
    }

    /// To be asked before each file, since a no is remembered.
    pub fn has_time(&self) -> bool {
        self.is_cut_short.set(Instant::now() > self.deadline);
        !self.is_cut_short()
    }

    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short.get()
    }

    /// The file as it is on the disk. Empty if it has just gone.
    pub fn read(&self, path: &RelPath) -> Vec<u8> {
        let mut bytes = Vec::new();
        let file = self.workspace.open_file(path);
        let read = file.and_then(|file| file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes));
        read.map(|_| bytes).unwrap_or_default()
    }

    /// Those of the project's files that match, in the order of their paths.
    pub fn matching(&self, pattern: &Regex) -> impl Iterator<Item = (RelPath, Vec<u8>)> {
        let files = self.workspace.project_files().into_iter().take_while(|_| self.has_time());
        files.filter_map(|(path, _)| {
            let bytes = self.read(&path);
            pattern.is_match(&bytes).then_some((path, bytes))
        })
    }
}

/// Matches any of these texts, to spare a worker the files that have none.
pub fn any_of<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Regex> {
    RegexBuilder::new(&texts.map(regex::escape).collect::<Vec<_>>().join("|")).build().ok()
}
