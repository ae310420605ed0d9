use belay_preview::damage::{Findings, inspect_unguarded};
use belay_protocol::review::WarningCode::{self, *};

use super::*;

fn inspected(old: &str, new: &str) -> Findings {
    inspect_unguarded(b"a.csv", [old.as_bytes(), new.as_bytes()])
}

fn codes(old: &str, new: &str) -> Vec<WarningCode> {
    inspected(old, new).warnings.iter().map(|it| it.code).filter(|&code| code != Shrunk).collect()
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
