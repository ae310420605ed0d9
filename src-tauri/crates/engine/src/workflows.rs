//! Requests that take several services in turn.

use belay_protocol::checks::{FormatCheckReport, GetChecks, RunCheck, SaveCheck};
use belay_protocol::finish::Finish;
use belay_protocol::git::HoldTask;
use belay_protocol::outbox::{ChangeOutbox, OutboxChange};
use belay_protocol::sessions::DeleteSession;
use belay_protocol::settings::ListSettings;
use belay_protocol::terminals::Terminal;
use belay_protocol::workflows::*;
use belay_store::Store;
use derive_new::new;

use crate::checks::Checks;
use crate::failure::Result;
use crate::git::finish::Finisher;
use crate::git::worktree::Worktrees;
use crate::lifecycle::Lifecycle;
use crate::preferences::Preferences;
use crate::terminals::Terminals;

#[derive(new)]
pub struct Workflows {
    store: &'static Store,
    preferences: &'static Preferences,
    terminals: &'static Terminals,
    checks: &'static Checks,
    lifecycle: &'static Lifecycle,
    worktrees: &'static Worktrees,
    finisher: &'static Finisher,
}

impl Workflows {
    pub fn start_first_task(
        &self,
        call: StartFirstTask,
        client: Option<u32>,
    ) -> Result<Option<Terminal>> {
        let StartFirstTask { session, launch, size } = call;
        // A new session has a terminal only if a set-up was started with it.
        if let Some(set_up) = self.store.terminals()?.iter().find(|row| row.session == session) {
            self.worktrees.hold_task(HoldTask { session, set_up: set_up.id, launch, size })?;
            return Ok(None);
        }
        self.terminals.start_in_session(session, launch, size, client).map(Some)
    }

    pub fn discard_session(
        &self,
        DiscardSession { session, made_worktree }: DiscardSession,
    ) -> Result<()> {
        if made_worktree {
            self.finisher.finish(Finish {
                session,
                commit: None,
                merge: false,
                unreviewed: None,
                expect: None,
                remove: true,
                discard: Vec::new(),
                env: None,
            })?;
        }
        self.lifecycle.delete(DeleteSession { session })
    }

    pub fn save_and_run_check(&self, call: SaveAndRunCheck) -> Result<()> {
        let SaveAndRunCheck { session, command, after_turn } = call;
        self.checks.save(SaveCheck { session, command, after_turn })?;
        if self.checks.get(GetChecks { session, scan: false })?.project.approved {
            self.checks.run(RunCheck { session, command: None, env: None })?;
        }
        Ok(())
    }

    pub fn send_check_failure(&self, call: SendCheckFailure) -> Result<()> {
        let SendCheckFailure { session, run, terminal } = call;
        let text = self.checks.failure_report(FormatCheckReport { session, run })?;
        let change = OutboxChange::Queue { terminal, text };
        self.terminals.change_outbox(ChangeOutbox { session, change })
    }

    pub fn set_limits(&self, SetLimits { mut limits }: SetLimits) -> Result<()> {
        let saved = self.preferences.list(ListSettings {})?.settings;
        // Lowered limits go last, since one can expire history for good.
        limits.sort_by_key(|limit| {
            let before = saved.iter().find(|it| it.key == limit.key);
            let before = before.and_then(|it| it.value.parse::<u64>().ok());
            limit.value.parse().is_ok_and(|now: u64| Some(now) < before)
        });
        limits.into_iter().try_for_each(|limit| self.preferences.set(limit))
    }
}
