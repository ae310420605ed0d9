use belay_protocol::preview::PreviewContent;
use serde_json::json;

use crate::*;

fn documents(name: &str, text: &str) -> Vec<String> {
    let PreviewContent::Tree(tree) = preview_with(name, text, &limit(1000)).content else {
        panic!("not a tree")
    };
    tree.documents.iter().map(|document| document.0.get().to_owned()).collect()
}

#[test]
fn digits_and_key_order_are_as_written() {
    let compact = r#"{"z":9007199254740993,"2":1.10,"1":[1E400,-0.0],"z":null}"#;
    assert_eq!(documents("a.json", &compact.replace(',', ",\n  ")), [compact]);
    let options = PreviewOptions { for_window: true, ..Default::default() };
    assert_eq!(printed_with("a.json", compact, &options)["documents"], json!([compact]));
}

#[test]
fn comments_and_trailing_commas_are_read() {
    let read = printed(
        "tsconfig.json",
        "// top\n{ /* why */ \"url\": \"http://a/*\", \"b\": [1,], // end\n}",
    );
    assert_eq!(read["documents"], json!([{"url": "http://a/*", "b": [1]}]));
    assert_eq!(read["problems"], json!([]));
}

#[test]
fn pythons_special_numbers_become_strings() {
    assert_eq!(documents("a.json", "[NaN, -Infinity]"), [r#"["NaN","-Infinity"]"#]);
}

#[test]
fn a_half_written_file_gives_its_finished_values() {
    let half = printed("a.json", "{\n \"a\": [1, {\"b\": 2}],\n \"c\": {\"d\": 12");
    assert_eq!(half["documents"], json!([{"a": [1, {"b": 2}], "c": {}}]));
    assert_eq!(problems(&half), ["Line 3: the value is not finished."]);

    let whole = r#"{"a":[1.5e3,true,"x\u00e9\n"],"b":{"c":null},"d":[[],{}]}"#;
    for length in 1..whole.len() {
        let cut = printed("a.json", &whole[..length]);
        assert_eq!(cut["documents"][0].is_object(), length > r#"{"a":"#.len(), "{length}");
        assert_eq!(problems(&cut), ["Line 1: the value is not finished."], "{length}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let read = printed("a.json", "{\r\n\"a\": 1\r\n\"b\": 2}");
    assert_eq!(read["documents"], json!([{"a": 1}]));
    assert_eq!(problems(&read), ["Line 3: expected a comma or }, but found '\"'."]);
    for bad in ["[01]", "[1.]", "[,]", "{a:1}", "[\"\\x\"]", "[\"\\u12\"]", "[tru]", "{} x"] {
        assert_eq!(problems(&printed("a.json", bad)).len(), 1, "{bad}");
    }
}

#[test]
fn a_bad_line_of_json_lines_costs_only_itself() {
    let read = printed("a.jsonl", "{\"a\":1}\n\n{\"a\":2,\"b\":\n{\"a\":3}\noops\n{\n\"a\":4}\n");
    assert_eq!(read["documents"], json!([{"a": 1}, {"a": 2}, {"a": 3}, {"a": 4}]));
    assert_eq!(
        problems(&read),
        ["Line 3: the value is not finished.", "Line 5: expected a value, but found 'o'."]
    );
}

#[test]
fn the_limit_counts_documents_or_top_level_items() {
    for (name, text, expected, truncated) in [
        ("a.jsonl", "[1,2,3]\n2\n3", json!([[1, 2, 3], 2]), true),
        ("a.json", "[[1,2,3],2,3]", json!([[[1, 2, 3], 2]]), true),
        ("a.jsonl", "bad\n2\n3", json!([2]), true),
        ("a.json", "[1,2]", json!([[1, 2]]), false),
    ] {
        let read = printed_with(name, text, &limit(2));
        assert_eq!((&read["documents"], &read["truncated"]), (&expected, &json!(truncated)));
    }
}

#[test]
fn nesting_is_limited() {
    let preview = preview_with("a.json", "[".repeat(100_000), &limit(1000));
    assert_eq!(preview.problems[0].message, "Line 1: values nest more than 500 deep.");
}
