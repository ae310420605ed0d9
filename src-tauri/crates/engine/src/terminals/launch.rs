//! Starts programs in terminals: for the first time, anew, or to continue a conversation.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_activity::{Input, Program};
use belay_agents::{LaunchPlan, PastConversation};
use belay_ids::{SessionId, TerminalId};
use belay_protocol::terminals::*;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_store::{SessionRow, TerminalRow};
use belay_terminal::{Plan, SpawnError, UMASK_VARIABLE};
use serde::{Deserialize, Serialize};

use super::monitor::{EventLoop, warn};
use super::scratch_copy::ScratchCopy;
use super::{DEFAULT_SIZE, OpenTerminal, Terminals, no_terminal};
use crate::environment::from_wire;
use crate::failure::{Failure, Result, failure};

/// How long a resume waits to see whether the agent knows the conversation.
const RESUME_TIMEOUT: Duration = Duration::from_secs(10);

/// What the store keeps of a terminal, to list it and to start it again. The environment is left out: it holds keys.
#[derive(Serialize, Deserialize)]
pub struct LaunchRecord {
    pub title: String,
    pub command: Vec<OsText>,
    pub is_shell: bool,
    launch: Launch,
    folder: OsText,
    /// The agent's own id for it.
    pub conversation: Option<String>,
    #[serde(default)]
    pub resumes: u32,
    #[serde(default)]
    pub is_confined: bool,
    /// Whether it gives a second opinion, in a `folder` that goes when it exits.
    #[serde(default)]
    pub is_reviewer: bool,
}

pub(super) enum Start {
    New,
    /// In this terminal, under its old scrollback.
    Resumed(TerminalId),
    /// For a second opinion. Its plan is confined already, if it can be.
    InCopy(Arc<ScratchCopy>),
}

impl LaunchRecord {
    pub fn of(row: &TerminalRow) -> Result<Self> {
        serde_json::from_str(&row.recipe).map_err(|_| no_terminal(row.id))
    }

    /// The name of its profile.
    pub fn profile(&self) -> Option<&str> {
        if let Launch::Agent { name, .. } = &self.launch { Some(name) } else { None }
    }

    /// Whether commands can be typed into it, which they cannot into an editor.
    pub fn is_users_shell(&self) -> bool {
        self.launch == Launch::Shell
    }

    /// Its conversation, given the terminals that were started after it.
    pub fn conversation_before<'a>(
        &self,
        mut later: impl Iterator<Item = &'a LaunchRecord>,
    ) -> PastConversation<'_> {
        let is_newest = !later.any(|it| it.profile() == self.profile() && it.folder == self.folder);
        PastConversation { id: self.conversation.as_deref(), is_newest }
    }

    pub(super) fn new(plan: &LaunchPlan, mut launch: Launch, folder: OsText) -> Self {
        // Starting again must not set the agent to the same task again.
        if let Launch::Agent { prompt, .. } = &mut launch {
            *prompt = None;
        }
        let argv = plan.plain_argv.as_ref().unwrap_or(&plan.argv);
        Self {
            title: plan.title.clone(),
            command: argv.iter().cloned().map(OsText::from).collect(),
            is_shell: plan.is_shell,
            launch,
            folder,
            conversation: plan.conversation.clone(),
            resumes: 0,
            is_confined: false,
            is_reviewer: false,
        }
    }

    fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl Terminals {
    pub fn launch_record(&self, terminal: TerminalId) -> Result<LaunchRecord> {
        LaunchRecord::of(&self.terminal_row(terminal)?)
    }

    pub fn keep_conversation(&self, terminal: TerminalId, conversation: Option<String>) {
        let keep = || {
            let record = LaunchRecord { conversation, ..self.launch_record(terminal)? };
            Ok(self.store.set_recipe(terminal, &record.json())?)
        };
        if let Err(Failure(error)) = keep() {
            tracing::warn!("cannot store a conversation's id: {error}");
        }
    }

    fn exited_terminal(&self, terminal: TerminalId) -> Result<(TerminalRow, LaunchRecord)> {
        let row = self.terminal_row(terminal)?;
        if self.live(terminal).is_ok() {
            return Err(still_running());
        }
        let launch_record = LaunchRecord::of(&row)?;
        if launch_record.is_reviewer {
            let message = "This agent worked on a copy of the files, which has been removed.";
            return Err(failure(ErrorCode::Invalid, message, "Ask for another second opinion."));
        }
        Ok((row, launch_record))
    }

    /// A caller's environment carries its umask. The window sends none, and its own is looked up.
    pub(super) fn environment(
        &self,
        client: Option<u32>,
        caller: Option<Vec<(OsText, OsText)>>,
    ) -> Vec<(OsString, OsString)> {
        let mut env = self.agents.environment(caller.map(from_wire));
        if env.iter().all(|(name, _)| name != UMASK_VARIABLE) {
            env.extend(client.and_then(umask_of).map(|mask| (UMASK_VARIABLE.into(), mask.into())));
        }
        env
    }

    /// `client` is the process that asks, whose umask the program gets.
    pub fn start(&'static self, mut call: StartTerminal, client: Option<u32>) -> Result<Terminal> {
        let selection =
            self.capabilities.pack_launch(&self.sessions.get(call.session)?, &mut call.launch);
        let prompt =
            if let Launch::Agent { prompt, .. } = &call.launch { prompt.clone() } else { None };
        let terminal =
            self.start_with(call, prompt.filter(|prompt| !prompt.trim().is_empty()), client)?;
        if let Some((selection, terminal)) = selection.zip(self.get(terminal.id)) {
            self.record_sent(&selection, &terminal);
        }
        Ok(terminal)
    }

    /// In the session's folder, with the login shell's environment.
    pub fn start_in_session(
        &'static self,
        session: SessionId,
        launch: Launch,
        size: Option<Size>,
        client: Option<u32>,
    ) -> Result<Terminal> {
        let call = StartTerminal { session, launch, env: None, folder: None, size, sandbox: None };
        self.start(call, client)
    }

    /// `prompt` is what the program works on from its launch.
    pub fn start_with(
        &'static self,
        call: StartTerminal,
        prompt: Option<String>,
        client: Option<u32>,
    ) -> Result<Terminal> {
        let (session, is_from_window) = (self.sessions.get(call.session)?, call.env.is_none());
        let mut env = self.environment(client, call.env);
        if let (Launch::Shell, Some(shell)) = (&call.launch, belay_settings::load(self.home).shell)
        {
            env.retain(|(name, _)| name != "SHELL");
            env.push(("SHELL".into(), shell.into()));
        }
        let mut plan = self.agents.plan(&call.launch, &env)?;
        let folder = call.folder.unwrap_or_else(|| session.folder.clone().into());
        let is_confined = call.sandbox == Some(true);
        let launch_record =
            LaunchRecord { is_confined, ..LaunchRecord::new(&plan, call.launch, folder) };
        let to_type = plan.prompt_to_type.take();
        let prompt = prompt.as_deref().filter(|_| to_type.is_none());
        let terminal = self.spawn(&session, plan, launch_record, call.size, prompt, Start::New)?;
        if let Some(text) = to_type {
            self.send_first_prompt(&terminal, text, !is_from_window)?;
        }
        self.describe(terminal.id)
    }

    pub fn restart(
        &'static self,
        RestartTerminal { terminal, size }: RestartTerminal,
        client: Option<u32>,
    ) -> Result<Terminal> {
        let (row, LaunchRecord { launch, folder, is_confined, .. }) =
            self.exited_terminal(terminal)?;
        let (session, sandbox) = (row.session, Some(is_confined));
        let started = self.start(
            StartTerminal { session, launch, env: None, folder: Some(folder), size, sandbox },
            client,
        )?;
        self.close(CloseTerminal { terminal })?;
        Ok(started)
    }

    pub fn resume(
        &'static self,
        ResumeTerminal { terminal, env, size }: ResumeTerminal,
        client: Option<u32>,
    ) -> Result<Terminal> {
        let (row, earlier) = self.exited_terminal(terminal)?;
        let (session, env) = (self.sessions.get(row.session)?, self.environment(client, env));
        let later = self.store.terminals()?.into_iter().filter(|other| other.id > row.id);
        let later: Vec<_> = later.filter_map(|other| LaunchRecord::of(&other).ok()).collect();
        let plan = self.agents.plan_resume(
            &earlier.launch,
            earlier.conversation_before(later.iter()),
            &env,
        )?;
        let (resumes, is_confined, title) =
            (earlier.resumes + 1, earlier.is_confined, plan.title.clone());
        let launch_record = LaunchRecord {
            resumes,
            is_confined,
            ..LaunchRecord::new(&plan, earlier.launch, earlier.folder)
        };
        // Whatever the earlier program left running could no longer be stopped with its tab.
        self.stop_where(|terminal| terminal.id == row.id && !terminal.is_live());
        let terminal =
            self.spawn(&session, plan, launch_record, size, None, Start::Resumed(row.id))?;
        let is_ready = |it: &OpenTerminal| it.monitor.status().activity != Activity::Working;
        terminal.wait_until(Instant::now() + RESUME_TIMEOUT, is_ready);
        if let Some(status) = terminal.failure() {
            let message = format!(
                "{title} could not continue the conversation, and exited with status {status}."
            );
            let hint = "Its terminal may say why. Starting it again begins a new one.";
            return Err(failure(ErrorCode::Failed, message, hint));
        }
        self.describe(terminal.id)
    }

    pub(super) fn spawn(
        &'static self,
        session: &SessionRow,
        mut plan: LaunchPlan,
        mut launch_record: LaunchRecord,
        size: Option<Size>,
        prompt: Option<&str>,
        start: Start,
    ) -> Result<Arc<OpenTerminal>> {
        let (resumed, copy) = match start {
            Start::New => (None, None),
            Start::Resumed(terminal) => (Some(terminal), None),
            Start::InCopy(copy) => (None, Some(copy)),
        };
        // Shells and editors are the user's own hands.
        launch_record.is_confined |= session.sandbox && !plan.is_shell;
        if launch_record.is_confined && copy.is_none() {
            self.sandboxes.confine_plan(session, &launch_record.launch, &mut plan)?;
        }
        let is_passive = (plan.is_shell || copy.is_some()) && session.is_open();
        let workspace = if is_passive {
            self.sessions.workspace(session)?
        } else {
            self.sessions.activate(session)?
        };
        let earlier = resumed.map(|id| self.store.last_screen(id)).transpose()?.flatten();
        let program = if plan.is_shell { Program::Shell } else { Program::Agent };
        let mut event_loop = EventLoop::new(self, session.id, workspace, &plan, program, copy);
        let monitor = event_loop.monitor.clone();
        self.hook_variables(&monitor).into_iter().for_each(|(name, value)| plan.set(name, value));
        self.secrets.learn_variables(session.id, &plan.env);
        if !plan.is_shell {
            event_loop.try_feed(Input::Launch(prompt.map(String::from)))?;
        }
        let earlier = earlier
            .as_ref()
            .map(|it| (belay_terminal::Size { cols: it.cols, rows: it.rows }, &it.replay[..]));
        let exact = |Size { cols, rows }| belay_terminal::Size { cols, rows };
        let plan = Plan {
            argv: plan.argv,
            env: plan.env,
            folder: launch_record.folder.as_path().into(),
            size: size.map(exact).or(earlier.map(|(size, _)| size)).unwrap_or(exact(DEFAULT_SIZE)),
            scrollback: belay_settings::load(self.home).scrollback as usize,
        };
        let open = || {
            // Under the lock, so that neither a list nor the program's first hook comes before the terminal.
            let mut terminals = self.open.lock();
            if resumed.is_some_and(|id| terminals.contains_key(&id)) {
                return Err(still_running());
            }
            let pty = belay_terminal::Terminal::spawn_with_history(earlier, plan, monitor.clone())
                .map_err(|cause| not_started(&launch_record.title, &cause))?;
            let id = match resumed {
                Some(id) => self.store.revive_terminal(id, &launch_record.json()).map(|()| id)?,
                None => self.store.add_terminal(session.id, &launch_record.json())?,
            };
            let profile = launch_record.profile().map(String::from);
            let terminal =
                Arc::new(OpenTerminal::new(id, session.id, pty, monitor.clone(), profile, self));
            terminals.insert(id, terminal.clone());
            Ok(terminal)
        };
        let terminal = open().inspect_err(|_| _ = warn(event_loop.finish(Input::EndTurn)))?;
        terminal.pty.set_colours(*self.colours.lock());
        event_loop.processes.owner.root = Some(terminal.pty.pid());
        event_loop.terminal = Some(terminal.clone());
        event_loop.start();
        self.events.send(Event::Sessions);
        Ok(terminal)
    }
}

/// Only Linux tells.
fn umask_of(pid: u32) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix("Umask:")?.trim().into()))
}

fn still_running() -> Failure {
    failure(ErrorCode::Busy, "This terminal is still running.", "Stop it first.")
}

fn not_started(title: &str, cause: &SpawnError) -> Failure {
    let (code, hint) = match cause {
        SpawnError::NotFound(_) | SpawnError::MissingInterpreter { .. } => {
            (ErrorCode::NotFound, "Install it, or give its full path.")
        }
        SpawnError::FolderGone(_) => (ErrorCode::NotFound, "Put the folder back, or open another."),
        SpawnError::NotExecutable(_) => (ErrorCode::Failed, "Make it executable with `chmod +x`."),
        _ => (ErrorCode::Failed, "Check that the command runs in your own terminal."),
    };
    failure(code, format!("Belay cannot start {title}: {cause}."), hint)
}
