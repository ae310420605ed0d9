//! Any file that is not text.

use belay_protocol::preview::{BinaryPreview, PreviewContent};

use crate::excerpt::Excerpt;

const HEAD_BYTES: usize = 512;

pub(crate) fn read(file: &Excerpt) -> PreviewContent {
    PreviewContent::Binary(BinaryPreview {
        size: file.size,
        media_type: infer::get(&file.bytes).map(|kind| kind.mime_type().into()),
        head: file.bytes.iter().take(HEAD_BYTES).map(|byte| format!("{byte:02x}")).collect(),
    })
}
