//! Any file that is not text.

use belay_protocol::preview::{BinaryPreview, PreviewContent};

use crate::reading::Report;

pub(crate) fn read(_start: &[u8], size: u64, _: &mut Report) -> PreviewContent {
    PreviewContent::Binary(BinaryPreview { size })
}
