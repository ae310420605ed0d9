//! Compares a worktree's branch with the baseline, to find what it holds that the user has not accepted.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use belay_git::{Listing, Object, Repository, Settings};
use belay_ids::StepId;
use belay_review::{
    ContentId, Entry, FileState, History, Hunk, Lines, Origin, RelPath, Span, Texts, Unreadable,
};
use belay_store::{SessionRow, Store};

use super::lines::{Versions, added_lines};
use super::past::{before_meetings, merge_base};
use crate::fault::Result;
use crate::git::filters::clean;
use crate::git::forms::{Form, Forms, plain_mode};

/// How many names one git process is given.
const BATCH: usize = 200;

/// By path from the top of the checkout.
pub type Objections = BTreeMap<RelPath, Reason>;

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

/// The commits that a comparison goes by.
pub struct Sides {
    pub work: String,
    /// The target's.
    pub tip: String,
    /// Where the two last met.
    pub base: String,
    /// Where they met when the worktree was made.
    fork: String,
    pub(super) start: String,
}

impl Sides {
    pub fn new(
        repository: &Repository,
        work: String,
        tip: String,
        start: Option<&str>,
    ) -> Result<Self> {
        let base = merge_base(repository, &tip, &work)?.unwrap_or_else(|| tip.clone());
        let start = start.map(|it| repository.resolve(it)).transpose()?.flatten();
        let start = start.unwrap_or_else(|| base.clone());
        let fork = merge_base(repository, &start, &base)?.unwrap_or_else(|| base.clone());
        Ok(Self { work, tip, base, fork, start })
    }
}

/// The workspace has just been snapshotted, and the caller has a hold on the store.
pub fn objections(
    store: &Store,
    session: &SessionRow,
    (repository, settings): (&Repository, &Settings),
    sides: &Sides,
) -> Result<Objections> {
    // What the target has too does not land, however the branch came by it.
    let names = &repository.differences(&sides.base, &sides.work)?
        & &repository.differences(&sides.tip, &sides.work)?;
    if names.is_empty() {
        return Ok(Objections::new());
    }
    let inside = session.folder.strip_prefix(&repository.top).unwrap_or(&session.folder);
    let prefix = RelPath::new(inside.as_os_str().as_encoded_bytes()).unwrap_or_default();
    let (names, elsewhere): (BTreeSet<_>, BTreeSet<_>) =
        names.into_iter().partition(|name| name.is_within(&prefix));
    let mut found = Objections::new();
    if !elsewhere.is_empty() {
        let changed = &elsewhere & &repository.differences(&sides.start, &sides.work)?;
        found.extend(changed.into_iter().map(|name| (name, Reason::Elsewhere)));
    }
    let listing = |commit: &str| repository.tree_around(Some(commit), &names);
    let mut earlier = Vec::new();
    if sides.base != sides.fork {
        for [own, met] in before_meetings(repository, sides)? {
            earlier.push([listing(&own)?, listing(&met)?]);
        }
    }
    let files = store.files(session.workspace)?.into_iter();
    let mut judge = Judge {
        store,
        session,
        repository,
        forms: Forms::new(repository, settings, &names)?,
        trees: [listing(&sides.work)?, listing(&sides.base)?, listing(&sides.fork)?],
        earlier,
        states: files.map(|(path, state, _)| (prefix.join(path.as_bytes()), state)).collect(),
        prefix,
        as_on_disk: BTreeSet::new(),
    };
    judge.as_on_disk = judge.filtered_as_on_disk(&names);
    let mut dropped = BTreeMap::new();
    for name in &names {
        match judge.file(name)? {
            Verdict::Stops(reason) => _ = found.insert(name.clone(), reason),
            Verdict::Drops(lines) if !lines.is_empty() => _ = dropped.insert(name, lines),
            _ => {}
        }
    }
    // The target's lines follow a file that the branch has renamed, or a block that it has moved.
    for name in &names {
        if !dropped.is_empty() {
            let [branch, base] = judge.changed_text(name)?;
            let added = added_lines(&base, &branch);
            dropped.retain(|_, lines| !lines.iter().all(|line| added.contains(line.as_slice())));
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

struct Judge<'a> {
    store: &'a Store,
    session: &'a SessionRow,
    repository: &'a Repository,
    forms: Forms,
    /// The branch's, the base's and the fork's.
    trees: [Listing; 3],
    /// Those of `before_meetings`.
    earlier: Vec<[Listing; 2]>,
    /// By name from the top of the checkout, like the trees.
    states: BTreeMap<RelPath, FileState>,
    prefix: RelPath,
    /// The files, with nothing to review, whose bytes git would store just as the branch has them.
    as_on_disk: BTreeSet<RelPath>,
}

impl Judge<'_> {
    /// A few git processes serve all the files that a filter changes, and those of which Belay has no copy.
    fn filtered_as_on_disk(&self, names: &BTreeSet<RelPath>) -> BTreeSet<RelPath> {
        let is_asked = |name: &&RelPath| {
            self.states.get(*name).is_some_and(|state| {
                let is_listed = state.disk.uncaptured().is_some_and(|it| it.reason.is_for_size());
                let is_filtered = state.disk.file().is_some() && self.forms.filter(name).is_some();
                (is_listed || is_filtered) && state.hunks.iter().all(is_users)
            })
        };
        let asked: Vec<_> = names.iter().filter(is_asked).collect();
        let hash = |batch: &[&RelPath]| {
            let git = self.repository.git(&["hash-object", "--"]);
            let said =
                batch.iter().fold(git, |git, name| git.arg(self.repository.on_disk(name))).text();
            // After a failure, each of these is judged by itself.
            let mut ids: Vec<_> = said.unwrap_or_default().lines().map(String::from).collect();
            ids.resize(batch.len(), String::new());
            ids
        };
        let ids: Vec<_> = asked.chunks(BATCH).flat_map(hash).collect();
        let is_same = |(name, id): &(&RelPath, String)| {
            self.trees[0].get(name).is_some_and(|it| it.id == *id)
        };
        asked.into_iter().zip(ids).filter(is_same).map(|(name, _)| name.clone()).collect()
    }

    /// The branch's and the base's, as git stores them.
    fn changed_text(&self, name: &RelPath) -> Result<[Lines; 2]> {
        let contents = Contents(self.store);
        let texts = &Texts::new(&contents);
        let [branch, base] =
            [0, 1].map(|at| self.trees[at].get(name).filter(|it| it.mode != Object::SUBMODULE));
        let form = self.forms.of(name, &self.forms.stored(branch, texts)?, texts)?.for_objects();
        let lines =
            |object| as_lines(&form.entry(&self.forms.stored(object, texts)?, texts)?, texts);
        Ok([lines(branch)?, lines(base)?])
    }

    fn file(&self, name: &RelPath) -> Result<Verdict> {
        let objects @ [branch, base, fork] = self.trees.each_ref().map(|tree| tree.get(name));
        let is_link =
            |object: Option<&Object>| object.is_some_and(|it| it.mode == Object::SUBMODULE);
        if is_link(branch) || (branch.is_none() && is_link(base)) {
            return Ok(self.submodule(name, branch)?.map_or(Verdict::Passes, Verdict::Stops));
        }
        let (contents, absent) = (Contents(self.store), FileState::default());
        let (texts, state) = (&Texts::new(&contents), self.states.get(name).unwrap_or(&absent));
        let stored = self.forms.stored(branch, texts)?;
        let form = self.forms.of(name, &stored, texts)?;
        let baseline = match (&stored, self.as_on_disk.contains(name)) {
            (Entry::File(file), true) => {
                let mode = state.disk.file().map_or(file.mode, |it| plain_mode(it.mode));
                let entry = Entry::File(file.with_permissions((mode, Default::default())));
                form.entry(&entry, texts)?
            }
            _ => self.in_form(name, form, &with_users_edits(state, texts)?, texts)?,
        };
        let in_form = |entry: &Entry| form.for_objects().entry(entry, texts);
        if base == fork && baseline == in_form(&stored)? {
            return Ok(Verdict::Passes);
        }
        let lines = |object| as_lines(&in_form(&self.forms.stored(object, texts)?)?, texts);
        let [branch, base, fork] = objects.map(lines);
        let mut versions = Versions {
            branch: branch?,
            base: base?,
            fork: fork?,
            baseline: as_lines(&baseline, texts)?,
        };
        if versions.has_unaccepted_lines() && state.hunks.iter().any(is_users) {
            // The user may have edited accepted lines, and not committed that.
            versions.baseline = as_lines(&self.in_form(name, form, &state.base, texts)?, texts)?;
        }
        if versions.has_unaccepted_lines() {
            let is_pending = !state.hunks.iter().all(is_users);
            return Ok(Verdict::Stops(if is_pending { Reason::Pending } else { Reason::Reverted }));
        }
        let mut dropped = versions.dropped_base_lines(&versions.fork, &versions.fork);
        // A conflict that was settled for the branch's own side leaves no change to review.
        for [own, met] in &self.earlier {
            let [own, met] = [own, met].map(|tree| tree.get(name));
            if met != objects[1] && !is_link(own) && !is_link(met) {
                dropped.extend(versions.dropped_base_lines(&lines(met)?, &lines(own)?));
            }
        }
        // The user has seen such a line go only if the baseline once had it.
        let mut dropped: HashSet<_> = dropped.into_iter().map(<[u8]>::to_vec).collect();
        if !dropped.is_empty() {
            let path = name.moved(&self.prefix, &RelPath::default());
            let mut seen = HashSet::new();
            for (_, change) in
                self.store.path_entries(self.session.workspace, &path, StepId::ZERO)?
            {
                let earlier = &change.before.base;
                // An expired version shows nothing.
                if seen.insert(earlier.clone())
                    && let Ok(entry) = self.in_form(name, form, earlier, texts)
                    && let Ok(lines) = as_lines(&entry, texts)
                {
                    lines.each(&lines.all()).for_each(|line| _ = dropped.remove(line));
                }
            }
        }
        Ok(Verdict::Drops(dropped))
    }

    /// As git would store it.
    fn in_form(&self, name: &RelPath, form: Form, entry: &Entry, texts: &Texts) -> Result<Entry> {
        let entry = form.entry(entry, texts)?;
        let Some(file) = entry.file().filter(|_| form.filter.is_some()) else { return Ok(entry) };
        let id = clean(self.repository, name, &texts.bytes(file)?)?;
        self.forms.stored(Some(&Object { mode: 0o100_000 | file.mode, id }), texts)
    }

    /// The baseline has a submodule's files, and not its commit. So that has to be checked out, with nothing to review.
    fn submodule(&self, name: &RelPath, link: Option<&Object>) -> Result<Option<Reason>> {
        let mut inside = name.below(&self.states);
        if inside.any(|(path, state)| !path.is_in_git() && !state.hunks.iter().all(is_users)) {
            return Ok(Some(Reason::Pending));
        }
        let folder = self.repository.on_disk(name);
        let head =
            folder.join(".git").exists().then(|| Repository::at_top(&folder).resolve("HEAD"));
        let is_same = head.and_then(|it| it.ok()?) == link.map(|it| it.id.clone());
        Ok((!is_same).then_some(Reason::Reverted))
    }
}

/// Whether the user made it with no turn open. Their own edits need no review.
fn is_users(hunk: &Hunk) -> bool {
    hunk.is_outside() && !hunk.origins.contains(&Origin::Concurrent)
}

fn with_users_edits(state: &FileState, texts: &Texts) -> Result<Entry> {
    if state.hunks.iter().all(is_users) {
        return Ok(state.disk.clone());
    }
    let (Some(base), Some(disk)) = (state.base.file(), state.disk.file()) else {
        return Ok(state.base.clone());
    };
    let users = || state.hunks.iter().filter(|hunk| is_users(hunk));
    let mode = if users().any(|hunk| hunk.span == Span::Mode) { disk.mode } else { base.mode };
    if users().all(|hunk| hunk.edit().is_none()) {
        let file = if users().any(|hunk| hunk.span == Span::Whole) { disk } else { base };
        return Ok(Entry::File(file.with_permissions((mode, file.attributes))));
    }
    let (old, new) = (texts.lines(base)?, texts.lines(disk)?);
    let (mut bytes, mut next) = (Vec::new(), 0);
    for edit in users().filter_map(Hunk::edit) {
        bytes.extend([old.slice(&(next..edit.old.start)), new.slice(&edit.new)].concat());
        next = edit.old.end;
    }
    bytes.extend(old.slice(&(next..old.all().end)));
    Ok(Entry::File(texts.make(bytes, mode)))
}

/// Its kind and mode become lines of their own, and so does all of a binary file. No text has a line with a NUL.
fn as_lines(entry: &Entry, texts: &Texts) -> Result<Lines> {
    let mark = |what: &str| format!("\0{what}\n").into_bytes();
    Ok(Lines::new(match entry {
        Entry::File(file) => {
            let mode = if file.mode & 0o100 == 0 { Vec::new() } else { mark("executable") };
            let content = match file.text {
                Some(_) => texts.bytes(file)?.to_vec(),
                None => mark(&hex::encode(file.content.0)),
            };
            [mark("file"), mode, content].concat()
        }
        Entry::Link(target) => mark(&format!("link {}", hex::encode(target))),
        _ => Vec::new(),
    }))
}

struct Contents<'a>(&'a Store);

impl History for Contents<'_> {
    fn content(&self, id: ContentId) -> belay_review::Result<Vec<u8>> {
        self.0.content(id).map_err(|cause| Unreadable(cause.into()))
    }
}
