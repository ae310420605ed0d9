//! Files of any size, a page at a time.

use std::io;

use crate::worker::Channel;

/// The worker's side. The file is its standard input.
pub(crate) fn serve(_channel: Channel) -> io::Result<()> {
    Ok(())
}
