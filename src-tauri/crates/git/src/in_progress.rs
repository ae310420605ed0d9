//! What git has left half-way: recording it, ending it, and taking a merge up again.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Operation, Repository, Result};

/// No command writes these without also merging. The last is what makes it a merge.
const MERGE_FILES: [&str; 3] = ["MERGE_MSG", "MERGE_MODE", "MERGE_HEAD"];
const AUTOSTASH: &str = "MERGE_AUTOSTASH";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InProgress {
    pub operation: Operation,
    /// The commit at which it stopped.
    pub incoming: Option<String>,
    /// What a merge has stashed for the while.
    autostash: Option<String>,
    /// Copies of a merge's files.
    files: [Option<Vec<u8>>; 3],
}

impl InProgress {
    pub(crate) fn can_resume(&self) -> bool {
        matches!(self.files, [.., Some(_)])
    }

    pub(crate) fn commits(&self) -> impl Iterator<Item = &String> {
        self.incoming.iter().chain(&self.autostash)
    }
}

impl Repository {
    pub(crate) fn in_progress(&self, folder: &Path) -> Result<Option<InProgress>> {
        let Some(operation) = self.operation(folder)? else { return Ok(None) };
        let (mut autostash, mut files) = (None, [None, None, None]);
        if operation == Operation::Merge {
            autostash = self.resolve(AUTOSTASH)?;
            for (name, copy) in MERGE_FILES.iter().zip(&mut files) {
                let file = folder.join(name);
                *copy = match file.is_file().then(|| fs::read(&file)) {
                    Some(Err(cause)) if cause.kind() == ErrorKind::NotFound => None,
                    read => read.transpose()?,
                };
            }
        }
        let incoming = self.resolve(operation.incoming())?;
        Ok(Some(InProgress { operation, incoming, autostash, files }))
    }

    /// Makes the next commit conclude this merge. It does nothing for any other operation.
    pub(crate) fn resume(&self, merge: &InProgress) -> Result<()> {
        let folder = self.usual_git_folder()?;
        if let Some(commit) = &merge.autostash {
            self.git(&["update-ref", "--no-deref", AUTOSTASH, commit]).bytes()?;
        }
        for (name, bytes) in MERGE_FILES.iter().zip(&merge.files) {
            let Some(bytes) = bytes else { continue };
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(bytes)?;
            file.as_file().set_permissions(folder.join("HEAD").metadata()?.permissions())?;
            file.persist(folder.join(name)).map_err(|failed| failed.error)?;
        }
        Ok(())
    }

    /// The inverse of `resume`.
    pub(crate) fn forget_merge(&self) -> Result<()> {
        self.git(&["update-ref", "--no-deref", "-d", AUTOSTASH]).bytes()?;
        self.quit(Operation::Merge)
    }

    /// Has git forget what it left half-way. What it had stashed for the while goes on the list of stashes.
    pub(crate) fn quit(&self, operation: Operation) -> Result<()> {
        let own = self.without_filters()?;
        own.git(&[operation.command(), "--quit"]).bytes()?;
        // A rebase leaves these behind, and with them the message that the next commit would get.
        own.git(&["cherry-pick", "--quit"]).bytes()?;
        own.git(&["update-ref", "-d", "REBASE_HEAD"]).bytes().map(drop)
    }
}
