//! Follows a file through past renames. Steps do not record them, so they are detected again, as pending ones are.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use belay_ids::StepId;

use crate::pairing::{are_same, folder_pairs, match_renames};
use crate::{Entry, RecordedStep, RelPath, Result, Side, Texts, Transition};

/// What one step, or one turn, gave new names.
#[derive(Default)]
pub(crate) struct Renames {
    /// From each old name to the new one, with the step in which that appeared.
    pub files: BTreeMap<RelPath, (RelPath, StepId)>,
    pub folders: Vec<(RelPath, RelPath)>,
}

/// Deleted or added entries, each with the step that did it.
type Ends<'a> = BTreeMap<&'a RelPath, (&'a Entry, StepId)>;

impl Renames {
    /// Within each step first, and then across them, as when an agent writes the new file and later deletes the old.
    pub fn of(steps: &[RecordedStep], side: Side, texts: &Texts) -> Self {
        let (mut renames, mut still_deleted, mut still_added) =
            (Self::default(), Ends::new(), Ends::new());
        for step in steps {
            let (mut deleted, mut added) = (Ends::new(), Ends::new());
            for it in step.transitions.iter().filter(|it| !step.is_baselined(it)) {
                match (it.before.side(side), it.after.side(side)) {
                    (Entry::Absent, Entry::Absent) => {}
                    (entry, Entry::Absent) => _ = deleted.insert(&it.path, (entry, step.id)),
                    (Entry::Absent, entry) => _ = added.insert(&it.path, (entry, step.id)),
                    _ => {}
                }
            }
            renames.add(&mut deleted, &mut added, texts);
            // A name that went and came back, or the reverse, is no end of a rename.
            deleted.retain(|path, _| still_added.remove(path).is_none());
            added.retain(|path, _| still_deleted.remove(path).is_none());
            still_deleted.append(&mut deleted);
            still_added.append(&mut added);
        }
        if steps.len() > 1 {
            renames.add(&mut still_deleted, &mut still_added, texts);
        }
        renames
    }

    /// Pairs up what it can, and removes that from both maps.
    fn add(&mut self, deleted: &mut Ends, added: &mut Ends, texts: &Texts) {
        let [old, new] = [&*deleted, &*added]
            .map(|ends| Vec::from_iter(ends.iter().map(|(path, (entry, _))| (*path, *entry))));
        let mut pairs = match_renames(&old, &new, |_, _| true, texts);
        let leaves = |folder: &RelPath| {
            let start = old.partition_point(|(path, _)| path.as_bytes() < &folder.label(true)[..]);
            let below = old[start..].iter().take_while(|(path, _)| path.is_within(folder));
            let counted = below.filter(|(_, entry)| counts_toward_rename(entry));
            deleted.contains_key(folder).then(|| counted.count())
        };
        let mut folders = folder_pairs(pairs.iter(), leaves);
        folders.retain(|(_, to)| added.contains_key(to));
        // Whatever else went along, such as empty files, and the folders themselves.
        let taken: std::collections::HashSet<_> = pairs.values().cloned().collect();
        for (path, entry) in &old {
            let folder = folders.iter().find(|(from, _)| path.is_within(from));
            let Some(name) = folder.map(|(from, to)| path.moved(from, to)) else { continue };
            let is_same = |(other, _): &(&Entry, StepId)| {
                are_same(entry, other) || (entry.is_folder() && other.is_folder())
            };
            if !taken.contains(&name) && added.get(&name).is_some_and(is_same) {
                pairs.entry((*path).clone()).or_insert(name);
            }
        }
        for (from, to) in pairs {
            deleted.remove(&from);
            self.files.extend(added.remove(&to).map(|(_, step)| (from, (to, step))));
        }
        self.folders.append(&mut folders);
    }
}

/// Whether this entry counts in judging if its folder was renamed. An empty file could be any other.
pub(crate) fn counts_toward_rename(entry: &Entry) -> bool {
    entry.is_leaf() && entry.file().is_none_or(|file| file.size > 0)
}

/// A file as one step left it.
pub struct FileVersion {
    pub step: StepId,
    /// Its name afterwards.
    pub name: RelPath,
    pub entry: Entry,
}

impl Texts<'_> {
    /// What became of the file at `path` in each step since `after_step`, under whatever name.
    pub fn versions_since(
        &self,
        path: &RelPath,
        side: Side,
        mut after_step: StepId,
    ) -> Result<Vec<FileVersion>> {
        let (mut name, mut versions) = (path.clone(), Vec::new());
        let mut left_at = StepId::ZERO;
        'names: loop {
            for (step, it) in self.history.changes(&name, after_step)? {
                let entry = it.after.side(side).clone();
                if it.moves(side)
                    && !entry.exists()
                    && step > left_at
                    && let Some((to, arrived)) = self.renames(step, side)?.files.get(&name)
                {
                    (name, after_step, left_at) = (to.clone(), arrived.previous(), step);
                    continue 'names;
                }
                if it.moves(side) {
                    let step = step.max(left_at);
                    versions.push(FileVersion { step, name: name.clone(), entry });
                }
            }
            return Ok(versions);
        }
    }

    /// The name now of the file that was at `path` on the disk after a step.
    pub fn current_name(&self, path: &RelPath, after_step: StepId) -> Result<RelPath> {
        let last = self.versions_since(path, Side::Disk, after_step)?.pop();
        Ok(last.map_or(path.clone(), |last| last.name))
    }

    /// Where the file came from that `arrival` brought to the disk in this step.
    pub fn former_name(&self, step: StepId, arrival: &Transition) -> Result<Option<RelPath>> {
        if arrival.before.disk.exists() {
            return Ok(None);
        }
        let renames = self.renames(step, Side::Disk)?;
        let found = renames.files.iter().find(|(_, (to, at))| *to == arrival.path && *at == step);
        Ok(found.map(|(from, _)| from.clone()))
    }

    fn renames(&self, step: StepId, side: Side) -> Result<Rc<Renames>> {
        if let Some(known) = self.renames.borrow().get(&(step, side)) {
            return Ok(known.clone());
        }
        let steps = self.history.steps_of_same_turn(step)?;
        let found = Rc::new(Renames::of(&steps, side, self));
        let ids = steps.iter().map(|it| it.id).chain([step]);
        self.renames.borrow_mut().extend(ids.map(|id| ((id, side), found.clone())));
        Ok(found)
    }
}

/// By step and side.
pub(crate) type KnownRenames = RefCell<HashMap<(StepId, Side), Rc<Renames>>>;
