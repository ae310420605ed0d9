//! Compares working files with git's objects, running no filter.

use std::collections::BTreeSet;
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use belay_review::RelPath;
use rustix::fs::{Access, access};

use crate::raw::take_records;
use crate::{Object, Repository, Result, fields};

impl Repository {
    /// Those of `paths`, from the top, that are now just as HEAD has them. A path that both lack is.
    pub fn same_as_head(
        &self,
        paths: impl IntoIterator<Item = RelPath>,
    ) -> Result<BTreeSet<RelPath>> {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_none() {
            return Ok(BTreeSet::new());
        }
        let tree = self.tree(self.resolve("HEAD")?.as_deref())?;
        let expected: Vec<_> = paths.map(|path| (path.clone(), tree.get(&path).cloned())).collect();
        self.matching(&expected)
    }

    /// The paths at which the working tree holds the given object, or like it nothing.
    pub(crate) fn matching(
        &self,
        expected: &[(RelPath, Option<Object>)],
    ) -> Result<BTreeSet<RelPath>> {
        let (mut same, mut files, mut links) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut trusts_modes = None;
        for (path, object) in expected {
            let found = match self.on_disk(path).symlink_metadata() {
                Err(cause) if cause.kind() == PermissionDenied => continue,
                Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => None,
                // Git knows no folders.
                found => Some(found?).filter(|it| !it.is_dir()),
            };
            match (found, object) {
                (None, None) => drop(same.insert(path.clone())),
                (Some(found), Some(object)) if object.mode == Object::LINK => {
                    links.extend(found.is_symlink().then_some((path, object)));
                }
                (Some(found), Some(object)) if found.is_file() => {
                    let differs = (found.mode() ^ object.mode) & 0o100 != 0;
                    if differs && trusts_modes.is_none() {
                        trusts_modes = Some(self.settings()?.flag("core.filemode", true));
                    }
                    let is_readable = access(self.on_disk(path), Access::READ_OK).is_ok();
                    if is_readable && !(differs && trusts_modes == Some(true)) {
                        files.push((path, object));
                    }
                }
                _ => {}
            }
        }
        let targets = self.read_blobs(links.iter().map(|(_, object)| &object.id))?;
        for ((path, _), target) in links.iter().zip(targets) {
            let found =
                self.on_disk(path).read_link().ok().map(|it| it.into_os_string().into_vec());
            same.extend((target.is_some() && found == target).then(|| (*path).clone()));
        }
        if !files.is_empty() {
            let own = self.without_filters()?;
            // Git leaves the line endings of a file that was committed with CRLF.
            for option in ["--filters", "--no-filters"] {
                let ids =
                    own.hash_files(&[option], files.iter().map(|(path, _)| path.as_bytes()))?;
                let equal = files.iter().zip(ids).filter(|((_, object), id)| object.id == *id);
                same.extend(equal.map(|((path, _), _)| (*path).clone()));
                files.retain(|(path, _)| !same.contains(path));
            }
            same.extend(own.untouched(&files)?);
        }
        Ok(same)
    }

    /// The files that went through a filter, and by their stat data are still as git last saw them.
    fn untouched(&self, files: &[(&RelPath, &Object)]) -> Result<Vec<RelPath>> {
        if files.is_empty() || !self.settings()?.has_section("filter") {
            return Ok(Vec::new());
        }
        let listed = self.git(&["ls-files", "--stage", "-v", "-z"]).bytes()?;
        let entries: BTreeSet<_> = fields(&listed).collect();
        let touched = self.git(&["diff-files", "-z", "--ignore-submodules=all"]).bytes()?;
        let touched: BTreeSet<_> = take_records(&mut &touched[..]).map(|(path, _)| path).collect();
        let is_untouched = |(path, Object { mode, id }): &&(&RelPath, &Object)| {
            // With any other letter, git does not look at the file.
            let entry = [format!("H {mode:o} {id} 0\t").as_bytes(), path.as_bytes()].concat();
            entries.contains(&entry[..]) && !touched.contains(path)
        };
        Ok(files.iter().filter(is_untouched).map(|(path, _)| (*path).clone()).collect())
    }
}
