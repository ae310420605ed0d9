//! Replies and plans as HTML. An agent's text is no safer than a file's, so each is parsed in a worker of its own.

use belay_preview::{Source, worker};
use belay_protocol::preview::{PreviewContent, PreviewOptions};
use belay_protocol::record::RenderMessages;

use super::Transcripts;
use crate::fault::Result;
use crate::paths::own_program;

/// The window draws all of a message at once.
const MAX_BYTES: usize = 64 << 10;

impl Transcripts {
    pub fn render(
        &self,
        RenderMessages { messages }: RenderMessages,
    ) -> Result<Vec<Option<String>>> {
        messages
            .into_iter()
            .map(|id| Ok(self.store.message(id)?.and_then(|row| html(row.text))))
            .collect()
    }
}

/// Nothing unless all of it could be rendered.
fn html(text: String) -> Option<String> {
    let source = (text.len() <= MAX_BYTES).then(|| Source::Bytes(text.into()))?;
    let options = PreviewOptions { limit: Some(MAX_BYTES as u32), ..PreviewOptions::default() };
    let preview = worker::preview(&own_program(), b"message.md", source, &options).ok()?;
    match preview.content {
        PreviewContent::Markdown(page) if !preview.truncated => Some(page.html),
        _ => None,
    }
}
