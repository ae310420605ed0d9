use belay_code::{ChangedFile, Edit};

use crate::support::{changed, see, see_one};

#[test]
fn a_file_past_the_limit_is_left_to_read_and_says_why() {
    let text = format!("{}\n", "a line that would have moved ".repeat(1000)).repeat(80);
    let overview = see(vec![changed("a.txt", &text, ""), changed("b.txt", "", &text)]).overview;
    assert_eq!(overview.lines.to_read, 160);
    assert_eq!(overview.files[0].limit.as_deref(), Some("It is larger than 2 MiB."));
}

#[test]
fn deep_nesting_is_left_to_read() {
    let nested = |space: &str| format!("value ={space}{}1{}\n", "[".repeat(5000), "]".repeat(5000));
    assert_eq!(see_one("a.js", &nested(""), &nested(" ")).overview.lines.to_read, 2);
}

#[test]
fn many_equal_lines_move_as_one_block() {
    let text = "the very same line again\n".repeat(20_000);
    let seen = see(vec![changed("a.txt", &text, ""), changed("b.txt", "", &text)]);
    assert_eq!(seen.titles(), ["Moved unchanged, 1 block"]);
}

#[test]
fn bytes_that_are_not_text_and_a_last_line_without_an_ending_still_move() {
    let text = b"caf\xe9 = first_value(\xff)\nsecond = other_value(\0)\nthird = last_value(";
    assert_eq!(
        see(vec![changed("a.py", text, ""), changed("b.py", "", text)]).overview.lines.to_read,
        0
    );
}

#[test]
fn a_renamed_file_has_each_side_under_its_own_name() {
    let file = ChangedFile {
        old_path: Some("old.py".into()),
        ..changed("new.py", "x=1\ny = 2\n", "x = 1\ny = 3\n")
    };
    let overview = see(vec![file]).overview;
    assert_eq!(overview.files[0].old_path, Some("old.py".into()));
    assert_eq!(overview.lines.to_read, 2);
}

#[test]
fn edits_beyond_the_text_are_cut_to_it() {
    let file = ChangedFile {
        edits: vec![Edit { old: 0..9, new: 0..9 }; 2],
        ..changed("a.py", "a\n", "b\n")
    };
    assert_eq!(belay_code::overview(&[file]).lines.changed, 2);
}
