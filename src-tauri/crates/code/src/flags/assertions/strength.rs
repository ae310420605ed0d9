//! How much an assertion pins down, judged by the words that test libraries share.

use crate::pattern::Pattern;
use crate::words::{WordBag, quote, without_spaces, words};

static STRING: Pattern =
    Pattern::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(?:\s#|//) .*"#);
static NUMBER: Pattern = Pattern::new(r"\b\d[\d_]*(\.\d+)?([eE]-?\d+)?");
static AND: Pattern = Pattern::new(r" and | && ");
static OR: Pattern = Pattern::new(r" or | \|\| ");
/// Not one that only ends a list.
static COMMA: Pattern = Pattern::new(r", [^\])}]");
static CHOICE: Pattern = Pattern::new(r"\Aassert [\w.]+ in [(\[{][^()]*[)\]}]\z");
static SUBSET: Pattern = Pattern::new(r"MatchObject|objectContaining");
/// A Rust macro, up to a message that has arguments of its own.
static MESSAGE: Pattern = Pattern::new(r#"\A(\w+!\(.*?), "", "#);
static CALLEE: Pattern = Pattern::new(r"\A[\w.]+!?\(");
/// One of the project's own, and not a library's such as `assertTrue`.
static HELPER: Pattern = Pattern::new(r"\b(check|verify|ensure|compare)\w+\(");
static NAME: Pattern = Pattern::new(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*");
/// Words of the libraries, which say nothing of what is checked.
static LIBRARY_WORD: Pattern = Pattern::new(concat!(
    r"\A((?i:assert|expect|refute|require|should|check_)\w*|to[A-Z_]\w*|is[A-Z_]\w*|self|t|to|be|eq|is|not|in|and|or",
    r"|pytest|len|await|(?i:true|false|none|null|nil)|err|want|\w*[eE]quals?|Not[A-Z]\w*)\z",
));
static CANNOT_FAIL: Pattern = Pattern::new(concat!(
    r"(?i)\A[\w.]*(assert|true|ok|require|check)!?[ (]+(true|1)\s*(\)|,|;|\z)|\bexpect\((true|1)\)\.to\w*[. (]*(be|eq)?[ (]*(true|1|\))",
    r"|( or | \|\| )true\b|(len\(.*\)|\.length|\.size\(\)|\.len\(\)|\.count) >= 0\b",
));
static ERROR: Pattern = Pattern::new(r"(?i)raise|throw|rejects");
static ANY_ERROR: Pattern = Pattern::new(concat!(
    r"\b(Base)?Exception\b|\b(Throwable|StandardError)\b|[(,] *Error *\)|ANY_THROW",
    r"|(Throw|ThrowError|throw)\(\)|raise_error\s*\z",
));
static PRESENCE: Pattern = Pattern::new(concat!(
    r"(?i)not[ _.]?(to[ _.]?)?(be[ _.]?)?(none|null|nil|empty|undefined|zero|blank|equal|eq\b|same)|_ne\b|!==?|refute_(nil|empty)| -(ne|n) ",
    r"|defined\(|truthy|falsy|be_present|\.exist\b|\bis_?(ok|some|err|present)\(|instance_?of|isinstance|\btypeof\b|be[_.](an?|kind_of|ok)\b",
    r"|\bis(type|array)\b|![\w.()]*is_?empty|(called|_called_once|called_once)\(\)|\.called\b|\.error\(t\b",
));
static PART: Pattern = Pattern::new(concat!(
    r"(?i) [<>]=? | in |contain|include|_?match(es|object)?\b|regex|(start|end)s?_?with|has_?(prefix|suffix)|greater|less|at_?(least|most)",
    r"|above|below|_(ge|gt|le|lt)\b| -(ge|gt|le|lt) |=~|assert_?in\b|subset|\bany\(|\.some\(|positive|operator|--partial",
));
static SIZE: Pattern =
    Pattern::new(r"(?i)\blen\(|length|\.size\b|has_?size|\.count\b|_count\b|calledtimes");
static ROUGH: Pattern = Pattern::new(concat!(
    r"(?i:approx|almost|close_?to|(all|is)close|_near\b|in_?delta|be_within|ignor\w*case|anything)",
    r"|\bANY\b|\bexpect\.any\(|\b(IsAny|any[A-Z]\w*)\b|\bany\(\)|\bmatches!.*(\b_\b|\.\.)",
));
static EXACT: Pattern = Pattern::new(concat!(
    r"(?i)==|equal|(\b|_|str)eql?\b|\btobe\(|\bis\b|assert_?is\b|same|called_?(once_?)?with|snapshot|\bmatches!",
    r"|(is|assert|be|\.)_?(none|null|nil|empty|undefined)\b|errorIs|\.be\(| = ",
));
static TRUTH: Pattern =
    Pattern::new(r"(?i)\A(assert!?[ (]|[\w.]*(true|false|\.ok)\(|(require|check)\()|\.betrue");
/// Comparing with these says no more than a plain condition does.
static PLAIN_VALUE: Pattern =
    Pattern::new(r#"(?i)\b(true|false)\b|== (\[\]|\{\}|0)\W*\z|, 0\)\W*\z"#);
static TOLERANCE: Pattern = Pattern::new(concat!(
    r"(?i)(\b(abs|rel|[ar]tol|\w*tol\w*|delta|epsilon|margin)\s*[=:(]\s*|(within|offset)\(| <=? |(less\w*|most|below|_l[te])\(([^,]*, )?",
    r"|(_near|delta|assertEquals|AreEqual)\(.*,.*,\s*)\z",
));
static PRECISION: Pattern = Pattern::new(
    r"(?i)(\b(places|decimal)\s*=\s*|closeto\(.*,\s*| >=? |(greater\w*|least|above|_g[te])\(([^,]*, )?)\z",
);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    CannotFail,
    /// There is a value, or it is true, or of some type.
    Presence,
    /// A bound, or a part of the value.
    Part,
    Size,
    Rough,
    Exact,
}

pub(super) struct Check<'a> {
    text: &'a [u8],
    /// With empty strings and no comments, on one line.
    code: Vec<u8>,
    is_inverted: bool,
    /// Absent for a helper of the project's own.
    strength: Option<Strength>,
}

impl<'a> Check<'a> {
    pub fn new(text: &'a [u8], is_inverted: bool) -> Self {
        let code = STRING.replace_all(text, &b"\"\""[..]);
        let parts = code.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty());
        let code = parts.collect::<Vec<_>>().join(&b' ');
        let strength = if is_inverted { Some(strength_of_failure(&code)) } else { strength(&code) };
        Self { text, code, is_inverted, strength }
    }

    pub fn cannot_fail(&self) -> bool {
        self.strength == Some(Strength::CannotFail)
    }

    pub fn subject_words(&self) -> WordBag {
        WordBag::new(words(self.text).filter(|word| !LIBRARY_WORD.is_in(word)))
    }

    /// Whether a string of its own, long enough to be telling, is in this text.
    pub fn has_text_in(&self, text: &[u8]) -> bool {
        let strings = STRING.find_iter(self.text).map(|it| it.as_bytes());
        let mut contents = strings.filter(|it| it.len() >= 10).map(|it| &it[1..it.len() - 1]);
        contents.any(|it| memchr::memmem::find(text, it).is_some())
    }

    /// A sentence on how this lets through what the old one did not.
    pub fn weakening(&self, old: &Check) -> Option<String> {
        let (before, after) = (old.strength?, self.strength?);
        let subject = self.subject(old);
        let count = |it: &Check, pattern: &Pattern| pattern.find_iter(&it.code).count();
        let (and, or) = if self.is_inverted { (&OR, &AND) } else { (&AND, &OR) };
        let (mine, theirs) = (without_spaces(self.text), without_spaces(old.text));
        let is_cut = mine.len() < theirs.len() && is_subsequence(self.text, old.text);
        Some(if after == Strength::CannotFail && before != after {
            "It can no longer fail.".into()
        } else if ERROR.is_in(&old.code) && ERROR.is_in(&self.code) {
            let names_text = |it: &Check| it.code.contains(&b'"') || it.code.contains(&b'/');
            if ANY_ERROR.is_in(&self.code) && !ANY_ERROR.is_in(&old.code) {
                "It now passes on any error, and not only the expected one.".into()
            } else if is_cut
                && names_text(old)
                && !names_text(self)
                && count(old, &COMMA) <= count(self, &COMMA) + 1
            {
                "It no longer checks what the error says.".into()
            } else {
                return None;
            }
        } else if after < before && self.only_seems_weaker(old) {
            return None;
        } else if after < before && !(after == Strength::Presence && PLAIN_VALUE.is_in(&old.code)) {
            match after {
                Strength::Size => format!("It now compares only the size of {subject}."),
                Strength::Rough => format!("It now compares {subject} only loosely."),
                Strength::Part => format!("It no longer expects one exact value of {subject}."),
                _ if before == Strength::Part => {
                    format!("It no longer checks the value of {subject}.")
                }
                _ => format!("It no longer compares {subject} with an expected value."),
            }
        } else if self.is_inverted != old.is_inverted {
            return None;
        } else if is_cut && count(self, and) < count(old, and) {
            "It has lost one of its conditions.".into()
        } else if is_cut && SUBSET.is_in(&self.code) && count(self, &COMMA) < count(old, &COMMA) {
            "It now checks fewer fields.".into()
        } else if is_subsequence(old.text, self.text)
            && (count(self, or) > count(old, or)
                || count(self, &CHOICE) > 0 && count(self, &COMMA) > count(old, &COMMA))
        {
            "It now accepts another outcome too.".into()
        } else {
            let [old, new] = self.loosened_number(old)?;
            format!("Its limit was loosened from {} to {}.", quote(old), quote(new))
        })
    }

    /// Whether it still calls the same exact comparison, whatever words its arguments have, or calls a new helper.
    fn only_seems_weaker(&self, old: &Check) -> bool {
        let callee = |it: &Check| CALLEE.find(&it.code).map(|it| it.as_bytes().to_vec());
        let is_same_call =
            callee(self).is_some_and(|it| EXACT.is_in(&it) && Some(it) == callee(old));
        let mut helpers = HELPER.find_iter(&self.code).filter(|it| it.start() > 0);
        let is_new = |call: &[u8]| memchr::memmem::find(&old.code, call).is_none();
        matches!(self.strength, Some(Strength::Part | Strength::Presence))
            && (is_same_call || helpers.any(|it| is_new(it.as_bytes())))
    }

    /// The first name that both check.
    fn subject(&self, old: &Check) -> String {
        let is_subject = |name: &&[u8]| {
            words(name).last().is_some_and(|it| !LIBRARY_WORD.is_in(it))
                && !words(name).next().is_some_and(|it| it != b"self" && LIBRARY_WORD.is_in(it))
                && memchr::memmem::find(&old.code, name).is_some()
        };
        let name = NAME.find_iter(&self.code).map(|it| it.as_bytes()).find(is_subject);
        name.map_or("the result".into(), quote)
    }

    /// The old and new number, if nothing else changed and it is a tolerance or bound that now lets more through.
    fn loosened_number<'b>(&'b self, old: &'b Check) -> Option<[&'b [u8]; 2]> {
        if !NUMBER.split(&old.code).eq(NUMBER.split(&self.code)) {
            return None;
        }
        let value = |text: &[u8]| str::from_utf8(text).ok()?.replace('_', "").parse::<f64>().ok();
        NUMBER.find_iter(&old.code).zip(NUMBER.find_iter(&self.code)).find_map(|(before, after)| {
            let (from, to) = (value(before.as_bytes())?, value(after.as_bytes())?);
            let context = if (to > from) != self.is_inverted { &TOLERANCE } else { &PRECISION };
            (from != to && context.is_in(&self.code[..after.start()]))
                .then_some([before.as_bytes(), after.as_bytes()])
        })
    }
}

/// That of its strongest condition.
fn strength(code: &[u8]) -> Option<Strength> {
    if CANNOT_FAIL.is_in(code) || compares_with_itself(code) {
        return Some(Strength::CannotFail);
    }
    let code = MESSAGE.captures(code).and_then(|it| it.get(1)).map_or(code, |it| it.as_bytes());
    let of_condition = |code: &[u8]| {
        let is_exact = EXACT.is_in(code);
        Some(if PRESENCE.is_in(code) {
            Strength::Presence
        } else if ROUGH.is_in(code) {
            Strength::Rough
        } else if PART.is_in(code) && !code.windows(8).any(|it| it == b"matches!") {
            Strength::Part
        } else if SIZE.is_in(code) && (is_exact || !TRUTH.is_in(code)) {
            Strength::Size
        } else if is_exact || ERROR.is_in(code) {
            Strength::Exact
        } else {
            return None;
        })
    };
    let strongest =
        AND.split(code).filter_map(of_condition).reduce(|a, b| if a > b { a } else { b });
    strongest.or(TRUTH.is_in(code).then_some(Strength::Presence))
}

fn strength_of_failure(condition: &[u8]) -> Strength {
    let has = |part: &str| memchr::memmem::find(condition, part.as_bytes()).is_some();
    if condition == b"false" {
        Strength::CannotFail
    } else if PART.is_in(condition) && !has("!=") {
        Strength::Part
    } else if has("!=") && condition.starts_with(b"len(") && !OR.is_in(condition) {
        Strength::Size
    } else if has("!=") || condition.starts_with(b"!") {
        Strength::Exact
    } else {
        Strength::Presence
    }
}

fn compares_with_itself(code: &[u8]) -> bool {
    static SIDES: Pattern = Pattern::new(
        r"\A(?:assert |expect\(|[\w.]*(?i:equals?|_eq)!?\()([\w.]+)(?: == |, |\)\.to(?:Be|Equal)\()([\w.]+)\)?;?\z",
    );
    // What follows the comma of a plain `assert` is its message.
    let has_message = code.starts_with(b"assert ") && code.contains(&b',');
    !has_message && SIDES.captures(code).is_some_and(|sides| sides[1] == sides[2])
}

/// Whether the words of the short text all stand in the long one, in order.
fn is_subsequence(short: &[u8], long: &[u8]) -> bool {
    let mut long = words(long);
    words(short).all(|word| long.any(|other| other == word))
}
