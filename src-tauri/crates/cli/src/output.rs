//! All that the command prints. Names and contents go through [`safe`], so that they cannot drive a terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
pub use belay_protocol::words::counted;
use belay_protocol::{Error, ErrorCode, OsText, Result};
use console::{measure_text_width, style};
use serde::Serialize;
use serde_json::{Value, json};

/// An error lists this many files, and counts the rest.
const LISTED_PATHS: usize = 20;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's result: `value` for a script, or whole lines of `text` for a person.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json { print_json(value) } else { print(text()) }
    }

    pub fn error(self, error: &Error) {
        let label = style("error:").for_stderr().red().bold();
        note(format_args!("{label} {}", safe_lines(&error.message)));
        let is_named = |path: &OsText| error.message.contains(&path.to_string());
        if !error.paths.iter().all(is_named) {
            for path in error.paths.iter().take(LISTED_PATHS) {
                note(format_args!("  {}", safe_name(path)));
            }
            if error.paths.len() > LISTED_PATHS {
                note(format_args!("  and {} more", error.paths.len() - LISTED_PATHS));
            }
        }
        if !error.hint.is_empty() {
            let label = style("hint:").for_stderr().cyan();
            note(format_args!("{label} {}", safe_lines(&error.hint)));
        }
        if self.json {
            print_error_json(error);
        }
    }
}

/// A reader that has gone, such as `head`, is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(failed("write its output", cause, "Check where the output goes."))
        }
        _ => Ok(()),
    }
}

/// Prints a line on stderr. A failure is ignored, since there is nowhere to report it.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(text: &str) {
    note(format_args!("{} {}", style("warning:").for_stderr().yellow(), safe(text)));
}

/// Reads the answer to a question that has just been asked. Anything but a yes is a no.
pub fn read_confirmation() -> bool {
    let answer = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value)
        .map_err(|cause| failed("write JSON", cause.into(), "Try it without --json."))?;
    // JSON lets DEL and the C1 codes stand, and some terminals obey them.
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        match character {
            '\x7f'..='\u{9f}' => drop(write!(escaped, "\\u{:04x}", u32::from(character))),
            _ => escaped.push(character),
        }
    }
    print(escaped + "\n")
}

pub fn print_error_json(Error { code, message, hint, paths }: &Error) {
    let error = json!({ "code": code, "message": message, "hint": hint, "paths": names(paths) });
    let _ = print_json(&json!({ "error": error }));
}

/// "Belay cannot `what`", with the system's reason.
pub fn failed(what: impl Display, cause: io::Error, hint: &str) -> Error {
    let code = match cause.kind() {
        io::ErrorKind::NotFound => ErrorCode::NotFound,
        io::ErrorKind::PermissionDenied => ErrorCode::Forbidden,
        io::ErrorKind::StorageFull => ErrorCode::NoSpace,
        _ => ErrorCode::Failed,
    };
    let cause = cause.to_string();
    let reason = cause.split(" (os error").next().unwrap_or_default();
    Error::new(code, format!("Belay cannot {what}: {reason}."), hint)
}

/// Spells out control codes, and the marks that reorder text.
pub fn safe(text: &str) -> String {
    escape(text, "")
}

/// As [`safe`], but lines and tabs stay.
pub fn safe_lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), "\n\t")
}

/// As [`safe`], with bytes that are not UTF-8 spelled out too.
pub fn safe_name(name: &OsText) -> String {
    let chunks = name.0.utf8_chunks();
    chunks.map(|chunk| safe(chunk.valid()) + &chunk.invalid().escape_ascii().to_string()).collect()
}

pub fn escape(text: &str, kept: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || reorders) && !kept.contains(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Lines up cells that are already safe.
pub fn table<Row: AsRef<[String]>>(rows: impl IntoIterator<Item = Row>) -> String {
    // One long cell should not push every other row off the screen.
    const WIDEST: usize = 60;
    let rows: Vec<Row> = rows.into_iter().collect();
    let mut widths = Vec::new();
    for row in rows.iter().map(Row::as_ref) {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_text_width(cell).clamp(*width, WIDEST);
        }
    }
    let line = |row: &Row| {
        let pad = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat(width.saturating_sub(measure_text_width(cell)) + 2)
        };
        row.as_ref().iter().zip(&widths).map(pad).collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn table_with_headings<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    table([headings.map(dim)].into_iter().chain(rows))
}

pub fn dim(text: impl Display) -> String {
    style(text).dim().to_string()
}

/// An enum's value as JSON spells it.
pub fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

pub fn names(paths: &[OsText]) -> Vec<String> {
    paths.iter().map(OsText::to_string).collect()
}

/// Sets `key` to a path and, if that is not UTF-8, `key_bytes` to its bytes in base64.
pub fn set_path(value: &mut Value, key: &str, path: &OsText) {
    value[key] = path.to_string().into();
    if str::from_utf8(&path.0).is_err() {
        value[format!("{key}_bytes")] = BASE64_STANDARD.encode(&path.0).into();
    }
}

/// An operation's result, which after a dry run says so and gives the token.
pub fn with_dry_run_notice(result: String, dry_run: bool, token: &str) -> String {
    if !dry_run {
        return result;
    }
    format!(
        "Dry run, so nothing has changed. The result would be:\n{result}To do just this, use --expect {token}\n"
    )
}
