//! Tells keys, reports and submitted lines apart in what a viewer sends.

mod draft;

use draft::Draft;

const ESC: u8 = 0x1b;
const PASTE_END: &[u8] = b"\x1b[201~";

/// No key or mouse report is longer.
const MAX_SEQUENCE: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    /// Keys, pastes, clicks and the wheel.
    Typed(Vec<u8>),
    /// Focus, mouse motion, a key's release, or an answer to a query.
    Report(Vec<u8>),
    /// An Enter, and the best guess at the text that it submits.
    Submit { bytes: Vec<u8>, text: String },
}

#[derive(Default, Clone)]
pub struct Keys {
    state: State,
    /// The parameters of the sequence in progress.
    parameters: Vec<u8>,
    draft: Draft,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum State {
    #[default]
    Ground,
    Escape,
    Csi,
    /// After `ESC O`.
    Keypad,
    /// An answer that runs to a string terminator.
    String,
    /// An old-style mouse report: three raw bytes.
    Mouse,
    /// With this many bytes of the closing bracket seen.
    Paste(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Typed,
    Report,
    Submit,
}

impl Keys {
    /// Splits one read. The parts add up to it: nothing is held back.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        // An ESC that ended the last read was the Escape key, unless a control sequence follows.
        if self.state == State::Escape && bytes.first().is_some_and(|&byte| byte != b'[') {
            self.state = State::Ground;
        }
        let mut inputs = Vec::new();
        let mut start = 0;
        for (at, &byte) in bytes.iter().enumerate() {
            if self.is_broken_by(byte) {
                self.push(&mut inputs, self.unfinished(), &bytes[start..at]);
                (self.state, start) = (State::Ground, at);
            }
            if let Some(kind) = self.advance(byte) {
                self.push(&mut inputs, kind, &bytes[start..=at]);
                start = at + 1;
            }
        }
        self.push(&mut inputs, self.unfinished(), &bytes[start..]);
        // With nothing behind it in the same read, this was a key with Alt.
        if matches!(self.state, State::String | State::Keypad) && self.parameters.is_empty() {
            self.state = State::Ground;
        }
        inputs
    }

    /// Whether text has been typed or pasted since the last Enter, and not erased.
    pub fn has_draft(&self) -> bool {
        !self.draft.is_blank()
    }

    /// The best guess at that text.
    pub fn draft(&self) -> String {
        self.draft.text()
    }

    /// For keys that went to something other than the line being typed.
    pub fn forget_draft(&mut self) {
        self.draft = Draft::default();
    }

    fn is_broken_by(&self, byte: u8) -> bool {
        match self.state {
            State::Escape => byte == ESC,
            State::Csi | State::Keypad => byte < 0x20 || self.parameters.len() > MAX_SEQUENCE,
            State::String => byte < 0x20 && !matches!(byte, ESC | 0x07),
            _ => false,
        }
    }

    fn unfinished(&self) -> Kind {
        match (self.state, self.parameters.first()) {
            (State::String | State::Mouse, Some(_)) => Kind::Report,
            (State::Csi, Some(b'<' | b'?' | b'>')) => Kind::Report,
            _ => Kind::Typed,
        }
    }

    /// Gives the kind of the input that this byte completes, if it completes one.
    fn advance(&mut self, byte: u8) -> Option<Kind> {
        let state = std::mem::take(&mut self.state);
        self.state = match (state, byte) {
            (State::Ground, ESC) => {
                self.parameters.clear();
                State::Escape
            }
            (State::Ground, b'\r') | (State::Keypad, b'M') => return Some(Kind::Submit),
            (State::Ground, ..0x20 | 0x7f) => return self.control(byte),
            (State::Ground, _) => {
                self.draft.insert(&[byte]);
                return Some(Kind::Typed);
            }
            (State::Escape, b'[') => State::Csi,
            (State::Escape, b'O') => State::Keypad,
            (State::Escape, b']' | b'P' | b'_') => State::String,
            (State::Escape, b'\r') => return self.control(b'\n'),
            (State::Escape, 0x7f) => return self.control(ctrl(b'W')),
            (State::Escape, _) => return Some(Kind::Typed),
            (State::Csi, b'M') if self.parameters.is_empty() => State::Mouse,
            (State::Csi | State::Keypad, 0x40..) => return self.finish_sequence(byte),
            (State::Mouse, _) if self.parameters.len() == 2 => {
                return Some(mouse(u32::from(self.parameters[0]).wrapping_sub(32)));
            }
            (State::Csi | State::Keypad | State::Mouse, _) => {
                self.parameters.push(byte);
                state
            }
            (State::String, 0x07) => return Some(Kind::Report),
            (State::String, b'\\') if self.parameters == [ESC] => return Some(Kind::Report),
            (State::String, _) => {
                self.parameters.clear();
                self.parameters.push(byte);
                state
            }
            (State::Paste(seen), _) if byte == PASTE_END[seen] => {
                if seen + 1 == PASTE_END.len() {
                    return Some(Kind::Typed);
                }
                State::Paste(seen + 1)
            }
            (State::Paste(seen), _) => {
                self.draft.insert(&PASTE_END[..seen]);
                if byte != ESC {
                    self.draft.insert(&[byte]);
                }
                State::Paste(usize::from(byte == ESC))
            }
        };
        None
    }

    fn finish_sequence(&mut self, last: u8) -> Option<Kind> {
        let parameters = String::from_utf8_lossy(&self.parameters).into_owned();
        let number = |field: usize, part: usize| -> Option<u32> {
            let field = parameters.trim_start_matches('<').split(';').nth(field)?;
            field.split(':').nth(part)?.parse().ok()
        };
        const RELEASE: u32 = 3;
        match (parameters.bytes().next(), last) {
            (Some(b'<'), _) => Some(mouse(number(0, 0).unwrap_or(0))),
            (Some(b'?' | b'>'), _) | (None, b'I' | b'O') => Some(Kind::Report),
            (Some(_), b'R' | b'n' | b't' | b'y') => Some(Kind::Report),
            _ if number(1, 1) == Some(RELEASE) => Some(Kind::Report),
            (_, b'u') => {
                let shifted = number(2, 0).or(number(0, 1));
                self.coded_key(number(0, 0).unwrap_or(0), number(1, 0), shifted)
            }
            (_, b'~') => match number(0, 0) {
                Some(200) => {
                    self.state = State::Paste(0);
                    None
                }
                Some(27) => self.coded_key(number(2, 0).unwrap_or(0), number(1, 0), None),
                Some(1 | 7) => self.control(ctrl(b'A')),
                Some(3) => self.control(ctrl(b'D')),
                Some(4 | 8) => self.control(ctrl(b'E')),
                _ => Some(Kind::Typed),
            },
            (_, b'C') => self.control(ctrl(b'F')),
            (_, b'D') => self.control(ctrl(b'B')),
            (_, b'F') => self.control(ctrl(b'E')),
            (_, b'H') => self.control(ctrl(b'A')),
            _ => Some(Kind::Typed),
        }
    }

    /// A key as kitty's protocol or xterm's modified keys spell it.
    fn coded_key(&mut self, key: u32, modifiers: Option<u32>, text: Option<u32>) -> Option<Kind> {
        const SHIFT: u32 = 1;
        const CTRL: u32 = 4;
        const LOCKS: u32 = 64 | 128;
        const KEYPAD_ENTER: u32 = 57414;
        const FUNCTION_KEYS: u32 = 57344;
        match (key, modifiers.unwrap_or(1).saturating_sub(1) & !LOCKS) {
            (13 | KEYPAD_ENTER, 0) => return Some(Kind::Submit),
            (13 | KEYPAD_ENTER, _) => self.draft.insert(b"\n"),
            (127, _) => self.draft.control(127),
            (97..=122, CTRL) => self.draft.control(ctrl(key as u8)),
            (32..FUNCTION_KEYS, 0 | SHIFT) => {
                let character = char::from_u32(text.unwrap_or(key))?;
                self.draft.insert(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            _ => {}
        }
        Some(Kind::Typed)
    }

    fn control(&mut self, code: u8) -> Option<Kind> {
        self.draft.control(code);
        Some(Kind::Typed)
    }

    fn push(&mut self, inputs: &mut Vec<Input>, kind: Kind, bytes: &[u8]) {
        match (kind, inputs.last_mut()) {
            _ if bytes.is_empty() => {}
            (Kind::Typed, Some(Input::Typed(run))) | (Kind::Report, Some(Input::Report(run))) => {
                run.extend_from_slice(bytes);
            }
            (Kind::Typed, _) => inputs.push(Input::Typed(bytes.into())),
            (Kind::Report, _) => inputs.push(Input::Report(bytes.into())),
            (Kind::Submit, _) => {
                inputs.push(Input::Submit { bytes: bytes.into(), text: self.draft.take() });
            }
        }
    }
}

fn mouse(button: u32) -> Kind {
    const MOTION: u32 = 32;
    if button & MOTION == 0 { Kind::Typed } else { Kind::Report }
}

const fn ctrl(letter: u8) -> u8 {
    letter & 0x1f
}
