//! The window's shortcuts, and the keys that they may have.

use std::sync::LazyLock;

use serde::Deserialize;
use toml_edit::DocumentMut;

use super::key::{Key, Kind};

pub const FORM: &str = "keys such as \"Ctrl+Shift+Z\", or \"none\", or \"\" for the default";
const NONE: &str = "none";
/// In the order in which they are written.
const MODIFIERS: [&str; 4] = ["Cmd", "Ctrl", "Alt", "Shift"];
const PUNCTUATION: &str = "`-=[]\\;',./";
/// With Ctrl alone, a terminal has no code for these.
const FREE_WITH_CTRL: [&str; 10] = ["0", "1", "9", "`", "-", "=", ";", "'", ",", "."];

#[derive(Deserialize)]
struct Shortcut {
    setting: String,
    title: String,
    keys: String,
    mac: String,
}

/// The window reads the same file.
static SHORTCUTS: LazyLock<Vec<Shortcut>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../assets/shortcuts.json")).unwrap_or_default()
});

pub fn all() -> impl Iterator<Item = Key> {
    SHORTCUTS.iter().map(|Shortcut { setting, title, keys, mac }| Key {
        name: setting,
        about: title,
        kind: Kind::Shortcut { default: if cfg!(target_os = "macos") { mac } else { keys } },
    })
}

/// The keys in their usual spelling, or else what is wanted in their place.
pub fn accept(text: &str) -> Result<String, String> {
    if text.eq_ignore_ascii_case(NONE) {
        return Ok(NONE.into());
    }
    let mut parts: Vec<_> = text.split('+').map(str::trim).collect();
    let key = parts.pop().and_then(key_name).ok_or(FORM)?;
    let is_held = |modifier: &&str| parts.iter().any(|part| part.eq_ignore_ascii_case(modifier));
    let held: Vec<_> = MODIFIERS.into_iter().filter(is_held).collect();
    if held.len() != parts.len() {
        return Err(FORM.into());
    }
    let keys = [&held[..], &[key.as_str()]].concat().join("+");
    match used_by(&held, &key) {
        Some(users) => Err(format!("other keys, since {users} use {keys}")),
        None => Ok(keys),
    }
}

/// What is wanted instead, if another shortcut has this one's keys.
pub fn clash(shortcut: Key, document: &DocumentMut) -> Option<String> {
    let value = shortcut.value(document);
    let is_shortcut = matches!(shortcut.kind, Kind::Shortcut { .. });
    let keys = value.as_str().filter(|&keys| is_shortcut && keys != NONE)?;
    let other = all().find(|other| other.name != shortcut.name && other.value(document) == keys)?;
    Some(format!("other keys, since {keys} is for \"{}\" ({})", other.about, other.name))
}

fn key_name(text: &str) -> Option<String> {
    let named = ["PageUp", "PageDown", "Enter", "Space"].into_iter().map(String::from);
    let single = ('A'..='Z').chain('0'..='9').chain(PUNCTUATION.chars()).map(String::from);
    let function = (1..=12).map(|number| format!("F{number}"));
    named.chain(single).chain(function).find(|name| name.eq_ignore_ascii_case(text))
}

fn used_by(held: &[&str], key: &str) -> Option<&'static str> {
    match (held, key) {
        (["Cmd"], "A" | "X" | "Z" | "H" | "M" | "Enter" | "Space")
        | (["Cmd", "Shift"], "Q" | "Z") => Some("text fields or the system"),
        (["Cmd", ..], _) => None,
        (["Ctrl", "Shift"], "U" | "E") => Some("input methods"),
        // Ctrl+@, Ctrl+^ and Ctrl+_.
        (["Ctrl", "Shift"], "2" | "6" | "-") => Some("shells and agents"),
        (["Ctrl", .., "Shift"], _) => None,
        (["Ctrl"], key) if FREE_WITH_CTRL.contains(&key) => None,
        _ => Some("shells and agents"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_of_both_systems_are_allowed_and_differ_from_each_other() {
        let mut defaults: Vec<_> =
            SHORTCUTS.iter().flat_map(|each| [&each.keys, &each.mac]).collect();
        assert!(defaults.len() > 40);
        defaults.iter().for_each(|&keys| assert_eq!(accept(keys).as_ref(), Ok(keys)));
        defaults.sort();
        defaults.windows(2).for_each(|pair| assert_ne!(pair[0], pair[1]));
    }

    #[test]
    fn keys_are_read_in_any_case_and_order() {
        assert_eq!(accept("shift + ctrl + pagedown").unwrap(), "Ctrl+Shift+PageDown");
        assert_eq!(accept("None").unwrap(), "none");
        for nonsense in ["+", "Ctrl+Shift+", "Ctrl+Ctrl+1", "Hyper+A", "Ctrl+Shift+é", "Cmd+F13"] {
            assert_eq!(accept(nonsense).unwrap_err(), FORM, "{nonsense}");
        }
    }

    #[test]
    fn keys_that_a_terminal_passes_on_are_refused() {
        for keys in
            ["A", "Shift+A", "F5", "Ctrl+R", "Ctrl+[", "Alt+B", "Ctrl+Alt+E", "Ctrl+Shift+-"]
        {
            assert_eq!(
                accept(keys),
                Err(format!("other keys, since shells and agents use {keys}"))
            );
        }
    }
}
