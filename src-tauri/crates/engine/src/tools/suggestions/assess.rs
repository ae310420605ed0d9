//! Judges a waiting suggestion anew whenever it is asked for, since its risk depends on what the shell is doing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use belay_guard::{Guard, Risk};
use belay_ids::{SessionId, TerminalId};
use belay_protocol::suggestions::{InputRisk, Suggestion, SuggestionStatus};
use belay_store::suggestions::SuggestionRow;

use super::{Suggestions, visible_text};
use crate::terminals::OpenTerminal;

/// What input would meet in the shell now.
#[derive(Default)]
struct ShellState {
    shell: Option<TerminalId>,
    /// The best guess at what is on its line.
    line: String,
    warnings: Vec<String>,
}

impl Suggestions {
    pub fn describe(&self, row: SuggestionRow) -> Suggestion {
        describe(&self.secrets.guard(), &self.shell_state(row.session), row)
    }

    pub fn describe_all(&self, session: SessionId, rows: Vec<SuggestionRow>) -> Vec<Suggestion> {
        let (guard, state) = (self.secrets.guard(), self.shell_state(session));
        rows.into_iter().map(|row| describe(&guard, &state, row)).collect()
    }

    fn shell_state(&self, session: SessionId) -> ShellState {
        self.terminals.shell(session).map(|shell| ShellState::of(&shell)).unwrap_or_default()
    }
}

impl ShellState {
    fn of(shell: &OpenTerminal) -> Self {
        let (job, is_secret) = (shell.pty.job(), shell.pty.reads_secret());
        let line = shell.prompt.line().filter(|_| job.is_none() && !is_secret);
        let running = |job: String| {
            let job = visible_text::one_safe_line(&job);
            format!("The shell is running {job:.40}, which would get this input.")
        };
        let warnings = [
            job.map(running),
            is_secret.then(|| "The shell seems to be asking for a password.".into()),
            line.as_ref().map(|_| "The shell has a half-typed line, which this would join.".into()),
        ];
        Self {
            shell: Some(shell.id),
            line: line.unwrap_or_default(),
            warnings: warnings.into_iter().flatten().collect(),
        }
    }

    /// Two harmless halves can make one harmful line, and another program gives the words a meaning of its own.
    fn judge(&self, guard: &Guard, input: &str) -> (InputRisk, Vec<String>) {
        let mut judged = guard.classify_typed(input);
        if !self.line.is_empty() {
            let joined = guard.classify_typed(&format!("{}{input}", self.line));
            if joined.risk > judged.risk {
                judged = joined;
                judged.reasons.insert(0, "Together with what is on the shell's line:".into());
            }
        }
        match judged.risk {
            Risk::Safe if !self.warnings.is_empty() => (InputRisk::Caution, Vec::new()),
            Risk::Safe => (InputRisk::Safe, judged.reasons),
            Risk::Caution => (InputRisk::Caution, judged.reasons),
            Risk::Dangerous => (InputRisk::Dangerous, judged.reasons),
        }
    }
}

fn describe(guard: &Guard, state: &ShellState, row: SuggestionRow) -> Suggestion {
    let (status, (risk, reasons), warnings) = match &row.decision {
        None => (SuggestionStatus::Pending, state.judge(guard, &row.input), state.warnings.clone()),
        Some(decided) => {
            let risks = [InputRisk::Safe, InputRisk::Caution];
            let risk = risks.into_iter().find(|risk| stored_name(*risk) == decided.risk);
            let status = match decided.is_approved {
                true => SuggestionStatus::Approved,
                false => SuggestionStatus::Denied,
            };
            (status, (risk.unwrap_or(InputRisk::Dangerous), Vec::new()), Vec::new())
        }
    };
    let shown = (&row.input, risk, &warnings, &state.shell);
    Suggestion {
        version: format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(shown)),
        id: row.id,
        session: row.session,
        agent: row.agent,
        visible: visible_text::make_visible(&row.input),
        input: row.input,
        explanation: row.explanation,
        was_edited: row.was_edited,
        status,
        risk,
        // They quote the input's own words.
        reasons: reasons.iter().map(|reason| visible_text::one_safe_line(reason)).collect(),
        warnings,
        shell: state.shell,
    }
}

/// As the store keeps it.
pub fn stored_name(risk: InputRisk) -> String {
    serde_json::json!(risk).as_str().unwrap_or_default().into()
}
