//! Small file systems that really fill up.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::rig::{assert_store_is_whole, finish, in_namespace, open_turn};
use super::scene::{Picture, assert_folder_is};
use crate::harness::{Machine, run, text, wait_until};
use crate::review::changes;

/// Named like an editor's swap file, so that no snapshot takes it in.
const BALLAST: &str = ".ballast.swp";

/// A machine with one of its folders on a small disk.
struct Cramped {
    machine: Machine,
    disk: PathBuf,
}

impl Cramped {
    fn new(folder: &str, size: &str) -> Self {
        let machine = Machine::new();
        let disk = machine.root.join(folder);
        fs::create_dir_all(&disk).unwrap();
        let options = format!("size={size},mode=700");
        run(Command::new("mount").args(["-t", "tmpfs", "-o", &options, "none"]).arg(&disk)).ok();
        Self { machine, disk }
    }

    /// With the store on the small disk, and a turn that changed `a` and added `b`.
    fn store() -> Self {
        let cramped = Self::new("belay", "32m");
        cramped.machine.write("a", "original\n");
        cramped.machine.new_session();
        cramped.machine.turn("echo agent > a; echo agent > b");
        cramped
    }

    fn fill(&self) {
        let mut ballast = File::create(self.disk.join(BALLAST)).unwrap();
        while ballast.write_all(&[1; 4096]).is_ok() {}
    }

    fn free(&self) {
        fs::remove_file(self.disk.join(BALLAST)).unwrap();
    }
}

impl Drop for Cramped {
    fn drop(&mut self) {
        self.machine.belay(&["engine", "stop", "--force"]);
        run(Command::new("umount").arg("--lazy").arg(&self.disk));
    }
}

fn warning(machine: &Machine) -> String {
    machine.belay(&["log"]).ok().stderr
}

#[test]
fn on_a_full_disk_turns_are_refused_but_revert_and_clean_up_work() {
    in_namespace(|| {
        let cramped = Cramped::store();
        let machine = &cramped.machine;
        cramped.fill();
        assert_eq!(machine.error(125, &["run", "--", "touch", "c"])["code"], "no-space");
        assert_eq!(machine.error(1, &["start", "--", "touch", "c"])["code"], "no-space");
        assert!(!machine.exists("c"));
        assert!(machine.belay(&["doctor"]).stdout.contains("disk is full"));
        machine.json(&["revert", "--all"]);
        assert_eq!((machine.read("a"), machine.exists("b")), ("original\n".into(), false));
        machine.json(&["gc"]);
        machine.json(&["undo"]);

        cramped.free();
        wait_until("the warning to go by itself", || warning(machine).is_empty());
        machine.turn("touch c");
        assert_eq!(changes(machine, &[]), ["a modified [1]", "b added [1]", "c added [2]"]);
        assert!(cramped.disk.join("reserve").exists());
        assert_store_is_whole(machine);
    });
}

#[test]
fn the_engine_starts_on_a_full_disk() {
    in_namespace(|| {
        for is_clean in [true, false] {
            let cramped = Cramped::store();
            if is_clean {
                cramped.machine.json(&["engine", "stop"]);
            } else {
                cramped.machine.kill_engine();
            }
            cramped.fill();
            cramped.machine.json(&["revert", "--all"]);
            assert_eq!(cramped.machine.read("a"), "original\n");
        }
    });
}

#[test]
fn an_agent_that_outgrows_the_disk_goes_on_and_its_work_is_saved_when_there_is_room() {
    in_namespace(|| {
        let one_large = "head -c 12000000 /dev/urandom > c";
        let many_small =
            "mkdir c; for n in $(seq 120); do head -c 100000 /dev/urandom > c/$n; done";
        for script in [one_large, many_small] {
            let cramped = Cramped::store();
            let machine = &cramped.machine;
            let turn = open_turn(machine, script);
            let ballast = File::create(cramped.disk.join(BALLAST)).unwrap();
            // Not yet full, so the snapshot finds out half-way.
            let free = rustix::fs::statvfs(&cramped.disk).unwrap();
            let bytes = free.f_bavail * free.f_frsize - (6 << 20);
            (&ballast).write_all(&vec![1; bytes as usize]).unwrap();
            drop(ballast);
            finish(turn).ok();
            assert!(warning(machine).contains("is full"), "{script}");

            let changed = Picture::of(&machine.workspace);
            for _ in 0..3 {
                machine.json(&["revert", "a"]);
                assert_eq!(machine.read("a"), "original\n");
                machine.json(&["undo"]);
            }
            machine.json(&["gc"]);

            cramped.free();
            wait_until("the warning to go by itself", || warning(machine).is_empty());
            machine.json(&["revert", "--turn", "2", "--others"]);
            assert!(!machine.exists("c"));
            machine.json(&["undo"]);
            assert_folder_is(machine, &changed, script);
            assert_store_is_whole(machine);
        }
    });
}

#[test]
fn an_agent_in_a_terminal_goes_on_under_a_warning() {
    in_namespace(|| {
        let cramped = Cramped::store();
        let machine = &cramped.machine;
        machine.start("until [ -e go ]; do echo; sleep 0.1; done; echo more >> a; echo finished");
        cramped.fill();
        machine.json(&["revert", "b"]);
        assert!(warning(machine).contains("is full"));
        machine.write("go", "");
        machine.wait_for_screen("finished");
        assert_eq!(machine.read("a"), "agent\nmore\n");
        cramped.free();
        machine.json(&["revert", "--all", "--others"]);
        assert_eq!(machine.read("a"), "original\n");
    });
}

#[test]
fn a_revert_that_does_not_fit_in_the_workspace_changes_nothing() {
    in_namespace(|| {
        let cramped = Cramped::new("workspace", "1m");
        let machine = &cramped.machine;
        machine.sh("for n in 1 2 3 4; do head -c 100000 /dev/urandom > $n; done").ok();
        let original = Picture::of(&machine.workspace);
        machine.new_session();
        machine.turn("echo agent > 1; rm 2 3; echo agent > 4; head -c 150000 /dev/urandom > added");
        // From room for nothing but what the revert deletes, to nearly enough.
        cramped.fill();
        let ballast = File::options().write(true).open(cramped.disk.join(BALLAST)).unwrap();
        for _ in 0..3 {
            let before = Picture::of(&machine.workspace);
            let error = machine.error(1, &["revert", "--all"]);
            assert_eq!(error["code"], json!("no-space"));
            assert!(text(&error["hint"]).starts_with("Everything is as it was."), "{error}");
            assert_folder_is(machine, &before, error);
            ballast.set_len(ballast.metadata().unwrap().len() - 100_000).unwrap();
        }
        drop(ballast);
        cramped.free();
        machine.json(&["revert", "--all"]);
        assert_folder_is(machine, &original, "making room");
        assert_store_is_whole(machine);
    });
}
