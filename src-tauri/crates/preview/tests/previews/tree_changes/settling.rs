//! The bytes that decisions write.

use super::*;

/// Deciding everything gives the other version byte for byte, whichever is the old one.
fn assert_exact(name: &str, pairs: &[[&str; 2]]) {
    let mut wrong = Vec::new();
    for (pair, newline, ended) in
        pairs.iter().flat_map(|it| [(it, "\n", true), (it, "\r\n", true), (it, "\n", false)])
    {
        let [one, other] = pair.map(|text| {
            if ended { format!("{text}\n") } else { text.into() }.replace('\n', newline)
        });
        for texts in [[&*one, &*other], [&*other, &*one]] {
            for (verdict, wanted) in [(Verdict::Revert, texts[0]), (Verdict::Accept, texts[1])] {
                let found =
                    settle(name, texts, verdict, &ids(name, texts)).map_err(|error| error.message);
                if found.as_deref() != Ok(wanted) {
                    wrong.push(format!("{found:?} is not {wanted:?}"));
                }
            }
        }
    }
    wrong.sort();
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn reverted(name: &str, texts: [&str; 2], which: usize) -> Result<String> {
    settle(name, texts, Verdict::Revert, &ids(name, texts)[which..=which])
}

#[test]
fn json_keeps_its_commas_comments_and_indentation() {
    assert_exact(
        "a.json",
        &[
            ["{\n  \"a\": 1, // why\n  \"b\": 2\n}", "{\n  \"a\": [3], // why\n  \"b\": 2\n}"],
            [
                "{\n  \"a\": 1 // why\n}",
                "{\n  \"a\": 1, // why\n  // new\n  \"b\": {\n    \"c\": 2\n  } // too\n}",
            ],
            ["{\n\t\"b\": 2,\n}", "{\n\t/* a\n\t * b */\n\t\"a\": 1,\n\t\"b\": 2,\n\t\"c\": 3,\n}"],
            ["{\n  // about\n  \"b\": 2\n}", "{\n  // about\n  \"a\": 1,\n  \"b\": 2\n}"],
            ["{\n  \"a\": 1,\n\n  \"c\": 3\n}", "{\n  \"a\": 1,\n\n  \"b\": 2,\n\n  \"c\": 3\n}"],
            ["{\n  \"a\": {}\n}", "{\n  \"a\": {\n    \"b\": 1,\n    \"c\": 2\n  }\n}"],
            ["[ 1\n, 2\n]", "[ 1\n, 2\n, 3\n]"],
            ["[2, 4]", "[1, 2, 3, 4, 5, 6]"],
            ["[]", "[ 1, 2 ]"],
            ["{\"a\":1}", "{\"b\":1,\"c\":2}"],
            ["{ \"a\": 1 /* one */, \"b\": 2 }", "{ \"a\": 1 /* one */, \"b\": 2, \"c\": 3 }"],
            ["[1, 2,\n 4, 5]", "[1, 2, 3,\n 4, 5]"],
            ["{\"a\": 1, \"a\": 3}", "{\"a\": 1, \"a\": 2, \"a\": 3}"],
        ],
    );
    assert_exact(
        "a.jsonl",
        &[["{\"a\": 1}\n{\"a\": 3}", "[0]\n{\"a\": 1}\n{\"a\": 3, \"b\": 1}\n4"]],
    );
}

#[test]
fn yaml_keeps_its_comments_and_layout() {
    assert_exact(
        "a.yaml",
        &[
            ["a: 1   # why\nb: 'x'", "a: two   # why\nb: 'x'"],
            ["a: 1 # why\nb: 2", "a: # why\n  c: 1\n  d:\n  - 2\nb: 2"],
            ["a:\nb: # why", "a: 1\nb: 2 # why"],
            ["# top\n\nb: 2", "# top\n\n# about a\na: 1\n\nb: 2\n\nc: 3 # new"],
            ["a: 1\n\n# group\nc: 3", "a: 1\n\n# group\nb: 2\nc: 3"],
            ["l:\n- b: 2\n- x", "l:\n- a: 1\n  b: 2\n  c: 3\n- x\n- y"],
            ["- a: 1\n- - 2", "- b: 1\n- - 1\n  - 2"],
            [
                "a: {}\nb: [] # none\nc:\n  - {}",
                "a:\n  x: 1\nb: # none\n  - 1\n  - 2\nc:\n  - y: 1",
            ],
            ["run: |\n  one\n  # two\n\nb: 1", "run: >-\n  three\n\n  four\n\nb: 1"],
            ["a: x\nb: 1", "a: |+\n  kept\n\nb: 1"],
            ["a:\n  b: 1", "a:\n  b: 1\n  c: |\n    text\nd: 2"],
            ["a: &x !t 1\nb: *x", "a: &x !t 2\nb: *x\nc: *x"],
            ["a: [1, 'b']\nc: {d: 1}", "a: [0, 1, 'b', c]\nc: {d: 2, e: [1]}"],
            ["a: [\n  1, # one\n  2,\n]", "a: [\n  1, # one\n  2,\n  3,\n]"],
            ["kind: b", "kind: a\n---\nkind: b\n---\n# last\nkind: c"],
            ["---\nkind: a\n---\n- 1", "---\nkind: a\n---\nkind: b"],
            ["b: 1", "- 0\n---\na: 0\nb: 1"],
            ["{}", "a: 1\nb: 2"],
            ["é: ü\n? k\n: 1", "é: üü\n? k\n: 2"],
        ],
    );
}

#[test]
fn one_value_comes_back_in_the_layout_that_the_file_has_now() {
    let old = "{\n  \"a\": {\n    \"b\": [\n      1\n    ]\n  },\n  \"z\": 1\n}\n";
    for (new, wanted) in [
        (
            "{\r\n\t\"z\": 2\r\n}\r\n",
            "{\r\n\t\"a\": {\r\n\t\t\"b\": [\r\n\t\t\t1\r\n\t\t]\r\n\t},\r\n\t\"z\": 2\r\n}\r\n",
        ),
        ("{\"y\":0,\"z\":2}", "{\"a\":{\"b\":[1]},\"y\":0,\"z\":2}"),
    ] {
        assert_eq!(reverted("a.json", [old, new], 0).unwrap(), wanted);
    }
    let old = "top:\n  text: |\n    a, b\n  n: 1\n";
    for (new, wanted) in [
        ("top:\n    n: 2\n", "top:\n    text: |\n      a, b\n    n: 2\n"),
        ("top: {n: 2}\n", "top: {text: \"a, b\\n\", n: 2}\n"),
    ] {
        assert_eq!(reverted("a.yaml", [old, new], 0).unwrap(), wanted);
    }
}

#[test]
fn text_that_would_swallow_a_comment_is_quoted() {
    let texts = ["a: |\n  text\nb: 1\n", "a: 1\n    # deep\nb: 1\n"];
    assert_eq!(reverted("a.yaml", texts, 0).unwrap(), "a: \"text\\n\"\n    # deep\nb: 1\n");
}

#[test]
fn an_alias_is_never_left_without_its_anchor() {
    let texts = ["z: 0\n", "z: 0\na: &x 1\nb: *x\n"];
    assert_eq!(
        reverted("a.yaml", texts, 0).unwrap_err().message,
        "This would leave a YAML alias without its anchor."
    );
    assert_eq!(reverted("a.yaml", texts, 1).unwrap(), "z: 0\na: &x 1\n");
}

#[test]
fn a_new_file_is_accepted_record_by_record() {
    let texts = ["", "1\n2\n"];
    assert_eq!(
        settle("a.jsonl", texts, Verdict::Accept, &ids("a.jsonl", texts)[1..]).unwrap(),
        "2\n"
    );
    let texts = ["", "# top\na: 1"];
    assert_eq!(settle("a.yaml", texts, Verdict::Accept, &ids("a.yaml", texts)).unwrap(), texts[1]);
}
