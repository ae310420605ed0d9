//! Two trees laid over each other.

use std::borrow::Cow;

use foldhash::HashMap;

use super::items::{List, align};
use super::version::Version;
use super::{Kind, Syntax, Value};
use crate::align::{NEW, OLD, longest_increasing};

/// A value, in one version or both. Only one that contains differences has links for what is inside it.
#[derive(Clone, Copy)]
pub struct Link {
    pub state: State,
    nodes: [Option<u32>; 2],
    /// Its index in the new collection or, if it was deleted, in the old.
    pub position: u32,
    pub parent: u32,
    /// The index after its last descendant's.
    after: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Same,
    Contains,
    Differs,
}

pub struct Overlay<'a> {
    pub versions: [Version<'a>; 2],
    /// In the order of the new text, with what was deleted where it used to be. The first is the list of documents.
    pub links: Vec<Link>,
}

impl<'a> Overlay<'a> {
    pub fn new(versions: [Version<'a>; 2]) -> Self {
        let mut linker = Linker { versions: &versions, links: Vec::new() };
        linker.link(versions.each_ref().map(|version| Some(version.tree.root())), 0, 0);
        Self { links: linker.links, versions }
    }

    pub fn value(&self, link: usize, side: usize) -> Option<Value<'_>> {
        self.links[link].nodes[side].map(|index| self.versions[side].tree.value(index as usize))
    }

    pub fn values(&self, link: usize) -> [Option<Value<'_>>; 2] {
        [OLD, NEW].map(|side| self.value(link, side))
    }

    /// The new value or, if it was deleted, the old.
    pub fn latest(&self, link: usize) -> Value<'_> {
        let [old, new] = self.values(link);
        new.or(old).unwrap_or(self.versions[NEW].tree.root())
    }

    pub fn digest(&self, link: usize, side: usize) -> Option<u64> {
        self.value(link, side).map(|value| self.versions[side].digest(value))
    }

    pub fn children(&self, link: usize) -> impl Iterator<Item = usize> + Clone {
        let after = self.links[link].after as usize;
        let at = move |index: usize| (index < after).then_some(index);
        std::iter::successors(at(link + 1), move |&child| at(self.links[child].after as usize))
    }

    pub fn differing(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&link| self.links[link].state == State::Differs)
    }
}

struct Linker<'t> {
    versions: &'t [Version<'t>; 2],
    links: Vec<Link>,
}

impl<'t> Linker<'t> {
    fn link(&mut self, values: [Option<Value<'t>>; 2], position: usize, parent: usize) {
        let index = self.links.len();
        let state = match values {
            [Some(old), Some(new)] => self.state(old, new),
            _ => State::Differs,
        };
        let nodes = values.map(|value| value.map(|value| value.index as u32));
        let (position, parent) = (position as u32, parent as u32);
        self.links.push(Link { state, nodes, position, parent, after: 0 });
        if let (State::Contains, [Some(old), Some(new)]) = (state, values) {
            self.link_entries([old, new], index);
        }
        self.links[index].after = self.links.len() as u32;
    }

    fn state(&self, old: Value, new: Value) -> State {
        let alike = old.kind() == new.kind() && old.properties() == new.properties();
        let same = self.versions[OLD].digest(old) == self.versions[NEW].digest(new);
        if old.node().has_bare_key != new.node().has_bare_key {
            State::Differs
        } else if same && old.index != 0 {
            State::Same
        } else if alike && old.kind().is_collection() {
            State::Contains
        } else {
            State::Differs
        }
    }

    fn link_entries(&mut self, collections: [Value<'t>; 2], parent: usize) {
        let [old, new] = collections.map(|collection| collection.children().collect::<Vec<_>>());
        let has_records = collections[NEW].tree.syntax == Syntax::JsonLines;
        let matches = match collections[OLD].kind() {
            // A file's only document is the same document, whatever it has become. A record is not.
            _ if parent == 0 && !has_records && old.len() == 1 && new.len() == 1 => vec![[0, 0]],
            Kind::Object => self.match_members([&old, &new]),
            _ => self.match_items([&old, &new]),
        };
        let (mut kept, mut partners) = (vec![false; old.len()], vec![None; new.len()]);
        for [old_at, new_at] in matches {
            (kept[old_at], partners[new_at]) = (true, Some(old_at));
        }
        let link_deleted = |linker: &mut Self, from: usize| {
            for at in (from..old.len()).take_while(|&at| !kept[at]) {
                linker.link([Some(old[at]), None], at, parent);
            }
        };
        link_deleted(self, 0);
        for (at, partner) in partners.into_iter().enumerate() {
            self.link([partner.map(|partner| old[partner]), Some(new[at])], at, parent);
            if let Some(partner) = partner {
                link_deleted(self, partner + 1);
            }
        }
    }

    fn match_items(&self, items: [&[Value]; 2]) -> Vec<[usize; 2]> {
        align([OLD, NEW].map(|side| List { version: &self.versions[side], items: items[side] }))
    }

    /// The values of a repeated key are matched as a list's items are.
    fn match_members(&self, members: [&[Value]; 2]) -> Vec<[usize; 2]> {
        let mut by_key = HashMap::<Cow<str>, [Vec<usize>; 2]>::default();
        for side in [OLD, NEW] {
            for (at, member) in members[side].iter().enumerate() {
                by_key.entry(member.key()).or_default()[side].push(at);
            }
        }
        let mut matches = Vec::new();
        for places in by_key.into_values() {
            if let ([old], [new]) = (&places[OLD][..], &places[NEW][..]) {
                matches.push([*old, *new]);
                continue;
            }
            let [old, new] = [OLD, NEW]
                .map(|side| places[side].iter().map(|&at| members[side][at]).collect::<Vec<_>>());
            let found = self.match_items([&old, &new]).into_iter();
            matches.extend(found.map(|[old, new]| [places[OLD][old], places[NEW][new]]));
        }
        let (mut ordered, mut matches): (Vec<_>, Vec<_>) =
            matches.into_iter().partition(|&[old, _]| members[OLD][old].is_ordered());
        ordered.sort_unstable();
        matches.extend(longest_increasing(&ordered, |[_, new]| new));
        matches
    }
}
