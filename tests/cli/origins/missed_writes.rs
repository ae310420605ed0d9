//! Writes that raise no event.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::owners;
use crate::harness::*;
use crate::hooks::puppet::*;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n";

/// A file's first byte, written through a memory map that stays until this is dropped.
struct Mapped(*mut libc::c_void);

impl Mapped {
    fn write(file: &Path, byte: u8) -> Self {
        let file = File::options().read(true).write(true).open(file).unwrap();
        // SAFETY: the file has a first byte, and nothing else uses the map.
        unsafe {
            let (access, descriptor) = (libc::PROT_READ | libc::PROT_WRITE, file.as_raw_fd());
            let map = libc::mmap(std::ptr::null_mut(), 1, access, libc::MAP_SHARED, descriptor, 0);
            assert_ne!(map, libc::MAP_FAILED);
            map.cast::<u8>().write_volatile(byte);
            Self(map)
        }
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: it is the map that `write` made.
        unsafe { libc::munmap(self.0, 1) };
    }
}

/// A folder shown at another place through FUSE.
struct Bound(PathBuf);

impl Bound {
    fn new(folder: &Path, place: &Path) -> Option<Self> {
        [folder, place].iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let mounts = |options: &[&str]| {
            let mut bindfs = Command::new("bindfs");
            bindfs.arg("--no-allow-other").args(options).args([folder, place]);
            bindfs.output().is_ok_and(|output| output.status.success())
        };
        // Version 2 of FUSE needs this option to cover files, and version 3 refuses it.
        if !mounts(&["-o", "nonempty"]) && !mounts(&[]) {
            eprintln!("SKIPPED, since bindfs cannot mount here");
            return None;
        }
        Some(Self(place.into()))
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        let _ = Command::new("fusermount3").arg("-uz").arg(&self.0).status();
    }
}

#[test]
fn a_write_through_a_map_that_stays_open_is_not_the_next_turns() {
    let machine = Machine::with_session(&[("data", LINES)]);
    let _map = Mapped::write(&machine.workspace.join("data"), b'x');
    machine.turn("echo made > made");
    assert_eq!(owners(&machine), ["data outside", "made 1"]);
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("data"), LINES.replace('1', "x"));
}

#[test]
fn a_write_through_a_closed_map_survives_a_turn_that_edits_the_same_file() {
    let machine = Machine::with_session(&[("data", LINES)]);
    drop(Mapped::write(&machine.workspace.join("data"), b'x'));
    // A sibling test's fork holds the map until it starts its program.
    wait_until("the map to go", || {
        let file = File::open(machine.workspace.join("data")).unwrap();
        // SAFETY: it takes an integer. The lease ends with the descriptor.
        unsafe {
            libc::fcntl(file.as_raw_fd(), 10, libc::SIGURG);
            libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) == 0
        }
    });
    machine.turn("echo 9 >> data");
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(machine.read("data"), LINES.replace('1', "x"));
}

#[test]
fn a_write_that_is_found_late_belongs_to_the_call_that_ran_at_its_time() {
    let machine = Machine::with_session(&[("by-tool", LINES), ("by-user", LINES)]);
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    agent.hook("PreToolUse", bash("make"));
    let _tool = Mapped::write(&machine.workspace.join("by-tool"), b'x');
    agent.act("true");
    agent.hook("PostToolUse", bash("make"));
    let _user = Mapped::write(&machine.workspace.join("by-user"), b'y');
    agent.act("true");
    agent.shell("true");
    agent.stop();
    assert_eq!(owners(&machine), ["by-tool 1", "by-user outside"]);
}

#[test]
fn files_that_a_turn_moves_with_their_folder_are_its_work() {
    let machine = Machine::with_session(&[("one/a", "one\n"), ("two/a", "two\n")]);
    machine.turn("mv one spare; mv two one; mv spare two");
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!([machine.read("one/a"), machine.read("two/a")], ["one\n", "two\n"]);
}

#[test]
fn a_write_from_the_other_side_of_a_mount_is_not_the_next_turns() {
    for (inside, mounts_later) in [("", false), ("sub dir/", false), ("", true), ("sub dir/", true)]
    {
        let machine = Machine::new();
        let path = |name: &str| format!("{inside}{name}");
        for folder in ["../far/", inside] {
            machine.write(format!("{folder}edited"), LINES);
            machine.write(format!("{folder}removed"), "removed\n");
        }
        if mounts_later {
            machine.new_session();
        }
        let Some(_mount) = Bound::new(&machine.root.join("far"), &machine.workspace.join(inside))
        else {
            return;
        };
        if !mounts_later {
            machine.new_session();
        }
        let far = machine.root.join("far");
        fs::write(far.join("edited"), LINES.replace('1', "x")).unwrap();
        fs::write(far.join("added"), "added\n").unwrap();
        fs::remove_file(far.join("removed")).unwrap();

        machine.turn(&format!("echo 9 >> '{}'", path("edited")));
        let expected = ["added outside", "edited 1,outside", "removed outside"].map(path);
        assert_eq!(owners(&machine), expected);
        machine.json(&["revert", "--turn", "1"]);
        assert_eq!(machine.read(path("edited")), LINES.replace('1', "x"));
    }
}

#[test]
fn a_root_that_was_replaced_from_above_is_looked_at_afresh() {
    let mut machine = Machine::new();
    machine.workspace = machine.root.join("parent/project");
    machine.write("sub/a", "a\n");
    machine.new_session();
    let replace = "mv parent old; cp -r old parent; echo mine > parent/project/sub/b";
    run(machine.program("/bin/sh").args(["-c", replace]).current_dir(&machine.root)).ok();
    machine.turn("echo made > made");
    assert_eq!(machine.json(&["revert", "--turn", "1"])["deleted"], json!(["made"]));
    assert_eq!(owners(&machine), ["sub/b outside"]);
}
