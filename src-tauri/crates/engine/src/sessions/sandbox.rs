//! Says what a session's sandbox holds, and tries it before anything is started in it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use belay_agents::{Agents, LaunchPlan};
use belay_guard::sandbox;
use belay_protocol::sandbox::*;
use belay_protocol::sessions::DoctorStatus;
use belay_protocol::terminals::Launch;
use belay_protocol::{ErrorCode, Home, OsText};
use belay_store::SessionRow;
use derive_new::new;

use super::{Sessions, pasted, projects};
use crate::environment::from_wire;
use crate::failure::{Failure, Result, failure};

type Environment = [(OsString, OsString)];

const WAY_FORWARD: &str = if cfg!(target_os = "linux") {
    "It needs the bubblewrap package, version 0.5 or later, and user namespaces. Mend that, or go without the sandbox."
} else {
    "Go without the sandbox."
};

const APPARMOR: &str = "On Ubuntu 24.04, AppArmor refuses user namespaces until its profile bwrap-userns-restrict is loaded: \
    sudo apt install apparmor-profiles && \
    sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && \
    sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";

#[derive(new)]
pub struct Sandboxes {
    home: &'static Home,
    agents: &'static Agents,
    sessions: &'static Sessions,
}

impl Sandboxes {
    /// The words to put before a command that Belay runs in a session: none while its switch is off.
    pub fn prefix(&self, session: &SessionRow, env: &Environment) -> Result<Vec<OsString>> {
        match session.sandbox {
            true => tested_prefix(self.sandbox(session, None, &[], env)?, env),
            false => Ok(Vec::new()),
        }
    }

    /// Makes the plan run in the sandbox.
    pub fn confine_plan(
        &self,
        session: &SessionRow,
        launch: &Launch,
        plan: &mut LaunchPlan,
    ) -> Result<()> {
        self.confine_plan_to(&session.folder, session, launch, plan)
    }

    /// The same, with `folder` writable in place of the session's.
    pub fn confine_plan_to(
        &self,
        folder: &Path,
        session: &SessionRow,
        launch: &Launch,
        plan: &mut LaunchPlan,
    ) -> Result<()> {
        let (name, argv) = match launch {
            Launch::Agent { name, .. } => (Some(name.as_str()), Vec::new()),
            Launch::CommandLine { line } => {
                (None, line.split_whitespace().map(Into::into).collect())
            }
            Launch::Command { .. } | Launch::Tool { .. } | Launch::Shell => {
                (None, plan.argv.clone())
            }
        };
        let there = SessionRow { folder: folder.into(), ..session.clone() };
        let mut sandbox = self.sandbox(&there, name, &argv, &plan.env)?;
        // It could lie in one of the agent's own folders.
        sandbox
            .read_only_if_present
            .extend((session.folder != folder).then(|| session.folder.clone()));
        let prefix = tested_prefix(sandbox, &plan.env)?;
        match &plan.argv[..] {
            // The built-in agent needs the engine's socket, and confines each of its commands itself.
            [program, command, ..] if command == "agent" && is_own_program(program.as_ref()) => {
                plan.argv.insert(2, "--sandbox".into());
            }
            _ => drop(plan.argv.splice(..0, prefix)),
        }
        Ok(())
    }

    fn sandbox(
        &self,
        session: &SessionRow,
        profile: Option<&str>,
        argv: &[OsString],
        env: &Environment,
    ) -> Result<sandbox::Sandbox> {
        let (home, workspace) = (self.home, session.folder.clone());
        let agent = self.agents.sandbox_paths(profile, argv, env, &workspace);
        // Images are pasted later, and only a folder that exists can be shown.
        let images = pasted::folder(self.home, session.id);
        std::fs::create_dir_all(&images)
            .map_err(|cause| unavailable(&format!("{images:?}: {cause}")))?;
        Ok(sandbox::Sandbox {
            network: true,
            state: agent.state,
            read_only: [agent.read_only, vec![workspace.join(projects::FILE_NAME)]].concat(),
            read_only_if_present: agent.of_others,
            hidden: [agent.logins_of_others, vec![home.state.clone(), home.config.clone()]]
                .concat(),
            shown: vec![
                home.hook_socket(),
                home.state.join("hooks"),
                home.config.join("skills"),
                images,
            ],
            workspace,
        })
    }

    pub fn describe(&self, _: GetSandbox) -> Result<Sandbox> {
        Ok(Sandbox { problem: problem(&self.agents.environment(None)) })
    }

    pub fn confine(
        &self,
        GetSandboxCommand { session, command, env, network }: GetSandboxCommand,
    ) -> Result<Vec<OsText>> {
        let command: Vec<_> = command.into_iter().map(OsString::from).collect();
        let env = from_wire(env);
        let sandbox = self.sandbox(&self.sessions.get(session)?, None, &command, &env)?;
        let prefix = tested_prefix(sandbox::Sandbox { network, ..sandbox }, &env)?;
        Ok(prefix.into_iter().map(Into::into).collect())
    }
}

/// A path that other processes can use. An upgrade leaves the running program marked as deleted, and the new one at its path.
pub fn installed_program() -> PathBuf {
    let program = std::env::current_exe().unwrap_or("belay".into());
    program
        .to_str()
        .and_then(|path| path.strip_suffix(" (deleted)"))
        .map_or(program.clone(), Into::into)
}

fn is_own_program(program: &Path) -> bool {
    program.is_absolute() && program.canonicalize().ok() == installed_program().canonicalize().ok()
}

fn tested_prefix(sandbox: sandbox::Sandbox, env: &Environment) -> Result<Vec<OsString>> {
    let folder = sandbox.workspace.clone();
    let prefix = sandbox.prefix(&installed_program());
    sandbox::try_out(&prefix, &folder, env).map_err(|reason| unavailable(&reason))?;
    Ok(prefix)
}

fn unavailable(reason: &str) -> Failure {
    let is_refusal =
        ["ermission", "not permitted", "namespace"].iter().any(|it| reason.contains(it));
    let hint = match is_refusal && cfg!(target_os = "linux") {
        true => format!("{WAY_FORWARD} {APPARMOR}"),
        false => WAY_FORWARD.into(),
    };
    failure(ErrorCode::Failed, format!("The sandbox cannot start: {reason}."), hint)
}

/// Tries it on an empty folder.
fn problem(env: &Environment) -> Option<String> {
    let folder = tempfile::tempdir().map_err(|cause| unavailable(&cause.to_string()));
    let outcome = folder.and_then(|folder| {
        let workspace = folder.path().into();
        tested_prefix(sandbox::Sandbox { workspace, network: true, ..Default::default() }, env)
    });
    outcome.err().map(|failure| failure.text())
}

/// For `belay doctor`. Belay works without the sandbox, so at worst this is a warning.
pub fn examine() -> (DoctorStatus, String) {
    match problem(&std::env::vars_os().collect::<Vec<_>>())
        .or(sandbox::limitation().map(Into::into))
    {
        Some(detail) => (DoctorStatus::Warning, detail),
        None => (DoctorStatus::Ok, "Bubblewrap can confine commands here.".into()),
    }
}
