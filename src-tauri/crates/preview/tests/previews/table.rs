use serde_json::json;

use crate::*;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "sku,name,price\n007,Tea whisk,14.50\n008,Kettle,98\n";
    let semicolons = clean.replace(',', ";");
    let forms: [(Vec<u8>, &str); 12] = [
        (clean.into(), ","),
        (clean.replace('\n', "\r\n").into(), ","),
        (clean.replace('\n', "\r").into(), ","),
        (clean.replace('\n', "\n\n,,\n").into(), ","),
        (format!("\u{feff}{}", clean.trim_end()).into(), ","),
        (utf16(&clean.replace(',', "\t")), "\t"),
        (clean.replace(',', "|").into(), "|"),
        (format!("sep=;\r\n{semicolons}").into(), ";"),
        (format!("Prices, spring\n\n{semicolons}").into(), ";"),
        (format!("Prices,,\n,,\n{clean}").into(), ","),
        (format!("Prices\nExported,2026-01-31\n{clean}").into(), ","),
        (format!("# one; two\n# three; four\n# five; six\n{clean}").into(), ","),
    ];
    for (bytes, delimiter) in forms {
        let mut table = printed("a.csv", &bytes);
        table["preamble"].take();
        let expected = json!({
            "kind": "table", "delimiter": delimiter, "header": ["sku", "name", "price"], "preamble": null,
            "rows": [["007", "Tea whisk", "14.50"], ["008", "Kettle", "98"]], "truncated": false, "problems": [],
        });
        assert_eq!(table, expected, "{:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn other_delimiters_inside_cells_do_not_mislead() {
    for (text, delimiter) in [
        ("1,5;2,5\n3,5;4,5\n", ";"),
        ("Report\nname;price\nA;1,5\nB;2,5\n", ";"),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ","),
        ("name\tplace\nDoe, J\tParis, FR\n", "\t"),
        ("note\none\ntwo; three\nfour\n", ","),
        ("\"a;b\",\"c;d\"\n\"1;2\",\"3;4\"\n", ","),
    ] {
        assert_eq!(printed("a.csv", text)["delimiter"], delimiter, "{text:?}");
    }
}

#[test]
fn cells_are_exactly_as_written() {
    let table = printed("a.csv", "a,b,c\n\"x\r\ny\",\"say \"\"hi\"\"\", =1+1 \n5\" nail,,1e3\n");
    assert_eq!(table["rows"], json!([["x\r\ny", "say \"hi\"", " =1+1 "], ["5\" nail", "", "1e3"]]));
    assert_eq!(table["problems"], json!([]));
}

#[test]
fn quotes_count_after_a_space() {
    let table = printed("a.csv", "a, b, c\n1, \"x, \"\"y\"\"\", \"z\"\n2, \"p\" or \"q\", 3\n");
    assert_eq!(table["rows"], json!([["1", "x, \"y\"", "z"], ["2", " \"p\" or \"q\"", " 3"]]));
    assert_eq!(table["problems"], json!([]));
}

#[test]
fn single_quotes_and_pipes_quote_where_a_file_plainly_uses_them_so() {
    for (text, first) in [
        ("1,'a, b'\n2,'Ship's log'\n3,'c'\n", json!(["1", "a, b"])),
        ("1.5, |a, b | |\n2.5, |c|\n3.5, |d|\n", json!(["1.5", "a, b | "])),
        ("1,'007\n2,'008\n3,'009\n", json!(["1", "'007"])),
        ("1,'quoted'\n2,plain\n3,plain\n", json!(["1", "'quoted'"])),
    ] {
        let table = printed("a.csv", text);
        assert_eq!((&table["rows"][0], &table["problems"]), (&first, &json!([])), "{text:?}");
    }
}

#[test]
fn the_user_can_overrule_the_delimiter_and_the_header() {
    let options =
        PreviewOptions { delimiter: Some(' '), header: Some(false), ..Default::default() };
    let table = printed_with("a.csv", "a,b c\n1,2 \"3 4\"\n", &options);
    assert_eq!(table["rows"], json!([["a,b", "c"], ["1,2", "3 4"]]));
}

#[test]
fn a_stray_nul_stays_in_its_cell() {
    assert_eq!(printed("a.csv", "name,n\nTea\0,1\n")["rows"], json!([["Tea\0", "1"]]));
}

#[test]
fn a_first_row_of_data_is_no_header() {
    for (text, header) in [
        ("1,2,3\n4,5,6\n", json!(null)),
        ("Tea,14.50,2026-01-31\nPot,98,2026-02-01\n", json!(null)),
        ("Tea,,3\nPot,1,4\n", json!(null)),
        ("name,city\nTea,Uji\n", json!(["name", "city"])),
        ("name,city\n", json!(["name", "city"])),
        ("land,2024,2025\nFR,1.5,2.5\n", json!(["land", "2024", "2025"])),
        (",name\n0,Tea\n1,Pot\n", json!(["", "name"])),
        ("name\nTea\nPot\n", json!(["name"])),
    ] {
        let table = printed("a.csv", text);
        assert_eq!((&table["header"], &table["preamble"]), (&header, &json!([])), "{text:?}");
    }
}

#[test]
fn title_rows_are_the_preamble() {
    let table = printed("a.csv", "Sales\nRegion,North\n\nwho,what,where\nA,B,C\nD,E,F\n");
    assert_eq!(table["preamble"], json!([["Sales"], ["Region", "North"]]));
    assert_eq!(table["header"], json!(["who", "what", "where"]));
}

#[test]
fn ragged_rows_are_kept_and_named() {
    let table = printed("a.csv", "a,b,c\r\n1,2,3,\r\n4,5\r\n6,7,8,9\r\n1,2,3\r\n");
    assert_eq!(table["rows"][1], json!(["4", "5"]));
    assert_eq!(table["rows"][2], json!(["6", "7", "8", "9"]));
    assert_eq!(
        problems(&table),
        ["Line 3: the row has 2 cells where the first has 3, and 1 more row differs."]
    );
}

#[test]
fn one_column_of_decimal_commas_is_not_split_unremarked() {
    let table = printed("a.csv", "price\n1,5\n2,5\n");
    assert_eq!(table["header"], json!(["price"]));
    assert_eq!(problems(&table).len(), 1);
}

#[test]
fn broken_quoting_costs_no_text_and_no_later_row() {
    let table = printed("a.tsv", "id\ttitle\n1\t\"Heroes\" live\n2\t\"half\n3\twhole\n");
    assert_eq!(table["rows"], json!([["1", "\"Heroes\" live"], ["2", "\"half"], ["3", "whole"]]));
    let problems = problems(&table);
    assert!(problems[0].starts_with("Line 2: text follows a closing quote"));
    assert!(problems[1].starts_with("Line 3: a quote is never closed"));
}

#[test]
fn the_limit_counts_rows_below_the_header() {
    let text = "Title\na,b\n1,2\n3,4\n";
    let head = printed_with("a.csv", text, &limit(1));
    assert_eq!((&head["rows"], &head["truncated"]), (&json!([["1", "2"]]), &json!(true)));
    assert_eq!(printed_with("a.csv", text, &limit(2))["truncated"], false);
}
