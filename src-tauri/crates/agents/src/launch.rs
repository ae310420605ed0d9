//! Turns a request to start something into the arguments and environment that do it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use belay_protocol::terminals::Launch;
use belay_protocol::{Error, Result};

use crate::known::ConversationStart;
use crate::locate::{self, Located};
use crate::{Agents, StatusRules, detect, login, recognise, variable, with_path};

#[derive(Debug, Clone, Default)]
pub struct LaunchPlan {
    pub title: String,
    pub argv: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub is_shell: bool,
    /// The first prompt, when it could not go in `argv`.
    pub prompt_to_type: Option<String>,
    /// `argv` without what Belay added for its own ends, if that differs.
    pub plain_argv: Option<Vec<OsString>>,
    /// The id that the agent was given for its conversation.
    pub conversation: Option<String>,
    pub is_resumed: bool,
    /// The name of the profile whose hooks and host tools it was offered.
    pub profile: Option<String>,
    pub hooks: Hooks,
    /// Whether those hooks have been seen to tell of tool calls.
    pub reports_tools: bool,
    pub status: StatusRules,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Hooks {
    /// The profile has none.
    #[default]
    None,
    Added {
        /// What the user should know beforehand.
        note: Option<String>,
    },
    /// With the reason.
    LeftOut(String),
}

impl Agents {
    /// Runs no probe. `env` gains the login shell's PATH only if the program cannot do without it.
    pub fn plan(&self, launch: &Launch, env: &[(OsString, OsString)]) -> Result<LaunchPlan> {
        match launch {
            Launch::Agent { name, prompt, arguments } => {
                let prompt = prompt.as_deref().filter(|prompt| !prompt.trim().is_empty());
                self.plan_agent(name, arguments.as_deref(), ConversationStart::New { prompt }, env)
            }
            Launch::Command { argv } => {
                self.plan_command(argv.iter().cloned().map(OsString::from).collect(), env)
            }
            Launch::CommandLine { line } => self.plan_line(line, env),
            Launch::Tool { argv, title } => {
                let plan = self.plan(&Launch::Command { argv: argv.clone() }, env)?;
                Ok(LaunchPlan {
                    is_shell: true,
                    title: title.clone().unwrap_or(plan.title),
                    ..plan
                })
            }
            Launch::Shell => self.plan_shell(env),
        }
    }

    fn plan_command(
        &self,
        argv: Vec<OsString>,
        env: &[(OsString, OsString)],
    ) -> Result<LaunchPlan> {
        argv.iter().try_for_each(|arg| refuse_nul(arg))?;
        let command =
            Path::new(argv.first().filter(|word| !word.is_empty()).ok_or_else(no_command)?);
        let mut plan = LaunchPlan {
            title: file_name(command),
            argv: argv.clone(),
            env: env.to_vec(),
            status: self.status_rules(&argv).unwrap_or_default(),
            ..LaunchPlan::default()
        };
        // Only the terminal knows the folder that a relative path starts from.
        if command.is_relative() && belay_os::path::has_slash(command) {
            return Ok(plan);
        }
        let known = self.find_profile(|profile| command == &profile.command);
        let hint = match known.and_then(|profile| profile.install) {
            Some(install) => format!("Install it with: {install}"),
            None => "Check the spelling, or give the full path of a program.".into(),
        };
        plan.env = with_path(env, &self.require(command, &[], env, &hint)?.path);
        Ok(plan)
    }

    fn plan_line(&self, line: &str, env: &[(OsString, OsString)]) -> Result<LaunchPlan> {
        refuse_nul(line.as_ref())?;
        let words = shell_words::split(line)
            .unwrap_or_else(|_| line.split_whitespace().map(String::from).collect());
        let first = words.first().ok_or_else(no_command)?;
        let title = recognise::signature(&words)
            .into_iter()
            .next()
            .filter(|name| !name.is_empty() && !name.contains(char::is_whitespace))
            .unwrap_or_else(|| file_name(first.as_ref()));
        let status = self.status_rules(&words.iter().map(OsString::from).collect::<Vec<_>>());
        let status = status.unwrap_or_default();
        let mut plan = LaunchPlan { title, status, is_shell: false, ..self.plan_shell(env)? };
        // A leading space keeps the shell from taking the line for its own flags.
        let line = if line.starts_with(['-', '+']) { format!(" {line}") } else { line.into() };
        plan.argv.extend(["-c".into(), line.into()]);
        Ok(plan)
    }

    fn plan_shell(&self, env: &[(OsString, OsString)]) -> Result<LaunchPlan> {
        let hint = "Choose another shell with: belay config terminal.shell /bin/bash";
        let located = self.require(&login::shell(env), &[], env, hint)?;
        Ok(LaunchPlan { is_shell: true, ..LaunchPlan::of(&located, env) })
    }

    pub(crate) fn require(
        &self,
        command: &Path,
        needs: &[String],
        env: &[(OsString, OsString)],
        hint: &str,
    ) -> Result<Located> {
        let not_found = |reason: String, hint: &str| {
            let login = self.0.login.lock();
            let problem = login.get().and_then(|login| login.problem.clone());
            let message = [reason].into_iter().chain(problem).collect::<Vec<_>>().join(" ");
            Error::not_found(message, hint)
        };
        let path = variable(env, "PATH").unwrap_or_default();
        let located = locate::locate(command, needs, path, || self.login().path())
            .ok_or_else(|| not_found(locate::why_not_found(command), hint))?;
        if let Some(interpreter) = located.missing_interpreter() {
            let reason = detect::needs(&file_name(command), &[interpreter.into()]);
            return Err(not_found(reason, &format!("Install {interpreter}, and try again.")));
        }
        Ok(located)
    }
}

impl LaunchPlan {
    pub(crate) fn of(located: &Located, env: &[(OsString, OsString)]) -> Self {
        Self {
            title: file_name(&located.program),
            argv: vec![located.program.clone().into()],
            env: with_path(env, &located.path),
            ..Self::default()
        }
    }

    /// Sets a variable over any that it has.
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.retain(|(key, _)| key != name);
        self.env.push((name.into(), value.into()));
    }
}

fn file_name(program: &Path) -> String {
    program.file_name().unwrap_or(program.as_os_str()).to_string_lossy().into_owned()
}

pub(crate) fn refuse_nul(text: &OsStr) -> Result<()> {
    if text.as_encoded_bytes().contains(&0) {
        let message = "A command or prompt cannot hold a NUL character.";
        return Err(Error::invalid(message, "Remove it, and try again."));
    }
    Ok(())
}

fn no_command() -> Error {
    Error::invalid("No command was given.", "Name a command to run.")
}
