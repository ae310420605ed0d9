//! Walks the syntax tree down to its simple commands.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::words::Lexer;
use super::{Context, Part, Reader, UNPARSABLE};

/// The parser's recovery from errors can take far longer than parsing does.
const TIME_LIMIT: Duration = Duration::from_secs(3);

const SIMPLE: [&str; 5] = [
    "command",
    "declaration_command",
    "unset_command",
    "variable_assignment",
    "variable_assignments",
];
const CHAINS: [&str; 4] = ["list", "pipeline", "redirected_statement", "negated_command"];

pub struct Script<'a, 'r> {
    pub reader: &'a mut Reader<'r>,
    pub text: &'a str,
    /// Each `$(…)`, `<(…)` and `>(…)`, by the place just after its opening parenthesis.
    pub substitutions: HashMap<usize, Node<'a>>,
}

/// One command of a list or a pipeline.
struct Link<'a> {
    /// The `&&`, `||`, `|` or `!` before it.
    joint: &'a str,
    /// None for a simple command.
    block: Option<Node<'a>>,
    /// A simple command with its redirects, or a block's redirects.
    span: Range<usize>,
    heredoc: Option<Node<'a>>,
}

pub fn read(reader: &mut Reader, text: &str, context: Context) {
    let Some(tree) = parse(text) else {
        reader.is_overwhelmed = true;
        return;
    };
    let root = tree.root_node();
    let mut script = Script { reader, text, substitutions: substitutions(root) };
    if root.has_error() {
        script.reader.unknown(UNPARSABLE);
    }
    script.expect_blank(0..root.start_byte());
    script.children(root, context);
    script.expect_blank(root.end_byte()..text.len());
}

fn parse(text: &str) -> Option<Tree> {
    // Beyond ASCII nothing is syntax, and the grammar's scanner reads out of bounds on high code points.
    let plain = |byte: u8| if byte.is_ascii() && byte != 0 { byte } else { b'.' };
    let bytes: Vec<u8> = text.bytes().map(plain).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let started = Instant::now();
    let mut watch = |_: &ParseState| match started.elapsed() < TIME_LIMIT {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut watch);
    parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))
}

fn substitutions(root: Node) -> HashMap<usize, Node> {
    let (mut found, mut waiting) = (HashMap::new(), vec![root]);
    while let Some(node) = waiting.pop() {
        let children = children(node);
        if let Some(opening) = children.first().filter(|it| ["$(", "<(", ">("].contains(&it.kind()))
        {
            found.insert(opening.end_byte(), node);
        }
        waiting.extend(children);
    }
    found
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

impl<'a> Script<'a, '_> {
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// What the parser passed over must be nothing to bash either.
    fn expect_blank(&mut self, gap: Range<usize>) {
        let gap = self.slice(gap).replace(" \\\n", " ");
        if !gap.trim_matches([' ', '\t', '\n']).is_empty() {
            self.reader.unknown(UNPARSABLE);
        }
    }

    fn checked_children(&mut self, node: Node<'a>) -> Vec<Node<'a>> {
        let (children, mut done) = (children(node), node.start_byte());
        for child in &children {
            self.expect_blank(done..child.start_byte());
            done = child.end_byte();
        }
        self.expect_blank(done..node.end_byte());
        children
    }

    pub fn children(&mut self, node: Node<'a>, context: Context) {
        for child in self.checked_children(node) {
            if child.is_named() && self.reader.may_go_on(context) {
                self.node(child, context.deeper());
            }
        }
    }

    fn node(&mut self, node: Node<'a>, context: Context) {
        let text = self.slice(node.byte_range());
        let repeated = Context { is_repeated: true, ..context };
        match node.kind() {
            kind if CHAINS.contains(&kind) || self.is_simple(node) => self.chain(node, context),
            "file_redirect" => drop(Lexer::new(self, node.byte_range(), context).commands(None)),
            "comment" => {
                let before = self.slice(0..node.start_byte());
                if !before.is_empty() && !before.ends_with([' ', '\t', '\n', ';']) {
                    self.reader.unknown(UNPARSABLE);
                }
            }
            "test_command" => Lexer::new(self, node.byte_range(), context).conditional(),
            "variable_name" => self.reader.parts.push(Part::Assignment(text.into())),
            "for_statement" | "while_statement" => self.children(node, repeated),
            "function_definition" => {
                let name = node.child_by_field_name("name").map(|it| self.slice(it.byte_range()));
                let start = self.reader.parts.len();
                self.children(node, repeated);
                let body = start..self.reader.parts.len();
                self.reader.parts.push(Part::Function(name.unwrap_or_default().into(), body));
            }
            "c_style_for_statement" | "compound_statement" if !text.starts_with('{') => {
                self.reader.unknown(super::expansions::ARITHMETIC);
                self.children(node, repeated);
            }
            "compound_statement" | "subshell" | "do_group" | "if_statement" | "elif_clause"
            | "else_clause" | "case_statement" | "case_item" | "ERROR" => {
                self.children(node, context);
            }
            // A loop's values, a case's patterns and the like.
            _ => Lexer::new(self, node.byte_range(), context).values(),
        }
    }

    fn is_simple(&self, node: Node) -> bool {
        SIMPLE.contains(&node.kind())
            || (node.kind() == "test_command" && node.child(0).is_some_and(|it| it.kind() == "["))
    }

    fn chain(&mut self, node: Node<'a>, context: Context) {
        let links = self.links(node, context);
        let is_piped = |link: &Link| link.joint.starts_with('|') && link.joint != "||";
        let mut guards = Vec::new();
        for (index, link) in links.iter().enumerate() {
            if link.joint == "||" {
                self.close_guards(&mut guards);
            }
            let context = Context { is_fed: context.is_fed || is_piped(link), ..context };
            if let Some(block) = link.block {
                let is_fed = context.is_fed || self.slice(link.span.clone()).contains('<');
                self.node(block, Context { is_fed, ..context });
            }
            let command = Lexer::new(self, link.span.clone(), context).commands(link.heredoc);
            if ["", "&&"].contains(&link.joint) && !links.get(index + 1).is_some_and(is_piped) {
                guards.extend(command);
            }
        }
        self.close_guards(&mut guards);
    }

    fn close_guards(&mut self, guards: &mut Vec<usize>) {
        let end = self.reader.parts.len();
        for index in guards.drain(..) {
            if let Some(Part::Command(command)) = self.reader.parts.get_mut(index) {
                command.guards_until = end;
            }
        }
    }

    /// The commands in the order that they are written. The parser's own grouping is dropped, since it hangs a
    /// redirect on a whole list, and the rest of a pipeline on a here-document.
    fn links(&mut self, node: Node<'a>, context: Context) -> Vec<Link<'a>> {
        let (mut links, mut waiting) = (Vec::<Link>::new(), vec![node]);
        let mut joint = Some("");
        while let Some(node) = waiting.pop() {
            let (kind, end) = (node.kind(), node.end_byte());
            match (kind, joint, links.last_mut()) {
                _ if CHAINS.contains(&kind) => {
                    waiting.extend(self.checked_children(node).into_iter().rev());
                }
                ("&&" | "||" | "|" | "|&", ..) => joint = Some(kind),
                ("!", Some("" | "&&"), _) => joint = Some(kind),
                ("!" | "heredoc_body" | "heredoc_end", ..) => {}
                ("comment" | "ERROR", ..) => self.node(node, context),
                ("heredoc_redirect", None, Some(last)) => {
                    last.heredoc = Some(node);
                    waiting.extend(children(node).into_iter().rev());
                }
                (_, None, Some(last)) => last.span.end = end,
                _ => {
                    let is_simple = self.is_simple(node) || kind.ends_with("redirect");
                    links.push(Link {
                        joint: joint.take().unwrap_or_default(),
                        block: (!is_simple).then_some(node),
                        span: if is_simple { node.byte_range() } else { end..end },
                        heredoc: None,
                    });
                }
            }
        }
        links
    }
}
