use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use belay_ids::SessionId;
use serde::{Deserialize, Serialize};

use crate::lines::moved;
use crate::{Edit, Entry, RelPath, UncapturedReason};

pub type Origins = BTreeSet<Origin>;

/// Who made a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Origin {
    Turn {
        session: SessionId,
        number: u32,
    },
    /// A finished session's work, which this session took over.
    Inherited(SessionId),
    /// An undo, a restore or another operation of this session.
    Operation(SessionId),
    /// No turn was open: the user, or some program of theirs.
    Outside,
    /// A checkout, pull, merge, reset or rebase. It always comes with a turn or with `Outside`.
    Git,
    /// Outside, but written while a turn was open, between its tool calls. Belay never accepts it by itself.
    Concurrent,
    /// The user, editing in this session's review. It is accepted and committed with the session's work, but no
    /// revert takes it unasked.
    Edit(SessionId),
}

impl Origin {
    pub fn session(self) -> Option<SessionId> {
        match self {
            Self::Turn { session, .. }
            | Self::Inherited(session)
            | Self::Operation(session)
            | Self::Edit(session) => Some(session),
            Self::Outside | Self::Git | Self::Concurrent => None,
        }
    }

    pub fn is_turn(self) -> bool {
        matches!(self, Self::Turn { .. })
    }

    pub fn is_edit(self) -> bool {
        matches!(self, Self::Edit(_))
    }
}

/// Made from a hunk's path and sides when it first appears, so that the live view and a later snapshot agree on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HunkId(u64);

impl HunkId {
    pub fn of(parts: impl Hash) -> Self {
        let mut hasher = StableHasher(blake3::Hasher::new());
        parts.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Itself or, if that is `taken`, one made from it. It is then taken too.
    pub(crate) fn unlike(self, taken: &mut BTreeSet<Self>) -> Self {
        if taken.insert(self) { self } else { Self::of(self).unlike(taken) }
    }
}

impl fmt::Display for HunkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for HunkId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

struct StableHasher(blake3::Hasher);

impl Hasher for StableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let mut head = [0; 8];
        self.0.finalize_xof().fill(&mut head);
        u64::from_le_bytes(head)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    pub id: HunkId,
    pub span: Span,
    #[serde(with = "runs")]
    pub origins: Origins,
    /// A turn changed this hunk while it held an edit of the user's.
    pub overwrote: bool,
    /// Its bytes are older than the turn that brought them, so they may be the last copy of something.
    pub moved_in: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Span {
    /// From the baseline's lines to the disk's.
    Lines(Edit),
    /// The whole entry or, between two files, all their bytes.
    Whole,
    /// The mode, the owner or the extended attributes.
    Mode,
    Rename,
}

impl Hunk {
    pub fn new(id: HunkId, span: Span, origins: Origins) -> Self {
        Self { id, span, origins, overwrote: false, moved_in: false }
    }

    pub fn edit(&self) -> Option<&Edit> {
        match &self.span {
            Span::Lines(edit) => Some(edit),
            _ => None,
        }
    }

    /// The same hunk, once `side` has grown by that many lines above it.
    pub(crate) fn pushed_down(&self, side: Side, growth: i32) -> Self {
        let Some(Edit { old, new }) = self.edit().map(|it| it.facing(side)) else {
            return self.clone();
        };
        let edit = Edit { old: moved(&old, growth), new }.facing(side);
        Self { span: Span::Lines(edit), ..self.clone() }
    }

    /// Whether no session is among its origins.
    pub fn is_outside(&self) -> bool {
        self.origins.iter().all(|origin| origin.session().is_none())
    }

    /// Whether the user may be among its authors.
    pub(crate) fn is_users(&self) -> bool {
        let is_user =
            |it: &Origin| matches!(it, Origin::Outside | Origin::Concurrent | Origin::Edit(_));
        self.origins.iter().any(is_user)
    }

    /// Whether it is outside, or the user's edit in the review, with no agent's work in it.
    pub fn is_only_users(&self) -> bool {
        self.origins.iter().all(|origin| origin.is_edit() || origin.session().is_none())
    }

    /// Whether Belay may accept it unasked.
    pub(crate) fn is_surely_outside(&self) -> bool {
        self.is_outside() && !self.origins.contains(&Origin::Concurrent)
    }
}

/// `Base` is the baseline, which is what the user has accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Base,
    Disk,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Base => Self::Disk,
            Self::Disk => Self::Base,
        }
    }
}

/// One path under review. Its hunks, in the order of the file and with a mode change last, lead from `base` to `disk`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileState {
    pub base: Entry,
    pub disk: Entry,
    pub hunks: Vec<Hunk>,
    /// Set on the new path of a renamed file.
    pub renamed: Option<Arc<Renamed>>,
}

/// How the baseline's entry at another path became the one that is on the disk here.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renamed {
    pub from: RelPath,
    pub base: Entry,
    /// The rename, and then the edits.
    pub hunks: Vec<Hunk>,
}

impl FileState {
    pub fn new(base: Entry, disk: Entry, hunks: Vec<Hunk>) -> Self {
        Self { base, disk, hunks, renamed: None }
    }

    pub fn clean(entry: Entry) -> Self {
        Self::new(entry.clone(), entry, Vec::new())
    }

    pub fn side(&self, side: Side) -> &Entry {
        match side {
            Side::Base => &self.base,
            Side::Disk => &self.disk,
        }
    }

    /// The state once `side` has taken over all of the other side.
    pub(crate) fn resolved_whole(&self, side: Side) -> Self {
        Self::clean(self.side(side.other()).clone())
    }

    /// With `entry` on one side, and no hunks yet.
    pub(crate) fn with_side(&self, side: Side, entry: Entry) -> Self {
        match side {
            Side::Base => Self::new(entry, self.disk.clone(), Vec::new()),
            Side::Disk => Self::new(self.base.clone(), entry, Vec::new()),
        }
    }

    pub fn has(&self, id: HunkId) -> bool {
        self.hunks.iter().any(|hunk| hunk.id == id)
    }

    pub fn ids(&self) -> BTreeSet<HunkId> {
        self.hunks.iter().map(|hunk| hunk.id).collect()
    }

    pub fn origins(&self) -> Origins {
        origins_of(&self.hunks)
    }

    /// Whether a revert can put the baseline back, and keep what it displaces.
    pub fn is_restorable(&self) -> bool {
        match (&self.base, &self.disk) {
            // It has only been renamed.
            (base, disk) if base == disk => true,
            (Entry::Uncaptured(_), _) => false,
            (Entry::File(_), Entry::Uncaptured(grown)) => {
                !grown.is_folder && grown.reason != UncapturedReason::Special
            }
            (_, disk) => disk.uncaptured().is_none(),
        }
    }

    /// Whether something that cannot be made again has been changed or deleted, and cannot be restored.
    pub fn is_loss(&self) -> bool {
        let is_cheap = |entry: &Entry| {
            entry.uncaptured().is_some_and(|it| {
                matches!(it.reason, UncapturedReason::Rebuildable | UncapturedReason::Special)
            })
        };
        !self.is_restorable() && !is_cheap(&self.base) && self.base.exists()
    }

    pub fn is_moved_in(&self) -> bool {
        self.hunks.iter().any(|hunk| hunk.moved_in)
    }

    /// Marks the hunks of its content, other than the `earlier` ones.
    pub(crate) fn mark_moved_in(&mut self, earlier: &BTreeSet<HunkId>) {
        for hunk in self.hunks.iter_mut().filter(|hunk| !earlier.contains(&hunk.id)) {
            hunk.moved_in = hunk.span != Span::Mode;
        }
    }

    /// The same state, with `change` made to each hunk, also to those across a rename.
    pub(crate) fn map_hunks(&self, change: impl Fn(&mut Hunk)) -> Self {
        let mut state = self.clone();
        let across = state.renamed.iter_mut().flat_map(|renamed| &mut Arc::make_mut(renamed).hunks);
        state.hunks.iter_mut().chain(across).for_each(change);
        state
    }

    /// Whether a folder stands where something else stood, or the reverse.
    pub(crate) fn swaps_folder(&self) -> bool {
        self.base.exists() && self.disk.exists() && self.base.is_folder() != self.disk.is_folder()
    }
}

pub fn has_turn(origins: &Origins) -> bool {
    origins.iter().any(|origin| origin.is_turn())
}

pub(crate) fn origins_of<'a>(hunks: impl IntoIterator<Item = &'a Hunk>) -> Origins {
    hunks.into_iter().flat_map(|hunk| hunk.origins.iter().copied()).collect()
}

/// Origins as runs of consecutive turns, so that a hunk which every turn touches does not cost more to store each time.
mod runs {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Origin, Origins};

    fn later(origin: Origin, by: u32) -> Option<Origin> {
        match origin {
            Origin::Turn { session, number } => {
                Some(Origin::Turn { session, number: number.checked_add(by)? })
            }
            _ => (by == 0).then_some(origin),
        }
    }

    pub fn serialize<S: Serializer>(origins: &Origins, serializer: S) -> Result<S::Ok, S::Error> {
        let mut runs: Vec<(Origin, u32)> = Vec::new();
        for &origin in origins {
            match runs.last_mut() {
                Some((first, length)) if later(*first, *length) == Some(origin) => *length += 1,
                _ => runs.push((origin, 1)),
            }
        }
        runs.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Origins, D::Error> {
        let runs = Vec::<(Origin, u32)>::deserialize(deserializer)?;
        Ok(runs
            .into_iter()
            .flat_map(|(first, length)| (0..length).map_while(move |by| later(first, by)))
            .collect())
    }
}
