//! Documents, images, pages and other files.

use serde_json::json;

use crate::harness::{Machine, column, text};

const OLD: &str = "# Plan\r\n\r\nShip in May.\r\n\r\n- one\r\n- two\r\n";

#[test]
fn a_documents_blocks_are_decided_one_by_one_and_undone() {
    let machine = Machine::with_session(&[("plan.md", OLD)]);
    machine.turn(r"sed -i 's/May/June/' plan.md; printf -- '- three\r\n- four\r\n' >> plan.md");
    let edited = machine.read("plan.md");
    let found = machine.json(&["diff", "plan.md", "--structure"]);
    assert_eq!(column(&found, "new"), json!(["Ship in June.", "- three", "- four"]));
    assert_eq!(found[1]["at"], json!({"line": 7}));

    machine.json(&["revert", "--id", &text(&found[1]["id"])]);
    assert_eq!(machine.read("plan.md"), edited.replace("- three\r\n", ""));
    machine.json(&["accept", "--id", &text(&found[2]["id"])]);
    let left = machine.json(&["diff", "plan.md", "--structure"]);
    assert_eq!(column(&left, "id"), json!([found[0]["id"]]));
    machine.json(&["undo"]);
    machine.json(&["undo"]);
    assert_eq!(machine.read("plan.md"), edited);
}

#[test]
fn no_preview_or_comparison_sends_an_escape_code() {
    let machine = Machine::new();
    let code = "\x1b]0;title\x07\u{9b}2J";
    machine.write("empty.md", "");
    for (name, content) in [
        ("a.md", format!("# {code} &#27;[2J")),
        ("a.html", format!("<p>{code}")),
        ("a.svg", format!("<svg xmlns='x'><g></{code}>")),
        ("a.png", code.into()),
        ("a.patch", format!("diff --git a/{code} b/{code}\nnew mode {code}\n")),
        ("a.bin", format!("\0{code}")),
    ] {
        let name = format!("{code}{name}");
        machine.write(&name, content);
        for command in [
            &["preview", &name][..],
            &["preview", "--json", &name],
            &["compare", "empty.md", &name],
        ] {
            let ran = machine.belay(command);
            let printed = ran.stdout + &ran.stderr;
            assert!(
                !printed.is_empty() && !printed.contains(['\x1b', '\x07', '\u{9b}']),
                "{printed:?}"
            );
        }
    }
}

#[test]
fn a_binary_file_shows_its_first_bytes() {
    let machine = Machine::new();
    machine.write("a", b"%PDF-1.7\0");
    let printed = machine.belay(&["preview", "a"]).ok().stdout;
    assert!(printed.starts_with("A binary file of 9 B (application/pdf).\n0000  25 50 44 46"));
    assert!(printed.ends_with(" %PDF-1.7.\n"), "{printed}");
}

#[test]
fn a_page_within_every_other_limit_runs_out_of_processor_time() {
    let machine = Machine::new();
    // Each attribute is checked against all before it.
    let attributes: String = (0..700_000).map(|n| format!(" a{n}")).collect();
    machine.write("a.html", format!("<p{attributes}>"));
    let error = machine.error(1, &["preview", "a.html"]);
    assert_eq!(error["message"], "a.html is too tangled to read within a second.");
}

#[test]
fn a_document_of_over_a_mebibyte_is_compared_and_decided() {
    let section = |at: u32| format!("## Part {at}\n\n{}\n\n", "Some words of prose. ".repeat(20));
    let old: String = (0..3000).map(section).collect();
    assert!(old.len() > 1 << 20);
    let machine = Machine::with_session(&[("book.md", &old)]);
    machine.turn("sed -i 's/^## Part 2999$/## The end/' book.md");
    let found = machine.json(&["diff", "book.md", "--structure"]);
    assert_eq!(column(&found, "new"), json!(["## The end"]));
    machine.json(&["revert", "--id", &text(&found[0]["id"])]);
    assert!(machine.read("book.md") == old);
}
