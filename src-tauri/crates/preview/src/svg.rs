//! Drawings. The window shows them as images, in which nothing runs and nothing is fetched. It draws them on its own
//! thread, so what would take it long is refused here.

use std::collections::HashMap;
use std::ops::Range;

use belay_protocol::preview::{PreviewContent, PreviewOptions, ProblemCode};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::excerpt::Excerpt;
use crate::formats::{MIB, Read, Spec, TEXT};
use crate::html::{MAX_DEPTH, MAX_ELEMENTS};
use crate::reading::{Report, line_at};
use crate::{image, xml};

/// What browsers give a drawing that names no size.
const DEFAULT_SIZE: [f64; 2] = [300.0, 150.0];

pub(crate) const SPEC: Spec = Spec {
    label: Some("Image"),
    extensions: &["svg"],
    read: Read::Bytes(read),
    max_bytes: 8 * MIB,
    ..TEXT
};

enum Refusal {
    Syntax(String),
    Limit(String),
}

#[derive(Default)]
struct Drawing {
    size: Option<[f64; 2]>,
    /// For each element in order, the id of what it repeats, if it is a `<use>`.
    elements: Vec<Option<String>>,
    /// The element that has each id, with those inside it.
    named: HashMap<String, Range<usize>>,
}

pub(crate) fn read(
    file: &Excerpt,
    options: &PreviewOptions,
    report: &mut Report,
) -> PreviewContent {
    let text = encoding_rs::UTF_8.decode(&file.bytes).0;
    let mut reader = Reader::from_str(&text);
    let mut drawing = Drawing::default();
    let outcome = drawing.read(&mut reader).and_then(|()| drawing.admit(&text));
    let drawn = options.for_window && outcome.is_ok() && !file.cut_end;
    match outcome {
        _ if file.cut_end => report.problem(
            ProblemCode::Limit,
            "The drawing is larger than 8 MiB, the most that Belay draws.",
        ),
        Err(Refusal::Syntax(what)) => {
            report.syntax(line_at(&text, reader.buffer_position() as usize), what);
        }
        Err(Refusal::Limit(message)) => report.problem(ProblemCode::Limit, message),
        Ok(()) => {}
    }
    let size = drawing.size.unwrap_or(DEFAULT_SIZE).map(|side| (side.round() as u32).max(1));
    image::preview(file, "image/svg+xml", size, drawn)
}

impl Drawing {
    fn read(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), Refusal> {
        reader.config_mut().expand_empty_elements = true;
        let mut open = Vec::new();
        loop {
            match reader.read_event().map_err(|error| Refusal::Syntax(error.to_string()))? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    let message = format!("The drawing nests more than {MAX_DEPTH} deep.");
                    return Err(Refusal::Limit(message));
                }
                Event::Start(_) if self.elements.len() == MAX_ELEMENTS => return Err(too_many()),
                Event::Start(tag) => {
                    if self.size.is_none() {
                        self.size = Some(size_of_root(&tag)?);
                    }
                    open.push((attribute(&tag, "id"), self.elements.len()));
                    let used = (name(&tag) == "use").then(|| attribute(&tag, "href")).flatten();
                    self.elements.push(used.map(|href| href.trim_start_matches('#').into()));
                }
                Event::End(_) => {
                    if let Some((Some(id), first)) = open.pop() {
                        self.named.entry(id).or_insert(first..self.elements.len());
                    }
                }
                Event::DocType(inside) if xml::nests_entities(&inside) => {
                    let message = "The drawing has entities that hold markup or other entities, \
                                   which Belay does not expand.";
                    return Err(Refusal::Limit(message.into()));
                }
                Event::Eof if open.is_empty() && self.size.is_some() => return Ok(()),
                Event::Eof => return Err(Refusal::Syntax("the file stops before </svg>".into())),
                _ => {}
            }
        }
    }

    fn admit(&self, text: &str) -> Result<(), Refusal> {
        let mut room = MAX_ELEMENTS;
        let mut waiting = Vec::from_iter(Some(0..self.elements.len()));
        while let Some(elements) = waiting.pop() {
            room = room.checked_sub(elements.len()).ok_or_else(too_many)?;
            let used = self.elements[elements].iter().flatten();
            waiting.extend(used.filter_map(|id| self.named.get(id).cloned()));
        }
        image::refusal_of_embedded(text).map(Refusal::Limit).map_or(Ok(()), Err)
    }
}

fn too_many() -> Refusal {
    Refusal::Limit(
        "The drawing has more than 100,000 elements, counting each <use> in full.".into(),
    )
}

fn name<'a>(tag: &'a BytesStart) -> &'a str {
    tag.local_name().into_inner()
}

/// In any namespace.
fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = tag.attributes();
    let mut readable = attributes.with_checks(false).map_while(Result::ok);
    readable.find(|it| it.key.local_name().into_inner() == name).map(|it| it.value.trim().into())
}

fn size_of_root(tag: &BytesStart) -> Result<[f64; 2], Refusal> {
    if name(tag) != "svg" {
        return Err(Refusal::Syntax("the first element is not <svg>".into()));
    }
    if !tag.contains("xmlns") {
        let what = "<svg> lacks xmlns=\"http://www.w3.org/2000/svg\", without which no browser draws the file";
        return Err(Refusal::Syntax(what.into()));
    }
    let view = attribute(tag, "viewBox").and_then(|view| {
        let numbers = view.split([' ', ',', '\t', '\n', '\r']).filter(|it| !it.is_empty());
        numbers.skip(2).map(pixels).collect::<Option<Vec<_>>>()?.try_into().ok()
    });
    let [across, down] = view.unwrap_or(DEFAULT_SIZE);
    Ok(match ["width", "height"].map(|side| pixels(&attribute(tag, side)?)) {
        [Some(width), Some(height)] => [width, height],
        [Some(width), None] => [width, width * down / across],
        [None, Some(height)] => [height * across / down, height],
        [None, None] => [across, down],
    })
}

fn pixels(length: &str) -> Option<f64> {
    let number = length.trim_end_matches(char::is_alphabetic);
    let unit = match &length[number.len()..] {
        "" | "px" => 1.0,
        "pt" => 96.0 / 72.0,
        "pc" | "em" => 16.0,
        "mm" => 96.0 / 25.4,
        "cm" => 96.0 / 2.54,
        "in" => 96.0,
        _ => return None,
    };
    number.parse::<f64>().ok().map(|number| number * unit).filter(|pixels| *pixels > 0.0)
}
