//! A run of a sheet's rows, with all their text in one string.

/// Every block but a sheet's last has this many.
pub const BLOCK_ROWS: usize = 1024;
pub const NULL: &str = "NULL";

#[derive(Default)]
pub struct Block {
    text: String,
    cells: Vec<Stored>,
    /// Each row's number in its sheet, and its first cell.
    rows: Vec<(u64, u32)>,
}

struct Stored {
    column: u16,
    is_text: bool,
    /// Where its value starts, then what is shown for it, then its formula, and where that ends.
    bounds: [u32; 4],
}

#[derive(Clone, Copy, Default)]
pub struct Cell<'a> {
    /// With all its digits.
    pub value: &'a str,
    /// Empty if that is the value.
    pub formatted: &'a str,
    /// With its `=`. Empty if it has none.
    pub formula: &'a str,
    pub is_text: bool,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// From 1. A spreadsheet's empty rows are left out, but counted.
    pub number: u64,
    text: &'a str,
    cells: &'a [Stored],
}

impl<'a> Cell<'a> {
    pub fn text(value: &'a str) -> Self {
        Self { is_text: true, ..Self::plain(value) }
    }

    pub fn plain(value: &'a str) -> Self {
        Self { value, ..Self::default() }
    }

    /// A formula that has never been calculated stands for its result.
    pub fn shown(self) -> &'a str {
        match self {
            Self { value: "", is_text: false, formula, .. } => formula,
            Self { formatted: "", value, .. } => value,
            Self { formatted, .. } => formatted,
        }
    }

    pub fn as_written(self) -> &'a str {
        if self.formula.is_empty() { self.shown() } else { self.formula }
    }
}

impl Block {
    pub fn start_row(&mut self, number: u64) {
        self.rows.push((number, self.cells.len() as u32));
    }

    #[inline]
    pub fn push(&mut self, column: usize, cell: Cell) {
        let mut bounds = [self.text.len() as u32; 4];
        for (end, part) in bounds[1..].iter_mut().zip([cell.value, cell.formatted, cell.formula]) {
            if !part.is_empty() {
                self.text += part;
            }
            *end = self.text.len() as u32;
        }
        self.cells.push(Stored { column: column as u16, is_text: cell.is_text, bounds });
    }

    /// Binary data is shown by its start and its size. The digest tells two that are alike in those apart.
    pub fn push_bytes(&mut self, column: usize, bytes: &[u8]) {
        let start: String = bytes.iter().take(16).map(|byte| format!("{byte:02x}")).collect();
        let text = match bytes.len() {
            ..=16 => format!("x'{start}'"),
            size => format!("x'{start}…' ({size} bytes, #{:016x})", crate::align::digest(bytes)),
        };
        self.push(column, Cell::plain(&text));
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.cells[..])
    }

    pub fn get(&self, index: usize) -> Option<Row<'_>> {
        let &(number, first) = self.rows.get(index)?;
        let end = self.rows.get(index + 1).map_or(self.cells.len(), |next| next.1 as usize);
        Some(Row { number, text: &self.text, cells: &self.cells[first as usize..end] })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }
}

impl<'a> Row<'a> {
    /// Those that hold something, each with its column.
    pub fn cells(self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        self.cells.iter().map(move |&Stored { column, is_text, bounds }| {
            let part = |at: usize| &self.text[bounds[at] as usize..bounds[at + 1] as usize];
            (column.into(), Cell { value: part(0), formatted: part(1), formula: part(2), is_text })
        })
    }

    /// Fills one place for each column.
    pub fn spread(self, cells: &mut [Cell<'a>]) {
        cells.fill(Cell::default());
        for (column, cell) in self.cells() {
            if let Some(place) = cells.get_mut(column) {
                *place = cell;
            }
        }
    }

    pub fn texts(self, width: usize, text: fn(Cell<'a>) -> &'a str) -> Vec<String> {
        let mut cells = vec![Cell::default(); width];
        self.spread(&mut cells);
        cells.into_iter().map(|cell| text(cell).into()).collect()
    }
}
