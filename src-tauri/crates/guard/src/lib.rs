//! Judges shell commands, confines them, and keeps secrets out of what leaves Belay.

mod config;
pub mod env_file;
mod outgoing;
mod redact;
mod risk;
mod rules;
pub mod sandbox;
pub mod shell;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use config::Config;
pub use config::FILE_NAME;
pub use outgoing::Outgoing;
pub use redact::{REDACTED, Redactor, StreamRedactor, is_secret_name, is_secret_variable};
use risk::Findings;
pub use risk::{Assessment, Risk};
use rules::Rules;
pub use rules::{Call, Effect};

/// The way forward from a [`Guard::problem`], for whoever was about to send text out.
pub const PROBLEM_HINT: &str =
    "Fix that file. Until then, Belay cannot tell what you want redacted.";

/// The built-in rules and patterns together with the user's. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Guard {
    config: Arc<Config>,
    redactor: Redactor,
    problem: Option<String>,
}

impl Guard {
    /// Reads `guard.toml` in that folder, if there is one.
    pub fn load(config_dir: &Path) -> Self {
        match Config::read(&config_dir.join(FILE_NAME)) {
            Ok(config) => {
                let redactor = Redactor::new(config.patterns.clone());
                Self { config: Arc::new(config), redactor, problem: None }
            }
            Err(problem) => Self { problem: Some(problem), ..Self::default() },
        }
    }

    /// The mistake in `guard.toml`, with its line. While there is one, every command is dangerous, and the user's
    /// patterns are unknown: refuse to send text out.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Also hides, wherever they turn up, the values of those variables whose names mark them as secret.
    pub fn with_secrets<Name: AsRef<OsStr>, Value: AsRef<OsStr>>(
        &self,
        variables: impl IntoIterator<Item = (Name, Value)>,
    ) -> Self {
        Self { redactor: self.redactor.with_variables(variables), ..self.clone() }
    }

    /// Judges a script that a shell would be handed whole.
    pub fn classify(&self, command: &str) -> Assessment {
        self.assess(|findings, rules| findings.script(command, rules))
    }

    /// Judges keys that would be typed into a live shell, where a carriage return is Enter.
    pub fn classify_typed(&self, input: &str) -> Assessment {
        self.assess(|findings, rules| findings.keys(input, rules))
    }

    /// Judges setting a variable of that name.
    pub fn classify_variable(&self, name: &str) -> Assessment {
        self.assess(|findings, rules| findings.assignment(name, rules))
    }

    fn assess(&self, look: impl FnOnce(&mut Findings, Rules)) -> Assessment {
        let mut findings = Findings::default();
        if let Some(problem) = &self.problem {
            let reason =
                format!("{problem} Until that is fixed, every command counts as dangerous.");
            findings.add(Risk::Dangerous, reason);
        }
        look(&mut findings, Rules(&self.config));
        findings.conclude()
    }

    /// Everything that a command would do, in order.
    pub fn parse(&self, command: &str) -> Vec<shell::Part> {
        shell::parse(command, Rules(&self.config))
    }

    /// One of those commands as flags and operands.
    pub fn call<'a>(&'a self, command: &'a shell::Command) -> Call<'a> {
        Call::new(&command.words, Rules(&self.config))
    }

    /// There is none while there is a [`Self::problem`].
    pub fn redactor(&self) -> Result<Redactor, &str> {
        self.problem().map_or_else(|| Ok(self.redactor.clone()), Err)
    }

    /// Where the secrets are, without the values that look like examples.
    pub fn likely_secrets(&self, text: &[u8]) -> Vec<Range<usize>> {
        self.redactor.likely(text)
    }

    /// Those of `found`, the likely secrets in `new`, that `old` did not hold.
    pub fn added_secrets(
        &self,
        [old, new]: [&[u8]; 2],
        mut found: Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        if !found.is_empty() {
            let known: HashSet<_> =
                self.likely_secrets(old).into_iter().map(|it| &old[it]).collect();
            found.retain(|secret| !known.contains(&new[secret.clone()]));
        }
        found
    }
}
