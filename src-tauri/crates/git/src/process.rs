//! Runs one git command, within a time limit.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::thread::Builder;
use std::time::Duration;

use belay_os::process::{self, Limits, Output};

use crate::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const INTERNAL_TIME_LIMIT: Duration = Duration::from_secs(2 * 60);
/// How much of the end of a hook's output is kept.
const STDERR_LIMIT: u64 = 32 << 10;

/// What git, or the loader before it, says when the machine is at fault and not the repository.
const SHORTAGES: [&str; 7] = [
    "too many open files",
    "cannot allocate memory",
    "out of memory",
    "resource temporarily unavailable",
    "error while loading shared libraries",
    "unable to create thread",
    "input/output error",
];
const NO_REPOSITORY: [&str; 7] = [
    "not a git repository",
    "invalid gitfile format",
    "dubious ownership",
    "cannot use bare repository",
    "bad config line",
    "repository extension",
    "expected git repo version",
];

pub struct Git<'a> {
    command: Command,
    verb: String,
    input: Vec<u8>,
    cancelled: Option<&'a AtomicBool>,
    /// Whether it runs on Belay's own account: in English, and with no hook.
    is_internal: bool,
}

pub struct GitOutput {
    /// Absent if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    /// Its stderr, to which git also sends all that a hook prints.
    pub stderr: String,
}

impl<'a> Git<'a> {
    pub(crate) fn new(mut command: Command, arguments: &[&str], is_internal: bool) -> Self {
        command.args(arguments).process_group(0);
        let verb = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('='));
        let verb = verb.unwrap_or(&"").to_string();
        Self { command, verb, input: Vec::new(), cancelled: None, is_internal }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Ends it, with its hooks, once `cancelled` is set.
    pub fn cancel_on(self, cancelled: &'a AtomicBool) -> Self {
        Self { cancelled: Some(cancelled), ..self }
    }

    /// Ends it if Belay dies first. That makes starting it slower, and only Linux can do it.
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
    pub fn kill_with_parent(mut self) -> Self {
        #[cfg(target_os = "linux")]
        // SAFETY: it makes one system call, and allocates nothing.
        unsafe {
            use rustix::process::{Signal, set_parent_process_death_signal};
            self.command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?));
        }
        self
    }

    /// For a command that answers one request after another.
    pub fn spawn_piped(mut self) -> Result<Child> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        self.spawn()
    }

    /// Whatever its status.
    pub fn run(mut self) -> Result<GitOutput> {
        self.wait()
    }

    /// Its stdout, if it succeeds.
    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.expect_status(&[0])?.stdout)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().into())
    }

    /// For a question that git answers with status 1 for "no" or "none".
    pub fn answer(self) -> Result<Option<Vec<u8>>> {
        let ran = self.expect_status(&[0, 1])?;
        Ok((ran.status == Some(0)).then_some(ran.stdout))
    }

    fn expect_status(mut self, statuses: &[i32]) -> Result<GitOutput> {
        let ran = self.wait()?;
        if ran.status.is_some_and(|status| statuses.contains(&status)) {
            return Ok(ran);
        }
        let (lower, stderr) = (ran.stderr.to_lowercase(), ran.stderr);
        let says =
            |phrases: &[&str]| self.is_internal && phrases.iter().any(|it| lower.contains(it));
        Err(if self.is_internal && ran.status.is_none() {
            io::Error::other(format!("`git {}` was ended before it answered", self.verb)).into()
        } else if says(&SHORTAGES) {
            io::Error::other(stderr).into()
        } else if says(&NO_REPOSITORY) {
            Error::NoRepository { top: self.folder().into(), stderr }
        } else {
            Error::Failed { verb: self.verb, stderr }
        })
    }

    fn folder(&self) -> &Path {
        self.command.get_current_dir().unwrap_or(Path::new("."))
    }

    fn spawn(&mut self) -> Result<Child> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        self.command.spawn().map_err(|cause| match cause.kind() {
            // The same errors come from entering the folder.
            NotFound | NotADirectory | PermissionDenied => match self.folder().join(".").exists() {
                true => Error::NotInstalled(cause),
                false => {
                    Error::NoRepository { top: self.folder().into(), stderr: cause.to_string() }
                }
            },
            _ => Error::NotRun(cause),
        })
    }

    fn wait(&mut self) -> Result<GitOutput> {
        let output = if self.is_internal { self.through_pipes()? } else { self.through_files()? };
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = anstream::adapter::strip_str(&stderr).to_string().trim_end().into();
        Ok(GitOutput { status: output.status.code(), stdout: output.stdout, stderr })
    }

    /// Needs no room on any disk.
    fn through_pipes(&mut self) -> Result<Output> {
        let stdin = if self.input.is_empty() { Stdio::null() } else { Stdio::piped() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        self.spawn_and_wait(INTERNAL_TIME_LIMIT)
    }

    /// A hook may leave a child behind, which would die of SIGPIPE if it wrote to a pipe later.
    fn through_files(&mut self) -> Result<Output> {
        let [mut stdin, mut stdout, mut stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(&self.input)?;
        stdin.rewind()?;
        self.command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let output = self.spawn_and_wait(TIME_LIMIT)?;
        let (stdout, stderr) = (tail(&mut stdout, u64::MAX)?, tail(&mut stderr, STDERR_LIMIT)?);
        Ok(Output { stdout, stderr, ..output })
    }

    fn spawn_and_wait(&mut self, time: Duration) -> Result<Output> {
        let limits = Limits { cancel: self.cancelled, ..Limits::time(time) };
        Ok(process::wait(self.spawn()?, &self.input, &limits)?)
    }
}

fn tail(file: &mut File, most: u64) -> io::Result<Vec<u8>> {
    let (mut bytes, length) = (Vec::new(), file.metadata()?.len());
    file.seek(io::SeekFrom::Start(length.saturating_sub(most)))?;
    file.take(most.min(length)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Asks two questions at once.
pub fn both<A, B: Send>(
    one: impl FnOnce() -> Result<A>,
    other: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    std::thread::scope(|scope| {
        let other = Builder::new().spawn_scoped(scope, other)?;
        Ok((one()?, other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
    })
}

/// The fields of output that was asked for with `-z`.
pub fn fields(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}
