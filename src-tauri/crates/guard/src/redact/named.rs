//! Values that are known by the name that they are given, or by their place.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Found, REDACTED, compile, looks_random};

/// In each, the first group is the secret.
const PLACES: &[&str] = &[
    // The second way is a password that is wrapped. A port at the end of a row is none.
    r"://[^\s/:]*:([^\s/]+|[^\s/]*[^\s/\d][^\s/]*\r?\n[^\s/]*)@",
    r#"(?i)authorization["']?[ \t]*[:=][ \t]*["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})"#,
    r"Bearer +([\w.~+/=-]{20,})",
    r#"curl (?:[^\n|;]*? )?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)"#,
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
];

/// How the name of a secret ends. `max_tokens` and `token_url` do not.
const NAME: &str = r"(?i:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|token|credentials?|(?:api|access|account|secret|private|signing|encryption|master)[_-]?key(?:_base)?)";

/// Before `token`, these make it a place in a list or a piece of a text.
const OTHER_TOKENS: [&str; 9] =
    ["next", "page", "pagination", "continuation", "input", "output", "first", "last", "eos"];
/// A run of letters this long is more likely a key than a word.
const LONG_WORD: usize = 16;
const TYPES: [&str; 4] = ["str", "string", "String", "bytes"];
/// What is judged of a value. Beyond it, nothing is a word or a call.
const JUDGED_BYTES: usize = 200;

static IN_PLACES: LazyLock<Vec<Regex>> =
    LazyLock::new(|| PLACES.iter().copied().map(compile).collect());
/// `SORT_KEY` is no secret, so the value of such a name must also look like one.
static VAGUELY_NAMED: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"_(?:KEY|SALT|PEPPER|AUTH)["']?[ \t]*[=:][ \t]*["']?((?:base64:)?[\w+/=-]{16,})"#)
});
/// Up to where the value begins.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(r#"{NAME}(?:\\?["']\]?)?[ \t]*(?::=|=>|[=:])[ \t]*|--[\w-]{{0,24}}{NAME} +"#))
});

pub fn find(text: &[u8]) -> Vec<Found> {
    let in_places = IN_PLACES.iter().flat_map(|place| place.captures_iter(text));
    let in_places = in_places.filter_map(|groups| {
        let (from, value) = (groups.get(0)?.start(), groups.get(1)?);
        (!is_placeholder(&judged(value.as_bytes()))).then(|| Found::guessed(from, value.range()))
    });
    let vaguely_named = VAGUELY_NAMED.captures_iter(text).filter_map(|groups| {
        let (from, value) = (groups.get(0)?.start(), groups.get(1)?);
        looks_random(value.as_bytes()).then(|| Found::guessed(from, value.range()))
    });
    let (mut found, mut at): (Vec<_>, _) = (in_places.chain(vaguely_named).collect(), 0);
    while let Some(name) = NAMED.find_at(text, at) {
        let (quote, length) = value_in(&text[name.end()..]);
        let start = name.end() + quote;
        let (before, value, after) =
            (name.as_bytes(), &text[start..start + length], &text[start + length..]);
        let value_text = judged(value);
        let is_secret = !is_placeholder(&value_text)
            && !is_version(&value_text)
            && !is_other_token(text, name.start())
            && if quote > 0 {
                !is_phrase(&value_text)
            } else {
                !is_code_or_prose(before, &value_text, after)
            };
        found.extend(is_secret.then(|| Found::guessed(name.start(), start..start + length)));
        // What is no secret may hold one, but is not read again and again.
        at = if is_secret || length > JUDGED_BYTES { start + length } else { name.end() };
    }
    found
}

fn is_other_token(text: &[u8], name: usize) -> bool {
    let before = text[name.saturating_sub(16)..name].to_ascii_lowercase();
    let before = before.strip_suffix(b"_").unwrap_or(&before);
    text[name..].get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"token"))
        && OTHER_TOKENS.iter().any(|word| before.ends_with(word.as_bytes()))
}

fn judged(value: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&value[..value.len().min(JUDGED_BYTES)])
}

/// The lengths of its opening quote and of the value: quoted, also inside a JSON string, or else up to a space.
fn value_in(text: &[u8]) -> (usize, usize) {
    let quotes: [&[u8]; 3] = [b"\"", b"'", b"\\\""];
    let quote = quotes.into_iter().find(|quote| text.starts_with(quote)).unwrap_or_default();
    let text = &text[quote.len()..];
    let mut at = 0;
    while !quote.is_empty() && text.get(at).is_some_and(|&byte| byte != b'\n') {
        if text[at..].starts_with(quote) {
            return (quote.len(), at);
        }
        at += if text[at] == b'\\' && quote == b"\"" { 2 } else { 1 };
    }
    if matches!(text.first(), Some(b'=' | b':' | b'\\')) {
        return (0, 0);
    }
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || b"\"'`\0".contains(byte);
    let word = &text[..text.iter().position(is_end).unwrap_or(text.len())];
    (quote.len(), word.iter().rposition(|byte| !b",;.".contains(byte)).map_or(0, |last| last + 1))
}

/// Judges a value that has no quotes by what stands on either side of it.
fn is_code_or_prose(name: &[u8], value: &str, after: &[u8]) -> bool {
    match name {
        // `NAME=value` is the way of shells and .env files.
        [.., b'A'..=b'Z', b'='] => false,
        [.., b'a'..=b'z', b'='] => {
            is_expression(value) || (is_identifier(value) && closes(value, after))
        }
        _ => {
            let ends_line = matches!(after.first(), None | Some(b'\r' | b'\n'));
            // A password can be a word, but a token is not.
            let is_setting = ends_line
                && value.chars().all(char::is_alphabetic)
                && !TYPES.contains(&value)
                && !(name.to_ascii_lowercase().starts_with(b"token") && value.len() < LONG_WORD);
            let is_number = (value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit()))
                || (value.len() <= 10 && value.starts_with("0x"));
            is_expression(value) || is_number || (is_identifier(value) && !is_setting)
        }
    }
}

/// Whether an argument of a call ends here.
fn closes(value: &str, after: &[u8]) -> bool {
    value.ends_with(')') || after.starts_with(b",")
}

/// A call, an index, a field, a path or a literal with parts, such as `os.environ[` or `self.token`.
fn is_expression(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!']);
    let end = value.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:?".contains(c));
    let (name, rest) = value.split_at(end.unwrap_or(value.len()));
    let is_in_words =
        name.split(['.', ':', '_']).all(|word| word.bytes().filter(u8::is_ascii_digit).count() < 3);
    let is_field =
        rest.chars().all(|c| ")]},".contains(c)) && (name.contains('.') || name.contains("::"));
    let is_call = rest.starts_with(['(', '[', '<', '{'])
        || rest.starts_with("![")
        || rest.starts_with("!(")
        || rest.starts_with("->");
    is_in_words && (is_call || is_field)
}

/// A type, a variable or a word of a sentence.
fn is_identifier(value: &str) -> bool {
    let word =
        value.trim_start_matches(['&', '-', '*']).trim_end_matches([')', '}', '>', ':', '?']);
    let is_number_type = matches!(word.as_bytes(), [b'u' | b'i' | b'f', size @ ..] if size.len() < 4 && size.iter().all(u8::is_ascii_digit));
    let capitals = word
        .as_bytes()
        .windows(2)
        .filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let is_in_words = word.contains('_')
        || word.len() < LONG_WORD
        || (1..=word.len() / 5).contains(&capitals.count());
    is_number_type || (is_in_words && word.chars().all(|c| c.is_alphabetic() || c == '_'))
}

/// A quote that closed one string and opened none, as in `"Password: " + name + "!"`.
fn is_phrase(value: &str) -> bool {
    value.starts_with([' ', ',', ')', ';']) || !value.chars().any(char::is_alphanumeric)
}

/// A manifest gives one to a package such as `jsonwebtoken`.
fn is_version(value: &str) -> bool {
    let parts: Vec<_> = value.trim_start_matches(['^', '~', '>', '=']).split('.').collect();
    let is_number = |part: &&str| part.len() < 4 && part.parse::<u16>().is_ok();
    parts.len() == 3 && parts.iter().all(is_number)
}

fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
    ["${", "$(", "{", "<", "%s", "***", REDACTED].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_variable)
        || ["", "true", "false", "null", "none", "nil"]
            .iter()
            .any(|word| value.eq_ignore_ascii_case(word))
}
