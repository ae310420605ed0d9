//! What a session's decisions make of one file in git's HEAD.
//!
//! Usually HEAD is an earlier baseline and only the session's accepts have followed, so the answer is the baseline.
//! Otherwise the hunks from HEAD to the baseline are labelled with whose they are, and the session's are taken.

mod ahead;
mod branch;
mod labels;
mod moves;
mod restage;

use belay_ids::{SessionId, StepId};

use crate::{ContentId, Entry, FileState, Origins, RelPath, Result, Side, Span, Texts, Transition};
use ahead::{Ahead, Part, spliced};
use labels::{AHEAD, FOREIGN, Labelled, OWN, is_mixed, meet, meets_any};

pub use branch::{BranchFile, added_lines, comparable_lines};
pub use restage::restage;

/// What one step did to the path. The transition has no hunks.
pub struct Deed {
    pub step: StepId,
    pub kind: DeedKind,
    pub origins: Origins,
    pub change: Transition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeedKind {
    Snapshot,
    /// A revert, restore or repair that has not been undone.
    Revert,
    Undo,
    OtherOperation,
}

/// What is fetched only if it is needed.
pub trait Sources {
    /// With its hunks.
    fn transition(&self, step: StepId) -> Result<Transition>;
    /// The form in which git would compare it.
    fn in_form(&self, entry: &Entry) -> Result<Entry>;
    /// What HEAD had when the session began, in that form.
    fn first_head(&self) -> Result<Entry>;
    /// What the commits that the session's turns made did to the path, in that form.
    fn commits(&self) -> Result<Vec<Committed>>;
}

pub struct Committed {
    pub step: StepId,
    pub before: Entry,
    pub after: Entry,
}

pub struct Story<'a> {
    pub path: &'a RelPath,
    pub session: SessionId,
    /// In git's form.
    pub head: &'a Entry,
    /// Since the session began, oldest first.
    pub deeds: &'a [Deed],
    pub sources: &'a dyn Sources,
    pub texts: &'a Texts<'a>,
}

pub struct Committable {
    /// HEAD with the session's work, and with whatever that builds on.
    pub entry: Entry,
    pub builds_on_others: bool,
    /// Whether the file was removed while it held work that is neither committed nor the session's.
    pub removes_others: bool,
}

impl Committable {
    fn plain(entry: Entry) -> Self {
        Self { entry, builds_on_others: false, removes_others: false }
    }
}

impl Deed {
    pub fn is_by(&self, session: SessionId) -> bool {
        self.origins.iter().any(|origin| origin.session() == Some(session))
    }
}

impl Story<'_> {
    pub fn committable(&self) -> Result<Committable> {
        let Some(last) = self.deeds.last() else {
            return Ok(Committable::plain(self.head.clone()));
        };
        let base = self.sources.in_form(&last.change.after.base)?;
        // A removal has to be looked into, since it may be half of a rename.
        if (base == *self.head && base.exists()) || self.is_discarded()? {
            return Ok(Committable::plain(self.head.clone()));
        }
        let shared = self.last_as_head()?;
        let count = shared.unwrap_or(0);
        let later = self.moves(count..self.deeds.len())?;
        if shared.is_some() && later.iter().all(moves::Move::is_own) {
            return Ok(Committable::plain(base));
        }
        let (earlier, disk) =
            (self.moves(0..count)?, self.sources.in_form(&last.change.after.disk)?);
        let is_shared = shared.is_some();
        let brief = self.label([&moves::joined(&earlier), &moves::joined(&later)], is_shared)?;
        // A joined move can pass over the moment at which the baseline met HEAD, and so keep labels that ended there.
        let is_in_doubt = brief.state.hunks.iter().any(|hunk| {
            hunk.origins.contains(&OWN)
                && (hunk.origins.contains(&FOREIGN)
                    || (hunk.origins.contains(&AHEAD) && base != disk))
        });
        let labelled = if is_in_doubt { self.label([&earlier, &later], is_shared)? } else { brief };
        self.take(&labelled, &disk)
    }

    /// Whether the user has since put the file back as HEAD has it, as `git restore` and `git revert` do.
    fn is_discarded(&self) -> Result<bool> {
        let since = self.deeds.iter().rev().take_while(|deed| !deed.change.moves(Side::Base));
        let since: Vec<_> = since.collect();
        let is_users = |deed: &&Deed| deed.origins.iter().all(|origin| origin.session().is_none());
        match since.first().filter(|_| since.iter().all(is_users)) {
            Some(last) => Ok(self.sources.in_form(&last.change.after.disk)? == *self.head),
            None => Ok(false),
        }
    }

    /// After how many deeds the baseline was last the same as HEAD, not counting since its removal.
    fn last_as_head(&self) -> Result<Option<usize>> {
        let bases = self.deeds.iter().map(|deed| &deed.change.after.base);
        let bases: Vec<_> = [&self.deeds[0].change.before.base].into_iter().chain(bases).collect();
        // Bringing every version into git's form would mean reading each.
        let mut likely = Vec::from_iter(self.head.content());
        let has_crlf = |entry: &&Entry| {
            entry.file().and_then(|it| it.text).is_some_and(|it| it.crlf_lines > 0)
        };
        if let Some(file) = self.head.text().filter(|_| bases.iter().any(has_crlf)) {
            let bytes = self.texts.bytes(file)?;
            likely.push(ContentId::of(
                &Vec::from_iter(bytes.split(|&it| it == b'\n')).join(&b"\r\n"[..]),
            ));
        }
        let removed =
            bases.iter().rposition(|base| base.exists()).map_or(bases.len(), |last| last + 1);
        for (count, base) in bases.into_iter().enumerate().take(removed).rev() {
            let is_likely = count == 0 || base.content().is_none_or(|id| likely.contains(&id));
            if is_likely && self.sources.in_form(base)? == *self.head {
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
    ) -> Result<Committable> {
        let FileState { base: head, disk: base, .. } = state;
        let has_moved = state.hunks.iter().any(|hunk| hunk.origins.contains(&AHEAD));
        let mut ahead =
            (has_moved && head != disk).then(|| Ahead::new(self, base, disk)).transpose()?;
        let mut parts = Vec::new();
        for hunk in &state.hunks {
            // Lines that the session changed and changed back are not its work.
            let is_own =
                hunk.origins.contains(&OWN) && (!is_mixed(hunk) || meets_any(hunk, own, meet));
            parts.push(match (hunk.origins.contains(&AHEAD), &mut ahead) {
                (false, _) => is_own.then_some(Part::All),
                (true, Some(ahead)) => ahead.part(hunk, is_own, own)?,
                (true, None) => None,
            });
        }
        let mut entry = self.with_parts(state, &parts)?;
        while let Some(ahead) = &ahead
            && ahead.complete_moves(&entry, &state.hunks, &mut parts)?
        {
            entry = self.with_parts(state, &parts)?;
        }
        let mut taken =
            state.hunks.iter().zip(&parts).filter(|(_, part)| matches!(part, Some(Part::All)));
        let builds_on_others = taken.any(|(hunk, _)| is_mixed(hunk));
        Ok(Committable { entry, builds_on_others, removes_others: *removes_others })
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
