//! Files and folders that the engine may not read or write.

use rustix::process::Signal;
use serde_json::json;

use super::rig::*;
use super::scene::{Scene, assert_folder_is};
use crate::harness::{signal, text};
use crate::review::changes;

#[test]
fn a_read_only_folder_stops_the_whole_revert_until_it_is_mended() {
    for folder in [".", "nested"] {
        let (scene, _) = Scene::after_turn();
        scene.machine.sh(&format!("chmod a-w {folder}")).ok();
        let before = scene.picture();
        let error = scene.machine.error(3, &["revert", "--all"]);
        assert!(text(&error["message"]).contains("permissions forbid"), "{error}");
        assert_folder_is(&scene.machine, &before, folder);

        scene.machine.sh(&format!("chmod u+w {folder}")).ok();
        scene.assert_reverts(folder);
    }
}

#[test]
fn what_cannot_be_read_is_never_taken_for_deleted_or_written_over() {
    for (path, mode) in [("edited", "0"), ("nested", "0"), ("nested", "444"), ("nested", "111")] {
        let (scene, changed) = Scene::after_turn();
        scene.machine.sh(&format!("chmod {mode} {path}")).ok();
        let listed = changes(&scene.machine, &[]);
        assert!(!listed.iter().any(|line| line.contains("edited deleted")), "{listed:?}");
        scene.assert_reverts((path, mode));
        scene.machine.json(&["undo"]);
        scene.machine.sh(&format!("chmod {:o} {path}", changed.0[path].0 & 0o777)).ok();
        assert_folder_is(&scene.machine, &changed, (path, mode));
    }
}

#[test]
fn what_could_not_be_read_at_first_is_no_addition_once_it_can() {
    let scene = Scene::without_session();
    scene.machine.sh("chmod 0 edited nested").ok();
    scene.machine.new_session();
    scene.machine.turn("chmod 644 edited; chmod 755 nested; echo agent > added");
    assert_eq!(scene.machine.json(&["revert", "--all", "--others"])["deleted"], json!(["added"]));
    assert_eq!(scene.machine.read("edited"), "edited, as it was\n");
    assert_eq!(scene.machine.read("nested/edited"), "nested/edited, as it was\n");
}

#[test]
fn a_folder_that_turns_read_only_half_way_has_the_revert_rolled_back() {
    if !can_trace() {
        return;
    }
    let (scene, changed) = Scene::after_turn();
    let tracer = Tracer::attach(&scene.machine, &scene.engine, Fault::at("renameat2", PAUSE, 1));
    let mut client = spawn(&scene.machine, &["revert", "--all"]);
    assert!(tracer.wait_for_pause(&mut client));
    scene.machine.sh("chmod a-w nested").ok();
    signal(scene.engine.pid(), Signal::CONT);
    let error = finish(client).json()["error"].take();
    assert!(text(&error["message"]).contains("nested/edited: Permission denied"), "{error}");
    assert!(text(&error["hint"]).starts_with("Everything is as it was."), "{error}");
    assert_eq!(scene.picture().differences(&changed), ["nested"]);
}
