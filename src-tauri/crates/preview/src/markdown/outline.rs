//! Anchors for headings and footnotes, and the table of contents.

use std::collections::HashMap;

use belay_protocol::preview::TocEntry;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::parse::Located;

/// The number of each footnote, by its anchor.
pub type Notes = HashMap<String, usize>;

pub fn name_anchors(events: &mut [Located<'_>]) -> (Vec<TocEntry>, Notes) {
    let (mut toc, mut notes, mut used) = (Vec::new(), Notes::new(), HashMap::new());
    for index in 0..events.len() {
        let [(event, _), rest @ ..] = &mut events[index..] else { break };
        match event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                let text = heading_text(rest);
                let anchor = unique(slug(&text), &mut used);
                *id = Some(anchor.clone().into());
                toc.push(TocEntry { level: *level as u8, text, id: anchor });
            }
            // No slug has a colon, so these cannot collide with a heading.
            Event::FootnoteReference(label) | Event::Start(Tag::FootnoteDefinition(label)) => {
                *label = format!("note:{}", label.to_lowercase()).into();
                let number = notes.len() + 1;
                notes.entry(label.to_string()).or_insert(number);
            }
            _ => {}
        }
    }
    (toc, notes)
}

fn heading_text(events: &[Located<'_>]) -> String {
    let inside = events
        .iter()
        .map(|(event, _)| event)
        .take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let pieces = inside.map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineMath(text) => text,
        Event::SoftBreak | Event::HardBreak => " ",
        _ => "",
    });
    pieces.collect::<String>().trim().into()
}

/// As GitHub makes them, so that a document's own links work.
fn slug(text: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let slug: String = text.to_lowercase().replace(' ', "-").chars().filter(kept).collect();
    if slug.is_empty() { "section".into() } else { slug }
}

/// `used` holds each anchor given, with the last number added to it.
fn unique(slug: String, used: &mut HashMap<String, usize>) -> String {
    let mut anchor = slug.clone();
    while used.contains_key(&anchor) {
        let repeats = used.entry(slug.clone()).or_default();
        *repeats += 1;
        anchor = format!("{slug}-{repeats}");
    }
    used.insert(anchor.clone(), 0);
    anchor
}
