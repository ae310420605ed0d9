//! What an agent broke without meaning to.

use std::io;

use crate::worker::Channel;

pub(crate) fn serve(_channel: Channel) -> io::Result<()> {
    Ok(())
}
