//! Makes a profile for any command.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;

use belay_protocol::agents::{AddAgent, Agent, AgentStatus};
use belay_protocol::{Error, OsText, Result};

use crate::login::Login;
use crate::profile::{Profile, ProfileFile};
use crate::{Agents, locate, recognise};

const FOOTER: &str = r#"
# Other keys that a profile can have:
# title = "The name that Belay shows"
# prompt_args = ["--prompt={prompt}"]  # without it, the first prompt is typed
# min_version = "1.0"
# needs = ["git"]
"#;

impl Agents {
    /// Probes a command and writes its profile. No existing profile file is ever changed.
    pub fn add(&self, request: &AddAgent) -> Result<Agent> {
        let login = self.login();
        let caller_path = request.path.as_ref().map(OsText::as_os_str).unwrap_or_default();
        let examine = |profile| {
            let detection = self.detect(profile, caller_path, &login);
            self.finish(&detection);
            detection.describe()
        };
        let wanted = draft(&request.command, &login)?;
        let found = examine(wanted.clone());
        let Some(program) = found.path.filter(|_| found.status != AgentStatus::Unavailable) else {
            let hint = "Give the name or the full path of a command that runs in your terminal.";
            return Err(Error::not_found(found.reason.unwrap_or_default(), hint));
        };

        let known = self.profiles().known;
        let is_same = |profile: &&Profile| {
            let command = locate::expand_home(&profile.command, &login.env);
            let located = locate::locate(&command, &[], caller_path, || login.path());
            profile.args == wanted.args
                && located.is_some_and(|located| located.program == program.as_path())
        };
        if let Some(profile) = known.iter().find(is_same) {
            return Ok(examine(profile.clone()));
        }

        let file = ProfileFile {
            command: Some(lasting_command(&wanted.command, program.as_path(), &login.path())?),
            args: Some(wanted.args).filter(|args| !args.is_empty()),
            ..ProfileFile::default()
        };
        let folder = &self.0.profiles_folder;
        let cannot_save = |cause: io::Error| {
            let message = format!("The profile cannot be saved in {}: {cause}.", folder.display());
            Error::failed(message, "Check the folder's permissions and free space.")
        };
        let name = save(folder, &wanted.name, &file).map_err(cannot_save)?;
        (self.0.on_change)();
        let saved = self.find_profile(|profile| profile.name == name);
        saved.map(examine).ok_or_else(|| cannot_save(io::ErrorKind::NotFound.into()))
    }
}

/// A profile for what the user typed: a name or a path, perhaps with arguments.
fn draft(text: &str, login: &Login) -> Result<Profile> {
    let invalid = |message| Error::invalid(message, "Give a command's name or its full path.");
    let text = text.trim();
    // A path may hold spaces without being quoted.
    let whole = locate::expand_home(text, &login.env);
    let words = if whole.is_absolute() && whole.exists() {
        vec![text.to_string()]
    } else {
        shell_words::split(text).map_err(|cause| invalid(format!("{text:.200} has a {cause}.")))?
    };
    let Some((command, args)) = words.split_first() else {
        return Err(invalid("No command was given.".into()));
    };
    let name = match recognise::signature(&words).join("-") {
        name if name.is_empty() => command.rsplit('/').next().unwrap_or_default().into(),
        name => name,
    };
    let is_plain = |c: char| c.is_alphanumeric() || "._".contains(c);
    let name: String = name.chars().take(48).map(|c| if is_plain(c) { c } else { '-' }).collect();
    let name = Some(name.trim_matches(['.', '-'])).filter(|name| !name.is_empty());
    let profile = Profile::named(name.unwrap_or("agent"));
    Ok(Profile { command: command.clone(), args: args.to_vec(), ..profile })
}

/// A bare name survives upgrades, but only if the window, with the login shell's PATH, finds it too.
fn lasting_command(command: &str, program: &Path, login_path: &OsStr) -> Result<String> {
    if belay_os::path::find(command.as_ref(), login_path).is_some_and(|found| found == program) {
        return Ok(command.into());
    }
    program.to_str().map(String::from).ok_or_else(|| {
        let message = format!("A profile cannot hold {}, which is not UTF-8.", program.display());
        Error::invalid(message, "Make a link to the program, and add the link.")
    })
}

/// Saves under the first free one of `name`, `name-2` and so on, and returns that name.
fn save(folder: &Path, name: &str, file: &ProfileFile) -> io::Result<String> {
    std::fs::create_dir_all(folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    write!(temporary, "{}{FOOTER}", toml_edit::ser::to_string(file).map_err(io::Error::other)?)?;
    temporary.as_file().sync_all()?;
    for number in 1..1000 {
        let name = if number == 1 { name.into() } else { format!("{name}-{number}") };
        match temporary.persist_noclobber(folder.join(format!("{name}.toml"))) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                temporary = taken.file
            }
            Err(failure) => return Err(failure.error),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
