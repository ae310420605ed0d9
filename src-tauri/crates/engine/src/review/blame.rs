//! Which turn wrote each line of a file, with its prompt.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

use belay_protocol::blame::*;
use belay_protocol::words::clip;
use belay_review::{Author, MAX_TEXT_BYTES};
use belay_workspace::ScanMode;

use super::{Reviews, diff};
use crate::failure::{Result, no_text};
use crate::paths::inside;

/// In characters. Each run of lines repeats its prompt.
const LONGEST_PROMPT: usize = 2000;

impl Reviews {
    pub fn blame(&self, GetBlame { session, path }: GetBlame) -> Result<Blame> {
        let (session, path) = (self.sessions.get(session)?, inside(&path)?);
        let workspace = self.sessions.workspace(&session)?;
        // Read first, so that a snapshot has seen whoever wrote it.
        let (state, bytes) = workspace.read_unchanged(&path, MAX_TEXT_BYTES)?;
        let Some(file) = state.disk.text() else {
            let hint = "`belay history PATH` lists any file's versions.";
            return Err(no_text(&path, state.disk.exists(), hint));
        };
        let sessions = self.store.sessions()?;
        if sessions.iter().any(|it| it.workspace == session.workspace && it.is_open()) {
            workspace.snapshot(ScanMode::Incremental)?;
        }
        let blame = workspace.blame(&path, bytes)?;

        let (mut turns, mut runs, mut start) = (HashMap::new(), Vec::new(), 1);
        for run in blame.authors.chunk_by(PartialEq::eq) {
            let turn = match run[0] {
                Author::Turn { session, number, is_shared } => {
                    let rows = match turns.entry(session) {
                        Slot::Occupied(known) => known.into_mut(),
                        Slot::Vacant(free) => free.insert(self.store.turns(session)?),
                    };
                    let row =
                        rows.binary_search_by_key(&number, |it| it.number).ok().map(|at| &rows[at]);
                    Some(BlamedTurn {
                        session,
                        number,
                        prompt: row
                            .and_then(|row| row.prompt.as_deref())
                            .map(|it| clip(it, LONGEST_PROMPT)),
                        session_title: sessions
                            .iter()
                            .find(|it| it.id == session)
                            .map(|it| it.title.clone()),
                        started_at: row.map(|row| row.started_at),
                        is_shared,
                    })
                }
                Author::Unknown | Author::User => None,
            };
            let lines = run.len() as u32;
            runs.push(BlameRun { start, lines, turn, is_edit: run[0] == Author::User });
            start += lines;
        }
        Ok(Blame { version: diff::version(file.content), runs, is_complete: blame.is_complete })
    }
}
