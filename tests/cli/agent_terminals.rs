//! What agents need of a terminal.

use std::fs;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_protocol::terminals::SavePasted;
use belay_protocol::{ErrorCode, Home};
use serde_json::json;

use crate::harness::{Machine, run, wait_until};

#[test]
fn an_agent_gets_the_users_variables_and_none_that_describe_another_terminal() {
    let machine = Machine::with_session(&[]);
    let outer = ["TERM", "TERM_PROGRAM", "TMUX", "KITTY_WINDOW_ID", "DESKTOP_STARTUP_ID"];
    let mut start = machine.command(&["start", "--", "sh", "-c", "env; echo listed"]);
    run(start.envs(outer.map(|name| (name, "stale"))).env("USERS_OWN", "kept")).ok();

    let listed = machine.wait_for_screen("listed");
    assert!(listed.contains("USERS_OWN=kept\n") && listed.contains("TERM=xterm-256color\n"));
    assert!(!listed.contains("=stale"), "{listed}");
}

#[test]
fn a_terminal_has_its_callers_umask_and_not_the_engines() {
    let machine = Machine::new();
    machine.sh("umask 000; belay new .").ok();
    for (mask, mode) in [("077", "-rw-------"), ("027", "-rw-r-----")] {
        let script = format!("touch {mask}; ls -l {mask}; env; echo listed");
        machine.sh(&format!("umask {mask}; belay start -- sh -c '{script}'")).ok();
        let screen = machine.wait_for_screen("listed");
        assert!(screen.starts_with(mode) && !screen.contains("UMASK"), "{screen}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_agent_inherits_no_descriptor_but_its_terminal() {
    let machine = Machine::with_session(&[]);
    machine.start("cat");
    machine.start("ls -1 /proc/$$/fd; echo listed");
    assert_eq!(machine.wait_for_screen("listed"), "0\n1\n2\nlisted\n");
}

#[test]
fn a_pasted_image_is_kept_outside_the_workspace_until_its_session_is_deleted() {
    let machine = Machine::new();
    let sessions = [machine.new_session(), machine.new_session()];
    let home = Home::at(&machine.root.join("belay"));
    let mut client = machine.client();
    let mut paste = |session: &str, bytes: &[u8]| {
        client.call(&SavePasted {
            session: session.parse().unwrap(),
            base64: BASE64_STANDARD.encode(bytes),
        })
    };
    let image = b"\x89PNG\r\n\x1a\n\0\xff";
    let [first, second] = sessions.each_ref().map(|session| paste(session, image).unwrap());
    assert!(first.as_path().starts_with(&home.state) && first.0.ends_with(b".png"));
    assert_eq!(fs::read(first.as_path()).unwrap(), image);
    assert_eq!(paste(&sessions[0], b"plain text").unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(paste("99", image).unwrap_err().code, ErrorCode::NotFound);

    machine.belay(&["delete", "-s", &sessions[0]]).ok();
    assert_eq!([first, second].map(|file| file.as_path().exists()), [false, true]);
}

#[test]
fn a_launch_that_writes_only_aiders_own_files_leaves_no_turn() {
    let machine = Machine::with_session(&[]);
    machine.start(
        "mkdir .aider.tags.cache.v4; touch .aider.tags.cache.v4/cache.db .aider.chat.history.md .aider.input.history",
    );
    wait_until("the exit", || machine.json(&["terminals"])[0]["activity"] == "exited");
    assert_eq!([machine.json(&["log"]), machine.json(&["changes"])], [json!([]), json!([])]);
}
