//! A comment by the agent that holds a token.

use std::path::Path;

use belay_protocol::ErrorCode;
use belay_protocol::outbox::{CommentOnLines, ReviewComment};

use super::TokenHolder;
use crate::failure::{Result, failure, wire_path};
use crate::messages::outbox::UNNAMED_AGENT;
use crate::paths::partition_by_workspace;
use crate::terminals::Terminals;

impl Terminals {
    /// `file` is absolute, or relative to the workspace. For a second opinion, the scratch copy stands for that.
    pub fn comment_for(
        &self,
        TokenHolder { monitor, terminal }: &TokenHolder,
        file: &Path,
        (line, lines): (u32, u32),
        text: String,
    ) -> Result<ReviewComment> {
        let copy = monitor.copy.as_deref();
        let mut roots = copy.map(|copy| copy.root()).into_iter().chain([monitor.workspace.root()]);
        let path =
            roots.find_map(|root| partition_by_workspace(root, &[file.into()]).0.pop_first());
        let seen = copy.zip(path.as_ref()).and_then(|(copy, path)| copy.version(path));
        let Some(path) = path.filter(|_| copy.is_none() || seen.is_some()) else {
            let message =
                format!("{:.200} is not a file of the workspace.", file.to_string_lossy());
            return Err(failure(ErrorCode::NotFound, message, "Name one that is under review."));
        };
        let record = terminal.as_ref().and_then(|it| self.launch_record(it.id).ok());
        let name = record.filter(|it| !it.is_shell).map(|it| it.title).or(monitor.profile.clone());
        let call =
            CommentOnLines { session: monitor.session, path: wire_path(&path), line, lines, text };
        self.outboxes.comment_on_lines(call, Some(name.as_deref().unwrap_or(UNNAMED_AGENT)), seen)
    }
}
