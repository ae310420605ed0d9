//! The environment of the user's login shell, which a program started from the desktop lacks.

use std::ffi::{CStr, OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_os::process::{self, Limits, Stop};

use crate::{Environment, Host, variable};

/// The shell answers in a file, where nothing that a profile prints can mix with it.
const ANSWER: &str = "BELAY_ENVIRONMENT_FILE";
const SCRIPT: &str = r#"/usr/bin/env -0 > "$BELAY_ENVIRONMENT_FILE""#;
/// These describe one shell process, not the user's set-up.
const TRANSIENT: [&str; 5] = [ANSWER, "_", "OLDPWD", "PWD", "SHLVL"];

#[derive(Clone)]
pub struct Login {
    pub env: Environment,
    /// Why `env` is only this process's own.
    pub problem: Option<String>,
}

impl Login {
    pub fn path(&self) -> OsString {
        variable(&self.env, "PATH").unwrap_or_default().into()
    }
}

pub fn ask(host: &Host) -> Login {
    let shell = shell(&host.env);
    let (mut env, problem) = match read_environment(&shell, host) {
        Ok(env) => (env, None),
        Err(cause) => {
            let problem = format!(
                "Your login shell, {}, {cause}, so agents that only its PATH leads to are not \
                 found. Check its start-up files, then refresh the list of agents.",
                shell.display()
            );
            (host.env.clone(), Some(problem))
        }
    };
    env.retain(|(name, _)| !TRANSIENT.iter().any(|transient| name == transient));
    Login { env, problem }
}

/// `$SHELL`, or else the account's shell.
pub fn shell(env: &[(OsString, OsString)]) -> PathBuf {
    variable(env, "SHELL").map(PathBuf::from).or_else(account_shell).unwrap_or("/bin/sh".into())
}

/// A command that runs in `folder` with only these variables, and cannot reach a terminal.
pub fn isolated(program: &Path, env: &[(OsString, OsString)], folder: &Path) -> Command {
    let mut command = Command::new(program);
    process::detach(&mut command).env_clear().envs(env.iter().cloned());
    command.env("PWD", folder).current_dir(folder);
    command
}

fn read_environment(shell: &Path, host: &Host) -> Result<Environment, String> {
    let cannot_start = |cause: io::Error| format!("could not be started ({cause})");
    let scratch =
        tempfile::Builder::new().prefix("belay-login-").tempdir().map_err(cannot_start)?;
    let answer = scratch.path().join("environment");
    // Version managers load only in interactive shells. But some profiles hand an interactive
    // shell over to tmux or another shell, which never runs the script: hence the second try.
    // The third is for tcsh, which takes -l only on its own.
    for flags in [&["-i", "-l", "-c"][..], &["-l", "-c"], &["-i", "-c"]] {
        let mut command = isolated(shell, &host.env, scratch.path());
        command.args(flags).arg(SCRIPT).env(ANSWER, &answer);
        // What a profile starts in the background, such as ssh-agent, lives on.
        let limits = Limits { stop: Stop::Kill, ..Limits::time(host.time_limit) };
        let ran = command.spawn().and_then(|shell| process::wait(shell, &[], &limits));
        let is_late = ran.map_err(cannot_start)?.stopped.is_some();
        let bytes = std::fs::read(&answer).unwrap_or_default();
        if bytes.ends_with(b"\0") {
            return Ok(bytes.split(|&byte| byte == 0).filter_map(parse_variable).collect());
        }
        if is_late {
            return Err(format!("did not finish starting within {:?}", host.time_limit));
        }
    }
    Err("exited without giving its environment".into())
}

fn parse_variable(entry: &[u8]) -> Option<(OsString, OsString)> {
    let equals = entry.iter().position(|&byte| byte == b'=')?;
    Some((
        OsStr::from_bytes(&entry[..equals]).into(),
        OsStr::from_bytes(&entry[equals + 1..]).into(),
    ))
}

fn account_shell() -> Option<PathBuf> {
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let mut strings = vec![0; 64 << 10];
    let mut found = std::ptr::null_mut();
    // SAFETY: every pointer is to live memory of the stated size. `found` stays null or points to
    // `entry`, filled in, whose strings end in NUL and lie in `strings`.
    let shell = unsafe {
        let (buffer, size) = (strings.as_mut_ptr(), strings.len());
        libc::getpwuid_r(libc::getuid(), entry.as_mut_ptr(), buffer, size, &mut found);
        CStr::from_ptr(found.as_ref()?.pw_shell.as_ref()?)
    };
    (!shell.is_empty()).then(|| OsStr::from_bytes(shell.to_bytes()).into())
}
