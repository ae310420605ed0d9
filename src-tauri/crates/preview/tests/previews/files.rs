//! What all formats share: names, decoding, size and broken input.

use std::collections::BTreeMap;
use std::path::Path;

use belay_preview::{Format, Source, preview_in_process};
use belay_protocol::preview::{Preview, PreviewOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::*;

const NAMES: [(&str, Option<&str>); 12] = [
    ("docs/README.MD", Some("Document")),
    ("Prices.Csv", Some("Table")),
    ("app.log.1", Some("Log")),
    ("app.log.2026-01-31", Some("Log")),
    ("app.LOG-20260131", Some("Log")),
    ("app.log.old", Some("Log")),
    ("app.log.json", Some("Tree")),
    ("app.log.1.gz", None),
    ("app.logic.1", None),
    ("notes.md/file", None),
    ("csv", None),
    ("a.constructor", None),
];

#[test]
fn the_name_decides_the_format() {
    for (name, label) in NAMES {
        assert_eq!(Format::of(name.as_bytes()).spec().label, label, "{name}");
    }
}

#[test]
fn the_windows_table_of_formats_is_current() {
    let labels: BTreeMap<_, _> = Format::ALL
        .iter()
        .map(|format| format.spec())
        .flat_map(|format| format.extensions.iter().map(|extension| (extension, format.label)))
        .collect();
    let expected = json!({ "labels": labels, "examples": BTreeMap::from(NAMES) });
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/formats/formats.json");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&file, format!("{expected:#}\n")).unwrap();
    }
    let found: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(found, expected, "run `UPDATE_TYPES=1 cargo test -p belay-preview`");
}

#[test]
fn undecodable_bytes_are_a_problem_until_the_encoding_is_named() {
    let bytes = b"name,n\nCaf\xe9,1\n";
    let unnamed = printed("a.csv", bytes);
    assert_eq!(unnamed["rows"], json!([["Caf\u{fffd}", "1"]]));
    assert_eq!(unnamed["problems"][0]["code"], "encoding");
    assert!(problems(&unnamed)[0].starts_with("Line 2 has bytes that are not UTF-8"));

    let options = PreviewOptions { encoding: Some("latin1".into()), ..Default::default() };
    let named = printed_with("a.csv", bytes, &options);
    assert_eq!((&named["rows"], &named["problems"]), (&json!([["Café", "1"]]), &json!([])));
}

#[test]
fn an_unknown_encoding_is_refused_by_name() {
    let options = PreviewOptions { encoding: Some("utf-9".into()), ..Default::default() };
    let error = preview_in_process(b"a.txt", Source::Bytes(vec![]), &options).unwrap_err();
    assert!(error.message.contains("utf-9"));
}

#[test]
fn nul_bytes_make_a_file_binary() {
    let expected = json!({"kind": "binary", "size": 3, "media_type": null, "head": "610062", "truncated": false, "problems": []});
    assert_eq!(printed("a.bin", b"a\0b"), expected);
    let unmarked = printed("a.csv", &utf16("a,b\n")[2..]);
    assert!(problems(&unmarked)[0].contains("UTF-16"));
}

#[test]
fn text_stops_at_the_limit() {
    let head = printed_with("a.txt", "one\r\ntwo\r\nthree", &limit(2));
    assert_eq!((&head["text"], &head["truncated"]), (&json!("one\r\ntwo\r\n"), &json!(true)));
    assert_eq!(printed_with("a.txt", "one\ntwo\n", &limit(2))["truncated"], false);
}

#[test]
fn a_huge_file_gives_its_head_with_no_problem_at_the_cut() {
    for (name, start, piece) in [
        ("a.csv", "a,b\n", "\"日本\n語\",1\n"),
        ("a.json", "[", "\"日本語\","),
        ("a.jsonl", "", "[\"日本語\"]\n"),
        ("a.log", "", "日本語\n"),
    ] {
        let head = printed(name, start.to_owned() + &piece.repeat((9 << 20) / piece.len()));
        assert_eq!((&head["truncated"], &head["problems"]), (&json!(true), &json!([])), "{name}");
    }
}

const PIECES: &[&str] = &[
    "\n",
    "\r",
    "\r\n",
    " ",
    "\t",
    ",",
    ";",
    "|",
    "\"",
    "\\",
    "\\u",
    "{",
    "}",
    "[",
    "]",
    ":",
    "/*",
    "*/",
    "//",
    "1",
    "-",
    "+",
    "e",
    ".",
    "é",
    "😀",
    "\u{feff}",
    "true",
    "#",
    "---",
    "<",
    ">",
    "`",
    "[^",
    "sep=",
    "\x1b[",
    "38;",
    "m",
    "error",
    "level=",
    "diff --git ",
    "--- a\n+++ b\n",
    "@@ -1,2 +1 @@",
    "www.",
    "a@b.c",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_a_preview_that_survives_the_wire(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
        most in 0..5_u32,
    ) {
        for extension in Format::ALL.iter().flat_map(|format| format.spec().extensions) {
            let preview = preview_with(&format!("a.{extension}"), pieces.concat(), &limit(most));
            let json = serde_json::to_string(&preview).unwrap();
            prop_assert!(!json.contains('\n'));
            prop_assert_eq!(serde_json::from_str::<Preview>(&json).unwrap(), preview);
        }
    }
}
