//! What must outlast a summary. It is gathered as the run goes, so a summary costs no request and invents nothing.

use std::collections::{BTreeSet, VecDeque};

use belay_guard::{Outgoing, Redactor};
use belay_protocol::builtin::RoundCall;

use super::{Message, Role};
use crate::execution::clip;

// These keep a summary to a small part of the context, however long the run was.
const RECENT_CALLS: usize = 6;
const LISTED_FILES: usize = 100;
const EARLIER_MESSAGES: usize = 20;

#[derive(Default)]
pub struct SummaryNotes {
    /// All that the person has said.
    words: Vec<Outgoing>,
    /// Where in it the present task begins.
    task: usize,
    /// Names and texts.
    capabilities: Vec<(String, String)>,
    pub changed: BTreeSet<String>,
    latest_failure: Option<RoundCall>,
    recent_calls: VecDeque<RoundCall>,
}

impl SummaryNotes {
    pub(super) fn of(earlier: &[Message]) -> Self {
        let words = earlier.iter().filter(|message| message.role == Role::User);
        Self { words: words.map(|message| message.content.clone()).collect(), ..Self::default() }
    }

    /// Returns the message that sets the task, with what has been loaded and unloaded for it.
    pub fn begin_task(
        &mut self,
        task: Outgoing,
        capabilities: Vec<(String, String)>,
        redactor: &Redactor,
    ) -> Outgoing {
        self.task = self.words.len();
        self.add_user_text(task.clone());
        let before = std::mem::replace(&mut self.capabilities, capabilities);
        let loaded = self.capabilities.iter().filter(|it| !before.contains(it)).map(capability);
        let unloaded = before
            .iter()
            .filter(|(name, _)| self.capabilities.iter().all(|(kept, _)| kept != name))
            .map(|(name, _)| format!("The skill {name} no longer applies."));
        Outgoing::join(unloaded.chain(loaded).map(|it| redactor.redact(&it)).chain([task]), "\n\n")
    }

    pub fn add_user_text(&mut self, words: Outgoing) {
        self.words.push(words);
    }

    pub fn note_call(&mut self, call: &RoundCall) {
        if call.failure.is_some() {
            self.latest_failure = Some(call.clone());
        }
        if self.recent_calls.len() == RECENT_CALLS {
            self.recent_calls.pop_front();
        }
        self.recent_calls.push_back(call.clone());
    }

    /// `room` is about how many characters the calls may take. The task is kept whole, whatever its size.
    /// The last call and the last failure get a quarter each, since the next step turns on them.
    pub(super) fn summary(&self, room: usize, redactor: &Redactor) -> Outgoing {
        let opening =
            "The conversation grew too long, so this summary takes its place. Go on from here.";
        let mut parts = vec![opening.into()];
        parts.extend(self.capabilities.iter().map(|it| redactor.redact(&capability(it))));
        let mut section = |title: &'static str, items: Vec<Outgoing>| {
            if !items.is_empty() {
                let title = Outgoing::join(["## ".into(), title.into()], "");
                parts.push(Outgoing::join([title].into_iter().chain(items), "\n"));
            }
        };
        let (earlier, task) = self.words.split_at(self.task);
        // The first message tends to set the rules for all that follow.
        let earlier = earlier.iter().enumerate().filter_map(|(index, words)| match index {
            0 => Some(clip(words, room)),
            _ => (index + EARLIER_MESSAGES >= earlier.len()).then(|| clip(words, room / 12)),
        });
        let earlier = earlier.map(|words| Outgoing::verbatim(&words));
        section("Earlier messages, whose constraints still hold", earlier.collect());
        section("The task and its constraints", task.to_vec());

        let mut files: Vec<_> = self.changed.iter().take(LISTED_FILES).cloned().collect();
        if self.changed.len() > LISTED_FILES {
            files.push(format!("and {} more", self.changed.len() - LISTED_FILES));
        }
        section("Files changed so far", files.iter().map(|file| redactor.redact(file)).collect());
        let failure = self.latest_failure.iter().map(|it| redactor.redact(&call(it, room / 4)));
        section("Latest failure", failure.collect());
        let recent = self.recent_calls.iter().enumerate().map(|(index, it)| {
            call(it, if index + 1 == self.recent_calls.len() { room / 4 } else { room / 20 })
        });
        section("Recent calls, oldest first", recent.map(|it| redactor.redact(&it)).collect());
        Outgoing::join(parts, "\n\n")
    }
}

fn capability((name, text): &(String, String)) -> String {
    format!("<skill name={name:?}>\n{text}\n</skill>")
}

fn call(RoundCall { tool, detail, result, .. }: &RoundCall, room: usize) -> String {
    format!("{tool}: {}\n{}\n", clip(detail, room / 2), clip(result, room))
}
