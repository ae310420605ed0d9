//! Leaves only HTML that can neither run, nor fetch, nor take input.

use std::borrow::Cow;

use ammonia::Builder;
use pulldown_cmark::Event;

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

pub fn clean(html: &str) -> String {
    let mut builder = Builder::default();
    builder
        .add_tags(["input"])
        .add_tag_attributes("input", ["checked"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .set_tag_attribute_value("input", "disabled", "")
        .add_tag_attributes("details", ["open"])
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("th", ["style"])
        .add_tag_attributes("td", ["style"])
        .filter_style_properties(["text-align"].into())
        .add_generic_attributes(["id", "class", "align"])
        .url_schemes(["http", "https", "mailto"].into())
        .attribute_filter(filter_attribute);
    // The library writes the attributes that it sets in no fixed order.
    builder
        .clean(html)
        .to_string()
        .replace(r#" disabled="" type="checkbox">"#, r#" type="checkbox" disabled="">"#)
}

/// Prose that mentions `<title>` or `<script>` would otherwise lose the rest of the document to it.
pub fn escape_unclosed_tags(events: &mut [Event<'_>], source: &str) {
    let source = source.to_ascii_lowercase();
    let unclosed: Vec<String> = RAW_TEXT_TAGS
        .iter()
        .map(|tag| (format!("<{tag}"), format!("</{tag}")))
        .filter(|(start, end)| source.rfind(start) > source.rfind(end))
        .map(|(start, _)| start)
        .collect();
    for event in events {
        if let Event::Html(html) | Event::InlineHtml(html) = event
            && unclosed.iter().any(|start| html.to_ascii_lowercase().contains(start))
        {
            *event = Event::Text(html.clone());
        }
    }
}

fn filter_attribute<'a>(_element: &str, attribute: &str, value: &'a str) -> Option<Cow<'a, str>> {
    let allowed = match attribute {
        "class" => {
            !value.contains(char::is_whitespace)
                && CLASS_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        }
        // Browsers read a backslash as a slash, and skip white space.
        "src" => {
            !value.starts_with("//") && !value.contains(|c: char| matches!(c, ':' | '\\' | ..=' '))
        }
        _ => true,
    };
    allowed.then_some(value.into())
}
