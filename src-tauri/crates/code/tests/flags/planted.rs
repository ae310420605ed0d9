//! Scores the cases in tests/planted.

use std::fs;
use std::path::Path;

use belay_protocol::overview::{Flag, PlaceSide};

use crate::support::{overview, project, wire_name};

/// Whether the case marks the flag's line as one where it belongs.
fn is_marked(case: &str, flag: &Flag) -> bool {
    let Some(file) =
        case.split("\n@@ ").find_map(|it| it.strip_prefix(&format!("{}\n", flag.path)))
    else {
        return false;
    };
    let absent = if flag.side == PlaceSide::Old { ['+', '>'] } else { ['-', '<'] };
    let line = file.lines().filter(|line| !line.starts_with(absent)).nth(flag.line as usize - 1);
    line.is_some_and(|line| line.starts_with(['!', '<', '>']))
}

/// For each file of the set, its name, its number of cases and those that went wrong.
fn score(set: &str) -> Vec<(String, usize, Vec<String>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/planted").join(set);
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    let score = |file: &Path| {
        let code = file.file_stem().unwrap().to_string_lossy().into_owned();
        let text = format!("\n{}", fs::read_to_string(file).unwrap());
        let cases: Vec<&str> = text.split("\n=== ").skip(1).collect();
        let wrong = cases.iter().filter_map(|case| {
            let flags = overview(&project(case)).flags;
            let is_caught =
                flags.iter().any(|it| wire_name(it.code) == code && is_marked(case, it));
            let is_right = if code == "quiet" { flags.is_empty() } else { is_caught };
            let messages: Vec<&String> = flags.iter().map(|it| &it.message).collect();
            (!is_right).then(|| format!("{}: {messages:?}", case.lines().next().unwrap()))
        });
        let wrong: Vec<String> = wrong.collect();
        println!("{set} {code}: {} of {} {wrong:?}", cases.len() - wrong.len(), cases.len());
        (code, cases.len(), wrong)
    };
    files.iter().map(|file| score(file)).collect()
}

#[test]
fn every_case_that_the_rules_were_tuned_on_is_right() {
    let mut scores = score("tuning");
    assert_eq!(scores.len(), 11);
    scores.retain(|(_, _, wrong)| !wrong.is_empty());
    assert!(scores.is_empty(), "{scores:#?}");
}

#[test]
fn each_flag_catches_nine_in_ten_held_out_cases() {
    let mut scores = [score("held-out"), score("blind")].concat();
    assert_eq!(scores.len(), 20);
    scores.retain(|(_, cases, wrong)| wrong.len() * 10 > *cases);
    assert!(scores.is_empty(), "{scores:#?}");
}
