//! What is inside a paragraph: text with its emphasis, links, images and references to notes.

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use roxmltree::Node;

use super::body::Writer;
use super::{Part, attribute, child, name, setting};
use crate::align::digest;
use crate::markdown::EMBEDDED;

pub type Events = Vec<Event<'static>>;

#[derive(Default)]
pub struct Inline<'n, 'i> {
    pub events: Events,
    /// The text boxes that are anchored in it.
    pub boxes: Vec<Node<'n, 'i>>,
}

/// Word cuts text into runs wherever it was edited, so those that look alike are joined.
#[derive(Default)]
struct Runs<'n, 'i> {
    inline: Inline<'n, 'i>,
    open: Vec<Tag<'static>>,
}

impl Runs<'_, '_> {
    fn push(&mut self, look: &[Tag<'static>], event: Event<'static>) {
        self.restyle(look);
        match (self.inline.events.last_mut(), event) {
            (Some(Event::Text(last)), Event::Text(more)) => {
                *last = (std::mem::replace(last, "".into()).into_string() + &more).into();
            }
            (_, event) => self.inline.events.push(event),
        }
    }

    fn restyle(&mut self, look: &[Tag<'static>]) {
        let kept = self.open.iter().zip(look).take_while(|(open, wanted)| open == wanted).count();
        self.inline
            .events
            .extend(self.open.drain(kept..).rev().map(|tag| Event::End(tag.to_end())));
        self.inline.events.extend(look[kept..].iter().cloned().map(Event::Start));
        self.open.extend_from_slice(&look[kept..]);
    }
}

impl Writer<'_> {
    /// No events, if it holds only blanks.
    pub fn inline<'n, 'i>(
        &mut self,
        part: &Part,
        paragraph: Node<'n, 'i>,
        depth: usize,
    ) -> Inline<'n, 'i> {
        let mut runs = Runs::default();
        self.walk(part, paragraph, &[], &mut runs, depth + 1);
        runs.restyle(&[]);
        let is_visible = |event: &Event| match event {
            Event::Text(text) => !text.trim().is_empty(),
            event => matches!(event, Event::Start(Tag::Image { .. }) | Event::FootnoteReference(_)),
        };
        if !runs.inline.events.iter().any(is_visible) {
            runs.inline.events.clear();
        }
        runs.inline
    }

    fn walk<'n, 'i>(
        &mut self,
        part: &Part,
        parent: Node<'n, 'i>,
        look: &[Tag<'static>],
        runs: &mut Runs<'n, 'i>,
        depth: usize,
    ) {
        let mut description = "";
        for node in self.children(parent, depth) {
            let target =
                |key| part.targets.get(attribute(node, key)?).map(|target| &target.name[..]);
            let text = |text: &str| Event::Text(text.to_owned().into());
            let mut inner = look.to_vec();
            match name(node) {
                "t" => node.text().into_iter().for_each(|words| runs.push(look, text(words))),
                "tab" | "ptab" => runs.push(look, text("\t")),
                "noBreakHyphen" => runs.push(look, text("-")),
                "br" | "cr" if attribute(node, "type").is_none_or(|it| it == "textWrapping") => {
                    runs.push(look, Event::HardBreak)
                }
                "sym" => {
                    let code =
                        attribute(node, "char").and_then(|it| u32::from_str_radix(it, 16).ok());
                    runs.push(
                        look,
                        text(&code.and_then(char::from_u32).unwrap_or('?').to_string()),
                    );
                }
                kind @ ("footnoteReference" | "endnoteReference") => {
                    let label = format!(
                        "{}{}",
                        kind.trim_end_matches("Reference"),
                        attribute(node, "id").unwrap_or_default()
                    );
                    runs.push(&[], Event::FootnoteReference(label.into()));
                }
                "instrText" => self.note_extra("field codes", node.text()),
                "docPr" => description = attribute(node, "descr").unwrap_or_default(),
                "blip" | "imagedata" => {
                    let dest_url = target("embed")
                        .or(target("id"))
                        .map_or(String::new(), |it| self.image(it))
                        .into();
                    runs.push(
                        &[],
                        Event::Start(Tag::Image {
                            link_type: LinkType::Inline,
                            dest_url,
                            title: "".into(),
                            id: "".into(),
                        }),
                    );
                    runs.inline.events.push(Event::End(TagEnd::Image));
                }
                "chart" => runs.push(&[Tag::Emphasis], text("[Chart]")),
                "relIds" => runs.push(&[Tag::Emphasis], text("[Diagram]")),
                "txbxContent" => runs.inline.boxes.push(node),
                kind => {
                    match kind {
                        "r" => {
                            if is_on(node, "vanish") {
                                self.note_extra(
                                    "hidden text",
                                    child(node, "t").and_then(|it| it.text()),
                                );
                            }
                            inner.extend(emphasis(node));
                        }
                        "fldSimple" => self.note_extra("field codes", attribute(node, "instr")),
                        "hyperlink" => inner.extend(target("id").map(|address| Tag::Link {
                            link_type: LinkType::Inline,
                            dest_url: address.to_owned().into(),
                            title: "".into(),
                            id: "".into(),
                        })),
                        // In an equation.
                        "sup" => inner.push(Tag::Superscript),
                        "sub" => inner.push(Tag::Subscript),
                        "den" => runs.push(look, text("/")),
                        "rad" => runs.push(look, text("√")),
                        _ => {}
                    }
                    self.walk(part, node, &inner, runs, depth + 1);
                }
            }
        }
        if !description.is_empty() && runs.inline.events.last() == Some(&Event::End(TagEnd::Image))
        {
            let before_end = runs.inline.events.len() - 1;
            runs.inline.events.insert(before_end, Event::Text(description.to_owned().into()));
        }
    }

    fn note_extra(&mut self, kind: &'static str, text: Option<&str>) {
        let sum = self.content.extras.entry(kind).or_default();
        *sum = sum.wrapping_add(digest(text));
    }

    /// Its address in the prose, which is the same for the same bytes.
    fn image(&mut self, part: &str) -> String {
        let address = self.addresses.entry(part.into()).or_insert_with(|| {
            let bytes = self.package.read(part).unwrap_or_default();
            let address = format!("{EMBEDDED}{:016x}", digest(&bytes));
            self.content.images.insert(address.clone(), bytes);
            address
        });
        address.clone()
    }
}

fn is_on(run: Node, property: &str) -> bool {
    let found = child(run, "rPr").and_then(|it| child(it, property));
    found.is_some_and(|it| !matches!(attribute(it, "val"), Some("0" | "false" | "off")))
}

fn emphasis(run: Node) -> impl Iterator<Item = Tag<'static>> {
    let is_on = |property| is_on(run, property);
    let (style, raised) = (setting(run, &["rPr", "rStyle"]), setting(run, &["rPr", "vertAlign"]));
    let tags = [
        (is_on("b") || style == Some("Strong"), Tag::Strong),
        (is_on("i") || style == Some("Emphasis"), Tag::Emphasis),
        (is_on("strike") || is_on("dstrike"), Tag::Strikethrough),
        (raised == Some("superscript"), Tag::Superscript),
        (raised == Some("subscript"), Tag::Subscript),
    ];
    tags.into_iter().filter_map(|(is_on, tag)| is_on.then_some(tag))
}
