//! XML as a tree. An element is an object of its `@attributes`, its `#text` and its children, or just its text.
//!
//! Text with elements inside it, as in a paragraph, is one value with its markup. No entity of the file's own is expanded.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::compare::ComparisonSpec;
use crate::formats::{Format, Read, Spec, TEXT};
use crate::tree::{self, Extent, Kind, Node, Span, Stop, Syntax, Tree};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Tree"),
    extensions: &[
        "xml", "xsd", "xsl", "xslt", "wsdl", "rss", "atom", "kml", "gpx", "xlf", "xliff", "csproj",
        "fsproj", "vbproj", "vcxproj", "nuspec", "resx", "xaml",
    ],
    read: Read::Text(|input, report| tree::preview(Syntax::Xml, input, report)),
    comparison: Some(ComparisonSpec {
        family: Format::Xml,
        noun: "XML",
        ignores: "layout, comments, the declarations or the order of attributes",
        ..tree::COMPARISON
    }),
    ..TEXT
};

pub(crate) const TEXT_KEY: &str = "#text";

/// An element whose end tag is yet to come.
struct Open {
    node: Node,
    index: usize,
    /// The index of the node after its attributes.
    content: usize,
    text: String,
    has_elements: bool,
}

/// Editors name their namespaces by entities, but those hold no markup and no other entity.
pub(crate) fn nests_entities(doctype: &str) -> bool {
    doctype.contains("<!ENTITY")
        && doctype
            .split(['"', '\''])
            .skip(1)
            .step_by(2)
            .any(|value| value.contains('<') || value.replace("&#", "").contains('&'))
}

pub(crate) fn parse(tree: &mut Tree, extent: Extent) {
    let mut reader = Reader::from_str(tree.text);
    // The reader counts from after a byte order mark, and a second one may have outlived decoding.
    let skipped = tree.text.len() - tree.text.strip_prefix('\u{feff}').unwrap_or(tree.text).len();
    if let Err(stop) = document(tree, &mut reader, skipped) {
        let at = (skipped + reader.buffer_position() as usize).min(tree.text.trim_end().len());
        tree.abandon(at);
        if !(extent.cut && matches!(stop, Stop::Syntax(_))) {
            tree.report(stop, at);
        }
    }
}

fn document(tree: &mut Tree, reader: &mut Reader<&[u8]>, skipped: usize) -> Result<(), Stop> {
    let mut open: Vec<Open> = Vec::new();
    loop {
        let start = skipped + reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| Stop::Syntax(error.to_string()))?;
        let span = start..skipped + reader.buffer_position() as usize;
        let text = match event {
            Event::Start(ref tag) | Event::Empty(ref tag) => {
                match open.last_mut() {
                    Some(parent) => parent.has_elements = true,
                    None => {
                        let value = span.clone().into();
                        tree.add(Node {
                            kind: Kind::Object,
                            entry: start as u32,
                            value,
                            ..Node::default()
                        })?;
                    }
                }
                open.push(begin(tree, tag, span.clone())?);
                if matches!(event, Event::Empty(_)) {
                    end(tree, &mut open, span.end..span.end)?;
                }
                continue;
            }
            Event::End(_) => {
                end(tree, &mut open, span)?;
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(_) => resolved(&tree.text[span]).into(),
            Event::DocType(inside) if nests_entities(&inside) => {
                let what = "the file has entities that hold markup or other entities, which Belay does not expand";
                return Err(Stop::Limit(what.into()));
            }
            Event::Eof => {
                let Some(last) = open.last() else { return Ok(()) };
                let name = tree.value(last.index).key();
                return Err(Stop::Syntax(format!("the file stops before </{name}>")));
            }
            _ => continue,
        };
        match open.last_mut() {
            Some(element) => element.text += &text,
            None if is_blank(&text) => {}
            None => return Err(Stop::Syntax("there is text outside any element".into())),
        }
    }
}

fn begin(tree: &mut Tree, tag: &BytesStart, span: Range<usize>) -> Result<Open, Stop> {
    let (entry, head) = (span.start as u32, span.end as u32);
    let key = tree.spell_string(tag.name().into_inner());
    let node = Node { kind: Kind::Object, entry, head, value: span.into(), key, ..Node::default() };
    let index = tree.add(node)?;
    let offset = |part: &str| part.as_ptr() as usize - tree.text.as_ptr() as usize;
    let mut attributes = Vec::new();
    // The library's check for a repeated attribute costs the square of their number.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| Stop::Syntax(error.to_string()))?;
        let (name, value) = (attribute.key.into_inner(), &*attribute.value);
        let quoted = offset(value) - 1..offset(value) + value.len() + 1;
        attributes.push((format!("@{name}"), offset(name), quoted, resolved(value)));
    }
    for (key, entry, quoted, text) in attributes {
        let (key, json) = (tree.spell_string(&key), tree.spell_string(&text));
        let (entry, head) = (entry as u32, quoted.start as u32);
        tree.add(Node {
            kind: Kind::String,
            entry,
            head,
            value: quoted.into(),
            key,
            json,
            ..Node::default()
        })?;
    }
    Ok(Open { node, index, content: tree.nodes.len(), text: String::new(), has_elements: false })
}

fn end(tree: &mut Tree, open: &mut Vec<Open>, end_tag: Range<usize>) -> Result<(), Stop> {
    let Open { node, index, content, mut text, has_elements } =
        open.pop().ok_or_else(|| Stop::Syntax("an end tag has no start".into()))?;
    let inside = node.head as usize..end_tag.start;
    if is_blank(&text) {
        text.clear();
    } else if has_elements {
        text = tree.text[inside.clone()].replace("\r\n", "\n");
        tree.rewind(content);
    }
    let is_text_alone = tree.nodes.len() == index + 1;
    let json =
        if is_text_alone || !text.is_empty() { tree.spell_string(&text) } else { Span::default() };
    if is_text_alone {
        tree.rewind(index);
        let value = (node.entry as usize..end_tag.end).into();
        tree.add(Node { kind: Kind::String, value, json, ..node })?;
    } else {
        if !text.is_empty() {
            let (key, entry) = (tree.spell_string(TEXT_KEY), node.head);
            tree.add(Node {
                kind: Kind::String,
                entry,
                head: entry,
                value: inside.into(),
                key,
                json,
                ..Node::default()
            })?;
        }
        tree.close(end_tag.end);
    }
    if open.is_empty() {
        tree.close(end_tag.end);
    }
    Ok(())
}

/// With an entity that XML does not define, it stays as written.
fn resolved(written: &str) -> String {
    unescape(written).map_or_else(|_| written.into(), Into::into)
}

fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}
