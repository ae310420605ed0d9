//! The view of what has changed since files were marked as seen.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use belay_ids::SessionId;
use belay_review::{Entry, Texts};

use crate::contents::Contents;
use crate::{Result, View, Workspace};

/// It is kept, since each of its files is asked for in its own request.
pub(crate) struct SeenView {
    source: Weak<View>,
    marks: HashMap<Vec<u8>, Entry>,
    view: Arc<View>,
}

impl Workspace {
    pub(crate) fn view_since_seen(&self, session: SessionId) -> Result<Arc<View>> {
        let (pending, marks) = (self.view(), self.store.seen_files(session)?);
        let source = Arc::downgrade(&pending);
        let is_current = |known: &&SeenView| known.source.ptr_eq(&source) && known.marks == marks;
        if let Some(known) = self.seen_view.lock().as_ref().filter(is_current) {
            return Ok(known.view.clone());
        }
        let mut seen = Vec::new();
        for change in pending.changes() {
            let Some(mark) = marks.get(&change.label()) else { continue };
            // A file shows in full once the version that was seen has expired.
            let needed = mark.content().filter(|_| *mark != change.state.disk);
            if needed.map_or(Ok(true), |content| self.store.has_content(content))? {
                seen.push((change, mark));
            }
        }
        let contents = Contents::of_view(self, &pending);
        let rest = belay_review::since(&pending.pending, &seen, &Texts::new(&contents))?;
        let view = Arc::new(pending.narrowed(rest));
        *self.seen_view.lock() = Some(SeenView { source, marks, view: view.clone() });
        Ok(view)
    }
}
