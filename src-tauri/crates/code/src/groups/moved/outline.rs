//! What the syntax tree says about a line: which function it is in, and whether it is inside a string or comment.

use tree_sitter::Node;

use crate::file::Version;

/// Functions nested deeper than this are part of the one around them, which bounds the work for each line.
const MAX_NESTING: usize = 8;

/// The first and last line of a function.
pub(super) type Scope = (u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Code,
    /// Or a docstring.
    Comment,
    String,
}

/// For each line, the outermost function with a name that holds it, or else the innermost one without, such
/// as a test in a suite.
pub(super) fn scopes(version: &Version) -> Vec<Option<Scope>> {
    let mut scopes = vec![None; version.line_count() as usize];
    let Some(tree) = version.tree() else { return scopes };
    let mut cursor = tree.walk();
    let mut waiting = vec![(tree.root_node(), 0)];
    while let Some((node, nesting)) = waiting.pop() {
        let (first, last) = (node.start_position().row, node.end_position().row);
        if first == last {
            continue;
        }
        let is_function = is_function(node);
        let has = |field| node.child_by_field_name(field).is_some();
        let is_named = is_function && (has("name") || has("declarator"));
        if is_function {
            let end = scopes.len().min(last + 1);
            scopes[first..end].fill(Some((first as u32, end as u32 - 1)));
        }
        let nesting = nesting + usize::from(is_function);
        if !is_named && nesting < MAX_NESTING {
            waiting.extend(node.named_children(&mut cursor).map(|it| (it, nesting)));
        }
    }
    scopes
}

fn is_function(node: Node) -> bool {
    let kinds = ["func", "method", "constructor", "lambda", "closure", "do_block", "accessor"];
    kinds.iter().any(|part| node.kind().contains(part))
        && node.child_by_field_name("body").is_some()
}

/// What the line break before this line is part of. Absent without a tree.
pub(super) fn context(version: &Version, line: u32) -> Option<Context> {
    let root = version.tree()?.root_node();
    let start = version.byte_range(&(line..line)).start;
    let Some(node) =
        root.descendant_for_byte_range(start.saturating_sub(1), start + 1).filter(|_| line > 0)
    else {
        return Some(Context::Code);
    };
    let kind = node.kind();
    let is_string = ["string", "heredoc"].iter().any(|part| kind.contains(part))
        && kind != "concatenated_string";
    let is_docstring = || {
        let string = if kind == "string" { Some(node) } else { node.parent() };
        let statement = string.filter(|it| it.kind() == "string").and_then(|it| it.parent());
        statement.is_some_and(|it| it.kind() == "expression_statement")
    };
    Some(if kind.contains("comment") || (is_string && is_docstring()) {
        Context::Comment
    } else if is_string {
        Context::String
    } else {
        Context::Code
    })
}
