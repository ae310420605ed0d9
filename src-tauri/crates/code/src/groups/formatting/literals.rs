//! The content of a string or number, apart from how it is spelled.

use std::borrow::Cow;

use tree_sitter::Node;

use super::optional::{Branch, Syntax};
use crate::groups::text::is_word_byte;

/// What sort of token it is, and for Python the letters before the quote, as bits.
pub(super) type Tag = (&'static str, u32);

/// Whether all of such a node is content, space and interpolations too.
pub(super) fn is_literal(kind: &str) -> bool {
    let parts = ["string", "heredoc_body", "regex", "char", "template_literal", "subshell_literal"];
    let is_list = matches!(kind, "concatenated_string" | "chained_string");
    (!is_list && parts.iter().any(|part| kind.contains(part)))
        || matches!(kind, "expansion" | "delimited_symbol" | "symbol_array" | "rune_literal")
}

/// It has as many line feeds as `text`.
pub(super) fn content<'a>(
    branch: &Branch,
    node: Node,
    kind: &str,
    text: &'a [u8],
) -> (Tag, Cow<'a, [u8]>) {
    let plain = |name, content| ((name, 0), Cow::Borrowed(content));
    let respelled = match (branch.syntax, kind) {
        _ if !node.is_named() => None,
        (Syntax::Python, "string") => python_string(text),
        (Syntax::Script, "string") => unquoted(text, 1).map(|inner| {
            let is_key = branch.children.first() == Some(&node)
                && matches!(branch.kind, "pair" | "pair_pattern" | "property_signature");
            if is_key && is_name(inner) {
                plain("", inner)
            } else if branch.kind == "jsx_attribute" {
                plain("string", inner)
            } else {
                (("string", 0), unescape_quotes(inner))
            }
        }),
        // Here the kind of quote decides whether escapes and interpolations work.
        (Syntax::Ruby | Syntax::Shell, "string" | "raw_string") => unquoted(text, 1)
            .filter(|inner| !inner.iter().any(|byte| b"\\$`#!'\"".contains(byte)))
            .map(|inner| plain("string", inner)),
        (Syntax::Python | Syntax::Script, "integer" | "float" | "number") => {
            Some((("", 0), text.to_ascii_lowercase().into()))
        }
        _ => None,
    };
    respelled.unwrap_or(plain("", text))
}

fn python_string(text: &[u8]) -> Option<(Tag, Cow<'_, [u8]>)> {
    let (prefix, quoted) =
        text.split_at(text.iter().take_while(|it| it.is_ascii_alphabetic()).count());
    let bit = |letter: u8| 1 << (letter.to_ascii_lowercase() - b'a');
    let letters: u32 = prefix.iter().fold(0, |bits, &letter| bits | bit(letter)) & !bit(b'u');
    let inner = unquoted(quoted, 3).or_else(|| unquoted(quoted, 1))?;
    let content = if letters & bit(b'r') == 0 { unescape_quotes(inner) } else { inner.into() };
    Some((("string", letters), content))
}

fn unquoted(text: &[u8], quotes: usize) -> Option<&[u8]> {
    [b"'''", b"\"\"\""]
        .iter()
        .find_map(|all| text.strip_prefix(&all[..quotes])?.strip_suffix(&all[..quotes]))
}

fn unescape_quotes(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let mut content = Vec::with_capacity(text.len());
    let mut is_escaped = false;
    for &byte in text {
        if is_escaped && matches!(byte, b'\'' | b'"') {
            content.pop();
        }
        content.push(byte);
        is_escaped = byte == b'\\' && !is_escaped;
    }
    content.into()
}

fn is_name(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.iter().all(|&byte| byte.is_ascii() && (is_word_byte(byte) || byte == b'$'))
}
