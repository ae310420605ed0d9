//! What an operation did on the disk, in the units that a reader thinks in: a rename is one, and so is a repository.

use std::collections::{BTreeMap, HashMap};

use belay_review::{Entry, RelPath, Transition, disk_renames};

pub enum RevertedItem<'a> {
    /// A folder's names end in `/`.
    Name { from: String, to: String },
    File {
        path: String,
        /// Its path, and the one that it had before the operation.
        names: [RelPath; 2],
        was: &'a Entry,
        is: &'a Entry,
    },
    /// Some of git's own files, in a `.git` that stays.
    Repository(String),
}

/// `transitions` are sorted by path, and each changes the disk. Renames come first.
pub fn reverted_lines(transitions: &[Transition]) -> Vec<RevertedItem<'_>> {
    let mut sides: BTreeMap<_, _> =
        transitions.iter().map(|it| (it.path.clone(), (&it.before.disk, &it.after.disk))).collect();
    let (mut items, mut old_names) = (Vec::new(), HashMap::new());
    for (from, to) in disk_renames(transitions).into_iter().chain(renamed_files(transitions)) {
        let (Some(&(was, Entry::Absent)), Some((Entry::Absent, _))) =
            (sides.get(&from), sides.get(&to))
        else {
            continue;
        };
        items.push(RevertedItem::Name { from: label(&from, was), to: label(&to, was) });
        let inside: Vec<_> = from.below(&sides).map(|(path, _)| path.clone()).collect();
        for path in inside.iter().chain([&from]) {
            if let Some((was, _)) = sides.remove(path) {
                old_names.insert(path.moved(&from, &to), path.clone());
                sides.entry(path.moved(&from, &to)).or_insert((was, &Entry::Absent)).0 = was;
            }
        }
    }

    let mut named_repository = None;
    for (path, &(was, is)) in sides.iter().filter(|(_, (was, is))| was != is) {
        let repository = path.ancestors().filter(|folder| folder.name() == b".git").last();
        if let Some(repository) = repository {
            let part = path.parts().nth(repository.parts().count());
            let is_reviewed = matches!(part, Some(b"hooks" | b"config"));
            if sides.get(&repository).is_some_and(|(was, is)| was.exists() != is.exists()) {
                continue;
            } else if !is_reviewed {
                if named_repository.replace(repository.clone()).as_ref() != Some(&repository) {
                    items.push(RevertedItem::Repository(format!("{repository}/")));
                }
                continue;
            }
        }
        // The files in a folder account for its coming or going.
        let is_mere_folder = was.exists() != is.exists() && (was.is_folder() || is.is_folder());
        if !is_mere_folder || path.name() == b".git" {
            let names = [path, old_names.get(path).unwrap_or(path)].map(RelPath::clone);
            let path = label(path, if is.exists() { is } else { was });
            items.push(RevertedItem::File { path, names, was, is });
        }
    }
    items
}

/// From and to: the renames that were under review, and the files that went whole to another name.
fn renamed_files(transitions: &[Transition]) -> Vec<(RelPath, RelPath)> {
    let added = transitions.iter().filter(|it| !it.before.disk.exists());
    let arrivals: HashMap<_, _> = added.filter_map(|it| Some((it.arrival()?, &it.path))).collect();
    let renamed = |it: &Transition| {
        let whole = || arrivals.get(&it.before.disk.file().filter(|file| file.size > 0)?.content);
        let to =
            it.before.renamed.as_ref().map(|renamed| &renamed.from).or_else(|| whole().copied())?;
        Some((it.path.clone(), to.clone()))
    };
    transitions.iter().filter_map(renamed).collect()
}

fn label(path: &RelPath, entry: &Entry) -> String {
    String::from_utf8_lossy(&path.label(entry.is_folder())).into()
}
