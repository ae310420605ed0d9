//! Which files the project marked as generated. A mark that is itself under review hides nothing.

use std::collections::{BTreeSet, HashMap};

use belay_git::Patterns;
use belay_review::{RelPath, Texts};
use belay_workspace::{Result, View, Workspace};

use crate::review::lines::text_of;

const RULES_FILE: &[u8] = b".gitattributes";
const ATTRIBUTE: &str = "linguist-generated";

/// For each folder, the rules that have been accepted and the rules from before the view's changes.
pub struct Marks([HashMap<RelPath, Patterns>; 2]);

impl Marks {
    /// Reads the rules that reach these paths.
    pub fn before<'a>(
        workspace: &Workspace,
        view: &View,
        paths: impl Iterator<Item = &'a RelPath>,
        texts: &Texts,
    ) -> Result<Self> {
        let folders: BTreeSet<_> = paths.flat_map(folders_of).collect();
        let files: Vec<_> = folders.iter().map(|folder| folder.join(RULES_FILE)).collect();
        let mut marks = Self(Default::default());
        for (file, accepted) in files.iter().zip(workspace.baselines(&files)) {
            let earlier = view.pending.get(file).map_or(&accepted, |state| &state.base);
            for (rules, entry) in marks.0.iter_mut().zip([&accepted, earlier]) {
                if entry.text().is_some() {
                    let patterns = Patterns::of_attribute(&text_of(entry, texts)?, ATTRIBUTE);
                    rules.insert(file.parent(), patterns);
                }
            }
        }
        Ok(marks)
    }

    pub fn has(&self, path: &RelPath) -> bool {
        let is_marked = |rules: &HashMap<RelPath, Patterns>| {
            folders_of(path).find_map(|folder| {
                let below = &path.as_bytes()[folder.as_bytes().len()..];
                rules.get(&folder)?.verdict(below.strip_prefix(b"/").unwrap_or(below), false, false)
            })
        };
        // The rules themselves are always read.
        path.name() != RULES_FILE && self.0.iter().all(|rules| is_marked(rules) == Some(true))
    }
}

/// The nearest first, and the root last.
fn folders_of(path: &RelPath) -> impl Iterator<Item = RelPath> {
    path.ancestors().chain([RelPath::default()])
}
