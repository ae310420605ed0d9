//! Finds names, aliases and keywords in a text, as whole tokens.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::words::{Gap, Piece, pieces};

/// A shorter run of katakana inside a longer one is mostly chance, as ログ is in ブログ.
const SHORTEST_INSIDE_KATAKANA: usize = 4;

/// The weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Keyword,
    Alias,
    Name,
}

struct Term {
    /// Its pieces with nothing between, so that `money-rules` is also `moneyRules`.
    joined: String,
    /// Where in `joined` a piece begins. Only there may the text have a gap.
    boundaries: Vec<usize>,
    entry: usize,
    role: Role,
}

pub struct Mention {
    pub role: Role,
    pub span: Range<usize>,
}

pub struct Names {
    /// Sorted by `joined`.
    terms: Vec<Term>,
}

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = (usize, Role, &'a str)>) -> Self {
        let term = |(entry, role, name)| {
            let (mut joined, mut boundaries) = (String::new(), Vec::new());
            for piece in pieces(name) {
                boundaries.push(joined.len());
                joined += &piece.text;
            }
            Term { joined, boundaries, entry, role }
        };
        let mut terms: Vec<_> = names.map(term).filter(|term| !term.joined.is_empty()).collect();
        terms.sort_by(|a, b| a.joined.cmp(&b.joined));
        Self { terms }
    }

    /// The strongest mention of each entry that has one.
    pub fn find(&self, pieces: &[Piece]) -> BTreeMap<usize, Mention> {
        let mut found = BTreeMap::<usize, Mention>::new();
        for first in 0..pieces.len() {
            self.beginning(&pieces[first..], |term, span| {
                if found.get(&term.entry).is_none_or(|earlier| earlier.role < term.role) {
                    found.insert(term.entry, Mention { role: term.role, span });
                }
            });
        }
        found
    }

    /// Reports each term with which `pieces` begin.
    fn beginning(&self, pieces: &[Piece], mut report: impl FnMut(&Term, Range<usize>)) {
        let (mut joined, mut gaps) = (String::new(), Vec::new());
        let mut terms = &self.terms[..];
        for (last, piece) in pieces.iter().enumerate() {
            if last > 0 && piece.gap == Gap::Stop {
                return;
            } else if last > 0 && piece.span.start > pieces[last - 1].span.end {
                gaps.push(joined.len());
            }
            joined += &piece.text;
            terms = &terms[terms.partition_point(|term| term.joined < joined)..];
            if !terms.first().is_some_and(|term| term.joined.starts_with(&joined)) {
                return;
            }
            let is_uncertain =
                |at: usize| pieces.get(at).is_some_and(|it| it.gap == Gap::Uncertain);
            if (is_uncertain(0) || is_uncertain(last + 1)) && last + 1 < SHORTEST_INSIDE_KATAKANA {
                continue;
            }
            for term in terms.iter().take_while(|term| term.joined == joined) {
                if gaps.iter().all(|gap| term.boundaries.contains(gap)) {
                    report(term, pieces[0].span.start..piece.span.end);
                }
            }
        }
    }
}
