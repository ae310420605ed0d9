use crate::support::{Seen, changed, see, see_one};

const KEPT: &str = "def kept(order):\n    first = order.lines[0]\n    second = order.lines[1]\n    third = order.lines[2]\n    fourth = order.lines[3]\n    fifth = order.lines[4]\n    sixth = order.lines[5]\n    return first\n";
const REFUND: &str = "def test_refund(order):
    check_permission(order.owner)
    result = refund(order, fee=2)
    if result.is_partial:
        notify(order.owner)
        record(order.total, result)
    assert result.amount == 18
    assert result.is_complete
";

/// `REFUND` leaves a.py, and this arrives in b.py.
fn arriving(text: &str) -> Seen {
    see(vec![changed("a.py", format!("{KEPT}{REFUND}"), KEPT), changed("b.py", "", text)])
}

fn edits(seen: &Seen) -> Vec<(String, String)> {
    let text = |place| seen.text(place).trim().to_string();
    seen.overview.edits_in_moves.iter().map(|pair| (text(&pair.old), text(&pair.new))).collect()
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

#[test]
fn a_move_names_both_its_ends() {
    let seen = arriving(REFUND);
    assert_eq!(seen.titles(), ["Moved unchanged, 1 block"]);
    let pair = &seen.overview.groups[0].pairs[0];
    assert_eq!(
        (pair.old.path.to_string().as_str(), pair.old.start, pair.old.lines),
        ("a.py", 9, 8)
    );
    assert_eq!(
        (pair.new.path.to_string().as_str(), pair.new.start, pair.new.lines),
        ("b.py", 1, 8)
    );
}

#[test]
fn a_block_may_move_within_a_file_or_into_a_class() {
    assert!(
        see_one("a.py", &format!("{KEPT}{REFUND}"), &format!("{REFUND}{KEPT}")).read().is_empty()
    );
    assert!(
        see_one("a.txt", &format!("{KEPT}{REFUND}"), &format!("{REFUND}{KEPT}")).read().is_empty()
    );
    assert_eq!(arriving(&format!("class Tests:\n{}", indented(REFUND))).read(), ["+class Tests:"]);
}

#[test]
fn an_edit_in_a_move_is_shown_against_where_it_came_from() {
    for (old, new) in [
        ("    assert result.amount == 18\n", "    assert result.amount\n"),
        ("    assert result.amount == 18\n", ""),
        ("    assert result.is_complete\n", ""),
        ("    assert result.is_complete\n", "    pass\n"),
        ("def test_refund(order):\n", "def skip_refund(order):\n"),
        ("        record(order.total, result)\n", "    record(order.total, result)\n"),
    ] {
        let seen = arriving(&REFUND.replace(old, new));
        assert_eq!(edits(&seen), [(old.trim().into(), new.trim().into())]);
        assert_eq!(seen.overview.lines.to_read, 1 + u32::from(!new.is_empty()));
    }
}

#[test]
fn statements_that_change_places_are_left_to_read() {
    let (check, act) =
        ("    check_permission(order.owner)\n", "    result = refund(order, fee=2)\n");
    let swapped = REFUND.replace(&format!("{check}{act}"), &format!("{act}{check}"));
    assert_eq!(arriving(&swapped).read().len(), 2);
    assert_eq!(see_one("a.py", REFUND, &swapped).read().len(), 2);
    assert_eq!(see_one("a.txt", REFUND, &swapped).read().len(), 2);

    let steps: Vec<&str> = KEPT.split_inclusive('\n').collect();
    let reordered = [&steps[..1], &steps[4..7], &steps[1..4], &steps[7..]].concat().concat();
    assert_eq!(see_one("a.py", KEPT, &reordered).read().len(), 6);
    assert_eq!(
        see(vec![changed("a.py", KEPT, ""), changed("b.py", "", reordered)]).read().len(),
        6
    );
}

#[test]
fn a_block_that_is_only_indented_is_left_to_read() {
    let steps =
        "first_step: build everything\nsecond_step: test everything\nthird_step: ship everything\n";
    let seen =
        see_one("a.yaml", &format!("jobs:\n{steps}"), &format!("jobs:\n{}", indented(steps)));
    assert!(seen.titles().is_empty());

    let (head, tail) = REFUND.split_at(REFUND.find("    if").unwrap());
    let seen = see_one("a.py", REFUND, &format!("{head}    if False:\n{}", indented(tail)));
    assert!(seen.titles().is_empty());
}

#[test]
fn a_check_or_a_decorator_taken_from_where_it_was_is_left_to_read() {
    for line in ["    check_permission(order.owner)\n", "@requires_administrator_rights\n"] {
        let (head, body) = KEPT.split_at(if line.starts_with('@') { 0 } else { 17 });
        let with = format!("{head}{line}{body}");
        assert!(
            see(vec![changed("a.py", &with, KEPT), changed("b.py", KEPT, &with)])
                .titles()
                .is_empty()
        );
    }
}

#[test]
fn a_block_with_few_letters_is_no_move() {
    let text = "a = 1\nb = 2\nc = 3\nd = 4\n";
    assert!(see(vec![changed("a.py", text, ""), changed("b.py", "", text)]).titles().is_empty());
}

#[test]
fn the_second_copy_is_left_to_read() {
    let seen = see(vec![
        changed("a.py", REFUND, ""),
        changed("b.py", "", REFUND),
        changed("c.py", "", REFUND),
    ]);
    assert_eq!(seen.overview.lines.to_read, 8);
}

#[test]
fn a_move_that_changes_line_endings_or_strings_is_left_to_read() {
    assert!(arriving(&REFUND.replace('\n', "\r\n")).titles().is_empty());

    let quoted = see(vec![
        changed("a.py", REFUND, ""),
        changed("b.py", "'''\nNotes\n'''\n", format!("'''\nNotes\n{REFUND}'''\n")),
    ]);
    assert!(quoted.titles().is_empty());

    let with_text = format!("{KEPT}    text = '''\n    inside\n    '''\n");
    let seen = see(vec![
        changed("a.py", &with_text, ""),
        changed("b.py", "", format!("class A:\n{}", indented(&with_text))),
    ]);
    assert!(seen.read().contains(&"+inside".to_string()));
}

#[test]
fn a_renamed_name_in_a_move_folds_with_the_move() {
    let seen = arriving(&REFUND.replace("result", "outcome"));
    assert!(seen.read().len() > 4, "too little of it is the same to be sure that it moved");

    let uses = "show(a.owner)\nkeep()\nsend(b.owner)\nkeep()\ndrop(c.owner)\n";
    let seen = see(vec![
        changed("a.py", REFUND, ""),
        changed("b.py", "", REFUND.replace("owner", "buyer")),
        changed("c.py", uses, uses.replace("owner", "buyer")),
    ]);
    assert_eq!(
        seen.titles(),
        ["Moved with `owner` → `buyer`, 1 block", "`owner` → `buyer`, 3 places"]
    );
    assert!(seen.read().is_empty());
}

#[test]
fn an_id_goes_stale_when_the_text_or_the_place_changes() {
    let id = |old: &str, new: &str| {
        see(vec![changed("a.py", old, ""), changed("b.py", "", new)]).overview.groups[0].id.clone()
    };
    let other = REFUND.replace("18", "19");
    assert!(id(REFUND, REFUND).starts_with("group-"));
    assert_eq!(id(REFUND, REFUND), id(REFUND, REFUND));
    assert_ne!(id(REFUND, REFUND), id(&other, &other));
    assert_ne!(id(REFUND, REFUND), id(REFUND, &format!("import a\n{REFUND}")));
}
