//! A message with all that goes along, within one budget. What is previewed and what is sent are both made here.

use belay_capabilities::budget::{Budget, cost};
use belay_capabilities::estimate_tokens;
use belay_guard::Outgoing;
use belay_protocol::capabilities::*;

use super::waiting::{self, Room};
use super::{check_length, line, own_words, queue, text};
use crate::capabilities::{Asker, Packing, Request, SUGGESTED};
use crate::fault::Result;
use crate::peer::Peer;
use crate::record::{self, Summary};
use crate::tab::Tab;

/// A program with no bracketed paste gets one line, of which a terminal may keep only 4,095 bytes.
const LINE_TOKENS: usize = 900;

type Summarise = fn(&Peer, &str, &mut Budget) -> Result<Summary>;

const SUMMARIES: [(&str, &str, Summarise); 2] = [
    ("summary:changes", "Summary of changes", record::summarise_changes),
    ("summary:session", "Summary of the session", record::summarise_session),
];

#[derive(Default)]
pub struct Parcel {
    /// The comments and notes.
    pub attached: Outgoing,
    /// The capabilities and summaries.
    pub context: Outgoing,
    pub packing: Packing,
    pub spent: usize,
}

impl Parcel {
    /// `review` gives the comments and notes, and pays for them. They come first, and summaries last.
    pub fn new(
        peer: &Peer,
        tab: &Tab,
        (message, choices): (&str, &Choices),
        must_look: bool,
        review: impl FnOnce(&mut Room) -> Result<Outgoing>,
    ) -> Result<Self> {
        let mut budget = Budget { left: peer.context_budget() };
        // With no words of its own, the comments are the message.
        let is_empty = message.trim().is_empty();
        let mut room = Room {
            budget: if is_empty { Budget { left: usize::MAX } } else { budget },
            bytes: line::room(tab).saturating_sub(message.len() + line::FRAME_BYTES),
        };
        let attached = review(&mut room)?;
        if !is_empty {
            budget = room.budget;
        }
        // A token of the estimate is four bytes at most, emoji apart.
        budget.left = budget.left.min(room.bytes / 4);
        if !tab.terminal.bracketed_paste() {
            let line = LINE_TOKENS.saturating_sub(cost(message) + cost(&attached));
            budget.left = budget.left.min(line);
        }

        let shelf = peer.shelf_of(tab.session, must_look)?;
        let command = tab.terminal.foreground_command().unwrap_or_default();
        let request = Request {
            catalogue: &shelf.catalogue,
            matching: &shelf.catalogue.compare(own_words(message)),
            choices,
            own_folders: &peer.agents.skill_folders(tab.profile.as_deref(), &command),
            held: &peer.store.held(tab.session, Some(tab.id))?,
        };
        let mut packing = peer.pack(&request, &mut budget);

        let mut texts = vec![packing.text(|| peer.door(tab.session))?];
        for (id, name, summarise) in SUMMARIES {
            if choices.added.iter().any(|added| added == id) {
                let summary = summarise(peer, &tab.session.to_string(), &mut budget)?;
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

pub fn preview(peer: &Peer, call: PreviewMessage) -> Result<MessagePreview> {
    let PreviewMessage { terminal, text: message, choices, parts_only } = call;
    check_length(&message)?;
    let tab = queue::live_tab(peer, &terminal)?;
    let goes_alone = text::is_command(&message) || tab.terminal.reads_secret();
    let mut parts = Vec::new();
    let review = |room: &mut Room| {
        let mut waiting = waiting::gather(peer, tab.session, room)?;
        parts.append(&mut waiting.parts);
        Ok(waiting.text)
    };
    let mut parcel = match goes_alone {
        true => Parcel::default(),
        false => Parcel::new(peer, &tab, (&message, &choices), false, review)?,
    };
    parts.append(&mut parcel.packing.parts);
    let is_bracketed = tab.terminal.bracketed_paste();
    let text = text::as_one(&parcel.wrap(&message, is_bracketed), is_bracketed);

    let shelf = peer.shelf_of(tab.session, false)?;
    let is_ranked = !goes_alone && parts_only != Some(true);
    let (catalogue, words) = (&shelf.catalogue, if is_ranked { own_words(&message) } else { "" });
    let most = SUGGESTED + parts.len();
    let (mut suggestions, problem) = peer.rank_capabilities(
        Asker::Session(tab.session),
        catalogue,
        &catalogue.compare(words),
        words,
        false,
        most,
    );
    let held = peer.store.held(tab.session, Some(tab.id))?;
    suggestions.retain(|it| {
        !parts.iter().any(|part| part.id == it.id)
            && !held.iter().any(|row| row.load.capability == it.id)
    });
    suggestions.truncate(SUGGESTED);
    let kept = parts.iter().filter(|part| part.fate != Fate::Removed);
    let kept: Vec<_> = kept.map(|part| part.id.as_str()).collect();
    Ok(MessagePreview {
        programs: peer.named_programs(catalogue, words, &kept, None)?,
        tokens: estimate_tokens(&text) as u32,
        spent: parcel.spent as u32,
        budget: peer.context_budget() as u32,
        text,
        parts,
        suggestions,
        problem,
    })
}
