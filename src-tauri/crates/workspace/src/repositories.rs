//! Keeps up with the refs and staging of the workspace's repository and nested ones, as git reports them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_git::{Change, Layout, Repository};
use belay_review::{Entry, GIT, RelPath, has_turn};
use belay_store::{Committed, RepositoryUpdate};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::scan::Findings;
use crate::{Error, Result, State, Workspace, on_disk};

/// How long a snapshot waits for git to unlock its index. A lock may be left over from a crash.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// One repository, as of the latest step.
#[derive(Default)]
pub(crate) struct KnownRepository {
    /// Absent while git cannot read it.
    pub state: Option<belay_git::State>,
    reading: Option<Reading>,
    /// The fingerprint at which the live view last found that no ref had moved.
    checked: Option<u64>,
}

/// Where a state came from, and what tells that it still holds.
#[derive(Clone)]
struct Reading {
    repository: Repository,
    layout: Layout,
    fingerprint: u64,
}

/// What git has done since the latest step.
#[derive(Default)]
pub(crate) struct GitObservation {
    pub updates: Vec<RepositoryUpdate>,
    /// The paths that a git command wrote, and the folders above them.
    pub rewritten: BTreeSet<RelPath>,
    pub incoming: belay_git::Incoming,
    /// The `.git` folders that git can no longer read, or that have lost objects.
    pub damaged: BTreeSet<RelPath>,
    observed: Vec<Observed>,
}

struct Observed {
    path: RelPath,
    now: KnownRepository,
    change: Option<Change>,
}

impl KnownRepository {
    fn is_current(&self) -> bool {
        self.reading.as_ref().is_some_and(|it| it.layout.fingerprint() == it.fingerprint)
    }
}

impl State {
    pub(crate) fn branch(&self) -> Option<String> {
        self.repositories.get(&RelPath::default())?.state.as_ref()?.branch()
    }

    fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.repositories.values().filter_map(|known| known.reading.as_ref())
    }

    pub(crate) fn git_fingerprints(&self) -> Vec<u64> {
        self.readings().map(|it| it.layout.fingerprint()).collect()
    }

    pub(crate) fn may_git_have_changed(&self) -> bool {
        self.readings().any(|it| it.layout.fingerprint() != it.fingerprint)
    }

    /// Waits a little for a git command that is rewriting files, so that one snapshot has all of its work. Returns
    /// whether git has been at work.
    pub(crate) fn wait_for_git(&self) -> bool {
        let (has_changed, deadline) = (self.may_git_have_changed(), Instant::now() + LOCK_PATIENCE);
        while has_changed
            && self.readings().any(|it| it.layout.is_index_locked())
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        has_changed
    }

    /// Whether more has changed than the index, which every `git status` may rewrite.
    pub(crate) fn have_refs_moved(&mut self) -> bool {
        self.repositories.values_mut().any(|KnownRepository { state, reading, checked }| {
            let (Some(then), Some(reading)) = (&*state, &*reading) else { return state.is_some() };
            let fingerprint = reading.layout.fingerprint();
            if fingerprint == reading.fingerprint || *checked == Some(fingerprint) {
                return false;
            }
            *checked = Some(fingerprint);
            let is_same = |now: belay_git::State| {
                (&now.head, &now.refs, &now.stash) == (&then.head, &then.refs, &then.stash)
            };
            !reading.repository.state().is_ok_and(is_same)
        })
    }
}

impl Workspace {
    pub(crate) fn load_repositories(&self, state: &mut State) -> Result<()> {
        for (path, bytes) in self.store.repositories(self.id)? {
            state.repositories.entry(path).or_default().state = Some(decode(&bytes)?);
        }
        self.find_git_losses(state)
    }

    /// Takes every repository as it is now, with no step to account for it.
    pub(crate) fn reread_repositories(&self, state: &mut State) -> Result<()> {
        let observation = self.observe_git(state, &Findings::default(), false)?;
        self.store.set_repositories(self.id, &observation.updates)?;
        state.repositories.extend(observation.observed.into_iter().map(|it| (it.path, it.now)));
        Ok(())
    }

    /// The checkout that is at `path` or, for the root, around it.
    pub(crate) fn repository(&self, path: &RelPath) -> Option<Repository> {
        let location = on_disk(&self.root, path);
        belay_git::find_top(&location)
            .filter(|top| path.is_root() || *top == location)
            .map(Repository::internal)
    }

    pub(crate) fn observe_git(
        &self,
        state: &State,
        findings: &Findings,
        with_changes: bool,
    ) -> Result<GitObservation> {
        let new =
            findings.found.keys().filter(|path| path.name() == GIT && path.git_folder().is_none());
        let paths = state.repositories.keys().cloned().chain(new.map(RelPath::parent));
        let paths: BTreeSet<_> = paths.chain([RelPath::default()]).collect();
        let has_lost_objects =
            |path: &RelPath| may_have_lost_objects(state, findings, &path.join(GIT));
        let is_due = |path: &RelPath| {
            !state.repositories.get(path).is_some_and(KnownRepository::is_current)
                || has_lost_objects(path)
        };
        let due: Vec<_> = paths.into_iter().filter(is_due).collect();
        let observe = |path: &RelPath| {
            let (now, folder) = (self.read_repository(path)?, path.join(GIT));
            let then = state.repositories.get(path).and_then(|known| known.state.as_ref());
            let (Some(then), Some((reading, found))) =
                (then, now.reading.as_ref().zip(now.state.as_ref()))
            else {
                return Ok((then.is_some(), Observed { path: path.clone(), now, change: None }));
            };
            let is_damaged = has_lost_objects(path)
                && answer(reading.repository.is_incomplete())? != Some(false);
            let change =
                match with_changes && then != found && !state.is_replaced(&folder, findings) {
                    true => answer(reading.repository.change(then, found))?
                        .filter(|change| !change.is_empty()),
                    false => None,
                };
            Ok((is_damaged, Observed { path: path.clone(), now, change }))
        };
        let observed: Vec<_> = match &due[..] {
            [] | [_] => due.iter().map(observe).collect::<Result<_>>(),
            _ => crate::pool::on_own_threads(|| due.par_iter().map(observe).collect()),
        }?;

        let mut observation = GitObservation::default();
        for (is_damaged, observed) in observed {
            let Observed { path, now, change } = &observed;
            observation.damaged.extend(is_damaged.then(|| path.join(GIT)));
            if state.repositories.get(path).and_then(|known| known.state.as_ref())
                != now.state.as_ref()
            {
                let state = now.state.as_ref().map(encode).transpose()?;
                let change = change.as_ref().map(encode).transpose()?;
                observation.updates.push(RepositoryUpdate { path: path.clone(), state, change });
            }
            if let Some((change, reading)) = change.as_ref().zip(now.reading.as_ref()) {
                let inside = |path| self.inside(&reading.repository.on_disk(path));
                for file in change.rewritten.iter().filter_map(inside) {
                    observation.rewritten.extend(file.with_ancestors());
                }
                for (path, texts) in &change.incoming {
                    observation.incoming.extend(inside(path).map(|path| (path, texts.clone())));
                }
            }
            observation.observed.push(observed);
        }
        Ok(observation)
    }

    fn read_repository(&self, path: &RelPath) -> Result<KnownRepository> {
        let Some(repository) = self.repository(path) else { return Ok(KnownRepository::default()) };
        let Some(layout) = answer(repository.layout())? else {
            return Ok(KnownRepository::default());
        };
        let outside =
            layout.folders_to_watch().into_iter().filter(|it| !it.starts_with(&self.root));
        outside.for_each(|folder: PathBuf| self.watcher.watch_outside(&folder));
        let fingerprint = layout.fingerprint();
        let state = answer(repository.state())?;
        let reading = Some(Reading { repository, layout, fingerprint });
        Ok(KnownRepository { state, reading, checked: None })
    }

    fn inside(&self, location: &Path) -> Option<RelPath> {
        RelPath::new(location.strip_prefix(&self.root).ok()?.as_os_str().as_encoded_bytes())
    }

    /// Takes in what git was seen to do, once its step has been stored.
    pub(crate) fn note_git(&self, state: &mut State, observation: GitObservation) -> Result<()> {
        let (mut has_loss, mut committed) = (false, BTreeMap::new());
        for Observed { path, now, change } in observation.observed {
            if let Some((change, reading)) = change.zip(now.reading.as_ref()) {
                has_loss |= change.events.iter().any(|event| event.is_loss);
                committed.extend(self.committed_by(state, &reading.repository, &change)?);
            }
            match now.reading.is_some() || on_disk(&self.root, &path.join(GIT)).exists() {
                true => state.repositories.insert(path, now),
                false => state.repositories.remove(&path),
            };
        }
        if !committed.is_empty() {
            let pending = state.ledger.pending();
            state.notes.committed.retain(|path, it| {
                pending.get(path).is_some_and(|state| state.disk.content() == it.content)
            });
            state.notes.committed.extend(committed);
            self.store.set_notes(self.id, &state.notes)?;
        }
        if has_loss { self.find_git_losses(state) } else { Ok(()) }
    }

    /// The pending files that new commits took just as they are.
    fn committed_by(
        &self,
        state: &State,
        repository: &Repository,
        change: &Change,
    ) -> Result<Vec<(RelPath, Committed)>> {
        let pending = state.ledger.pending();
        if change.commits.is_empty() || pending.is_empty() {
            return Ok(Vec::new());
        }
        let here = |name: &RelPath| pending.get_key_value(&self.inside(&repository.on_disk(name))?);
        let taken = repository.changed_by(&change.commits).and_then(|names| {
            repository.same_as_head(names.into_iter().filter(|name| here(name).is_some()))
        });
        let by_agent = has_turn(&state.origins());
        let taken = answer(taken)?.unwrap_or_default();
        let taken = taken
            .iter()
            .filter_map(here)
            .filter(|(_, it)| it.disk.file().is_some() || !it.disk.exists());
        Ok(taken
            .map(|(path, it)| (path.clone(), Committed { content: it.disk.content(), by_agent }))
            .collect())
    }
}

/// Git changes no object in place, and drops none that is in use without writing a new pack.
fn may_have_lost_objects(state: &State, findings: &Findings, git_folder: &RelPath) -> bool {
    let objects = git_folder.join(b"objects");
    let is_object =
        |path: &RelPath| path.name().ends_with(b".pack") || path.parent().name().len() == 2;
    let (mut has_lost, mut has_packed) = (false, false);
    for (path, found) in objects.below(&findings.found).filter(|(path, _)| is_object(path)) {
        match state.ledger.disk().get(path) {
            None => has_packed |= path.name().ends_with(b".pack"),
            Some(Entry::File(was)) => has_lost |= found.entry.content() != Some(was.content),
            Some(_) => has_lost |= !found.entry.exists(),
        }
    }
    has_lost && !has_packed
}

/// Nothing where git is missing, or refuses. A transient error fails the snapshot.
pub(crate) fn answer<T>(outcome: belay_git::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(cause) if cause.is_transient() => Err(Error::Git(cause)),
        outcome => Ok(outcome.ok()),
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(value).map_err(|cause| belay_store::Error::Other(cause.into()))?)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(postcard::from_bytes(bytes)
        .map_err(|cause| belay_store::Error::Damaged(cause.to_string()))?)
}
