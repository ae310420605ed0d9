//! The words of a page, in the order in which it draws them. A PDF has only glyphs, so words end where there is a gap.

use belay_protocol::pdfs::Area;
use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Point, Rect};
use unicode_normalization::UnicodeNormalization;

use crate::budget;

/// Glyphs are measured in thousandths of their font's size.
const EM: f64 = 1000.0;
/// A space is a quarter to a third of the size, and kerning under a tenth.
const GAP: f64 = 0.12 * EM;
/// A raised or lowered glyph is still on its line.
const LINE: f64 = 0.6 * EM;
/// How far letters reach above and below their line.
const REACH: [f64; 2] = [0.85 * EM, -0.25 * EM];

pub struct Word {
    pub text: String,
    pub area: Area,
    pub starts_line: bool,
}

#[derive(Default)]
struct Reader {
    words: Vec<(String, Rect, bool)>,
    /// Where the last glyph ended, and whether it was a space.
    end: Option<(Point, bool)>,
    /// Text that is both filled and outlined is drawn twice.
    last_run: Option<(Affine, usize)>,
}

pub fn of<'a>(page: &'a Page<'a>, cache: &InterpreterCache<'a>) -> Vec<Word> {
    // A few kilobytes can expand to gigabytes.
    budget::within(|| page.page_stream());
    let (width, height) = page.render_dimensions();
    let (width, height) = (f64::from(width), f64::from(height));
    let (transform, bounds) =
        (page.initial_transform(true).to_kurbo(), Rect::new(0.0, 0.0, width, height));
    let mut reader = Reader::default();
    interpret_page(
        page,
        &mut Context::new(transform, bounds, cache, page.xref(), Default::default()),
        &mut reader,
    );
    for run in reader.words.chunk_by_mut(|one, next| {
        !next.2 && next.1.x0 > one.1.x0 && is_right_to_left(&one.0) && is_right_to_left(&next.0)
    }) {
        let starts_line = std::mem::take(&mut run[0].2);
        run.reverse();
        run[0].2 = starts_line;
    }
    let word = |(text, area, starts_line): (String, Rect, bool)| {
        let shares =
            [area.x0 / width, area.y0 / height, area.width() / width, area.height() / height];
        let [left, top, width, height] =
            shares.map(|it| Some(it as f32).filter(|it| it.is_finite()).unwrap_or(0.0));
        Word { text, area: Area { left, top, width, height }, starts_line }
    };
    reader.words.into_iter().map(word).collect()
}

/// A word that was broken at the end of a line is joined, so that it can be found.
pub fn text(words: &[Word]) -> String {
    let mut text = String::new();
    for word in words {
        let is_broken = text.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphabetic));
        match word.starts_line {
            true if is_broken && word.text.starts_with(char::is_lowercase) => _ = text.pop(),
            _ if text.is_empty() => {}
            true => text.push('\n'),
            false => text.push(' '),
        }
        text += &word.text;
    }
    text
}

fn is_right_to_left(text: &str) -> bool {
    let is_letter = |it: char| {
        it.is_alphabetic()
            && matches!(it, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
    };
    text.contains(is_letter)
}

impl Reader {
    fn add(&mut self, text: &str, transform: Affine, advance: f64) {
        let offset = self.end.map(|(end, was_space)| (transform.inverse() * end, was_space));
        let is_space = text.trim().is_empty();
        let starts_line = offset.is_none_or(|(offset, _)| offset.y.abs() > LINE);
        let joins = offset
            .is_some_and(|(offset, was_space)| !was_space && (-GAP..=2.0 * EM).contains(&offset.x));
        if is_space {
            self.end = self.end.map(|(end, _)| (end, true));
            return;
        }
        self.end = Some((transform * Point::new(advance, 0.0), false));
        let area = transform.transform_rect_bbox(Rect::new(0.0, REACH[0], advance, REACH[1]));
        match self.words.last_mut().filter(|_| joins && !starts_line) {
            Some((word, extent, _)) => {
                // Hebrew and Arabic are drawn from the left too, so last letter first.
                let goes_before =
                    is_right_to_left(text) && is_right_to_left(word) && area.x0 >= extent.x0;
                word.insert_str(if goes_before { 0 } else { word.len() }, text);
                *extent = extent.union(area);
            }
            None => self.words.push((text.into(), area, starts_line)),
        }
    }
}

impl<'a> Device<'a> for Reader {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let this = run
            .glyphs()
            .first()
            .map(|first| (props.transform * first.transform(), run.glyphs().len()));
        if std::mem::replace(&mut self.last_run, this) == this {
            return;
        }
        for glyph in run.glyphs() {
            let mut text = match glyph.as_unicode() {
                Some(BfString::Char(character)) => character.into(),
                Some(BfString::String(text)) => text,
                None => char::REPLACEMENT_CHARACTER.into(),
            };
            // A ligature such as ﬁ, or a joined form in Arabic, is found by its letters.
            if text.contains(|it| matches!(it, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')) {
                text = text.nfkc().collect();
            }
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let text = text.replace(char::is_control, " ");
            self.add(
                &text,
                props.transform * glyph.transform(),
                advance.map_or(EM / 2.0, f64::from),
            );
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_clip(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
