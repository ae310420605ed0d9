//! Tells which program a command line really runs.

use std::ffi::OsStr;

use crate::profile::Profile;

/// Programs that run another one, named by their first plain argument. Version suffixes are ignored.
const LAUNCHERS: [&str; 14] = [
    "bash", "bun", "bunx", "dash", "env", "node", "nodejs", "npx", "perl", "python", "ruby", "sh",
    "uvx", "zsh",
];
const SCRIPT_ENDINGS: [&str; 7] = [".cjs", ".js", ".mjs", ".py", ".rb", ".sh", ".ts"];

pub fn matches(profile: &Profile, argv: &[impl AsRef<OsStr>]) -> bool {
    let command: Vec<_> = [&profile.command].into_iter().chain(&profile.args).collect();
    let expected = signature(&command);
    !expected.is_empty() && signature(argv).starts_with(&expected)
}

/// How many of the words in `argv`, which [`matches`] the profile, name the agent.
pub fn end_of_command(profile: &Profile, argv: &[impl AsRef<OsStr>]) -> usize {
    (1..argv.len()).find(|&end| matches(profile, &argv[..end])).unwrap_or(argv.len())
}

/// Whether this is the profile of that `name` or, with no name, of what `argv` runs.
pub fn is_meant(profile: &Profile, name: Option<&str>, argv: &[impl AsRef<OsStr>]) -> bool {
    name.map_or_else(|| matches(profile, argv), |name| profile.name == name)
}

/// The program's bare name, past any launcher, then the words that come before the first flag.
///
/// `node --no-warnings /opt/bin/tool.js chat --fast` gives `tool` and `chat`.
pub fn signature(argv: &[impl AsRef<OsStr>]) -> Vec<String> {
    let mut words = argv.iter().map(|word| word.as_ref().to_string_lossy());
    let program = words.by_ref().find_map(|word| {
        let name = word.rsplit('/').next().unwrap_or_default();
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_preamble = word.starts_with('-')
            || name.contains('=')
            || LAUNCHERS.contains(&unversioned.to_lowercase().as_str());
        let stem = SCRIPT_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
        (!is_preamble).then(|| stem.unwrap_or(name).to_string())
    });
    program
        .into_iter()
        .chain(words.take_while(|word| !word.starts_with('-')).map(String::from))
        .collect()
}
