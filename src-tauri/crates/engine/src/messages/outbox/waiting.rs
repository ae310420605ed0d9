//! Gathers the comments and notes that go with the next prompt.

use belay_capabilities::budget::{Budget, cost};
use belay_guard::Outgoing;
use belay_ids::{CommentId, SessionId};
use belay_protocol::capabilities::{ContextPart, ContextPartStatus};
use belay_protocol::words::counted;
use belay_store::outbox::{Feedback, QueuedRow};

use super::{Outboxes, wording};
use crate::failure::{Failure, Result};
use crate::messages::text;

/// Of a hook's context, Claude Code takes 10,000 characters, and Codex 2,500 tokens of four bytes.
const HOOK_BYTES: usize = 9_500;

/// As much of what waits as there is room for. The rest goes on waiting.
#[derive(Default)]
pub struct Attachments {
    pub text: Outgoing,
    pub parts: Vec<ContextPart>,
    told: Feedback,
}

/// What the user allows, and what the way to the agent carries whole.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub budget: Budget,
    pub bytes: usize,
}

impl Allowance {
    fn spend(&mut self, text: &str) {
        self.budget.left = self.budget.left.saturating_sub(cost(text));
        self.bytes = self.bytes.saturating_sub(text.len() + "\n\n".len());
    }
}

impl Outboxes {
    /// The comments and notes that wait for the next prompt, as text for the agent. They count as sent from here on.
    pub fn take_waiting(&self, session: SessionId, turn: Option<u32>) -> Option<Outgoing> {
        let spent = self.spent.lock().remove(&session).unwrap_or_default();
        let budget = Budget { left: self.capabilities.context_budget().saturating_sub(spent) };
        let taken =
            self.tell(session, &mut Allowance { budget, bytes: HOOK_BYTES }, |text, told| {
                self.store.mark_feedback_sent(&Feedback { turn, ..told })?;
                Ok(text)
            });
        taken.inspect_err(|Failure(error)| tracing::warn!("comments stay waiting: {error}")).ok()?
    }

    /// What an earlier attempt attached to a queued message.
    pub fn attached(&self, session: SessionId, message: &QueuedRow) -> Result<Outgoing> {
        match message.attached.as_str() {
            "" => Ok(Outgoing::default()),
            stored => Ok(self.secrets.redactor(session)?.redact(stored)),
        }
    }

    /// Moves what is waiting into a queued message, and gives all that is then attached to it.
    pub fn attach(
        &self,
        session: SessionId,
        message: &QueuedRow,
        room: &mut Allowance,
    ) -> Result<Outgoing> {
        let earlier = self.attached(session, message)?;
        room.spend(&earlier);
        let attached = self.tell(session, room, |text, told| {
            let attached = Outgoing::paragraphs([earlier.clone(), text]);
            self.store.attach(message.id, &attached, &told)?;
            Ok(attached)
        });
        Ok(attached?.unwrap_or(earlier))
    }

    /// Notes are paid for first: without them the agent makes its change again.
    pub fn gather(&self, session: SessionId, room: &mut Allowance) -> Result<Attachments> {
        let row = self.sessions.get(session)?;
        let (comments, mut notes) = (self.due_comments(&row)?, self.due_notes(session)?);
        if comments.is_empty() && notes.is_empty() {
            return Ok(Attachments::default());
        }
        let (redactor, workspace) =
            (self.secrets.redactor(session)?, self.sessions.workspace(&row)?);
        let mut ignored_files = self.secrets.ignored_files(&row);
        let worded = comments
            .iter()
            .map(|it| (it.id, wording::comment(it, &workspace, &mut ignored_files, &redactor)));
        let mut comments: Vec<_> = worded.collect();

        let word_comments =
            |all: &[(CommentId, Outgoing)]| wording::comments(all.iter().map(|it| it.1.clone()));
        let noted = fit(&mut notes, |all| wording::notes(all, &redactor), "revert", room);
        let commented = fit(&mut comments, word_comments, "comment", room);
        let text =
            Outgoing::paragraphs([word_comments(&comments), wording::notes(&notes, &redactor)]);
        Ok(Attachments {
            text: text.reshape(text::plain),
            parts: commented.into_iter().chain(noted).collect(),
            told: Feedback {
                comments: comments.iter().map(|(id, _)| *id).collect(),
                notes,
                turn: None,
            },
        })
    }

    /// Calls `mark` if anything is waiting.
    fn tell(
        &self,
        session: SessionId,
        room: &mut Allowance,
        mark: impl FnOnce(Outgoing, Feedback) -> Result<Outgoing>,
    ) -> Result<Option<Outgoing>> {
        let _only_teller = self.telling.lock();
        let Attachments { text, told, .. } = self.gather(session, room)?;
        if text.is_empty() {
            return Ok(None);
        }
        let text = mark(text, told)?;
        self.announce(session);
        Ok(Some(text))
    }
}

/// Keeps the items that fit, oldest first. A long one holds up none of the others.
fn fit<T>(
    items: &mut Vec<T>,
    word: impl Fn(&[T]) -> Outgoing,
    noun: &str,
    room: &mut Allowance,
) -> Option<ContextPart> {
    let all = items.len();
    for item in std::mem::take(items) {
        items.push(item);
        let text = word(items);
        if cost(&text) > room.budget.left || text.len() > room.bytes {
            items.pop();
        }
    }
    let text = word(items);
    let (tokens, waiting) = (cost(&text), all - items.len());
    room.spend(&text);
    let note = format!(
        "There is no room for {}, which will wait. An empty box sends all that waits.",
        counted(waiting, noun)
    );
    (all > 0).then(|| ContextPart {
        id: format!("{noun}s"),
        name: counted(all, noun),
        reason: "From your review.".into(),
        tokens: tokens as u32,
        status: match waiting {
            0 => ContextPartStatus::Whole,
            _ if waiting == all => ContextPartStatus::LeftOut,
            _ => ContextPartStatus::Shortened,
        },
        note: (waiting > 0).then_some(note),
        needs_approval: false,
    })
}
