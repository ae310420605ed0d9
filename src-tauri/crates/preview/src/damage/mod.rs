//! What an agent broke without meaning to, and the repair of what is mechanical.

mod elided;
mod encoding;
mod endings;
mod inspector;
mod invalid;

use belay_protocol::Result;
use belay_protocol::review::{Warning, WarningCode};
pub(crate) use belay_protocol::words::counted;
use serde::{Deserialize, Serialize};

use self::encoding::Version;
pub use self::inspector::Inspector;
pub(crate) use self::inspector::serve;
use crate::compare::{self, Compared, Inputs};
use crate::formats::{Format, MIB, Spec};

/// Larger files are inspected only if their format can be compared.
const MAX_PLAIN_BYTES: u64 = 8 * MIB;
/// A running server rewrites its database all the time, and a workbook of this size has a million rows.
pub(crate) const MAX_CONTAINER_BYTES: u64 = 32 * MIB;
/// Not counting white space. A file this small halves in any ordinary edit.
const SMALL_BYTES: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub warnings: Vec<Warning>,
    /// The change in its format's own terms, such as "3 rows".
    pub summary: Option<String>,
}

/// Whether two versions, the larger of this size, are worth handing to [`inspect_in_process`].
pub fn is_inspected(name: &[u8], size: u64) -> bool {
    match Format::of(name).spec() {
        Spec { is_binary: true, comparison: Some(it), .. } => {
            it.finds_damage && size <= MAX_CONTAINER_BYTES
        }
        spec if spec.comparison.is_some() => size <= compare::MAX_BYTES,
        spec => !spec.is_binary && size <= MAX_PLAIN_BYTES,
    }
}

/// Inspects a change in this process, with no limit on memory or time.
pub fn inspect_in_process(name: &[u8], bytes: [&[u8]; 2]) -> Findings {
    let mut warnings = Vec::new();
    if !Format::of(name).spec().is_binary {
        let Some(found) = text_warnings(name, bytes) else { return Findings::default() };
        warnings = found;
    }
    let summary = by_values(name, bytes, |compared| {
        warnings.extend(compared.comparison.warnings());
        compared.comparison.summary()
    });
    Findings { warnings, summary: summary.flatten() }
}

/// `None` if the old version was not text.
fn text_warnings(name: &[u8], bytes: [&[u8]; 2]) -> Option<Vec<Warning>> {
    let [old, new] = bytes.map(Version::new);
    if old.is_binary() {
        return None;
    }
    let mut found = vec![(WarningCode::Encoding, encoding::damage(&old, &new))];
    if !new.is_binary() {
        found.extend([
            (WarningCode::LineEndings, endings::damage(name, &old.body, &new.body)),
            (WarningCode::Bom, encoding::mark_damage(&old, &new)),
            (WarningCode::FinalNewline, endings::final_damage(&old.body, &new.body)),
            (WarningCode::Invalid, invalid::damage(name, [&old.read.text, &new.read.text])),
            (WarningCode::Elided, elided::damage(&old.read.text, &new.read.text)),
            // Most of a notebook is its outputs, which have a warning of their own.
            (
                WarningCode::Shrunk,
                shrunk(&old.body, &new.body).filter(|_| !is_notebook(name, &new)),
            ),
        ]);
    }
    Some(warnings(found))
}

fn is_notebook(name: &[u8], version: &Version) -> bool {
    Format::of(name) == Format::Notebook && version.read.text.contains("\"cell_type\"")
}

/// One for each code that has a message.
pub(crate) fn warnings(
    found: impl IntoIterator<Item = (WarningCode, Option<String>)>,
) -> Vec<Warning> {
    found
        .into_iter()
        .filter_map(|(code, message)| Some(Warning { code, message: message? }))
        .collect()
}

/// The new version with the old one's encoding, byte order mark, line endings, final newline, leading zeros and long
/// ids. `named` is the encoding of whichever version is not UTF-8 and has no mark.
pub fn repair_in_process(name: &[u8], bytes: [&[u8]; 2], named: Option<&str>) -> Result<Vec<u8>> {
    let [old, new] = bytes.map(Version::new);
    if old.is_binary() || old.body.is_empty() || new.body.is_empty() {
        return Ok(bytes[1].into());
    }
    let decoded = encoding::restored(&old, &new, named)?;
    let ended = endings::restored(name, &old.body, &decoded);
    let was_converted = ended != decoded;
    let text = old.written_alike(endings::with_final(&old.body, ended))?;
    by_values(name, [bytes[0], &text], |compared| compared.comparison.repaired(was_converted))
        .flatten()
        .unwrap_or(Ok(text))
}

/// Nothing for a file that has no cells or values, or that does not parse.
fn by_values<T>(name: &[u8], bytes: [&[u8]; 2], read: impl FnOnce(&Compared) -> T) -> Option<T> {
    let has_values = Format::of(name).spec().comparison?.finds_damage;
    has_values.then(|| Inputs::of(name).compare_in_process(bytes, read).ok())?
}

fn shrunk(old: &[u8], new: &[u8]) -> Option<String> {
    // Minifying or unindenting loses nothing.
    let weight = |bytes: &[u8]| bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
    let (was, is) = (weight(old), weight(new));
    let is_cut_mid_line = old.strip_prefix(new).is_some_and(|lost| {
        !new.ends_with(b"\n")
            && !lost.starts_with(b"\r")
            && !lost.starts_with(b"\n")
            && was - is >= SMALL_BYTES
    });
    let share = (was.saturating_sub(is) * 100).checked_div(was)?;
    if is == 0 {
        Some("The file is now empty.".into())
    } else if is_cut_mid_line {
        Some("The file now stops in the middle of a line, as if it was cut off.".into())
    } else {
        (was >= SMALL_BYTES && share > 50)
            .then(|| format!("The file has lost {share}% of its text."))
    }
}
