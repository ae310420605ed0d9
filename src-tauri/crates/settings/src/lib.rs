//! The settings file, which people also edit by hand.

mod file;
mod key;
mod shortcuts;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;

use belay_protocol::settings::{Setting, SettingsList, Theme};
use belay_protocol::{Error, ErrorCode, Home, Result};
use serde_json::Value;
use toml_edit::DocumentMut;

use self::key::Key;
use self::table::*;

/// Text that is empty in the file is `None` here.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub theme: Theme,
    pub window_font: Option<String>,
    pub shell: Option<String>,
    pub terminal_font: Option<String>,
    pub font_size: u32,
    pub scrollback: u32,
    pub screen_reader: bool,
    pub editor_command: Option<String>,
    pub agent_provider: Option<String>,
    pub agent_base_url: Option<String>,
    pub agent_model: Option<String>,
    pub budget_tokens: u32,
    pub embeddings_url: Option<String>,
    pub embeddings_model: Option<String>,
    pub notify_needs_you: bool,
    pub notify_finished: bool,
    pub idle_minutes: u32,
    pub history_days: u32,
    pub history_mb: u32,
    pub protection_mb: u32,
    pub protection_files: u32,
    /// Each shortcut's keys, or `none`, by the name of its setting.
    pub keys: BTreeMap<String, String>,
    /// A mistake in the file, with its line. Every setting then has its default.
    pub problem: Option<String>,
}

pub fn load(home: &Home) -> Settings {
    let (document, problem) = read_or_defaults(home);
    let number = |key: Key| key.value(&document).as_u64().unwrap_or_default() as u32;
    let text = |key: Key| Some(as_text(key.value(&document))).filter(|text| !text.is_empty());
    let is_on = |key: Key| key.value(&document) == true;
    Settings {
        theme: serde_json::from_value(THEME.value(&document)).unwrap_or(Theme::System),
        window_font: text(WINDOW_FONT),
        shell: text(SHELL),
        terminal_font: text(TERMINAL_FONT),
        font_size: number(FONT_SIZE),
        scrollback: number(SCROLLBACK),
        screen_reader: is_on(SCREEN_READER),
        editor_command: text(EDITOR),
        agent_provider: text(AGENT_PROVIDER),
        agent_base_url: text(AGENT_BASE_URL),
        agent_model: text(AGENT_MODEL),
        budget_tokens: number(BUDGET_TOKENS),
        embeddings_url: text(EMBEDDINGS_URL),
        embeddings_model: text(EMBEDDINGS_MODEL),
        notify_needs_you: is_on(NOTIFY_NEEDS_YOU),
        notify_finished: is_on(NOTIFY_FINISHED),
        idle_minutes: number(IDLE_MINUTES),
        history_days: number(HISTORY_DAYS),
        history_mb: number(HISTORY_MB),
        protection_mb: number(PROTECTION_MB),
        protection_files: number(PROTECTION_FILES),
        keys: shortcuts::all().filter_map(|key| Some((key.name.into(), text(key)?))).collect(),
        problem,
    }
}

pub fn list(home: &Home) -> Result<Vec<(String, Value)>> {
    let document = file::read(&home.settings_file())?;
    Ok(table::all().map(|key| (key.name.into(), key.value(&document))).collect())
}

/// As `list`, for a form: it has the defaults too, and shows them while the file has a mistake.
pub fn describe(home: &Home) -> SettingsList {
    let (document, problem) = read_or_defaults(home);
    let setting = |key: Key| Setting {
        key: key.name.into(),
        value: as_text(key.value(&document)),
        default: as_text(key.value(&DocumentMut::new())),
    };
    let settings = table::all().map(setting).collect();
    SettingsList { file: home.settings_file().into(), settings, problem }
}

pub fn get(home: &Home, key: &str) -> Result<Value> {
    Ok(table::named(key)?.value(&file::read(&home.settings_file())?))
}

/// Changes one value and keeps the rest of the file. A file with a mistake is left as it is.
pub fn set(home: &Home, key: &str, text: &str) -> Result<()> {
    let key = table::named(key)?;
    let refuse = |wanted: String| {
        let message = format!("{} cannot be \"{text:.200}\".", key.name);
        Error::new(ErrorCode::Invalid, message, format!("Give {wanted}."))
    };
    let value = key.kind.parse(text).map_err(refuse)?;
    // People keep this file in a repository of dotfiles, behind a link that has to survive.
    let file = home.settings_file().canonicalize().unwrap_or_else(|_| home.settings_file());
    let cannot_save = |cause: io::Error| {
        let message = format!("{} cannot be saved: {cause}.", file.display());
        Error::new(ErrorCode::Failed, message, "Check its permissions and the free space.")
    };
    fs::create_dir_all(&home.config).map_err(cannot_save)?;
    let lock = File::open(&home.config).map_err(cannot_save)?;
    // Some network file systems have no locks. The write is whole all the same.
    let _ = lock.lock();
    let mut document = file::read(&file)?;
    key.put(&mut document, value);
    if let Some(wanted) = shortcuts::clash(key, &document) {
        return Err(refuse(wanted));
    }
    file::write(&file, &document.to_string()).map_err(cannot_save)
}

fn read_or_defaults(home: &Home) -> (DocumentMut, Option<String>) {
    match file::read(&home.settings_file()) {
        Ok(document) => (document, None),
        Err(error) => (DocumentMut::new(), Some(error.message)),
    }
}

fn as_text(value: Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
