use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::{fs, thread};

use serde_json::json;

use crate::harness::*;

#[test]
fn status_starts_nothing_and_stop_waits_for_the_exit() {
    let machine = Machine::new();
    assert_eq!(machine.json(&["engine", "status"]), json!({ "pid": null }));
    machine.json(&["engine", "stop"]);
    assert!(!machine.root.join("belay").exists());

    machine.json(&["sessions"]);
    let pid = machine.engine_pid().unwrap();
    machine.json(&["engine", "stop"]);
    assert!(!is_running(pid));
    assert_eq!(machine.engine_pid(), None);
}

#[test]
fn live_terminals_are_ended_only_by_force() {
    let machine = Machine::with_session(&[]);
    machine.start("touch made; echo $$ ready; read line");
    let agent = machine.wait_for_screen("ready").split(' ').next().unwrap().parse().unwrap();
    assert_eq!(machine.error(1, &["engine", "stop"])["code"], "busy");
    assert!(is_running(agent));
    machine.json(&["engine", "stop", "--force"]);
    assert!(!is_running(agent));
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([[1]]));
    assert!(machine.belay(&["read"]).ok().stdout.contains("ready"));
}

#[test]
fn sessions_changes_and_undo_outlive_a_stop_and_a_kill() {
    let machine = Machine::with_session(&[("a", "old\n"), ("b", "old\n")]);
    machine.turn("echo new > a; echo new > b");
    machine.json(&["revert", "b"]);
    let state = || ["sessions", "changes", "diff"].map(|command| machine.json(&[command]));
    let before = state();
    machine.json(&["engine", "stop"]);
    assert_eq!(state(), before);
    machine.kill_engine();
    assert_eq!(state(), before);
    machine.json(&["undo"]);
    assert_eq!(machine.read("b"), "new\n");
}

#[test]
fn after_a_kill_terminals_show_as_exited_and_new_ones_start() {
    let machine = Machine::with_session(&[]);
    machine.start("echo ready; read line");
    machine.wait_for_screen("ready");
    machine.kill_engine();
    machine.write("meanwhile", "");
    assert_eq!(column(&machine.json(&["terminals"]), "activity"), json!(["exited"]));
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["meanwhile"]));
    machine.start("echo again");
    machine.wait_for_screen("again");
}

#[test]
fn clients_that_start_together_share_one_engine() {
    let machine = Machine::new();
    thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| machine.new_session()))));
    assert_eq!(machine.json(&["sessions"]).as_array().unwrap().len(), 6);
}

#[test]
fn the_engine_of_the_first_release_is_refused_before_any_request() {
    let machine = Machine::new();
    fs::create_dir(machine.root.join("belay")).unwrap();
    let socket = machine.root.join("belay/engine.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    let engine = thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        writeln!(client, "{}", json!({ "protocol": 1, "version": "0.1.0", "pid": 0 })).unwrap();
        BufReader::new(&client).lines().take(2).count()
    });
    assert_eq!(machine.error(1, &["sessions"])["code"], "version");
    assert_eq!(engine.join().unwrap(), 1, "only the greeting is sent");
    fs::remove_file(socket).unwrap();
}

#[test]
fn an_engine_of_another_version_is_named_and_stopped_only_by_force() {
    let machine = Machine::new();
    let mut stand_in = machine.program("sleep").arg("600").spawn().unwrap();
    let pid = stand_in.id();
    fs::create_dir(machine.root.join("belay")).unwrap();
    let socket = machine.root.join("belay/engine.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let _ = BufReader::new(&client).read_line(&mut String::new());
            let _ =
                writeln!(client, "{}", json!({ "protocol": 0, "version": "0.0.1", "pid": pid }));
        }
    });
    let reaper = thread::spawn(move || stand_in.wait().unwrap());

    assert!(text(&machine.error(1, &["sessions"])["message"]).contains("0.0.1"));
    assert_eq!(machine.engine_pid(), Some(pid));
    assert!(text(&machine.error(1, &["engine", "stop"])["hint"]).contains("--force"));
    assert!(is_running(pid));
    machine.json(&["engine", "stop", "--force"]);
    fs::remove_file(socket).unwrap();
    assert!(!reaper.join().unwrap().success());
}
