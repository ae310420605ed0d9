//! Follows a path as the kernel would, and notes everything that it depends on.

use std::path::{Component, Path, PathBuf};

const MAX_LINKS: usize = 40;

/// None of these paths goes through a link.
#[derive(Default)]
pub struct Route {
    pub folders: Vec<PathBuf>,
    /// Each with its target, as written.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Where the path leads, or the first thing on the way that is missing or no folder.
    pub end: PathBuf,
    /// Whether the path would go on below `end`.
    pub is_cut_short: bool,
}

impl Route {
    pub fn to(path: &Path) -> Self {
        let (mut route, mut rest) = (Self::default(), path.to_owned());
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return route };
            let mut after = parts.as_path().to_owned();
            if part == Component::ParentDir {
                route.end.pop();
            } else if part != Component::CurDir {
                route.end.push(part);
            }
            let has_more = !after.as_os_str().is_empty();
            match route.end.read_link() {
                Ok(target) if route.links.len() < MAX_LINKS => {
                    after = target.join(after);
                    route.links.push((route.end.clone(), target));
                    route.end.pop();
                }
                _ if has_more
                    && route.end.is_dir()
                    && crate::sandbox::really_exists(&route.end) =>
                {
                    route.folders.push(route.end.clone());
                }
                _ => return Self { is_cut_short: has_more, ..route },
            }
            rest = after;
        }
    }

    /// Where it leads, if that exists.
    pub fn found(&self) -> Option<&Path> {
        (!self.is_cut_short && self.end.exists()).then_some(&self.end)
    }
}
