use belay_terminal::{Size, Terminal};
use serde_json::json;

use crate::harness::*;

const ATTACH: &str = r#"echo mine; before=$(stty -g); belay attach; echo "status $?"; [ "$(stty -g)" = "$before" ] && echo restored"#;

fn modes(keyboard: &Terminal) -> String {
    String::from_utf8(keyboard.replay().1).unwrap()
}

#[test]
fn it_shows_the_screen_follows_the_size_and_leaves_the_terminal_as_it_was() {
    let machine = Machine::with_session(&[]);
    machine.start(r"printf '\033[?1049h\033[?1002h\033[?25lbanner\n'; while read name; do touch $name; stty size; done");
    machine.wait_for_screen("banner");

    let keyboard = machine.at_keyboard(ATTACH);
    assert!(wait_for_text(&keyboard, "banner").contains(r"Ctrl+\"));
    keyboard.write(b"a\r");
    wait_for_text(&keyboard, "30 100");
    assert!(modes(&keyboard).contains("\x1b[?1002h"));
    keyboard.resize(Size { cols: 90, rows: 20 });
    wait_until("the new size", || {
        keyboard.write(b"b\r");
        keyboard.text().contains("20 90")
    });

    keyboard.write(b"\x1c");
    let screen = wait_for_text(&keyboard, "restored");
    assert!(
        screen.starts_with("mine\n") && screen.contains("status 0") && !screen.contains("banner")
    );
    assert!(!modes(&keyboard).contains("\x1b[?"));
    assert_eq!(machine.json(&["terminals"])[0]["exit"], json!(null));
    assert_eq!(machine.json(&["changes"])[0]["origins"], json!([1]));
}

#[test]
fn a_killed_engine_is_reported_and_the_terminal_restored() {
    let machine = Machine::with_session(&[]);
    machine.start("echo banner; read line");
    let keyboard = machine.at_keyboard(ATTACH);
    wait_for_text(&keyboard, "banner");
    machine.kill_engine();
    let screen = wait_for_text(&keyboard, "restored");
    assert!(screen.contains("engine stopped") && screen.contains("status 1"), "{screen}");
}

#[test]
fn it_works_through_pipes_until_the_program_exits() {
    let machine = Machine::with_session(&[]);
    machine.start("echo earlier; read name; seq 50000; echo hello $name; exit 5");
    machine.wait_for_screen("earlier");
    let ran = machine.sh("echo there | belay attach").ok();
    assert!(ran.stdout.starts_with("earlier") && ran.stdout.ends_with("50000\r\nhello there\r\n"));
    assert!(ran.stderr.contains("status 5"));
}
