//! A comparison that lives in a worker, so that it is parsed once for any number of questions.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::Path;

use belay_protocol::Result;
use belay_protocol::compare::{ComparisonPage, Differences, PageRequest};
use belay_protocol::review::Verdict;
use serde::{Deserialize, Serialize};

use super::{Compared, Decided, Inputs};
use crate::worker::{Channel, Job, Worker};

pub struct Comparer {
    worker: Worker,
    name: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Differences,
    Show(PageRequest),
    Decide(Verdict, BTreeSet<String>),
}

impl Comparer {
    /// `program` is the `belay` binary. Each version comes with its size.
    pub fn start(program: &Path, inputs: &Inputs, versions: [(impl Read, u64); 2]) -> Result<Self> {
        inputs.check_sizes(versions.each_ref().map(|(_, size)| *size))?;
        let name = inputs.names[1].0.clone();
        let mut worker = Worker::start(program, Job::Compare, None)?;
        worker.talk(&name, |channel| {
            channel.send(inputs)?;
            versions.into_iter().try_for_each(|(bytes, size)| channel.send_from(bytes, size))?;
            channel.receive::<Result<()>>()
        })??;
        Ok(Self { worker, name })
    }

    pub fn differences(&mut self) -> Result<Differences> {
        self.worker.ask(&self.name, &Question::Differences)
    }

    pub fn show(&mut self, page: PageRequest) -> Result<ComparisonPage> {
        self.worker.ask(&self.name, &Question::Show(page))
    }

    pub fn decide(&mut self, verdict: Verdict, ids: BTreeSet<String>) -> Result<Decided> {
        let decided: Decided =
            self.worker.ask::<Result<_>>(&self.name, &Question::Decide(verdict, ids))??;
        Ok(Decided { bytes: self.worker.talk(&self.name, Channel::receive_bytes)?, ..decided })
    }
}

/// The worker's side.
pub(crate) fn serve(mut channel: Channel) -> io::Result<()> {
    let inputs: Inputs = channel.receive()?;
    let (old, new) = (channel.receive_bytes()?, channel.receive_bytes()?);
    inputs
        .compare_in_process([&old, &new], |compared| answer(&mut channel, compared))
        .unwrap_or_else(|error| channel.send(&Result::<()>::Err(error)))
}

fn answer(channel: &mut Channel, compared: &Compared) -> io::Result<()> {
    channel.send(&Result::<()>::Ok(()))?;
    loop {
        match channel.receive()? {
            Question::Differences => channel.send(&compared.differences())?,
            Question::Show(page) => channel.send(&compared.show(page))?,
            Question::Decide(verdict, ids) => {
                let decided = compared.decide(verdict, ids);
                channel.send(&decided)?;
                decided.map_or(Ok(()), |decided| channel.send_bytes(&decided.bytes))?;
            }
        }
    }
}
