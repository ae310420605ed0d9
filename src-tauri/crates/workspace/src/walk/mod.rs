//! Lists and stats the folder, or parts of it, and says what each path is. It reads no file.

mod classify;
mod list;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, Ledger, RelPath, Uncaptured, UncapturedReason};
use belay_store::Stamp;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::capture::{Times, identity, is_gone, is_transient, mode, times};
use crate::ignores::{IgnoreRules, Ignores};
use crate::watch::Watcher;
use crate::{Progress, attributes, on_disk, rules, sqlite};

pub struct Walk<'a> {
    pub root: &'a Path,
    pub rules: &'a IgnoreRules,
    /// The folder of Belay's own state, which is never looked at.
    pub own_state: &'a Path,
    pub watcher: &'a Watcher,
    pub ledger: &'a Ledger,
    pub stamps: &'a BTreeMap<RelPath, Stamp>,
    /// What the user has asked to protect.
    pub chosen: &'a BTreeSet<RelPath>,
    /// Whether uncaptured files that have not changed are offered to the budget again.
    pub retries_budget: bool,
    /// A folder whose ctime is earlier than this is as the ledger has it.
    pub checked_at: i64,
    pub progress: &'a Progress,
}

/// One path, as the walk saw it.
pub struct Visited {
    pub path: RelPath,
    pub what: PathClass,
    /// Absent where it was not worth working out.
    pub is_ignored: Option<bool>,
    pub times: Times,
    /// Follows it through renames. Only for what is new, uncaptured or a folder.
    pub identity: Option<Stamp>,
}

pub enum PathClass {
    /// A file whose stamp says that it is as the ledger has it.
    Unchanged,
    /// A protected file that has to be read.
    File { stamp: Stamp, size: u64 },
    /// A file that is protected if the budget has room for its `unit`: itself, an ignored folder or a `.git`.
    Extra { stamp: Stamp, size: u64, unit: RelPath, listed: Entry },
    /// Anything that stat data alone describes.
    Entry(Entry),
}

#[derive(Default)]
pub struct Walked {
    /// Most files that are as the baseline has them are left out.
    pub visited: Vec<Visited>,
    /// The ledger's paths that are no longer there.
    pub missing: Vec<RelPath>,
    /// The logs of databases, which count as part of them.
    pub logs: Vec<RelPath>,
    /// The paths at and below which everything that exists was visited,
    covered: BTreeSet<RelPath>,
    /// except below these.
    pub unreadable: HashSet<RelPath>,
}

impl Walked {
    pub fn covers(&self, path: &RelPath) -> bool {
        let mut at_or_above = [RelPath::default()].into_iter().chain(path.with_ancestors());
        at_or_above.any(|path| self.covered.contains(&path))
            && !path.ancestors().any(|folder| self.unreadable.contains(&folder))
    }

    fn with_missing(mut self, ledger: &Ledger, unchanged: &[&RelPath]) -> Self {
        let sighted = self.visited.iter().map(|visited| &visited.path);
        let known = sighted.clone().filter(|path| ledger.disk().contains_key(*path));
        if unchanged.len() + known.count() == ledger.disk().len() {
            return self;
        }
        let seen: HashSet<_> = sighted.chain(unchanged.iter().copied()).collect();
        let has_all = self.covered.contains(&RelPath::default());
        // The root itself never counts as gone.
        let known = self.covered.iter().filter(|top| !has_all || top.is_root()).flat_map(|top| {
            ledger.disk().get_key_value(top).into_iter().chain(top.below(ledger.disk()))
        });
        let paths = known.map(|(path, _)| path);
        self.missing = paths
            .filter(|path| !path.is_root() && !seen.contains(path) && self.covers(path))
            .cloned()
            .collect();
        self
    }
}

/// How a folder is being visited.
#[derive(Clone, Copy)]
struct Visit {
    /// Whether all of it is wanted, rather than the way to some paths below.
    whole: bool,
    /// Set inside a rebuildable folder, where only tracked and already protected files count.
    is_skipped: bool,
    depth: usize,
}

struct Run<'a> {
    walk: &'a Walk<'a>,
    scope: &'a BTreeSet<RelPath>,
    /// For each folder above a wanted path, the names that lead there.
    ways: HashMap<RelPath, BTreeSet<Vec<u8>>>,
    walked: Mutex<Walked>,
    /// The unchanged files, which are left out of `walked`.
    unchanged: Mutex<Vec<&'a RelPath>>,
    /// By the number that follows each through renames.
    unlisted_folders: OnceLock<HashMap<i64, &'a RelPath>>,
    /// It fails the walk, so that no path is taken for unreadable or gone because of it.
    transient_error: Mutex<Option<io::Error>>,
}

impl Walk<'_> {
    /// Walks the paths in `scope` and all below them. It fails if the root cannot be listed, or on a transient error.
    pub fn run(&self, scope: &BTreeSet<RelPath>) -> io::Result<Walked> {
        let mut run = Run {
            walk: self,
            scope,
            ways: HashMap::new(),
            walked: Mutex::default(),
            unchanged: Mutex::default(),
            unlisted_folders: OnceLock::new(),
            transient_error: Mutex::default(),
        };
        let (root, whole) = (RelPath::default(), scope.contains(&RelPath::default()));
        if whole {
            run.walked.get_mut().covered.insert(root.clone());
        } else {
            for path in scope.iter().flat_map(RelPath::with_ancestors) {
                let names = run.ways.entry(path.parent()).or_default();
                names.insert(path.name().into());
                names.extend(sqlite::database_name(path.name()).map(Vec::from));
            }
        }
        // A link in the root's place would lead the scan, and later the writes, somewhere else.
        let metadata = self.root.symlink_metadata()?;
        if !metadata.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        if whole {
            let own = PathClass::Entry(folder_entry(self.root, &metadata)?);
            let visited = run.visited(root.clone(), (own, None), &metadata);
            run.walked.get_mut().visited.push(visited);
        }
        run.folder(&root, &self.rules.above_root()?, Visit { whole, is_skipped: false, depth: 0 })?;
        run.transient_error.into_inner().map_or(Ok(()), Err)?;
        Ok(run.walked.into_inner().with_missing(self.ledger, &run.unchanged.into_inner()))
    }

    /// What a walk of a folder that is gone would have found.
    pub fn nothing(&self) -> Walked {
        Walked { covered: [RelPath::default()].into(), ..Walked::default() }
            .with_missing(self.ledger, &[])
    }
}

impl Run<'_> {
    fn folder(&self, folder: &RelPath, outer: &Ignores, visit: Visit) -> io::Result<()> {
        let Walk { root, rules, progress, ledger, own_state, .. } = self.walk;
        if progress.cancelled.load(Relaxed) {
            return Ok(());
        }
        let location = on_disk(root, folder);
        let mut walked = Walked::default();
        let mut entries = self.list(folder, &location, outer, visit)?;
        self.hide_logs(folder, &location, &mut entries, &mut walked);
        let has = |name: &str| match visit {
            Visit { whole: true, is_skipped: false, .. } => {
                entries.iter().any(|(entry, _)| entry == name.as_bytes())
            }
            _ => location.join(name).exists(),
        };
        let is_in_git = folder.is_in_git();
        let ignores =
            if is_in_git { Ignores::default() } else { rules.inside(outer, folder, has)? };

        let mut folders = Vec::new();
        for (name, metadata) in entries {
            let (path, location) = (folder.join(&name), location.join(OsStr::from_bytes(&name)));
            if location.as_os_str() == own_state.as_os_str()
                || (is_in_git && rules::is_git_scratch(&name))
            {
                continue;
            }
            let is_known_folder =
                metadata.as_ref().is_ok_and(Metadata::is_dir) && ledger.entry(&path).is_folder();
            let whole = visit.whole || !is_known_folder || self.scope.contains(&path);
            if whole && !visit.whole {
                walked.covered.insert(path.clone());
            }
            match metadata {
                Ok(metadata) if belay_guard::sandbox::is_placeholder(&location, &metadata) => {}
                Ok(metadata) if metadata.is_dir() => {
                    folders.push((path, location, metadata, whole))
                }
                Ok(metadata) => {
                    let seen = self.leaf(&path, &location, &metadata, &ignores, visit)?;
                    walked.visited.extend(seen.map(|seen| self.visited(path, seen, &metadata)));
                }
                Err(cause) if is_gone(&cause) => {}
                // A folder that can be listed but not entered.
                Err(cause) => return Err(cause),
            }
        }
        self.merge(walked);
        folders.into_par_iter().for_each(|(path, location, metadata, whole)| {
            let visit = Visit { whole, depth: visit.depth + 1, ..visit };
            if let Err(cause) = self.subfolder(path, &location, &metadata, &ignores, visit) {
                self.transient_error.lock().get_or_insert(cause);
            }
        });
        Ok(())
    }

    fn subfolder(
        &self,
        path: RelPath,
        location: &Path,
        metadata: &Metadata,
        outer: &Ignores,
        visit: Visit,
    ) -> io::Result<()> {
        let known = self.walk.ledger.state(&path);
        let mut ignores = outer.clone();
        let is_ignored = outer.matches(location, true);
        if is_ignored {
            ignores.ignored.get_or_insert_with(|| path.clone());
        }
        let is_skipped =
            self.is_rebuildable(&path, location, is_ignored && outer.ignored.is_none(), visit);
        let mut walked = Walked::default();
        // A folder that has only now become protected has never been listed.
        let whole = visit.whole || (!is_skipped && known.disk.uncaptured().is_some());
        if whole && !visit.whole {
            walked.covered.insert(path.clone());
        }
        let listed = if visit.depth > rules::MAX_DEPTH {
            Err(io::ErrorKind::Other.into())
        } else {
            self.folder(&path, &ignores, Visit { whole, is_skipped, ..visit })
        };
        match &listed {
            Ok(()) => {}
            Err(cause) if is_gone(cause) => return Ok(()),
            Err(cause) if is_transient(cause) => return listed,
            Err(_) => drop(walked.unreadable.insert(path.clone())),
        }
        let unlisted = |reason| {
            let modified = identity(metadata).map_or(metadata.ino() as i64, |it| it.digest);
            Entry::Uncaptured(Uncaptured { reason, is_folder: true, size: 0, modified, mode: None })
        };
        let is_as_known = matches!(known.disk, Entry::Folder { .. })
            && times(metadata).changed < self.walk.checked_at
            && identity(metadata).is_some_and(|it| self.walk.stamps.get(&path) == Some(&it));
        let entry = if is_as_known {
            known.disk.clone()
        } else if is_skipped {
            unlisted(UncapturedReason::Rebuildable)
        } else if listed.is_err() && !matches!(known.disk, Entry::Folder { .. }) {
            unlisted(UncapturedReason::Unreadable)
        } else {
            // One that has been closed keeps what is known of its files.
            folder_entry(location, metadata)?
        };
        let class = (PathClass::Entry(entry), Some(is_ignored));
        walked.visited.push(self.visited(path, class, metadata));
        self.merge(walked);
        Ok(())
    }

    fn visited(
        &self,
        path: RelPath,
        (what, is_ignored): (PathClass, Option<bool>),
        metadata: &Metadata,
    ) -> Visited {
        let disk = self.walk.ledger.disk();
        let needs_identity = match &what {
            PathClass::Unchanged => false,
            PathClass::File { .. } => !disk.is_empty() && !disk.contains_key(&path),
            PathClass::Entry(entry) => entry.uncaptured().is_some() || entry.is_folder(),
            PathClass::Extra { .. } => true,
        };
        let identity = needs_identity.then(|| identity(metadata)).flatten();
        Visited { path, what, is_ignored, times: times(metadata), identity }
    }

    fn merge(&self, more: Walked) {
        let mut walked = self.walked.lock();
        walked.visited.extend(more.visited);
        walked.logs.extend(more.logs);
        walked.covered.extend(more.covered);
        walked.unreadable.extend(more.unreadable);
    }
}

fn folder_entry(location: &Path, metadata: &Metadata) -> io::Result<Entry> {
    Ok(Entry::Folder { mode: mode(metadata), attributes: attributes::of_path(location, metadata)? })
}
