//! The loop: ask the model, do what it calls for, record the round, and check the bounds.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use belay_guard::{Outgoing, env_file};
use belay_protocol::Result;
use belay_protocol::builtin::{Round, RunStatus};

use crate::bounds::{Bounds, Tally};
use crate::context::{Call, History, Message, Role};
use crate::host::{Host, Progress};
use crate::model::{Finish, Model, ModelError, Reply, StreamEvent};
use crate::tools::{Batch, Toolbox};

pub struct Agent {
    pub model: Model,
    pub tools: Toolbox,
    pub history: History,
    pub bounds: Bounds,
}

#[derive(Clone)]
pub struct RunOutcome {
    pub status: RunStatus,
    /// The model's last words, or else why it was stopped.
    pub summary: String,
}

impl Agent {
    /// Works on the task that ends the history.
    pub fn run(&mut self, host: &mut dyn Host) -> Result<RunOutcome> {
        let end = |status, summary: &str| Ok(RunOutcome { status, summary: summary.into() });
        let (mut tally, mut rounds) = (Tally::default(), 0);
        loop {
            if self.tools.interrupt.load(SeqCst) {
                let Some(words) = host.steer()? else {
                    return end(RunStatus::NeedsHuman, "Interrupted.");
                };
                if !words.is_empty() {
                    self.history.push_words(&words);
                }
            }
            if rounds == self.bounds.max_rounds {
                let reason =
                    format!("It reached the limit of {rounds} rounds before it had finished.");
                return end(RunStatus::RoundLimit, &reason);
            }
            host.show(Progress::Round { number: rounds + 1, of: self.bounds.max_rounds });

            let asked = Instant::now();
            let reply = match self.ask(host) {
                Ok(reply) => reply,
                Err(ModelError::Interrupted) => continue,
                Err(ModelError::Overflow(cause)) => {
                    let reason = format!("The task does not fit the model's context. {cause}");
                    return end(RunStatus::Failed, &reason);
                }
                Err(ModelError::Permanent(cause) | ModelError::Transient { cause, .. }) => {
                    return end(RunStatus::Failed, &cause);
                }
            };
            rounds += 1;
            let is_refusal = reply.finish == Finish::Refused;
            let (mut round, calls) = self.add_reply(reply, asked);
            let is_last = calls.is_empty() && round.problem.is_none();
            if !is_last {
                host.note_reply(&round.text);
            }
            round.problem.iter().for_each(|problem| host.show(Progress::Notice(problem)));

            let (began, mut batch) = (Instant::now(), Batch::new(&self.tools));
            for call in &calls {
                let (done, result) = batch.perform(call, host)?;
                self.history.push(self.tools.result_message(call, result));
                self.history.notes.note_call(&done);
                tally.count_call(&call.arguments().unwrap_or_default().to_string(), &done);
                round.calls.push(done);
            }
            round.tools_ms = began.elapsed().saturating_sub(batch.waited).as_millis() as u64;
            for words in &batch.words {
                self.history.notes.add_user_text(Outgoing::verbatim(words));
            }
            let unanswered = batch.unanswered;

            let changed = host.end_round(&round, &self.history)?;
            tally.count_round(&round, &changed);
            let env_files = changed.iter().filter(|path| env_file::is_env_file(path.as_bytes()));
            let written =
                env_files.flat_map(|path| env_file::read(&self.tools.policy.root.join(path)));
            self.tools.redactor = self.tools.redactor.with_assignments(&Vec::from_iter(written));
            self.history.notes.changed.extend(changed);

            if is_refusal {
                return end(RunStatus::Failed, format!("The model refused. {}", round.text).trim());
            }
            if is_last {
                return end(RunStatus::Done, round.text.trim());
            }
            if let Some(question) = unanswered {
                return end(RunStatus::NeedsHuman, &question);
            }
            if tally.has_too_many_malformed() {
                return end(RunStatus::Failed, "The model gave three malformed replies in a row.");
            }
            if tally.is_repeating() {
                return end(
                    RunStatus::Repeated,
                    "The same action gave the same result three times.",
                );
            }
            if let Some(count) = tally.take_unapproved_count(self.bounds) {
                let limit = self.bounds.max_files;
                let concern = format!("{count} files have changed, which is more than {limit}.");
                if !host.should_continue(&concern)? {
                    return end(RunStatus::NeedsHuman, &concern);
                }
            }
        }
    }

    /// Starts from a summary if the context is nearly full, or turns out to be.
    fn ask(&mut self, host: &mut dyn Host) -> Result<Reply, ModelError> {
        let summarised = "The context is nearly full. Going on from a summary.";
        if self.history.is_nearly_full() && self.history.summarise(&self.tools.redactor) {
            host.show(Progress::Notice(summarised));
        }
        loop {
            let (request, tools) = (self.history.next_request(), self.tools.schemas());
            let on_event = &mut |event: StreamEvent| host.show(Progress::Model(event));
            let outcome = self.model.ask(&request, &tools, &self.tools.interrupt, on_event);
            let Err(ModelError::Overflow(_)) = outcome else { return outcome };
            self.history.lower_limit();
            if !self.history.summarise(&self.tools.redactor) {
                return outcome;
            }
            host.show(Progress::Notice(summarised));
        }
    }

    /// Adds a reply to the history, and gives the calls to perform.
    fn add_reply(&mut self, reply: Reply, asked: Instant) -> (Round, Vec<Call>) {
        let (calls, problem) = match self.tools.calls_in(&reply, &self.history) {
            Ok(calls) => (calls, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        let message =
            Message { thinking: reply.thinking, ..self.tools.reply_message(&reply.text, &calls) };
        let counted = reply.input_tokens.zip(reply.output_tokens);
        let (input_tokens, output_tokens) =
            counted.unwrap_or((self.history.tokens(), message.tokens()));
        self.history.push_reply(message, counted.map(|(input, output)| input + output));
        if let Some(problem) = &problem {
            self.history.push(Message::new(Role::User, self.tools.redactor.redact(problem)));
        }
        let round = Round {
            text: reply.text,
            problem,
            model_ms: asked.elapsed().as_millis() as u64,
            input_tokens,
            output_tokens,
            estimated: counted.is_none(),
            ..Round::default()
        };
        (round, calls)
    }
}
