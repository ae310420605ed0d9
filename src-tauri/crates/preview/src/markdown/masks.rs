//! Where Belay reads Markdown otherwise than its library does: prices, emphasis in Chinese, Japanese and Korean, and MDX.
//!
//! The library has no option for these. So a character that would mislead it is masked by another of the same length,
//! and the events are given back the text that was written.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

use super::parse::{Located, nesting};

/// Control codes, which are neither punctuation nor syntax, for `$` and `<`.
const DOLLAR: &str = "\x01";
const BRACKET: &str = "\x02";
/// Punctuation of one to four bytes.
const PUNCTUATION: [&str; 4] = [",", "¡", "、", "\u{10100}"];
/// Masking two prices can leave the signs of others to be paired.
const ROUNDS: usize = 3;

/// The text that the library is to parse.
pub fn masked(text: &str, options: Options, is_mdx: bool) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    if is_mdx {
        let is_component = |at: &usize| {
            let rest = &text[at + 1..];
            rest.strip_prefix('/')
                .unwrap_or(rest)
                .starts_with(|it: char| it.is_ascii_uppercase() || it == '>')
        };
        mask(
            &mut masked,
            text.match_indices('<')
                .map(|(at, _)| at)
                .filter(is_component)
                .map(|at| (at, BRACKET))
                .collect(),
        );
    }
    for _ in 0..ROUNDS {
        let prices = prices(&masked, options);
        if prices.is_empty() {
            break;
        }
        mask(&mut masked, prices);
    }
    let letters = letters_beside_emphasis(&masked, options);
    mask(&mut masked, letters);
    masked
}

fn mask(text: &mut Cow<str>, masks: Vec<(usize, &str)>) {
    for (at, mask) in masks {
        text.to_mut().replace_range(at..at + mask.len(), mask);
    }
}

/// The signs of what the library takes for a formula, such as `$5-$10`, `5$/10$` or `$HOME/$USER`.
fn prices(text: &str, options: Options) -> Vec<(usize, &'static str)> {
    if !text.contains('$') {
        return Vec::new();
    }
    let is_price = |(event, range): &Located| {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let Event::InlineMath(inside) = event else { return false };
        reads_as_prose(inside)
            || (before.ends_with(|it: char| it.is_ascii_digit())
                || after.starts_with(|it: char| {
                    it.is_ascii_digit() || it.is_ascii_uppercase() || "{_".contains(it)
                }))
    };
    let found = Parser::new_ext(text, options).into_offset_iter().filter(is_price);
    let signs = |(_, range): Located| {
        text[range.clone()].match_indices('$').map(move |(at, _)| range.start + at)
    };
    found.flat_map(signs).map(|at| (at, DOLLAR)).collect()
}

/// An amount and then a word, as in `$5 (US$)`, with nothing that only a formula has.
fn reads_as_prose(inside: &str) -> bool {
    let is_word = |it: &str| {
        it.trim_matches(['(', ',', '.']).chars().filter(|it| it.is_alphabetic()).count() > 1
    };
    inside.starts_with(|it: char| it.is_ascii_digit())
        && !inside.contains(['\\', '^', '_', '=', '{', '+', '<', '>'])
        && inside.split_whitespace().skip(1).any(is_word)
}

/// CommonMark lets `**` between punctuation and a letter only open, or only close. These scripts have no spaces to
/// help it, so there the letter is taken for punctuation too.
fn letters_beside_emphasis(text: &str, options: Options) -> Vec<(usize, &'static str)> {
    let mut letters = Vec::new();
    let starts = text.match_indices('*').map(|(at, _)| at).filter(|&at| !text[..at].ends_with('*'));
    for start in starts {
        let end = text.len() - text[start..].trim_start_matches('*').len();
        let (Some(before), Some(after)) =
            (text[..start].chars().next_back(), text[end..].chars().next())
        else {
            continue;
        };
        let (at, letter, other) = match before.is_alphanumeric() {
            true => (start - before.len_utf8(), before, after),
            false => (end, after, before),
        };
        let is_punctuation = !other.is_alphanumeric() && !other.is_whitespace() && other != '\\';
        if letter.is_alphanumeric() && is_punctuation && (is_cjk(letter) || is_cjk(other)) {
            letters.push((at, PUNCTUATION[letter.len_utf8() - 1]));
        }
    }
    if !letters.is_empty() {
        // Not in code, a formula or an address.
        let events = Parser::new_ext(text, options).into_offset_iter();
        let mut prose: Vec<_> =
            events.filter(|it| matches!(it.0, Event::Text(_))).map(|it| it.1).collect();
        prose.sort_by_key(|range| range.start);
        letters.retain(|(at, _)| {
            prose.get(prose.partition_point(|it| it.end <= *at)).is_some_and(|it| it.contains(at))
        });
    }
    letters
}

fn is_cjk(character: char) -> bool {
    matches!(character, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}'
        | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe6f}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// An event of the masked text, as one of the text that was `written`.
pub fn unmasked<'a>((event, range): Located, masked: &str, written: &'a str) -> Located<'a> {
    let plain = |text: CowStr| CowStr::from(text.replace(DOLLAR, "$").replace(BRACKET, "<"));
    let event = match event {
        Event::Text(text) if masked.get(range.clone()) == Some(&text) => {
            Event::Text(written[range.clone()].into())
        }
        Event::Text(text) => Event::Text(plain(text)),
        Event::Code(text) => Event::Code(plain(text)),
        Event::Html(text) => Event::Html(plain(text)),
        Event::InlineHtml(text) => Event::InlineHtml(plain(text)),
        Event::InlineMath(text) => Event::InlineMath(plain(text)),
        Event::DisplayMath(text) => Event::DisplayMath(plain(text)),
        other => other.into_static(),
    };
    (event, range)
}

/// MDX's `import` and `export` statements are shown as code.
pub fn show_statements<'a>(events: Vec<Located<'a>>, text: &'a str) -> Vec<Located<'a>> {
    let (mut shown, mut depth, mut statement) =
        (Vec::with_capacity(events.len()), 0, Range::default());
    for (event, range) in events {
        let written = text.get(range.clone()).unwrap_or_default();
        let is_first = depth == 0 && event == Event::Start(Tag::Paragraph);
        depth += nesting(&event);
        if is_first && (written.starts_with("import ") || written.starts_with("export ")) {
            let start = Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("jsx".into())));
            let code = [start, Event::Text(written.into()), Event::End(TagEnd::CodeBlock)];
            shown.extend(code.map(|event| (event, range.clone())));
            statement = range;
        } else if !statement.contains(&range.start) {
            shown.push((event, range));
        }
    }
    shown
}
