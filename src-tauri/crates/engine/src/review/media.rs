//! Images and pages, for the window to draw.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;

use belay_preview::{Source, worker};
use belay_protocol::documents::*;
use belay_protocol::preview::PreviewOptions;

use super::Reviews;
use super::sources::Sources;
use crate::failure::Result;
use crate::paths::own_program;

/// For a style sheet, which is of use only whole.
const LINES: u32 = 50_000;

impl Reviews {
    pub fn media(&self, call: ReadMedia) -> Result<Media> {
        let ReadMedia { versions, age, encoding, known, page } = call;
        let Some(source) = Sources::of(self, &versions)?.version(age)? else {
            return Ok(Media { stamp: None, preview: None });
        };
        let stamp = Some(stamp(&source, (&encoding, page.map(|it| (it.number, it.width)))));
        if stamp == known {
            return Ok(Media { stamp, preview: None });
        }
        let options = PreviewOptions {
            limit: Some(LINES),
            encoding,
            page,
            for_window: true,
            ..Default::default()
        };
        let preview = worker::preview(&own_program(), &versions.path.0, source, &options)?;
        Ok(Media { stamp, preview: Some(preview) })
    }
}

fn stamp(source: &Source, options: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    options.hash(&mut hasher);
    match source {
        Source::Bytes(bytes) => bytes.hash(&mut hasher),
        Source::File(file) => {
            let about = file.metadata().ok();
            about.map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec())).hash(&mut hasher);
        }
    }
    format!("{:016x}", hasher.finish())
}
