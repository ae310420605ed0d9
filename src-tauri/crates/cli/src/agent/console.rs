//! What the person sees of a run. All that the model or a command wrote is made safe here, and never starts a line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use belay_guard::{Redactor, Risk};
use belay_protocol::OsText;
use belay_protocol::builtin::{ModelChoice, RoundCall, RunStatistics, RunStatus};
use belay_runner::model::StreamEvent;
use belay_runner::{Action, Progress, RunOutcome};
use console::Style;
use indicatif::HumanCount;

use super::lines::Lines;
use super::session::RunSession;
use crate::output::{Output, counted, safe, safe_lines, safe_name};

const REPLY_MARGIN: &str = "  ";
const OUTPUT_MARGIN: &str = "  │ ";
const PREVIEW_LINES: usize = 40;
const LISTED_FILES: usize = 5;

pub struct Console {
    /// With `--json`, stdout is for the one value at the end.
    uses_stderr: bool,
    is_terminal: bool,
    /// Whether Belay's own terminal listens for the status escape.
    is_heard: bool,
    pub redactor: Redactor,
    folder: PathBuf,
    /// What is streaming in, and its margin.
    stream: Option<(Lines, &'static str)>,
    is_mid_line: bool,
    /// Whether the present call has printed anything.
    has_output: bool,
}

impl Console {
    pub fn new(out: Output, redactor: Redactor, folder: PathBuf, is_in_belay: bool) -> Self {
        let is_terminal =
            if out.json { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        Self {
            uses_stderr: out.json,
            is_terminal,
            is_heard: is_in_belay && is_terminal,
            redactor,
            folder,
            stream: None,
            is_mid_line: false,
            has_output: false,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Without "working", a model that thinks in silence would pass for a finished one.
    pub fn signal(&self, state: &str) {
        if self.is_heard {
            self.write(&format!("\x1b]7501;state={state}\x1b\\"));
        }
    }

    pub fn heading(
        &mut self,
        choice: &ModelChoice,
        mode: &str,
        place: &RunSession,
        is_resumed: bool,
    ) {
        let resumed = if is_resumed { ", resumed" } else { "" };
        self.line(Style::new().bold(), format_args!("Belay agent{resumed}"));
        self.hint(&format!("{} at {} · {mode}", choice.model, choice.address()));
        if place.token.is_none() {
            let new = if place.is_new { "new " } else { "" };
            self.hint(&format!("Recorded in {new}session {}.", place.session.id));
        }
    }

    pub fn task(&mut self, task: &str) {
        self.line(Style::new(), format_args!("› {}", self.indented(task)));
    }

    pub fn hint(&mut self, text: &str) {
        self.line(Style::new().dim(), self.indented(text));
    }

    pub fn notice(&mut self, text: &str) {
        self.line(Style::new().yellow(), format_args!("! {}", self.indented(text)));
    }

    pub fn capabilities(&mut self, loaded: &[(String, String)]) {
        if !loaded.is_empty() {
            let names: Vec<_> = loaded.iter().map(|(name, _)| name.as_str()).collect();
            self.hint(&format!("Skills: {}", names.join(", ")));
        }
    }

    pub fn progress(&mut self, progress: Progress) {
        match progress {
            Progress::Round { number, of } => {
                self.line(Style::new().dim(), format_args!("\nRound {number} of {of}"));
            }
            // Redaction needs whole lines, and a person should not wait for those. The model was shown no secrets.
            Progress::Model(StreamEvent::Text(text)) if self.is_terminal => {
                self.write_within(REPLY_MARGIN, &safe_lines(&text.replace('\r', "")));
            }
            Progress::Model(StreamEvent::Text(text)) => self.stream(REPLY_MARGIN, text.as_bytes()),
            Progress::Model(StreamEvent::Retrying { cause, wait }) => {
                let wait = seconds(wait.as_millis() as u64);
                self.notice(&format!("{cause} Trying again in {wait}."));
            }
            Progress::Output(bytes) => {
                self.has_output = true;
                self.stream(OUTPUT_MARGIN, bytes);
            }
            Progress::Notice(text) => self.notice(text),
        }
    }

    /// A command that the person may be asked about is shown exactly, since redaction could hide a part of it.
    pub fn action(&mut self, Action { tool, detail, .. }: &Action, is_exact: bool) {
        let detail = if is_exact { exact(detail) } else { self.indented(detail) };
        let mark = match *tool {
            "bash" => "$",
            "ask_user" => "?",
            tool => tool,
        };
        self.line(Style::new().bold(), format_args!("{mark} {detail}"));
        self.has_output = false;
    }

    /// Shows what the user should know before allowing an action.
    pub fn show_risk(&mut self, action: &Action) {
        if let Some(content) =
            action.arguments["content"].as_str().filter(|_| action.tool == "write_file")
        {
            let shown: String = content.split_inclusive('\n').take(PREVIEW_LINES).collect();
            self.write_within(OUTPUT_MARGIN, &safe_lines(&shown));
            let rest = content.lines().count().saturating_sub(PREVIEW_LINES);
            if rest > 0 {
                self.line(Style::new().dim(), format_args!("  and {}", counted(rest, "more line")));
            }
        }
        let (risk, reasons) = (action.assessment.risk, &action.assessment.reasons);
        let colour = match risk {
            Risk::Safe => Style::new().green(),
            Risk::Caution => Style::new().yellow(),
            Risk::Dangerous => Style::new().red().bold(),
        };
        self.line(
            Style::new().dim(),
            format_args!("  in {}", safe_name(&self.folder.as_path().into())),
        );
        let colon = if reasons.is_empty() { "" } else { ": " };
        self.line(colour, format_args!("  {risk}{colon}{}", safe(&reasons.join(" "))));
    }

    pub fn result(&mut self, RoundCall { tool, result, failure, .. }: &RoundCall) {
        let was_cut = self.stream.as_ref().is_some_and(|(lines, _)| lines.is_full());
        let has_output = std::mem::take(&mut self.has_output);
        if was_cut {
            let lines: Vec<_> = result.lines().collect();
            self.line(Style::new().dim(), "  and more, ending:");
            self.write_within(
                OUTPUT_MARGIN,
                &safe_lines(&lines[lines.len().saturating_sub(10)..].join("\n")),
            );
        }
        match failure {
            // The status follows the output, in brackets.
            Some(failure) => {
                let cause = match has_output {
                    true => result.lines().rfind(|line| line.starts_with('[')),
                    false => result.lines().next(),
                };
                let cause = safe(cause.unwrap_or_default().trim_matches(['[', ']']));
                self.line(Style::new().red(), format_args!("  ✗ {failure}: {cause}"));
            }
            None if matches!(tool.as_str(), "bash" | "ask_user" | "write_file") => {
                self.end_stream()
            }
            None => self.line(
                Style::new().dim(),
                format_args!("  {}", counted(result.lines().count(), "line")),
            ),
        }
    }

    pub fn changed(&mut self, paths: &[OsText]) {
        let mut names: Vec<_> = paths.iter().take(LISTED_FILES).map(safe_name).collect();
        if paths.len() > LISTED_FILES {
            names.push(format!("and {} more", paths.len() - LISTED_FILES));
        }
        if !names.is_empty() {
            self.line(Style::new().cyan(), format_args!("  Changed {}", names.join(", ")));
        }
    }

    pub fn ending(&mut self, RunOutcome { status, summary }: &RunOutcome, figures: &RunStatistics) {
        let rounds = counted(figures.round_ms.len(), "round");
        let (colour, verb) = match status {
            RunStatus::Done => (Style::new().green(), "Done"),
            RunStatus::NeedsHuman => (Style::new().yellow(), "Over to you"),
            RunStatus::RoundLimit | RunStatus::Repeated => (Style::new().yellow(), "Stopped"),
            RunStatus::Failed => (Style::new().red(), "Failed"),
        };
        // When it is done, the summary is the reply just above.
        let reason = if *status == RunStatus::Done { "" } else { summary };
        let text = format!("\n{verb} after {rounds}. {}", self.indented(reason));
        self.line(colour.bold(), text.trim_end());
        if figures.round_ms.is_empty() {
            return;
        }
        let counts = |counts: &BTreeMap<String, u32>| {
            let each = counts.iter().map(|(name, count)| format!("{name} ×{count}"));
            each.collect::<Vec<_>>().join(", ")
        };
        let [context, input, output] =
            [figures.context_tokens, figures.input_tokens, figures.output_tokens].map(HumanCount);
        let guess = if figures.estimated { " (estimated)" } else { "" };
        let times: Vec<_> = figures.round_ms.iter().map(|ms| seconds(*ms)).collect();
        let rows = [
            ("Rounds", times.join(", ")),
            ("Tools", counts(&figures.tools)),
            ("Failures", counts(&figures.failures)),
            ("Tokens", format!("{input} in, {output} out, {context} in the context{guess}")),
        ];
        for (name, value) in rows.into_iter().filter(|(_, value)| !value.is_empty()) {
            self.line(Style::new().dim(), format_args!("  {name:<9}{}", safe(&value)));
        }
    }

    fn indented(&self, text: &str) -> String {
        exact(&self.redactor.redact(text))
    }

    fn stream(&mut self, margin: &'static str, bytes: &[u8]) {
        let (lines, _) = self.stream.get_or_insert_with(|| (Lines::new(&self.redactor), margin));
        let text = lines.push(bytes);
        self.write_within(margin, &text);
    }

    fn end_stream(&mut self) {
        if let Some((lines, margin)) = self.stream.take() {
            self.write_within(margin, &lines.finish());
        }
        if std::mem::take(&mut self.is_mid_line) {
            self.write("\n");
        }
    }

    /// `text` is safe already.
    fn line(&mut self, style: Style, text: impl Display) {
        self.end_stream();
        let style = if self.uses_stderr { style.for_stderr() } else { style };
        self.write(&format!("{}\n", style.apply_to(text)));
    }

    fn write_within(&mut self, margin: &str, text: &str) {
        let mut whole = String::new();
        for line in text.split_inclusive('\n') {
            whole += if self.is_mid_line { "" } else { margin };
            whole += line;
            self.is_mid_line = !line.ends_with('\n');
        }
        self.write(&whole);
    }

    /// The run goes on if nobody reads it.
    fn write(&self, text: &str) {
        let _ = if self.uses_stderr {
            io::stderr().write_all(text.as_bytes())
        } else {
            io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
        };
    }
}

fn exact(text: &str) -> String {
    crate::output::escape(text, "\n\t").replace('\n', "\n  ")
}

fn seconds(ms: u64) -> String {
    if ms < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}
