//! Reading, checking and writing the file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use belay_protocol::words::line_at;
use belay_protocol::{Error, ErrorCode, Result};
use toml_edit::{Document, DocumentMut, TableLike};

use super::{shortcuts, table};

const SIZE_LIMIT: u64 = 1 << 20;
const HEADER: &str = "# Belay's settings. Edit them here, or with `belay config KEY VALUE`.\n\n";

fn template() -> String {
    let mut document = DocumentMut::new();
    for key in table::GENERAL {
        key.put(&mut document, key.kind.default());
    }
    format!("{HEADER}{document}")
}

/// The file, checked; or the template, if there is no file yet.
pub fn read(file: &Path) -> Result<DocumentMut> {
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
        let line = line_at(&text, span.map_or(0, |span| span.start));
        mistake(format!(", line {line}: {what}"))
    };
    let document = Document::parse(text.as_str())
        .map_err(|error| mistake_at((error.span(), error.message().into())))?;
    // Only the first knows where each key is.
    let values = document.clone().into_mut();
    check(document.as_table(), "", &values).map_err(mistake_at)?;
    Ok(values)
}

type Mistake = (Option<Range<usize>>, String);

fn check(section: &dyn TableLike, prefix: &str, values: &DocumentMut) -> Result<(), Mistake> {
    for (part, item) in section.iter() {
        let name = format!("{prefix}{part}");
        let span = section.key(part).and_then(|key| key.span());
        let inner = format!("{name}.");
        let is_section = table::all().any(|key| key.name.starts_with(&inner));
        // In TOML, "a.b" in quotes is one key, not b inside a.
        let key = table::all().find(|key| key.name == name && !part.contains('.'));
        match (key, item.as_table_like()) {
            (Some(key), _) => {
                let value = item.as_value().ok_or_else(|| key.kind.describe());
                let wanted = value.and_then(|value| key.kind.accept(value)).err();
                if let Some(wanted) = wanted.or_else(|| shortcuts::clash(key, values)) {
                    return Err((span, format!("{name} must be {wanted}")));
                }
            }
            (None, Some(section)) if is_section => check(section, &inner, values)?,
            (None, _) => return Err((span, format!("there is no setting called {name:.200}"))),
        }
    }
    Ok(())
}

pub fn write(file: &Path, text: &str) -> io::Result<()> {
    let mut temporary = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(".".as_ref()))?;
    temporary.write_all(text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(file)?;
    Ok(())
}
