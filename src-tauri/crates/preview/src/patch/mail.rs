//! The headers of a patch that comes in a mail.

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::Encoding;

/// Git writes a subject that is not ASCII in words such as `=?UTF-8?q?Caf=C3=A9?=`.
pub fn decode_header(header: &str) -> String {
    let (mut text, mut was_encoded) = (String::new(), false);
    for (index, word) in header.split(' ').enumerate() {
        let decoded = decode_word(word);
        if index > 0 && !(was_encoded && decoded.is_some()) {
            text.push(' ');
        }
        was_encoded = decoded.is_some();
        text += decoded.as_deref().unwrap_or(word);
    }
    text
}

fn decode_word(word: &str) -> Option<String> {
    let mut parts = word.strip_prefix("=?")?.strip_suffix("?=")?.splitn(3, '?');
    let encoding = Encoding::for_label(parts.next()?.as_bytes())?;
    let bytes = match (parts.next()?, parts.next()?) {
        ("b" | "B", digits) => BASE64_STANDARD.decode(digits).ok()?,
        ("q" | "Q", text) => {
            let text = text.replace('_', " ");
            let mut pieces = text.split('=');
            let mut bytes = Vec::from(pieces.next()?);
            for piece in pieces {
                let (digits, rest) = piece.split_at_checked(2)?;
                bytes.push(u8::from_str_radix(digits, 16).ok()?);
                bytes.extend(rest.bytes());
            }
            bytes
        }
        _ => return None,
    };
    Some(encoding.decode(&bytes).0.into())
}

/// The encoding that this line names, if it leaves the body's lines other than they were written.
pub fn body_encoding(line: &str) -> Option<&'static str> {
    let named = line.strip_prefix("Content-Transfer-Encoding:")?.trim();
    ["quoted-printable", "base64"].into_iter().find(|known| known.eq_ignore_ascii_case(named))
}
