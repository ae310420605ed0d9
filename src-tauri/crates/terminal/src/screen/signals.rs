//! What a program shows of its own state.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line, Point};

use super::{Effect, Screen};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Signal {
    Title(String),
    /// The state in `OSC 7501 ; state=STATE:…`, such as `working` or `blocked`.
    Status(String),
}

/// What is on the screen now, with wrapped rows joined.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScreenText {
    pub screen: String,
    /// The line that the cursor is in.
    pub line: String,
}

pub(super) fn note_status(sequence: &[u8], effect: &mut Effect) {
    let Some(rest) = sequence.strip_prefix(b"\x1b]7501;") else { return };
    let rest = String::from_utf8_lossy(rest);
    let fields = rest.trim_end_matches(['\x07', '\x1b', '\\']);
    if fields == "?" {
        // Some programs report only to a terminal that repeats the question.
        effect.answers.extend_from_slice(sequence);
    } else if let Some(state) = fields.split(':').find_map(|field| field.strip_prefix("state=")) {
        effect.signals.push(Signal::Status(state.into()));
    }
}

impl Screen {
    pub fn screen_text(&mut self) -> ScreenText {
        self.catch_up();
        let (term, cursor) = (&self.term, self.term.grid().cursor.point);
        let corner = Point::new(term.bottommost_line(), term.last_column());
        ScreenText {
            screen: term.bounds_to_string(Point::new(Line(0), Column(0)), corner),
            line: term
                .bounds_to_string(term.line_search_left(cursor), term.line_search_right(cursor)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Size;

    #[test]
    fn states_and_titles_are_passed_on_and_the_question_is_repeated() {
        let mut screen = Screen::new(Size::default(), 10);
        let effect =
            screen.feed(b"\x1b]7501;?\x1b\\\x1b]7501;app=a:state=blocked\x07\x1b]0;Ready\x07");
        assert_eq!(effect.answers, b"\x1b]7501;?\x1b\\");
        assert_eq!(
            effect.signals,
            [Signal::Status("blocked".into()), Signal::Title("Ready".into())]
        );
    }

    #[test]
    fn the_cursors_line_is_whole_when_it_wraps() {
        let mut screen = Screen::new(Size { cols: 10, rows: 4 }, 10);
        screen.feed(b"above\r\nRun it? (Y)es/(N)o");
        assert_eq!(screen.screen_text().line, "Run it? (Y)es/(N)o");
    }
}
