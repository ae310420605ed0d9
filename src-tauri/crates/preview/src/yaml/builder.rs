//! From the parser's events to a tree.

use std::ops::Range;

use foldhash::HashSet;
use granit_parser::{Event, ScalarStyle, StructureStyle, Tag};

use super::anchors::{Anchors, ExpandedSize, Target};
use super::cursor::Cursor;
use super::{scalar, version_1_1};
use crate::tree::{Form, Kind, Node, Properties, Span, Stop, Tree};

/// What a value is taken to weigh besides its text, so that repeating many small ones counts too.
const VALUE_BYTES: usize = 8;

pub struct Builder<'t, 'a> {
    tree: &'t mut Tree<'a>,
    cursor: Cursor<'a>,
    anchors: Anchors,
    /// The list of documents, and each open collection.
    frames: Vec<Frame>,
    /// The `---` of the document that is about to be read.
    marker: Option<usize>,
    max_rows: usize,
}

#[derive(Default)]
struct Frame {
    node: usize,
    anchor: usize,
    size: ExpandedSize,
    entries: usize,
    /// The entry's start and the JSON of a key whose value comes next.
    key: Option<(u32, Span)>,
    is_key_bare: bool,
    keys: HashSet<String>,
}

impl<'t, 'a> Builder<'t, 'a> {
    pub fn new(tree: &'t mut Tree<'a>, max_rows: usize) -> Self {
        let cursor = Cursor { text: tree.text, at: 0 };
        let frames = vec![Frame::default()];
        Self { tree, cursor, anchors: Anchors::default(), frames, marker: None, max_rows }
    }

    pub fn offset(&self) -> usize {
        self.cursor.at
    }

    pub fn take(&mut self, event: Event, span: Range<usize>) -> Result<(), Stop> {
        match event {
            Event::DocumentStart { explicit: true, .. } => {
                self.cursor.at = span.end;
                self.marker = Some(span.start);
            }
            Event::DocumentEnd { .. } if !span.is_empty() => {
                self.cursor.at = self.cursor.at.max(span.end)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(&value, style, anchor_id, tag.as_deref(), span)?;
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                self.open(Kind::Array, style, anchor_id, tag.as_deref(), span)?;
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                self.open(Kind::Object, style, anchor_id, tag.as_deref(), span)?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            _ => {}
        }
        Ok(())
    }

    pub fn abandon(self) {
        // A collection in the place of a key is no member yet.
        let in_key = self.frames.windows(2).find(|pair| {
            self.tree.nodes[pair[0].node].kind == Kind::Object && pair[0].key.is_none()
        });
        if let Some(pair) = in_key {
            self.tree.rewind(pair[1].node);
        }
        self.tree.abandon(self.cursor.at);
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<&Tag>,
        span: Range<usize>,
    ) -> Result<(), Stop> {
        let omitted = style.is_omitted() || style.is_plain() && text.is_empty();
        let text = if omitted { "" } else { text };
        let mut node = self.entry(if omitted { usize::MAX } else { span.start })?;
        let properties = self.properties(anchor, tag);
        if omitted && properties.is_none() {
            node.value.start = self.cursor.at as u32;
        } else if style.is_literal() || style.is_folded() {
            node.form = Form::Block;
            self.cursor.block_scalar(span);
        } else if !omitted {
            self.cursor.at = span.end;
        }
        node.value.end = self.cursor.at as u32;

        let is_typed = match tag {
            Some(tag) if tag.original() == "!" => false,
            Some(tag) if let Some(name) = tag.core_suffix() => name != "str",
            _ => style.is_plain(),
        };
        (node.kind, node.json) = match is_typed.then(|| scalar::resolve(text)).flatten() {
            Some((kind, json)) if !self.awaits_key() => (kind, self.tree.spell(&json)),
            _ => (Kind::String, self.tree.spell_string(text)),
        };
        node.is_bare = style.is_plain()
            && tag.is_none()
            && match node.kind {
                // A key is held as text, whatever it is.
                Kind::String => {
                    version_1_1::is_typed(text)
                        || self.awaits_key() && scalar::resolve(text).is_some()
                }
                _ => text.starts_with("0o"),
            };
        let index = self.add(node, properties)?;
        self.finish(index, anchor, ExpandedSize { bytes: text.len(), height: 0 });
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), Stop> {
        let node = self.entry(span.start)?;
        let anchored = self.anchors.repeat(anchor)?;
        self.tree.admit(anchored.size.height)?;
        self.cursor.at = span.end;
        let index = self.tree.add(Node { kind: Kind::Alias, value: span.into(), ..node })?;
        match anchored.target {
            Target::Node(target) => _ = self.tree.aliases.insert(index, target),
            Target::Key(json) => self.tree.nodes[index].json = json,
        }
        self.finish(index, 0, anchored.size);
        Ok(())
    }

    fn open(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        anchor: usize,
        tag: Option<&Tag>,
        span: Range<usize>,
    ) -> Result<(), Stop> {
        let node = self.entry(span.start)?;
        let properties = self.properties(anchor, tag);
        let form = if style == StructureStyle::Block {
            Form::Block
        } else if matches!(self.cursor.text.get(span.clone()), Some("[" | "{")) {
            self.cursor.at = span.end;
            Form::Flow
        } else {
            Form::Pair
        };
        let node = self.add(Node { kind, form, ..node }, properties)?;
        self.frames.push(Frame { node, anchor, ..Frame::default() });
        Ok(())
    }

    fn close(&mut self, span: Range<usize>) {
        let Some(Frame { anchor, size, .. }) = self.frames.pop() else { return };
        if self.tree.parent().form == Form::Flow {
            self.cursor.at = span.end;
        }
        let index = self.tree.close(self.cursor.at);
        let written = &self.cursor.text[self.tree.nodes[index].value.range()];
        // By the letter, a template's `{{ name }}` is an object whose key is an object.
        if written.starts_with("{{") && written.ends_with("}}") {
            let json = self.tree.spell_string(written);
            self.anchors.flatten(index + 1, json);
            self.tree.rewind(index + 1);
            let node = &mut self.tree.nodes[index];
            *node = Node { kind: Kind::String, json, after: index as u32 + 1, ..*node };
        }
        self.finish(index, anchor, ExpandedSize { height: size.height + 1, ..size });
    }

    fn awaits_key(&self) -> bool {
        self.tree.parent().kind == Kind::Object
            && self.frames.last().is_some_and(|frame| frame.key.is_none())
    }

    /// Passes what introduces the next node, whose own text starts at `content`.
    fn entry(&mut self, content: usize) -> Result<Node, Stop> {
        let (parent, depth) = (self.tree.parent(), self.tree.depth());
        let (frame, cursor) = (&mut self.frames[depth], &mut self.cursor);
        if depth <= 1 && parent.kind == Kind::Array && frame.entries == self.max_rows {
            return Err(Stop::Enough);
        }
        frame.entries += 1;
        if parent.form == Form::Flow && frame.key.is_none() {
            cursor.pass(',', usize::MAX);
        }
        let (mut entry, mut key) = (cursor.ahead() as u32, Span::default());
        if let Some(member) = frame.key {
            (entry, key) = member;
            cursor.pass(':', content);
        } else if let Some(marker) = self.marker.take() {
            entry = marker as u32;
        } else if parent.kind == Kind::Object {
            cursor.pass('?', content);
        } else if depth > 0 && parent.form == Form::Block {
            cursor.pass('-', usize::MAX);
        } else {
            cursor.at = cursor.ahead();
        }
        let value = (cursor.ahead()..cursor.ahead()).into();
        let has_bare_key = frame.key.is_some() && frame.is_key_bare;
        let head = entry.max(cursor.at as u32);
        Ok(Node { entry, head, key, has_bare_key, value, ..Node::default() })
    }

    fn properties(&mut self, anchor: usize, tag: Option<&Tag>) -> Option<Properties> {
        let count = usize::from(anchor != 0) + usize::from(tag.is_some());
        let mut written: Vec<_> = (0..count).map(|_| self.cursor.property()).collect();
        // The value shows the type that a core tag gives it, except in `!!float 1`.
        let is_implied = tag.and_then(Tag::core_suffix).is_some_and(|name| name != "float");
        written.retain(|it| it.starts_with('&') || !is_implied);
        written.sort_unstable();
        (count > 0).then(|| Properties { telling: written.join(" "), end: self.cursor.at })
    }

    fn add(&mut self, node: Node, properties: Option<Properties>) -> Result<usize, Stop> {
        let index = self.tree.add(node)?;
        self.tree.properties.extend(properties.map(|properties| (index, properties)));
        Ok(index)
    }

    fn finish(&mut self, index: usize, anchor: usize, size: ExpandedSize) {
        let is_key = self.awaits_key();
        self.anchors.define(anchor, index, size);
        let frame = &mut self.frames[self.tree.depth()];
        frame.size.bytes += size.bytes + VALUE_BYTES;
        frame.size.height = frame.size.height.max(size.height);
        frame.key = None;
        if is_key {
            self.become_key(index);
        }
    }

    /// JSON's keys are strings, so any other goes by its text.
    fn become_key(&mut self, index: usize) {
        let value = self.tree.value(index).resolved();
        let is_quoted = value.json().starts_with('"');
        let name = if is_quoted { value.text() } else { value.written().into() }.into_owned();
        let (spelled, entry) = (value.node().json, self.tree.nodes[index].entry);
        let is_bare = value.node().is_bare;
        let json = if is_quoted { spelled } else { self.tree.spell_string(&name) };
        self.anchors.flatten(index, json);
        self.tree.rewind(index);

        let frame = &mut self.frames[self.tree.depth()];
        (frame.key, frame.is_key_bare) = (Some((entry, json)), is_bare);
        if let Some(name) = frame.keys.replace(name).filter(|name| name != "<<") {
            self.tree.doubt(entry as usize, format_args!("the key {name:?} is repeated"));
        }
    }
}
