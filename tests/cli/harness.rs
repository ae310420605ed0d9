use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_protocol::terminals::Attach;
use belay_protocol::{Client, Connection, Home};
use belay_terminal::{Listener, Plan, Size, Terminal};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const BELAY: &str = env!("CARGO_BIN_EXE_belay");

/// All that a test's PATH holds besides `belay`, so that no agent on this machine can be found.
const TOOLS: &str = "sh bash bwrap env cat chmod cmp cp cut date diff dirname git grep head ln ls mkdir mv \
    nohup od printf rm rmdir sed seq setsid sleep stty tail touch tr true wc \
    chgrp chown getfacl getfattr mkfifo setfacl setfattr sqlite3 stat tar truncate";

/// A throwaway user: a home, a Belay with an engine of its own, and an empty `workspace`.
pub struct Machine {
    _folder: TempDir,
    pub root: PathBuf,
    pub workspace: PathBuf,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Stdout exactly.
    pub bytes: Vec<u8>,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["bin", "home", "tmp", "workspace"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        symlink(BELAY, root.join("bin/belay")).unwrap();
        for tool in TOOLS.split_whitespace() {
            let places = ["/usr/bin", "/bin"].map(|folder| Path::new(folder).join(tool));
            if let Some(program) = places.into_iter().find(|program| program.exists()) {
                symlink(program, root.join("bin").join(tool)).unwrap();
            }
        }
        // The system's profile would put this machine's own folders back on a login shell's PATH.
        fs::write(root.join("home/.profile"), format!("PATH={:?}\n", root.join("bin"))).unwrap();
        Self { workspace: root.join("workspace"), root, _folder: folder }
    }

    /// Writes these files, then opens a session on the workspace.
    pub fn with_session(files: &[(&str, &str)]) -> Self {
        let machine = Self::new();
        files.iter().for_each(|(path, text)| machine.write(path, text));
        machine.new_session();
        machine
    }

    pub fn new_session(&self) -> String {
        text(&self.json(&["new", "."])["id"])
    }

    fn env(&self) -> [(&str, PathBuf); 7] {
        [
            ("BELAY_HOME", self.root.join("belay")),
            ("HOME", self.root.join("home")),
            ("PATH", self.root.join("bin")),
            ("TMPDIR", self.root.join("tmp")),
            ("SHELL", "/bin/sh".into()),
            ("LANG", "C.UTF-8".into()),
            // Nothing listens there. Without an address, the bus of whoever runs the tests would be found.
            (
                "DBUS_SESSION_BUS_ADDRESS",
                format!("unix:path={}/no-bus", self.root.display()).into(),
            ),
        ]
    }

    /// Any program, as this user, in the workspace.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env()).current_dir(&self.workspace).stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BELAY);
        command.args(arguments);
        command
    }

    pub fn belay(&self, arguments: &[&str]) -> Ran {
        run(&mut self.command(arguments))
    }

    /// A script that the user runs, outside any turn. It can call `belay`.
    pub fn sh(&self, script: &str) -> Ran {
        run(self.program("/bin/sh").args(["-c", script]))
    }

    /// Runs `belay --json`, which must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.belay(&[&["--json"], arguments].concat()).ok().json()
    }

    /// Runs `belay --json`, which must exit with `status`, and gives its `{code, message, hint, paths}`.
    #[track_caller]
    pub fn error(&self, status: i32, arguments: &[&str]) -> Value {
        let ran = self.belay(&[&["--json"], arguments].concat());
        assert!(ran.status == status && ran.stderr.contains("error:"), "{ran:?}");
        ran.json()["error"].take()
    }

    /// A script that an agent runs, as one turn of the workspace's only session.
    #[track_caller]
    pub fn turn(&self, script: &str) {
        self.belay(&["run", "--", "sh", "-c", script]).ok();
    }

    /// Starts a script as an agent in a terminal that the engine keeps, and gives that terminal's id.
    #[track_caller]
    pub fn start(&self, script: &str) -> String {
        text(&self.json(&["start", "--", "sh", "-c", script])["terminal"])
    }

    /// Waits for text on the newest terminal's screen, and gives all of the screen.
    #[track_caller]
    pub fn wait_for_screen(&self, expected: &str) -> String {
        wait_for(expected, || {
            Some(self.belay(&["read"]).ok().stdout).filter(|it| it.contains(expected))
        })
    }

    /// Runs a script in the terminal that the user sits at.
    pub fn at_keyboard(&self, script: &str) -> Terminal {
        struct Unheard;
        impl Listener for Unheard {
            fn output(&self) {}
            fn exited(&self, _: i32) {}
        }
        let plan = Plan {
            argv: ["sh", "-c", script].map(Into::into).into(),
            env: self.env().map(|(name, value)| (name.into(), value.into())).into(),
            folder: self.workspace.clone(),
            size: Size { cols: 100, rows: 30 },
            scrollback: 1000,
        };
        Terminal::spawn(plan, Arc::new(Unheard)).unwrap()
    }

    /// A connection such as the window has. It starts the engine if need be.
    pub fn client(&self) -> Client {
        let connect = || Connection::existing(&Home::at(&self.root.join("belay"))).unwrap();
        let start = || {
            self.json(&["sessions"]);
            connect().unwrap()
        };
        connect().unwrap_or_else(start).into()
    }

    /// Presses keys in a kept terminal, as a window would, and waits until they have been passed on.
    pub fn press(&self, terminal: &str, keys: &str) {
        let attach = Attach { terminal: terminal.parse().unwrap(), history: None };
        let (_, mut connection) = self.client().attach(&attach).unwrap();
        connection.writer.write_all(keys.as_bytes()).unwrap();
        connection.writer.shutdown(Shutdown::Write).unwrap();
        io::copy(&mut connection.reader, &mut io::sink()).unwrap();
    }

    /// Makes a shell script that can be run. Another process writes it: a file written here could still be open in a
    /// sibling test's fork, and too busy to run.
    pub fn write_script(&self, path: &str, script: &str) {
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        run(self.program("/bin/sh").args(["-c", write, path, script])).ok();
    }

    /// Puts a shell script on the PATH.
    pub fn install(&self, name: &str, script: &str) {
        self.write_script(&format!("../bin/{name}"), script);
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.workspace.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.workspace.join(path)).unwrap()
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.workspace.join(path).symlink_metadata().is_ok()
    }

    pub fn engine_pid(&self) -> Option<u32> {
        self.json(&["engine", "status"])["pid"].as_u64().map(|pid| pid as u32)
    }

    pub fn kill_engine(&self) {
        let pid = self.engine_pid().unwrap();
        signal(pid, Signal::KILL);
        wait_until("the engine to die", || !is_running(pid));
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = self.command(&["engine", "stop", "--force"]).current_dir(&self.root).output();
    }
}

impl std::fmt::Debug for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "status {}\n{}{}", self.status, self.stdout, self.stderr)
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes)
            .unwrap_or_else(|cause| panic!("{cause}: {}", self.stdout))
    }
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
        bytes: output.stdout,
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).into()
}

/// One field of each object in a list, as a list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

pub fn is_running(pid: u32) -> bool {
    let state = run(Command::new("ps").args(["-o", "state=", "-p", &pid.to_string()])).stdout;
    !state.is_empty() && !state.starts_with('Z')
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
pub fn wait_for_text(terminal: &Terminal, expected: &str) -> String {
    wait_for(expected, || Some(terminal.text()).filter(|text| text.contains(expected)))
}
