//! Processes as `/proc` shows them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::{Identity, MARK, Process};

/// Leaves out those that have exited and only wait to be reaped. With `since`, it may also leave out those that were
/// started before that process.
pub(super) fn processes(since: Option<i32>) -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids: Vec<i32> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // Ids rise, until they start again from the bottom.
    let first = since.filter(|&first| newest_pid() >= Some(first)).unwrap_or(0);
    pids.into_iter().filter(|&pid| pid >= first).filter_map(process).collect()
}

fn newest_pid() -> Option<i32> {
    fs::read_to_string("/proc/loadavg").ok()?.split_whitespace().next_back()?.parse().ok()
}

fn process(pid: i32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name before these fields may itself hold spaces and brackets.
    let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let fields: Vec<&str> = fields.split_ascii_whitespace().collect();
    let (state, threads) = (*fields.first()?, *fields.get(17)?);
    if matches!(state, "Z" | "X") && threads == "1" {
        return None;
    }
    Some(Process {
        identity: Identity { pid, started: fields.get(19)?.parse().ok()? },
        parent: fields.get(1)?.parse().ok()?,
        session: fields.get(3)?.parse().ok()?,
    })
}

/// Looks up processes by their ids.
pub(super) fn finder() -> impl Fn(i32) -> Option<Process> {
    process
}

pub(super) fn mark_of(pid: i32) -> Option<String> {
    let environment = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let mut entries = environment.split(|&byte| byte == 0);
    let mark = entries.find_map(|entry| entry.strip_prefix(MARK.as_bytes())?.strip_prefix(b"="))?;
    String::from_utf8(mark.into()).ok()
}

pub(crate) fn command_line(pid: i32) -> Option<Vec<OsString>> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    // A program that sets its title pads it with NULs.
    let end = line.iter().rposition(|&byte| byte != 0)?;
    Some(line[..=end].split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).into()).collect())
}

pub(crate) fn current_folder(pid: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// Whether the process and all below it are only computing, sleeping or waiting for each other.
pub(crate) fn reads_nothing(pid: i32) -> bool {
    const OTHER_WAITS: [&str; 4] = ["nanosleep", "do_wait", "sigsuspend", "pipe_"];
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else { return true };
    threads.flatten().all(|thread| {
        let read = |name| fs::read_to_string(thread.path().join(name)).unwrap_or_default();
        let (stat, wait) = (read("stat"), read("wchan"));
        let state = stat.rsplit(')').next().and_then(|rest| rest.split_whitespace().next());
        (state != Some("S") || OTHER_WAITS.iter().any(|it| wait.contains(it)))
            && read("children").split_whitespace().flat_map(str::parse).all(reads_nothing)
    })
}
