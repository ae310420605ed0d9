//! What the timeline says of git.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    /// A branch or tag by its short name, another ref in full, or `HEAD`, `stash` or `index`.
    pub name: String,
    /// One sentence, without its full stop.
    pub summary: String,
    /// Whether it made work unreachable, or overwrote it.
    pub is_loss: bool,
}

/// The store keeps these by their place, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum EventKind {
    Commit,
    Switch,
    /// Also a pull or a fast-forward.
    Merge,
    CherryPick,
    Amend,
    Reset,
    Rebase,
    BranchCreated,
    BranchDeleted,
    TagCreated,
    TagDeleted,
    TagMoved,
    Stash,
    StashDropped,
    Staged,
    StagingLost,
    /// Of a ref that is neither a branch nor a tag.
    RefDeleted,
    RefMoved,
}

impl Event {
    pub(crate) fn new(kind: EventKind, name: &str, summary: String) -> Self {
        Self { kind, name: name.into(), summary, is_loss: false }
    }

    pub(crate) fn losing(self, is_loss: bool) -> Self {
        Self { is_loss, ..self }
    }
}

impl EventKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
