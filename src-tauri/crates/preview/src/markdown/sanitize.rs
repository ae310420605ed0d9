//! Leaves only HTML that can neither run, nor fetch, nor take input.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use ammonia::Builder;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::math;
use super::outline::Notes;
use super::parse::Located;
use crate::html::{Survey, is_local};

/// Elements that take all text up to their end tag as their own.
const RAW_TEXT_TAGS: [&str; 10] = [
    "script",
    "style",
    "title",
    "textarea",
    "iframe",
    "xmp",
    "noembed",
    "noframes",
    "noscript",
    "plaintext",
];
const CLASS_PREFIXES: [&str; 4] = ["language-", "footnote-", "markdown-alert-", "front-matter"];

pub struct Sanitizer {
    builder: Builder<'static>,
    /// Starts the class of Belay's own marks. A file cannot know it, and so cannot mark itself.
    secret: String,
}

impl Sanitizer {
    pub fn new() -> Self {
        let secret = format!("{:016x}", RandomState::new().hash_one(()));
        let (mut builder, own) = (Builder::default(), secret.clone());
        builder
            .add_tags(["input"])
            .add_tag_attributes("input", ["checked"])
            .set_tag_attribute_value("input", "type", "checkbox")
            .set_tag_attribute_value("input", "disabled", "")
            .add_tag_attributes("details", ["open"])
            .add_tag_attributes("a", ["name"])
            .add_tag_attributes("span", ["data-lines"])
            .add_tag_attributes("th", ["style"])
            .add_tag_attributes("td", ["style"])
            .filter_style_properties(["text-align"].into())
            .add_generic_attributes(["id", "class", "align"])
            .url_schemes(["http", "https", "mailto"].into())
            .attribute_filter(move |_, attribute, value| filter_attribute(attribute, value, &own));
        for tag in math::TAGS {
            builder.add_tags([tag]).add_tag_attributes(tag, math::ATTRIBUTES);
        }
        Self { builder, secret }
    }

    /// The start and end of a stretch that was added (`ins`) or removed (`del`).
    pub fn mark(&self, tag: &str) -> [Event<'static>; 2] {
        [format!("<{tag} class=\"{}changed\">", self.secret), format!("</{tag}>")]
            .map(|html| Event::InlineHtml(html.into()))
    }

    /// The HTML, and the limit at which it stops, if there is one.
    pub fn render(&self, events: Vec<Event<'_>>, notes: &Notes) -> (String, Option<String>) {
        let events = events.into_iter();
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.map(|event| spell_out(event, notes)));
        let Survey { within_limits, excess, .. } = Survey::of(&html);
        // The library writes the attributes that it sets in no fixed order.
        let clean = self.builder.clean(within_limits).to_string();
        let clean =
            clean.replace(r#" disabled="" type="checkbox">"#, r#" type="checkbox" disabled="">"#);
        (clean, excess)
    }
}

/// The library hides front matter, and would number the footnotes of each piece of a document from 1.
fn spell_out<'a>(event: Event<'a>, notes: &Notes) -> Event<'a> {
    let note =
        |label: &str| (ammonia::clean_text(label), notes.get(label).copied().unwrap_or_default());
    Event::Html(match event {
        Event::Start(Tag::MetadataBlock(_)) => {
            "<details class=\"front-matter\" open><summary>Front matter</summary>".into()
        }
        Event::End(TagEnd::MetadataBlock(_)) => "</details>\n".into(),
        Event::FootnoteReference(label) => {
            let (id, number) = note(&label);
            format!("<sup class=\"footnote-reference\"><a href=\"#{id}\">{number}</a></sup>").into()
        }
        Event::Start(Tag::FootnoteDefinition(label)) => {
            let (id, number) = note(&label);
            let label = format!("<sup class=\"footnote-definition-label\">{number}</sup>");
            format!("<div class=\"footnote-definition\" id=\"{id}\">{label}").into()
        }
        Event::InlineMath(latex) => return math::drawn(&latex, false),
        Event::DisplayMath(latex) => return math::drawn(&latex, true),
        other => return other,
    })
}

/// Prose that mentions `<title>` or `<script>` would otherwise lose the rest of the document to it.
pub fn escape_unclosed_tags(events: &mut [Located<'_>], source: &str) {
    let source = source.to_ascii_lowercase();
    let unclosed: Vec<String> = RAW_TEXT_TAGS
        .iter()
        .map(|tag| (format!("<{tag}"), format!("</{tag}")))
        .filter(|(start, end)| source.rfind(start) > source.rfind(end))
        .map(|(start, _)| start)
        .collect();
    for (event, _) in events {
        if let Event::Html(html) | Event::InlineHtml(html) = event
            && unclosed.iter().any(|start| html.to_ascii_lowercase().contains(start))
        {
            *event = Event::Text(html.clone());
        }
    }
}

fn filter_attribute<'a>(attribute: &str, value: &'a str, secret: &str) -> Option<Cow<'a, str>> {
    let allowed = match attribute {
        "class" if value.starts_with(secret) => return Some(value[secret.len()..].into()),
        "class" => {
            !value.contains(char::is_whitespace)
                && CLASS_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        }
        "src" => is_local(value),
        _ => true,
    };
    allowed.then_some(value.into())
}
