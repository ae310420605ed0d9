//! Makes text safe to type into a terminal, and short enough for a prompt.

pub use belay_activity::is_command;
use belay_protocol::words::clip;

/// Text in which nothing can act as a key, begin an escape sequence or end a paste.
pub fn plain(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.chars().filter(|&c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

/// For a name, which must not pass for further lines of a message.
pub fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

pub fn paste(text: &str, is_bracketed: bool) -> String {
    let text = plain(text);
    match text.trim_end_matches('\n') {
        text if is_bracketed && !text.is_empty() => format!("\x1b[200~{text}\x1b[201~"),
        text => text.into(),
    }
}

/// A paste that submits nothing by itself, and that one Enter submits whole.
pub fn paste_as_one(text: &str, is_bracketed: bool) -> String {
    paste(&as_paste(text, is_bracketed), is_bracketed)
}

/// The text inside such a paste.
pub fn as_paste(text: &str, is_bracketed: bool) -> String {
    let text = text.trim_end();
    // With the cursor still on a mention, agents take the Enter for a choice from their own list of files.
    let ends_in_mention =
        text.split_whitespace().next_back().is_some_and(|word| word.starts_with('@'));
    let text = format!("{text}{}", if ends_in_mention { " " } else { "" });
    if is_bracketed { plain(&text) } else { one_line(&text) }
}

/// How often a screen shows the end of `message`, however it is wrapped or framed, or a stand-in for a paste.
pub fn count_echoes(screen: &str, message: &str) -> usize {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<_>>();
    let message = letters(message);
    // Twelve letters seldom match by chance, and still show in a narrow input box.
    let end = &message[message.len().saturating_sub(12)..];
    let whole = letters(screen).windows(end.len().max(1)).filter(|part| *part == end).count();
    whole + screen.matches("[Pasted").count() + screen.matches("[Image").count()
}

/// The first `most` lines, each behind `mark` and ended, and a count of the rest.
pub fn excerpt(text: &str, mark: &str, most: usize) -> String {
    const WIDEST: usize = 400;
    let text = plain(text);
    let mut lines = text.lines();
    let show = |line: &str| format!("{mark}{}\n", clip(line, WIDEST));
    let shown: String = lines.by_ref().take(most).map(show).collect();
    match lines.count() {
        0 => shown,
        1 => format!("{shown}(and 1 more line)\n"),
        more => format!("{shown}(and {more} more lines)\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_paste_can_end_it_or_act_as_a_key() {
        let pasted = paste("a\x1b[201~\rb\u{9b}201~\x03\x7f\r\nc\n", true);
        assert_eq!(pasted, "\x1b[200~a[201~\nb201~\nc\x1b[201~");
    }

    #[test]
    fn a_program_without_bracketed_paste_gets_no_line_end_to_take_for_an_enter() {
        assert_eq!(paste_as_one("one\r\ntwo\tsee @a.txt\n", false), "one two see @a.txt ");
    }

    #[test]
    fn a_paste_is_recognised_when_it_is_wrapped_or_folded() {
        let screens = ["│ > Where were │\n│ we? │", "> [Pasted text #1 +9 lines]", "Resuming…"];
        assert_eq!(screens.map(|screen| count_echoes(screen, "Where were we?")), [1, 1, 0]);
    }

    #[test]
    fn a_path_is_not_a_command() {
        assert_eq!(
            ["/model x", "!ls", "/etc/hosts is wrong", "a /b"].map(is_command),
            [true, true, false, false]
        );
    }

    #[test]
    fn an_excerpt_says_what_it_leaves_out() {
        let long = "語".repeat(401);
        let expected = format!("> a\n> {}…\n(and 2 more lines)\n", "語".repeat(400));
        assert_eq!(excerpt(&format!("a\n{long}\nc\nd"), "> ", 2), expected);
    }
}
