//! One token is changed in a line that was folded. It must then be left to read.

use std::collections::BTreeMap;
use std::path::Path;

use belay_code::ChangedFile;
use belay_protocol::overview::GroupKind;

use crate::published;
use crate::support::{LineId, Seen, changed, line_ids, lines, see};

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

/// A folded line of a change, and the old text that it came from.
struct Target {
    change: usize,
    line: LineId,
    origin: String,
}

/// By extension and kind of group.
fn targets(changes: &[Seen]) -> BTreeMap<(String, GroupKind), Vec<Target>> {
    let mut targets: BTreeMap<_, Vec<Target>> = BTreeMap::new();
    for (change, seen) in changes.iter().enumerate() {
        for group in seen.overview.groups.iter().filter(|it| it.kind != GroupKind::Generated) {
            for pair in &group.pairs {
                let (old, new) = (seen.text(&pair.old), seen.text(&pair.new));
                for (at, (line, text)) in line_ids(&pair.new).zip(new.lines()).enumerate() {
                    let is_paired = group.kind != GroupKind::Formatting;
                    let origin = old.lines().nth(at).filter(|_| is_paired).unwrap_or(&old).into();
                    let key = (line.0.rsplit('.').next().unwrap().into(), group.kind);
                    if text.bytes().any(|byte| is_word(&byte)) {
                        targets.entry(key).or_default().push(Target { change, line, origin });
                    }
                }
            }
        }
    }
    targets
}

/// Takes each language's kinds of group in turn.
fn plant(changes: Vec<Vec<ChangedFile>>, count: u64) {
    let changes: Vec<Seen> = changes.into_iter().map(see).collect();
    let targets = targets(&changes);
    let (mut hidden, mut at_twins) = (Vec::new(), 0);
    for (seed, targets) in (0..count).zip(targets.values().cycle()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (target, files, text) = loop {
            let target = &targets[random.usize(..targets.len())];
            if let Some((files, text)) =
                with_plant(&changes[target.change].files, target, &mut random)
            {
                break (target, files, text);
            }
        };
        let seen = see(files);
        if seen.overview.read.iter().flat_map(line_ids).any(|line| line == target.line) {
            continue;
        }
        // If the plant makes a line the same as another, either of them may be the one that shows as added.
        let twin = format!("+{}", text.trim());
        if seen.read().contains(&twin) && !changes[target.change].read().contains(&twin) {
            at_twins += 1;
        } else {
            hidden.push(format!("seed {seed}: {:?} {text}", target.line));
        }
    }
    println!("{count} plants in {:?}", targets.keys());
    println!("{} hidden, {at_twins} shown at a line with the same text", hidden.len());
    assert!(hidden.is_empty(), "{hidden:#?}");
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Absent if the token is layout, or the plant only puts back what was there before.
fn with_plant(
    files: &[ChangedFile],
    target: &Target,
    random: &mut fastrand::Rng,
) -> Option<(Vec<ChangedFile>, String)> {
    let (name, _, number) = &target.line;
    let index = files.iter().position(|file| path(file) == *name)?;
    let mut text = lines(&files[index].new);
    let before = text[*number as usize - 1];
    let same_token = |a: &u8, b: &u8| is_word(a) && is_word(b);
    let mut tokens: Vec<&[u8]> = before.chunk_by(same_token).collect();
    let at = random.usize(..tokens.len());
    let words = files[index].new.chunk_by(same_token).filter(|it| is_word(&it[0]));
    let word = random.choice(words.collect::<Vec<_>>())?;
    let negated = [b"!", tokens[at]].concat();
    let choices: [&[u8]; 4] = match tokens[at].first()? {
        first if is_word(first) => [word, b"planted", b"", &negated],
        first if b"+-*/<>=!&.%^?:[]".contains(first) => [b"+", b"<", b"", &negated],
        b',' if tokens[at..].iter().any(|token| is_word(&token[0])) => [b"+", b"<", b"", b"."],
        _ => return None,
    };
    tokens[at] = choices[random.usize(..4)];
    let line = tokens.concat();
    let mut known = target.origin.lines().map(str::as_bytes).chain([before, b""]);
    if known.any(|other| other.trim_ascii() == line.trim_ascii()) {
        return None;
    }
    text[*number as usize - 1] = &line;
    let mut planted = files.to_vec();
    planted[index] = changed(name, &files[index].old, text.concat());
    Some((planted, String::from_utf8_lossy(&line).into()))
}
