//! Scalars without quotes as YAML 1.1 reads them, which PyYAML, Ansible and Kubernetes still do.

use std::sync::LazyLock;

use regex::Regex;

static FIGURES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x-u) ^(?:
            [-+]? (?: 0b[01_]+ | 0[0-7_]+ | 0x[0-9a-fA-F_]+ | [1-9][0-9_]* (?: :[0-5]?[0-9] )* )
          | [-+]? [0-9][0-9_]* (?: :[0-5]?[0-9] )+ \.[0-9_]*
          | (?: [-+]? [0-9][0-9_]* \. | \.[0-9] ) [0-9_]* (?: [eE][-+][0-9]+ )?
          | [0-9]{4}-[0-9]{2}-[0-9]{2}
          | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2} (?: [Tt] | [\ \t]+ ) [0-9]{1,2}:[0-9]{2}:[0-9]{2} (?: \.[0-9]* )?
            (?: [\ \t]* (?: Z | [-+][0-9]{1,2} (?: :[0-9]{2} )? ) )?
        )$",
    )
    .expect("the pattern is valid")
});

/// Whether it is a boolean, a number, a date or a merge key to those readers.
pub fn is_typed(text: &str) -> bool {
    let may_be_figures =
        text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first));
    boolean(text).is_some()
        || matches!(text, "<<" | "=")
        || may_be_figures && FIGURES.is_match(text)
}

/// As JSON, if it is a boolean or a number to them.
pub fn reading(text: &str) -> Option<String> {
    if let Some(boolean) = boolean(text) {
        return Some(boolean.to_string());
    }
    let figures = is_typed(text).then(|| text.trim_start_matches(['-', '+']).replace('_', ""))?;
    let sign = if text.starts_with('-') { "-" } else { "" };
    let radixes = [("0b", 2), ("0x", 16), ("0", 8)];
    let whole = radixes.into_iter().find_map(|(prefix, radix)| {
        u128::from_str_radix(figures.strip_prefix(prefix)?, radix).ok()
    });
    if let Some(whole) = whole.or_else(|| figures.parse().ok()) {
        return Some(format!("{sign}{whole}"));
    }
    let sum = figures
        .split(':')
        .try_fold(0.0, |sum: f64, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    sum.is_finite().then(|| format!("{sign}{sum}"))
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}
