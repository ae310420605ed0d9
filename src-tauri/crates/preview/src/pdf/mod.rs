//! PDF files: their text, and their pages as images.

mod changes;
mod fingerprint;
mod words;

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_protocol::pdfs::{DrawnPage, PlacedWord, WantedPage};
use belay_protocol::preview::{
    DocumentPreview, ImagePreview, PreviewContent, PreviewOptions, ProblemCode,
};
use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro::vello_cpu::Pixmap;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache};

use crate::compare::ComparisonSpec;
use crate::data::Data;
use crate::formats::{Format, MIB, Read, Spec, TEXT};
use crate::reading::{Report, Unreadable};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Pages"),
    extensions: &["pdf"],
    read: Read::Container(read),
    comparison: Some(ComparisonSpec {
        family: Format::Pdf,
        noun: "a PDF",
        finds_damage: false,
        ignores: "how the file is packed",
        whole_file: Some(r#"{"page":null}"#),
        compare: changes::compare,
    }),
    is_binary: true,
    ..TEXT
};

const MAX_BYTES: u64 = 256 * MIB;
const MAX_PAGES: usize = 20_000;
/// Of a page that is drawn, in pixels.
const MAX_SIDE: f32 = 4096.0;
/// Readers look this far into a file for its start, and this far back for its end.
const SLACK: usize = 1024;
const CUT_SHORT: &str = "stops before its end, so it may be only partly written";

fn read(
    data: Data,
    options: &PreviewOptions,
    report: &mut Report,
) -> Result<PreviewContent, Unreadable> {
    let pdf = open(data.whole(MAX_BYTES)?.into_owned())?;
    if let Some(wanted) = options.page {
        return draw(&pdf, wanted).map(PreviewContent::Page);
    }
    if is_cut_short(&pdf) {
        report.problem(ProblemCode::Syntax, format!("The file {CUT_SHORT}."));
    }
    let pages = pdf.pages();
    let mut preview = DocumentPreview { pages: Some(pages.len() as u32), ..Default::default() };
    if options.for_window {
        preview.sizes = Some(pages.iter().map(|page| page.render_dimensions().into()).collect());
    } else {
        let (cache, limit) = (InterpreterCache::new(), crate::limit(options));
        let text = |page| words::text(&words::of(page, &cache)) + "\n\x0c";
        preview.text = pages.iter().take(limit).map(text).collect();
        report.truncated = pages.len() > limit;
    }
    Ok(PreviewContent::Document(preview))
}

fn open(bytes: Vec<u8>) -> Result<Pdf, Unreadable> {
    if memchr::memmem::find(&bytes[..bytes.len().min(SLACK)], b"%PDF-").is_none() {
        return Err(Unreadable::new("The file does not begin as a PDF does."));
    }
    let no_pages = || Unreadable::damaged("no page can be found in it");
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Unreadable::password(),
        LoadPdfError::Decryption(_) => {
            Unreadable::limit("The file is encrypted in a way that Belay cannot read.")
        }
        LoadPdfError::Invalid => no_pages(),
    })?;
    match pdf.pages().len() {
        0 => Err(no_pages()),
        1..=MAX_PAGES => Ok(pdf),
        _ => Err(Unreadable::limit("The file has more than 20,000 pages.")),
    }
}

fn is_cut_short(pdf: &Pdf) -> bool {
    let bytes = pdf.data().as_ref();
    memchr::memmem::find(&bytes[bytes.len().saturating_sub(SLACK)..], b"%%EOF").is_none()
}

fn draw(pdf: &Pdf, WantedPage { number, width }: WantedPage) -> Result<DrawnPage, Unreadable> {
    let page = (number as usize).checked_sub(1).and_then(|index| pdf.pages().get(index));
    let page = page.ok_or_else(|| Unreadable::new(format!("The file has no page {number}.")))?;
    let words = words::of(page, &InterpreterCache::new());
    let pixels = render(page, width as f32 / page.render_dimensions().0, &RenderCache::new());
    let (width, height) = (pixels.width().into(), pixels.height().into());
    let png = pixels.into_png().map_err(Unreadable::damaged)?;
    let address = Some(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&png)));
    Ok(DrawnPage {
        image: ImagePreview {
            media_type: "image/png".into(),
            width,
            height,
            size: png.len() as u64,
            address,
        },
        words: words
            .into_iter()
            .map(|word| PlacedWord { text: word.text, area: word.area })
            .collect(),
    })
}

/// At `scale` pixels a point, unless that is too large.
fn render<'a>(page: &'a Page<'a>, scale: f32, cache: &RenderCache<'a>) -> Pixmap {
    let (width, height) = page.render_dimensions();
    let scale = scale.min(MAX_SIDE / width.max(height));
    // No side may round to nothing.
    let settings = PixmapSettings {
        x_scale: scale.max(1.5 / width),
        y_scale: scale.max(1.5 / height),
        bg_color: WHITE,
    };
    hayro::render(page, cache, &Default::default(), &Default::default(), &settings)
}
