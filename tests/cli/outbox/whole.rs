//! A message arrives whole, or is refused.

use super::secrets::hook_context;
use super::*;

#[test]
fn a_line_that_the_terminal_would_cut_is_refused_and_the_longest_other_arrives() {
    let mut desk = Desk::new(&[]);
    desk.terminal = desk
        .machine
        .start(r#"echo ready; read -r line; printf %s "$line" > ../received; read -r end"#);
    let longest = "é".repeat(if cfg!(target_os = "linux") { 2047 } else { 511 });
    let too_long = format!("{longest}x");
    assert_eq!(desk.machine.error(1, &["send", &too_long])["code"], "too-large");
    let from_the_box = Queue { terminal: desk.terminal.parse().unwrap(), text: too_long };
    assert_eq!(desk.try_change(from_the_box).unwrap_err().code, ErrorCode::TooLarge);
    desk.machine.json(&["send", &longest]);
    assert_eq!(desk.received_up_to("é"), longest);
}

#[test]
fn a_program_that_leaves_after_the_first_line_is_not_said_to_have_had_none() {
    let machine = Machine::with_session(&[]);
    machine.start(r#"echo ready; read -r line; printf %s "$line" > ../received"#);
    let error = machine.error(1, &["send", "one\ntwo\nthree"]);
    assert_eq!(machine.read("../received"), "one");
    assert!(text(&error["message"]).starts_with("Only 1 of the message's 3 lines"), "{error}");
}

#[test]
fn a_queued_message_that_would_be_cut_is_held_with_the_reason() {
    let mut desk = Desk::new(&[]);
    desk.terminal = desk.machine.start(
        r"printf '\033]7501;state=working\007ready'; read -r go; printf '\033]7501;state=idle\007'; cat",
    );
    desk.machine.wait_for_screen("ready");
    desk.queue(&"x".repeat(6000));
    desk.presses("\r");
    desk.wait_for_queue(&[QueueState::Held]);
    assert!(desk.outbox().queue[0].refusal.as_ref().unwrap().contains("would cut it"));
}

#[test]
fn a_long_command_waits_for_a_shell_that_is_still_starting() {
    let machine = Machine::with_session(&[("../home/.bashrc", "sleep 1.5")]);
    run(machine.command(&["start", "shell"]).env("SHELL", machine.root.join("bin/bash"))).ok();
    machine.json(&["send", &format!("printf %s {} | wc -c", "x".repeat(6000))]);
    machine.wait_for_screen("6000");
}

#[test]
fn a_hook_is_handed_no_more_than_its_agent_takes_and_the_rest_follows() {
    let desk = Desk::new(&[("a.txt", "one\n")]);
    let comments: Vec<_> =
        (0..15).map(|at| format!("{at}: {}end", "語 word ".repeat(100))).collect();
    comments.iter().for_each(|comment| desk.comment("a.txt", 1, "one", comment));
    let contexts = [(); 2].map(|()| hook_context(&desk.machine));
    assert!(contexts.iter().all(|context| context.len() <= 10_000));
    assert!(comments.iter().all(|comment| contexts.concat().contains(comment)));
    assert_eq!(desk.outbox().comments, []);
}

#[test]
fn the_note_of_a_large_revert_fits_a_hook() {
    let lines = |word: &str| format!("{}\n", word.repeat(400)).repeat(6);
    let text = |word| (0..5).map(|at| format!("{}same {at}\n", lines(word))).collect::<String>();
    let machine = Machine::with_session(&[("a.txt", &text("語")), ("../other", &text("é"))]);
    machine.turn("cp ../other a.txt");
    machine.json(&["revert", "--all"]);
    assert!(hook_context(&machine).contains("a.txt"));
}
