//! A revert of many files, struck at each of its steps.

use std::fs::File;
use std::io::Write;

use rustix::process::Signal;

use super::rig::*;
use super::scene::{Disk, Picture, Scene, assert_folder_is};
use crate::harness::{Ran, signal};
use crate::review::changes;

const REVERT: &[&str] = &["revert", "--all"];
/// With the renames, every call by which an operation changes the folder or the store, but for the writes into its
/// temporary files.
const CALLS: [&str; 8] = [
    "unlinkat",
    "mkdirat",
    "symlinkat",
    "fchmod",
    "fsetxattr",
    "fremovexattr",
    "fsync",
    "pwrite64",
];

impl Disk {
    fn can_be_struck(self) -> bool {
        can_trace() && (self == Self::Plain || can_use_fuse())
    }

    fn renames(self) -> &'static [&'static str] {
        if self == Self::Plain { &["renameat2"] } else { &["renameat", "linkat"] }
    }

    fn faults(self, calls: &[&'static str], effect: &'static str) -> Vec<Fault> {
        self.renames().iter().chain(calls).map(|call| Fault::at(call, effect, 1)).collect()
    }

    /// The quick suite tries a share of the calls on FUSE.
    fn sweep(self, fault: Fault, attempt: impl FnMut(Fault) -> bool) {
        sweep_every(if self == Self::Plain { 1 } else { 5 }, fault, attempt);
    }
}

/// Makes a test for each disk.
macro_rules! on_each_disk {
    ($($test:ident),*) => {
        $(mod $test {
            #[test]
            fn on_a_plain_disk() {
                super::$test(super::Disk::Plain);
            }

            #[test]
            fn on_fuse() {
                super::$test(super::Disk::Fuse);
            }
        })*
    };
}

on_each_disk!(
    a_revert_is_all_or_nothing_wherever_the_engine_is_killed,
    a_revert_is_all_or_nothing_whichever_call_fails,
    a_rollback_that_the_disk_refuses_too_is_finished_once_the_disk_is_well,
    a_rollback_survives_being_killed_itself,
    a_writer_that_races_a_revert_loses_nothing,
    a_writer_that_races_a_revert_loses_nothing_if_the_engine_then_dies
);

/// Nothing if the command ended before the fault struck.
fn strike(scene: &mut Scene, fault: Fault, command: &[&str]) -> Option<Ran> {
    let tracer = Tracer::attach(&scene.machine, &scene.engine, fault);
    let ran = scene.machine.belay(command);
    let has_struck = tracer.detach() || lost_its_engine(&ran);
    if lost_its_engine(&ran) {
        scene.restart();
    }
    assert!(has_struck || ran.status == 0, "{fault:?} {ran:?}");
    has_struck.then_some(ran)
}

fn revert_is_all_or_nothing(disk: Disk, faults: impl IntoIterator<Item = Fault>) {
    if !disk.can_be_struck() {
        return;
    }
    let (mut scene, changed) = Scene::after_turn_on(disk);
    let pending = changes(&scene.machine, &[]);
    for fault in faults {
        disk.sweep(fault, |fault| {
            scene.split_database();
            let ran = strike(&mut scene, fault, REVERT);
            let listed = changes(&scene.machine, &[]);
            // An engine that dies after its last commit has done the work, but cannot say so.
            let is_done = ran
                .as_ref()
                .is_none_or(|ran| ran.status == 0 || (lost_its_engine(ran) && listed.is_empty()));
            if is_done {
                assert_folder_is(&scene.machine, &scene.original, (fault, &ran));
                assert!(listed.is_empty(), "{fault:?} {listed:?}");
                scene.machine.json(&["undo"]);
            } else {
                assert_eq!(listed, pending, "{fault:?} {ran:?}");
                assert_eq!(ran.as_ref().map(|ran| ran.status), Some(1), "{fault:?} {ran:?}");
            }
            assert_folder_is(&scene.machine, &changed, (fault, &ran));
            assert_store_is_whole(&scene.machine);
            ran.is_some()
        });
    }
}

fn a_revert_is_all_or_nothing_wherever_the_engine_is_killed(disk: Disk) {
    revert_is_all_or_nothing(disk, disk.faults(&CALLS, KILL));
}

fn a_revert_is_all_or_nothing_whichever_call_fails(disk: Disk) {
    revert_is_all_or_nothing(disk, disk.faults(&CALLS, "error=EIO"));
}

fn a_rollback_that_the_disk_refuses_too_is_finished_once_the_disk_is_well(disk: Disk) {
    let faults = disk.faults(&["fsync", "pwrite64"], "error=ENOSPC");
    revert_is_all_or_nothing(disk, faults.into_iter().map(|fault| Fault { lasts: true, ..fault }));
}

fn a_rollback_survives_being_killed_itself(disk: Disk) {
    if !disk.can_be_struck() {
        return;
    }
    let (mut scene, changed) = Scene::after_turn_on(disk);
    let pending = changes(&scene.machine, &[]);
    // The last call before the commit gives a folder its mode.
    let mut last = Fault::at("fchmod", KILL, 1);
    while strike(&mut scene, Fault { nth: last.nth + 1, ..last }, REVERT).is_some() {
        changes(&scene.machine, &[]);
        last.nth += 1;
    }
    scene.machine.json(&["undo"]);
    for fault in disk.faults(&["unlinkat", "mkdirat", "fchmod", "fsetxattr"], KILL) {
        disk.sweep(fault, |fault| {
            strike(&mut scene, last, REVERT).unwrap();
            let has_struck = strike(&mut scene, fault, &["changes"]).is_some();
            assert_eq!(changes(&scene.machine, &[]), pending, "{fault:?}");
            assert_folder_is(&scene.machine, &changed, fault);
            has_struck
        });
    }
    scene.assert_reverts("the last rollback");
}

#[test]
fn an_edit_made_after_a_crash_stays_and_is_named() {
    if !can_trace() {
        return;
    }
    let (mut scene, changed) = Scene::after_turn();
    for nth in 1.. {
        strike(&mut scene, Fault::at("renameat2", KILL, nth), REVERT).unwrap();
        if scene.machine.read("edited") == "edited, as it was\n" {
            break;
        }
        scene.machine.json(&["changes"]);
    }
    scene.machine.write("edited", "the user's\n");

    // The engine that rolls back is not always the one that the user next talks to.
    scene.machine.json(&["sessions"]);
    scene.restart();
    let warning = scene.machine.belay(&["changes"]).ok().stderr;
    assert!(warning.contains("rolled back except in what had changed since: edited."), "{warning}");
    assert_eq!(scene.picture().differences(&changed), ["edited"]);
    assert_eq!(scene.machine.read("edited"), "the user's\n");

    scene.machine.json(&["revert", "added"]);
    assert_eq!(scene.machine.belay(&["changes"]).ok().stderr, "");
    scene.assert_reverts("the edit");
}

#[test]
fn the_first_command_after_a_crash_tells_of_it() {
    if !can_trace() {
        return;
    }
    let (mut scene, _) = Scene::after_turn();
    strike(&mut scene, Fault::at("symlinkat", KILL, 1), REVERT).unwrap();
    let warning = scene.machine.belay(REVERT).ok().stderr;
    assert!(warning.contains("warning: An operation was interrupted"), "{warning}");
    assert_folder_is(&scene.machine, &scene.original, "the second revert");
}

/// Pauses the revert after each of its renames. A writer then appends to some files, and opens others to write later.
fn race(disk: Disk, then_kill: bool) {
    const AT_ONCE: [&str; 3] = ["added", "deleted", "edited"];
    const LATER: [&str; 2] = ["nested/edited", "renamed"];
    if !disk.can_be_struck() {
        return;
    }
    disk.sweep(Fault::at(disk.renames()[0], PAUSE, 1), |fault| {
        let (mut scene, changed) = Scene::after_turn_on(disk);
        let workspace = scene.machine.workspace.clone();
        let open = |name| File::options().append(true).create(true).open(workspace.join(name));
        let tracer = Tracer::attach(&scene.machine, &scene.engine, fault);
        let mut client = spawn(&scene.machine, REVERT);
        if !tracer.wait_for_pause(&mut client) {
            finish(client).ok();
            return false;
        }
        for name in AT_ONCE {
            writeln!(open(name).unwrap(), "written to {name}.").unwrap();
        }
        let held = LATER.map(|name| (name, open(name).unwrap()));
        signal(scene.engine.pid(), if then_kill { Signal::KILL } else { Signal::CONT });
        let ran = finish(client);
        drop(tracer);
        if then_kill {
            scene.restart();
        }
        let told = ran.stdout.clone() + &scene.machine.belay(&["changes"]).ok().stderr;
        for (name, mut file) in held {
            writeln!(file, "written to {name}.").unwrap();
        }

        let now = scene.picture();
        let mut touched = Vec::new();
        for name in AT_ONCE.into_iter().chain(LATER) {
            let mark = format!("written to {name}.\n");
            let holder = now.0.iter().find(|(_, (_, bytes))| bytes.ends_with(mark.as_bytes()));
            let (holder, _) = holder.unwrap_or_else(|| panic!("{name} is lost: {fault:?} {ran:?}"));
            assert!(holder == name || told.contains(holder), "{holder}: {fault:?} {told}");
            touched.extend([name, holder]);
        }
        let expected: &Picture = if ran.status == 0 { &scene.original } else { &changed };
        let mut differences = now.differences(expected);
        differences.retain(|name| !touched.contains(&name.split(',').next().unwrap()));
        assert!(differences.is_empty(), "{differences:?}: {fault:?} {ran:?}");
        assert!(then_kill || [0, 3].contains(&ran.status), "{fault:?} {ran:?}");
        assert_store_is_whole(&scene.machine);
        true
    });
}

fn a_writer_that_races_a_revert_loses_nothing(disk: Disk) {
    race(disk, false);
}

fn a_writer_that_races_a_revert_loses_nothing_if_the_engine_then_dies(disk: Disk) {
    race(disk, true);
}

/// Pauses the revert when it has looked at every file, but not yet at the one that it is about to displace.
fn pause_before_exchange(scene: &Scene) -> (Tracer, std::process::Child) {
    let tracer = Tracer::attach(&scene.machine, &scene.engine, Fault::at("renameat2", PAUSE, 1));
    let mut client = spawn(&scene.machine, &["revert", "edited", "nested/edited"]);
    assert!(tracer.wait_for_pause(&mut client));
    (tracer, client)
}

#[test]
fn bytes_that_were_moved_aside_when_the_engine_died_return_to_their_name() {
    if !can_trace() {
        return;
    }
    let (mut scene, changed) = Scene::after_turn();
    let (tracer, client) = pause_before_exchange(&scene);
    scene.machine.write("edited", "the user's\n");
    drop(tracer);
    // The first rename from here displaces the user's bytes, and the second would have put them back.
    let tracer = Tracer::attach(&scene.machine, &scene.engine, Fault::at("renameat2", KILL, 2));
    signal(scene.engine.pid(), Signal::CONT);
    assert!(lost_its_engine(&finish(client)));
    drop(tracer);
    assert_eq!(scene.machine.read("edited"), "edited, as it was\n");
    scene.restart();
    assert!(scene.machine.belay(&["changes"]).ok().stderr.contains("since: edited."));
    assert_eq!(scene.machine.read("edited"), "the user's\n");
    assert_eq!(scene.picture().differences(&changed), ["edited"]);
}

#[test]
fn a_rollback_does_not_take_back_what_the_user_did_ahead_of_the_revert() {
    if !can_trace() {
        return;
    }
    let (scene, changed) = Scene::after_turn();
    let (_tracer, client) = pause_before_exchange(&scene);
    scene.machine.write("nested/edited", "nested/edited, as it was\n");
    signal(scene.engine.pid(), Signal::CONT);
    assert_eq!(finish(client).json()["error"]["code"], "stale");
    assert_eq!(scene.picture().differences(&changed), ["nested/edited"]);
}
