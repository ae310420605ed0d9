//! Opens a file in the user's own editor.

mod command;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use belay_agents::{Agents, LaunchPlan};
use belay_ids::TerminalId;
use belay_protocol::editor::OpenInEditor;
use belay_protocol::terminals::{CloseTerminal, Launch, Terminal};
use belay_protocol::{ErrorCode, Home, OsText};
use derive_new::new;

use self::command::{Editor, HINT, Source, USUAL};
use crate::failure::{Result, failure};
use crate::paths::{inside, on_disk};
use crate::sessions::Sessions;
use crate::terminals::Terminals;

/// An editor that cannot start, for want of a display or of a library, has said so by then.
const EARLY_FAILURE: Duration = Duration::from_millis(700);

#[derive(new)]
pub struct Editors {
    home: &'static Home,
    agents: &'static Agents,
    sessions: &'static Sessions,
    terminals: &'static Terminals,
}

impl Editors {
    pub fn open(
        &'static self,
        call: OpenInEditor,
        client: Option<u32>,
    ) -> Result<Option<Terminal>> {
        let OpenInEditor { session, path, line, size } = call;
        let folder = self.sessions.get(session)?.folder;
        let file = on_disk(&folder, &inside(&path)?);
        // An editor would wait for ever on a pipe.
        if !file.is_file() {
            let message = format!("{path} is not a file in the folder now.");
            let hint = "If it was deleted, revert that first.";
            return Err(failure(ErrorCode::NotFound, message, hint));
        }
        let env = self.agents.environment(None);
        let editor = self.choose(&env)?;
        let launch = tool(editor.argv(&file, line.unwrap_or(1).max(1)));
        let plan = self
            .agents
            .plan(&launch, &env)
            .map_err(|error| failure(error.code, error.message, HINT))?;
        if !editor.needs_terminal {
            return start_apart(plan, &folder, HINT).map(|()| None);
        }
        let terminal = self.terminals.start_in_session(session, launch, size, client)?;
        let id = terminal.id;
        std::thread::spawn(move || self.close_when_done(id).is_ok());
        Ok(Some(terminal))
    }

    fn choose(&self, env: &[(OsString, OsString)]) -> Result<Editor> {
        if let Some(line) = belay_settings::load(self.home).editor_command {
            return Editor::parse(&line, Source::Setting);
        }
        for name in ["VISUAL", "EDITOR"] {
            let value =
                env.iter().find(|(key, _)| key == name).map(|(_, value)| value.to_string_lossy());
            if let Some(line) = value.filter(|line| !line.trim().is_empty()) {
                return Editor::parse(&line, Source::Variable(name));
            }
        }
        let is_installed = |name: &&&str| self.agents.plan(&tool(vec![name.into()]), env).is_ok();
        let name = USUAL.iter().find(is_installed);
        let name =
            name.ok_or_else(|| failure(ErrorCode::NotFound, "Belay found no editor.", HINT))?;
        Editor::parse(name, Source::Setting)
    }

    /// An editor that failed keeps its tab, which says why.
    fn close_when_done(&self, terminal: TerminalId) -> Result<()> {
        let Some(terminal) = self.terminals.get(terminal) else { return Ok(()) };
        terminal.wait_for_end();
        if self.terminals.terminal_row(terminal.id)?.exit == Some(0) {
            self.terminals.close(CloseTerminal { terminal: terminal.id })?;
        }
        Ok(())
    }
}

pub(super) fn tool(argv: Vec<OsString>) -> Launch {
    Launch::Tool { argv: argv.into_iter().map(OsText::from).collect(), title: None }
}

/// For a program with a window of its own, which outlives the engine.
pub(super) fn start_apart(plan: LaunchPlan, folder: &Path, hint: &str) -> Result<()> {
    let failed =
        |cause: String| failure(ErrorCode::Failed, format!("{} {cause}.", plan.title), hint);
    let mut command = Command::new(&plan.argv[0]);
    command.args(&plan.argv[1..]).env_clear().envs(plan.env).current_dir(folder).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let child = command.spawn().map_err(|cause| failed(format!("did not start: {cause}")))?;
    match belay_os::process::early_exit(child, EARLY_FAILURE) {
        Some(status) if !status.success() => Err(failed(format!("failed with {status}"))),
        _ => Ok(()),
    }
}
