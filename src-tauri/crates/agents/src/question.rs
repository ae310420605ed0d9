//! Tells whether any program's screen ends in a question or a menu, which a message or an Enter would answer.

use std::sync::LazyLock;

use regex::Regex;

/// An echo that matches this far is one, however the program goes on to frame or fold it.
const SURE_ECHO_CHARS: usize = 12;
/// How many lines may follow a menu, such as a hint and a prompt.
const MOST_FOOTER_LINES: usize = 2;
/// More than a menu takes, so that a tall screen costs no more to read.
const MOST_LINES: usize = 60;

macro_rules! patterns {
    ($($(#[$comment:meta])* $name:ident = $pattern:expr;)*) => {
        $($(#[$comment])* static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("the patterns are tested"));)*
    };
}

patterns! {
    /// A line that asks for a key or a yes, whoever prints it.
    CONFIRMATION = r"(?ix)
        (?: \b y(es)? [\])]? \s* (?: [/|,] | \s or \s ) \s* [\[(]? no? \b [[:word:]/|,?'\[\]()]*
          | \b no? \s* [/|] \s* [\[(]? y(es)? \b [[:word:]/|,?\[\]()]*
          | [(\[]y[)\]]es \b .* [(\[]n[)\]]o \b .*
          | [\[(] (?: yn | j/n | o/n | s/n | a/r/i ) [a-z]? [\])]
          | < \s* (?: yes | ok ) \s* > .* < \s* (?: no | cancel ) \s* >
          | \b (?: press | hit ) \s+ [^a-z0-9]? (?: enter | return | any \s key | y ) [^a-z0-9]? \s+ to \s+ (?: continue | confirm | proceed | accept | approve ) .{0,60}
          | \b (?: type | enter ) \s+ [^a-z0-9]? yes \b .{0,60}
          | --more-- .{0,10} | \(end\)
        ) \s* (?: \[ [^\]]* \] | \( [^)]* \) )? [\s:?>›»❯.]* $";
    /// A line that is a question unless it ends an agent's reply.
    QUESTION = r"(?ix)
          [?？؟] \s* (?: \[ [^\]]* \] | \( [^)]* \) )? [\s:>›»]* $
        | ^ \? \s+ [a-z] .* [:)?›»] $
        | \b (?: choice | choose | select(ion)? | pick | option | confirm | continue | overwrite | password | passphrase
               | answer | enter \s (?: a \s | the \s )? (?: value | number ) ) \b [^:]{0,80} [:：>] \s* (?: \[ [^\]]* \] )? $
        | \[ [^\]]{1,40} \] \s* : $
        | ^ (?: are \s you \s sure | do \s you \s (?: really \s )? (?: want | wish ) ) \b";
    /// The same where the cursor waits in it: a question and a warning, or a field and what an Enter would put there.
    OPEN_QUESTION = r"(?x) [?？؟] \s .* [.!] $ | : \s* (?: \( [^)]* \) | \[ [^\]]* \] ) $";
    /// It waits for a key, unless it only tells how a message is sent.
    KEY_REQUEST = r"(?i)^\W*(?:please )?(?:press|hit) \W?(?:enter|return|any key)\b";
    SENDING = r"(?i)\b(?:send|submit|message|chat|prompt)\b";
    /// No reply of a model's, even above a prompt.
    LAST_CHANCE = r"(?i)^\W*are you sure\b|\b(?:cannot|can't) be undone\b.*[?？]|[?？].*\b(?:cannot|can't) be undone\b";
    ASIDE = r"^\s*\(.*\)$";
    BARE_PROMPT = r"^[>›»❯:$#]{1,3}$";
    /// Its mark, its number or letter, and its bracket.
    NUMBERED = r"^\s*([>›❯▶▸→➜●◉*]\s*)?(?:[\[(](?:[0-9]{1,2}|[a-z])([\])])|(?:[0-9]{1,2}|[a-z])([.):]))\s+\S";
    /// The chosen one of some options that the arrow keys move between.
    MARKED = r"^\s*(?:[>›❯▶▸→➜◉]|\([*x•]\))\s+";
    UNMARKED = r"^\s*(?:[○◯]|\( \))\s+\S";
    INVITATION = r"(?i)[?？]|\b(?:choose|select|pick|options?|menu|which)\b";
    YES_OR_NO = r"(?i)^[^a-z0-9]*(?:[0-9][^a-z0-9]+)?(?:yes|no|allow|deny|cancel|abort|quit)\b";
}

/// What was typed into a program. Its echo asks nothing, whatever it says.
#[derive(Default)]
pub struct TypedText {
    /// Not yet submitted.
    pub draft: String,
    pub submitted: String,
    /// The cursor's line at the last Enter.
    pub entered_on: String,
}

/// `line` is the cursor's. Of a program that `says_it_is_idle`, or a shell at its prompt, only the surest signs count.
pub fn asks(screen: &str, line: &str, typed: &TypedText, says_it_is_idle: bool) -> bool {
    let is_asking = |line: &str| {
        let wants_key = || KEY_REQUEST.is_match(line) && !SENDING.is_match(line);
        CONFIRMATION.is_match(line)
            || (!says_it_is_idle
                && (QUESTION.is_match(line.trim()) || LAST_CHANCE.is_match(line) || wants_key()))
    };
    let is_on_last_line =
        lines(screen).last().is_some_and(|last| last.trim() == unframed(line).trim());
    let is_submitted = |text: &str| without_echo(text, &typed.submitted).len() < text.len();
    let is_stale = line.trim() == typed.entered_on.trim() && is_submitted(line);
    let own = unframed(without_echo(line, &typed.draft));
    if !is_stale && (is_asking(own) || (!says_it_is_idle && OPEN_QUESTION.is_match(own))) {
        return true;
    }

    let mut lines = lines(without_echo(screen, &typed.draft));
    let has_prompt = lines.pop_if(|last| BARE_PROMPT.is_match(last.trim())).is_some();
    let Some(last) = lines.last() else { return false };
    if (has_prompt && says_it_is_idle) || is_submitted(&lines.join("\n")) {
        return false;
    }
    let is_answered = last.trim() == unframed(&typed.entered_on).trim();
    // Above a prompt, a reply may well end in a question that the next message is meant to answer.
    let above_aside = lines.iter().nth_back(1).filter(|_| ASIDE.is_match(last));
    let asks_below = match has_prompt {
        true => CONFIRMATION.is_match(last) || LAST_CHANCE.is_match(last),
        false => {
            is_asking(last)
                || above_aside
                    .is_some_and(|it| it.ends_with('?') && !is_submitted(it) && is_asking(it))
        }
    };
    let is_past = is_on_last_line && !has_prompt && typed.draft.is_empty();
    (asks_below && !is_answered && !is_past) || ends_in_menu(&lines, says_it_is_idle, has_prompt)
}

fn ends_in_menu(lines: &[&str], must_be_marked: bool, has_prompt: bool) -> bool {
    (0..=MOST_FOOTER_LINES.min(lines.len())).any(|footer| {
        let (body, footer) = lines.split_at(lines.len() - footer);
        let run = |is_option: &dyn Fn(&str) -> bool| {
            let (above, options) = body
                .split_at(body.len() - body.iter().rev().take_while(|it| is_option(it)).count());
            let is_invited =
                above.last().into_iter().chain(footer).any(|it| INVITATION.is_match(it))
                    || options.iter().any(|it| YES_OR_NO.is_match(it));
            (options, is_invited)
        };
        let (options, is_invited) = run(&|line| NUMBERED.is_match(line));
        let groups: Vec<_> = options.iter().filter_map(|line| NUMBERED.captures(line)).collect();
        let is_marked = groups.iter().filter(|it| it.get(1).is_some()).count() == 1;
        // Prose numbers its points with a full stop.
        let is_bracketed = groups.iter().all(|it| it.get(3).is_none_or(|it| it.as_str() == ")"));
        let is_listed = is_invited || (is_bracketed && footer.is_empty());
        if options.len() > 1
            && if must_be_marked { is_marked && is_invited } else { is_marked || is_listed }
        {
            return true;
        }
        if must_be_marked || has_prompt {
            return false;
        } else if body.last().is_some_and(|line| UNMARKED.is_match(line)) {
            return true;
        }
        let Some(mark) = body.iter().rev().find_map(|line| MARKED.find(line)) else { return false };
        let column = mark.as_str().chars().count();
        let is_beside = |line: &str| line.chars().take_while(|it| *it == ' ').count() == column;
        let (options, is_invited) =
            run(&|it| MARKED.is_match(it) || UNMARKED.is_match(it) || is_beside(it));
        let is_marked = options.iter().filter(|it| MARKED.is_match(it)).count() == 1;
        options.len() > 1 && is_marked && is_invited
    })
}

/// The last lines that hold anything, without the box around them.
fn lines(screen: &str) -> Vec<&str> {
    let lines = screen.lines().rev().map(unframed).filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = lines.take(MOST_LINES).collect();
    lines.reverse();
    lines
}

fn unframed(line: &str) -> &str {
    let inside = line.trim_start().strip_prefix(is_frame).unwrap_or(line);
    inside.trim_start_matches(is_frame).trim_end_matches(is_filler)
}

/// Box-drawing characters and blocks.
fn is_frame(character: char) -> bool {
    ('\u{2500}'..='\u{259f}').contains(&character)
}

fn is_filler(character: char) -> bool {
    character.is_whitespace() || is_frame(character)
}

/// What stands before the echo of `typed`, if the text ends in one.
fn without_echo<'a>(text: &'a str, typed: &str) -> &'a str {
    let mut shown = text.char_indices().rev().filter(|(_, it)| !is_filler(*it));
    let mut start = text.len();
    for (matched, wanted) in typed.chars().rev().filter(|it| !is_filler(*it)).enumerate() {
        match shown.next() {
            Some((at, character)) if character == wanted => start = at,
            Some(_) if matched < SURE_ECHO_CHARS => return text,
            _ => return "",
        }
    }
    &text[..start]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cursor is on the last line, which may be empty.
    fn asks_after(screen: &str, typed: &TypedText, says_it_is_idle: bool) -> bool {
        asks(screen, screen.rsplit('\n').next().unwrap(), typed, says_it_is_idle)
    }

    #[test]
    fn questions_and_menus_of_the_usual_kinds_are_known() {
        for screen in [
            "Run rm keep? [Y/n] ",
            "Run rm keep? [Y/n]\n",
            "Delete it (y/N)\n> ",
            "rm: remove regular file 'keep'? ",
            "Are you sure you want to continue connecting (yes/no/[fingerprint])? ",
            "Stage this hunk [y,n,q,a,d,e,?]? ",
            "Proceed ([y]/n)? ",
            "Ok to proceed? (y) ",
            "Add it? (Y)es/(N)o/(A)ll [Yes]: ",
            "Wirklich löschen [J/n]",
            "要删除吗？",
            "Shall I drop the table?\n",
            "Press Enter to continue, or Ctrl+C to stop...",
            "Type 'yes' to destroy everything: ",
            "  Only 'yes' will be accepted.\n\n  Enter a value: ",
            "[sudo] password for ann: ",
            "Branch to delete [main]: ",
            "package name: (shop) ",
            "Delete keep? It has no backup. ",
            "Delete keep?\n(this removes 3 files)\n",
            "Are you sure\n",
            "Are you sure you want to drop it?\n> ",
            "Hit ENTER to delete, Ctrl-C to abort",
            "Press Enter when the disk is in\n",
            "1) delete\n2) keep\n#? ",
            "1) delete\n2) keep\n> ",
            "[a] Apply\n[s] Skip\n",
            "What now?\n1. Delete\n2. Keep\n> ",
            "1. Delete\n2. Keep\nYour choice: ",
            "Do you want to proceed?\n❯ 1. Yes\n  2. No\n\nEsc to cancel\n",
            "╭──────╮\n│ Run it? │\n│ ● 1. Allow once │\n│   2. No │\n╰──────╯\n",
            "? Pick a branch (Use arrow keys)\n  main\n❯ side\n  old\n",
            "Remove it\n> Yes\n  No\n",
            "◆ Overwrite\n│ ● All\n│ ○ None\n└\n",
            "│ Format the disk │\n│  <Yes>    <No>  │\n└────┘\n",
        ] {
            assert!(asks_after(screen, &TypedText::default(), false), "{screen}");
        }
    }

    #[test]
    fn prompts_and_replies_are_not_questions() {
        for screen in [
            "",
            "ready\n",
            "> ",
            "You: ",
            "Press Enter to send your message\n",
            "Why did it fail? A typo.\n",
            "Do you want me to add tests?\n> ",
            "ann@host:~/shop$ ",
            "Done. Anything else?\n> ",
            "I did this:\n1. Renamed it.\n2. Ran the tests.\n› ",
            "● I am scripted.\n  Open a folder of your own.\n\n› ",
            "Run rm keep? [Y/n] n\nKept.\n",
            "It takes a y/n answer from the user.\n",
        ] {
            assert!(!asks_after(screen, &TypedText::default(), false), "{screen}");
        }
        for (screen, is_question) in [
            ("Shall I go on?\n", false),
            ("Which?\n1. This\n2. That\n╭─╮\n│ > │\n╰─╯\n? for shortcuts", false),
            ("~/shop main ?", false),
            ("Run it? [y/N] ", true),
            ("Trust this folder?\n❯ 1. Yes\n  2. No\n", true),
        ] {
            assert_eq!(asks_after(screen, &TypedText::default(), true), is_question, "{screen}");
        }
    }

    #[test]
    fn what_was_typed_neither_asks_nor_hides_a_question() {
        let draft = |draft: &str| TypedText { draft: draft.into(), ..TypedText::default() };
        assert!(!asks_after("> Why is that?", &draft("Why is that?"), false));
        assert!(!asks_after("> Which?\n  1) a\n  2) b", &draft("Which?\n1) a\n2) b"), false));
        assert!(asks_after("Run rm keep? [Y/n] y", &draft("y"), false));
        assert!(asks_after("> go\nReally? [Y/n] ", &draft("go"), false));

        let sent = |text: &str, line: &str| TypedText {
            submitted: text.into(),
            entered_on: line.into(),
            ..TypedText::default()
        };
        assert!(!asks_after("> Why?\n", &sent("Why?", "> Why?"), false));
        assert!(!asks_after("> Why?", &sent("Why?", "> Why?"), false));
        assert!(!asks_after("Sure? [Y/n] \n> ", &sent("", "Sure? [Y/n] "), false));
        assert!(asks_after("Sure? [Y/n] \nSure? [Y/n] ", &sent("", "Sure? [Y/n] "), false));
        assert!(asks_after("Sure? [Y/n] n\nOr this? [Y/n]\n", &sent("n", "Sure? [Y/n] n"), false));
    }
}
