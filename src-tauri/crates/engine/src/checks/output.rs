//! A check's output, which is kept as text with no escape sequences but those for its colours.

use belay_protocol::checks::StyledText;

/// Takes the rows of a terminal's replay, which end where it first places the cursor.
pub fn from_replay(replay: &[u8]) -> String {
    let mut kept = String::new();
    for token in tokens(&String::from_utf8_lossy(replay)) {
        match token {
            Token::Text(text) => kept.extend(text.split('\r')),
            Token::Control(codes, 'm') => kept.extend(["\x1b[", codes, "m"]),
            Token::Control(_, 'H' | 'g' | 'r') => break,
            Token::Control(..) | Token::Other => {}
        }
    }
    kept.trim_end().into()
}

pub fn styled(output: &str) -> Vec<StyledText> {
    let (mut pieces, mut pen) = (Vec::new(), StyledText::default());
    for token in tokens(output) {
        match token {
            Token::Text(text) => pieces.push(StyledText { text: text.into(), ..pen.clone() }),
            Token::Control(codes, 'm') => pen = pen_of(codes),
            Token::Control(..) | Token::Other => {}
        }
    }
    pieces
}

pub fn plain(output: &str) -> String {
    styled(output).into_iter().map(|piece| piece.text).collect()
}

enum Token<'a> {
    Text(&'a str),
    /// Its parameters and its last letter.
    Control(&'a str, char),
    Other,
}

fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let token;
        (token, rest) = if let Some(body) = rest.strip_prefix("\x1b[") {
            let (end, letter) = body.char_indices().find(|(_, it)| ('@'..='~').contains(it))?;
            (Token::Control(&body[..end], letter), &body[end + 1..])
        } else if let Some(body) = rest.strip_prefix("\x1b]") {
            (Token::Other, body.split_once("\x1b\\")?.1)
        } else if let Some(body) = rest.strip_prefix('\x1b') {
            (Token::Other, body)
        } else {
            let end = Some(rest.find('\x1b').unwrap_or(rest.len())).filter(|end| *end > 0)?;
            (Token::Text(&rest[..end]), &rest[end..])
        };
        Some(token)
    })
}

/// A replay gives the whole style each time. A coloured background, such as a badge's, lends the text its colour.
fn pen_of(codes: &str) -> StyledText {
    let mut pen = StyledText::default();
    let mut codes = codes.split(';').map(|code| code.parse::<u8>().unwrap_or(0));
    while let Some(code) = codes.next() {
        match code {
            1 => pen.bold = true,
            2 => pen.color = Some(0),
            30..=37 | 40..=47 | 90..=97 | 100..=107 => pen.color = Some(code % 10),
            38 | 48 | 58 => {
                let mut next = || codes.next().unwrap_or(0);
                let color = match next() {
                    5 => of_palette(next()),
                    _ => nearest([next(), next(), next()]),
                };
                pen.color = if code == 58 { pen.color } else { Some(color) };
            }
            _ => {}
        }
    }
    pen
}

fn of_palette(index: u8) -> u8 {
    match index {
        0..16 => index % 8,
        16..232 => nearest([36, 6, 1].map(|unit| (index - 16) / unit % 6 * 51)),
        _ => nearest([(index - 232) * 10 + 8; 3]),
    }
}

/// An ANSI colour has a bit each for red, green and blue.
fn nearest(channels: [u8; 3]) -> u8 {
    let brightest = channels.into_iter().max().unwrap_or(0);
    let bit = |at: usize| u8::from(channels[at] > brightest / 4 * 3) << at;
    match (0..3).map(bit).sum() {
        // A grey is as dim as faint text until it is nearer to ANSI white (192) than to ANSI grey (128).
        7 if brightest < 160 => 0,
        color => color,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_stay_and_every_other_sequence_goes() {
        let replay = "\x1b[0;1;31mFAIL\x1b[0m \x1b]8;id=1;file:///a\x1b\\a.rs\x1b]8;;\x1b\\\x1b[K\r\n\
            \x1b[0;38;2;20;200;90mok\x1b[0;38;5;33m é\x1b[0m\r\n\r\n\x1b[3;1Hx\x1b[?25l";
        let output = from_replay(replay.as_bytes());
        assert_eq!(plain(&output), "FAIL a.rs\nok é");
        let styles: Vec<_> = styled(&output).into_iter().map(|it| (it.color, it.bold)).collect();
        assert_eq!(styles, [(Some(1), true), (None, false), (Some(2), false), (Some(4), false)]);
    }
}
