//! The files that an `@` in the message box may mean.

use belay_protocol::OsText;
use belay_protocol::outbox::CompletePath;

use super::Outboxes;
use crate::failure::Result;

/// As many as the list under the cursor shows.
const MOST: usize = 8;

impl Outboxes {
    /// Among equal matches, changed files come first and then short paths.
    pub fn complete_path(
        &self,
        CompletePath { session, typed }: CompletePath,
    ) -> Result<Vec<OsText>> {
        let workspace = self.sessions.workspace(&self.sessions.get(session)?)?;
        let (view, typed) = (workspace.view(), typed.to_lowercase());
        let rank = |file: belay_workspace::TreeEntry| {
            let label = file.path.label(file.is_folder);
            // A name that cannot be written in a message is of no use in one.
            let path =
                str::from_utf8(&label).ok().filter(|path| !path.contains(char::is_control))?;
            let fit = fit(&path.to_lowercase(), &typed)?;
            Some((fit, !view.pending.contains_key(&file.path), label.len(), label))
        };
        let mut matches: Vec<_> = workspace.files().into_iter().filter_map(rank).collect();
        matches.sort_unstable();
        Ok(matches.into_iter().take(MOST).map(|(.., label)| OsText(label)).collect())
    }
}

/// Lower is better.
fn fit(path: &str, typed: &str) -> Option<usize> {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
    let mut letters = path.chars();
    if !typed.chars().all(|wanted| letters.any(|letter| letter == wanted)) {
        return None;
    }
    let ways = [
        name.starts_with(typed),
        path.starts_with(typed),
        name.contains(typed),
        path.contains(typed),
    ];
    Some(ways.iter().position(|&fits| fits).unwrap_or(ways.len()))
}
