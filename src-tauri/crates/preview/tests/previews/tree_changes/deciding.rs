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
                    decide(name, texts, verdict, &ids(name, texts)).map_err(|error| error.message);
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
    decide(name, texts, Verdict::Revert, &ids(name, texts)[which..=which])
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
        decide("a.jsonl", texts, Verdict::Accept, &ids("a.jsonl", texts)[1..]).unwrap(),
        "2\n"
    );
    let texts = ["", "# top\na: 1"];
    assert_eq!(decide("a.yaml", texts, Verdict::Accept, &ids("a.yaml", texts)).unwrap(), texts[1]);
}

#[test]
fn a_value_takes_the_comment_on_its_line_along() {
    assert_exact(
        "a.yaml",
        &[
            ["- uses: x@aaa # v1\n- b", "- uses: x@bbb # v2\n- b"],
            ["a: 1\nb: 2", "a: 3  # raised\nb: 2"],
            ["- 1    # one\n- 2", "- 100  # many\n- 2"],
            ["a: # unset\nb: 2", "a: 1 # set\nb: 2"],
            ["a: 1 # one\nb: 2", "a:\n  - 1\nb: 2"],
            ["a: [\n  1, # one\n]", "a: [\n  2, # two\n]"],
        ],
    );
    assert_exact(
        "a.json",
        &[
            [
                "{\n  \"a\": 1, // one\n  \"b\": 2 /* two */\n}",
                "{\n  \"a\": 3, // three\n  \"b\": 4\n}",
            ],
            ["{\n  \"a\": 1\n}", "{\n  \"a\": 2, // two\n  \"b\": 3\n}"],
        ],
    );
}

#[test]
fn an_item_comes_back_below_its_own_comment() {
    for (old, new) in [
        ("l:\n  - a\n  # about b\n  - b\nm: 1\n", "l:\n  - a\n  # about b\nm: 1\n"),
        ("- a: 1\n\n# about b\n- b: 2\n", "- a: 1\n\n# about b\n"),
        (
            "l:\n  x: 1\n  # about y\n  z: 2\n\n# more\nm: 1\n",
            "l:\n  x: 1\n  # about y\n\n# more\nm: 1\n",
        ),
        ("# pinned\n- a\n# pinned\n- b\n", "# pinned\n- b\n"),
        ("# pinned\n- a\n# pinned\n- b\n", "# pinned\n- a\n"),
        ("- a\n# pinned\n- b\n- c\n# pinned\n- d\n", "- a\n# pinned\n- c\n"),
        ("l:\n  # about a\n  - a\nm: 1\n", "l:\n  # about a\nm: 1\n"),
        ("l:\n  # about a\n  - a\nm: 1\n", "l: []\n  # about a\nm: 1\n"),
    ] {
        assert_eq!(
            decide("a.yaml", [old, new], Verdict::Revert, &ids("a.yaml", [old, new])).unwrap(),
            old
        );
    }
}

#[test]
fn an_item_that_moved_with_its_comment_takes_it_back() {
    let (b, c) = ("  # about b\n  - name: b\n    on: 1\n", "  # about c\n  - name: c\n");
    for rest in ["", "m: 1\n"] {
        let (old, new) = (format!("l:\n{b}{c}{rest}"), format!("l:\n{c}{b}{rest}"));
        for texts in [[&*old, &*new], [&*new, &*old]] {
            let all = ids("a.yaml", texts);
            assert_eq!(decide("a.yaml", texts, Verdict::Revert, &all).unwrap(), texts[0]);
            for order in [[0, 1], [1, 0]] {
                let one_by_one = order.iter().fold(texts[1].to_owned(), |text, &at| {
                    decide("a.yaml", [texts[0], &text], Verdict::Revert, &all[at..=at]).unwrap()
                });
                assert_eq!(one_by_one, texts[0]);
            }
        }
    }
}

#[test]
fn the_first_document_comes_and_goes_with_its_own_comment() {
    let [a, b] = ["a", "b"].map(|name| format!("# about {name}\nname: {name}\n"));
    for heading in ["", "# Licence\n"] {
        let (both, one) = (format!("{heading}{a}---\n{b}"), format!("{heading}{b}"));
        for texts in [[&*both, &*one], [&*one, &*both]] {
            let all = ids("a.yaml", texts);
            assert_eq!(decide("a.yaml", texts, Verdict::Revert, &all).unwrap(), texts[0]);
        }
    }
}

/// Every way to remove some of three entries, each with its comment or leaving that behind.
#[test]
fn removed_entries_come_back_with_their_comments_where_they_were() {
    let layouts = [
        ("a.yaml", "", "- @\n", "# #\n", "- end\n"),
        ("a.yaml", "- start\n", "- name: @\n  on: 1\n", "\n# #\n", ""),
        (
            "a.yaml",
            "top:\n  l:\n  - start\n",
            "  - name: @\n    l:\n    - 1\n",
            "  # #\n",
            "  m: 1\n",
        ),
        ("a.yaml", "top:\n  start: 0\n", "  @: 1\n", "  # #\n  # more\n", "\n# next\nm: 1\n"),
        ("a.yaml", "l:\n", "  - @\n", "  # #\n", "m: 1\n"),
        ("a.json", "[\n", "  \"@\",\n", "  // #\n", "  0\n]\n"),
    ];
    let mut wrong = Vec::new();
    for (name, start, entry, comment, end) in layouts {
        let written = |fates: usize| {
            let entries = [("a", 1), ("b", 3), ("c", 9)].map(|(key, place)| {
                let parts =
                    [comment.replace(" #\n", &format!(" about {key}\n")), entry.replace('@', key)];
                parts[..2 - fates / place % 3].concat()
            });
            [start, &entries.concat(), end].concat()
        };
        for fates in 1..27 {
            let (old, new) = (written(0), written(fates));
            let found = decide(name, [&old, &new], Verdict::Revert, &ids(name, [&old, &new]));
            if found.as_ref().ok() != Some(&old) {
                wrong.push(format!("{new:?} gave {:?}", found.map_err(|error| error.message)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
