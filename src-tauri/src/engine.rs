//! Reaching, starting and stopping the engine.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use belay_protocol::sessions::StopEngine;
use belay_protocol::{Client, Connection, Error, Home, Result};
use tauri::State;

pub struct Engine {
    home: Home,
    program: PathBuf,
    /// Without what the window and its toolkit set for themselves, which would otherwise reach every terminal.
    environment: Vec<(OsString, OsString)>,
    starting: Mutex<()>,
}

impl Engine {
    pub fn new(home: Home) -> io::Result<Self> {
        Ok(Self {
            home,
            program: std::env::current_exe()?.with_file_name("belay"),
            environment: std::env::vars_os().collect(),
            starting: Mutex::default(),
        })
    }

    /// Starts the engine while the page loads. The page's own attempt reports any failure.
    pub fn warm_up(self: &Arc<Self>) {
        let engine = Arc::clone(self);
        std::thread::spawn(move || engine.connect().is_ok());
    }

    pub fn connect(&self) -> Result<Connection> {
        let _alone = self.starting.lock();
        Connection::open_with(&self.home, &self.program, &self.environment)
    }

    fn stop(&self) -> Result<()> {
        let Some(connection) = Connection::existing(&self.home)? else { return Ok(()) };
        let mut socket = connection.writer.try_clone().map_err(failed)?;
        Client::from(connection).call(&StopEngine { force: true })?;
        // The socket ends, cleanly or not, when the engine has gone.
        let _ = io::copy(&mut socket, &mut io::sink());
        Ok(())
    }
}

#[tauri::command]
pub async fn stop_engine(engine: State<'_, Arc<Engine>>) -> Result<()> {
    let engine = Arc::clone(&engine);
    blocking(move || engine.stop()).await
}

/// Keeps work that may wait off the threads that serve the page.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tauri::async_runtime::spawn_blocking(work).await.map_err(failed)?
}

pub fn failed(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("The window ran into a problem: {cause}."), "Try again.")
}
