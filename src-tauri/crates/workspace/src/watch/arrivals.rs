//! Files that were moved in from elsewhere and then replaced, as by `sed -i`. Their own times no longer show it.

use std::collections::HashMap;

use belay_review::RelPath;
use notify::event::{ModifyKind, RenameMode};
use notify::{Event, EventKind};

use super::{MAX_DIRTY_PATHS, clock};

#[derive(Default)]
pub struct Arrivals {
    /// What ties the latest rename from a watched folder to its other half.
    departure: Option<usize>,
    files: HashMap<RelPath, Arrival>,
}

struct Arrival {
    at: i64,
    is_replaced: bool,
}

impl Arrivals {
    pub(super) fn note(&mut self, event: &Event, paths: &[RelPath]) {
        let [path] = paths else { return };
        match event.kind {
            EventKind::Modify(ModifyKind::Name(RenameMode::From)) => {
                self.departure = event.tracker().or(self.departure)
            }
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) => {
                if event.tracker() == self.departure {
                    self.files.get_mut(path).into_iter().for_each(|it| it.is_replaced = true);
                } else if self.files.len() < MAX_DIRTY_PATHS {
                    self.files
                        .insert(path.clone(), Arrival { at: clock::now(), is_replaced: false });
                }
            }
            _ => {}
        }
    }

    pub fn is_replaced(&self, path: &RelPath) -> bool {
        self.files.get(path).is_some_and(|it| it.is_replaced)
    }

    pub(super) fn forget_before(&mut self, time: i64) {
        self.files.retain(|_, it| it.at >= time);
    }
}
