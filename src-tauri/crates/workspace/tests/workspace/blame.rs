//! Which turn wrote each line.

use std::fs;

use belay_review::{Author, Verdict};
use belay_workspace::{Action, ScanMode};

use crate::harness::*;

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }
}

/// For each line, `SESSION.TURN`, `user` or `-`.
fn authors(project: &Project, name: &str) -> Vec<String> {
    project.workspace.snapshot(ScanMode::Full).unwrap();
    let blame = project.workspace.blame(&path(name), project.bytes(name)).unwrap();
    assert!(blame.is_complete);
    let label = |author: &Author| match author {
        Author::Turn { session, number, .. } => format!("{session}.{number}"),
        Author::User => "user".into(),
        Author::Unknown => "-".into(),
    };
    blame.authors.iter().map(label).collect()
}

/// The same on one line, without the only session.
fn turns(project: &Project, name: &str) -> String {
    authors(project, name).join(" ").replace("1.", "")
}

fn names(project: &Project) -> Vec<String> {
    let entries = project.path.read_dir().unwrap().flatten();
    let mut names: Vec<_> = entries.map(|it| it.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Replaces up to two lines by up to two that `line` makes.
fn edit(
    project: &Project,
    name: &str,
    random: &mut Random,
    mut line: impl FnMut(&mut Random) -> String,
) {
    let mut lines: Vec<_> = project.read(name).lines().map(|it| format!("{it}\n")).collect();
    let start = random.below(lines.len() + 1);
    let end = (start + random.below(3)).min(lines.len());
    let new: Vec<_> = (0..random.below(3)).map(|_| line(random) + "\n").collect();
    lines.splice(start..end, new);
    project.write(name, lines.concat());
}

/// Some operation. One that meets a conflict changes nothing.
fn operate(project: &Project, random: &mut Random) -> bool {
    let turn = 1 + random.below(project.store.turns(project.session).unwrap().len().max(1)) as u32;
    let hunks: Vec<_> = project.listed().iter().flat_map(|it| it.state.ids()).collect();
    let action = match (random.below(9), hunks.get(random.below(hunks.len().max(1)))) {
        (0, Some(&id)) => decide_hunk(Verdict::Accept, id),
        (1 | 2, Some(&id)) => decide_hunk(Verdict::Revert, id),
        (3, _) => accept("."),
        (4, _) => revert("."),
        (5, _) => Action::RevertTurn(turn),
        (6, _) => Action::Restore(turn),
        (7, _) => Action::Redo,
        _ => Action::Undo(None),
    };
    let done = project.operate(&action, &[Flag::Others]);
    !matches!(action, Action::Redo | Action::Undo(_)) && done.is_ok_and(|it| it.operation.is_some())
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("BLAME_SEEDS").map_or(8, |count| count.parse().unwrap())
}

/// The model is in the text: every line is unique, and begins with its author.
#[test]
fn a_line_keeps_its_author_through_any_history() {
    for seed in seeds() {
        let first: String = (0..30).map(|line| format!("- first {line}\n")).collect();
        let (mut project, mut random) = (Project::with_files(&[("f", &first)]), Random(seed));
        let second = project.store.create_session(project.workspace.id(), "Other").unwrap();
        let (sessions, mut count) = ([project.session, second], 0);
        for step in 0..40 {
            project.session = sessions[usize::from(random.below(4) == 0)];
            let all = names(&project);
            let name = all.get(random.below(all.len().max(1)));
            let mut signed = |author: &str| {
                count += 1;
                format!("{author} line {count}")
            };
            match (random.below(10), name) {
                (0, Some(name)) => edit(&project, name, &mut random, |_| signed("-")),
                (kind @ 1..=5, Some(name)) => {
                    let turn = project.begin_turn();
                    let author = format!("{}.{}", turn.session, turn.number);
                    for _ in 0..=random.below(2) {
                        edit(&project, name, &mut random, |_| signed(&author));
                    }
                    if kind == 1 {
                        let [from, to] =
                            [name, &format!("f{step}")].map(|it| project.path.join(it));
                        fs::rename(from, to).unwrap();
                    }
                    project.workspace.end_turn(turn).unwrap();
                }
                _ => _ = operate(&project, &mut random),
            }
            for name in names(&project) {
                let text = project.read(&name);
                let signatures: Vec<_> =
                    text.lines().filter_map(|it| it.split(' ').next()).collect();
                assert_eq!(authors(&project, &name), signatures, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn among_lines_that_read_the_same_an_undo_gives_each_its_author_back() {
    for seed in seeds() {
        let (project, mut random) =
            (Project::with_files(&[("f", &"a\n}\n".repeat(4))]), Random(seed));
        for step in 0..12 {
            let turn = project.begin_turn();
            edit(&project, "f", &mut random, |it| ["a", "}", ""][it.below(3)].into());
            project.workspace.end_turn(turn).unwrap();
            let before = authors(&project, "f");
            if operate(&project, &mut random) {
                project.apply(&Action::Undo(None));
                assert_eq!(authors(&project, "f"), before, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn a_turn_that_writes_reverted_text_again_is_its_author() {
    let project = Project::with_files(&[("f", "a\n")]);
    project.turn("echo b >> f");
    project.apply(&revert("."));
    project.turn("echo b >> f");
    assert_eq!(turns(&project, "f"), "- 2");
    project.apply(&revert("."));
    project.apply(&Action::Undo(None));
    assert_eq!(turns(&project, "f"), "- 2");
}

#[test]
fn a_stash_new_line_endings_and_a_reverted_deletion_change_no_author() {
    let project = Project::with_files(&[("f", "a\n")]);
    project.turn("printf b >> f");
    let turn = project.begin_turn();
    project.sh("cp f ../stash; echo a > f");
    project.workspace.snapshot(ScanMode::Full).unwrap();
    project.sh("cat ../stash > f; printf '\\nc\\n' >> f");
    project.workspace.end_turn(turn).unwrap();
    project.turn("sed -i 's/$/\\r/' f");
    project.apply(&accept("."));
    project.turn("rm f");
    project.apply(&revert("."));
    assert_eq!(turns(&project, "f"), "- 1 2");
}

#[test]
fn lines_that_the_user_claims_are_theirs_until_that_is_undone() {
    let project = Project::with_files(&[("f", "a\n")]);
    project.turn("echo b >> f");
    project.apply(&accept("."));
    project.turn("echo c >> f");
    project.apply(&Action::Mine([path("f")].into()));
    project.turn("sed -i 1iz f");
    assert_eq!(turns(&project, "f"), "3 - 1 user");
    project.apply(&Action::Undo(None));
    assert_eq!(turns(&project, "f"), "3 - 1 2");
}

#[test]
fn a_history_longer_than_a_chain_of_deltas_is_read_whole() {
    let count = std::env::var("BLAME_TURNS").map_or(70, |count| count.parse().unwrap());
    let mut lines: Vec<_> = (0..2000_u64)
        .map(|it| format!("let value = {:x};\n", it.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
        .collect();
    let (project, mut expected) =
        (Project::with_files(&[("f", &lines.concat())]), vec!["-".to_owned(); 2000]);
    for number in 1..=count {
        let (turn, line) = (project.begin_turn(), number * 37 % 2000);
        (lines[line], expected[line]) = (format!("turn {number}\n"), format!("1.{number}"));
        project.write("f", lines.concat());
        project.workspace.end_turn(turn).unwrap();
    }
    let start = std::time::Instant::now();
    assert_eq!(authors(&project, "f"), expected);
    println!("blame over {count} turns: {:?}", start.elapsed());
}
