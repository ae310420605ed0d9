//! A patch of any of a file's hunks applies to its baseline, and makes just those changes.

use belay_review::{Entry, Hunk, Ledger, Texts, list, patch};

pub fn check(ledger: &Ledger, texts: &Texts) {
    for change in list(ledger.pending()) {
        let state = change.state.clone();
        let (Entry::File(base), Entry::File(disk)) = (&state.base, &state.disk) else { continue };
        let of_lines: Vec<_> = state.hunks.iter().filter(|hunk| hunk.edit().is_some()).collect();
        let (base, disk) = (texts.lines(base).unwrap(), texts.lines(disk).unwrap());
        for stride in 1..=of_lines.len().min(3) {
            let chosen: Vec<_> = of_lines.iter().step_by(stride).collect();
            let mut expected: Vec<_> = base.each(&base.all()).collect();
            for edit in chosen.iter().rev().filter_map(|hunk| hunk.edit()) {
                let replaced = edit.old.start as usize..edit.old.end as usize;
                expected.splice(replaced, disk.each(&edit.new));
            }
            let is_chosen = |hunk: &Hunk| chosen.iter().any(|it| it.id == hunk.id);
            let text = patch(std::slice::from_ref(&change), is_chosen, texts).unwrap();
            let patched = apply(&text, base.each(&base.all()).collect());
            assert!(patched == expected.concat(), "{}", String::from_utf8_lossy(&text));
        }
    }
}

/// As strict as can be: each line must be where the patch says, on both sides.
fn apply(patch: &[u8], old: Vec<&[u8]>) -> Vec<u8> {
    let lines = patch.split_inclusive(|&byte| byte == b'\n');
    let mut lines = lines.skip_while(|line| !line.starts_with(b"@@")).peekable();
    let (mut new, mut next) = (Vec::new(), 0);
    while let Some(mut line) = lines.next() {
        if line.starts_with(b"@@") {
            let numbers = str::from_utf8(line).unwrap().split(|it: char| !it.is_ascii_digit());
            let numbers: Vec<usize> = numbers.filter_map(|it| it.parse().ok()).collect();
            let start = |at: usize| numbers[at] - usize::from(numbers[at + 1] > 0);
            new.extend(&old[next..start(0)]);
            next = start(0);
            assert_eq!(new.len(), start(2));
            continue;
        }
        if lines.next_if(|line| line.starts_with(b"\\")).is_some() {
            line = &line[..line.len() - 1];
        }
        if line[0] != b'+' {
            assert_eq!(old[next], &line[1..]);
            next += 1;
        }
        if line[0] != b'-' {
            new.push(&line[1..]);
        }
    }
    [&new, &old[next..]].concat().concat()
}
