use belay_preview::damage::inspect_in_process;
use serde_json::json;

use crate::containers::{listed, sample, versions, with_part};
use crate::*;

const WORKBOOKS: [&str; 4] =
    ["openpyxl.xlsx", "libreoffice.xlsx", "libreoffice.xls", "libreoffice.ods"];

/// A workbook of one sheet. A cell is a formula, a number or a text, by how it starts.
fn sheet(rows: &[&[&str]]) -> Vec<u8> {
    let cell = |it: &&str| match it.strip_prefix('=') {
        Some(formula) => format!("<c><f>{formula}</f></c>"),
        None if it.parse::<f64>().is_ok() => format!("<c><v>{it}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, it.trim_start_matches('\'')),
    };
    let rows: String = rows
        .iter()
        .map(|row| format!("<row>{}</row>", row.iter().map(cell).collect::<String>()))
        .collect();
    with_part(&sample("old-pandas.xlsx"), "xl/worksheets/sheet1.xml", |_| {
        format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
    })
}

fn database(sql: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    rusqlite::Connection::open(&file).unwrap().execute_batch(sql).unwrap();
    std::fs::read(file).unwrap()
}

#[test]
fn cells_are_shown_as_the_workbook_formats_them() {
    for name in WORKBOOKS {
        // Programs often give a file the wrong one of these names.
        let shown = printed("PRICES.XLS", &versions(name)[0]);
        let prices = &shown["sheets"][0];
        assert_eq!(prices["preamble"][0][0], "Price list, spring", "{name}");
        assert_eq!(prices["header"], json!(["sku", "item", "count", "price", "since", "tax"]));
        let tax = if name == "openpyxl.xlsx" { "=D5*0.2" } else { "250.00" };
        assert_eq!(
            prices["rows"][1],
            json!(["012", "Rice", "40", "$1,250.00", "12 Mar 2026", tax])
        );
        assert_eq!(prices["formulas"][1], json!({ "cell": "F5", "formula": "=D5*0.2" }));
    }
}

#[test]
fn a_workbook_is_compared_by_sheet_row_and_cell() {
    for name in WORKBOOKS {
        let expected = [
            r#"Prices, row 003: null > ["003","Figs","9","$6.00","9 Mar 2026","=D4*0.2"]"#,
            r#"Prices!F6: "=D5*0.2" > "=D6*0.25""#,
            r#"Prices!F7: "=D6*0.2" > "2.00""#,
            r#"Rates!B2: "20%" > "25%""#,
            r#"sheet Notes: "Notes" > null"#,
        ];
        let [old, new] = &versions(name);
        assert_eq!(listed(name, &versions(name)), expected);
        let warnings = inspect_in_process(name.as_bytes(), [old, new]).warnings;
        let expected = [
            "A formula became a constant: Prices!F7 went from =D6*0.2 to 2.00.",
            "The sheet Notes is gone.",
        ];
        assert_eq!(warnings.iter().map(|it| &it.message).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn title_rows_and_empty_rows_change_no_result() {
    let table = |above: &[&[&str]], between: &[&[&str]], price| {
        sheet(&[above, &[&["item", "price"], &["tea", "4"]], between, &[&["rice", price]]].concat())
    };
    for (above, between) in [(&[][..], &[][..]), (&[&["Prices"][..], &[]][..], &[&[][..], &[]][..])]
    {
        let shown = &printed("a.xlsx", table(above, between, "9"))["sheets"][0];
        assert_eq!(
            json!([shown["header"], shown["rows"]]),
            json!([["item", "price"], [["tea", "4"], ["rice", "9"]]])
        );
        let found = crate::containers::compare(
            "a.xlsx",
            &["9", "8"].map(|price| table(above, between, price)),
        );
        let places: Vec<_> = found.differences.iter().map(|it| it.at.0.get()).collect();
        assert_eq!(places, [r#"{"sheet":"Sheet1","row":1,"column":1}"#]);
    }
}

#[test]
fn cells_that_read_the_same_and_are_not_are_told_apart() {
    let old = sheet(&[&["item", "n", "sum"], &["tea", "7", "=B2*2"], &["rice", "8", "=B3*2"]]);
    let new =
        sheet(&[&["item", "n", "sum"], &["tea", "'7", "=B2*2"], &[], &["rice", "8", "=B3*2"]]);
    let expected =
        [r#"Sheet1!B2: "7" > "'7'""#, r#"Sheet1!C4: "=B3*2, whose cells are now =B4*2" > "=B3*2""#];
    assert_eq!(listed("a.xlsx", &[old, new]), expected);
}

#[test]
fn a_sheet_that_is_renamed_is_not_gone() {
    let old = sample("old-openpyxl.xlsx");
    let new = with_part(&old, "xl/workbook.xml", |text| text.replace("\"Rates\"", "\"Zones\""));
    assert_eq!(inspect_in_process(b"a.xlsx", [&old, &new]).warnings, []);
    assert_eq!(listed("a.xlsx", &[old, new]), [r#"sheet Zones: "Rates" > "Zones""#]);
}

#[test]
fn a_database_is_compared_by_schema_and_primary_key() {
    let found = listed("a.db", &versions("shop.db"));
    assert!(
        found[0].starts_with("the schema of items") && found[0].ends_with("ON items (item);\"")
    );
    assert_eq!(
        found[1..],
        [
            r#"items, row 031, column count: "7" > "NULL""#,
            r#"items, row 044: ["044","Salt","3","0.8"] > null"#
        ]
    );

    let table = |rows| {
        database(&format!(
            "CREATE TABLE \"a\"\"b\" (rowid, k, v, PRIMARY KEY (rowid, k)); INSERT INTO \"a\"\"b\" VALUES {rows}"
        ))
    };
    let found = listed(
        "a.db",
        &[table("('', '', NULL), (1, 1, x'00')"), table("(1, 1, x'01'), ('', '', 'NULL')")],
    );
    assert_eq!(
        found,
        [
            r#"a"b, row 1 / 1, column v: "x'00'" > "x'01'""#,
            r#"a"b, row  / , column v: "NULL" > "'NULL'""#
        ]
    );
}

#[test]
fn nothing_in_a_database_is_run() {
    // Reading the view would never end, and reading the column would fail.
    assert_eq!(printed("a.db", sample("old-shop.db"))["sheets"][1]["rows"], json!([]));
    let computed = database(
        "CREATE TABLE t (a); INSERT INTO t VALUES ('{'); ALTER TABLE t ADD b AS (json(a)); CREATE VIRTUAL TABLE f USING fts5(x)",
    );
    let shown = printed("a.db", computed);
    assert_eq!((problems(&shown), &shown["sheets"][0]["rows"]), (vec![], &json!([["{"]])));
    assert!(shown["sheets"][1]["note"].as_str().unwrap().contains("does not run"));
}

#[test]
fn parquet_is_a_table_with_its_schema() {
    let shown = &printed("a.parquet", sample("new-pandas.parquet"))["sheets"][0];
    assert_eq!(
        shown["rows"][0],
        json!(["007", "Tea", "12", "4.5", "2026-03-01 09:30:00.000000007"])
    );
    assert!(shown["schema"].as_str().unwrap().contains("INT64 count"));
    assert_eq!(
        listed("a.parquet", &versions("pandas.parquet")),
        [r#"data, row 012, column count: "40" > "41""#]
    );
}

#[test]
fn a_formula_has_changed_if_it_refers_to_other_cells() {
    let old = |sum, other| {
        sheet(&[
            &["item", "n", "x"],
            &["tea", "7", other],
            &["rice", "8", "=B3*$B$2"],
            &["all", "1", sum],
        ])
    };
    let places = |old, new| {
        let found = crate::containers::compare("a.xlsx", &[old, new]).differences;
        found.into_iter().map(|it| it.place).filter(|it| it.contains('!')).collect::<Vec<_>>()
    };
    let with_row = |sum, other, own| {
        sheet(&[
            &["item", "n", "x"],
            &["figs", "5", "0"],
            &["tea", "7", other],
            &["rice", "8", own],
            &["all", "1", sum],
        ])
    };
    let before = || old("=SUM(B2:B3)+LOG10(2)", "=Rates!B2");
    assert_eq!(
        places(before(), with_row("=SUM(B3:B4)+LOG10(2)", "='Rates'!B2", "=B4*$B$3")),
        [""; 0]
    );
    assert_eq!(
        places(before(), with_row("=SUM(B2:B3)+LOG10(2)", "=Rates!B3", "=B4*$B$2")),
        ["Sheet1!C3", "Sheet1!C4", "Sheet1!C5"]
    );
    let with_column = |sum, own| {
        sheet(&[
            &["item", "sku", "n", "x"],
            &["tea", "a", "7", "2"],
            &["rice", "b", "8", own],
            &["all", "c", "1", sum],
        ])
    };
    assert_eq!(places(old("=SUM(B:B)", "2"), with_column("=SUM(C:C)", "=B3*$B$2")), ["Sheet1!D3"]);
}

#[test]
fn a_formula_above_the_table_is_watched_too() {
    let titled = |title| sheet(&[&[title], &["item", "n"], &["tea", "7"], &["rice", "8"]]);
    let found = inspect_in_process(b"a.xlsx", [&titled("=TODAY()"), &titled("2026")]).warnings;
    assert_eq!(
        found[0].message,
        "A formula became a constant: Sheet1!A1 went from =TODAY() to 2026."
    );
}

#[test]
fn a_first_row_of_words_that_goes_was_no_header() {
    let rows: [&[&str]; 3] = [&["al", "x"], &["bo", "y"], &["cy", "z"]];
    assert_eq!(
        listed("a.xlsx", &[sheet(&rows), sheet(&rows[1..])]),
        [r#"Sheet1, row al: ["al","x"] > null"#]
    );
}

#[test]
fn a_large_database_gives_the_same_differences_as_a_small_one() {
    let found = |padding: u32| {
        let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT 'k' || i, i FROM n";
        let made = format!(
            "CREATE TABLE t (k PRIMARY KEY, v); INSERT INTO t {fill}; CREATE TABLE pad AS SELECT zeroblob({padding}); DROP TABLE pad;"
        );
        let edits = "UPDATE t SET v = '2500' WHERE v = 2500; DELETE FROM t WHERE v BETWEEN 5 AND 1200; INSERT INTO t VALUES ('new', 1)";
        let found =
            crate::containers::compare("a.db", &[database(&made), database(&(made + edits))]);
        let mut found: Vec<_> = found
            .differences
            .iter()
            .map(|it| format!("{} {} {} {}", it.place, it.at.0, it.old.0, it.new.0))
            .collect();
        found.sort();
        found
    };
    let small = found(1);
    assert_eq!((small.len(), found(33 << 20)), (1198, small));
}
