//! A session and its pending changes, told to an agent within a budget of tokens.

use belay_capabilities::budget::{Budget, Compressible, cost};
use belay_guard::{Outgoing, Redactor};
use belay_ids::{MessageId, SessionId};
use belay_protocol::OsText;
use belay_protocol::review::{Change, ChangeKind, GetReview, Ownership};
use belay_protocol::transcript::MessageKind;

use super::markdown::{code, quoted};
use super::record::{SessionRecord, TurnRecord};
use super::{Transcripts, clip};
use crate::failure::Result;
use crate::messages::prompt::{CHANGES, is_brief, with_comments, without_attachments};

/// The task is what the next agent needs most, so it gets over three times the room of any other message.
const TASK_CHARS: usize = 4000;
const MESSAGE_CHARS: usize = 1200;
/// For the prompt of a turn that is told in one line.
const LINE_CHARS: usize = 80;
const TURN_PATHS: usize = 12;
const TURN_DECISIONS: usize = 8;
/// Kept back for the line that counts what was left out.
const COUNT_TOKENS: usize = 12;
const TURNS: &str = "## The turns so far";

#[derive(Default)]
pub struct Summary {
    /// Empty if there was no room at all.
    pub text: Outgoing,
    pub is_whole: bool,
}

impl Transcripts {
    /// Older turns shrink to a line first, and are then left out.
    pub fn summarise_session(&self, session: SessionId, budget: &mut Budget) -> Result<Summary> {
        let record = SessionRecord::of(self, session, TURN_PATHS)?;
        let mut messages = record.chapters.iter().flat_map(|chapter| &chapter.messages);
        let task = messages
            .find(|message| message.kind == MessageKind::Prompt && !is_brief(&message.text));
        // A character may be a whole token, and the turns need room too.
        let quote = |text: &str| quoted(&clip(text, TASK_CHARS.min(budget.left / 4)));

        let mut blocks = vec![format!("## The task: {}", record.title)];
        let asked =
            [record.description.as_str(), task.map_or("", |task| without_attachments(&task.text))];
        blocks
            .extend(asked.iter().filter(|it| !it.trim().is_empty()).map(|it| quote(it.trim_end())));
        if let Some(plan) = messages.rfind(|message| message.kind == MessageKind::Plan) {
            blocks.push(format!("## The latest plan\n\n{}", quote(&plan.text)));
        }

        let used = cost(&blocks.join("\n\n")) + cost(TURNS) + COUNT_TOKENS;
        let mut room = Budget { left: budget.left.saturating_sub(used) };
        let turns = record.chapters.iter().filter_map(|it| turn(it, task.map(|task| task.id)));
        let turns: Vec<_> = turns.collect();
        let is_whole = turns.iter().map(|turn| cost(&turn.full)).sum::<usize>() <= room.left;
        blocks.extend(turns.first().map(|_| TURNS.into()));
        let (turns, left_out) = room.take_newest(turns);
        blocks.extend((left_out > 0).then(|| format!("Earlier turns left out: {left_out}.")));
        blocks.extend(turns);
        Ok(paid(record.redactor.redact(&blocks.join("\n\n")), is_whole, budget))
    }

    /// It takes at most half of what is left.
    pub fn summarise_changes(&self, session: SessionId, budget: &mut Budget) -> Result<Summary> {
        let call = GetReview { session, scope: None, scan: false };
        let changes = self.reviews.get(call)?.changes;
        let redactor = self.secrets.redactor(session)?;
        let mut lines: Vec<_> = changes.iter().filter_map(|it| pending(it, &redactor)).collect();
        let mut room =
            Budget { left: (budget.left / 2).saturating_sub(cost(CHANGES) + COUNT_TOKENS) };
        let left_out = room.take_first(&mut lines);
        lines.extend((left_out > 0).then(|| format!("- and {left_out} more")));
        let list = if lines.is_empty() { "None.".into() } else { lines.join("\n") };
        Ok(paid(redactor.redact(&format!("{CHANGES}\n\n{list}")), left_out == 0, budget))
    }
}

fn paid(text: Outgoing, is_whole: bool, budget: &mut Budget) -> Summary {
    if budget.take(&text) { Summary { text, is_whole } } else { Summary::default() }
}

fn turn(
    TurnRecord { turn, messages, decisions }: &TurnRecord,
    task: Option<MessageId>,
) -> Option<Compressible> {
    let turn = turn.as_ref()?;
    let remark = if turn.reverted { " (I reverted this turn)" } else { "" };
    let mut blocks = vec![format!("### Turn {}{remark}", turn.number)];
    let last = |kind| messages.iter().rfind(|message| message.kind == kind);
    let quote = |text: &str| quoted(&clip(text, MESSAGE_CHARS));
    blocks.extend(last(MessageKind::Prompt).map(|prompt| match &prompt.text {
        _ if Some(prompt.id) == task => "I gave the task.".into(),
        text if is_brief(text) => "I handed the task over to another agent.".into(),
        text => format!("I asked:\n{}", quote(with_comments(text).trim_end())),
    }));
    blocks.extend(
        last(MessageKind::Reply).map(|it| format!("The agent answered:\n{}", quote(&it.text))),
    );
    blocks.extend(last(MessageKind::Notice).map(|it| format!("Notice:\n{}", quote(&it.text))));
    if turn.changed > 0 {
        let mut paths: Vec<_> = turn.paths.iter().map(|path| code(&path.to_string())).collect();
        let left_out = turn.changed as usize - paths.len();
        paths.extend((left_out > 0).then(|| format!("and {left_out} more")));
        blocks.push(format!("It changed {}.", paths.join(", ")));
    }
    let standing: Vec<_> = decisions.iter().filter(|it| !it.undone && !it.automatic).collect();
    if !standing.is_empty() {
        let newest = &standing[standing.len().saturating_sub(TURN_DECISIONS)..];
        let items: String = newest.iter().map(|it| format!("\n- {}", it.summary)).collect();
        blocks.push(format!("My review afterwards:{items}"));
    }
    let asked =
        last(MessageKind::Prompt).and_then(|it| without_attachments(&it.text).lines().next());
    let asked = asked.map(|line| format!("I asked {}. ", code(&clip(line, LINE_CHARS))));
    let (number, asked, changed) = (turn.number, asked.unwrap_or_default(), turn.changed);
    let short = format!("Turn {number}{remark}: {asked}Files changed: {changed}.");
    Some(Compressible { full: blocks.join("\n\n"), short })
}

fn pending(change: &Change, redactor: &Redactor) -> Option<String> {
    let name = |path: &OsText| redactor.redact(&path.to_string());
    change
        .hunks
        .iter()
        .find(|hunk| matches!(hunk.ownership, Ownership::Own | Ownership::Shared))?;
    let how = match (change.kind, &change.old_path) {
        (ChangeKind::Renamed, Some(old)) => format!("renamed from {}", code(&name(old))),
        (ChangeKind::Added, _) => "added".into(),
        (ChangeKind::Deleted, _) => "deleted".into(),
        _ => "modified".into(),
    };
    Some(format!("- {}: {how}", code(&name(&change.path))))
}
