mod containers;
mod corpus;
mod damage;
mod files;
mod fuzzed;
mod json;
mod log;
mod markdown;
mod markdown_changes;
mod media;
mod paged;
mod patch;
mod records;
mod table;
mod table_changes;
mod tree_changes;
mod workbooks;
mod yaml;

use belay_preview::{Source, preview_in_process};
use belay_protocol::preview::{Preview, PreviewOptions};
use serde_json::Value;

fn preview_with(name: &str, bytes: impl AsRef<[u8]>, options: &PreviewOptions) -> Preview {
    preview_in_process(name.as_bytes(), Source::Bytes(bytes.as_ref().into()), options).unwrap()
}

fn printed_with(name: &str, bytes: impl AsRef<[u8]>, options: &PreviewOptions) -> Value {
    serde_json::to_value(preview_with(name, bytes, options)).unwrap()
}

/// What the command line prints.
fn printed(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    printed_with(name, bytes, &PreviewOptions::default())
}

fn limit(limit: u32) -> PreviewOptions {
    PreviewOptions { limit: Some(limit), ..Default::default() }
}

fn problems(printed: &Value) -> Vec<&str> {
    let problems = printed["problems"].as_array().unwrap();
    problems.iter().map(|problem| problem["message"].as_str().unwrap()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
