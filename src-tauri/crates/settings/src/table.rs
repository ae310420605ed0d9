//! Every setting: its name, what it means and what it may be.

use belay_protocol::{Error, ErrorCode, Result};

use super::key::{Key, Kind};
use super::shortcuts;

pub const THEME: Key = Key {
    name: "theme",
    about: "The window's colours",
    kind: Kind::Choice(&["system", "light", "dark"]),
};
pub const SHELL: Key = Key {
    name: "terminal.shell",
    about: "The program in a shell tab, if not your login shell",
    kind: Kind::Text,
};
pub const FONT_SIZE: Key = Key {
    name: "terminal.font_size",
    about: "The size of a terminal's text, in pixels",
    kind: Kind::Number { default: 12, least: 6, most: 72 },
};
pub const SCROLLBACK: Key = Key {
    name: "terminal.scrollback",
    about: "The lines of history that a terminal keeps",
    kind: Kind::Number { default: 10_000, least: 0, most: 100_000 },
};
pub const IDLE_MINUTES: Key = Key {
    name: "engine.idle_minutes",
    about: "The minutes that the engine stays with no client and no live terminal",
    kind: Kind::Number { default: 10, least: 1, most: 10_080 },
};
pub const HISTORY_DAYS: Key = Key {
    name: "history.days",
    about: "The days that turns stay revertible. Pending changes never expire",
    kind: Kind::Number { default: 30, least: 0, most: 36_500 },
};
pub const HISTORY_MB: Key = Key {
    name: "history.max_mb",
    about: "The MiB that one folder may take in the store before its oldest turns expire",
    kind: Kind::Number { default: 5 << 10, least: 1, most: 1 << 30 },
};
pub const PROTECTION_MB: Key = Key {
    name: "protection.max_mb",
    about: "The MiB of ignored files, large files and git's own that one folder may protect",
    kind: Kind::Number { default: 2 << 10, least: 0, most: 1 << 30 },
};
pub const PROTECTION_FILES: Key = Key {
    name: "protection.max_files",
    about: "The number of ignored files, large files and git's own that one folder may protect",
    kind: Kind::Number { default: 100_000, least: 0, most: 10_000_000 },
};
pub const WINDOW_FONT: Key = Key {
    name: "window.font",
    about: "The window's font, if not the bundled Inter",
    kind: Kind::Text,
};
pub const TERMINAL_FONT: Key = Key {
    name: "terminal.font",
    about: "A terminal's font, if not the bundled JetBrains Mono",
    kind: Kind::Text,
};
pub const SCREEN_READER: Key = Key {
    name: "terminal.screen_reader",
    about: "Whether a screen reader can read terminals. It slows heavy output",
    kind: Kind::Switch { default: false },
};
pub const EDITOR: Key = Key {
    name: "editor.command",
    about: "The command that opens a file in your editor",
    kind: Kind::Text,
};
pub const AGENT_PROVIDER: Key = Key {
    name: "agent.provider",
    about: "The kind of API that the built-in agent speaks",
    kind: Kind::Choice(belay_protocol::builtin::Provider::SETTING_VALUES),
};
pub const AGENT_BASE_URL: Key = Key {
    name: "agent.base_url",
    about: "Where the built-in agent's model is served, if not by the provider",
    kind: Kind::Url,
};
pub const AGENT_MODEL: Key =
    Key { name: "agent.model", about: "The built-in agent's model", kind: Kind::Text };
pub const BUDGET_TOKENS: Key = Key {
    name: "context.budget_tokens",
    about: "The tokens that Belay may add to one message",
    kind: Kind::Number { default: 8000, least: 200, most: 200_000 },
};
pub const EMBEDDINGS_URL: Key = Key {
    name: "embeddings.url",
    about: "An OpenAI-compatible endpoint that ranks capabilities by meaning",
    kind: Kind::Url,
};
pub const EMBEDDINGS_MODEL: Key =
    Key { name: "embeddings.model", about: "The model to ask for embeddings", kind: Kind::Text };
pub const NOTIFY_NEEDS_YOU: Key = Key {
    name: "notifications.needs_you",
    about: "Whether to notify you when an agent out of sight needs you",
    kind: Kind::Switch { default: true },
};
pub const NOTIFY_FINISHED: Key = Key {
    name: "notifications.finished",
    about: "Whether to notify you when an agent out of sight finishes",
    kind: Kind::Switch { default: true },
};

/// All but the shortcuts.
pub const GENERAL: &[Key] = &[
    THEME,
    SHELL,
    FONT_SIZE,
    SCROLLBACK,
    TERMINAL_FONT,
    SCREEN_READER,
    WINDOW_FONT,
    EDITOR,
    AGENT_PROVIDER,
    AGENT_BASE_URL,
    AGENT_MODEL,
    BUDGET_TOKENS,
    EMBEDDINGS_URL,
    EMBEDDINGS_MODEL,
    NOTIFY_NEEDS_YOU,
    NOTIFY_FINISHED,
    IDLE_MINUTES,
    HISTORY_DAYS,
    HISTORY_MB,
    PROTECTION_MB,
    PROTECTION_FILES,
];

pub fn all() -> impl Iterator<Item = Key> {
    GENERAL.iter().copied().chain(shortcuts::all())
}

pub fn named(name: &str) -> Result<Key> {
    all().find(|key| key.name == name).ok_or_else(|| {
        let names: Vec<_> = GENERAL.iter().map(|key| key.name).collect();
        let hint = format!(
            "The settings are {}, and the shortcuts that `belay config` lists.",
            names.join(", ")
        );
        Error::new(ErrorCode::NotFound, format!("There is no setting called {name:.200}."), hint)
    })
}
