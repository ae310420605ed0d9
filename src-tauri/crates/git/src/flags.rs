//! The flags by which the index has git overlook a working file.

use std::collections::BTreeMap;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::index::nul_separated;
use crate::{Git, Repository, Result, fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    pub skip_worktree: bool,
    pub assume_unchanged: bool,
}

impl Repository {
    /// Of the entries that have any.
    pub(crate) fn flags(&self) -> Result<BTreeMap<RelPath, Flags>> {
        let listed = self.with_stored_flags(&["ls-files", "-v", "-z"]).bytes()?;
        Ok(flagged(&listed).collect())
    }

    /// It passes over a path that has no entry, or a conflict.
    pub(crate) fn set_flags(&self, wanted: BTreeMap<&RelPath, Option<Flags>>) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let own = self.without_filters()?;
        let listed = own.with_stored_flags(&["ls-files", "-v", "-z"]).bytes()?;
        let found: BTreeMap<_, _> = entries(&listed).collect();
        let mut paths = BTreeMap::<_, Vec<_>>::new();
        for (path, new) in wanted {
            let (Some(old), new) = (found.get(path.as_bytes()), new.unwrap_or_default()) else {
                continue;
            };
            for (name, was_on, is_on) in [
                ("skip-worktree", old.skip_worktree, new.skip_worktree),
                ("assume-unchanged", old.assume_unchanged, new.assume_unchanged),
            ] {
                if was_on != is_on {
                    let option = format!("--{}{name}", if is_on { "" } else { "no-" });
                    paths.entry(option).or_default().push(path);
                }
            }
        }
        for (option, paths) in paths {
            let git = own.with_stored_flags(&["update-index", &option, "-z", "--stdin"]);
            git.input(nul_separated(paths)).bytes()?;
        }
        Ok(())
    }

    /// In a sparse checkout, git would drop the flag of each file that happens to be on disk.
    fn with_stored_flags(&self, arguments: &[&str]) -> Git<'static> {
        self.git(&[&["-c", "sparse.expectFilesOutsideOfPatterns=true"], arguments].concat())
    }
}

/// Those of `entries` that have a flag.
pub(crate) fn flagged(listed: &[u8]) -> impl Iterator<Item = (RelPath, Flags)> {
    let flagged = entries(listed).filter(|(_, flags)| *flags != Flags::default());
    flagged.filter_map(|(path, flags)| Some((RelPath::new(path)?, flags)))
}

/// What `git ls-files -v` lists, but for conflicts.
fn entries(listed: &[u8]) -> impl Iterator<Item = (&[u8], Flags)> {
    fields(listed).filter_map(|field| {
        let tag = field.first().filter(|tag| !tag.eq_ignore_ascii_case(&b'M'))?;
        let flags = Flags {
            skip_worktree: tag.eq_ignore_ascii_case(&b'S'),
            assume_unchanged: tag.is_ascii_lowercase(),
        };
        Some((field.get(2..)?, flags))
    })
}
