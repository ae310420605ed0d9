//! A value on one line, as JSON or as YAML.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::{Kind, Syntax, Value};

impl<'t> Value<'t> {
    /// Strict and compact, with aliases and merge keys filled in.
    pub fn to_json(self) -> String {
        let mut json = String::new();
        self.write_json(&mut json);
        json
    }

    /// YAML that is valid between brackets, with its tags, anchors and aliases.
    pub fn to_flow(self) -> String {
        let listed = |item: fn(Self) -> String| self.children().map(item).collect::<Vec<_>>();
        let body = match self.kind() {
            Kind::Array => format!("[{}]", listed(Self::to_flow).join(", ")),
            Kind::Object => format!("{{{}}}", listed(Self::to_flow_member).join(", ")),
            Kind::Alias => self.written().into(),
            _ if fits_in_flow(self.body()) => self.body().into(),
            _ => self.json().into(),
        };
        match self.properties() {
            "" => body,
            properties => format!("{properties} {body}"),
        }
    }

    pub fn to_flow_member(self) -> String {
        let written = self.tree.text[self.entry()..self.head()].trim_end_matches([':', ' ']);
        let key = if fits_in_flow(written) { written } else { self.key_json() };
        format!("{key}: {}", self.to_flow())
    }

    /// As written, after its tag and anchor.
    pub fn body(self) -> &'t str {
        let start = self.tree.properties.get(&self.index).map_or(self.start(), |found| found.end);
        self.tree.text[start..self.end()].trim_start()
    }

    fn write_json(self, json: &mut String) {
        let value = self.resolved();
        match value.kind() {
            Kind::Array => write_entries(['[', ']'], value.children(), json),
            Kind::Object if value.is_ordered() => value.write_element(json),
            Kind::Object if value.children().any(Self::is_merge) => {
                let mut members = Vec::new();
                value.merge(&mut HashSet::default(), &mut members);
                write_entries(['{', '}'], members.into_iter(), json);
            }
            Kind::Object => write_entries(['{', '}'], value.children(), json),
            _ => json.push_str(value.json()),
        }
    }

    /// XML children of one name become a list, where the first of them stands.
    fn write_element(self, json: &mut String) {
        let (mut names, mut by_name) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for child in self.children() {
            let namesakes = by_name.entry(child.key_json()).or_default();
            names.extend(namesakes.is_empty().then(|| child.key_json()));
            namesakes.push(child);
        }
        json.push('{');
        for (index, name) in names.into_iter().enumerate() {
            json.extend([if index > 0 { "," } else { "" }, name, ":"]);
            match by_name[name][..] {
                [only] => only.write_json(json),
                ref all => write_entries(['[', ']'], all.iter().copied(), json),
            }
        }
        json.push('}');
    }

    /// Adds the members whose keys are not taken. An object's own outrank merged ones, and earlier merges later ones.
    fn merge(self, taken: &mut HashSet<Cow<'t, str>>, members: &mut Vec<Self>) {
        let kept = self.children().filter(|child| child.is_merge() || taken.insert(child.key()));
        for child in kept.collect::<Vec<_>>() {
            match child.is_merge() {
                true => child.merged().for_each(|object| object.merge(taken, members)),
                false => members.push(child),
            }
        }
    }

    fn is_merge(self) -> bool {
        self.tree.syntax == Syntax::Yaml
            && self.key_json() == "\"<<\""
            && self.tree.text[self.entry()..].starts_with("<<")
            && self.merged().all(|value| value.kind() == Kind::Object)
    }

    fn merged(self) -> impl Iterator<Item = Self> {
        let value = self.resolved();
        let is_list = value.kind() == Kind::Array;
        let items = value.children().take_while(move |_| is_list).map(Self::resolved);
        items.chain((!is_list).then_some(value))
    }
}

fn write_entries<'t>(
    [opener, closer]: [char; 2],
    entries: impl Iterator<Item = Value<'t>>,
    json: &mut String,
) {
    json.push(opener);
    for (index, entry) in entries.enumerate() {
        if index > 0 {
            json.push(',');
        }
        if opener == '{' {
            json.extend([entry.key_json(), ":"]);
        }
        entry.write_json(json);
    }
    json.push(closer);
}

fn fits_in_flow(scalar: &str) -> bool {
    let is_quoted = scalar.starts_with(['"', '\'']);
    !scalar.is_empty()
        && !scalar.contains(['\n', '\r'])
        && !scalar.starts_with(['|', '>', '?', ':'])
        && (is_quoted || !scalar.contains([',', '[', ']', '{', '}']))
}
