//! Digests of a PDF's objects, with all that they refer to. Two pages with one digest need not be drawn to be compared.

use foldhash::HashMap;
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{Dict, MaybeRef, Object, ObjectIdentifier};
use hayro::hayro_syntax::page::Page;

use crate::align::digest;
use crate::compare::Extras;

const MAX_DEPTH: usize = 64;
/// These lead back up, or to other pages, and draw nothing.
const LINKS: [&str; 10] =
    ["Parent", "P", "Dest", "D", "Prev", "StructParent", "StructParents", "B", "Length", "Pg"];
/// What the catalogue holds besides pages.
const EXTRAS: [(&str, &str); 6] = [
    ("Outlines", "bookmarks"),
    ("Names", "attachments, scripts or link targets"),
    ("OpenAction", "attachments, scripts or link targets"),
    ("AcroForm", "form fields"),
    ("Metadata", "document properties"),
    ("OCProperties", "layers"),
];

pub struct Fingerprints<'a> {
    pdf: &'a Pdf,
    known: HashMap<ObjectIdentifier, u64>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(pdf: &'a Pdf) -> Self {
        Self { pdf, known: HashMap::default() }
    }

    pub fn page(&mut self, page: &Page<'a>) -> u64 {
        let it = page.resources();
        // A page can inherit these.
        let resources = [
            &it.ext_g_states,
            &it.fonts,
            &it.properties,
            &it.color_spaces,
            &it.x_objects,
            &it.patterns,
            &it.shadings,
        ];
        let frame = format!("{:?}", (page.media_box(), page.crop_box(), page.rotation()));
        digest((self.dictionary(page.raw(), 0), resources.map(|it| self.dictionary(it, 0)), frame))
    }

    pub fn extras(&mut self) -> Extras {
        let (pdf, mut extras) = (self.pdf, Extras::new());
        let mut add = |name, part: u64| {
            _ = extras.entry(name).and_modify(|sum| *sum = digest((*sum, part))).or_insert(part)
        };
        add("document properties", digest(format!("{:?}", pdf.metadata())));
        let catalogue = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
        for (key, name) in EXTRAS {
            catalogue.get_raw(key).into_iter().for_each(|it| add(name, self.object(it, 0)));
        }
        for annotations in pdf.pages().iter().filter_map(|page| page.raw().get_raw("Annots")) {
            add("links or annotations", self.object(annotations, 0));
        }
        extras
    }

    fn dictionary(&mut self, dictionary: &Dict<'a>, depth: usize) -> u64 {
        let is_link = |key: &[u8]| LINKS.iter().any(|link| link.as_bytes() == key);
        let entries = dictionary.entries().filter(|(key, value)| {
            // `D` is also a pattern of dashes.
            !is_link(key)
                || **key == *b"D"
                    && !dictionary.contains_key("S")
                    && matches!(value, MaybeRef::NotRef(_))
        });
        entries
            .map(|(key, value)| digest((&*key, self.object(value, depth + 1))))
            .fold(0, u64::wrapping_add)
    }

    fn object(&mut self, object: MaybeRef<Object<'a>>, depth: usize) -> u64 {
        match object {
            _ if depth > MAX_DEPTH => 0,
            MaybeRef::Ref(reference) => {
                let id = reference.into();
                if let Some(&known) = self.known.get(&id) {
                    return known;
                }
                // Ends a circle of references.
                self.known.insert(id, 0);
                let found = match self.pdf.xref().get::<Object>(id) {
                    Some(Object::Dict(it))
                        if it.contains_key("Contents")
                            && it.contains_key("Parent")
                            && !it.contains_key("Subtype") =>
                    {
                        0
                    }
                    found => found.map_or(0, |it| self.object(MaybeRef::NotRef(it), depth + 1)),
                };
                self.known.insert(id, found);
                found
            }
            MaybeRef::NotRef(Object::Dict(it)) => self.dictionary(&it, depth),
            MaybeRef::NotRef(Object::Array(it)) => {
                it.raw_iter().fold(1, |sum, it| digest((sum, self.object(it, depth + 1))))
            }
            MaybeRef::NotRef(Object::Stream(it)) => {
                digest((self.dictionary(it.dict(), depth), it.raw_data()))
            }
            MaybeRef::NotRef(scalar) => digest(scalar.to_string()),
        }
    }
}
