//! What a YAML scalar means, by the core schema.

use crate::tree::Kind;

/// The kind and JSON of a scalar without quotes. Nothing for a string.
pub fn resolve(text: &str) -> Option<(Kind, String)> {
    let literal = match text {
        "" | "~" | "null" | "Null" | "NULL" => "null",
        "true" | "True" | "TRUE" => "true",
        "false" | "False" | "FALSE" => "false",
        _ => return Some((Kind::Number, number(text)?)),
    };
    Some((Kind::Literal, literal.into()))
}

/// A number whose digits JSON cannot carry, such as `0644` or `.inf`, is spelled as a string.
fn number(text: &str) -> Option<String> {
    let quoted = || format!("\"{text}\"");
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            let is_number = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
            let value = u128::from_str_radix(digits, radix);
            return is_number.then(|| value.map_or_else(|_| quoted(), |value| value.to_string()));
        }
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Some(quoted());
    }
    let is_numeric = unsigned.starts_with(|first: char| first == '.' || first.is_ascii_digit());
    unsigned.parse::<f64>().ok().filter(|_| is_numeric)?;

    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    if matches!(mantissa.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return Some(quoted());
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let before = if mantissa.starts_with('.') { "0" } else { "" };
    let after = if mantissa.ends_with('.') { "0" } else { "" };
    Some(format!("{sign}{before}{mantissa}{after}{exponent}"))
}
