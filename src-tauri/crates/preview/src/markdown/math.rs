//! Formulas, as MathML that the window's own engine lays out.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::Event;

/// Longer than any formula that fits a page. The converter recurses for each level of braces.
const MAX_BYTES: usize = 10_000;
const MAX_NESTING: usize = 50;

pub const TAGS: [&str; 23] = [
    "math",
    "mrow",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mfrac",
    "msqrt",
    "mroot",
    "mtable",
    "mtr",
    "mtd",
    "mpadded",
    "mphantom",
    "mstyle",
    "mmultiscripts",
];
pub const ATTRIBUTES: [&str; 17] = [
    "display",
    "displaystyle",
    "scriptlevel",
    "mathvariant",
    "stretchy",
    "symmetric",
    "largeop",
    "movablelimits",
    "form",
    "lspace",
    "rspace",
    "minsize",
    "maxsize",
    "accent",
    "accentunder",
    "linethickness",
    "width",
];

static CONVERTER: LazyLock<Option<LatexToMathML>> =
    LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).ok());

/// What cannot be converted is shown as it is written.
pub fn drawn(latex: &str, is_block: bool) -> Event<'static> {
    let display = if is_block { MathDisplay::Block } else { MathDisplay::Inline };
    let mut depths = latex.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    let converter = CONVERTER
        .as_ref()
        .filter(|_| latex.len() <= MAX_BYTES && depths.all(|it| it <= MAX_NESTING));
    match converter.and_then(|it| it.convert_with_local_state(latex, display).ok()) {
        Some(converted) => Event::InlineHtml(converted.mathml.into()),
        None if is_block => Event::Code(format!("$${latex}$$").into()),
        None => Event::Code(format!("${latex}$").into()),
    }
}
