//! One window for each of Belay's homes. A later launch hands its arguments to it.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, Instant};

use belay_protocol::Home;

use crate::arguments::Arguments;

/// The open window may be just starting, or on its way out.
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_BYTES: u64 = 64 << 10;

pub struct FirstInstance {
    /// The system lets go of it however the process ends, so a crash leaves nothing in the way.
    _lock: File,
    listener: UnixListener,
}

/// Nothing, if an open window has taken the arguments.
pub fn claim(home: &Home, arguments: &Arguments) -> io::Result<Option<FirstInstance>> {
    let lock = File::options().create(true).append(true).open(home.state.join("window.lock"))?;
    let socket = home.state.join("window.sock");
    let began = Instant::now();
    while began.elapsed() < TIMEOUT {
        match lock.try_lock() {
            Ok(()) => {
                let listener = belay_os::socket::listen(&socket)?;
                return Ok(Some(FirstInstance { _lock: lock, listener }));
            }
            Err(TryLockError::Error(cause)) => return Err(cause),
            Err(TryLockError::WouldBlock) if send_arguments(&socket, arguments).is_ok() => {
                return Ok(None);
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(50)),
        }
    }
    Err(io::Error::other(
        "Another one is open and does not answer. End belay-desktop, then try again.",
    ))
}

fn send_arguments(socket: &Path, arguments: &Arguments) -> io::Result<()> {
    let mut stream = belay_os::socket::connect(socket)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(&serde_json::to_vec(arguments)?)?;
    stream.shutdown(Shutdown::Write)?;
    stream.read_exact(&mut [0])
}

impl FirstInstance {
    /// Gives `take` the arguments of each later launch, for as long as the process lives.
    pub fn listen(self, take: impl Fn(Arguments) + Send + 'static) {
        let receive = move |mut stream: UnixStream| -> io::Result<()> {
            stream.set_read_timeout(Some(Duration::from_secs(1)))?;
            take(serde_json::from_reader((&stream).take(MAX_BYTES))?);
            stream.write_all(b"\n")
        };
        std::thread::spawn(move || {
            // Named whole, or the closure would take the listener and leave the lock to be dropped.
            let first = self;
            first.listener.incoming().flatten().for_each(|stream| drop(receive(stream)));
        });
    }
}
