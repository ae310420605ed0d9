//! A confined command behaves as any other in its terminal.

use belay_protocol::Client;
use belay_protocol::sessions::{Doctor, UpdateSession};
use belay_protocol::terminals::{RestartTerminal, SavePasted};
use belay_terminal::Size;
use serde_json::json;

use crate::harness::*;

fn set_switch(client: &mut Client, session: &str, is_on: bool) {
    let (session, sandbox) = (session.parse().unwrap(), Some(is_on));
    client
        .call(&UpdateSession { session, title: None, description: None, status: None, sandbox })
        .unwrap();
}

#[test]
fn keys_resizes_and_the_status_pass_through() {
    let machine = Machine::with_session(&[]);
    let script = "trap 'stty size' WINCH; trap 'echo caught; exit 9' INT; echo ready; while :; do sleep 0.05; done";
    machine.write("script", script);
    let terminal =
        machine.at_keyboard("trap : INT; belay run --sandbox -- sh script; echo status $?");
    wait_for_text(&terminal, "ready");
    terminal.resize(Size { cols: 90, rows: 20 });
    wait_for_text(&terminal, "20 90");
    terminal.write(b"\x03");
    assert!(wait_for_text(&terminal, "status 9").contains("caught"));
    assert_eq!(machine.belay(&["run", "--sandbox", "--", "sh", "-c", "kill $$"]).status, 143);
}

#[test]
fn the_switch_confines_agents_and_runs_and_a_restart_stays_confined() {
    let machine = Machine::new();
    let (session, mut client) = (machine.new_session(), machine.client());
    let checks = client.call(&Doctor {}).unwrap();
    assert!(checks.iter().any(|it| it.name == "sandbox" && !it.detail.contains("cannot start")));
    set_switch(&mut client, &session, true);
    assert_eq!(machine.belay(&["run", "--", "touch", "../home/outside"]).status, 1);
    let terminal = machine.start(
        "trap 'touch stopped; exit' HUP TERM; touch ~/outside; while :; do sleep 0.05; done",
    );
    machine.wait_for_screen("Read-only file system");
    assert!(machine.json(&["start", "shell"])["terminal"].is_string());
    machine.json(&["send", "touch ~/by-hand"]);
    wait_until("the shell, which is not confined", || machine.exists("../home/by-hand"));
    machine.json(&["stop", "-t", &terminal]);
    assert_eq!(machine.sh("ls -A").stdout, "stopped\n");

    set_switch(&mut client, &session, false);
    assert!(
        client
            .call(&RestartTerminal { terminal: terminal.parse().unwrap(), size: None })
            .unwrap()
            .is_confined
    );
    machine.wait_for_screen("Read-only file system");
    assert!(!machine.exists("../home/outside"));
}

#[test]
fn a_confined_shell_reports_to_hooks_and_reads_pasted_images() {
    let machine = Machine::new();
    let (session, mut client) = (machine.new_session(), machine.client());
    machine.json(&["start", "--sandbox", "--", "bash", "--norc"]);
    let image = client
        .call(&SavePasted {
            session: session.parse().unwrap(),
            base64: "R0lGODlhIHBpY3R1cmUK".into(),
        })
        .unwrap();
    let prompt = r#"{"hook_event_name":"UserPromptSubmit","prompt":"From inside"}"#;
    machine.write(
        "../home/script",
        format!("cat {image}; echo '{prompt}' | belay hook; touch made; echo over"),
    );
    machine.json(&["send", "sh ~/script"]);
    let screen = machine.wait_for_screen("over");
    assert!(screen.contains("GIF89a picture") && !screen.contains("job control"), "{screen}");
    assert!(machine.belay(&["export"]).ok().stdout.contains("From inside"));
    // What stands in for missing files is no change, and no broken project file.
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["made"]));
    let folder = machine.workspace.clone().into();
    assert_eq!(
        client.call(&belay_protocol::projects::GetProject { folder }).unwrap().problem,
        None
    );
}
