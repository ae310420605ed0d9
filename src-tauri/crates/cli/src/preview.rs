use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use belay_preview::worker::{self, Source};
use belay_protocol::Result;
use belay_protocol::notebooks::NotebookCell;
use belay_protocol::preview::{
    BinaryPreview, LogLevel, LogLine, PatchedFile, PreviewContent, PreviewOptions, TocEntry,
};
use belay_protocol::workbooks::SheetPreview;
use console::{Style, style};
use indicatif::HumanBytes;

use crate::engine::own_program;
use crate::files::open_settled;
use crate::output::{Output, dim, note, safe, safe_lines, table, warn};

pub fn show(out: Output, path: &Path, options: PreviewOptions) -> Result<()> {
    let file = open_settled(path)?;
    let name = path.as_os_str().as_bytes();
    let preview = worker::preview(&own_program()?, name, Source::File(file), &options)?;
    out.show(&preview, || text(&preview.content))?;
    if !out.json {
        preview.problems.iter().for_each(|it| warn(&it.message));
        if preview.truncated {
            let is_page =
                matches!(preview.content, PreviewContent::Markdown(_) | PreviewContent::Html(_));
            let more = if is_page { "" } else { " A higher --limit shows more." };
            note(format_args!("This is the start of the file.{more}"));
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
        PreviewContent::Table(it) => grid(&it.preamble, &it.header, &it.rows),
        PreviewContent::Workbook(book) => {
            book.sheets.iter().map(sheet).collect::<Vec<_>>().join("\n")
        }
        PreviewContent::Notebook(book) => {
            book.cells.iter().zip(1..).map(cell).collect::<Vec<_>>().join("\n")
        }
        PreviewContent::Document(document) => lines(&document.text.replace('\x0c', "\n")),
        PreviewContent::Page(page) => text(&PreviewContent::Image(page.image.clone())),
        PreviewContent::Tree(tree) => {
            tree.documents.iter().map(|it| indented(it.0.get())).collect()
        }
        PreviewContent::Log(log) => log.lines.iter().map(log_line).collect(),
        PreviewContent::Patch(patch) => table(patch.files.iter().map(patched_file)),
        PreviewContent::Text(preview) => lines(&preview.text),
        PreviewContent::Image(image) => format!(
            "An image of {} × {} pixels: {}, {}.\n",
            image.width,
            image.height,
            image.media_type,
            HumanBytes(image.size)
        ),
        PreviewContent::Html(_) => "A web page. --json gives it without its scripts.\n".into(),
        PreviewContent::Binary(binary) => hex_head(binary),
    }
}

fn hex_head(binary: &BinaryPreview) -> String {
    let kind = binary.media_type.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
    let pairs = binary.head.as_bytes().chunks(2);
    let bytes: Vec<u8> =
        pairs.filter_map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect();
    let rows = bytes.chunks(16).zip((0..).step_by(16)).map(|(row, offset)| {
        let hex: String = row.iter().map(|byte| format!("{byte:02x} ")).collect();
        let shown = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
        let letters: String = row.iter().map(shown).collect();
        format!("{}  {hex:48} {letters}\n", dim(format_args!("{offset:04x}")))
    });
    format!("A binary file of {}{kind}.\n", HumanBytes(binary.size)) + &rows.collect::<String>()
}

fn heading(entry: &TocEntry) -> String {
    format!("{}{}\n", "  ".repeat(entry.level.saturating_sub(1).into()), safe(&entry.text))
}

fn lines(text: &str) -> String {
    text.lines().map(|it| safe_lines(it) + "\n").collect()
}

fn cell((cell, number): (&NotebookCell, u32)) -> String {
    let outputs = cell.outputs.iter().map(|output| match &output.image {
        Some(image) => text(&PreviewContent::Image(image.clone())),
        None => lines(&output.text),
    });
    let outputs: String = outputs.map(|it| format!("{}\n{it}", dim("Output"))).collect();
    format!(
        "{}\n{}{outputs}",
        style(format!("Cell {number}, {}", safe(&cell.kind))).bold(),
        lines(&cell.source)
    )
}

fn sheet(sheet: &SheetPreview) -> String {
    let about = sheet.schema.iter().chain(&sheet.note).flat_map(|it| it.lines());
    let about: String = about.map(|line| dim(safe(line)) + "\n").collect();
    let formulas = table(sheet.formulas.iter().map(|it| [dim(&it.cell), dim(safe(&it.formula))]));
    let rows = grid(&sheet.preamble, &sheet.header, &sheet.rows);
    format!("{}\n{about}{rows}{formulas}", style(safe(&sheet.name)).bold().underlined())
}

fn grid(titles: &[Vec<String>], header: &Option<Vec<String>>, rows: &[Vec<String>]) -> String {
    let cells = |row: &Vec<String>, look: &Style| -> Vec<String> {
        row.iter().map(|cell| look.apply_to(safe(cell)).to_string()).collect()
    };
    let titles = titles.iter().map(|row| dim(safe(row.join(" ").trim_end())) + "\n");
    let header = header.iter().map(|row| cells(row, &Style::new().bold()));
    let rows = rows.iter().map(|row| cells(row, &Style::new()));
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
