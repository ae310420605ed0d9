//! Parsing in a process of its own, so that no file can take its caller down.
//!
//! A worker talks on its standard output, which is a socket. The first message names its job, and it lives until the
//! socket closes.

mod channel;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Duration;

use belay_protocol::preview::{Preview, PreviewContent, PreviewOptions};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::channel::Channel;
use crate::budget;
pub use crate::excerpt::Source;

/// For each answer.
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MEMORY_LIMIT_GIB: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Preview,
    Compare,
    Inspect,
    Page,
    Code,
}

/// It ends when it is dropped.
pub(crate) struct Worker {
    process: Child,
    channel: Channel,
    time_limit: Duration,
}

impl Worker {
    /// `program` is the `belay` binary, and `file` becomes the worker's standard input.
    pub fn start(program: &Path, job: Job, file: Option<File>) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg("preview-worker").stdin(file.map_or_else(Stdio::null, Stdio::from));
        Self::spawn(command, job, TIME_LIMIT).map_err(|cause| {
            Error::new(
                ErrorCode::Failed,
                format!("Belay cannot start {} to read a file: {cause}.", program.display()),
                "If Belay was updated or moved, restart it with `belay engine stop`.",
            )
        })
    }

    /// Starts one on a file, which [`receive_source`] takes over. The worker has `intro` to answer.
    pub fn start_on<T: DeserializeOwned>(
        program: &Path,
        job: Job,
        (name, source): (&[u8], Source),
        intro: &impl Serialize,
    ) -> Result<(Self, T)> {
        let (file, bytes) = match source {
            Source::File(file) => (Some(file), None),
            Source::Bytes(bytes) => (None, Some(bytes)),
        };
        let mut worker = Self::start(program, job, file)?;
        let answer = worker.talk(name, |channel| {
            channel.send(&(OsText(name.into()), intro, bytes.is_some()))?;
            bytes.map_or(Ok(()), |bytes| channel.send_bytes(&bytes))?;
            channel.receive::<Result<T>>()
        })??;
        Ok((worker, answer))
    }

    fn spawn(mut command: Command, job: Job, time_limit: Duration) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(time_limit))?;
        ours.set_write_timeout(Some(time_limit))?;
        let mut channel = Channel::new(ours);
        channel.send(&job)?;
        let process =
            command.env_clear().stdout(OwnedFd::from(theirs)).stderr(Stdio::null()).spawn()?;
        Ok(Self { process, channel, time_limit })
    }

    /// An exchange of one question and its answer.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        name: &[u8],
        question: &impl Serialize,
    ) -> Result<T> {
        self.talk(name, |channel| channel.send(question).and_then(|()| channel.receive()))
    }

    /// One exchange about the file `name`. A worker that fails in it is ended, and fails in all later ones.
    pub fn talk<T>(
        &mut self,
        name: &[u8],
        exchange: impl FnOnce(&mut Channel) -> io::Result<T>,
    ) -> Result<T> {
        exchange(&mut self.channel).map_err(|cause| {
            let _ = self.process.kill();
            let name = String::from_utf8_lossy(name);
            let hint = "Read the file as text, or ask for fewer rows or lines.";
            if matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) {
                let seconds = self.time_limit.as_secs();
                let message = format!("Reading {name} took more than {seconds} seconds.");
                return Error::new(ErrorCode::TooLarge, message, hint);
            }
            if self.process.wait().is_ok_and(|status| status.code() == Some(budget::EXHAUSTED)) {
                let message = format!("{name} is too tangled to read within a second.");
                return Error::new(ErrorCode::TooLarge, message, "Read the file as text.");
            }
            let message = format!(
                "Reading {name} stopped early. It may need more than its {MEMORY_LIMIT_GIB} GiB of memory."
            );
            Error::new(ErrorCode::Failed, message, hint)
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Previews a file in a worker. `name` decides the format.
pub fn preview(
    program: &Path,
    name: &[u8],
    source: Source,
    options: &PreviewOptions,
) -> Result<Preview> {
    Ok(Worker::start_on(program, Job::Preview, (name, source), options)?.1)
}

/// An agent's Markdown as sanitised HTML, if all of it could be rendered.
pub fn message_html(program: &Path, text: String) -> Option<String> {
    let source = Source::Bytes(text.into());
    match preview(program, b"message.md", source, &PreviewOptions::default()).ok()? {
        Preview { content: PreviewContent::Markdown(page), truncated: false, .. } => {
            Some(page.html)
        }
        _ => None,
    }
}

fn serve_preview(mut channel: Channel) -> io::Result<()> {
    let (name, source, options) = receive_source(&mut channel)?;
    channel.send(&crate::preview_in_process(&name.0, source, &options))
}

/// A file on the disk is the worker's standard input.
pub(crate) fn receive_source<Intro: DeserializeOwned>(
    channel: &mut Channel,
) -> io::Result<(OsText, Source, Intro)> {
    let (name, intro, has_bytes) = channel.receive()?;
    let source = match has_bytes {
        true => Source::Bytes(channel.receive_bytes()?),
        false => Source::File(File::from(io::stdin().as_fd().try_clone_to_owned()?)),
    };
    Ok((name, source, intro))
}

/// The worker's whole life.
pub fn serve() -> ExitCode {
    limit_resources();
    grow_heap_in_strides();
    let work = || {
        let stream = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
        exit_with_caller(stream.try_clone()?);
        let mut channel = Channel::new(stream);
        match channel.receive()? {
            Job::Preview => serve_preview(channel),
            Job::Compare => crate::compare::serve(channel),
            Job::Inspect => crate::damage::serve(channel),
            Job::Code => crate::code::serve(channel),
            Job::Page => crate::paged::serve(channel),
        }
    };
    work().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Even from the middle of a parser that hangs.
fn exit_with_caller(stream: UnixStream) {
    std::thread::spawn(move || {
        while poll(&mut [PollFd::new(&stream, PollFlags::HUP)], None).is_err() {}
        std::process::exit(0)
    });
}

fn limit_resources() {
    budget::enforce();
    // A core dump would hold the user's file.
    for (resource, most) in [(Resource::Data, MEMORY_LIMIT_GIB << 30), (Resource::Core, 0)] {
        // This fails where a lower limit is already in force.
        let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
    }
}

/// By itself glibc makes a system call for every few pages that a thread's heap grows by, and parsers allocate all the time.
fn grow_heap_in_strides() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 8 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hear(script: &str, time_limit: Duration) -> Result<Vec<u8>> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        Worker::spawn(command, Job::Preview, time_limit)
            .unwrap()
            .talk(b"a.csv", Channel::receive_bytes)
    }

    #[test]
    fn long_numbers_and_key_order_survive_the_socket() {
        let document = r#"{"z":12345678901234567890123,"a":1.10}"#;
        let options = PreviewOptions::default();
        let (ours, theirs) = UnixStream::pair().unwrap();
        let mut channel = Channel::new(ours);
        channel.send(&(OsText::from("a.json"), &options, true)).unwrap();
        channel.send_bytes(document.as_bytes()).unwrap();
        serve_preview(Channel::new(theirs)).unwrap();
        let preview = channel.receive::<Result<Preview>>().unwrap().unwrap();
        assert_eq!(
            serde_json::to_string(&preview).unwrap(),
            format!(
                r#"{{"kind":"tree","documents":[{document}],"truncated":false,"problems":[]}}"#
            )
        );
    }

    #[test]
    fn a_worker_that_dies_is_an_error_that_names_the_file() {
        let error = hear("kill -9 $$", TIME_LIMIT).unwrap_err();
        assert!(error.message.contains("a.csv stopped early"), "{error}");
    }

    #[test]
    fn a_worker_that_overruns_is_ended() {
        let error = hear("while :; do :; done", Duration::from_millis(50)).unwrap_err();
        assert_eq!(error.code, ErrorCode::TooLarge);
    }

    #[test]
    fn a_worker_inherits_no_variables() {
        assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
        let script = r#"printf '\002\0\0\0\0\0\0\0[%s]' "$CARGO_PKG_NAME""#;
        assert_eq!(hear(script, TIME_LIMIT).unwrap(), b"[]");
    }
}
