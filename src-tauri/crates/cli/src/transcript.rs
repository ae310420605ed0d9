//! `search` and `export`.

use std::io::{self, IsTerminal};

use belay_protocol::Result;
use belay_protocol::transcript::{self, ExportFormat, SearchHit, SearchLocation};
use clap::{Args, ValueEnum};
use console::style;
use serde_json::{Value, json};

use crate::engine::connect;
use crate::output::{Output, dim, note, print, safe, safe_lines, table, word};
use crate::selection::Selected;

#[derive(Args)]
pub struct Search {
    /// The text to find; case is ignored
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The most matches to list
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

#[derive(Args)]
pub struct Export {
    /// The format [default: markdown, or a list of the jsonl records with --json]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Jsonl,
    Markdown,
}

pub fn search(out: Output, Search { text, limit }: Search) -> Result<()> {
    let matches = connect()?.call(&transcript::Search { text, limit })?;
    let value = |it: &SearchHit| {
        let text = format!("{}{}{}", it.before, it.matched, it.after);
        json!({ "session": it.session, "turn": it.turn, "kind": kind(it), "text": text })
    };
    out.show(&matches.found.iter().map(value).collect::<Vec<_>>(), || listing(&matches.found))?;
    if matches.more {
        note(format_args!("There are more matches than these {limit}. --limit N lists more."));
    }
    Ok(())
}

/// Groups the matches by session, best first.
fn listing(found: &[SearchHit]) -> String {
    let mut sessions: Vec<(&SearchHit, Vec<[String; 3]>)> = Vec::new();
    for it in found {
        let row = [
            dim(it.turn.map_or("  ".into(), |turn| format!("  turn {turn}"))),
            dim(kind(it)),
            format!(
                "{}{}{}",
                safe(&it.before),
                style(safe(&it.matched)).yellow().bold(),
                safe(&it.after)
            ),
        ];
        match sessions.iter_mut().find(|(first, _)| first.session == it.session) {
            Some((_, rows)) => rows.push(row),
            None => sessions.push((it, vec![row])),
        }
    }
    if sessions.is_empty() {
        return "No title, message or changed path holds that.\n".into();
    }
    let section = |(first, rows): (&SearchHit, Vec<_>)| {
        let title = style(safe(&first.title)).bold();
        format!("{title} {}\n{}", dim(format_args!("(session {})", first.session)), table(rows))
    };
    sessions.into_iter().map(section).collect::<Vec<_>>().join("\n")
}

fn kind(found: &SearchHit) -> String {
    match &found.place {
        SearchLocation::Title => "title".into(),
        SearchLocation::Description => "description".into(),
        SearchLocation::Path { .. } => "path".into(),
        SearchLocation::Message { kind, .. } => word(kind),
    }
}

pub fn export(out: Output, mut selected: Selected, Export { format }: Export) -> Result<()> {
    let format = match (format, out.json) {
        (Some(Format::Jsonl), _) | (None, true) => ExportFormat::Jsonl,
        (Some(Format::Markdown), _) | (None, false) => ExportFormat::Markdown,
    };
    let text = selected.client.call(&transcript::Export { session: selected.id(), format })?;
    match format {
        ExportFormat::Jsonl if out.json => {
            let records = text.lines().flat_map(serde_json::from_str::<Value>);
            out.show(&records.collect::<Vec<_>>(), String::new)
        }
        ExportFormat::Markdown if out.json => out.show(&text, String::new),
        _ if io::stdout().is_terminal() => print(safe_lines(&text)),
        _ => print(text),
    }
}
