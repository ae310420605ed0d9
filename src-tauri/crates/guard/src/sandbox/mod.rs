//! Confines a command's writes to its workspace, and hides what it has no business with.
//!
//! A [`Sandbox`] becomes a command prefix, `belay confine -- … --`. That process looks at the disk anew for each
//! command, runs bubblewrap and stays to clean up, so the prefix can be kept and used many times.

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "missing.rs")]
mod system;

use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

pub use system::limitation;

/// Set in a confined command's environment.
pub const VARIABLE: &str = "BELAY_SANDBOX";

/// The status for a failure that is not the command's.
const FAILED: u8 = 125;
const ERROR_PREFIX: &str = "belay: sandbox: ";
/// It takes a fraction of a second, unless a mount or a file that it reads hangs.
const SET_UP_TIME_LIMIT: Duration = Duration::from_mins(2);

/// The sticky bit with the owner's rights alone, which nobody has another use for.
const PLACEHOLDER_MODE: u32 = 0o1700;

/// Paths are absolute. One that may have to be made ends in `/` if it is a folder.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sandbox {
    pub workspace: PathBuf,
    pub network: bool,
    /// Writable.
    pub state: Vec<PathBuf>,
    /// They can be neither changed, made nor moved away.
    pub read_only: Vec<PathBuf>,
    /// As `read_only`, where they exist already.
    pub read_only_if_present: Vec<PathBuf>,
    /// Besides the well-known credentials and sockets.
    pub hidden: Vec<PathBuf>,
    /// Readable, even inside what is hidden.
    pub shown: Vec<PathBuf>,
}

impl Sandbox {
    /// The words to put before a command. `belay` is Belay's own program.
    pub fn prefix(mut self, belay: &Path) -> Vec<OsString> {
        let mut words = vec![belay.into(), "confine".into(), "--".into()];
        words.extend([if self.network { "online" } else { "offline" }.into()]);
        words.push(self.workspace.clone().into());
        for (key, paths) in self.lists() {
            let word = |path: &PathBuf| [OsStr::new(key), path.as_ref()].into_iter().collect();
            words.extend(paths.iter().map(word));
        }
        words.push("--".into());
        words
    }

    #[cfg(target_os = "linux")]
    fn parse(words: &[OsString]) -> Option<(Self, &[OsString])> {
        use std::os::unix::ffi::OsStrExt;

        let end = words.iter().position(|word| word == "--")?;
        let [network, workspace, entries @ ..] = &words[..end] else { return None };
        let mut sandbox =
            Self { network: network == "online", workspace: workspace.into(), ..Self::default() };
        for entry in entries {
            let (paths, path) = sandbox.lists().into_iter().find_map(|(key, paths)| {
                Some((paths, entry.as_bytes().strip_prefix(key.as_bytes())?))
            })?;
            paths.push(OsStr::from_bytes(path).into());
        }
        Some((sandbox, &words[end + 1..]))
    }

    fn lists(&mut self) -> [(&'static str, &mut Vec<PathBuf>); 5] {
        [
            ("state=", &mut self.state),
            ("read-only=", &mut self.read_only),
            ("if-present=", &mut self.read_only_if_present),
            ("hidden=", &mut self.hidden),
            ("shown=", &mut self.shown),
        ]
    }
}

/// Sets the sandbox up with no command in it. The error is the reason that it cannot start, as a clause.
pub fn try_out(
    prefix: &[OsString],
    folder: &Path,
    env: &[(OsString, OsString)],
) -> Result<(), String> {
    let (program, arguments) = prefix.split_first().ok_or("there is no command")?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env_clear().envs(env.iter().cloned());
    let output = belay_os::process::output(&mut command, SET_UP_TIME_LIMIT).map_err(|cause| {
        format!("{} cannot be run in {}: {cause}", program.display(), folder.display())
    })?;
    match String::from_utf8_lossy(&output.stderr).replace(ERROR_PREFIX, "").trim() {
        _ if output.status.success() => Ok(()),
        "" => Err(format!("bubblewrap ended with {}", output.status)),
        said => Err(said.trim_end_matches('.').into()),
    }
}

/// What `belay confine` does. It must be called before any thread is started.
pub fn confine(words: &[OsString]) -> ExitCode {
    ExitCode::from(system::confine(words).unwrap_or_else(|cause| {
        eprintln!("{ERROR_PREFIX}{cause}");
        FAILED
    }))
}

/// Whether this socket or empty folder only keeps a confined command from making something in its place.
pub fn is_placeholder(path: &Path, metadata: &Metadata) -> bool {
    let is_empty = || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    metadata.mode() & 0o1777 == PLACEHOLDER_MODE && (metadata.file_type().is_socket() || is_empty())
}

/// Whether there is something at `path` other than a placeholder.
pub fn really_exists(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !is_placeholder(path, &metadata))
}
