//! Jupyter notebooks of format 4. Nothing in one is run, its outputs included.

mod changes;
mod draw;

use belay_protocol::notebooks::NotebookPreview;
use belay_protocol::preview::{PreviewContent, ProblemCode};

use self::draw::Painter;
use crate::compare::{ComparisonSpec, MAX_BYTES};
use crate::formats::{Format, Read, Spec, TEXT};
use crate::reading::{Input, Report, Unreadable};
use crate::tree::{FaultKind, Kind, Syntax, Value, Version};

pub(crate) const SPEC: Spec = Spec {
    label: Some("Notebook"),
    extensions: &["ipynb"],
    read: Read::Text(read),
    comparison: Some(ComparisonSpec {
        family: Format::Notebook,
        noun: "a notebook",
        finds_damage: true,
        ignores: "the layout of the JSON",
        whole_file: None,
        compare: changes::compare,
    }),
    max_bytes: MAX_BYTES,
    is_read_whole: true,
    ..TEXT
};

const MAX_CELLS: usize = 50_000;

struct Notebook<'a> {
    json: Version<'a>,
    /// The index of each cell's node.
    cells: Vec<usize>,
}

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let notebook = match input.cut_end {
        true => Err(Unreadable::limit(
            "The notebook is larger than 100 MiB, the most that Belay reads.",
        )),
        false => Notebook::read(input.text),
    };
    let (language, cells) = match notebook {
        Ok(notebook) => {
            report.truncated = notebook.cells.len() > input.limit;
            let painter = Painter::new(input.options.for_window);
            let cells = notebook.cells().take(input.limit).map(|cell| painter.cell(cell));
            (notebook.language(), cells.collect())
        }
        Err(Unreadable { code, why }) => {
            report.problem(code, why);
            Default::default()
        }
    };
    PreviewContent::Notebook(NotebookPreview { language, cells })
}

impl<'a> Notebook<'a> {
    /// An empty file is a notebook with no cells.
    fn read(text: &'a str) -> Result<Self, Unreadable> {
        let json = Version::read(text, Syntax::Json).map_err(|fault| Unreadable {
            code: if fault.kind == FaultKind::TooLarge {
                ProblemCode::Limit
            } else {
                ProblemCode::Syntax
            },
            why: fault.message,
        })?;
        let mut notebook = Self { json, cells: Vec::new() };
        let Some(top) = notebook.top() else { return Ok(notebook) };
        if top.member("worksheets").is_some() {
            let why = "The notebook is of format 3, and Belay reads format 4. Open and save it in Jupyter.";
            return Err(Unreadable::limit(why));
        }
        let is_alone = notebook.json.tree.root().children().nth(1).is_none();
        let list = top.member("cells").filter(|list| list.kind() == Kind::Array && is_alone);
        let list =
            list.ok_or_else(|| Unreadable::new("The file is JSON, but not one list of cells."))?;
        if let Some(odd) = list.children().find(|cell| cell.member("cell_type").is_none()) {
            let line = notebook.json.line(odd.entry());
            return Err(Unreadable::new(format!("Line {line}: a cell has no cell_type.")));
        }
        notebook.cells = list.children().map(|cell| cell.index).collect();
        if notebook.cells.len() > MAX_CELLS {
            return Err(Unreadable::limit("The notebook has more than 50,000 cells."));
        }
        Ok(notebook)
    }

    fn top(&self) -> Option<Value<'_>> {
        self.json.tree.root().children().next()
    }

    fn cell(&self, index: usize) -> Value<'_> {
        self.json.tree.value(self.cells[index])
    }

    fn cells(&self) -> impl Iterator<Item = Value<'_>> {
        (0..self.cells.len()).map(|index| self.cell(index))
    }

    fn language(&self) -> String {
        let named = |part, key| self.top()?.member("metadata")?.member(part)?.member(key);
        let name = named("language_info", "name").or_else(|| named("kernelspec", "language"));
        name.map_or("python".into(), |name| name.text().to_lowercase())
    }
}

/// A text, which a notebook may write as a list of its lines.
fn joined(value: Value) -> String {
    match value.kind() {
        Kind::Array => value.children().map(Value::text).collect(),
        Kind::Object => value.to_json(),
        _ => value.text().into(),
    }
}

fn text_of(object: Value, key: &str) -> String {
    object.member(key).map(joined).unwrap_or_default()
}

fn outputs_of(cell: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    cell.member("outputs").into_iter().flat_map(Value::children)
}
