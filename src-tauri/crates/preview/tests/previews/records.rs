//! What must hold in every format, tried on random records that each has its own way to write.

mod pending;

use std::collections::BTreeSet;

use belay_preview::compare::Inputs;
use belay_preview::damage::repair_in_process;
use belay_protocol::compare::Difference;
use belay_protocol::review::Verdict;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex::Regex;

/// Few values, so that different records often look alike.
#[derive(Debug, Clone, PartialEq)]
struct Record {
    id: String,
    port: u8,
    zone: u8,
}

/// A file's name, what it starts with, one record, and what stands between two and after the last.
type Layout = (&'static str, [&'static str; 4]);

const LAYOUTS: &[Layout] = &[
    ("a.csv", ["id,port,zone\n", "<ID>,<PORT>,<ZONE>", "\n", "\n"]),
    ("a.tsv", ["kind\tport\tname\tzone\r\n", "web\t<PORT>\t<ID>\t<ZONE>", "\r\n", "\r\n"]),
    (
        "a.json",
        [
            "[\n",
            "  {\n    \"id\": \"<ID>\",\n    \"port\": \"<PORT>\",\n    \"zone\": \"<ZONE>\"\n  }",
            ",\n",
            "\n]\n",
        ],
    ),
    (
        "a.json",
        [
            "{\"all\": [\n",
            "{\"port\": \"<PORT>\", \"who\": {\"user_id\": \"<ID>\"}, \"zone\": \"<ZONE>\"}",
            ",\n",
            "\n]}\n",
        ],
    ),
    (
        "a.jsonl",
        ["", "{\"port\": \"<PORT>\", \"key\": \"<ID>\", \"zone\": \"<ZONE>\"}", "\n", "\n"],
    ),
    ("a.yaml", ["all:\n", "  - name: <ID>\n    port: <PORT>\n    zone: <ZONE>", "\n\n", "\n"]),
    (
        "a.yaml",
        [
            "",
            "kind: Service\nmetadata:\n  name: <ID>\nspec:\n  port: <PORT>\n  zone: <ZONE>",
            "\n---\n",
            "\n",
        ],
    ),
    ("a.md", ["| id | port | zone |\n|---|---|---|\n", "| <ID> | <PORT> | <ZONE> |", "\n", "\n"]),
];

/// These have no names that a reader must keep apart.
const PROSE: &[Layout] = &[
    ("a.md", ["", "## <ID>\n\n<PORT>\n\n<ZONE>", "\n\n", "\n"]),
    ("a.md", ["", "<PORT>\n\n<ZONE>", "\n\n", "\n"]),
    ("a.json", ["[\n", "\"<PORT>\",\n\"<ZONE>\"", ",\n", "\n]\n"]),
    ("a.csv", ["port,zone\n", "<PORT>,<ZONE>", "\n", "\n"]),
];

fn written((_, [start, one, between, end]): Layout, records: &[Record]) -> String {
    let fill = |Record { id, port, zone }: &Record| {
        one.replace("<ID>", id)
            .replace("<PORT>", &format!("p{port}"))
            .replace("<ZONE>", &format!("z{zone}"))
    };
    [start, &records.iter().map(fill).collect::<Vec<_>>().join(between), end].concat()
}

/// A reader that knows no format: each record's id, port and zone come in the same turn.
fn read(text: &str) -> Vec<Record> {
    static PATTERNS: std::sync::LazyLock<[Regex; 3]> = std::sync::LazyLock::new(|| {
        [r"(?-u)\b(svc-\d+|\d[\d.e+]*)", r"(?-u)\bp(\d)", r"(?-u)\bz(\d)"]
            .map(|it| Regex::new(it).unwrap())
    });
    let [ids, ports, zones] = PATTERNS
        .each_ref()
        .map(|it| it.captures_iter(text).map(|found| found[1].to_owned()).collect::<Vec<_>>());
    assert!(ids.len() == ports.len() && ids.len() == zones.len(), "{text}");
    let record = |at: usize| Record {
        id: ids[at].clone(),
        port: ports[at].parse().unwrap(),
        zone: zones[at].parse().unwrap(),
    };
    (0..ids.len()).map(record).collect()
}

/// A record's id before and after: a name, one that loses its zeros, or one that a spreadsheet or a double rounds.
fn ids(kind: usize, number: usize) -> [String; 2] {
    let long = 1_234_567_890_123_456_789 + 1_000_003_000 * number as u64;
    match kind {
        0 => [(); 2].map(|()| format!("svc-{number}")),
        1 => [format!("{:05}", 7 + 3001 * number), format!("{}", 7 + 3001 * number)],
        2 => [long.to_string(), (long / 10_000 * 10_000).to_string()],
        _ => [long.to_string(), format!("{:e}", long as f64).replace('e', "e+")],
    }
}

#[derive(Debug)]
struct Versions {
    old: Vec<Record>,
    new: Vec<Record>,
    /// The new records, with the old ids of those that stayed.
    undamaged: Vec<Record>,
}

/// Records come, go and are edited, but two always stay.
fn versions() -> impl Strategy<Value = Versions> {
    let record = (0..4, [0..3_u8, 0..3], [0..3_u8, 0..3], 0..3);
    (0..4_usize, prop::collection::vec(record, 3..9), any::<[prop::sample::Index; 2]>()).prop_map(
        |(kind, records, staying)| {
            let (mut old, mut new, mut undamaged) = (Vec::new(), Vec::new(), Vec::new());
            let first = staying[0].index(records.len());
            let second = (first + 1 + staying[1].index(records.len() - 1)) % records.len();
            for (number, (fate, before, after, edits)) in records.into_iter().enumerate() {
                let fate = if [first, second].contains(&number) { 2 } else { fate };
                let [was, is] = ids(kind, number);
                let record = |id: &str, [port, zone]: [u8; 2]| Record { id: id.into(), port, zone };
                let after = if edits == 0 { before } else { after };
                old.extend((fate != 0).then(|| record(&was, before)));
                new.extend((fate != 1).then(|| record(&is, after)));
                undamaged
                    .extend((fate != 1).then(|| record(if fate == 0 { &is } else { &was }, after)));
            }
            Versions { old, new, undamaged }
        },
    )
}

fn differences(name: &str, texts: [&str; 2]) -> Vec<Difference> {
    let inputs = Inputs::of(name.as_bytes());
    inputs.compare_in_process(texts.map(str::as_bytes), |it| it.differences().differences).unwrap()
}

fn decided(name: &str, texts: [&str; 2], verdict: Verdict, ids: BTreeSet<String>) -> String {
    let inputs = Inputs::of(name.as_bytes());
    let decided = inputs.compare_in_process(texts.map(str::as_bytes), |it| it.decide(verdict, ids));
    String::from_utf8(decided.unwrap().unwrap().bytes).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(16), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    /// Whatever was called an edit is reverted. Each record that stayed must then be its old self, and no other touched.
    #[test]
    fn records_are_never_paired_across_identities(Versions { old, new, undamaged } in versions(), turn in 0..8_usize) {
        for &layout in LAYOUTS {
            let mut expected: Vec<_> =
                undamaged.iter().map(|now| old.iter().find(|was| was.id == now.id).unwrap_or(now).clone()).collect();
            let mut new = new.clone();
            // Only a table's rows keep their identity when they move.
            if layout.0.ends_with("sv") {
                let by = turn % new.len();
                [&mut new, &mut expected].into_iter().for_each(|records| records.rotate_left(by));
            }
            let texts = [written(layout, &old), written(layout, &new)];
            let texts = [&*texts[0], &*texts[1]];
            let edits = differences(layout.0, texts).into_iter().filter(|it| it.old.0.get() != "null" && it.new.0.get() != "null");
            let reverted = decided(layout.0, texts, Verdict::Revert, edits.map(|it| it.id).collect());
            prop_assert_eq!(read(&reverted), expected, "{}\n{}", texts[0], texts[1]);
        }
    }

    #[test]
    fn a_repair_restores_the_ids_and_keeps_every_edit(Versions { old, mut new, mut undamaged } in versions(), turn in 0..8_usize) {
        let by = turn % new.len();
        [&mut new, &mut undamaged].into_iter().for_each(|records| records.rotate_left(by));
        for &layout in LAYOUTS.iter().filter(|layout| layout.0 != "a.md") {
            let [old, new] = [&old, &new].map(|records| written(layout, records));
            let repaired = repair_in_process(layout.0.as_bytes(), [old.as_bytes(), new.as_bytes()], None).unwrap();
            prop_assert_eq!(String::from_utf8(repaired).unwrap(), written(layout, &undamaged), "{}\n{}", old, new);
        }
    }

    #[test]
    fn a_decision_leaves_the_lines_that_a_fresh_comparison_finds(
        Versions { old, new, .. } in versions(),
        choices in any::<[(bool, prop::sample::Index); 4]>(),
    ) {
        for &layout in LAYOUTS.iter().chain(PROSE) {
            let mut file = pending::File::new(layout.0, &[&written(layout, &old), &written(layout, &new)]);
            for (accepts, choice) in choices {
                let found = differences(layout.0, file.texts().each_ref().map(String::as_str));
                if found.is_empty() {
                    break;
                }
                file.decide(if accepts { Verdict::Accept } else { Verdict::Revert }, &choice.get(&found).id);
                prop_assert_eq!(file.pending_lines(), file.fresh_lines(), "{:#?}", file.texts());
            }
        }
    }
}

#[test]
fn a_decision_leaves_neighbouring_lines_with_the_turns_that_wrote_them() {
    let versions =
        ["id,n\n1,a\n2,b\n3,c\n4,d\n", "id,n\n1,A\n2,b\n3,c\n4,D\n", "id,n\n1,A\n2,B\n3,c\n4,D\n"];
    let mut file = pending::File::new("a.csv", &versions);
    file.decide(Verdict::Revert, &differences("a.csv", [versions[0], versions[2]])[2].id);
    assert_eq!(file.turns(), [[1], [2]]);
}
