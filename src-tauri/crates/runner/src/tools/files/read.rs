use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use belay_guard::shell::Access;
use serde_json::Value;

use super::{Answer, path_in};
use crate::policy::Policy;

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Less than a result may hold, so that the line which says how to go on is not cut.
const PAGE_CHARS: usize = 11_000;

pub fn list_files(policy: &Policy, arguments: &Value) -> Answer {
    let names = files(policy, path_in(arguments))?.map(|file| name(policy, &file));
    Ok(page(names, "There are no files.", |_| "There are more. Name a smaller folder.".into()))
}

pub fn search(policy: &Policy, arguments: &Value) -> Answer {
    let pattern = regex::Regex::new(arguments["pattern"].as_str().unwrap_or_default())
        .map_err(|cause| format!("The pattern is not a regular expression. {cause}"))?;
    let found = files(policy, path_in(arguments))?.flat_map(|file| {
        let (name, text) = (name(policy, &file), text_of(&file).unwrap_or_default());
        let lines = (1..).zip(text.lines()).filter(|(_, line)| pattern.is_match(line));
        lines
            .take(PAGE_CHARS)
            .map(|(number, line)| format!("{name}:{number}: {line}"))
            .collect::<Vec<_>>()
    });
    Ok(page(found, "No line matches.", |_| "There are more. Narrow the search.".into()))
}

pub fn read_file(policy: &Policy, arguments: &Value) -> Answer {
    let path = path_in(arguments);
    let line = |name: &str| match &arguments[name] {
        Value::Null => Ok(None),
        // Small models quote their numbers.
        given => given
            .to_string()
            .trim_matches('"')
            .parse()
            .map(Some)
            .map_err(|_| format!("{name} must be a whole number.")),
    };
    let (first, last) = (line("start_line")?.unwrap_or(1_usize).max(1), line("end_line")?);
    let text =
        text_of(&policy.admit(Access::Read, path)?).map_err(|cause| format!("{path}: {cause}."))?;
    let total = text.lines().count();
    // Split so that a carriage return stays, for a file that is written back.
    let lines = text.split_terminator('\n').take(last.unwrap_or(total)).skip(first - 1);
    let none = format!("Nothing is there. The file has {total} lines.");
    let more =
        |shown| format!("The file has {total} lines. Go on with start_line {}.", first + shown);
    Ok(page(lines.map(String::from), &none, more))
}

/// Sorted, and only those that may be read. No link is followed.
fn files<'a>(
    policy: &'a Policy,
    path: &str,
) -> Result<impl Iterator<Item = PathBuf> + use<'a>, String> {
    let start = policy.locate(path)?;
    start.metadata().map_err(|cause| format!("{path}: {cause}."))?;
    let mut walk = ignore::WalkBuilder::new(start);
    walk.hidden(false).require_git(false).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let files = files.map(ignore::DirEntry::into_path);
    Ok(files.filter(|file| policy.check_place(Access::Read, file).is_ok()))
}

fn name(policy: &Policy, file: &Path) -> String {
    file.strip_prefix(&policy.workspace).unwrap_or(file).display().to_string()
}

pub(super) fn text_of(file: &Path) -> io::Result<String> {
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if found.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over 64 MiB"));
    }
    let mut text = String::new();
    File::open(file)?.take(MAX_FILE_BYTES).read_to_string(&mut text)?;
    if text.contains('\0') { Err(io::Error::other("it is not text")) } else { Ok(text) }
}

/// As many whole lines as fit, and at least one. `more` is given how many that was.
fn page(lines: impl Iterator<Item = String>, none: &str, more: impl Fn(usize) -> String) -> String {
    let (mut text, mut characters) = (String::new(), 0);
    for (shown, line) in lines.enumerate() {
        characters += line.chars().count() + 1;
        if characters > PAGE_CHARS && shown > 0 {
            return format!("{text}[{}]", more(shown));
        }
        text.extend([&line, "\n"]);
    }
    if text.is_empty() { none.into() } else { text }
}
