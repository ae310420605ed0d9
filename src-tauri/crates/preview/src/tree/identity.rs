//! What says which record an item of a list is.

use std::borrow::Cow;

use foldhash::HashSet;

use super::version::key_digest;
use super::{Kind, Value};
use crate::align::digest;
use crate::identity::{KEPT_DIGITS, canonical, is_same, last_word_is, long_number};

/// An item is known by this many of its members, the outermost first, and down to this depth.
const MAX_MEMBERS: usize = 200;
const MAX_DEPTH: usize = 3;
/// Members that tell one record from another, the most reliable first.
const IDS: &[&str] = &["id", "_id", "uuid", "uid", "guid", "key"];
/// What Maven and MSBuild call a dependency's name.
const PACKAGE_NAMES: &[&str] = &["artifactId", "Include"];
/// Last words of members that do so only where no two records share a value.
const LIKELY_IDS: &[&str] = &["id", "uuid", "guid", "sku", "slug", "isbn", "username"];

/// A value inside an item.
#[derive(Clone, Copy)]
pub struct Member<'t> {
    /// Of the keys that lead to it.
    pub path: u64,
    pub depth: usize,
    pub value: Value<'t>,
}

/// The paths at which two items of a list have the same value.
#[derive(Default)]
pub struct Repeats(HashSet<u64>);

#[derive(Default)]
pub struct Identity<'t> {
    /// By path, the most reliable first.
    names: Vec<(u64, Cow<'t, str>)>,
    /// A resource's kind and namespace, within which its name holds.
    scope: (Cow<'t, str>, Option<Cow<'t, str>>),
    /// The first text, or else number, that no other item has. It may be a name, or a value that gets edited.
    hint: Option<(u64, Cow<'t, str>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Same,
    /// The same but for damage to its name, or by its hint alone.
    Likely,
    Unknown,
    Other,
}

/// The member by which a record is shown, and its differences named.
pub fn identifier(item: Value) -> Option<Value> {
    let named = |name: &str| member(item, name).filter(|member| member.size() == 1);
    IDS.iter()
        .copied()
        .chain(["name"])
        .chain(PACKAGE_NAMES.iter().copied())
        .find_map(named)
        .or_else(|| resource_name(item))
}

fn member<'t>(object: Value<'t>, key: &str) -> Option<Value<'t>> {
    let mut members =
        object.children().take(if object.kind() == Kind::Object { MAX_MEMBERS } else { 0 });
    members.find(|member| member.name().eq_ignore_ascii_case(key))
}

/// As Kubernetes has it.
fn resource_name(item: Value) -> Option<Value> {
    member(member(item, "metadata")?, "name").filter(|name| name.size() == 1)
}

pub fn members(item: Value<'_>) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    let (mut parent, mut next) = (Some((0, 0, item)), 0);
    while let Some((path, depth, collection)) = parent {
        let children = collection.children().take(MAX_MEMBERS - members.len()).enumerate();
        members.extend(children.map(|(place, value)| {
            let step =
                if collection.kind() == Kind::Array { place as u64 } else { key_digest(value) };
            Member { path: digest((path, step)), depth, value }
        }));
        let is_opened = |it: &Member| it.value.kind() == Kind::Object && it.depth < MAX_DEPTH;
        let found = members[next..].iter().position(is_opened).map(|skipped| next + skipped);
        parent = found.map(|at| (members[at].path, members[at].depth + 1, members[at].value));
        next = found.map_or(next, |at| at + 1);
    }
    members
}

/// Nothing for what cannot be a name.
fn text_of(value: Value<'_>) -> Option<Cow<'_, str>> {
    let value = value.resolved();
    matches!(value.kind(), Kind::String | Kind::Number)
        .then(|| value.text())
        .filter(|it| !it.is_empty())
}

/// Its kind and its name, since a Service and a Deployment may share a name.
fn resource(item: Value<'_>) -> Option<[Cow<'_, str>; 2]> {
    let name = text_of(resource_name(item)?)?;
    Some([member(item, "kind").and_then(text_of).unwrap_or_default(), name])
}

/// Stands for [`resource`] among the paths.
const RESOURCE: u64 = 0;
/// The same for [`assigned`].
const ASSIGNED: u64 = 1;

/// The name in a text such as `PORT=80`, `--log=debug` or `numpy>=2`.
fn assigned(item: Value) -> Option<String> {
    let text = text_of(item)?;
    let (name, value) = text.split_once('=')?;
    let name = name.trim_end_matches(['<', '>', '~', '!']);
    let is_name = name.chars().all(|it| it.is_alphanumeric() || "_.-/".contains(it));
    // Base64 ends in these signs.
    let is_padding = value.chars().all(|it| it == '=') && name.contains(char::is_lowercase);
    (is_name && !name.is_empty() && !is_padding).then(|| name.into())
}

impl Repeats {
    pub fn among(lists: [&[Value]; 2]) -> Self {
        let mut repeats = HashSet::default();
        for items in lists {
            let mut seen = HashSet::default();
            for &item in items {
                let texts = members(item)
                    .into_iter()
                    .filter_map(|it| Some((it.path, digest(text_of(it.value)?))));
                let all = texts.chain(resource(item).map(|name| (RESOURCE, digest(name))));
                repeats.extend(all.filter(|&found| !seen.insert(found)).map(|(path, _)| path));
            }
        }
        Self(repeats)
    }

    pub fn identity<'t>(&self, item: Value<'t>) -> Identity<'t> {
        let members = members(item);
        let is_unique = |member: &Member| !self.0.contains(&member.path);
        let mut names = Vec::new();
        for (place, member) in members.iter().enumerate() {
            let key = member.value.name();
            let id = IDS.iter().position(|name| name.eq_ignore_ascii_case(&key));
            let is_name = key.eq_ignore_ascii_case("name");
            let is_likely = last_word_is(&key, LIKELY_IDS);
            let rank = match id {
                Some(id) if member.depth == 0 => (0, id),
                _ if member.depth == 0 && (is_name || PACKAGE_NAMES.contains(&&*key)) => (2, 0),
                // A workflow's step is its action, at whichever version.
                _ if member.depth == 0 && key == "uses" => {
                    let action =
                        text_of(member.value).and_then(|it| Some(it.split('@').next()?.to_owned()));
                    names.extend(action.map(|action| ((2, 1), member.path, action.into())));
                    continue;
                }
                _ if !is_unique(member) => continue,
                // A record's own id comes first, and those of what it refers to later.
                _ if place == 0 && is_likely && key != "groupId" => (1, 0),
                _ if id.is_some() || is_likely => (4 + 2 * member.depth, 0),
                _ if is_name => (5 + 2 * member.depth, 0),
                _ => continue,
            };
            names.extend(text_of(member.value).map(|text| (rank, member.path, text)));
        }
        names.extend(assigned(item).map(|name| ((0, 0), ASSIGNED, name.into())));
        let mut scope = Default::default();
        if let Some([kind, name]) = resource(item) {
            // Moving to another namespace is an edit, unless the namespace is all that tells two apart.
            let namespace =
                member(item, "metadata").and_then(|it| text_of(member(it, "namespace")?));
            scope = (kind, namespace.filter(|_| self.0.contains(&RESOURCE)));
            names.push(((3, 0), RESOURCE, name));
        }
        names.sort_by_key(|&(rank, ..)| rank);

        let hints = members.iter().filter(|member| is_unique(member));
        let hints = hints
            .filter_map(|it| Some((it.value.kind() != Kind::String, it.path, text_of(it.value)?)));
        Identity {
            names: names.into_iter().map(|(_, path, text)| (path, text)).collect(),
            scope,
            hint: hints
                .min_by_key(|&(is_number, ..)| is_number)
                .map(|(_, path, text)| (path, text)),
        }
    }
}

impl Identity<'_> {
    /// Digests of its best name: one that survives lost zeros and, for a long number, two that survive rounding.
    pub fn digests(&self) -> Vec<u64> {
        let Some((_, name)) = self.names.first() else { return Vec::new() };
        let loose = canonical(name);
        let rounded = long_number(name)
            .map(|number| [number.to_bits(), digest((loose.get(..KEPT_DIGITS), loose.len()))]);
        [digest(&loose)].into_iter().chain(rounded.into_iter().flatten()).collect()
    }

    /// Judged by the most reliable name that both have.
    pub fn relation(&self, new: &Self) -> Relation {
        let in_new = |path: &u64| new.names.iter().find(|(other, _)| other == path);
        match self.names.iter().find_map(|(path, was)| Some((was, &in_new(path)?.1))) {
            Some(_) if self.scope != new.scope => Relation::Other,
            Some((was, is)) if was == is => Relation::Same,
            Some((was, is)) if is_same(was, is) => Relation::Likely,
            Some(_) => Relation::Other,
            None => match (&self.hint, &new.hint) {
                (Some((path, was)), Some((other, is))) if path == other && is_same(was, is) => {
                    Relation::Likely
                }
                _ => Relation::Unknown,
            },
        }
    }
}
