//! Reads the words, assignments and redirects of a simple command from its text.

use std::ops::Range;

use tree_sitter::Node;

use super::statements::Script;
use super::{Access, Context, Form, Part, UNPARSABLE, Word, assignment};

/// The longer ones first.
const REDIRECTS: [&str; 12] =
    ["&>>", "<<<", "<<-", "&>", ">>", ">|", ">&", "<&", "<>", "<<", ">", "<"];
/// Whatever a pattern after one of these expands to, it is still that flag.
const FILTERS: [&str; 3] = ["--include=", "--exclude=", "--exclude-dir="];
const NOT_FILES: [&str; 4] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

pub struct Lexer<'l, 'a, 'r> {
    pub script: &'l mut Script<'a, 'r>,
    pub at: usize,
    pub end: usize,
    pub context: Context,
}

#[derive(Default)]
struct Simple {
    words: Vec<Word>,
    /// A here-document or a here-string.
    input: Option<Word>,
    reads_file: bool,
}

impl<'l, 'a, 'r> Lexer<'l, 'a, 'r> {
    pub fn new(script: &'l mut Script<'a, 'r>, span: Range<usize>, context: Context) -> Self {
        Self { script, at: span.start, end: span.end, context }
    }

    pub fn rest(&self) -> &'a str {
        self.script.slice(self.at..self.end)
    }

    pub fn take(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.at += character.len_utf8())
    }

    pub fn eat(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    pub fn give_up(&mut self) {
        self.script.reader.unknown(UNPARSABLE);
    }

    /// Moves to the next thing that means something, and says whether there is one.
    fn advance(&mut self) -> bool {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest().starts_with('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
        !self.rest().is_empty() && self.script.reader.may_go_on(self.context)
    }

    /// Reads what the parser took for one command. If it is just one, this gives its index among the parts.
    pub fn commands(mut self, mut heredoc: Option<Node>) -> Option<usize> {
        let (mut simple, mut is_alone) = (Simple::default(), true);
        while self.advance() {
            let start = self.at;
            if self.redirect(&mut simple, &mut heredoc) {
                continue;
            }
            let Some(word) = self.word() else {
                // The parser swallows some line breaks. Any other operator here shows that it is lost.
                if self.take() != Some('\n') {
                    self.give_up();
                }
                self.run(std::mem::take(&mut simple));
                is_alone = false;
                continue;
            };
            let written = self.script.slice(start..self.at);
            match assignment(written).and(assignment(&word.text)) {
                Some((name, value)) if simple.words.is_empty() => {
                    self.script.reader.assign(name, &word.piece(value), self.context);
                }
                // In `{name}>file`, bash assigns to that name.
                _ if written.starts_with('{') && self.rest().starts_with(['<', '>']) => {
                    self.give_up();
                }
                _ => simple.words.push(word),
            }
        }
        if heredoc.is_some() {
            self.give_up();
        }
        self.run(simple).filter(|_| is_alone)
    }

    fn run(&mut self, Simple { words, input, reads_file }: Simple) -> Option<usize> {
        let index = (!words.is_empty()).then_some(self.script.reader.parts.len());
        let is_fed = self.context.is_fed || reads_file || input.is_some();
        self.script.reader.command(words, input.as_ref(), Context { is_fed, ..self.context });
        index
    }

    /// Words that are only expanded.
    pub fn values(mut self) {
        while self.advance() {
            if self.word().is_none() {
                self.take();
                self.give_up();
            }
        }
    }

    /// `[[ … ]]`, in which operators compare rather than redirect.
    pub fn conditional(mut self) {
        let mut words = Vec::new();
        while self.advance() {
            match self.word() {
                Some(word) => words.push(Word { may_hide_flag: false, ..word }),
                None if self.take() == Some(';') => self.give_up(),
                None => {}
            }
        }
        if words.iter().filter(|word| word.text == "]]").count() != 1 {
            self.give_up();
        }
        self.run(Simple { words, ..Simple::default() });
    }

    fn redirect(&mut self, simple: &mut Simple, heredoc: &mut Option<Node>) -> bool {
        let rest = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        let Some(operator) = REDIRECTS.into_iter().find(|it| rest.starts_with(it)) else {
            return false;
        };
        if rest[1..].starts_with('(') {
            return false;
        }
        let descriptor = &self.rest()[..self.rest().len() - rest.len()];
        self.at += descriptor.len() + operator.len();
        self.advance();
        let start = self.at;
        let Some(target) = self.word() else {
            self.give_up();
            return true;
        };
        let written = self.script.slice(start..self.at);
        let is_stream = NOT_FILES.contains(&target.text.as_str())
            || (operator.ends_with('&') && written.chars().all(|c| c.is_ascii_digit() || c == '-'));
        let input = match operator {
            "<<<" => Some(target),
            "<<" | "<<-" => self.heredoc(heredoc.take(), (written, &target), operator == "<<-"),
            _ => {
                let access = if operator.contains('>') { Access::Write } else { Access::Read };
                if !is_stream {
                    self.script.reader.parts.push(Part::Redirect(access, target));
                }
                None
            }
        };
        if operator.starts_with('<') {
            simple.reads_file = true;
            simple.input = input.filter(|_| ["", "0"].contains(&descriptor));
        }
        true
    }

    /// The body, if bash would end it where the parser did.
    fn heredoc(
        &mut self,
        node: Option<Node>,
        (written, delimiter): (&str, &Word),
        strips_tabs: bool,
    ) -> Option<Word> {
        let is_raw = written.contains(['\'', '"', '\\']);
        let body = node.filter(|_| delimiter.is_exact()).and_then(|node| {
            let mut cursor = node.walk();
            let head = node.children(&mut cursor).take_while(|it| it.kind() != "heredoc_body");
            let head_end = head.last()?.end_byte();
            let start = head_end + self.script.slice(head_end..node.end_byte()).find('\n')? + 1;
            let (mut end, mut at, mut joined) = (start, start, String::new());
            for line in self.script.slice(start..self.script.text.len()).split('\n') {
                at += line.len() + 1;
                joined += line;
                let backslashes = line.len() - line.trim_end_matches('\\').len();
                if !is_raw && backslashes % 2 == 1 {
                    joined.pop();
                } else if joined.trim_start_matches(|c| strips_tabs && c == '\t') == delimiter.text
                {
                    return (at - 1 == node.end_byte()).then_some(start..end);
                } else {
                    (end, joined) = (at, String::new());
                }
            }
            None
        });
        let Some(body) = body else {
            self.give_up();
            return None;
        };
        let mut word = Word::default();
        if is_raw {
            word.text = self.script.slice(body).into();
        } else {
            Lexer::new(self.script, body, self.context).quoted(&mut word, None);
        }
        Some(word)
    }

    fn word(&mut self) -> Option<Word> {
        let (start, mut word) = (self.at, Word::default());
        // The text outside quotes, which alone can hold a pattern or a brace expansion.
        let mut bare = String::new();
        loop {
            if self.eat("<(") || self.eat(">(") {
                self.substitution();
                word.text += "/dev/fd/63";
                word.form = word.form.max(Form::Computed);
                continue;
            }
            if self.rest().starts_with([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>']) {
                break;
            }
            match self.take() {
                None => break,
                Some('\\') => match self.take() {
                    Some('\n') => {}
                    Some(escaped) => word.text.push(escaped),
                    None => self.give_up(),
                },
                Some('\'') => {
                    let inside = self.rest().split('\'').next().unwrap_or_default();
                    word.text += inside;
                    self.at += inside.len();
                    if !self.eat("'") {
                        self.give_up();
                    }
                }
                Some('"') => self.quoted(&mut word, Some('"')),
                Some('$') if self.eat("'") => self.escaped(&mut word),
                Some(sign @ ('$' | '`')) => self.expansion(sign, &mut word, false),
                Some(character) => {
                    word.text.push(character);
                    bare.push(character);
                }
            }
        }
        settle(&mut word, &bare);
        (self.at > start).then_some(word)
    }
}

/// Notes the expansions that need no `$`.
fn settle(word: &mut Word, bare: &str) {
    let wildcards = |text: &str| text.matches(['*', '?', '[']).count();
    let is_glob = bare.contains(['*', '?']) || (bare.contains('[') && bare.contains(']'));
    let braced = bare.split_once('{').and_then(|(_, rest)| rest.rsplit_once('}'));
    let has_braces = braced.is_some_and(|(it, _)| it.contains(',') || it.contains(".."));
    let has_tilde = (bare.starts_with('~') && word.text.starts_with('~')) || bare.contains("=~/");
    let is_plain_glob = word.is_exact() && !has_tilde && wildcards(bare) == wildcards(&word.text);
    if has_braces || (is_glob && !is_plain_glob) {
        word.form = Form::Split;
    } else if is_glob {
        word.form = Form::Glob;
    } else if has_tilde {
        word.form = word.form.max(Form::Computed);
    }
    let is_filter = FILTERS.iter().any(|flag| word.text.starts_with(flag));
    word.may_hide_flag |=
        (is_glob || has_braces) && word.text.starts_with(['-', '*', '?', '[', '{']) && !is_filter;
}
