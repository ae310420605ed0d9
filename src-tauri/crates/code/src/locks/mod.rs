//! Lock files, read as packages that were added, removed and changed.

mod explain;
mod go;
mod indented;
mod npm;
mod sources;
mod toml;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use belay_protocol::OsText;
use belay_protocol::overview::{Flag, PackageChange};

pub(crate) use explain::normal_name;

use crate::file::{File, Version};
use crate::partition::{Fold, Pair};
use crate::words::BOM;

/// Those of large monorepos reach a few megabytes.
const MAX_LOCK_BYTES: usize = 16 << 20;

/// Gives nothing for text that does not parse.
type Reader = fn(&Text) -> Option<Vec<Entry>>;

const READERS: &[(&str, Reader)] = &[
    ("Cargo.lock", toml::read),
    ("uv.lock", toml::read),
    ("poetry.lock", toml::read),
    ("package-lock.json", npm::read),
    ("npm-shrinkwrap.json", npm::read),
    ("pnpm-lock.yaml", indented::read_pnpm),
    ("yarn.lock", indented::read_yarn),
    ("go.sum", go::read),
    ("go.work.sum", go::read),
];

pub(crate) struct LockChange {
    pub packages: Vec<PackageChange>,
    pub flags: Vec<Flag>,
    /// The edits that the packages explain.
    pub fold: Fold,
}

/// Lines about one version of a package, which may have several entries.
#[derive(Default)]
struct Entry {
    name: String,
    version: String,
    /// The name that it is installed under, if that is another.
    alias: Option<String>,
    lines: Range<u32>,
    origins: Vec<Origin>,
}

#[derive(PartialEq)]
struct Origin {
    kind: OriginKind,
    /// Empty, unless it is about one of several files of the package.
    file: String,
    value: String,
}

#[derive(Clone, Copy, PartialEq)]
enum OriginKind {
    Address,
    Hash,
}

/// One version of a lock file, without its byte order mark.
struct Text<'a> {
    text: &'a str,
    version: &'a Version<'a>,
}

/// Entries by name and version.
type Packages<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Entry>>;

pub(crate) fn is_lock_file(path: &OsText) -> bool {
    reader(path).is_some()
}

pub(crate) fn compare(index: usize, file: &File) -> Option<LockChange> {
    let reader = reader(file.path())?;
    let (old_entries, new_entries) = (read(reader, &file.old)?, read(reader, &file.new)?);
    let (old, new) = (by_package(&old_entries), by_package(&new_entries));
    let packages = changes(file, &old, &new);
    let (flags, suspect) = sources::changed(file, &old, &new);
    let edits =
        if packages.is_empty() { Vec::new() } else { explain::edits(file, &old, &new, &suspect) };
    let pairs = edits.iter().map(|edit| Pair::within(index, &edit.old, &edit.new)).collect();
    Some(LockChange { fold: Fold::generated(title(file, &packages), pairs), packages, flags })
}

fn reader(path: &OsText) -> Option<Reader> {
    let name = path.as_path().file_name()?;
    READERS.iter().find(|(known, _)| name == *known).map(|(_, reader)| *reader)
}

fn read(reader: Reader, version: &Version) -> Option<Vec<Entry>> {
    if version.bytes.len() > MAX_LOCK_BYTES {
        return None;
    }
    let text = str::from_utf8(version.bytes).ok()?.trim_start_matches(BOM);
    if text.trim().is_empty() { Some(Vec::new()) } else { reader(&Text { text, version }) }
}

fn by_package(entries: &[Entry]) -> Packages<'_> {
    let mut packages = Packages::new();
    for entry in entries {
        packages.entry((&entry.name, &entry.version)).or_default().push(entry);
    }
    packages
}

/// Where several versions of a name came and went, the highest are paired.
fn changes(file: &File, old: &Packages, new: &Packages) -> Vec<PackageChange> {
    let mut versions: BTreeMap<&str, [Vec<&str>; 2]> = BTreeMap::new();
    for (side, (here, there)) in [(old, new), (new, old)].into_iter().enumerate() {
        for (name, version) in here.keys().filter(|key| !there.contains_key(key)) {
            versions.entry(name).or_default()[side].push(version);
        }
    }
    let mut changes = Vec::new();
    for (name, mut sides) in versions {
        sides.iter_mut().for_each(|side| side.sort_by(|one, other| compare_versions(one, other)));
        while sides.iter().any(|side| !side.is_empty()) {
            let [old, new] = sides.each_mut().map(|side| side.pop().map(String::from));
            changes.push(PackageChange { path: file.path().clone(), name: name.into(), old, new });
        }
    }
    changes
}

/// By their numbers, with a prerelease such as `2.0.0-rc1` or `2.0rc1` before its release.
fn compare_versions(one: &str, other: &str) -> Ordering {
    fn key(version: &str) -> (Vec<u64>, bool, Vec<u64>) {
        let version = version.trim_start_matches('v');
        let end = version.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(version.len());
        let (release, rest) = version.split_at(end);
        let numbers = |text: &str| -> Vec<u64> {
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
        };
        let is_released = rest.is_empty() || rest.starts_with('+') || rest.starts_with("post");
        (numbers(release), is_released, numbers(rest))
    }
    key(one).cmp(&key(other)).then(one.cmp(other))
}

fn title(file: &File, packages: &[PackageChange]) -> String {
    let verb = |package: &PackageChange| match (&package.old, &package.new) {
        (None, _) => "added",
        (_, None) => "removed",
        (Some(old), Some(new)) if compare_versions(old, new).is_lt() => "upgraded",
        _ => "downgraded",
    };
    let counts = ["added", "upgraded", "downgraded", "removed"].into_iter().filter_map(|wanted| {
        let count = packages.iter().filter(|package| verb(package) == wanted).count();
        (count > 0).then(|| format!("{count} {wanted}"))
    });
    format!("{}: {}", file.path(), counts.collect::<Vec<_>>().join(", "))
}

type PackageSet<'a> = BTreeSet<(&'a str, &'a str)>;

impl Text<'_> {
    /// The lines that hold these bytes of the text.
    fn lines(&self, bytes: Range<usize>) -> Range<u32> {
        let skipped = self.version.bytes.len() - self.text.len();
        let line = |at: usize| self.version.line_at(at + skipped);
        line(bytes.start)..line(bytes.end.saturating_sub(1).max(bytes.start)) + 1
    }
}

impl Entry {
    fn new(name: &str, version: &str, lines: Range<u32>) -> Self {
        Self { name: name.into(), version: version.into(), lines, ..Self::default() }
    }

    fn add(&mut self, kind: OriginKind, file: &str, value: Option<&str>) {
        self.origins.extend(value.map(|value| Origin {
            kind,
            file: file.into(),
            value: value.into(),
        }));
    }

    /// Takes the real name from `npm:name@version`, and gives the version.
    fn resolve_alias<'a>(&mut self, target: &'a str) -> Option<&'a str> {
        let (name, version) = split_name(target.strip_prefix("npm:")?)?;
        self.alias = Some(std::mem::replace(&mut self.name, name.into()));
        Some(version)
    }
}

/// `name@rest`, where the name may start with `@`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let at = text.get(1..)?.find('@')? + 1;
    Some((&text[..at], &text[at + 1..]))
}
