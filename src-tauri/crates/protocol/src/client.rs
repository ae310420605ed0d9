use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::value::to_raw_value;

use crate::methods::malformed;
use crate::terminals::{Attach, Attached};
use crate::wire::{Hello, Incoming, PROTOCOL, Request};
use crate::{Call, Error, ErrorCode, Home, Result};

/// How long an engine may take to start listening, or to greet. Its keychain may be asking for a password.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// A socket to the engine, past the handshake.
pub struct Connection {
    pub reader: BufReader<UnixStream>,
    pub writer: UnixStream,
    pub engine: Hello,
}

impl Connection {
    /// Reaches the running engine, whatever its build. Starts nothing.
    pub fn existing(home: &Home) -> Result<Option<Self>> {
        use io::ErrorKind::{
            BrokenPipe, ConnectionRefused, ConnectionReset, NotADirectory, NotFound, UnexpectedEof,
        };
        let greet = || {
            let mut writer = belay_os::socket::connect(&home.socket())?;
            write_line(&mut writer, &Hello::ours())?;
            writer.set_read_timeout(Some(START_TIMEOUT))?;
            let mut reader = BufReader::with_capacity(64 << 10, writer.try_clone()?);
            let engine = serde_json::from_str(&read_line(&mut reader)?)?;
            writer.set_read_timeout(None)?;
            Ok::<_, io::Error>(Self { reader, writer, engine })
        };
        match greet() {
            Ok(connection) => Ok(Some(connection)),
            Err(cause) => match cause.kind() {
                // Starting an engine is what explains a folder that cannot be used.
                NotADirectory => Ok(None),
                NotFound | ConnectionRefused | ConnectionReset | BrokenPipe | UnexpectedEof => {
                    Ok(None)
                }
                _ => Err(disconnected(home, format!("Belay's engine does not answer: {cause}."))),
            },
        }
    }

    /// Reaches an engine of this build, first starting one with `program`, the `belay` binary, if none runs.
    pub fn open(home: &Home, program: &Path) -> Result<Self> {
        Self::open_with(home, program, &std::env::vars_os().collect::<Vec<_>>())
    }

    /// As [`Self::open`], with the environment for an engine that has to be started.
    pub fn open_with(home: &Home, program: &Path, env: &[(OsString, OsString)]) -> Result<Self> {
        let deadline = Instant::now() + START_TIMEOUT;
        loop {
            if let Some(connection) = Self::existing(home)? {
                return connection.of_this_build();
            }
            if Instant::now() > deadline {
                return Err(disconnected(home, "Belay's engine did not start in time.".into()));
            }
            if !start_engine(home, program, env)? {
                // Another engine holds the lock: it is on its way up or down.
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }

    fn of_this_build(self) -> Result<Self> {
        let ours = Hello::ours();
        if self.engine.protocol == PROTOCOL && self.engine.version == ours.version {
            return Ok(self);
        }
        let theirs = match self.engine.version == ours.version {
            true => "another build".into(),
            false => format!("Belay {}", self.engine.version),
        };
        Err(Error::new(
            ErrorCode::Version,
            format!("This is Belay {}, but the engine of {theirs} is running.", ours.version),
            "Restart it with `belay engine stop`. While agents are running in it, that needs --force and ends them.",
        ))
    }
}

/// Starts an engine and waits for its one line of output: whether it is the one now listening, or why it failed.
fn start_engine(home: &Home, program: &Path, env: &[(OsString, OsString)]) -> Result<bool> {
    let mut command = Command::new(program);
    command
        .args(["engine", "serve"])
        .env_clear()
        .envs(env.iter().cloned())
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    if home.portable {
        command.env("BELAY_HOME", &home.state);
    }
    let mut engine = command.spawn().map_err(|cause| {
        let message = format!("Belay cannot start its engine, {}: {cause}.", program.display());
        Error::new(
            ErrorCode::Disconnected,
            message,
            "Keep `belay` and `belay-desktop` in one folder.",
        )
    })?;
    let report =
        engine.stdout.take().and_then(|output| read_line(&mut BufReader::new(output)).ok());
    // Reaped, or it would linger as a zombie under a window that outlives it.
    std::thread::spawn(move || engine.wait());
    report
        .and_then(|line| serde_json::from_str::<Result<bool>>(&line).ok())
        .unwrap_or_else(|| Err(disconnected(home, "Belay's engine stopped while starting.".into())))
}

/// Makes one request at a time.
pub struct Client {
    connection: Connection,
    last_id: u64,
}

impl From<Connection> for Client {
    fn from(connection: Connection) -> Self {
        Self { connection, last_id: 0 }
    }
}

impl Client {
    pub fn call<C: Call>(&mut self, call: &C) -> Result<C::Reply> {
        self.last_id += 1;
        let request = Request {
            id: self.last_id,
            method: C::METHOD.into(),
            params: to_raw_value(call).map_err(malformed)?,
        };
        write_line(&mut self.connection.writer, &request).map_err(lost)?;
        loop {
            let line = read_line(&mut self.connection.reader).map_err(lost)?;
            match serde_json::from_str(&line).map_err(malformed)? {
                Incoming::Reply { value, .. } => {
                    return serde_json::from_str(value.get()).map_err(malformed);
                }
                Incoming::Failure { error, .. } => return Err(error),
                Incoming::Event(_) => {}
            }
        }
    }

    /// Gives this connection over to a terminal's raw bytes.
    pub fn attach(mut self, attach: &Attach) -> Result<(Attached, Connection)> {
        Ok((self.call(attach)?, self.connection))
    }
}

fn write_line(writer: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    writer.write_all(&line)
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    if line.ends_with('\n') { Ok(line) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn disconnected(home: &Home, message: String) -> Error {
    Error::new(
        ErrorCode::Disconnected,
        message,
        format!("Its log may say why: {}", home.log_file().display()),
    )
}

fn lost(_: io::Error) -> Error {
    Error::new(
        ErrorCode::Disconnected,
        "Belay's engine stopped before it answered.",
        "Try again. It restarts by itself, with your sessions and changes.",
    )
}
