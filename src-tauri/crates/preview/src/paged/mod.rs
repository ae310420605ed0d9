//! Files of any size, a page at a time.
//!
//! A worker cuts the file into blocks of whole rows, and keeps only where each begins. Counting, levels, a search and
//! a sort are passes over those blocks. They go on between questions, and after an append they take up where they were.

mod book;
mod clip;
mod content;
mod index;
mod levels;
mod order;
mod page;
mod reader;
mod row_set;
mod selection;
mod shape;
mod table;

use std::io;
use std::path::Path;

use belay_protocol::Result;
use belay_protocol::compare::CompareOptions;
use belay_protocol::paging::{Page, RowRequest};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

use self::book::BookReader;
pub(crate) use self::levels::painted;
pub use self::reader::Reader;
use crate::Source;
use crate::worker::{Channel, Job, Worker, receive_source};

/// Where a file first differs from its older version, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub from: u64,
    /// The older version ends at `from`.
    pub appended: bool,
    /// What lies past this was appended later.
    pub to: Option<u64>,
}

/// A [`Reader`] in a worker.
pub struct Pager {
    worker: Worker,
    name: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Refresh,
    Page(RowRequest, Option<Change>),
}

impl Pager {
    /// `program` is the `belay` binary.
    pub fn start(
        program: &Path,
        name: &[u8],
        source: Source,
        options: &CompareOptions,
    ) -> Result<Self> {
        let (worker, ()) = Worker::start_on(program, Job::Page, (name, source), options)?;
        Ok(Self { worker, name: name.into() })
    }

    /// See [`Reader::refresh`].
    pub fn refresh(&mut self) -> Result<u64> {
        self.worker.ask(&self.name, &Question::Refresh)?
    }

    pub fn page(&mut self, wanted: RowRequest, change: Option<Change>) -> Result<Page> {
        self.worker.ask(&self.name, &Question::Page(wanted, change))?
    }
}

enum AnyReader {
    Text(Box<Reader>),
    /// It does not follow its file: the caller opens another when that changes.
    Book(Box<BookReader>),
}

/// Whether a file of this name is paged as a book of sheets.
pub fn is_book(name: &[u8]) -> bool {
    crate::workbook::opener(name).is_some()
}

/// The worker's side.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    let (name, source, options) = receive_source::<CompareOptions>(&mut channel)?;
    let opened = match crate::workbook::opener(&name.0) {
        Some(open) => {
            BookReader::open(&name.0, source, &options, open).map(|it| AnyReader::Book(it.into()))
        }
        None => Reader::open(&name.0, source, options).map(|it| AnyReader::Text(it.into())),
    };
    channel.send(&opened.as_ref().map(|_| ()))?;
    let Ok(mut reader) = opened else { return Ok(()) };
    loop {
        match (channel.receive()?, &mut reader) {
            (Question::Refresh, AnyReader::Text(reader)) => channel.send(&reader.refresh())?,
            (Question::Refresh, AnyReader::Book(_)) => channel.send(&Result::<u64>::Ok(1))?,
            (Question::Page(wanted, change), AnyReader::Text(reader)) => {
                channel.send(&reader.page(&wanted, change))?;
                while !is_asked(&channel) && reader.work() {}
            }
            (Question::Page(wanted, _), AnyReader::Book(reader)) => {
                channel.send(&reader.page(&wanted))?;
                while !is_asked(&channel) && reader.work() {}
            }
        }
    }
}

fn is_asked(channel: &Channel) -> bool {
    poll(&mut [PollFd::new(channel.stream(), PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
}
