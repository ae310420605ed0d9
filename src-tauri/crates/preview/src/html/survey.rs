//! Finds where HTML passes the limits, by parsing it as a browser would without keeping the tree.
//!
//! Counting tags would not do: the parser closes some elements unasked, and repeats others in every paragraph.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, QualName, local_name, ns};

pub(crate) const MAX_DEPTH: usize = 256;
pub(crate) const MAX_ELEMENTS: usize = 100_000;

pub(crate) struct Survey<'a> {
    pub within_limits: &'a str,
    /// The limit that the rest passes, worded to follow "the page".
    pub excess: Option<String>,
    /// The `<html>` and `<body>` tags with their looks, which the sanitiser would drop.
    pub roots: String,
    /// The names of the page's own elements, such as `price-card`. Without scripts they are only boxes to style.
    pub custom: BTreeSet<String>,
}

impl<'a> Survey<'a> {
    pub fn of(html: &'a str) -> Self {
        let counter = Counter::default();
        let mut parser = html5ever::parse_document(&counter, Default::default());
        let (mut end, mut excess) = (0, None);
        for piece in html.split_inclusive('>') {
            parser.process(piece.into());
            if counter.deepest.get() > MAX_DEPTH {
                excess = Some(format!("nests more than {MAX_DEPTH} deep"));
                break;
            } else if counter.elements.get() > MAX_ELEMENTS {
                excess = Some("has more than 100,000 elements".into());
                break;
            }
            end += piece.len();
        }
        Self {
            within_limits: &html[..end],
            excess,
            roots: counter.roots.take(),
            custom: counter.custom.take(),
        }
    }
}

#[derive(Default)]
struct Counter {
    document: Handle,
    elements: Cell<usize>,
    deepest: Cell<usize>,
    roots: RefCell<String>,
    custom: RefCell<BTreeSet<String>>,
}

type Handle = Rc<Node>;

struct Node {
    name: QualName,
    depth: Cell<usize>,
}

impl Default for Node {
    fn default() -> Self {
        Self { name: QualName::new(None, ns!(), local_name!("")), depth: Cell::new(0) }
    }
}

impl Counter {
    fn place(&self, child: NodeOrText<Handle>, depth: usize) {
        if let NodeOrText::AppendNode(child) = child {
            child.depth.set(depth);
            self.deepest.set(self.deepest.get().max(depth));
        }
    }

    fn note_root(&self, name: &QualName, attributes: &[Attribute]) {
        let looks: String = attributes
            .iter()
            .map(|it| (&*it.name.local, ammonia::clean_text(&it.value)))
            .filter(|(name, _)| {
                ["class", "style", "id", "dir", "lang", "bgcolor"].contains(name)
                    || name.starts_with("data-") && is_plain(name)
            })
            .map(|(name, value)| format!(" {name}=\"{value}\""))
            .collect();
        if !looks.is_empty() {
            *self.roots.borrow_mut() += &format!("<{}{looks}>", name.local);
        }
    }
}

fn is_plain(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// The names that HTML reserves mean something in SVG or MathML.
fn is_custom(name: &str) -> bool {
    let reserved = ["annotation-xml", "color-profile", "font-face", "missing-glyph"];
    name.contains('-') && is_plain(name) && !reserved.iter().any(|it| name.starts_with(it))
}

impl TreeSink for &Counter {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn create_element(
        &self,
        name: QualName,
        attributes: Vec<Attribute>,
        _: ElementFlags,
    ) -> Handle {
        self.elements.set(self.elements.get() + 1);
        if matches!(&*name.local, "html" | "body") {
            self.note_root(&name, &attributes);
        } else if name.ns == ns!(html) && is_custom(&name.local) {
            self.custom.borrow_mut().insert(name.local.to_string());
        }
        Rc::new(Node { name, depth: Cell::new(0) })
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.place(child, parent.depth.get() + 1);
    }

    fn append_based_on_parent_node(&self, table: &Handle, _: &Handle, child: NodeOrText<Handle>) {
        self.place(child, table.depth.get());
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.place(child, sibling.depth.get());
    }

    fn get_document(&self) -> Handle {
        self.document.clone()
    }

    fn elem_name<'a>(&'a self, element: &'a Handle) -> &'a QualName {
        &element.name
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        Handle::default()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        Handle::default()
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<Attribute>) {}
    fn remove_from_parent(&self, _: &Handle) {}
    fn reparent_children(&self, _: &Handle, _: &Handle) {}
}
