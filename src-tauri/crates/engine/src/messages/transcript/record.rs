//! A session from start to end, redacted: all that an export or a brief is made from.

use belay_guard::Redactor;
use belay_ids::{MessageId, SessionId, StepId};
use belay_protocol::OsText;
use belay_protocol::history::{GetTimeline, OperationKind, TimelineEntry};
use belay_protocol::transcript::{Message, RecordedTurn, Transcript};

use super::Transcripts;
use crate::failure::Result;

pub struct SessionRecord {
    /// What is made from it leaves by this.
    pub redactor: Redactor,
    pub title: String,
    pub description: String,
    pub workspace: String,
    pub created_at: i64,
    /// The first is what came before any turn.
    pub chapters: Vec<TurnRecord>,
}

/// A turn, and what followed it until the next one began.
#[derive(Default)]
pub struct TurnRecord {
    pub turn: Option<RecordedTurn>,
    pub messages: Vec<Message>,
    pub decisions: Vec<Decision>,
}

pub struct Decision {
    pub number: StepId,
    pub kind: OperationKind,
    pub summary: String,
    pub at: i64,
    pub undone: bool,
    pub automatic: bool,
}

impl SessionRecord {
    /// With at most `most_paths` of each turn's files.
    pub fn of(transcripts: &Transcripts, session: SessionId, most_paths: usize) -> Result<Self> {
        let row = transcripts.sessions.get(session)?;
        let redactor = transcripts.secrets.redactor(row.id)?;
        // Before anything is shortened or escaped, which could hide a secret from the redactor.
        let redact = |text: &str| String::from(redactor.redact(text));
        let name = |path: &OsText| redact(&path.to_string());
        let Transcript { turns, messages } =
            transcripts.transcript(row.id, MessageId::default(), most_paths)?;
        let mut chapters = vec![TurnRecord::default()];
        for mut turn in turns {
            turn.paths = turn.paths.iter().map(|path| OsText(name(path).into())).collect();
            chapters.push(TurnRecord { turn: Some(turn), ..TurnRecord::default() });
        }
        let numbers: Vec<_> = chapters.iter().map(|it| Some(it.turn.as_ref()?.number)).collect();
        let starts: Vec<_> = chapters.iter().map(|it| Some(it.turn.as_ref()?.started_at)).collect();

        for message in messages {
            let own = message.turn.and_then(|turn| numbers.binary_search(&Some(turn)).ok());
            let chapter = own
                .unwrap_or_else(|| starts.partition_point(|&start| start <= Some(message.at)) - 1);
            let (tool, text) = (message.tool.as_deref().map(redact), redact(&message.text));
            chapters[chapter].messages.push(Message { tool, text, ..message });
        }
        let mut chapter = 0;
        for moment in transcripts.reviews.timeline(GetTimeline { session })? {
            match moment {
                TimelineEntry::Turn { turn, .. } => {
                    chapter = numbers.binary_search(&Some(turn.number)).unwrap_or(chapter);
                }
                TimelineEntry::Operation {
                    number, kind, summary, at, undone, automatic, ..
                } => {
                    let summary = redact(&summary);
                    let decision = Decision { number, kind, summary, at, undone, automatic };
                    chapters[chapter].decisions.push(decision);
                }
                TimelineEntry::Outside { .. } => {}
            }
        }
        Ok(Self {
            title: redact(&row.title),
            description: redact(&row.description),
            workspace: name(&row.folder.into()),
            created_at: row.created_at,
            chapters,
            redactor,
        })
    }
}
