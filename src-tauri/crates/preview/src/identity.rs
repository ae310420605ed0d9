//! Ids of rows and records, and how spreadsheets and other programs damage them.

use std::borrow::Cow;

use belay_protocol::review::WarningCode;

/// Spreadsheets show a whole number in full up to 11 digits.
const MIN_ROUNDED_DIGITS: usize = 12;
/// As many as a spreadsheet keeps.
pub(crate) const KEPT_DIGITS: usize = 15;

/// Whether the last word of a column's or a key's name is one of these, as in `user_id` and `userId`.
pub(crate) fn last_word_is(name: &str, words: &[&str]) -> bool {
    let last = name.trim().rsplit([' ', '_', '-', '.']).next().unwrap_or_default();
    let is_hump = |two: &[u8]| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase();
    let humped = &last[last.as_bytes().windows(2).rposition(is_hump).map_or(0, |at| at + 1)..];
    words.iter().any(|word| humped.eq_ignore_ascii_case(word))
}

pub(crate) fn is_id_column(name: &str) -> bool {
    last_word_is(name, &["id", "key", "sku", "code", "uuid", "guid", "isbn"])
}

/// Whether a column of this name says which thing a row is about.
pub(crate) fn is_identifying_column(name: &str) -> bool {
    let words = ["name", "username", "email", "phone", "url", "slug", "zip", "zipcode", "postcode"];
    is_id_column(name) || last_word_is(name, &words)
}

/// Whether `new` is `old`, but for case, padding, the way a number is written, or damage.
pub(crate) fn is_same(old: &str, new: &str) -> bool {
    let (old, new) = (old.trim(), new.trim());
    let is_short = |text: &str| text.len() <= KEPT_DIGITS && !text.contains(char::is_alphabetic);
    let number = |text: &str| text.parse::<f64>().ok().filter(|_| is_short(text));
    canonical(old) == canonical(new)
        || number(old).is_some_and(|was| number(new) == Some(was))
        || is_rounded(old, new)
}

/// Without case, padding, leading zeros or a `.0`.
pub(crate) fn canonical(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    match whole_number(text) {
        Some(number) => number.into(),
        None if text.contains(char::is_uppercase) => text.to_lowercase().into(),
        None => text.into(),
    }
}

/// The digits that count, if it is a whole number.
pub(crate) fn whole_number(text: &str) -> Option<&str> {
    let digits = Some(without_point(text)).filter(|digits| is_digits(digits))?;
    Some(&digits[digits.bytes().position(|digit| digit != b'0').unwrap_or(digits.len() - 1)..])
}

/// The value of a number that is long enough to be rounded, or has been.
pub(crate) fn long_number(text: &str) -> Option<f64> {
    let may_be = text.starts_with(|first: char| first.is_ascii_digit())
        && (text.len() >= MIN_ROUNDED_DIGITS || text.contains(['e', 'E']));
    let number = may_be.then(|| text.replace(',', ".").parse::<f64>().ok())??;
    (number.is_finite() && number >= 1e11).then_some(number)
}

/// How many digits a number such as `5.9E+12` shows.
pub(crate) fn shown_digits(text: &str) -> Option<usize> {
    Some(text.split_once(['e', 'E'])?.0.bytes().filter(u8::is_ascii_digit).count())
}

/// The damage that made `new` of `old`, if that is all that happened to it.
pub(crate) fn damage(old: &str, new: &str) -> Option<WarningCode> {
    let (old, new) = (old.trim(), new.trim());
    if lost_zeros(old, new) {
        return Some(WarningCode::LeadingZeros);
    }
    is_rounded(old, new).then_some(WarningCode::RoundedIds)
}

/// What a warning says of the cells or values that have it.
pub(crate) const DAMAGES: [(WarningCode, &str); 2] = [
    (WarningCode::LeadingZeros, "lost leading zeros"),
    (WarningCode::RoundedIds, "had a long number rounded"),
];

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A column with gaps becomes floating-point numbers.
pub(crate) fn without_point(number: &str) -> &str {
    number.strip_suffix(".0").or(number.strip_suffix(",0")).unwrap_or(number)
}

fn lost_zeros(old: &str, new: &str) -> bool {
    let new = without_point(new);
    is_digits(new)
        && old
            .strip_suffix(new)
            .is_some_and(|lost| !lost.is_empty() && lost.bytes().all(|byte| byte == b'0'))
}

/// Only the ways in which programs round count, since the next id in a series is close to the last one too.
fn is_rounded(old: &str, new: &str) -> bool {
    if old.len() < MIN_ROUNDED_DIGITS || !is_digits(old) || whole_number(old) == whole_number(new) {
        return false;
    }
    let (Ok(was), Ok(is)) = (old.parse::<f64>(), new.replace(',', ".").parse::<f64>()) else {
        return false;
    };
    let last_place = |digits: usize| 10_f64.powi(was.log10() as i32 + 1 - digits.min(99) as i32);
    // Fast parsers miss the nearest double by a little.
    let drift = (was - is).abs();
    let is_near = drift < was * 1e-15;
    if let Some(digits) = shown_digits(new) {
        return is_near || drift <= last_place(digits) && drift < was * 0.01;
    }
    let Some((old, digits)) = whole_number(old).zip(whole_number(new)) else { return false };
    let is_cut = || {
        digits.trim_end_matches('0').len() <= KEPT_DIGITS
            && (digits.len() == old.len() && digits[..KEPT_DIGITS] == old[..KEPT_DIGITS]
                || format!("{was:.14e}") == format!("{is:.14e}"))
    };
    // JavaScript writes the shortest digits that give the same double, and C all of them.
    let is_double = || digits == format!("{was}") || digits == format!("{was:.0}");
    old.len() > KEPT_DIGITS && (is_cut() || is_double() || is_near && without_point(new) != new)
}
