//! Ways to put a real engine in trouble.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Stdio};

use rustix::process::Signal;

use crate::harness::{BELAY, Machine, Ran, run, signal, wait_for, wait_until};

/// Written past the test runner, which hides what a passing test prints.
pub fn report(line: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("\n{test}: {line}\n").as_bytes()).unwrap();
}

/// Whether `probe` succeeds. If not, it says that the test is skipped.
pub fn can(what: &str, probe: &[&str]) -> bool {
    let output = Command::new(probe[0]).args(&probe[1..]).output();
    let works = output.is_ok_and(|output| output.status.success());
    if !works {
        report(&format!("SKIPPED, since this machine cannot {what}: `{}` fails", probe.join(" ")));
    }
    works
}

pub fn can_trace() -> bool {
    // Past 1, Yama lets only root attach to a running process.
    let scope = "[ $(id -u) = 0 ] || ! grep -qs '[23]' /proc/sys/kernel/yama/ptrace_scope";
    can("trace a process", &["strace", "true"]) && can("attach to a process", &["sh", "-c", scope])
}

/// Runs the calling test again, as root of new user and mount namespaces, where it calls `body`.
pub fn in_namespace<Body: FnOnce()>(body: Body) {
    const INSIDE: &str = "BELAY_TEST_IN_NAMESPACE";
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    if can("make a user namespace", &["unshare", "-Urm", "mount", "-t", "tmpfs", "none", "/tmp"]) {
        let (_, test) = std::any::type_name::<Body>().split_once("::").unwrap();
        let ran = run(Command::new("unshare")
            .arg("-Urm")
            .arg(std::env::current_exe().unwrap())
            .args(["--exact", test.trim_end_matches("::{{closure}}")])
            .env(INSIDE, "1")
            .stderr(Stdio::inherit()));
        assert!(ran.stdout.contains("ok. 1 passed"), "{ran:?}");
    }
}

pub fn can_use_fuse() -> bool {
    can(
        "mount with FUSE",
        &["sh", "-c", "bindfs --version && [ -r /dev/fuse ] && [ -w /dev/fuse ]"],
    )
}

/// Puts a machine's empty workspace on a file system that has only the plain rename. Its files are in `../behind`.
pub struct Fuse {
    bindfs: Child,
    place: PathBuf,
}

impl Fuse {
    pub fn under(machine: &Machine) -> Self {
        let (behind, place) = (machine.root.join("behind"), machine.workspace.clone());
        fs::create_dir(&behind).unwrap();
        let mut command = Command::new("bindfs");
        let bindfs = command.args(["-f", "--no-allow-other"]).args([&behind, &place]).spawn();
        let mut fuse = Self { bindfs: bindfs.unwrap(), place };
        wait_until("the mount", || {
            assert!(fuse.bindfs.try_wait().unwrap().is_none(), "bindfs has ended");
            fuse.place.metadata().unwrap().dev() != behind.metadata().unwrap().dev()
        });
        fuse
    }
}

impl Drop for Fuse {
    fn drop(&mut self) {
        run(Command::new("fusermount").arg("-uz").arg(&self.place));
        let _ = self.bindfs.kill();
        self.bindfs.wait().unwrap();
    }
}

/// An engine that file permissions bind, even as root, and that strace may attach to.
pub struct Engine(Child);

impl Engine {
    pub fn start(machine: &Machine) -> Self {
        /// CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH and CAP_FOWNER.
        const OVERRIDES: [libc::c_ulong; 3] = [1, 2, 3];
        Self::without(machine, &OVERRIDES)
    }

    pub fn without(machine: &Machine, capabilities: &'static [libc::c_ulong]) -> Self {
        let tracer = libc::c_ulong::from(std::process::id());
        let mut command = machine.command(&["engine", "serve"]);
        // SAFETY: `prctl` is a plain system call with integer arguments. It fails where there is nothing to change.
        unsafe {
            command.pre_exec(move || {
                capabilities.iter().for_each(|&it| _ = libc::prctl(libc::PR_CAPBSET_DROP, it));
                libc::prctl(libc::PR_SET_PTRACER, tracer);
                Ok(())
            });
        }
        let mut child = command.current_dir("/").stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line.trim(), r#"{"Ok":true}"#);
        Self(child)
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn kill(&mut self) {
        let _ = self.0.kill();
        self.0.wait().unwrap();
    }

    pub fn restart(&mut self, machine: &Machine) {
        self.kill();
        *self = Self::start(machine);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.kill();
    }
}

/// What happens at which call, in strace's words. Each thread counts its own calls.
#[derive(Debug, Clone, Copy)]
pub struct Fault {
    pub call: &'static str,
    pub effect: &'static str,
    pub nth: usize,
    /// Whether every later call suffers it too.
    pub lasts: bool,
}

pub const KILL: &str = "signal=KILL";
pub const PAUSE: &str = "signal=STOP";

impl Fault {
    pub fn at(call: &'static str, effect: &'static str, nth: usize) -> Self {
        Self { call, effect, nth, lasts: false }
    }
}

/// Tries `fault` at one call after another, until `attempt` says that the work ended before it struck.
pub fn sweep(fault: Fault, attempt: impl FnMut(Fault) -> bool) {
    sweep_every(1, fault, attempt);
}

/// Tries only one call in `stride`, unless `BELAY_TEST_EVERY_CALL` is set.
pub fn sweep_every(stride: usize, fault: Fault, mut attempt: impl FnMut(Fault) -> bool) {
    // The database writes each page in two calls, and nothing tells one page from the next.
    let stride = stride * if fault.call == "pwrite64" { 9 } else { 1 };
    let is_sampled = std::env::var_os("BELAY_TEST_EVERY_CALL").is_none();
    let calls = (1..).step_by(if is_sampled { stride } else { 1 });
    let struck = calls.take_while(|&nth| attempt(Fault { nth, ..fault })).count();
    assert!(struck > 0, "{fault:?} never struck");
    println!("struck {struck} times: {fault:?}");
}

pub struct Tracer {
    strace: Child,
    _messages: BufReader<ChildStderr>,
    log: PathBuf,
    ending: Signal,
}

impl Tracer {
    pub fn attach(machine: &Machine, engine: &Engine, fault: Fault) -> Self {
        Self::attach_at(&[], machine, engine, fault)
    }

    /// Strikes only calls on these files of the workspace or, with none, all calls.
    pub fn attach_at(files: &[&str], machine: &Machine, engine: &Engine, fault: Fault) -> Self {
        let Fault { call, effect, nth, lasts } = fault;
        let log = machine.root.join("strace.log");
        let mut strace = Command::new("strace")
            // Threads are followed, but not the programs that the engine runs.
            .args(["-f", "--detach-on=execve"])
            .args(files.iter().flat_map(|file| ["-P".into(), machine.workspace.join(file)]))
            .args(["-p", &engine.pid().to_string(), "-e", &format!("trace={call}"), "-e"])
            .arg(format!("inject={call}:{effect}:when={nth}{}", if lasts { "+" } else { "" }))
            .arg("-o")
            .arg(&log)
            .env("LC_ALL", "C")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut messages, mut line) =
            (BufReader::new(strace.stderr.take().unwrap()), String::new());
        messages.read_line(&mut line).unwrap();
        assert!(line.contains("attached"), "{line}");
        // Asked to leave, strace can wait for ever on an engine that is dying. Killed, it can leave an error half made.
        let ending = if effect.starts_with("error") { Signal::TERM } else { Signal::KILL };
        Self { strace, _messages: messages, log, ending }
    }

    /// True once a [`PAUSE`] has stopped the engine, and false if `client` ends first.
    pub fn wait_for_pause(&self, client: &mut Child) -> bool {
        wait_for("the engine to pause", || {
            if fs::read_to_string(&self.log).unwrap().contains("stopped by SIGSTOP") {
                Some(true)
            } else {
                client.try_wait().unwrap().map(|_| false)
            }
        })
    }

    /// Lets go of the engine, and says whether an error was injected.
    pub fn detach(self) -> bool {
        let log = self.log.clone();
        drop(self);
        fs::read_to_string(log).unwrap().contains("(INJECTED)")
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        signal(self.strace.id(), self.ending);
        self.strace.wait().unwrap();
    }
}

/// Starts `belay --json`, for [`finish`] to collect.
pub fn spawn(machine: &Machine, arguments: &[&str]) -> Child {
    let mut command = machine.program(BELAY);
    command.arg("--json").args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(client: Child) -> Ran {
    let output = client.wait_with_output().unwrap();
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
        bytes: output.stdout,
    }
}

/// Starts a turn, and returns when `script` has run. The turn's closing snapshot is taken at [`finish`].
pub fn open_turn(machine: &Machine, script: &str) -> Child {
    let script = format!("set -e\n{script}\necho; read -r _ || true");
    let mut client = spawn(machine, &["run", "--", "sh", "-c", &script]);
    let mut line = String::new();
    BufReader::new(client.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line == "\n", "{line} {:?}", finish(client));
    client
}

pub fn lost_its_engine(ran: &Ran) -> bool {
    ran.stderr.contains("engine stopped")
}

#[track_caller]
pub fn assert_store_is_whole(machine: &Machine) {
    let ran = machine.belay(&["doctor"]);
    assert!(ran.status == 0 && ran.stdout.contains("encrypted and whole"), "{ran:?}");
}
