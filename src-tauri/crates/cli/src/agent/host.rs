//! Joins the screen, the keyboard and the record into what the loop asks for.

use std::path::Path;

use belay_guard::{Outgoing, Risk};
use belay_protocol::builtin::{BuiltinNote, Round, RoundCall, RunStatistics, RunStatus};
use belay_protocol::{OsText, Result};
use belay_runner::context::{History, Message, Role};
use belay_runner::{Action, Agent, Approval, Host, Progress, RunOutcome};

use super::console::Console;
use super::keyboard::{Keyboard, Typed};
use super::recorder::{Recorder, TaskContext};
use super::trajectory::Trajectory;

pub struct TerminalHost {
    pub console: Console,
    pub record: Recorder,
    keyboard: Keyboard,
    trajectory: Option<Trajectory>,
    /// The lowest risk that needs confirmation. `None` if a policy decides.
    asks_from: Option<Risk>,
    /// Whether it takes further messages after a run.
    is_interactive: bool,
    rounds: Vec<Round>,
}

impl TerminalHost {
    pub fn new(
        console: Console,
        keyboard: Keyboard,
        record: Recorder,
        trajectory: Option<Trajectory>,
        confirms: bool,
        is_interactive: bool,
    ) -> Self {
        let asks_from = confirms.then_some(Risk::Safe);
        Self {
            console,
            record,
            keyboard,
            trajectory,
            asks_from,
            is_interactive,
            rounds: Vec::new(),
        }
    }

    /// One run, which is one turn of the session.
    pub fn run_task(
        &mut self,
        agent: &mut Agent,
        task: &str,
    ) -> Result<(RunOutcome, RunStatistics)> {
        let TaskContext { notes, capabilities } = self.record.begin(task)?;
        self.console.signal("working");
        self.console.capabilities(&capabilities);
        let redactor = self.record.redactor.clone();
        (agent.tools.redactor, self.console.redactor) = (redactor.clone(), redactor.clone());
        // The comments among the notes are the person's own words too.
        let task = [task].into_iter().chain(notes.as_deref()).map(Outgoing::verbatim);
        let message =
            agent.history.notes.begin_task(Outgoing::paragraphs(task), capabilities, &redactor);
        agent.history.push(Message::new(Role::User, message));

        self.rounds.clear();
        let outcome = agent.run(self);
        let mut ending = outcome.as_ref().cloned().unwrap_or_else(|error| RunOutcome {
            status: RunStatus::Failed,
            summary: error.message.clone(),
        });
        ending.summary = agent.tools.redactor.redact(&ending.summary).into();
        let recorded = self.record.end(&ending, &agent.history);
        let written = self.write_trajectory(&agent.history, Some(&ending));
        let figures = RunStatistics::of(&self.rounds);
        self.console.ending(&ending, &figures);
        // After an error the history may hold calls with no result, which no server takes.
        if self.is_interactive || outcome.is_ok() {
            outcome.and(recorded).and(written)?;
        }
        Ok((ending, figures))
    }

    /// `None` once the user leaves.
    pub fn next_task(&mut self) -> Option<String> {
        loop {
            self.console.signal("idle");
            match self.keyboard.read("› ") {
                Typed::Line(line) if line.is_empty() => {}
                Typed::Line(line) => return Some(line),
                Typed::Interrupt => self.console.hint("Ctrl+D leaves."),
                Typed::Nothing => return None,
            }
        }
    }

    fn write_trajectory(&mut self, history: &History, ending: Option<&RunOutcome>) -> Result<()> {
        let (rounds, redactor) = (&self.rounds, &self.record.redactor);
        self.trajectory.as_mut().map_or(Ok(()), |it| it.write(history, rounds, ending, redactor))
    }

    /// Asks the user. Meanwhile the session's status is "needs you".
    fn question(&mut self, choices: &str, prompt: &str) -> Typed {
        if !self.keyboard.is_attended() {
            return Typed::Nothing;
        }
        self.keyboard.forget_typed_ahead();
        self.record.asking(true);
        self.console.hint(choices);
        let typed = self.keyboard.read(prompt);
        self.record.asking(false);
        typed
    }

    /// Like [`Self::question`], but asks again after an empty line.
    fn require_answer(&mut self, choices: &str, prompt: &str) -> Typed {
        loop {
            match self.question(choices, prompt) {
                Typed::Line(line) if line.is_empty() => {}
                typed => return typed,
            }
        }
    }
}

impl Host for TerminalHost {
    fn show(&mut self, progress: Progress) {
        self.console.progress(progress);
    }

    fn confirm(&mut self, action: &Action) -> Result<Approval> {
        let risk = action.assessment.risk;
        if self.asks_from.is_none_or(|least| risk < least) {
            return Ok(Approval::Allowed);
        }
        self.console.show_risk(action);
        let always = if risk == Risk::Safe { "a: all safe commands, " } else { "" };
        let choices = format!("y: yes, {always}n: no, or say what to do instead");
        let Typed::Line(line) = self.require_answer(&choices, "Allow? ") else {
            return Ok(Approval::Interrupted);
        };
        Ok(match line.to_lowercase().as_str() {
            "y" | "yes" => Approval::Allowed,
            "a" if risk == Risk::Safe => {
                self.asks_from = Some(Risk::Caution);
                Approval::Allowed
            }
            "a" => return self.confirm(action),
            "n" | "no" => Approval::Declined(None),
            _ => Approval::Declined(Some(line)),
        })
    }

    fn ask(&mut self, _: &str) -> Result<Option<String>> {
        let typed = self.require_answer("Ctrl+C ends the run without an answer.", "Answer: ");
        Ok(if let Typed::Line(answer) = typed { Some(answer) } else { None })
    }

    fn should_continue(&mut self, concern: &str) -> Result<bool> {
        self.console.notice(concern);
        let typed = self.require_answer("y: yes, n: stop here", "Go on? ");
        Ok(
            matches!(typed, Typed::Line(line) if ["y", "yes"].contains(&line.to_lowercase().as_str())),
        )
    }

    fn steer(&mut self) -> Result<Option<String>> {
        // Its next message steers it, and can come from the window's message box too.
        if self.is_interactive {
            return Ok(None);
        }
        let choices = "Say what to do instead. Enter alone goes on, and Ctrl+C ends the run.";
        let Typed::Line(words) = self.question(choices, "Steer: ") else { return Ok(None) };
        self.record.note(BuiltinNote::Answer, &words);
        Ok(Some(words))
    }

    fn note_reply(&mut self, text: &str) {
        self.record.note(BuiltinNote::Reply, text);
    }

    fn before_call(&mut self, action: &Action) {
        self.console.action(action, self.asks_from.is_some());
        self.record.before_call(action, self.console.folder());
    }

    fn back_up(&mut self, file: &Path) -> Result<()> {
        self.record.keep(file)
    }

    fn after_call(&mut self, action: Option<&Action>, call: &RoundCall) {
        self.console.result(call);
        self.record.after_call(action, self.console.folder(), call);
    }

    fn end_round(&mut self, round: &Round, history: &History) -> Result<Vec<String>> {
        self.rounds.push(round.clone());
        let changed = self.record.end_round(round, history)?;
        self.console.changed(&changed);
        self.write_trajectory(history, None)?;
        Ok(changed.iter().map(OsText::to_string).collect())
    }
}
