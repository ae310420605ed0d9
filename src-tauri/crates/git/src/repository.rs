//! One checkout, and the questions that Belay asks of it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_review::RelPath;
use serde::{Deserialize, Serialize};

use crate::settings::pairs;
use crate::{Error, Git, Result, fields};

/// A caller that is itself a hook or an alias has these set, and they would point git elsewhere.
const REDIRECTIONS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_REFLOG_ACTION",
];

/// These too would change the answers that Belay asks for on its own account.
const OVERRIDES: [&str; 9] = [
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "LANGUAGE",
];
const INTERNAL_VARIABLES: [(&str, &str); 4] = [
    ("LC_ALL", "C"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    // A partial clone would fetch what it lacks. An older git knows only the second.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
];
const INTERNAL_SETTINGS: [&str; 4] = [
    "core.fsmonitor=",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "maintenance.auto=false",
];

#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
    env: Vec<(OsString, OsString)>,
    /// Whether git runs on Belay's own account, and so must run nothing that the repository names.
    is_internal: bool,
}

/// What git can leave half-way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Operation {
    Merge,
    Rebase,
    CherryPick,
    Revert,
    Am,
}

impl Operation {
    pub fn command(self) -> &'static str {
        self.into()
    }

    /// The ref for the commit that it is bringing in.
    pub(crate) fn incoming(self) -> &'static str {
        match self {
            Self::Merge => "MERGE_HEAD",
            Self::Rebase | Self::Am => "REBASE_HEAD",
            Self::CherryPick => "CHERRY_PICK_HEAD",
            Self::Revert => "REVERT_HEAD",
        }
    }
}

/// What a tree or the index holds for one path.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Object {
    pub mode: u32,
    pub id: String,
}

impl Object {
    pub const LINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;

    pub fn is_submodule(&self) -> bool {
        self.mode == Self::SUBMODULE
    }

    /// Nothing for the zeros by which git says that there is none.
    pub(crate) fn parse(mode: &str, id: &str) -> Option<Self> {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Self { mode, id: id.into() })
    }
}

/// By path from the top of the checkout.
pub type Tree = BTreeMap<RelPath, Object>;

/// The folder at or above `folder` that has a `.git`.
pub fn find_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| belay_guard::sandbox::really_exists(&folder.join(".git")))
}

impl Repository {
    /// For what the user asks for, such as a commit: their hooks, filters and signing apply.
    pub fn for_user(
        folder: &Path,
        env: impl FnOnce() -> Vec<(OsString, OsString)>,
    ) -> Option<Self> {
        let (top, mut env) = (find_top(folder)?, env());
        env.retain(|(name, _)| REDIRECTIONS.iter().all(|known| name != known));
        Some(Self { top: top.into(), env, is_internal: false })
    }

    /// For Belay's own use. Git runs nothing that the repository names, and looks for no repository further up.
    pub fn internal(top: &Path) -> Self {
        Self::internal_with(top, std::env::vars_os().collect())
    }

    /// The same, in another environment than this process's.
    pub fn internal_with(top: &Path, mut env: Vec<(OsString, OsString)>) -> Self {
        env.retain(|(name, _)| REDIRECTIONS.iter().chain(&OVERRIDES).all(|known| name != known));
        Self { top: top.into(), env, is_internal: true }
    }

    /// Another checkout of the same repository.
    pub fn at(&self, top: &Path) -> Self {
        Self { top: top.into(), ..self.clone() }
    }

    /// The same checkout, with no filter. Git would run one to hash a file, which it also does as it writes the index.
    pub(crate) fn without_filters(&self) -> Result<Self> {
        let listed = self.git(&["config", "-z", "--get-regexp", r"^filter\."]).answer()?;
        let mut other = Self::internal_with(&self.top, self.env.clone());
        let count = self.variable("GIT_CONFIG_COUNT").and_then(|it| it.to_str()?.parse().ok());
        let mut count: usize = count.unwrap_or(0);
        // Unlike `-c`, these take any name. The empty value is no command, and also false.
        for (key, _) in pairs(&listed.unwrap_or_default()) {
            let key = OsStr::from_bytes(key).into();
            other.env.push((format!("GIT_CONFIG_KEY_{count}").into(), key));
            other.env.push((format!("GIT_CONFIG_VALUE_{count}").into(), "".into()));
            count += 1;
        }
        other.env.push(("GIT_CONFIG_COUNT".into(), count.to_string().into()));
        Ok(other)
    }

    /// The same checkout, with git told to use another index or another folder for new objects.
    pub(crate) fn with_variable(&self, name: &str, path: &Path) -> Self {
        let mut other = self.clone();
        other.env.push((name.into(), path.into()));
        other
    }

    pub fn git(&self, arguments: &[&str]) -> Git<'static> {
        let no_hooks: &[_] =
            if self.is_internal { &["-c", "core.hooksPath=/dev/null"] } else { &[] };
        self.git_seeing_hooks(&[no_hooks, arguments].concat())
    }

    pub(crate) fn git_seeing_hooks(&self, arguments: &[&str]) -> Git<'static> {
        let mut command = Command::new(self.program().unwrap_or_default());
        command.env_clear().envs(self.env.iter().cloned()).current_dir(&self.top);
        command.env("PWD", &self.top).env("GIT_OPTIONAL_LOCKS", "0");
        if self.is_internal {
            command.envs(INTERNAL_VARIABLES).env("GIT_WORK_TREE", &self.top).arg("--no-pager");
            command.args(INTERNAL_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
            // A ceiling keeps git's check of the owner, but cannot hold a colon.
            match self.top.as_os_str().as_bytes().contains(&b':') {
                true => command.env("GIT_DIR", self.top.join(".git")),
                false => command.env("GIT_CEILING_DIRECTORIES", self.top.join("..")),
            };
        }
        Git::new(command, arguments, self.is_internal)
    }

    /// Given a bare name and a PATH of its own, the standard library would fork this whole process. And a relative
    /// folder on the PATH would find a `git` in the checkout.
    fn program(&self) -> Option<PathBuf> {
        let path = self.variable("PATH").unwrap_or("/usr/bin:/bin".as_ref());
        belay_os::path::find("git".as_ref(), path)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.env.iter().rev().find(|(it, _)| it == name).map(|(_, value)| value.as_os_str())
    }

    pub fn on_disk(&self, path: &RelPath) -> PathBuf {
        self.top.join(OsStr::from_bytes(path.as_bytes()))
    }

    /// The inverse of `on_disk`, for a folder in the checkout.
    pub fn prefix(&self, folder: &Path) -> RelPath {
        let inside = folder.strip_prefix(&self.top).unwrap_or(folder);
        RelPath::new(inside.as_os_str().as_bytes()).unwrap_or_default()
    }

    /// The commit that a revision names, if any.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        let git = self.git(&["rev-parse", "--quiet", "--verify", "--end-of-options"]);
        Ok(git.arg(format!("{revision}^{{commit}}")).answer()?.map(line))
    }

    /// Absent when HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.git(&["symbolic-ref", "--quiet", "HEAD"]).answer()?.map(line);
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)))
    }

    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        Ok(self.git(&["merge-base", "--is-ancestor", older, newer]).answer()?.is_some())
    }

    /// Where this checkout keeps its HEAD and index.
    pub fn git_folder(&self) -> Result<PathBuf> {
        Ok(path_line(&self.git(&["rev-parse", "--absolute-git-dir"]).bytes()?).into())
    }

    /// The same, without asking where there is no doubt.
    pub(crate) fn usual_git_folder(&self) -> Result<PathBuf> {
        let usual = self.top.join(".git");
        if usual.is_dir() { Ok(usual) } else { self.git_folder() }
    }

    /// Where git keeps one of its files.
    pub(crate) fn git_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.top.join(path_line(&self.git(&["rev-parse", "--git-path", name]).bytes()?)))
    }

    /// Fails unless this checkout can take a commit or a merge.
    pub fn check_ready(&self) -> Result<()> {
        let top = self.top.clone();
        // Git passes over a damaged `.git`, and would work on a repository further up.
        if !self.git(&["rev-parse", "--show-prefix"]).text()?.is_empty() {
            return Err(Error::NoRepository { top, stderr: String::new() });
        }
        let operation = self.operation(&self.usual_git_folder()?)?;
        operation.map_or(Ok(()), |operation| Err(Error::InProgress { top, operation }))
    }

    /// What is under way. Git has no command that says so, but keeps a file or a ref meanwhile.
    pub(crate) fn operation(&self, folder: &Path) -> Result<Option<Operation>> {
        let has = |name: &str| folder.join(name).exists();
        let files = [
            ("rebase-apply/applying", Operation::Am),
            ("rebase-apply", Operation::Rebase),
            ("rebase-merge", Operation::Rebase),
            ("MERGE_HEAD", Operation::Merge),
        ];
        if let Some((_, operation)) = files.into_iter().find(|(file, _)| has(file)) {
            return Ok(Some(operation));
        }
        for operation in [Operation::CherryPick, Operation::Revert] {
            let name = operation.incoming();
            if has(name) || (has("reftable") && self.resolve(name)?.is_some()) {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    /// Empty for no commit.
    pub fn tree(&self, commit: Option<&str>) -> Result<Tree> {
        let Some(commit) = commit else { return Ok(Tree::new()) };
        let bytes = self.git(&["ls-tree", "-r", "-z", commit]).bytes()?;
        Ok(listing(&bytes))
    }

    /// Every path that `git status` lists, with its two letters. `options` say which kinds it lists.
    pub fn status(&self, options: &[&str]) -> Result<Vec<([u8; 2], RelPath)>> {
        let always = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let bytes = self.git(&[&always, options].concat()).bytes()?;
        let entry = |field: &[u8]| Some((*field.first_chunk()?, RelPath::new(field.get(3..)?)?));
        Ok(fields(&bytes).filter_map(entry).collect())
    }
}

pub(crate) fn path_line(line: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(line)))
}

pub(crate) fn line(bytes: impl AsRef<[u8]>) -> String {
    String::from_utf8_lossy(bytes.as_ref()).trim_end().into()
}

/// What `git ls-tree` lists.
pub(crate) fn listing(bytes: &[u8]) -> Tree {
    records(bytes)
        .filter_map(|(path, [mode, _, id])| Some((path, Object::parse(mode, id)?)))
        .collect()
}

/// Each has three words, a tab and a path.
pub(crate) fn records(bytes: &[u8]) -> impl Iterator<Item = (RelPath, [&str; 3])> {
    fields(bytes).filter_map(|record| {
        let (words, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
        let words: Vec<_> = str::from_utf8(words).ok()?.split(' ').collect();
        Some((RelPath::new(&path[1..])?, words.try_into().ok()?))
    })
}
