//! The files of which Belay quotes no line: those that git ignores, and `.env` files. A change that is still under
//! review, to the rules or to a file's name, lets none of them out.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use belay_git::{Patterns, Repository};
use belay_guard::env_file;
use belay_guard::sandbox::really_exists;
use belay_review::RelPath;
use belay_store::SessionRow;

use super::Secrets;
use crate::paths::on_disk;

const RULES_FILE: &str = ".gitignore";

/// It reads each folder's rules once, so it serves one message.
pub struct IgnoredFiles {
    /// By the rules on the disk and, if some have changed, by those that were accepted.
    ignored: Vec<Ignored>,
    /// The baseline's name of each file or folder whose rename is pending.
    old_names: HashMap<RelPath, RelPath>,
}

struct Ignored {
    root: PathBuf,
    /// The texts to read in place of these files.
    replaced: HashMap<PathBuf, Vec<u8>>,
    rules: HashMap<PathBuf, Rules>,
}

struct Rules {
    /// Weakest first.
    patterns: Vec<Patterns>,
    /// For the top of a checkout, where the rules from above end: whether git ignores case there.
    top: Option<bool>,
}

impl Secrets {
    pub fn ignored_files(&self, session: &SessionRow) -> IgnoredFiles {
        let (mut accepted, mut old_names) = (HashMap::new(), HashMap::new());
        let view = self.sessions.workspace_if_open(session).map(|workspace| workspace.view());
        for (path, state) in view.iter().flat_map(|view| &view.pending) {
            old_names.extend(state.renamed.as_ref().map(|it| (path.clone(), it.from.clone())));
            if path.name() == RULES_FILE.as_bytes() {
                let text = state.base.file().and_then(|file| self.store.content(file.content).ok());
                accepted.insert(on_disk(&session.folder, path), text.unwrap_or_default());
            }
        }
        let by =
            |replaced| Ignored { root: session.folder.clone(), replaced, rules: HashMap::new() };
        let mut ignored = vec![by(HashMap::new())];
        ignored.extend((!accepted.is_empty()).then(|| by(accepted)));
        IgnoredFiles { ignored, old_names }
    }
}

impl IgnoredFiles {
    /// A file that was added in spite of a pattern counts too. It need not exist.
    pub fn has(&mut self, path: &[u8]) -> bool {
        let old_name = RelPath::new(path).and_then(|path| {
            let mut way = [path.clone()].into_iter().chain(path.ancestors());
            way.find_map(|part| Some(path.moved(&part, self.old_names.get(&part)?)))
        });
        let mut names = [path].into_iter().chain(old_name.as_ref().map(RelPath::as_bytes));
        names.any(|name| {
            env_file::is_env_file(name) || self.ignored.iter_mut().any(|it| it.has(name))
        })
    }
}

impl Ignored {
    fn has(&mut self, path: &[u8]) -> bool {
        let file = self.root.join(OsStr::from_bytes(path));
        let top = belay_git::find_top(&self.root).unwrap_or(&self.root);
        let mut way: Vec<_> = file.ancestors().take_while(|it| it.starts_with(top)).collect();
        way.reverse();
        let (mut in_force, mut ignore_case) = (Vec::new(), false);
        for pair in way.windows(2) {
            let rules = self
                .rules
                .entry(pair[0].into())
                .or_insert_with(|| Rules::of(pair[0], &self.replaced));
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
        false
    }
}

impl Rules {
    fn of(folder: &Path, replaced: &HashMap<PathBuf, Vec<u8>>) -> Self {
        let is_top = really_exists(&folder.join(".git"));
        let sources = is_top.then(|| Repository::internal(folder).ignore_sources().ok()).flatten();
        let (top, files) = sources.map(|it| (it.ignore_case, it.files)).unzip();
        let files = files.into_iter().flatten().chain([folder.join(RULES_FILE)]);
        let read = |file: &PathBuf| file.is_file().then(|| std::fs::read(file).ok()).flatten();
        let texts = files.filter_map(|file| replaced.get(&file).cloned().or_else(|| read(&file)));
        Self { patterns: texts.map(|text| Patterns::parse(&text)).collect(), top }
    }
}
