//! One setting, and its value in a document.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::shortcuts;

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// The first is the default.
    Choice(&'static [&'static str]),
    Number {
        default: i64,
        least: i64,
        most: i64,
    },
    Switch {
        default: bool,
    },
    /// Empty by default.
    Text,
    /// Empty by default.
    Url,
    /// Empty stands for the default, which differs from system to system.
    Shortcut {
        default: &'static str,
    },
}

impl Key {
    /// The value in force. The document has been checked.
    pub fn value(&self, document: &DocumentMut) -> Value {
        let item = self.name.split('.').try_fold(document.as_item(), |item, part| item.get(part));
        let written = item.and_then(Item::as_value).and_then(|value| self.kind.accept(value).ok());
        let value = match (written.unwrap_or_else(|| self.kind.default()), self.kind) {
            (value, Kind::Shortcut { default }) if value.as_str() == Some("") => default.into(),
            (value, _) => value,
        };
        let number_or_switch =
            value.as_integer().map(Value::from).or(value.as_bool().map(Value::from));
        number_or_switch.unwrap_or_else(|| value.as_str().into())
    }

    pub fn put(&self, document: &mut DocumentMut, mut value: toml_edit::Value) {
        let (parent, name) = match self.name.split_once('.') {
            Some((section, name)) => (document.entry(section).or_insert(Table::new().into()), name),
            None => (document.as_item_mut(), self.name),
        };
        // An inline table has no room for a comment.
        let takes_comments = parent.is_table();
        let Some(table) = parent.as_table_like_mut() else { return };
        if let Some(old) = table.get_mut(name).and_then(Item::as_value_mut) {
            *value.decor_mut() = old.decor().clone();
            *old = value;
            return;
        }
        table.insert(name, value.into());
        if let Some(mut key) = table.key_mut(name).filter(|_| takes_comments) {
            key.leaf_decor_mut().set_prefix(format!(
                "# {}: {}.\n",
                self.about,
                self.kind.describe()
            ));
        }
    }
}

impl Kind {
    pub fn default(&self) -> toml_edit::Value {
        match *self {
            Self::Choice(choices) => choices[0].into(),
            Self::Number { default, .. } => default.into(),
            Self::Switch { default } => default.into(),
            Self::Text | Self::Url | Self::Shortcut { .. } => "".into(),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Self::Number { least, most, .. } => format!("a whole number from {least} to {most}"),
            Self::Switch { .. } => "true or false".into(),
            Self::Text => "text in quotes".into(),
            Self::Url => "an address that starts with http:// or https://, or \"\"".into(),
            Self::Shortcut { .. } => shortcuts::FORM.into(),
        }
    }

    /// The value in its usual spelling, or else what is wanted in its place.
    pub fn accept(&self, value: &toml_edit::Value) -> Result<toml_edit::Value, String> {
        let allowed = match (self, value.as_str()) {
            (Self::Choice(choices), Some(text)) => choices.contains(&text),
            (Self::Number { least, most, .. }, _) => {
                value.as_integer().is_some_and(|number| (*least..=*most).contains(&number))
            }
            (Self::Switch { .. }, _) => value.is_bool(),
            (Self::Text | Self::Url | Self::Shortcut { .. }, Some("")) => true,
            (Self::Text, Some(_)) => true,
            (Self::Url, Some(text)) => is_address(text),
            (Self::Shortcut { .. }, Some(text)) => return shortcuts::accept(text).map(Into::into),
            (_, None) => false,
        };
        if allowed { Ok(value.clone()) } else { Err(self.describe()) }
    }

    /// As `accept`, from what a person has typed.
    pub fn parse(&self, text: &str) -> Result<toml_edit::Value, String> {
        let word = text.trim().to_lowercase();
        let value = match self {
            Self::Choice(_) => Some(word.into()),
            Self::Number { .. } => word.parse::<i64>().ok().map(Into::into),
            Self::Switch { .. } => word.parse::<bool>().ok().map(Into::into),
            Self::Url | Self::Shortcut { .. } => Some(text.trim().into()),
            Self::Text => Some(text.into()),
        };
        self.accept(&value.ok_or_else(|| self.describe())?)
    }
}

fn is_address(text: &str) -> bool {
    let rest = text.strip_prefix("http://").or(text.strip_prefix("https://"));
    rest.is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace))
}
