//! One path's part in a commit.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::Path;

use belay_git::{Listing, Object};
use belay_review::{
    ContentId, Entry, History, HunkId, Move, Origins, RelPath, Side, Story, Texts, Transition,
    Unreadable, restage,
};
use belay_store::{Expiry, SessionRow, StepRow, Store};

use super::{Blob, Planned, Reason};
use crate::fault::Result;
use crate::git::fault::not_run;
use crate::git::forms::{Form, Forms};

/// A move is folded against a few versions, most of which the next one needs again.
const RECENT_VERSIONS: usize = 4;
const LARGEST_RECENT: usize = 4 << 20;

pub struct Planner<'a> {
    pub store: &'a Store,
    pub session: &'a SessionRow,
    pub forms: Forms<'a>,
    pub first_tree: &'a Listing,
    pub tree: &'a Listing,
    pub committed_ids: HashSet<&'a str>,
    pub index: &'a Listing,
    pub scratch: &'a Path,
    pub blobs: usize,
    /// The contents that the session removed while they held uncommitted work of others.
    pub removed_with_others: BTreeSet<ContentId>,
}

impl Planner<'_> {
    /// Nothing if the session has nothing to commit there.
    pub fn plan(&mut self, path: RelPath, name: RelPath) -> Result<Option<Planned>> {
        let (contents, session) =
            (Contents { store: self.store, recent: RefCell::default() }, self.session);
        let texts = Texts::new(&contents);
        let mut history =
            self.store.path_entries(session.workspace, &path, session.created_after)?;
        history.retain(|(step, _)| step.expiry == Expiry::Kept);
        let moves =
            history.iter().filter(|(step, it)| step.operation.is_some() && it.moves(Side::Base));
        // Each step has every hunk that was pending then, so only one is read at a time.
        let read = |step: &StepRow| -> Result<Option<Move>> {
            let transition = self.store.transition(step.id, &path)?;
            Ok(transition.map(|it| Move::of(&it, &step.origins, &texts)).transpose()?)
        };
        let moves = moves.filter_map(|(step, _)| read(step).transpose());
        let moves = moves.collect::<Result<Vec<_>>>()?;
        let Some((_, newest)) =
            history.last().filter(|_| moves.iter().any(|it| it.is_by(session.id)))
        else {
            return Ok(None);
        };
        let mut planned = Planned {
            path,
            name: name.clone(),
            committed: None,
            restaged: None,
            origins: Origins::new(),
            obstacle: None,
            arrived_as: None,
            fingerprint: HunkId::of(&name),
        };
        let [first, head, staged] =
            [self.first_tree, self.tree, self.index].map(|it| it.get(&name));
        if [first, head, staged].iter().flatten().any(|it| it.mode == Object::SUBMODULE) {
            return Ok(Some(Planned { obstacle: Some(Reason::Nested), ..planned }));
        }

        let (form, head_entry) = self.forms.of(&name, head, &texts)?;
        let in_form = |entry: &Entry| form.entry(entry, &texts);
        let arrival =
            moves.iter().find(|it| !it.from.exists()).and_then(|it| it.to.file().copied());
        planned.arrived_as =
            arrival.filter(|file| head.is_none() && file.size > 0).map(|it| it.content);
        let removals: Vec<_> =
            moves.iter().filter(|it| !it.to.exists()).map(|it| it.from.clone()).collect();
        let convert = |step: Move| {
            let (from, to) = (in_form(&step.from)?, in_form(&step.to)?);
            Ok(step.between(from, to))
        };
        let story = Story {
            path: &planned.path,
            session: session.id,
            first_head: match first == head {
                true => head_entry.clone(),
                false => self.forms.read(&name, first, form, &texts)?,
            },
            head: head_entry,
            moves: moves.into_iter().map(convert).collect::<Result<_>>()?,
            disk: in_form(&newest.after.disk)?,
        };
        let made = story.committable(&texts)?;
        if made.removes_others {
            self.removed_with_others.extend(removals.iter().filter_map(Entry::content));
        }
        if made.entry == story.head {
            return Ok(None);
        }
        let mut obstacle = made.builds_on_others.then_some(Reason::BuildsOnOthers);
        if made.entry.uncaptured().is_some() {
            obstacle = Some(Reason::Uncaptured);
        } else if staged.is_some_and(|it| it.mode == Object::UNMERGED) {
            obstacle = Some(Reason::Unmerged);
        } else if staged != head {
            let staged_entry = self.forms.read(&name, staged, form, &texts)?;
            let (kept, overlaps) = match staged_entry == story.disk {
                true => (staged_entry.clone(), false),
                false => restage([&story.head, &made.entry, &staged_entry], &texts)?,
            };
            if overlaps && !self.is_superseded(staged, &staged_entry, &history, in_form)? {
                obstacle.get_or_insert(Reason::Staged);
            }
            planned.restaged =
                (kept != made.entry).then(|| self.blob(&kept, form, &texts)).transpose()?;
        }
        let (fingerprint, committed) =
            (HunkId::of((&name, head, &made.entry)), self.blob(&made.entry, form, &texts)?);
        Ok(Some(Planned { committed, origins: made.origins, obstacle, fingerprint, ..planned }))
    }

    /// Whether what is staged is only an earlier stage of the session's work: a version that one of its turns left,
    /// or what `git mv` or `git add --intent-to-add` stages.
    fn is_superseded(
        &self,
        staged: Option<&Object>,
        entry: &Entry,
        history: &[(StepRow, Transition)],
        in_form: impl Fn(&Entry) -> Result<Entry>,
    ) -> Result<bool> {
        let is_copy = staged.is_some_and(|object| self.committed_ids.contains(object.id.as_str()));
        if is_copy || entry.file().is_some_and(|file| file.size == 0) {
            return Ok(true);
        }
        let is_own =
            |step: &StepRow| step.origins.iter().any(|it| it.session() == Some(self.session.id));
        for (_, transition) in history.iter().filter(|(step, _)| is_own(step)) {
            if in_form(&transition.after.disk)? == *entry {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn blob(&mut self, entry: &Entry, form: Form, texts: &Texts) -> Result<Option<Blob>> {
        let (bytes, mode) = match entry {
            Entry::File(file) => (texts.bytes(file)?, 0o100_000 | file.mode),
            Entry::Link(target) => (target.to_vec().into(), Object::LINK),
            _ => return Ok(None),
        };
        self.blobs += 1;
        let file = self.scratch.join(self.blobs.to_string());
        std::fs::write(&file, &*bytes).map_err(not_run)?;
        Ok(Some(Blob { file, mode, may_convert: mode != Object::LINK && form.may_convert(&bytes) }))
    }
}

/// Stored content, and none of the history that merging onto the disk would need.
struct Contents<'a> {
    store: &'a Store,
    /// The latest first.
    recent: RefCell<VecDeque<(ContentId, Vec<u8>)>>,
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
