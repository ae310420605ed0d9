//! How a tree is held, and how a parser builds one.

use std::fmt::Display;
use std::ops::Range;

use foldhash::HashMap;

use super::{Fault, FaultKind, MAX_DEPTH, MAX_FAULTS, MAX_VALUES, Syntax, Value};
use crate::reading::LineCounter;

pub(crate) struct Tree<'a> {
    pub text: &'a str,
    pub syntax: Syntax,
    /// In the order of the text. The first is the list of documents.
    pub nodes: Vec<Node>,
    pub properties: HashMap<usize, Properties>,
    /// The node that each alias stands for. One that is not here has its value in its own `json`.
    pub aliases: HashMap<usize, usize>,
    pub faults: Vec<Fault>,
    pub truncated: bool,
    /// JSON for what the text spells in another way. Its offsets go on from the text's end.
    spelled: String,
    /// The collections that are not closed yet, outermost first.
    open: Vec<usize>,
    lines: LineCounter<'a>,
}

/// Offsets are narrow because a large file has millions of these.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub kind: Kind,
    pub form: Form,
    /// It has no quotes, and YAML 1.1 reads it otherwise than 1.2 does, as it does `NO` and `22:22`.
    pub is_bare: bool,
    /// Its key has no quotes, and is not text to every reader, as `on` and `200` are not.
    pub has_bare_key: bool,
    /// Where its key, dash or document marker starts.
    pub entry: u32,
    /// Just after its colon, dash or document marker.
    pub head: u32,
    /// With its tag and anchor.
    pub value: Span,
    /// A JSON string. Empty outside an object.
    pub key: Span,
    /// A scalar as JSON.
    pub json: Span,
    /// The index after its last descendant's.
    pub after: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Null, true or false.
    #[default]
    Literal,
    Number,
    String,
    Array,
    Object,
    Alias,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// As all of JSON is.
    #[default]
    Flow,
    /// Laid out by indentation.
    Block,
    /// An object of one member and no braces, as in `[a: 1]`.
    Pair,
    /// A TOML table or list of tables that is only named in other keys and headers.
    Implied,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// A YAML value's tag and anchor.
pub(crate) struct Properties {
    /// Those that say more than the value does, as written.
    pub telling: String,
    pub end: usize,
}

/// Why a parser goes no further.
pub(crate) enum Stop {
    /// There are more rows than were asked for.
    Enough,
    Syntax(String),
    Unsupported(String),
    Limit(String),
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

impl Stop {
    pub fn too_deep() -> Self {
        Self::Limit(format!("values nest more than {MAX_DEPTH} deep"))
    }
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Kind {
    pub fn is_collection(self) -> bool {
        matches!(self, Self::Array | Self::Object)
    }
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str, syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            nodes: vec![Node { kind: Kind::Array, form: Form::Block, ..Node::default() }],
            properties: HashMap::default(),
            aliases: HashMap::default(),
            faults: Vec::new(),
            truncated: false,
            spelled: String::new(),
            open: vec![0],
            lines: LineCounter::new(text),
        }
    }

    pub fn root(&self) -> Value<'_> {
        self.value(0)
    }

    pub fn value(&self, index: usize) -> Value<'_> {
        Value { tree: self, index }
    }

    pub fn json(&self, span: Span) -> &str {
        let Range { start, end } = span.range();
        match start.checked_sub(self.text.len()) {
            Some(spelled) => &self.spelled[spelled..end - self.text.len()],
            None => &self.text[start..end],
        }
    }

    pub fn spell(&mut self, json: &str) -> Span {
        let start = self.text.len() + self.spelled.len();
        self.spelled.push_str(json);
        (start..start + json.len()).into()
    }

    pub fn spell_string(&mut self, text: &str) -> Span {
        self.spell(&serde_json::to_string(text).unwrap_or_default())
    }

    /// How many collections are open within the document.
    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// The innermost open collection, which is the list of documents between two of them.
    pub fn parent(&self) -> Node {
        self.nodes[self.open.last().copied().unwrap_or(0)]
    }

    /// Fails if a value that is `height` collections deep would not fit here.
    pub fn admit(&self, height: usize) -> Result<(), Stop> {
        if self.depth() + height > MAX_DEPTH {
            Err(Stop::too_deep())
        } else if self.nodes.len() > MAX_VALUES {
            Err(Stop::Limit(format!("reading stops at {} million values", MAX_VALUES / 1_000_000)))
        } else {
            Ok(())
        }
    }

    /// Gives the node's index. A collection stays open.
    pub fn add(&mut self, node: Node) -> Result<usize, Stop> {
        self.admit(node.kind.is_collection().into())?;
        let index = self.nodes.len();
        self.nodes.push(Node { after: index as u32 + 1, ..node });
        if node.kind.is_collection() {
            self.open.push(index);
        }
        Ok(index)
    }

    /// Gives the index of the collection that ends here.
    pub fn close(&mut self, end: usize) -> usize {
        let (index, after) = (self.open.pop().unwrap_or(0), self.nodes.len() as u32);
        let node = &mut self.nodes[index];
        (node.value.end, node.after) = (end as u32, after);
        index
    }

    /// Forgets a node and all that came after it.
    pub fn rewind(&mut self, index: usize) {
        for gone in index..self.nodes.len() {
            self.properties.remove(&gone);
            self.aliases.remove(&gone);
        }
        self.nodes.truncate(index);
        self.open.retain(|&open| open < index);
    }

    /// Ends a document that was not read to its end, keeping its finished values.
    pub fn abandon(&mut self, end: usize) {
        match self.open[..] {
            // Closing a lone bracket would make up a value that the file does not have.
            [_, document] if document + 1 == self.nodes.len() => self.rewind(document),
            _ => (0..self.depth()).for_each(|_| _ = self.close(end)),
        }
    }

    pub fn report(&mut self, stop: Stop, at: usize) {
        match stop {
            Stop::Enough => self.truncated = true,
            Stop::Syntax(what) => self.fault(FaultKind::Syntax, at, what),
            Stop::Unsupported(what) => self.fault(FaultKind::Unsupported, at, what),
            Stop::Limit(what) => self.fault(FaultKind::TooLarge, at, what),
        }
    }

    /// Reports a mistake that reading can go past.
    pub fn doubt(&mut self, at: usize, what: impl Display) {
        if !self.is_hopeless() {
            self.fault(FaultKind::Doubt, at, what);
        }
    }

    pub fn is_hopeless(&self) -> bool {
        self.faults.len() >= MAX_FAULTS
    }

    fn fault(&mut self, kind: FaultKind, at: usize, what: impl Display) {
        let message = format!("Line {}: {what}.", self.lines.at(at));
        self.faults.push(Fault { kind, message });
    }
}
