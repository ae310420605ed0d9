//! Decisions on groups, and on edits in moves, as the runs of lines that the review model takes.

use std::collections::{BTreeSet, HashMap};

use belay_protocol::ErrorCode;
use belay_protocol::overview::{
    EDIT_IN_MOVE, EditInMove, GROUP, Group, GroupKind, Overview, Place, PlacePair, PlaceSide,
};
use belay_protocol::words::counted;
use belay_review::{Entry, Lines, Reviewer, Run, Texts, Transfer, Transfers, Verdict};
use belay_workspace::{Action, ScanMode, Scope, Workspace};

use super::analysis::{File, Subject};
use crate::failure::{Result, failure, refused};
use crate::review::Reviews;

pub fn is_group_id(id: &str) -> bool {
    id.starts_with(GROUP) || id.starts_with(EDIT_IN_MOVE)
}

impl Reviews {
    pub fn decide_groups(
        &self,
        (workspace, reviewer): (&Workspace, &Reviewer),
        verdict: Verdict,
        ids: &[String],
    ) -> Result<Action<'static>> {
        let ids: BTreeSet<&str> = ids.iter().map(String::as_str).collect();
        if !ids.iter().all(|id| is_group_id(id)) {
            let message = "Groups and single changes cannot be decided together.";
            return Err(failure(ErrorCode::Invalid, message, "Decide the groups first."));
        }
        workspace.refresh(ScanMode::Incremental)?;
        Ok(workspace.read_view(Scope::Pending, |view, texts| {
            let subject = Subject::of((workspace, reviewer), view, texts)?;
            let overview = self.analyse(&subject, texts)?;
            let chosen = Chosen::find(&overview, &ids).map_err(|it| refused(it.0))?;
            let transfers = Builder::new(&subject, texts, verdict).build(&overview, &chosen)?;
            Ok(Action::Transfer(verdict, transfers, chosen.describe()))
        })?)
    }
}

struct Chosen<'a> {
    groups: Vec<&'a Group>,
    edits: Vec<&'a EditInMove>,
}

impl<'a> Chosen<'a> {
    fn find(overview: &'a Overview, ids: &BTreeSet<&str>) -> Result<Self> {
        let groups: Vec<_> = overview.groups.iter().filter(|it| ids.contains(&*it.id)).collect();
        let edits: Vec<_> =
            overview.edits_in_moves.iter().filter(|it| ids.contains(&*it.id)).collect();
        let found = groups.iter().map(|it| &*it.id).chain(edits.iter().map(|it| &*it.id)).collect();
        let Some(missing) = ids.difference(&found).next() else {
            return Ok(Self { groups, edits });
        };
        let message = overview.problem.clone().unwrap_or_else(|| {
            format!(
                "Those lines have been edited or decided since they were shown ({missing:.40})."
            )
        });
        let hint = "Nothing was written. Look at the overview again, and decide anew.";
        Err(failure(ErrorCode::Stale, message, hint))
    }

    /// For "Reverted … in 3 files".
    fn describe(&self) -> String {
        match (&self.groups[..], self.edits.len()) {
            ([], 1) => "an edit in a move".into(),
            ([], edits) => format!("{edits} edits in moves"),
            ([group], 0) => match group.kind {
                GroupKind::Moved => "moved code".into(),
                GroupKind::Repeated => "a repeated replacement".into(),
                GroupKind::Formatting => "formatting".into(),
                GroupKind::Generated => "generated lines".into(),
            },
            (groups, 0) => counted(groups.len(), "group"),
            (groups, edits) => {
                format!("{} and {}", counted(groups.len(), "group"), counted(edits, "edit"))
            }
        }
    }
}

struct Builder<'a> {
    /// By their name on a side.
    files: HashMap<(PlaceSide, &'a [u8]), &'a File>,
    lines: HashMap<&'a [u8], [Lines; 2]>,
    texts: &'a Texts<'a>,
    /// The side that the decision changes.
    own: PlaceSide,
    transfers: Transfers,
}

impl<'a> Builder<'a> {
    fn new(subject: &'a Subject, texts: &'a Texts<'a>, verdict: Verdict) -> Self {
        let names = |file: &'a File| {
            let names = [(PlaceSide::Old, &file.old_path), (PlaceSide::New, &file.path)];
            names.map(|(side, path)| ((side, path.as_bytes()), file))
        };
        Self {
            files: subject.files.iter().flat_map(names).collect(),
            lines: HashMap::new(),
            texts,
            own: if verdict == Verdict::Accept { PlaceSide::Old } else { PlaceSide::New },
            transfers: Transfers::default(),
        }
    }

    fn build(mut self, overview: &Overview, chosen: &Chosen) -> belay_workspace::Result<Transfers> {
        for group in &chosen.groups {
            for PlacePair { old, new } in &group.pairs {
                let [(own, _), (other, text)] = self.ends(old, new)?;
                let is_move = group.kind == GroupKind::Moved;
                self.transfers.list.push(Transfer { own, other, text, is_move });
            }
        }

        let blocks = Blocks::of(overview);
        let is_chosen = |id: &str| chosen.edits.iter().any(|edit| edit.id == id);
        for edit in &overview.edits_in_moves {
            let block = blocks.beside(edit);
            // Left behind, an undecided edit would be a stray line, and its block would lack one.
            let is_move =
                block.is_some_and(|(group, _)| chosen.groups.iter().any(|it| it.id == group.id));
            if !is_move && !is_chosen(&edit.id) {
                continue;
            }
            let [(own, own_text), (other, other_text)] = self.ends(&edit.old, &edit.new)?;
            let [own_block, other_block] = match block {
                Some((_, pair)) => self.ends(&pair.old, &pair.new)?.map(|(_, text)| text),
                None => Default::default(),
            };
            let text = match (is_chosen(&edit.id), is_move) {
                (true, true) => other_text,
                (true, false) => shifted(&other_text, &other_block, &own_block),
                (false, _) => shifted(&own_text, &own_block, &other_block),
            };
            self.transfers.list.push(Transfer { own, other, text, is_move });
        }
        Ok(self.transfers)
    }

    /// The own end and the other, each with its text.
    fn ends(&mut self, old: &Place, new: &Place) -> belay_workspace::Result<[(Run, Vec<u8>); 2]> {
        let (old, new) = (self.end(old)?, self.end(new)?);
        Ok(if self.own == PlaceSide::Old { [old, new] } else { [new, old] })
    }

    fn end(&mut self, place: &Place) -> belay_workspace::Result<(Run, Vec<u8>)> {
        let file = self.files.get(&(place.side, &place.path.0[..])).copied();
        let file = file.ok_or(belay_workspace::Error::Unexpected)?;
        let name = file.path.as_bytes();
        if !self.lines.contains_key(name) {
            self.lines.insert(name, file.bytes(self.texts)?.map(Lines::new));
            self.transfers
                .shown
                .insert(file.path.clone(), file.entries.each_ref().map(Entry::content));
        }
        let start = place.start.saturating_sub(1);
        let (text, lines) = (&self.lines[name][place.side as usize], start..start + place.lines);
        if lines.end > text.all().end {
            return Err(belay_workspace::Error::Unexpected);
        }
        let text = text.slice(&lines).to_vec();
        Ok((Run { path: file.path.clone(), lines }, text))
    }
}

/// The parts of moved blocks, by the new lines that they start and end at.
struct Blocks<'a>(HashMap<(&'a [u8], u32, bool), (&'a Group, &'a PlacePair)>);

impl<'a> Blocks<'a> {
    fn of(overview: &'a Overview) -> Self {
        let mut parts = HashMap::new();
        for group in overview.groups.iter().filter(|group| group.kind == GroupKind::Moved) {
            for pair in &group.pairs {
                let Place { path, start, lines, .. } = &pair.new;
                parts.insert((&path.0[..], *start, false), (group, pair));
                parts.insert((&path.0[..], start + lines, true), (group, pair));
            }
        }
        Self(parts)
    }

    /// The part that is just above the edit on both sides, or else just below.
    fn beside(
        &self,
        EditInMove { old, new, .. }: &'a EditInMove,
    ) -> Option<(&'a Group, &'a PlacePair)> {
        let part = |line: u32, is_end: bool| {
            let found = self.0.get(&(&new.path.0[..], line, is_end)).copied();
            found.filter(|(_, pair)| pair.old.path == old.path)
        };
        let above =
            part(new.start, true).filter(|(_, it)| it.old.start + it.old.lines == old.start);
        let below = part(new.start + new.lines, false);
        above.or(below.filter(|(_, it)| it.old.start == old.start + old.lines))
    }
}

/// `text` with its indentation changed as a block's was, from the first of these versions to the second.
fn shifted(text: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let (mut from, mut to) = (indentation(from), indentation(to));
    // What both end with is the depth of that line within the block.
    while let (Some((a, shorter_from)), Some((b, shorter_to))) =
        (from.split_last(), to.split_last())
        && a == b
    {
        (from, to) = (shorter_from, shorter_to);
    }
    let shift = |line: &[u8]| match line.strip_prefix(from) {
        Some(rest) if !line.trim_ascii().is_empty() => [to, rest].concat(),
        _ => line.to_vec(),
    };
    text.split_inclusive(|&byte| byte == b'\n').flat_map(shift).collect()
}

/// Of the first line that is not blank.
fn indentation(text: &[u8]) -> &[u8] {
    let line = text.split(|&byte| byte == b'\n').find(|line| !line.trim_ascii().is_empty());
    line.map_or(&[], |line| &line[..line.len() - line.trim_ascii_start().len()])
}
