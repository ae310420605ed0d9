//! A file that parsed before, and no longer does.

use belay_protocol::preview::{PreviewOptions, ProblemCode};
use serde::de::IgnoredAny;

use super::MAX_PLAIN_BYTES;
use crate::{Format, Source, preview_in_process};

/// Their readers allow comments and trailing commas.
const LENIENT_JSON: &[&str] = &["tsconfig", "jsconfig", ".vscode/", "devcontainer", ".eslintrc"];

pub(super) fn damage(name: &[u8], [old, new]: [&str; 2]) -> Option<String> {
    let lower = String::from_utf8_lossy(name).to_ascii_lowercase();
    let newly =
        |fault: &dyn Fn(&str) -> Option<String>| fault(new).filter(|_| fault(old).is_none());
    let by_format = || newly(&|text| format_fault(name, text));
    let fault = if [".json", ".ipynb"].iter().any(|end| lower.ends_with(end))
        && !LENIENT_JSON.iter().any(|part| lower.contains(part))
    {
        by_format().or_else(|| newly(&strict_json_fault))
    } else {
        by_format()
    };
    Some(format!("The file no longer parses. {}", fault?))
}

fn format_fault(name: &[u8], text: &str) -> Option<String> {
    let options = PreviewOptions { limit: Some(u32::MAX), ..Default::default() };
    let bytes = (Format::of(name) != Format::Text && text.len() as u64 <= MAX_PLAIN_BYTES)
        .then(|| text.into())?;
    let preview = preview_in_process(name, Source::Bytes(bytes), &options).ok()?;
    Some(preview.problems.into_iter().find(|problem| problem.code == ProblemCode::Syntax)?.message)
}

/// Belay reads comments and trailing commas, but most programs that read a `.json` file do not.
fn strict_json_fault(text: &str) -> Option<String> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let message = error.to_string();
    let what = message.split(" at line ").next().unwrap_or_default();
    Some(format!("Line {}: {what}, as strict JSON is read.", error.line().max(1)))
}
