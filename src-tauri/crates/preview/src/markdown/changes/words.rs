//! Marks the words that differ between two versions of a block.

use pulldown_cmark::{Event, Tag, TagEnd};
use similar::{Algorithm, DiffTag};

use super::blocks::is_inline;
use crate::markdown::parse::nesting;
use crate::markdown::sanitize::Sanitizer;

pub type Events = Vec<Event<'static>>;

struct Token {
    /// A word's includes its emphasis, so that a word made bold is a changed word.
    key: String,
    events: Events,
    is_content: bool,
}

/// The new version with the old one's words struck out in it. Nothing, if no word differs.
pub fn marked(old: &[Event<'static>], new: &[Event<'static>], marks: &Sanitizer) -> Option<Events> {
    let [old, new] = [old, new].map(tokens);
    let [old_keys, new_keys] =
        [&old, &new].map(|tokens| tokens.iter().map(|it| it.key.as_str()).collect::<Vec<_>>());
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);

    let mut writer =
        Writer { marks, events: Vec::new(), struck: Vec::new(), room: 0, is_marked: false };
    let (mut old_from, mut new_from) = (0, 0);
    for (index, change) in changes.iter().enumerate() {
        let (tag, in_old, in_new) = change.as_tag_tuple();
        // A lone space or comma that two rewritten phrases share would chop them into pieces.
        let is_slight =
            |token: &Token| token.is_content && !token.key.contains(char::is_alphanumeric);
        let is_inner = index > 0 && index + 1 < changes.len();
        let joins = is_inner && in_new.len() <= 2 && new[in_new.clone()].iter().all(is_slight);
        if tag == DiffTag::Equal && !joins {
            writer.replace(&old[old_from..in_old.start], &new[new_from..in_new.start]);
            new[in_new.clone()].iter().for_each(|token| writer.write(token));
            (old_from, new_from) = (in_old.end, in_new.end);
        }
    }
    writer.replace(&old[old_from..], &new[new_from..]);
    writer.finish()
}

struct Writer<'a> {
    marks: &'a Sanitizer,
    events: Events,
    /// Removed words that wait for a place where words can stand, which between two cells they cannot.
    struck: Events,
    /// The last such place.
    room: usize,
    is_marked: bool,
}

impl Writer<'_> {
    fn replace(&mut self, old: &[Token], new: &[Token]) {
        for token in old {
            match &token.events[..] {
                // One box with its new state says more than two.
                [Event::TaskListMarker(_)] => {}
                events if token.is_content => self.struck.extend_from_slice(events),
                [Event::End(tag)] if !is_inline(*tag) && !self.struck.is_empty() => {
                    self.struck.push(Event::Text(" ".into()));
                }
                _ => {}
            }
        }
        for run in new.chunk_by(|one, other| one.is_content && other.is_content) {
            if !run[0].is_content {
                self.write(&run[0]);
                continue;
            }
            self.strike(self.events.len());
            let [start, end] = self.marks.mark("ins");
            self.events.push(start);
            self.events.extend(run.iter().flat_map(|token| token.events.clone()));
            self.events.push(end);
            (self.room, self.is_marked) = (self.events.len(), true);
        }
    }

    fn write(&mut self, token: &Token) {
        use TagEnd::*;
        let ends_text = matches!(
            token.events[..],
            [Event::End(Paragraph | Heading(_) | CodeBlock | TableCell | Item)]
        );
        if token.is_content || ends_text {
            self.strike(self.events.len());
            self.room = self.events.len();
        }
        self.events.extend_from_slice(&token.events);
        if token.is_content {
            self.room = self.events.len();
        }
    }

    fn strike(&mut self, at: usize) {
        if !self.struck.is_empty() {
            let [start, end] = self.marks.mark("del");
            self.events
                .splice(at..at, [start].into_iter().chain(self.struck.drain(..)).chain([end]));
            self.is_marked = true;
        }
    }

    fn finish(mut self) -> Option<Events> {
        self.strike(self.room);
        self.is_marked.then_some(self.events)
    }
}

fn tokens(events: &[Event<'static>]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut emphasis = String::new();
    let mut events = events.iter().cloned();
    while let Some(event) = events.next() {
        let mut push = |key: String, events: Events, is_content: bool| {
            tokens.push(Token { key, events, is_content });
        };
        match &event {
            Event::Text(text) => {
                for word in words(text) {
                    let key = if word == " " { word.into() } else { format!("{emphasis}{word}") };
                    push(key, vec![Event::Text(word.to_owned().into())], true);
                }
            }
            // Where a paragraph's lines break makes no difference to its reader.
            Event::SoftBreak => push(" ".into(), vec![event], true),
            Event::Start(Tag::Image { .. }) => {
                let mut depth = 1;
                let mut image = vec![event];
                while depth > 0
                    && let Some(event) = events.next()
                {
                    depth += nesting(&event);
                    image.push(event);
                }
                push(format!("{image:?}"), image, true);
            }
            Event::Start(tag) => {
                emphasis.extend(sign(tag.to_end()));
                push(format!("<{:?}", tag.to_end()), vec![event], false);
            }
            Event::End(tag) => {
                emphasis.truncate(emphasis.len() - usize::from(sign(*tag).is_some()));
                push(format!("</{tag:?}"), vec![event], false);
            }
            Event::Html(text) | Event::InlineHtml(text) => {
                push(text.to_string(), vec![event], false)
            }
            Event::Code(text) | Event::FootnoteReference(text) => {
                push(format!("`{text}`"), vec![event], true);
            }
            _ => push(format!("{event:?}"), vec![event.clone()], event != Event::Rule),
        }
    }
    tokens
}

/// Control codes, which no word begins with.
fn sign(tag: TagEnd) -> Option<char> {
    let signed = [
        TagEnd::Emphasis,
        TagEnd::Strong,
        TagEnd::Strikethrough,
        TagEnd::Link,
        TagEnd::Superscript,
        TagEnd::Subscript,
    ];
    signed.iter().zip('\x01'..='\x06').find(|(known, _)| **known == tag).map(|(_, sign)| sign)
}

/// A number such as `1,234.50` is one word. So is each character of the scripts that are written without spaces.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| {
        (c.is_alphanumeric() || matches!(c, '_' | '\u{300}'..='\u{36f}'))
            && !matches!(c, '\u{2e80}'..='\u{9fff}')
    };
    std::iter::from_fn(move || {
        let mut characters = text.char_indices().peekable();
        let (_, mut previous) = characters.next()?;
        let mut end = text.len();
        let is_word = in_word(previous);
        while let Some((at, character)) = characters.next() {
            let next = characters.peek().map_or(' ', |&(_, next)| next);
            let binds = match character {
                '.' | ',' => previous.is_ascii_digit() && next.is_ascii_digit(),
                '\'' | '’' => next.is_alphabetic(),
                _ => in_word(character),
            };
            if !(is_word && binds) {
                end = at;
                break;
            }
            previous = character;
        }
        let (word, rest) = text.split_at(end);
        text = rest;
        Some(word)
    })
}
