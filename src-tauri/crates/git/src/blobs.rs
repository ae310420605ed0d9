//! Reads many of git's objects through one `git cat-file`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use parking_lot::Mutex;

use crate::{Repository, Result};

const CAT_FILE: [&str; 2] = ["cat-file", "--batch"];

impl Repository {
    /// Nothing for one that is missing.
    pub(crate) fn read_blobs<'a>(
        &self,
        ids: impl Iterator<Item = &'a String>,
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let ids: Vec<_> = ids.map(|id| format!("{id}\n")).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut answers = &self.git(&CAT_FILE).input(ids.concat()).bytes()?[..];
        ids.iter().map(|_| Ok(next_blob(&mut answers)?)).collect()
    }
}

/// For objects that are asked for one at a time. It keeps a process for each thread that asks.
pub(crate) struct BlobReader {
    repository: Repository,
    idle: Mutex<Vec<CatFile>>,
}

struct CatFile {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    /// The first process starts at once, so that it is ready when it is needed.
    pub fn new(repository: &Repository) -> Result<Self> {
        let idle = Mutex::new(vec![CatFile::start(repository)?]);
        Ok(Self { repository: repository.clone(), idle })
    }

    pub fn read(&self, id: &str) -> Result<Vec<u8>> {
        let idle = self.idle.lock().pop();
        let mut git = idle.map_or_else(|| CatFile::start(&self.repository), Ok)?;
        git.process
            .stdin
            .iter_mut()
            .try_for_each(|it| it.write_all(format!("{id}\n").as_bytes()))?;
        let bytes = next_blob(&mut git.answers)?
            .ok_or_else(|| io::Error::other(format!("the repository lacks the object {id}")))?;
        self.idle.lock().push(git);
        Ok(bytes)
    }
}

impl CatFile {
    fn start(repository: &Repository) -> Result<Self> {
        let mut process = repository.git(&CAT_FILE).spawn_piped()?;
        let answers = process.stdout.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Self { process, answers: BufReader::new(answers) })
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Takes a line that ends in a size, then that many bytes and a line break.
fn next_blob(answers: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
    let Some(size) = size else { return Ok(None) };
    let mut bytes = vec![0; size + 1];
    answers.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Some(bytes))
}
