//! Has git hash files, and run its clean and smudge filters.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use belay_review::RelPath;

use crate::{Repository, Result, in_batches};

/// Fewer files are not worth a second process, and more might not fit on a command line.
const FILES_PER_PROCESS: RangeInclusive<usize> = 16..=2000;

impl Repository {
    /// The ids of these files, in one process. Their paths are from the top, so that their attributes apply.
    pub fn hash_files<'a>(
        &self,
        options: &[&str],
        paths: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Vec<String>> {
        // In quotes, a name may hold anything.
        let quoted = |path: &[u8]| {
            let byte = |&byte: &u8| match byte {
                b'"' | b'\\' | ..b' ' => format!("\\{byte:03o}").into_bytes(),
                _ => vec![byte],
            };
            [&b"\""[..], &Vec::from_iter(path.iter().flat_map(byte)), b"\"\n"].concat()
        };
        let input: Vec<_> = paths.into_iter().flat_map(quoted).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git(&[&["hash-object", "--stdin-paths"], options].concat());
        Ok(git.input(input).text()?.lines().map(String::from).collect())
    }

    /// The ids that these files would get under one name, which git takes only with files as arguments. They are empty
    /// where the filter fails.
    pub fn hash_files_as(&self, name: &RelPath, files: &[PathBuf]) -> Vec<String> {
        let hash = |batch: &[PathBuf]| {
            let git = self.git(&["hash-object"]).arg(path_option(name));
            let listed = batch.iter().fold(git, |git, file| git.arg(file)).text();
            let mut ids: Vec<_> = listed.unwrap_or_default().lines().map(String::from).collect();
            ids.resize(batch.len(), String::new());
            ids
        };
        in_batches(files, FILES_PER_PROCESS, hash).concat()
    }

    /// Stores bytes as `git add` would under that name, and gives their id.
    pub(crate) fn clean(&self, name: &RelPath, bytes: &[u8]) -> Result<String> {
        self.git(&["hash-object", "-w", "--stdin"]).arg(path_option(name)).input(bytes).text()
    }

    /// The bytes that a checkout would write.
    pub(crate) fn smudge(&self, name: &RelPath, id: &str) -> Result<Vec<u8>> {
        self.git(&["cat-file", "--filters"]).arg(path_option(name)).arg(id).bytes()
    }
}

fn path_option(path: &RelPath) -> OsString {
    OsStr::from_bytes(&[b"--path=", path.as_bytes()].concat()).into()
}
