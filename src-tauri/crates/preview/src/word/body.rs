//! Turns paragraphs, lists and tables into prose.

use foldhash::{HashMap, HashSet};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Tag, TagEnd};
use roxmltree::Node;

use super::runs::{Events, Inline};
use super::styles::Styles;
use super::{Content, Part, attribute, name, parse, setting};
use crate::package::Package;
use crate::reading::Unreadable;

/// Of tables, text boxes and content controls inside one another.
pub const MAX_DEPTH: usize = 100;
/// As many as Word allows.
const MAX_COLUMNS: usize = 63;

pub struct Writer<'a> {
    pub package: Package<'a>,
    styles: &'a Styles,
    pub content: Content,
    /// The lists that are open, outermost first, each with an item that is open too.
    lists: Vec<(String, u8)>,
    /// The last number at each level of each list.
    counts: HashMap<(String, u8), u64>,
    /// The address in the prose of each image that has been read.
    pub addresses: HashMap<String, String>,
    pub is_too_deep: bool,
}

impl<'a> Writer<'a> {
    pub fn new(package: Package<'a>, styles: &'a Styles, content: Content) -> Self {
        let (counts, addresses) = Default::default();
        Self { package, styles, content, lists: Vec::new(), counts, addresses, is_too_deep: false }
    }

    pub fn document(&mut self, part: &Part) -> Result<(), Unreadable> {
        let no_body = || Unreadable::new("The file is a zip archive, but holds no Word document.");
        let xml = parse(Some(&part.xml).filter(|xml| !xml.is_empty()).ok_or_else(no_body)?)?;
        let body = super::child(xml.root_element(), "body").ok_or_else(no_body)?;
        self.blocks(part, body, 0);
        self.finish()
    }

    /// Notes, comments, or what stands at the head or the foot of the pages.
    pub fn appendix(&mut self, kind: &str, parts: &[Part]) -> Result<(), Unreadable> {
        let mut seen = HashSet::default();
        for part in parts.iter().filter(|part| !part.xml.is_empty()) {
            let xml = parse(&part.xml)?;
            let root = xml.root_element();
            let entries = match kind {
                "header" | "footer" => vec![root],
                // The others are the lines that Word draws above the notes.
                _ => root
                    .children()
                    .filter(|&it| attribute(it, "type").is_none_or(|it| it == "normal"))
                    .collect(),
            };
            for entry in entries {
                let mut events = self.flattened(part, entry, 0);
                let (id, author) =
                    (attribute(entry, "id").unwrap_or_default(), attribute(entry, "author"));
                let label = match kind {
                    "header" => Some("Page header: ".into()),
                    "footer" => Some("Page footer: ".into()),
                    "comments" => {
                        Some(author.map_or("Comment: ".into(), |it| format!("Comment by {it}: ")))
                    }
                    _ => None,
                };
                // Sections repeat their headers.
                if events.is_empty() || !seen.insert(format!("{id} {events:?}")) {
                    continue;
                }
                let prose = &mut self.content.prose;
                match label {
                    Some(label) => {
                        prose.open(Tag::BlockQuote(None));
                        events.splice(
                            ..0,
                            [
                                Event::Start(Tag::Emphasis),
                                Event::Text(label.into()),
                                Event::End(TagEnd::Emphasis),
                            ],
                        );
                    }
                    None => {
                        prose.open(Tag::FootnoteDefinition(format!("{}{id}", name(entry)).into()))
                    }
                }
                prose.open(Tag::Paragraph);
                prose.line("> ", events);
                prose.close();
                prose.close();
            }
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<(), Unreadable> {
        self.close_lists(0);
        if self.is_too_deep {
            return Err(Unreadable::limit(format!(
                "The document nests more than {MAX_DEPTH} deep."
            )));
        }
        Ok(())
    }

    fn blocks(&mut self, part: &Part, parent: Node, depth: usize) {
        for node in self.children(parent, depth) {
            match name(node) {
                "p" => {
                    let Inline { events, boxes } = self.inline(part, node, depth);
                    self.paragraph(node, events);
                    boxes.into_iter().for_each(|it| self.blocks(part, it, depth + 1));
                }
                "tbl" => self.table(part, node, depth + 1),
                _ => self.blocks(part, node, depth + 1),
            }
        }
    }

    /// Without properties, deleted text, and the second form of what has two.
    pub fn children<'n, 'i>(&mut self, parent: Node<'n, 'i>, depth: usize) -> Vec<Node<'n, 'i>> {
        self.is_too_deep |= depth > MAX_DEPTH;
        let mut children = Vec::new();
        for node in parent.children().filter(|it| it.is_element() && !self.is_too_deep) {
            let is_deleted_row =
                super::child(node, "trPr").and_then(|it| super::child(it, "del")).is_some();
            self.content.has_tracked_changes |=
                is_deleted_row || matches!(name(node), "ins" | "del" | "moveFrom" | "moveTo");
            let is_property = name(node).ends_with("Pr") && name(node) != "docPr";
            if !is_property
                && !is_deleted_row
                && !matches!(name(node), "del" | "moveFrom" | "Fallback")
            {
                children.push(node);
            }
        }
        children
    }

    fn paragraph(&mut self, node: Node, events: Events) {
        if events.is_empty() {
            return;
        }
        let role = self.styles.role(node);
        let mut tags = vec![Tag::Paragraph];
        let mark = match (role.heading, role.list) {
            (None, Some(list)) => self.open_item(list, role.level.unwrap_or(0)),
            (heading, _) => {
                self.close_lists(0);
                if let Some(depth) = heading.map(|it| usize::from(it) + 1) {
                    let level = HeadingLevel::try_from(depth).unwrap_or(HeadingLevel::H6);
                    tags[0] =
                        Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() };
                    "#".repeat(depth) + " "
                } else if role.is_quote {
                    tags.insert(0, Tag::BlockQuote(None));
                    "> ".into()
                } else {
                    String::new()
                }
            }
        };
        let (prose, count) = (&mut self.content.prose, tags.len());
        tags.into_iter().for_each(|tag| prose.open(tag));
        prose.line(&mark, events);
        (0..count).for_each(|_| prose.close());
    }

    /// Gives the item's mark.
    fn open_item(&mut self, list: String, level: u8) -> String {
        let key = (list, level);
        self.counts.retain(|(list, deeper), _| *list != key.0 || *deeper <= level);
        let number = self.styles.start(&key.0, level).map(|start| {
            *self.counts.entry(key.clone()).and_modify(|count| *count += 1).or_insert(start)
        });
        self.close_lists(
            self.lists.iter().take_while(|open| open.1 < level || **open == key).count(),
        );
        if self.lists.last() == Some(&key) {
            self.content.prose.close();
        } else {
            self.content.prose.open(Tag::List(number));
            self.lists.push(key);
        }
        self.content.prose.open(Tag::Item);
        "  ".repeat(level.into()) + &number.map_or("- ".into(), |number| format!("{number}. "))
    }

    fn close_lists(&mut self, kept: usize) {
        for _ in self.lists.drain(kept..) {
            self.content.prose.close();
            self.content.prose.close();
        }
    }

    fn table(&mut self, part: &Part, table: Node, depth: usize) {
        self.close_lists(0);
        let mut rows = Vec::new();
        for row in self.find(table, "tr", depth) {
            let mut cells = Vec::new();
            for cell in self.find(row, "tc", depth + 1) {
                cells.push(self.flattened(part, cell, depth + 2));
                let span = setting(cell, &["tcPr", "gridSpan"])
                    .and_then(|it| it.parse().ok())
                    .unwrap_or(1_usize);
                cells.extend((1..span.min(MAX_COLUMNS)).map(|_| Vec::new()));
            }
            rows.extend(Some(cells).filter(|cells| !cells.is_empty()));
        }
        let Some(width) = rows.iter().map(Vec::len).max() else { return };
        let prose = &mut self.content.prose;
        prose.open(Tag::Table(vec![Alignment::None; width]));
        for (index, cells) in rows.into_iter().enumerate() {
            let cell = |inside: Events| {
                [vec![Event::Start(Tag::TableCell)], inside, vec![Event::End(TagEnd::TableCell)]]
                    .concat()
            };
            prose.open(if index == 0 { Tag::TableHead } else { Tag::TableRow });
            prose.line("|", cells.into_iter().flat_map(cell).collect());
            prose.close();
            if index == 0 {
                prose.underline();
            }
        }
        prose.close();
    }

    /// The nearest descendants of this name, which content controls may wrap.
    fn find<'n, 'i>(
        &mut self,
        parent: Node<'n, 'i>,
        wanted: &str,
        depth: usize,
    ) -> Vec<Node<'n, 'i>> {
        let children = self.children(parent, depth).into_iter();
        children
            .flat_map(
                |it| if name(it) == wanted { vec![it] } else { self.find(it, wanted, depth + 1) },
            )
            .collect()
    }

    /// All the paragraphs in a cell or a note, with line breaks between them. A table inside has a line for each row.
    fn flattened(&mut self, part: &Part, parent: Node, depth: usize) -> Events {
        let mut pieces = Vec::new();
        for node in self.children(parent, depth) {
            if name(node) == "p" {
                let Inline { events, boxes } = self.inline(part, node, depth);
                pieces.push(events);
                pieces.extend(boxes.into_iter().map(|it| self.flattened(part, it, depth + 1)));
            } else {
                pieces.push(self.flattened(part, node, depth + 1));
            }
        }
        pieces.retain(|piece| !piece.is_empty());
        pieces.join(&if name(parent) == "tr" {
            Event::Text(" · ".into())
        } else {
            Event::HardBreak
        })
    }
}
