//! `belay --help`, and the suggestion for a mistyped command.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use belay_protocol::{Error, Result};
use clap::{Command, CommandFactory};

use crate::arguments::Arguments;

/// Every command that is not hidden, under its heading. clap has no groups of subcommands.
const GROUPS: [(&str, &str); 10] = [
    ("Start and end a task", "demo new sessions complete delete"),
    ("Run agents", "agents run start agent terminals attach read send stop resume"),
    ("Review changes", "changes overview diff accept revert repair edit mine undo redo"),
    ("Comment on changes", "comment comments opinion"),
    ("Look back and recover", "log blame restore history protect relocate search export"),
    ("Test and commit", "check checks commit finish worktrees"),
    ("Approve what agents run and read", "suggestions approve deny capabilities classify redact"),
    ("Read any file", "preview compare open"),
    ("Set up and maintain", "config doctor gc engine completions"),
    ("For agents", "hook"),
];

/// The arguments' parser, with the commands grouped in its help.
pub fn parser() -> Command {
    let parser = Arguments::command();
    let (header, literal) = (parser.get_styles().get_header(), parser.get_styles().get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        let _ = writeln!(template, "\n{header}{heading}:{header:#}");
        for command in names.split(' ').filter_map(|name| parser.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:<12}{literal:#}  {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    parser.help_template(template)
}

/// Refuses a first word that is neither a command nor a path. The parser would take it for a folder, and then complain
/// of the words after it.
pub fn check_first_word(parser: &Command) -> Result<()> {
    let Some(word) = first_word() else { return Ok(()) };
    let is_path = word.as_encoded_bytes().contains(&b'/') || Path::new(&word).is_symlink();
    if is_path
        || Path::new(&word).exists()
        || word == "help"
        || parser.find_subcommand(&word).is_some()
    {
        return Ok(());
    }
    let word = word.to_string_lossy();
    let guess = nearest(&word.to_lowercase()).map(|name| format!("Did you mean `belay {name}`? "));
    let hint = guess.unwrap_or_default() + "`belay --help` lists the commands.";
    Err(Error::invalid(format!("{word} is neither a command nor a folder."), hint))
}

/// The word after the global options, unless another option comes first.
fn first_word() -> Option<OsString> {
    let mut words = std::env::args_os().skip(1);
    loop {
        let word = words.next()?;
        match word.as_encoded_bytes() {
            b"-s" | b"--session" => _ = words.next(),
            b"--json" | [b'-', b's', ..] => {}
            bytes if bytes.starts_with(b"--session=") => {}
            [] | [b'-', ..] => return None,
            _ => return Some(word),
        }
    }
}

/// Allows about one slip in three letters, or an abbreviation of three letters or more. Beyond that a guess misleads.
fn nearest(word: &str) -> Option<&'static str> {
    let names = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).chain(["help"]);
    names
        .map(|name| (strsim::osa_distance(word, name), name))
        .filter(|&(slips, name)| {
            slips <= (word.len() + 1) / 3 || (word.len() >= 3 && name.starts_with(word))
        })
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_visible_command_is_in_exactly_one_group() {
        let parser = Arguments::command();
        let visible = parser.get_subcommands().filter(|command| !command.is_hide_set());
        let mut visible: Vec<_> = visible.map(Command::get_name).collect();
        let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
        visible.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, visible);
    }
}
