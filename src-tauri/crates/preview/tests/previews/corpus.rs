//! Public test suites, whose licences keep them out of this repository. docs/development/testing.md says how to run them.

use std::fs;
use std::path::PathBuf;

use belay_protocol::preview::PreviewContent;

use crate::*;

fn suite(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("BELAY_CORPUS").expect("BELAY_CORPUS names the suites' folder"))
        .join(name)
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(suite(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// Prints a suite's score, and gives the cases that failed.
fn score<Case>(name: &str, results: Vec<(Case, bool)>) -> Vec<Case> {
    assert!(!results.is_empty(), "{name} has no cases");
    println!(
        "{name}: {} of {}",
        results.iter().filter(|(_, passed)| *passed).count(),
        results.len()
    );
    results.into_iter().filter(|(_, passed)| !passed).map(|(case, _)| case).collect()
}

/// Both sides are parsed and written again by a stock sanitiser, without what Belay adds or removes on purpose.
fn comparable(html: &str) -> String {
    let mut builder = ammonia::Builder::default();
    builder
        .add_tags(["input"])
        .add_tag_attributes("input", ["checked"])
        .add_tag_attributes("code", ["class"])
        .rm_tag_attributes("img", ["src"])
        .url_schemes(["http", "https", "mailto"].into());
    let html = html.replace("style=\"text-align:", "align=\"").replace("<tbody>\n</tbody>", "");
    let clean = builder.clean(&html).to_string().replace("<tbody></tbody>", "");
    // Line breaks between tags matter only in code.
    let parts = clean.split("<pre>").map(|part| match part.split_once("</pre>") {
        Some((code, rest)) => format!(
            "<pre>{code}</pre>{}",
            rest.replace('\n', " ").replace("> ", ">").replace(" <", "<")
        ),
        None => part.replace('\n', " ").replace("> ", ">").replace(" <", "<"),
    });
    parts.collect::<String>().trim().into()
}

fn markdown_failures(name: &str) -> Vec<u64> {
    let examples: Vec<Value> =
        serde_json::from_slice(&fs::read(suite(name).join("examples.json")).unwrap()).unwrap();
    let results = examples.iter().map(|example| {
        let page = printed("a.md", example["markdown"].as_str().unwrap());
        let [found, expected] =
            [&page, example].map(|side| comparable(side["html"].as_str().unwrap()));
        if found != expected {
            println!(
                "{} {}\n  found    {found:?}\n  expected {expected:?}",
                example["example"], example["markdown"]
            );
        }
        (example["example"].as_u64().unwrap(), found == expected)
    });
    score(name, results.collect())
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn commonmark() {
    // On purpose: an unclosed <style> stays text, and five bare addresses become links, as on GitHub.
    assert_eq!(markdown_failures("commonmark"), [175, 604, 608, 610, 613, 614]);
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn gfm() {
    assert_eq!(markdown_failures("gfm"), [0; 0]);
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn csv_spectrum() {
    // The expected file of location_coordinates is wrong upstream.
    let tables = files("csv-spectrum/csvs", "csv")
        .into_iter()
        .filter(|path| !path.ends_with("location_coordinates.csv"));
    let results = tables.map(|path| {
        let expected =
            suite("csv-spectrum/json").join(path.with_extension("json").file_name().unwrap());
        let expected: Value = serde_json::from_slice(&fs::read(expected).unwrap()).unwrap();
        let table = printed("a.csv", fs::read(&path).unwrap());
        let names =
            || table["header"].as_array().into_iter().flatten().map(|name| name.as_str().unwrap());
        let rows = table["rows"].as_array().unwrap().iter();
        let found: Value = rows
            .map(|row| names().zip(row.as_array().unwrap().clone()).collect::<Value>())
            .collect();
        (path, found == expected && problems(&table).is_empty())
    });
    assert_eq!(score("csv-spectrum", results.collect()), [""; 0].map(PathBuf::from));
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn csv_dialects() {
    let labels = fs::read_to_string(suite("csv-dialects/expected.tsv")).unwrap();
    let results = labels.lines().skip(1).map(|line| {
        let [name, delimiter, _, valid_utf8] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let table = printed(name, fs::read(suite("csv-dialects/files").join(name)).unwrap());
        let delimiter = match delimiter {
            "comma" => ",",
            "semicolon" => ";",
            "tab" => "\t",
            _ => "|",
        };
        let undecodable = table["problems"][0]["code"] == "encoding";
        (name, table["delimiter"] == delimiter && undecodable == (valid_utf8 == "no"))
    });
    assert_eq!(score("csv-dialects", results.collect()), [""; 0]);
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn json_accept() {
    let results = files("json-accept", "json").into_iter().map(|path| {
        let bytes = fs::read(&path).unwrap();
        let preview = preview_with("a.json", &bytes, &limit(1000));
        let PreviewContent::Tree(tree) = preview.content else { return (path, false) };
        let found: Vec<Value> =
            tree.documents.iter().map(|json| serde_json::from_str(json.0.get()).unwrap()).collect();
        (
            path,
            preview.problems.is_empty()
                && found == [serde_json::from_slice::<Value>(&bytes).unwrap()],
        )
    });
    assert_eq!(score("json-accept", results.collect()), [""; 0].map(PathBuf::from));
}

#[test]
#[ignore = "needs BELAY_CORPUS"]
fn yaml() {
    let cases = fs::read_dir(suite("yaml")).unwrap().map(|entry| entry.unwrap().path());
    let results = cases.filter(|path| path.is_dir()).map(|case| {
        let [yaml, json] = ["in.yaml", "in.json"].map(|name| fs::read(case.join(name)).unwrap());
        let documents = serde_json::Deserializer::from_slice(&json).into_iter::<Value>();
        let expected: Value = documents.map(Result::unwrap).collect();
        let read = printed("a.yaml", yaml);
        (case, read["documents"] == expected && problems(&read).is_empty())
    });
    assert_eq!(score("yaml", results.collect()), [""; 0].map(PathBuf::from));
}
