//! Measures the changes that tests/overview/changes.js lays out. docs/development/testing.md has the method.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use belay_code::ChangedFile;
use belay_protocol::overview::{GroupKind, PlaceSide};

use crate::support::{LineId, changed, see};

pub struct Change {
    pub set: String,
    pub kind: String,
    pub folder: PathBuf,
    pub files: Vec<ChangedFile>,
}

fn entries(folder: &Path) -> BTreeMap<String, PathBuf> {
    let entries =
        fs::read_dir(folder).expect("`make overview` makes this folder").map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), entry.path())).collect()
}

pub fn read_folder(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    entries(folder).into_iter().map(|(name, file)| (name, fs::read(file).unwrap())).collect()
}

/// `CHANGES=tuning/black` chooses those whose folder has that in its path.
pub fn changes() -> Vec<Change> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../.tools/overview");
    let wanted = std::env::var("CHANGES").unwrap_or_default();
    let mut changes = Vec::new();
    for set in ["tuning", "held-out"] {
        for (kind, folder) in entries(&root.join(set)) {
            for folder in
                entries(&folder).into_values().filter(|it| it.to_string_lossy().contains(&wanted))
            {
                let [old, new] = ["old", "new"].map(|side| read_folder(&folder.join(side)));
                let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
                let files = (names.into_iter())
                    .map(|name| {
                        (name, [&old, &new].map(|side| side.get(name).cloned().unwrap_or_default()))
                    })
                    .filter(|(_, [old, new])| old != new)
                    .map(|(name, [old, new])| changed(name, old, new))
                    .collect();
                changes.push(Change { set: set.into(), kind: kind.clone(), folder, files });
            }
        }
    }
    changes
}

/// The lines that git paints as moved.
fn moved_for_git(folder: &Path) -> BTreeSet<LineId> {
    let output = Command::new("git")
        .args(["-c", "color.diff.oldMoved=blue", "-c", "color.diff.newMoved=blue"])
        .args([
            "diff",
            "--no-index",
            "--no-renames",
            "--color",
            "--color-moved=blocks",
            "-U0",
            "old",
            "new",
        ])
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .current_dir(folder)
        .output()
        .unwrap();
    let (mut moved, mut name, mut next) = (BTreeSet::new(), String::new(), [0, 0]);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let Some((colour, text)) = line.strip_prefix("\x1b[").and_then(|it| it.split_once('m'))
        else {
            continue;
        };
        if colour == "1" && text.starts_with("diff") {
            name = text.rsplit('/').next().unwrap().trim_end_matches("\x1b[m").into();
        } else if colour == "36" {
            next = [1, 2].map(|at| {
                text.split(' ').nth(at).unwrap()[1..].split(',').next().unwrap().parse().unwrap()
            });
        } else if colour != "1" && text.starts_with(['-', '+']) {
            let side = if text.starts_with('-') { PlaceSide::Old } else { PlaceSide::New };
            moved.extend((colour == "34").then(|| (name.clone(), side, next[side as usize])));
            next[side as usize] += 1;
        }
    }
    moved
}

#[test]
#[ignore = "needs the packages that `make overview` downloads"]
fn little_of_a_mechanical_change_is_left_to_read() {
    let mut totals: BTreeMap<(String, String), [usize; 5]> = BTreeMap::new();
    let row = |name: String, [changed, to_read, moved, by_git, missed]: [usize; 5]| {
        let share = 100.0 * to_read as f64 / changed as f64;
        println!(
            "{name:60} {to_read:6} of {changed:6} to read, {share:4.1}%; moved {moved}, by git {by_git}, of which left to read {missed}"
        );
    };
    for Change { set, kind, folder, files } in changes() {
        let seen = see(files);
        let by_git = moved_for_git(&folder);
        let read = seen.overview.read.iter().flat_map(crate::support::line_ids);
        let (changed, to_read) =
            (seen.overview.lines.changed as usize, seen.overview.lines.to_read as usize);
        let counts = [
            changed,
            to_read,
            seen.folded(GroupKind::Moved).len(),
            by_git.len(),
            read.filter(|it| by_git.contains(it)).count(),
        ];
        row(format!("  {set} {kind} {}", folder.file_name().unwrap().display()), counts);
        if std::env::var_os("SHOW").is_some() {
            println!("{:#?}", seen.titles());
            seen.overview.read.iter().for_each(|place| {
                print!("@ {} {:?} {}\n{}", place.path, place.side, place.start, seen.text(place))
            });
        }
        let total = totals.entry((set, kind)).or_default();
        total.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
    }
    let mut failed = Vec::new();
    for ((set, kind), counts @ [changed, to_read, moved, by_git, _]) in totals {
        row(format!("{set} {kind}"), counts);
        // clang-format and unexpand also change comments and strings, and are here for the plants.
        let has_target = !matches!(kind.as_str(), "release" | "clang-format" | "unexpand");
        if (has_target && to_read * 20 > changed) || (kind == "split" && moved < by_git) {
            failed.push((set, kind));
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
#[ignore = "needs the packages that `make overview` downloads"]
fn time_per_change() {
    for Change { set, kind, folder, files } in changes() {
        let time = |_| {
            let started = Instant::now();
            let lines = belay_code::overview(&files).lines.changed;
            (started.elapsed(), lines)
        };
        let (elapsed, lines) = (0..3).map(time).min().unwrap();
        let size: usize = files.iter().map(|file| file.old.len() + file.new.len()).sum();
        println!(
            "{set} {kind} {:?}: {} files, {} kB, {lines} lines, {elapsed:.0?}",
            folder.file_name().unwrap(),
            files.len(),
            size / 1000
        );
    }
}
