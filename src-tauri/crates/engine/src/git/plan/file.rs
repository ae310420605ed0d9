//! One path's part in a commit.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use belay_git::{
    Blob, CommitBuilder, Converter, Converters, Form, IndexEntry, NewFile, Object, Tree,
};
use belay_guard::Guard;
use belay_ids::StepId;
use belay_review::{
    CommitSources, Entry, File, FileHistory, HunkId, RelPath, Side, StepKind, StepRecord, Texts,
    Transition, TurnCommit, Unreadable, restage,
};

use super::filtered::FilteredObjects;
use super::scope::{PathHistory, Scope};
use super::turn_git::CommittedFile;
use super::{PlannedFile, Reason};
use crate::failure::{Failure, Result, refused};
use crate::git::contents::Contents;

pub struct Planner<'a> {
    pub scope: &'a Scope<'a>,
    pub builder: &'a CommitBuilder,
    pub guard: Guard,
    pub converters: Converters,
    pub recognised: FilteredObjects,
    pub names: &'a BTreeSet<RelPath>,
    pub tree: &'a Tree,
    /// What HEAD had when the session began.
    pub first_tree: OnceLock<Option<Tree>>,
}

#[derive(Default)]
pub struct Outcome {
    /// Absent if there is nothing to commit.
    pub file: Option<PlannedFile>,
    pub builds_on_others: bool,
    /// Whether the file was removed with others' work in it.
    pub removes_others: bool,
    /// Whether a turn had staged only what has since been reverted.
    pub is_unstaged: bool,
}

/// One path's versions, from the store and from git, in a form in which they can be compared.
struct Versions<'a> {
    planner: &'a Planner<'a>,
    history: &'a PathHistory,
    converter: Converter<'a>,
}

impl Planner<'_> {
    pub fn plan(&self, history: &PathHistory) -> Result<Outcome> {
        let (name, contents) = (&history.name, Contents::new(self.scope.store));
        let texts = Texts::new(&contents);
        let recognise = |id: &str, stored: &File| {
            let unfiltered = || {
                history.versions().filter_map(Entry::file).find(|it| it.content == stored.content)
            };
            self.recognised.get(&(name.clone(), id.into())).or_else(unfiltered).copied()
        };
        let plan = |form| {
            let converter = self.converters.of(name, self.tree.get(name), form, &texts)?;
            Versions { planner: self, history, converter }.plan()
        };
        let outcome = plan(Form::Working(&recognise))?;
        let is_staged =
            outcome.file.as_ref().is_some_and(|it| it.obstacles.contains(&Reason::Staged));
        // What a filter drops would pass for uncommitted work of the user's.
        let has_others = is_staged || outcome.builds_on_others || outcome.removes_others;
        let is_filtered = self.converters.filter(name).is_some();
        if has_others && is_filtered { plan(Form::CheckedOut) } else { Ok(outcome) }
    }
}

impl Versions<'_> {
    fn plan(&self) -> Result<Outcome> {
        let Self { planner: Planner { scope, builder, tree, .. }, history, converter } = self;
        let (PathHistory { path, name, records, .. }, texts) = (history, converter.texts);
        let (object, session) = (tree.get(name), scope.session.id);
        let head = converter.object(object)?;
        let made = FileHistory { path, session, head: &head, records, sources: self, texts }
            .commit_content()?;
        let (builds_on_others, removes_others) = (made.builds_on_others, made.removes_others);
        let outcome = Outcome { builds_on_others, removes_others, ..Outcome::default() };
        let (entry, by_turns) = (made.entry, self.staged_by_turns()?);
        if entry == head {
            return Ok(Outcome { is_unstaged: by_turns == Some(head), ..outcome });
        }

        let disk = converter.entry(history.now(Side::Disk))?;
        let is_on_disk = entry == disk && matches!(entry, Entry::File(_) | Entry::Uncaptured(_));
        let obstacles = [
            (builds_on_others, Reason::BuildsOnOthers),
            (entry.uncaptured().is_some() && !is_on_disk, Reason::Uncaptured),
            (self.adds_secret(&head, &entry)?, Reason::Secret),
        ];
        let mut file = PlannedFile {
            path: path.clone(),
            new: NewFile {
                name: name.clone(),
                committed: Blob::new(&entry, converter),
                on_disk: is_on_disk.then(|| history.now(Side::Disk).clone()),
                restaged: None,
            },
            is_added: object.is_none(),
            turn: scope.turn(history),
            obstacles: obstacles.into_iter().filter(|it| it.0).map(|it| it.1).collect(),
            fingerprint: Some(HunkId::of((name, object, &entry))),
        };
        match builder.staged.get(name).map(|staged| &staged.index) {
            None | Some(IndexEntry::IntentToAdd(_)) => {}
            Some(IndexEntry::Unmerged(_)) => drop(file.obstacles.insert(Reason::Unmerged)),
            Some(index) => {
                let (object, is_by_turns) = (index.object().flatten(), by_turns.is_some());
                let staged = by_turns.map_or_else(|| converter.object(object.as_ref()), Ok)?;
                let (kept, overlaps) = match staged == disk {
                    true => (staged.clone(), false),
                    false => restage([&head, &entry, &staged], texts)?,
                };
                if overlaps && !is_by_turns && !self.is_superseded(object.as_ref(), &staged)? {
                    file.obstacles.insert(Reason::Staged);
                }
                file.new.restaged = (kept != entry).then(|| Blob::new(&kept, converter));
            }
        }
        Ok(Outcome { file: Some(file), ..outcome })
    }

    /// What the index has, if only the session's turns put it there, less what has been reverted since.
    fn staged_by_turns(&self) -> Result<Option<Entry>> {
        let Self { planner: Planner { scope, builder, .. }, history, converter } = self;
        let Some(found) = builder.staged.get(&history.name) else { return Ok(None) };
        let known =
            scope.turn_git()?.staged.get(&history.name).filter(|(_, it)| *it == found.index);
        let Some((step, Some(object))) = known.map(|(step, it)| (*step, it.object())) else {
            return Ok(None);
        };
        let mut staged = converter.object(object.as_ref())?;
        for record in self.writes().filter(|it| it.step > step && it.kind == StepKind::Revert) {
            let [before, after] =
                [&record.before, &record.after].map(|it| converter.entry(&it.disk));
            staged = restage([&before?, &after?, &staged], converter.texts)?.0;
        }
        Ok(Some(staged))
    }

    /// The session's steps that changed the disk.
    fn writes(&self) -> impl DoubleEndedIterator<Item = &StepRecord> {
        let session = self.planner.scope.session.id;
        self.history.records.iter().filter(move |it| it.is_by(session) && it.moves(Side::Disk))
    }

    /// By the rule of the review's warning, against HEAD.
    fn adds_secret(&self, old: &Entry, new: &Entry) -> Result<bool> {
        let (Planner { scope, guard, converters, tree, .. }, texts) =
            (self.planner, self.converter.texts);
        let bytes = |entry: &Entry| entry.text().map(|file| texts.bytes(file)).transpose();
        let Some(new) = bytes(new)? else { return Ok(false) };
        let found = guard.likely_secrets(&new);
        if found.is_empty() {
            return Ok(false);
        }
        let old = match if old.exists() { None } else { scope.former_name(&self.history.path)? } {
            Some(path) => {
                converters.stored(tree.get(&scope.prefix.join(path.as_bytes())), texts)?
            }
            None => old.clone(),
        };
        Ok(!guard.added_secrets([&bytes(&old)?.unwrap_or_default(), &new], found).is_empty())
    }

    /// Whether what is staged is only an earlier stage of the session's work: a version that one of its turns left,
    /// or what `git mv` stages.
    fn is_superseded(&self, object: Option<&Object>, staged: &Entry) -> Result<bool> {
        let mut in_head = self.planner.builder.staged.values().flat_map(|it| &it.head);
        if object.is_some_and(|object| in_head.any(|it| it.id == object.id)) {
            return Ok(true);
        }
        for record in self.writes().rev() {
            if self.converter.entry(&record.after.disk)? == *staged {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl CommitSources for Versions<'_> {
    fn transition(&self, step: StepId) -> belay_review::Result<Transition> {
        let found = self.planner.scope.store.transition(step, &self.history.path);
        Ok(found.map_err(unreadable)?.ok_or(belay_workspace::Error::Expired)?)
    }

    fn normalize(&self, entry: &Entry) -> belay_review::Result<Entry> {
        self.converter.entry(entry).map_err(unreadable)
    }

    fn commits(&self) -> belay_review::Result<Vec<TurnCommit>> {
        let files =
            self.planner.scope.turn_git().map_err(unreadable)?.committed.get(&self.history.name);
        let read = |it: &CommittedFile| {
            let [before, after] = [it.before.as_ref(), Some(&it.after)]
                .map(|it| self.converter.object(it).map_err(unreadable));
            Ok(TurnCommit { step: it.step, before: before?, after: after? })
        };
        files.into_iter().flatten().map(read).collect()
    }

    /// HEAD's stands in for one that has been pruned.
    fn first_head(&self) -> belay_review::Result<Entry> {
        let Planner { scope, builder, names, tree, first_tree, .. } = self.planner;
        let commit = scope.store.first_head(scope.session.id).map_err(unreadable)?;
        let commit = commit.as_deref().filter(|it| !it.is_empty());
        let listed = first_tree.get_or_init(|| builder.private.tree_around(commit, names).ok());
        let object = listed.as_ref().unwrap_or(tree).get(&self.history.name);
        self.converter.object(object).map_err(unreadable)
    }
}

/// Carries an error through the review model, which gives it back as it is.
fn unreadable(cause: impl Into<Failure>) -> Unreadable {
    refused(cause.into().0).into()
}
