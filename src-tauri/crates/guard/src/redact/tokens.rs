//! Tokens that their issuers mark with a prefix.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::view::View;
use super::{is_hash, looks_random};

struct Kind {
    prefixes: &'static [&'static str],
    /// What its body holds besides letters and digits.
    signs: &'static str,
    least: usize,
    /// With a body this long it is whole, and the next row is no part of it.
    whole: usize,
}

const fn kind(prefixes: &'static [&str], signs: &'static str, least: usize, whole: usize) -> Kind {
    Kind { prefixes, signs, least, whole }
}

const ANY: usize = 4096;
const WEB_TOKEN: &str = "eyJ";

/// Of two prefixes that begin alike, the longer comes first.
const KINDS: &[Kind] = &[
    kind(&["sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-"], "_-", 16, ANY),
    kind(&["sk-"], "", 20, 48),
    kind(&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], "", 16, ANY), // Stripe
    kind(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_"], "", 30, 36),
    kind(&["github_pat_"], "_", 30, 82),
    kind(&["glpat-"], "_-", 20, 20),
    kind(&["AKIA", "ASIA"], "", 16, 16),
    kind(&["AIza"], "_-", 35, 35), // Google
    kind(&["ya29."], "_.-", 20, ANY),
    kind(&["xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], "-", 10, ANY), // Slack
    kind(&["hf_"], "", 30, 34),
    kind(&["gsk_", "xai-", "dop_v1_"], "", 30, ANY),
    kind(&["pypi-AgE"], "_-", 30, ANY),
    kind(&["SG."], "_.-", 60, 66), // SendGrid
    kind(&["AGE-SECRET-KEY-1"], "", 50, 58),
    kind(&[WEB_TOKEN], "_.-", 20, ANY),
];

fn prefixes() -> impl Iterator<Item = (&'static str, &'static Kind)> {
    KINDS.iter().flat_map(|kind| kind.prefixes.iter().map(move |&prefix| (prefix, kind)))
}

static PREFIXES: LazyLock<Regex> = LazyLock::new(|| {
    let all: Vec<_> = prefixes().map(|(prefix, _)| regex::escape(prefix)).collect();
    Regex::new(&all.join("|")).expect("the prefixes are tested")
});

/// `rows` is unwrapped, and `is_apart` says where something else has been left out of it.
pub fn find(rows: &View, is_apart: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(prefix) = PREFIXES.find_at(&rows.text, at) {
        let is_start = starts_word(rows, prefix.start()) || is_apart(prefix.start());
        let end = is_start.then(|| end_of(rows, prefix.range())).flatten();
        found.extend(end.map(|end| prefix.start()..end));
        at = end.unwrap_or(prefix.start() + 1);
    }
    found
}

/// Where a token could begin that is cut short at `end`.
pub fn unfinished(rows: &View, end: usize) -> Option<usize> {
    let is_begun = |&start: &usize| {
        let started = &rows.text[start..end];
        prefixes().any(|(prefix, kind)| match started.strip_prefix(prefix.as_bytes()) {
            Some(body) => body.iter().all(|&byte| kind.holds(byte)),
            None => prefix.as_bytes().starts_with(started),
        })
    };
    (end.saturating_sub(WEB_TOKEN_HEADER)..end).filter(|&at| starts_word(rows, at)).find(is_begun)
}

/// A web token's second part begins within this many bytes.
const WEB_TOKEN_HEADER: usize = 256;

impl Kind {
    fn holds(&self, byte: u8) -> bool {
        byte.is_ascii_alphanumeric() || self.signs.as_bytes().contains(&byte)
    }
}

fn starts_word(rows: &View, at: usize) -> bool {
    let before = &rows.text[at.saturating_sub(12)..at];
    let Some((last, earlier)) = before.split_last() else { return true };
    // An escaped line break ends in a letter, and so does a sequence that moves the cursor.
    let numbers = earlier.iter().rev().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    !(last.is_ascii_alphanumeric() || *last == b'_')
        || earlier.ends_with(b"\\")
        || earlier[..earlier.len() - numbers].ends_with(b"\x1b[")
        || rows.has_gap_at(at)
}

fn end_of(rows: &View, prefix: Range<usize>) -> Option<usize> {
    let (text, body) = (&rows.text, prefix.end);
    let (name, kind) = prefixes().find(|(it, _)| it.as_bytes() == &text[prefix.clone()])?;
    let run = |from: usize, to: usize| {
        from + text[from..to].iter().position(|&byte| !kind.holds(byte)).unwrap_or(to - from)
    };
    let mut least = kind.least;
    if name == WEB_TOKEN {
        let header = &text[body..run(body, text.len().min(body + WEB_TOKEN_HEADER))];
        let dot = memchr::memchr(b'.', header).filter(|&dot| header[dot..].starts_with(b".eyJ"))?;
        least = dot + 12;
    }
    let mut end = run(body, rows.next_gap(body));
    let (is_in_one_row, mut longest) = (end - body >= least, end - body);
    while end > body && rows.has_gap_at(end) && end - body < kind.whole {
        let piece = &text[end..run(end, rows.next_gap(end))];
        let is_name = !rows.has_gap_at(end + piece.len())
            && matches!(text.get(end + piece.len()), Some(b'=' | b':' | b'('));
        let is_more = end - body + piece.len() == kind.whole
            || (looks_random(piece) && !is_hash(piece) && !is_name && !begins_token(piece));
        if piece.is_empty() || !(end - body < least || is_more) {
            break;
        }
        (end, longest) = (end + piece.len(), longest.max(piece.len()));
    }
    let is_likely = is_in_one_row || longest >= 16 || looks_random(&text[body..end]);
    // A full stop after it belongs to the sentence.
    (end - body >= least && is_likely).then(|| end - usize::from(text[end - 1] == b'.'))
}

fn begins_token(piece: &[u8]) -> bool {
    prefixes().any(|(prefix, _)| prefix != WEB_TOKEN && piece.starts_with(prefix.as_bytes()))
}
