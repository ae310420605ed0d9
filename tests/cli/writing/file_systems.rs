//! File systems that cannot exchange two files, mount points, and writers that no lease shows.

use std::process::Command;

use super::{REVERT, Running, assert_conflict, assert_round_trip, is_root, moves};
use crate::faults::rig::{Engine, Fuse, can_use_fuse, in_namespace};
use crate::faults::scene;
use crate::harness::{Machine, run};

#[test]
fn everything_is_reverted_where_files_cannot_be_exchanged() {
    if !can_use_fuse() {
        return;
    }
    let many = "mkdir many; for n in $(seq 40); do mkdir many/$n; echo $n > many/$n/file; done";
    for (project, turn) in
        [(scene::PROJECT, scene::TURN), (moves::PROJECT, "mv lib/app web"), ("true", many)]
    {
        let machine = Machine::new();
        let _fuse = Fuse::under(&machine);
        assert_round_trip(&machine, project, turn);
        machine.sh("chmod -R u+w .");
    }
}

#[test]
fn a_writer_on_either_side_of_a_fuse_mount_is_a_conflict_and_a_reader_is_none() {
    if !can_use_fuse() {
        return;
    }
    let machine = Machine::new();
    let _fuse = Fuse::under(&machine);
    machine.write("log", "mine\n");
    machine.new_session();
    machine.turn("echo agent >> log");
    for path in ["log", "../behind/log"] {
        let _writer = Running::writer_of(&machine, path);
        assert_conflict(&machine, "open for writing");
    }
    let _namesake = Running::writer_of(&machine, "../log");
    let _reader = Running::start(&machine, "exec 3< ../behind/log; echo ready; read -r _");
    machine.json(REVERT);
    assert_eq!(machine.read("log"), "mine\n");
}

#[test]
fn a_writer_of_somebody_elses_file_is_a_conflict() {
    if !is_root() {
        return;
    }
    const CAP_LEASE: libc::c_ulong = 28;
    let machine = Machine::new();
    machine.sh("echo mine > log; chown 1234 log").ok();
    let _engine = Engine::without(&machine, &[CAP_LEASE]);
    machine.new_session();
    machine.turn("echo agent >> log");
    let writer = Running::writer_of(&machine, "log");
    assert_conflict(&machine, "open for writing");
    drop(writer);
    machine.json(REVERT);
    assert_eq!(machine.read("log"), "mine\n");
}

/// Made in a mount namespace of the test's own.
struct Bound<'a>(&'a Machine, &'a str);

impl<'a> Bound<'a> {
    fn new(machine: &'a Machine, source: &str, target: &'a str) -> Self {
        run(Command::new("mount").args(["--bind", source, target]).current_dir(&machine.workspace))
            .ok();
        Self(machine, target)
    }
}

impl Drop for Bound<'_> {
    fn drop(&mut self) {
        run(Command::new("umount").arg("--lazy").arg(self.0.workspace.join(self.1)));
    }
}

#[test]
fn a_mounted_file_is_a_conflict_that_can_be_skipped_and_its_mode_is_none() {
    in_namespace(|| {
        let machine = Machine::new();
        machine.sh("echo host > ../settings; touch settings; echo mine > other").ok();
        let _bound = Bound::new(&machine, "../settings", "settings");
        assert_round_trip(&machine, "true", "chmod 600 settings");

        machine.turn("echo agent >> settings; echo agent >> other");
        assert_conflict(&machine, "mounted on settings");
        let outcome = machine.json(&["revert", "--all", "--skip-conflicts"]);
        assert_eq!(outcome["left"], serde_json::json!(["settings"]));
        assert_eq!(machine.sh("cat settings other").stdout, "host\nagent\nmine\n");
    });
}

#[test]
fn a_folder_that_is_mounted_or_would_move_across_mounts_is_a_conflict_that_can_be_skipped() {
    in_namespace(|| {
        for (turn, mounted, source) in [
            ("mkdir added", "added", "../home/empty"),
            ("mv app web", "web", "web"),
            ("mv app volume/web", "volume", "volume"),
        ] {
            let machine = Machine::new();
            machine.sh("mkdir -p app/node_modules volume ../home/empty; echo a > app/a").ok();
            machine.write("other", "mine\n");
            machine.new_session();
            machine.turn(&format!("{turn}; echo agent > other"));
            let bound = Bound::new(&machine, source, mounted);
            assert_conflict(&machine, "mounted");
            machine.json(&["revert", "--all", "--skip-conflicts"]);
            assert_eq!(machine.read("other"), "mine\n");
            drop(bound);
            machine.json(REVERT);
            let listing = machine.sh("ls . app volume").stdout;
            assert_eq!(listing, ".:\napp\nother\nvolume\n\napp:\na\nnode_modules\n\nvolume:\n");
        }
    });
}
