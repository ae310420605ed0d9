//! One path's part in a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use belay_git::{Listing, Object, Staged};
use belay_guard::Guard;
use belay_review::{Committable, DeedKind, Entry, HunkId, RelPath, Side, Story, Texts, restage};
use belay_store::{SessionRow, Store};

use super::paths::{Scope, Trail};
use super::versions::{Contents, Versions};
use super::{Blob, Content, Planned, Reason};
use crate::fault::Result;
use crate::git::batches::in_batches;
use crate::git::filters::Recognised;
use crate::git::forms::Forms;
use crate::git::scratch::Scratch;

/// Fewer files than this are not worth a thread.
const LEAST_BATCH: usize = 100;

pub struct Planner<'a> {
    pub store: &'a Store,
    pub guard: Guard,
    pub session: &'a SessionRow,
    pub scratch: &'a Scratch,
    pub forms: Forms,
    pub recognised: Recognised,
    pub names: &'a BTreeSet<RelPath>,
    pub tree: &'a Listing,
    /// Where HEAD was when the session began.
    pub first_head: Option<&'a str>,
    pub first_tree: OnceLock<Option<Listing>>,
    pub staged: &'a BTreeMap<RelPath, Staged>,
    pub scope: &'a Scope,
}

/// What planning finds out about files, whether or not they go in.
#[derive(Default)]
pub struct Notes {
    /// The paths that were removed with others' work in them.
    pub removed_with_others: BTreeSet<RelPath>,
    /// As in the plan.
    pub unstaged: BTreeSet<RelPath>,
}

impl Planner<'_> {
    /// HEAD's stands in for one that has been pruned.
    pub fn first_tree(&self) -> &Listing {
        let listed = || self.scratch.own.tree_around(self.first_head, self.names).ok();
        self.first_tree.get_or_init(listed).as_ref().unwrap_or(self.tree)
    }

    /// The files with something to commit.
    pub fn plan_all(&self, trails: &[&Trail]) -> Result<(Vec<Planned>, Notes)> {
        let plan_batch = |batch: &[&Trail]| {
            let mut notes = Notes::default();
            let planned = batch.iter().filter_map(|trail| self.plan(trail, &mut notes).transpose());
            Result::Ok((planned.collect::<Result<Vec<_>>>()?, notes))
        };
        let (mut files, mut all) = (Vec::new(), Notes::default());
        for outcome in in_batches(trails, LEAST_BATCH..=usize::MAX, plan_batch) {
            let (planned, notes) = outcome?;
            files.extend(planned);
            all.removed_with_others.extend(notes.removed_with_others);
            all.unstaged.extend(notes.unstaged);
        }
        Ok((files, all))
    }

    fn plan(&self, trail: &Trail, notes: &mut Notes) -> Result<Option<Planned>> {
        let planned = self.plan_in_form(trail, notes, false)?;
        let is_staged = planned.as_ref().is_some_and(|it| it.obstacles.contains(&Reason::Staged));
        // What is staged lacks what its filter drops, which would pass for an edit of the user's.
        match is_staged && self.forms.filter(&trail.name).is_some() {
            true => self.plan_in_form(trail, notes, true),
            false => Ok(planned),
        }
    }

    fn plan_in_form(
        &self,
        trail: &Trail,
        notes: &mut Notes,
        is_checked_out: bool,
    ) -> Result<Option<Planned>> {
        let (contents, object) = (Contents::new(self.store), self.tree.get(&trail.name));
        let texts = Texts::new(&contents);
        let stored = self.forms.stored(object, &texts)?;
        let form = self.forms.of(&trail.name, &stored, &texts)?;
        let mut versions = Versions {
            planner: self,
            trail,
            texts: &texts,
            form,
            checked_out: is_checked_out.then(Default::default),
        };
        let work_out = |versions: &Versions| -> Result<(Entry, Committable)> {
            let head = versions.of_object(object, &stored)?;
            let Trail { path, deeds, .. } = trail;
            let story = Story {
                path,
                session: self.session.id,
                head: &head,
                deeds,
                sources: versions,
                texts: &texts,
            };
            let made = story.committable()?;
            Ok((head, made))
        };
        let (mut head, mut made) = work_out(&versions)?;
        if form.filter.is_some()
            && !is_checked_out
            && (made.builds_on_others || made.removes_others)
        {
            // What the filter drops is nobody's uncommitted work.
            versions.checked_out = Some(Default::default());
            (head, made) = work_out(&versions)?;
        }
        notes.removed_with_others.extend(made.removes_others.then(|| trail.path.clone()));
        let by_turns = self.staged_by_turns(&versions)?;
        if made.entry == head {
            notes.unstaged.extend((by_turns == Some(head)).then(|| trail.name.clone()));
            return Ok(None);
        }

        let disk = versions.of_entry(trail.now(Side::Disk))?;
        let is_file = matches!(made.entry, Entry::File(_) | Entry::Uncaptured(_));
        let mut planned = Planned {
            path: trail.path.clone(),
            name: trail.name.clone(),
            committed: blob(&made.entry, &versions),
            on_disk: (is_file && made.entry == disk).then(|| trail.now(Side::Disk).clone()),
            is_added: object.is_none(),
            turn: trail.turn(self.session.id, self.scope.marked),
            fingerprint: Some(HunkId::of((&trail.name, object, &made.entry))),
            ..Planned::default()
        };
        let obstacles = [
            (made.builds_on_others, Reason::BuildsOnOthers),
            (made.entry.uncaptured().is_some() && planned.on_disk.is_none(), Reason::Uncaptured),
            (self.adds_secret(&head, &made.entry, &versions)?, Reason::Secret),
        ];
        planned
            .obstacles
            .extend(obstacles.into_iter().filter_map(|(is_so, reason)| is_so.then_some(reason)));
        match self.staged.get(&trail.name).map(|staged| &staged.index) {
            None | Some(belay_git::Entry::Intended(_)) => {}
            Some(belay_git::Entry::Unmerged(_)) => drop(planned.obstacles.insert(Reason::Unmerged)),
            Some(index) => {
                let object = index.object().flatten();
                let is_by_turns = by_turns.is_some();
                let staged = by_turns.map_or_else(|| versions.read(object.as_ref()), Ok)?;
                let (kept, overlaps) = match staged == disk {
                    true => (staged.clone(), false),
                    false => restage([&head, &made.entry, &staged], &texts)?,
                };
                if overlaps
                    && !is_by_turns
                    && !self.is_superseded(object.as_ref(), &staged, &versions)?
                {
                    planned.obstacles.insert(Reason::Staged);
                }
                planned.restaged = (kept != made.entry).then(|| blob(&kept, &versions));
            }
        }
        Ok(Some(planned))
    }

    /// What the index has, if only the session's turns put it there, less what has been reverted since.
    fn staged_by_turns(&self, versions: &Versions) -> Result<Option<Entry>> {
        let Trail { name, deeds, .. } = versions.trail;
        let index = self.staged.get(name).map(|staged| &staged.index);
        let known = self.scope.by_turns.staged.get(name).filter(|(_, it)| Some(it) == index);
        let Some((step, Some(object))) = known.map(|(step, it)| (*step, it.object())) else {
            return Ok(None);
        };
        let mut staged = versions.read(object.as_ref())?;
        for deed in deeds.iter().filter(|deed| deed.step > step && deed.kind == DeedKind::Revert) {
            if deed.is_by(self.session.id) && deed.change.moves(Side::Disk) {
                let [before, after] =
                    [&deed.change.before, &deed.change.after].map(|it| versions.of_entry(&it.disk));
                staged = restage([&before?, &after?, &staged], versions.texts)?.0;
            }
        }
        Ok(Some(staged))
    }

    /// By the rule of the review's warning, against HEAD.
    fn adds_secret(&self, old: &Entry, new: &Entry, versions: &Versions) -> Result<bool> {
        let Versions { trail, texts, .. } = versions;
        let Some(new) = new.text().map(|file| texts.bytes(file)).transpose()? else {
            return Ok(false);
        };
        let found = self.guard.likely_secrets(&new);
        if found.is_empty() {
            return Ok(false);
        }
        let old = match if old.exists() { None } else { trail.former_name(self.store)? } {
            Some(path) => {
                self.forms.stored(self.tree.get(&self.scope.prefix.join(path.as_bytes())), texts)?
            }
            None => old.clone(),
        };
        let old = old.text().map(|file| texts.bytes(file)).transpose()?.unwrap_or_default();
        Ok(!self.guard.added_secrets([&old, &new], found).is_empty())
    }

    /// Whether what is staged is only an earlier stage of the session's work: a version that one of its turns left,
    /// or what `git mv` stages.
    fn is_superseded(
        &self,
        object: Option<&Object>,
        staged: &Entry,
        versions: &Versions,
    ) -> Result<bool> {
        let is_moved = |id: &str| {
            self.staged.values().any(|it| it.head.as_ref().is_some_and(|head| head.id == id))
        };
        if object.is_some_and(|object| is_moved(&object.id)) {
            return Ok(true);
        }
        let own = versions.trail.deeds.iter().rev().filter(|deed| deed.is_by(self.session.id));
        for deed in own.filter(|deed| deed.change.moves(Side::Disk)) {
            if versions.of_entry(&deed.change.after.disk)? == *staged {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn blob(entry: &Entry, Versions { texts, form, .. }: &Versions) -> Option<Blob> {
    let (mode, content) = match entry {
        Entry::File(file) => (
            0o100_000 | file.mode,
            texts.made(file.content).map_or(Content::Stored(file.content), Content::Made),
        ),
        Entry::Link(target) => (Object::LINK, Content::Made(Arc::new(target.to_vec()))),
        Entry::Uncaptured(_) => (0o100_644, Content::OnlyOnDisk),
        Entry::Absent | Entry::Folder { .. } => return None,
    };
    Some(Blob { mode, content, form: *form })
}
