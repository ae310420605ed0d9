//! A worker that reads source code, since its parsers are written in C.

use std::io;
use std::ops::Range;
use std::path::Path;

use belay_code::{ChangedFile, Edit, StillUsed};
use belay_protocol::overview::{Flag, GoneDefinition, Occurrence, Overview};
use belay_protocol::{OsText, Result};
use serde::{Deserialize, Serialize};

use crate::worker::{Channel, Job, Worker};

/// What its errors say was being read.
const SUBJECT: &[u8] = b"the code";

pub struct CodeReader(Worker);

#[derive(Serialize, Deserialize)]
enum Question {
    /// The old version and the new follow it.
    Changed { paths: [Option<OsText>; 2], edits: Vec<[Range<u32>; 2]>, is_marked_generated: bool },
    /// Of the changed files so far.
    Overview,
    /// Files follow it, each as its path and its bytes, and then a null.
    StillUsed(Vec<GoneDefinition>, Vec<Flag>),
    /// The file follows it.
    Occurrences { name: String, path: OsText },
}

impl CodeReader {
    /// `program` is the `belay` binary.
    pub fn start(program: &Path) -> Result<Self> {
        Worker::start(program, Job::Code, None).map(Self)
    }

    /// Adds a file to those of the overview.
    pub fn add(&mut self, file: ChangedFile) -> Result<()> {
        let question = Question::Changed {
            paths: [file.old_path, file.new_path],
            edits: file.edits.into_iter().map(|edit| [edit.old, edit.new]).collect(),
            is_marked_generated: file.is_marked_generated,
        };
        self.0.talk(SUBJECT, |channel| {
            channel.send(&question)?;
            [&file.old, &file.new].into_iter().try_for_each(|bytes| channel.send_bytes(bytes))
        })
    }

    pub fn overview(&mut self) -> Result<Overview> {
        self.0.ask(SUBJECT, &Question::Overview)
    }

    /// The overview's flags, with one for each of its gone definitions that these files still use.
    pub fn still_used(
        &mut self,
        overview: &Overview,
        files: impl Iterator<Item = (OsText, Vec<u8>)>,
    ) -> Result<Vec<Flag>> {
        self.0.talk(SUBJECT, |channel| {
            channel.send(&Question::StillUsed(overview.gone.clone(), overview.flags.clone()))?;
            for (path, bytes) in files {
                channel.send(&Some(path))?;
                channel.send_bytes(&bytes)?;
            }
            channel.send(&None::<OsText>)?;
            channel.receive()
        })
    }

    pub fn occurrences(
        &mut self,
        name: &str,
        path: OsText,
        bytes: &[u8],
    ) -> Result<Vec<Occurrence>> {
        self.0.talk(&path.0.clone(), |channel| {
            channel.send(&Question::Occurrences { name: name.into(), path })?;
            channel.send_bytes(bytes)?;
            channel.receive()
        })
    }
}

/// The worker's side.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    // It takes every core, and nothing that the user is doing may wait for it.
    let _ = rustix::process::nice(10);
    let mut files = Vec::new();
    loop {
        match channel.receive()? {
            Question::Changed { paths: [old_path, new_path], edits, is_marked_generated } => {
                let (old, new) = (channel.receive_bytes()?, channel.receive_bytes()?);
                let edits = edits.into_iter().map(|[old, new]| Edit { old, new }).collect();
                files.push(ChangedFile {
                    old_path,
                    new_path,
                    old,
                    new,
                    edits,
                    is_marked_generated,
                });
            }
            Question::Overview => {
                belay_code::with_overview(&std::mem::take(&mut files), |it| channel.send(&it))?
            }
            Question::StillUsed(gone, mut flags) => {
                let search = StillUsed::new(&gone);
                while let Some(path) = channel.receive::<Option<OsText>>()? {
                    search.read(&path, &channel.receive_bytes()?);
                }
                search.add_flags(&mut flags);
                channel.send(&flags)?;
            }
            Question::Occurrences { name, path } => {
                let bytes = channel.receive_bytes()?;
                channel.send(&belay_code::occurrences(&name, &path, &bytes))?;
            }
        }
    }
}
