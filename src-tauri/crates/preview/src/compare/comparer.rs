//! A comparison that lives in a worker, so that it is parsed once for any number of questions.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use belay_protocol::Result;
use belay_protocol::compare::{Differences, Showing, Shown};
use belay_protocol::review::Verdict;
use serde::{Deserialize, Serialize};

use super::{Compared, Settled, Subject};
use crate::worker::{Channel, Job, Worker};

pub struct Held {
    worker: Worker,
    name: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Differences,
    Show(Showing),
    Settle(Verdict, BTreeSet<String>),
}

impl Held {
    /// `program` is the `belay` binary.
    pub fn start(program: &Path, subject: &Subject, bytes: [&[u8]; 2]) -> Result<Self> {
        subject.admit(bytes.map(|bytes| bytes.len() as u64))?;
        let name = subject.names[1].0.clone();
        let mut worker = Worker::start(program, Job::Compare, None)?;
        worker.talk(&name, |channel| {
            channel.send(subject)?;
            bytes.into_iter().try_for_each(|bytes| channel.send_bytes(bytes))?;
            channel.receive::<Result<()>>()
        })??;
        Ok(Self { worker, name })
    }

    pub fn differences(&mut self) -> Result<Differences> {
        self.worker.ask(&self.name, &Question::Differences)
    }

    pub fn show(&mut self, page: Showing) -> Result<Shown> {
        self.worker.ask(&self.name, &Question::Show(page))
    }

    pub fn settle(&mut self, verdict: Verdict, ids: BTreeSet<String>) -> Result<Settled> {
        let settled: Settled =
            self.worker.ask::<Result<_>>(&self.name, &Question::Settle(verdict, ids))??;
        Ok(Settled { bytes: self.worker.talk(&self.name, Channel::receive_bytes)?, ..settled })
    }
}

/// The worker's side.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    let subject: Subject = channel.receive()?;
    let (old, new) = (channel.receive_bytes()?, channel.receive_bytes()?);
    subject
        .compare_unguarded([&old, &new], |compared| answer(&mut channel, compared))
        .unwrap_or_else(|error| channel.send(&Result::<()>::Err(error)))
}

fn answer(channel: &mut Channel, compared: &Compared) -> io::Result<()> {
    channel.send(&Result::<()>::Ok(()))?;
    loop {
        match channel.receive()? {
            Question::Differences => channel.send(&compared.differences())?,
            Question::Show(page) => channel.send(&compared.show(page))?,
            Question::Settle(verdict, ids) => {
                let settled = compared.settle(verdict, ids);
                channel.send(&settled)?;
                settled.map_or(Ok(()), |settled| channel.send_bytes(&settled.bytes))?;
            }
        }
    }
}
