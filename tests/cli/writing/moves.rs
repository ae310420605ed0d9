//! Renames that take along what Belay has no copy of.

use super::{REVERT, Running, assert_conflict, assert_round_trip};
use crate::faults::rig::Engine;
use crate::harness::Machine;

pub const PROJECT: &str = "mkdir -p lib/app/src lib/app/sealed lib/app/node_modules/dep; cd lib/app
    seq 20 > src/main; echo other > src/other; echo kept > sealed/kept; chmod 555 sealed
    echo dep > node_modules/dep/index.js; echo swap > src/.main.swp; mkfifo src/pipe; cd ../..";

#[test]
fn a_moved_folder_goes_back_whole_with_its_inodes_and_times() {
    for turn in [
        "mv lib/app lib/web",
        "mv lib/app web; rmdir lib",
        "mkdir -p a/b; mv lib a/b/c",
        "mv lib/app web; chmod 700 web web/src",
        "mv lib/app web; rmdir lib; echo a > lib",
        "mv lib/app web; cd web; echo 21 >> src/main; echo agent > added; chmod 700 src/other",
        "mv lib/app web; cd web; chmod u+w sealed; rm sealed/kept; chmod u-w sealed",
    ] {
        let machine = Machine::new();
        let _engine = Engine::start(&machine);
        machine.sh(PROJECT).ok();
        let identities = || {
            machine
                .sh("cd lib/app; stat -c '%i %y' src/other node_modules/dep/index.js")
                .ok()
                .stdout
        };
        let before = identities();
        assert_round_trip(&machine, "true", turn);
        assert_eq!(identities(), before, "{turn}");
        machine.sh("chmod -R u+w .");
    }
}

#[test]
fn what_has_no_copy_goes_back_by_itself() {
    for turn in ["mv lib/app/node_modules .", "mkdir -p a/b; mv lib/app/node_modules a/b"] {
        assert_round_trip(&Machine::new(), &format!("{PROJECT}; chmod -R u+w ."), turn);
    }
}

#[test]
fn a_file_that_is_open_or_linked_stops_a_move_only_if_it_must_be_rewritten() {
    let machine = Machine::new();
    machine.sh("mkdir app; echo a > app/open; echo b > app/linked; ln app/linked ../twin").ok();
    let writer = Running::writer_of(&machine, "app/open");
    assert_round_trip(&machine, "true", "mv app web");

    machine.turn("mv app web; echo agent >> web/open");
    assert_conflict(&machine, "web/open");
    drop(writer);
    machine.json(REVERT);
    assert_eq!(machine.sh("ls; cat app/open; stat -c %h app/linked").stdout, "app\na\n2\n");
}
