//! Asks a program for its version and its help.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use belay_os::process::{self, Limits, Output, Stop, Stopped};
use belay_protocol::agents::Risk;
use serde::{Deserialize, Serialize};

use crate::help;
use crate::login::isolated;

/// Ten times the longest help text of a known agent.
const MAX_OUTPUT_BYTES: usize = 512 << 10;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ProbeResult {
    pub version: Option<String>,
    #[serde(default)]
    pub opening: String,
    pub subcommands: Vec<String>,
    pub flags: Vec<String>,
    pub risks: Vec<Risk>,
    pub trouble: Option<ProbeFailure>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum ProbeFailure {
    CannotStart(String),
    /// It started but gave no proper answer, and may still work.
    Doubtful(String),
}

#[derive(Clone)]
pub struct Probe {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(OsString, OsString)>,
    pub time_limit: Duration,
}

impl Probe {
    pub fn run(&self) -> ProbeResult {
        self.try_run().unwrap_or_else(|cause| {
            let reason = format!("{} could not be started: {cause}.", self.program.display());
            ProbeResult {
                trouble: Some(ProbeFailure::CannotStart(reason)),
                ..ProbeResult::default()
            }
        })
    }

    fn try_run(&self) -> io::Result<ProbeResult> {
        let (version, help) = std::thread::scope(|scope| {
            let help = std::thread::Builder::new().spawn_scoped(scope, || self.ask("--help"))?;
            let version = self.ask("--version")?;
            io::Result::Ok((version, help.join().map_err(|_| io::ErrorKind::Other)??))
        })?;
        let name = self.program.file_name().unwrap_or_default().to_string_lossy();
        // Some programs print their help on standard error.
        let text = format!("{}\n{}", plain(&help.stdout), plain(&help.stderr));
        let flags = help::flags(&text);
        let number = || {
            help::version(&plain(&version.stdout))
                .or_else(|| help::version(&plain(&version.stderr)))
        };
        Ok(ProbeResult {
            version: (!has_failed(&version)).then(number).flatten(),
            opening: help::opening(&text),
            subcommands: help::subcommands(&text, &name),
            risks: help::risks(&text, &flags),
            flags,
            trouble: self.trouble(&name, &version, &help),
        })
    }

    fn ask(&self, flag: &str) -> io::Result<Output> {
        // A program that does not know the flag may set to work, so it gets a folder to waste.
        let scratch = tempfile::Builder::new().prefix("belay-probe-").tempdir()?;
        let mut command = isolated(&self.program, &self.env, scratch.path());
        command.args(&self.args).arg(flag).env("NO_COLOR", "1");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (output_bytes, stop) = (MAX_OUTPUT_BYTES, Stop::KillAlways);
        process::wait(child, &[], &Limits { output_bytes, stop, ..Limits::time(self.time_limit) })
    }

    fn trouble(&self, name: &str, version: &Output, help: &Output) -> Option<ProbeFailure> {
        for (flag, output) in [("--version", version), ("--help", help)] {
            let cause = match output.stopped {
                Some(Stopped::TooMuchOutput) => "did not stop printing".into(),
                Some(_) => format!("did not answer within {:?}", self.time_limit),
                None => continue,
            };
            return Some(ProbeFailure::Doubtful(format!("{name} {flag} {cause}.")));
        }
        // Many programs know only one of the two flags.
        if !has_failed(version) || !has_failed(help) {
            return None;
        }
        let (status, printed) = (version.status, [plain(&version.stderr), plain(&version.stdout)]);
        let lines = || printed.iter().flat_map(|text| text.lines()).map(str::trim);
        let complaint = lines()
            .find(|line| line.to_lowercase().contains("error:"))
            .or_else(|| lines().find(|line| !line.is_empty()));
        let reason = match complaint {
            Some(line) => format!("{name} --version failed ({status}): {line:.200}"),
            None => format!("{name} --version failed ({status})."),
        };
        // Shells and the dynamic loader use these two for a program or library that is missing.
        Some(match status.code() {
            Some(126 | 127) => ProbeFailure::CannotStart(reason),
            _ => ProbeFailure::Doubtful(reason),
        })
    }
}

fn has_failed(output: &Output) -> bool {
    output.stopped.is_none() && !output.status.success()
}

/// Without escape codes.
fn plain(printed: &[u8]) -> String {
    anstream::adapter::strip_str(&String::from_utf8_lossy(printed)).to_string()
}
