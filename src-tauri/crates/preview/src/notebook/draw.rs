//! A cell and its outputs, as a person sees them in Jupyter.

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_protocol::documents::Pictures;
use belay_protocol::notebooks::{CellOutput, NotebookCell, OutputKind};
use belay_protocol::preview::ImagePreview;
use belay_protocol::words::counted;

use super::{joined, outputs_of, text_of};
use crate::formats::MIB;
use crate::image;
use crate::markdown::{EMBEDDED, Renderer};
use crate::paged::painted;
use crate::tree::Value;

/// A loop that prints can leave megabytes. The window gets the first and the last lines.
const SHOWN_LINES: usize = 100;
const MAX_LINE_CHARACTERS: usize = 2_000;
const MAX_MARKUP_BYTES: usize = MIB as usize;
const IMAGES: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"];

pub struct Painter {
    /// Only the window draws markup and images.
    renderer: Option<Renderer>,
}

impl Painter {
    pub fn new(for_window: bool) -> Self {
        Self { renderer: for_window.then(Renderer::new) }
    }

    pub fn cell(&self, cell: Value) -> NotebookCell {
        let (kind, source) = (text_of(cell, "cell_type"), text_of(cell, "source"));
        let renderer = self
            .renderer
            .as_ref()
            .filter(|_| kind == "markdown" && source.len() <= MAX_MARKUP_BYTES);
        let pictures = renderer.and(cell.member("attachments")).map(|all| self.pictures(all));
        let html = renderer
            .map(|it| it.markdown(&source.replace("](attachment:", &format!("]({EMBEDDED}"))));
        let count = text_of(cell, "execution_count").parse().ok();
        NotebookCell { kind, source, outputs: self.outputs(cell), count, html, pictures }
    }

    pub fn outputs(&self, cell: Value) -> Vec<CellOutput> {
        outputs_of(cell).map(|output| self.output(output)).collect()
    }

    fn pictures(&self, attachments: Value) -> Pictures {
        let picture =
            |it: Value| Some((format!("{EMBEDDED}{}", it.key()), self.image(it)?.0?.address?));
        attachments.children().filter_map(picture).collect()
    }

    fn output(&self, output: Value) -> CellOutput {
        let plain = |kind, text: String| CellOutput {
            kind,
            text: self.as_printed(&text),
            html: None,
            image: None,
            note: None,
        };
        match &text_of(output, "output_type")[..] {
            "stream" if text_of(output, "name") == "stderr" => {
                plain(OutputKind::Stderr, text_of(output, "text"))
            }
            "stream" => plain(OutputKind::Stdout, text_of(output, "text")),
            "error" => {
                let frames = output.member("traceback").into_iter().flat_map(Value::children);
                let mut lines: Vec<_> = frames.map(joined).collect();
                let (name, value) = (text_of(output, "ename"), text_of(output, "evalue"));
                if !lines.last().is_some_and(|last| last.contains(&name)) {
                    lines.push(format!("{name}: {value}"));
                }
                plain(OutputKind::Error, lines.join("\n"))
            }
            _ => {
                let data = output.member("data").unwrap_or(output);
                let texts = ["text/plain", "text/markdown", "text/latex", "application/json"];
                // Beside JSON, the plain text is only the name of the object that showed it.
                let text = data.member(texts[3]).map(Value::to_json);
                let text =
                    text.or_else(|| texts.iter().find_map(|key| data.member(key).map(joined)));
                let (image, refusal) = self.image(data).unwrap_or_default();
                let html = if image.is_some() { None } else { self.markup(data) };
                let is_script = |it: Value| {
                    it.key().contains("javascript")
                        || it.key().starts_with("application/vnd.") && !it.key().contains("colab")
                        || it.key() == "text/html" && joined(it).contains("<script")
                };
                let needs_script = image.is_none() && data.children().any(is_script);
                let note = needs_script
                    .then(|| "This output has scripts, which Belay does not run.".into());
                CellOutput {
                    html,
                    image,
                    note: refusal.or(note),
                    ..plain(OutputKind::Result, text.unwrap_or_default())
                }
            }
        }
    }

    /// The first image among data of several media types.
    fn image(&self, data: Value) -> Option<(Option<ImagePreview>, Option<String>)> {
        let written = IMAGES.iter().find_map(|key| data.member(key))?;
        let mut bytes = joined(written).into_bytes();
        if !bytes.trim_ascii_start().starts_with(b"<") {
            bytes.retain(|byte| !byte.is_ascii_whitespace());
            let Ok(decoded) = BASE64_STANDARD.decode(bytes) else {
                return Some((None, Some("The image is damaged.".into())));
            };
            bytes = decoded;
        }
        Some(image::embedded(bytes, self.renderer.is_some()))
    }

    fn markup(&self, data: Value) -> Option<String> {
        let renderer = self.renderer.as_ref()?;
        let small = |key| data.member(key).map(joined).filter(|it| it.len() <= MAX_MARKUP_BYTES);
        let prose = || small("text/markdown").or_else(|| small("text/latex"));
        small("text/html")
            .and_then(|it| renderer.html(&it))
            .or_else(|| Some(renderer.markdown(&prose()?)))
    }

    /// A progress bar goes back to the start of its line, so only its last state shows.
    fn as_printed(&self, text: &str) -> String {
        let last_states = text
            .split('\n')
            .map(|line| line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default());
        let text = last_states.collect::<Vec<_>>().join("\n");
        let mut lines: Vec<String> = painted(&text).map(|(line, _)| line.into()).collect();
        if self.renderer.is_some() {
            if lines.len() > 2 * SHOWN_LINES + 1 {
                let middle = SHOWN_LINES..lines.len() - SHOWN_LINES;
                let note = format!("… {} left out …", counted(middle.len(), "line"));
                lines.splice(middle, [note]);
            }
            lines
                .iter_mut()
                .for_each(|line| *line = belay_protocol::words::clip(line, MAX_LINE_CHARACTERS));
        }
        lines.join("\n") + if text.ends_with('\n') { "\n" } else { "" }
    }
}
