//! Systems with no sandbox.

use std::ffi::OsString;
use std::io;

pub fn confine(_: &[OsString]) -> io::Result<u8> {
    Err(io::Error::other("it is not available on this system, only on Linux"))
}

pub fn limitation() -> Option<&'static str> {
    None
}
