//! What a program can ask its terminal.

use alacritty_terminal::vte::ansi::{NamedColor, Rgb};

/// The default colours of whatever shows the terminal, as red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colours {
    pub foreground: [u8; 3],
    pub background: [u8; 3],
}

impl Default for Colours {
    fn default() -> Self {
        Self { foreground: [0xe5; 3], background: [0; 3] }
    }
}

impl Colours {
    /// One of xterm's 256 colours, or a default colour.
    pub(super) fn at(self, index: usize) -> Rgb {
        const BASIC: [u32; 16] = [
            0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
            0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
        ];
        const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
        let [r, g, b] = match index {
            ..16 => [16, 8, 0].map(|shift| (BASIC[index] >> shift) as u8),
            16..232 => [36, 6, 1].map(|step| LEVELS[(index - 16) / step % 6]),
            232..256 => [8 + 10 * (index - 232) as u8; 3],
            _ if index == NamedColor::Background as usize => self.background,
            _ => self.foreground,
        };
        Rgb { r, g, b }
    }
}

/// The reply to a query that the emulator does not know. Claude Code synchronises its output only in a terminal that
/// gives its name.
pub(super) fn own_answer(sequence: &[u8]) -> &'static [u8] {
    match &sequence[1..] {
        b"[>q" | b"[>0q" => {
            concat!("\x1bP>|Belay(", env!("CARGO_PKG_VERSION"), ")\x1b\\").as_bytes()
        }
        _ => b"",
    }
}

/// Whether some terminal would reply to this sequence. Those that the screen does not know get no reply, as in any
/// terminal that lacks the feature.
pub(super) fn is_query(sequence: &[u8]) -> bool {
    match &sequence[1..] {
        // Device attributes, status and parameters.
        [b'Z'] | [b'[', .., b'c'] | [b'[', b'0'..=b'9' | b'?', .., b'n'] => true,
        [b'[', b'x'] | [b'[', b'0' | b'1', b'x'] => true,
        // A mode, the version, keyboard protocols and graphics limits.
        [b'[', .., b'$', b'p'] | [b'[', b'>', .., b'q'] | [b'[', b'?', .., b'u' | b'm' | b'S'] => {
            true
        }
        // The window's state, sizes and title.
        [b'[', b'1', b'1' | b'3'..=b'9', .., b't'] | [b'[', b'2', b'0' | b'1', b't'] => true,
        // Settings and terminfo entries.
        [b'P', b'$' | b'+', b'q', ..] => true,
        // Kitty's pictures are acknowledged, and the screen could not replay them.
        [b'_', b'G', ..] => true,
        // Titles and links are free text. Elsewhere a lone `?` asks for a colour, the clipboard or a feature.
        [b']', b'0' | b'1' | b'2' | b'8', b';', ..] => false,
        [b']', .., b';', b'?', 0x07] | [b']', .., b';', b'?', 0x1b, b'\\'] => true,
        _ => false,
    }
}
