//! What an agent's hooks run. It never fails and starts no engine, so an agent goes on whatever has become of Belay.

use std::io::{self, IsTerminal, Read, Write};
use std::net::Shutdown;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use belay_protocol::hooks::{SOCKET_VARIABLE, TOKEN_VARIABLE};

/// Room for a large snapshot, within the minute after which agents give up on a hook.
const TIMEOUT: Duration = Duration::from_secs(45);

pub fn report() -> ExitCode {
    if !io::stdin().is_terminal() && relay().is_err() {
        // Some agents report a hook that leaves its input unread.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
    ExitCode::SUCCESS
}

fn relay() -> io::Result<()> {
    let variable = |name| std::env::var_os(name).ok_or(io::ErrorKind::NotFound);
    let (socket, token) = (variable(SOCKET_VARIABLE)?, variable(TOKEN_VARIABLE)?);
    let mut report = Vec::new();
    io::stdin().read_to_end(&mut report)?;
    io::stdout().write_all(&send(socket.as_ref(), token.as_encoded_bytes(), &report)?)
}

/// Gives the hook's output.
pub fn send(socket: &Path, token: &[u8], report: &[u8]) -> io::Result<Vec<u8>> {
    let mut engine = belay_os::socket::connect(socket)?;
    engine.set_read_timeout(Some(TIMEOUT))?;
    engine.set_write_timeout(Some(TIMEOUT))?;
    engine.write_all(&[token, b"\n", report].concat())?;
    engine.shutdown(Shutdown::Write)?;
    let mut output = Vec::new();
    engine.read_to_end(&mut output)?;
    Ok(output)
}
