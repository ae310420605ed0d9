//! Lists the flags on the ordinary releases that tests/overview/flags.js downloads.
//! docs/development/testing.md has the method.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use belay_protocol::overview::{FileRole, PlaceSide};
use serde::Deserialize;

use crate::support::{overview, wire_name};

#[derive(Deserialize)]
struct Release {
    set: String,
    name: String,
    old: PathBuf,
    new: PathBuf,
}

/// The text files under a folder, without what a packager or a compiler wrote.
fn read(root: &Path, folder: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let built = [
            ".dist-info",
            "dist",
            "node_modules",
            ".map",
            ".min.js",
            ".orig",
            ".cargo-checksum.json",
        ];
        if built.iter().any(|end| name.ends_with(end)) {
            continue;
        }
        if path.is_dir() {
            read(root, &path, files);
        } else if let Some(bytes) = fs::read(&path).ok().filter(|bytes| !bytes.contains(&0)) {
            files.insert(path.strip_prefix(root).unwrap().to_string_lossy().into(), bytes);
        }
    }
}

#[test]
#[ignore = "needs the packages that `make overview` downloads"]
fn flags_on_ordinary_releases() {
    let list = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../.tools/releases/flags.json");
    let releases: Vec<Release> = serde_json::from_slice(&fs::read(list).unwrap()).unwrap();
    let wanted = std::env::var("CHANGES").unwrap_or_default();
    let mut totals: BTreeMap<String, [usize; 3]> = BTreeMap::new();
    for release in releases.iter().filter(|it| format!("{}/{}", it.set, it.name).contains(&wanted))
    {
        let [old, new] = [&release.old, &release.new].map(|root| {
            let mut files = BTreeMap::new();
            read(root, root, &mut files);
            files
        });
        let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let text = |side: &BTreeMap<String, Vec<u8>>, name: &str| {
            side.get(name).cloned().unwrap_or_default()
        };
        let project: Vec<_> = names
            .iter()
            .map(|name| (name.as_bytes().to_vec(), text(&old, name), text(&new, name)))
            .collect();
        let overview = overview(&project);
        for flag in &overview.flags {
            let text =
                text(if flag.side == PlaceSide::Old { &old } else { &new }, &flag.path.to_string());
            assert!(flag.line as usize <= text.split(|&byte| byte == b'\n').count(), "{flag:?}");
            let (code, side) = (wire_name(flag.code), wire_name(flag.side));
            println!(
                "{code} {} {}:{} {side}: {}",
                release.name, flag.path, flag.line, flag.message
            );
        }
        // Docs and generated files get next to no flags, so they would flatter the share.
        let files =
            overview.files.iter().filter(|it| matches!(it.role, FileRole::Source | FileRole::Test));
        let flagged: BTreeSet<_> = overview.flags.iter().map(|flag| &flag.path).collect();
        let counts = [files.count(), flagged.len(), overview.flags.len()];
        totals
            .entry(release.set.clone())
            .or_default()
            .iter_mut()
            .zip(counts)
            .for_each(|(total, count)| *total += count);
    }
    for (set, [files, flagged, flags]) in totals {
        println!("{set}: {flags} flags in {flagged} of {files} changed files");
    }
}
