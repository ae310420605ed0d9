//! Turns a request to start something into the arguments and environment that do it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use belay_protocol::terminals::Launch;
use belay_protocol::{Error, ErrorCode, Result};

use crate::inject::first_used;
use crate::locate::{self, Located};
use crate::profile::{Conversation, ID, PROMPT, Profile};
use crate::{Agents, StatusRules, detect, login, recognise, variable, with_path};

/// Linux refuses an argument of 128 KiB, so a longer prompt is typed.
const PROMPT_ARGUMENT_LIMIT: usize = 100 << 10;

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
    pub hooks: Hooks,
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

/// How a launch of a known agent starts its conversation.
enum Opening<'a> {
    New { prompt: Option<&'a str> },
    Resumed { id: Option<&'a str> },
}

impl Agents {
    /// Runs no probe. `env` gains the login shell's PATH only if the program cannot do without it.
    pub fn plan(&self, launch: &Launch, env: &[(OsString, OsString)]) -> Result<LaunchPlan> {
        match launch {
            Launch::Agent { name, prompt, arguments } => {
                let prompt = prompt.as_deref().filter(|prompt| !prompt.trim().is_empty());
                self.plan_agent(name, arguments.as_deref(), Opening::New { prompt }, env)
            }
            Launch::Command { argv } => {
                self.plan_command(argv.iter().cloned().map(OsString::from).collect(), env)
            }
            Launch::CommandLine { line } => self.plan_line(line, env),
            Launch::Shell => self.plan_shell(env),
        }
    }

    /// As [`Self::plan`], but continues a conversation and gives no prompt. It never falls back to a new one.
    pub fn plan_resume(
        &self,
        launch: &Launch,
        id: Option<&str>,
        env: &[(OsString, OsString)],
    ) -> Result<LaunchPlan> {
        let Launch::Agent { name, arguments, .. } = launch else {
            let message = "Only an agent that was started from its profile can be resumed.";
            return Err(Error::new(ErrorCode::Failed, message, "Start the command again."));
        };
        self.plan_agent(name, arguments.as_deref(), Opening::Resumed { id }, env)
    }

    fn plan_agent(
        &self,
        name: &str,
        arguments: Option<&str>,
        opening: Opening,
        env: &[(OsString, OsString)],
    ) -> Result<LaunchPlan> {
        let profile = self.profile(name)?;
        let (mut plan, located) = self.plan_program(&profile, env)?;
        let (hooks_at, extra) = (plan.argv.len(), split_arguments(arguments.unwrap_or_default())?);
        plan.argv.extend(extra.iter().map(OsString::from));
        let (mut plain, own_args) = (plan.argv.clone(), [profile.args.clone(), extra].concat());
        let naming = |args: &[String], id: Option<&str>| -> Vec<OsString> {
            args.iter().map(|arg| arg.replace(ID, id.unwrap_or_default()).into()).collect()
        };
        let last = match opening {
            Opening::Resumed { id } if profile.can_resume(id) => {
                plan.conversation = id.map(String::from);
                naming(&profile.conversation.resume, id)
            }
            Opening::Resumed { .. } => return Err(cannot_resume(&profile)),
            Opening::New { prompt } => {
                let Conversation { start, unless, .. } = &profile.conversation;
                if !start.is_empty() && first_used(unless, &own_args).is_none() {
                    plan.conversation = Some(uuid::Uuid::new_v4().to_string());
                    plan.argv.extend(naming(start, plan.conversation.as_deref()));
                }
                refuse_nul(prompt.unwrap_or_default().as_ref())?;
                match prompt.filter(|prompt| prompt.len() <= PROMPT_ARGUMENT_LIMIT) {
                    Some(prompt) if !profile.prompt_args.is_empty() => {
                        let findings = self.0.cache.findings(&located, &profile.args);
                        prompt_arguments(
                            &profile,
                            prompt,
                            &findings.unwrap_or_default().subcommands,
                        )
                    }
                    _ => {
                        plan.prompt_to_type = prompt.map(String::from);
                        Vec::new()
                    }
                }
            }
        };
        plain.extend(last.iter().cloned());
        plan.argv.extend(last);
        plan.plain_argv = Some(plain);
        if !profile.hooks.is_empty() {
            plan.hooks = match self.inject(&profile, &own_args, &mut plan, hooks_at) {
                Ok(()) => Hooks::Added { note: self.hook_note(&profile) },
                Err(reason) => Hooks::LeftOut(reason),
            };
        }
        Ok(plan)
    }

    /// The wrapper, the program, and the arguments and environment that it always gets.
    fn plan_program(
        &self,
        profile: &Profile,
        env: &[(OsString, OsString)],
    ) -> Result<(LaunchPlan, Located)> {
        let file = self.0.profiles_folder.join(format!("{}.toml", profile.name));
        let correct = |key| format!("Install it, or correct the {key} in {}.", file.display());
        let install = profile.install.as_ref().map(|install| format!("Install it with: {install}"));
        let command = locate::expand_home(&profile.command, env);
        let hint = install.unwrap_or_else(|| correct("command"));
        let located = self.require(&command, &profile.needs, env, &hint)?;
        let mut plan = LaunchPlan::of(&located, env);
        (plan.title, plan.status) = (profile.name.clone(), profile.status.clone());
        if let Some((wrapper, args)) = profile.wrapper.split_first() {
            let wrapper = locate::expand_home(wrapper, env);
            let wrapper = self.require(&wrapper, &[], &plan.env, &correct("wrapper"))?;
            plan.env = with_path(&plan.env, &wrapper.path);
            let words = [wrapper.program.into()].into_iter().chain(args.iter().map(OsString::from));
            plan.argv.splice(..0, words);
        }
        plan.argv.extend(profile.args.iter().map(OsString::from));
        profile.env.iter().for_each(|(name, value)| plan.set(name, value));
        Ok((plan, located))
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
        if command.is_relative() && locate::has_folder(command) {
            return Ok(plan);
        }
        let known = self.profiles().known.into_iter().find(|profile| command == &profile.command);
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

    fn profile(&self, name: &str) -> Result<Profile> {
        let profiles = self.profiles();
        // Starting it without the user's own arguments could give it more freedom than they chose.
        let file = self.0.profiles_folder.join(format!("{name}.toml")).display().to_string();
        if let Some(problem) = profiles.problems.iter().find(|problem| problem.starts_with(&file)) {
            return Err(Error::new(ErrorCode::Invalid, problem, "Correct or delete that file."));
        }
        profiles.known.iter().find(|profile| profile.name == name).cloned().ok_or_else(|| {
            let names: Vec<_> =
                profiles.known.iter().map(|profile| profile.name.as_str()).collect();
            let hint = format!(
                "Belay knows {}. Any other command runs with: belay start -- COMMAND",
                names.join(", ")
            );
            Error::new(ErrorCode::NotFound, format!("There is no agent called {name:.200}."), hint)
        })
    }

    fn require(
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
            Error::new(ErrorCode::NotFound, message, hint)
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
    fn of(located: &Located, env: &[(OsString, OsString)]) -> Self {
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

fn prompt_arguments(profile: &Profile, prompt: &str, subcommands: &[String]) -> Vec<OsString> {
    let mut flags_ended = false;
    let fill = |template: &String| {
        flags_ended |= template == "--";
        // A leading space keeps it text. Some parsers look for a subcommand even after `--`.
        let is_mistakable = (prompt.starts_with('-') && !flags_ended)
            || subcommands.iter().any(|name| name == prompt);
        let guard = if template.starts_with(PROMPT) && is_mistakable { " " } else { "" };
        format!("{guard}{}", template.replace(PROMPT, prompt)).into()
    };
    profile.prompt_args.iter().map(fill).collect()
}

fn split_arguments(line: &str) -> Result<Vec<String>> {
    refuse_nul(line.as_ref())?;
    shell_words::split(line).map_err(|cause| {
        let message = format!("The extra arguments have a {cause}.");
        Error::new(ErrorCode::Invalid, message, "Quote them as you would in a shell.")
    })
}

fn cannot_resume(Profile { title, conversation, .. }: &Profile) -> Error {
    let message = if conversation.resume.is_empty() {
        format!("The profile of {title} does not say how to continue a conversation.")
    } else {
        format!("{title} never told Belay which conversation this was.")
    };
    Error::new(ErrorCode::Failed, message, "Start it again, and pick the conversation there.")
}

fn file_name(program: &Path) -> String {
    program.file_name().unwrap_or(program.as_os_str()).to_string_lossy().into_owned()
}

fn refuse_nul(text: &OsStr) -> Result<()> {
    if text.as_encoded_bytes().contains(&0) {
        let message = "A command or prompt cannot hold a NUL character.";
        return Err(Error::new(ErrorCode::Invalid, message, "Remove it, and try again."));
    }
    Ok(())
}

fn no_command() -> Error {
    Error::new(ErrorCode::Invalid, "No command was given.", "Name a command to run.")
}
