//! Lets the command hear signals as if it ran by itself. Bubblewrap passes none on, and any would kill it and all
//! inside it, so it runs with them blocked.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use belay_os::process::{is_ignored, shell_status};
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use rustix::process::{WaitOptions, getpid, set_child_subreaper, wait};

const RELAYED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// A little less than a terminal allows after a hang-up, so that there is time to clean up.
const GRACE: Duration = Duration::from_millis(1500);

pub struct Signals(libc::sigset_t);

impl Signals {
    /// Keeps them waiting from now on. One that is ignored, as under `nohup`, stays so.
    pub fn hold() -> Self {
        // SAFETY: zeros are the empty set, and the calls only fill it in or read it.
        unsafe {
            let mut held = std::mem::zeroed();
            for signal in RELAYED.into_iter().filter(|&signal| !is_ignored(signal)) {
                libc::sigaddset(&mut held, signal);
            }
            libc::signal(SIGCHLD, libc::SIG_DFL);
            libc::sigaddset(&mut held, SIGCHLD);
            block_only(&held);
            Self(held)
        }
    }

    /// Gives the command's status, once no process is left in the sandbox.
    pub fn relay_to(self, mut bubblewrap: Command) -> io::Result<u8> {
        set_child_subreaper(Some(getpid()))?;
        let held = self.0;
        let keep_blocked = move || {
            block_only(&held);
            Ok(())
        };
        // SAFETY: the closure makes one system call.
        let mut child = unsafe { bubblewrap.pre_exec(keep_blocked) }.spawn()?;
        let (outer, mut deadline) = (child.id().cast_signed(), None);
        let status = loop {
            match self.next(deadline) {
                None | Some((SIGCHLD, _)) => {}
                Some((signal, sender)) => {
                    deadline = deadline.or((signal == SIGHUP).then(|| Instant::now() + GRACE));
                    // Between them is the sandbox's own init.
                    match first_child(outer).and_then(first_child) {
                        // The keyboard's go to the whole job, so the command has had that one.
                        Some(_) if sender == 0 && matches!(signal, SIGINT | SIGQUIT) => {}
                        Some(command) => send(command, signal),
                        None => break end(&mut child, signal)?,
                    }
                }
            }
            if let Some(status) = child.try_wait()? {
                break shell_status(status);
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                break end(&mut child, SIGHUP)?;
            }
        };
        // The init is ours now. Its end takes all the others with it.
        while let Some(init) = first_child(std::process::id().cast_signed()) {
            send(init, SIGKILL);
            wait(WaitOptions::empty())?;
        }
        Ok(status as u8)
    }

    /// A signal and its sender, which is 0 for the terminal.
    fn next(&self, deadline: Option<Instant>) -> Option<(c_int, i32)> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let left = left.map(|left| libc::timespec {
            tv_sec: left.as_secs() as _,
            tv_nsec: left.subsec_nanos() as _,
        });
        // SAFETY: the pointers are to live values or null, and these signals carry a sender.
        unsafe {
            let mut info = std::mem::zeroed();
            let limit = left.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
            let signal = libc::sigtimedwait(&self.0, &mut info, limit);
            (signal > 0).then(|| (signal, info.si_pid()))
        }
    }
}

/// Undoes the blocking that the command would inherit.
pub fn release() {
    // SAFETY: zeros are the empty set.
    block_only(&unsafe { std::mem::zeroed() });
}

fn block_only(signals: &libc::sigset_t) {
    // SAFETY: the set outlives the call.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, signals, std::ptr::null_mut()) };
}

fn end(bubblewrap: &mut std::process::Child, signal: c_int) -> io::Result<i32> {
    bubblewrap.kill()?;
    Ok(bubblewrap.wait()?.code().unwrap_or(128 + signal))
}

fn send(pid: i32, signal: c_int) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

fn first_child(pid: i32) -> Option<i32> {
    let children = std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).ok()?;
    children.split_whitespace().next()?.parse().ok()
}
