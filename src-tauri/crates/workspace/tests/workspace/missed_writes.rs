//! Writes that raise no event.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_review::Side;
use belay_workspace::{Action, WriteScope};

use crate::harness::*;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n";

/// A file's first byte, written through a memory map that stays until this is dropped.
struct Mapped(*mut libc::c_void);

impl Mapped {
    fn write(path: &Path, byte: u8) -> Self {
        let file = File::options().read(true).write(true).open(path).unwrap();
        // SAFETY: the file has a first byte, and nothing else uses the map.
        unsafe {
            let (access, descriptor) = (libc::PROT_READ | libc::PROT_WRITE, file.as_raw_fd());
            let map = libc::mmap(std::ptr::null_mut(), 1, access, libc::MAP_SHARED, descriptor, 0);
            assert_ne!(map, libc::MAP_FAILED);
            map.cast::<u8>().write_volatile(byte);
            wait_for_tick_after(path);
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

/// Belay dates a phase by the kernel's coarse clock, so it cannot order what happens within one tick.
fn wait_for_tick_after(file: &Path) {
    let file = file.metadata().unwrap();
    wait_until("the next tick", || {
        let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only fills in the time.
        unsafe { libc::clock_gettime(libc::CLOCK_REALTIME_COARSE, &raw mut now) };
        (now.tv_sec, now.tv_nsec) > (file.ctime(), file.ctime_nsec())
    });
}

#[test]
fn a_write_through_a_map_that_stays_open_is_not_the_next_turns() {
    let project = Project::with_files(&[("data", LINES)]);
    let _map = Mapped::write(&project.path.join("data"), b'x');
    project.turn("echo made > made");
    assert_eq!(project.changes(), ["data modified [outside]", "made added [1]"]);
    project.apply(&Action::RevertTurn(1));
    assert_eq!(project.read("data"), LINES.replace('1', "x"));
}

#[test]
fn a_write_through_a_closed_map_survives_a_turn_that_edits_the_same_file() {
    let project = Project::with_files(&[("data", LINES)]);
    drop(Mapped::write(&project.path.join("data"), b'x'));
    // A sibling test's fork holds the map until it starts its program.
    wait_until("the map to go", || {
        let file = File::open(project.path.join("data")).unwrap();
        // SAFETY: it takes an integer. The lease ends with the descriptor.
        unsafe {
            libc::fcntl(file.as_raw_fd(), 10, libc::SIGURG);
            libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) == 0
        }
    });
    project.turn("echo 9 >> data");
    project.apply(&Action::RevertTurn(1));
    assert_eq!(project.read("data"), LINES.replace('1', "x"));
}

#[test]
fn files_that_a_turn_moves_with_their_folder_are_its_work() {
    let project = Project::with_files(&[("one/a", "one\n"), ("two/a", "two\n")]);
    project.turn("mv one spare; mv two one; mv spare two");
    project.apply(&Action::RevertTurn(1));
    assert_eq!([project.read("one/a"), project.read("two/a")], ["one\n", "two\n"]);
}

#[test]
fn a_write_from_the_other_side_of_a_mount_is_not_the_next_turns() {
    for (inside, mounts_later) in [("", false), ("sub dir/", false), ("", true), ("sub dir/", true)]
    {
        let folder = Folder::new();
        let path = |name: &str| format!("{inside}{name}");
        for side in ["../far/", inside] {
            folder.write(format!("{side}edited"), LINES);
            folder.write(format!("{side}removed"), "removed\n");
        }
        let (far, place) = (folder.path.with_file_name("far"), folder.path.join(inside));
        let early = (!mounts_later).then(|| Bound::new(&far, &place));
        let project = folder.open();
        let Some(_mount) = early.unwrap_or_else(|| Bound::new(&far, &place)) else { return };
        fs::write(far.join("edited"), LINES.replace('1', "x")).unwrap();
        fs::write(far.join("added"), "added\n").unwrap();
        fs::remove_file(far.join("removed")).unwrap();

        project.turn(&format!("echo 9 >> '{}'", path("edited")));
        let expected =
            ["added added [outside]", "edited modified [1,outside]", "removed deleted [outside]"]
                .map(path);
        assert_eq!(project.changes(), expected);
        project.apply(&Action::RevertTurn(1));
        assert_eq!(project.read(&path("edited")), LINES.replace('1', "x"));
    }
}

#[test]
fn a_write_that_is_found_late_belongs_to_the_call_that_ran_at_its_time() {
    let project = Project::with_files(&[("by-tool", LINES), ("by-user", LINES)]);
    let turn = project.begin_turn();
    let _tool = Mapped::write(&project.path.join("by-tool"), b'x');
    project.workspace.set_write_scope(turn, WriteScope::Announced).unwrap();
    let _user = Mapped::write(&project.path.join("by-user"), b'y');
    for reach in [WriteScope::ANYWHERE, WriteScope::Announced] {
        project.workspace.set_write_scope(turn, reach).unwrap();
    }
    project.workspace.end_turn(turn).unwrap();
    assert_eq!(project.changes(), ["by-tool modified [1]", "by-user modified [outside]"]);
}

#[test]
fn a_root_that_was_replaced_from_above_is_looked_at_afresh() {
    let mut folder = Folder::after("mkdir -p parent/project/sub; echo a > parent/project/sub/a");
    folder.path.push("parent/project");
    let project = folder.open();
    project.sh("cd ../..; mv parent old; cp -r old parent; echo mine > parent/project/sub/b");
    project.turn("echo made > made");
    let transitions = project.apply(&Action::RevertTurn(1)).plan.transitions;
    let written = transitions.iter().filter(|it| it.moves(Side::Disk));
    assert_eq!(Vec::from_iter(written.map(|it| it.path.to_string())), ["made"]);
    assert!(!project.exists("made"));
    assert_eq!(project.changes(), ["sub/b added [outside]"]);
}
