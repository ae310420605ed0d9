//! Puts a planned commit into its own index.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use belay_git::{Object, Repository, names};
use belay_review::{ContentId, Entry, RelPath};
use belay_store::Store;

use super::fault::not_run;
use super::filters::clean;
use super::forms::plain_mode;
use super::plan::{Blob, Content, Plan, Planned};
use super::scratch::Scratch;
use crate::fault::{Result, fault};

/// What the user's index is to hold in place of the commit's version.
pub type Restaged = BTreeMap<RelPath, Option<Object>>;

/// `own` is the plan's index. Files that turn out to be unchanged once git has filtered them leave the plan.
pub fn stage(store: &Store, own: &Repository, plan: &mut Plan) -> Result<Restaged> {
    if plan.files.is_empty() {
        return Ok(Restaged::new());
    }
    let head = plan.survey.head.as_deref();
    if !plan.staged.is_empty() {
        own.git(&["read-tree", "--reset", &own.or_empty(head)?]).bytes()?;
    }
    let set = |files: Vec<&Planned>| {
        let blobs: Vec<_> =
            files.iter().map(|file| (&file.name, file.committed.as_ref())).collect();
        if !blobs.is_empty() {
            // Only a deletion needs the length of an id, and only a HEAD has anything to delete.
            own.stage(&write_blobs(store, own, &plan.scratch, &blobs)?, head.map_or(0, str::len))?;
        }
        Result::Ok(())
    };
    let (mut from_disk, others): (Vec<_>, Vec<_>) =
        plan.files.iter().partition(|it| it.on_disk.is_some());
    set(others)?;
    if !from_disk.is_empty() {
        // This is what `git add` does. It also notes each file's stat data, so that no filter has to run again.
        let git = own.git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        git.input(names(from_disk.iter().map(|file| &file.name))).bytes()?;
        // Anyone may have written a file since it was planned.
        from_disk.retain(|file| {
            !file.on_disk.as_ref().is_some_and(|it| holds(&own.on_disk(&file.name), it))
        });
        set(from_disk)?;
    }
    let blobs = plan.files.iter().filter_map(|it| Some((&it.name, it.restaged.as_ref()?.as_ref())));
    let restaged = write_blobs(store, own, &plan.scratch, &blobs.collect::<Vec<_>>())?;
    let unstaged =
        plan.unstaged.iter().filter_map(|it| Some((it, plan.staged.get(it)?.head.clone())));
    let restaged = restaged.into_iter().chain(unstaged);
    let restaged = restaged.map(|(name, object)| (name.clone(), object)).collect();
    if plan
        .files
        .iter()
        .filter_map(|file| file.committed.as_ref())
        .any(|blob| blob.form.may_convert(b"\r"))
    {
        let changed = own.staged(head)?;
        plan.files.retain(|file| changed.contains_key(&file.name));
    }
    Ok(restaged)
}

fn holds(location: &Path, entry: &Entry) -> bool {
    let Some(found) = location.symlink_metadata().ok().filter(|it| it.is_file()) else {
        return false;
    };
    match entry {
        Entry::File(file) => {
            (found.len(), plain_mode(found.mode())) == (file.size, plain_mode(file.mode))
                && std::fs::read(location).is_ok_and(|bytes| ContentId::of(&bytes) == file.content)
        }
        Entry::Uncaptured(listed) => {
            let modified =
                found.mtime().saturating_mul(1_000_000_000).saturating_add(found.mtime_nsec());
            (found.len(), modified) == (listed.size, listed.modified)
        }
        _ => false,
    }
}

fn write_blobs<'a>(
    store: &Store,
    repository: &Repository,
    scratch: &Scratch,
    blobs: &[(&'a RelPath, Option<&Blob>)],
) -> Result<Vec<(&'a RelPath, Option<Object>)>> {
    let (mut objects, mut files) = (Vec::new(), Vec::new());
    for &(name, blob) in blobs {
        let Some(Blob { mode, content, form }) = blob else {
            objects.push((name, None));
            continue;
        };
        let bytes = match content {
            Content::Stored(id) => Arc::new(store.content(*id)?),
            Content::Made(bytes) => bytes.clone(),
            Content::Commit(id) => {
                objects.push((name, Some(Object { mode: *mode, id: id.clone() })));
                continue;
            }
            Content::OnlyOnDisk => {
                let message = format!("{name} has changed since it was accepted.");
                return Err(fault(
                    belay_protocol::ErrorCode::Stale,
                    message,
                    "Nothing was committed. Try again.",
                ));
            }
        };
        let mut id = String::new();
        if *mode != Object::LINK && form.may_convert(&bytes) {
            id = clean(repository, name, &bytes)?;
        } else {
            files.extend(
                [scratch.write(&bytes).map_err(not_run)?.as_os_str().as_encoded_bytes(), b"\n"]
                    .concat(),
            );
        }
        objects.push((name, Some(Object { mode: *mode, id })));
    }
    if !files.is_empty() {
        let ids = repository
            .git(&["hash-object", "-w", "--no-filters", "--stdin-paths"])
            .input(files)
            .text()?;
        let unnamed = objects
            .iter_mut()
            .filter_map(|(_, object)| object.as_mut())
            .filter(|it| it.id.is_empty());
        unnamed.zip(ids.lines()).for_each(|(object, id)| object.id = id.into());
    }
    Ok(objects)
}
