//! Makes every character of an input visible.

use belay_protocol::suggestions::VisibleText;

/// Letters and symbols that fonts draw as nothing: Hangul's fillers, Braille's blank and the stand-in for an object.
const BLANKS: [char; 7] =
    ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{fffc}', '\u{ffa0}', '\u{1d159}'];

pub fn make_visible(input: &str) -> Vec<VisibleText> {
    let mut parts: Vec<VisibleText> = Vec::new();
    for character in input.chars() {
        match (name(character), parts.last_mut()) {
            (Some(text), _) => parts.push(VisibleText { text, is_name: true }),
            (None, Some(VisibleText { text, is_name: false })) => text.push(character),
            (None, _) => parts.push(VisibleText { text: character.into(), is_name: false }),
        }
    }
    parts
}

/// An agent's own words, on one line and with nothing that could reorder the text around them.
pub fn one_safe_line(text: &str) -> String {
    let is_kept = |c: &char| !matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words =
        text.split(|c: char| c.is_control() || c.is_whitespace()).filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().filter(is_kept).collect()
}

fn name(character: char) -> Option<String> {
    // The standard library escapes controls, formats, odd spaces, combining marks, and what is private or unassigned.
    let is_unseen = character.escape_debug().nth(1) == Some('u') || BLANKS.contains(&character);
    Some(match character {
        '\r' => "Enter".into(),
        '\n' => "Newline".into(),
        '\t' => "Tab".into(),
        '\x1b' => "Esc".into(),
        '\x7f' => "Backspace".into(),
        '\0'..' ' => format!("Ctrl+{}", char::from(character as u8 ^ 0x40)),
        _ if is_unseen => format!("U+{:04X}", u32::from(character)),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(input: &str) -> String {
        let show = |it: VisibleText| if it.is_name { format!("<{}>", it.text) } else { it.text };
        make_visible(input).into_iter().map(show).collect()
    }

    #[test]
    fn keys_and_unseen_characters_are_named() {
        assert_eq!(
            shown("a\t\x03\0\x1b[A\x7f\n\r"),
            "a<Tab><Ctrl+C><Ctrl+@><Esc>[A<Backspace><Newline><Enter>"
        );
        let unseen = "\u{85}\u{a0}\u{ad}\u{34f}\u{61c}\u{180e}\u{200b}\u{200d}\u{200f}\u{2028}\u{202e}\u{2060}\u{2067}\
            \u{2800}\u{3000}\u{3164}\u{e000}\u{fe0f}\u{feff}\u{e0041}";
        for character in unseen.chars() {
            assert_eq!(shown(&character.to_string()), format!("<U+{:04X}>", u32::from(character)));
        }
    }

    #[test]
    fn what_can_be_seen_stays_as_it_is() {
        let input = r#"printf '\u00e9 \r' "é 日本語 שלום 🙂" <Enter>"#;
        assert_eq!(make_visible(input), [VisibleText { text: input.into(), is_name: false }]);
    }

    #[test]
    fn prose_is_one_line_in_one_order() {
        assert_eq!(one_safe_line("Runs\r\n\x1b the \u{202e}tests. "), "Runs the tests.");
    }
}
