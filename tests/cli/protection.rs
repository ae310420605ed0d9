//! What is protected, and what is said about the rest.

use belay_ids::SessionId;
use belay_protocol::review::Undo;
#[cfg(target_os = "linux")]
use belay_protocol::sessions::{BeginRun, EndRun};
use serde_json::json;

use crate::harness::{Machine, column, text};
use crate::review::{changes, picture, warnings};

const MIB: u64 = 1 << 20;

fn resize(machine: &Machine, path: &str, size: u64) {
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(machine.workspace.join(path))
        .unwrap()
        .set_len(size)
        .unwrap();
}

/// A session that protects at most 1 MiB of what git ignores.
fn with_small_budget(script: &str) -> Machine {
    let machine = Machine::new();
    machine.sh(&format!("belay config protection.max_mb 1; {script}")).ok();
    machine.new_session();
    machine
}

#[test]
fn the_smallest_go_first_and_the_rest_is_named_watched_and_can_be_protected() {
    let machine = Machine::new();
    machine.sh("belay config protection.max_mb 2; printf 'small/\\nlarge/\\n' > .gitignore; mkdir small large
        truncate -s 1M small/a; truncate -s 900K large/a large/b").ok();
    assert!(machine.belay(&["new", "."]).ok().stderr.contains("large/"));
    assert_eq!(
        machine.json(&["protect"]),
        json!([{ "path": "large/", "bytes": 1800 << 10, "reason": "budget" }])
    );
    machine.turn("echo 1 > a; echo 1 >> large/b; rm small/a");
    let listed = machine.json(&["changes"]);
    assert_eq!(column(&listed, "path"), json!(["large/b", "a", "small/a"]));
    assert_eq!(column(&listed, "restorable"), json!([false, true, true]));
    let outcome = machine.json(&["revert", "--turn", "1"]);
    assert_eq!(outcome["left"], json!(["large/b"]));
    assert!(outcome["notes"].to_string().contains("no copy of large/b"));
    assert!(!machine.belay(&["revert", "large/b"]).ok().stdout.contains("Nothing to revert"));

    machine.json(&["accept", "--all"]);
    assert_eq!(machine.json(&["protect", "large"]), json!([]));
    assert!(changes(&machine, &[]).is_empty());
    machine.turn("rm -r large");
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.workspace.join("large/a").metadata().unwrap().len(), 900 << 10);
}

#[test]
fn a_larger_budget_takes_in_what_was_left_out_and_a_smaller_one_drops_nothing() {
    let machine = with_small_budget("echo data/ > .gitignore; mkdir data; truncate -s 2M data/a");
    for budget in ["3", "0"] {
        machine.json(&["config", "protection.max_mb", budget]);
        assert_eq!(machine.json(&["protect"]), json!([]));
        assert!(changes(&machine, &[]).is_empty());
    }
    machine.turn("echo cut > data/a");
    machine.json(&["revert", "--all"]);
    assert_eq!(machine.workspace.join("data/a").metadata().unwrap().len(), 2 * MIB);
}

#[test]
fn the_mode_of_the_workspace_itself_is_listed_and_comes_back() {
    for revert in [&["revert", "--all"][..], &["revert", "--turn", "1"]] {
        let machine = with_small_budget("echo 1 > a; chmod 700 .");
        machine.turn("chmod -R 777 .");
        assert_eq!(changes(&machine, &[]), ["./ modified [1]", "a modified [1]"]);
        assert_eq!(machine.json(revert)["written"], json!(["./", "a"]));
        assert_eq!(machine.sh("stat -c %a .").stdout, "700\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_shortage_of_descriptors_costs_no_file_its_protection() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let machine = Machine::with_session(&[]);
    let engine = Pid::from_raw(machine.engine_pid().unwrap() as i32);
    let (usual, mut client) = (getrlimit(Resource::Nofile), machine.client());
    let open = std::fs::read_dir(format!("/proc/{}/fd", engine.unwrap())).unwrap().count() as u64;
    for (batch, spare) in (0..6).enumerate() {
        prlimit(engine, Resource::Nofile, Rlimit { current: Some(open + spare - 2), ..usual })
            .unwrap();
        (0..50).for_each(|file| {
            machine.write(format!("{batch}/{}/{file}", file % 5), format!("{batch} {file}\n"))
        });
        let _ = client.call(&BeginRun {
            session: SessionId(1),
            command: vec!["true".into()],
            env: None,
        });
        let _ = client.call(&EndRun { session: SessionId(1), failed: false });
    }
    prlimit(engine, Resource::Nofile, usual).unwrap();
    machine.json(&["accept", "--all", "--others"]);
    assert_eq!(machine.json(&["protect"]), json!([]));
    let before = picture(&machine);
    machine.turn("rm -r ./*");
    machine.json(&["revert", "--all"]);
    assert_eq!(picture(&machine), before);
}

#[test]
fn declaring_a_change_ones_own_keeps_it_from_the_turns_revert_and_can_be_undone() {
    let machine = Machine::with_session(&[("a", "1\n"), ("notes", "1\n")]);
    machine.turn("echo 2 > a; echo 2 > notes; mkdir new; echo 2 > new/mine");
    machine.json(&["mine", "notes", "new/mine"]);
    assert_eq!(
        changes(&machine, &[]),
        ["a modified [1]", "new/mine added [outside]", "notes modified [outside]"]
    );
    machine.json(&["revert", "--turn", "1"]);
    assert_eq!(["a", "notes", "new/mine"].map(|path| machine.read(path)), ["1\n", "2\n", "2\n"]);
    machine.error(3, &["restore", "--turn", "0"]);
    machine.json(&["undo"]);
    machine.json(&["undo"]);
    assert_eq!(
        changes(&machine, &[]),
        ["a modified [1]", "new/mine added [1]", "notes modified [1]"]
    );
}

#[test]
fn an_undo_takes_back_the_operation_that_it_names() {
    let machine = Machine::with_session(&[("a", "1\n"), ("b", "1\n")]);
    machine.turn("echo 2 > a; echo 2 > b");
    let operation = Some(text(&machine.json(&["revert", "a"])["operation"]));
    machine.json(&["revert", "b"]);
    let undo = Undo { session: SessionId(1), operation, options: Default::default() };
    for is_first in [true, false] {
        assert_eq!(machine.client().call(&undo).unwrap().operation.is_some(), is_first);
        assert_eq!([machine.read("a"), machine.read("b")], ["2\n", "1\n"]);
    }
    let operation = Some(text(&machine.json(&["redo"])["operation"]));
    machine.client().call(&Undo { operation, ..undo }).unwrap();
    assert_eq!([machine.read("a"), machine.read("b")], ["2\n", "1\n"]);
}

#[test]
fn changes_to_what_has_no_copy_are_listed_and_never_reverted() {
    let machine = with_small_budget("truncate -s 101M cut lost");
    machine.turn("mv lost ../away; echo short > cut");
    resize(&machine, "new", 101 * MIB);
    assert_eq!(
        changes(&machine, &[]),
        ["cut modified [1]", "lost deleted [1]", "new added [outside]"]
    );
    assert_eq!(column(&machine.json(&["changes"]), "restorable"), json!([false, false, false]));
    assert_eq!(warnings(&machine, "lost"), json!(["too-large"]));
    assert_eq!(
        machine.json(&["revert", "--all", "--others"])["left"],
        json!(["cut", "lost", "new"])
    );
    assert!(machine.exists("cut") && machine.exists("new"));
    machine.json(&["accept", "--all", "--others"]);
    assert!(changes(&machine, &[]).is_empty());
}

#[test]
fn a_folder_that_was_moved_away_is_not_recorded_as_deleted() {
    let machine = Machine::with_session(&[("a", "1\n")]);
    machine.turn("echo 2 > a");
    let away = machine.root.join("away");
    std::fs::rename(&machine.workspace, &away).unwrap();
    let ran = crate::harness::run(
        machine.command(&["--json", "revert", "--all", "-s", "1"]).current_dir(&machine.root),
    );
    assert_eq!((ran.status, &ran.json()["error"]["code"]), (1, &json!("not-found")));
    std::fs::rename(&away, &machine.workspace).unwrap();
    assert_eq!(changes(&machine, &[]), ["a modified [1]"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_was_moved_in_and_rewritten_at_once_is_left() {
    let machine = Machine::with_session(&[("a", "a")]);
    machine.write("../results", "1\n2\n");
    machine.turn("mv ../results .; sed -i s/1/x/ results; echo 1 > made; sed -i s/1/x/ made");
    let outcome = machine.json(&["revert", "--turn", "1"]);
    assert_eq!((&outcome["left"], &outcome["deleted"]), (&json!(["results"]), &json!(["made"])));
    assert_eq!(machine.read("results"), "x\n2\n");
}
