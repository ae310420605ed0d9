//! `--trajectory`: the history as a file, from which each request can be rebuilt.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use belay_guard::Redactor;
use belay_protocol::Result;
use belay_protocol::builtin::{ModelChoice, Round, RunStatistics};
use belay_runner::RunOutcome;
use belay_runner::context::History;
use belay_runner::model::Schema;
use serde_json::{Value, json};

use crate::output::failed;
use crate::selection::absolute;

const HINT: &str = "Give --trajectory a file in a folder that you can write to.";

pub struct Trajectory {
    file: PathBuf,
    info: Value,
}

impl Trajectory {
    pub fn new(file: &Path, choice: &ModelChoice) -> Result<Self> {
        let file = file.canonicalize().or_else(|_| absolute(file))?;
        let info = json!({ "provider": choice.provider, "base_url": choice.address(), "model": choice.model });
        let trajectory = Self { file, info };
        trajectory.draft().map_err(|cause| trajectory.cannot_write(cause))?;
        Ok(trajectory)
    }

    pub fn with_tools(mut self, tools: &[Schema]) -> Self {
        self.info["tools"] = json!(tools);
        self
    }

    /// Replaces the file whole, so that a reader never finds half of it.
    pub fn write(
        &mut self,
        history: &History,
        rounds: &[Round],
        ending: Option<&RunOutcome>,
        redactor: &Redactor,
    ) -> Result<()> {
        let info = &mut self.info;
        info["requests"] = history.requests().iter().map(|it| json!([it.start, it.end])).collect();
        info["status"] = json!(ending.map(|ending| ending.status));
        info["summary"] = json!(ending.map(|ending| &ending.summary));
        (info["rounds"], info["figures"]) = (rounds.len().into(), json!(RunStatistics::of(rounds)));
        let write = || {
            let (mut draft, whole) =
                (self.draft()?, json!({ "info": self.info, "messages": history.messages() }));
            draft.write_all(redactor.redact_indented_json(whole).as_bytes())?;
            Ok(draft.persist(&self.file).map(drop)?)
        };
        write().map_err(|cause| self.cannot_write(cause))
    }

    /// Only its owner can read it.
    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        if self.file.metadata().is_ok_and(|there| !there.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = self.file.parent().unwrap_or(&self.file);
        folder.metadata().and_then(|_| tempfile::NamedTempFile::new_in(folder))
    }

    fn cannot_write(&self, cause: io::Error) -> belay_protocol::Error {
        failed(format_args!("write {}", self.file.display()), cause, HINT)
    }
}
