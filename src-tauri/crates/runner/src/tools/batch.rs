//! Performs the calls of one reply, in order. Each gets a result, whether or not it ran.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use belay_guard::shell::Access;
use belay_guard::{Assessment, Outgoing, Risk};
use belay_protocol::builtin::RoundCall;
use belay_protocol::{Error, Result};

use super::{Handler, Toolbox};
use crate::context::Call;
use crate::execution::{Ending, clip};
use crate::host::{Action, Approval, Host, Progress};

/// About 3,000 tokens, as for a command's output.
const RESULT_CHARS: usize = 12_000;
/// The arguments that say what a call is about, in order.
const DETAILS: [&str; 4] = ["command", "question", "pattern", "path"];

pub struct Batch<'a> {
    tools: &'a Toolbox,
    /// What the person said meanwhile.
    pub words: Vec<String>,
    /// A question that nobody answered.
    pub unanswered: Option<String>,
    /// How long the person took to answer.
    pub waited: Duration,
    /// The later calls may have counted on one that the person declined.
    was_declined: bool,
}

/// A result for the model, and the class of failure if it is one.
type Outcome = (String, Option<&'static str>);

impl<'a> Batch<'a> {
    pub fn new(tools: &'a Toolbox) -> Self {
        Self {
            tools,
            words: Vec::new(),
            unanswered: None,
            waited: Duration::ZERO,
            was_declined: false,
        }
    }

    /// Gives the call for the record, and its result for the model.
    pub fn perform(&mut self, call: &Call, host: &mut dyn Host) -> Result<(RoundCall, Outgoing)> {
        let said_before = self.words.len();
        let mut done = RoundCall { tool: call.sanitized().function.name, ..RoundCall::default() };
        let (action, (result, failure)) = match self.prepare(call) {
            Ok((handler, action)) => {
                done.detail.clone_from(&action.detail);
                done.risk = Some(action.assessment.risk.to_string());
                host.before_call(&action);
                let outcome = self.attempt(handler, &action, host)?;
                (Some(action), outcome)
            }
            Err(mistake) => (None, (mistake, Some("malformed"))),
        };
        let passed = self.tools.redactor.redact(&result);
        (done.result, done.failure) = (passed.to_string(), failure.map(String::from));
        host.after_call(action.as_ref(), &done);
        let is_the_persons = self.words.len() > said_before;
        Ok((done, if is_the_persons { Outgoing::verbatim(&result) } else { passed }))
    }

    fn prepare(&self, call: &Call) -> Result<(Handler, Action), String> {
        let (table, name) = (self.tools.table(), &call.function.name);
        let tool = table.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|tool| tool.name).collect();
            format!("There is no tool called {name:.80}. The tools are: {}.", names.join(", "))
        })?;
        let schema = (tool.parameters)();
        let mistake = |why: String| {
            let sent = clip(&call.function.arguments, 400);
            format!(
                "Not run. The arguments are malformed, since {why}.\nSent: {sent}\nExpected: {schema}"
            )
        };
        let arguments = call.arguments().map_err(mistake)?;
        let required =
            schema["required"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
        for name in required {
            if !arguments[name].is_string() {
                return Err(mistake(format!("\"{name}\" must be given, as a string")));
            }
        }
        // Only a declared argument counts, or a stray one could pass a call off as another.
        let declared = DETAILS.iter().filter(|name| schema["properties"].get(name).is_some());
        let detail =
            declared.filter_map(|name| arguments[name].as_str()).next().unwrap_or(".").to_owned();
        let assessment = match tool.risk {
            Some(risk) => Assessment { risk, reasons: Vec::new() },
            None => self.tools.policy.assess(&self.tools.guard, &detail),
        };
        Ok((tool.handler, Action { tool: tool.name, arguments, detail, assessment }))
    }

    fn attempt(
        &mut self,
        handler: Handler,
        action: &Action,
        host: &mut dyn Host,
    ) -> Result<Outcome> {
        let Toolbox { policy, guard, redactor, interrupt, .. } = self.tools;
        let interrupted = || ("Not run, since the person stepped in.".into(), Some("interrupted"));
        if interrupt.load(SeqCst) || self.was_declined || self.unanswered.is_some() {
            return Ok(interrupted());
        }
        let is_command = matches!(handler, Handler::Command);
        if is_command && let Err(refusal) = policy.check_command(guard, &action.detail) {
            return Ok((refusal, Some("refused")));
        }
        if is_command || action.assessment.risk > Risk::Safe {
            match self.wait_for(|| host.confirm(action))? {
                Approval::Allowed => {}
                Approval::Declined(words) => return Ok(self.declined(words)),
                Approval::Interrupted => {
                    interrupt.store(true, SeqCst);
                    return Ok(interrupted());
                }
            }
        }
        if !is_command
            && action.assessment.risk > Risk::Safe
            && let Ok(file) = policy.admit(Access::Write, &action.detail)
            && let Err(Error { message, hint, .. }) = host.back_up(&file)
        {
            return Ok((format!("Not written. {message} {hint}"), Some("refused")));
        }
        Ok(match handler {
            Handler::Command => self.run_command(&action.detail, host),
            Handler::Question => self.ask(&action.detail, host)?,
            Handler::File(run) => match run(policy, &action.arguments) {
                // A cut could leave half a secret, which is no longer known for one.
                Ok(result) => (clip(&redactor.redact(&result), RESULT_CHARS), None),
                Err(problem) => (clip(&problem, RESULT_CHARS), Some("error")),
            },
        })
    }

    fn wait_for<Answer>(&mut self, person: impl FnOnce() -> Answer) -> Answer {
        let asked = Instant::now();
        let answer = person();
        self.waited += asked.elapsed();
        answer
    }

    fn declined(&mut self, words: Option<String>) -> Outcome {
        self.was_declined = true;
        let result = match &words {
            Some(words) => format!("The person declined this, and says: {words}"),
            None => "The person declined this. Find another way, or ask them.".into(),
        };
        self.words.extend(words);
        (result, Some("declined"))
    }

    fn run_command(&self, command: &str, host: &mut dyn Host) -> Outcome {
        let live = &mut |bytes: &[u8]| host.show(Progress::Output(bytes));
        match self.tools.executor.run(command, &self.tools.redactor, &self.tools.interrupt, live) {
            Ok(ran) if matches!(ran.ending, Ending::Cancelled) => {
                (ran.report(), Some("interrupted"))
            }
            Ok(ran) => {
                let has_failed = !matches!(ran.ending, Ending::Exited(0));
                (ran.report(), ran.failure().map(|it| it.name()).or(has_failed.then_some("error")))
            }
            Err(cause) => (format!("The command could not be started: {cause}."), Some("error")),
        }
    }

    fn ask(&mut self, question: &str, host: &mut dyn Host) -> Result<Outcome> {
        let Some(answer) = self.wait_for(|| host.ask(question))? else {
            self.unanswered = Some(question.into());
            return Ok(("Nobody has answered yet.".into(), None));
        };
        self.words.push(format!("In answer to \"{}\": {answer}", clip(question, 400)));
        Ok((answer, None))
    }
}
