//! The agent's link to the engine. It keeps all in order on a thread of its own, so that the agent can go on while the
//! engine is still storing what it has said.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use belay_protocol::{Call, Client, Error, Result};
use serde_json::Value;

type Job = Box<dyn FnOnce(&mut Client) + Send>;

pub struct Link {
    jobs: Sender<Job>,
    hook_socket: PathBuf,
}

/// A reply that is on its way. What is sent later arrives after it, whether or not anyone waits.
pub struct PendingReply<Reply>(Receiver<Result<Reply>>);

impl<Reply> PendingReply<Reply> {
    pub fn wait(self) -> Result<Reply> {
        self.0.recv().unwrap_or_else(|_| {
            let message = "The agent has lost its connection to Belay's engine.";
            Err(Error::failed(message, "Start the agent again."))
        })
    }
}

impl Link {
    pub fn new(mut client: Client, hook_socket: PathBuf) -> Self {
        let (jobs, queue) = channel::<Job>();
        std::thread::spawn(move || queue.iter().for_each(|job| job(&mut client)));
        Self { jobs, hook_socket }
    }

    pub fn call<C: Call<Reply: Send> + Send + 'static>(&self, call: C) -> PendingReply<C::Reply> {
        self.send(move |client| client.call(&call))
    }

    /// A failure gives no output. It means that the engine has gone, which the next call reports.
    pub fn hook(&self, token: String, report: Value) -> PendingReply<Value> {
        let socket = self.hook_socket.clone();
        self.send(move |_| {
            let answer =
                crate::hook::send(&socket, token.as_bytes(), report.to_string().as_bytes());
            Ok(answer.ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default())
        })
    }

    fn send<Reply: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Client) -> Result<Reply> + Send + 'static,
    ) -> PendingReply<Reply> {
        let (reply, awaited) = channel();
        let _ = self.jobs.send(Box::new(move |client| drop(reply.send(job(client)))));
        PendingReply(awaited)
    }
}
