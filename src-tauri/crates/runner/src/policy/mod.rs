//! What a run may read, write and start. A refusal is a sentence for the model.

mod commands;
mod places;
mod unnamed;

use std::io::{self, Read};
use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_guard::shell::Access;
use belay_guard::{Assessment, Guard, Risk};
use belay_protocol::{Error, Result};
use places::{Places, resolve};
use serde::Deserialize;

const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Policy {
    /// Canonical.
    pub workspace: PathBuf,
    /// The session's folder, which holds `workspace`. With no policy, nothing outside it is read unasked.
    pub root: PathBuf,
    pub max_rounds: Option<u32>,
    pub command_timeout: Option<Duration>,
    mode: Mode,
}

enum Mode {
    /// A person is asked instead.
    Attended,
    Unattended,
    Ruled(Rules),
}

struct Rules {
    /// The policy's own file, which no run may change.
    file: PathBuf,
    read: Places,
    write: Places,
    commands: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
    workspace: Option<PathBuf>,
    allow_read: Option<Vec<String>>,
    #[serde(default)]
    allow_write: Vec<String>,
    #[serde(default)]
    allow_commands: Vec<String>,
    max_rounds: Option<NonZeroU32>,
    command_timeout: Option<NonZeroU64>,
}

impl Policy {
    pub fn attended(workspace: &Path) -> Result<Self> {
        Self::new(workspace, Mode::Attended)
    }

    pub fn unattended(workspace: &Path) -> Result<Self> {
        Self::new(workspace, Mode::Unattended)
    }

    /// A relative workspace starts from `here`, which is also the default.
    pub fn load(file: &Path, here: &Path) -> Result<Self> {
        let mistake = |what: String| {
            let message = format!("The policy {} cannot be used: {what}.", file.display());
            Error::invalid(message, "Correct it. Nothing has been run.")
        };
        let text = read(file).map_err(|cause| mistake(cause.to_string()))?;
        let given: PolicyFile = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| mistake(cause.to_string()))?;
        if given.allow_commands.iter().any(|words| words.trim().is_empty()) {
            return Err(mistake("allow_commands has an empty entry".into()));
        }
        let policy = Self::unattended(&here.join(given.workspace.unwrap_or_default()))?;
        let places = |entries| Places::new(entries, &policy.workspace).map_err(mistake);
        let rules = Rules {
            file: resolve(&here.join(file)).unwrap_or_default(),
            read: places(given.allow_read.unwrap_or_else(|| vec![".".into()]))?,
            write: places(given.allow_write)?,
            commands: given.allow_commands,
        };
        // A year, so that adding it to the time cannot overflow.
        let seconds = given.command_timeout.map(|it| it.get().min(365 * 24 * 3600));
        Ok(Self {
            max_rounds: given.max_rounds.map(NonZeroU32::get),
            command_timeout: seconds.map(Duration::from_secs),
            mode: Mode::Ruled(rules),
            ..policy
        })
    }

    fn new(workspace: &Path, mode: Mode) -> Result<Self> {
        let found = workspace.read_dir().and_then(|_| workspace.canonicalize());
        let workspace = found.map_err(|cause| {
            let message =
                format!("The workspace {} cannot be opened: {cause}.", workspace.display());
            Error::invalid(message, "Name a folder that exists.")
        })?;
        Ok(Self {
            root: workspace.clone(),
            workspace,
            max_rounds: None,
            command_timeout: None,
            mode,
        })
    }

    pub fn within(self, root: &Path) -> Self {
        Self { root: root.into(), ..self }
    }

    /// A command's risk. With no policy, it is safe only if it is also known to read nothing outside the workspace.
    pub fn assess(&self, guard: &Guard, command: &str) -> Assessment {
        let found = guard.classify(command);
        if found.risk > Risk::Safe || matches!(self.mode, Mode::Ruled(_)) {
            return found;
        }
        match commands::check(self, None, guard, command) {
            Ok(()) => found,
            Err(why) => {
                let reasons = vec!["It may read outside the workspace.".into(), why];
                Assessment { risk: Risk::Caution, reasons }
            }
        }
    }

    /// For the model's instructions.
    pub fn describe(&self) -> String {
        match &self.mode {
            Mode::Attended => String::new(),
            Mode::Unattended => "Nobody is there to approve anything, so you can only read, and only inside the workspace. Write paths out, with no variables.".into(),
            Mode::Ruled(Rules { read, write, commands, .. }) => format!(
                "A policy refuses everything but this. Write paths out, with no variables.\n\
                 Commands: {}\nRead: {}\nWrite: {}",
                listed(commands),
                listed(&read.entries),
                listed(&write.entries),
            ),
        }
    }

    pub fn check_command(&self, guard: &Guard, command: &str) -> Result<(), String> {
        match &self.mode {
            Mode::Attended => Ok(()),
            Mode::Ruled(rules) => commands::check(self, Some(&rules.commands), guard, command)
                .map_err(|why| format!("Refused by the policy, and nothing was run. {why}")),
            Mode::Unattended => match self.assess(guard, command) {
                found if found.risk == Risk::Safe => Ok(()),
                found => Err(format!(
                    "Refused: with no terminal and no policy, only commands that just read the workspace run. {}",
                    found.reasons.join(" ")
                )),
            },
        }
    }

    /// Where a file tool's path leads, if that is in the workspace.
    pub(crate) fn locate(&self, path: &str) -> Result<PathBuf, String> {
        match resolve(&self.workspace.join(path)) {
            Ok(place) if place.starts_with(&self.workspace) => Ok(place),
            Ok(_) => Err(format!("Refused: {path} leads outside the workspace.")),
            Err(cause) => Err(format!("{path}: {cause}.")),
        }
    }

    /// The same, if the tool may also do that there.
    pub fn admit(&self, access: Access, path: &str) -> Result<PathBuf, String> {
        let place = self.locate(path)?;
        self.check_place(access, &place).map(|()| place).map_err(|why| format!("Refused: {why}"))
    }

    /// `place` has no links in it.
    pub(crate) fn check_place(&self, access: Access, place: &Path) -> Result<(), String> {
        let inside = place.strip_prefix(&self.workspace).unwrap_or(place);
        let name = if place == self.workspace { Path::new(".") } else { inside }.display();
        if access == Access::Write && inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(format!("{name} is among git's own records, which could not be restored."));
        }
        match (&self.mode, access) {
            (Mode::Attended | Mode::Unattended, Access::Read) if !place.starts_with(&self.root) => {
                Err(format!("{name} is not in it."))
            }
            (Mode::Attended, _) | (Mode::Unattended, Access::Read) => Ok(()),
            (Mode::Unattended, Access::Write) => {
                Err("With no terminal and no policy, nothing is written.".into())
            }
            (Mode::Ruled(rules), Access::Write) if rules.file == place => {
                Err(format!("{name} is the policy itself."))
            }
            (Mode::Ruled(rules), _) if rules.write.contain(place) => Ok(()),
            (Mode::Ruled(rules), Access::Read) if rules.read.contain(place) => Ok(()),
            (Mode::Ruled(rules), Access::Read) => {
                Err(format!("{name} may not be read. These may: {}.", listed(&rules.read.entries)))
            }
            (Mode::Ruled(rules), Access::Write) => Err(format!(
                "{name} may not be written. These may: {}.",
                listed(&rules.write.entries)
            )),
        }
    }
}

fn read(file: &Path) -> io::Result<String> {
    let mut text = String::new();
    match std::fs::File::open(file)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)? as u64 {
        ..=MAX_FILE_BYTES => Ok(text),
        _ => Err(io::Error::other("it is over 1 MiB")),
    }
}

fn listed(entries: &[String]) -> String {
    if entries.is_empty() { "none".into() } else { entries.join(", ") }
}
