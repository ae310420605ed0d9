//! Gives the review model and git the stored content of one file's versions.

use std::cell::RefCell;
use std::collections::VecDeque;

use belay_review::{ContentId, History};
use belay_store::Store;
use derive_new::new;

/// Each change to the baseline is compared with a few versions, most of which the next one needs again.
const RECENT_VERSIONS: usize = 4;
/// So that each thread holds 16 MiB at most.
const LARGEST_RECENT: usize = 4 << 20;

#[derive(new)]
pub struct Contents<'a> {
    store: &'a Store,
    /// The latest first.
    #[new(default)]
    recent: RefCell<VecDeque<(ContentId, Vec<u8>)>>,
}

impl History for Contents<'_> {
    fn content(&self, id: ContentId) -> belay_review::Result<Vec<u8>> {
        let mut recent = self.recent.borrow_mut();
        let known = recent.iter().position(|it| it.0 == id).and_then(|at| recent.remove(at));
        let bytes = match known {
            Some((_, bytes)) => bytes,
            None => self.store.content(id).map_err(belay_workspace::Error::from)?,
        };
        if bytes.len() <= LARGEST_RECENT {
            recent.push_front((id, bytes.clone()));
            recent.truncate(RECENT_VERSIONS);
        }
        Ok(bytes)
    }
}
