//! TOML 1.1 as a tree. A table that is written in several places is one object.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use crate::compare::ComparisonSpec;
use crate::formats::{MIB, Read, Spec, TEXT};
use crate::tree::{self, Extent, Form, Kind, Node, Span, Stop, Syntax, Tree};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Tree"),
    extensions: &["toml"],
    read: Read::Text(|input, report| tree::preview(Syntax::Toml, input, report)),
    comparison: Some(ComparisonSpec { noun: "TOML", ..tree::COMPARISON }),
    max_bytes: MAX_BYTES,
    is_read_whole: true,
    ..TEXT
};

/// The library's own tree takes some twenty times the text.
const MAX_BYTES: u64 = 16 * MIB;

pub(crate) fn parse(tree: &mut Tree, extent: Extent) {
    if extent.cut || tree.text.len() as u64 > MAX_BYTES {
        return tree.report(Stop::Limit("reading TOML stops at 16 MiB".into()), 0);
    }
    match Document::parse(tree.text) {
        Ok(document) => {
            let node = Node { kind: Kind::Object, form: Form::Block, ..Node::default() };
            if let Err(stop) = table(tree, node, document.as_table()) {
                tree.abandon(0);
                tree.report(stop, 0);
            }
        }
        Err(error) => {
            let what = error.message().lines().next().unwrap_or_default().trim_end_matches('.');
            tree.report(Stop::Syntax(what.into()), error.span().map_or(0, |span| span.start));
        }
    }
}

fn table(tree: &mut Tree, node: Node, table: &dyn TableLike) -> Result<(), Stop> {
    tree.add(node)?;
    for (name, child) in table.iter() {
        let at = table.key(name).and_then(|key| key.span()).map_or(0, |span| span.start as u32);
        let node = Node { key: tree.spell_string(name), entry: at, head: at, ..Node::default() };
        item(tree, node, child)?;
    }
    tree.close(node.value.end as usize);
    Ok(())
}

fn item(tree: &mut Tree, node: Node, item: &Item) -> Result<(), Stop> {
    match item {
        Item::None => Ok(()),
        Item::Value(inline) => value(tree, node, inline),
        Item::Table(it) if it.is_implicit() || it.is_dotted() => {
            table(tree, implied(node, Kind::Object), it)
        }
        Item::Table(it) => table(tree, section(tree, node, it.span()), it),
        Item::ArrayOfTables(tables) => {
            tree.add(implied(node, Kind::Array))?;
            for it in tables {
                table(tree, section(tree, Node::default(), it.span()), it)?;
            }
            tree.close(node.entry as usize);
            Ok(())
        }
    }
}

/// It is only named in the keys and headers of others.
fn implied(node: Node, kind: Kind) -> Node {
    Node { kind, form: Form::Implied, value: Span { start: node.entry, end: node.entry }, ..node }
}

/// Its span is its header's line.
fn section(tree: &Tree, node: Node, span: Option<Range<usize>>) -> Node {
    let start = span.map_or(0, |span| span.start);
    let header = start..start + crate::reading::first_line(&tree.text[start..]).0.len();
    let entry = start as u32;
    Node { kind: Kind::Object, form: Form::Block, entry, head: entry, value: header.into(), ..node }
}

fn value(tree: &mut Tree, node: Node, inline: &Value) -> Result<(), Stop> {
    let span = inline.span().unwrap_or_default();
    let written = &tree.text[span.clone()];
    let mut node = Node { value: span.clone().into(), ..node };
    if node.key.range().is_empty() {
        (node.entry, node.head) = (node.value.start, node.value.start);
    }
    (node.kind, node.json) = match inline {
        Value::InlineTable(it) if it.is_dotted() => {
            return table(tree, implied(node, Kind::Object), it);
        }
        Value::InlineTable(it) => return table(tree, Node { kind: Kind::Object, ..node }, it),
        Value::Array(items) => {
            tree.add(Node { kind: Kind::Array, ..node })?;
            items.iter().try_for_each(|it| value(tree, Node::default(), it))?;
            tree.close(span.end);
            return Ok(());
        }
        Value::String(text) => (Kind::String, tree.spell_string(text.value())),
        Value::Boolean(_) => (Kind::Literal, node.value),
        Value::Integer(number) => (Kind::Number, tree.spell(&number.value().to_string())),
        Value::Float(number) if number.value().is_finite() => {
            (Kind::Number, tree.spell(&written.trim_start_matches('+').replace('_', "")))
        }
        // Strict JSON can only carry these as strings, but they are not the strings that read the same.
        Value::Float(_) => (Kind::Number, tree.spell_string(written.trim_start_matches('+'))),
        Value::Datetime(moment) => (Kind::Number, tree.spell_string(&moment.value().to_string())),
    };
    tree.add(node).map(drop)
}
