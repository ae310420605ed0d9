//! What a session's decisions make of one file in git's HEAD.
//!
//! Usually HEAD is an earlier baseline and only the session's accepts have followed, so the answer is the baseline.
//! Otherwise the hunks from HEAD to the baseline are labelled with whose they are, and the session's are taken.

mod branch;
mod head_only;
mod labels;
mod restage;
mod updates;

use std::sync::Arc;

use belay_ids::{SessionId, StepId};
pub use branch::{BranchFile, added_lines, comparable_lines};
use head_only::{HeadOnly, Part, spliced};
use labels::{HEAD_ONLY, Labelled, OTHERS, SESSION, any_matches, has_others, touch};
pub use restage::restage;
use updates::{Update, joined};

use crate::{ContentId, Entry, FileState, Origins, RelPath, Result, Side, Span, Texts, Transition};

/// What one step did to the path. The states have no hunks.
pub struct StepRecord {
    pub step: StepId,
    pub kind: StepKind,
    pub origins: Origins,
    pub before: Arc<FileState>,
    pub after: Arc<FileState>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    Snapshot,
    /// A revert, restore or repair that has not been undone.
    Revert,
    Undo,
    OtherOperation,
}

/// What is fetched only if it is needed.
pub trait CommitSources {
    /// With its hunks.
    fn transition(&self, step: StepId) -> Result<Transition>;
    /// The form in which git would compare it.
    fn normalize(&self, entry: &Entry) -> Result<Entry>;
    /// What HEAD had when the session began, in that form.
    fn first_head(&self) -> Result<Entry>;
    /// What the commits that the session's turns made did to the path, in that form.
    fn commits(&self) -> Result<Vec<TurnCommit>>;
}

pub struct TurnCommit {
    pub step: StepId,
    pub before: Entry,
    pub after: Entry,
}

pub struct FileHistory<'a> {
    pub path: &'a RelPath,
    pub session: SessionId,
    /// In git's form.
    pub head: &'a Entry,
    /// Since the session began, oldest first.
    pub records: &'a [StepRecord],
    pub sources: &'a dyn CommitSources,
    pub texts: &'a Texts<'a>,
}

pub struct CommitContent {
    /// HEAD with the session's work, and with whatever that builds on.
    pub entry: Entry,
    pub builds_on_others: bool,
    /// Whether the file was removed while it held work that is neither committed nor the session's.
    pub removes_others: bool,
}

impl CommitContent {
    fn plain(entry: Entry) -> Self {
        Self { entry, builds_on_others: false, removes_others: false }
    }
}

impl StepRecord {
    pub fn is_by(&self, session: SessionId) -> bool {
        self.origins.iter().any(|origin| origin.session() == Some(session))
    }

    pub fn moves(&self, side: Side) -> bool {
        self.before.side(side) != self.after.side(side)
    }

    pub fn creates(&self, side: Side) -> bool {
        !self.before.side(side).exists() && self.after.side(side).exists()
    }
}

impl FileHistory<'_> {
    pub fn commit_content(&self) -> Result<CommitContent> {
        let Some(last) = self.records.last() else {
            return Ok(CommitContent::plain(self.head.clone()));
        };
        let base = self.sources.normalize(&last.after.base)?;
        // A removal has to be looked into, since it may be half of a rename.
        if (base == *self.head && base.exists()) || self.is_discarded()? {
            return Ok(CommitContent::plain(self.head.clone()));
        }
        let shared = self.last_equal_to_head()?;
        let count = shared.unwrap_or(0);
        let later = self.updates(count..self.records.len())?;
        if shared.is_some() && later.iter().all(Update::is_own) {
            return Ok(CommitContent::plain(base));
        }
        let (earlier, disk) = (self.updates(0..count)?, self.sources.normalize(&last.after.disk)?);
        let is_shared = shared.is_some();
        let brief = self.label([&joined(&earlier), &joined(&later)], is_shared)?;
        // A joined update can pass over the moment at which the baseline met HEAD, and so keep labels that ended there.
        let is_in_doubt = brief.state.hunks.iter().any(|hunk| {
            hunk.origins.contains(&SESSION)
                && (hunk.origins.contains(&OTHERS)
                    || (hunk.origins.contains(&HEAD_ONLY) && base != disk))
        });
        let labelled = if is_in_doubt { self.label([&earlier, &later], is_shared)? } else { brief };
        self.take(&labelled, &disk)
    }

    /// Whether the user has since put the file back as HEAD has it, as `git restore` and `git revert` do.
    fn is_discarded(&self) -> Result<bool> {
        let since = self.records.iter().rev().take_while(|it| !it.moves(Side::Base));
        let is_users = since.clone().flat_map(|it| &it.origins).all(|it| it.session().is_none());
        match since.take(1).find(|_| is_users) {
            Some(last) => Ok(self.sources.normalize(&last.after.disk)? == *self.head),
            None => Ok(false),
        }
    }

    /// After how many steps the baseline was last the same as HEAD, not counting since its removal.
    fn last_equal_to_head(&self) -> Result<Option<usize>> {
        let bases = self.records.iter().map(|record| &record.after.base);
        let bases: Vec<_> = [&self.records[0].before.base].into_iter().chain(bases).collect();
        // Bringing every version into git's form would mean reading each.
        let mut likely = Vec::from_iter(self.head.content());
        let has_crlf = bases.iter().filter_map(|it| it.file()?.text).any(|it| it.crlf_lines > 0);
        if let Some(file) = self.head.text().filter(|_| has_crlf) {
            let bytes = self.texts.bytes(file)?;
            let lines = Vec::from_iter(bytes.split(|&it| it == b'\n'));
            likely.push(ContentId::of(&lines.join(&b"\r\n"[..])));
        }
        let removed =
            bases.iter().rposition(|base| base.exists()).map_or(bases.len(), |last| last + 1);
        for (count, base) in bases.into_iter().enumerate().take(removed).rev() {
            let is_likely = count == 0 || base.content().is_none_or(|id| likely.contains(&id));
            if is_likely && self.sources.normalize(base)? == *self.head {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    /// HEAD with the session's hunks.
    fn take(
        &self,
        Labelled { state, own, removes_others }: &Labelled,
        disk: &Entry,
    ) -> Result<CommitContent> {
        let FileState { base: head, disk: base, .. } = state;
        let has_moved = state.hunks.iter().any(|hunk| hunk.origins.contains(&HEAD_ONLY));
        let mut head_only =
            (has_moved && head != disk).then(|| HeadOnly::new(self, base, disk)).transpose()?;
        let mut parts = Vec::new();
        for hunk in &state.hunks {
            // Lines that the session changed and changed back are not its work.
            let is_own = hunk.origins.contains(&SESSION)
                && (!has_others(hunk) || any_matches(hunk, own, touch));
            parts.push(match (hunk.origins.contains(&HEAD_ONLY), &mut head_only) {
                (false, _) => is_own.then_some(Part::All),
                (true, Some(head_only)) => head_only.part(hunk, is_own, own)?,
                (true, None) => None,
            });
        }
        let mut entry = self.with_parts(state, &parts)?;
        while let Some(head_only) = &head_only
            && head_only.take_other_ends(&entry, &state.hunks, &mut parts)?
        {
            entry = self.with_parts(state, &parts)?;
        }
        let mut taken =
            state.hunks.iter().zip(&parts).filter(|(_, part)| matches!(part, Some(Part::All)));
        let builds_on_others = taken.any(|(hunk, _)| has_others(hunk));
        Ok(CommitContent { entry, builds_on_others, removes_others: *removes_others })
    }

    /// HEAD with a part, or none, of each hunk that leads from it to the baseline.
    fn with_parts(&self, state: &FileState, parts: &[Option<Part>]) -> Result<Entry> {
        let FileState { base: head, disk: base, hunks, .. } = state;
        let (mut entry, mut lines, mut mode) =
            (head.clone(), Vec::new(), head.file().map(|it| it.mode));
        for (hunk, part) in hunks.iter().zip(parts) {
            match (part, &hunk.span) {
                (None, _) => {}
                (Some(part), Span::Lines(edit)) => lines.push((edit, part)),
                (Some(_), Span::Mode) => mode = base.file().map(|it| it.mode),
                (Some(Part::Bytes(bytes)), _) => {
                    entry = Entry::File(self.texts.make(bytes.clone(), 0))
                }
                (Some(Part::All), _) => entry = base.clone(),
            }
        }
        if let (false, Some(old), Some(new)) = (lines.is_empty(), head.text(), base.text()) {
            let bytes = spliced(&self.texts.lines(old)?, &self.texts.lines(new)?, &lines);
            entry = Entry::File(self.texts.make(bytes, 0));
        }
        if let (Entry::File(file), Some(mode)) = (&mut entry, mode) {
            file.mode = mode;
        }
        Ok(entry)
    }
}
