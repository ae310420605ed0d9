//! What the syntax tree says about one byte, in terms that hold for every language.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tree_sitter::Node;

use crate::file::Version;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TextKind {
    #[default]
    Code,
    Comment,
    Docstring,
    String,
}

/// What a walk has worked out from the name of each kind of node, since reading a name for every node is slow.
pub(crate) struct ByKind<T>(FxHashMap<u16, T>);

impl<T: Copy> ByKind<T> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    pub fn get<'a>(&mut self, node: Node<'a>, make: impl FnOnce(&'a str) -> T) -> T {
        *self.0.entry(node.kind_id()).or_insert_with(|| make(node.kind()))
    }
}

/// The smallest node that holds this byte.
pub(crate) fn node_at<'a>(version: &'a Version, at: usize) -> Option<Node<'a>> {
    version.tree()?.root_node().descendant_for_byte_range(at, at + 1)
}

/// The nodes that hold this byte, from the inside out. `Node::parent` would start from the root for each.
pub(crate) fn nodes_at<'a>(version: &'a Version, at: usize) -> Vec<Node<'a>> {
    let (Some(tree), Some(last)) = (version.tree(), node_at(version, at)) else {
        return Vec::new();
    };
    let inward = |node: &Node<'a>| (*node != last).then(|| node.child_with_descendant(last))?;
    let mut nodes: Vec<Node> = std::iter::successors(Some(tree.root_node()), inward).collect();
    nodes.reverse();
    nodes
}

/// Without a tree, only comments that fill their line are told from code.
pub(crate) fn text_kind(version: &Version, at: usize) -> TextKind {
    let nodes = nodes_at(version, at);
    let kind = nodes.iter().find(|node| node.is_named()).map_or("", Node::kind);
    let is_in = |parts: &[&str]| parts.iter().any(|part| kind.contains(part));
    let starts_as_comment = || {
        let line = version.line(version.line_at(at)).trim_ascii_start();
        ["#", "//", "<!--"].iter().any(|opener| line.starts_with(opener.as_bytes()))
    };
    let is_docstring = nodes.iter().take(3).any(is_docstring);
    if is_in(&["comment"]) || nodes.is_empty() && starts_as_comment() {
        TextKind::Comment
    } else if is_docstring {
        TextKind::Docstring
    } else if is_in(&["string", "heredoc", "regex", "jsx_text"]) {
        TextKind::String
    } else {
        TextKind::Code
    }
}

/// Whether the line starts with something other than a comment.
pub(crate) fn is_code(version: &Version, line: u32) -> bool {
    let rest = version.line(line).trim_ascii_start();
    let start = version.byte_range(&(line..line + 1)).end - rest.len();
    !rest.is_empty()
        && !matches!(text_kind(version, start), TextKind::Comment | TextKind::Docstring)
}

/// The statements of a block, without comments and docstrings. Anything else is one statement.
pub(crate) fn statements(node: Node) -> Vec<Node> {
    if !is_block(node) {
        return vec![node];
    }
    let mut cursor = node.walk();
    let children = node.named_children(&mut cursor);
    (children.filter(|it| !it.kind().contains("comment") && !is_docstring(it)))
        .flat_map(|it| if it.kind() == "statement_list" { statements(it) } else { vec![it] })
        .collect()
}

pub(crate) fn is_import(version: &Version, node: &Node) -> bool {
    let is_required = |value: Node| version.bytes[value.byte_range()].starts_with(b"require(");
    match node.kind() {
        "import_statement" | "import_from_statement" | "import_declaration" | "use_declaration" => {
            true
        }
        "export_statement" => node.child_by_field_name("source").is_some(),
        "variable_declarator" => node.child_by_field_name("value").is_some_and(is_required),
        _ => false,
    }
}

fn is_docstring(node: &Node) -> bool {
    node.kind() == "expression_statement" && node.child(0).is_some_and(|it| it.kind() == "string")
}

pub(crate) fn is_block(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("block")
        || kind.ends_with("body")
        || matches!(kind, "body_statement" | "compound_statement" | "statement_list" | "then")
}
