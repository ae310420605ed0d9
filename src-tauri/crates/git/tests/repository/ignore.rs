use std::collections::BTreeSet;

use belay_git::{Patterns, fields};

use crate::site::{Dice, Site};

const NAMES: [&str; 12] =
    ["a", "b", "ab", "A", "a.c", "{a,b}", "a b", "a ", "#a", "!a", "[a]", "é"];
const PIECES: [&str; 34] = [
    "a",
    "a",
    "b",
    "A",
    ".c",
    "/",
    "/",
    "/",
    "*",
    "*",
    "**",
    "**/",
    "/**",
    "?",
    "[ab]",
    "[!a]",
    "[^b]",
    "[a-c]",
    "[A-B]",
    "[[:upper:]]",
    "[]a]",
    "[",
    "]",
    "{a,b}",
    "!",
    "#",
    "\\",
    "\\#",
    "\\!",
    " ",
    "\\ ",
    "\r",
    "\t",
    "é",
];

/// What a walk finds: the first folder or file on the way that is ignored settles it.
fn is_ignored(
    sources: &[(&str, Patterns)],
    path: &str,
    is_folder: bool,
    ignore_case: bool,
) -> bool {
    let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
    folders.chain([(path, is_folder)]).any(|(path, is_folder)| {
        let verdict = |(folder, patterns): &(&str, Patterns)| {
            patterns.verdict(path.strip_prefix(folder)?.as_bytes(), is_folder, ignore_case)
        };
        sources.iter().rev().find_map(verdict) == Some(true)
    })
}

#[test]
fn generated_patterns_ignore_what_git_ignores() {
    let (site, dice) = (Site::empty(), &mut Dice(1));
    let mut paths = Vec::new();
    for (at, name) in NAMES.into_iter().enumerate().filter(|(_, name)| *name != "A") {
        paths.push((name.to_owned(), at % 2 == 0));
    }
    for folder in ["a", "ab", "a/a", "a/ab"] {
        let names = NAMES.into_iter().filter(|name| *name != "A");
        paths.extend(names.map(|name| (format!("{folder}/{name}"), ["a", "ab"].contains(&name))));
    }
    paths.extend(["B.C", "a/B.C", "a/a/aB.c"].map(|name| (name.into(), false)));
    for (path, is_folder) in &paths {
        let path = site.top.join(path);
        if *is_folder { std::fs::create_dir(path) } else { std::fs::write(path, "") }.unwrap();
    }
    let asked: String = paths.iter().map(|(path, _)| format!("{path}\0")).collect();
    let repository = site.repository();
    let outer = repository.ignore_sources().unwrap().files;
    std::fs::create_dir_all(outer[0].parent().unwrap()).unwrap();
    let files = [
        ("", &outer[0]),
        ("", &outer[1]),
        ("", &site.top.join(".gitignore")),
        ("a/", &site.top.join("a/.gitignore")),
    ];
    let mut total = 0;
    for round in 0..600 {
        let mut line = || {
            let start = dice.pick(&["", "", "", "!", "/"]);
            (0..=dice.below(4)).fold(start.to_owned(), |line, _| line + dice.pick(&PIECES))
        };
        let start = if round % 7 == 0 { "\u{feff}" } else { "" };
        let texts = files.map(|_| format!("{start}{}\n{}", line(), line()));
        files.iter().zip(&texts).for_each(|((_, file), text)| std::fs::write(file, text).unwrap());
        let ignore_case = round % 3 == 0;
        let setting = format!("core.ignoreCase={ignore_case}");
        let git = repository.git(&["-c", &setting, "check-ignore", "-z", "--stdin"]);
        let answer = git.input(asked.as_bytes()).answer().unwrap().unwrap_or_default();
        let expected: BTreeSet<_> = fields(&answer).map(|it| str::from_utf8(it).unwrap()).collect();
        let sources = files
            .iter()
            .zip(&texts)
            .map(|((folder, _), text)| (*folder, Patterns::parse(text.as_bytes())));
        let sources: Vec<_> = sources.collect();
        let found = paths
            .iter()
            .filter(|(path, is_folder)| is_ignored(&sources, path, *is_folder, ignore_case));
        let found: BTreeSet<_> = found.map(|(path, _)| path.as_str()).collect();
        assert_eq!(&found ^ &expected, BTreeSet::new(), "{texts:?} {setting}");
        total += found.len();
    }
    assert!(total > 3000, "{total}");
}

#[test]
fn braces_are_literal() {
    let patterns = Patterns::parse(b"{dist,src}/\n");
    assert_eq!(patterns.verdict(b"src", true, false), None);
    assert_eq!(patterns.verdict(b"{dist,src}", true, false), Some(true));
}

#[test]
fn the_sources_are_the_files_that_git_reads() {
    for site in Site::of_each_kind(0) {
        for setting in ["", "git config core.excludesFile '~/mine'; git config core.ignoreCase yes"]
        {
            site.run(setting);
            let sources = site.repository().ignore_sources().unwrap();
            assert_eq!((sources.files.len(), sources.ignore_case), (2, !setting.is_empty()));
            for (file, text) in sources.files.iter().zip(["x\ny", "!y"]) {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, text).unwrap();
            }
            assert_eq!(site.run("git check-ignore x y"), "x", "{}", site.kind);
            std::fs::remove_file(&sources.files[0]).unwrap();
        }
    }
}
