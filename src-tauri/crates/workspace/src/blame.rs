//! Reads a file's history for [`belay_review::blame`].

use std::collections::BTreeSet;
use std::ops::Range;

use belay_ids::StepId;
use belay_review::{Author, ContentId, Entry, Lines, Origins, RelPath, Revision, Span, blame};
use belay_store::{Expiry, OperationKind};

use crate::{Result, Version, Workspace};

/// Versions beyond this many bytes, from the newest back, count as expired.
const MOST_BYTES: u64 = 2 << 30;

pub struct Blame {
    /// One for each line.
    pub authors: Vec<Author>,
    /// False if some history has expired.
    pub is_complete: bool,
}

/// A version that has been read, and is waiting for the one before it.
struct Newer {
    content: ContentId,
    bytes: Vec<u8>,
    lines: Lines,
    origins: Origins,
    claimed: Vec<Range<u32>>,
}

impl Newer {
    fn of(bytes: Vec<u8>, content: ContentId) -> Self {
        let lines = Lines::with_plain_endings(&bytes);
        Self { content, bytes, lines, origins: Origins::new(), claimed: Vec::new() }
    }

    fn revision_of(self, older: &Lines) -> Revision {
        let mut revision = Revision::new([older, &self.lines], self.content, self.origins);
        revision.claimed = self.claimed;
        revision
    }
}

impl Workspace {
    /// `bytes` is the text that is at `path` now. It holds two versions in memory at a time.
    pub fn blame(&self, path: &RelPath, bytes: Vec<u8>) -> Result<Blame> {
        let mut versions = self.versions(path)?;
        // A baseline that is listed first was never on the disk in that order.
        if versions.get(1).is_some_and(|second| second.step.is_none()) {
            versions.remove(0);
        }
        let _pause = self.store.pause_cleanup();
        let mut claims = self.claims(&versions)?;
        let steps = self.store.steps(self.id, StepId::ZERO)?;
        let mut is_complete =
            !steps.iter().any(|it| it.has_edits && it.expiry == Expiry::Forgotten);
        let (content, nothing) = (ContentId::of(&bytes), ContentId::of(&[]));
        let (mut newer, mut revisions, mut room) =
            (Newer::of(bytes, content), Vec::new(), MOST_BYTES);
        for Version { entry, step, .. } in versions.into_iter().rev() {
            let older = match entry.text() {
                Some(file) if file.size > room || !self.store.has_content(file.content)? => None,
                Some(file) if file.content == newer.content => {
                    Some((newer.bytes.clone(), file.content))
                }
                Some(file) => {
                    room -= file.size;
                    let next = (newer.content, &newer.bytes[..]);
                    Some((self.store.content_before(file.content, next)?, file.content))
                }
                None if matches!(entry, Entry::Uncaptured(_)) => None,
                None => Some((Vec::new(), nothing)),
            };
            let began = step.as_ref().map_or(StepId::ZERO, |step| step.id);
            let claimed = claims.extract_if(.., |(at, content, _)| {
                *at > began && entry.content() == Some(*content)
            });
            let claimed = claimed.flat_map(|(.., lines)| lines).collect();
            let Some((bytes, content)) = older else {
                // What the next step added cannot be told from what was there already.
                (newer.origins, is_complete) = (Origins::new(), false);
                continue;
            };
            let origins = step.map(|step| step.origins).unwrap_or_default();
            let older = Newer { origins, claimed, ..Newer::of(bytes, content) };
            revisions.push(newer.revision_of(&older.lines));
            newer = older;
        }
        revisions.push(newer.revision_of(&Lines::new(Vec::new())));
        revisions.reverse();
        Ok(Blame { authors: blame(&revisions), is_complete })
    }

    /// The lines that "This is mine" has made the user's, with its step and the content that they count in.
    fn claims(&self, versions: &[Version]) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for name in versions.iter().map(|version| &version.path).collect::<BTreeSet<_>>() {
            for (step, _) in self.store.path_entries(self.id, name, StepId::ZERO)? {
                if step.operation.is_some_and(|it| it.kind == OperationKind::Mine && !it.undone)
                    && let Some(transition) = self.store.transition(step.id, name)?
                    && let Some(file) = transition.before.disk.text()
                {
                    let across = transition.before.across_rename();
                    let hunks = &across.as_ref().unwrap_or(&transition.before).hunks;
                    let lines = hunks.iter().filter_map(|hunk| match &hunk.span {
                        Span::Lines(edit) => Some(edit.new.clone()),
                        Span::Whole => Some(0..file.text?.lines),
                        Span::Mode | Span::Rename => None,
                    });
                    claims.push((step.id, file.content, lines.collect()));
                }
            }
        }
        Ok(claims)
    }
}

type Claim = (StepId, ContentId, Vec<Range<u32>>);
