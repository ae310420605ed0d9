//! Processes as `/proc` shows them. Where there is none, no process is found.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The flag of a process that has begun to exit.
const EXITING: u64 = 4;

/// The processes that existed at some moment. The inode tells one from a later one with its id.
#[derive(Default)]
pub struct ProcessList(HashSet<(u32, u64)>);

impl ProcessList {
    pub fn take() -> Self {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let named = |it: fs::DirEntry| Some((it.file_name().to_str()?.parse().ok()?, it.ino()));
        Self(entries.filter_map(named).collect())
    }

    /// Those that are not in `earlier`, and still run.
    pub fn since(&self, earlier: &Self) -> Vec<Process> {
        let new = self.0.difference(&earlier.0).filter_map(|&(pid, _)| Process::read(pid));
        new.filter(|it| !it.is_ending && it.id.pid != std::process::id()).collect()
    }
}

/// Ids are reused, so a process is known by its start as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Id {
    pub pid: u32,
    pub started: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Process {
    pub id: Id,
    pub parent: u32,
    pub session: u32,
    pub is_ending: bool,
    /// Whether it is `sleep`, which writes nothing and starts nothing.
    pub is_inert: bool,
    /// Rises whenever it reaps a child.
    pub faults_of_children: u64,
    ticks: u64,
}

/// What a process and the children that it has reaped have written, in bytes.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// To anything, pipes and terminals too.
    pub written: u64,
    /// In pages of files that were not waiting to go to the disk already.
    pub dirtied: u64,
}

/// A regular file that a process has open for writing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OpenFile {
    /// As bytes, which need not be text.
    pub place: Vec<u8>,
    pub size: u64,
    pub changed: (i64, i64),
}

impl Process {
    pub fn still_runs(&self) -> bool {
        Self::read(self.id.pid).is_some_and(|now| now.id == self.id && !now.is_ending)
    }

    pub fn read(pid: u32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name before these fields may itself hold spaces and brackets.
        let (name, fields) = stat.split_at(stat.iter().rposition(|&byte| byte == b')')?);
        let fields: Vec<_> = str::from_utf8(fields).ok()?.split_ascii_whitespace().collect();
        let number = |at: usize| fields.get(at)?.parse::<u64>().ok();
        Some(Self {
            id: Id { pid, started: number(20)? },
            parent: number(2)? as u32,
            session: number(4)? as u32,
            is_ending: number(7)? & EXITING != 0 && number(18)? <= 1,
            is_inert: name.ends_with(b"(sleep"),
            faults_of_children: number(9)?,
            ticks: number(12)? + number(13)?,
        })
    }

    /// Those above it, nearest first, up to the engine.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let chain = std::iter::successors(Self::read(self.parent), |it| Self::read(it.parent));
        // A reused id could close the chain into a ring.
        chain.take(64).take_while(|it| it.id.pid != std::process::id())
    }

    /// Rises whenever it runs.
    pub fn run_count(&self) -> u64 {
        let status = self.text("status");
        let switches = ["voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"];
        self.ticks + switches.iter().filter_map(|name| field(&status, name)).sum::<u64>()
    }

    /// Nothing for one that hides it, as those that hold keys do.
    pub fn output(&self) -> Option<Output> {
        let io = self.text("io");
        Some(Output { written: field(&io, "wchar")?, dirtied: field(&io, "write_bytes")? })
    }

    pub fn open_files(&self) -> Vec<OpenFile> {
        let open = |link: fs::DirEntry| {
            // A descriptor's link has the permissions that it was opened with.
            link.metadata().ok().filter(|link| link.mode() & 0o200 != 0)?;
            let place = link.path().read_link().ok().filter(|place| place.is_absolute())?;
            let file = link.path().metadata().ok().filter(fs::Metadata::is_file)?;
            let place = place.into_os_string().into_encoded_bytes();
            Some(OpenFile { place, size: file.size(), changed: (file.ctime(), file.ctime_nsec()) })
        };
        fs::read_dir(self.path("fd")).into_iter().flatten().flatten().filter_map(open).collect()
    }

    pub fn has_variable(&self, assignment: &str) -> bool {
        let environment = fs::read(self.path("environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|entry| entry == assignment.as_bytes())
    }

    /// Whether it is `belay hook`, or the shell that runs that.
    pub fn is_hook(&self) -> bool {
        let line = self.text("cmdline");
        line.ends_with("\0hook\0") || line.ends_with(" hook\0")
    }

    pub fn reads_a_terminal(&self) -> bool {
        self.path("fd/0").read_link().is_ok_and(|input| {
            input.starts_with("/dev/pts") || input.to_string_lossy().starts_with("/dev/tty")
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.id.pid).into()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into()
    }
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.trim().parse().ok())
}

/// The system's id for this boot, and its start in seconds since 1970.
pub fn boot() -> (String, i64) {
    let read = |file| fs::read_to_string(file).unwrap_or_default();
    let began = read("/proc/stat").lines().find_map(|it| it.strip_prefix("btime ")?.parse().ok());
    (read("/proc/sys/kernel/random/boot_id"), began.unwrap_or_default())
}
