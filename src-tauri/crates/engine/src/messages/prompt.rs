//! The headings that Belay adds to a prompt, and how the user's own words are told from them again.

pub const BRIEF: &str =
    "You are taking over a task that another coding agent began in this folder.";
pub const CHANGES: &str = "## Changes that are in the folder, and that I have not reviewed";
pub const COMMENTS: &str = "My review comments:";
pub const UNDONE: &str =
    "I have undone these earlier reverts, so their changes are in the files again.";
pub const REVERTED: &str = "I took back these changes on purpose. Do not make them again unless I ask. Lines with - are gone \
    from the file, and lines with + are back.";
pub const SKILLS: &str = "Use what follows for this task. Belay attached it to my message.";

/// A prompt without all that Belay attached to it.
pub fn without_attachments(prompt: &str) -> &str {
    before(with_comments(prompt), COMMENTS)
}

/// The same, but with the user's comments.
pub fn with_comments(prompt: &str) -> &str {
    let words = [UNDONE, REVERTED, SKILLS, CHANGES].into_iter().fold(prompt, before);
    if is_brief(words) { "" } else { words }
}

/// What to call a turn, if its prompt holds more than the user's own words.
pub fn title_of(prompt: &str) -> Option<&str> {
    match without_attachments(prompt) {
        words if words == prompt || is_brief(prompt) => None,
        "" if prompt.contains(COMMENTS) => Some("Review comments"),
        "" if prompt.contains(REVERTED) || prompt.contains(UNDONE) => Some("Notes of reverts"),
        "" => Some("Attached context"),
        words => Some(words),
    }
}

fn before<'a>(text: &'a str, heading: &str) -> &'a str {
    text.split_once(heading).map_or(text, |(before, _)| before.trim_end())
}

/// Whether it hands a session over to another agent. An earlier brief only repeats the turns before it.
pub fn is_brief(prompt: &str) -> bool {
    prompt.starts_with(BRIEF)
}
