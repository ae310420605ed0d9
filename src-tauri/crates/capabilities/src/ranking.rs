//! BM25 over the catalogue's headers.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::words::{Piece, is_unspaced, pieces};

// The customary values.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

/// With few skills installed, rarity alone cannot tell that these say nothing.
const FILLERS: &str = "a about add after all also an and any are as ask asks at be before but by can do does \
    file files for from get has have how i if in into is it its make me more my need needs new no not now of on one or \
    our please should skill so some than that the their them then there these they this to up use used user uses using \
    want wants was we what when which why will with you your";

pub struct Ranking {
    /// For each term, the documents that hold it, and what it adds to their scores.
    postings: HashMap<String, Vec<(usize, f32)>>,
    documents: usize,
}

#[derive(Clone, Default)]
pub struct Rank {
    pub score: f32,
    /// Where the query has the terms that it shares with the document.
    pub shared: Vec<Range<usize>>,
}

impl Ranking {
    pub fn new(documents: impl Iterator<Item = String>) -> Self {
        let documents: Vec<_> = documents.map(|text| terms(&pieces(&text))).collect();
        let count = documents.len() as f32;
        let average = documents.iter().map(Vec::len).sum::<usize>().max(1) as f32 / count;
        let mut postings = HashMap::<String, Vec<(usize, f32)>>::new();
        for (document, terms) in documents.iter().enumerate() {
            for (term, _) in terms {
                let holders = postings.entry(term.clone()).or_default();
                match holders.last_mut() {
                    Some((last, times)) if *last == document => *times += 1.0,
                    _ => holders.push((document, 1.0)),
                }
            }
        }
        FILLERS.split_whitespace().for_each(|filler| drop(postings.remove(stem(filler))));
        for holders in postings.values_mut() {
            let holding = holders.len() as f32;
            let rarity = (1.0 + (count - holding + 0.5) / (holding + 0.5)).ln();
            for (document, times) in holders {
                let length = documents[*document].len() as f32 / average;
                let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);
                *times = rarity * *times * (SATURATION + 1.0) / (*times + damping);
            }
        }
        Self { postings, documents: documents.len() }
    }

    /// One for each document.
    pub fn rank(&self, query: &[Piece]) -> Vec<Rank> {
        let mut ranks = vec![Rank::default(); self.documents];
        let mut seen = HashSet::new();
        for (term, span) in terms(query) {
            let holders = self.postings.get(&term).filter(|_| seen.insert(term));
            for &(document, weight) in holders.into_iter().flatten() {
                ranks[document].score += weight;
                ranks[document].shared.push(span.clone());
            }
        }
        ranks
    }
}

/// Words without their endings and, in scripts with no spaces, each pair of characters.
fn terms(pieces: &[Piece]) -> Vec<(String, Range<usize>)> {
    // Hiragana mostly spell endings and particles.
    let is_meaningful = |c: char| is_unspaced(c) && !matches!(c, '\u{3041}'..='\u{309f}');
    let term = |(at, piece): (usize, &Piece)| {
        if !piece.text.starts_with(is_unspaced) {
            return Some((stem(&piece.text).into(), piece.span.clone()));
        }
        let next = pieces.get(at + 1).filter(|next| next.span.start == piece.span.end)?;
        let pair = format!("{}{}", piece.text, next.text);
        pair.chars().all(is_meaningful).then_some((pair, piece.span.start..next.span.end))
    };
    pieces.iter().enumerate().filter_map(term).collect()
}

/// Enough for `prices`, `priced` and `pricing` to meet.
fn stem(word: &str) -> &str {
    let without = |ending| word.strip_suffix(ending).filter(|stem: &&str| stem.len() >= 3);
    let endings = ["ing", "ed", "es", "s", "e"];
    endings.into_iter().find_map(without).filter(|_| !word.ends_with("ss")).unwrap_or(word)
}
