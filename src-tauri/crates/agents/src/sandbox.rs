//! What an agent may write in the sandbox, and what it may not.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Agents, recognise, variable};

/// A profile's `[sandbox]`. Unlike other keys, a user's lists add to the built-in ones.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSetup {
    state: Vec<String>,
    read_only: Vec<String>,
    /// Hidden from every other program.
    logins: Vec<String>,
}

impl SandboxSetup {
    pub(crate) fn and(mut self, more: Self) -> Self {
        self.state.extend(more.state);
        self.read_only.extend(more.read_only);
        self.logins.extend(more.logins);
        self
    }
}

/// A folder's path keeps its closing `/`.
#[derive(Debug, Default)]
pub struct SandboxPaths {
    pub state: Vec<PathBuf>,
    pub read_only: Vec<PathBuf>,
    /// What the other profiles keep read-only.
    pub of_others: Vec<PathBuf>,
    pub logins_of_others: Vec<PathBuf>,
}

impl Agents {
    /// For the profile of that `name`, or else for the known agent that `argv` runs. Any other command has no state.
    pub fn sandbox_paths(
        &self,
        name: Option<&str>,
        argv: &[impl AsRef<OsStr>],
        env: &[(OsString, OsString)],
        workspace: &Path,
    ) -> SandboxPaths {
        let mut known = self.profiles().known;
        let own = known.iter().position(|profile| recognise::is_meant(profile, name, argv));
        let own = own.map(|at| known.remove(at).sandbox).unwrap_or_default();
        let paths = |templates: &[String]| -> Vec<_> {
            templates.iter().filter_map(|it| Some(workspace.join(expand(it, env)?))).collect()
        };
        // A login may be at its usual place although a variable names another.
        let only_home: Vec<_> = env.iter().filter(|(name, _)| name == "HOME").cloned().collect();
        let logins = known.iter().flat_map(|profile| &profile.sandbox.logins);
        let logins = logins.flat_map(|it| [expand(it, env), expand(it, &only_home)]).flatten();
        let (state, own_logins) = (paths(&own.state), paths(&own.logins));
        let is_own =
            |login: &PathBuf| state.iter().chain(&own_logins).any(|it| login.starts_with(it));
        SandboxPaths {
            logins_of_others: logins
                .map(|it| workspace.join(it))
                .filter(|it| !is_own(it))
                .collect(),
            state,
            read_only: paths(&own.read_only),
            of_others: known.iter().flat_map(|profile| paths(&profile.sandbox.read_only)).collect(),
        }
    }
}

/// Fills in a leading `~`, `${NAME}` or `${NAME:-default}`. Nothing, if that is not set.
fn expand(template: &str, env: &[(OsString, OsString)]) -> Option<OsString> {
    let (mut start, rest) = match template.strip_prefix("${").and_then(|it| it.split_once('}')) {
        Some((inner, rest)) => {
            let (name, default) =
                inner.split_once(":-").map_or((inner, None), |it| (it.0, Some(it.1)));
            (variable(env, name).map(OsString::from).or_else(|| expand(default?, env))?, rest)
        }
        None if template == "~" || template.starts_with("~/") => {
            (variable(env, "HOME")?.into(), &template[1..])
        }
        None => return Some(template.into()),
    };
    start.push(rest);
    Some(start)
}
