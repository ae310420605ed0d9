//! What must hold of every overview, checked without the crate's own code.

use std::collections::BTreeSet;

use belay_protocol::overview::{Group, GroupKind, PlaceSide};

use crate::support::{LineId, Seen, changed, line_ids, see};

pub fn check(seen: &Seen) {
    let mut expected: Vec<LineId> = Vec::new();
    for file in &seen.files {
        for edit in &file.edits {
            let sides = [
                (&file.old_path, PlaceSide::Old, &edit.old),
                (&file.new_path, PlaceSide::New, &edit.new),
            ];
            for (path, side, lines) in sides {
                expected.extend(
                    lines.clone().map(|line| (path.as_ref().unwrap().to_string(), side, line + 1)),
                );
            }
        }
    }
    let overview = &seen.overview;
    let read: Vec<LineId> = overview.read.iter().flat_map(line_ids).collect();
    let folded = overview.groups.iter().flat_map(|group| &group.places).flat_map(line_ids);
    let mut found: Vec<LineId> = folded.chain(read.iter().cloned()).collect();
    expected.sort();
    found.sort();
    assert!(found == expected, "the places are not a partition of the changed lines");
    assert_eq!(
        (overview.lines.changed as usize, overview.lines.to_read as usize),
        (expected.len(), read.len())
    );

    let mut read: BTreeSet<LineId> = read.into_iter().collect();
    for line in overview
        .edits_in_moves
        .iter()
        .flat_map(|pair| line_ids(&pair.old).chain(line_ids(&pair.new)))
    {
        assert!(read.remove(&line), "{line:?} is an edit in a move twice, or is not left to read");
    }
    overview.groups.iter().for_each(|group| check_rule(seen, group));
}

fn check_rule(seen: &Seen, group: &Group) {
    match group.kind {
        GroupKind::Moved | GroupKind::Repeated => {
            for pair in &group.pairs {
                let (old, new) = (seen.text(&pair.old), seen.text(&pair.new));
                assert_eq!(old.lines().count(), new.lines().count());
                for (old, new) in old.lines().zip(new.lines()) {
                    assert!(
                        can_become(old.trim_start(), new.trim_start(), group),
                        "{old} is not {new}"
                    );
                }
            }
        }
        GroupKind::Formatting => {
            // All that a formatter may touch, with the `u` or `br` before a Python string.
            let is_layout = |c: char| c.is_whitespace() || "(){},;'\"\\|u".contains(c);
            let content = |text: &str| {
                text.to_lowercase().replace('\'', "\"").replace("br\"", "rb").replace(is_layout, "")
            };
            for file in &seen.files {
                let new = String::from_utf8_lossy(&file.new);
                let is_same = content(&seen.reverted_file(file, group.kind)) == content(&new);
                assert!(is_same, "formatting changed the content of {:?}", file.new_path);
            }
        }
        GroupKind::Generated => {}
    }
}

fn can_become(old: &str, new: &str, group: &Group) -> bool {
    let mut ways = vec![(old, new)];
    while let Some((old, new)) = ways.pop() {
        if old == new {
            return true;
        }
        let same = old
            .chars()
            .next()
            .and_then(|first| old.strip_prefix(first).zip(new.strip_prefix(first)));
        let replaced = group
            .replacements
            .iter()
            .filter_map(|it| old.strip_prefix(&it.old).zip(new.strip_prefix(&it.new)));
        ways.extend(same.into_iter().chain(replaced));
    }
    false
}

#[test]
fn it_holds_for_lines_shuffled_at_random() {
    let pool = [
        "def first_function(argument):\n",
        "def other_function(argument):\n",
        "    total = compute(argument, 1)\n",
        "    gross = compute(argument, 1)\n",
        "    total = compute( argument,1 )\n",
        "    if total:\n",
        "        return total + 1\n",
        "    return gross\n",
        "\n",
        "\n",
        "# a remark that is long enough\n",
        "import something_long_enough\n",
        "}\n",
        "x = (\n",
        ")\n",
        "'''\n",
        "y = 1\r\n",
        "z = 'é'",
    ];
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let choices = &pool[..random.usize(8..=pool.len())];
        let old: Vec<&str> =
            (0..random.usize(..60)).map(|_| choices[random.usize(..choices.len())]).collect();
        let mut new = old.clone();
        for _ in 0..random.usize(..5) {
            let (start, by) = (random.usize(..=new.len()), random.usize(..9));
            let rest = &mut new[start..];
            rest.rotate_left(by.min(rest.len()));
            new.insert(start, choices[random.usize(..choices.len())]);
        }
        let ((old_a, old_b), (new_a, new_b)) =
            (old.split_at(random.usize(..=old.len())), new.split_at(random.usize(..=new.len())));
        let name = if random.bool() { "gross" } else { "total" };
        let new_a = new_a.concat().replace("total", name);
        see(vec![
            changed("a.py", old_a.concat(), new_a),
            changed("b.txt", old_b.concat(), new_b.concat()),
        ]);
    }
}
