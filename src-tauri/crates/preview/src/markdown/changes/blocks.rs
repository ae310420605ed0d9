//! Cuts a document into the pieces that are compared: whole lines, each piece with events that can be drawn alone.

use std::ops::Range;

use belay_protocol::documents::BlockRole;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use crate::markdown::EMBEDDED;
use crate::markdown::autolink::link_addresses;
use crate::markdown::parse::{Located, Parsed, Source, nesting};

pub struct Block {
    /// Counted from 0. Only blank lines lie between blocks.
    pub lines: Range<usize>,
    pub role: BlockRole,
    /// How many lists are around it.
    pub depth: u8,
    /// Whether it is an item or a row with others before it.
    pub follows: bool,
    /// Which list it is an item of, if that is numbered.
    pub list: Option<usize>,
    /// The list and item, or the table, that it is drawn in.
    pub frame: Vec<Tag<'static>>,
    pub events: Vec<Event<'static>>,
    /// What its source says and its drawing does not: targets, definitions, raw HTML and surplus cells.
    pub unseen: Vec<String>,
}

impl Block {
    /// Its events, with bare addresses as links.
    pub fn drawn(&self) -> Vec<Event<'static>> {
        link_addresses(self.events.clone())
    }

    pub fn columns(&self) -> Option<usize> {
        let Some(Tag::Table(columns)) = self.frame.first() else { return None };
        Some(columns.len())
    }
}

pub fn of(source: &Source, parsed: &Parsed) -> Vec<Block> {
    let mut cutter = Cutter { source, blocks: Vec::new(), lists: 0 };
    cutter.children(&parsed.events, 0);
    cutter.cover(source.line_count());
    let mut blocks = cutter.blocks;
    for definition in &parsed.definitions {
        let line = source.lines_of(definition.clone()).start;
        let holder = blocks.partition_point(|block| block.lines.end <= line);
        if let Some(block) = blocks.get_mut(holder).filter(|it| it.role != BlockRole::Source) {
            block.unseen.extend(source.text.get(definition.clone()).map(String::from));
        }
    }
    blocks
}

struct Cutter<'a> {
    source: &'a Source,
    blocks: Vec<Block>,
    lists: usize,
}

impl Cutter<'_> {
    fn children(&mut self, mut events: &[Located], depth: u8) {
        while let Some(child) = take_child(&mut events) {
            match &child[0].0 {
                Event::Start(Tag::List(first)) => self.list(inside(child), *first, depth + 1),
                Event::Start(table @ Tag::Table(_)) => self.table(child, table, depth),
                Event::Start(Tag::Heading { .. }) => {
                    self.push(self.block(child, BlockRole::Heading, depth));
                }
                _ => self.push(self.block(child, BlockRole::Prose, depth)),
            }
        }
    }

    fn list(&mut self, mut items: &[Located], first: Option<u64>, depth: u8) {
        self.lists += 1;
        let list = first.and(Some(self.lists));
        for (index, item) in (0..).zip(std::iter::from_fn(|| take_child(&mut items))) {
            let mut rest = inside(item);
            let nests = matches!(rest, [(Event::Start(Tag::List(_) | Tag::Table(_)), _), ..]);
            let own = if nests { &[] } else { take_child(&mut rest).unwrap_or_default() };
            let mut block = self.block(own, BlockRole::Item, depth);
            // The item's own range can begin with the line ending before it.
            let written = self.source.text.get(item[0].1.clone()).unwrap_or_default();
            let marker = item[0].1.end - written.trim_start().len();
            let line = self.source.lines_of(marker..marker).start;
            block.lines = line..block.lines.end.max(line + 1);
            (block.follows, block.list) = (index > 0, list);
            block.frame = vec![Tag::List(first.map(|first| first + index)), Tag::Item];
            self.push(block);
            self.children(rest, depth);
        }
    }

    fn table(&mut self, table: &[Located], tag: &Tag, depth: u8) {
        let mut rows = inside(table);
        while let Some(row) = take_child(&mut rows) {
            let is_header = matches!(row[0].0, Event::Start(Tag::TableHead));
            let role = if is_header { BlockRole::HeaderRow } else { BlockRole::Row };
            let mut block = self.block(row, role, depth);
            // The line of dashes goes with the header.
            block.lines.end = block.lines.start + 1 + usize::from(is_header);
            block.follows = !is_header;
            block.frame = vec![tag.clone().into_static()];
            let cells_end = inside(row).last().map_or(row[0].1.end, |(_, range)| range.end);
            let surplus = self.source.text.get(cells_end..row[0].1.end).unwrap_or_default();
            let surplus = surplus.trim_matches(['|', ' ', '\t', '\n']);
            block.unseen.extend((!surplus.is_empty()).then(|| surplus.into()));
            self.push(block);
        }
    }

    fn block(&self, events: &[Located], role: BlockRole, depth: u8) -> Block {
        let lines = events.first().zip(events.last()).map_or(0..0, |((_, first), (_, last))| {
            self.source.lines_of(first.start..last.end.max(first.end))
        });
        Block {
            lines,
            role,
            depth,
            follows: false,
            list: None,
            frame: Vec::new(),
            events: events.iter().map(|(event, _)| event.clone().into_static()).collect(),
            unseen: events.iter().filter_map(|(event, _)| unseen(event)).collect(),
        }
    }

    fn push(&mut self, mut block: Block) {
        // In `- - a`, one line starts two items, and the inner one stands for both.
        if let Some(outer) =
            self.blocks.pop_if(|last| last.lines.end > block.lines.start && last.events.is_empty())
        {
            block.lines.start = block.lines.start.min(outer.lines.start);
        }
        block.lines.end = block.lines.end.min(self.source.line_count());
        match self.blocks.last_mut() {
            Some(last) if last.lines.end > block.lines.start => {
                last.lines.end = last.lines.end.max(block.lines.end);
                last.events.append(&mut block.events);
                last.unseen.append(&mut block.unseen);
            }
            _ => {
                self.cover(block.lines.start);
                self.blocks.push(block);
            }
        }
    }

    /// Makes a block of each line before `end` that says something and draws nothing.
    fn cover(&mut self, end: usize) {
        for line in self.blocks.last().map_or(0, |last| last.lines.end)..end {
            let text = self.source.text_of(line..line + 1);
            if !text.trim_ascii().is_empty() {
                let events = vec![
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
                    Event::Text(text.to_owned().into()),
                    Event::End(TagEnd::CodeBlock),
                ];
                let empty = self.block(&[], BlockRole::Source, 0);
                self.blocks.push(Block { lines: line..line + 1, events, ..empty });
            }
        }
    }
}

/// Splits off one block with all that is in it, or the bare text that a tight list has in place of a paragraph.
fn take_child<'a, 'b>(events: &mut &'b [Located<'a>]) -> Option<&'b [Located<'a>]> {
    let is_bare = !starts_block(&events.first()?.0);
    let mut depth = 0;
    let mut later = events.iter().skip(1).map(Some).chain([None]);
    let last = events.iter().position(|(event, _)| {
        depth += nesting(event);
        let next = later.next().flatten();
        depth == 0 && (!is_bare || next.is_none_or(|(next, _)| starts_block(next)))
    });
    events.split_off(..last.map_or(events.len(), |last| last + 1))
}

fn inside<'a, 'b>(element: &'b [Located<'a>]) -> &'b [Located<'a>] {
    element.get(1..element.len() - 1).unwrap_or_default()
}

fn starts_block(event: &Event) -> bool {
    match event {
        Event::Start(tag) => !is_inline(tag.to_end()),
        _ => matches!(event, Event::Rule),
    }
}

pub fn is_inline(tag: TagEnd) -> bool {
    use TagEnd::*;
    matches!(tag, Emphasis | Strong | Strikethrough | Superscript | Subscript | Link | Image)
}

fn unseen(event: &Event) -> Option<String> {
    match event {
        Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => None,
        Event::Start(Tag::Image { dest_url, .. }) if dest_url.starts_with(EMBEDDED) => None,
        Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
            Some(format!("{dest_url} {title}").trim_end().into())
        }
        Event::Html(html) | Event::InlineHtml(html) => Some(html.trim_end().into()),
        _ => None,
    }
}
