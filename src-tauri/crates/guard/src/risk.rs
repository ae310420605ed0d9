//! How much harm a command could do.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rules::{Call, Effect, Rule, Rules};
use crate::shell::{self, Access, Command, Part, Source, Word};

const MAX_REASONS: usize = 6;
const MAX_NAME_CHARS: usize = 40;

const DOWNLOAD: &str = "It runs code straight from a download.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    /// Known to be read-only.
    Safe,
    Caution,
    Dangerous,
}

impl fmt::Display for Risk {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Assessment {
    pub risk: Risk,
    /// Sentences for people, the gravest first.
    pub reasons: Vec<String>,
}

/// The reasons found so far.
#[derive(Default)]
pub struct Findings(Vec<(Risk, String)>);

impl Findings {
    pub fn add(&mut self, risk: Risk, reason: impl Into<String>) {
        self.0.push((risk, reason.into()));
    }

    pub fn conclude(mut self) -> Assessment {
        self.0.sort_by_key(|(risk, _)| std::cmp::Reverse(*risk));
        let risk = self.0.first().map_or(Risk::Safe, |(risk, _)| *risk);
        let mut reasons = Vec::new();
        for (_, reason) in self.0.into_iter().filter(|it| it.0 > Risk::Safe || risk == Risk::Safe) {
            if reasons.len() < MAX_REASONS && !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        reasons.extend(reasons.is_empty().then(|| "It only reads.".into()));
        Assessment { risk, reasons }
    }

    /// Text that a shell would be handed whole.
    pub fn script(&mut self, text: &str, rules: Rules) {
        if text.contains(|c| is_hidden(c) && c != '\n' && c != '\t') {
            self.add(Risk::Caution, "It holds control or invisible characters.");
        }
        // In a terminal, any of them could end the line or wipe it.
        let text = text.replace(|c: char| c.is_control() && c != '\t', "\n");
        let parts = shell::parse(&text, rules);
        let downloaded = downloaded_names(&parts, rules);
        for part in &parts {
            match part {
                Part::Command(command) => self.command(command, rules),
                Part::Redirect(access, target) => self.file(*access, target, rules),
                Part::Assignment(name) => self.assignment(name, rules),
                Part::Code(source) => self.code(source, downloaded.as_deref()),
                Part::Function(name, body) => self.function(name, &parts[body.clone()]),
                Part::Unknown(reason) => self.add(Risk::Caution, printable(reason, usize::MAX)),
                Part::TooComplex => {
                    self.add(Risk::Dangerous, "It is too long or too deeply nested to be checked.");
                }
            }
        }
    }

    /// Keys for a shell's line editor.
    pub fn keys(&mut self, input: &str, rules: Rules) {
        let text = input.replace("\r\n", "\n").replace('\r', "\n");
        let is_editing = |c: char| c.is_control() && !"\n\t\x03\x04".contains(c);
        if text.contains(is_editing) && text.chars().nth(1).is_some() {
            self.add(
                Risk::Dangerous,
                "It has keys that edit the line, so what runs is not what you read.",
            );
        }
        if text.contains('\t') {
            self.add(
                Risk::Caution,
                "Tab completes a word, so what runs may differ from what you read.",
            );
        }
        let recalls = |(at, _)| !text[at + 1..].starts_with([' ', '\n', '=']);
        let outside_quotes = text.split('\'').step_by(2).any(|piece| piece.contains('!'));
        if (outside_quotes || text.contains(['"', '\\'])) && text.match_indices('!').any(recalls) {
            self.add(Risk::Caution, "`!` can bring in a command from the shell's history.");
        }
        self.script(&text, rules);
        // zsh runs what follows `#` unless it is told otherwise, and fish does not end a quote at `\'`.
        if text.contains('#') || text.contains("\\'") {
            self.script(&text.replace('#', "_").replace("\\'", "_"), rules);
        }
    }

    fn command(&mut self, command: &Command, rules: Rules) {
        let call = Call::new(&command.words, rules);
        let is_known = self.apply(&call, |length| name(&call, length));
        if !is_known && command.words[0].is_exact() && !call.is_local() {
            let name = name(&call, usize::from(call.has_subcommands()));
            self.add(Risk::Caution, format!("This use of `{name}` is not known to be read-only."));
        } else if call.may_hide_flag() {
            let name = name(&call, 0);
            self.add(
                Risk::Caution,
                format!("`{name}` gets an argument that is only known once it runs."),
            );
        }
        for (access, path) in call.paths(command.is_fed) {
            // An argument may be no path at all, so only the rules that know it by name count.
            let words = [Word::exact(operator(access)), path];
            let as_file = Call::new(&words, rules);
            for (rule, _) in
                as_file.rules().filter(|(it, _)| it.risk > Risk::Safe && it.operand.is_some())
            {
                self.add(rule.risk, reason(rule, &printable(&words[1].text, MAX_NAME_CHARS)));
            }
        }
    }

    /// One that calls itself twice is a fork bomb.
    fn function(&mut self, name: &str, body: &[Part]) {
        let is_own_call =
            |part: &&Part| matches!(part, Part::Command(it) if it.words[0].text == name);
        if body.iter().filter(is_own_call).count() > 1 {
            self.add(Risk::Dangerous, "It defines a function that could multiply without end.");
        } else {
            self.add(Risk::Caution, "It defines a function, which can stand in for a program.");
        }
    }

    fn file(&mut self, access: Access, path: &Word, rules: Rules) {
        let words = [Word::exact(operator(access)), path.clone()];
        if !self.apply(&Call::new(&words, rules), |_| printable(&path.text, MAX_NAME_CHARS)) {
            self.add(Risk::Caution, "It opens a file whose name is only known once it runs.");
        }
    }

    pub fn assignment(&mut self, variable: &str, rules: Rules) {
        let words = [Word::exact("="), Word::exact(variable)];
        let name = printable(variable, MAX_NAME_CHARS);
        if !self.apply(&Call::new(&words, rules), |_| name.clone()) {
            self.add(
                Risk::Caution,
                format!("It sets `{name}`, which can change what programs do."),
            );
        }
    }

    /// Adds the reason of the gravest rule that the call meets, and returns whether there was one.
    fn apply(&mut self, call: &Call, name: impl Fn(usize) -> String) -> bool {
        let gravest = call.rules().min_by_key(|(rule, _)| std::cmp::Reverse(rule.risk));
        if let Some((rule, length)) = gravest.filter(|(rule, _)| rule.risk > Risk::Safe) {
            self.add(rule.risk, reason(rule, &name(length)));
        }
        gravest.is_some()
    }

    fn code(&mut self, source: &Source, downloaded: Option<&[&str]>) {
        match (source, downloaded) {
            (Source::File(file), Some(names))
                if !file.is_exact() || names.contains(&file_name(&file.text)) =>
            {
                self.add(Risk::Dangerous, DOWNLOAD);
            }
            (Source::File(file), _) => {
                let path = printable(&file.text, MAX_NAME_CHARS);
                self.add(Risk::Caution, format!("It runs the file `{path}`."));
            }
            (_, Some(_)) => self.add(Risk::Dangerous, DOWNLOAD),
            (Source::ShellInput, None) => {
                self.add(Risk::Dangerous, "It feeds a shell commands that cannot be seen here.");
            }
            (Source::InterpreterInput | Source::Computed, None) => {
                self.add(Risk::Caution, "It runs code that is only known once it runs.");
            }
        }
    }
}

/// If anything is downloaded, the names that it could be saved under.
fn downloaded_names<'a>(parts: &'a [Part], rules: Rules) -> Option<Vec<&'a str>> {
    let (mut names, mut downloads) = (Vec::new(), false);
    for part in parts {
        match part {
            Part::Command(it) if Call::new(&it.words, rules).has_effect(Effect::Downloads) => {
                downloads = true;
                names.extend(it.words[1..].iter().map(|word| file_name(&word.text)));
            }
            Part::Redirect(Access::Write, target) => names.push(file_name(&target.text)),
            _ => {}
        }
    }
    downloads.then_some(names)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '=']).next().unwrap_or_default()
}

/// The name under which the tables list a file that is read or written.
fn operator(access: Access) -> &'static str {
    if access == Access::Read { "<" } else { ">" }
}

fn reason(rule: &Rule, name: &str) -> String {
    let reason = rule.reason.as_deref().unwrap_or("A rule of yours covers {}.");
    reason.replace("{}", &format!("`{name}`"))
}

/// The program with that many words of its subcommand.
fn name(call: &Call, length: usize) -> String {
    let subcommand = call.operands.iter().take(length).map(|word| word.text.as_str());
    printable(
        &[call.program].into_iter().chain(subcommand).collect::<Vec<_>>().join(" "),
        MAX_NAME_CHARS,
    )
}

fn printable(text: &str, most_chars: usize) -> String {
    let mut characters =
        text.chars().map(|c| if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c });
    let start: String = characters.by_ref().take(most_chars).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
