//! Ranks the catalogue against a text, with embeddings if the user has set an endpoint.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use belay_capabilities::embeddings::{Endpoint, Question, Similarity};
use belay_capabilities::{Catalogue, Entry, Matching};
use belay_ids::SessionId;
use belay_protocol::Event;
use belay_protocol::capabilities::CapabilityMatch;

use super::Capabilities;
use crate::failure::Failure;

/// How many suggestions a person is shown.
pub const SUGGESTED: usize = 3;
/// How long a command waits for embeddings before it ranks by words alone.
const PATIENCE: Duration = Duration::from_secs(3);
const KEY_VARIABLE: &str = "BELAY_EMBEDDINGS_KEY";

/// Whose secrets to keep from the endpoint.
#[derive(Clone, Copy)]
pub enum Requester<'a> {
    Session(SessionId),
    Folder(&'a Path),
}

impl Capabilities {
    /// Also gives the reason that embeddings played no part, if they should have.
    pub fn rank(
        &self,
        requester: Requester,
        catalogue: &Catalogue,
        matching: &Matching,
        text: &str,
        wait: bool,
        most: usize,
    ) -> (Vec<CapabilityMatch>, Option<String>) {
        let (similarity, problem) = match self.similarity(requester, catalogue, text, wait) {
            Some(Similarity::Known(similarity)) => (similarity, None),
            Some(Similarity::Trouble(problem)) => (Vec::new(), Some(problem)),
            Some(Similarity::Coming) | None => (Vec::new(), None),
        };
        (matching.suggestions(&similarity, most).into_iter().map(Into::into).collect(), problem)
    }

    fn similarity(
        &self,
        requester: Requester,
        catalogue: &Catalogue,
        text: &str,
        wait: bool,
    ) -> Option<Similarity> {
        let settings = belay_settings::load(self.home);
        let has_work = !text.trim().is_empty() && !catalogue.entries.is_empty();
        let url = settings.embeddings_url.filter(|_| has_work)?;
        let Some(model) = settings.embeddings_model else {
            let problem = "Embeddings need a model as well as an address. Set embeddings.model.";
            return Some(Similarity::Trouble(problem.into()));
        };
        let redactor = match requester {
            Requester::Session(session) => self.secrets.redactor(session),
            Requester::Folder(folder) => self.secrets.redactor_for(Some(folder)),
        };
        let redactor = match redactor {
            Ok(redactor) => redactor,
            Err(Failure(error)) => return Some(Similarity::Trouble(error.message)),
        };
        let key = self.agents.environment(None).into_iter().find(|(name, _)| name == KEY_VARIABLE);
        let summary = |entry: &Entry| redactor.redact(&entry.summary());
        let question = Question {
            endpoint: Endpoint { url, model, key: key.and_then(|(_, key)| key.into_string().ok()) },
            query: redactor.redact(text.trim()),
            documents: Arc::new(catalogue.entries.iter().map(summary).collect()),
        };
        let events = self.events;
        let announce = move || events.send(Event::Capabilities { session: None });
        let patience = if wait { PATIENCE } else { Duration::ZERO };
        Some(self.embeddings.similarity(question, patience, announce))
    }
}
