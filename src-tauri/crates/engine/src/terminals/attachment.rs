//! A connection that has been given over to a terminal's raw bytes.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use belay_terminal::Viewer;

use super::OpenTerminal;

pub enum Attachment {
    Live(Arc<OpenTerminal>, Viewer),
    /// The last screen of a terminal that has exited.
    Past(Vec<u8>),
}

impl Attachment {
    pub fn relay(self, mut stream: UnixStream, early_input: Vec<u8>) -> io::Result<()> {
        let (terminal, mut viewer) = match self {
            Self::Live(terminal, viewer) => (terminal, viewer),
            Self::Past(replay) => {
                return std::thread::Builder::new()
                    .spawn(move || stream.write_all(&replay))
                    .map(drop);
            }
        };
        let (mut input, closer) = (stream.try_clone()?, viewer.closer());
        std::thread::Builder::new().spawn(move || {
            let replay = std::mem::take(&mut viewer.replay);
            let _ = std::iter::once(replay)
                .chain(std::iter::from_fn(|| viewer.next()))
                .try_for_each(|bytes| stream.write_all(&bytes));
            let _ = stream.shutdown(Shutdown::Both);
        })?;
        std::thread::Builder::new().spawn(move || {
            terminal.input(&early_input);
            let mut buffer = [0; 16 << 10];
            while let Ok(count @ 1..) = input.read(&mut buffer) {
                terminal.input(&buffer[..count]);
            }
            closer.close();
        })?;
        Ok(())
    }
}
