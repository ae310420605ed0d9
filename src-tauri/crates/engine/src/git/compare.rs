//! Compares a worktree's branch with the baseline, to find what it holds that the user has not accepted.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use belay_git::{CommitBuilder, Converter, Converters, Form, MergeSides, Object, Repository, Tree};
use belay_ids::StepId;
use belay_review::{
    BranchFile, Entry, FileState, Lines, Pending, RelPath, Texts, added_lines, comparable_lines,
};
use belay_store::{SessionRow, Store};

use super::contents::Contents;
use crate::failure::Result;

/// By path from the top of the checkout.
pub type MergeBlockers = BTreeMap<RelPath, Reason>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    Pending,
    Reverted,
    DropsTargetsWork,
    Withdrawn,
    Elsewhere,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::Pending => "has lines that you have not reviewed",
            Self::Reverted => "has lines that were reverted, or never shown",
            Self::DropsTargetsWork => "takes back work that was merged from the base",
            Self::Withdrawn => "brings back work that has been taken out of the base",
            Self::Elsewhere => "lies outside the session's folder, so it was never shown",
        }
    }
}

/// The workspace has just been snapshotted, and the caller has a hold on the store.
pub fn blockers(
    store: &Store,
    session: &SessionRow,
    pending: &Pending,
    builder: &CommitBuilder,
    sides: &MergeSides,
) -> Result<MergeBlockers> {
    let repository = &builder.dry_run;
    let changed_since = |commit| repository.differing_paths(commit, &sides.work);
    // What the target has too does not land, however the branch came by it.
    let names = &changed_since(&sides.base)? & &changed_since(&sides.tip)?;
    let (prefix, mut found) = (repository.prefix(&session.folder), MergeBlockers::new());
    let (names, elsewhere): (BTreeSet<_>, BTreeSet<_>) =
        names.into_iter().partition(|name| name.is_within(&prefix));
    if !elsewhere.is_empty() {
        let changed = &elsewhere & &changed_since(&sides.start)?;
        found.extend(changed.into_iter().map(|name| (name, Reason::Elsewhere)));
    }
    if names.is_empty() {
        return Ok(found);
    }
    let tree = |commit: &str| repository.tree_around(Some(commit), &names);
    let mut updates = Vec::new();
    if sides.base != sides.fork {
        for [own, met] in repository.before_updates(sides)? {
            updates.push([tree(&own)?, tree(&met)?]);
        }
    }
    let trees = [tree(&sides.work)?, tree(&sides.base)?, tree(&sides.fork)?];
    let converters = Converters::new(builder, &names)?;
    let mut files = Vec::new();
    for name in &names {
        let path = name.moved(&prefix, &RelPath::default());
        let state = store.file_state(session.workspace, &path)?;
        files.push(File { name, path, state, is_as_on_disk: false });
    }
    let comparison = Comparison { store, session, pending, repository, converters, trees, updates };
    comparison.mark_as_on_disk(&mut files);
    let mut dropped = BTreeMap::new();
    for file in &files {
        match comparison.verdict(file)? {
            Verdict::Stops(reason) => _ = found.insert(file.name.clone(), reason),
            Verdict::Drops(lines) if !lines.is_empty() => _ = dropped.insert(file.name, lines),
            _ => {}
        }
    }
    // The target's lines follow a file that the branch has renamed, or a block that it has moved.
    for file in &files {
        if !dropped.is_empty() {
            let added = comparison.added_lines(file)?;
            dropped.retain(|_, lines| !lines.is_subset(&added));
        }
    }
    found.extend(dropped.into_keys().map(|name| (name.clone(), Reason::DropsTargetsWork)));
    Ok(found)
}

enum Verdict {
    Passes,
    Stops(Reason),
    /// The target's lines that the file lacks, and that the user has not seen go.
    Drops(HashSet<Vec<u8>>),
}

struct Comparison<'a> {
    store: &'a Store,
    session: &'a SessionRow,
    pending: &'a Pending,
    repository: &'a Repository,
    converters: Converters,
    /// The branch's, the base's and the fork's.
    trees: [Tree; 3],
    /// Those of [`Repository::before_updates`].
    updates: Vec<[Tree; 2]>,
}

struct File<'a> {
    /// From the top of the checkout, like the trees.
    name: &'a RelPath,
    /// In the workspace.
    path: RelPath,
    state: FileState,
    /// Whether it has nothing to review, and git would store its bytes just as the branch has them.
    is_as_on_disk: bool,
}

impl Comparison<'_> {
    /// One git process serves all the files that a filter changes, and those of which Belay has no copy.
    fn mark_as_on_disk(&self, files: &mut [File]) {
        let is_asked = |File { name, state, .. }: &&mut File| {
            let is_listed = state.disk.uncaptured().is_some_and(|it| it.reason.is_for_size());
            let is_filtered = state.disk.file().is_some() && self.converters.filter(name).is_some();
            (is_listed || is_filtered) && !state.needs_review()
        };
        let asked: Vec<_> = files.iter_mut().filter(is_asked).collect();
        // After a failure, each of these is judged by itself.
        let ids = self.repository.hash_files(&[], asked.iter().map(|file| file.name.as_bytes()));
        for (file, id) in asked.into_iter().zip(ids.unwrap_or_default()) {
            file.is_as_on_disk = self.objects(file)[0].is_some_and(|it| it.id == id);
        }
    }

    fn objects(&self, file: &File) -> [Option<&Object>; 3] {
        self.trees.each_ref().map(|tree| tree.get(file.name))
    }

    fn verdict(&self, file: &File) -> Result<Verdict> {
        let [branch, base, fork] = self.objects(file);
        if branch.or(base).is_some_and(Object::is_submodule) {
            return Ok(self.submodule(file, branch).map_or(Verdict::Passes, Verdict::Stops));
        }
        let contents = Contents::new(self.store);
        let texts = Texts::new(&contents);
        let stored = self.converters.of(file.name, branch, Form::Stored, &texts)?;
        let baseline = self.baseline(file, &stored)?;
        if base == fork && baseline == stored.object(branch)? {
            return Ok(Verdict::Passes);
        }
        // A filter may hide the lines, as Git LFS does, or add some on checkout. So either form can clear a file.
        if stored.rules.has_driver
            && (base != fork || baseline != stored.object(base)?)
            && let Some(checked_out) = self.checked_out(file, &texts)
            && let Ok(verdict @ Verdict::Drops(_)) = self.by_lines(file, &checked_out)
        {
            return Ok(verdict);
        }
        self.by_lines(file, &stored)
    }

    /// Only for a file that has been a text, and whose checkout shows all that the branch holds.
    fn checked_out<'a>(&'a self, file: &'a File, texts: &'a Texts) -> Option<Converter<'a>> {
        let earlier = self.earlier_baselines(file).ok()?;
        earlier.iter().chain([&file.state.base, &file.state.disk]).find_map(Entry::text)?;
        let converter =
            self.converters.of(file.name, self.objects(file)[0], Form::CheckedOut, texts);
        converter.ok().filter(|it| it.round_trips().unwrap_or(false))
    }

    /// With the user's own edits.
    fn baseline(&self, file: &File, converter: &Converter) -> Result<Entry> {
        if file.is_as_on_disk
            && let Entry::File(mut committed) = converter.object(self.objects(file)[0])?
        {
            committed.mode = file.state.disk.file().map_or(committed.mode, |it| converter.mode(it));
            return Ok(Entry::File(committed));
        }
        Ok(converter.entry(&file.state.with_users_edits(&file.path, converter.texts)?)?)
    }

    fn by_lines(&self, file: &File, converter: &Converter) -> Result<Verdict> {
        let (File { name, state, .. }, objects) = (file, self.objects(file));
        let lines = |entry: Entry| comparable_lines(&entry, converter.texts);
        let [branch, base, fork] = objects.map(|object| object_lines(converter, object));
        let baseline = lines(self.baseline(file, converter)?)?;
        let mut versions = BranchFile { branch: branch?, base: base?, fork: fork?, baseline };
        if versions.has_unaccepted_lines() {
            // The user may have edited accepted lines, and not committed that.
            versions.baseline = lines(converter.entry(&state.base)?)?;
        }
        if versions.has_unaccepted_lines() {
            return Ok(Verdict::Stops(if state.needs_review() {
                Reason::Pending
            } else {
                Reason::Reverted
            }));
        }
        let mut dropped = versions.dropped_base_lines(&versions.fork, &versions.fork);
        // A conflict that was resolved for the branch's own side leaves no change to review.
        for trees in &self.updates {
            let [own, met] = trees.each_ref().map(|tree| tree.get(name));
            if met != objects[1] && !own.into_iter().chain(met).any(Object::is_submodule) {
                let [own, met] = [own, met].map(|object| object_lines(converter, object));
                dropped.extend(versions.dropped_base_lines(&met?, &own?));
            }
        }
        // The user has seen such a line go only if the baseline once had it.
        let mut dropped: HashSet<_> = dropped.into_iter().map(<[u8]>::to_vec).collect();
        if !dropped.is_empty() {
            // An expired version shows nothing.
            let readable = |entry: &Entry| lines(converter.entry(entry).ok()?).ok();
            for seen in self.earlier_baselines(file)?.iter().filter_map(readable) {
                seen.each(&seen.all()).for_each(|line| _ = dropped.remove(line));
            }
        }
        Ok(Verdict::Drops(dropped))
    }

    fn earlier_baselines(&self, file: &File) -> Result<HashSet<Entry>> {
        let steps = self.store.path_entries(self.session.workspace, &file.path, StepId::ZERO)?;
        Ok(steps.iter().map(|(_, change)| change.before.base.clone()).collect())
    }

    /// Those that the branch adds to the base's version, in either form.
    fn added_lines(&self, file: &File) -> Result<HashSet<Vec<u8>>> {
        let ([branch, base, _], contents) = (self.objects(file), Contents::new(self.store));
        let texts = Texts::new(&contents);
        let added = |converter: Converter| {
            Result::Ok(added_lines(
                &object_lines(&converter, base)?,
                &object_lines(&converter, branch)?,
            ))
        };
        let stored = self.converters.of(file.name, branch, Form::Stored, &texts)?;
        let checked_out =
            stored.rules.has_driver.then(|| added(self.checked_out(file, &texts)?).ok());
        Ok(added(stored)?.into_iter().chain(checked_out.flatten().unwrap_or_default()).collect())
    }

    /// The baseline has a submodule's files, and not its commit. So that has to be checked out, with nothing to review.
    fn submodule(&self, file: &File, link: Option<&Object>) -> Option<Reason> {
        if file.path.below(self.pending).any(|(path, it)| !path.is_in_git() && it.needs_review()) {
            return Some(Reason::Pending);
        }
        let folder = self.repository.on_disk(file.name);
        let head =
            folder.join(".git").exists().then(|| Repository::internal(&folder).resolve("HEAD"));
        let is_same = head.and_then(|it| it.ok()?) == link.map(|it| it.id.clone());
        (!is_same).then_some(Reason::Reverted)
    }
}

fn object_lines(converter: &Converter, object: Option<&Object>) -> Result<Lines> {
    Ok(comparable_lines(&converter.object(object)?, converter.texts)?)
}
