use belay_protocol::overview::GroupKind;

use crate::support::{Seen, changed, see, see_one};

const USES: &str = "a = total(1)\nb = total(2) + total(3)\nkeep(subtotal)\nprint(order.total)\n";

fn thrice(old: &str, new: &str) -> Seen {
    see(["a.js", "b.js", "c.txt"]
        .map(|path| changed(path, format!("{old}\n"), format!("{new}\n")))
        .into())
}

#[test]
fn a_rename_folds_from_three_places_on() {
    let renamed = USES.replace("total", "gross").replace("subgross", "subtotal");
    let seen = see_one("a.py", USES, &renamed);
    assert_eq!(seen.titles(), ["`total` → `gross`, 3 places"]);
    assert!(seen.read().is_empty());
    assert!(
        see_one("a.py", USES, &renamed.replace("order.gross", "order.total")).titles().is_empty()
    );
}

#[test]
fn a_path_folds_by_the_part_that_changed() {
    for (old, new, title) in [
        (
            "from shop.billing import a",
            "from shop.billing.tax import a",
            "`billing` → `billing.tax`",
        ),
        ("import a from './a'", "import a from '../lib/a'", "`./a` → `../lib/a`"),
        ("use old::a::B;", "use new::a::C;", "`B` → `C`, `old` → `new`"),
        ("x = größe", "x = höhe", "`größe` → `höhe`"),
    ] {
        assert_eq!(thrice(old, new).titles(), [format!("{title}, 3 places")]);
    }
}

#[test]
fn a_change_of_logic_is_left_to_read_however_often_it_is_made() {
    for (old, new) in [
        ("if (a == b) go()", "if (a != b) go()"),
        ("verify = true", "verify = false"),
        ("limit = 30", "limit = 3000"),
        ("x = a and b", "x = a or b"),
        ("x = a", "x = -a"),
        ("x = a + b", "x = b + b"),
    ] {
        assert!(thrice(old, new).titles().is_empty(), "{new}");
    }
}

#[test]
fn a_line_with_anything_more_or_less_than_the_rename_is_left_to_read() {
    let renamed = USES.replace("total", "gross").replace("subgross", "subtotal");
    for line in [
        "c = gross(5) - gross(4)",
        "c = gross(6) + gross(4)",
        "c = gross(5) + total(4)",
        "c = net(5) + net(4)",
        " c = gross(5) + gross(4)",
    ] {
        let seen = see_one(
            "a.txt",
            &format!("{USES}c = total(5) + total(4)\n"),
            &format!("{renamed}{line}\n"),
        );
        assert_eq!(
            seen.read(),
            ["-c = total(5) + total(4)".to_string(), format!("+{}", line.trim())]
        );
        assert_eq!(seen.reverted(GroupKind::Repeated), format!("{USES}{line}\n"));
    }
}

#[test]
fn a_name_that_becomes_two_is_left_to_read() {
    let files =
        ["a", "b"].map(|name| changed(name, USES, USES.replace("total", name.repeat(3).as_str())));
    assert!(see(files.into()).titles().is_empty());
}
