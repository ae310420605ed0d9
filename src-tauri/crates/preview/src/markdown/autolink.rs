//! Makes links of bare web and mail addresses.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

pub fn link_addresses(events: Vec<Event<'_>>) -> Vec<Event<'_>> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    let mut linked = Vec::with_capacity(events.len());
    // Open links, images and code blocks, whose text stays as it is.
    let mut verbatim = 0_usize;
    for event in events {
        match &event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => verbatim += 1,
            Event::InlineHtml(tag) if tag.starts_with("<a ") => verbatim += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => {
                verbatim = verbatim.saturating_sub(1);
            }
            Event::InlineHtml(tag) if &**tag == "</a>" => verbatim = verbatim.saturating_sub(1),
            Event::Text(text)
                if verbatim == 0 && ["://", "www.", "@"].iter().any(|sign| text.contains(sign)) =>
            {
                for span in finder.spans(text) {
                    push_span(&mut linked, span.as_str(), span.kind());
                }
                continue;
            }
            _ => {}
        }
        linked.push(event);
    }
    linked
}

fn push_span(events: &mut Vec<Event<'_>>, text: &str, kind: Option<&LinkKind>) {
    let address = match kind {
        Some(LinkKind::Email) => format!("mailto:{text}"),
        Some(_) if text.starts_with("www.") => format!("http://{text}"),
        Some(_) if text.starts_with("http://") || text.starts_with("https://") => text.into(),
        // File names look like hosts.
        _ => return events.push(Event::Text(text.to_owned().into())),
    };
    let (link_type, dest_url) = (LinkType::Inline, address.into());
    events.extend([
        Event::Start(Tag::Link { link_type, dest_url, title: "".into(), id: "".into() }),
        Event::Text(text.to_owned().into()),
        Event::End(TagEnd::Link),
    ]);
}
