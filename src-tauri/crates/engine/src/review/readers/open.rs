//! Keeps a reader on whatever a path holds, as files are replaced, rotated and removed.

use std::os::unix::fs::MetadataExt;
use std::time::Instant;

use belay_preview::paged::{Change, Pager, is_book};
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
    /// A book is not followed but read anew, which may take a copy of all of it. This is the earliest time for that.
    rests_until: Instant,
}

#[derive(PartialEq)]
enum Identity {
    Disk {
        device: u64,
        inode: u64,
    },
    Stored(ContentId),
    /// What the file and its log were when they were opened.
    Book([Option<(u64, u64, i64, i64)>; 2]),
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
    let is_book = is_book(&versions.path.0);
    let identity = on_disk.map(|it| match is_book {
        true => {
            let mut log = sources.place().into_os_string();
            log.push("-wal");
            let both = [Some(it), std::fs::symlink_metadata(log).ok()];
            Identity::Book(
                both.map(|it| it.map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()))),
            )
        }
        false => Identity::Disk { device: it.dev(), inode: it.ino() },
    });
    let identity = identity.or(stored.map(Identity::Stored));
    let is_gone = identity.is_none();

    let mut open = match (kept, identity) {
        // Between the two halves of a rotation, the old file is still worth reading.
        (Some(open), now) if now.as_ref().is_none_or(|now| *now == open.identity) => open,
        (Some(open), _) if is_book && Instant::now() < open.rests_until => open,
        (_, Some(identity)) => {
            let began = Instant::now();
            let source = file.map_or_else(|| sources.latest(), |it| sources.source(it))?;
            let pager = Pager::start(&own_program(), &versions.path.0, source, &options)?;
            let rests_until = Instant::now() + began.elapsed() * 4;
            OpenFile { of: (versions, options), identity, pager, change: None, rests_until }
        }
        (_, None) => return Err(sources.missing()),
    };

    // An append moves no first change, so the versions are not compared again for one.
    let reading = open.pager.refresh()?;
    let change = match open.change.take() {
        Some((against, of, found)) if against == old && of == reading && found.is_some() => found,
        _ if is_gone || is_book => None,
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
