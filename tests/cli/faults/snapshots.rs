//! Snapshots, struck at each of their writes to the store.

use super::rig::*;
use super::scene::{Scene, TURN, assert_folder_is};
use crate::review::changes;

fn faults() -> impl Iterator<Item = Fault> {
    let effects = [KILL, "error=EIO", "error=ENOSPC"].into_iter();
    effects.flat_map(|effect| ["fsync", "pwrite64"].map(|call| Fault::at(call, effect, 1)))
}

#[test]
fn a_turn_can_be_reverted_whatever_struck_its_closing_snapshot() {
    if !can_trace() {
        return;
    }
    let mut scene = Scene::new();
    scene.machine.turn(TURN);
    let count = changes(&scene.machine, &[]).len();
    scene.assert_reverts("a turn without faults");
    for fault in faults() {
        sweep(fault, |fault| {
            let turn = open_turn(&scene.machine, &format!("{TURN}; echo '{fault:?}' >> added"));
            let changed = scene.picture();
            let tracer = Tracer::attach(&scene.machine, &scene.engine, fault);
            let ran = finish(turn);
            let has_struck = tracer.detach() || lost_its_engine(&ran);
            if lost_its_engine(&ran) {
                scene.restart();
            }
            let listed = changes(&scene.machine, &[]);
            assert_eq!(listed.len(), count, "{fault:?} {listed:?}");
            assert!(!listed.iter().any(|line| line.ends_with("[outside]")), "{fault:?} {listed:?}");
            assert_folder_is(&scene.machine, &changed, fault);
            scene.assert_reverts(fault);
            has_struck
        });
    }
}

#[test]
fn a_first_snapshot_that_is_struck_can_be_taken_again() {
    if !can_trace() {
        return;
    }
    for fault in faults().filter(|fault| fault.effect != "error=ENOSPC") {
        sweep(fault, |fault| {
            let mut scene = Scene::without_session();
            let tracer = Tracer::attach(&scene.machine, &scene.engine, fault);
            let ran = scene.machine.belay(&["new", "."]);
            let has_struck = tracer.detach() || lost_its_engine(&ran);
            scene.restart();
            assert_folder_is(&scene.machine, &scene.original, fault);
            if scene.machine.json(&["sessions"])[0].is_null() {
                assert_eq!(ran.status, 1, "{fault:?} {ran:?}");
                scene.machine.new_session();
            }
            scene.machine.turn(TURN);
            scene.assert_reverts(fault);
            has_struck
        });
    }
}

#[test]
fn a_passing_error_in_reading_a_file_never_costs_it_its_protection() {
    const FILES: [&str; 4] = ["edited", "nested", "data.db", "data.db-wal"];
    if !can_trace() {
        return;
    }
    let scene = Scene::new();
    for (call, effect) in
        [("pread64", "error=EIO"), ("flistxattr", "error=ENOMEM"), ("openat", "error=EMFILE")]
    {
        sweep_every(2, Fault::at(call, effect, 1), |fault| {
            let turn = open_turn(&scene.machine, TURN);
            let changed = scene.picture();
            let tracer = Tracer::attach_at(&FILES, &scene.machine, &scene.engine, fault);
            finish(turn);
            let has_struck = tracer.detach();
            scene.assert_reverts(fault);
            scene.machine.json(&["undo"]);
            assert_folder_is(&scene.machine, &changed, fault);
            scene.assert_reverts(fault);
            has_struck
        });
    }
}

#[test]
fn the_store_works_again_after_one_failed_read() {
    if !can_trace() {
        return;
    }
    for nth in 1..=8 {
        let machine = crate::harness::Machine::with_session(&[("a", "1\n")]);
        machine.turn("echo 2 > a");
        // A new engine has yet to read the store's pages.
        machine.json(&["engine", "stop"]);
        let engine = Engine::start(&machine);
        machine.json(&["gc"]);
        let tracer = Tracer::attach(&machine, &engine, Fault::at("pread64", "error=EIO", nth));
        machine.belay(&["run", "--", "touch", "b"]);
        assert!(tracer.detach() || nth > 1);
        machine.json(&["revert", "--all", "--others"]);
        assert_eq!(machine.read("a"), "1\n");
    }
}
