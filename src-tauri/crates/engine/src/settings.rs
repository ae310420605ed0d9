//! The settings file, which people also edit by hand.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use belay_protocol::settings::Theme;
use belay_protocol::{Error, ErrorCode, Home, Result};
use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

const SIZE_LIMIT: u64 = 1 << 20;
const HEADER: &str = "# Belay's settings. Edit them here, or with `belay config KEY VALUE`.\n\n";

const THEME: Key = Key {
    name: "theme",
    about: "The window's colours",
    kind: Kind::Choice(&["system", "light", "dark"]),
};
const SHELL: Key = Key {
    name: "terminal.shell",
    about: "The program in a shell tab, if not your login shell",
    kind: Kind::Text,
};
const FONT_SIZE: Key = Key {
    name: "terminal.font_size",
    about: "The size of a terminal's text, in pixels",
    kind: Kind::Number { default: 12, least: 6, most: 72 },
};
const SCROLLBACK: Key = Key {
    name: "terminal.scrollback",
    about: "The lines of history that a terminal keeps",
    kind: Kind::Number { default: 10_000, least: 0, most: 100_000 },
};
const IDLE_MINUTES: Key = Key {
    name: "engine.idle_minutes",
    about: "The minutes that the engine stays with no client and no live terminal",
    kind: Kind::Number { default: 10, least: 1, most: 10_080 },
};
const HISTORY_DAYS: Key = Key {
    name: "history.days",
    about: "The days that turns stay revertible. Pending changes never expire",
    kind: Kind::Number { default: 30, least: 0, most: 36_500 },
};
const HISTORY_MB: Key = Key {
    name: "history.max_mb",
    about: "The MiB that one folder may take in the store before its oldest turns expire",
    kind: Kind::Number { default: 5 << 10, least: 1, most: 1 << 30 },
};
const KEYS: [Key; 7] =
    [THEME, SHELL, FONT_SIZE, SCROLLBACK, IDLE_MINUTES, HISTORY_DAYS, HISTORY_MB];

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub theme: Theme,
    pub shell: Option<String>,
    pub font_size: u32,
    pub scrollback: u32,
    pub idle_minutes: u32,
    pub history_days: u32,
    pub history_mb: u32,
    /// A mistake in the file, with its line. Every setting then has its default.
    pub problem: Option<String>,
}

pub fn load(home: &Home) -> Settings {
    let (document, problem) = match read(&home.settings_file()) {
        Ok(document) => (document, None),
        Err(error) => (DocumentMut::new(), Some(error.message)),
    };
    let number = |key: Key| key.value(&document).as_u64().unwrap_or_default() as u32;
    Settings {
        theme: serde_json::from_value(THEME.value(&document)).unwrap_or(Theme::System),
        shell: SHELL.value(&document).as_str().filter(|shell| !shell.is_empty()).map(String::from),
        font_size: number(FONT_SIZE),
        scrollback: number(SCROLLBACK),
        idle_minutes: number(IDLE_MINUTES),
        history_days: number(HISTORY_DAYS),
        history_mb: number(HISTORY_MB),
        problem,
    }
}

pub fn list(home: &Home) -> Result<Vec<(String, Value)>> {
    let document = read(&home.settings_file())?;
    Ok(KEYS.iter().map(|key| (key.name.into(), key.value(&document))).collect())
}

pub fn get(home: &Home, key: &str) -> Result<Value> {
    Ok(Key::named(key)?.value(&read(&home.settings_file())?))
}

/// Changes one value and keeps the rest of the file. A file with a mistake is left as it is.
pub fn set(home: &Home, key: &str, value: &str) -> Result<()> {
    let key = Key::named(key)?;
    let value = key.kind.parse(value).ok_or_else(|| {
        let message = format!("{} cannot be \"{value:.200}\".", key.name);
        Error::new(ErrorCode::Invalid, message, format!("Give {}.", key.kind.describe()))
    })?;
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
    let mut document = read(&file)?;
    key.put(&mut document, value);
    write(&file, &document.to_string()).map_err(cannot_save)
}

struct Key {
    name: &'static str,
    about: &'static str,
    kind: Kind,
}

enum Kind {
    /// The first is the default.
    Choice(&'static [&'static str]),
    Number {
        default: i64,
        least: i64,
        most: i64,
    },
    /// Empty by default.
    Text,
}

impl Key {
    fn named(name: &str) -> Result<Self> {
        KEYS.into_iter().find(|key| key.name == name).ok_or_else(|| {
            let hint = format!("The settings are {}.", KEYS.map(|key| key.name).join(", "));
            Error::new(
                ErrorCode::NotFound,
                format!("There is no setting called {name:.200}."),
                hint,
            )
        })
    }

    fn value(&self, document: &DocumentMut) -> Value {
        let item = self.name.split('.').try_fold(document.as_item(), |item, part| item.get(part));
        let value = item.and_then(Item::as_value).cloned().unwrap_or_else(|| self.kind.default());
        value.as_integer().map_or_else(|| value.as_str().into(), Value::from)
    }

    fn put(&self, document: &mut DocumentMut, mut value: toml_edit::Value) {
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
    fn default(&self) -> toml_edit::Value {
        match self {
            Self::Choice(choices) => choices[0].into(),
            Self::Number { default, .. } => (*default).into(),
            Self::Text => "".into(),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Self::Number { least, most, .. } => format!("a whole number from {least} to {most}"),
            Self::Text => "text in quotes".into(),
        }
    }

    fn allows(&self, value: &toml_edit::Value) -> bool {
        match self {
            Self::Choice(choices) => value.as_str().is_some_and(|text| choices.contains(&text)),
            Self::Number { least, most, .. } => {
                value.as_integer().is_some_and(|number| (*least..=*most).contains(&number))
            }
            Self::Text => value.is_str(),
        }
    }

    fn parse(&self, text: &str) -> Option<toml_edit::Value> {
        let value = match self {
            Self::Choice(_) => text.trim().to_lowercase().into(),
            Self::Number { .. } => text.trim().parse::<i64>().ok()?.into(),
            Self::Text => text.into(),
        };
        self.allows(&value).then_some(value)
    }
}

fn template() -> String {
    let mut document = DocumentMut::new();
    for key in KEYS {
        key.put(&mut document, key.kind.default());
    }
    format!("{HEADER}{document}")
}

/// The file, checked; or the template, if there is no file yet.
fn read(file: &Path) -> Result<DocumentMut> {
    let mistake = |what: String| {
        let hint = "Correct or delete the file. The defaults apply meanwhile.";
        Error::new(ErrorCode::Invalid, format!("{}{what}.", file.display()), hint)
    };
    let mut text = String::new();
    match File::open(file).and_then(|file| file.take(SIZE_LIMIT + 1).read_to_string(&mut text)) {
        Ok(size) if size as u64 > SIZE_LIMIT => return Err(mistake(" is over 1 MiB".into())),
        Ok(_) => {}
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => text = template(),
        Err(cause) => return Err(mistake(format!(" cannot be read: {cause}"))),
    }
    let mistake_at = |(span, what): Mistake| {
        let before = text.bytes().take(span.map_or(0, |span| span.start));
        mistake(format!(", line {}: {what}", before.filter(|&byte| byte == b'\n').count() + 1))
    };
    let document = Document::parse(text.as_str())
        .map_err(|error| mistake_at((error.span(), error.message().into())))?;
    check(document.as_table(), "").map_err(mistake_at)?;
    Ok(document.into_mut())
}

type Mistake = (Option<Range<usize>>, String);

fn check(table: &dyn TableLike, prefix: &str) -> Result<(), Mistake> {
    for (part, item) in table.iter() {
        let name = format!("{prefix}{part}");
        let span = table.key(part).and_then(|key| key.span());
        let section = format!("{name}.");
        let is_section = KEYS.iter().any(|key| key.name.starts_with(&section));
        // In TOML, "a.b" in quotes is one key, not b inside a.
        let key = KEYS.into_iter().find(|key| key.name == name && !part.contains('.'));
        match (key, item.as_table_like()) {
            (Some(key), _) if item.as_value().is_some_and(|value| key.kind.allows(value)) => {}
            (Some(key), _) => {
                return Err((span, format!("{name} must be {}", key.kind.describe())));
            }
            (None, Some(table)) if is_section => check(table, &section)?,
            (None, _) => return Err((span, format!("there is no setting called {name:.200}"))),
        }
    }
    Ok(())
}

fn write(file: &Path, text: &str) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(".".as_ref()))?;
    temporary.write_all(text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn home_with(text: Option<&str>) -> (tempfile::TempDir, Home) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(&folder.path().join("belay"));
        if let Some(text) = text {
            fs::create_dir(&home.config).unwrap();
            fs::write(home.settings_file(), text).unwrap();
        }
        (folder, home)
    }

    fn text(home: &Home) -> String {
        fs::read_to_string(home.settings_file()).unwrap()
    }

    #[test]
    fn the_first_change_writes_every_key_with_its_comment() {
        let (_folder, home) = home_with(None);
        let defaults = load(&home);
        assert_eq!(
            (defaults.theme, &defaults.shell, &defaults.problem),
            (Theme::System, &None, &None)
        );
        set(&home, "theme", "Dark").unwrap();
        assert_eq!(load(&home), Settings { theme: Theme::Dark, ..defaults });
        assert!(KEYS.iter().all(|key| text(&home).contains(key.about)));
        assert_eq!(list(&home).unwrap()[2], ("terminal.font_size".into(), 12.into()));
    }

    #[test]
    fn a_change_keeps_the_users_comments() {
        let before = "# mine\n[terminal]\nfont_size   = 15 # for the laptop\n";
        let (_folder, home) = home_with(Some(before));
        set(&home, "terminal.font_size", "18").unwrap();
        assert_eq!(text(&home), before.replace("15", "18"));
    }

    #[test]
    fn every_way_of_writing_a_section_can_be_read_and_changed() {
        for before in [
            "terminal.font_size = 15",
            "terminal = { font_size = 15 }",
            "\u{feff}[terminal]\r\nfont_size = 15\r\n",
        ] {
            let (_folder, home) = home_with(Some(before));
            set(&home, "terminal.shell", "a \"b\"\n[c]").unwrap();
            set(&home, "engine.idle_minutes", "3").unwrap();
            set(&home, "theme", "light").unwrap();
            let Settings { theme, shell, font_size, idle_minutes, .. } = load(&home);
            assert_eq!((theme, font_size, idle_minutes), (Theme::Light, 15, 3), "{}", text(&home));
            assert_eq!(shell.unwrap(), "a \"b\"\n[c]");
        }
    }

    #[test]
    fn a_file_with_a_mistake_is_named_with_its_line_and_never_overwritten() {
        for (before, expected) in [
            ("theme = 'dark'\n[terminal", "line 2"),
            ("theme = 'dark'\n\nthem = 'dark'", "line 3: there is no setting called them"),
            ("[terminal]\nfont_size = '12'", "line 2: terminal.font_size must be a whole number"),
            ("#\nterminal = 3", "line 2"),
            ("#\n'terminal.shell' = 'sh'", "line 2"),
            ("#\n[[engine]]", "line 2"),
        ] {
            let (_folder, home) = home_with(Some(before));
            let settings = load(&home);
            assert!(settings.problem.as_ref().unwrap().contains(expected), "{settings:?}");
            assert_eq!(settings.theme, Theme::System);
            assert_eq!(set(&home, "theme", "light").unwrap_err().code, ErrorCode::Invalid);
            assert_eq!(text(&home), before);
        }
    }

    #[test]
    fn a_bad_key_or_value_is_refused_with_what_is_allowed() {
        let (_folder, home) = home_with(None);
        assert!(get(&home, "colour").unwrap_err().hint.contains("terminal.font_size"));
        assert!(set(&home, "theme", "pink").unwrap_err().hint.contains("\"dark\""));
        for size in ["0", "12.5", "99999999999999999999", ""] {
            assert!(set(&home, "terminal.font_size", size).unwrap_err().hint.contains("6 to 72"));
        }
        assert!(!home.settings_file().exists());
    }

    #[test]
    fn a_linked_file_stays_linked() {
        let (folder, home) = home_with(Some(""));
        let target = folder.path().join("dotfile");
        fs::rename(home.settings_file(), &target).unwrap();
        std::os::unix::fs::symlink(&target, home.settings_file()).unwrap();
        set(&home, "theme", "dark").unwrap();
        assert!(fs::read_to_string(target).unwrap().contains("theme = \"dark\""));
    }
}
