//! Replies and plans as HTML. An agent's text is no safer than a file's, so each is parsed in a worker of its own.

use belay_protocol::transcript::RenderMessages;

use super::Transcripts;
use crate::failure::Result;
use crate::paths::own_program;

/// The window draws all of a message at once.
const MAX_BYTES: usize = 64 << 10;

impl Transcripts {
    pub fn render(
        &self,
        RenderMessages { messages }: RenderMessages,
    ) -> Result<Vec<Option<String>>> {
        let render = |id| Ok(self.store.message(id)?.and_then(|row| html(row.text)));
        messages.into_iter().map(render).collect()
    }
}

fn html(text: String) -> Option<String> {
    let text = Some(text).filter(|text| text.len() <= MAX_BYTES)?;
    belay_preview::worker::message_html(&own_program(), text)
}
