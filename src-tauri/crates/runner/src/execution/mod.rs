//! Runs one shell command for the model, within limits, and says how it went.

mod failure;
mod output;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use belay_guard::{Redactor, is_secret_name};
use belay_terminal::{Job, Plan, Size};
pub use failure::Failure;
use output::HeadAndTail;
pub use output::{clip, plain};

/// How soon a cancellation or a question is noticed.
const TICK: Duration = Duration::from_millis(40);
/// How often a command may read the end of its input, with nothing new to say, before it counts as waiting.
const MAX_EMPTY_READS: u32 = 40;
const READ_SIZE: usize = 64 << 10;
/// Enough reads to empty the kernel's buffer after the exit, and a bound on a child that goes on printing.
const READS_AFTER_EXIT: usize = 4;

/// These keep pagers, editors and prompts away.
const UNATTENDED: &str = "TERM=dumb COLORTERM= NO_COLOR=1 PAGER=cat GIT_PAGER=cat MANPAGER=cat \
    GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 DEBIAN_FRONTEND=noninteractive PYTHON_BASIC_REPL=1";

#[derive(Debug, Clone)]
pub struct Executor {
    pub folder: PathBuf,
    /// The back end: words that go before `bash`, such as the sandbox's or `docker exec NAME`.
    pub prefix: Vec<OsString>,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub output_chars: usize,
    /// For each process, as are the two below.
    pub cpu: Duration,
    /// Of memory that can be written. Node.js and the JVM reserve far more addresses than they use.
    pub memory_bytes: u64,
    pub file_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(120),
            output_chars: 12_000,
            cpu: Duration::from_secs(30 * 60),
            memory_bytes: 8 << 30,
            file_bytes: 4 << 30,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Outcome {
    /// Plain text, cut to the limit.
    pub output: String,
    /// How much was printed in all.
    pub bytes: u64,
    pub ending: Ending,
    pub elapsed: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// 128+n for a signal.
    Exited(i32),
    TimedOut,
    Cancelled,
    WantedInput,
}

impl Executor {
    /// With this process's environment, less its secrets.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let env = without_secrets(std::env::vars_os());
        Self { folder: folder.into(), prefix: Vec::new(), env, limits: Limits::default() }
    }

    /// `live` gets the raw output as it comes. Whatever the command leaves running is ended before this returns.
    pub fn run(
        &self,
        command: &str,
        redactor: &Redactor,
        cancel: &AtomicBool,
        live: &mut dyn FnMut(&[u8]),
    ) -> io::Result<Outcome> {
        let began = Instant::now();
        let job = Job::spawn(&self.plan(command)).map_err(io::Error::other)?;
        let (mut ends, mut buffer) =
            (HeadAndTail::new(self.limits.output_chars), vec![0; READ_SIZE]);
        let mut read = |ends: &mut HeadAndTail| {
            let count = job.read(&mut buffer);
            let is_news = !ends.ends_with(&buffer[..count]);
            if count > 0 {
                ends.push(&buffer[..count]);
                live(&buffer[..count]);
            }
            (count, is_news)
        };
        let mut empty_reads = 0;
        let ending = loop {
            job.wait(TICK);
            match read(&mut ends) {
                (_, true) => empty_reads = 0,
                (0, _) if job.end_input() => empty_reads += 1,
                _ => {}
            }
            match job.status() {
                Some(status) => break Ending::Exited(status),
                None if cancel.load(Relaxed) => break Ending::Cancelled,
                None if empty_reads > MAX_EMPTY_READS => break Ending::WantedInput,
                None if began.elapsed() > self.limits.time => break Ending::TimedOut,
                None => {}
            }
        };
        let elapsed = began.elapsed();
        for _ in 0..READS_AFTER_EXIT {
            if read(&mut ends).0 == 0 {
                break;
            }
        }
        // The command may have written a `.env` file, and shown it.
        let redactor = redactor.with_env_files_around(&self.folder);
        Ok(Outcome { bytes: ends.total(), output: ends.text(&redactor), ending, elapsed })
    }

    /// The shell sets the limits, so that they hold behind any back end. `eval` keeps them out of the command's errors.
    fn plan(&self, command: &str) -> Plan {
        let Limits { cpu, memory_bytes, file_bytes, .. } = self.limits;
        let (cpu, memory, file) = (cpu.as_secs().max(1), memory_bytes >> 10, file_bytes >> 10);
        // Each fails only where the limit is lower already. The soft CPU limit's signal names the cause.
        let limit = format!(
            "{{ ulimit -c 0; ulimit -t {}; ulimit -St {cpu}; ulimit -d {memory}; ulimit -f {file}; }} 2>/dev/null; \
             export {UNATTENDED}; _command=$1; shift; eval -- \"$_command\"",
            cpu + 1
        );
        let shell = ["bash", "-c", &limit, "bash", command].map(OsString::from);
        Plan {
            argv: self.prefix.iter().cloned().chain(shell).collect(),
            env: self.env.clone(),
            folder: self.folder.clone(),
            size: Size { cols: 160, rows: 50 },
            scrollback: 0,
        }
    }
}

impl Outcome {
    /// The output, how it ended and what to try next, for the model.
    pub fn report(&self) -> String {
        let ending = match self.ending {
            Ending::Exited(status) => format!("[exit status {status}]"),
            Ending::TimedOut => {
                format!("[stopped at the time limit, {} s]", self.elapsed.as_secs())
            }
            Ending::Cancelled => "[stopped by the user]".into(),
            Ending::WantedInput => "[stopped: it kept waiting for input]".into(),
        };
        let advice = self.failure().map_or("", Failure::advice);
        let parts = [self.output.trim_end(), &ending, advice];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// Leaves out secrets by name or by value, the way to the user's SSH keys, and what speaks for the agent's terminal.
pub fn without_secrets(
    env: impl IntoIterator<Item = (OsString, OsString)>,
) -> Vec<(OsString, OsString)> {
    let redactor = Redactor::default();
    let is_secret = |name: &OsStr, value: &OsStr| match &*name.to_string_lossy() {
        "PATH" | "HOME" | "BELAY_HOME" => false,
        "SSH_AUTH_SOCK" => true,
        name => {
            let value = value.to_string_lossy();
            name.starts_with("BELAY_") || is_secret_name(name) || *redactor.redact(&value) != *value
        }
    };
    env.into_iter().filter(|(name, value)| !is_secret(name, value)).collect()
}
