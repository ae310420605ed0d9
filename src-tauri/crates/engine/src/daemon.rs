//! The engine's life as a process: the lock, the log, the socket and the word to whoever started it.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::os::unix::net::UnixListener;
use std::process::ExitCode;

use belay_guard::Redactor;
use belay_protocol::{Error, ErrorCode, Home};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::engine::Engine;
use crate::failure::{Failure, Result};
use crate::rpc;
use crate::secrets::{GuardCache, log_redactor};

/// A longer log is emptied when the engine starts.
const MAX_LOG_BYTES: u64 = 4 << 20;

/// Runs the engine, unless another one has the lock. One line on stdout says which, or why neither can.
pub fn serve(home: Home) -> ExitCode {
    detach();
    allow_descriptors();
    return_freed_memory();
    let started = start(&home);
    let report = started.as_ref().map(Option::is_some).map_err(|Failure(error)| error);
    let _ = writeln!(io::stdout(), "{}", serde_json::to_string(&report).unwrap_or_default());
    let (engine, listener, _lock) = match started {
        Ok(Some(parts)) => parts,
        Ok(None) => return ExitCode::SUCCESS,
        Err(_) => return ExitCode::FAILURE,
    };
    if let Ok(null) = File::options().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(null);
    }
    let served =
        rpc::serve(engine, listener).inspect_err(|cause| tracing::error!("cannot serve: {cause}"));
    let _ = std::fs::remove_file(home.socket());
    // The lock is held to the very end, since other threads may still have the store open.
    std::process::exit(i32::from(served.is_err()))
}

fn start(home: &Home) -> Result<Option<(&'static Engine, UnixListener, File)>> {
    let failed = |cause: io::Error| {
        let message = format!("Belay's engine cannot start in {}: {cause}.", home.state.display());
        Error::new(ErrorCode::Failed, message, "Check that folder's permissions and free space.")
    };
    home.prepare()?;
    let lock = File::options().create(true).append(true).open(home.lock_file()).map_err(failed)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(cause)) => return Err(failed(cause).into()),
    }
    // Names the process for `belay engine stop --force`, should it ever stop answering.
    let _ = lock.set_len(0).and_then(|()| writeln!(&lock, "{}", std::process::id()));
    // A log is not worth refusing to start for, least of all on a full disk.
    let _ = open_log(home);
    let engine = Engine::open(home.clone())?;
    Ok(Some((engine, belay_os::socket::listen(&home.socket()).map_err(failed)?, lock)))
}

fn open_log(home: &Home) -> io::Result<()> {
    let log = File::options().create(true).append(true).open(home.log_file())?;
    if log.metadata()?.len() > MAX_LOG_BYTES {
        log.set_len(0)?;
    }
    rustix::stdio::dup2_stderr(log)?;
    // rmcp would note every request.
    let wanted = Targets::new().with_default(Level::INFO).with_target("rmcp", Level::ERROR);
    let (current, home) = (GuardCache::default(), home.clone());
    tracing_subscriber::fmt()
        .with_writer(move || Redacted(log_redactor(&current.get(&home)), io::stderr()))
        .log_internal_errors(false)
        .finish()
        .with(wanted)
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

/// Takes one whole entry at a time.
struct Redacted<Log>(Redactor, Log);

impl<Log: Write> Write for Redacted<Log> {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let redacted = self.0.redact(&String::from_utf8_lossy(entry));
        self.1.write_all(redacted.as_bytes()).map(|()| entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// macOS allows a process 256 descriptors unless it asks for more, which a few dozen terminals would use up.
fn allow_descriptors() {
    const WANTED: u64 = 1024;
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        let current = Some(limit.maximum.map_or(WANTED, |most| most.min(WANTED)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}

/// By itself glibc raises these limits after a large buffer is freed, and each of its heaps then keeps up to 64 MiB.
fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
        // Threads take turns at the same work, and a heap for each would keep the most that it ever needed.
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Lets go of the starter's terminal, and of any pipe that it would otherwise wait on for as long as the engine lives.
fn detach() {
    let _ = rustix::process::setsid();
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let inherited: Vec<i32> =
        open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in inherited.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: the process has just started, and nothing in it owns a descriptor yet.
        unsafe { libc::close(descriptor) };
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn an_entry_of_the_log_loses_its_secrets() {
        let folder = tempfile::tempdir().unwrap();
        let engine = Engine::open(Home::at(folder.path())).unwrap();
        let variable = ("SHOP_KEY".into(), "marmalade-7".into());
        engine.secrets.learn_variables(Default::default(), &[variable]);
        let file = tempfile::NamedTempFile::new().unwrap();
        let log = Arc::new(file.reopen().unwrap());
        let writer = move || Redacted(log_redactor(&engine.secrets.guard()), log.clone());
        tracing::subscriber::with_default(
            tracing_subscriber::fmt().with_writer(writer).finish(),
            || tracing::warn!("marmalade-7 fails at {}://ann:{}@example.com", "https", "hunter2"),
        );
        let written = std::fs::read_to_string(file).unwrap();
        let expected = "[redacted] fails at https://ann:[redacted]@example.com\n";
        assert!(written.ends_with(expected), "{written}");
    }
}
