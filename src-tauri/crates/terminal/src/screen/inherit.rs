//! Carries an earlier program's output into a new screen's history.

use super::{Screen, Size};

impl Screen {
    /// Only text and colours are taken over: the modes that the earlier program set would mislead the next.
    pub fn inherit(&mut self, size: Size, replay: &[u8]) {
        let mut earlier = Screen::new(size, self.scrollback);
        earlier.feed(replay);
        // An alternate screen is lost on leaving it, and may be all that the program showed.
        let alternate = earlier.is_alternate().then(|| earlier.screen_text().screen);
        if alternate.is_some() {
            earlier.feed(b"\x1b[?1049l");
        }
        earlier.catch_up();
        earlier.soft_reset();
        // The emulator's own way of clearing moves the screen into the history.
        let clear = b"\x1b[2J\x1b[H";
        earlier.emulate(clear);
        if let Some(text) = alternate {
            earlier.feed(text.trim_start_matches('\n').trim_end().replace('\n', "\r\n").as_bytes());
            earlier.catch_up();
            earlier.emulate(clear);
        }
        earlier.resize(self.size());
        // A taller screen pulls lines back out of the history.
        earlier.emulate(clear);
        *self.term.grid_mut() = earlier.term.grid().clone();
        self.feed(b"\x1b[2m[Earlier output is above]\x1b[m\r\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_screens_become_history_and_no_mode_is_kept() {
        let mut screen = Screen::new(Size { cols: 40, rows: 5 }, 100);
        screen.inherit(Size::default(), b"one\r\ntwo\x1b[?2004h\x1b[?1049h\x1b[Hdrawn");
        screen.feed(b"\x1b[H\x1b[2Jnew");
        assert_eq!(screen.text(), "one\ntwo\ndrawn\nnew\n");
        assert!(!screen.bracketed_paste() && !screen.is_alternate());
    }
}
