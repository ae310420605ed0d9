//! `.env` files: which they are, and what they assign.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub const MAX_BYTES: u64 = 4 << 20;
const OTHER_NAMES: [&str; 3] = [".envrc", ".flaskenv", ".dev.vars"];
/// These show what to fill in, and are meant to be read.
const TEMPLATES: [&str; 5] = ["example", "sample", "template", "dist", "tpl"];

/// A name and its value.
pub type Assignment = (String, String);

/// Such as `.env`, `api/.env.local` and `docker.env`, but not `.env.example`.
pub fn is_env_file(path: &[u8]) -> bool {
    let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    if !name.starts_with(b".") && !name.ends_with(b".env") {
        return false;
    }
    let name = String::from_utf8_lossy(name);
    let words: Vec<_> = name.split(['.', '-', '_', '~']).collect();
    let is_named = words.starts_with(&["", "env"])
        || name.ends_with(".env")
        || OTHER_NAMES.iter().any(|other| name.starts_with(other));
    is_named && !words.iter().any(|word| TEMPLATES.contains(word))
}

/// Follows a link, as the programs that read it do. Nothing, for what is not a plain file.
pub fn read(file: &Path) -> Vec<Assignment> {
    let is_plain = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES);
    is_plain.then(|| std::fs::read(file).ok()).flatten().map_or(Vec::new(), |it| parse(&it))
}

/// Those in `folder`, and in each folder above it as far as the top of its repository.
pub fn around(folder: &Path) -> Vec<Assignment> {
    let top = folder.ancestors().position(|it| crate::sandbox::really_exists(&it.join(".git")));
    let folders = folder.ancestors().take(top.unwrap_or(0) + 1);
    let entries = folders.flat_map(Path::read_dir).flatten().flatten();
    let files = entries.filter(|it| is_env_file(OsStr::as_bytes(&it.file_name())));
    files.flat_map(|it| read(&it.path())).collect()
}

/// Readers disagree on quotes, escapes and comments, so a line gives every value that it could mean. One that is
/// commented out counts too: an old password often still works.
pub fn parse(bytes: &[u8]) -> Vec<Assignment> {
    // PowerShell writes UTF-16, with a byte order mark.
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let (mut rest, mut found) = (text.as_str(), Vec::new());
    while !rest.is_empty() {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let mut used = line.len();
        if let Some((name, start)) = name_in(line) {
            let is_comment = line.trim_start().starts_with('#');
            let (values, end) = values_in(&if is_comment { line } else { rest }[start..]);
            found.extend(values.into_iter().map(|value| (name.to_owned(), value)));
            used = used.max(start + end);
        }
        rest = &rest[used..];
    }
    found
}

/// With the place where its value starts.
fn name_in(line: &str) -> Option<(&str, usize)> {
    let (before, after) = line.split_once(['=', ':'])?;
    let is_comment = before.trim_start().starts_with('#');
    let name = before.trim_start_matches(['#', ' ', '\t']);
    let name = name.strip_prefix("export ").unwrap_or(name).trim();
    let is_name = !name.is_empty()
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_.-".contains(it))
        && !(is_comment && line[before.len()..].starts_with(':'));
    is_name.then(|| (name, line.len() - after.trim_start_matches([' ', '\t']).len()))
}

/// With the place where it ends. A quoted value may go on over further lines.
fn values_in(text: &str) -> (Vec<String>, usize) {
    let line = text.lines().next().unwrap_or_default().trim_end();
    let quote = line.chars().next().filter(|it| "\"'`".contains(*it));
    let mut is_escaped = false;
    let closing = text.char_indices().skip(1).take_while(|_| quote.is_some()).find(|&(_, it)| {
        let closes = Some(it) == quote && !is_escaped;
        is_escaped = it == '\\' && !is_escaped && quote == Some('"');
        closes
    });
    // A quote that was left open must not swallow the lines up to the next one.
    let ends_line = |at: &usize| {
        let after = text[at + 1..].lines().next().unwrap_or_default().trim();
        *at < line.len() || after.is_empty() || after.starts_with('#')
    };
    let (mut values, end) = match closing.map(|(at, _)| at).filter(ends_line) {
        Some(end) => {
            let written = &text[1..end];
            let escapes = [("\\n", "\n"), ("\\\"", "\""), ("\\$", "$"), ("\\\\", "\\")];
            let meant = escapes.iter().fold(written.to_owned(), |it, (a, b)| it.replace(a, b));
            (vec![written.to_owned(), meant], end + 1)
        }
        None => {
            let line = line.trim_start_matches(['"', '\'', '`']);
            let bare = line.split(" #").next().and_then(|it| it.split("\t#").next());
            (vec![bare.unwrap_or_default().trim_end().to_owned()], 0)
        }
    };
    values.dedup();
    values.retain(|value| !value.is_empty());
    (values, end)
}
