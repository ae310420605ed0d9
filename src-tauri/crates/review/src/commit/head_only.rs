//! Where HEAD holds what the baseline lacks, as after an agent's own commit or an undone accept.
//!
//! Such lines stay for as long as they are pending. They go once they are reverted, or replaced by accepted ones.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use belay_ids::StepId;

use super::labels::{HEAD_ONLY, any_matches, has_others, overlap};
use super::{FileHistory, StepKind, StepRecord, TurnCommit};
use crate::pairing::are_same;
use crate::{Edit, Entry, Hunk, Lines, Result, Side, Span, diff};

/// How much of a hunk from HEAD to the baseline a commit takes.
pub enum Part {
    All,
    /// These take the place of HEAD's side.
    Bytes(Vec<u8>),
}

/// HEAD's text with these parts of the baseline's.
pub fn spliced(head: &Lines, base: &Lines, parts: &[(&Edit, &Part)]) -> Vec<u8> {
    head.spliced(parts.iter().map(|(edit, part)| match part {
        Part::All => (edit.old.clone(), base.slice(&edit.new)),
        Part::Bytes(bytes) => (edit.old.clone(), &bytes[..]),
    }))
}

pub struct HeadOnly<'a> {
    history: &'a FileHistory<'a>,
    base: &'a Entry,
    disk: &'a Entry,
    head_text: Aligned,
    base_text: Aligned,
    /// The lines that HEAD has more or less often than the baseline.
    unbalanced: HashSet<Vec<u8>>,
    /// Those that the disk has and HEAD lacks. Where lines have moved, the diff to the disk need not pair them.
    only_on_disk: HashSet<Vec<u8>>,
    /// What the disk was before and after each of the session's reverts, and then each of its turns.
    reverts: Vec<[Entry; 2]>,
    turns: Vec<[&'a Entry; 2]>,
    reverted: HashSet<Vec<u8>>,
    /// The lines that its reverts, and the turns that have been read so far, added or removed.
    touched: HashSet<Vec<u8>>,
    unread_turns: usize,
    has_read_commits: bool,
}

/// A text, with where the disk has each of its lines.
struct Aligned {
    lines: Lines,
    on_disk: Vec<Option<u32>>,
    /// For each line of the disk, whether this text has it.
    has: Vec<bool>,
}

impl Aligned {
    fn new(lines: Lines, disk: &Lines) -> Self {
        let (mut on_disk, mut has) = (vec![None; lines.all().len()], vec![false; disk.all().len()]);
        let end =
            Edit { old: lines.all().end..lines.all().end, new: disk.all().end..disk.all().end };
        let mut next = (0, 0);
        for Edit { old, new } in diff(&lines, disk).into_iter().chain([end]) {
            for (line, there) in (next.0..old.start).zip(next.1..) {
                (on_disk[line as usize], has[there as usize]) = (Some(there), true);
            }
            next = (old.end, new.end);
        }
        Self { lines, on_disk, has }
    }

    fn each(&self, range: &Range<u32>) -> impl Iterator<Item = (&[u8], Option<u32>)> {
        self.lines.each(range).zip(self.on_disk[range.start as usize..].iter().copied())
    }

    /// Whether the disk has these lines or, if there are none, nothing in their place.
    fn is_on_disk(&self, range: &Range<u32>) -> bool {
        if !range.is_empty() {
            return self.each(range).all(|(_, there)| there.is_some());
        }
        let at = range.start as usize;
        let before = at.checked_sub(1).map_or(Some(0), |line| self.on_disk[line].map(|it| it + 1));
        let after = self.on_disk.get(at).copied().unwrap_or(Some(self.has.len() as u32));
        before.is_some() && before == after
    }
}

impl<'a> HeadOnly<'a> {
    pub fn new(history: &'a FileHistory<'a>, base: &'a Entry, disk: &'a Entry) -> Result<Self> {
        let on_disk = lines(history, disk)?;
        let (mut reverts, mut turns) = (Vec::new(), Vec::new());
        let normalize = |entry| history.sources.normalize(entry);
        let writes: Vec<_> = history.records.iter().filter(|it| it.moves(Side::Disk)).collect();
        let is_revert = |it: &StepRecord| it.kind == StepKind::Revert && it.is_by(history.session);
        for run in writes.chunk_by(|one, next| is_revert(one) && is_revert(next)) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let [before, after] = [&first.before.disk, &last.after.disk];
            if is_revert(first) {
                reverts.push([normalize(before)?, normalize(after)?]);
            } else if first.is_by(history.session) {
                turns.push([before, after]);
            }
        }
        let (mut reverted, mut touched) = (HashSet::new(), HashSet::new());
        for [before, after] in &reverts {
            let [removed, added] = changed_lines(history, before, after)?;
            touched.extend(added.into_iter().chain(removed.iter().cloned()));
            reverted.extend(removed);
        }
        let (in_head, in_base) = (lines(history, history.head)?, lines(history, base)?);
        let counts = counts([&in_head, &in_base, &on_disk]);
        let counted = |test: fn(&[i32; 3]) -> bool| {
            counts.iter().filter(|(_, it)| test(it)).map(|(line, _)| line.to_vec()).collect()
        };
        Ok(Self {
            unbalanced: counted(|[head, base, _]| head != base),
            only_on_disk: counted(|&[head, _, disk]| head == 0 && disk > 0),
            head_text: Aligned::new(in_head, &on_disk),
            base_text: Aligned::new(in_base, &on_disk),
            unread_turns: turns.len(),
            has_read_commits: false,
            history,
            base,
            disk,
            reverts,
            turns,
            reverted,
            touched,
        })
    }

    /// `is_own` says whether an accept of the session's had a hand in the hunk, and `own` are all that it accepted.
    pub fn part(&mut self, hunk: &Hunk, is_own: bool, own: &[Hunk]) -> Result<Option<Part>> {
        let (head, base, disk) = (self.history.head, self.base, self.disk);
        let has_others = has_others(hunk);
        let is_taken = match &hunk.span {
            Span::Lines(edit) => {
                let is_held = self.holds_pending(&edit.old);
                if !is_held && (are_same(base, disk) || self.base_text.is_on_disk(&edit.new)) {
                    is_own || self.is_sessions(edit, has_others)?
                } else if is_own
                    && !is_held
                    && !self.head_text.is_on_disk(&edit.old)
                    && any_matches(hunk, own, overlap)
                {
                    true
                } else {
                    return Ok(self.decided_lines(edit, is_own, has_others));
                }
            }
            Span::Mode => {
                let is_changed = |[old, new]: [&Entry; 2]| is_executable(old) != is_executable(new);
                let reverts = self.reverts.iter().map(|[old, new]| [old, new]);
                is_executable(base) == is_executable(disk)
                    && (is_own || reverts.chain(self.turns.iter().copied()).any(is_changed))
            }
            _ if are_same(head, disk) => false,
            _ if are_same(base, disk) => {
                is_own || self.was_reverted(head) || self.was_written(head)?
            }
            _ if head.text().and(disk.text()).is_some() => {
                let edit = Edit { old: self.head_text.lines.all(), new: 0..0 };
                if !is_own || self.holds_pending(&edit.old) {
                    return self.new_file();
                }
                true
            }
            _ => is_own || self.was_reverted(head),
        };
        Ok(is_taken.then_some(Part::All))
    }

    /// For a file that the baseline lacks. If it is a pending rename, a revert brings back lines of its old name.
    fn new_file(&mut self) -> Result<Option<Part>> {
        let FileHistory { records, sources, .. } = self.history;
        let state = sources.transition(records[records.len() - 1].step)?.after;
        if let Some(renamed) = &state.renamed {
            let former = lines(self.history, &sources.normalize(&renamed.base)?)?;
            self.base_text = Aligned::new(former, &lines(self.history, self.disk)?);
        }
        let (head, base) = (&self.head_text.lines, &self.base_text.lines);
        let edits = diff(head, base);
        let parts =
            edits.iter().filter_map(|edit| Some((edit, self.decided_lines(edit, false, false)?)));
        let parts: Vec<_> = parts.collect();
        let bytes =
            spliced(head, base, &Vec::from_iter(parts.iter().map(|(edit, part)| (*edit, part))));
        let part = if bytes.is_empty() { Part::All } else { Part::Bytes(bytes) };
        Ok((!parts.is_empty()).then_some(part))
    }

    /// Among repeated lines, two hunks can remove and add a line that has never moved, and taking one would lose or
    /// repeat it. This takes the other too, and returns whether there was any.
    pub fn take_other_ends(
        &self,
        made: &Entry,
        hunks: &[Hunk],
        parts: &mut [Option<Part>],
    ) -> Result<bool> {
        if made == self.history.head || made == self.base {
            return Ok(false);
        }
        let (head, base) = (&self.head_text.lines, &self.base_text.lines);
        let (made, disk) = (lines(self.history, made)?, lines(self.history, self.disk)?);
        let counts = counts([&made, head, base, &disk]);
        let is_miscounted = |line: &[u8]| {
            let [made, known @ ..] = counts[line];
            is_distinctive(line)
                && (known.iter().all(|it| made < *it) || known.iter().all(|it| made > *it))
        };
        let mut has_taken = false;
        for (hunk, part) in hunks.iter().zip(parts) {
            if let Some(edit) = hunk.edit()
                && hunk.origins.contains(&HEAD_ONLY)
                && !matches!(part, Some(Part::All))
                && head.each(&edit.old).chain(base.each(&edit.new)).any(is_miscounted)
            {
                (*part, has_taken) = (Some(Part::All), true);
            }
        }
        Ok(has_taken)
    }

    /// Whether one of these lines of HEAD is on the disk and not in the baseline.
    fn holds_pending(&self, lines: &Range<u32>) -> bool {
        self.head_text
            .each(lines)
            .any(|(_, there)| there.is_some_and(|it| !self.base_text.has[it as usize]))
    }

    /// For a hunk that is partly pending: HEAD's lines less the reverted ones, with those that were accepted or brought back.
    fn decided_lines(&self, edit: &Edit, is_own: bool, has_others: bool) -> Option<Part> {
        let is_kept = |(line, there): &(&[u8], Option<u32>)| {
            there.is_some() || !self.reverted.contains(*line)
        };
        let kept: Vec<_> = self.head_text.each(&edit.old).filter(is_kept).collect();
        if kept.is_empty() && !edit.old.is_empty() {
            return Some(Part::All);
        }
        let is_added = |(line, there): &(&[u8], Option<u32>)| {
            there.map_or(is_distinctive(line) && self.only_on_disk.contains(*line), |it| {
                !self.head_text.has[it as usize]
            }) && !has_others
                && (is_own || self.touched.contains(*line))
        };
        let mut added = self.base_text.each(&edit.new).filter(is_added).peekable();
        if kept.len() == edit.old.len() && added.peek().is_none() {
            return None;
        }
        let mut merged = Vec::new();
        for (line, there) in kept {
            while let Some((earlier, _)) = added.next_if(|(_, at)| at.is_some() && *at < there) {
                merged.push(earlier);
            }
            merged.push(line);
        }
        let mut bytes = Vec::new();
        for line in merged.into_iter().chain(added.map(|(line, _)| line)) {
            bytes.extend(bytes.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            bytes.extend_from_slice(line);
        }
        Some(Part::Bytes(bytes))
    }

    /// Whether the session made what HEAD has here. The user's own commits and resets move HEAD too.
    fn is_sessions(&mut self, edit: &Edit, has_others: bool) -> Result<bool> {
        // Where lines have moved, this diff need not name the same ones as the turns' did.
        let differs = |line: &&[u8]| self.unbalanced.contains(*line);
        let mut lines: Vec<_> = self.head_text.lines.each(&edit.old).filter(differs).collect();
        if lines.is_empty() {
            lines.extend(self.base_text.lines.each(&edit.new).filter(differs));
        }
        if lines.is_empty() {
            return Ok(!has_others);
        }
        loop {
            let is_touched = |line: &[u8]| self.touched.contains(line);
            if lines.iter().copied().filter(|line| is_distinctive(line)).any(is_touched)
                || lines.iter().copied().all(is_touched)
            {
                return Ok(true);
            }
            let Some(latest) = self.unread_turns.checked_sub(1) else {
                if std::mem::replace(&mut self.has_read_commits, true) {
                    return Ok(false);
                }
                self.touched.extend(self.lines_made_in_commits()?);
                continue;
            };
            let [before, after] =
                self.turns[latest].map(|entry| self.history.sources.normalize(entry));
            self.touched
                .extend(changed_lines(self.history, &before?, &after?)?.into_iter().flatten());
            self.unread_turns = latest;
        }
    }

    /// The lines that a turn changed and committed, whether or not it left them so. The folder's earlier work, which
    /// `git commit -a` takes along, is not among them.
    fn lines_made_in_commits(&self) -> Result<Vec<Vec<u8>>> {
        let mut made = Vec::new();
        for TurnCommit { step, before, after } in self.history.sources.commits()? {
            let in_folder = changed_lines(self.history, &self.disk_before(step)?, &after)?;
            let in_folder: HashSet<_> = in_folder.into_iter().flatten().collect();
            let in_git = changed_lines(self.history, &before, &after)?.into_iter().flatten();
            made.extend(in_git.filter(|line| in_folder.contains(line)));
        }
        Ok(made)
    }

    fn disk_before(&self, step: StepId) -> Result<Entry> {
        let FileHistory { records, sources, .. } = self.history;
        match records.iter().find(|it| it.step >= step) {
            Some(record) => sources.normalize(&record.before.disk),
            None => Ok(self.disk.clone()),
        }
    }

    fn was_reverted(&self, entry: &Entry) -> bool {
        self.reverts.iter().any(|[before, _]| are_same(before, entry))
    }

    /// Whether a turn left or committed this, or made a file that the baseline lacks.
    fn was_written(&self, entry: &Entry) -> Result<bool> {
        for [before, after] in self.turns.iter().rev() {
            let is_new = !self.base.exists() && (!before.exists() || before.is_folder());
            if is_new || are_same(&self.history.sources.normalize(after)?, entry) {
                return Ok(true);
            }
        }
        for TurnCommit { step, after, .. } in self.history.sources.commits()? {
            if are_same(&after, entry) && !are_same(&self.disk_before(step)?, entry) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// None for what is not a text.
fn lines(history: &FileHistory, entry: &Entry) -> Result<Lines> {
    entry.text().map_or_else(|| Ok(Lines::new(Vec::new())), |file| history.texts.lines(file))
}

/// Those removed, and those added.
fn changed_lines(
    history: &FileHistory,
    before: &Entry,
    after: &Entry,
) -> Result<[Vec<Vec<u8>>; 2]> {
    let (before, after) = (lines(history, before)?, lines(history, after)?);
    let edits = diff(&before, &after);
    let removed = edits.iter().flat_map(|edit| before.each(&edit.old)).map(Vec::from);
    let added = edits.iter().flat_map(|edit| after.each(&edit.new)).map(Vec::from);
    Ok([removed.collect(), added.collect()])
}

/// How often each text has each line.
pub fn counts<const N: usize>(texts: [&Lines; N]) -> HashMap<&[u8], [i32; N]> {
    let mut counts = HashMap::new();
    for (index, text) in texts.into_iter().enumerate() {
        text.each(&text.all()).for_each(|line| counts.entry(line).or_insert([0; N])[index] += 1);
    }
    counts
}

/// A blank line or a bracket alone is found in anyone's work.
fn is_distinctive(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

fn is_executable(entry: &Entry) -> bool {
    entry.file().is_some_and(|file| file.mode & 0o100 != 0)
}
