//! Reads `.belay.toml`, and writes its check.

use std::fs::{self, Permissions};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use belay_protocol::projects::ProjectCommands;
use belay_protocol::words::line_at;
use belay_review::RelPath;
use toml_edit::{Document, DocumentMut, Item, TableLike, Value};

const SIZE_LIMIT: u64 = 64 << 10;

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub commands: ProjectCommands,
    pub copy: Vec<String>,
}

type Mistake = (Option<Range<usize>>, String);

/// The error is a sentence that names the file.
pub fn read(file: &Path) -> Result<Settings, String> {
    text_of(file).and_then(|text| parse(&text)).map_err(|what| format!("{}{what}.", file.display()))
}

/// Keeps all else in the file, comments too. Gives its commands before and after, or an error as [`read`] does.
pub fn write_check(
    file: &Path,
    command: &str,
    after_turn: bool,
) -> Result<[ProjectCommands; 2], String> {
    let write = || {
        let text = text_of(file)?;
        let before = parse(&text)?.commands;
        let mut document: DocumentMut = text.parse().map_err(|error| format!(": {error}"))?;
        set(&mut document, "check", command.into());
        if after_turn != before.check_after_turn {
            set(&mut document, "check_after_turn", after_turn.into());
        }
        let mut edited = document.to_string();
        if text.contains("\r\n") {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let after = parse(&edited)?.commands;
        replace(file, &edited).map_err(|cause| format!(" cannot be written: {cause}"))?;
        Ok([before, after])
    };
    write().map_err(|what: String| format!("{}{what}.", file.display()))
}

fn set(document: &mut DocumentMut, key: &str, mut value: Value) {
    if let Some(old) = document.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    document[key] = value.into();
}

fn replace(file: &Path, text: &str) -> io::Result<()> {
    let found = file.symlink_metadata().ok();
    if found.as_ref().is_some_and(fs::Metadata::is_symlink) {
        return Err(io::Error::other("it is a link"));
    }
    let folder = file.parent().unwrap_or(file);
    // Snapshots pass over a file of this name.
    let mut draft =
        tempfile::Builder::new().prefix(".belay-").suffix(".tmp").tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    let old = found.as_ref().filter(|it| it.is_file()).map(fs::Metadata::permissions);
    draft.as_file().set_permissions(old.unwrap_or(Permissions::from_mode(0o644)))?;
    draft.as_file().sync_all()?;
    if found.is_some_and(|it| it.is_dir()) {
        // The sandbox's placeholder, which is empty.
        fs::remove_dir(file)?;
    }
    draft.persist(file).map(drop).map_err(|failure| failure.error)
}

/// Empty if there is no file.
fn text_of(file: &Path) -> Result<String, String> {
    let mut text = String::new();
    let size = file.metadata().and_then(|found| match found.is_file() {
        true => fs::File::open(file)?.take(SIZE_LIMIT + 1).read_to_string(&mut text),
        false if belay_guard::sandbox::is_placeholder(file, &found) => Ok(0),
        // Opening a pipe would wait for ever.
        false => Err(io::Error::other("it is not a file")),
    });
    match size {
        Ok(size) if size as u64 > SIZE_LIMIT => Err(" is over 64 KiB".into()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(format!(" cannot be read: {cause}"))
        }
        _ => Ok(text),
    }
}

fn parse(text: &str) -> Result<Settings, String> {
    let mut settings = Settings::default();
    Document::parse(text)
        .map_err(|error| (error.span(), error.message().into()))
        .and_then(|document| settings.take(document.as_table(), None))
        .map_err(|(span, what)| {
            let line = line_at(text, span.map_or(0, |span| span.start));
            format!(", line {line}: {what}")
        })?;
    Ok(settings)
}

impl Settings {
    fn take(&mut self, table: &dyn TableLike, section: Option<&str>) -> Result<(), Mistake> {
        for (key, item) in table.iter() {
            let span = || table.key(key).and_then(|key| key.span());
            let name = section.map_or(key.into(), |section| format!("{section}.{key}"));
            let must_be = |kind: &str| (span(), format!("{name} must be {kind}"));
            let command = || {
                let line = item.as_str().filter(|line| !line.contains('\0')).map(str::trim);
                let line = line.ok_or_else(|| must_be("a command in quotes"))?;
                Ok((!line.is_empty()).then(|| line.to_owned()))
            };
            match (section, key) {
                (None, "check") => self.commands.check = command()?,
                (None, "check_after_turn") => {
                    self.commands.check_after_turn =
                        item.as_bool().ok_or_else(|| must_be("true or false"))?;
                }
                (None, "worktree") => {
                    self.take(item.as_table_like().ok_or_else(|| must_be("a table"))?, Some(key))?;
                }
                (Some(_), "setup") => self.commands.setup = command()?,
                (Some(_), "copy") => {
                    self.copy = paths(item).ok_or_else(|| {
                        must_be("a list of paths inside the project, such as [\".env\"]")
                    })?;
                }
                _ => {
                    let known = "check, check_after_turn, worktree.setup and worktree.copy";
                    return Err((
                        span(),
                        format!("there is no setting called {name:.200}, only {known}"),
                    ));
                }
            }
        }
        Ok(())
    }
}

fn paths(item: &Item) -> Option<Vec<String>> {
    let inside = |value: &Value| {
        let path = RelPath::new(value.as_str()?.as_bytes())?;
        let is_git = path.parts().any(|part| part.eq_ignore_ascii_case(b".git"));
        (!path.is_root() && !is_git).then(|| path.to_string())
    };
    item.as_array()?.iter().map(inside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_is_read() {
        let text = "\u{feff}check = 'make test'\r\ncheck_after_turn = true\n\
            [worktree]\nsetup = ' npm ci '\ncopy = ['.env', './certs/']";
        let commands = ProjectCommands {
            check: Some("make test".into()),
            check_after_turn: true,
            setup: Some("npm ci".into()),
        };
        assert_eq!(
            parse(text),
            Ok(Settings { commands, copy: vec![".env".into(), "certs".into()] })
        );
    }

    #[test]
    fn a_mistake_is_named_by_its_line() {
        for (text, start) in [
            ("\ncheck = 1", ", line 2: check must be a command"),
            ("check = 'a'\ncheck = 'b'", ", line 2: "),
            ("[worktree]\n\ncheck = 'a'", ", line 3: there is no setting called worktree.check"),
            (
                "worktree.copy = ['../key']",
                ", line 1: worktree.copy must be a list of paths inside",
            ),
            ("worktree.copy = ['/etc/hosts']", ", line 1: worktree.copy must be"),
            ("worktree.copy = ['.git/config']", ", line 1: worktree.copy must be"),
            ("# Yes\ncheck_after_turn = 'yes'", ", line 2: check_after_turn must be true or false"),
        ] {
            let mistake = parse(text).unwrap_err();
            assert!(mistake.starts_with(start), "{text}: {mistake}");
        }
    }
}
