//! A document's events, each with its place in the source.

use std::ops::Range;

use belay_protocol::preview::TocEntry;
use belay_protocol::words::counted;
use pulldown_cmark::utils::TextMergeWithOffset;
use pulldown_cmark::{CodeBlockKind, Event, MetadataBlockKind, Options, Parser, Tag, TagEnd};

use super::outline::{self, Notes};
use super::{masks, sanitize};
use crate::reading::{first_line, lines};

const MAX_DEPTH: usize = 100;
const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_GFM);

pub type Located<'a> = (Event<'a>, Range<usize>);

/// The text with LF after every line, because the parser does not take a lone CR for a line ending everywhere.
pub struct Source {
    pub text: String,
    /// Where each line starts, and where the text ends.
    starts: Vec<usize>,
}

impl Source {
    pub fn new(written: &str) -> Self {
        let (mut text, mut starts) = (String::with_capacity(written.len() + 1), vec![0]);
        for line in lines(written) {
            text.extend([line, "\n"]);
            starts.push(text.len());
        }
        Self { text, starts }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Without the last line ending.
    pub fn text_of(&self, lines: Range<usize>) -> &str {
        let text = &self.text[self.starts[lines.start]..self.starts[lines.end]];
        text.strip_suffix('\n').unwrap_or(text)
    }

    /// The lines, counted from 0, that a stretch is on. White space at its end does not count.
    pub fn lines_of(&self, range: Range<usize>) -> Range<usize> {
        let line = |offset: usize| {
            let line = self.starts.partition_point(|&start| start <= offset) - 1;
            line.min(self.line_count().saturating_sub(1))
        };
        let bytes = self.text.as_bytes().get(range.clone()).unwrap_or_default();
        line(range.start)..line(range.start + bytes.trim_ascii_end().len().saturating_sub(1)) + 1
    }
}

pub struct Parsed<'a> {
    pub events: Vec<Located<'a>>,
    pub toc: Vec<TocEntry>,
    pub notes: Notes,
    /// Where links are defined, in order. These make no event.
    pub definitions: Vec<Range<usize>>,
    /// The limit at which the events stop.
    pub excess: Option<String>,
}

impl<'a> Parsed<'a> {
    pub fn new(source: &'a Source, max_elements: usize, is_mdx: bool) -> Self {
        let (mut events, start) = front_matter(&source.text).unwrap_or_default();
        let shift = |range: &Range<usize>| range.start + start..range.end + start;
        let written = &source.text[start..];
        let masked = masks::masked(written, EXTENSIONS, is_mdx);
        let parser = Parser::new_ext(&masked, EXTENSIONS);
        let mut definitions: Vec<_> =
            parser.reference_definitions().iter().map(|(_, link)| shift(&link.span)).collect();
        definitions.sort_by_key(|range| range.start);

        let (mut depth, mut elements, mut excess) = (0, 0, None);
        let unmasked = parser.into_offset_iter().map(|it| masks::unmasked(it, &masked, written));
        for (event, range) in TextMergeWithOffset::new(unmasked) {
            let range = shift(&range);
            match event {
                Event::Start(_) if depth == MAX_DEPTH || elements == max_elements => {
                    let what = match depth {
                        MAX_DEPTH => format!("nests more than {MAX_DEPTH} deep"),
                        _ => format!("has more than {}", counted(max_elements, "element")),
                    };
                    let line = source.lines_of(range).start + 1;
                    excess = Some(format!("Line {line}: the document {what}."));
                    break;
                }
                Event::Start(_) => (depth, elements) = (depth + 1, elements + 1),
                Event::End(_) => depth -= 1,
                _ => {}
            }
            events.push((event, range));
        }

        if is_mdx {
            events = masks::show_statements(events, &source.text);
        }
        sanitize::escape_unclosed_tags(&mut events, written);
        Self { definitions, excess, ..Self::of(events) }
    }

    pub fn of(mut events: Vec<Located<'a>>) -> Self {
        let (toc, notes) = outline::name_anchors(&mut events);
        Self { events, toc, notes, definitions: Vec::new(), excess: None }
    }
}

/// 1 for the start of an element, -1 for its end.
pub fn nesting(event: &Event) -> i32 {
    i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)))
}

/// YAML or TOML at the very top, as a code block, and where the text after it starts.
fn front_matter(text: &str) -> Option<(Vec<Located<'_>>, usize)> {
    let (fence, inside) = first_line(text);
    let (kind, language, assigns) = match fence.trim_end() {
        "---" => (MetadataBlockKind::YamlStyle, "yaml", ':'),
        "+++" => (MetadataBlockKind::PlusesStyle, "toml", '='),
        _ => return None,
    };
    let mut rest = inside;
    while !rest.is_empty() {
        let (line, after) = first_line(rest);
        if line.trim_end() == fence.trim_end() || line == "..." {
            let (matter, end) = (&inside[..inside.len() - rest.len()], text.len() - after.len());
            let events = [
                Event::Start(Tag::MetadataBlock(kind)),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into()))),
                Event::Text(matter.into()),
                Event::End(TagEnd::CodeBlock),
                Event::End(TagEnd::MetadataBlock(kind)),
            ];
            // Otherwise these are two rules with prose between them.
            return (matter.contains(assigns) && !matter.starts_with('\n'))
                .then(|| (events.map(|event| (event, 0..end)).into(), end));
        }
        rest = after;
    }
    None
}
