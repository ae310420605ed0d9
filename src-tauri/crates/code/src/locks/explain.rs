//! Which edits of a lock file follow from the packages that changed. The others are left to read.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::sources::is_usual_tarball;
use super::{Entry, OriginKind, PackageSet, Packages};
use crate::file::{Edit, File, Version};
use crate::pattern::Pattern;
use crate::words::indentation;

/// Brackets, the headings of lists, and what a tool derives from the manifest or says of itself.
static STRUCTURE: Pattern = Pattern::new(concat!(
    r#"\A([\[\]{},\s]*|\[\[?(package|metadata)[\w.-]*\]\]?|"?(\w*[dD]ependencies|requires|packages|snapshots"#,
    r#"|importers|specifiers)"?\s*(:|=|: \{|= \[))\z|\Acontent-hash = "\w+"\z|\A#"#,
));
/// An address up to its path.
static HOST: Pattern =
    Pattern::new(r#"[a-z][a-z0-9+]*://[^/\s"']*|\b(github|gitlab|bitbucket|file):"#);

struct Side<'a> {
    version: &'a Version<'a>,
    /// For each line.
    owners: Vec<Option<&'a Entry>>,
    /// Each line of an entry, with the name and version of its package.
    texts: FxHashSet<(&'a str, &'a str, &'a [u8])>,
    packages: &'a Packages<'a>,
}

pub(super) fn edits<'a>(
    file: &'a File,
    old: &Packages,
    new: &Packages,
    suspect: &PackageSet,
) -> Vec<&'a Edit> {
    let (Some(old), Some(new)) = (Side::new(&file.old, old), Side::new(&file.new, new)) else {
        return Vec::new();
    };
    let changed = old.only_here(&new).chain(new.only_here(&old));
    let names = changed.flat_map(|entry| entry.alias.iter().chain([&entry.name]));
    let names: FxHashSet<Vec<u8>> = names.map(|name| normal_name(name.as_bytes())).collect();
    let hosts: FxHashSet<&[u8]> = HOST.find_iter(file.old.bytes).map(|it| it.as_bytes()).collect();

    let explains = |side: &Side, other: &Side, line: u32| {
        let text = trimmed(side.version.line(line));
        let is_about_a_change = || STRUCTURE.is_in(text) || side.mentions(line, &names);
        let Some(entry) = side.owners[line as usize] else {
            // A whole file that comes or goes brings its heading along.
            return !other.version.exists || is_about_a_change();
        };
        let (name, version) = (entry.name.as_str(), entry.version.as_str());
        if !other.packages.contains_key(&(name, version)) {
            return true;
        }
        // Its first line says who wants it or where it is installed, which follows from the others.
        other.texts.contains(&(name, version, text))
            || !suspect.contains(&(name, version))
                && (line == entry.lines.start || is_about_a_change())
    };
    // The name and version do not tell that a package comes from somewhere unexpected.
    let is_from_elsewhere = |line: u32| {
        let text = new.version.line(line);
        let mut addresses = HOST.find_iter(text);
        match new.owners[line as usize] {
            Some(entry) if !is_address_line(entry, text) => false,
            Some(entry) if is_misnamed(entry) => true,
            _ => file.old.exists && addresses.any(|host| !hosts.contains(host.as_bytes())),
        }
    };
    let all = |lines: &Range<u32>, side: &Side, other: &Side| {
        lines.clone().all(|it| explains(side, other, it))
    };
    (file.edits.iter())
        .filter(|edit| all(&edit.old, &old, &new) && all(&edit.new, &new, &old))
        .filter(|edit| !edit.new.clone().any(is_from_elsewhere))
        .collect()
}

impl<'a> Side<'a> {
    /// Gives nothing if packages share a line, as in a minified file.
    fn new(version: &'a Version, packages: &'a Packages) -> Option<Self> {
        let mut owners = vec![None; version.line_count() as usize];
        let mut texts = FxHashSet::default();
        for &entry in packages.values().flatten() {
            for line in entry.lines.clone() {
                if owners[line as usize].replace(entry).is_some() {
                    return None;
                }
                texts.insert((
                    entry.name.as_str(),
                    entry.version.as_str(),
                    trimmed(version.line(line)),
                ));
            }
        }
        Some(Self { version, owners, texts, packages })
    }

    fn only_here(&self, other: &Side) -> impl Iterator<Item = &'a Entry> {
        let packages = self.packages.iter().filter(|(key, _)| !other.packages.contains_key(key));
        packages.flat_map(|(_, entries)| entries.iter().copied())
    }

    /// Whether the line names one of these packages, or stands under such a name as pnpm's versions do.
    fn mentions(&self, line: u32, names: &FxHashSet<Vec<u8>>) -> bool {
        let text = self.version.line(line);
        let is_detail =
            [&b"specifier: "[..], b"version: "].iter().any(|it| text.trim_ascii().starts_with(it));
        let mut above = (line.saturating_sub(2)..line).rev().map(|line| self.version.line(line));
        let heading = above.find(|it| is_detail && indentation(it) < indentation(text));
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"@/._-".contains(byte);
        let mut tokens =
            heading.into_iter().chain([text]).flat_map(|it| it.split(|byte| !is_name_byte(byte)));
        tokens.any(|token| {
            let end = token
                .iter()
                .skip(1)
                .position(|&byte| byte == b'@')
                .map_or(token.len(), |at| at + 1);
            names.contains(&normal_name(&token[..end]))
        })
    }
}

/// Python's names ignore case, and the difference between these separators.
fn normal_name(name: &[u8]) -> Vec<u8> {
    name.iter()
        .map(|&byte| if b"_.".contains(&byte) { b'-' } else { byte.to_ascii_lowercase() })
        .collect()
}

fn trimmed(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    line.strip_suffix(b",").unwrap_or(line)
}

/// Other addresses in an entry, such as where to donate, are not fetched.
fn is_address_line(entry: &Entry, line: &[u8]) -> bool {
    let addresses = entry.origins.iter().filter(|origin| origin.kind == OriginKind::Address);
    let mut parts = addresses.flat_map(|origin| origin.value.split(' '));
    parts.any(|part| memchr::memmem::find(line, part.as_bytes()).is_some())
}

/// Whether it is fetched from a registry under another name or version.
fn is_misnamed(entry: &Entry) -> bool {
    (entry.origins.iter())
        .any(|origin| origin.value.contains("/-/") && !is_usual_tarball(entry, &origin.value))
}
