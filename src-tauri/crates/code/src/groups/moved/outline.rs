//! What the syntax tree says about a line: which function it is in, and whether it is inside a string or comment.

use tree_sitter::Node;

use crate::file::Version;
use crate::syntax::ByKind;

/// Functions nested deeper than this are part of the one around them, which bounds the work for each line.
const MAX_NESTING: usize = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// The first and last line of the outermost function with a name that holds it, or else of the innermost one
    /// without, such as a test in a suite.
    pub function: Option<(u32, u32)>,
    /// What the line break before it is part of. Absent without a tree.
    pub context: Option<Context>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Code,
    /// Or a docstring.
    Comment,
    String,
}

/// One for each line.
pub(super) fn settings(version: &Version) -> Vec<Setting> {
    let context = version.tree().map(|_| Context::Code);
    let mut lines = vec![Setting { function: None, context }; version.line_count() as usize];
    let Some(tree) = version.tree() else { return lines };
    let (mut cursor, mut kinds) = (tree.walk(), ByKind::new());
    let mut waiting = vec![(tree.root_node(), "", 0)];
    while let Some((node, parent, mut nesting)) = waiting.pop() {
        let (first, end) = (node.start_position().row, node.end_position());
        let Some(own) = lines.get_mut(first..end.row + usize::from(end.column > 0)) else {
            continue;
        };
        let (kind, context) = kinds.get(node, |kind| (kind, context_in(kind)));
        let is_docstring = kind == "string" && parent == "expression_statement";
        if let Some(context) = if is_docstring { Some(Context::Comment) } else { context } {
            own.iter_mut().skip(1).for_each(|line| line.context = Some(context));
            continue;
        }
        if nesting < MAX_NESTING && is_function(node) {
            let function = Some((first as u32, (first + own.len()) as u32 - 1));
            own.iter_mut().for_each(|line| line.function = function);
            let has = |field| node.child_by_field_name(field).is_some();
            nesting = if has("name") || has("declarator") { MAX_NESTING } else { nesting + 1 };
        }
        let is_long = |node: &Node| node.start_position().row < node.end_position().row;
        waiting
            .extend(node.named_children(&mut cursor).filter(is_long).map(|it| (it, kind, nesting)));
    }
    lines
}

fn is_function(node: Node) -> bool {
    let kinds = ["func", "method", "constructor", "lambda", "closure", "do_block", "accessor"];
    node.child_by_field_name("body").is_some()
        && kinds.iter().any(|part| node.kind().contains(part))
}

/// Absent for code.
fn context_in(kind: &str) -> Option<Context> {
    let is_list = matches!(kind, "concatenated_string" | "chained_string");
    let texts = ["string", "heredoc", "text_block", "template_literal"];
    if kind.contains("comment") {
        Some(Context::Comment)
    } else {
        (!is_list && texts.iter().any(|part| kind.contains(part))).then_some(Context::String)
    }
}
