use std::os::unix::ffi::OsStrExt;

use std::path::Path;

use belay_preview::worker::{self, Source};
use belay_protocol::Result;
use belay_protocol::preview::{
    LogLevel, LogLine, PatchedFile, PreviewContent, PreviewOptions, TablePreview, TocEntry,
};
use console::{Style, style};
use indicatif::HumanBytes;

use crate::engine::own_program;
use crate::files::open;
use crate::output::{Output, dim, note, safe, safe_lines, table};

pub fn show(out: Output, path: &Path, options: PreviewOptions) -> Result<()> {
    let file = open(path)?;
    let name = path.as_os_str().as_bytes();
    let preview = worker::preview(&own_program()?, name, Source::File(file), &options)?;
    out.show(&preview, || text(&preview.content))?;
    if !out.json {
        preview.problems.iter().for_each(|it| note(format_args!("warning: {}", safe(&it.message))));
        if preview.truncated {
            note("This is the start of the file. A higher --limit shows more.");
        }
    }
    Ok(())
}

fn text(content: &PreviewContent) -> String {
    match content {
        PreviewContent::Markdown(markdown) if markdown.toc.is_empty() => {
            "Markdown with no headings. --json gives it as HTML.\n".into()
        }
        PreviewContent::Markdown(markdown) => markdown.toc.iter().map(heading).collect(),
        PreviewContent::Table(preview) => grid(preview),
        PreviewContent::Tree(tree) => {
            tree.documents.iter().map(|it| indented(it.0.get())).collect()
        }
        PreviewContent::Log(log) => log.lines.iter().map(log_line).collect(),
        PreviewContent::Patch(patch) => table(patch.files.iter().map(patched_file)),
        PreviewContent::Text(preview) => {
            preview.text.lines().map(|it| safe_lines(it) + "\n").collect()
        }
        PreviewContent::Binary(binary) => {
            format!("A binary file of {}.\n", HumanBytes(binary.size))
        }
    }
}

fn heading(entry: &TocEntry) -> String {
    format!("{}{}\n", "  ".repeat(entry.level.saturating_sub(1).into()), safe(&entry.text))
}

fn grid(preview: &TablePreview) -> String {
    let cells = |row: &Vec<String>, look: &Style| -> Vec<String> {
        row.iter().map(|cell| look.apply_to(safe(cell)).to_string()).collect()
    };
    let titles = preview.preamble.iter().map(|row| dim(safe(row.join(" ").trim_end())) + "\n");
    let header = preview.header.iter().map(|row| cells(row, &Style::new().bold()));
    let rows = preview.rows.iter().map(|row| cells(row, &Style::new()));
    titles.collect::<String>() + &table(header.chain(rows))
}

/// Lays out compact JSON as text, because parsing it would round numbers and sort keys.
fn indented(json: &str) -> String {
    const DEEPEST: usize = 40;
    let (mut text, mut depth) = (String::new(), 0_usize);
    let (mut in_string, mut escaped, mut previous) = (false, false, ' ');
    for character in json.chars() {
        if !in_string {
            let (opened, closes) = (matches!(previous, '[' | '{'), matches!(character, ']' | '}'));
            depth = (depth + usize::from(opened)).saturating_sub(closes.into());
            if opened != closes || previous == ',' {
                text += &format!("\n{}", "  ".repeat(depth.min(DEEPEST)));
            } else if previous == ':' {
                text.push(' ');
            }
        }
        text.push(character);
        in_string ^= character == '"' && !escaped;
        (escaped, previous) = (character == '\\' && !escaped, character);
    }
    safe_lines(&text) + "\n"
}

fn log_line(line: &LogLine) -> String {
    let look = match line.level {
        Some(LogLevel::Error) => Style::new().red(),
        Some(LogLevel::Warn) => Style::new().yellow(),
        Some(LogLevel::Debug | LogLevel::Trace) => Style::new().dim(),
        Some(LogLevel::Info) | None => Style::new(),
    };
    format!("{}\n", look.apply_to(safe_lines(&line.text)))
}

fn patched_file(file: &PatchedFile) -> [String; 4] {
    [
        safe(&file.path),
        style(format!("+{}", file.added)).green().to_string(),
        style(format!("-{}", file.removed)).red().to_string(),
        safe(&file.notes.join(", ")),
    ]
}
