//! A conversation with a worker, in messages that each begin with their length.

use std::io::{self, BufReader, IoSlice, Read, Write};
use std::os::unix::net::UnixStream;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// More than a worker has memory for, so a length past it is garbage.
const MAX_MESSAGE: u64 = 1 << 30;

pub(crate) struct Channel(BufReader<UnixStream>);

impl Channel {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::new(stream))
    }

    pub fn stream(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = (bytes.len() as u64).to_le_bytes();
        let mut parts = &mut [IoSlice::new(&length), IoSlice::new(bytes)][..];
        while !parts.is_empty() {
            let written = self.stream().write_vectored(parts)?;
            IoSlice::advance_slices(&mut parts, written);
        }
        Ok(())
    }

    /// Exactly this many, which go from a file to the socket with no copy in between.
    pub fn send_from(&mut self, source: impl Read, length: u64) -> io::Result<()> {
        self.stream().write_all(&length.to_le_bytes())?;
        let sent = io::copy(&mut source.take(length), &mut self.stream())?;
        if sent == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    pub fn receive_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 8];
        self.0.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > MAX_MESSAGE {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.send_bytes(&serde_json::to_vec(value)?)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.receive_bytes()?)?)
    }
}
