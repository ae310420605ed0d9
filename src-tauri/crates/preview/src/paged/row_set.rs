//! Some of a file's rows, at two bits for each row of the file.

#[derive(Default)]
pub struct RowSet {
    words: Vec<Word>,
    /// How many rows have been judged.
    known: u64,
    count: u64,
}

struct Word {
    bits: u64,
    /// Members in the words before.
    before: u64,
}

impl RowSet {
    pub fn known(&self) -> u64 {
        self.known
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn push(&mut self, is_member: bool) {
        let bit = self.known % 64;
        if bit == 0 {
            self.words.push(Word { bits: 0, before: self.count });
        }
        self.words[(self.known / 64) as usize].bits |= u64::from(is_member) << bit;
        self.known += 1;
        self.count += u64::from(is_member);
    }

    pub fn truncate(&mut self, rows: u64) {
        if rows < self.known {
            (self.count, self.known) = (self.before(rows), rows);
            self.words.truncate(rows.div_ceil(64) as usize);
            if let Some(word) = self.words.get_mut((rows / 64) as usize) {
                word.bits &= below(rows);
            }
        }
    }

    pub fn contains(&self, row: u64) -> bool {
        self.words.get((row / 64) as usize).is_some_and(|word| word.bits >> (row % 64) & 1 == 1)
    }

    /// How many members come before this row.
    pub fn before(&self, row: u64) -> u64 {
        let word = self.words.get((row / 64) as usize);
        word.map_or(self.count, |word| {
            word.before + u64::from((word.bits & below(row)).count_ones())
        })
    }

    pub fn nth(&self, rank: u64) -> Option<u64> {
        (rank < self.count).then(|| {
            let at = self.words.partition_point(|word| word.before <= rank) - 1;
            let Word { bits, before } = self.words[at];
            let rest = (before..rank).fold(bits, |bits, _| bits & (bits - 1));
            at as u64 * 64 + u64::from(rest.trailing_zeros())
        })
    }
}

fn below(row: u64) -> u64 {
    (1 << (row % 64)) - 1
}
