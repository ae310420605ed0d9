use belay_preview::damage::{Findings, inspect_in_process, repair_in_process};
use belay_protocol::review::WarningCode::{self, *};

use super::*;

fn inspected(old: &str, new: &str) -> Findings {
    inspect_in_process(b"a.csv", [old.as_bytes(), new.as_bytes()])
}

fn codes(old: &str, new: &str) -> Vec<WarningCode> {
    inspected(old, new).warnings.iter().map(|it| it.code).filter(|&code| code != Shrunk).collect()
}

fn repaired(old: &str, new: &str) -> String {
    String::from_utf8(repair_in_process(b"a.csv", [old.as_bytes(), new.as_bytes()], None).unwrap())
        .unwrap()
}

/// A column of values beside names. Values are separated by bars.
fn named(values: &str) -> String {
    table("name,value", values.split('|').enumerate().map(|(at, value)| format!("n{at},{value}")))
}

#[test]
fn damaged_cells_are_flagged() {
    for (old, new, code) in [
        ("00501|10001", "501|10001", LeadingZeros),
        ("007||012", "7.0||12.0", LeadingZeros),
        ("4111111111111111", "4111111111111110", RoundedIds),
        ("1234567890123456789|", "1.2345678901234568e+18|", RoundedIds),
        ("9007199254740993", "9007199254740992.0", RoundedIds),
        ("5901234123457", "5.90123E+12", RoundedIds),
        ("03/04/2026|25/04/2026", "04/03/2026|25/04/2026", SwappedDates),
        ("03/04/2026|25/04/2026", "2026-03-04|2026-04-25", SwappedDates),
        ("03.04.2026", "2026-03-04 00:00:00", SwappedDates),
        ("2026-03-04", "2026-04-03", SwappedDates),
        ("NA|FR", "|FR", EmptiedCells),
        ("a|b|c|d|e", "a|||nan|e", EmptiedCells),
    ] {
        assert_eq!(codes(&named(old), &named(new)), [code], "{old} to {new}");
    }
}

#[test]
fn ordinary_edits_are_not() {
    for (old, new) in [
        ("007|0.5|100|0", "008|.5|10|1"),
        ("1234567890123456781|123456789012", "1234567890123456782|123456789000"),
        ("1234567890123456781|5901234123457", "1234567890123456790|5.90987E+12"),
        ("03/04/2026|25/04/2026", "2026-04-03|2026-04-25"),
        ("03/04/2026|04/25/2026", "2026-03-04|2026-04-25"),
        ("03/04/2026|05/06/2026", "2026-03-04|2026-05-06"),
        ("2026-03-04|2026-01-01|2026-01-02", "2026-04-03|2026-01-31|2026-02-02"),
        ("a|b|c|d|e", "a||c|d|e"),
    ] {
        assert_eq!(codes(&named(old), &named(new)), [], "{old} to {new}");
    }
}

#[test]
fn a_damaged_key_is_still_the_same_row() {
    let [old, new] =
        [3, 1].map(|width| table("id,kind", (90..200).map(|at| format!("{at:0width$},a"))));
    let found = inspected(&old, &new);
    assert_eq!(
        found.warnings[0].message,
        "10 cells lost leading zeros: id, for example, went from 090 to 90."
    );
    assert_eq!(found.summary.unwrap(), "10 rows");
}

#[test]
fn a_monthly_series_shows_which_part_is_the_day() {
    let old = named("01/11/2025|01/12/2025|01/02/2026");
    assert_eq!(codes(&old, &named("2025-01-11|2025-01-12|2026-01-02")), [SwappedDates]);
    assert_eq!(codes(&old, &named("2025-11-01|2025-12-01|2026-02-01")), []);
}

#[test]
fn swapped_dates_are_found_when_they_are_the_key() {
    let days = || (1..=12).flat_map(|month| (1..=12).map(move |day| (day, month)));
    let old =
        table("date,open", days().map(|(day, month)| format!("{day}/{month}/2026,{}", day % 2)));
    let new =
        table("date,open", days().map(|(day, month)| format!("{month}/{day}/2026,{}", day % 2)));
    assert_eq!(codes(&old, &new), [SwappedDates]);

    let mut reversed: Vec<_> = old.lines().skip(1).map(String::from).collect();
    reversed.reverse();
    assert_eq!(codes(&old, &table("date,open", reversed)), []);
}

#[test]
fn many_rows_a_tail_or_all_the_incomplete_ones_are_dropped_rows() {
    let rows = |keeps: fn(usize) -> bool| {
        let row = |at: usize| format!("{at},{}", if at % 50 == 7 { "" } else { "x" });
        table("id,note", (0..200).filter(|&at| keeps(at)).map(row))
    };
    let all = rows(|_| true);
    for fewer in [rows(|at| at % 5 > 0), rows(|at| at < 190), rows(|at| at % 50 != 7)] {
        assert_eq!(codes(&all, &fewer), [DroppedRows]);
    }
    assert_eq!(codes(&all, &rows(|at| at % 70 != 3)), []);
    let repeated = all.clone() + all.split_once('\n').unwrap().1;
    assert_eq!(codes(&repeated, &all), []);
}

#[test]
fn a_key_that_was_damaged_and_re_sorted_finds_its_rows() {
    let rest = |at: u64| format!("s{},{}", at % 3, at % 14 + at / 20 * 50);
    let spellings: [fn(u64) -> [String; 2]; 4] = [
        |at| [format!("{:05}", 501 + at * 613), format!("{}", 501 + at * 613)],
        |at| [format!("{:05}", 501 + at * 613), format!("{}.0", 501 + at * 613)],
        |at| {
            [
                format!("{}", 5_901_234_123_457 + at * 30_000_000),
                format!("{:.5}E+12", 5.901_234_123_457 + at as f64 * 3e-5),
            ]
        },
        |at| {
            [
                format!("{}", 4_111_111_111_111_111 + at * 23),
                format!("{}0", (4_111_111_111_111_111 + at * 23) / 10),
            ]
        },
    ];
    for spell in spellings {
        let rows = |side: usize, step: u64, edited: u64| {
            let row = move |at: u64| {
                format!(
                    "{},{}",
                    spell(at)[side],
                    if at == edited { "s9,9".into() } else { rest(at) }
                )
            };
            table("zip,state,stores", (0..40).map(|at| row(at * step % 40)))
        };
        let (old, new) = (rows(0, 1, 99), rows(1, 17, 4));
        let found = shown(&old, &new);
        assert_eq!(
            (found.key, found.added, found.deleted),
            (vec!["zip".to_owned()], 0, 0),
            "{new}"
        );
        assert_eq!(repaired(&old, &new), rows(0, 17, 4));
    }
}

#[test]
fn ids_that_would_round_alike_are_two_rows() {
    let [old, new] = [1, 2].map(|last| format!("id,n\n123456789012345678{last},a\n7,b\n8,c\n"));
    let found = shown(&old, &new);
    assert_eq!((found.added, found.deleted, found.modified), (1, 1, 0));
}

#[test]
fn a_repair_does_not_guess_between_ids_that_were_rounded_to_one() {
    let old = "id,n\n5901234123457,a\n5901234123999,b\n1,c\n2,d\n";
    let new = "id,n\n2,d\n1,c\n5.90123E+12,x\n5.90123E+12,y\n";
    assert_eq!(repaired(old, new), new);
}

#[test]
fn a_renamed_column_shows_its_changed_cells_and_their_damage() {
    for (name, old, new, expected) in [
        ("postal", "00501|00544|01002|02134|10001", "501|544|1002|2134|10001", vec![LeadingZeros]),
        ("ean", "5901234123457|4006381333931", "5.90123E+12|4.00638E+12", vec![RoundedIds]),
        ("day", "03/04/2026|05/06/2026", "04/03/2026|06/05/2026", vec![SwappedDates]),
        ("note", "a|b|c|d|e", "a||||e", vec![EmptiedCells]),
        ("value_usd", "1|2|3", "10|20|30", vec![]),
    ] {
        let (old, new) = (named(old), named(new).replace("value", name));
        assert_eq!(changes(&old, &new)[0], format!(r#"renamed null 1 "value" "{name}""#));
        assert_eq!(codes(&old, &new), expected);
    }
}

#[test]
fn a_line_break_in_a_cell_is_no_line_ending() {
    let old = "id,note\r\n1,one\r\n2,\"a\r\nb\"\r\n3,\"c\nd\"\r\n";
    let edited = old.replace("one", "\"one\ntwo\"");
    assert_eq!((codes(old, &edited), repaired(old, &edited)), (vec![], edited.clone()));
    let converted = edited.replace("\r\n", "\n");
    assert_eq!((codes(old, &converted), repaired(old, &converted)), (vec![LineEndings], edited));
}

#[test]
fn a_date_that_was_swapped_or_rewritten_keeps_its_row() {
    let spellings: [fn(u32, u32) -> String; 2] = [
        |day, month| format!("{month}/{day}/2026"),
        |day, month| format!("2026-{month:02}-{day:02}"),
    ];
    for (spell, step) in spellings.into_iter().flat_map(|spell| [(spell, 1), (spell, 7)]) {
        let rows = |spell: fn(u32, u32) -> String, step: u32| {
            let row = move |at: u32| format!("{},{},x", spell(at % 6 + 1, at / 6 + 1), at * 5 % 17);
            table("date,sold,shop", (0..36).map(|at| row(at * step % 36)))
        };
        let found = shown(&rows(|day, month| format!("{day}/{month}/2026"), 1), &rows(spell, step));
        assert_eq!((found.added, found.deleted, found.columns[1].changed), (0, 0, 0));
    }
}
