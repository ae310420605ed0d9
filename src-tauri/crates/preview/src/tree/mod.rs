//! Values with their places in a text, as JSON, YAML, TOML and XML all have them, and how two such trees differ.

mod comparison;
mod damage;
mod decide;
mod identity;
mod ids;
mod items;
mod links;
mod nodes;
mod quoting;
mod rows;
mod value;
mod version;
mod write;

use belay_protocol::preview::{JsonDocument, PreviewContent, ProblemCode, TreePreview};
use serde_json::value::{RawValue, to_raw_value};

pub(crate) use self::comparison::COMPARISON;
pub(crate) use self::nodes::{Form, Kind, Node, Properties, Span, Stop, Tree};
pub(crate) use self::value::Value;
pub(crate) use self::version::Version;
use crate::reading::{Input, Report};
use crate::{Format, json, toml, xml, yaml};

pub(crate) const MAX_DEPTH: usize = 500;
/// A decision holds three trees at once, and they must fit in the worker's memory.
pub(crate) const MAX_VALUES: usize = 4_000_000;
const MAX_FAULTS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    JsonLines,
    Yaml,
    Toml,
    Xml,
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// Documents, and items of a list at the top.
    pub rows: usize,
    /// The file has more after this text, which may stop anywhere.
    pub cut: bool,
}

impl Extent {
    const WHOLE: Self = Self { rows: usize::MAX, cut: false };
}

pub(crate) struct Fault {
    pub kind: FaultKind,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// A mistake that costs no value.
    Doubt,
    Syntax,
    /// No mistake, but not a tree either.
    Unsupported,
    TooLarge,
}

impl Syntax {
    fn of(name: &[u8]) -> Option<Self> {
        match Format::of(name) {
            Format::Json => Some(Self::Json),
            Format::JsonLines => Some(Self::JsonLines),
            Format::Yaml => Some(Self::Yaml),
            Format::Toml => Some(Self::Toml),
            Format::Xml => Some(Self::Xml),
            _ => None,
        }
    }

    fn parse(self, text: &str, extent: Extent) -> Tree<'_> {
        let mut tree = Tree::new(text, self);
        match self {
            Self::Json | Self::JsonLines => json::parse(&mut tree, extent),
            Self::Yaml => yaml::parse(&mut tree, extent),
            Self::Toml => toml::parse(&mut tree, extent),
            Self::Xml => xml::parse(&mut tree, extent),
        }
        tree.close(text.len());
        tree
    }
}

pub(crate) fn preview(syntax: Syntax, input: &Input, report: &mut Report) -> PreviewContent {
    let text = if syntax == Syntax::Yaml { input.whole_lines() } else { input.text };
    let tree = syntax.parse(text, Extent { rows: input.limit, cut: input.cut_end });
    let documents = tree.root().children().filter_map(|document| {
        let json = document.to_json();
        let raw = if input.options.for_window {
            to_raw_value(&json)
        } else {
            RawValue::from_string(json)
        };
        raw.ok().map(JsonDocument)
    });
    let documents = documents.collect();
    report.truncated |= tree.truncated;
    for Fault { kind, message } in tree.faults {
        let code = match kind {
            FaultKind::Doubt | FaultKind::Syntax => ProblemCode::Syntax,
            FaultKind::Unsupported | FaultKind::TooLarge => ProblemCode::Limit,
        };
        report.problem(code, message);
    }
    PreviewContent::Tree(TreePreview { documents })
}
