//! Finds a program and starts it on a pseudo-terminal, or says why it cannot.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use belay_os::path;
use rustix::fs::{Mode, RawMode};

use crate::Size;
use crate::family::MARK;

/// In a plan's environment, the program's umask in octal. The program itself does not get the variable.
pub const UMASK_VARIABLE: &str = "BELAY_UMASK";

/// Variables that describe the terminal a caller was in, or how the desktop launched the window. They would mislead
/// a program in this terminal: agents choose their keys and escapes by them.
const OUTER_VARIABLES: &str = "COLUMNS LINES TERMCAP TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID \
    TERMINAL_EMULATOR COLORFGBG WINDOWID TMUX TMUX_PANE STY ZELLIJ VTE_VERSION KONSOLE_VERSION XTERM_VERSION \
    KITTY_WINDOW_ID WEZTERM_PANE ALACRITTY_WINDOW_ID ITERM_SESSION_ID LC_TERMINAL LC_TERMINAL_VERSION WT_SESSION \
    DESKTOP_STARTUP_ID XDG_ACTIVATION_TOKEN GIO_LAUNCHED_DESKTOP_FILE GIO_LAUNCHED_DESKTOP_FILE_PID";

#[derive(Debug, Clone)]
pub struct Plan {
    pub argv: Vec<OsString>,
    /// The whole environment. `TERM` and `COLORTERM` are set over it.
    pub env: Vec<(OsString, OsString)>,
    pub folder: PathBuf,
    pub size: Size,
    /// Lines of history.
    pub scrollback: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    #[error("there is no command to run")]
    NoCommand,
    #[error("the folder {} is gone", .0.display())]
    FolderGone(PathBuf),
    #[error("the command {} was not found", .0.display())]
    NotFound(PathBuf),
    #[error("{} is not executable", .0.display())]
    NotExecutable(PathBuf),
    #[error("{} needs the interpreter {interpreter:?}, which was not found", program.display())]
    MissingInterpreter { program: PathBuf, interpreter: PathBuf },
    #[error("no terminal could be opened: {0}")]
    NoTerminal(io::Error),
    #[error("{} could not be started: {cause}", program.display())]
    Failed { program: PathBuf, cause: io::Error },
}

/// Starts the program as the leader of a new session, with `tty` as its controlling terminal.
pub(crate) fn launch(plan: &Plan, tty: &OwnedFd, mark: &str) -> Result<Child, SpawnError> {
    let (name, arguments) = plan.argv.split_first().ok_or(SpawnError::NoCommand)?;
    if !plan.folder.is_dir() {
        return Err(SpawnError::FolderGone(plan.folder.clone()));
    }
    let search = plan.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| &**value);
    let program = find_program(Path::new(name), &plan.folder, search)?;

    let mut command = Command::new(&program);
    command.arg0(name).args(arguments).current_dir(&plan.folder).env_clear();
    command.envs(plan.env.iter().map(|(name, value)| (name, value)));
    for name in OUTER_VARIABLES.split_whitespace().chain([UMASK_VARIABLE]) {
        command.env_remove(name);
    }
    command.env("TERM", "xterm-256color").env("COLORTERM", "truecolor").env(MARK, mark);
    let umask = plan.env.iter().rfind(|(name, _)| name == UMASK_VARIABLE);
    let umask = umask.and_then(|(_, value)| RawMode::from_str_radix(value.to_str()?, 8).ok());
    // portable-pty's own spawn closes the pipe that reports a failed exec, and with it the cause.
    // SAFETY: `take_terminal` makes only system calls that are safe between fork and exec.
    unsafe { command.pre_exec(move || take_terminal(umask)) };
    let mut spawn = || {
        command.stdin(tty.try_clone()?).stdout(tty.try_clone()?).stderr(tty.try_clone()?).spawn()
    };
    spawn().map_err(|cause| SpawnError::Failed { program, cause })
}

fn take_terminal(umask: Option<RawMode>) -> io::Result<()> {
    if let Some(umask) = umask {
        rustix::process::umask(Mode::from_bits_truncate(umask));
    }
    rustix::process::setsid()?;
    rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
    // SAFETY: these calls change only this process, which has one thread, and `none` outlives its use.
    unsafe {
        // Ignored and blocked signals survive exec, and would make Ctrl+C do nothing.
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        // A terminal that another thread is opening is inheritable for a moment.
        #[cfg(target_os = "linux")]
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
    }
    Ok(())
}

/// The file that a shell in `folder` would run for `name`, given the value of its PATH.
pub fn find_program(
    name: &Path,
    folder: &Path,
    search: Option<&OsStr>,
) -> Result<PathBuf, SpawnError> {
    let search = search.unwrap_or(OsStr::new(path::DEFAULT));
    let program = find(name, folder, search)?;
    match missing_interpreter(&program, folder, search) {
        Some(interpreter) => Err(SpawnError::MissingInterpreter { program, interpreter }),
        None => Ok(program),
    }
}

fn find(name: &Path, folder: &Path, search: &OsStr) -> Result<PathBuf, SpawnError> {
    let candidates = || path::candidates_in(folder, name, search);
    candidates().find(|file| path::is_executable(file)).ok_or_else(|| {
        let present = candidates().find(|it| it.is_file() || path::has_slash(name) && it.exists());
        present.map_or_else(|| SpawnError::NotFound(name.into()), SpawnError::NotExecutable)
    })
}

/// Looks at a script's `#!` line, and through `env` to the command that it names.
fn missing_interpreter(program: &Path, folder: &Path, search: &OsStr) -> Option<PathBuf> {
    let mut head = Vec::new();
    File::open(program).ok()?.take(256).read_to_end(&mut head).ok()?;
    let line = head.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let mut words = words.map(|word| Path::new(OsStr::from_bytes(word)));
    let interpreter = words.next()?;
    if !folder.join(interpreter).exists() {
        return Some(interpreter.into());
    }
    if !interpreter.ends_with("env") {
        return None;
    }
    let command = words.find(|word| *word != Path::new("-S"))?;
    // Other options and assignments can change where `env` looks.
    let bytes = command.as_os_str().as_bytes();
    let plain = !bytes.starts_with(b"-") && !bytes.iter().any(|byte| b"=$'\"".contains(byte));
    (plain && find(command, folder, search).is_err()).then(|| command.into())
}
