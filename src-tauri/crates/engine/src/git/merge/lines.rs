//! Judges what a branch does to one file, line by line.

use std::collections::{HashMap, HashSet};

use belay_review::{Edit, Lines, diff};

/// One file's versions, in the same form.
pub struct Versions {
    pub branch: Lines,
    /// Where the branch last met the target. A merge brings over the way from here to the branch.
    pub base: Lines,
    /// The target when the worktree was made. The way from here to the base is the target's own work.
    pub fork: Lines,
    /// What the user has accepted.
    pub baseline: Lines,
}

impl Versions {
    /// Whether the branch adds a line that the baseline lacks, or removes one that it has.
    pub fn has_unaccepted_lines(&self) -> bool {
        let Self { branch, base, fork, baseline } = self;
        if whole(branch) == whole(baseline) {
            return false;
        }
        // Among repeated lines two diffs can place one change apart, or two changes together. Counts cannot.
        let mut counts: HashMap<&[u8], [i64; 4]> = HashMap::new();
        for (at, text) in [branch, base, fork, baseline].into_iter().enumerate() {
            text.each(&text.all()).for_each(|line| counts.entry(line).or_default()[at] += 1);
        }
        let is_out_of_range = |&[found, base, fork, baseline]: &[i64; 4]| {
            let merged = base + baseline - fork;
            found > base.max(baseline).max(merged) || found < base.min(baseline).min(merged)
        };
        let has_base_work = whole(base) != whole(fork);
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

/// The lines that `new` has more often than `old`, or in another place.
pub fn added_lines<'a>(old: &Lines, new: &'a Lines) -> HashSet<&'a [u8]> {
    let lines = diff(old, new).into_iter().flat_map(|edit| edit.new);
    lines.map(|line| new.slice(&(line..line + 1))).collect()
}

fn whole(text: &Lines) -> &[u8] {
    text.slice(&text.all())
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
    fn versions(texts: [&str; 4]) -> Versions {
        let lines =
            |text: &str| Lines::new(text.bytes().flat_map(|it| [it, b'\n']).collect::<Vec<_>>());
        let [fork, base, baseline, branch] = texts.map(lines);
        Versions { branch, base, fork, baseline }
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
