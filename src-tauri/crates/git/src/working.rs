//! Compares working files with git's objects, running no filter.

use std::collections::BTreeSet;
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;

use belay_review::RelPath;
use rustix::fs::{Access, access};

use crate::graph::differences;
use crate::{Object, Repository, Result, fields};

type Expected<'a> = (&'a RelPath, &'a Object);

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
        self.matching(
            &paths.map(|path| (path.clone(), tree.get(&path).cloned())).collect::<Vec<_>>(),
        )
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
                        trusts_modes = Some(self.setting("core.filemode")? != Some("false".into()));
                    }
                    let is_readable = access(self.on_disk(path), Access::READ_OK).is_ok();
                    if is_readable && !(differs && trusts_modes == Some(true)) {
                        files.push((path, object));
                    }
                }
                _ => {}
            }
        }
        same.extend(self.matching_links(&links)?);
        if !files.is_empty() {
            let own = self.without_filters()?;
            // Git leaves the line endings of a file that was committed with CRLF.
            for option in ["--filters", "--no-filters"] {
                same.extend(own.matching_files(&files, option)?);
                files.retain(|(path, _)| !same.contains(path));
            }
            same.extend(own.untouched(&files)?);
        }
        Ok(same)
    }

    fn matching_files(&self, files: &[Expected], option: &str) -> Result<Vec<RelPath>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        // In quotes, a name may hold anything.
        let quoted = |(path, _): &Expected| {
            let bytes = path.as_bytes().iter().map(|byte| format!("\\{byte:03o}"));
            format!("\"{}\"\n", bytes.collect::<String>())
        };
        let git = self.git(&["hash-object", option, "--stdin-paths"]);
        let ids = git.input(files.iter().map(quoted).collect::<String>()).text()?;
        let same = files.iter().zip(ids.lines()).filter(|((_, object), id)| object.id == *id);
        Ok(same.map(|((path, _), _)| (*path).clone()).collect())
    }

    /// The files that went through a filter, and by their stat data are still as git last saw them.
    fn untouched(&self, files: &[Expected]) -> Result<Vec<RelPath>> {
        if files.is_empty()
            || self.git(&["config", "--get-regexp", r"^filter\."]).answer()?.is_none()
        {
            return Ok(Vec::new());
        }
        let listed = self.git(&["ls-files", "--stage", "-v", "-z"]).bytes()?;
        let entries: BTreeSet<_> = fields(&listed).collect();
        let touched = self.git(&["diff-files", "-z", "--ignore-submodules=all"]).bytes()?;
        let touched: BTreeSet<_> = differences(&touched).into_iter().map(|it| it.path).collect();
        let is_untouched = |(path, Object { mode, id }): &&Expected| {
            // With any other letter, git does not look at the file.
            let entry = [format!("H {mode:o} {id} 0\t").as_bytes(), path.as_bytes()].concat();
            entries.contains(&entry[..]) && !touched.contains(path)
        };
        Ok(files.iter().filter(is_untouched).map(|(path, _)| (*path).clone()).collect())
    }

    fn matching_links(&self, links: &[Expected]) -> Result<Vec<RelPath>> {
        if links.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = links.iter().map(|(_, object)| format!("{}\n", object.id)).collect();
        let listed = self.git(&["cat-file", "--batch=%(objectsize)"]).input(input).bytes()?;
        let (mut rest, mut same) = (&listed[..], Vec::new());
        for (path, _) in links {
            let Some(target) = next_blob(&mut rest) else { break };
            let found = self.on_disk(path).read_link();
            if found.is_ok_and(|found| found.into_os_string().into_vec() == target) {
                same.push((*path).clone());
            }
        }
        Ok(same)
    }
}

/// Takes a line with a size, that many bytes and a line break.
fn next_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (size, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
    let (blob, end) = body[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
    *rest = end.get(1..)?;
    Some(blob)
}
