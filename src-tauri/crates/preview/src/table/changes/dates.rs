//! Dates in figures, and whether their day and month have changed places.

use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub struct Date {
    /// Within its century.
    year: u32,
    /// Day and month, in the order written.
    parts: [u32; 2],
    is_year_first: bool,
    is_dotted: bool,
}

impl Date {
    pub fn read(cell: &str) -> Option<Self> {
        let date = cell.trim().split([' ', 'T']).next()?;
        let mut fields = date.split(['/', '-', '.']);
        let fields =
            [fields.next()?, fields.next()?, fields.next().filter(|_| fields.next().is_none())?];
        let [first, second, third] = fields.map(|field| field.parse::<u32>().ok());
        let (is_year_first, year, parts) = match fields.map(str::len) {
            [4, 1..=2, 1..=2] => (true, first?, [second?, third?]),
            [1..=2, 1..=2, 2 | 4] => (false, third?, [first?, second?]),
            _ => return None,
        };
        let is_date = parts.iter().all(|part| (1..=31).contains(part))
            && parts.iter().any(|&part| part <= 12);
        is_date.then(|| Self {
            year: year % 100,
            parts,
            is_year_first,
            is_dotted: date.contains('.'),
        })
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
pub fn is_day_first(dates: impl Iterator<Item = Date>) -> Option<bool> {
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
    Date::read(old).zip(Date::read(new)).is_some_and(|(was, is)| was.unordered() == is.unordered())
}
