//! Files of any size, a page at a time.
//!
//! A worker cuts the file into blocks of whole rows, and keeps only where each begins. Counting, levels, a search and
//! a sort are passes over those blocks. They go on between questions, and after an append they take up where they were.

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

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use belay_protocol::compare::CompareOptions;
use belay_protocol::paging::{Page, RowRequest};
use belay_protocol::{OsText, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

pub use self::reader::Reader;
use crate::Source;
use crate::worker::{Channel, Job, Worker};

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
        let (file, bytes) = match source {
            Source::File(file) => (Some(file), None),
            Source::Bytes(bytes) => (None, Some(bytes)),
        };
        let mut worker = Worker::start(program, Job::Page, file)?;
        worker.talk(name, |channel| {
            channel.send(&(OsText(name.into()), options, bytes.is_some()))?;
            bytes.map_or(Ok(()), |bytes| channel.send_bytes(&bytes))?;
            channel.receive::<Result<()>>()
        })??;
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

/// The worker's side. A file is its standard input.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    let (name, options, has_bytes): (OsText, CompareOptions, bool) = channel.receive()?;
    let source = match has_bytes {
        true => Source::Bytes(channel.receive_bytes()?),
        false => Source::File(File::from(io::stdin().as_fd().try_clone_to_owned()?)),
    };
    let opened = Reader::open(&name.0, source, options);
    channel.send(&opened.as_ref().map(|_| ()))?;
    let Ok(mut reader) = opened else { return Ok(()) };
    loop {
        match channel.receive()? {
            Question::Refresh => channel.send(&reader.refresh())?,
            Question::Page(wanted, change) => {
                channel.send(&reader.page(&wanted, change))?;
                while !is_asked(&channel) && reader.work() {}
            }
        }
    }
}

fn is_asked(channel: &Channel) -> bool {
    poll(&mut [PollFd::new(channel.stream(), PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
}
