//! Follows a path as the kernel would, and notes everything that it depends on.

use std::path::{Component, Path, PathBuf};

const MAX_LINKS: usize = 40;

/// None of these paths goes through a link.
#[derive(Default)]
pub struct Way {
    pub folders: Vec<PathBuf>,
    /// Each with its target, as written.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Where the path leads, or the first thing on the way that is missing or no folder.
    pub end: PathBuf,
    /// Whether the path would go on below `end`.
    pub is_cut_short: bool,
}

impl Way {
    pub fn to(path: &Path) -> Self {
        let (mut way, mut rest) = (Self::default(), path.to_owned());
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return way };
            let mut after = parts.as_path().to_owned();
            if part == Component::ParentDir {
                way.end.pop();
            } else if part != Component::CurDir {
                way.end.push(part);
            }
            let has_more = !after.as_os_str().is_empty();
            match way.end.read_link() {
                Ok(target) if way.links.len() < MAX_LINKS => {
                    after = target.join(after);
                    way.links.push((way.end.clone(), target));
                    way.end.pop();
                }
                _ if has_more && way.end.is_dir() && crate::sandbox::really_exists(&way.end) => {
                    way.folders.push(way.end.clone());
                }
                _ => return Self { is_cut_short: has_more, ..way },
            }
            rest = after;
        }
    }

    /// Where it leads, if that exists.
    pub fn found(&self) -> Option<&Path> {
        (!self.is_cut_short && self.end.exists()).then_some(&self.end)
    }
}
