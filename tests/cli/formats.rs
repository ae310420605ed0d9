//! Workbooks, databases and other files that are decided whole.

use belay_protocol::compare::Versions;
use belay_protocol::paging::{Page, ReadPage, RowQuery, RowRequest, RowSort};
use rusqlite::Connection;
use serde_json::json;

use crate::harness::{Machine, column, text, wait_for};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/formats/samples");

fn changed(name: &str) -> Machine {
    let machine = Machine::new();
    machine.write(name, std::fs::read(format!("{SAMPLES}/old-{name}")).unwrap());
    machine.new_session();
    machine.turn(&format!("cp {SAMPLES}/new-{name} {name}"));
    machine
}

#[test]
fn a_workbook_is_listed_by_cell_and_decided_whole() {
    let machine = changed("openpyxl.xlsx");
    let found = machine.json(&["diff", "openpyxl.xlsx", "--structure"]);
    assert_eq!(found[1]["at"], json!({"sheet": "Prices", "row": 2, "column": 5}));
    assert_eq!(found[1]["new"], "=D6*0.25");
    let refusal = machine.error(1, &["revert", "--id", &text(&found[1]["id"])]);
    assert_eq!(refusal["code"], "invalid");
    assert!(refusal.to_string().contains("Decide the file"), "{refusal}");
    let warnings = &machine.json(&["changes"])[0]["warnings"];
    assert_eq!(column(warnings, "code"), json!(["formula-replaced", "sheet-removed"]));
    machine.json(&["revert", "openpyxl.xlsx"]);
    machine.sh(&format!("cmp {SAMPLES}/old-openpyxl.xlsx openpyxl.xlsx")).ok();
}

#[test]
fn a_pdf_is_one_change_and_no_lines() {
    let printed = changed("report.pdf").belay(&["diff"]).ok().stdout;
    assert!(printed.contains("inary") && !printed.contains("@@"), "{printed}");
}

#[test]
fn a_database_is_read_with_its_log_and_left_as_it_is() {
    let machine = Machine::new();
    let db = Connection::open(machine.workspace.join("a.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (k INTEGER PRIMARY KEY, v); PRAGMA wal_checkpoint").unwrap();
    machine.sh("cp a.db old.db").ok();
    db.execute_batch("INSERT INTO t VALUES (1, 'logged')").unwrap();
    let files =
        || ["a.db", "a.db-wal"].map(|name| std::fs::read(machine.workspace.join(name)).unwrap());
    let before = files();
    assert_eq!(machine.json(&["preview", "a.db"])["sheets"][0]["rows"], json!([["1", "logged"]]));
    assert_eq!(
        column(&machine.json(&["compare", "old.db", "a.db"]), "new"),
        json!([["1", "logged"]])
    );
    assert_eq!(files(), before);
}

#[test]
fn a_table_is_paged_searched_and_sorted_as_it_grows() {
    let machine = Machine::new();
    let db = Connection::open(machine.workspace.join("a.db")).unwrap();
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20480) SELECT i * 3, 'v' || i FROM n";
    db.execute_batch(&format!(
        "PRAGMA journal_mode = WAL; CREATE TABLE t (k INTEGER PRIMARY KEY, v); INSERT INTO t {fill};
         CREATE TABLE u (k PRIMARY KEY, v) WITHOUT ROWID; INSERT INTO u {fill}"
    ))
    .unwrap();
    let versions = Versions {
        session: machine.new_session().parse().unwrap(),
        path: "a.db".into(),
        scope: None,
    };
    let mut client = machine.client();
    let mut page = |query: RowQuery, first, total| -> Page {
        let wanted = RowRequest { query, first, count: 2, ..Default::default() };
        let call =
            ReadPage { reader: 1, versions: versions.clone(), options: Default::default(), wanted };
        wait_for("the page", || {
            Some(client.call(&call).unwrap()).filter(|it| it.work.is_none() && it.total == total)
        })
    };
    let values =
        |page: Page| page.rows.into_iter().map(|row| row.cells[1].clone()).collect::<Vec<_>>();
    for sheet in [Some(1), Some(0)] {
        let all = RowQuery { sheet, ..Default::default() };
        assert_eq!(values(page(all.clone(), 17407, 20480)), ["v17408", "v17409"]);
        let sort = Some(RowSort { column: 0, descending: true });
        let found =
            page(RowQuery { text: "V204".into(), only_matches: true, sort, ..all }, 0, 20480);
        assert_eq!((found.shown, values(found)), (92, vec!["v20480".into(), "v20479".into()]));
    }
    db.execute_batch("INSERT INTO t VALUES (-1, 'new')").unwrap();
    assert_eq!(values(page(RowQuery::default(), 0, 20481)), ["new", "v1"]);
}

#[test]
fn either_version_opens_in_its_application_unless_it_would_run() {
    let machine = changed("report.pdf");
    machine.install(
        if cfg!(target_os = "macos") { "open" } else { "xdg-open" },
        r#"cp "$1" ~/opened"#,
    );
    for (flags, age) in [(&[][..], "new"), (&["--old"], "old")] {
        let opened = machine.json(&[&["open", "report.pdf"], flags].concat());
        assert!(text(&opened["path"]).ends_with("/report.pdf"));
        machine.sh(&format!("cmp {SAMPLES}/{age}-report.pdf ~/opened && rm -f ~/opened")).ok();
    }
    machine.write("notes.txt", "#!/bin/sh\necho\n");
    assert_eq!(machine.error(2, &["open", "notes.txt"])["code"], "invalid");
    machine.sh("test ! -e ~/opened").ok();
}
