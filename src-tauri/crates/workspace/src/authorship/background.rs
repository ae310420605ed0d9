//! Whether a process that a turn has left running may have made a change.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use belay_review::{Origin, Origins, RelPath};

use super::{Authorship, Changes, SECOND};
use crate::{Turn, on_disk};

/// Processes that a turn has left running.
pub trait BackgroundProcesses: Send + Sync {
    /// Finds out what they have done since the last call.
    fn poll(&self);
    fn suspicion(&self, write: &WriteEvidence) -> Suspicion;
    /// Whether they had all ended by the last poll.
    fn is_over(&self) -> bool;
}

/// How likely it is that they made a write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspicion {
    #[default]
    None,
    /// Nothing points to them, but they cannot be ruled out. The change is the user's, and is not accepted unasked.
    Faint,
    /// The change is their turn's too.
    Likely,
}

/// What is known of how something changed. Times are by [`crate::file_clock`].
#[derive(Default)]
pub struct WriteEvidence {
    /// Absent for a change to git's refs.
    pub file: Option<(RelPath, PathBuf)>,
    /// It happened in one of these.
    pub when: Vec<RangeInclusive<i64>>,
    /// False for a deletion, a rename, a mode or an empty file.
    pub has_new_bytes: bool,
    pub size: u64,
    /// What it has gained, if it is the same file and longer.
    pub growth: Option<u64>,
}

impl WriteEvidence {
    pub(super) fn during(when: RangeInclusive<i64>) -> Self {
        Self { when: vec![when], ..Self::default() }
    }
}

impl Authorship {
    pub fn add_background(&mut self, turn: Turn, background: Arc<dyn BackgroundProcesses>) {
        self.background.push((turn, background));
    }

    pub fn has_background(&self, turn: Turn) -> bool {
        self.background.iter().any(|(of, _)| *of == turn)
    }

    /// Those that have ended, and can be forgotten after a full scan that begins later.
    pub fn ended_background(&self) -> Vec<Arc<dyn BackgroundProcesses>> {
        self.background.iter().map(|(_, it)| it).filter(|it| it.is_over()).cloned().collect()
    }

    pub fn forget_background(&mut self, ended: &[Arc<dyn BackgroundProcesses>]) {
        self.background.retain(|(_, it)| !ended.iter().any(|ended| Arc::ptr_eq(ended, it)));
    }

    pub(super) fn poll_background(&self) {
        self.background.iter().for_each(|(_, background)| background.poll());
    }

    pub(super) fn add_suspects(&self, origins: &mut Origins, write: &WriteEvidence) {
        let mut suspected = self.suspected.lock();
        for (turn, background) in &self.background {
            let mut suspicion = background.suspicion(write);
            if let Some((path, _)) = &write.file {
                let worst = suspected.entry((path.clone(), (*turn).into())).or_default();
                suspicion = suspicion.max(*worst);
                // A file that is empty or gone may be in the middle of a save.
                if write.size > 0 {
                    *worst = suspicion;
                }
            }
            match suspicion {
                Suspicion::Likely => _ = origins.insert((*turn).into()),
                Suspicion::Faint if origins.contains(&Origin::Outside) => {
                    origins.insert(Origin::Concurrent);
                }
                _ => {}
            }
        }
    }
}

impl Changes<'_> {
    pub(super) fn write(
        &self,
        path: &RelPath,
        heard: Option<RangeInclusive<i64>>,
    ) -> WriteEvidence {
        let (before, after) = (self.before(path), &self.changed[path]);
        let size = after.file().map_or(0, |file| file.size);
        let is_written =
            self.times(path).is_some_and(|it| it.changed.saturating_sub(it.modified) < SECOND);
        let earlier_size = before.file().filter(|_| self.has_same_inode(path)).map(|it| it.size);
        let heard = heard.filter(|_| self.state.authorship.is_watched()).map(|it| *it.end());
        // A folder's ctime moves on with whatever happens in it next.
        let is_dated = heard.is_none() || after.file().is_some();
        let changed_at = is_dated.then(|| self.changed_at(path)).flatten();
        let place = self.state.authorship.place.as_ref();
        WriteEvidence {
            file: place.map(|(root, _)| (path.clone(), on_disk(root, path))),
            when: changed_at.into_iter().chain(heard.map(|at| at..=at)).collect(),
            has_new_bytes: is_written && size > 0 && before.content() != after.content(),
            size,
            growth: earlier_size.filter(|&earlier| earlier < size).map(|earlier| size - earlier),
        }
    }
}
