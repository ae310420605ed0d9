//! Random moves, renames, reformatting and edits. `BELAY_TEST_SEEDS=0..200` tries more of them.

use std::collections::BTreeMap;

use belay_protocol::overview::{GroupKind, Place, PlaceSide};
use belay_protocol::review::{Decide, GetFileDiff, Target, Undo, Verdict};
use fastrand::Rng;

use super::*;

const PATHS: [&str; 5] = ["a.py", "b.py", "c.txt", "new/d.py", "new/e.py"];

/// The functions of each file.
type Project = [Vec<String>; 5];
type Files = BTreeMap<&'static str, String>;

fn change(project: &mut Project, random: &mut Rng) {
    let (from, to) = (random.usize(..PATHS.len()), random.usize(..PATHS.len()));
    if project[from].is_empty() {
        return;
    }
    let at = random.usize(..project[from].len());
    let mut edit = |old: &str, new: &str| {
        project[from][at] = project[from][at].replacen(old, new, 1);
    };
    match random.u8(..12) {
        0 => edit("_net + ", "_net - "),
        1 => edit(", order)", ",\n        order)"),
        2 => edit("    return", "    audit(order)\n    return"),
        3 => drop(project[from].remove(at)),
        4 => project.iter_mut().flatten().for_each(|it| *it = it.replace("rate_for", "tax_of")),
        5 => project[from].iter_mut().for_each(|it| *it = it.replace('\'', "\"")),
        6 => {
            let all = std::mem::take(&mut project[from]);
            project[to].extend(all);
        }
        choice => {
            if choice == 7 {
                edit("order.lookup", "order.guess");
            }
            let moved = project[from].remove(at);
            project[to].insert(random.usize(..=project[to].len()), moved);
        }
    }
}

fn files(project: &Project, seed: u64) -> Files {
    let text = |functions: &Vec<String>| {
        let text = functions.join(["", "\n"][seed as usize % 2]);
        let text = if seed % 3 == 1 { text.trim_end().into() } else { text };
        if seed % 5 == 2 { text.replace('\n', "\r\n") } else { text }
    };
    PATHS.into_iter().zip(project.iter().map(text)).collect()
}

fn on_disk(machine: &Machine) -> Files {
    let read = |path| (path, if machine.exists(path) { machine.read(path) } else { String::new() });
    PATHS.map(read).into()
}

fn lines_in(places: impl IntoIterator<Item = Place>) -> Vec<(String, PlaceSide, u32)> {
    let each = |it: Place| {
        (it.start..it.start + it.lines).map(move |at| (it.path.to_string(), it.side, at))
    };
    let mut lines: Vec<_> = places.into_iter().flat_map(each).collect();
    lines.sort();
    lines
}

fn assert_partition(machine: &Machine, found: &Overview) {
    let mut changed = Vec::new();
    for file in &found.files {
        let (session, path) = (SESSION.parse().unwrap(), file.path.clone());
        let request = GetFileDiff { session, path, encoding: None, scope: None };
        for block in machine.client().call(&request).unwrap().blocks {
            let old = file.old_path.clone().unwrap_or(file.path.clone());
            for (path, side, index, lines) in [
                (old, PlaceSide::Old, block.old_index, block.old_lines),
                (file.path.clone(), PlaceSide::New, block.new_index, block.new_lines),
            ] {
                changed.push(Place { path, side, start: index + 1, lines });
            }
        }
    }
    let listed = review(machine, None).changes;
    assert_eq!(found.files.len(), listed.iter().filter(|it| !it.path.0.ends_with(b"/")).count());
    let grouped = found.groups.iter().flat_map(|group| group.places.clone());
    let placed = lines_in(found.read.iter().cloned().chain(grouped));
    assert_eq!(placed, lines_in(changed));
    assert_eq!(placed.len(), found.lines.changed as usize);
}

/// How often each line occurs once the places of one side are taken out, and those of the other put in.
fn exchanged(sides: [&Files; 2], kept: PlaceSide, places: &[Place]) -> BTreeMap<String, i32> {
    let mut counts = line_counts(sides[kept as usize]);
    for (path, side, line) in lines_in(places.to_vec()) {
        let text = sides[side as usize][&*path].lines().nth(line as usize - 1).unwrap();
        *counts.entry(text.into()).or_default() += if side == kept { -1 } else { 1 };
    }
    counts.retain(|_, count| *count != 0);
    counts
}

fn line_counts(files: &Files) -> BTreeMap<String, i32> {
    let mut counts = BTreeMap::new();
    let lines = files.values().flat_map(|text| text.lines());
    lines.for_each(|line| *counts.entry(line.into()).or_default() += 1);
    counts
}

/// Gives the kinds of the groups that it decided.
fn try_seed(seed: u64) -> Vec<GroupKind> {
    println!("seed {seed}");
    let mut random = Rng::with_seed(seed);
    let mut project = Project::default();
    (0..12).for_each(|index| project[index % 3].push(function(&format!("step{index}"))));
    let before = files(&project, seed);
    let machine = Machine::with_session(&PATHS.map(|path| (path, &*before[path]))[..3]);
    for _ in 0..2 {
        (0..4).for_each(|_| change(&mut project, &mut random));
        let files = files(&project, seed);
        turn_writes(&machine, &PATHS.map(|path| (path, &*files[path])));
    }
    let (after, found, listed) = (on_disk(&machine), overview(&machine), review(&machine, None));
    assert_partition(&machine, &found);

    let session = SESSION.parse().unwrap();
    let decide = |verdict, target| {
        let request = Decide { session, verdict, target, options: Default::default() };
        usize::from(machine.client().call(&request).unwrap().operation.is_some())
    };
    let undo = |times: usize| {
        let request = Undo { session, operation: None, options: Default::default() };
        (0..times).for_each(|_| drop(machine.client().call(&request).unwrap()));
    };
    let groups = found.groups.iter().map(|it| (&it.id, it.places.clone()));
    let edits =
        found.edits_in_moves.iter().map(|it| (&it.id, vec![it.old.clone(), it.new.clone()]));
    for (id, places) in groups.chain(edits) {
        let target = || Target::Hunks { ids: vec![id.clone()], options: None };
        let done = decide(Verdict::Revert, target());
        let reverted = on_disk(&machine);
        assert_eq!(line_counts(&reverted), exchanged([&before, &after], PlaceSide::New, &places));
        assert_partition(&machine, &overview(&machine));
        let rest = decide(Verdict::Revert, Target::All);
        assert_eq!(on_disk(&machine), before);
        undo(rest);
        assert_eq!(on_disk(&machine), reverted);
        undo(done);
        assert_eq!(on_disk(&machine), after);

        let done = decide(Verdict::Accept, target());
        assert_eq!(on_disk(&machine), after);
        let rest = decide(Verdict::Revert, Target::All);
        let accepted = exchanged([&before, &after], PlaceSide::Old, &places);
        assert_eq!(line_counts(&on_disk(&machine)), accepted);
        undo(done + rest);
        assert_eq!(on_disk(&machine), after);
        assert_eq!(review(&machine, None).changes, listed.changes);
    }
    found.groups.iter().map(|group| group.kind).collect()
}

#[test]
fn groups_partition_the_lines_and_each_is_decided_and_undone_exactly() {
    let seeds = std::env::var("BELAY_TEST_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let kinds: Vec<_> = (first.parse().unwrap()..end.parse().unwrap()).flat_map(try_seed).collect();
    println!("{} groups", kinds.len());
    for kind in [GroupKind::Moved, GroupKind::Repeated, GroupKind::Formatting] {
        assert!(kinds.contains(&kind), "no seed made a group that is {kind:?}");
    }
}
