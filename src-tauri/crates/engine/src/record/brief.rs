//! What an agent needs in order to take a session over. It is one message, so it keeps to that budget.

use belay_capabilities::budget::{Budget, cost};
use belay_guard::Outgoing;
use belay_protocol::record::GetBrief;
use belay_protocol::review::GetReview;

use super::{summarise_changes, summarise_session};
use crate::fault::Result;
use crate::peer::Peer;
use crate::review;

const OPENING: &str = "You are taking over a task that another coding agent began in this folder.";
const CLOSING: &str = "Read the files before you change them, and do not put back what I reverted. \
                       Say where the task stands, then carry on with it.";

pub fn brief(peer: &Peer, GetBrief { session }: GetBrief) -> Result<String> {
    review::get(peer, GetReview { session: session.clone(), scope: None, scan: true })?;
    let left = peer.context_budget().saturating_sub(cost(OPENING) + cost(CLOSING));
    let mut budget = Budget { left };
    let changes = summarise_changes(peer, &session, &mut budget)?.text;
    let story = summarise_session(peer, &session, &mut budget)?.text;
    let brief = Outgoing::paragraphs([OPENING.into(), story, changes, CLOSING.into()]);
    // An argument cannot hold a NUL, and a terminal would obey the rest.
    Ok(brief.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " "))
}

/// An earlier brief only repeats the turns before it.
pub fn is_brief(prompt: &str) -> bool {
    prompt.starts_with(OPENING)
}
