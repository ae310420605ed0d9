//! What formatters add and drop in each language: brackets, commas and semicolons that do not change the meaning.
//! A language that is not named here may differ only in its space.

use tree_sitter::Node;

use crate::groups::text::is_word_byte;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Python,
    /// JavaScript and TypeScript.
    Script,
    Rust,
    Go,
    /// C, C++ and C#, which have directives.
    C,
    Ruby,
    Shell,
    Other,
}

impl Syntax {
    pub fn of(language: &str) -> Self {
        match language {
            "python" => Self::Python,
            "javascript" | "typescript" | "tsx" => Self::Script,
            "rust" => Self::Rust,
            "go" => Self::Go,
            "c" | "cpp" | "csharp" => Self::C,
            "ruby" => Self::Ruby,
            "shell" => Self::Shell,
            _ => Self::Other,
        }
    }
}

/// A node with children.
pub(super) struct Branch<'a> {
    pub syntax: Syntax,
    pub node: Node<'a>,
    pub kind: &'a str,
    /// Without comments.
    pub children: Vec<Node<'a>>,
    bytes: &'a [u8],
    /// The kind of the nearest node around it that is no wrapper.
    parent: &'a str,
    /// The token before it.
    before: &'a [u8],
    /// Whether it stands for its content and no more, as redundant brackets do.
    is_wrapper: bool,
}

impl<'a> Branch<'a> {
    pub fn new(
        syntax: Syntax,
        bytes: &'a [u8],
        node: Node<'a>,
        all: &[Node<'a>],
        parent: &'a str,
        before: &'a [u8],
    ) -> Self {
        let children = all.iter().copied().filter(|child| !child.is_extra()).collect();
        let kind = node.kind();
        let mut branch =
            Self { syntax, node, kind, children, bytes, parent, before, is_wrapper: false };
        branch.is_wrapper = branch.only_wraps();
        branch
    }

    /// What it is called in the tree that is compared, if it is there at all.
    pub fn name(&self) -> Option<&'a str> {
        (!self.is_wrapper).then_some(if self.is_python_tuple() { "tuple" } else { self.kind })
    }

    pub fn is_docstring(&self, child: Node) -> bool {
        self.syntax == Syntax::Python
            && self.kind == "expression_statement"
            && self.children.len() == 1
            && child.kind() == "string"
    }

    /// Whether the grammar passes over a line break that ends the statement in the language itself.
    pub fn is_misread(&self) -> bool {
        let is_broken = |one: Node, next: Node| one.end_position().row < next.start_position().row;
        match (self.syntax, self.kind, &self.children[..]) {
            (
                Syntax::Go,
                "argument_list" | "parameter_list" | "literal_value",
                &[_, .., last, close],
            ) => last.kind() != "," && is_broken(last, close),
            (
                Syntax::Script,
                "return_statement" | "throw_statement" | "yield_expression",
                &[word, value, ..],
            ) => value.kind() != ";" && is_broken(word, value),
            _ => false,
        }
    }

    /// Whether the child with this index could be left out.
    pub fn is_optional(&self, index: usize, kind: &str) -> bool {
        let child = self.children[index];
        match (self.syntax, kind) {
            (_, "(" | ")" | "{" | "}" | "|") if self.is_wrapper => true,
            (_, ",") => self.is_optional_comma(index),
            (_, ";") => self.is_optional_semicolon(),
            (Syntax::Python, "(" | ")") => {
                (self.is_python_tuple() && self.children.len() > 2)
                    || matches!(
                        self.kind,
                        "import_from_statement" | "future_import_statement" | "with_clause"
                    )
            }
            (Syntax::Python, "argument_list") => {
                self.kind == "class_definition" && child.child_count() == 2
            }
            (Syntax::Script, "arguments") => {
                self.kind == "new_expression" && child.child_count() == 2
            }
            (Syntax::Script, "empty_statement") => {
                matches!(self.kind, "program" | "statement_block")
            }
            _ => false,
        }
    }

    fn only_wraps(&self) -> bool {
        let count = self.children.len();
        match (self.syntax, self.kind) {
            (_, "parenthesized_expression") => count == 3 && self.has_redundant_brackets(),
            // The grammar gets the precedence of these types wrong.
            (Syntax::Script, "parenthesized_type") => {
                let has = |part: &str| {
                    memchr::memmem::find(self.text(self.node), part.as_bytes()).is_some()
                };
                self.parent != "readonly_type"
                    && !(self.parent.ends_with("_type")
                        && ["=>", "readonly", "extends"].into_iter().any(has))
            }
            (Syntax::Script, "union_type") => count == 2,
            // `(x) => x`
            (Syntax::Script, "formal_parameters") => {
                self.parent == "arrow_function" && count == 3 && self.is_one_word(self.children[1])
            }
            (Syntax::Script, "required_parameter") => self.parent == "arrow_function",
            (Syntax::Rust, "expression_statement") => {
                count == 1 || self.is_rust_jump(self.children[0])
            }
            // `|x| { x }`, and `A => { x }`
            (Syntax::Rust, "block") => {
                matches!(self.parent, "match_arm" | "closure_expression")
                    && count == 3
                    && (!self.text(self.children[1]).ends_with(b";")
                        || self.children[1].child(0).is_some_and(|it| self.is_rust_jump(it)))
            }
            _ => false,
        }
    }

    /// The tree shows what brackets do to precedence. These are the cases in which it does not, or gets it wrong.
    fn has_redundant_brackets(&self) -> bool {
        let inner = self.children[1];
        let operator = inner.child_by_field_name("operator").map_or("", |it| it.kind());
        let is_operand = ["binary", "unary", "await"].iter().any(|it| self.parent.starts_with(it));
        match self.syntax {
            Syntax::Python => match inner.kind() {
                "named_expression" | "yield" | "list_splat" => false,
                "await" | "unary_operator" => !is_operand,
                "binary_operator" if self.parent == "await" => false,
                _ => !(is_operand && matches!(operator, "^" | "&")),
            },
            Syntax::Script => {
                let is_chained = matches!(
                    self.parent,
                    "member_expression"
                        | "subscript_expression"
                        | "call_expression"
                        | "non_null_expression"
                );
                let is_chain =
                    inner.kind().ends_with("_expression") && inner.kind() != "function_expression";
                let ends_chain = is_chained
                    && is_chain
                    && memchr::memmem::find(self.text(inner), b"?.").is_some();
                let is_directive =
                    self.parent == "expression_statement" && inner.kind() == "string";
                // Nor does the grammar know how far `!`, `as` and `satisfies` reach.
                let is_typed = |kind: &str| {
                    matches!(kind, "non_null_expression" | "as_expression" | "satisfies_expression")
                };
                let is_operation = !operator.is_empty()
                    || matches!(
                        inner.kind(),
                        "await_expression" | "ternary_expression" | "arrow_function"
                    );
                let is_unsure = (is_typed(self.parent) && is_operation)
                    || (is_typed(inner.kind())
                        && (is_operand || is_chained || is_typed(self.parent)));
                !(ends_chain || is_directive || is_unsure || (is_operand && operator == "??"))
            }
            // `(a.f)()` calls a field, and `a.f()` a method.
            Syntax::Rust => self.parent != "call_expression",
            Syntax::Go => true,
            // A name may be a macro or a type.
            _ => false,
        }
    }

    fn is_optional_comma(&self, index: usize) -> bool {
        let kind_at = |index: usize| self.children.get(index).map(|child| child.kind());
        match (self.syntax, self.kind) {
            (Syntax::Rust, "match_arm") | (Syntax::Script, "object_type" | "interface_body") => {
                return true;
            }
            (Syntax::Shell, _) | (Syntax::Python, "print_statement") => return false,
            _ => {}
        }
        let is_last = matches!(kind_at(index + 1), None | Some(")" | "]" | "}" | ">"));
        // After another comma or a bracket, it makes a hole in an array or a list of types.
        if !is_last || index == 0 || matches!(kind_at(index - 1), Some("," | "[" | "(" | "<")) {
            return false;
        }
        let makes_tuple = match self.syntax {
            Syntax::Python => !matches!(
                self.kind,
                "argument_list"
                    | "parameters"
                    | "lambda_parameters"
                    | "list"
                    | "set"
                    | "dictionary"
                    | "import_from_statement"
                    | "future_import_statement"
                    | "with_clause"
                    | "list_pattern"
            ),
            Syntax::Rust if self.kind == "token_tree" => {
                kind_at(0) == Some("(") && !self.follows_callee()
            }
            Syntax::Rust => {
                matches!(self.kind, "tuple_expression" | "tuple_pattern" | "tuple_type")
            }
            Syntax::Ruby => return matches!(self.kind, "argument_list" | "array" | "hash"),
            _ => false,
        };
        // In a macro an earlier comma may be between `<` and `>`, or between the bars of a closure.
        let mut earlier = self.children[..index]
            .iter()
            .map(|it| it.kind())
            .take_while(|it| !matches!(*it, "<" | "|"));
        !makes_tuple || earlier.any(|kind| kind == ",")
    }

    fn is_optional_semicolon(&self) -> bool {
        match self.syntax {
            Syntax::Python => true,
            Syntax::Script => !matches!(self.kind, "for_statement" | "empty_statement"),
            Syntax::Rust => self.is_wrapper,
            Syntax::Go => !self.kind.ends_with("_clause") && !self.kind.ends_with("_statement"),
            Syntax::Shell => self.kind != "c_style_for_statement",
            _ => false,
        }
    }

    /// Inside a Rust macro, whether these brackets hold arguments and not a tuple.
    fn follows_callee(&self) -> bool {
        let keywords =
            "as break const dyn else for if impl in let match move mut ref return while yield";
        let is_name = self.before.first().is_some_and(|&byte| is_word_byte(byte));
        (self.parent == "macro_invocation" || is_name)
            && !keywords.split(' ').any(|keyword| keyword.as_bytes() == self.before)
    }

    fn is_python_tuple(&self) -> bool {
        self.syntax == Syntax::Python
            && matches!(self.kind, "tuple" | "expression_list" | "tuple_pattern" | "pattern_list")
    }

    fn is_rust_jump(&self, node: Node) -> bool {
        matches!(node.kind(), "return_expression" | "break_expression" | "continue_expression")
    }

    fn is_one_word(&self, node: Node) -> bool {
        self.text(node).iter().all(|&byte| is_word_byte(byte) || byte == b'$')
    }

    fn text(&self, node: Node) -> &'a [u8] {
        &self.bytes[node.byte_range()]
    }
}
