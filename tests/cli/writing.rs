//! What a revert puts back besides bytes, and where it cannot write.

mod file_systems;
mod moves;
mod permissions;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::faults::rig::can;
use crate::faults::scene::{Picture, assert_folder_is};
use crate::harness::{Machine, text};
use crate::review::changes;

const REVERT: &[&str] = &["revert", "--all"];

/// Makes a project and a turn, and checks that a revert, an undo and a redo each give exactly what was there.
#[track_caller]
fn assert_round_trip(machine: &Machine, project: &str, turn: &str) {
    machine.sh(&format!("set -e; {project}")).ok();
    let original = Picture::of(&machine.workspace);
    machine.new_session();
    machine.turn(&format!("set -e; {turn}"));
    let changed = Picture::of(&machine.workspace);
    assert!(changed != original, "{turn} changes nothing");
    for (command, expected) in [(REVERT, &original), (&["undo"], &changed), (&["redo"], &original)]
    {
        machine.json(command);
        assert_folder_is(machine, expected, (turn, command));
    }
    assert_eq!(changes(machine, &[]), [""; 0], "{turn}");
}

/// Checks that a revert is refused for this reason, and writes nothing.
#[track_caller]
fn assert_conflict(machine: &Machine, reason: &str) {
    let before = Picture::of(&machine.workspace);
    let error = machine.error(3, REVERT);
    assert!(text(&error["message"]).contains(reason), "{error}");
    assert_folder_is(machine, &before, error);
}

fn is_root() -> bool {
    can("act for other users", &["sh", "-c", "[ $(id -u) = 0 ]"])
}

/// A script that goes on until it is dropped. It prints a line once it is ready, and ends with its input.
struct Running(Child);

impl Running {
    fn start(machine: &Machine, script: &str) -> Self {
        let mut command = machine.program("/bin/sh");
        command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n", "{script}");
        Self(child)
    }

    fn writer_of(machine: &Machine, path: &str) -> Self {
        Self::start(machine, &format!("exec 3>> {path}; echo ready; read -r _"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}
