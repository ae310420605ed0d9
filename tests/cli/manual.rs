//! The README and the pages under `docs`, checked against the product and each other.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::*;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").canonicalize().unwrap()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// A page without its fenced code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn the_readmes_shell_example_works_twice_in_a_row() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let mut blocks = readme.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let example = blocks.find(|block| block.starts_with("belay ")).unwrap();
    let machine = Machine::new();
    machine.sh("git init -q && git config user.name Ann && git config user.email a@b.test").ok();
    for _ in 0..2 {
        let ran = machine.sh(&format!("set -e\n{example}")).ok();
        assert_eq!(ran.stderr, "");
    }
    let history = machine.sh("git log --format=%s; git show HEAD:hello.txt; git status --short");
    assert_eq!(history.ok().stdout, "Say hi\nSay hi\nhi\nhi\n");
}

#[test]
fn every_relative_link_resolves_and_every_page_and_picture_is_linked() {
    let mut unlinked = files_under(&root().join("docs"));
    let mut pages = vec![root().join("README.md"), root().join("CHANGELOG.md")];
    pages.extend(unlinked.iter().filter(|file| file.extension() == Some("md".as_ref())).cloned());
    let mut broken = Vec::new();
    for page in pages {
        let text = prose(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            match target.canonicalize() {
                Ok(target) if anchor.is_empty() || anchors(&target).contains(&anchor.into()) => {
                    unlinked.retain(|file| *file != target);
                }
                _ => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    assert!(broken.is_empty() && unlinked.is_empty(), "{broken:#?}\n{unlinked:#?}");
}

#[test]
fn the_reference_has_every_command() {
    let reference = prose(&root().join("docs/reference/commands.md"));
    for name in crate::help::commands(&Machine::new()) {
        let is_named = |end| reference.contains(&format!("`belay {name}{end}"));
        assert!(is_named('`') || is_named(' '), "{name}");
    }
}
