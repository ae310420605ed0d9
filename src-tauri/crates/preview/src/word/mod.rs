//! Word files: their headings, paragraphs, lists, tables, images and notes.

mod body;
mod runs;
mod styles;

use belay_protocol::Result;
use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::documents::{DocumentChanges, Pictures};
use belay_protocol::preview::{DocumentPreview, PreviewContent, PreviewOptions, ProblemCode};
use belay_protocol::words::counted;
use foldhash::HashMap;
use roxmltree::Node;

use self::body::Writer;
use self::styles::Styles;
use crate::align::{NEW, OLD};
use crate::compare::{self, Comparison, ComparisonSpec, Extras, MAX_BYTES, Pair};
use crate::data::Data;
use crate::formats::{Format, MIB, Read, Spec, TEXT};
use crate::image;
use crate::markdown::{self, EMBEDDED, Prose};
use crate::package::{COMPOUND_MAGIC, Package, is_encrypted};
use crate::reading::{Report, Unreadable};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Word"),
    extensions: &["docx", "docm", "dotx"],
    read: Read::Container(read),
    comparison: Some(ComparisonSpec {
        family: Format::Word,
        noun: "a Word file",
        finds_damage: true,
        ignores: "formatting, page layout or how the file is packed",
        whole_file: Some(r#"{"block":null}"#),
        compare,
    }),
    is_binary: true,
    ..TEXT
};

/// Some ten thousand pages. Its tree takes ten times that in memory.
const MAX_XML_BYTES: usize = 32 * MIB as usize;
/// Of all the images that one answer holds.
const MAX_PICTURE_BYTES: usize = 32 * MIB as usize;
const TRACKED: &str = "has tracked changes, and is shown as if they were accepted";

#[derive(Default)]
struct Content {
    prose: Prose,
    /// By their addresses in the prose.
    images: HashMap<String, Vec<u8>>,
    has_tracked_changes: bool,
    extras: Extras,
}

/// One XML file of the package, with what its relationships lead to, by their ids.
struct Part {
    xml: String,
    targets: HashMap<String, Target>,
}

struct Target {
    /// The last word of its type, such as `footnotes`.
    kind: String,
    /// A part's name, or an address outside the file.
    name: String,
}

fn read(
    data: Data,
    options: &PreviewOptions,
    report: &mut Report,
) -> Result<PreviewContent, Unreadable> {
    let Content { prose, images, has_tracked_changes, .. } =
        Content::read(&data.whole(MAX_BYTES)?)?;
    if has_tracked_changes {
        report.problem(ProblemCode::Limit, format!("The document {TRACKED}."));
    }
    Ok(PreviewContent::Document(if options.for_window {
        let page = markdown::draw(prose, report);
        DocumentPreview {
            pictures: Some(pictures(&images, &page.html)),
            prose: Some(page),
            ..Default::default()
        }
    } else {
        let (mut text, limit) = (prose.plain(), crate::limit(options));
        let end = text.split_inclusive('\n').take(limit).map(str::len).sum();
        report.truncated = !text.split_off(end).is_empty();
        DocumentPreview { text, ..Default::default() }
    }))
}

/// Those that this HTML shows.
fn pictures(images: &HashMap<String, Vec<u8>>, html: &str) -> Pictures {
    let (mut pictures, mut room) = (Pictures::new(), MAX_PICTURE_BYTES);
    for (at, _) in html.match_indices(EMBEDDED) {
        let address = html[at..].split('"').next().unwrap_or_default();
        let bytes =
            images.get(address).filter(|it| it.len() <= room && !pictures.contains_key(address));
        if let Some(bytes) = bytes {
            room -= bytes.len();
            let drawn = image::embedded(bytes.clone(), true).0.and_then(|image| image.address);
            pictures.extend(drawn.map(|drawn| (address.into(), drawn)));
        }
    }
    pictures
}

impl Content {
    fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        if bytes.is_empty() {
            return Ok(Self::default());
        } else if is_encrypted(bytes) {
            return Err(Unreadable::password());
        } else if bytes.starts_with(COMPOUND_MAGIC) {
            return Err(Unreadable::limit(
                "The file is in Word's older .doc format. Save it as .docx.",
            ));
        } else if !bytes.starts_with(b"PK") {
            return Err(Unreadable::new("The file does not begin as a Word file does."));
        }
        let mut package = Package::open(bytes)?;
        let root = Part::read(&mut package, "")?;
        let main = root.named("officeDocument").next().unwrap_or("word/document.xml").to_owned();
        let main = Part::read(&mut package, &main)?;
        let mut parts_of = |kind| -> Result<Vec<Part>, Unreadable> {
            main.named(kind).map(|name| Part::read(&mut package, name)).collect()
        };
        let styles = Styles::read(parts_of("styles")?.first(), parts_of("numbering")?.first())?;
        let kinds = ["footnotes", "endnotes", "comments", "header", "footer"];
        let others = kinds.into_iter().map(|kind| Ok((kind, parts_of(kind)?)));
        let others = others.collect::<Result<Vec<_>, Unreadable>>()?;

        let extras = package.extras(&["images", "comments"]);
        let mut writer = Writer::new(package, &styles, Self { extras, ..Self::default() });
        writer.document(&main)?;
        for (kind, parts) in &others {
            writer.appendix(kind, parts)?;
        }
        Ok(writer.content)
    }
}

impl Part {
    /// The package itself has the empty name.
    fn read(package: &mut Package, name: &str) -> Result<Self, Unreadable> {
        let xml = package.text(name).unwrap_or_default();
        if xml.len() > MAX_XML_BYTES {
            return Err(Unreadable::limit(
                "The document has more than 32 MiB of XML, the most that Belay reads.",
            ));
        }
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let listed =
            package.text(&format!("{folder}_rels/{file}.rels")).unwrap_or("<none/>".into());
        let target = |it: Node| {
            let (kind, name) =
                (attribute(it, "Type")?.rsplit('/').next()?.into(), attribute(it, "Target")?);
            let name = match name.strip_prefix('/') {
                _ if attribute(it, "TargetMode") == Some("External") => name.into(),
                Some(absolute) => absolute.into(),
                None => name.strip_prefix("../").map_or(format!("{folder}{name}"), String::from),
            };
            Some((attribute(it, "Id")?.into(), Target { kind, name }))
        };
        let targets = parse(&listed)?.root_element().children().filter_map(target).collect();
        Ok(Self { xml, targets })
    }

    /// In the order of their names.
    fn named(&self, kind: &str) -> impl Iterator<Item = &str> {
        let of_kind = self.targets.values().filter(|target| target.kind == kind);
        of_kind
            .map(|target| &target.name[..])
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
    }
}

fn parse(xml: &str) -> Result<roxmltree::Document<'_>, Unreadable> {
    roxmltree::Document::parse(xml).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            Unreadable::limit("The file declares XML entities, which Belay does not expand.")
        }
        error => Unreadable::damaged(error),
    })
}

/// Names are taken in any namespace, since the strict and the transitional standard have different ones.
fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}

fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a, 'i>(node: Node<'a, 'i>, wanted: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|&it| name(it) == wanted)
}

/// The `val` of the element at this path.
fn setting<'a>(node: Node<'a, '_>, path: &[&str]) -> Option<&'a str> {
    attribute(path.iter().try_fold(node, |node, name| child(node, name))?, "val")
}

struct Changes<'a> {
    document: markdown::Document<'a>,
    pair: Pair<'a>,
    images: HashMap<String, Vec<u8>>,
    unshown: Vec<String>,
    problems: Vec<String>,
}

fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let both = pair.read(|_, bytes| Content::read(bytes))?;
    let unshown = compare::differing([&both[OLD].extras, &both[NEW].extras]);
    let tracked =
        ["old", "new"].iter().zip(&both).filter(|(_, content)| content.has_tracked_changes);
    let problems = tracked.map(|(age, _)| format!("The {age} version {TRACKED}.")).collect();
    let [old, new] = both;
    let images = old.images.into_iter().chain(new.images).collect();
    let document = markdown::Document::of_prose(pair, [old.prose, new.prose])?;
    Ok(Box::new(Changes { document, pair: *pair, images, unshown, problems }))
}

impl Comparison for Changes<'_> {
    fn differences(&self) -> Vec<Difference> {
        self.document.differences_by_block(&self.pair)
    }

    fn show(&self, page: PageRequest) -> PageChanges {
        let shown = self.document.page(page.unchanged);
        let html: String =
            shown.blocks.iter().map(|it| &it.html[..]).filter(|it| it.contains(EMBEDDED)).collect();
        PageChanges::Document(DocumentChanges { pictures: pictures(&self.images, &html), ..shown })
    }

    fn problems(&self) -> Vec<String> {
        self.problems.clone()
    }

    fn unshown(&self) -> Vec<String> {
        self.unshown.clone()
    }

    fn summary(&self) -> Option<String> {
        Some(self.differences().len())
            .filter(|&count| count > 0)
            .map(|count| counted(count, "passage"))
    }
}
