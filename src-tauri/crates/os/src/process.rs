//! Runs a program that cannot be trusted to finish, or to stop printing.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group};

/// How soon a cancellation is noticed, and how long a program has to clean up after SIGTERM.
const GRACE: Duration = Duration::from_millis(200);
/// How soon an exit is noticed on a system that cannot announce it.
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(1);
/// The most that a pipe can hold. One read of this size takes all that a program left behind.
const PIPE_BYTES: usize = 1 << 20;

pub struct Limits<'a> {
    pub time: Duration,
    /// For each of stdout and stderr.
    pub output_bytes: usize,
    pub cancel: Option<&'a AtomicBool>,
    pub stop: Stop,
}

/// How a program is stopped at a limit. Signals go to its whole process group, if it leads one.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    /// SIGTERM, so that it can remove its locks, and SIGKILL if it does not exit.
    Terminate,
    Kill,
    /// Also kills what it leaves in the background when it exits in time.
    KillAlways,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stopped {
    TimedOut,
    TooMuchOutput,
    Cancelled,
}

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stopped: Option<Stopped>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Limits<'_> {
    pub fn time(time: Duration) -> Self {
        Self { time, output_bytes: usize::MAX, cancel: None, stop: Stop::Terminate }
    }
}

/// Like [`Command::output`], but with no input, and an error of kind `TimedOut` after `time`.
pub fn output(command: &mut Command, time: Duration) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = wait(command.spawn()?, &[], &Limits::time(time))?;
    let late = || io::Error::new(ErrorKind::TimedOut, format!("it took more than {time:?}"));
    if output.stopped.is_some() { Err(late()) } else { Ok(output) }
}

/// Gives a command no input, no output and a session of its own, so that it neither reaches a terminal nor ends with one.
pub fn detach(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: setsid is one system call, which takes no lock and allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}

/// For a program that is meant to live on: its status, if it exits within `time`. It is reaped whenever it does.
pub fn early_exit(mut child: Child, time: Duration) -> Option<ExitStatus> {
    let (sender, exit) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()).is_ok());
    exit.recv_timeout(time).ok()?.ok()
}

/// The status as a shell gives it: 128+n for a signal.
pub fn shell_status(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)
}

/// Whether this process ignores the signal, as it does under `nohup`.
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: with no new action, `sigaction` only fills in the old one, for which zeros are valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Feeds and reads whichever of the child's streams are piped, until it exits or meets a limit. It starts no thread,
/// and does not wait for the end of a pipe, which a child of the child may hold open for ever.
pub fn wait(mut child: Child, input: &[u8], limits: &Limits) -> io::Result<Output> {
    let mut printed = [Vec::new(), Vec::new()];
    let stopped = supervise(&mut child, input, limits, &mut printed);
    let kills_group = match limits.stop {
        Stop::Terminate => false,
        Stop::Kill => !matches!(stopped, Ok(None)),
        Stop::KillAlways => true,
    };
    if kills_group || !has_exited(&child) {
        signal(&child, Signal::KILL);
    }
    let [stdout, stderr] = printed;
    Ok(Output { status: child.wait()?, stopped: stopped?, stdout, stderr })
}

/// Returns once the child has exited, or is due to be killed.
fn supervise(
    child: &mut Child,
    mut input: &[u8],
    limits: &Limits,
    printed: &mut [Vec<u8>; 2],
) -> io::Result<Option<Stopped>> {
    let mut stdin = nonblocking(child.stdin.take())?;
    let mut outputs = [nonblocking(child.stdout.take())?, nonblocking(child.stderr.take())?];
    let (exit, began) = (exit_descriptor(child), Instant::now());
    let interval = if exit.is_some() { GRACE } else { EXIT_CHECK_INTERVAL };
    let (mut deadline, mut stopped) = (limits.time, None);
    loop {
        let mut events: Vec<_> = exit.iter().map(|it| PollFd::new(it, PollFlags::IN)).collect();
        events.extend(outputs.iter().flatten().map(|it| PollFd::new(it, PollFlags::IN)));
        events.extend(stdin.iter().map(|it| PollFd::new(it, PollFlags::OUT)));
        let pause = interval.min(deadline.saturating_sub(began.elapsed()));
        // An interrupted wait is only a short one.
        let _ = poll(&mut events, Timespec::try_from(pause).ok().as_ref());
        // Asked before the pipes are read, so that the last of the output is in them.
        let is_over = (exit.is_none() || !events[0].revents().is_empty()) && has_exited(child);
        stdin.take_if(|pipe| !feed(pipe, &mut input));
        for (pipe, bytes) in outputs.iter_mut().zip(&mut *printed) {
            if pipe.as_ref().map_or(Ok(false), |it| read(it, bytes, limits.output_bytes))? {
                *pipe = None;
            }
        }
        let elapsed = began.elapsed();
        let reason = match () {
            _ if stopped.is_some() && (is_over || elapsed >= deadline) => return Ok(stopped),
            _ if stopped.is_some() => continue,
            _ if printed.iter().any(|it| it.len() == limits.output_bytes) => Stopped::TooMuchOutput,
            _ if is_over => return Ok(None),
            _ if elapsed >= deadline => Stopped::TimedOut,
            // A quick command is left to finish.
            _ if elapsed >= GRACE && limits.cancel.is_some_and(|it| it.load(SeqCst)) => {
                Stopped::Cancelled
            }
            _ => continue,
        };
        if limits.stop != Stop::Terminate {
            return Ok(Some(reason));
        }
        signal(child, Signal::TERM);
        (deadline, stopped) = (elapsed + GRACE, Some(reason));
    }
}

fn nonblocking(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let Some(pipe) = pipe.map(|pipe| File::from(pipe.into())) else { return Ok(None) };
    rustix::io::ioctl_fionbio(&pipe, true)?;
    Ok(Some(pipe))
}

/// Writes what fits, and says whether to go on. A program need not read all of its input.
fn feed(pipe: &mut File, input: &mut &[u8]) -> bool {
    match pipe.write(input) {
        Ok(written) => *input = &input[written..],
        Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
        Err(_) => return false,
    }
    !input.is_empty()
}

/// Reads what is there, and says whether that was the end.
fn read(pipe: &File, bytes: &mut Vec<u8>, limit: usize) -> io::Result<bool> {
    let room = PIPE_BYTES.min(limit - bytes.len());
    match pipe.take(room as u64).read_to_end(bytes) {
        Err(cause) if cause.kind() == ErrorKind::WouldBlock => Ok(false),
        count => Ok(count? < room || bytes.len() == limit),
    }
}

/// Becomes readable when the child exits.
#[cfg(target_os = "linux")]
fn exit_descriptor(child: &Child) -> Option<OwnedFd> {
    rustix::process::pidfd_open(Pid::from_child(child), rustix::process::PidfdFlags::empty()).ok()
}

#[cfg(not(target_os = "linux"))]
fn exit_descriptor(_: &Child) -> Option<OwnedFd> {
    None
}

/// Leaves the child unreaped, so that its id still names it and its group, and no other.
fn has_exited(child: &Child) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options), Ok(None))
}

fn signal(child: &Child, signal: Signal) {
    let pid = Pid::from_child(child);
    let _ = kill_process_group(pid, signal).or_else(|_| kill_process(pid, signal));
}
