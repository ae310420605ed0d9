//! Tells which version in the folder a filtered object stands for.
//!
//! A filter may lose something, as one that strips a notebook's outputs does, so smudging an object need not give back
//! what was added. Cleaning a version does give the object.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use belay_git::Repository;
use belay_review::{File, HunkId, RelPath};
use belay_store::Store;

use super::batches::in_batches;
use super::fault::not_run;
use super::scratch::Scratch;
use crate::fault::Result;

/// How many files one git process is given.
const BATCH: std::ops::RangeInclusive<usize> = 16..=2000;

/// A filtered file that HEAD has.
pub struct Sought<'a> {
    pub name: &'a RelPath,
    pub filter: HunkId,
    pub id: &'a str,
    /// The likeliest first.
    pub versions: Vec<File>,
}

/// By a file's name and an object's id.
pub type Recognised = HashMap<(RelPath, String), File>;

/// Cleans the first version of every file, then the second of those still sought, and so on.
pub fn recognise(store: &Store, scratch: &Scratch, mut sought: Vec<Sought>) -> Result<Recognised> {
    let mut found = Recognised::new();
    for round in 0.. {
        sought.retain(|file| round < file.versions.len());
        if sought.is_empty() {
            break;
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for file in sought {
            let bytes = store.content(file.versions[round].content)?;
            groups
                .entry(file.filter)
                .or_default()
                .push((scratch.write(&bytes).map_err(not_run)?, file));
        }
        sought = Vec::new();
        for group in groups.into_values() {
            let files: Vec<_> = group.iter().map(|(bytes, _)| bytes).collect();
            let ids = clean_all(&scratch.trial, group[0].1.name, &files);
            for ((_, file), id) in group.into_iter().zip(ids) {
                let is_done = id == file.id;
                found.entry((file.name.clone(), id)).or_insert(file.versions[round]);
                sought.extend((!is_done).then_some(file));
            }
        }
    }
    Ok(found)
}

/// Git takes one name for all the files of a command. A filter that goes by the name, or fails, only recognises less.
fn clean_all(repository: &Repository, name: &RelPath, files: &[&PathBuf]) -> Vec<String> {
    let clean = |batch: &[&PathBuf]| {
        let git = repository.git(&["hash-object"]).arg(path_option(name));
        let said = batch.iter().fold(git, |git, file| git.arg(file)).text().unwrap_or_default();
        let mut ids: Vec<_> = said.lines().map(String::from).collect();
        ids.resize(batch.len(), String::new());
        ids
    };
    in_batches(files, BATCH, clean).concat()
}

/// Stores bytes as `git add` would under that name.
pub fn clean(repository: &Repository, name: &RelPath, bytes: &[u8]) -> Result<String> {
    Ok(repository
        .git(&["hash-object", "-w", "--stdin"])
        .arg(path_option(name))
        .input(bytes)
        .text()?)
}

/// The bytes that a checkout would write.
pub fn smudge(repository: &Repository, name: &RelPath, id: &str) -> Result<Vec<u8>> {
    Ok(repository.git(&["cat-file", "--filters"]).arg(path_option(name)).arg(id).bytes()?)
}

fn path_option(path: &RelPath) -> OsString {
    OsStr::from_bytes(&[b"--path=", path.as_bytes()].concat()).into()
}
