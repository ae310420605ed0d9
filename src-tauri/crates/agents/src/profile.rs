//! Profiles: what Belay knows of an agent without running it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use belay_protocol::agents::Risk;
use belay_protocol::builtin;
use serde::{Deserialize, Deserializer, Serialize};

use crate::inject::Injection;
use crate::sandbox::SandboxSetup;
use crate::status::StatusRules;

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/profiles.rs"));
const SIZE_LIMIT: u64 = 1 << 20;
pub const PROMPT: &str = "{prompt}";
pub const ID: &str = "{id}";

#[derive(Debug, Clone, Default)]
pub struct Profile {
    /// The name of its file, without `.toml`.
    pub name: String,
    pub title: String,
    pub command: String,
    pub args: Vec<String>,
    /// Empty when the first prompt has to be typed.
    pub prompt_args: Vec<String>,
    pub install: Option<String>,
    pub min_version: Option<String>,
    pub needs: Vec<String>,
    pub risks: Vec<Risk>,
    /// The folders whose skills it loads for itself.
    pub skill_folders: Vec<String>,
    /// A command that the agent's own is passed to.
    pub wrapper: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub hooks: Injection,
    pub mcp: Injection,
    pub status: StatusRules,
    pub conversation: Conversation,
    pub sandbox: SandboxSetup,
    pub custom: bool,
}

/// The arguments that name a conversation, and that continue it.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conversation {
    pub start: Vec<String>,
    pub resume: Vec<String>,
    /// What stands for the folder's newest conversation, when the id is not known.
    pub newest: Option<String>,
    /// Arguments with which the user chooses the conversation.
    pub unless: Vec<String>,
}

impl Conversation {
    /// Whether it can be continued. With no `id` the agent finds only the newest in its folder.
    pub fn can_resume(&self, id: Option<&str>, is_newest: bool) -> bool {
        let takes_id = self.resume.iter().any(|arg| arg.contains(ID));
        let finds_newest = !self.resume.is_empty() && (!takes_id || self.newest.is_some());
        (takes_id && id.is_some()) || (finds_newest && is_newest)
    }
}

/// A profile as it is written. Keys that are left out keep the built-in profile's value, or the default.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProfileFile {
    pub title: Option<String>,
    pub command: Option<String>,
    pub args: Option<Vec<String>>,
    #[serde(deserialize_with = "prompt_args")]
    pub prompt_args: Option<Vec<String>>,
    pub install: Option<String>,
    #[serde(deserialize_with = "min_version")]
    pub min_version: Option<String>,
    pub needs: Option<Vec<String>>,
    pub risks: Option<Vec<Risk>>,
    pub skill_folders: Option<Vec<String>>,
    pub wrapper: Option<Vec<String>>,
    #[serde(deserialize_with = "env")]
    pub env: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing)]
    pub hooks: Option<Injection>,
    #[serde(skip_serializing)]
    pub mcp: Option<Injection>,
    #[serde(skip_serializing)]
    pub status: Option<StatusRules>,
    #[serde(skip_serializing)]
    pub conversation: Option<Conversation>,
    #[serde(skip_serializing)]
    pub sandbox: SandboxSetup,
}

pub struct Profiles {
    /// Sorted by name.
    pub known: Vec<Profile>,
    pub problems: Vec<String>,
}

impl Profile {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), title: name.into(), command: name.into(), ..Self::default() }
    }

    pub fn is_built_in(&self) -> bool {
        BUILT_IN.iter().any(|(name, _)| *name == self.name)
    }

    fn with(self, file: ProfileFile) -> Self {
        Self {
            title: file.title.unwrap_or(self.title),
            command: file.command.unwrap_or(self.command),
            args: file.args.unwrap_or(self.args),
            prompt_args: file.prompt_args.unwrap_or(self.prompt_args),
            install: file.install.or(self.install),
            min_version: file.min_version.or(self.min_version),
            needs: file.needs.unwrap_or(self.needs),
            risks: file.risks.unwrap_or(self.risks),
            skill_folders: file.skill_folders.unwrap_or(self.skill_folders),
            wrapper: file.wrapper.unwrap_or(self.wrapper),
            env: file.env.unwrap_or(self.env),
            hooks: file.hooks.unwrap_or(self.hooks),
            mcp: file.mcp.unwrap_or(self.mcp),
            status: file.status.unwrap_or(self.status),
            conversation: file.conversation.unwrap_or(self.conversation),
            sandbox: self.sandbox.and(file.sandbox),
            ..self
        }
    }
}

/// The built-in profiles, and over them the user's own from `folder`.
pub fn load(folder: &Path) -> Profiles {
    static PARSED: LazyLock<(BTreeMap<String, Profile>, Vec<String>)> = LazyLock::new(built_in);
    let (mut known, mut problems) = PARSED.clone();
    let entries = std::fs::read_dir(folder).inspect_err(|cause| {
        if cause.kind() != io::ErrorKind::NotFound {
            problems.push(format!("The profiles in {} cannot be read: {cause}.", folder.display()));
        }
    });
    for entry in entries.into_iter().flatten().flatten() {
        let file_name = entry.file_name().to_string_lossy().into_owned();
        // Editors keep hidden lock files beside what they have open.
        let Some(name) = file_name.strip_suffix(".toml").filter(|_| !file_name.starts_with('.'))
        else {
            continue;
        };
        match read(&entry.path()) {
            Ok(file) => {
                let base = known.remove(name).unwrap_or_else(|| Profile::named(name));
                known.insert(name.into(), Profile { custom: true, ..base.with(file) });
            }
            Err(cause) => {
                problems.push(format!("{} was left out: {cause}.", entry.path().display()));
            }
        }
    }
    problems.sort();
    Profiles { known: known.into_values().collect(), problems }
}

fn built_in() -> (BTreeMap<String, Profile>, Vec<String>) {
    let (mut known, mut problems) = (BTreeMap::new(), Vec::new());
    for (name, text) in BUILT_IN {
        let mut profile = Profile::named(name);
        if let (builtin::PROFILE, Ok(own)) = (*name, std::env::current_exe()) {
            profile.command = own.to_string_lossy().into();
        }
        match parse(text) {
            Ok(file) => _ = known.insert(name.to_string(), profile.with(file)),
            Err(cause) => problems.push(format!("The built-in profile {name} is broken: {cause}.")),
        }
    }
    (known, problems)
}

fn read(path: &Path) -> Result<ProfileFile, String> {
    let metadata = path.metadata().map_err(|cause| cause.to_string())?;
    if !metadata.is_file() || metadata.len() > SIZE_LIMIT {
        return Err("a profile is a file of at most 1 MiB".into());
    }
    parse(&std::fs::read_to_string(path).map_err(|cause| cause.to_string())?)
}

fn parse(text: &str) -> Result<ProfileFile, String> {
    toml_edit::de::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = belay_protocol::words::line_at(text, offset);
        format!("line {line}: {}", error.message())
    })
}

fn prompt_args<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Vec<String>>, D::Error> {
    let args = Vec::<String>::deserialize(source)?;
    if !args.is_empty() && !args.iter().any(|arg| arg.contains(PROMPT)) {
        return Err(serde::de::Error::custom("prompt_args must hold {prompt}, or be empty"));
    }
    Ok(Some(args))
}

fn min_version<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    let version = String::deserialize(source)?;
    if !version.split('.').all(|number| number.parse::<u64>().is_ok()) {
        return Err(serde::de::Error::custom("min_version must be numbers and dots, as in 1.2.0"));
    }
    Ok(Some(version))
}

fn env<'de, D: Deserializer<'de>>(source: D) -> Result<Option<BTreeMap<String, String>>, D::Error> {
    let env = BTreeMap::<String, String>::deserialize(source)?;
    if env.keys().any(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(serde::de::Error::custom("a name in env cannot be empty or hold ="));
    }
    Ok(Some(env))
}
