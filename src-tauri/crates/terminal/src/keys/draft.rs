//! A guess at the line being typed, going by the editing keys that shells and agents share.

/// Text beyond this many bytes is left out.
const MAX_TEXT: usize = 64 << 10;

#[derive(Default, Clone)]
pub(super) struct Draft {
    before: Vec<u8>,
    /// What follows the cursor, last byte first.
    after: Vec<u8>,
}

impl Draft {
    pub fn insert(&mut self, bytes: &[u8]) {
        if self.before.len() + self.after.len() + bytes.len() <= MAX_TEXT {
            self.before.extend_from_slice(bytes);
        }
    }

    /// Acts on a control code, and ignores those that do not edit.
    pub fn control(&mut self, code: u8) {
        match code ^ 0x40 {
            b'?' | b'H' => self.before.truncate(self.previous_character()),
            b'A' => self.move_to(0),
            b'B' => self.move_to(self.previous_character()),
            b'C' => *self = Self::default(),
            b'D' => self.after.truncate(self.next_character()),
            b'E' => self.before.extend(self.after.drain(..).rev()),
            b'F' => self.before.extend(self.after.drain(self.next_character()..).rev()),
            b'J' => self.insert(b"\n"),
            b'K' => self.after.clear(),
            b'U' => self.before.clear(),
            b'W' => {
                let word = self.before.trim_ascii_end().iter().rposition(u8::is_ascii_whitespace);
                self.before.truncate(word.map_or(0, |space| space + 1));
            }
            _ => {}
        }
    }

    pub fn is_blank(&self) -> bool {
        self.before.iter().chain(&self.after).all(u8::is_ascii_whitespace)
    }

    pub fn text(&self) -> String {
        let bytes: Vec<_> = self.before.iter().chain(self.after.iter().rev()).copied().collect();
        // Terminals paste line ends as CR.
        String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n")
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).text()
    }

    fn move_to(&mut self, at: usize) {
        self.after.extend(self.before.drain(at..).rev());
    }

    fn previous_character(&self) -> usize {
        self.before.iter().rposition(starts_character).unwrap_or(0)
    }

    fn next_character(&self) -> usize {
        let rest = &self.after[..self.after.len().saturating_sub(1)];
        rest.iter().rposition(starts_character).map_or(0, |at| at + 1)
    }
}

fn starts_character(byte: &u8) -> bool {
    byte & 0xc0 != 0x80
}
