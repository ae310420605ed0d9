//! The capabilities of one project, indexed for matching.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use belay_protocol::capabilities::{CapabilityKind, CapabilityMatch};

use crate::Entry;
use crate::names::{Mention, Names, Role};
use crate::ranking::{Rank, Ranking};
use crate::words::pieces;

/// One shared word is chance, unless it is all that was typed or nearly so.
const SHARED_WORDS: usize = 2;
const FEW_WORDS: usize = 3;
/// Below this cosine, texts are unrelated for most models.
const SIMILAR: f32 = 0.35;
/// The customary constant of reciprocal rank fusion.
const FUSION: f32 = 60.0;

pub struct Catalogue {
    pub entries: Vec<Entry>,
    names: Names,
    ranking: Ranking,
}

#[derive(Debug, Clone)]
pub struct Candidate<'a> {
    pub entry: &'a Entry,
    pub reason: String,
}

/// How one text relates to each entry.
pub struct Matching<'a> {
    entries: &'a [Entry],
    text: &'a str,
    is_short: bool,
    mentions: BTreeMap<usize, Mention>,
    ranks: Vec<Rank>,
}

impl Catalogue {
    pub fn new(entries: Vec<Entry>) -> Self {
        let valid = entries.iter().enumerate().filter(|(_, entry)| !entry.is_broken());
        let names = Names::new(valid.flat_map(|(at, Entry { about, .. })| {
            let aliases = about.aliases.iter().map(|alias| (Role::Alias, alias));
            let keywords = about.keywords.iter().map(|keyword| (Role::Keyword, keyword));
            let all = [(Role::Name, &about.name)].into_iter().chain(aliases).chain(keywords);
            all.map(move |(role, name)| (at, role, name.as_str()))
        }));
        Self { names, ranking: Ranking::new(entries.iter().map(Entry::summary)), entries }
    }

    /// By id, name or alias. One that works comes before one that is broken or not approved.
    pub fn get(&self, wanted: &str) -> Option<&Entry> {
        let wanted = wanted.trim().to_lowercase();
        let is = |name: &String| name.to_lowercase() == wanted;
        let named = self.entries.iter().filter(|it| is(&it.about.id) || is(&it.about.name));
        let aliased = self.entries.iter().filter(|it| it.about.aliases.iter().any(is));
        named.chain(aliased).min_by_key(|entry| (entry.is_broken(), !entry.is_approved()))
    }

    pub fn compare<'a>(&'a self, text: &'a str) -> Matching<'a> {
        let pieces = pieces(text);
        let (mentions, ranks) = (self.names.find(&pieces), self.ranking.rank(&pieces));
        Matching {
            entries: &self.entries,
            text,
            is_short: pieces.len() <= FEW_WORDS,
            mentions,
            ranks,
        }
    }

    /// The probed programs that a skill needs.
    pub fn tools_of<'a>(&'a self, skill: &'a Entry) -> impl Iterator<Item = Candidate<'a>> {
        let is_needed = |it: &&Entry| {
            it.about.kind == CapabilityKind::Tool
                && skill.is_approved()
                && skill.about.dependencies.contains(&it.about.name)
        };
        let reason = format!("The skill {} needs it.", skill.about.name);
        self.entries
            .iter()
            .filter(is_needed)
            .map(move |entry| Candidate { entry, reason: reason.clone() })
    }
}

impl<'a> Matching<'a> {
    /// What the text names, the most relevant first, and last what is not approved.
    pub fn matches(&self) -> Vec<Candidate<'a>> {
        let mut named: Vec<_> = self.mentions.keys().copied().collect();
        named.retain(|&at| !self.entries[at].is_manual);
        named.sort_by(|&a, &b| self.relevance_at(b).total_cmp(&self.relevance_at(a)));
        named.sort_by_key(|&at| !self.entries[at].is_approved());
        named.into_iter().map(|at| self.candidate(at)).collect()
    }

    /// What it does not load but resembles, by words and by each entry's `similarity` in meaning, if known.
    pub fn suggestions(&self, similarity: &[f32], most: usize) -> Vec<Candidate<'a>> {
        let enough = if self.is_short { 1 } else { SHARED_WORDS };
        let by_words = (0..self.ranks.len())
            .filter(|at| self.ranks[*at].shared.len() >= enough || self.mentions.contains_key(at))
            .map(|at| (at, self.relevance_at(at)));
        let by_meaning = similarity.iter().copied().enumerate().filter(|(_, it)| *it >= SIMILAR);
        let is_free = |at: usize| {
            let is_named = self.mentions.contains_key(&at);
            self.entries.get(at).is_some_and(|it| {
                !it.is_broken() && it.is_approved() && (it.is_manual || !is_named)
            })
        };
        let mut fused = HashMap::<usize, f32>::new();
        for mut scores in [by_words.collect::<Vec<_>>(), by_meaning.collect()] {
            scores.retain(|(at, _)| is_free(*at));
            for (place, at) in best_first(scores).enumerate() {
                *fused.entry(at).or_default() += 1.0 / (FUSION + place as f32);
            }
        }
        best_first(fused.into_iter().collect()).take(most).map(|at| self.candidate(at)).collect()
    }

    /// Zero for an id that is no longer in the catalogue.
    pub fn relevance(&self, id: &str) -> f32 {
        let at = self.entries.iter().position(|it| it.about.id == id && !it.is_broken());
        at.map_or(0.0, |at| self.relevance_at(at))
    }

    /// A name outweighs an alias, that a keyword, and that any BM25 score.
    fn relevance_at(&self, at: usize) -> f32 {
        let tier = self.mentions.get(&at).map_or(0, |mention| mention.role as u8 + 1);
        let score = self.ranks[at].score;
        f32::from(tier) + score / (1.0 + score)
    }

    fn candidate(&self, at: usize) -> Candidate<'a> {
        let quote = |span: &Range<usize>| format!("“{:.60}”", &self.text[span.clone()]);
        let reason = match (self.mentions.get(&at), &self.ranks[at].shared[..]) {
            (Some(Mention { role, span }), _) => {
                let role = match role {
                    Role::Name => "its name",
                    Role::Alias => "one of its aliases",
                    Role::Keyword => "one of its keywords",
                };
                format!("The message says {}, {role}.", quote(span))
            }
            (None, []) => "Its description is close to the message in meaning.".into(),
            (None, shared) => {
                let shared: Vec<_> = shared.iter().take(4).map(quote).collect();
                format!("Its header shares {} with the message.", shared.join(", "))
            }
        };
        Candidate { entry: &self.entries[at], reason }
    }
}

fn best_first(mut scores: Vec<(usize, f32)>) -> impl Iterator<Item = usize> {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    scores.into_iter().map(|(at, _)| at)
}

impl From<Candidate<'_>> for CapabilityMatch {
    fn from(Candidate { entry: Entry { about, .. }, reason }: Candidate) -> Self {
        let (id, name) = (about.id.clone(), about.name.clone());
        let (description, approved) = (about.description.clone(), about.unapproved.is_none());
        Self { id, kind: about.kind, name, description, reason, approved }
    }
}
