use belay_protocol::review::Verdict::{self, Accept, Revert};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::utf16;

fn decided_by_id(
    inputs: &Inputs,
    versions: [&[u8]; 2],
    verdict: Verdict,
    ids: Vec<String>,
) -> Vec<u8> {
    let decide = |compared: &belay_preview::compare::Compared| {
        compared.decide(verdict, ids.into_iter().collect())
    };
    let result = inputs.compare_in_process(versions, decide).unwrap().unwrap();
    assert!(result.vanished.is_empty(), "an id has vanished");
    result.bytes
}

/// Decides the differences whose description holds `wanted`.
fn decided_bytes(versions: [&[u8]; 2], verdict: Verdict, wanted: &str) -> Vec<u8> {
    let inputs = Inputs::of(b"a.csv");
    let chosen = listed(&inputs, versions).into_iter().filter(|(text, _)| text.contains(wanted));
    decided_by_id(&inputs, versions, verdict, chosen.map(|(_, id)| id).collect())
}

fn decided(old: &str, new: &str, verdict: Verdict, wanted: &str) -> String {
    String::from_utf8(decided_bytes([old.as_bytes(), new.as_bytes()], verdict, wanted)).unwrap()
}

#[test]
fn a_cell_is_decided_and_every_other_byte_stays() {
    let old = "Parts\r\n\r\nid,name,price\r\n1,\"bolt\",10\r\n\r\n2, \"a\nnut\",20";
    let new = "Parts\n\nid,name,price\n1,\"bolt, M4\",11\n2,\"a\nnut\",20\n";
    assert_eq!(decided(old, new, Accept, "M4"), old.replace("bolt", "bolt, M4"));
    assert_eq!(decided(old, new, Revert, "11"), new.replace("11", "10"));
}

#[test]
fn a_row_comes_back_in_the_form_of_the_file_that_it_joins() {
    let old = "id;name;price\r\n1;bolt;1,5\r\n2;nut;2,5\r\n3;cog;3\r\n";
    let new = "id,size,name,price\n1,s,bolt,\"1,5\"\n3,m,cog,3\n";
    assert_eq!(decided(old, new, Revert, "nut"), new.replace("3,m", "2,,nut,\"2,5\"\n3,m"));
}

#[test]
fn deciding_everything_gives_the_other_version() {
    let bare = PARTS.trim_end();
    for (old, new) in [
        (bare, "id,name,price\n4,cog,40\n3,gear,30\n2,nut,20\n1,bolt,10"),
        (bare, "id,name,price\n1,bolt,10\n2,nut,20"),
        (PARTS, "n,id,cost\nx,1,10\ny,2,20\n,3,30\nz,4,40\n"),
        (PARTS, "id,price,name\n1,10,bolt\n2,20\n3,30,gear,more\n4,40,cog\n"),
        (PARTS, "1,bolt,10\n2,nut,20\n3,gear,30\n4,cog,40\n"),
        (PARTS, "Parts\n\nid,name,price\n1,bolt,10\n"),
        (PARTS, "id,name,price\n"),
        (PARTS, ""),
        ("id\n1\n2\n", "id;name\n1;a\n2;b\n"),
    ] {
        assert_eq!(decided(old, new, Accept, ""), new);
        assert_eq!(decided(old, new, Revert, ""), old);
    }
}

#[test]
fn one_row_of_a_new_file_brings_its_header() {
    assert_eq!(decided("", PARTS, Accept, "nut"), "id,name,price\n2,nut,20\n");
}

#[test]
fn the_order_is_decided_without_the_edits() {
    let new = "id,name,price\n4,cog,41\n3,gear,30\n2,nut,20\n1,bolt,10\n";
    assert_eq!(decided(PARTS, new, Revert, "null null"), PARTS.replace("40", "41"));
}

#[test]
fn one_id_decides_all_the_changed_cells_of_a_column() {
    let new = PARTS.replace("0\n", "5\n").replace("nut", "NUT");
    let id = shown(PARTS, &new).columns[2].cells_id.clone().unwrap();
    let bytes =
        decided_by_id(&Inputs::of(b"a.csv"), [PARTS.as_bytes(), new.as_bytes()], Revert, vec![id]);
    assert_eq!(bytes, PARTS.replace("nut", "NUT").as_bytes());
}

#[test]
fn other_encodings_keep_their_bytes() {
    let new = PARTS.replace("nut", "écrou").replace("40", "41");
    let reverted = decided_bytes([&utf16(PARTS), &utf16(&new)], Revert, "41");
    assert_eq!(reverted, utf16(&PARTS.replace("nut", "écrou")));

    let [old, new]: [&[u8]; 2] = [b"id,a,name,b\n1,1,\xe9,1\n", b"id,a,name,b\n1,2,\xe9,2\n"];
    assert_eq!(decided_bytes([old, new], Revert, ""), old);
}

#[test]
fn ids_outlast_decisions_on_the_others_even_when_the_key_changes() {
    let new = "id,name,price,size\n9,nut,21,s\n3,gear,31,s\n5,pin,50,m\n4,cog,40,l\n";
    let inputs = Inputs::of(b"a.csv");
    let ids = listed(&inputs, [PARTS.as_bytes(), new.as_bytes()]);
    for (verdict, target, goal) in [(Accept, 0, new), (Revert, 1, PARTS)] {
        let mut versions = [PARTS, new].map(Vec::from);
        for (_, id) in &ids {
            versions[target] =
                decided_by_id(&inputs, [&versions[0], &versions[1]], verdict, vec![id.clone()]);
        }
        assert_eq!(versions[target], goal.as_bytes());
    }
}

#[test]
fn a_decided_id_does_not_pass_to_the_same_change_in_another_row() {
    let [old, new, accepted] =
        ["0\n2,1,0", "1\n2,1,1", "1\n2,1,0"].map(|rest| format!("id,qty,paid\n1,5,{rest}\n"));
    let inputs = Inputs::of(b"a.csv");
    let (_, first) = listed(&inputs, [old.as_bytes(), new.as_bytes()]).remove(0);
    let again = inputs.compare_in_process([accepted.as_bytes(), new.as_bytes()], |it| {
        it.decide(Accept, [first].into())
    });
    assert_eq!(again.unwrap().unwrap().vanished.len(), 1);
}

/// A table as written: row 0 is the header, and column 0 the key.
type Grid = Vec<Vec<String>>;

fn written_cell() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "",
            "a",
            "b",
            "7",
            "é",
            "\"a\"",
            "\"c,d\"",
            "\"x\r\ny\"",
            "\"\"\"\"",
            "5\" nail",
            " pad ",
        ][..],
    )
}

/// Two cuts from one grid, so that rows and columns come, go and move, with some cells rewritten.
fn versions() -> impl Strategy<Value = [Grid; 2]> {
    let cut = |count: usize, least| {
        let kept = proptest::sample::subsequence((1..count).collect::<Vec<_>>(), least..count);
        prop_oneof![3 => kept.clone(), 1 => kept.prop_shuffle()]
    };
    let version = || {
        (cut(9, 0), cut(5, 2), prop::collection::vec((1..9usize, 1..5usize, written_cell()), 0..5))
    };
    (prop::collection::vec(written_cell(), 45), version(), version()).prop_map(
        |(cells, old, new)| {
            [old, new].map(|(rows, columns, edits)| {
                let cell = |row: usize, column: usize| match (row, column) {
                    (0, _) => ["id", "b", "c", "d", "e"][column].to_string(),
                    (_, 0) => format!("{row}"),
                    _ => edits
                        .iter()
                        .find(|it| (it.0, it.1) == (row, column))
                        .map_or(cells[row * 5 + column], |it| it.2)
                        .into(),
                };
                let line =
                    |row| [0].iter().chain(&columns).map(|&column| cell(row, column)).collect();
                [0].into_iter().chain(rows).map(line).collect()
            })
        },
    )
}

fn written(grid: &Grid, ending: &str, ends: bool) -> Vec<u8> {
    let lines: Vec<_> = grid.iter().map(|row| row.join(",")).collect();
    (lines.join(ending) + if ends { ending } else { "" }).into()
}

fn read_by_csv(bytes: &[u8]) -> Grid {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
    reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

fn plainly(key: Option<&[&str]>) -> Inputs {
    let mut inputs = key.map_or_else(|| Inputs::of(b"a.csv"), keyed);
    (inputs.options.header, inputs.options.delimiter) = (Some(true), Some(','));
    inputs
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn deciding_any_part_and_then_the_rest_converges(
        grids in versions(),
        ending in select(&["\n", "\r\n"][..]),
        ends: bool,
        key in select(vec![None, Some(&["id"][..]), Some(&[][..])]),
        rounds in prop::collection::vec((any::<bool>(), any::<u64>()), 3),
    ) {
        let inputs = plainly(key);
        let mut versions = grids.each_ref().map(|grid| written(grid, ending, ends));
        for (accepts, choice) in rounds.into_iter().chain([(true, u64::MAX)]) {
            let ids = listed(&inputs, [&versions[0], &versions[1]]).into_iter().enumerate();
            let ids = ids.filter(|(at, _)| choice >> (at % 64) & 1 == 1).map(|(_, (_, id))| id).collect();
            let (verdict, target) = if accepts { (Accept, 0) } else { (Revert, 1) };
            versions[target] = decided_by_id(&inputs, [&versions[0], &versions[1]], verdict, ids);
        }
        prop_assert_eq!(listed(&inputs, [&versions[0], &versions[1]]), []);
        prop_assert_eq!(read_by_csv(&versions[0]), read_by_csv(&versions[1]));
        prop_assert_eq!(versions[0].ends_with(ending.as_bytes()), ends);
    }

    #[test]
    fn reverting_cells_touches_no_other_byte(grids in versions(), choice: u64, ends: bool) {
        let inputs = plainly(Some(&["id"]));
        let versions = [written(&grids[0], "\n", true), written(&grids[1], "\r\n", ends)];
        let versions = [&versions[0][..], &versions[1][..]];
        let found = listed(&inputs, versions);
        prop_assume!(!found.iter().any(|(text, _)| text.starts_with("renamed")));
        let ([old, mut expected], mut ids) = (grids, Vec::new());
        for (at, (text, id)) in found.into_iter().enumerate() {
            let place: Vec<usize> = text.split(' ').skip(1).take(2).flat_map(str::parse).collect();
            if let [row, column] = place[..] && choice >> (at % 64) & 1 == 1 {
                let old_row = old.iter().find(|cells| cells[0] == expected[row + 1][0]).unwrap();
                let old_column = old[0].iter().position(|name| *name == expected[0][column]).unwrap();
                expected[row + 1][column] = old_row[old_column].clone();
                ids.push(id);
            }
        }
        prop_assert_eq!(decided_by_id(&inputs, versions, Revert, ids), written(&expected, "\r\n", ends));
    }

    #[test]
    fn sound_files_read_as_the_csv_crate_reads_them(grids in versions(), ending in select(&["\n", "\r\n", "\r"][..]), ends: bool) {
        let bytes = written(&grids[0], ending, ends);
        let options = belay_protocol::preview::PreviewOptions { header: Some(true), ..Default::default() };
        let read = crate::printed_with("a.csv", &bytes, &options);
        prop_assert_eq!(&read["rows"], &serde_json::json!(read_by_csv(&bytes)[1..]));
    }

    #[test]
    fn no_text_makes_comparing_or_deciding_fail(old in "[ab1,;\"' |\t\r\né]{0,40}", new in "[ab1,;\"' |\t\r\né]{0,40}") {
        decided(&old, &new, Accept, "");
        decided(&old, &new, Revert, "a");
        belay_preview::damage::inspect_in_process(b"a.csv", [old.as_bytes(), new.as_bytes()]);
        let table = shown(&old, &new);
        prop_assert!(table.rows.iter().all(|row| row.cells.len() == table.columns.len()));
    }
}
