//! What git ignores and tracks, folder by folder.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_git::{IgnoreSources, Layout, Patterns, Repository};
use belay_review::RelPath;
use belay_store::Stamp;
use parking_lot::Mutex;

use crate::capture::{is_transient, stamp};
use crate::on_disk;

/// Git passes over a larger list of patterns too.
const MAX_PATTERNS_BYTES: u64 = 100 << 20;

/// Git's view of one folder.
#[derive(Clone, Default)]
pub struct Ignores {
    /// Weakest first, each with the length of the path of the folder that it is for.
    files: Vec<(usize, Arc<Patterns>)>,
    checkout: Option<Arc<Checkout>>,
    /// The topmost ignored folder at or above this one.
    pub ignored: Option<RelPath>,
}

struct Checkout {
    repository: Repository,
    /// Where it starts, or the root if that is further up.
    path: RelPath,
    layout: Layout,
    sources: IgnoreSources,
    /// What the settings were when git was asked.
    settings: Vec<Option<Stamp>>,
    tracked: Mutex<Option<(Stamp, Tracked)>>,
}

impl Ignores {
    pub fn matches(&self, location: &Path, is_folder: bool) -> bool {
        let ignore_case = self.checkout.as_ref().is_some_and(|it| it.sources.ignore_case);
        let verdict = |(start, patterns): &(usize, Arc<Patterns>)| {
            let path = location.as_os_str().as_bytes().get(*start..)?;
            patterns.verdict(path.strip_prefix(b"/").unwrap_or(path), is_folder, ignore_case)
        };
        self.ignored.is_some() || self.files.iter().rev().find_map(verdict) == Some(true)
    }
}

pub type Tracked = Arc<BTreeMap<RelPath, ()>>;

/// Asks git and reads patterns only when something has changed. Its errors are transient ones.
pub struct IgnoreRules {
    root: PathBuf,
    patterns: Mutex<HashMap<PathBuf, (Stamp, Arc<Patterns>)>>,
    checkouts: Mutex<HashMap<PathBuf, Arc<Checkout>>>,
}

impl IgnoreRules {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), patterns: Mutex::default(), checkouts: Mutex::default() }
    }

    /// The rules that reach the root from a repository around it.
    pub fn above_root(&self) -> io::Result<Ignores> {
        let Some(top) = belay_git::find_top(&self.root).filter(|top| *top != self.root) else {
            return Ok(Ignores::default());
        };
        let mut ignores = self.at_top(RelPath::default(), top)?;
        let mut folders: Vec<_> =
            self.root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        folders.reverse();
        for pair in folders.windows(2) {
            self.add_own(&mut ignores, pair[0])?;
            // A folder that the user has chosen is protected even if the repository around it ignores it.
            if ignores.matches(pair[1], true) {
                return Ok(Ignores::default());
            }
        }
        Ok(ignores)
    }

    /// The rules inside `folder`. `has` tells whether it holds a name.
    pub fn inside(
        &self,
        outer: &Ignores,
        folder: &RelPath,
        has: impl Fn(&str) -> bool,
    ) -> io::Result<Ignores> {
        let location = on_disk(&self.root, folder);
        let is_top = has(".git") && belay_guard::sandbox::really_exists(&location.join(".git"));
        let mut ignores =
            if is_top { self.at_top(folder.clone(), &location)? } else { outer.clone() };
        ignores.ignored = outer.ignored.clone();
        if has(".gitignore") {
            self.add_own(&mut ignores, &location)?;
        }
        Ok(ignores)
    }

    pub fn tracked(&self, ignores: &Ignores) -> io::Result<Tracked> {
        let Some(checkout) = &ignores.checkout else { return Ok(Tracked::default()) };
        let Some(index) = stamp_of(&checkout.layout.git_folder.join("index")) else {
            return Ok(Tracked::default());
        };
        let mut known = checkout.tracked.lock();
        if let Some((_, tracked)) = known.as_ref().filter(|(stamp, _)| *stamp == index) {
            return Ok(tracked.clone());
        }
        let paths = answer(checkout.repository.tracked(&on_disk(&self.root, &checkout.path)))?;
        let paths =
            paths.into_iter().flatten().map(|path| (checkout.path.join(path.as_bytes()), ()));
        Ok(known.insert((index, Arc::new(paths.collect()))).1.clone())
    }

    fn at_top(&self, path: RelPath, top: &Path) -> io::Result<Ignores> {
        let known = self.checkouts.lock().get(top).cloned();
        let checkout = match known.filter(|it| it.settings == settings(&it.layout)) {
            Some(checkout) => checkout,
            None => {
                let repository = Repository::internal(top);
                let Some(layout) = answer(repository.layout())? else {
                    return Ok(Ignores::default());
                };
                let settings = settings(&layout);
                let Some(sources) = answer(repository.ignore_sources())? else {
                    return Ok(Ignores::default());
                };
                let tracked = Mutex::default();
                let checkout =
                    Arc::new(Checkout { repository, path, layout, sources, settings, tracked });
                self.checkouts.lock().insert(top.into(), checkout.clone());
                checkout
            }
        };
        let mut ignores = Ignores::default();
        for file in &checkout.sources.files {
            ignores.files.extend(self.patterns(file)?.map(|it| (top.as_os_str().len(), it)));
        }
        Ok(Ignores { checkout: Some(checkout), ..ignores })
    }

    /// Git follows no link to a `.gitignore`.
    fn add_own(&self, ignores: &mut Ignores, folder: &Path) -> io::Result<()> {
        let file = folder.join(".gitignore");
        if !file.is_symlink() {
            ignores.files.extend(self.patterns(&file)?.map(|it| (folder.as_os_str().len(), it)));
        }
        Ok(())
    }

    fn patterns(&self, file: &Path) -> io::Result<Option<Arc<Patterns>>> {
        let read = || {
            let metadata = file.metadata()?;
            if !metadata.is_file() || metadata.len() > MAX_PATTERNS_BYTES {
                return Ok(None);
            }
            let now = stamp(&metadata);
            if let Some((_, known)) =
                self.patterns.lock().get(file).filter(|(then, _)| *then == now)
            {
                return Ok(Some(known.clone()));
            }
            let parsed = Arc::new(Patterns::parse(&std::fs::read(file)?));
            self.patterns.lock().insert(file.into(), (now, parsed.clone()));
            Ok(Some(parsed))
        };
        read().or_else(|cause| if is_transient(&cause) { Err(cause) } else { Ok(None) })
    }
}

fn stamp_of(file: &Path) -> Option<Stamp> {
    file.metadata().ok().as_ref().map(stamp)
}

/// Of the files that usually say where the patterns are.
fn settings(layout: &Layout) -> Vec<Option<Stamp>> {
    let home = std::env::home_dir().unwrap_or_default();
    let own = [layout.common_folder.join("config"), layout.git_folder.join("config.worktree")];
    own.into_iter()
        .chain([home.join(".gitconfig"), home.join(".config/git/config")])
        .map(|it| stamp_of(&it))
        .collect()
}

fn answer<T>(outcome: belay_git::Result<T>) -> io::Result<Option<T>> {
    crate::repositories::answer(outcome)
        .map_err(|cause| io::Error::new(io::ErrorKind::ResourceBusy, cause))
}
