//! A document of another format, put into the terms of Markdown so that it is drawn and compared in the same way.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::parse::Located;

/// Each paragraph or row of a table has a line of `text`, which says all that makes it differ from another.
#[derive(Default)]
pub(crate) struct Prose {
    pub(super) text: String,
    pub(super) events: Vec<Located<'static>>,
    /// The indexes of the events that start what is still open.
    open: Vec<usize>,
}

impl Prose {
    pub fn open(&mut self, tag: Tag<'static>) {
        self.open.push(self.events.len());
        self.events.push((Event::Start(tag), self.text.len()..self.text.len()));
    }

    pub fn close(&mut self) {
        let Some((Event::Start(tag), range)) = self.open.pop().map(|at| &mut self.events[at])
        else {
            return;
        };
        range.end = self.text.len();
        let end = (Event::End(tag.to_end()), range.clone());
        self.events.push(end);
    }

    /// `mark` is what Markdown would start the line with, such as `## `.
    pub fn line(&mut self, mark: &str, events: Vec<Event<'static>>) {
        let start = self.text.len();
        self.text += mark;
        for event in &events {
            match event {
                Event::Text(text) => self.text += &text.replace(['\n', '\r'], " "),
                Event::Start(Tag::Image { dest_url, .. }) => self.text += &format!("![{dest_url}]"),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    self.text += &format!("<{}>", dest_url.escape_debug())
                }
                Event::Start(Tag::TableCell) => {}
                Event::Start(tag) => self.text += sign(tag.to_end()),
                Event::End(tag) => self.text += sign(*tag),
                Event::FootnoteReference(_) => self.text += "[^]",
                _ => self.text += " ↵ ",
            }
        }
        self.text.push('\n');
        let range = start..self.text.len();
        self.events.extend(events.into_iter().map(|event| (event, range.clone())));
    }

    /// The line of dashes under a table's first row.
    pub fn underline(&mut self) {
        self.text += "|-\n";
    }

    pub fn elements(&self) -> usize {
        self.events.len() / 2
    }

    pub fn plain(&self) -> String {
        plain(self.events.iter().map(|(event, _)| event))
    }
}

fn sign(tag: TagEnd) -> &'static str {
    match tag {
        TagEnd::Strong => "**",
        TagEnd::Emphasis => "*",
        TagEnd::Strikethrough => "~~",
        TagEnd::Superscript => "^",
        TagEnd::Subscript => "~",
        TagEnd::TableCell => "|",
        _ => "",
    }
}

/// A line for each paragraph, and for each row with tabs between its cells.
pub(super) fn plain<'a>(events: impl Iterator<Item = &'a Event<'static>>) -> String {
    let (mut text, mut is_in_image) = (String::new(), false);
    for event in events {
        match event {
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {
                is_in_image = !is_in_image
            }
            Event::Text(words) if !is_in_image => text += words,
            Event::HardBreak => text.push('\n'),
            Event::End(TagEnd::TableCell) => text.push('\t'),
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableRow | TagEnd::TableHead,
            ) => {
                if matches!(event, Event::End(TagEnd::TableRow | TagEnd::TableHead)) {
                    text.pop();
                }
                text.push('\n');
            }
            _ => {}
        }
    }
    text
}
