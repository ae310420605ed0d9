//! CommonMark with GitHub's extensions.

mod autolink;
mod outline;
mod sanitize;

use belay_protocol::preview::{MarkdownPreview, PreviewContent, ProblemCode};
use pulldown_cmark::utils::TextMergeWithOffset;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::formats::{Format, MIB, Read, TEXT};
use crate::reading::{Input, Report, first_line, line_at, lines};

const MAX_DEPTH: usize = 100;
const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

pub(crate) const FORMAT: Format = Format {
    label: Some("Document"),
    extensions: &["md", "markdown", "mdown", "mkd"],
    read: Read::Text(read),
    max_bytes: MIB,
    ..TEXT
};

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    // The parser does not take a lone CR for a line ending everywhere.
    let text: String = lines(input.whole_lines()).flat_map(|line| [line, "\n"]).collect();
    let (mut events, body) = front_matter(&text).unwrap_or((Vec::new(), &text));

    let mut depth = 0;
    for (event, range) in
        TextMergeWithOffset::new(Parser::new_ext(body, EXTENSIONS).into_offset_iter())
    {
        match event {
            Event::Start(_) if depth == MAX_DEPTH => {
                let line = line_at(&text, text.len() - body.len() + range.start);
                let message =
                    format!("Line {line}: the document nests more than {MAX_DEPTH} deep.");
                report.problem(ProblemCode::Limit, message);
                report.truncated = true;
                break;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        events.push(event);
    }

    let mut events = autolink::link_addresses(events);
    let toc = outline::name_anchors(&mut events);
    sanitize::escape_unclosed_tags(&mut events, body);
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    PreviewContent::Markdown(MarkdownPreview { html: sanitize::clean(&html), toc })
}

/// YAML or TOML at the very top, as a code block, and the text after it.
fn front_matter(text: &str) -> Option<(Vec<Event<'_>>, &str)> {
    let (fence, inside) = first_line(text);
    let (language, assigns) = match fence.trim_end() {
        "---" => ("yaml", ':'),
        "+++" => ("toml", '='),
        _ => return None,
    };
    let mut rest = inside;
    while !rest.is_empty() {
        let (line, after) = first_line(rest);
        if line.trim_end() == fence.trim_end() || line == "..." {
            let matter = &inside[..inside.len() - rest.len()];
            let events = vec![
                Event::Html(
                    "<details class=\"front-matter\" open><summary>Front matter</summary>".into(),
                ),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language.into()))),
                Event::Text(matter.into()),
                Event::End(TagEnd::CodeBlock),
                Event::Html("</details>\n".into()),
            ];
            // Otherwise these are two rules with prose between them.
            return (matter.contains(assigns) && !matter.starts_with('\n'))
                .then_some((events, after));
        }
        rest = after;
    }
    None
}
