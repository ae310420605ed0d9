//! A command's words as flags and operands, and the rules that they meet.

use super::{Effect, Rule, Rules, Runs, Syntax};
use crate::Risk;
use crate::config::Names;
use crate::shell::{Access, Form, Word};

/// A program in one of these is taken for the one of that name on PATH.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/sbin", "/usr/sbin"];
/// Letters beyond these in one word are a value, not more flags.
const MAX_CLUSTER: usize = 64;

pub struct Call<'a> {
    pub words: &'a [Word],
    /// Without its folder.
    pub program: &'a str,
    pub operands: Vec<&'a Word>,
    pub assignments: Vec<&'a Word>,
    /// What it runs, if it is a wrapper, a shell or an interpreter.
    pub rest: &'a [Word],
    flags: Vec<Flag<'a>>,
    /// The program's, then its subcommand's with the number of words that name it.
    syntaxes: Vec<(&'a Syntax, usize)>,
    rules: Rules<'a>,
}

struct Flag<'a> {
    /// `-r` of `-rf`.
    name: String,
    /// `-rf`, or `-delete`.
    written: &'a str,
    value: Option<Word>,
    /// How many operands come before it.
    place: usize,
}

impl Flag<'_> {
    fn is(&self, names: &[String]) -> bool {
        names.iter().any(|name| *name == self.name || name == self.written)
    }

    /// Many programs take any unambiguous start of a long flag.
    fn may_be(&self, names: &[String]) -> bool {
        let is_long = self.name.len() > 2 && self.name.starts_with("--");
        self.is(names) || (is_long && names.iter().any(|name| name.starts_with(&self.name)))
    }
}

impl<'a> Call<'a> {
    /// `words` is not empty.
    pub(crate) fn new(words: &'a [Word], rules: Rules<'a>) -> Self {
        let program = words[0].text.rsplit('/').next().unwrap_or_default();
        let (operands, assignments, flags, syntaxes) = Default::default();
        let mut call =
            Self { words, program, operands, assignments, rest: &[], flags, syntaxes, rules };
        for is_subcommand in [false, true] {
            let found = rules.syntaxes().find_map(|syntax| {
                let length = call.named(&syntax.commands).filter(|&it| (it > 0) == is_subcommand);
                Some((syntax, length?))
            });
            call.syntaxes.extend(found);
            if found.is_some() || !is_subcommand {
                call.split();
            }
        }
        call
    }

    pub(crate) fn syntax(&self) -> Option<&'a Syntax> {
        self.syntaxes.last().map(|(syntax, _)| *syntax)
    }

    /// Where it is unsure, a word counts both as a flag and as a value or an operand.
    fn split(&mut self) {
        (self.operands, self.assignments, self.flags) = Default::default();
        let own_operands = self.syntaxes.last().and_then(|(syntax, length)| match syntax.runs {
            Runs::Nothing | Runs::Definitions | Runs::ForEachMatch => None,
            _ => Some(length + syntax.after),
        });
        let assigns = self.syntax().is_some_and(|syntax| syntax.assigns);
        let (mut is_value, mut flags_ended) = (false, false);
        for (index, word) in self.words.iter().enumerate().skip(1) {
            let is_flag = word.text.len() > 1 && word.text.starts_with('-');
            let was_value = std::mem::take(&mut is_value);
            if was_value || (is_flag && !flags_ended) {
                flags_ended |= word.text == "--" && !was_value;
            } else if assigns && word.text.contains('=') {
                self.assignments.push(word);
            } else if own_operands == Some(self.operands.len()) {
                self.rest = &self.words[index..];
                return;
            } else {
                self.operands.push(word);
            }
            if is_flag {
                is_value = self.flag(word, self.words.get(index + 1)) && !was_value && !flags_ended;
            }
        }
    }

    /// Returns whether it takes the next word as its value.
    fn flag(&mut self, word: &'a Word, next: Option<&Word>) -> bool {
        let (text, place) = (word.text.as_str(), self.operands.len());
        let (written, attached) =
            text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
        let is_whole = text.starts_with("--") || self.takes_value(written);
        let letters = text.char_indices().skip(1).take(MAX_CLUSTER).map(|(at, letter)| {
            (
                format!("-{letter}"),
                Some(&text[at + letter.len_utf8()..]).filter(|it| !it.is_empty()),
            )
        });
        let names = if is_whole && written.len() > 2 || written == "--" {
            vec![(written.into(), attached)]
        } else {
            letters.collect()
        };
        for (name, attached) in names {
            let takes_value = self.takes_value(&name);
            let value = attached.filter(|_| takes_value || is_whole).map(|it| word.piece(it));
            let takes_next = takes_value && value.is_none();
            let value = if takes_next { next.cloned() } else { value };
            self.flags.push(Flag { name, written, value, place });
            if takes_value {
                return takes_next;
            }
        }
        false
    }

    fn takes_value(&self, name: &str) -> bool {
        self.syntaxes.iter().any(|(it, _)| {
            let text = if it.runs == Runs::Shell { &[][..] } else { &it.text };
            [&it.options, &it.overrides, &it.scripts, text]
                .iter()
                .any(|it| it.iter().any(|it| it == name))
        })
    }

    fn is_harmless(&self, flag: &Flag) -> bool {
        let lists = self.syntaxes.iter().flat_map(|(it, _)| [&it.options, &it.switches, &it.text]);
        flag.name == "--" || lists.flatten().any(|name| *name == flag.name)
    }

    /// A flag, or a word that may hide one, after which it is not certain what runs.
    pub(crate) fn obscuring_flag(&self) -> Option<&str> {
        let syntax = self.syntax()?;
        let own = &self.words[1..self.words.len() - self.rest.len()];
        let is_wrapper =
            matches!(syntax.runs, Runs::Command | Runs::Script | Runs::ForEachInput | Runs::Shell);
        let flag = self.flags.iter().find(|flag| {
            let overrides = self.syntaxes.iter().any(|(it, _)| flag.may_be(&it.overrides));
            let is_known = self.is_harmless(flag) || flag.is(&syntax.unless);
            if is_wrapper { !is_known } else { overrides && flag.place == 0 }
        });
        let computed = own.iter().find(|word| is_wrapper && !word.is_exact());
        flag.map(|flag| flag.name.as_str()).or(computed.map(|_| "$…"))
    }

    pub(crate) fn has(&self, names: &[String]) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    /// Whether it is given one of these flags, or the start of a long one.
    pub fn may_have(&self, names: &[&str]) -> bool {
        let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
        self.flags.iter().any(|flag| flag.may_be(&names))
    }

    pub(crate) fn values(&self, names: &[String]) -> impl Iterator<Item = &Word> {
        self.flags.iter().filter(|flag| flag.may_be(names)).filter_map(|flag| flag.value.as_ref())
    }

    /// Whether a path names the program, outside the system's folders.
    pub fn is_local(&self) -> bool {
        let folder = self.words[0].text.rsplit_once('/');
        folder.is_some_and(|(folder, _)| !SYSTEM_FOLDERS.contains(&folder))
    }

    /// If one of these names fits, the number of its words after the program.
    fn named(&self, names: &Names) -> Option<usize> {
        let fits = |pattern: &String, word: &str| match pattern.strip_suffix('*') {
            Some(start) => word.starts_with(start),
            None => pattern == word,
        };
        let fitting = names.0.iter().filter(|name| {
            fits(&name[0], self.program)
                && name.len() <= self.operands.len() + 1
                && name[1..].iter().zip(&self.operands).all(|(it, word)| fits(it, &word.text))
        });
        fitting.map(|name| name.len() - 1).max()
    }

    /// The rules that it meets, each with the number of operands that name its subcommand.
    pub(crate) fn rules(&self) -> impl Iterator<Item = (&'a Rule, usize)> {
        self.named_rules().filter(|&(rule, length)| self.meets(rule, length))
    }

    fn named_rules(&self) -> impl Iterator<Item = (&'a Rule, usize)> {
        self.rules.rules().filter_map(|rule| Some((rule, self.named(&rule.commands)?)))
    }

    pub(crate) fn has_subcommands(&self) -> bool {
        let mut names = self.rules.rules().flat_map(|rule| &rule.commands.0);
        names.any(|name| name.len() > 1 && name[0] == self.program)
    }

    fn meets(&self, rule: &Rule, length: usize) -> bool {
        let (is_safe, operands) = (rule.risk == Risk::Safe, &self.operands[length..]);
        let is_given = |flag: &Flag| {
            let value = flag.value.as_ref().map_or("", |value| &value.text);
            (if is_safe { flag.is(&rule.flags) } else { flag.may_be(&rule.flags) })
                && rule.value.as_ref().is_none_or(|pattern| pattern.matches(value))
        };
        let is_allowed = |flag: &Flag| match &rule.only {
            _ if flag.place < length => !is_safe || self.is_harmless(flag),
            Some(only) => flag.is(only) || flag.is(&rule.flags),
            None => true,
        };
        (rule.flags.is_empty() || self.flags.iter().any(is_given))
            && !self.has(&rule.unless)
            && self.flags.iter().all(is_allowed)
            && rule
                .operand
                .as_ref()
                .is_none_or(|it| operands.iter().any(|word| it.matches(&word.text)))
            && rule.max_operands.is_none_or(|most| {
                let is_one = |word: &&Word| matches!(word.form, Form::Exact | Form::Computed);
                operands.len() + self.rest.len() <= most && operands.iter().all(is_one)
            })
            && rule.text.as_ref().is_none_or(|pattern| {
                self.texts().iter().all(|word| word.is_exact() && pattern.matches(&word.text))
            })
    }

    /// Whether an expansion could bring in a flag that would change the verdict.
    pub(crate) fn may_hide_flag(&self) -> bool {
        let own = &self.words[1..self.words.len() - self.rest.len()];
        let flag_places = if self.program == "printf" { 1 } else { own.len() };
        // `test -v` does harm only with a subscript, in a further word.
        let is_harmless = ["test", "["].contains(&self.program)
            && own.iter().filter(|word| !word.is_exact()).count() == 1
            && own.iter().all(|word| [Form::Exact, Form::Computed].contains(&word.form))
            && own.iter().all(|word| !word.text.contains('['));
        own.iter().take(flag_places).any(|word| word.may_hide_flag)
            && !is_harmless
            && self.named_rules().any(|(rule, _)| {
                !rule.flags.is_empty() || rule.only.is_some() || !rule.unless.is_empty()
            })
    }

    /// The flags that give it a script or a pattern, if it takes one. Without them, that is its first operand.
    fn text_flags(&self) -> Option<&'a [String]> {
        let syntax = self.syntax().filter(|it| it.runs == Runs::Nothing && !it.text.is_empty());
        syntax.map(|syntax| syntax.text.as_slice())
    }

    fn texts(&self) -> Vec<&Word> {
        let Some(flags) = self.text_flags() else { return Vec::new() };
        let given: Vec<_> = self.values(flags).collect();
        if given.is_empty() { self.operands.iter().take(1).copied().collect() } else { given }
    }

    pub fn has_effect(&self, effect: Effect) -> bool {
        self.rules().any(|(rule, _)| rule.effect == Some(effect))
    }

    /// Every argument that could be a path. Those that it is known to write come with [`Access::Write`].
    pub fn paths(&self, is_fed: bool) -> Vec<(Access, Word)> {
        if self.has_effect(Effect::ReadsNothing) {
            return Vec::new();
        }
        let texts = self.texts();
        let is_path = |word: &&Word| {
            !texts.iter().any(|text| std::ptr::eq(*text, *word) && !self.reads_text_from_file())
        };
        let mut paths = Vec::new();
        for (rule, length) in self.rules() {
            let operands = self.operands[length..].iter().copied().filter(is_path);
            let written: Vec<_> = match rule.effect {
                Some(Effect::WritesOperands) => operands.collect(),
                Some(Effect::WritesLastOperand) => { operands }.next_back().into_iter().collect(),
                Some(Effect::WritesFlagValue) => self.values(&rule.flags).collect(),
                Some(Effect::ReadsFolder) if operands.count() == 0 && !is_fed => {
                    paths.push((Access::Read, Word::exact(".")));
                    continue;
                }
                _ => continue,
            };
            paths.extend(written.into_iter().map(|word| (Access::Write, word.clone())));
        }
        let values = self.flags.iter().filter_map(|flag| flag.value.as_ref());
        let is_interpreter = self.syntax().is_some_and(|it| it.runs == Runs::Code);
        let passed_on = self.rest.iter().filter(|_| is_interpreter);
        let named = self.operands.iter().copied().chain(values).chain(passed_on).filter(is_path);
        paths.extend(named.map(|word| (Access::Read, word.clone())));
        // In `-fpath`, the path starts after one of the first letters.
        let clusters = self.flags.iter().filter(|it| it.value.is_none() && it.name.len() == 2);
        let attached = clusters.filter(|it| it.name.ends_with(char::is_alphabetic));
        let attached = attached.filter_map(|it| it.written.split_once(&it.name[1..]));
        paths.extend(
            attached.filter(|it| !it.1.is_empty()).map(|it| (Access::Read, Word::exact(it.1))),
        );
        paths
    }

    /// With `-f`, grep, sed and awk have no script among their operands.
    fn reads_text_from_file(&self) -> bool {
        self.flags.iter().any(|flag| flag.name == "-f" || flag.name.starts_with("--file"))
    }
}
