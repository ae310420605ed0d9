//! The files of which Belay quotes no line: those that git ignores, and `.env` files.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use belay_git::{Patterns, Repository};
use belay_guard::env_file;
use belay_guard::sandbox::really_exists;

/// It reads each folder's rules once, so it serves one message.
pub struct Unquotable<'a> {
    root: &'a Path,
    rules: HashMap<PathBuf, Rules>,
}

struct Rules {
    /// Weakest first.
    patterns: Vec<Patterns>,
    /// For the top of a checkout, where the rules from above end: whether git ignores case there.
    top: Option<bool>,
}

impl<'a> Unquotable<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, rules: HashMap::new() }
    }

    /// A file that was added in spite of a pattern counts too. It need not exist.
    pub fn has(&mut self, path: &[u8]) -> bool {
        let file = self.root.join(OsStr::from_bytes(path));
        let top = belay_git::top(self.root).unwrap_or(self.root);
        let mut way: Vec<_> = file.ancestors().take_while(|it| it.starts_with(top)).collect();
        way.reverse();
        let (mut in_force, mut ignore_case) = (Vec::new(), false);
        for pair in way.windows(2) {
            let rules = self.rules.entry(pair[0].into()).or_insert_with(|| Rules::of(pair[0]));
            if let Some(setting) = rules.top {
                (in_force, ignore_case) = (Vec::new(), setting);
            }
            in_force.push(pair[0]);
            let verdict = in_force.iter().rev().find_map(|folder| {
                let below = pair[1].strip_prefix(folder).ok()?.as_os_str().as_bytes();
                let mut patterns = self.rules[*folder].patterns.iter().rev();
                patterns.find_map(|it| it.verdict(below, pair[1] != file, ignore_case))
            });
            match verdict {
                // The user chose this folder, although the repository around it ignores it.
                Some(true) if self.root.starts_with(pair[1]) => in_force.clear(),
                Some(true) => return true,
                _ => {}
            }
        }
        env_file::is_one(path)
    }
}

impl Rules {
    fn of(folder: &Path) -> Self {
        let is_top = really_exists(&folder.join(".git"));
        let sources = is_top.then(|| Repository::at_top(folder).ignore_sources().ok()).flatten();
        let (top, files) = sources.map(|it| (it.ignore_case, it.files)).unzip();
        let files = files.into_iter().flatten().chain([folder.join(".gitignore")]);
        let texts = files.filter(|file| file.is_file()).flat_map(std::fs::read);
        Self { patterns: texts.map(|text| Patterns::parse(&text)).collect(), top }
    }
}
