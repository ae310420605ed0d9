//! The history: one list that only grows, of exactly what the model saw.

mod message;
mod prompt;
mod summary;

use std::ops::Range;

use belay_guard::{Outgoing, Redactor};

pub use self::message::{Call, Function, Message, Role};
pub use self::prompt::system_prompt;
pub use self::summary::SummaryNotes;

/// A server's complaint never lowers the limit below this, since the estimate may be far out for a short request.
const SMALLEST_LIMIT: u64 = 3000;

pub struct History {
    /// The first is the system prompt, which goes with every request.
    messages: Vec<Message>,
    /// Where the next request starts: at the latest summary, if there is one.
    start: usize,
    /// What each request held after the system prompt.
    requests: Vec<Range<usize>>,
    /// The server's own count of the context up to some message.
    counted: Option<(usize, u64)>,
    limit: u64,
    pub notes: SummaryNotes,
}

impl History {
    /// `earlier` is a conversation to go on from, and `limit` the size of the context in tokens.
    pub fn new(system_prompt: Outgoing, earlier: Vec<Message>, limit: u64) -> Self {
        Self {
            notes: SummaryNotes::of(&earlier),
            messages: [vec![Message::new(Role::System, system_prompt)], earlier].concat(),
            start: 1,
            requests: Vec::new(),
            counted: None,
            limit,
        }
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn requests(&self) -> &[Range<usize>] {
        &self.requests
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// What the person says is never lost to a summary.
    pub fn push_words(&mut self, words: &str) {
        self.notes.add_user_text(Outgoing::verbatim(words));
        self.push(Message::new(Role::User, Outgoing::verbatim(words)));
    }

    /// `tokens` is the server's count of the request and this reply to it.
    pub fn push_reply(&mut self, reply: Message, tokens: Option<u64>) {
        self.push(reply);
        self.counted = tokens.map(|tokens| (self.messages.len(), tokens)).or(self.counted);
    }

    pub fn next_request(&mut self) -> Vec<&Message> {
        self.requests.push(self.start..self.messages.len());
        self.messages[..1].iter().chain(&self.messages[self.start..]).collect()
    }

    /// The size of the next request. A server that truncates or caches may count too few, so the larger figure holds.
    pub fn tokens(&self) -> u64 {
        let since = |start: usize| self.messages[start..].iter().map(Message::tokens).sum::<u64>();
        let counted = self.counted.map_or(0, |(end, tokens)| tokens + since(end));
        counted.max(self.messages[0].tokens() + since(self.start))
    }

    /// A fifth of the context is left for the reply.
    pub fn is_nearly_full(&self) -> bool {
        self.tokens() > self.limit - self.limit / 5
    }

    /// The server has refused a request of this size.
    pub fn lower_limit(&mut self) {
        self.limit = self.limit.min(self.tokens().max(SMALLEST_LIMIT));
    }

    /// Returns false if the model has said nothing since the last summary, so that another would gain nothing.
    pub fn summarise(&mut self, redactor: &Redactor) -> bool {
        if self.messages[self.start..].iter().all(|message| message.role != Role::Assistant) {
            return false;
        }
        // One character to a token of the limit is about a quarter of the context.
        let summary = self.notes.summary(self.limit.min(24_000) as usize, redactor);
        (self.start, self.counted) = (self.messages.len(), None);
        self.push(Message::new(Role::User, summary));
        true
    }
}
