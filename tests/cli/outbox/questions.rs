//! A message never answers a question.

use super::*;

#[test]
fn a_message_waits_while_any_program_shows_a_question_or_a_menu() {
    for question in [r"Run rm keep? [Y/n] ", r"1) delete\n2) keep\n#? "] {
        let mut desk = Desk::new(&[("keep", "")]);
        desk.terminal = desk.machine.start(&format!(
            r#"printf '{question}'; read -r answer; [ "$answer" = n ] || rm keep
            printf '> '; read -r message; echo "got <$message>"; read -r end"#
        ));
        let send = ["send", "do not delete anything"];
        let mut send = desk.machine.command(&send).stdout(Stdio::null()).spawn().unwrap();
        desk.wait_for_activity("needs-you");
        desk.wait_for_queue(&[QueueState::Waiting]);
        desk.presses("n\r");
        assert!(send.wait().unwrap().success());
        desk.machine.wait_for_screen("got <do not delete anything>");
        assert!(desk.machine.exists("keep"));
    }
}

#[test]
fn a_later_line_does_not_answer_a_question_that_the_first_brought_up() {
    let mut desk = Desk::new(&[]);
    desk.terminal = desk.machine.start(
        r#"read -r one; sleep 0.5; printf 'Sure? [y/N] '; read -r answer; echo Then; read -r two
        echo "<$one|$answer|$two>"; read -r end"#,
    );
    let mut send =
        desk.machine.command(&["send", "why?\nyes"]).stdout(Stdio::null()).spawn().unwrap();
    desk.machine.wait_for_screen("Sure?");
    desk.wait_for_activity("needs-you");
    desk.presses("n\r");
    assert!(send.wait().unwrap().success());
    desk.machine.wait_for_screen("<why?|n|yes>");
}

#[test]
#[cfg(target_os = "linux")]
fn a_message_is_not_typed_ahead_for_a_question_that_is_still_to_come() {
    let mut desk = Desk::new(&[]);
    desk.terminal = desk.machine.start(
        r#"until [ -e ../go ]; do sleep 0.2; done; printf 'Sure? [y/N] '; read -r answer; echo Then
        read -r message; echo "<$answer|$message>"; read -r end"#,
    );
    let mut send = desk.machine.command(&["send", "yes"]).stdout(Stdio::null()).spawn().unwrap();
    desk.wait_for_queue(&[QueueState::Waiting]);
    desk.wait_for_activity("unknown");
    desk.machine.write("../go", "");
    desk.wait_for_activity("needs-you");
    desk.presses("n\r");
    assert!(send.wait().unwrap().success());
    desk.machine.wait_for_screen("<n|yes>");
}

#[test]
fn a_question_in_a_shell_refuses_a_message() {
    let machine = Machine::with_session(&[("keep", "")]);
    let shell = text(&machine.json(&["start", "shell"])["terminal"]);
    machine.json(&["send", "rm -i keep"]);
    machine.wait_for_screen("?");
    assert_eq!(machine.error(1, &["send", "yes, later"])["code"], "busy");
    machine.press(&shell, "n\r");
    wait_until("the prompt", || machine.belay(&["send", "echo $((6 * 7))"]).status == 0);
    machine.wait_for_screen("42");
    assert!(machine.exists("keep"));
}

#[test]
fn a_known_agent_whose_status_is_unknown_gets_no_key() {
    let machine = Machine::with_session(&[]);
    let script = "case $1 in --version | --help) echo 9.9.9; exit;; esac\n\
        stty raw; echo A dialog in new words; head -c 1 > ../received; echo over; sleep 600";
    machine.install("qwen", script);
    let terminal = text(&machine.json(&["start", "qwen"])["terminal"]);
    let error = machine.error(1, &["send", "go on"]);
    assert!(text(&error["message"]).contains("status is unknown"), "{error}");
    machine.press(&terminal, "x");
    machine.wait_for_screen("over");
    assert_eq!(machine.read("../received"), "x");
}
