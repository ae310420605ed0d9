//! What the catalogue of capabilities needs to know of agents, and of other programs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use belay_protocol::agents::Risk;
use belay_protocol::{Error, OsText, Result};

use crate::known::PROMPT_ARGUMENT_LIMIT;
use crate::locate::{self, Interpreter};
use crate::probe::Probe;
use crate::probe::ProbeFailure::{CannotStart, Doubtful};
use crate::{Agents, recognise, with_path};

/// What a program said of itself.
pub struct ProbedTool {
    pub path: PathBuf,
    pub version: Option<String>,
    /// The first lines of its help.
    pub opening: String,
    pub subcommands: Vec<String>,
    pub flags: Vec<String>,
    pub risks: Vec<Risk>,
    pub interpreter: Option<String>,
    pub error: Option<String>,
}

impl Agents {
    /// Looks names up on the caller's PATH, then the login shell's, and runs nothing.
    pub fn tool_finder(
        &self,
        caller_path: Option<&OsText>,
    ) -> impl Fn(&str) -> Option<PathBuf> + use<> {
        let path = self.tool_path(caller_path);
        move |name| belay_os::path::find(name.as_ref(), &path)
    }

    /// Runs a program with `--version` and `--help`.
    pub fn probe_tool(&self, name: &str, caller_path: Option<&OsText>) -> Result<ProbedTool> {
        let path = self.tool_path(caller_path);
        let located =
            locate::locate(name.as_ref(), &[], &path, OsString::new).ok_or_else(|| {
                let hint = "Install it, or check its name.";
                Error::not_found(locate::why_not_found(name.as_ref()), hint)
            })?;
        let probe = Probe {
            program: located.program,
            args: Vec::new(),
            env: with_path(&self.login().env, &located.path),
            time_limit: self.0.host.time_limit,
        };
        let found = probe.run();
        Ok(ProbedTool {
            path: probe.program,
            version: found.version,
            opening: found.opening,
            subcommands: found.subcommands,
            flags: found.flags,
            risks: found.risks,
            interpreter: interpreter_name(located.interpreter),
            error: found.trouble.map(|(CannotStart(reason) | Doubtful(reason))| reason),
        })
    }

    /// The programs without which an agent, installed as `program`, does not run.
    pub fn needs(&self, name: &str, program: &Path) -> Vec<String> {
        let profile = self.find_profile(|profile| profile.name == name);
        let interpreter = interpreter_name(locate::interpreter(program, "".as_ref()));
        interpreter.into_iter().chain(profile.into_iter().flat_map(|it| it.needs)).collect()
    }

    /// The folders whose skills an agent loads for itself. Without a name, it is known by its arguments.
    pub fn skill_folders(&self, name: Option<&str>, argv: &[OsString]) -> Vec<String> {
        let profile = self.find_profile(|profile| recognise::is_meant(profile, name, argv));
        profile.map(|profile| profile.skill_folders).unwrap_or_default()
    }

    /// Whether this first prompt would be an argument, and not typed.
    pub fn takes_prompt(&self, name: &str, prompt: &str) -> bool {
        let profile = self.find_profile(|profile| profile.name == name);
        prompt.len() <= PROMPT_ARGUMENT_LIMIT
            && profile.is_some_and(|it| !it.prompt_args.is_empty())
    }

    fn tool_path(&self, caller_path: Option<&OsText>) -> OsString {
        locate::join(caller_path.map(OsText::as_os_str).unwrap_or_default(), &self.login().path())
    }
}

fn interpreter_name(interpreter: Interpreter) -> Option<String> {
    match interpreter {
        Interpreter::NotNeeded => None,
        Interpreter::Found(path) => Some(path.file_name()?.to_string_lossy().into()),
        Interpreter::Missing(name) => Some(name),
    }
}
