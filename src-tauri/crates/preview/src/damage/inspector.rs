//! A worker that inspects one change after another.

use std::io;
use std::path::Path;

use belay_protocol::{OsText, Result};
use serde::{Deserialize, Serialize};

use super::{Findings, inspect_in_process, repair_in_process};
use crate::worker::{Channel, Job, Worker};

pub struct Inspector(Worker);

/// The old version and the new follow it.
#[derive(Serialize, Deserialize)]
enum Question {
    Inspect { name: OsText },
    Repair { name: OsText, encoding: Option<String> },
}

impl Inspector {
    /// `program` is the `belay` binary.
    pub fn start(program: &Path) -> Result<Self> {
        Worker::start(program, Job::Inspect, None).map(Self)
    }

    pub fn inspect(&mut self, name: &[u8], bytes: [&[u8]; 2]) -> Result<Findings> {
        self.0.talk(name, |channel| {
            ask(channel, &Question::Inspect { name: OsText(name.into()) }, bytes)?;
            channel.receive()
        })
    }

    pub fn repair(
        &mut self,
        name: &[u8],
        bytes: [&[u8]; 2],
        encoding: Option<&str>,
    ) -> Result<Vec<u8>> {
        self.0.talk(name, |channel| {
            let (name, encoding) = (OsText(name.into()), encoding.map(Into::into));
            ask(channel, &Question::Repair { name, encoding }, bytes)?;
            channel.receive::<Result<()>>()
        })??;
        self.0.talk(name, Channel::receive_bytes)
    }
}

fn ask(channel: &mut Channel, question: &Question, bytes: [&[u8]; 2]) -> io::Result<()> {
    channel.send(question)?;
    bytes.into_iter().try_for_each(|bytes| channel.send_bytes(bytes))
}

/// The worker's side.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    loop {
        let question = channel.receive()?;
        let (old, new) = (channel.receive_bytes()?, channel.receive_bytes()?);
        match question {
            Question::Inspect { name } => {
                channel.send(&inspect_in_process(&name.0, [&old, &new]))?
            }
            Question::Repair { name, encoding } => {
                let repaired = repair_in_process(&name.0, [&old, &new], encoding.as_deref());
                channel.send(&repaired.as_ref().map(drop))?;
                repaired.map_or(Ok(()), |bytes| channel.send_bytes(&bytes))?;
            }
        }
    }
}
