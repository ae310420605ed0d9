//! Keeps a reader on whatever a path holds, as files are replaced, rotated and removed.

use std::os::unix::fs::MetadataExt;

use belay_preview::Source;
use belay_preview::paged::{Change, Pager};
use belay_protocol::ErrorCode;
use belay_protocol::compare::{CompareOptions, Versions};
use belay_protocol::paging::{Page, PageOrigin, ReadPage};
use belay_review::{ContentId, Entry};

use super::change;
use crate::failure::Result;
use crate::paths::own_program;
use crate::review::{Reviews, Sources};

pub struct OpenFile {
    of: (Versions, CompareOptions),
    identity: Identity,
    pager: Pager,
    /// With the older version that it was found against, and the reading of the file that it was found in.
    change: Option<(Entry, u64, Option<Change>)>,
}

#[derive(PartialEq)]
enum Identity {
    Disk { device: u64, inode: u64 },
    Stored(ContentId),
}

pub fn page(slot: &mut Option<OpenFile>, reviews: &Reviews, call: ReadPage) -> Result<Page> {
    let ReadPage { versions, options, wanted, .. } = call;
    // Taken out, so that a worker that fails is not asked again.
    let kept = slot.take().filter(|open| open.of.0 == versions && open.of.1 == options);
    let sources = Sources::of(reviews, &versions)?;
    let (old, new) = sources.entries()?.unwrap_or_default();
    let is_past = versions.scope.is_some();

    // Of a file that is not protected, the past has no version but today's.
    let stored = if new == Entry::Absent { old.content() } else { new.content() };
    let file = if is_past && stored.is_some() { None } else { sources.on_disk()? };
    let on_disk = file.as_ref().and_then(|file| file.metadata().ok());
    let identity = on_disk.map(|it| Identity::Disk { device: it.dev(), inode: it.ino() });
    let identity = identity.or(stored.map(Identity::Stored));
    let is_gone = identity.is_none();

    let mut open = match (kept, identity) {
        // Between the two halves of a rotation, the old file is still worth reading.
        (Some(open), now) if now.as_ref().is_none_or(|now| *now == open.identity) => open,
        (_, Some(identity)) => {
            let source = file.map_or_else(|| sources.latest(), |it| Ok(Source::File(it)))?;
            let pager = Pager::start(&own_program(), &versions.path.0, source, &options)?;
            OpenFile { of: (versions, options), identity, pager, change: None }
        }
        (_, None) => return Err(sources.missing()),
    };

    // An append moves no first change, so the versions are not compared again for one.
    let reading = open.pager.refresh()?;
    let change = match open.change.take() {
        Some((against, of, found)) if against == old && of == reading && found.is_some() => found,
        _ if is_gone => None,
        _ => change::first(&sources, &open.of.0, (&old, &new))?,
    };
    open.change = Some((old, reading, change));

    let page = open.pager.page(wanted, change);
    // A question that was refused has done the worker no harm.
    let is_sound = page.as_ref().err().is_none_or(|error| error.code != ErrorCode::Failed);
    *slot = is_sound.then_some(open);
    Ok(page.map(|page| Page {
        origin: if is_gone { PageOrigin::Gone } else { page.origin },
        ..page
    })?)
}
