//! Finds a program, its interpreter and what else it needs, without running anything.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use belay_os::path::{find, has_slash};

#[derive(Debug, Clone)]
pub struct Located {
    pub program: PathBuf,
    /// The PATH to run it with.
    pub path: OsString,
    pub interpreter: Interpreter,
    /// Which of the programs it needs were not found.
    pub missing: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Interpreter {
    NotNeeded,
    Found(PathBuf),
    Missing(String),
}

/// Searches the caller's PATH, and asks for the login shell's only if that is not enough.
pub fn locate(
    command: &Path,
    needs: &[String],
    caller_path: &OsStr,
    login_path: impl FnOnce() -> OsString,
) -> Option<Located> {
    let search = |path: OsString| {
        let program = find(command, &path)?;
        let missing = needs.iter().filter(|need| find(need.as_ref(), &path).is_none());
        let missing = missing.cloned().collect();
        Some(Located { interpreter: interpreter(&program, &path), program, path, missing })
    };
    match search(caller_path.into()) {
        Some(found) if found.missing.is_empty() && found.missing_interpreter().is_none() => {
            Some(found)
        }
        Some(_) => search(join(caller_path, &login_path())),
        // It gets the interpreter it was installed with, not an older one on the caller's PATH.
        None => search(join(&login_path(), caller_path)),
    }
}

impl Located {
    pub fn missing_interpreter(&self) -> Option<&str> {
        match &self.interpreter {
            Interpreter::Missing(name) => Some(name),
            Interpreter::NotNeeded | Interpreter::Found(_) => None,
        }
    }
}

/// Replaces a leading `~/`, as a shell would.
pub fn expand_home(command: &str, env: &[(OsString, OsString)]) -> PathBuf {
    match (command.strip_prefix("~/"), crate::variable(env, "HOME")) {
        (Some(rest), Some(home)) => Path::new(home).join(rest),
        _ => command.into(),
    }
}

/// Why `find` gave nothing, as a sentence.
pub fn why_not_found(command: &Path) -> String {
    let cause = if !has_slash(command) {
        "was not found on your PATH"
    } else if command.is_relative() {
        "is neither a name nor a full path"
    } else if command.is_dir() {
        "is a folder"
    } else if command.exists() {
        "is not executable"
    } else {
        "does not exist"
    };
    format!("{} {cause}.", command.display())
}

pub fn join(first: &OsStr, second: &OsStr) -> OsString {
    let mut folders = Vec::new();
    for folder in
        [first, second].into_iter().filter(|path| !path.is_empty()).flat_map(std::env::split_paths)
    {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    std::env::join_paths(folders).unwrap_or_else(|_| first.into())
}

pub fn interpreter(program: &Path, path: &OsStr) -> Interpreter {
    let mut start = Vec::new();
    let _ = std::fs::File::open(program).and_then(|file| file.take(512).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let line = start.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let mut words = line.split_whitespace();
    let name = match words.next() {
        Some(env) if env.ends_with("/env") => {
            words.find(|word| !word.starts_with('-') && !word.contains('='))
        }
        first => first,
    };
    // Bytes that are not UTF-8 have been lost by now; running it will tell.
    match name.filter(|name| !name.contains(char::REPLACEMENT_CHARACTER)) {
        Some(name) => find(name.as_ref(), path)
            .map_or_else(|| Interpreter::Missing(name.into()), Interpreter::Found),
        None => Interpreter::NotNeeded,
    }
}
