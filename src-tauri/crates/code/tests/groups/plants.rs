//! One token is changed in a line that was folded. It must then be left to read.

use std::collections::BTreeMap;
use std::path::Path;

use belay_code::ChangedFile;
use belay_protocol::overview::PlaceSide;

use crate::published;
use crate::support::{LineId, changed, line_ids, lines, see};

/// Larger files only make each plant slower.
const MAX_BYTES: usize = 10_000;

#[test]
fn a_plant_in_a_sample_is_left_to_read() {
    let mut changes = Vec::new();
    for (name, old) in
        published::read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/groups/samples"))
    {
        let (name, old) = (name.trim_end_matches(".txt"), String::from_utf8(old).unwrap());
        let elsewhere = format!("moved-{name}");
        let renamed = old.replace("total", "gross");
        let formatted = old.replace("    ", "  ").replace(", ", ",\n        ");
        changes.push(vec![changed(name, &old, ""), changed(&elsewhere, "", &old)]);
        changes.push(vec![changed(name, &old, ""), changed(&elsewhere, "", &renamed)]);
        for new in [renamed, formatted] {
            assert_eq!(see(vec![changed(name, &old, &new)]).read(), [""; 0], "{name}");
            changes.push(vec![changed(name, &old, new)]);
        }
    }
    plant(changes, 330);
}

#[test]
#[ignore = "needs the packages that `make overview` downloads"]
fn a_plant_in_a_published_package_is_left_to_read() {
    let mut changes = Vec::new();
    for change in published::changes().into_iter().filter(|change| change.kind != "release") {
        let mut families: BTreeMap<String, Vec<ChangedFile>> = BTreeMap::new();
        for file in change.files {
            let name = path(&file);
            let stem = name.split_once(".part").or(name.rsplit_once('.')).unwrap().0;
            families.entry(stem.into()).or_default().push(file);
        }
        let is_small =
            |files: &Vec<ChangedFile>| files.iter().all(|file| file.old.len() < MAX_BYTES);
        changes.extend(families.into_values().filter(is_small));
    }
    plant(changes, std::env::var("PLANTS").map_or(10_000, |count| count.parse().unwrap()));
}

fn path(file: &ChangedFile) -> String {
    file.new_path.as_ref().or(file.old_path.as_ref()).unwrap().to_string()
}

/// Takes the languages in turn.
fn plant(changes: Vec<Vec<ChangedFile>>, count: u64) {
    let mut by_language: BTreeMap<String, Vec<(Vec<ChangedFile>, Vec<LineId>)>> = BTreeMap::new();
    for seen in changes.into_iter().map(see) {
        let places = seen.overview.groups.iter().flat_map(|group| &group.places);
        let folded: Vec<LineId> =
            places.filter(|place| place.side == PlaceSide::New).flat_map(line_ids).collect();
        if let Some((name, ..)) = folded.first() {
            by_language
                .entry(name.rsplit('.').next().unwrap().into())
                .or_default()
                .push((seen.files, folded));
        }
    }
    let mut hidden = Vec::new();
    for (seed, changes) in (0..count).zip(by_language.values().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (files, planted, line) = loop {
            let (files, folded) = &changes[random.usize(..changes.len())];
            let planted = &folded[random.usize(..folded.len())];
            if let Some((files, line)) = with_plant(files, planted, &mut random) {
                break (files, planted, line);
            }
        };
        if !see(files).overview.read.iter().flat_map(line_ids).any(|line| line == *planted) {
            hidden.push(format!("seed {seed}: {planted:?} {line}"));
        }
    }
    println!("{count} plants in {:?}, {} hidden", by_language.keys(), hidden.len());
    assert!(hidden.is_empty(), "{hidden:#?}");
}

/// Absent if the line has no token, or becomes one that the old version has, which need not be a change at all.
fn with_plant(
    files: &[ChangedFile],
    at: &LineId,
    random: &mut fastrand::Rng,
) -> Option<(Vec<ChangedFile>, String)> {
    let index = files.iter().position(|file| path(file) == at.0)?;
    let mut text = lines(&files[index].new);
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let is_operator = |byte: &u8| b"+-*/<>=!&.".contains(byte);
    let same_token = |a: &u8, b: &u8| is_word(a) && is_word(b);
    let mut tokens: Vec<&[u8]> = text[at.2 as usize - 1].chunk_by(same_token).collect();
    let target = random.usize(..tokens.len());
    let word = random.choice(
        files[index].new.chunk_by(same_token).filter(|it| is_word(&it[0])).collect::<Vec<_>>(),
    )?;
    let negated = [b"!", tokens[target]].concat();
    let choices: [&[u8]; 4] = match tokens[target].first()? {
        first if is_word(first) => [word, b"planted", b"", &negated],
        first if is_operator(first) => [b"+", b"<", b"", &negated],
        _ => return None,
    };
    tokens[target] = choices[random.usize(..4)];
    let line = tokens.concat();
    let mut known =
        files.iter().flat_map(|file| [&file.old, &file.new]).flat_map(|bytes| lines(bytes));
    if line.trim_ascii().is_empty() || known.any(|other| other.trim_ascii() == line.trim_ascii()) {
        return None;
    }
    text[at.2 as usize - 1] = &line;
    let mut planted = files.to_vec();
    planted[index] = changed(&at.0, &files[index].old, text.concat());
    Some((planted, String::from_utf8_lossy(&line).into()))
}
