//! A node seen together with its tree.

use std::borrow::Cow;

use super::{Form, Kind, Node, Syntax, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Value<'t> {
    pub tree: &'t Tree<'t>,
    pub index: usize,
}

impl<'t> Value<'t> {
    pub fn node(self) -> &'t Node {
        &self.tree.nodes[self.index]
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn is_block(self) -> bool {
        self.node().form == Form::Block
    }

    pub fn entry(self) -> usize {
        self.node().entry as usize
    }

    pub fn head(self) -> usize {
        self.node().head as usize
    }

    pub fn start(self) -> usize {
        self.node().value.start as usize
    }

    pub fn end(self) -> usize {
        self.node().value.end as usize
    }

    pub fn written(self) -> &'t str {
        &self.tree.text[self.start()..self.end()]
    }

    /// How many values it is, with all those inside it.
    pub fn size(self) -> usize {
        self.node().after as usize - self.index
    }

    pub fn children(self) -> impl Iterator<Item = Value<'t>> + Clone {
        let after = self.node().after as usize;
        let at = move |index: usize| (index < after).then(|| self.tree.value(index));
        std::iter::successors(at(self.index + 1), move |child| at(child.node().after as usize))
    }

    /// As a JSON string, or empty outside an object.
    pub fn key_json(self) -> &'t str {
        self.tree.json(self.node().key)
    }

    pub fn key(self) -> Cow<'t, str> {
        unquoted(self.key_json())
    }

    /// Its key, without the sign of an XML attribute.
    pub fn name(self) -> Cow<'t, str> {
        if self.is_attribute() { self.key()[1..].to_owned().into() } else { self.key() }
    }

    pub fn is_attribute(self) -> bool {
        self.tree.syntax == Syntax::Xml && self.key_json().starts_with("\"@")
    }

    /// Whether its place among the members of its object counts, as an XML element's does.
    pub fn is_ordered(self) -> bool {
        self.tree.syntax == Syntax::Xml && !self.is_attribute()
    }

    pub fn member(self, key: &str) -> Option<Self> {
        self.children().filter(|member| member.key() == key).last()
    }

    /// A scalar as JSON.
    pub fn json(self) -> &'t str {
        self.tree.json(self.node().json)
    }

    /// A string's own text, or any other scalar's JSON.
    pub fn text(self) -> Cow<'t, str> {
        unquoted(self.json())
    }

    /// Its YAML tag and anchor.
    pub fn properties(self) -> &'t str {
        self.tree.properties.get(&self.index).map_or("", |properties| &properties.telling)
    }

    /// What an alias stands for. Any other value stands for itself.
    pub fn resolved(self) -> Self {
        self.tree.aliases.get(&self.index).map_or(self, |&index| self.tree.value(index))
    }
}

fn unquoted(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|json| json.strip_suffix('"')) {
        None => json.into(),
        Some(inner) if !inner.contains('\\') => inner.into(),
        // Half of a surrogate pair is no character, so it stays an escape.
        Some(inner) => serde_json::from_str::<String>(json).map_or(inner.into(), Cow::Owned),
    }
}
