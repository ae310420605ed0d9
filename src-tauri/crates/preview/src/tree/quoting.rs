//! Differences that lie in quotes alone, which print alike unless they are explained.

use super::links::Overlay;
use super::{Kind, Syntax, Value};
use crate::align::NEW;
use crate::yaml::yaml_1_1_reading;

const MAX_NOTES: usize = 3;

/// Both as JSON. Where that would be the same, the one without quotes is as YAML 1.1 reads it.
pub fn distinct_json(values: [Option<Value>; 2]) -> [Option<String>; 2] {
    let is_alike = matches!(values, [Some(old), Some(new)] if old.json() == new.json());
    values.map(|value| {
        let bare = value.filter(|&value| is_alike && lacks_quotes(value));
        bare.and_then(|value| yaml_1_1_reading(&value.text())).or_else(|| value.map(Value::to_json))
    })
}

fn lacks_quotes(value: Value) -> bool {
    value.node().is_bare || value.kind() == Kind::Number && value.tree.syntax != Syntax::Toml
}

pub fn notes(overlay: &Overlay) -> impl Iterator<Item = String> {
    let note = |link| {
        let [Some(old), Some(new)] = overlay.values(link) else { return None };
        let (what, text) = if old.node().has_bare_key != new.node().has_bare_key {
            ("the key ", new.key())
        } else if lacks_quotes(old) != lacks_quotes(new) && old.json() == new.json() {
            ("", new.text())
        } else {
            return None;
        };
        let line = overlay.versions[NEW].line(new.entry());
        let reading = yaml_1_1_reading(&text).unwrap_or("something other than text".into());
        Some(format!(
            "Line {line}: quotes decide what {what}{text} means. Without them, YAML 1.1 readers take it for {reading}."
        ))
    };
    overlay.differing().filter_map(note).take(MAX_NOTES)
}
