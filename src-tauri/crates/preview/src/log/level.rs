//! The level of a log line. A word counts where loggers put it, and not in the prose of a message.

use belay_protocol::preview::LogLevel::{self, Debug, Error, Info, Trace, Warn};
use serde_json::{Map, Value};

/// A level stands within this many bytes of a line's start.
const REACH: usize = 160;
const KEYS: [&str; 9] = [
    "level",
    "severity",
    "lvl",
    "levelname",
    "loglevel",
    "log_level",
    "log.level",
    "severitytext",
    "@l",
];

pub fn of(line: &str) -> Option<LogLevel> {
    let line = without_service(line).trim_start();
    let head = &line[..line.floor_char_boundary(REACH)];
    // Whatever gathered the lines may have put a time or a source before each.
    let object = line.trim_end().ends_with('}').then(|| head.find('{')).flatten();
    if let Some(start) = object
        && let Ok(fields) = serde_json::from_str(&line[start..])
    {
        return of_text(&head[..start]).or_else(|| of_json(&fields));
    }
    of_text(head)
}

/// What follows docker compose's `web-1  | `.
pub fn without_service(line: &str) -> &str {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let (name, rest) = line.split_at(line.bytes().take_while(is_name).count());
    let is_service = name.starts_with(|first: char| first.is_ascii_alphabetic());
    match rest.strip_prefix(' ').and_then(|rest| rest.trim_start().strip_prefix("| ")) {
        Some(message) if is_service && named(name).is_none() => message,
        _ => line,
    }
}

fn of_text(head: &str) -> Option<LogLevel> {
    of_prefix(head).or_else(|| of_words(head))
}

fn of_json(fields: &Map<String, Value>) -> Option<LogLevel> {
    let stated = fields.iter().filter(|(key, _)| is_key(key)).find_map(|(_, value)| match value {
        Value::String(name) => named(name),
        // As pino and bunyan count, or as syslog does.
        Value::Number(number) => match number.as_u64()? {
            severity @ ..8 => Some(of_syslog(severity)),
            8..20 => Some(Trace),
            20..30 => Some(Debug),
            30..40 => Some(Info),
            40..50 => Some(Warn),
            50..=60 => Some(Error),
            _ => None,
        },
        _ => None,
    });
    stated.or_else(|| match fields.get("log")? {
        Value::Object(inner) => of_json(inner),
        // Docker wraps each line.
        Value::String(inner) => of(inner),
        _ => None,
    })
}

/// Formats that give the level as a number or a letter.
fn of_prefix(head: &str) -> Option<LogLevel> {
    if let Some((priority, _)) = head.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        return priority.parse::<u8>().ok().map(|priority| of_syslog(u64::from(priority % 8)));
    }
    let letter = match head.as_bytes() {
        // pytest's account of a failure.
        [b'E', b' ', b' ', b' ', ..] => b'E',
        // glog and klog: "E0131 12:00:00".
        [letter, a, b, c, d, b' ', _, _, b':', ..]
            if [a, b, c, d].into_iter().all(u8::is_ascii_digit) =>
        {
            *letter
        }
        // logcat: "E/Tag( 12): ".
        [letter, b'/', ..] if head.contains(": ") => *letter,
        // logcat: "01-31 12:00:00.000  12  34 E Tag: ".
        [_, _, b'-', _, _, b' ', ..] => match head.split_ascii_whitespace().nth(4)?.as_bytes() {
            [letter] => *letter,
            _ => return None,
        },
        _ => return None,
    };
    match letter {
        b'V' => Some(Trace),
        b'D' => Some(Debug),
        b'I' => Some(Info),
        b'W' => Some(Warn),
        b'E' | b'F' => Some(Error),
        _ => None,
    }
}

fn of_words(head: &str) -> Option<LogLevel> {
    let (mut at, mut words_before) = (0, 0);
    for word in head.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') {
        let (start, end) = (at, at + word.len());
        at = end + 1;
        if !word.first().is_some_and(u8::is_ascii_alphabetic) {
            continue;
        }
        let (before, word, after) = (&head[..start], &head[start..end], &head[end..]);
        if let Some(level) = named(word) {
            if stands_as_level(before, word, after, words_before) {
                return Some(level);
            }
        } else if tells_of_failure(before, word, after, words_before) {
            return Some(Error);
        }
        words_before += usize::from(word != "npm");
    }
    None
}

/// As runtimes and test runners do, which have no levels.
fn tells_of_failure(before: &str, word: &str, after: &str, words_before: usize) -> bool {
    match word {
        "Traceback" | "Uncaught" | "Unhandled" => words_before == 0,
        "Exception" if after.starts_with(" in thread") => true,
        "panicked" => after.starts_with(" at ") && before.contains("thread '"),
        "Segmentation" => after.starts_with(" fault"),
        "not" => before.is_empty() && after.starts_with(" ok "),
        "FAILED" | "FAILURE" => {
            let is_none =
                before.strip_suffix("0 ").is_some_and(|it| it.is_empty() || it.ends_with(' '));
            !is_none && !before.ends_with(['=', '/']) && !after.starts_with('=')
        }
        _ => {
            (word.ends_with("Error") || word.ends_with("Exception"))
                && (after.starts_with(':') || after.is_empty() && before.ends_with('.'))
                && !before.contains(' ')
        }
    }
}

fn stands_as_level(before: &str, word: &str, after: &str, words_before: usize) -> bool {
    if let Some(key) = before.trim_end_matches('"').strip_suffix('=') {
        return is_key(key.rsplit(' ').next().unwrap_or_default());
    }
    // Part of a path, a file name or a key.
    let joined = |next: &str| {
        after.strip_prefix(next).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    if before.ends_with(['/', '\\'])
        || after.starts_with(['/', '\\', '='])
        || joined(".")
        || after.starts_with("::")
    {
        return false;
    }
    let in_capitals = !word.contains(|letter: char| letter.is_ascii_lowercase());
    let fenced = before.trim_end().ends_with(['[', '<', '|', '\t', ':'])
        && after.trim_start().starts_with([']', '>', '|'])
        || before.ends_with('\t') && after.starts_with('\t');
    // As compilers write it: "error: ", "a.c:3:1: warning: ", "error[E0308]: ", "a.ts(3,1): error TS2322: ".
    let is_label = after.starts_with([':', '['])
        || after
            .split(' ')
            .nth(1)
            .is_some_and(|code| code.ends_with(':') && code.contains(|c: char| c.is_ascii_digit()));
    let labels = is_label && before.trim_end().ends_with([':', ']', '-']);
    // After nothing but a time stamp, which "1 error" lacks.
    let leads = words_before == 0
        && !joined("-")
        && (before.contains(':') || !before.contains(|c: char| c.is_ascii_digit()));
    // A date, a host and a logger take up to six words. Capitals further on are the message's own.
    in_capitals && words_before <= 6 || fenced || labels || leads
}

fn is_key(key: &str) -> bool {
    KEYS.iter().any(|known| key.eq_ignore_ascii_case(known))
}

fn named(word: &str) -> Option<LogLevel> {
    let mut buffer = [0; "information".len()];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    Some(match str::from_utf8(lower).ok()? {
        "trace" | "trc" | "trce" | "verbose" | "vrb" | "finer" | "finest" => Trace,
        "debug" | "dbg" | "dbug" | "debu" | "fine" => Debug,
        "info" | "inf" | "information" | "notice" => Info,
        "warn" | "warning" | "wrn" => Warn,
        "error" | "err" | "erro" | "fail" | "fatal" | "ftl" | "severe" | "critical" | "crit"
        | "alert" | "emerg" | "emergency" | "panic" => Error,
        _ => return None,
    })
}

fn of_syslog(severity: u64) -> LogLevel {
    match severity {
        ..=3 => Error,
        4 => Warn,
        5 | 6 => Info,
        _ => Debug,
    }
}
