//! What each mention of a name does with it, as far as the syntax tells.

use tree_sitter::Node;

use super::occurrences::identifiers;
use crate::file::Version;
use crate::syntax::{is_import, nodes_at};
use crate::words::is_word_byte;

/// Of one name in one file. Each costs a walk down the tree.
const MAX_USAGES: usize = 500;
/// The fields under which a node gives a name its meaning.
const BINDING_FIELDS: &[&str] = &["name", "left", "pattern", "declarator", "alias", "parameter"];
/// These have such a field too, but only refer to the name.
const REFERRING: &[&str] = &[
    "invocation",
    "binary",
    "boolean",
    "scoped",
    "qualified",
    "generic",
    "template",
    "jsx",
    "annotation",
    "attribute",
    "struct_expression",
    "struct_specifier",
    "command",
    "instanceof",
    "preproc_ifdef",
];

pub(crate) enum Usage<'a> {
    /// In this statement.
    Import(&'a [u8]),
    /// A parameter, variable or field of this name is declared or assigned.
    Binding,
    /// As in `self.name = 1` or `{name: 1}`.
    MemberBinding,
    /// What a Rust macro holds is not parsed, so the outline lacks this definition.
    MacroDefinition,
    /// After this word and a dot or the like.
    Member(&'a [u8]),
    Plain,
}

/// With their lines. C's prototypes and the names of arguments are not among them.
pub(crate) fn usages<'a>(version: &'a Version, name: &'a str) -> Vec<(u32, Usage<'a>)> {
    let starts = identifiers(version, name).take(MAX_USAGES).map(|node| node.start_byte());
    starts.filter_map(|at| Some((version.line_at(at), usage(version, at)?))).collect()
}

fn usage<'a>(version: &'a Version, at: usize) -> Option<Usage<'a>> {
    let nodes = nodes_at(version, at);
    let text = |node: &Node| &version.bytes[node.byte_range()];
    let is_field = |index: usize, field: &str| {
        nodes.get(index + 1).is_some_and(|it| it.child_by_field_name(field) == Some(nodes[index]))
    };
    let parent = nodes.get(1)?.kind();
    if let Some(statement) = nodes.iter().take(8).find(|it| is_import(version, it)) {
        // JavaScript's default import has whatever name its user gives it.
        let is_default =
            matches!(parent, "import_clause" | "namespace_import" | "variable_declarator");
        return Some(if is_field(0, "alias") || is_default {
            Usage::Binding
        } else {
            Usage::Import(text(statement))
        });
    }
    let before = version.bytes[..at].trim_ascii_end();
    let keywords = ["fn", "struct", "enum", "const", "type", "macro_rules!"];
    if parent == "token_tree" && keywords.iter().any(|it| before.ends_with(it.as_bytes())) {
        return Some(Usage::MacroDefinition);
    }
    let is_shell = version.language?.name == "shell";
    let receiver =
        ["::", "->", "?.", "&.", "."].iter().find_map(|it| before.strip_suffix(it.as_bytes()));
    let receiver =
        receiver.filter(|it| !it.ends_with(b".") && !is_shell && nodes[1].start_byte() < at);
    let is_return_type = is_field(0, "return_type");
    if let Some(receiver) = receiver.map(<[u8]>::trim_ascii_end).filter(|_| !is_return_type) {
        let length = receiver.iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
        let is_assigned = is_field(1, "left") && nodes[2].kind().contains("assignment");
        return Some(if is_assigned {
            Usage::MemberBinding
        } else {
            Usage::Member(&receiver[receiver.len() - length..])
        });
    }
    let is_type = is_field(0, "type") || is_field(0, "value") || is_field(0, "right");
    let is_listed = parent.contains("parameter")
        || parent.contains("pattern") && parent != "tuple_struct_pattern";
    let is_declared = parent == "expression_list" && is_field(1, "left");
    let is_named = BINDING_FIELDS.iter().any(|field| is_field(0, field))
        && !REFERRING.iter().any(|it| parent.contains(it));
    Some(match (parent, nodes[0].kind()) {
        ("function_declarator" | "keyword_argument", _) if !is_type => return None,
        (_, "property_identifier" | "field_identifier") | ("argument_list", "simple_symbol") => {
            Usage::MemberBinding
        }
        _ if is_named || is_declared || is_listed && !is_type => Usage::Binding,
        _ => Usage::Plain,
    })
}
