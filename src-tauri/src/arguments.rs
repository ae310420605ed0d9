use std::ffi::OsString;

use belay_protocol::OsText;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::State;

pub const USAGE: &str = "Usage: belay-desktop [DIR | --session ID | --demo]";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arguments {
    folder: Option<OsText>,
    session: Option<String>,
    demo: bool,
}

impl Arguments {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Option<Self> {
        match (words.next(), words.next()) {
            (Some(flag), Some(id)) if flag == "--session" && words.next().is_none() => {
                Some(Self { session: Some(id.into_string().ok()?), ..Self::default() })
            }
            (None, _) => Some(Self::default()),
            (Some(flag), None) if flag == "--demo" => Some(Self { demo: true, ..Self::default() }),
            (Some(folder), None) if !folder.as_encoded_bytes().starts_with(b"-") => {
                // A missing folder is passed on, for the engine to explain.
                let folder =
                    std::fs::canonicalize(&folder).or_else(|_| std::path::absolute(&folder));
                Some(Self { folder: Some(folder.ok()?.into()), ..Self::default() })
            }
            _ => None,
        }
    }
}

#[tauri::command]
pub fn take_arguments(arguments: State<'_, Mutex<Arguments>>) -> Arguments {
    std::mem::take(&mut arguments.lock())
}

#[cfg(test)]
mod tests {
    use super::Arguments;

    fn parse(words: &[&str]) -> Option<Arguments> {
        Arguments::parse(words.iter().map(Into::into))
    }

    #[test]
    fn a_folder_is_made_absolute_even_if_it_is_missing() {
        let here = std::env::current_dir().unwrap();
        assert_eq!(parse(&["src/.."]).unwrap().folder, Some(here.clone().into()));
        assert_eq!(parse(&["missing"]).unwrap().folder, Some(here.join("missing").into()));
    }

    #[test]
    fn unknown_flags_and_extra_words_are_refused() {
        assert!(parse(&["--demo"]).unwrap().demo);
        assert_eq!(parse(&["--help"]), None);
        assert_eq!(parse(&["a", "b"]), None);
        assert_eq!(parse(&["--session", "7"]).unwrap().session.unwrap(), "7");
        assert_eq!(parse(&["--session", "7", "a"]), None);
    }
}
