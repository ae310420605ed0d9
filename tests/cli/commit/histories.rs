//! Random histories of turns, edits, decisions, commits and merges, judged by what plain git then holds.
//!
//! Each file is a row of slots, which are the agent's or the user's. Every text that is written has a serial number, so
//! a slot in HEAD tells whose it is and how old. `HISTORIES` sets how many are played under each of git's settings, and
//! `HISTORIES_SEED` the first seed.

use std::collections::BTreeSet;

use super::{Random, bare_hands, says};
use crate::harness::{Machine, text};

const MOVES: usize = 30;
/// The first two have [`SLOTS`] slots, of which every third is the user's. The others are one slot, the agent's, and
/// are absent while that is empty.
const FILES: [&str; 4] = ["a.txt", "dir/b.txt", "old.txt", "new.txt"];
const SLOTS: usize = 6;
const DIVIDER: &str = "# slot";

#[derive(Clone, Copy)]
struct Setting {
    /// Run in the new repository.
    script: &'static str,
    ending: &'static str,
}

const fn setting(script: &'static str) -> Setting {
    Setting { script, ending: "\n" }
}

macro_rules! under {
    ($($name:ident: $setting:expr,)*) => {$(
        #[test]
        fn $name() {
            let count = std::env::var("HISTORIES").map_or(1, |count| count.parse().unwrap());
            for seed in (Random::first_seed()..).take(count) {
                History::new($setting, stringify!($name), seed).play();
            }
        }
    )*};
}

under! {
    plain: setting(""),
    autocrlf: Setting { ending: "\r\n", ..setting("git config core.autocrlf true") },
    eol_attribute: Setting { ending: "\r\n", ..setting("echo '*.txt text eol=crlf' > .gitattributes") },
    filter: setting(
        "git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
        echo '*.txt filter=rot' > .gitattributes"
    ),
    lossy_filter: setting(
        "git config filter.strip.clean 'sed /^output/d'; git config filter.strip.smudge cat
        echo '*.txt filter=strip' > .gitattributes"
    ),
    lfs: setting("git lfs install --local; git lfs track '*.txt'"),
    links_and_modes_off: setting(
        "ln -s a.txt link; git add link; git config core.symlinks false; git config core.filemode false
        rm link; git checkout link"
    ),
    index_flags: setting(
        "echo 1 > skipped; echo 1 > assumed; git add .; git update-index --skip-worktree skipped
        git update-index --assume-unchanged assumed; git update-index --index-version 4 --untracked-cache
        git config core.splitIndex true; echo 2 > skipped; echo 2 > assumed"
    ),
    submodule: setting(
        "git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m lib
        git -c protocol.file.allow=always submodule -q add ~/lib lib; git -C lib commit -q --allow-empty -m moved"
    ),
    // Git before 2.45 has no reftable.
    reftable_and_sha256: setting(
        "rm -rf .git; git init -qb main --object-format=sha256 --ref-format=reftable ||
        git init -qb main --object-format=sha256"
    ),
}

/// For each file, the lines of each slot.
type Tree = Vec<Vec<Vec<String>>>;

struct History {
    machine: Machine,
    setting: Setting,
    random: Random,
    serial: u32,
    turns: usize,
    /// Whether the session has a worktree, which is merged into `main` in the end.
    has_worktree: bool,
    /// The slots' texts that a revert took off the disk, and that have not been there since.
    reverted: BTreeSet<Vec<String>>,
    /// Those that Belay has committed.
    landed: BTreeSet<Vec<String>>,
    log: Vec<String>,
}

fn is_users(file: usize, slot: usize) -> bool {
    file < 2 && slot % 3 == 1
}

fn slots() -> impl Iterator<Item = (usize, usize)> {
    (0..FILES.len())
        .flat_map(|file| (0..if file < 2 { SLOTS } else { 1 }).map(move |slot| (file, slot)))
}

/// Nothing for an empty slot.
fn serial(lines: &[String]) -> Option<u32> {
    lines.first()?.split(' ').nth(1)?.parse().ok()
}

impl History {
    fn new(setting: Setting, name: &str, seed: u64) -> Self {
        let machine = bare_hands();
        machine.install("git-lfs", r#"exec /usr/bin/git-lfs "$@""#);
        machine.sh(&format!("set -e\n{}", setting.script)).ok();
        let random =
            name.bytes().fold(seed, |all, byte| all.wrapping_mul(31).wrapping_add(byte.into()));
        let log = vec![format!("{name}, HISTORIES_SEED={seed}")];
        let mut history = Self {
            machine,
            setting,
            random: Random(random),
            serial: 0,
            turns: 0,
            has_worktree: (seed as usize + name.len()).is_multiple_of(2),
            reverted: BTreeSet::new(),
            landed: BTreeSet::new(),
            log,
        };
        let mut tree: Tree = vec![Vec::new(); FILES.len()];
        for (file, slot) in slots() {
            tree[file].push(if file == 3 {
                Vec::new()
            } else {
                vec![format!("start 0 {file} {slot}")]
            });
        }
        (0..FILES.len())
            .for_each(|file| drop(history.machine.sh(&history.writing(&tree, file)).ok()));
        history.machine.sh("git add .gitattributes; git add '*.txt'; git commit -qm first").ok();
        if history.has_worktree {
            history.machine.workspace =
                text(&history.machine.json(&["new", ".", "--worktree"])["workspace"]).into();
            // A checkout lacks what a filter drops. The first turn would otherwise write that into the user's slots.
            (0..FILES.len())
                .for_each(|file| drop(history.machine.sh(&history.writing(&tree, file)).ok()));
            history.machine.json(&["accept", "--all", "--others"]);
            return history;
        }
        if history.pick(2) == 0 {
            history.edit_as_user();
        }
        history.machine.new_session();
        history
    }

    fn pick(&mut self, below: usize) -> usize {
        self.random.below(below)
    }

    fn pick_slot(&mut self, is_wanted: impl Fn(usize, usize) -> bool) -> Option<(usize, usize)> {
        let all: Vec<_> = slots().filter(|&(file, slot)| is_wanted(file, slot)).collect();
        (!all.is_empty()).then(|| all[self.pick(all.len())])
    }

    fn fresh(&mut self, author: &str) -> Vec<String> {
        self.serial += 1;
        (0..=self.pick(2)).map(|line| format!("{author} {} {line}", self.serial)).collect()
    }

    /// A script that writes one file of the tree.
    fn writing(&self, tree: &Tree, file: usize) -> String {
        let mut lines = Vec::new();
        for (slot, text) in tree[file].iter().enumerate() {
            lines.extend((file < 2).then(|| format!("{DIVIDER} {slot}")));
            lines.extend(text.iter().cloned());
            let is_lossy = self.setting.script.contains("filter.strip");
            lines.extend(
                serial(text).filter(|_| is_lossy).map(|it| format!("output {it} {file} {slot}")),
            );
        }
        let text: String =
            lines.iter().map(|line| format!("{line}{}", self.setting.ending)).collect();
        match text.is_empty() {
            true => format!("rm -f {}", FILES[file]),
            false => format!("mkdir -p dir; printf '{}' > {}", text.escape_default(), FILES[file]),
        }
    }

    /// `printing` prints the file `$f`, or fails.
    fn read(&self, printing: &str) -> Tree {
        let script =
            format!("for f in {}; do {printing} 2> /dev/null; printf '\\0'; done", FILES.join(" "));
        let file = |text: &str| {
            let mut slots = if text.starts_with(DIVIDER) { Vec::new() } else { vec![Vec::new()] };
            for line in text.lines().filter(|line| !line.starts_with("output")) {
                match line.starts_with(DIVIDER) {
                    true => slots.push(Vec::new()),
                    false => slots.last_mut().unwrap().push(line.to_owned()),
                }
            }
            slots
        };
        self.machine.sh(&script).ok().stdout.split_terminator('\0').map(file).collect()
    }

    fn disk(&self) -> Tree {
        self.read("cat $f")
    }

    /// In a commit or, for no name, in the index.
    fn in_git(&self, revision: &str) -> Tree {
        self.read(&format!("git cat-file --filters {revision}:$f"))
    }

    /// The disk without what is pending.
    fn baseline(&self) -> Tree {
        let script =
            "set -e; rm -rf ~/base; mkdir ~/base; cp -r *.txt dir ~/base; belay diff > ~/patch
            cd ~/base; test ! -s ~/patch || git apply -R --include='*.txt' ~/patch";
        self.machine.sh(script).ok();
        self.read("cat ~/base/$f")
    }

    fn user_runs(&mut self, script: &str) {
        self.log.push(format!("user: {script}"));
        self.machine.sh(script).ok();
    }

    fn edit_as_user(&mut self) {
        let (mut tree, (file, slot)) = (self.disk(), self.pick_slot(is_users).unwrap());
        tree[file][slot] = if self.pick(5) == 0 { Vec::new() } else { self.fresh("user") };
        let staging =
            if self.pick(3) == 0 { format!("; git add {}", FILES[file]) } else { String::new() };
        self.user_runs(&(self.writing(&tree, file) + &staging));
    }

    fn fix_a_typo(&mut self) {
        let mut tree = self.disk();
        let is_agents =
            |file: usize, slot: usize| !is_users(file, slot) && serial(&tree[file][slot]) > Some(0);
        if let Some((file, slot)) = self.pick_slot(is_agents) {
            tree[file][slot] = self.fresh("fixed");
            self.user_runs(&self.writing(&tree, file));
        }
    }

    fn turn(&mut self) {
        let (mut tree, mut script) = (self.disk(), Vec::new());
        for _ in 0..=self.pick(3) {
            let (file, slot) = self.pick_slot(|file, slot| !is_users(file, slot)).unwrap();
            tree[file][slot] = if self.pick(5) == 0 { Vec::new() } else { self.fresh("agent") };
            script.push(self.writing(&tree, file));
        }
        match self.pick(6) {
            0 | 1 => script.push("git add -A '*.txt'; git commit -qm agent --allow-empty".into()),
            2 => script.push("git add -A '*.txt'".into()),
            _ => {}
        }
        self.log.push(format!("turn: {}", script.join("\n      ")));
        self.machine.turn(&script.join("\n"));
        self.turns += 1;
    }

    /// It may be refused as a conflict.
    fn operate(&mut self, arguments: &[&str]) {
        let (before, ran) = (self.disk(), self.machine.belay(arguments));
        self.log.push(format!(
            "belay {}: {} {}",
            arguments.join(" "),
            ran.status,
            ran.stdout.trim_end()
        ));
        assert!([0, 3].contains(&ran.status), "{ran:?}");
        let after = self.disk();
        for (file, slot) in slots().filter(|&(file, slot)| before[file][slot] != after[file][slot])
        {
            self.reverted.remove(&after[file][slot]);
            if arguments[0] != "undo" {
                self.reverted.insert(before[file][slot].clone());
            }
        }
    }

    /// The user reverts none of their own work.
    fn decide_a_hunk(&mut self, verdict: &str) {
        let files = self.machine.json(&["diff"]);
        let hunks =
            files.as_array().unwrap().iter().flat_map(|file| file["hunks"].as_array().unwrap());
        let is_wanted = |hunk: &&serde_json::Value| {
            verdict == "accept" || hunk["origins"].to_string().contains("turn")
        };
        let ids: Vec<_> = hunks.filter(is_wanted).map(|hunk| text(&hunk["id"])).collect();
        if !ids.is_empty() {
            let id = &ids[self.pick(ids.len())];
            self.operate(&[verdict, "--id", id]);
        }
    }

    fn commit(&mut self) {
        let (head, index, base, disk) =
            (self.in_git("HEAD"), self.in_git(""), self.baseline(), self.disk());
        let others = "git ls-files -v -s | grep -v txt; git ls-tree -r HEAD | grep -v txt; true";
        let others_before = says(&self.machine, others);
        let mut ran = self.machine.belay(&["commit", "-m", "work"]);
        if ran.status == 3 {
            let is_staged = |(file, slot): (usize, usize)| {
                !is_users(file, slot) && index[file][slot] != head[file][slot]
            };
            assert!(slots().any(is_staged) && !ran.stderr.contains("builds on"), "{ran:?}");
            assert!(
                (&self.in_git("HEAD"), &self.in_git("")) == (&head, &index),
                "a refused commit changed something"
            );
            ran = self.machine.belay(&["commit", "-m", "work", "--others"]);
        }
        self.log.push(format!("belay commit: {}", ran.ok().stdout.trim_end()));

        let (new_head, new_index) = (self.in_git("HEAD"), self.in_git(""));
        assert_eq!((&self.disk(), says(&self.machine, others)), (&disk, others_before));
        for (file, slot) in slots() {
            let [was, now, base, disk] =
                [&head, &new_head, &base, &disk].map(|tree| &tree[file][slot]);
            let place = format!(
                "{} slot {slot}: HEAD had {was:?}, the baseline {base:?}, the disk {disk:?}",
                FILES[file]
            );
            if is_users(file, slot) {
                assert_eq!(now, was, "the user's work went in. {place}");
                assert_eq!(
                    new_index[file][slot], index[file][slot],
                    "the user's staging changed. {place}"
                );
                continue;
            }
            assert!(now == was || now == base, "HEAD gained {now:?}, which is unreviewed. {place}");
            let ages = serial(was).zip(serial(base));
            if base == disk || (!was.is_empty() && self.reverted.contains(was)) {
                assert_eq!(now, base, "HEAD does not follow a decision. {place}");
            } else if ages.is_some_and(|(was, base)| was < base) {
                assert_eq!(now, base, "HEAD lacks what was accepted. {place}");
            } else if ages.is_some() && (was == disk || self.landed.contains(was)) {
                assert_eq!(now, was, "HEAD lost what is pending. {place}");
            }
            self.landed.extend((now != was).then(|| now.clone()));
        }
        for file in (0..FILES.len())
            .filter(|&file| new_head[file] == disk[file] && new_index[file] == disk[file])
        {
            let differences = says(
                &self.machine,
                &format!("git diff HEAD -- {0}; git diff --cached -- {0}", FILES[file]),
            );
            assert_eq!(differences, "", "git would have stored other bytes");
        }
    }

    /// Returns whether it merged.
    fn finish(&mut self, flags: &[&str]) -> bool {
        let (main, head, index) = (self.in_git("main"), self.in_git("HEAD"), self.in_git(""));
        let (base, disk) = (self.baseline(), self.disk());
        let ran = self.machine.belay(&[&["finish", "--merge", "-m", "work"], flags].concat());
        self.log.push(format!("belay finish {}: {ran:?}", flags.join(" ")));
        if ran.status == 3 {
            // Only what was committed or staged, and is not accepted, is a reason.
            let is_reason = |(file, slot): (usize, usize)| {
                [&head, &index].iter().any(|tree| {
                    ![&base[file][slot], &main[file][slot]].contains(&&tree[file][slot])
                })
            };
            assert!(slots().any(is_reason) || index != head, "{ran:?}");
            assert_eq!((self.in_git("main"), self.disk()), (main, disk));
            return false;
        }
        ran.ok();
        let worktree =
            std::mem::replace(&mut self.machine.workspace, self.machine.root.join("workspace"));
        let merged = self.in_git("main");
        assert_eq!(self.disk(), merged);
        for (file, slot) in slots() {
            let [was, now, head, base, disk] =
                [&main, &merged, &head, &base, &disk].map(|tree| &tree[file][slot]);
            let place = format!(
                "{} slot {slot}: HEAD had {head:?}, the baseline {base:?}, the disk {disk:?}",
                FILES[file]
            );
            match is_users(file, slot) {
                true => assert_eq!(now, head, "the user's work went in. {place}"),
                // An agent's commit can take the user's own fix along, which needs no review.
                false if now == head && now.first().is_some_and(|it| it.starts_with("fixed")) => {}
                false => assert!(
                    now == base || (now == was && head == was && base != disk),
                    "{now:?} was merged. {place}"
                ),
            }
        }
        assert!(worktree.exists() || disk == merged, "uncommitted work went with the worktree");
        true
    }

    fn play(mut self) {
        for _ in 0..MOVES {
            match self.pick(20) {
                0..=4 => self.turn(),
                5 | 6 => self.edit_as_user(),
                7 => self.fix_a_typo(),
                8 | 9 => self.decide_a_hunk("accept"),
                10 | 11 => self.decide_a_hunk("revert"),
                12 => self.operate(&["accept", "--all"]),
                13 if self.turns > 0 => {
                    let turn = (self.turns - self.pick(self.turns.min(3))).to_string();
                    self.operate(&["revert", "--turn", &turn]);
                }
                13 | 14 => self.operate(&["undo"]),
                15 => match self.pick(3) {
                    0 => self.operate(&["redo"]),
                    1 => self.operate(&["revert", "--all"]),
                    _ => self.operate(&["accept", "--all", "--others"]),
                },
                _ => self.commit(),
            }
        }
        if self.has_worktree && self.finish(&[]) {
            return;
        }
        self.operate(&["accept", "--all", "--others"]);
        self.commit();
        if self.has_worktree && !self.finish(&[]) {
            // An agent's commit took along lines of the user's that they have changed since.
            assert!(self.in_git("HEAD") != self.disk() && self.finish(&["--allow-unreviewed"]));
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}
