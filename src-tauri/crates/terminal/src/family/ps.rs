//! Processes as the BSD `ps` shows them, for systems with no `/proc`.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, getsid};

use super::{Identity, Process};

/// `lsof` can hang on a network mount.
const TIME_LIMIT: Duration = Duration::from_secs(30);

fn printed(program: &str, arguments: &[&str]) -> String {
    let output = belay_os::process::output(Command::new(program).args(arguments), TIME_LIMIT);
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

/// Leaves out those that have exited and only wait to be reaped.
pub(super) fn processes(_since: Option<i32>) -> Vec<Process> {
    let process = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [pid, parent, state, started @ ..] = &fields[..] else { return None };
        let pid = pid.parse().ok().filter(|_| !state.starts_with('Z'))?;
        let started = BuildHasherDefault::<DefaultHasher>::default().hash_one(started);
        Some(Process {
            identity: Identity { pid, started },
            parent: parent.parse().ok()?,
            session: getsid(Some(Pid::from_raw(pid)?)).ok()?.as_raw_pid(),
        })
    };
    printed("/bin/ps", &["-axo", "pid=,ppid=,state=,lstart="]).lines().filter_map(process).collect()
}

/// Looks up processes by their ids.
pub(super) fn finder() -> impl Fn(i32) -> Option<Process> {
    let all = processes(None);
    move |pid| all.iter().find(|process| process.identity.pid == pid).copied()
}

/// Asking would take one `ps` for each process, so a daemon is not found here.
pub(super) fn mark_of(_pid: i32) -> Option<String> {
    None
}

pub(crate) fn command_line(pid: i32) -> Option<Vec<OsString>> {
    let line = printed("/bin/ps", &["-ww", "-o", "command=", "-p", &pid.to_string()]);
    let words: Vec<OsString> = line.split_whitespace().map(Into::into).collect();
    (!words.is_empty()).then_some(words)
}

pub(crate) fn current_folder(pid: i32) -> Option<PathBuf> {
    let arguments = ["-a", "-d", "cwd", "-Fn", "-p", &pid.to_string()];
    let listed = printed("/usr/sbin/lsof", &arguments);
    listed.lines().find_map(|line| line.strip_prefix('n')).map(Into::into)
}

/// `ps` does not tell what a process waits for.
pub(crate) fn reads_nothing(_: i32) -> bool {
    false
}
