//! A file as tokens that formatting does not change. Each token also says where it sits in the syntax tree, so two
//! files have the same tokens only if they have the same tree.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use tree_sitter::{Node, TreeCursor};

use super::literals;
use super::optional::{Branch, Syntax};
use crate::file::Version;
use crate::groups::text::{is_blank, split_indentation, words};
use crate::languages::Query;
use crate::syntax::ByKind;

/// Far deeper than people nest code, and shallow enough for a thread's stack.
const MAX_DEPTH: usize = 400;

/// Random, so that nobody can write an edit whose hash is that of the code before it.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Clone)]
pub(super) struct Tokens {
    pub hashes: Vec<u64>,
    /// The line of each. A string or comment has a token for each of its lines.
    pub lines: Vec<u32>,
    /// For each line and for the end, how many optional brackets are open there.
    pub open_brackets: Vec<i32>,
    /// For each line and for the end, whether a string or comment of several lines is on it.
    pub has_long_token: Vec<bool>,
}

impl Tokens {
    /// Absent if the file does not parse. A definition or statement with no line in `is_near_edit` is taken as plain text, to save time.
    pub fn of(version: &Version, is_near_edit: &[bool]) -> Option<Self> {
        let root = version.tree().map(|tree| tree.root_node()).filter(|root| !root.has_error())?;
        let mut reader = Reader {
            kinds: ByKind::new(),
            version,
            is_near_edit,
            definitions: version.language?.definitions,
            syntax: Syntax::of(version.language?.name),
            cursor: root.walk(),
            tokens: Self::empty(version),
            previous: 0..0,
            line: 0,
            opened: 0,
            brackets: 0,
            statement_start: 0,
        };
        reader.branch(root, "", 0, 0)?;
        reader.pass_gap(version.bytes.len());
        let mut open = 0;
        for count in &mut reader.tokens.open_brackets {
            (*count, open) = (open, open + *count);
        }
        Some(reader.tokens)
    }

    /// The words alone, which needs no parsing. One letter may be the prefix of a string, and is left out.
    pub fn words(version: &Version) -> Self {
        let mut tokens = Self::empty(version);
        for line in 0..version.line_count() {
            for word in words(version.line(line)).filter(|word| word.len() > 1) {
                let mix = |hash: u64, byte: &u8| hash.wrapping_mul(31) ^ u64::from(byte | 0x20);
                tokens.hashes.push(word.iter().fold(0, mix));
                tokens.lines.push(line);
            }
        }
        tokens
    }

    fn empty(version: &Version) -> Self {
        let open_brackets = vec![0; version.line_count() as usize + 1];
        let has_long_token = vec![false; open_brackets.len()];
        Self { hashes: Vec::new(), lines: Vec::new(), open_brackets, has_long_token }
    }

    /// The lines that start between this token and the one before it. Of many, only the outer ones.
    pub fn breaks_before(&self, token: usize) -> impl DoubleEndedIterator<Item = u32> + Clone {
        let start = token.checked_sub(1).map_or(0, |previous| self.lines[previous] + 1);
        let end = self.lines.get(token).map_or(self.open_brackets.len() as u32, |line| line + 1);
        let middle = end.min(start + 3);
        (start..middle).chain(middle.max(end.saturating_sub(3))..end)
    }
}

#[derive(Clone, Copy)]
struct Kind<'a> {
    name: &'a str,
    is_comment: bool,
    is_literal: bool,
    /// Whether it may be taken as plain text.
    can_be_skipped: bool,
}

struct Reader<'a> {
    kinds: ByKind<Kind<'a>>,
    version: &'a Version<'a>,
    is_near_edit: &'a [bool],
    definitions: &'static [Query],
    syntax: Syntax,
    cursor: TreeCursor<'a>,
    tokens: Tokens,
    /// The bytes last read, and the line on which they end.
    previous: Range<usize>,
    line: u32,
    /// How many nodes start at the next token.
    opened: u32,
    /// How many brackets of any kind are open.
    brackets: i32,
    /// The only byte at which Python may start a line outside brackets.
    statement_start: usize,
}

impl<'a> Reader<'a> {
    /// `path` is a hash of the kinds of the nodes around this one.
    fn branch(&mut self, node: Node<'a>, parent: &str, path: u64, depth: usize) -> Option<()> {
        let all: Vec<Node> = node.children(&mut self.cursor).collect();
        let before = &self.version.bytes[self.previous.clone()];
        let branch = Branch::new(self.syntax, self.version.bytes, node, &all, parent, before);
        if depth > MAX_DEPTH || branch.is_misread() {
            return None;
        }
        let name = branch.name();
        let path = name.map_or(path, |name| HASHER.hash_one((path, name)));
        self.opened += u32::from(name.is_some());
        let mut indentation = None;
        let mut index = 0;
        for child in all {
            let Kind { name: kind, is_comment, is_literal, can_be_skipped } = self.kind_of(child);
            if is_comment {
                self.comment(child);
                continue;
            }
            if self.syntax == Syntax::Python && kind != "line_continuation" {
                self.check_indentation(&branch, child, &mut indentation)?;
            }
            let is_optional = !child.is_extra() && branch.is_optional(index, kind);
            index += usize::from(!child.is_extra());
            if branch.kind == "jsx_element" {
                if matches!(kind, "jsx_text" | "html_character_reference") {
                    continue;
                } else if index > 1 {
                    self.jsx_text(child.start_byte(), path);
                }
            }
            if is_optional
                || is_literal
                || child.child_count() == 0
                || (depth == 0 || can_be_skipped) && self.is_far_from_edits(child)
            {
                self.leaf(child, kind, &branch, path, is_optional)?;
            } else {
                self.branch(child, name.unwrap_or(parent), path, depth + 1)?;
            }
        }
        Some(())
    }

    fn kind_of(&mut self, node: Node<'a>) -> Kind<'a> {
        self.kinds.get(node, |name| Kind {
            name,
            is_comment: node.is_named() && name.ends_with("comment"),
            is_literal: node.is_named() && literals::is_literal(name),
            can_be_skipped: name.ends_with("_statement")
                || self.definitions.iter().any(|query| query.0 == name),
        })
    }

    /// One line may be the twin of a changed line elsewhere, which is read as a tree, so it takes several.
    fn is_far_from_edits(&self, node: Node) -> bool {
        let (first, last) = (node.start_position().row, node.end_position().row);
        last >= first + 2
            && self.is_near_edit.get(first..=last).is_some_and(|lines| !lines.contains(&true))
    }

    fn leaf(
        &mut self,
        node: Node,
        kind: &str,
        branch: &Branch,
        path: u64,
        is_optional: bool,
    ) -> Option<()> {
        let bytes = self.version.bytes;
        let mut range = node.byte_range();
        if matches!(kind, "heredoc_body" | "heredoc_end" | "uninterpreted") {
            // The grammars leave the space at the start of these out of the node.
            range.start = self.previous.end;
        } else if kind == "line_continuation"
            || (!node.is_named() && is_blank(&bytes[range.clone()]))
        {
            return Some(());
        }
        let text = bytes.get(range.clone())?;
        let gap = bytes.get(self.previous.end..range.start)?;
        let starts_line = self.starts_line(gap);
        let is_stray = starts_line && self.brackets == 0 && range.start != self.statement_start;
        if self.syntax == Syntax::Python && is_stray && !text.is_empty() {
            return None;
        }
        let spacing = self.spacing(gap, text);
        self.pass_gap(range.start);
        let change = match text {
            b"(" | b"[" | b"{" => 1,
            b")" | b"]" | b"}" => -1,
            _ => 0,
        };
        self.brackets += change;
        if is_optional {
            *self.tokens.open_brackets.get_mut(self.line as usize)? += change;
            self.line += line_feeds(text);
        } else if !text.is_empty() {
            let opened = std::mem::take(&mut self.opened);
            let (tag, content) = literals::content(branch, node, kind, text);
            let margin = branch.is_docstring(node).then(|| self.indentation());
            let first_line = self.line;
            for (at, line) in content.split_inclusive(|&byte| byte == b'\n').enumerate() {
                self.line = first_line + at as u32;
                let line =
                    margin.filter(|_| at > 0).map_or((false, line), |it| outdented(line, it));
                self.push((path, opened, spacing, tag, line));
            }
            self.line = first_line + line_feeds(text);
            self.note_long_token(first_line);
            if content.is_empty() || (content.ends_with(b"\n") && !text.ends_with(b"\n")) {
                self.push((path, opened, tag));
            }
        }
        self.previous = range;
        Some(())
    }

    /// Where a grammar hangs a comment depends on the layout, so a comment has no path.
    fn comment(&mut self, node: Node) {
        let (bytes, start) = (self.version.bytes, node.start_byte());
        let text = bytes[node.byte_range()].trim_ascii_end();
        // Tools read a comment as being about its own line or about the next, and `#!` counts only at the very start.
        let is_alone = self.previous.end == 0 || indentation_before(bytes, start).is_some();
        let position = (is_alone, start == 0 && text.starts_with(b"#!"));
        self.pass_gap(start);
        let margin = if text.contains(&b'\n') { self.indentation() } else { b"" };
        let first_line = self.line;
        for (at, line) in text.split(|&byte| byte == b'\n').enumerate() {
            self.line += u32::from(at > 0);
            let is_aligned = at == 0 || line.trim_ascii_start().starts_with(b"*");
            let line = line.trim_ascii_end();
            self.push((
                position,
                if is_aligned { (true, line.trim_ascii()) } else { outdented(line, margin) },
            ));
        }
        self.note_long_token(first_line);
        self.previous = start..start + text.len();
    }

    fn note_long_token(&mut self, first_line: u32) {
        let lines = self.tokens.has_long_token.get_mut(first_line as usize..=self.line as usize);
        lines.filter(|lines| lines.len() > 1).into_iter().for_each(|lines| lines.fill(true));
    }

    /// In JSX a line break is a space between words, and nothing beside a tag.
    fn jsx_text(&mut self, end: usize, path: u64) {
        let text = self.version.bytes.get(self.previous.end..end).unwrap_or_default();
        let same_kind = |a: &u8, b: &u8| a.is_ascii_whitespace() == b.is_ascii_whitespace();
        let pieces: Vec<&[u8]> = text.chunk_by(same_kind).collect();
        for (at, piece) in pieces.iter().enumerate() {
            let is_between_words = at > 0 && at + 1 < pieces.len();
            if !(piece.contains(&b'\n') || (is_between_words && piece == b" ")) {
                self.push((path, piece));
            }
            self.line += line_feeds(piece);
        }
        self.previous = end..end;
    }

    /// Moves up to this byte. Whatever but space the grammar passed over on the way is a token too.
    fn pass_gap(&mut self, end: usize) {
        let gap = self.version.bytes.get(self.previous.end..end).unwrap_or_default();
        for line in gap.split_inclusive(|&byte| byte == b'\n') {
            let text = without_continuation(line).unwrap_or(line).trim_ascii();
            if !text.is_empty() {
                self.push(text);
            }
            self.line += u32::from(line.ends_with(b"\n"));
        }
    }

    fn starts_line(&self, gap: &[u8]) -> bool {
        (gap.split_inclusive(|&byte| byte == b'\n'))
            .any(|line| line.ends_with(b"\n") && without_continuation(line).is_none())
    }

    /// Whether there is space before a token, where that has a meaning which the tree may not show.
    fn spacing(&self, gap: &[u8], text: &[u8]) -> bool {
        let previous = &self.version.bytes[self.previous.clone()];
        let is_operator = |text: &[u8]| text.iter().all(|byte| b";|&(){<>".contains(byte));
        match self.syntax {
            Syntax::Shell if is_operator(previous) || is_operator(text) => true,
            Syntax::Shell => !gap.is_empty() && gap != b"\\\n",
            Syntax::Ruby if matches!(text, b"(" | b"[") => {
                gap.is_empty() && words(previous).next().is_some()
            }
            // A directive is a line of its own.
            Syntax::C if self.starts_line(gap) => {
                text.starts_with(b"#") || self.current_line().trim_ascii_start().starts_with(b"#")
            }
            _ => false,
        }
    }

    /// The grammar accepts statements that do not line up. Python does not.
    fn check_indentation(
        &mut self,
        branch: &Branch,
        child: Node,
        expected: &mut Option<&'a [u8]>,
    ) -> Option<()> {
        let bytes = self.version.bytes;
        let is_clause = matches!(
            child.kind(),
            "elif_clause"
                | "else_clause"
                | "except_clause"
                | "except_group_clause"
                | "finally_clause"
        );
        let owner = match branch.kind {
            "module" => Some(&b""[..]),
            "block" => None,
            kind if is_clause || kind == "decorated_definition" => {
                indentation_before(bytes, branch.node.start_byte())
            }
            _ => return Some(()),
        };
        self.statement_start = child.start_byte();
        let Some(found) = indentation_before(bytes, child.start_byte()) else { return Some(()) };
        (*expected.get_or_insert(owner.unwrap_or(found)) == found).then_some(())
    }

    fn current_line(&self) -> &'a [u8] {
        if self.line < self.version.line_count() { self.version.line(self.line) } else { b"" }
    }

    fn indentation(&self) -> &'a [u8] {
        split_indentation(self.current_line()).0
    }

    fn push(&mut self, token: impl Hash) {
        self.tokens.hashes.push(HASHER.hash_one(token));
        self.tokens.lines.push(self.line.min(self.version.line_count().saturating_sub(1)));
    }
}

/// Absent unless this byte is the first on its line.
fn indentation_before(bytes: &[u8], at: usize) -> Option<&[u8]> {
    let start =
        at - bytes[..at].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    (start == 0 || bytes[start - 1] == b'\n').then(|| &bytes[start..at])
}

/// A later line of a comment or docstring, measured from the indentation of the first.
fn outdented<'a>(line: &'a [u8], margin: &[u8]) -> (bool, &'a [u8]) {
    line.strip_prefix(margin).map_or((is_blank(line), line), |rest| (true, rest))
}

fn without_continuation(line: &[u8]) -> Option<&[u8]> {
    line.strip_suffix(b"\\\n").or_else(|| line.strip_suffix(b"\\\r\n"))
}

fn line_feeds(text: &[u8]) -> u32 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u32
}
