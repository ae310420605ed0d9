//! Puts text into a Markdown document so that it cannot pass for the document's own structure.

/// Text on one line, which stays text.
pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        if "\\`*_[]<>&#~|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", one_line(text))
}

pub fn fenced(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text).max(2) + 1);
    format!("{ticks}text\n{}\n{ticks}", text.trim_end())
}

/// Keeps its Markdown. A fence that it leaves open ends with the quote.
pub fn quoted(text: &str) -> String {
    let text = text.trim_end().replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']);
    let quote = |line: &str| if line.is_empty() { ">".into() } else { format!("> {line}") };
    lines.map(quote).collect::<Vec<_>>().join("\n")
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
