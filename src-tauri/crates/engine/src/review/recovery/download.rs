//! Hands a client a stored version part by part, so that its size does not matter.

use std::io::{self, PipeReader, Read};
use std::thread::JoinHandle;

use base64::prelude::{BASE64_STANDARD, Engine};
use belay_protocol::ErrorCode;
use belay_protocol::history::ReadVersion;
use belay_review::ContentId;
use belay_store::Store;
use parking_lot::Mutex;

use crate::failure::{Failure, Result, failure};
use crate::review::Reviews;

/// Small enough that one reply holds up no other on the connection.
const PART_BYTES: u64 = 1 << 20;

/// A version that a client is partway through. Its thread ends when this is dropped.
pub struct Download {
    content: ContentId,
    offset: u64,
    bytes: PipeReader,
    copier: JoinHandle<belay_store::Result<()>>,
}

impl Reviews {
    /// `slot` holds what the same client was reading last.
    pub fn read_version(
        &self,
        slot: &Mutex<Option<Download>>,
        ReadVersion { content, offset }: ReadVersion,
    ) -> Result<String> {
        let (content, ..) = self.stored_version(&content)?;
        let begun = slot.lock().take().filter(|it| (it.content, it.offset) == (content, offset));
        let mut download =
            begun.map_or_else(|| begin(self.store, content, offset), Ok).map_err(failed)?;
        let mut part = Vec::new();
        (&download.bytes).take(PART_BYTES).read_to_end(&mut part).map_err(failed)?;
        if part.is_empty() {
            // Only now is it known whether all of it was there, and matched its hash.
            download.copier.join().map_err(|_| failed(io::ErrorKind::Other.into()))??;
        } else {
            download.offset += part.len() as u64;
            *slot.lock() = Some(download);
        }
        Ok(BASE64_STANDARD.encode(part))
    }
}

fn begin(store: &'static Store, content: ContentId, offset: u64) -> io::Result<Download> {
    let (bytes, mut writer) = io::pipe()?;
    let copier = std::thread::Builder::new()
        .spawn(move || store.copy_content(content, &mut writer).map(drop))?;
    io::copy(&mut (&bytes).take(offset), &mut io::sink())?;
    Ok(Download { content, offset, bytes, copier })
}

fn failed(cause: io::Error) -> Failure {
    failure(ErrorCode::Failed, format!("Belay cannot read that version: {cause}."), "Try again.")
}
