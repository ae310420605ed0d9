//! One list of what matches in every session.

use std::cmp::Reverse;
use std::collections::HashMap;

use belay_protocol::transcript::{Search, SearchHit, SearchLocation, SearchResults};
use belay_store::search::{Excerpt, Query};

use super::Transcripts;
use crate::failure::{Result, wire_path};

impl Transcripts {
    pub fn search(&self, Search { text, limit }: Search) -> Result<SearchResults> {
        let Some(query) = Query::new(&text) else {
            return Ok(SearchResults { found: Vec::new(), more: false });
        };
        let (sessions, limit) = (self.store.sessions()?, limit as usize);
        let titles: HashMap<_, _> = sessions.iter().map(|row| (row.id, &row.title)).collect();
        let mut found = Vec::new();
        let mut add = |session, turn, place, at, Excerpt { before, matched, after }| {
            found.extend(titles.get(&session).map(|&title| SearchHit {
                session,
                title: title.clone(),
                turn,
                place,
                at,
                before,
                matched,
                after,
            }));
        };
        for row in &sessions {
            for (place, text) in [
                (SearchLocation::Title, &row.title),
                (SearchLocation::Description, &row.description),
            ] {
                if let Some(excerpt) = query.find_in(text) {
                    add(row.id, None, place, row.active_at, excerpt);
                }
            }
        }
        for (row, excerpt) in self.store.find_messages(&query, limit + 1)? {
            let place = SearchLocation::Message { id: row.id, kind: super::kind(row.role) };
            add(row.session, row.turn, place, row.created_at, excerpt);
        }
        for (row, excerpt) in self.store.find_paths(&query, limit + 1)? {
            let place = SearchLocation::Path { path: wire_path(&row.path) };
            add(row.session, Some(row.turn), place, row.at, excerpt);
        }
        let is_of_session = |it: &SearchHit| {
            matches!(it.place, SearchLocation::Title | SearchLocation::Description)
        };
        found.sort_by_key(|it| (!is_of_session(it), Reverse(it.at)));
        let more = found.len() > limit;
        found.truncate(limit);
        Ok(SearchResults { found, more })
    }
}
