mod support;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Arc;
use std::{fs, iter, thread};

use belay_terminal::{Size, Terminal, Viewer};
use support::{Exit, plan, sh, wait_until};

fn wait_for_text(terminal: &Terminal, text: &str) {
    wait_until(text, || terminal.text().contains(text));
}

fn drain(viewer: &Viewer) -> String {
    let batches = iter::from_fn(|| viewer.next()).inspect(|batch| assert!(batch.len() <= 64 << 10));
    String::from_utf8(batches.flatten().collect()).unwrap()
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "state=", "-p", pid]).output().unwrap().stdout;
    !matches!(state.first(), None | Some(b'Z'))
}

#[test]
fn all_output_and_the_status_arrive_with_no_viewer() {
    let (terminal, exit) = sh("seq 60000; echo $TERM $COLORTERM; exit 7");
    assert_eq!(exit.status(), 7);
    assert!(terminal.text().ends_with("59999\n60000\nxterm-256color truecolor\n"));
    assert_eq!(sh("kill -TERM $$").1.status(), 128 + 15);
}

#[test]
fn the_exit_is_reported_while_a_child_still_holds_the_terminal() {
    let (terminal, exit) = sh("trap '' HUP; env -i sleep 600 & echo $!");
    assert_eq!(exit.status(), 0);
    let child = terminal.text();
    assert!(is_running(child.trim()));
    terminal.stop();
    assert!(!is_running(child.trim()));
}

#[test]
#[cfg(target_os = "linux")]
fn stopping_ends_children_that_ignore_the_hang_up_or_left_the_session() {
    let (terminal, exit) = sh("trap '' HUP
        sleep 600 & echo $!
        setsid env -i sleep 600 & echo $!
        (setsid sleep 600 >/dev/null 2>&1 </dev/null & echo $!)
        trap - HUP; echo ready; read line");
    let (bystander, _) = sh("read line");
    wait_for_text(&terminal, "ready");
    let text = terminal.text();
    let running = || text.lines().take(3).filter(|pid| is_running(pid)).count();
    assert_eq!(running(), 3);
    terminal.stop();
    assert_eq!((running(), exit.status()), (0, 128 + 1));
    assert!(is_running(&bystander.pid().to_string()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_knows_its_processes_by_session_parent_or_mark_and_no_others() {
    use belay_terminal::Ancestry;

    let (terminal, _exit) = sh("(env -i sh -c 'echo $$; exec sleep 600' &)
        setsid env -i sh -c 'echo $$; exec sleep 600' &
        (setsid sh -c 'echo $$; exec sleep 600' &)
        echo $$; read line");
    let (bystander, _) = sh("read line");
    wait_until("four ids", || terminal.text().lines().count() == 4);
    for pid in terminal.text().lines() {
        let process = Ancestry::of(pid.parse().unwrap());
        assert!(terminal.has_started(&process) && !bystander.has_started(&process), "{pid}");
    }
    for stranger in [bystander.pid(), std::process::id()] {
        assert!(!terminal.has_started(&Ancestry::of(stranger)));
    }
    terminal.stop();
}

#[test]
fn dropping_a_live_terminal_ends_its_program() {
    let (terminal, exit) = sh("read line");
    drop(terminal);
    assert_eq!(exit.status(), 128 + 1);
}

#[test]
fn a_failure_to_start_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, mode) in [
        ("plain", "", 0o644),
        ("direct", "#!/no/such/python\n", 0o755),
        ("through-env", "#!/usr/bin/env no-such-node\n", 0o755),
        ("from-windows", "#!/bin/sh\r\n", 0o755),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    let failure = |argv: &[&str], inside: &str| {
        let spawned =
            Terminal::spawn(plan(argv, &folder.path().join(inside)), Arc::new(Exit::default()));
        spawned.err().unwrap().to_string()
    };
    assert_eq!(failure(&["no-such-agent"], ""), "the command no-such-agent was not found");
    assert!(failure(&[], "").contains("no command"));
    assert!(failure(&["./plain"], "").ends_with("plain is not executable"));
    assert!(failure(&["./direct"], "").contains(r#"interpreter "/no/such/python""#));
    assert!(failure(&["./through-env"], "").contains(r#"interpreter "no-such-node""#));
    assert!(failure(&["./from-windows"], "").contains(r#"interpreter "/bin/sh\r""#));
    assert!(failure(&["sh"], "removed").ends_with("removed is gone"));
    assert!(failure(&["sh", "a\0b"], "").contains("could not be started"));
}

#[test]
fn a_resize_reaches_the_program() {
    let (terminal, exit) = sh("read line; stty size");
    terminal.resize(Size { cols: 100, rows: 30 });
    terminal.write(b"\r");
    assert_eq!((exit.status(), terminal.text().trim()), (0, "30 100"));
}

#[test]
fn input_waits_for_a_program_that_is_not_reading() {
    let folder = tempfile::tempdir().unwrap();
    let go = folder.path().join("go");
    let (terminal, exit) = sh(&format!(
        "stty raw -echo; echo ready; until [ -e {go:?} ]; do sleep 0.05; done; head -c 1000000 | wc -c"
    ));
    wait_for_text(&terminal, "ready");
    terminal.write(&vec![b'x'; 1_000_000]);
    fs::write(go, "").unwrap();
    assert_eq!(exit.status(), 0);
    assert!(terminal.text().ends_with("1000000\n"));
}

#[test]
fn a_query_gets_one_answer_with_any_number_of_viewers() {
    for count in 0..3 {
        let (terminal, exit) = sh(r"stty raw -echo; printf ready; head -c1 >/dev/null
            printf '\033[5n'; head -c4 | tr '\033' E; printf .; head -c1");
        wait_for_text(&terminal, "ready");
        let viewers: Vec<_> = (0..count).map(|_| terminal.attach(None)).collect();
        terminal.write(b"g");
        wait_for_text(&terminal, ".");
        terminal.write(b"!");
        assert_eq!((exit.status(), terminal.text().as_str()), (0, "readyE[0n.!\n"));
        assert!(viewers.iter().all(|viewer| drain(viewer) == "E[0n.!"));
    }
}

#[test]
fn a_viewer_that_joins_a_flood_misses_and_repeats_nothing() {
    let (terminal, _) = sh("seq 150000; read line");
    wait_until("output", || !terminal.text().is_empty());
    let viewer = terminal.attach(None);
    terminal.write(b"\x04");
    let all = String::from_utf8(viewer.replay.clone()).unwrap();
    let (history, _cursor) = all.split_once('\x1b').unwrap();
    let numbers: Vec<u32> = history.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let expected: String = (numbers[0]..=150_000).map(|number| number.to_string()).collect();
    let digits: String = [history, &drain(&viewer)].concat().split_whitespace().collect();
    assert!(digits == expected);
}

#[test]
fn a_stalled_viewer_pauses_the_program_and_is_then_dropped() {
    let (terminal, exit) = sh("read line; seq 150000");
    let stalled = terminal.attach(None);
    terminal.write(b"\r");
    assert_eq!(exit.status(), 0);
    assert!(terminal.text().ends_with("150000\n"));
    assert!((256 << 10..320 << 10).contains(&drain(&stalled).len()));
}

#[test]
fn closing_wakes_a_waiting_viewer() {
    let (terminal, _) = sh("read line");
    let viewer = terminal.attach(None);
    let closer = viewer.closer();
    let waiting = thread::spawn(move || viewer.next());
    closer.close();
    assert_eq!(waiting.join().unwrap(), None);
}

#[test]
fn an_exited_terminal_still_shows_its_screen() {
    let (terminal, exit) = sh("printf last");
    exit.status();
    let viewer = terminal.attach(None);
    assert!(viewer.replay.starts_with(b"last"));
    assert_eq!(viewer.next(), None);
}

#[test]
fn it_knows_what_kind_of_input_the_program_expects() {
    let (terminal, _) = sh(
        r"stty -echo; printf Password:; read secret; stty raw; printf '\033[?2004h>'; set -m; sleep 600; :",
    );
    wait_for_text(&terminal, "Password:");
    assert!(terminal.reads_secret() && !terminal.bracketed_paste());
    terminal.write(b"secret\r");
    wait_for_text(&terminal, ">");
    assert!(!terminal.reads_secret() && terminal.bracketed_paste());
    wait_until("the job", || {
        terminal.foreground_command().is_some_and(|argv| argv == ["sleep", "600"])
    });
    terminal.stop();
}
