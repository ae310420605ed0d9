//! The marked page. Each block is sanitised alone, so that raw HTML in one cannot hide a change in another.

use belay_protocol::documents::{BlockRole, BlockStatus, DocumentChanges, MarkedBlock};
use belay_protocol::words::counted;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::blocks::Block;
use super::words::Events;
use super::{Change, Document, Version, words};
use crate::markdown::outline::Notes;
use crate::markdown::sanitize::Sanitizer;

/// Of a document that is too large to draw whole, this many blocks are shown on each side of a change.
const CONTEXT: usize = 10;

pub fn page(document: &Document, unchanged: bool) -> DocumentChanges {
    let is_large = document.is_large();
    let is_near_change = |at: usize| {
        let next = document.changes.partition_point(|change| change.steps.end + CONTEXT <= at);
        document.changes.get(next).is_some_and(|change| change.steps.start <= at + CONTEXT)
    };
    let mut left_out = 0;
    let painter = Painter { document, sanitizer: Sanitizer::new() };
    let mut changes = document.changes.iter().peekable();
    let mut blocks = Vec::new();
    // Without what is unchanged, a change still has its heading and its table's header above it.
    let (mut heading, mut header) = (None, None);
    for at in 0..=document.steps.len() {
        changes.next_if(|change| !change.steps.is_empty() && change.steps.end == at);
        if let Some(change) = changes.next_if(|change| change.steps == (at..at)) {
            blocks.extend(heading.take().and_then(|at| painter.step(at, None)));
            blocks.push(painter.spacing(change));
        }
        let Some(step) = document.steps.get(at) else { break };
        let change = changes.peek().filter(|change| change.steps.contains(&at));
        let is_shown = change.is_some() || unchanged && (!is_large || is_near_change(at));
        left_out += usize::from(unchanged && !is_shown);
        match step.blocks[1].map(|block| document.versions[1].blocks[block].role) {
            Some(BlockRole::Heading) => (heading, header) = ((!is_shown).then_some(at), None),
            Some(BlockRole::HeaderRow) => header = (!is_shown).then_some(at),
            Some(BlockRole::Row) | None => {}
            Some(_) => header = None,
        }
        if is_shown {
            blocks.extend(omission(std::mem::take(&mut left_out)));
            let above = [heading.take(), header.take()].into_iter().flatten();
            blocks.extend(above.filter_map(|at| painter.step(at, None)));
            blocks.extend(painter.step(at, change.copied()));
        }
    }
    blocks.extend(omission(left_out));
    DocumentChanges { blocks, toc: document.versions[1].toc.clone(), pictures: Default::default() }
}

fn omission(count: usize) -> Option<MarkedBlock> {
    (count > 0).then(|| MarkedBlock {
        html: format!(
            "<p align=\"center\"><em>{} of this large document left out</em></p>",
            counted(count, "unchanged block")
        ),
        unseen: None,
        role: BlockRole::Prose,
        depth: 0,
        status: BlockStatus::Kept,
        change: None,
        line: None,
        lines: 0,
    })
}

struct Painter<'a> {
    document: &'a Document<'a>,
    sanitizer: Sanitizer,
}

impl Painter<'_> {
    fn step(&self, at: usize, change: Option<&Change>) -> Option<MarkedBlock> {
        let (step, versions) = (&self.document.steps[at], &self.document.versions);
        let side = usize::from(step.blocks[1].is_some());
        let (version, block) = (&versions[side], &versions[side].blocks[step.blocks[side]?]);
        let (status, events, unseen) = match step.blocks {
            _ if step.is_kept => (BlockStatus::Kept, None, None),
            [Some(old), Some(new)] => {
                let (events, unseen) = self.edit(old, new);
                (BlockStatus::Edited, events, unseen)
            }
            _ => {
                let status = if side == 0 { BlockStatus::Removed } else { BlockStatus::Added };
                let unseen = (!block.unseen.is_empty()).then(|| text(&block.unseen.join("\n")));
                (status, None, unseen)
            }
        };
        if step.is_kept && block.role == BlockRole::Source {
            return None;
        }
        Some(MarkedBlock {
            html: self.html(version, block, events.unwrap_or_else(|| block.drawn())),
            unseen: unseen.map(|events| self.sanitizer.render(events, &Notes::new()).0),
            role: block.role,
            depth: block.depth,
            status,
            change: change.map(|change| change.id.clone()),
            line: (side == 1).then_some(block.lines.start as u32 + 1),
            lines: block.lines.len() as u32,
        })
    }

    /// The marked block and, for what those marks do not show, marked source.
    fn edit(&self, old: usize, new: usize) -> (Option<Events>, Option<Events>) {
        let [before, after] = &self.document.versions;
        let texts = [before.text_of(old), after.text_of(new)];
        let [old, new] = [&before.blocks[old], &after.blocks[new]];
        let mark = |[old, new]: [&str; 2]| words::marked(&text(old), &text(new), &self.sanitizer);
        let marked = words::marked(&old.drawn(), &new.drawn(), &self.sanitizer);
        let unseen = if shape(old) != shape(new) || marked.is_none() && old.unseen == new.unseen {
            mark(texts)
        } else {
            let [gone, come] = [(old, new), (new, old)].map(|(ours, theirs)| {
                let own = ours.unseen.iter().filter(|it| !theirs.unseen.contains(it));
                own.map(String::as_str).collect::<Vec<_>>().join("\n")
            });
            // Two links that have swapped their targets leave the same set.
            mark([&gone, &come]).or_else(|| mark(texts).filter(|_| old.unseen != new.unseen))
        };
        (marked, unseen)
    }

    fn html(&self, version: &Version, block: &Block, events: Events) -> String {
        let mut framed: Vec<_> = block.frame.iter().cloned().map(Event::Start).collect();
        if block.role == BlockRole::Row {
            // The library takes cells for headers until a head has ended.
            framed.extend([Event::Start(Tag::TableHead), Event::End(TagEnd::TableHead)]);
        }
        framed.extend(events);
        framed.extend(block.frame.iter().rev().map(|tag| Event::End(tag.to_end())));
        self.sanitizer.render(framed, &version.notes).0
    }

    fn spacing(&self, change: &Change) -> MarkedBlock {
        let [old, new] = self
            .document
            .gaps(change.steps.start)
            .map(|gap| super::decide::with_ending(gap, "↵").replace(' ', "·").replace('\t', "→"));
        let marked = words::marked(&text(&old), &text(&new), &self.sanitizer).unwrap_or_default();
        let label = Event::Text("Line breaks: ".into());
        MarkedBlock {
            html: String::new(),
            unseen: Some(self.sanitizer.render([vec![label], marked].concat(), &Notes::new()).0),
            role: BlockRole::Source,
            depth: 0,
            status: BlockStatus::Edited,
            change: Some(change.id.clone()),
            line: Some(self.document.line_of(&change.steps) as u32),
            lines: 1,
        }
    }
}

fn text(text: &str) -> Events {
    vec![Event::Text(text.to_owned().into())]
}

/// What no word's mark would show: its nesting, a heading's level, the language of code, the kinds of block inside.
fn shape(block: &Block) -> (u8, Vec<String>) {
    let tags = block.events.iter().filter_map(|event| match event {
        Event::Start(tag) => Some(tag),
        _ => None,
    });
    let frame = block.frame.iter().filter(|_| block.role != BlockRole::Row);
    let mut kinds: Vec<String> = frame
        .chain(tags)
        .filter_map(|tag| match tag {
            Tag::CodeBlock(_) | Tag::FootnoteDefinition(_) => Some(format!("{tag:?}")),
            Tag::Table(columns) => {
                let mut columns = columns.clone();
                columns.dedup();
                Some(format!("{columns:?}"))
            }
            Tag::Heading { .. } | Tag::List(_) | Tag::BlockQuote(_) => {
                Some(format!("{:?}", tag.to_end()))
            }
            _ => None,
        })
        .collect();
    kinds.dedup();
    (block.depth, kinds)
}
