//! A message with all that goes along, within one budget. What is previewed and what is sent are both made here.

use std::ffi::OsString;

use belay_capabilities::budget::{Budget, cost};
use belay_capabilities::estimate_tokens;
use belay_guard::Outgoing;
use belay_ids::{SessionId, TerminalId};
use belay_protocol::capabilities::*;

use super::Outboxes;
use super::check_length;
use super::waiting::Room;
use crate::fault::Result;
use crate::messages::capabilities::Asker;
use crate::messages::capabilities::Packing;
use crate::messages::capabilities::Request;
use crate::messages::capabilities::SUGGESTED;
use crate::messages::prompt::own_words;
use crate::messages::text;
use crate::messages::transcript::Summary;
use crate::messages::transcript::Transcripts;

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
    pub packing: Packing,
    pub spent: usize,
}

impl OutgoingMessage {
    /// `review` gives the comments and notes, and pays for them. They come first, and summaries last.
    pub fn new(
        outboxes: &Outboxes,
        to: &Recipient,
        (message, choices): (&str, &Choices),
        must_look: bool,
        review: impl FnOnce(&mut Room) -> Result<Outgoing>,
    ) -> Result<Self> {
        let mut budget = Budget { left: outboxes.capabilities.context_budget() };
        // With no words of its own, the comments are the message.
        let is_empty = message.trim().is_empty();
        let mut room = Room {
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
            matching: &cached.catalogue.compare(own_words(message)),
            choices,
            own_folders: &outboxes.agents.skill_folders(to.profile.as_deref(), &to.command),
            held: &outboxes.store.current_loads(to.session, Some(to.terminal))?,
        };
        let mut packing = outboxes.capabilities.pack(&request, &mut budget);

        let mut texts = vec![packing.text(|| outboxes.secrets.redactor(to.session))?];
        for (id, name, summarise) in SUMMARIES {
            if choices.added.iter().any(|added| added == id) {
                let summary = summarise(outboxes.transcripts, to.session, &mut budget)?;
                packing.parts.push(describe(id, name, &summary));
                texts.push(summary.text);
            }
        }
        let context = Outgoing::paragraphs(texts).reshape(text::plain);
        Ok(Self { spent: cost(&attached) + cost(&context), attached, context, packing })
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
    let (fate, note) = match is_whole {
        true => (Fate::Whole, None),
        false if text.is_empty() => (Fate::LeftOut, Some("The budget has no room for it.")),
        false => (Fate::Shortened, Some("It is shortened to fit the budget.")),
    };
    ContextPart {
        id: id.into(),
        name: name.into(),
        reason: "You added it to the message.".into(),
        tokens: cost(text) as u32,
        fate,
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
        let review = |room: &mut Room| {
            let mut waiting = self.gather(to.session, room)?;
            parts.append(&mut waiting.parts);
            Ok(waiting.text)
        };
        let mut outgoing = match goes_alone {
            true => OutgoingMessage::default(),
            false => OutgoingMessage::new(self, to, (&message, &choices), false, review)?,
        };
        parts.append(&mut outgoing.packing.parts);
        let is_bracketed = to.is_bracketed;
        let text = text::as_one(&outgoing.wrap(&message, is_bracketed), is_bracketed);

        let cached = self.capabilities.catalogue_of(to.session, false)?;
        let is_ranked = !goes_alone && parts_only != Some(true);
        let (catalogue, words) =
            (&cached.catalogue, if is_ranked { own_words(&message) } else { "" });
        let most = SUGGESTED + parts.len();
        let (mut suggestions, problem) = self.capabilities.rank(
            Asker::Session(to.session),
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
        let kept = parts.iter().filter(|part| part.fate != Fate::Removed);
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
