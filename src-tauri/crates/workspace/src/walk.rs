//! Lists and stats the folder, or parts of it, and says what each path is. It reads no file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use belay_review::{Entry, Ledger, RelPath, Skipped, Uncaptured};
use belay_store::Stamp;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::capture::{identity, mode, skipped_file, stamp};
use crate::rules::{self, Ignores, Rules};
use crate::watch::Watcher;
use crate::{Progress, on_disk};

pub struct Walk<'a> {
    pub root: &'a Path,
    pub rules: &'a Rules,
    pub watcher: &'a Watcher,
    pub ledger: &'a Ledger,
    pub stamps: &'a BTreeMap<RelPath, Stamp>,
    /// What the user has asked to protect.
    pub chosen: &'a BTreeSet<RelPath>,
    pub progress: &'a Progress,
}

pub struct Sighting {
    pub path: RelPath,
    pub what: Sight,
    /// Absent where it was not worth working out.
    pub is_ignored: Option<bool>,
}

pub enum Sight {
    /// A file whose stamp says that it is as the ledger has it.
    Unchanged,
    /// A protected file that has to be read.
    File { stamp: Stamp, size: u64 },
    /// Anything that stat data alone describes.
    Entry(Entry),
}

#[derive(Default)]
pub struct Walked {
    /// Most files that are as the baseline has them are left out.
    pub sightings: Vec<Sighting>,
    /// The ledger's paths that are no longer there.
    pub missing: Vec<RelPath>,
    /// The [`identity`] of each new or uncaptured path.
    pub identities: Vec<(RelPath, Stamp)>,
    /// The paths at and below which everything that exists was sighted,
    covered: BTreeSet<RelPath>,
    /// except below these.
    unreadable: HashSet<RelPath>,
}

impl Walked {
    pub fn covers(&self, path: &RelPath) -> bool {
        let mut at_or_above =
            [RelPath::default(), path.clone()].into_iter().chain(path.ancestors());
        at_or_above.any(|path| self.covered.contains(&path))
            && !path.ancestors().any(|folder| self.unreadable.contains(&folder))
    }

    fn with_missing(mut self, ledger: &Ledger, unsighted: &[&RelPath]) -> Self {
        let sighted = self.sightings.iter().map(|sighting| &sighting.path);
        let known = sighted.clone().filter(|path| ledger.disk().contains_key(*path));
        if unsighted.len() + known.count() == ledger.disk().len() {
            return self;
        }
        let seen: HashSet<_> = sighted.chain(unsighted.iter().copied()).collect();
        let known = self.covered.iter().flat_map(|top| {
            ledger.disk().get_key_value(top).into_iter().chain(top.below(ledger.disk()))
        });
        let paths = known.map(|(path, _)| path);
        self.missing =
            paths.filter(|path| !seen.contains(path) && self.covers(path)).cloned().collect();
        self
    }
}

/// How a folder is being visited.
#[derive(Clone, Copy)]
struct Visit {
    /// Whether all of it is wanted, rather than the way to some paths below.
    whole: bool,
    /// Set inside an uncaptured folder, where only tracked and already protected files count.
    skipped: Option<Skipped>,
    depth: usize,
}

struct Run<'a> {
    walk: &'a Walk<'a>,
    scope: &'a BTreeSet<RelPath>,
    /// For each folder above a wanted path, the names that lead there.
    ways: HashMap<RelPath, BTreeSet<Vec<u8>>>,
    walked: Mutex<Walked>,
    /// The unchanged files that have no sighting.
    unsighted: Mutex<Vec<&'a RelPath>>,
}

impl Walk<'_> {
    /// Walks the paths in `scope` and all below them. It fails only if the root cannot be listed.
    pub fn run(&self, scope: &BTreeSet<RelPath>) -> io::Result<Walked> {
        let mut run = Run {
            walk: self,
            scope,
            ways: HashMap::new(),
            walked: Mutex::default(),
            unsighted: Mutex::default(),
        };
        let (root, whole) = (RelPath::default(), scope.contains(&RelPath::default()));
        if whole {
            run.walked.get_mut().covered.insert(root.clone());
        } else {
            for path in
                scope.iter().flat_map(|path| std::iter::once(path.clone()).chain(path.ancestors()))
            {
                run.ways.entry(path.parent()).or_default().insert(path.name().into());
            }
        }
        // A link in the root's place would lead the scan, and later the writes, somewhere else.
        if !self.root.symlink_metadata()?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        run.folder(&root, &self.rules.above_root(), Visit { whole, skipped: None, depth: 0 })?;
        Ok(run.walked.into_inner().with_missing(self.ledger, &run.unsighted.into_inner()))
    }

    /// What a walk of a folder that is gone would have found.
    pub fn nothing(&self) -> Walked {
        Walked { covered: [RelPath::default()].into(), ..Walked::default() }
            .with_missing(self.ledger, &[])
    }
}

/// A folder's entries, by name.
type Listing = Vec<(Vec<u8>, io::Result<Metadata>)>;

impl Run<'_> {
    fn folder(&self, folder: &RelPath, outer: &Ignores, visit: Visit) -> io::Result<()> {
        let Walk { root, rules, progress, .. } = self.walk;
        if progress.cancelled.load(Relaxed) {
            return Ok(());
        }
        let location = on_disk(root, folder);
        let entries = self.list(folder, &location, outer, visit)?;
        let has = |name: &str| match visit {
            Visit { whole: true, skipped: None, .. } => {
                entries.iter().any(|(entry, _)| entry == name.as_bytes())
            }
            _ => location.join(name).exists(),
        };
        let ignores = rules.inside(outer, folder, has);

        let (mut walked, mut folders) = (Walked::default(), Vec::new());
        for (name, metadata) in entries {
            let (path, location) = (folder.join(&name), location.join(OsStr::from_bytes(&name)));
            if rules.is_hidden(&name, &location) {
                continue;
            }
            let is_known_folder = metadata.as_ref().is_ok_and(Metadata::is_dir)
                && self.walk.ledger.disk().get(&path).is_some_and(Entry::is_folder);
            let whole = visit.whole || !is_known_folder || self.scope.contains(&path);
            if whole && !visit.whole {
                walked.covered.insert(path.clone());
            }
            match metadata {
                Ok(metadata) if belay_guard::sandbox::is_placeholder(&location, &metadata) => {}
                Ok(metadata) if metadata.is_dir() => {
                    folders.push((path, location, metadata, whole))
                }
                Ok(metadata) => walked.note(
                    self.leaf(path, &location, &metadata, &ignores, visit),
                    &metadata,
                    self.walk.ledger,
                ),
                Err(cause)
                    if matches!(
                        cause.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) => {}
                // A folder that can be listed but not entered.
                Err(cause) => return Err(cause),
            }
        }
        self.merge(walked);
        folders.into_par_iter().for_each(|(path, location, metadata, whole)| {
            self.subfolder(
                path,
                &location,
                &metadata,
                &ignores,
                Visit { whole, depth: visit.depth + 1, ..visit },
            );
        });
        Ok(())
    }

    fn list(
        &self,
        folder: &RelPath,
        location: &Path,
        ignores: &Ignores,
        visit: Visit,
    ) -> io::Result<Listing> {
        let Walk { watcher, ledger, rules, .. } = self.walk;
        if visit.whole && visit.skipped.is_none() {
            watcher.watch(folder);
            return self.list_news(folder, location);
        }
        let mut names = self.ways.get(folder).cloned().unwrap_or_default();
        if visit.skipped.is_some() {
            let tracked = rules.tracked(ignores);
            let known = folder
                .below(ledger.disk())
                .map(|(path, _)| path)
                .chain(folder.below(ledger.pending()).map(|(path, _)| path));
            let chosen = self.walk.chosen.iter().filter(|path| path.is_within(folder));
            let counted = known.chain(chosen).chain(folder.below(&tracked).map(|(path, ())| path));
            let counted: BTreeSet<_> =
                counted.filter_map(|path| Some(path.parts().nth(visit.depth)?.to_vec())).collect();
            if !counted.is_empty() {
                watcher.watch(folder);
            }
            names = if visit.whole { counted } else { &names & &counted };
        }
        let stat = |name: Vec<u8>| {
            let metadata = location.join(OsStr::from_bytes(&name)).symlink_metadata();
            (name, metadata)
        };
        Ok(names.into_iter().map(stat).collect())
    }

    /// Nearly every file is clean and unchanged, so those are set aside at the least cost. Git's own stay listed, since
    /// they bear on the others.
    fn list_news(&self, folder: &RelPath, location: &Path) -> io::Result<Listing> {
        let Walk { ledger, stamps, progress, .. } = self.walk;
        let (mut news, mut unsighted) = (Vec::new(), Vec::new());
        for entry in location.read_dir()? {
            let entry = entry?;
            let (name, metadata) = (entry.file_name().into_vec(), entry.metadata());
            let path = folder.join(&name);
            if let Ok(metadata) = &metadata
                && metadata.is_file()
                && !name.starts_with(b".git")
                && stamps.get(&path) == Some(&stamp(metadata))
                && let Some((path, Entry::File(_))) = ledger.disk().get_key_value(&path)
                && !ledger.pending().contains_key(path)
            {
                unsighted.push(path);
            } else {
                news.push((name, metadata));
            }
        }
        progress.files.fetch_add(unsighted.len() as u64, Relaxed);
        self.unsighted.lock().append(&mut unsighted);
        Ok(news)
    }

    fn subfolder(
        &self,
        path: RelPath,
        location: &Path,
        metadata: &Metadata,
        outer: &Ignores,
        visit: Visit,
    ) {
        let ledger = self.walk.ledger;
        let mut ignores = outer.clone();
        ignores.is_ignored = outer.matches(location, true);
        let state = ledger.state(&path);
        let is_protected = |entry: &Entry| {
            matches!(
                entry,
                Entry::Folder { .. }
                    | Entry::Uncaptured(Uncaptured {
                        reason: Skipped::Unreadable,
                        is_folder: true,
                        ..
                    })
            )
        };
        let skipped = if is_protected(&state.base)
            || is_protected(&state.disk)
            || self.walk.chosen.contains(&path)
        {
            None
        } else if rules::is_generated_folder(path.name(), location) {
            Some(Skipped::Rebuildable)
        } else {
            visit
                .skipped
                .or((ignores.is_ignored && !self.is_chosen(&path)).then_some(Skipped::OverBudget))
        };
        let mut walked = Walked::default();
        // A folder that has only now become protected has never been listed.
        let whole = visit.whole || (skipped.is_none() && state.disk.uncaptured().is_some());
        if whole && !visit.whole {
            walked.covered.insert(path.clone());
        }
        let listed = if visit.depth > rules::MAX_DEPTH {
            Err(io::ErrorKind::Other.into())
        } else {
            self.folder(&path, &ignores, Visit { whole, skipped, ..visit })
        };
        let skipped = match listed {
            Ok(()) => skipped,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return,
            Err(_) => {
                walked.unreadable.insert(path.clone());
                skipped.or(Some(Skipped::Unreadable))
            }
        };
        let entry = match skipped {
            Some(reason) => {
                Entry::Uncaptured(Uncaptured { reason, is_folder: true, size: 0, modified: 0 })
            }
            None => Entry::Folder {
                mode: mode(metadata),
                attributes: crate::attributes::of_path(location, metadata).unwrap_or_default(),
            },
        };
        walked.note(
            Some(Sighting {
                path,
                what: Sight::Entry(entry),
                is_ignored: Some(ignores.is_ignored),
            }),
            metadata,
            ledger,
        );
        self.merge(walked);
    }

    fn leaf(
        &self,
        path: RelPath,
        location: &Path,
        metadata: &Metadata,
        ignores: &Ignores,
        visit: Visit,
    ) -> Option<Sighting> {
        let Walk { ledger, stamps, rules, progress, .. } = self.walk;
        progress.files.fetch_add(1, Relaxed);
        let is_unchanged = stamps.get(&path) == Some(&stamp(metadata))
            && ledger.disk().get(&path).is_some_and(|entry| entry.file().is_some());
        if is_unchanged && !ledger.pending().contains_key(&path) {
            return Some(Sighting { path, what: Sight::Unchanged, is_ignored: None });
        }
        let state = ledger.state(&path);
        let was_protected = [&state.base, &state.disk]
            .iter()
            .any(|entry| matches!(entry, Entry::File(_) | Entry::Link(_)));
        let is_tracked = || rules.tracked(ignores).contains_key(&path);
        if rules::is_scratch_file(path.name()) && !was_protected && !is_tracked() {
            return None;
        }
        let is_ignored =
            (visit.skipped.is_some() || ignores.matches(location, false)) && !is_tracked();
        let size = metadata.size();
        // An undo can put back a file that is over the limit, and it stays protected until it changes.
        let is_too_large = size > rules::MAX_FILE_BYTES
            && !self.walk.chosen.contains(&path)
            && state.disk.file().is_none_or(|file| file.size != size);
        let what = if is_unchanged {
            Sight::Unchanged
        } else if metadata.is_symlink() {
            Sight::Entry(Entry::Link(location.read_link().ok()?.into_os_string().into_vec().into()))
        } else if !metadata.is_file() {
            Sight::Entry(Entry::Uncaptured(Uncaptured {
                reason: Skipped::Special,
                is_folder: false,
                size: 0,
                modified: 0,
            }))
        } else if is_too_large {
            Sight::Entry(skipped_file(Skipped::TooLarge, metadata))
        } else if is_ignored
            && !was_protected
            && size > rules::MAX_IGNORED_FILE_BYTES
            && !self.is_chosen(&path)
        {
            Sight::Entry(skipped_file(Skipped::OverBudget, metadata))
        } else {
            progress.bytes.fetch_add(size, Relaxed);
            Sight::File { stamp: stamp(metadata), size }
        };
        Some(Sighting { path, what, is_ignored: Some(is_ignored) })
    }

    fn is_chosen(&self, path: &RelPath) -> bool {
        self.walk.chosen.iter().any(|chosen| path.is_within(chosen))
    }

    fn merge(&self, more: Walked) {
        let mut walked = self.walked.lock();
        walked.sightings.extend(more.sightings);
        walked.identities.extend(more.identities);
        walked.covered.extend(more.covered);
        walked.unreadable.extend(more.unreadable);
    }
}

impl Walked {
    fn note(&mut self, sighting: Option<Sighting>, metadata: &Metadata, ledger: &Ledger) {
        let Some(sighting) = sighting else { return };
        let needs_identity = match &sighting.what {
            Sight::Unchanged => false,
            Sight::Entry(Entry::Uncaptured(_)) => true,
            _ => !ledger.disk().is_empty() && !ledger.disk().contains_key(&sighting.path),
        };
        if needs_identity && let Some(identity) = identity(metadata) {
            self.identities.push((sighting.path.clone(), identity));
        }
        self.sightings.push(sighting);
    }
}
