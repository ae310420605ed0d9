//! Has an agent read the pending changes in a scratch copy, and comment on them.

use std::sync::Arc;

use belay_guard::Outgoing;
use belay_protocol::ErrorCode;
use belay_protocol::builtin::PROFILE as BUILT_IN;
use belay_protocol::terminals::{AskSecondOpinion, Launch, Terminal};
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_workspace::{ScanMode, Scope};

use super::Terminals;
use super::launch::{LaunchRecord, Start};
use super::scratch_copy::{self, ScratchCopy};
use crate::failure::{Result, failure};
use crate::messages::outbox::check_length;
use crate::messages::text;
use crate::sessions::sandbox::installed_program;

pub const UNCONFINED: &str = "It works on a copy of your files, but is not confined to that: the sandbox cannot start \
    here. `belay doctor` says why.";

/// For each session, since each has a copy of its own.
const MOST_AT_ONCE: usize = 3;
/// They would lead git, or a shell, back to the real folder.
const WITHHELD_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "OLDPWD",
];

impl Terminals {
    pub fn ask_second_opinion(
        &'static self,
        AskSecondOpinion { session, agent, request, env, size }: AskSecondOpinion,
        client: Option<u32>,
    ) -> Result<Terminal> {
        let (session, request) = (self.sessions.get(session)?, request.unwrap_or_default());
        check_length(&request)?;
        let _only_asker = self.asking.lock();
        self.refuse_opinion(&session, &agent)?;
        let is_from_window = env.is_none();
        let mut env = self.environment(client, env);
        env.retain(|(name, _)| WITHHELD_VARIABLES.iter().all(|withheld| name != withheld));
        let launch = |prompt| Launch::Agent { name: agent.clone(), prompt, arguments: None };
        // An agent that is missing should not cost a copy.
        self.agents.plan(&launch(None), &env)?;

        let (copy, patch) = self.copy_for_review(&session)?;
        let prompt = Outgoing::join(
            [
                self.secrets.redactor(session.id)?.redact(&instructions(&patch)),
                Outgoing::verbatim(&text::one_line(&request)),
            ],
            " ",
        );
        let prompt = prompt.trim_end().to_owned();
        let launch = launch(Some(prompt.clone()));
        let mut plan = self.agents.plan(&launch, &env)?;
        plan.title = format!("{} (second opinion)", plan.title);
        plan.set("PWD", copy.root());
        // Belay's own folder may lie in a repository, such as one for the home folder.
        plan.set("GIT_CEILING_DIRECTORIES", copy.root().parent().unwrap_or(copy.root()));
        let mut record = LaunchRecord::new(&plan, launch.clone(), copy.root().into());
        record.is_reviewer = true;
        match self.sandboxes.confine_plan_to(copy.root(), &session, &launch, &mut plan) {
            Ok(()) => record.is_confined = true,
            Err(failure) if session.sandbox => return Err(failure),
            Err(_) => {}
        }
        let to_type = plan.prompt_to_type.take();
        let prompt = to_type.is_none().then_some(prompt.as_str());
        let terminal =
            self.spawn(&session, plan, record, size, prompt, Start::InCopy(Arc::new(copy)))?;
        if let Some(text) = to_type {
            self.send_first_prompt(&terminal, text, !is_from_window)?;
        }
        self.describe(terminal.id)
    }

    /// For the engine's start, when no copy is in use.
    pub fn sweep_scratch_copies(&self) {
        scratch_copy::sweep(self.home);
    }

    fn refuse_opinion(&self, session: &SessionRow, agent: &str) -> Result<()> {
        let mut running = self.in_session(session.id);
        running.retain(|it| it.is_live() && it.monitor.is_reviewer());
        if !session.is_open() {
            Err(failure(ErrorCode::Failed, "This session is completed.", "Reopen it first."))
        } else if agent == BUILT_IN {
            let message = "The built-in agent works only in the workspace itself.";
            Err(failure(ErrorCode::Invalid, message, "Choose another from `belay agents`."))
        } else if running.len() >= MOST_AT_ONCE {
            let message = format!("{MOST_AT_ONCE} agents are giving a second opinion already.");
            Err(failure(ErrorCode::Busy, message, "Stop one of them first."))
        } else {
            Ok(())
        }
    }

    /// With the name of the patch in it. Neither holds a `.env` file, or one that git ignores.
    fn copy_for_review(&self, session: &SessionRow) -> Result<(ScratchCopy, String)> {
        let (workspace, reviewer) =
            (self.sessions.workspace(session)?, self.sessions.reviewer(session)?);
        workspace.snapshot(ScanMode::Full)?;
        let mut files = workspace.stored_files();
        let patch = workspace.read_view(Scope::Pending, |view, texts| {
            let mut ignored = self.secrets.ignored_files(session);
            let mut is_withheld = |path: &RelPath| path.is_in_git() || ignored.has(path.as_bytes());
            let mut changes = belay_review::list_with(&view.pending, |_| false);
            changes.retain(|change| !change.paths().any(&mut is_withheld));
            Ok(belay_review::patch(&changes, |hunk| reviewer.lists(hunk), texts)?)
        })?;
        if patch.is_empty() {
            let message = "Nothing is pending that an agent could read.";
            let hint = "Files that git ignores, and `.env` files, are not shown to it.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        let patch = self.secrets.redactor(session.id)?.redact(&String::from_utf8_lossy(&patch));
        let mut ignored = self.secrets.ignored_files(session);
        files.retain(|(path, _)| !ignored.has(path.as_bytes()));
        let copy = ScratchCopy::new(self.home, self.store, files)?;
        let name = copy.add(["review-", ".patch"], patch.as_bytes())?;
        Ok((copy, name))
    }
}

/// One line, since some programs take each line for a message.
fn instructions(patch: &str) -> String {
    let belay = shell_words::quote(&installed_program().to_string_lossy()).into_owned();
    format!(
        "Review the change in {patch}, which another agent made. This folder is a throwaway copy of the project with \
        that change applied. It has no git history, and whatever you edit here is discarded, so do not fix anything. \
        Look for bugs, weakened tests, and work that is unfinished or unsafe. Leave one short comment for each finding, \
        on a line of the file as it is here: call Belay's add_comment tool or, if you lack it, run \
        {belay} comment PATH:LINE 'TEXT'. Leave none for what is fine."
    )
}
