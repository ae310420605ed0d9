//! Keeps the workspace told of what the open turn can write, going by its tool calls and the user's keys.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use belay_agents::Tool;
use belay_review::RelPath;
use belay_workspace::{Turn, WriteScope};

use super::background::Roll;
use super::calls::Stage::{Answered, Asking, Dropped, Running};
use super::turns::Turns;
use super::{Follower, warn};

/// How long before the report of an answer its command may have begun, if the agent does not wait for that report.
const HEAD_START: Duration = Duration::from_secs(2);

impl Turns {
    fn take_roll_if_needed(&mut self) {
        if self.calls.has_command(&[Running, Asking, Answered, Dropped]) {
            self.roll.get_or_insert_with(|| Arc::new(Roll::take()));
        }
    }
}

impl Follower {
    /// Gives the turn that the call belongs to. `was_idle` says that the agent had finished.
    pub fn before_tool(
        &self,
        tool: &Tool,
        files: &BTreeSet<RelPath>,
        is_own: bool,
        was_idle: bool,
    ) -> Option<Turn> {
        let turns = &mut *self.turns.lock();
        let turn = warn(self.turn_for_hook(turns, is_own, was_idle))?;
        if !std::mem::replace(&mut turns.marks_tools, true) && turns.is_hooked {
            self.correct(turns, WriteScope::Announced);
        }
        if is_own && turns.calls.has_command(&[Answered]) {
            // The agent has gone on with no word of that command, so the answer was no.
            turns.calls.drop_those(&[Answered]);
            self.correct(turns, self.reach(turns));
        }
        turns.is_hooked = true;
        turns.calls.begin(tool, files.clone());
        turns.take_roll_if_needed();
        self.update_reach(turns);
        Some(turn)
    }

    /// `store` is for the files that it has edited.
    pub fn after_tool(&self, tool: &Tool, is_own: bool, store: impl FnOnce(Turn)) {
        let turns = &mut *self.turns.lock();
        // A call can outlast its turn: a subagent's goes on in the background, and an interrupted one fails.
        if !turns.is_open && (tool.has_failed || (!is_own && tool.files.is_empty())) {
            return;
        }
        let Some(turn) = warn(self.turn_for_hook(turns, is_own, false)) else { return };
        turns.is_hooked = true;
        let only_copies = turns.calls.only_copy();
        let began_unseen = !matches!(turns.calls.end(tool), Some(Running | Answered));
        let was_last = tool.may_write_anywhere && !turns.calls.has_command(&[Running, Answered]);
        if was_last && turns.is_divided() {
            if began_unseen {
                self.correct(turns, WriteScope::Unsure { only_copies });
            }
            self.follow_strays(turns, turn);
        }
        store(turn);
        turns.take_roll_if_needed();
        self.update_reach(turns);
    }

    pub fn asked(&self, tool: Option<&Tool>) {
        let turns = &mut *self.turns.lock();
        if let Some(turn) = turns.open() {
            self.workspace.abandon_edits(turn);
            turns.calls.ask(tool);
            turns.take_roll_if_needed();
            self.update_reach(turns);
        }
    }

    /// For an agent's report that a question has been answered.
    pub fn told_of_answer(&self, is_awaited: bool) {
        let turns = &mut *self.turns.lock();
        if let Some(turn) = turns.open().filter(|_| !is_awaited)
            && turns.calls.has_command(&[Asking])
            && !turns.calls.has_command(&[Running, Answered])
        {
            let reach = WriteScope::Unsure { only_copies: turns.calls.only_copy() };
            self.workspace.correct_write_scope(turn, reach, Some(HEAD_START));
        }
        self.answered(turns);
    }

    /// Before the answer to a question is passed on.
    pub(super) fn answered(&self, turns: &mut Turns) {
        let Some(turn) = turns.open().filter(|_| turns.calls.is_asking()) else { return };
        let files = turns.calls.answer();
        if !files.is_empty() {
            // Stores what the user has saved meanwhile. The answer may be no, so the edit is not announced.
            warn(self.workspace.begin_edit(turn, files));
            self.workspace.abandon_edits(turn);
        }
        self.update_reach(turns);
    }

    /// Before a key that may answer a question with no Enter.
    pub fn before_choice(&self) {
        self.answered(&mut self.turns.lock());
    }

    /// Before Esc or Ctrl+C, after which no hook may fire.
    pub fn before_interrupt(&self) {
        let turns = &mut *self.turns.lock();
        turns.calls.drop_those(&[Running, Asking, Answered]);
        turns.open().inspect(|&turn| self.workspace.abandon_edits(turn));
        self.update_reach(turns);
        self.feel(|pulse, now| pulse.interrupt(now));
    }

    /// For a hook that gave up waiting: the agent went on, and nobody knows how far.
    pub fn lose_track(&self) {
        let turns = &mut *self.turns.lock();
        if turns.is_divided() {
            self.correct(turns, WriteScope::UNSURE);
        }
    }

    /// Before the closing snapshot of a turn whose commands have not all been heard to end.
    pub(super) fn settle_calls(&self, turns: &Turns, has_stopped: bool) {
        let calls = &turns.calls;
        let is_running = calls.has_command(&[Running]);
        // With no sight of the keys, a command may have been permitted, or interrupted, at any time.
        let is_unseen = !self.sees_keys && calls.has_command(&[Running, Asking]);
        if !turns.is_divided() || (is_running && (has_stopped || self.sees_keys)) {
            return;
        }
        if has_stopped && calls.has_command(&[Answered]) {
            self.correct(turns, WriteScope::Announced);
        } else if !has_stopped && (is_unseen || calls.has_command(&[Answered])) {
            self.correct(turns, WriteScope::UNSURE);
        }
    }

    pub(super) fn reach(&self, turns: &Turns) -> WriteScope {
        let calls = &turns.calls;
        if !turns.is_divided() {
            return WriteScope::Anywhere { only_copies: turns.only_copies };
        }
        if calls.has_command(&[Running, Answered]) {
            return WriteScope::Anywhere { only_copies: calls.only_copy() };
        }
        match turns.roll.clone().filter(|_| calls.has_command(&[Asking, Dropped])) {
            Some(roll) => {
                let parentage = self.parentage();
                let has_begun =
                    move || !parentage.strays(Roll::take().since(&roll), false).is_empty();
                WriteScope::Waiting(Arc::new(has_begun))
            }
            None => WriteScope::Announced,
        }
    }

    /// From now on.
    pub(super) fn update_reach(&self, turns: &Turns) {
        turns
            .open()
            .inspect(|&turn| _ = warn(self.workspace.set_write_scope(turn, self.reach(turns))));
    }

    /// With hindsight.
    pub(super) fn correct(&self, turns: &Turns, reach: WriteScope) {
        if let Some(turn) = turns.open() {
            self.workspace.correct_write_scope(turn, reach, None);
        }
    }
}
