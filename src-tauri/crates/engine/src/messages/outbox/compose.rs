//! A message with all that goes along, within one budget. What is previewed and what is sent are both made here.

use std::ffi::OsString;

use belay_capabilities::budget::{Budget, cost};
use belay_capabilities::estimate_tokens;
use belay_guard::Outgoing;
use belay_ids::{SessionId, TerminalId};
use belay_protocol::capabilities::*;

use super::waiting::Allowance;
use super::{Outboxes, check_length};
use crate::failure::Result;
use crate::messages::capabilities::{CapabilitySelection, Request, Requester, SUGGESTED};
use crate::messages::prompt::without_attachments;
use crate::messages::text;
use crate::messages::transcript::{Summary, Transcripts};

/// A program with no bracketed paste gets one line, of which a terminal may keep only 4,095 bytes.
const LINE_TOKENS: usize = 900;

/// For the brackets of a paste, and the gaps around what is attached.
const FRAME_BYTES: usize = 20;

/// The terminal that a message is for, as it is now.
pub struct Recipient {
    pub session: SessionId,
    pub terminal: TerminalId,
    pub profile: Option<String>,
    /// The program in front.
    pub command: Vec<OsString>,
    /// How many more bytes its present line takes.
    pub line_room: usize,
    pub is_bracketed: bool,
    /// Whether it is asking for a password.
    pub reads_secret: bool,
}

type Summarise = fn(&Transcripts, SessionId, &mut Budget) -> Result<Summary>;

const SUMMARIES: [(&str, &str, Summarise); 2] = [
    ("summary:changes", "Summary of changes", Transcripts::summarise_changes),
    ("summary:session", "Summary of the session", Transcripts::summarise_session),
];

#[derive(Default)]
pub struct OutgoingMessage {
    /// The comments and notes.
    pub attached: Outgoing,
    /// The capabilities and summaries.
    pub context: Outgoing,
    pub selection: CapabilitySelection,
    pub spent: usize,
}

impl OutgoingMessage {
    /// `review` gives the comments and notes, and pays for them. They come first, and summaries last.
    pub fn new(
        outboxes: &Outboxes,
        to: &Recipient,
        (message, choices): (&str, &ContextChoices),
        must_look: bool,
        review: impl FnOnce(&mut Allowance) -> Result<Outgoing>,
    ) -> Result<Self> {
        let mut budget = Budget { left: outboxes.capabilities.context_budget() };
        // With no words of its own, the comments are the message.
        let is_empty = message.trim().is_empty();
        let mut room = Allowance {
            budget: if is_empty { Budget { left: usize::MAX } } else { budget },
            bytes: to.line_room.saturating_sub(message.len() + FRAME_BYTES),
        };
        let attached = review(&mut room)?;
        if !is_empty {
            budget = room.budget;
        }
        // A token of the estimate is four bytes at most, emoji apart.
        budget.left = budget.left.min(room.bytes / 4);
        if !to.is_bracketed {
            let line = LINE_TOKENS.saturating_sub(cost(message) + cost(&attached));
            budget.left = budget.left.min(line);
        }

        let cached = outboxes.capabilities.catalogue_of(to.session, must_look)?;

        let request = Request {
            catalogue: &cached.catalogue,
            matching: &cached.catalogue.compare(without_attachments(message)),
            choices,
            own_folders: &outboxes.agents.skill_folders(to.profile.as_deref(), &to.command),
            held: &outboxes.store.current_loads(to.session, Some(to.terminal))?,
        };
        let mut selection = outboxes.capabilities.pack(&request, &mut budget);

        let mut texts = vec![selection.text(|| outboxes.secrets.redactor(to.session))?];
        for (id, name, summarise) in SUMMARIES {
            if choices.added.iter().any(|added| added == id) {
                let summary = summarise(outboxes.transcripts, to.session, &mut budget)?;
                selection.parts.push(describe(id, name, &summary));
                texts.push(summary.text);
            }
        }
        let context = Outgoing::paragraphs(texts).reshape(text::plain);
        Ok(Self { spent: cost(&attached) + cost(&context), attached, context, selection })
    }

    /// A script's own line ends stay as they are, but those that Belay adds must not act as Enters.
    pub fn wrap(&self, message: &str, is_bracketed: bool) -> Outgoing {
        let start = Outgoing::paragraphs([Outgoing::verbatim(message), self.attached.clone()]);
        if is_bracketed || self.context.is_empty() {
            return Outgoing::paragraphs([start, self.context.clone()]);
        }
        let start = start.reshape(|start| start.trim_end().into());
        Outgoing::join([start, self.context.reshape(text::one_line)], " ")
    }
}

fn describe(id: &str, name: &str, Summary { text, is_whole }: &Summary) -> ContextPart {
    let (status, note) = match is_whole {
        true => (ContextPartStatus::Whole, None),
        false if text.is_empty() => {
            (ContextPartStatus::LeftOut, Some("The budget has no room for it."))
        }
        false => (ContextPartStatus::Shortened, Some("It is shortened to fit the budget.")),
    };
    ContextPart {
        id: id.into(),
        name: name.into(),
        reason: "You added it to the message.".into(),
        tokens: cost(text) as u32,
        status,
        note: note.map(Into::into),
        needs_approval: false,
    }
}

impl Outboxes {
    pub fn preview(&self, to: &Recipient, call: PreviewMessage) -> Result<MessagePreview> {
        let PreviewMessage { text: message, choices, parts_only, .. } = call;
        check_length(&message)?;
        let goes_alone = text::is_command(&message) || to.reads_secret;
        let mut parts = Vec::new();
        let review = |room: &mut Allowance| {
            let mut waiting = self.gather(to.session, room)?;
            parts.append(&mut waiting.parts);
            Ok(waiting.text)
        };
        let mut outgoing = match goes_alone {
            true => OutgoingMessage::default(),
            false => OutgoingMessage::new(self, to, (&message, &choices), false, review)?,
        };
        parts.append(&mut outgoing.selection.parts);
        let is_bracketed = to.is_bracketed;
        let text = text::as_paste(&outgoing.wrap(&message, is_bracketed), is_bracketed);

        let cached = self.capabilities.catalogue_of(to.session, false)?;
        let is_ranked = !goes_alone && parts_only != Some(true);
        let (catalogue, words) =
            (&cached.catalogue, if is_ranked { without_attachments(&message) } else { "" });
        let most = SUGGESTED + parts.len();
        let (mut suggestions, problem) = self.capabilities.rank(
            Requester::Session(to.session),
            catalogue,
            &catalogue.compare(words),
            words,
            false,
            most,
        );
        let held = self.store.current_loads(to.session, Some(to.terminal))?;
        suggestions.retain(|it| {
            !parts.iter().any(|part| part.id == it.id)
                && !held.iter().any(|row| row.load.capability == it.id)
        });
        suggestions.truncate(SUGGESTED);
        let kept = parts.iter().filter(|part| part.status != ContextPartStatus::Removed);
        let kept: Vec<_> = kept.map(|part| part.id.as_str()).collect();
        Ok(MessagePreview {
            programs: self.capabilities.named_programs(catalogue, words, &kept, None)?,
            tokens: estimate_tokens(&text) as u32,
            spent: outgoing.spent as u32,
            budget: self.capabilities.context_budget() as u32,
            text,
            parts,
            suggestions,
            problem,
        })
    }
}
