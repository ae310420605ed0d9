//! The fuzzer's seeds, and what it has found.

#[path = "../../../../../tests/fuzz/exercise.rs"]
mod exercise;

#[test]
fn kept_cases_pass() {
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fuzz/cases");
    for format in cases.read_dir().unwrap().map(Result::unwrap) {
        for case in format.path().read_dir().unwrap().map(|case| case.unwrap().path()) {
            println!("{}", case.display());
            exercise::exercise(format.file_name().to_str().unwrap(), &std::fs::read(case).unwrap());
        }
    }
}
