//! Files that a turn brings in from elsewhere.

use crate::harness::*;
use crate::hooks::puppet::*;

/// A session, with files beside it that are older than any turn.
fn beside_downloads() -> Machine {
    let machine = Machine::new();
    machine.write("kept", "kept\n");
    machine.write("../downloads/r.csv", "only copy\n");
    machine.write("../downloads/set/s.csv", "only copy too\n");
    machine.write("../downloads/same", "kept\n");
    machine
        .sh("cd ../downloads; touch -d 2020-01-01 r.csv set/s.csv same; tar cf all.tar set")
        .ok();
    machine.new_session();
    machine
}

/// Whether a file under the throwaway folder, outside Belay's own, still holds this line.
fn survives(machine: &Machine, line: &str) -> bool {
    machine.sh(&format!("grep -rqx '{line}' . ../downloads --exclude=all.tar")).status == 0
}

#[test]
fn a_revert_never_takes_the_last_copy() {
    let moves = [
        "mv ../downloads/r.csv ../downloads/set .",
        "mv ../downloads/r.csv kept",
        // As `mv` does between file systems.
        "cp -a ../downloads/r.csv ../downloads/set . && rm -r ../downloads/r.csv ../downloads/set",
        // The new file may get the inode of the deleted one.
        "rm kept; cp -p ../downloads/r.csv . && rm ../downloads/r.csv",
        "mv ../downloads/r.csv . && echo more >> r.csv",
    ];
    for script in moves {
        let machine = beside_downloads();
        machine.turn(script);
        machine.belay(&["revert", "--all"]);
        assert!(survives(&machine, "only copy") && survives(&machine, "only copy too"), "{script}");
    }
}

#[test]
fn a_moved_file_stays_the_last_copy_through_a_later_rename() {
    let machine = beside_downloads();
    machine.turn("mv ../downloads/r.csv .");
    machine.turn("mv r.csv renamed.csv");
    machine.belay(&["revert", "--all"]);
    assert!(survives(&machine, "only copy"));
}

#[test]
fn what_was_copied_or_is_known_goes_with_a_revert() {
    let copies = [
        "cp -p ../downloads/r.csv .",
        "tar xf ../downloads/all.tar",
        "mv ../downloads/same .",
        "mv kept renamed; echo more >> renamed",
        "echo new > ../new; mv ../new .",
    ];
    for script in copies {
        let machine = beside_downloads();
        machine.turn(script);
        machine.json(&["revert", "--all"]);
        assert_eq!(machine.sh("ls; cat kept").stdout, "kept\nkept\n", "{script}");
    }
}

#[test]
fn each_tool_call_is_judged_by_its_own_command() {
    let machine = beside_downloads();
    machine.install("fetch", "cp -p ../downloads/r.csv . && rm ../downloads/r.csv");
    let agent = Puppet::start(&machine, &["claude"]);
    agent.prompt("go");
    agent.shell("tar xf ../downloads/all.tar");
    agent.shell("fetch");
    agent.stop();
    machine.belay(&["revert", "--all"]);
    assert_eq!(machine.sh("ls").stdout, "kept\nr.csv\n");
}
