//! All that Belay does with two versions of a file. None of it may panic or hang.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use belay_preview::compare::{Compared, Inputs};
use belay_preview::damage::{inspect_in_process, repair_in_process};
use belay_preview::paged::Reader;
use belay_preview::{Source, preview_in_process};
use belay_protocol::compare::PageRequest;
use belay_protocol::paging::{RowQuery, RowRequest, RowSort};
use belay_protocol::review::Verdict;

/// `case` is the old version, a record separator, and the new.
pub fn exercise(extension: &str, case: &[u8]) {
    let name = format!("file.{extension}").into_bytes();
    let mut parts = case.splitn(2, |&byte| byte == 0x1e);
    let versions = [(); 2].map(|()| parts.next().unwrap_or_default());
    let packed = [case, versions[0], versions[1]].map(|part| pack(extension, part));
    let (case, versions) = (&packed[0][..], [&packed[1][..], &packed[2]]);

    if let Ok(preview) = preview_in_process(&name, Source::Bytes(case.into()), &Default::default())
    {
        serde_json::to_string(&preview).unwrap();
    }
    inspect_in_process(&name, versions);
    let _ = repair_in_process(&name, versions, Some("windows-1252"));
    let _ = Inputs::of(&name).compare_in_process(versions, decide);
    if ["csv", "log"].contains(&extension) {
        page(&name, case);
    }
}

/// Of a container, the case is the one part that Belay's own code parses.
fn pack(extension: &str, part: &[u8]) -> Vec<u8> {
    let name = match extension {
        "ods" => "content.xml",
        "docx" => "word/document.xml",
        "xls" => {
            let mut file =
                cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))
                    .unwrap();
            file.create_stream("/Workbook").unwrap().write_all(part).unwrap();
            return file.into_inner().into_inner();
        }
        _ => return part.into(),
    };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file(name, stored).unwrap();
    zip.write_all(part).unwrap();
    zip.finish().unwrap().into_inner()
}

fn decide(compared: &Compared) {
    serde_json::to_string(&compared.show(PageRequest {
        first: None,
        count: 50,
        unchanged: true,
        sheet: None,
    }))
    .unwrap();
    let differences = compared.differences().differences;
    let ids: BTreeSet<_> = differences.iter().map(|difference| difference.id.clone()).collect();
    assert_eq!(ids.len(), differences.len(), "two differences share an id");
    let alternate = ids.iter().step_by(2).cloned().collect();
    for (verdict, ids) in [(Verdict::Accept, alternate), (Verdict::Revert, ids)] {
        if let Ok(decided) = compared.decide(verdict, ids) {
            assert!(decided.vanished.is_empty(), "a listed difference cannot be named");
        }
    }
}

fn page(name: &[u8], bytes: &[u8]) {
    let Ok(mut reader) = Reader::open(name, Source::Bytes(bytes.into()), Default::default()) else {
        return;
    };
    let sort = Some(RowSort { column: 1, descending: true });
    let query = RowQuery { text: "é1".into(), sort, ..Default::default() };
    let wanted = RowRequest { query, count: 50, ..Default::default() };
    let _ = reader.page(&wanted, None);
    while reader.work() {}
    let _ = reader.page(&wanted, None);
}
