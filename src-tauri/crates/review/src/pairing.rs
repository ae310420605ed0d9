//! Detects renames: which added files are deleted ones. As for git, half of their lines must be the same.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::moves::{best_disjoint_pairs, common_folders};
use crate::{ContentId, Entry, File, RelPath, Texts};

/// How much text one search reads, since a turn waits for it. Past this, only files that kept their name are compared.
const MAX_COMPARED_BYTES: u64 = 64 << 20;
/// A line that more files than this have, such as a licence's, suggests none of them.
const MAX_FILES_PER_LINE: usize = 16;
/// Only this many deleted files, those with the most telling lines in common, are compared with an added one in full.
/// That keeps the search linear.
const MAX_CANDIDATES: usize = 4;

pub(crate) type PathEntry<'a> = (&'a RelPath, &'a Entry);

/// What two entries have in common if nothing but their name and permissions differ.
#[derive(PartialEq, Eq, Hash)]
enum Sameness<'a> {
    Bytes(ContentId),
    Entry(&'a Entry),
}

fn sameness(entry: &Entry) -> Option<Sameness<'_>> {
    match entry {
        Entry::File(file) => (file.size > 0).then_some(Sameness::Bytes(file.content)),
        Entry::Link(_) | Entry::Uncaptured(_) => Some(Sameness::Entry(entry)),
        Entry::Absent | Entry::Folder { .. } => None,
    }
}

/// Apart from their permissions, if they are files.
pub(crate) fn are_same(one: &Entry, other: &Entry) -> bool {
    one == other || one.content().is_some_and(|content| Some(content) == other.content())
}

/// From each old name to its new one, among the pairs that `may_pair`. Both lists are sorted by path.
pub(crate) fn match_renames(
    deleted: &[PathEntry],
    added: &[PathEntry],
    may_pair: impl Fn(&RelPath, &RelPath) -> bool,
    texts: &Texts,
) -> BTreeMap<RelPath, RelPath> {
    let mut pairs = BTreeMap::new();
    if deleted.is_empty() || added.is_empty() {
        return pairs;
    }
    let mut added = added.to_vec();
    // Those that kept their name pair up first, and in order, as they do when their folder moves.
    for by_name in [true, false] {
        let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
        for &(path, entry) in deleted.iter().filter(|(path, _)| !pairs.contains_key(*path)) {
            if let Some(same) = sameness(entry) {
                waiting.entry((same, by_name.then(|| path.name()))).or_default().push_back(path);
            }
        }
        added.retain(|&(to, entry)| {
            let from = sameness(entry).and_then(|same| {
                let alike = waiting.get_mut(&(same, by_name.then(|| to.name())))?;
                alike.remove(alike.iter().position(|from| may_pair(from, to))?)
            });
            from.map(|from| pairs.insert(from.clone(), to.clone())).is_none()
        });
    }
    let deleted = readable(deleted.iter().filter(|(path, _)| !pairs.contains_key(*path)));
    let added = readable(added.iter());
    let mut taken = vec![false; added.len()];
    for (old, new) in similar(&deleted, &added, may_pair, texts) {
        if !pairs.contains_key(deleted[old].0) && !std::mem::replace(&mut taken[new], true) {
            pairs.insert(deleted[old].0.clone(), added[new].0.clone());
        }
    }
    pairs
}

type Text<'a> = (&'a RelPath, &'a File);

fn readable<'a>(ends: impl Iterator<Item = &'a PathEntry<'a>>) -> Vec<Text<'a>> {
    let texts = ends.filter_map(|(path, entry)| Some((*path, entry.text()?)));
    texts.filter(|(path, file)| file.size > 0 && path.git_folder().is_none()).collect()
}

pub(crate) fn line_count(file: &File) -> usize {
    file.text.map_or(0, |shape| shape.lines as usize)
}

/// The indexes of the pairs that have half their lines in common, the most alike first.
fn similar(
    deleted: &[Text],
    added: &[Text],
    may_pair: impl Fn(&RelPath, &RelPath) -> bool,
    texts: &Texts,
) -> Vec<(usize, usize)> {
    let fitting = |own: &[Text], others: &[Text]| -> Vec<bool> {
        let mut counts: Vec<_> = others.iter().map(|(_, file)| line_count(file)).collect();
        counts.sort_unstable();
        let fits = |count: usize| {
            let least = counts.partition_point(|other| other * 2 < count);
            counts.get(least).is_some_and(|&other| other <= count * 2)
        };
        own.iter().map(|(_, file)| fits(line_count(file))).collect()
    };
    let (mut old_fits, mut new_fits) = (fitting(deleted, added), fitting(added, deleted));
    let mut old_names = HashMap::<_, Vec<_>>::new();
    for (index, (path, _)) in deleted.iter().enumerate() {
        old_names.entry(path.name()).or_default().push(index);
    }
    let new_names: HashSet<_> = added.iter().map(|(path, _)| path.name()).collect();
    let wanted = deleted.iter().zip(&old_fits).chain(added.iter().zip(&new_fits));
    if wanted.map(|((_, file), &fits)| file.size * u64::from(fits)).sum::<u64>()
        > MAX_COMPARED_BYTES
    {
        for ((path, _), fits) in deleted.iter().zip(&mut old_fits) {
            *fits &= new_names.contains(path.name());
        }
        for ((path, _), fits) in added.iter().zip(&mut new_fits) {
            *fits &= old_names.contains_key(path.name());
        }
    }

    let old_lines: Vec<_> = (deleted.iter().zip(old_fits))
        .map(|((_, file), fits)| if fits { line_hashes(file, texts) } else { Vec::new() })
        .collect();
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    for (index, lines) in old_lines.iter().enumerate() {
        lines.chunk_by(u64::eq).for_each(|same| holders.entry(same[0]).or_default().push(index));
    }
    let mut scored = Vec::new();
    for (new, (to, file)) in added.iter().enumerate().filter(|(new, _)| new_fits[*new]) {
        let (lines, mut hits) = (line_hashes(file, texts), BTreeMap::<usize, usize>::new());
        let telling = lines.chunk_by(u64::eq).filter_map(|same| holders.get(&same[0]));
        for &old in telling.filter(|all| all.len() <= MAX_FILES_PER_LINE).flatten() {
            *hits.entry(old).or_default() += 1;
        }
        let mut candidates: Vec<_> =
            hits.keys().copied().filter(|&old| may_pair(deleted[old].0, to)).collect();
        candidates.sort_by_key(|old| std::cmp::Reverse(hits[old]));
        candidates.truncate(MAX_CANDIDATES);
        let namesakes = old_names.get(to.name()).into_iter().flatten().copied();
        let nearest = namesakes.max_by_key(|&old| common_folders(deleted[old].0, to).count());
        candidates.extend(nearest.filter(|&old| may_pair(deleted[old].0, to)));
        for old in candidates {
            let most = line_count(deleted[old].1).max(line_count(file));
            let common = common_count(&old_lines[old], &lines);
            if common * 2 >= most {
                let keeps_name = deleted[old].0.name() == to.name();
                scored.push((std::cmp::Reverse((keeps_name, common * 1000 / most)), old, new));
            }
        }
    }
    scored.sort_unstable();
    scored.into_iter().map(|(_, old, new)| (old, new)).collect()
}

/// Sorted. A text that has expired, or is changing under the live view, is like no other.
fn line_hashes(file: &File, texts: &Texts) -> Vec<u64> {
    let Ok(text) = texts.lines(file) else { return Vec::new() };
    let hash = |line: &[u8]| BuildHasherDefault::<DefaultHasher>::new().hash_one(line);
    let mut hashes: Vec<_> = text.each(&text.all()).map(hash).collect();
    hashes.sort_unstable();
    hashes
}

/// Whether two entries are still alike enough to be one file under two names.
pub(crate) fn are_similar(one: &Entry, other: &Entry, texts: &Texts) -> bool {
    match (one.text(), other.text()) {
        _ if are_same(one, other) => sameness(one).is_some(),
        (Some(one), Some(other)) => {
            let common = common_count(&line_hashes(one, texts), &line_hashes(other, texts));
            common * 2 >= line_count(one).max(line_count(other))
        }
        _ => false,
    }
}

fn common_count(one: &[u64], other: &[u64]) -> usize {
    let mut rest = other.iter().peekable();
    let is_common = |line: &&u64| {
        while rest.next_if(|next| next < line).is_some() {}
        rest.next_if_eq(line).is_some()
    };
    one.iter().filter(is_common).count()
}

/// The folders, from and to, of whose files at least half went to the same places in the other. `leaves` counts the
/// files that a folder had, if it is gone.
pub(crate) fn folder_pairs<'a>(
    pairs: impl Iterator<Item = (&'a RelPath, &'a RelPath)>,
    leaves: impl Fn(&RelPath) -> Option<usize>,
) -> Vec<(RelPath, RelPath)> {
    let mut votes: BTreeMap<_, usize> = BTreeMap::new();
    for folders in pairs.flat_map(|(from, to)| common_folders(from, to)) {
        *votes.entry(folders).or_default() += 1;
    }
    votes.retain(|(from, to), votes| {
        let is_apart = !from.is_within(to) && !to.is_within(from) && from.git_folder().is_none();
        is_apart && leaves(from).is_some_and(|leaves| *votes * 2 >= leaves)
    });
    best_disjoint_pairs(votes)
}
