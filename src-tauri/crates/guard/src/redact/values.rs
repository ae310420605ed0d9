//! Secrets that are known by their values, and which values those are. A setting such as `true` or `localhost` is no
//! secret, and hiding it everywhere would spoil every text.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::passwords::{password_in, passwords_within};
use super::view::View;
use super::{Found, is_secret_name, looks_random};

/// A shorter value would turn up by chance, unless it has digits or signs among its letters.
const MIN_BYTES: usize = 8;
const MIN_MIXED_BYTES: usize = 6;
/// This much of a random value's start gives it away where its end was cut off.
const START_BYTES: usize = 12;
/// A random piece of this length is a secret by itself, as is the token in an address.
const PIECE_BYTES: usize = 16;
/// Between a name and its value, in shells, YAML, JSON and what programs print.
const SEPARATORS: [&str; 10] =
    ["=", "=\"", "='", " = ", " = \"", ": ", ": '", "\": \"", "\":\"", "': '"];

const SWITCHES: &str = "true false yes no on off null none nil undefined 0 1";
/// Also the usual passwords of a development database, which are the names of programs and users too.
const COMMON_WORDS: &str = "admin changeme database debug default dev development disabled enabled error example \
    file guest info local localhost mariadb minioadmin mongodb mysql password postgres postgresql prod production \
    rabbitmq redis root secret sqlite staging sync test testing username utc warn warning";
/// The last words of the names of settings.
const SETTINGS: &str = "ADDR ADDRESS APP BACKEND BRANCH BUCKET CHANNEL CLUSTER COLLECTION COLOR CONNECTION DATABASE \
    DB DEPLOYMENT DISK ENCRYPTION ENGINE ENV ENVIRONMENT FORMAT GROUP HOST HOSTNAME HOSTS IMAGE INDEX LANG LANGUAGE \
    LEVEL LOCALE MAILER MODE MODEL MODULE NAMESPACE OPTIONS ORIGIN ORIGINS PORT PROFILE PROJECT PROVIDER PYTHONPATH \
    QUEUE REGION REPO REPOSITORY SCHEMA SERVER SERVICE STAGE STORE TABLE TAG THEME TIMEZONE TITLE TOPIC TZ USER \
    USERNAME VERSION ZONE";
/// These name a setting even after a secret, as in `TOKEN_TTL`.
const QUALITIES: &str = "ALGORITHM AUDIENCE DAYS DIR DOMAIN DRIVER ENABLED ENDPOINT EXPIRATION EXPIRY FILE HEADER HOURS \
    ISSUER LENGTH LIFETIME LIMIT MINUTES MS NAME PATH PREFIX SECONDS SIZE TIMEOUT TTL TYPE URI URL";
/// Of the files that hold keys.
const EXTENSIONS: &str = "crt json key p12 p8 pem pfx";
/// In a `.env` file these last words mark a secret too. In an environment they are too often something else.
const SECRET_WORDS: &str = "AUTH CODE HMAC MNEMONIC OTP PEPPER PHRASE PIN PW PWD SALT SEED";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    Everywhere(Vec<u8>),
    /// A name, a separator and a value that is too plain to be hidden elsewhere; and where the value starts.
    Named(Vec<u8>, usize),
    /// Found by its first bytes.
    Begun(Vec<u8>),
}

#[derive(Default)]
pub struct Values {
    /// Sorted.
    known: Vec<Known>,
    finder: Option<AhoCorasick>,
}

impl Values {
    /// Nothing if all of them are known already.
    pub fn and(&self, mut more: BTreeSet<Known>) -> Option<Self> {
        more.retain(|it| self.known.binary_search(it).is_err());
        more.first()?;
        more.extend(self.known.iter().cloned());
        let known = Vec::from_iter(more);
        let patterns = known.iter().map(|it| match it {
            Known::Everywhere(text) | Known::Named(text, _) => &text[..],
            Known::Begun(text) => &text[..START_BYTES],
        });
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns);
        Some(Self { finder: Some(finder.expect("it holds two thousand million bytes")), known })
    }

    /// `rows` is unwrapped.
    pub(super) fn find(&self, rows: &View) -> Vec<Found> {
        let (text, mut found, mut at) = (&rows.text[..], Vec::new(), 0);
        let next = |at| self.finder.as_ref()?.find(Input::new(text).range(at..));
        while let Some(hit) = next(at) {
            let (start, end) = (hit.start(), hit.end());
            let goes_on = text.get(end).is_some_and(u8::is_ascii_alphanumeric);
            let secret: Option<Range<usize>> = match &self.known[hit.pattern()] {
                Known::Everywhere(_) => Some(start..end),
                Known::Named(..) if goes_on && !rows.has_gap_at(end) => None,
                Known::Named(_, value) => Some(start + value..end),
                Known::Begun(value) => {
                    let same = text[start..].iter().zip(value).take_while(|(a, b)| a == b);
                    Some(start..start + same.count())
                }
            };
            at = secret.as_ref().map_or(start + 1, |secret| secret.end);
            found.extend(secret.map(|secret| Found::certain(start, secret)));
        }
        found
    }

    /// Where the start of a value ends the text.
    pub fn started(&self, text: &[u8]) -> Option<usize> {
        let ends_with_start = |known: &Known| {
            let Known::Everywhere(value) = known else { return None };
            let length = (1..value.len()).rev().find(|&length| text.ends_with(&value[..length]))?;
            Some(text.len() - length)
        };
        self.known.iter().filter_map(ends_with_start).min()
    }
}

/// Whether a variable of an environment holds a secret. Such a name may also hold the place of one.
pub fn is_secret_variable(name: &OsStr, value: &OsStr) -> bool {
    let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
    (is_secret_name(&name) && !is_existing_path(&value))
        || password_in(&value).is_some_and(|it| !names_another(it))
}

/// What to hide of these names and values.
pub fn judge(assignments: &[(&str, &str)]) -> BTreeSet<Known> {
    let is_setting = |(name, value): &&(&str, &str)| is_setting(name) && !is_random(value);
    // A password that is also the project's name cannot be hidden wherever that stands.
    let settings: HashSet<_> = assignments.iter().filter(is_setting).map(|it| it.1).collect();
    let is_plain = |value: &str| {
        let is_mixed = !value.chars().all(char::is_alphabetic) && !is_number(value);
        value.len() < if is_mixed { MIN_MIXED_BYTES } else { MIN_BYTES }
            || has_word(COMMON_WORDS, value)
            || settings.contains(value)
    };
    let mut known = BTreeSet::new();
    for assignment @ &(name, value) in assignments {
        let is_secret = is_secret(name);
        let parts = passwords_within(value, is_secret && !is_setting(&assignment));
        let parts = parts.iter().filter(|it| !is_plain(it) && !names_another(it));
        known.extend(parts.flat_map(|it| everywhere(it)));
        if value.is_empty()
            || is_setting(&assignment)
            || has_word(SWITCHES, value)
            || names_another(value)
        {
            continue;
        }
        // Ten digits or more could be an account or a card, and are no port, size or time-out.
        let is_figure = is_number(value) && (value.len() < 10 || value.contains('.'));
        if !is_secret && (is_figure || has_word(COMMON_WORDS, value)) {
            continue;
        }
        known.extend(
            value.split(',').map(str::trim).filter(|it| is_random(it)).flat_map(everywhere),
        );
        // Such as a word, a phrase, a host, a path or a list.
        let may_be_ordinary = !is_number(value) && value.len() < PIECE_BYTES
            || value.contains(['.', '/', ':', ',', ' ']);
        if is_plain(value) || (!is_secret && !is_random(value) && may_be_ordinary) {
            let named = |joint| format!("{name}{joint}{value}");
            let spellings = SEPARATORS.map(named).map(|it| (it.len() - value.len(), it));
            known.extend(spellings.map(|(at, text)| Known::Named(text.into(), at)));
        } else {
            known.extend(everywhere(value));
        }
    }
    known
}

/// Each line of it as it is and as JSON spells it, and its long random pieces.
pub fn everywhere(value: &str) -> Vec<Known> {
    let lines = value.lines().map(str::trim).filter(|line| !line.starts_with("-----"));
    let least = if value.contains('\n') { PIECE_BYTES } else { MIN_MIXED_BYTES };
    let pieces = value.split(|it: char| it.is_whitespace() || ":;,?&=@/\"\\".contains(it));
    let pieces = pieces.filter(|it| it.len() >= PIECE_BYTES && looks_random(it.as_bytes()));
    let mut known = Vec::new();
    for text in lines.filter(|line| line.len() >= least || is_random(line)).chain(pieces) {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        known.extend([text.into(), escaped.into()].map(Known::Everywhere));
        let start = text.get(..START_BYTES).filter(|_| text.len() > START_BYTES);
        let is_telling = start.is_some_and(|it| looks_random(it.as_bytes()) && !it.contains('.'));
        known.extend(is_telling.then(|| Known::Begun(text.into())));
    }
    known
}

fn is_secret(name: &str) -> bool {
    is_secret_name(name) || has_word(SECRET_WORDS, last_word(name)) || is_webhook(name)
}

fn is_setting(name: &str) -> bool {
    let last = last_word(name);
    (has_word(QUALITIES, last) && !is_webhook(name))
        || ((has_word(SETTINGS, last) || name.ends_with("MODEL_ID")) && !is_secret(name))
}

/// Whoever has its address can post to it.
fn is_webhook(name: &str) -> bool {
    name.to_ascii_uppercase().contains("WEBHOOK")
}

fn last_word(name: &str) -> &str {
    name.rsplit(['_', '.', '-']).next().unwrap_or_default()
}

/// Whether a stretch of it is no word, name, number or version.
fn is_random(value: &str) -> bool {
    let mut pieces = value.split(|it: char| !it.is_ascii_alphanumeric());
    let is_name = |piece: &str| piece.len() < PIECE_BYTES && piece.chars().all(char::is_alphabetic);
    pieces.any(|it| it.len() >= MIN_BYTES && looks_random(it.as_bytes()) && !is_name(it))
}

fn is_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
}

/// A variable, a command or a file in which the secret is.
fn names_another(value: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    (value.starts_with("${") && value.ends_with('}'))
        || (value.starts_with("$(") && value.ends_with(')'))
        || value.strip_prefix('$').is_some_and(is_name)
        || is_existing_path(value)
        || is_key_file(value)
}

fn is_key_file(value: &str) -> bool {
    let is_path = value.chars().all(|it| it.is_ascii_alphanumeric() || "~/._-".contains(it));
    let extension = value.rsplit_once('.').map_or("", |(_, it)| it);
    is_path && has_word(EXTENSIONS, extension) && (value.contains('/') || extension != "key")
}

fn is_existing_path(value: &str) -> bool {
    value.starts_with('/') && std::path::Path::new(value).exists()
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}
