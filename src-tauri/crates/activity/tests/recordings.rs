//! Replays what the engine fed the machine while agents ran. `recordings/README.md` says how to record one.

use std::fs;
use std::time::{Duration, Instant};

use belay_activity::{Input, Tracker};

/// The first line is the configuration. Each other has, between tabs: microseconds since the start, an input, the
/// activity after it, and its effects.
fn replay(recording: &str, name: &str) {
    let (start, mut lines) = (Instant::now(), recording.lines());
    let mut tracker = Tracker::new(serde_json::from_str(lines.next().unwrap()).unwrap(), start);
    for (line, number) in lines.zip(2..) {
        let [time, input, expected] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            panic!("{name}:{number} has too few fields");
        };
        let now = start + Duration::from_micros(time.parse().unwrap());
        let effects = tracker.handle(serde_json::from_str::<Input>(input).unwrap(), now);
        let found = format!("{:?}\t{effects:?}", tracker.status().activity);
        assert_eq!(found, expected, "at {name}:{number}");
    }
}

#[test]
fn recorded_agents_get_the_same_status_and_effects() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recordings")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "tsv")).collect();
    assert!(!files.is_empty());
    for file in files {
        replay(&fs::read_to_string(&file).unwrap(), &file.to_string_lossy());
    }
}
