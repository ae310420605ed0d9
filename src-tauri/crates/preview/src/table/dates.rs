//! Dates in cells: when they are, for sorting, and whether their day and month have changed places.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

const MONTHS: &str =
    "january february march april may june july august september october november december";

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?xi-u) ^ (?:T|,?\ ) ([0-9]{1,2}):([0-9]{2}) (?: :([0-9]{2}) (?:[.,]([0-9]{1,9}))? )? \ ?(am|pm)?
          \ ?(?: Z | UTC | ([+-])([0-9]{2}):?([0-9]{2})? )? $",
    )
    .expect("the pattern is valid")
});

/// A date as it is written, before it is known which field is the day.
struct Written<'a> {
    /// Digits or a month's name.
    fields: [&'a str; 3],
    /// A character, and perhaps a space after it.
    separators: [&'a str; 2],
    /// All that follows.
    time: &'a str,
}

impl<'a> Written<'a> {
    fn read(mut rest: &'a str) -> Option<Self> {
        let field = |rest: &mut &'a str, max_digits: usize| {
            let run = |test: fn(&u8) -> bool| rest.bytes().take_while(test).count();
            let length = match (run(u8::is_ascii_digit), run(u8::is_ascii_alphabetic)) {
                // From "May" to "September".
                (_, letters @ 3..=9) => letters,
                (digits, _) => Some(digits).filter(|it| (1..=max_digits).contains(it))?,
            };
            Some(take(rest, length))
        };
        let separator = |rest: &mut &'a str, signs: &str| {
            let length =
                1 + usize::from(rest.strip_prefix(|c| signs.contains(c))?.starts_with(' '));
            Some(take(rest, length))
        };
        let (first, before) = (field(&mut rest, 4)?, separator(&mut rest, "-/. ")?);
        let (second, after) = (field(&mut rest, 2)?, separator(&mut rest, "-/., ")?);
        let third = field(&mut rest, 4).filter(|it| it.as_bytes()[0].is_ascii_digit())?;
        Some(Self { fields: [first, second, third], separators: [before, after], time: rest })
    }
}

fn take<'a>(text: &mut &'a str, length: usize) -> &'a str {
    let start;
    (start, *text) = text.split_at(length);
    start
}

/// Nanoseconds from a fixed day long ago. A time with no offset counts as UTC.
pub fn instant(cell: &str, day_first: bool) -> Option<i128> {
    let Written { fields, separators, time } = Written::read(cell)?;
    let [first, second, third] = fields.map(|field| field.parse::<i128>().unwrap_or(0));
    let named = |field: &str| {
        let begins =
            |month: &str| month.get(..field.len()).is_some_and(|it| it.eq_ignore_ascii_case(field));
        (1..).zip(MONTHS.split(' ')).find(|(_, month)| begins(month)).map(|(number, _)| number)
    };
    let is_dotted = separators[0].starts_with('.');
    let year = match fields[2].len() {
        4 => Some(third),
        // Version numbers look like 1.2.10. POSIX starts the years of two digits at 1969.
        2 if !is_dotted || fields[1].len() == 2 => {
            Some(third + if third < 69 { 2000 } else { 1900 })
        }
        _ => None,
    };
    let (year, month, day) = match (named(fields[0]), named(fields[1])) {
        (Some(month), _) => (year?, month, second),
        (_, month) if fields[0].len() == 4 => (first, month.unwrap_or(second), third),
        (_, Some(month)) => (year?, month, first),
        // Nobody who puts the month first writes dots.
        _ if day_first || is_dotted => (year?, second, first),
        _ => (year?, first, second),
    };
    if !(1..=12).contains(&month) || !(1..=31).contains(&day) {
        return None;
    }
    // Counting from March puts the leap day last, and makes every five months 153 days.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    Some(days * 86_400_000_000_000 + if time.is_empty() { 0 } else { since_midnight(time)? })
}

fn since_midnight(time: &str) -> Option<i128> {
    let found = TIME.captures(time)?;
    let part = |group: usize| found.get(group).map_or("", |it| it.as_str());
    let figure = |group: usize| part(group).parse::<i128>().unwrap_or(0);
    let hour = match part(5) {
        "" => figure(1),
        half => figure(1) % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
    };
    let offset = (figure(7) * 60 + figure(8)) * if part(6) == "-" { -1 } else { 1 };
    let seconds = (hour * 60 + figure(2) - offset) * 60 + figure(3);
    Some(seconds * 1_000_000_000 + figure(4) * 10_i128.pow(9 - part(4).len() as u32))
}

/// A date in digits alone, whose day and month a program could mix up.
#[derive(Clone, Copy, PartialEq)]
pub struct NumericDate {
    /// Within its century.
    year: u32,
    /// Day and month, in the order written.
    parts: [u32; 2],
    is_year_first: bool,
    is_dotted: bool,
}

impl NumericDate {
    pub fn read(cell: &str) -> Option<Self> {
        let Written { fields, separators, time } = Written::read(cell.trim())?;
        if !separators.iter().all(|it| ["-", "/", "."].contains(it))
            || !(time.is_empty() || time.starts_with([' ', 'T']))
        {
            return None;
        }
        let [first, second, third] = fields.map(|field| field.parse::<u32>().ok());
        let (is_year_first, year, parts) = match fields.map(str::len) {
            [4, 1..=2, 1..=2] => (true, first?, [second?, third?]),
            [1..=2, 1..=2, 2 | 4] => (false, third?, [first?, second?]),
            _ => return None,
        };
        let is_date = parts.iter().all(|part| (1..=31).contains(part))
            && parts.iter().any(|&part| part <= 12);
        let is_dotted = separators.contains(&".");
        is_date.then_some(Self { year: year % 100, parts, is_year_first, is_dotted })
    }

    /// The same for a date however it is written, and with its day and month swapped.
    pub fn unordered(self) -> [u32; 3] {
        let [first, second] = self.parts;
        [self.year, first.min(second), first.max(second)]
    }

    /// Whether the day comes first, if this date alone shows it. One that starts with its year says nothing of others.
    fn is_day_first(self) -> Option<bool> {
        match self.parts {
            _ if self.is_year_first => None,
            [_, 13..=31] => Some(false),
            [13..=31, _] => Some(true),
            // Nobody who puts the month first writes dots.
            _ => self.is_dotted.then_some(true),
        }
    }

    /// True if `new` is this date with day and month swapped, false if it is another date, and nothing if it may be
    /// the same. `day_first` is what each one's column shows.
    pub fn is_swapped_in(self, new: Self, day_first: [Option<bool>; 2]) -> Option<bool> {
        let month_and_day = |date: Self, day_first: Option<bool>| {
            let turned =
                self.is_year_first != new.is_year_first && !date.is_year_first && day_first?;
            Some(if turned { [date.parts[1], date.parts[0]] } else { date.parts })
        };
        let (was, is) = (month_and_day(self, day_first[0])?, month_and_day(new, day_first[1])?);
        (was != is || self.year != new.year).then(|| was == [is[1], is[0]] && self.year == new.year)
    }
}

/// Whether a column puts the day first, if its dates show that.
pub fn is_day_first(dates: impl Iterator<Item = NumericDate>) -> Option<bool> {
    let (mut always_one, mut years) = ([true; 2], BTreeSet::new());
    for date in dates.filter(|date| !date.is_year_first) {
        if let Some(shown) = date.is_day_first() {
            return Some(shown);
        }
        always_one = [0, 1].map(|at| always_one[at] && date.parts[at] == 1);
        years.insert(date.year);
    }
    // The first of every month is a likelier series than the first days of every January.
    (years.len() > 1 && always_one[0] != always_one[1]).then_some(always_one[0])
}

/// Whether both are one date, or would be with day and month swapped.
pub fn are_alike(old: &str, new: &str) -> bool {
    NumericDate::read(old)
        .zip(NumericDate::read(new))
        .is_some_and(|(was, is)| was.unordered() == is.unordered())
}
