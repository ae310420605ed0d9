use serde_json::json;

use crate::harness::*;

fn assert_nothing_is_left(machine: &Machine) {
    assert_eq!(machine.json(&["sessions"]), json!([]));
    assert_eq!(machine.root.join("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn with_no_display_it_plays_the_story_and_tidies_up() {
    let machine = Machine::new();
    let story = machine.belay(&["demo"]).ok().stdout;
    let mut rest = story.as_str();
    for part in [
        "Scripted demo agent",
        "Done.",
        "$ belay changes",
        "NOTES.md → docs/pricing.md",
        "$ belay overview",
        "assertion-weakened  tests/test_prices.py",
        "Moved unchanged",
        "`find_rate` → `rate_for`",
        "Reverted an edit in a move",
        "$ belay diff config.json",
        "debug",
        "Accepted",
        "Reverted",
        "wrote  parcel/rounding.py",
        "deleted  parcel/rounding.py",
        "$ belay changes",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in\n{story}")).1;
    }
    assert!(rest.contains("parcel/rounding.py") && !rest.contains("config.json"), "{story}");
    assert!(story.contains("test-skipped  tests/test_parcel.py"), "{story}");
    assert!(!story.contains('\x1b'));
    assert_nothing_is_left(&machine);
}

#[test]
fn ctrl_c_tidies_up_too() {
    let machine = Machine::new();
    let keyboard = machine.at_keyboard("trap : INT; belay demo; echo status $?");
    wait_for_text(&keyboard, "Project:");
    keyboard.write(b"\x03");
    wait_for_text(&keyboard, "status");
    assert_nothing_is_left(&machine);
}
