//! One path's versions, from the store and from git, in a form in which they can be compared.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use belay_git::Object;
use belay_ids::StepId;
use belay_review::{
    Committed, ContentId, Entry, File, History, Sources, Texts, Transition, Unreadable,
};
use belay_store::Store;

use super::by_turns::Version;
use super::file::Planner;
use super::paths::Trail;
use crate::fault::{Fault, Result, refused};
use crate::git::filters::{clean, smudge};
use crate::git::forms::Form;

/// A move is folded against a few versions, most of which the next one needs again.
const RECENT_VERSIONS: usize = 4;
const LARGEST_RECENT: usize = 4 << 20;

pub struct Versions<'a> {
    pub planner: &'a Planner<'a>,
    pub trail: &'a Trail,
    pub texts: &'a Texts<'a>,
    pub form: Form,
    /// With this, each version is as a checkout of it would be: without what its filter drops.
    pub checked_out: Option<RefCell<HashMap<ContentId, File>>>,
}

impl Versions<'_> {
    pub fn of_entry(&self, entry: &Entry) -> Result<Entry> {
        let (Some(known), Entry::File(file)) = (&self.checked_out, entry) else {
            return self.form.entry(entry, self.texts);
        };
        let found = known.borrow().get(&file.content).copied();
        let found = match found {
            Some(found) => found,
            None => self.smudged(&clean(
                &self.planner.scratch.trial,
                &self.trail.name,
                &self.texts.bytes(file)?,
            )?)?,
        };
        known.borrow_mut().insert(file.content, found);
        self.form.entry(&Entry::File(File { mode: file.mode, ..found }), self.texts)
    }

    /// `stored` is the object as git stores it.
    pub fn of_object(&self, object: Option<&Object>, stored: &Entry) -> Result<Entry> {
        let mut entry = stored.clone();
        if let (Some(_), Some(object), Entry::File(file)) = (self.form.filter, object, &mut entry) {
            let recognised =
                self.planner.recognised.get(&(self.trail.name.clone(), object.id.clone()));
            let unfiltered = || {
                self.trail.versions().filter_map(Entry::file).find(|it| it.content == file.content)
            };
            let known = recognised.or_else(unfiltered).filter(|_| self.checked_out.is_none());
            *file = File {
                mode: file.mode,
                ..known.map_or_else(|| self.smudged(&object.id), |it| Ok(*it))?
            };
        }
        self.form.for_objects().entry(&entry, self.texts)
    }

    pub fn read(&self, object: Option<&Object>) -> Result<Entry> {
        self.of_object(object, &self.planner.forms.stored(object, self.texts)?)
    }

    fn smudged(&self, id: &str) -> Result<File> {
        Ok(self.texts.make(smudge(&self.planner.scratch.trial, &self.trail.name, id)?, 0))
    }
}

impl Sources for Versions<'_> {
    fn transition(&self, step: StepId) -> belay_review::Result<Transition> {
        let found = self
            .planner
            .store
            .transition(step, &self.trail.path)
            .map_err(belay_workspace::Error::from)?;
        Ok(found.ok_or(belay_workspace::Error::Expired)?)
    }

    fn in_form(&self, entry: &Entry) -> belay_review::Result<Entry> {
        self.of_entry(entry).map_err(carried)
    }

    fn commits(&self) -> belay_review::Result<Vec<Committed>> {
        let versions = self.planner.scope.by_turns.committed.get(&self.trail.name);
        let read = |it: &Version| {
            let [before, after] = [it.before.as_ref(), Some(&it.after)].map(|it| self.read(it));
            Result::Ok(Committed { step: it.step, before: before?, after: after? })
        };
        versions.into_iter().flatten().map(|it| read(it).map_err(carried)).collect()
    }

    fn first_head(&self) -> belay_review::Result<Entry> {
        self.read(self.planner.first_tree().get(&self.trail.name)).map_err(carried)
    }
}

fn carried(Fault(error): Fault) -> Unreadable {
    refused(error).into()
}

/// Stored content, and none of the history that merging onto the disk would need.
pub struct Contents<'a> {
    store: &'a Store,
    /// The latest first.
    recent: RefCell<VecDeque<(ContentId, Vec<u8>)>>,
}

impl<'a> Contents<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, recent: RefCell::default() }
    }
}

impl History for Contents<'_> {
    fn content(&self, id: ContentId) -> belay_review::Result<Vec<u8>> {
        let mut recent = self.recent.borrow_mut();
        let known = recent.iter().position(|it| it.0 == id).and_then(|at| recent.remove(at));
        let bytes = match known {
            Some((_, bytes)) => bytes,
            None => self.store.content(id).map_err(|cause| Unreadable(cause.into()))?,
        };
        if bytes.len() <= LARGEST_RECENT {
            recent.push_front((id, bytes.clone()));
            recent.truncate(RECENT_VERSIONS);
        }
        Ok(bytes)
    }
}
