//! Where a name is defined and used in one file.

use belay_protocol::OsText;
use belay_protocol::overview::{Occurrence, PlaceSide};
use tree_sitter::Node;

use super::Outline;
use crate::file::Version;
use crate::syntax::node_at;
use crate::words::find_word;

/// Enough of a line to recognise it in a list.
const MAX_TEXT_BYTES: usize = 240;

/// One for each line that has the name as code, and not in a comment or a string. In a file of no known language,
/// or past the limits, every whole word counts as a use.
pub fn occurrences(name: &str, path: &OsText, bytes: &[u8]) -> Vec<Occurrence> {
    if find_word(bytes, name).next().is_none() {
        return Vec::new();
    }
    let version = Version::new(path, PlaceSide::New, bytes);
    let outline = Outline::new(&version, false);
    let starts: Vec<usize> = match version.tree() {
        Some(_) => identifiers(&version, name).map(|node| node.start_byte()).collect(),
        None => find_word(bytes, name).collect(),
    };
    let mut lines: Vec<u32> = starts.into_iter().map(|at| version.line_at(at)).collect();
    lines.dedup();
    let definitions: Vec<_> =
        outline.definitions.iter().filter(|it| it.name == name && it.kind != "impl").collect();
    let occurrence = |line: u32| {
        let text = version.line(line).trim_ascii();
        let defined = definitions.binary_search_by_key(&line, |it| it.line).ok();
        Occurrence {
            path: path.clone(),
            line: line + 1,
            text: String::from_utf8_lossy(&text[..text.len().min(MAX_TEXT_BYTES)]).into_owned(),
            defines: defined.map(|index| definitions[index].kind.into()),
        }
    };
    lines.into_iter().map(occurrence).collect()
}

/// The nodes that are this name.
pub(super) fn identifiers<'a>(
    version: &'a Version,
    name: &'a str,
) -> impl Iterator<Item = Node<'a>> {
    find_word(version.bytes, name).filter_map(move |at| {
        let node = node_at(version, at)?;
        let kind = node.kind();
        let is_name = kind.ends_with("identifier")
            || kind.ends_with("identifier_pattern")
            || matches!(kind, "constant" | "word" | "variable_name" | "simple_symbol");
        // The body of a C macro is not parsed.
        (is_name && node.end_byte() == at + name.len() || kind == "preproc_arg").then_some(node)
    })
}
