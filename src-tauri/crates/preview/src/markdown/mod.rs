//! CommonMark with GitHub's extensions and formulas, and MDX.

mod autolink;
mod changes;
mod masks;
mod math;
mod outline;
mod parse;
mod prose;
mod sanitize;

use belay_protocol::preview::{MarkdownPreview, PreviewContent, ProblemCode};
use pulldown_cmark::Event;

pub(crate) use self::changes::Document;
use self::outline::Notes;
use self::parse::{Parsed, Source, nesting};
pub(crate) use self::prose::Prose;
use self::sanitize::Sanitizer;
use crate::budget;
use crate::compare::ComparisonSpec;
use crate::formats::{Format, MIB, Read, Spec, TEXT};
use crate::html::MAX_ELEMENTS;
use crate::reading::{Input, Report};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Document"),
    extensions: &["md", "markdown", "mdown", "mkd"],
    read: Read::Text(read),
    comparison: Some(ComparisonSpec {
        family: Format::Markdown,
        noun: "Markdown",
        finds_damage: false,
        ignores: "line endings or the encoding",
        whole_file: None,
        compare: changes::compare,
    }),
    max_bytes: MIB,
    ..TEXT
};
pub(crate) const MDX_SPEC: Spec = Spec { extensions: &["mdx"], ..SPEC };

/// How the address starts of an image that a file holds itself.
pub(crate) const EMBEDDED: &str = "belay-embedded/";

/// Draws the pieces of Markdown and HTML that a notebook holds.
pub(crate) struct Renderer(Sanitizer);

impl Renderer {
    pub fn new() -> Self {
        Self(Sanitizer::new())
    }

    pub fn markdown(&self, text: &str) -> String {
        let source = Source::new(text);
        let parse = || Parsed::new(&source, MAX_ELEMENTS, false);
        budget::within(|| page(parse(), None, &self.0, &mut Report::default()).html)
    }

    /// Nothing, if no text is left once it is sanitised.
    pub fn html(&self, html: &str) -> Option<String> {
        let clean =
            budget::within(|| self.0.render(vec![Event::Html(html.into())], &Notes::new()).0);
        let has_text = clean
            .split('<')
            .any(|part| !part.rsplit('>').next().unwrap_or_default().trim().is_empty());
        has_text.then_some(clean)
    }
}

fn is_mdx(name: &[u8]) -> bool {
    Format::of(name) == Format::Mdx
}

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let source = Source::new(input.whole_lines());
    let parse = || Parsed::new(&source, MAX_ELEMENTS, is_mdx(input.name));
    let numbered = input.options.for_window.then_some(&source);
    PreviewContent::Markdown(budget::within(|| page(parse(), numbered, &Sanitizer::new(), report)))
}

pub(crate) fn draw(prose: Prose, report: &mut Report) -> MarkdownPreview {
    page(Parsed::of(prose.events), None, &Sanitizer::new(), report)
}

/// Given the source, an empty element before each top-level block says which lines that block is.
fn page(
    parsed: Parsed,
    source: Option<&Source>,
    sanitizer: &Sanitizer,
    report: &mut Report,
) -> MarkdownPreview {
    let Parsed { events: located, toc, notes, mut excess, .. } = parsed;
    let (mut events, mut depth) = (Vec::with_capacity(located.len()), 0);
    for (event, range) in located {
        if let Some(source) = source.filter(|_| depth == 0) {
            let lines = source.lines_of(range);
            let mark = format!("<span data-lines=\"{} {}\"></span>", lines.start + 1, lines.len());
            events.push(Event::Html(mark.into()));
        }
        depth += nesting(&event);
        events.push(event);
    }
    let (html, in_html) = sanitizer.render(autolink::link_addresses(events), &notes);
    excess = excess.or(in_html.map(|excess| format!("The document's HTML {excess}.")));
    if let Some(message) = excess {
        report.problem(ProblemCode::Limit, message);
        report.truncated = true;
    }
    MarkdownPreview { html, toc }
}
