//! `belay run`: one turn around a command that keeps the caller's terminal.

use std::ffi::{OsString, c_int};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use belay_os::process::{is_ignored, shell_status};
use belay_protocol::sandbox::GetSandboxCommand;
use belay_protocol::sessions::{BeginRun, BegunRun, EndRun, Session};
use belay_protocol::{Client, Error, ErrorCode, OsText, Result};
use belay_terminal::SpawnError;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::output::{failed, note, safe};
use crate::selection::Selected;
use crate::terminals::own_env;

/// The ways in which a user ends a command.
const EXIT_SIGNALS: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

const START_HINT: &str =
    "Check its name, that it is executable, and the interpreter on its first line.";

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    confinement: Confinement,
    /// The command and its arguments, after `--`
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Confinement {
    /// Allow writes only inside the workspace, and hide your credentials
    #[arg(long, overrides_with = "sandbox")]
    sandbox: bool,
    /// Use the sandbox, with its network turned off
    #[arg(long)]
    no_network: bool,
}

impl Confinement {
    fn applies(&self, session: &Session) -> bool {
        self.sandbox || self.no_network || session.sandbox
    }

    /// The words to put before a command: none, unless a flag or the session's switch asks for the sandbox.
    /// `command` is left empty for a prefix that serves any.
    pub fn prefix(
        &self,
        client: &mut Client,
        session: &Session,
        command: &[OsString],
    ) -> Result<Vec<OsString>> {
        if !self.applies(session) {
            return Ok(Vec::new());
        }
        let prefix = client.call(&GetSandboxCommand {
            session: session.id,
            command: command.iter().cloned().map(Into::into).collect(),
            env: own_env().unwrap_or_default(),
            network: !self.no_network,
        })?;
        Ok(prefix.into_iter().map(Into::into).collect())
    }
}

pub fn run(mut selected: Selected, Run { confinement, command: argv }: Run) -> Result<ExitCode> {
    let session = selected.id();
    check_program(Path::new(&argv[0]), confinement.applies(&selected.session))?;
    let prefix = confinement.prefix(&mut selected.client, &selected.session, &argv)?;
    let command = argv.iter().cloned().map(Into::into).collect();
    let BegunRun { command, variables, notice } =
        selected.client.call(&BeginRun { session, command, env: own_env() })?;
    notice.inspect(|notice| note(format_args!("note: {}", safe(notice))));
    let command = prefix.iter().cloned().chain(command.into_iter().map(OsString::from));
    let ended = supervise(&command.collect::<Vec<_>>(), variables);
    let is_failure = ended.as_ref().is_ok_and(|&(status, interrupted)| {
        let by_user = |signal| EXIT_SIGNALS.contains(&signal) || signal == SIGPIPE;
        // Bubblewrap turns a signal into a status.
        let relayed = status.code().filter(|_| !prefix.is_empty()).map(|code| code - 128);
        !status.success() && !interrupted && !status.signal().or(relayed).is_some_and(by_user)
    });
    let closed = selected.client.call(&EndRun { session, failed: is_failure });

    let (status, _) = ended
        .map_err(|cause| failed(format_args!("run {}", argv[0].display()), cause, START_HINT))?;
    let status = shell_status(status);
    closed.map_err(|error| {
        let message =
            format!("The command exited with {status}, but its turn was not closed. {error}");
        let hint = "Its changes are still there to review, though they may be listed as outside.";
        Error::new(error.code, message, hint)
    })?;
    Ok(ExitCode::from(status as u8))
}

/// Asked before the turn begins, so that a command that cannot start leaves no turn.
fn check_program(name: &Path, is_sandboxed: bool) -> Result<()> {
    let search = std::env::var_os("PATH");
    let (code, cause) = match belay_terminal::find_program(name, Path::new(""), search.as_deref()) {
        // The sandbox and macOS hand such a file to the shell.
        Ok(file) if cfg!(target_os = "linux") && !is_sandboxed && lacks_interpreter_line(&file) => {
            (ErrorCode::Failed, format!("{} has no #! line", file.display()))
        }
        Ok(_) => return Ok(()),
        Err(cause @ SpawnError::NotExecutable(_)) => (ErrorCode::Forbidden, cause.to_string()),
        Err(cause) => (ErrorCode::NotFound, cause.to_string()),
    };
    Err(Error::new(code, format!("Nothing was run: {cause}."), START_HINT))
}

/// Whether it is text that does not start with `#!`. Every binary has a NUL in its header.
fn lacks_interpreter_line(file: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(file).and_then(|file| file.take(256).read_to_end(&mut head));
    read.is_ok() && !head.starts_with(b"#!") && !head.contains(&0)
}

/// Gives the command's status, and whether the user asked it to end. Such signals stay caught afterwards, so that
/// the closing snapshot is waited for.
fn supervise(
    argv: &[OsString],
    variables: Vec<(String, OsText)>,
) -> io::Result<(ExitStatus, bool)> {
    // Catching a signal that `nohup` has turned off would turn it back on for the command.
    let caught = EXIT_SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGCHLD]);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(caught)?;
    let variables = variables.into_iter().map(|(name, value)| (name, OsString::from(value)));
    // Whatever the command leaves running then stays below this process, where the engine looks for it.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let child = Command::new(&argv[0]).args(&argv[1..]).envs(variables).spawn()?;
    let mut interrupted = false;
    loop {
        for info in signals.wait().filter(|info| info.si_signo != SIGCHLD) {
            interrupted = true;
            // SAFETY: these signals carry their sender, which is 0 for the terminal.
            let is_from_keyboard =
                matches!(info.si_signo, SIGINT | SIGQUIT) && unsafe { info.si_pid() } == 0;
            // The keyboard's go to the whole job, so the command has had that one.
            if !is_from_keyboard && let Some(signal) = Signal::from_named_raw(info.si_signo) {
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        }
        while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
            if pid == Pid::from_child(&child) {
                return Ok((ExitStatus::from_raw(status.as_raw()), interrupted));
            }
        }
    }
}
