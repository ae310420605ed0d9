//! The languages whose syntax is understood. To add one, add its grammar to Cargo.toml and a row to `LANGUAGES`.
//!
//! A query here is a row of node kinds and field names. tree-sitter's own query language would say the same, but
//! compiling even a short one analyses the whole grammar, which for a few languages uses up the overview's time.

pub(crate) struct Language {
    pub name: &'static str,
    extensions: &'static [&'static str],
    /// What the `#!` line of a file with no known extension ends with, apart from a version.
    interpreters: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    pub definitions: &'static [Query],
}

/// The kind of node that defines a symbol, the field that leads to its name, and what the symbol is called.
pub(crate) type Query = (&'static str, &'static str, &'static str);

impl Language {
    /// The language of a file, by its extension or else its `#!` line.
    pub fn of(path: &str, bytes: &[u8]) -> Option<&'static Language> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let extension = name.rsplit('.').next().unwrap_or(name);
        let is_named = name.contains('.') || name.ends_with("file");
        let by_name =
            LANGUAGES.iter().find(|language| is_named && language.extensions.contains(&extension));
        let by_name =
            by_name.map(
                |language| if extension == "h" && is_cpp_header(bytes) { &CPP } else { *language },
            );
        by_name.or_else(|| {
            let line = bytes.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
            let mut words = str::from_utf8(line).ok()?.split(['/', ' ', '\r']);
            words.find_map(|word| {
                let program = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
                LANGUAGES.iter().copied().find(|language| language.interpreters.contains(&program))
            })
        })
    }

    /// Languages of one family use each other's definitions, and share their rules for flags.
    pub fn family(&self) -> &'static str {
        match self.name {
            "typescript" | "tsx" => "javascript",
            "cpp" => "c",
            name => name,
        }
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }
}

/// C and C++ share the extension of their headers.
fn is_cpp_header(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 4] = [b"namespace ", b"class ", b"template", b"public:"];
    bytes
        .split(|&byte| byte == b'\n')
        .any(|line| starts.iter().any(|start| line.trim_ascii_start().starts_with(start)))
}

pub(crate) static LANGUAGES: &[&Language] = &[
    &Language {
        name: "rust",
        extensions: &["rs"],
        interpreters: &[],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        definitions: &[
            ("function_item", "name", "function"),
            ("function_signature_item", "name", "function"),
            ("struct_item", "name", "struct"),
            ("union_item", "name", "struct"),
            ("enum_item", "name", "enum"),
            ("trait_item", "name", "trait"),
            ("impl_item", "type", "impl"),
            ("type_item", "name", "type"),
            ("mod_item", "name", "module"),
            ("macro_definition", "name", "macro"),
            ("const_item", "name", "constant"),
            ("static_item", "name", "constant"),
        ],
    },
    &Language {
        name: "python",
        extensions: &["py", "pyi", "pyw"],
        interpreters: &["python"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
        definitions: &[
            ("function_definition", "name", "function"),
            ("class_definition", "name", "class"),
            ("assignment", "left", "variable"),
        ],
    },
    &Language {
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        interpreters: &["node"],
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
        definitions: SCRIPT_DEFINITIONS,
    },
    &Language {
        name: "typescript",
        extensions: &["ts", "mts", "cts"],
        interpreters: &[],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        definitions: SCRIPT_DEFINITIONS,
    },
    &Language {
        name: "tsx",
        extensions: &["tsx"],
        interpreters: &[],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        definitions: SCRIPT_DEFINITIONS,
    },
    &Language {
        name: "go",
        extensions: &["go"],
        interpreters: &[],
        grammar: || tree_sitter_go::LANGUAGE.into(),
        definitions: &[
            ("function_declaration", "name", "function"),
            ("method_declaration", "name", "method"),
            ("type_spec", "name", "type"),
            ("type_alias", "name", "type"),
            ("const_spec", "name", "constant"),
            ("var_spec", "name", "variable"),
        ],
    },
    &Language {
        name: "java",
        extensions: &["java"],
        interpreters: &[],
        grammar: || tree_sitter_java::LANGUAGE.into(),
        definitions: &[
            ("class_declaration", "name", "class"),
            ("record_declaration", "name", "class"),
            ("interface_declaration", "name", "interface"),
            ("annotation_type_declaration", "name", "interface"),
            ("enum_declaration", "name", "enum"),
            ("method_declaration", "name", "method"),
            ("constructor_declaration", "name", "constructor"),
            ("field_declaration", "declarator", "variable"),
        ],
    },
    &Language {
        name: "c",
        extensions: &["c", "h"],
        interpreters: &[],
        grammar: || tree_sitter_c::LANGUAGE.into(),
        definitions: C_DEFINITIONS,
    },
    &CPP,
    &Language {
        name: "csharp",
        extensions: &["cs"],
        interpreters: &[],
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        definitions: &[
            ("class_declaration", "name", "class"),
            ("record_declaration", "name", "class"),
            ("struct_declaration", "name", "struct"),
            ("interface_declaration", "name", "interface"),
            ("enum_declaration", "name", "enum"),
            ("delegate_declaration", "name", "type"),
            ("method_declaration", "name", "method"),
            ("constructor_declaration", "name", "constructor"),
            ("property_declaration", "name", "property"),
        ],
    },
    &Language {
        name: "ruby",
        extensions: &["rb", "rake", "gemspec", "Rakefile", "Gemfile"],
        interpreters: &["ruby"],
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        definitions: &[
            ("method", "name", "function"),
            ("singleton_method", "name", "function"),
            ("class", "name", "class"),
            ("module", "name", "module"),
            ("assignment", "left", "variable"),
        ],
    },
    &Language {
        name: "shell",
        extensions: &["sh", "bash", "bats"],
        interpreters: &["sh", "bash", "dash"],
        grammar: || tree_sitter_bash::LANGUAGE.into(),
        definitions: &[("function_definition", "name", "function")],
    },
];

static CPP: Language = Language {
    name: "cpp",
    extensions: &["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    interpreters: &[],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    definitions: C_DEFINITIONS,
};

const SCRIPT_DEFINITIONS: &[Query] = &[
    ("function_declaration", "name", "function"),
    ("generator_function_declaration", "name", "function"),
    ("function_signature", "name", "function"),
    ("class_declaration", "name", "class"),
    ("abstract_class_declaration", "name", "class"),
    ("method_definition", "name", "method"),
    ("method_signature", "name", "method"),
    ("abstract_method_signature", "name", "method"),
    ("field_definition", "property", "variable"),
    ("public_field_definition", "name", "variable"),
    ("variable_declarator", "name", "variable"),
    ("assignment_expression", "left", "variable"),
    ("interface_declaration", "name", "interface"),
    ("type_alias_declaration", "name", "type"),
    ("enum_declaration", "name", "enum"),
    ("internal_module", "name", "module"),
];

const C_DEFINITIONS: &[Query] = &[
    ("function_definition", "declarator", "function"),
    ("class_specifier", "name", "class"),
    ("struct_specifier", "name", "struct"),
    ("union_specifier", "name", "struct"),
    ("enum_specifier", "name", "enum"),
    ("type_definition", "declarator", "type"),
    ("alias_declaration", "name", "type"),
    ("preproc_def", "name", "macro"),
    ("preproc_function_def", "name", "macro"),
];
