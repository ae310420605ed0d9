//! The file system as the command will see it, and bubblewrap's arguments for that.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use belay_os::path;
use rustix::fs::{MemfdFlags, memfd_create};

use super::about;
use super::placeholders::{self, Placeholders, Shape};
use super::route::Route;

#[derive(Debug, PartialEq)]
enum Mount {
    ReadOnly,
    Writable,
    /// Empty, writable, and gone with the command.
    Private,
    /// Empty and read-only.
    Hidden,
    /// A link that a private folder would otherwise lose.
    Link(PathBuf),
}

pub struct Layout {
    workspace: PathBuf,
    /// A path has the mount of its nearest entry. Parents sort first, which is the order to mount in.
    mounts: BTreeMap<PathBuf, Mount>,
    links: BTreeSet<PathBuf>,
    placeholders: Placeholders,
}

impl Layout {
    pub fn new(workspace: &Path) -> Self {
        let (mounts, links, placeholders) = Default::default();
        Self { workspace: workspace.into(), mounts, links, placeholders }
    }

    fn at(&self, path: &Path) -> &Mount {
        path.ancestors().find_map(|path| self.mounts.get(path)).unwrap_or(&Mount::ReadOnly)
    }

    fn is_writable(&self, path: &Path) -> bool {
        *self.at(path) == Mount::Writable
    }

    fn is_out_of_sight(&self, path: &Path) -> bool {
        matches!(self.at(path), Mount::Private | Mount::Hidden)
    }

    pub fn make_private(&mut self, folder: &Path) {
        if let Some(folder) =
            Route::to(folder).found().filter(|it| it.is_dir() && it.parent().is_some())
        {
            self.mounts.insert(folder.into(), Mount::Private);
        }
    }

    pub fn make_writable(&mut self, path: &Path) {
        let route = Route::to(path);
        if let Some(found) = route.found() {
            self.mounts.insert(found.into(), Mount::Writable);
            self.keep_links(&route);
            self.pin(&route);
        }
    }

    /// Makes it readable if it is out of sight, unless it is itself what was put out of sight.
    pub fn show(&mut self, path: &Path) {
        let route = Route::to(path);
        if let Some(found) = route.found() {
            if self.is_out_of_sight(found) {
                self.mounts.entry(found.into()).or_insert(Mount::ReadOnly);
            }
            self.keep_links(&route);
        }
    }

    pub fn hide(&mut self, path: &Path) {
        let route = Route::to(path);
        if let Some(found) =
            route.found().filter(|it| *it != self.workspace && !self.is_out_of_sight(it))
        {
            self.mounts.insert(found.into(), Mount::Hidden);
            self.pin(&route);
        }
    }

    /// Nothing can change it, nor put something else at its path.
    pub fn protect_if_present(&mut self, path: &Path) -> io::Result<()> {
        // Another sandbox's placeholder counts, so that this command cannot remove it.
        let route = Route::to(path);
        if route.found().is_some() || placeholders::is_ours(&route.end) {
            self.protect(path)
        } else {
            Ok(())
        }
    }

    /// As [`Self::protect_if_present`], and if it is missing it cannot be made.
    pub fn protect(&mut self, path: &Path) -> io::Result<()> {
        let route = Route::to(path);
        let end = &route.end;
        if self.is_writable(end) && *end != self.workspace {
            if !end.exists() || placeholders::is_ours(end) {
                let is_folder = route.is_cut_short || names_a_folder(path);
                let is_in_tree =
                    end.starts_with(&self.workspace) && end.iter().all(|part| part != ".git");
                let shape = match (is_folder, is_in_tree) {
                    (true, _) => Shape::Folder,
                    (false, true) => Shape::Socket,
                    (false, false) => Shape::File,
                };
                self.placeholders.put(end, shape).map_err(|cause| about(end, cause))?;
            }
            self.mounts.insert(end.clone(), Mount::ReadOnly);
        }
        self.pin(&route);
        Ok(())
    }

    /// For a file that no placeholder can stand in for. If the command makes it, it goes when the command ends.
    pub fn forbid(&mut self, path: &Path) {
        if path.symlink_metadata().is_err() {
            self.placeholders.forbid(path);
        }
    }

    /// A mount point can be neither renamed nor removed.
    fn pin(&mut self, route: &Route) {
        for folder in &route.folders {
            if self.is_writable(folder) {
                self.mounts.insert(folder.clone(), Mount::Writable);
            }
        }
        let links = route.links.iter().map(|(link, _)| link).filter(|link| self.is_writable(link));
        self.links.extend(links.cloned().collect::<Vec<_>>());
    }

    fn keep_links(&mut self, route: &Route) {
        for (link, target) in &route.links {
            if self.is_out_of_sight(link) {
                self.mounts.insert(link.clone(), Mount::Link(target.clone()));
            }
        }
    }

    /// Links in writable folders that must stay as they are.
    pub fn links(&self) -> &BTreeSet<PathBuf> {
        &self.links
    }

    /// Finds a program on PATH, but none that a confined command could have put there.
    pub fn trusted_program(&self, name: &str) -> Option<PathBuf> {
        let search = std::env::var_os("PATH").unwrap_or(path::DEFAULT.into());
        path::candidates(name.as_ref(), &search).find(|file| {
            let route = Route::to(file);
            route.found().filter(|it| path::is_executable(it)).is_some_and(|program| {
                let mut parts = route.links.iter().map(|(link, _)| &**link).chain([program]);
                !parts.any(|part| self.is_writable(part))
            })
        })
    }

    /// The files hold what the arguments refer to, and must stay open until bubblewrap has started.
    pub fn arguments(&self) -> io::Result<(Vec<OsString>, Vec<File>)> {
        let root = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
        let (mut words, mut files, mut last) =
            (Vec::from(root.map(OsString::from)), Vec::new(), Vec::new());
        let mut holding = |text: &str| -> io::Result<OsString> {
            let mut file = File::from(memfd_create("placeholder", MemfdFlags::empty())?);
            file.write_all(text.as_bytes())?;
            file.rewind()?;
            let descriptor = file.as_raw_fd().to_string();
            files.push(file);
            Ok(descriptor.into())
        };
        for (path, mount) in &self.mounts {
            let is_socket = || path.metadata().is_ok_and(|found| found.file_type().is_socket());
            let before: Vec<OsString> = match mount {
                Mount::ReadOnly if is_socket() && placeholders::is_ours(path) => {
                    vec!["--ro-bind-data".into(), holding(placeholders::neutral_text(path))?]
                }
                // Opencode gives up on a settings folder that has no `.gitignore` and cannot be given one.
                Mount::ReadOnly if path.is_dir() && placeholders::is_ours(path) => {
                    let file = path.join(".gitignore").into();
                    last.extend(["--file".into(), holding("*\n")?, file]);
                    last.extend(["--remount-ro".into(), path.into()]);
                    vec!["--tmpfs".into()]
                }
                Mount::ReadOnly => vec!["--ro-bind".into(), path.into()],
                Mount::Writable => vec!["--bind".into(), path.into()],
                Mount::Private => vec!["--perms".into(), "0700".into(), "--tmpfs".into()],
                Mount::Hidden if path.is_dir() => {
                    // Last, since what is shown inside needs its mount points made.
                    last.extend(["--remount-ro".into(), path.into()]);
                    vec!["--tmpfs".into()]
                }
                Mount::Hidden => vec!["--dev-bind".into(), "/dev/null".into()],
                Mount::Link(target) => vec!["--symlink".into(), target.into()],
            };
            words.extend(before.into_iter().chain([path.into()]));
        }
        words.extend(last);
        Ok((words, files))
    }
}

pub fn names_a_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"/")
}
