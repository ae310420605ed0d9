//! The tables that say what programs do. The built-in ones and the user's have one format, which docs/reference/guard.md describes.

mod call;

use std::sync::LazyLock;

pub use call::Call;
use serde::Deserialize;

use crate::Risk;
use crate::config::{Config, Names, Pattern};

static BUILT_IN: LazyLock<Config> = LazyLock::new(|| {
    let tables = concat!(
        include_str!("../../../../../assets/guard/syntax.toml"),
        include_str!("../../../../../assets/guard/safe.toml"),
        include_str!("../../../../../assets/guard/dangerous.toml"),
        include_str!("../../../../../assets/guard/caution.toml"),
    );
    Config::parse(tables).expect("the built-in tables are tested")
});

/// Gives a risk to the commands that meet all of its conditions.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub commands: Names,
    pub risk: Risk,
    pub reason: Option<String>,
    /// One of these is given.
    #[serde(default)]
    pub flags: Vec<String>,
    /// The value of that flag.
    pub value: Option<Pattern>,
    /// None of these is given.
    #[serde(default)]
    pub unless: Vec<String>,
    /// No flag is given but these and `flags`.
    pub only: Option<Vec<String>>,
    /// One of the operands.
    pub operand: Option<Pattern>,
    pub max_operands: Option<usize>,
    /// Every piece of the program's own script, such as sed's.
    pub text: Option<Pattern>,
    pub effect: Option<Effect>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Downloads,
    /// With no path, it reads the current folder.
    ReadsFolder,
    /// Its arguments are not paths.
    ReadsNothing,
    WritesOperands,
    WritesLastOperand,
    WritesFlagValue,
    /// It writes files that the command does not name.
    WritesUnnamed,
}

/// How a program reads its arguments, and what it does with them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Syntax {
    pub commands: Names,
    /// Harmless flags that take a value.
    #[serde(default)]
    pub options: Vec<String>,
    /// Harmless flags that take none.
    #[serde(default)]
    pub switches: Vec<String>,
    /// Flags whose value changes what is run, or where.
    #[serde(default)]
    pub overrides: Vec<String>,
    /// Flags whose value is a shell command.
    #[serde(default)]
    pub scripts: Vec<String>,
    /// Flags that give its script, pattern or placeholder.
    #[serde(default)]
    pub text: Vec<String>,
    #[serde(default)]
    pub runs: Runs,
    /// How many operands come before what it runs.
    #[serde(default)]
    pub after: usize,
    /// Flags with which it does not run its operands.
    #[serde(default)]
    pub unless: Vec<String>,
    /// Whether it takes `NAME=value`.
    #[serde(default)]
    pub assigns: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    #[default]
    Nothing,
    /// Like `timeout`.
    Command,
    /// Like `eval`.
    Script,
    /// Like `alias` and `trap`.
    Definitions,
    /// Like `xargs`.
    ForEachInput,
    /// Like `find`.
    ForEachMatch,
    Shell,
    /// An interpreter of another language.
    Code,
}

/// The built-in tables, and then the user's.
#[derive(Clone, Copy)]
pub struct Rules<'a>(pub &'a Config);

impl<'a> Rules<'a> {
    fn rules(self) -> impl Iterator<Item = &'a Rule> {
        BUILT_IN.rule.iter().chain(&self.0.rule)
    }

    fn syntaxes(self) -> impl Iterator<Item = &'a Syntax> {
        BUILT_IN.syntax.iter().chain(&self.0.syntax)
    }
}
