//! Where a file first differs from its older version.

use std::io::{BufRead, BufReader, Cursor};

use belay_preview::paged::Change;
use belay_preview::{Format, Source};
use belay_protocol::compare::{Versions, WhichVersion};
use belay_review::Entry;

use crate::failure::Result;
use crate::review::Sources;

pub fn first(
    sources: &Sources,
    versions: &Versions,
    entries: (&Entry, &Entry),
) -> Result<Option<Change>> {
    let (old_size, new_size) = match entries {
        (Entry::File(old), Entry::File(new)) if old.content != new.content => (old.size, new.size),
        // With no copy to compare, growth is taken for an append where that is usual.
        (old, new) => {
            let grown = size(old).zip(size(new)).filter(|(old, new)| {
                old < new && Format::of(&versions.path.0).spec().is_append_only
            });
            return Ok(grown.map(|(from, to)| Change {
                from,
                appended: true,
                to: versions.scope.map(|_| to),
            }));
        }
    };
    let (Some(old), Some(new)) =
        (sources.version(WhichVersion::Old)?, sources.version(WhichVersion::New)?)
    else {
        return Ok(None);
    };
    let from = common_start(reader(old), reader(new));
    Ok(Some(Change { from, appended: from == old_size && new_size > old_size, to: None }))
}

fn size(entry: &Entry) -> Option<u64> {
    entry.file().map(|file| file.size).or(entry.uncaptured().map(|skipped| skipped.size))
}

fn reader(source: Source) -> Box<dyn BufRead> {
    match source {
        Source::File(file) => Box::new(BufReader::with_capacity(256 << 10, file)),
        Source::Bytes(bytes) => Box::new(Cursor::new(bytes)),
    }
}

/// A read that fails ends it. The page that follows meets the same failure, and reports it.
fn common_start(mut one: impl BufRead, mut other: impl BufRead) -> u64 {
    let mut common = 0;
    while let (Ok(these), Ok(those)) = (one.fill_buf(), other.fill_buf()) {
        let length = these.len().min(those.len());
        if length == 0 || these[..length] != those[..length] {
            return common + these.iter().zip(those).take_while(|(a, b)| a == b).count() as u64;
        }
        common += length as u64;
        one.consume(length);
        other.consume(length);
    }
    common
}
