//! Reads any number of git's objects, through one process for each thread that asks.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use belay_git::Repository;
use parking_lot::Mutex;

use super::fault::not_run;
use crate::fault::Result;

pub struct Blobs {
    repository: Repository,
    idle: Mutex<Vec<Reader>>,
}

struct Reader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// The first process starts at once, so that it is ready when it is needed.
    pub fn new(repository: &Repository) -> Result<Self> {
        Ok(Self {
            repository: repository.clone(),
            idle: Mutex::new(vec![Reader::start(repository)?]),
        })
    }

    pub fn read(&self, id: &str) -> Result<Vec<u8>> {
        let idle = self.idle.lock().pop();
        let mut reader = idle.map_or_else(|| Reader::start(&self.repository), Ok)?;
        let bytes = reader.read(id).map_err(not_run)?;
        self.idle.lock().push(reader);
        Ok(bytes)
    }
}

impl Reader {
    fn start(repository: &Repository) -> Result<Self> {
        let mut process = repository.git(&["cat-file", "--batch"]).converse()?;
        let answers =
            process.stdout.take().ok_or_else(|| not_run(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { process, answers: BufReader::new(answers) })
    }

    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let requests = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("the repository lacks the object {id}")))?;
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
