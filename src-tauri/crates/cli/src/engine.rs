//! Reaching the engine, and `belay engine`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use belay_protocol::sessions::StopEngine;
use belay_protocol::{Client, Connection, Error, ErrorCode, Home, Result};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use crate::output::{Output, failed};

/// Enough to end terminals that ignore the hang-up, and to take their closing snapshots.
const STOP_TIMEOUT: Duration = Duration::from_secs(60);

/// Enough for a process that is already exiting to disappear.
const EXIT_GRACE: Duration = Duration::from_millis(200);

const FORCE_HINT: &str = "`belay engine stop --force` ends it, and any agents running in it.";

pub fn own_program() -> Result<PathBuf> {
    let program = std::env::current_exe().and_then(std::fs::canonicalize);
    program.map_err(|cause| failed("find its own program", cause, "Run it again."))
}

/// Starts the engine if need be.
pub fn connect() -> Result<Client> {
    match Connection::open(&Home::from_env()?, &own_program()?) {
        Err(_) if std::env::var_os(belay_guard::sandbox::VARIABLE).is_some() => Err(Error::new(
            ErrorCode::Forbidden,
            "Belay's engine is out of reach in the sandbox.",
            "Use the host tools, or run this in a shell that is not confined.",
        )),
        opened => Ok(opened?.into()),
    }
}

pub fn status(out: Output) -> Result<()> {
    let engine = Connection::existing(&Home::from_env()?)?.map(|connection| connection.engine);
    out.show(&json!({ "pid": engine.as_ref().map(|engine| engine.pid) }), || match &engine {
        Some(engine) => format!("Running as process {}.\n", engine.pid),
        None => "Not running. It starts when it is needed.\n".into(),
    })
}

pub fn stop(out: Output, force: bool) -> Result<()> {
    let home = Home::from_env()?;
    let stopped = json!({ "pid": null });
    // An engine on its way up or down holds the lock and does not listen.
    let mut found = Ok(None);
    let is_settled = eventually(STOP_TIMEOUT, || {
        found = Connection::existing(&home);
        !matches!(found, Ok(None)) || !is_locked(&home)
    });
    match found {
        Ok(Some(connection)) => ask_to_stop(&home, connection, force)?,
        Ok(None) if is_settled => return out.show(&stopped, || "It was not running.\n".into()),
        Err(error) if !is_locked(&home) => return Err(error),
        _ => {
            let holder = fs::read_to_string(home.lock_file()).ok();
            let pid = holder.and_then(|pid| Pid::from_raw(pid.trim().parse::<i32>().ok()?.max(0)));
            kill(&home, pid, force)?;
        }
    }
    out.show(&stopped, || "Stopped.\n".into())
}

fn ask_to_stop(home: &Home, connection: Connection, force: bool) -> Result<()> {
    let pid = i32::try_from(connection.engine.pid).ok().and_then(Pid::from_raw);
    let _ = connection.writer.set_read_timeout(Some(STOP_TIMEOUT));
    match Client::from(connection).call(&StopEngine { force }) {
        Ok(()) => {}
        Err(error) if error.code == ErrorCode::Busy => return Err(error),
        Err(_) if has_exited(home, pid, EXIT_GRACE) => {}
        // An engine of another version may not understand the request, and may have agents running.
        Err(_) if force => drop(pid.map(|pid| kill_process(pid, Signal::TERM))),
        Err(_) => {
            let message =
                "The engine did not take the request to stop. It may be of another version.";
            return Err(Error::new(ErrorCode::Version, message, FORCE_HINT));
        }
    }
    if has_exited(home, pid, STOP_TIMEOUT) { Ok(()) } else { kill(home, pid, force) }
}

/// The last resort, for an engine that has stopped answering.
fn kill(home: &Home, pid: Option<Pid>, force: bool) -> Result<()> {
    let is_sent = force && pid.is_some_and(|pid| kill_process(pid, Signal::KILL).is_ok());
    if is_sent && has_exited(home, pid, STOP_TIMEOUT) {
        return Ok(());
    }
    let log = format!("Its log may say why: {}", home.log_file().display());
    let hint = if force { &log } else { FORCE_HINT };
    Err(Error::new(ErrorCode::Busy, "The engine neither answers nor exits.", hint))
}

fn has_exited(home: &Home, pid: Option<Pid>, timeout: Duration) -> bool {
    let is_gone = || pid.is_some_and(|pid| test_kill_process(pid).is_err());
    // The id stays in use until the parent reaps it, which may be never. The lock may go straight to a new engine.
    let is_unlocked = || home.lock_file().exists() && !is_locked(home);
    let has_exited = eventually(timeout, || is_gone() || is_unlocked());
    eventually(EXIT_GRACE, is_gone) || has_exited
}

fn is_locked(home: &Home) -> bool {
    File::open(home.lock_file()).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

fn eventually(timeout: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !holds() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
