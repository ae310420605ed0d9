//! Reads the index as its difference from HEAD, and writes single entries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::graph::TreeDiff;
use crate::raw::take_records;
use crate::{Change, Delta, Object, Patterns, Repository, Result, fields};

/// In SHA-1 and in SHA-256.
const EMPTY_BLOBS: [&str; 2] = [
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// What the index has for one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndexEntry {
    Absent,
    Present(Object),
    /// From `git add --intent-to-add`, with its mode.
    IntentToAdd(u32),
    /// The common ancestor's, ours and theirs.
    Unmerged(Box<[Option<Object>; 3]>),
}

pub(crate) type IndexDiff = BTreeMap<RelPath, Delta<IndexEntry>>;

/// A path at which the index differs from HEAD.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged {
    pub head: Option<Object>,
    pub index: IndexEntry,
}

impl From<Option<Object>> for IndexEntry {
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::Absent, Self::Present)
    }
}

impl IndexEntry {
    /// What a tree would hold for it, if a tree can.
    pub fn object(&self) -> Option<Option<Object>> {
        match self {
            Self::Absent => Some(None),
            Self::Present(object) => Some(Some(object.clone())),
            _ => None,
        }
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self, Self::Present(_) | Self::IntentToAdd(_))
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &String> {
        let objects = self.stages().into_iter().map(|(_, object)| object);
        objects.filter(|object| !object.is_submodule()).map(|object| &object.id)
    }

    fn stages(&self) -> Vec<(usize, &Object)> {
        match self {
            Self::Present(object) => vec![(0, object)],
            Self::Unmerged(sides) => {
                (1..).zip(&**sides).filter_map(|(stage, it)| Some((stage, it.as_ref()?))).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Change {
    /// The entries of the index that differ, given where the trees of its two HEADs do.
    pub(crate) fn index_deltas(&self, mut trees: TreeDiff) -> IndexDiff {
        let mut deltas = BTreeMap::new();
        for (path, Delta { before, after }) in &self.staged {
            let head = trees.remove(path).unwrap_or_else(|| {
                let same = before.as_ref().or(after.as_ref()).and_then(|it| it.head.clone());
                Delta { before: same.clone(), after: same }
            });
            let entry = |staged: &Option<Staged>, head: Option<Object>| {
                staged.as_ref().map_or(head.into(), |it| it.index.clone())
            };
            let (before, after) = (entry(before, head.before), entry(after, head.after));
            deltas.insert(path.clone(), Delta { before, after });
        }
        for (path, Delta { before, after }) in trees {
            deltas.insert(path, Delta { before: before.into(), after: after.into() });
        }
        deltas.retain(|_, entry| !entry.is_unchanged());
        deltas
    }
}

impl Repository {
    pub(crate) fn index_deltas(&self, change: &Change) -> Result<IndexDiff> {
        let Delta { before, after } = &change.head;
        Ok(change.index_deltas(self.diff_trees(before.commit.as_deref(), after.commit.as_deref())?))
    }

    pub fn staged(&self, head: Option<&str>) -> Result<BTreeMap<RelPath, Staged>> {
        let tree = self.or_empty_tree(head)?;
        let ask = |option| self.diff("diff-index", &["--cached", option, &tree]).bytes();
        let listed = ask("--ita-visible-in-index")?;
        let found: Vec<_> = take_records(&mut &listed[..]).collect();
        // An intent to add looks like an empty file, until git is told to hide it.
        let is_empty = |it: &Object| EMPTY_BLOBS.contains(&it.id.as_str());
        let mut real = BTreeSet::new();
        if found.iter().any(|(_, it)| it.object.after.as_ref().is_some_and(is_empty)) {
            let shown = &mut &ask("--ita-invisible-in-index")?[..];
            real.extend(
                take_records(shown).filter_map(|(path, it)| it.object.after.and(Some(path))),
            );
        }
        let mut unmerged = match found.iter().any(|(_, it)| it.status == 'U') {
            true => self.unmerged()?,
            false => BTreeMap::new(),
        };
        let mut staged = BTreeMap::new();
        for (path, it) in found {
            let index = match (unmerged.remove(&path), it.object.after) {
                (Some(sides), _) => IndexEntry::Unmerged(sides.into()),
                (_, Some(new)) if is_empty(&new) && !real.contains(&path) => {
                    IndexEntry::IntentToAdd(new.mode)
                }
                (_, object) => object.into(),
            };
            staged.entry(path).or_insert(Staged { head: it.object.before, index });
        }
        Ok(staged)
    }

    fn unmerged(&self) -> Result<BTreeMap<RelPath, [Option<Object>; 3]>> {
        let mut all = BTreeMap::<_, [Option<Object>; 3]>::new();
        let listed = self.git(&["ls-files", "--unmerged", "-z"]).bytes()?;
        for (path, [mode, id, stage]) in crate::repository::records(&listed) {
            if let Some(at) = ["1", "2", "3"].iter().position(|it| *it == stage) {
                all.entry(path).or_default()[at] = Object::parse(mode, id);
            }
        }
        Ok(all)
    }

    /// Sets these entries, which keep their flags. It writes no working file.
    pub(crate) fn set_entries(&self, entries: &BTreeMap<RelPath, IndexEntry>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let own = self.without_filters()?;
        let flagged = own.flagged(entries)?;
        // Only a removal clears the sides of a conflict, and makes room for a folder.
        let additions = entries.iter().flat_map(|(path, entry)| {
            entry.stages().into_iter().map(move |(stage, object)| (path, stage, object))
        });
        own.update_index(entries.keys(), additions, own.or_empty_tree(None)?.len())?;
        own.add_intents(entries)?;
        for (flag, paths) in flagged.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            own.git(&["update-index", flag, "-z", "--stdin"])
                .input(nul_separated(paths))
                .bytes()?;
        }
        // Without their stat data, the entries would pass for modified with git's low-level commands.
        let _ = own
            .git(&["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"])
            .run();
        Ok(())
    }

    /// Removes entries, and then adds others, each at its stage.
    pub(crate) fn update_index<'a>(
        &self,
        removals: impl Iterator<Item = &'a RelPath>,
        additions: impl Iterator<Item = (&'a RelPath, usize, &'a Object)>,
        id_length: usize,
    ) -> Result<()> {
        let removals = removals.map(|path| (format!("0 {}", "0".repeat(id_length)), path));
        let additions =
            additions.map(|(path, stage, it)| (format!("{:o} {} {stage}", it.mode, it.id), path));
        let line = |(words, path): (String, &RelPath)| {
            [words.as_bytes(), b"\t", path.as_bytes(), b"\0"].concat()
        };
        let input: Vec<_> = removals.chain(additions).flat_map(line).collect();
        self.git(&["update-index", "-z", "--index-info"]).input(input).bytes().map(drop)
    }

    /// The flags that these entries must get: those that they have, and what a sparse checkout gives a new one.
    fn flagged<'a>(
        &self,
        entries: &'a BTreeMap<RelPath, IndexEntry>,
    ) -> Result<[(&'static str, Vec<&'a RelPath>); 2]> {
        let listed = self.git(&["ls-files", "-v", "-z"]).bytes()?;
        let tags: BTreeMap<_, _> =
            fields(&listed).filter_map(|it| Some((it.get(2..)?, *it.first()?))).collect();
        let sparse = match self.settings()?.flag("core.sparsecheckout", false) {
            true => fs::read(self.git_path("info/sparse-checkout")?).ok(),
            false => None,
        };
        let sparse = sparse.as_deref().map(Patterns::parse);
        let is_left_out = |path: &RelPath| {
            let Some(patterns) = &sparse else { return false };
            let own = patterns.verdict(path.as_bytes(), false, false);
            let above =
                || path.ancestors().find_map(|it| patterns.verdict(it.as_bytes(), true, false));
            own.or_else(above) != Some(true) && self.on_disk(path).symlink_metadata().is_err()
        };
        let (mut skipped, mut assumed) = (Vec::new(), Vec::new());
        for (path, _) in entries.iter().filter(|(_, entry)| matches!(entry, IndexEntry::Present(_)))
        {
            let tag = tags.get(path.as_bytes());
            if tag.map_or_else(|| is_left_out(path), |tag| tag.eq_ignore_ascii_case(&b'S')) {
                skipped.push(path);
            }
            assumed.extend(tag.is_some_and(u8::is_ascii_lowercase).then_some(path));
        }
        Ok([("--skip-worktree", skipped), ("--assume-unchanged", assumed)])
    }

    /// Only `git add` records an intent, and it wants to see a file. It is shown stand-ins in another folder.
    fn add_intents(&self, entries: &BTreeMap<RelPath, IndexEntry>) -> Result<()> {
        let modes = entries.iter().filter_map(|(path, entry)| match entry {
            IndexEntry::IntentToAdd(mode) => Some((path, *mode)),
            _ => None,
        });
        let modes: BTreeMap<_, _> = modes.collect();
        if modes.is_empty() {
            return Ok(());
        }
        let folder = tempfile::tempdir()?;
        let stand_ins = self.at(folder.path());
        for (path, mode) in &modes {
            fs::create_dir_all(stand_ins.on_disk(&path.parent()))?;
            let file = stand_ins.on_disk(path);
            if *mode == Object::LINK {
                std::os::unix::fs::symlink("nowhere", file)?;
            } else {
                fs::write(&file, "")?;
                fs::set_permissions(file, Permissions::from_mode(mode & 0o777))?;
            }
        }
        let add = ["--literal-pathspecs", "add", "--intent-to-add", "--force", "--sparse"];
        let from_stdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        let git = stand_ins.git(&[&add[..], &from_stdin].concat());
        let git = git.env("GIT_DIR", self.git_folder()?);
        git.input(nul_separated(modes.into_keys())).bytes().map(drop)
    }
}

/// As git reads them with `-z --stdin`.
pub(crate) fn nul_separated<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path.as_bytes(), b"\0"].concat()).collect()
}
