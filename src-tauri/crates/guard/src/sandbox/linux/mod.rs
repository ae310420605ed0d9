//! The two processes on either side of bubblewrap: one outside, which waits, and one inside, which becomes the command.

mod git;
mod kernel;
mod layout;
mod placeholders;
mod places;
mod route;
mod signals;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use signals::Signals;

use super::{Sandbox, VARIABLE};

const INSIDE: &str = "inside";

/// Variables that lead to sockets which are hidden. Programs that find them set would only fail more slowly.
const OUTER_VARIABLES: &str = "DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK SSH_AGENT_PID GPG_AGENT_INFO \
    GNOME_KEYRING_CONTROL DISPLAY WAYLAND_DISPLAY XAUTHORITY TMUX STY";

pub fn confine(words: &[OsString]) -> io::Result<u8> {
    match (words, Sandbox::parse(words)) {
        ([first, command @ ..], _) if first == INSIDE => become_command(command),
        (_, Some((sandbox, command))) => supervise(&sandbox, command),
        _ => Err(io::Error::other("use `belay run --sandbox` instead")),
    }
}

/// What this machine's sandbox cannot stop, and a newer one's can.
pub fn limitation() -> Option<&'static str> {
    (!kernel::can_close_abstract_sockets()).then_some(
        "Before Linux 6.12, or without Landlock, a confined program that has the network can reach abstract \
         sockets, such as an X server's.",
    )
}

fn supervise(sandbox: &Sandbox, command: &[OsString]) -> io::Result<u8> {
    let signals = Signals::hold();
    let bus = std::env::var("DBUS_SESSION_BUS_ADDRESS").unwrap_or_default();
    if sandbox.network && bus.contains("abstract=") && !kernel::can_close_abstract_sockets() {
        let reason =
            "the session bus is on an abstract socket, which only Linux 6.12 or later can hide";
        return Err(io::Error::other(reason));
    }
    let (belay, folder) = (std::env::current_exe()?, std::env::current_dir()?);
    let layout = places::lay_out(sandbox, &belay, &folder, command)?;
    let bubblewrap = layout
        .trusted_program("bwrap")
        .ok_or_else(|| io::Error::other("bubblewrap (bwrap) was not found on your PATH"))?;
    kernel::pin_links(layout.links())?;
    let (mounts, _contents) = layout.arguments()?;

    let mut confined = Command::new(&bubblewrap);
    // Root would otherwise keep the power to mount.
    confined.args(["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]);
    confined.args(sandbox.network.then_some("--share-net")).args(mounts).arg("--chdir").arg(folder);
    // A set-uid bubblewrap loses TMPDIR from its own environment.
    confined.args(["--setenv", "TMPDIR", "/tmp", "--setenv", VARIABLE, "1", "--"]);
    confined.arg(belay).args(["confine", "--", INSIDE]).args(command);
    for name in OUTER_VARIABLES.split_whitespace() {
        confined.env_remove(name);
    }
    signals.relay_to(confined).map_err(|cause| about(&bubblewrap, cause))
}

/// With no command, this only shows that the sandbox works.
fn become_command(command: &[OsString]) -> io::Result<u8> {
    kernel::forbid_typing()?;
    kernel::close_abstract_sockets()?;
    let Some((program, arguments)) = command.split_first() else { return Ok(0) };
    signals::release();
    let cause = Command::new(program).args(arguments).exec();
    Err(io::Error::other(format!("{program:?} cannot be run: {cause}")))
}

fn about(path: &std::path::Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{path:?}: {cause}"))
}
