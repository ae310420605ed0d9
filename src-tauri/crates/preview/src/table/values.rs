//! What a column's cells stand for, and keys whose bytes sort as those values do.

use belay_protocol::paging::ColumnKind;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::dates::instant;

/// A column's kind is judged on about this many cells, spread over it.
const SAMPLE: usize = 1_000;
#[derive(Clone, Copy)]
pub enum Kind {
    Number { point: char },
    Date { day_first: bool },
    Text,
}

impl Kind {
    /// The reading that fits the most cells, if it fits more than half: a stray `#N/A` or a row of units must not
    /// make numbers sort as text.
    pub fn of<'a>(cells: impl ExactSizeIterator<Item = &'a str>, delimiter: char) -> Self {
        let stride = cells.len().div_ceil(SAMPLE).max(1);
        let present: Vec<&str> = cells.step_by(stride).filter(|cell| !is_missing(cell)).collect();
        let is_enough = |fitting: usize| fitting * 2 > present.len();

        // Where both fit, as for "1,234", semicolons speak for a decimal comma.
        let points = if delimiter == ';' { [',', '.'] } else { ['.', ','] };
        let [usual, other] =
            points.map(|point| present.iter().filter_map(|cell| number(cell, point)).count());
        if is_enough(usual.max(other)) {
            return Self::Number { point: points[usize::from(other > usual)] };
        }

        let [by_day, by_month] = [true, false].map(|day_first| {
            present.iter().filter_map(|cell| instant(cell, day_first)).collect::<Vec<_>>()
        });
        // Dates that read both ways, such as 01/02/2026 alone, stay text.
        let is_clear = by_day.len() != by_month.len() || by_day == by_month;
        if is_clear && is_enough(by_day.len().max(by_month.len())) {
            return Self::Date { day_first: by_day.len() >= by_month.len() };
        }
        Self::Text
    }

    /// Says whether the cell is of this kind. If not, it gets the key of a text.
    pub fn write_key(self, cell: &str, key: &mut Vec<u8>) -> bool {
        match self {
            Self::Number { point } if let Some(number) = number(cell, point) => number.write(key),
            Self::Date { day_first } if let Some(nanoseconds) = instant(cell, day_first) => {
                key.extend((nanoseconds ^ i128::MIN).to_be_bytes());
            }
            _ => {
                write_text(cell, key);
                return matches!(self, Self::Text);
            }
        }
        true
    }
}

impl From<Kind> for ColumnKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Number { .. } => Self::Number,
            Kind::Date { .. } => Self::Date,
            Kind::Text => Self::Text,
        }
    }
}

pub(super) fn is_missing(cell: &str) -> bool {
    ["", "-", "na", "n/a", "nan", "null", "none"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// `0.digits × 10^exponent`, exactly: long ids are equal as floating-point numbers.
struct Number {
    is_negative: bool,
    digits: String,
    exponent: i32,
}

impl Number {
    fn write(&self, key: &mut Vec<u8>) {
        let significant = self.digits.trim_start_matches('0');
        if significant.is_empty() {
            return key.push(1);
        }
        let exponent = self.exponent - (self.digits.len() - significant.len()) as i32;
        let digits = significant.trim_end_matches('0').bytes().chain([0]);
        let bytes = (exponent ^ i32::MIN).to_be_bytes().into_iter().chain(digits);
        key.push(if self.is_negative { 0 } else { 2 });
        key.extend(bytes.map(|byte| if self.is_negative { !byte } else { byte }));
    }
}

fn number(cell: &str, point: char) -> Option<Number> {
    let is_trimming =
        |c: char| c.is_whitespace() || "$¢£¥%'’".contains(c) || ('₠'..='⃀').contains(&c);
    let figures = cell.chars().filter(|&c| !is_trimming(c));
    // Full-width digits become plain ones.
    let bare: String = if cell.is_ascii() { figures.collect() } else { figures.nfkc().collect() };
    let in_brackets = bare.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = in_brackets.or_else(|| bare.strip_prefix(['-', '−']));
    let unsigned = negated.or_else(|| bare.strip_prefix('+')).unwrap_or(&bare);
    let is_negative = negated.is_some();
    if ["inf", "infinity", "∞"].iter().any(|word| unsigned.eq_ignore_ascii_case(word)) {
        return Some(Number { is_negative, digits: "1".into(), exponent: i32::MAX });
    }
    let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));

    let separator = if point == '.' { ',' } else { '.' };
    if let Some((first, rest)) = whole.split_once(separator) {
        // In threes, or in twos and a last three as in India.
        let mut groups = rest.rsplit(separator).map(str::len);
        let is_grouped = groups.next() == Some(3) && groups.all(|length| matches!(length, 2 | 3));
        if !is_grouped || !matches!(first.len(), 1..=3) || first.starts_with('0') {
            return None;
        }
    }
    let mut digits = whole.replace(separator, "");
    let exponent = digits.len() as i32 + i32::from(power.parse::<i16>().ok()?);
    digits += fraction;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then_some(Number { is_negative, digits, exponent })
}

/// Blind to case and accents, with "item 9" before "item 10".
fn write_text(cell: &str, key: &mut Vec<u8>) {
    let folded = match cell.is_ascii() {
        true => cell.to_ascii_lowercase(),
        false => {
            cell.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
        }
    };
    for run in folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run);
        }
    }
}
