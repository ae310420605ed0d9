//! The flag for a package whose address or hash changed under the same version.

use belay_protocol::overview::{Flag, FlagCode, PlaceSide};

use super::{Entry, Origin, OriginKind, PackageSet, Packages};
use crate::file::{File, Version};
use crate::flags::flag;
use crate::words::quote;

/// The flags, and the packages that got one.
pub(super) fn changed<'a>(
    file: &File,
    old: &Packages,
    new: &Packages<'a>,
) -> (Vec<Flag>, PackageSet<'a>) {
    let mut found = (Vec::new(), PackageSet::new());
    for (&(name, version), after) in new {
        let Some(before) = old.get(&(name, version)) else { continue };
        let Some((side, line, what)) = difference(file, before, after) else { continue };
        let message = format!("{} is still at version {version}, but {what}.", quote(name));
        found.0.push(flag(FlagCode::PackageSource, file.version(side), line, Some(name), message));
        found.1.insert((name, version));
    }
    found
}

/// Whether this is where any npm registry keeps that version, which npm may record or leave out.
pub(super) fn is_usual_tarball(entry: &Entry, address: &str) -> bool {
    let unscoped = entry.name.rsplit('/').next().unwrap_or_default();
    let address =
        address.split('#').next().unwrap_or_default().replace("%2f", "/").replace("%2F", "/");
    address.contains(&format!("/{}/-/", entry.name))
        && address.ends_with(&format!("/{unscoped}-{}.tgz", entry.version))
}

/// One that the file named before. A file that named none gives no hint, but pnpm names only the unusual ones.
fn is_known_host(file: &File, address: &Origin) -> bool {
    let host = address.value.split('/').nth(2).unwrap_or_default();
    let had = |text: &str| memchr::memmem::find(file.old.bytes, text.as_bytes()).is_some();
    had(&format!("//{host}/")) || !had(".tgz") && !file.path().0.ends_with(b"pnpm-lock.yaml")
}

fn difference(
    file: &File,
    before: &[&Entry],
    after: &[&Entry],
) -> Option<(PlaceSide, u32, String)> {
    let has = |entries: &[&Entry], test: &dyn Fn(&Origin) -> bool| {
        entries.iter().any(|entry| entry.origins.iter().any(test))
    };
    let has_like = |entries: &[&Entry], origin: &Origin| {
        has(entries, &|other| other.kind == origin.kind && other.file == origin.file)
    };
    for (entry, origin) in origins(after).filter(|(_, origin)| !has(before, &|it| it == *origin)) {
        let is_whole_address = origin.kind == OriginKind::Address && origin.file.is_empty();
        let is_usual = || is_usual_tarball(entry, &origin.value) && is_known_host(file, origin);
        if has_like(before, origin) || is_whole_address && !is_usual() {
            let what = match (origin.kind, origin.file.as_str()) {
                (OriginKind::Address, _) => format!("it now comes from {}", quote(&origin.value)),
                (OriginKind::Hash, "") => "its hash changed".into(),
                (OriginKind::Hash, file) => format!("the hash of {file} changed"),
            };
            return Some((PlaceSide::New, line_of(&file.new, entry, origin), what));
        }
    }
    let (entry, lost) = origins(before).find(|(entry, origin)| {
        origin.file.is_empty()
            && !has_like(after, origin)
            && !is_usual_tarball(entry, &origin.value)
    })?;
    let what = if lost.kind == OriginKind::Hash { "hash" } else { "address" };
    Some((PlaceSide::Old, line_of(&file.old, entry, lost), format!("its {what} was removed")))
}

fn origins<'a>(entries: &[&'a Entry]) -> impl Iterator<Item = (&'a Entry, &'a Origin)> {
    entries.iter().flat_map(|&entry| entry.origins.iter().map(move |origin| (entry, origin)))
}

fn line_of(version: &Version, entry: &Entry, origin: &Origin) -> u32 {
    let longest_part = origin.value.split(' ').max_by_key(|part| part.len()).unwrap_or_default();
    let bytes = version.byte_range(&entry.lines);
    let at = memchr::memmem::find(&version.bytes[bytes.clone()], longest_part.as_bytes());
    version.line_at(bytes.start + at.unwrap_or(0))
}
