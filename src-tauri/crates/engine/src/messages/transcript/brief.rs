//! What an agent needs in order to take a session over. It is one message, so it keeps to that budget.

use belay_capabilities::budget::{Budget, cost};
use belay_guard::Outgoing;
use belay_protocol::review::GetReview;
use belay_protocol::transcript::GetBrief;

use super::Transcripts;
use crate::failure::Result;
use crate::messages::prompt::BRIEF;

const CLOSING: &str = "Read the files before you change them, and do not put back what I reverted. \
                       Say where the task stands, then carry on with it.";

impl Transcripts {
    pub fn brief(&self, GetBrief { session }: GetBrief) -> Result<String> {
        self.reviews.get(GetReview { session, scope: None, scan: true })?;
        let left = self.capabilities.context_budget().saturating_sub(cost(BRIEF) + cost(CLOSING));
        let mut budget = Budget { left };
        let changes = self.summarise_changes(session, &mut budget)?.text;
        let record = self.summarise_session(session, &mut budget)?.text;
        let brief = Outgoing::paragraphs([BRIEF.into(), record, changes, CLOSING.into()]);
        // An argument cannot hold a NUL, and a terminal would obey the rest.
        Ok(brief.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " "))
    }
}
