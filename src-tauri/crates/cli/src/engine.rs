//! Reaching the engine, and `belay engine`.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use belay_protocol::sessions::StopEngine;
use belay_protocol::{Client, Connection, Error, ErrorCode, Home, Result};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use crate::output::{Output, failed};

/// Enough to end terminals that ignore the hang-up, and to take their closing snapshots.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn own_program() -> Result<PathBuf> {
    let program = std::env::current_exe().and_then(std::fs::canonicalize);
    program.map_err(|cause| failed("find its own program", cause, "Run it again."))
}

/// Starts the engine if need be.
pub fn connect() -> Result<Client> {
    Ok(Connection::open(&Home::from_env()?, &own_program()?)?.into())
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
    let Some(connection) = Connection::existing(&home)? else {
        return out.show(&stopped, || "It was not running.\n".into());
    };
    let pid = i32::try_from(connection.engine.pid).ok().and_then(Pid::from_raw);
    let signal = |signal| pid.map(|pid| kill_process(pid, signal));
    let _ = connection.writer.set_read_timeout(Some(PATIENCE));
    match Client::from(connection).call(&StopEngine { force }) {
        Ok(()) => {}
        Err(error) if error.code == ErrorCode::Busy => return Err(error),
        Err(_) if has_exited(&home, pid, Duration::from_millis(500)) => {}
        // An engine of another version may not understand the request, and may have agents running.
        Err(_) if force => drop(signal(Signal::TERM)),
        Err(_) => {
            let message =
                "The engine did not take the request to stop. It may be of another version.";
            let hint = "`belay engine stop --force` ends it, and any agents running in it.";
            return Err(Error::new(ErrorCode::Version, message, hint));
        }
    }
    if !has_exited(&home, pid, PATIENCE) {
        if force {
            signal(Signal::KILL);
        }
        if !force || !has_exited(&home, pid, PATIENCE) {
            let hint = format!("Its log may say why: {}", home.log_file().display());
            return Err(Error::new(ErrorCode::Busy, "The engine has not exited yet.", hint));
        }
    }
    out.show(&stopped, || "Stopped.\n".into())
}

fn has_exited(home: &Home, pid: Option<Pid>, patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    let is_unlocked = || File::open(home.lock_file()).is_ok_and(|lock| lock.try_lock().is_ok());
    // An open window starts a new engine at once, so the lock may never be seen free.
    let is_gone = || pid.is_some_and(|pid| test_kill_process(pid).is_err());
    while !is_unlocked() && !is_gone() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
