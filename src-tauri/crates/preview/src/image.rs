//! Pictures. Only their headers are read here: the window decodes those that are within the limits.

use std::io;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use belay_protocol::preview::{ImagePreview, Preview, PreviewContent, PreviewOptions, ProblemCode};
use exif::{In, Tag};
use imagesize::ImageType;

use crate::binary;
use crate::excerpt::Excerpt;
use crate::formats::{MIB, Read, Spec, TEXT};
use crate::reading::Report;

const MAX_PIXELS: u64 = 50_000_000;
/// The window's surfaces end here.
const MAX_SIDE: u32 = 32_767;

pub(crate) const SPEC: Spec = Spec {
    label: Some("Image"),
    extensions: &["png", "apng", "jpg", "jpeg", "jfif", "gif", "webp"],
    read: Read::Bytes(read),
    max_bytes: 32 * MIB,
    is_binary: true,
    ..TEXT
};

pub(crate) fn read(
    file: &Excerpt,
    options: &PreviewOptions,
    report: &mut Report,
) -> PreviewContent {
    let Some((media_type, size)) = measure(&file.bytes) else {
        if file.size > 0 {
            let message = "The file does not begin as a PNG, JPEG, GIF or WebP image does.";
            report.problem(ProblemCode::Syntax, message);
        }
        return binary::read(file);
    };
    let refusal = match file.cut_end {
        true => Some("The image is larger than 32 MiB, the most that Belay draws.".into()),
        false => too_many_pixels(size),
    };
    if refusal.is_none() && is_cut_short(media_type, &file.bytes) {
        report.problem(ProblemCode::Syntax, "The file stops before the end of the image.");
    }
    let drawn = options.for_window && refusal.is_none();
    refusal.into_iter().for_each(|message| report.problem(ProblemCode::Limit, message));
    preview(file, media_type, size, drawn)
}

/// An image that another file holds, with why it is not drawn if it is not.
pub(crate) fn embedded(bytes: Vec<u8>, for_window: bool) -> (Option<ImagePreview>, Option<String>) {
    let is_drawing = bytes.trim_ascii_start().starts_with(b"<");
    let read = if is_drawing { crate::svg::read } else { read };
    let (options, mut report) =
        (PreviewOptions { for_window, ..Default::default() }, Report::default());
    let content = read(&Excerpt::of(bytes), &options, &mut report);
    let Preview { content, problems, .. } = report.finish(content);
    let image = if let PreviewContent::Image(image) = content { Some(image) } else { None };
    (image, problems.into_iter().next().map(|problem| problem.message))
}

pub(crate) fn preview(
    file: &Excerpt,
    media_type: &str,
    [width, height]: [u32; 2],
    drawn: bool,
) -> PreviewContent {
    PreviewContent::Image(ImagePreview {
        media_type: media_type.into(),
        width,
        height,
        size: file.size,
        address: drawn
            .then(|| format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(&file.bytes))),
    })
}

fn measure(bytes: &[u8]) -> Option<(&'static str, [u32; 2])> {
    let size = imagesize::blob_size(bytes).ok()?;
    let size = [size.width, size.height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Some(match imagesize::image_type(bytes).ok()? {
        ImageType::Png => ("image/png", size),
        ImageType::Jpeg if is_turned(bytes) => ("image/jpeg", [size[1], size[0]]),
        ImageType::Jpeg => ("image/jpeg", size),
        ImageType::Webp => ("image/webp", size),
        ImageType::Gif => {
            let frame = first_gif_frame(bytes).unwrap_or_default();
            ("image/gif", [size[0].max(frame[0]), size[1].max(frame[1])])
        }
        _ => return None,
    })
}

/// Cameras store a portrait on its side, with a note that browsers follow.
fn is_turned(jpeg: &[u8]) -> bool {
    let read =
        exif::Reader::new().continue_on_error(true).read_from_container(&mut io::Cursor::new(jpeg));
    let notes = read.or_else(|error| error.distill_partial_result(drop)).ok();
    let orientation =
        notes.and_then(|it| it.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0));
    matches!(orientation, Some(5..=8))
}

/// Browsers grow a GIF to hold its first frame, whatever its header says.
fn first_gif_frame(bytes: &[u8]) -> Option<[u32; 2]> {
    let flags = *bytes.get(10)?;
    let mut at = 13 + if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    while *bytes.get(at)? == b'!' {
        at += 2;
        while *bytes.get(at)? != 0 {
            at += usize::from(bytes[at]) + 1;
        }
        at += 1;
    }
    let place = bytes.get(at..at + 9)?.strip_prefix(b",")?;
    let number = |at: usize| u32::from(u16::from_le_bytes([place[at], place[at + 1]]));
    Some([number(0) + number(4), number(2) + number(6)])
}

fn is_cut_short(media_type: &str, bytes: &[u8]) -> bool {
    let lacks = |end: &[u8]| memchr::memmem::rfind(bytes, end).is_none();
    match media_type {
        "image/png" => lacks(b"IEND"),
        "image/jpeg" => lacks(b"\xff\xd9"),
        "image/gif" => lacks(b"\0;"),
        _ => match bytes {
            &[_, _, _, _, a, b, c, d, ref rest @ ..] => {
                (rest.len() as u64) < u32::from_le_bytes([a, b, c, d]).into()
            }
            _ => true,
        },
    }
}

fn too_many_pixels([width, height]: [u32; 2]) -> Option<String> {
    (u64::from(width) * u64::from(height) > MAX_PIXELS || width.max(height) > MAX_SIDE).then(|| {
        format!(
            "An image of {width} × {height} pixels is more than Belay draws: \
             50 million pixels, and 32,767 on a side."
        )
    })
}

/// Why a page or a drawing must not be drawn, if it holds a picture that is past the limits.
pub(crate) fn refusal_of_embedded(text: &str) -> Option<String> {
    /// Enough for the profiles and thumbnails that come before a JPEG's size.
    const DIGITS: usize = 1 << 20;
    text.split(";base64,").skip(1).find_map(|rest| {
        let digits = rest.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
        let digits: Vec<u8> = digits.take_while(is_digit).take(DIGITS).collect();
        let bytes = BASE64_STANDARD_NO_PAD.decode(&digits[..digits.len() / 4 * 4]).ok()?;
        too_many_pixels(measure(&bytes)?.1)
    })
}
