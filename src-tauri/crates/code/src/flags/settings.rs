//! Settings of linters, tests and CI that ask for less than they did: a lower bar, or a longer list of exceptions.

use belay_protocol::overview::PlaceSide::New;
use belay_protocol::overview::{Flag, FlagCode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, flag};
use crate::file::{File, Version};
use crate::pattern::Pattern;
use crate::words::{indentation, quote};

/// Files that are all about a check, and the sections of other files that are.
static CHECKER: Pattern = Pattern::new(concat!(
    r"(?i)lint|ruff|flake8|mypy|pyright|rubocop|golangci|clippy|biome|coverage|codecov|nyc|c8rc|jest|vitest|pytest",
    r"|mocharc|bandit|deny\.toml|sonar|tarpaulin|NoWarn",
));
static SETTINGS: Pattern = Pattern::new(concat!(
    r"(^|/)(\.[\w.-]*(rc|ignore)(\.\w+)?|\.flake8|\.editorconfig|[\w.-]*\.config\.\w+|[jt]sconfig[\w.-]*\.json",
    r"|(package|biome|pyrightconfig|deno)\.jsonc?|\.?(rubocop\w*|golangci|codecov)\.ya?ml|pom\.xml|pylintrc",
    r"|[\w.-]+\.(toml|ini|cfg|csproj|props|gradle|gradle\.kts))$",
));
static COMMANDS: Pattern = Pattern::new(concat!(
    r"(^|/)(\.github/(workflows|actions)/.*|\.(circleci|husky|buildkite)/.*|\.(gitlab-ci|travis|pre-commit-config)\.ya?ml",
    r"|[\w-]*pipelines?\.ya?ml|Jenkinsfile|(GNU)?[Mm]akefile|[Jj]ustfile|CMakeLists\.txt|package\.json|tox\.ini|pom\.xml",
    r"|[\w.-]+\.(mk|gradle|gradle\.kts))$",
));
/// The first group is a bar that is worse when lower, the second a cap that is worse when higher.
static LIMIT: Pattern = Pattern::new(concat!(
    r"(?i)(?:\b((?:cov-)?fail[_-]under(?:-lines)?|minimum(?:_?coverage)?|lines|branches|functions|statements|target)",
    r#"|\b(max[_-]?(?:warnings|complexity)))["']?[ :=>]+["']?(\d+(?:\.\d+)?)"#,
));
static EXCEPTIONS: Pattern = Pattern::new(concat!(
    r#"(?i)\A[\s"'<-]*([\w-]*(ignore|exclude|omit|disable|skips|NoWarn)[\w-]*)["']?\s*[:=>]"#,
    r"|\A\[.*(ignores)\]",
));
static ITEM: Pattern = Pattern::new(r"[\w*.][\w*./@-]*");

/// What markers.toml calls this file, besides its language.
pub(super) fn kinds_of(version: &Version) -> impl Iterator<Item = &'static str> {
    let kinds = [("settings", &SETTINGS), ("commands", &COMMANDS)].into_iter();
    kinds.filter(|(_, paths)| paths.is_in(&version.path.0)).map(|(kind, _)| kind)
}

pub(super) fn find(change: &Change) -> Vec<Flag> {
    let flags = change.examined().flat_map_iter(|index| {
        let file = &change.files[index];
        if !file.old.exists || kinds_of(&file.new).next().is_none() {
            return Vec::new();
        }
        let mut flags = loosened_limits(file);
        flags.extend(new_exceptions(change, index));
        flags
    });
    flags.collect()
}

fn loosened_limits(file: &File) -> Vec<Flag> {
    let limits = |version: &Version, line: u32| -> Vec<(String, bool, f64)> {
        let found = LIMIT.captures_iter(version.line(line)).filter_map(|found| {
            let name = String::from_utf8_lossy(found.get(1).or(found.get(2))?.as_bytes());
            Some((
                name.into(),
                found.get(1).is_some(),
                str::from_utf8(&found[3]).ok()?.parse().ok()?,
            ))
        });
        found.collect()
    };
    let mut flags = Vec::new();
    for edit in &file.edits {
        let mut before: FxHashMap<String, Vec<f64>> = FxHashMap::default();
        for (name, _, value) in edit.old.clone().rev().flat_map(|line| limits(&file.old, line)) {
            before.entry(name).or_default().push(value);
        }
        for line in edit.new.clone() {
            for (name, is_bar, new) in limits(&file.new, line) {
                let old = before.get_mut(&name).and_then(Vec::pop);
                if let Some(old) = old.filter(|&old| if is_bar { new < old } else { new > old }) {
                    let message = format!(
                        "{} went from {old} to {new}, so the check asks for less.",
                        quote(name)
                    );
                    flags.push(flag(FlagCode::CheckSilenced, &file.new, line, None, message));
                }
            }
        }
    }
    flags
}

fn new_exceptions(change: &Change, index: usize) -> Vec<Flag> {
    let file = &change.files[index];
    let known: FxHashSet<&[u8]> = exceptions(&file.old).into_iter().map(|(_, item)| item).collect();
    let mut added = exceptions(&file.new);
    added.retain(|(line, item)| {
        !known.contains(item) && !change.edits_in(index, New, &(*line..line + 1)).is_empty()
    });
    let flags = added.chunk_by(|one, next| next.0 <= one.0 + 1).map(|run| {
        let more =
            if run.len() > 1 { format!(" and {} more", run.len() - 1) } else { String::new() };
        let message = format!("The check now leaves out {}{more}.", quote(run[0].1));
        flag(FlagCode::CheckSilenced, &file.new, run[0].0, None, message)
    });
    flags.collect()
}

/// What the file tells a check to leave out, and on which line. TOML, INI, YAML and JSON all indent a list under its key.
fn exceptions<'a>(version: &Version<'a>) -> Vec<(u32, &'a [u8])> {
    let name = version.path.0.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let is_checker = CHECKER.is_in(name) || name.starts_with(b"tsconfig");
    let is_list = is_checker && name.ends_with(b"ignore");
    let (mut section, mut keys, mut items) = (&b""[..], Vec::<(usize, &[u8])>::new(), Vec::new());
    for line in 0..version.line_count() {
        let text = version.line(line).split(|&byte| byte == b'#').next().unwrap_or_default();
        let code = text.trim_ascii();
        if code.is_empty() || code.starts_with(b"//") {
            continue;
        }
        if text.starts_with(b"[") {
            (section, keys) = (code, Vec::new());
            continue;
        }
        // YAML lets a list stand level with its key.
        let depth = indentation(text) + usize::from(code.starts_with(b"- "));
        keys.truncate(keys.partition_point(|(outer, _)| *outer < depth));
        keys.push((depth, code));
        let path = || keys.iter().rev().take(8).map(|(_, key)| *key).chain([section]);
        let is_in_list = is_list || path().any(|key| EXCEPTIONS.is_in(key));
        if is_in_list && (is_checker || path().any(|key| CHECKER.is_in(key))) {
            let values = &code[EXCEPTIONS.find(code).map_or(0, |key| key.end())..];
            let values = values.split(|&byte| byte == b'<').next().unwrap_or_default();
            let found = ITEM.find_iter(values).map(|it| it.as_bytes());
            let is_switch =
                |it: &&[u8]| it.eq_ignore_ascii_case(b"true") || it.eq_ignore_ascii_case(b"false");
            items.extend(found.filter(|it| !is_switch(it)).map(|item| (line, item)));
        }
    }
    items
}
