//! Runs a program that cannot be trusted to finish, or to stop printing.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

/// Ten times the longest help text of a known agent.
const OUTPUT_LIMIT: usize = 512 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Debug, Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
}

pub struct Output {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

/// A command with no input and no output, in a session of its own, so that it cannot reach a terminal.
pub fn isolated(program: &Path, env: &[(OsString, OsString)], folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(env.iter().cloned()).env("PWD", folder).current_dir(folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: setsid is one system call, which takes no lock and allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command
}

/// Waits for an `isolated` command. If it finishes in time, what it left in the background lives on.
pub fn run(command: &mut Command, time_limit: Duration) -> io::Result<Ending> {
    let mut child = command.spawn()?;
    let deadline = Instant::now() + time_limit;
    while !has_exited(&child) {
        if Instant::now() > deadline {
            end_group(child)?;
            return Ok(Ending::TimedOut);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.wait().map(Ending::Exited)
}

/// Collects what an `isolated` command prints, then ends its whole process group.
pub fn capture(command: &mut Command, time_limit: Duration) -> io::Result<Output> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let deadline = Instant::now() + time_limit;
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    // A child of the child may hold the pipes open for ever, so reading never waits for their end.
    let pipes = pipes.map(|pipe| {
        pipe.filter(|pipe| rustix::io::ioctl_fionbio(pipe, true).is_ok()).map(File::from)
    });
    let mut printed = [Vec::new(), Vec::new()];
    let cut_short = loop {
        let exited = has_exited(&child);
        for (pipe, bytes) in pipes.iter().zip(&mut printed) {
            if let Some(pipe) = pipe {
                let _ = pipe.take((OUTPUT_LIMIT - bytes.len()) as u64).read_to_end(bytes);
            }
        }
        if printed.iter().any(|bytes| bytes.len() == OUTPUT_LIMIT) {
            break Some(Ending::Flooded);
        } else if exited {
            break None;
        } else if Instant::now() > deadline {
            break Some(Ending::TimedOut);
        }
        std::thread::sleep(POLL_INTERVAL);
    };
    let status = end_group(child)?;
    let [stdout, stderr] = printed
        .map(|bytes| anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string());
    Ok(Output { ending: cut_short.unwrap_or(Ending::Exited(status)), stdout, stderr })
}

/// Leaves the child unreaped, so that its id still names its group and no other.
fn has_exited(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

fn end_group(mut child: Child) -> io::Result<ExitStatus> {
    let _ = rustix::process::kill_process_group(Pid::from_child(&child), Signal::KILL);
    child.wait()
}
