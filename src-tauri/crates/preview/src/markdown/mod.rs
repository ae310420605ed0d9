//! CommonMark with GitHub's extensions.

mod autolink;
mod changes;
mod outline;
mod parse;
mod sanitize;

use belay_protocol::preview::{MarkdownPreview, PreviewContent, ProblemCode};
use pulldown_cmark::Event;

use self::parse::{Parsed, Source, nesting};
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
        compare: changes::compare,
    }),
    max_bytes: MIB,
    ..TEXT
};

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let source = Source::new(input.whole_lines());
    PreviewContent::Markdown(budget::within(|| page(&source, input.options.for_window, report)))
}

/// With `numbered`, an empty element before each top-level block says which lines that block is.
fn page(source: &Source, numbered: bool, report: &mut Report) -> MarkdownPreview {
    let Parsed { events: located, toc, notes, mut excess, .. } = Parsed::new(source, MAX_ELEMENTS);
    let (mut events, mut depth) = (Vec::with_capacity(located.len()), 0);
    for (event, range) in located {
        if numbered && depth == 0 {
            let lines = source.lines_of(range);
            let mark = format!("<span data-lines=\"{} {}\"></span>", lines.start + 1, lines.len());
            events.push(Event::Html(mark.into()));
        }
        depth += nesting(&event);
        events.push(event);
    }
    let (html, in_html) = Sanitizer::new().render(autolink::link_addresses(events), &notes);
    excess = excess.or(in_html.map(|excess| format!("The document's HTML {excess}.")));
    if let Some(message) = excess {
        report.problem(ProblemCode::Limit, message);
        report.truncated = true;
    }
    MarkdownPreview { html, toc }
}
