//! Plans the launch of an agent from its profile.

use std::ffi::OsString;

use belay_protocol::terminals::Launch;
use belay_protocol::{Error, Result};

use crate::inject::first_used;
use crate::launch::refuse_nul;
use crate::locate::{self, Located};
use crate::profile::{Conversation, ID, PROMPT, Profile};
use crate::{Agents, Hooks, LaunchPlan, recognise, with_path};

/// Linux refuses an argument of 128 KiB, so a longer prompt is typed.
pub const PROMPT_ARGUMENT_LIMIT: usize = 100 << 10;

/// How a launch of a known agent starts its conversation.
pub(crate) enum ConversationStart<'a> {
    New { prompt: Option<&'a str> },
    Resumed(PastConversation<'a>),
}

/// A conversation that has ended.
#[derive(Clone, Copy)]
pub struct PastConversation<'a> {
    pub id: Option<&'a str>,
    /// Whether Belay has started the agent in that folder for no other conversation since.
    pub is_newest: bool,
}

impl Agents {
    /// As [`Self::plan`], but continues a conversation and gives no prompt. It never falls back to a new one.
    pub fn plan_resume(
        &self,
        launch: &Launch,
        earlier: PastConversation,
        env: &[(OsString, OsString)],
    ) -> Result<LaunchPlan> {
        let Launch::Agent { name, arguments, .. } = launch else {
            let message = "Only an agent that was started from its profile can be resumed.";
            return Err(Error::failed(message, "Start the command again."));
        };
        self.plan_agent(name, arguments.as_deref(), ConversationStart::Resumed(earlier), env)
    }

    pub(crate) fn plan_agent(
        &self,
        name: &str,
        arguments: Option<&str>,
        opening: ConversationStart,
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
            ConversationStart::Resumed(PastConversation { id, is_newest })
                if profile.conversation.can_resume(id, is_newest) =>
            {
                (plan.conversation, plan.is_resumed) = (id.map(String::from), true);
                naming(&profile.conversation.resume, id.or(profile.conversation.newest.as_deref()))
            }
            ConversationStart::Resumed(_) => return Err(cannot_resume(&profile)),
            ConversationStart::New { prompt } => {
                let Conversation { start, unless, .. } = &profile.conversation;
                if !start.is_empty() && first_used(unless, &own_args).is_none() {
                    plan.conversation = Some(uuid::Uuid::new_v4().to_string());
                    plan.argv.extend(naming(start, plan.conversation.as_deref()));
                }
                refuse_nul(prompt.unwrap_or_default().as_ref())?;
                match prompt.filter(|prompt| prompt.len() <= PROMPT_ARGUMENT_LIMIT) {
                    Some(prompt) if !profile.prompt_args.is_empty() => {
                        let findings =
                            self.0.cache.findings(&located, &profile.args).unwrap_or_default();
                        prompt_arguments(&profile, prompt, &findings.subcommands)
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
        self.equip(&profile, &own_args, &mut plan, hooks_at);
        Ok(plan)
    }

    /// For a command that a client runs itself: as it was given, with the hooks and host tools if it is a known agent.
    pub fn plan_run(&self, argv: Vec<OsString>, env: &[(OsString, OsString)]) -> LaunchPlan {
        let profile = self.find_profile(|it| recognise::matches(it, &argv));
        let mut plan = LaunchPlan { argv, env: env.to_vec(), ..LaunchPlan::default() };
        if let Some(profile) = profile {
            let at = recognise::end_of_command(&profile, &plan.argv);
            let own_args = plan.argv[at..].iter().map(|arg| arg.to_string_lossy().into_owned());
            let own_args: Vec<_> = own_args.take_while(|arg| arg != "--").collect();
            self.equip(&profile, &own_args, &mut plan, at);
        }
        plan
    }

    /// Adds the hooks and host tools, whose arguments go `at` this place.
    fn equip(&self, profile: &Profile, own_args: &[String], plan: &mut LaunchPlan, at: usize) {
        plan.profile = Some(profile.name.clone());
        if self.mcp_url().is_some() {
            // What would displace the user's own setting is left out, and the agent starts all the same.
            let _ = self.inject(profile, &profile.mcp, own_args, plan, at);
        }
        if !profile.hooks.is_empty() {
            plan.hooks = match self.inject(profile, &profile.hooks, own_args, plan, at) {
                Ok(()) => Hooks::Added { note: self.hook_note(profile) },
                Err(reason) => Hooks::LeftOut(reason),
            };
            plan.reports_tools =
                matches!(plan.hooks, Hooks::Added { .. }) && self.reports_tools(profile);
        }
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

    fn profile(&self, name: &str) -> Result<Profile> {
        let profiles = self.profiles();
        // Starting it without the user's own arguments could give it more freedom than they chose.
        let file = self.0.profiles_folder.join(format!("{name}.toml")).display().to_string();
        if let Some(problem) = profiles.problems.iter().find(|problem| problem.starts_with(&file)) {
            return Err(Error::invalid(problem, "Correct or delete that file."));
        }
        profiles.known.iter().find(|profile| profile.name == name).cloned().ok_or_else(|| {
            let names: Vec<_> =
                profiles.known.iter().map(|profile| profile.name.as_str()).collect();
            let hint = format!(
                "Belay knows {}. Any other command runs with: belay start -- COMMAND",
                names.join(", ")
            );
            Error::not_found(format!("There is no agent called {name:.200}."), hint)
        })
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
        Error::invalid(message, "Quote them as you would in a shell.")
    })
}

fn cannot_resume(Profile { title, conversation, .. }: &Profile) -> Error {
    let message = if conversation.resume.is_empty() {
        format!("The profile of {title} does not say how to continue a conversation.")
    } else if conversation.can_resume(None, true) {
        format!(
            "{title} can only be asked for the folder's newest conversation, and a later one has begun."
        )
    } else {
        format!("{title} never told Belay which conversation this was.")
    };
    Error::failed(message, "Start it again, and pick the conversation there.")
}
