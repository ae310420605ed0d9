//! Whether what a branch does to one file was accepted, line by line.

use std::collections::HashSet;

use super::head_only::counts;
use crate::fold::resolve_hunks;
use crate::{Edit, Entry, FileState, Hunk, Lines, Origin, RelPath, Result, Side, Texts, diff};

/// One file's versions, in the same form.
pub struct BranchFile {
    pub branch: Lines,
    /// Where the branch last met the target. A merge brings over the way from here to the branch.
    pub base: Lines,
    /// The target when the worktree was made. The way from here to the base is the target's own work.
    pub fork: Lines,
    /// What the user has accepted.
    pub baseline: Lines,
}

impl BranchFile {
    /// Whether the branch adds a line that the baseline lacks, or removes one that it has.
    pub fn has_unaccepted_lines(&self) -> bool {
        let Self { branch, base, fork, baseline } = self;
        if branch.bytes() == baseline.bytes() {
            return false;
        }
        // Among repeated lines two diffs can place one change apart, or two changes together. Counts cannot.
        let counts = counts([branch, base, fork, baseline]);
        let is_out_of_range = |&[found, base, fork, baseline]: &[i32; 4]| {
            let merged = base + baseline - fork;
            found > base.max(baseline).max(merged) || found < base.min(baseline).min(merged)
        };
        let has_base_work = base.bytes() != fork.bytes();
        let is_explained = |line: u32| {
            let [found, base, fork, baseline] = counts[branch.slice(&(line..line + 1))];
            has_base_work && found <= base + baseline - fork
        };
        let (unaccepted, dropped) = (lacking(branch, baseline), lacking(base, baseline));
        counts.values().any(is_out_of_range)
            || diff(base, branch).into_iter().any(|Edit { mut old, mut new }| {
                new.any(|line| unaccepted[line as usize] && !is_explained(line))
                    || old.any(|line| !dropped[line as usize])
            })
    }

    /// The lines that the target gained since `met`, and that the branch removes with nothing in their place but what
    /// it had then, as `own`.
    pub fn dropped_base_lines(&self, met: &Lines, own: &Lines) -> Vec<&[u8]> {
        let Self { branch, base, .. } = self;
        let (gained, new) = (lacking(base, met), lacking(branch, own));
        let mut edits = diff(base, branch);
        edits.retain(|edit| !edit.new.clone().any(|line| new[line as usize]));
        let lines = edits.into_iter().flat_map(|edit| edit.old).filter(|it| gained[*it as usize]);
        lines.map(|line| base.slice(&(line..line + 1))).collect()
    }
}

impl FileState {
    /// Whether anything is pending but the user's own edits, which need no review.
    pub fn needs_review(&self) -> bool {
        !self.hunks.iter().all(is_users)
    }

    /// The baseline with those edits.
    pub fn with_users_edits(&self, path: &RelPath, texts: &Texts) -> Result<Entry> {
        let users = self.hunks.iter().filter(|hunk| is_users(hunk)).map(|hunk| hunk.id);
        Ok(resolve_hunks(path, self, Side::Base, &users.collect(), texts)?.base)
    }
}

/// Whether the user made it with no turn open.
fn is_users(hunk: &Hunk) -> bool {
    hunk.is_outside() && !hunk.origins.contains(&Origin::Concurrent)
}

/// Its kind and mode become lines of their own, and so does all of a binary file. No text has a line with a NUL.
pub fn comparable_lines(entry: &Entry, texts: &Texts) -> Result<Lines> {
    let mark = |what: &str| format!("\0{what}\n").into_bytes();
    Ok(Lines::new(match entry {
        Entry::File(file) => {
            let mode = if file.mode & 0o100 == 0 { Vec::new() } else { mark("executable") };
            let content = match file.text {
                Some(_) => texts.bytes(file)?.to_vec(),
                None => mark(&format!("{:?}", file.content.0)),
            };
            [mark("file"), mode, content].concat()
        }
        Entry::Link(target) => mark(&format!("link {}", target.escape_ascii())),
        _ => Vec::new(),
    }))
}

/// The lines that `new` has more often than `old`, or in another place.
pub fn added_lines(old: &Lines, new: &Lines) -> HashSet<Vec<u8>> {
    diff(old, new).iter().flat_map(|edit| new.each(&edit.new)).map(Vec::from).collect()
}

/// For each line of `text`, whether `other` lacks it.
fn lacking(text: &Lines, other: &Lines) -> Vec<bool> {
    let mut lacking = vec![false; text.all().len()];
    for Edit { old, .. } in diff(text, other) {
        lacking[old.start as usize..old.end as usize].fill(true);
    }
    lacking
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each character is a line.
    fn versions(texts: [&str; 4]) -> BranchFile {
        let lines =
            |text: &str| Lines::new(text.bytes().flat_map(|it| [it, b'\n']).collect::<Vec<_>>());
        let [fork, base, baseline, branch] = texts.map(lines);
        BranchFile { branch, base, fork, baseline }
    }

    #[test]
    fn only_the_branchs_own_changes_need_to_be_in_the_baseline() {
        for (texts, stops) in [
            (["abcd", "abcd", "aXcd", "aXcd"], false),
            (["abcd", "abcd", "aXcd", "aXcY"], true),
            (["abcd", "abcd", "aXcd", "aXd"], true),
            (["abcd", "abcd", "abcd", "acdb"], true),
            (["abcd", "abcd", "aXcY", "aXcd"], false),
            (["a}}d", "a}}d", "X}}d", "X}}}d"], true),
            (["abcd", "abcM", "aXcd", "aXcM"], false),
            (["abcd", "abd", "acd", "ad"], false),
            (["a}", "a}M}", "a}X}", "a}X}M}"], false),
            (["abcd", "aMcd", "aXcd", "aRcd"], true),
            (["abcd", "aMcd", "aRcd", "aRcd"], false),
        ] {
            assert_eq!(versions(texts).has_unaccepted_lines(), stops, "{texts:?}");
        }
    }

    #[test]
    fn the_targets_work_may_be_replaced_but_not_dropped() {
        for (texts, own, dropped) in [
            (["abcd", "abcM", "aXcd", "aXcd"], "a\nb\nc\nd\n", "M\n"),
            (["abcd", "aMcd", "aRcd", "aRcd"], "a\nX\nc\nd\n", ""),
            (["abcd", "aMcd", "aXcd", "aXcd"], "a\nX\nc\nd\n", "M\n"),
        ] {
            let (versions, own) = (versions(texts), Lines::new(own.as_bytes().to_vec()));
            let found = versions.dropped_base_lines(&versions.fork, &own).concat();
            assert_eq!(found, dropped.as_bytes(), "{texts:?}");
        }
    }
}
