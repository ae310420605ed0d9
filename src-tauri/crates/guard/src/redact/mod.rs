//! Finds secrets by their shape, their name, their place or their known value. Each search is one pass.

mod keys;
mod named;
mod passwords;
mod stream;
mod tokens;
mod values;
mod view;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
pub use stream::StreamRedactor;
pub use values::is_secret_variable;
use values::{Known, Values};
use view::View;

use crate::config::SecretPattern;
use crate::env_file::{self, Assignment};

pub const REDACTED: &str = "[redacted]";

/// No terminal in use wraps a narrower row.
const MIN_ROW_BYTES: usize = 20;

/// Knows secrets by their shapes and names, and by the values that it has been told of. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Redactor {
    patterns: Arc<[SecretPattern]>,
    values: Arc<Values>,
}

#[derive(Clone)]
struct Found {
    /// Where the text that shows it for a secret begins.
    from: usize,
    secret: Range<usize>,
    /// Known only by a name or a place, which examples and tests have too.
    is_guess: bool,
}

impl Found {
    fn certain(from: usize, secret: Range<usize>) -> Self {
        Self { from, secret, is_guess: false }
    }

    fn guessed(from: usize, secret: Range<usize>) -> Self {
        Self { from, secret, is_guess: true }
    }

    fn placed(self, view: &View) -> Self {
        Self { from: view.place(self.from), secret: view.span(self.secret), ..self }
    }
}

struct Search {
    /// In order of their starts. They may overlap.
    found: Vec<Found>,
    /// Where something begins that a further row could make a secret, or a longer one.
    unfinished: Option<usize>,
}

impl Redactor {
    pub(crate) fn new(patterns: Vec<SecretPattern>) -> Self {
        Self { patterns: patterns.into(), values: Arc::default() }
    }

    /// Also knows those of an environment's variables that are secret.
    pub fn with_variables<Name: AsRef<OsStr>, Value: AsRef<OsStr>>(
        &self,
        variables: impl IntoIterator<Item = (Name, Value)>,
    ) -> Self {
        let text = |text: &OsStr| text.to_string_lossy().into_owned();
        let secret =
            variables.into_iter().filter(|it| is_secret_variable(it.0.as_ref(), it.1.as_ref()));
        let secret: Vec<_> = secret.map(|it| (text(it.0.as_ref()), text(it.1.as_ref()))).collect();
        self.with_assignments(&secret)
    }

    /// Also knows the values that `.env` files give to these names, apart from ordinary ones such as `true`.
    pub fn with_assignments<'a>(&self, all: impl IntoIterator<Item = &'a Assignment>) -> Self {
        let all: Vec<_> = all.into_iter().map(|(name, value)| (&**name, value.trim())).collect();
        self.with(values::judge(&all))
    }

    /// Also knows the `.env` files in this folder, and above it in its repository.
    pub fn with_env_files_around(&self, folder: &Path) -> Self {
        self.with_assignments(&env_file::around(folder))
    }

    /// For quoting a part of this file: a line from the middle of a private key does not show what it is.
    pub fn with_keys_in(&self, file: &[u8]) -> Self {
        let bodies = keys::find(file).0.into_iter().map(|key| &file[key.secret]);
        let bodies = bodies.map(|body| String::from_utf8_lossy(body).replace("\\n", "\n"));
        self.with(bodies.flat_map(|body| values::everywhere(&body)).collect())
    }

    fn with(&self, more: BTreeSet<Known>) -> Self {
        let values = self.values.and(more).map_or_else(|| self.values.clone(), Arc::new);
        Self { values, ..self.clone() }
    }

    pub(crate) fn hide_secrets(&self, text: &str) -> String {
        let redacted = replace(text.as_bytes(), &self.search(text.as_bytes(), false).found);
        // Only a user's pattern can end inside a character.
        String::from_utf8(redacted)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
    }

    /// Without what looks like an example.
    pub(crate) fn likely(&self, text: &[u8]) -> Vec<Range<usize>> {
        // A guess must also look like a key: long enough not to be a word, random, and in one piece.
        let is_likely = |it: &Found| {
            let value = &text[it.secret.clone()];
            !is_example(value)
                && (!it.is_guess
                    || (value.len() >= 10 && looks_random(value) && !value.contains(&b' ')))
        };
        self.search(text, false).found.into_iter().filter(is_likely).map(|it| it.secret).collect()
    }

    fn search(&self, whole: &[u8], may_go_on: bool) -> Search {
        let plain = View::uncoloured(whole);
        let (text, rows) = (&plain.text[..], View::unwrapped(&plain.text));

        let own = self.patterns.iter().flat_map(|it| it.pattern.0.find_iter(text));
        let own = own.filter(|it| !it.is_empty()).map(|it| Found::certain(it.start(), it.range()));
        let mut found: Vec<_> = named::find(text).into_iter().chain(own).collect();
        found.iter_mut().for_each(|it| it.secret.end = end_of_wrapped(text, it.secret.end));

        let tokens = tokens::find(&rows, |at| plain.has_gap_at(rows.place(at)));
        let tokens = tokens.into_iter().map(|it| Found::certain(it.start, it));
        found.extend(tokens.chain(self.values.find(&rows)).map(|it| it.placed(&rows)));
        let (keys, open_key) = keys::find(text);
        found.extend(keys);

        let end = text.trim_ascii_end().len();
        let at_end = found.iter().filter(|it| it.secret.end >= end).map(|it| it.from);
        let started = may_go_on.then(|| self.started(&rows)).flatten().map(|at| rows.place(at));
        let unfinished = at_end.chain(open_key).chain(started).min().map(|at| plain.place(at));
        let mut found: Vec<_> = found.into_iter().map(|it| it.placed(&plain)).collect();
        found.sort_by_key(|it| it.secret.start);
        Search { found, unfinished }
    }

    /// Where the start of a token, of a known value or of an address's password ends the text.
    fn started(&self, rows: &View) -> Option<usize> {
        let text = rows.text.trim_ascii_end();
        let slash = memchr::memrchr(b'/', text).filter(|&at| {
            let rest = &text[at..];
            text[..at].ends_with(b":/")
                && rest.contains(&b':')
                && rest.iter().all(u8::is_ascii_graphic)
        });
        let values = self.values.started(text).into_iter();
        values.chain(slash).chain(tokens::unfinished(rows, text.len())).min()
    }
}

/// Follows a value that ends a row into the next ones, while they begin with more of its kind and are no wider.
fn end_of_wrapped(text: &[u8], mut end: usize) -> usize {
    loop {
        let feed = end + text[end..].iter().take_while(|&&byte| byte == b'\r').count();
        let is_last = text.get(feed) == Some(&b'\n');
        let Some(wrap) = is_last.then(|| view::wrap_at(text, feed)).flatten() else { return end };
        let width = end - memchr::memrchr(b'\n', &text[..end]).map_or(0, |at| at + 1);
        let rest = &text[wrap.end..];
        let is_end = |byte: &u8| !byte.is_ascii_graphic() || b"\"'`".contains(byte);
        let piece = &rest
            [..rest.iter().take(width + 1).position(is_end).unwrap_or(rest.len().min(width + 1))];
        let unpadded =
            &piece[..piece.iter().rposition(|&byte| byte != b'=').map_or(0, |last| last + 1)];
        let is_more = looks_random(piece)
            && !is_hash(piece)
            && !unpadded.iter().any(|it| b"=:(.".contains(it));
        if width < MIN_ROW_BYTES || piece.len() > width || !is_more {
            return end;
        }
        end = wrap.end + piece.len();
    }
}

/// The colours inside a secret stay, so that what follows is drawn as it was.
fn replace(text: &[u8], found: &[Found]) -> Vec<u8> {
    let (mut redacted, mut done) = (Vec::with_capacity(text.len()), 0);
    for (index, Found { secret, .. }) in found.iter().enumerate() {
        if secret.start > done || index == 0 {
            redacted.extend_from_slice(&text[done..secret.start]);
            redacted.extend_from_slice(REDACTED.as_bytes());
        }
        let hidden = &text[secret.start.max(done)..secret.end.max(done)];
        view::colours(hidden).for_each(|colour| redacted.extend_from_slice(&hidden[colour]));
        done = done.max(secret.end);
    }
    redacted.extend_from_slice(&text[done..]);
    redacted
}

/// Whether it turns between digits, small letters and capitals more often than words do.
fn looks_random(text: &[u8]) -> bool {
    let is_turn = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'0'..=b'9', letter) | (letter, b'0'..=b'9') => letter.is_ascii_alphabetic(),
        (first, second) => first.is_ascii_lowercase() && second.is_ascii_uppercase(),
    };
    let turns = text.windows(2).filter(is_turn).count();
    // Random letters and digits turn about every second character, so one in eight leaves room for chance.
    turns >= 2 && turns * 8 >= text.len()
}

/// As documentation spells a token, such as `xoxb-your-bot-token`.
fn is_example(text: &[u8]) -> bool {
    let signs: [&[u8]; 5] = [b"EXAMPLE", b"your-", b"your_", b"YOUR_", b"YOUR-"];
    let is_blanked = |blank: &[u8]| text.ends_with(blank);
    signs.iter().any(|sign| memchr::memmem::find(text, sign).is_some())
        || is_blanked(b"xxxxxxxx")
        || is_blanked(b"XXXXXXXX")
}

/// By its length: a short commit id, MD5, a UUID, SHA-1 or SHA-256.
fn is_hash(text: &[u8]) -> bool {
    [7, 32, 36, 40, 64].contains(&text.len())
        && text.iter().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f' | b'-'))
}

pub fn is_secret_name(name: &str) -> bool {
    const ANYWHERE: [&str; 4] = ["SECRET", "PASSWORD", "PASSWD", "PASSPHRASE"];
    const WORDS: [&str; 8] =
        ["KEY", "APIKEY", "TOKEN", "PASS", "PAT", "CREDENTIAL", "CREDENTIALS", "COOKIE"];
    const ENDINGS: [&str; 4] = ["TOKEN", "_PWD", "_AUTH", "_DSN"];
    let name = name.to_ascii_uppercase();
    // git's numbered settings are GIT_CONFIG_KEY_0 and so on.
    !name.starts_with("GIT_CONFIG_KEY_")
        && (ANYWHERE.iter().any(|word| name.contains(word))
            || name.split(['_', '-']).any(|word| WORDS.contains(&word))
            || ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the patterns are tested")
}
