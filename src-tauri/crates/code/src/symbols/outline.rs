//! The definitions in one version of a file. What is local to a function is not among them, but tests are.

use std::ops::Range;

use tree_sitter::Node;

use crate::file::Version;
use crate::pattern::Pattern;

/// Deeper definitions count as part of the one around them.
const MAX_NESTING: usize = 16;
const FUNCTION_VALUES: &[&str] = &[
    "arrow_function",
    "function_expression",
    "generator_function",
    "func_literal",
    "lambda",
    "do_block",
];
/// These belong to the definition that follows them.
const PREFIXES: &[&str] =
    &["attribute_item", "decorator", "comment", "line_comment", "block_comment"];
/// Without a body, these only mention what is defined elsewhere.
const NEED_A_BODY: &[&str] =
    &["struct_specifier", "class_specifier", "union_specifier", "enum_specifier", "mod_item"];

/// Calls that take a test's name: Jest, Mocha, RSpec, Rails, Go's subtests, Catch2 and Bats.
static TEST_CALL: Pattern = Pattern::new(concat!(
    r"\A(?:([xf]?(?:describe|context)|(?:test|RSpec)\.describe|suite|feature)",
    r"|[xf]?(?:it|test|specify|scenario)|t\.Run|(?:Deno|t|tap)\.test|TEST_CASE|SCENARIO|@test)",
    r#"(?:\.(?:only|skip|todo|each|for|concurrent|serial|failing|fails|fixme|skipIf|runIf))*\s*[("'`]"#,
));
static TEST_MACRO: Pattern = Pattern::new(r"\A(TYPED_)?TEST(_[FP])?\z");
static TEST_ATTRIBUTE: Pattern = Pattern::new(concat!(
    r"^\s*#\[(\w+::)*(test|rstest|test_case|wasm_bindgen_test)\b|@(Parameterized|Repeated)?Test\b",
    r"|^\s*\[(.*, *)?(Test|TestCase|TestCaseSource|(Data)?TestMethod|\w*Fact|\w*Theory)\b",
));
static TEST_NAME: Pattern = Pattern::new(r"\A(test(\z|[A-Z_\d])|(Test|Fuzz)[A-Z_])");

pub(crate) struct Definition {
    pub name: String,
    pub kind: &'static str,
    /// The name of the definition around it, or of the type that a method is written outside of.
    pub owner: Option<String>,
    pub parent: Option<usize>,
    pub name_bytes: Range<usize>,
    /// With the attributes and comments above it.
    pub bytes: Range<usize>,
    pub lines: Range<u32>,
    /// That of its name.
    pub line: u32,
    pub body: Option<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct Outline {
    /// In the order of the text, so that each comes after its parent.
    pub definitions: Vec<Definition>,
}

impl Outline {
    pub fn new(version: &Version, is_test_file: bool) -> Self {
        let Some(tree) = version.tree() else { return Self::default() };
        let mut walk = Walk {
            version,
            is_test_file,
            found: Vec::new(),
            open: Vec::new(),
            local_until: 0,
            prefix: None,
        };
        let mut cursor = tree.walk();
        loop {
            if walk.visit(cursor.node()) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { definitions: walk.found };
                }
            }
        }
    }

    /// The index of the innermost definition that holds this line.
    pub fn index_at(&self, line: u32) -> Option<usize> {
        let last = self.definitions.partition_point(|it| it.lines.start <= line).checked_sub(1);
        std::iter::successors(last, |&index| self.definitions[index].parent)
            .find(|&index| self.definitions[index].lines.contains(&line))
    }

    /// The definitions that hold this line, from the inside out.
    pub fn around(&self, line: u32) -> impl Iterator<Item = &Definition> {
        let indexes =
            std::iter::successors(self.index_at(line), |&index| self.definitions[index].parent);
        indexes.map(|index| &self.definitions[index])
    }
}

impl Definition {
    pub fn is_function(&self) -> bool {
        matches!(self.kind, "function" | "method" | "constructor")
    }

    pub fn is_test(&self) -> bool {
        self.kind == "test"
    }

    /// Whether code can refer to it by its name.
    pub fn is_nameable(&self) -> bool {
        !matches!(self.kind, "test" | "suite" | "impl" | "constructor")
    }

    /// All that comes before its body.
    pub fn heading<'a>(&self, version: &Version<'a>) -> &'a [u8] {
        &version.bytes
            [self.bytes.start..self.body.as_ref().map_or(self.bytes.end, |body| body.start)]
    }
}

struct Walk<'a> {
    version: &'a Version<'a>,
    is_test_file: bool,
    found: Vec<Definition>,
    /// The definitions around the current node.
    open: Vec<usize>,
    /// Where the outermost function around the current node ends.
    local_until: usize,
    /// Where the latest run of attributes and comments starts, and its last line.
    prefix: Option<(usize, u32)>,
}

impl Walk<'_> {
    /// Whether to look inside the node too.
    fn visit(&mut self, node: Node) -> bool {
        if !node.is_named() {
            return false;
        }
        while self.open.pop_if(|index| self.found[*index].bytes.end <= node.start_byte()).is_some()
        {
        }
        let kind = node.kind();
        if PREFIXES.contains(&kind) {
            let line = self.version.line_at(node.start_byte());
            let before = &self.version.bytes
                [self.version.byte_range(&(line..line)).start..node.start_byte()];
            if before.trim_ascii_end().is_empty() {
                self.prefix = Some((self.start_with_prefix(node), self.last_line(node)));
            }
            return false;
        }
        let Some(definition) = self.test_call(node, kind).or_else(|| self.definition(node, kind))
        else {
            if FUNCTION_VALUES.contains(&kind) {
                self.local_until = self.local_until.max(node.end_byte());
            }
            return true;
        };
        let language = self.version.language.map_or("", |language| language.family());
        let has_members = match definition.kind {
            "function" | "method" | "constructor" | "property" | "macro" => false,
            "variable" | "constant" => language == "javascript",
            "test" => language == "go" || language == "javascript",
            _ => true,
        };
        self.prefix = None;
        self.open.push(self.found.len());
        self.found.push(definition);
        has_members && self.open.len() < MAX_NESTING
    }

    fn definition(&self, node: Node, node_kind: &str) -> Option<Definition> {
        let language = self.version.language?;
        let &(_, field, kind) = language.definitions.iter().find(|query| query.0 == node_kind)?;
        let target = node.child_by_field_name(field)?;
        let (name, scope) = name_in(target)?;
        let value = node.child_by_field_name("value").or(node.child_by_field_name("right"));
        let function = value.filter(|value| FUNCTION_VALUES.contains(&value.kind()));
        let body = function.unwrap_or(node).child_by_field_name("body");
        let is_local = node.start_byte() < self.local_until;
        let is_data = function.is_none() && matches!(kind, "variable" | "constant");
        let is_in_test = self.open.iter().any(|&index| self.found[index].is_test());
        if is_in_test
            || body.is_none() && NEED_A_BODY.contains(&node_kind)
            || is_data && (is_local || !self.defines_data(node, target, value))
        {
            return None;
        }
        let mut definition =
            self.start(node, name.byte_range(), if function.is_some() { "function" } else { kind });
        definition.body = body.map(|body| body.byte_range());
        let receiver = node
            .child_by_field_name("receiver")
            .and_then(|it| name_in(it.named_child(0)?.child_by_field_name("type")?));
        if let Some(owner) = scope.or(receiver.map(|(name, _)| name)) {
            definition.owner = Some(self.string(owner.byte_range()));
        }
        if definition.is_function() {
            self.classify_function(&mut definition, target, language.family());
        }
        Some(definition)
    }

    /// An assignment may instead be an import, or change what is defined elsewhere.
    fn defines_data(&self, node: Node, target: Node, value: Option<Node>) -> bool {
        let starts =
            |node: Node, text: &[u8]| self.version.bytes[node.byte_range()].starts_with(text);
        match node.kind() {
            "assignment_expression" => {
                starts(target, b"exports.") || starts(target, b"module.exports.")
            }
            "assignment" if self.version.language.is_some_and(|it| it.name == "ruby") => {
                target.kind() == "constant"
            }
            _ => !value.is_some_and(|value| starts(value, b"require(")),
        }
    }

    fn classify_function(&self, definition: &mut Definition, target: Node, language: &str) {
        let is_in_module =
            definition.parent.is_some_and(|index| self.found[index].kind == "module");
        let is_member = definition.owner.is_some() && (!is_in_module || language == "ruby");
        let is_test = match language {
            "rust" | "java" | "csharp" => TEST_ATTRIBUTE
                .is_in(&self.version.bytes[definition.bytes.start..definition.name_bytes.start]),
            "javascript" => false,
            "c" if TEST_MACRO.is_in(&definition.name) => {
                // GoogleTest's `TEST(Suite, Name)` parses as a function.
                let list = target.child_by_field_name("parameters");
                let part =
                    |index| list.and_then(|list| list.named_child(index)).map(|it| it.byte_range());
                if let (Some(suite), Some(name)) = (part(0), part(1)) {
                    (definition.owner, definition.name) =
                        (Some(self.string(suite)), self.string(name.clone()));
                    definition.name_bytes = name;
                }
                true
            }
            _ => {
                let is_fixture =
                    crate::words::has_word(definition.heading(self.version), "fixture");
                let file =
                    self.version.path.0.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
                let is_helper = match language {
                    "go" => definition.name.starts_with("test"),
                    _ => !is_member && memchr::memmem::find(file, b"test").is_none(),
                };
                self.is_test_file && TEST_NAME.is_in(&definition.name) && !is_fixture && !is_helper
            }
        };
        if is_test {
            definition.kind = "test";
        } else if is_member && definition.kind == "function" {
            definition.kind = "method";
        }
    }

    fn test_call(&self, node: Node, kind: &str) -> Option<Definition> {
        if !self.is_test_file || !matches!(kind, "call_expression" | "call" | "command") {
            return None;
        }
        let is_suite = TEST_CALL.captures(&self.version.bytes[node.byte_range()])?.get(1).is_some();
        let arguments = node.child_by_field_name("arguments");
        let name = arguments
            .and_then(|list| list.named_child(0))
            .or(node.child_by_field_name("argument"))?;
        let quoted = name.byte_range();
        if !name.kind().contains("string") || quoted.len() < 2 {
            return None;
        }
        let mut definition = self.start(
            node,
            quoted.start + 1..quoted.end - 1,
            if is_suite { "suite" } else { "test" },
        );
        definition.body = Some(quoted.end..node.end_byte());
        Some(definition)
    }

    fn start(&self, node: Node, name_bytes: Range<usize>, kind: &'static str) -> Definition {
        let start = self.start_with_prefix(node);
        let parent = self.open.last().copied();
        Definition {
            name: self.string(name_bytes.clone()),
            kind,
            owner: parent.map(|index| self.found[index].name.clone()),
            parent,
            bytes: start..node.end_byte(),
            lines: self.version.line_at(start)..self.last_line(node) + 1,
            line: self.version.line_at(name_bytes.start),
            name_bytes,
            body: None,
        }
    }

    fn start_with_prefix(&self, node: Node) -> usize {
        let line = self.version.line_at(node.start_byte());
        self.prefix
            .filter(|(_, last)| last + 1 >= line)
            .map_or(node.start_byte(), |(start, _)| start)
    }

    fn last_line(&self, node: Node) -> u32 {
        self.version.line_at(node.end_byte().saturating_sub(1))
    }

    fn string(&self, bytes: Range<usize>) -> String {
        String::from_utf8_lossy(&self.version.bytes[bytes]).into_owned()
    }
}

/// The plain name inside `*name(…)`, `Scope::name`, `Name<T>` or `object.name`, and the scope if there is one.
fn name_in(mut node: Node) -> Option<(Node, Option<Node>)> {
    let mut scope = None;
    loop {
        scope = node.child_by_field_name("scope").or(scope);
        let inner = ["declarator", "name", "type", "property"]
            .iter()
            .find_map(|it| node.child_by_field_name(it));
        node = match (inner, node.kind()) {
            (Some(inner), _) => inner,
            (None, "reference_declarator" | "parenthesized_declarator" | "pointer_type") => {
                node.named_child(0)?
            }
            (None, kind) => {
                let is_name = node.named_child_count() == 0 || kind == "destructor_name";
                return (is_name && !node.byte_range().is_empty()).then_some((node, scope));
            }
        };
    }
}
