//! Takes escape codes out of text, keeping the sixteen text colours.

use std::borrow::Cow;

use belay_protocol::preview::ColorSpan;
use vte::{Params, Parser, Perform};

#[derive(Default)]
pub struct Painter {
    /// Lasts from line to line, as in a terminal.
    color: Option<u8>,
    text: String,
    utf16_length: usize,
    spans: Vec<ColorSpan>,
}

impl Painter {
    pub fn paint<'a>(&mut self, line: &'a str) -> (Cow<'a, str>, Vec<ColorSpan>) {
        // The controls past ASCII begin with 0xC2. With no early exit, this loop is vectorised.
        let may_control = |byte: u8| byte < b' ' && byte != b'\t' || matches!(byte, 0x7f | 0xc2);
        if self.color.is_none() && !line.bytes().fold(false, |any, byte| any | may_control(byte)) {
            return (line.into(), Vec::new());
        }
        // A parser a line, so that an unfinished code cannot hide the lines after it.
        Parser::new().advance(self, line.as_bytes());
        self.utf16_length = 0;
        (std::mem::take(&mut self.text).into(), std::mem::take(&mut self.spans))
    }

    fn push(&mut self, character: char) {
        let start = self.utf16_length;
        self.text.push(character);
        self.utf16_length += character.len_utf16();
        let (Some(color), end) = (self.color, self.utf16_length) else { return };
        match self.spans.last_mut() {
            Some(span) if span.end == start && span.color == color => span.end = end,
            _ => self.spans.push(ColorSpan { start, end, color }),
        }
    }
}

impl Perform for Painter {
    fn print(&mut self, character: char) {
        if !character.is_control() {
            self.push(character);
        }
    }

    fn execute(&mut self, byte: u8) {
        if byte == b'\t' {
            self.push('\t');
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        if action != 'm' || !intermediates.is_empty() {
            return;
        }
        let mut params = params.iter();
        while let Some(param) = params.next() {
            self.color = match *param {
                [0 | 39] => None,
                [code @ 30..=37] => Some(code as u8 - 30),
                [code @ 90..=97] => Some(code as u8 - 90 + 8),
                // Other colours were chosen for another background, and are left plain.
                [38, 5, index @ ..16] => Some(index as u8),
                [38, _, ..] => None,
                [target @ (38 | 48 | 58)] => {
                    let color = match params.next() {
                        Some([5]) => {
                            params.next().map(|index| index[0]).filter(|&index| index < 16)
                        }
                        _ => params.nth(2).and(None),
                    };
                    if target == 38 { color.map(|index| index as u8) } else { self.color }
                }
                _ => self.color,
            };
        }
    }
}
