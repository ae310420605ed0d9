//! What Word files, PDFs and books share: bad files, and differences that no view shows.

use std::io::{Cursor, Read, Write};

use belay_preview::compare::Inputs;
use belay_preview::why_not_opened;
use belay_protocol::compare::Differences;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::*;

const SAMPLES: [&str; 9] = [
    "openpyxl.xlsx",
    "libreoffice.xls",
    "libreoffice.ods",
    "pandas.xlsx",
    "pandas.parquet",
    "shop.db",
    "report.docx",
    "libreoffice.docx",
    "report.pdf",
];

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../../tests/formats/samples/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

pub fn versions(name: &str) -> [Vec<u8>; 2] {
    ["old", "new"].map(|age| sample(&format!("{age}-{name}")))
}

pub fn compare(name: &str, [old, new]: &[Vec<u8>; 2]) -> Differences {
    Inputs::of(name.as_bytes()).compare_in_process([old, new], |it| it.differences()).unwrap()
}

pub fn listed(name: &str, versions: &[Vec<u8>; 2]) -> Vec<String> {
    compare(name, versions)
        .differences
        .iter()
        .map(|it| format!("{}: {} > {}", it.place, it.old.0, it.new.0))
        .collect()
}

/// The archive with one part changed, or added.
pub fn with_part(archive: &[u8], name: &str, edit: impl FnOnce(String) -> String) -> Vec<u8> {
    let (mut old, mut new) =
        (ZipArchive::new(Cursor::new(archive)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    let mut text = String::new();
    for index in 0..old.len() {
        let mut part = old.by_index(index).unwrap();
        match part.name_raw() == name.as_bytes() {
            true => _ = part.read_to_string(&mut text).unwrap(),
            false => new.raw_copy_file(part).unwrap(),
        }
    }
    new.start_file(name, SimpleFileOptions::default()).unwrap();
    new.write_all(edit(text).as_bytes()).unwrap();
    new.finish().unwrap().into_inner()
}

#[test]
fn a_word_file_is_compared_by_its_passages_whoever_saved_it() {
    for name in ["report.docx", "libreoffice.docx"] {
        let expected = [
            r#"block 1: "Sales rose by four per cent, mostly in tea." > "Sales rose by nine per cent, mostly in tea.""#,
            r#"block 3: "Drop the salt" > null"#,
            r#"block 5: "north\t20%" > "north\t25%""#,
        ];
        assert_eq!(listed(name, &versions(name)), expected);
    }
}

#[test]
fn a_pdf_is_compared_by_its_words_and_its_looks() {
    let expected = [r#"page 2: "four" > "nine""#, "page 3, how it looks: null > null"];
    assert_eq!(listed("a.pdf", &versions("report.pdf")), expected);
    assert_eq!(printed("A.PDF", sample("new-report.pdf"))["pages"], 3);
}

#[test]
fn hebrew_and_arabic_are_read_from_the_right() {
    assert_eq!(
        printed("a.pdf", sample("right-to-left.pdf"))["text"],
        "שלום עולם טוב\nكتب درس\n\x0c"
    );
}

#[test]
fn what_is_not_shown_is_named() {
    for (name, part, kind) in [
        ("openpyxl.xlsx", "xl/vbaProject.bin", "macros"),
        ("openpyxl.xlsx", "xl/charts/chart1.xml", "charts"),
        ("openpyxl.xlsx", "xl/worksheets/_rels/sheet9.xml.rels", "links"),
        ("libreoffice.ods", "styles.xml", "styles"),
        ("report.docx", "word/styles.xml", "styles"),
        ("report.docx", "unheard-of", "formatting, page layout or how the file is packed"),
    ] {
        let [old, _] = versions(name);
        let found = compare(name, &[with_part(&old, part, |text| text + " "), old]);
        assert_eq!((found.differences.len(), &found.unshown[..]), (1, &[kind.to_owned()][..]));
    }
    for name in SAMPLES {
        let found = compare(name, &[(); 2].map(|()| versions(name)[0].clone()));
        assert!(found.differences.is_empty() && found.unshown.is_empty(), "{name}");
    }
}

#[test]
fn a_file_that_is_cut_short_or_is_something_else_says_so() {
    for name in SAMPLES {
        let [whole, _] = versions(name);
        let half = printed(name, &whole[..whole.len() / 2]);
        assert!(problems(&half)[0].contains("partly written"), "{name}: {:?}", problems(&half));
        assert!(problems(&printed(name, "a,b\n1,2\n"))[0].contains("does not begin as"), "{name}");
    }
    assert!(problems(&printed("a.pdf", sample("password.pdf")))[0].contains("password"));
    let locked = with_part(&sample("old-libreoffice.ods"), "META-INF/manifest.xml", |_| {
        "<encryption-data/>".into()
    });
    assert!(problems(&printed("a.ods", locked))[0].contains("password"));
}

#[test]
fn bombs_are_refused() {
    let refusal = |name, part, text: String| {
        problems(&printed(name, with_part(&versions(name)[0], part, |_| text))).concat()
    };
    assert!(
        refusal("openpyxl.xlsx", "xl/sharedStrings.xml", " ".repeat(33 << 20))
            .contains("expands to more than")
    );
    let entities = "<!DOCTYPE a [<!ENTITY b \"c\">]><a>&b;</a>";
    assert!(refusal("report.docx", "word/document.xml", entities.into()).contains("entities"));
    let cell = r#"<table-cell number-columns-repeated="999999999"><p>x</p></table-cell>"#;
    let repeated =
        format!(r#"<table><table-row number-rows-repeated="999999999">{cell}</table-row>"#);
    assert!(refusal("libreoffice.ods", "content.xml", repeated).contains("more than Belay reads"));
}

#[test]
fn what_could_run_is_not_handed_to_the_desktop() {
    let macros = with_part(&sample("old-openpyxl.xlsx"), "xl/vbaProject.bin", |_| "x".into());
    for (name, bytes) in [
        ("run.SH", &b"ls"[..]),
        ("a.desktop", b""),
        ("report.pdf", b"#!/bin/sh\n"),
        ("notes", b"\x7fELF"),
        ("a.html", b"<p>"),
        ("a.svg", b"<svg onload ='x()'/>"),
        ("a.xml", b"<a><h:script/></a>"),
        ("a.xlsx", &macros),
    ] {
        assert!(why_not_opened(name.as_bytes(), bytes).is_some(), "{name}");
    }
    for name in SAMPLES {
        assert_eq!(why_not_opened(name.as_bytes(), &versions(name)[1]), None, "{name}");
    }
    assert_eq!(why_not_opened(b"a.svg", b"<svg><text>script</text></svg>"), None);
}
