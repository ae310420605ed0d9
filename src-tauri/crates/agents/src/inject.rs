//! Gives an agent Belay's hooks and host tools for one launch, through its arguments and environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::profile::Profile;
use crate::{Agents, LaunchPlan, variable};

/// A profile's `[hooks]` or `[mcp]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Injection {
    args: Vec<String>,
    env: BTreeMap<String, String>,
    files: BTreeMap<FileName, String>,
    /// Arguments of the user's that it would displace.
    unless: Vec<String>,
    /// What to tell the user beforehand, until the hooks have been seen to run.
    note: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct FileName(String);

impl TryFrom<String> for FileName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\0']);
        is_plain.then_some(Self(name)).ok_or("a file needs a plain name, with no folder")
    }
}

impl Injection {
    pub fn is_empty(&self) -> bool {
        self.args.is_empty() && self.env.is_empty()
    }
}

impl Agents {
    /// Says why, if the plan has to go without. `at` is where their arguments go.
    pub(crate) fn inject(
        &self,
        profile: &Profile,
        setup: &Injection,
        own_args: &[String],
        plan: &mut LaunchPlan,
        at: usize,
    ) -> Result<(), String> {
        let folder = self.hook_files(&profile.name);
        if let Some(flag) = first_used(&setup.unless, own_args) {
            return Err(format!("they would displace your own {flag}"));
        }
        let fill = |template: &str| self.fill(template, &folder);
        let mut env = Vec::new();
        for (name, template) in &setup.env {
            let value = match variable(&plan.env, name) {
                Some(own) => merged(own, &fill(template))
                    .ok_or_else(|| format!("they would displace your own {name}"))?,
                None => fill(template),
            };
            env.push((name, value));
        }
        for (FileName(name), template) in &setup.files {
            keep(&folder.join(name), &fill(template))
                .map_err(|cause| format!("{} cannot be written: {cause}", folder.display()))?;
        }
        env.into_iter().for_each(|(name, value)| plan.set(name, value));
        plan.argv.splice(at..at, setup.args.iter().map(|arg| OsString::from(fill(arg))));
        Ok(())
    }

    /// Where the host tools are served. Until it is set, agents are started without them.
    pub fn set_mcp_url(&self, url: String) {
        let _ = self.0.mcp_url.set(url);
    }

    pub fn mcp_url(&self) -> Option<&str> {
        self.0.mcp_url.get().map(String::as_str)
    }

    pub(crate) fn hook_note(&self, profile: &Profile) -> Option<String> {
        let note = profile.hooks.note.as_ref()?;
        let heard = std::fs::read_to_string(self.heard_file(&profile.name)).unwrap_or_default();
        (heard != self.0.host.hook_command).then(|| note.clone())
    }

    /// Retires the profile's note, for as long as the hook's command stays the same.
    pub fn note_hooks_ran(&self, name: &str) {
        if keep(&self.heard_file(name), &self.0.host.hook_command).is_ok_and(|is_new| is_new) {
            (self.0.on_change)();
        }
    }

    /// Remembers that the profile's hooks, as they are now, tell of tool calls.
    pub fn note_tools_reported(&self, name: &str) {
        if let Some(profile) = self.find_profile(|profile| profile.name == name) {
            let _ = keep(&self.marks_file(name), &format!("{:?}", profile.hooks));
        }
    }

    pub(crate) fn reports_tools(&self, profile: &Profile) -> bool {
        let seen = std::fs::read_to_string(self.marks_file(&profile.name));
        seen.is_ok_and(|seen| seen == format!("{:?}", profile.hooks))
    }

    fn marks_file(&self, name: &str) -> PathBuf {
        self.hook_files(name).join(".marks-tools")
    }

    fn heard_file(&self, name: &str) -> PathBuf {
        self.hook_files(name).join(".heard")
    }

    fn hook_files(&self, name: &str) -> PathBuf {
        self.0.state_folder.join("hooks").join(name)
    }

    fn fill(&self, template: &str, folder: &Path) -> String {
        // A template with quotes is JSON, TOML or JavaScript, whose strings share these escapes.
        let escaped = |text: &str| {
            let quoted = Value::from(text).to_string();
            if template.contains('"') {
                quoted[1..quoted.len() - 1].into()
            } else {
                text.to_owned()
            }
        };
        let (files, hook) =
            (escaped(&folder.to_string_lossy()), escaped(&self.0.host.hook_command));
        let template = template.replace("{url}", self.mcp_url().unwrap_or_default());
        let parts: Vec<_> =
            template.split("{hook}").map(|part| part.replace("{files}", &files)).collect();
        parts.join(&hook)
    }
}

/// The first of `flags` that one of `args` starts with.
pub(crate) fn first_used<'a>(flags: &'a [String], args: &[String]) -> Option<&'a String> {
    flags.iter().find(|flag| args.iter().any(|arg| arg.starts_with(*flag)))
}

/// The user's JSON object with our lists and tables added to theirs. Their entry of the same name stays.
fn merged(own: &OsStr, ours: &str) -> Option<String> {
    let object = |text| serde_json::from_str::<serde_json::Map<_, _>>(text).ok();
    let mut all = object(own.to_str()?)?;
    for (key, value) in object(ours)? {
        match (all.entry(key).or_insert(value.clone()), value) {
            (Value::Array(list), Value::Array(mut added)) => {
                added.retain(|item| !list.contains(item));
                list.extend(added);
            }
            (Value::Object(table), Value::Object(added)) => {
                added.into_iter().for_each(|(name, entry)| _ = table.entry(name).or_insert(entry));
            }
            _ => return None,
        }
    }
    Some(Value::Object(all).to_string())
}

/// Returns whether the file had to be written. A running agent may be reading it, so it is replaced whole.
fn keep(file: &Path, text: &str) -> io::Result<bool> {
    if std::fs::read(file).is_ok_and(|kept| kept == text.as_bytes()) {
        return Ok(false);
    }
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(text.as_bytes())?;
    temporary.persist(file)?;
    Ok(true)
}
