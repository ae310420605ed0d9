//! Excel's three formats.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xls, XlsError, Xlsb, Xlsx};
use memchr::memmem;
use ssfmt::{FormatOptions, NumberFormat};

use super::biff::CellFormats;
use super::{Spreadsheet, number_format};
use crate::package::Package;
use crate::reading::Unreadable;
use crate::workbook::block::Cell;

type Source<'a> = Cursor<&'a [u8]>;

pub fn read_xlsx(bytes: &[u8], book: &mut Spreadsheet) -> Result<(), Unreadable> {
    let mut file = Xlsx::new(Cursor::new(bytes)).map_err(Unreadable::damaged)?;
    let (options, mut formats) = (number_format::options(file.has_1904_epoch()), None);
    each_sheet(&mut file, book, |file, name, book| {
        // The library gives a cell with its style or with its formula, so styles take a pass of their own.
        let mut cells = file.worksheet_cells_reader(name).map_err(Unreadable::damaged)?;
        let formats: &Vec<_> = formats.get_or_insert_with(|| {
            let codes = cells.styles().iter().map(|style| style.number_format.as_ref());
            codes.map(|it| number_format::parse(it?.format_id, Some(&it?.format_code))).collect()
        });
        let (mut styled, has_formats) = (Vec::new(), formats.iter().any(Option::is_some));
        while has_formats
            && let Some((row, column, style)) =
                cells.next_style_id().map_err(Unreadable::damaged)?
        {
            styled.extend(formats[style].as_ref().map(|format| ((row, column), format)));
        }
        drop(cells);

        let mut styled = styled.into_iter().peekable();
        let mut cells = file.worksheet_cells_reader(name).map_err(Unreadable::damaged)?;
        while let Some(cell) = cells.next_cell_with_formula().map_err(Unreadable::damaged)? {
            let format = styled.next_if(|(place, _)| *place == cell.pos).map(|(_, format)| format);
            push(book, cell.pos, (cell.value, cell.formula.as_deref()), format, &options)?;
        }
        Ok(())
    })
}

/// Notes what each sheet holds besides its cells, so that a change to it can be named.
pub fn note_sheet_parts(package: &mut Package, book: &mut Spreadsheet) {
    const PARTS: [(&str, &str); 6] = [
        ("mergeCells", "merged cells"),
        ("hyperlinks", "links"),
        ("conditionalFormatting", "conditional formatting"),
        ("dataValidations", "data validation"),
        ("autoFilter", "filters"),
        ("sheetProtection", "protection"),
    ];
    for name in
        package.names().iter().filter(|it| it.starts_with("xl/worksheets/") && it.ends_with(".xml"))
    {
        let xml = package.read(name).unwrap_or_default();
        let tail = &xml[memmem::rfind(&xml, b"sheetData").unwrap_or(0)..];
        for (tag, kind) in PARTS {
            if let Some((first, last)) =
                memmem::find(tail, tag.as_bytes()).zip(memmem::rfind(tail, tag.as_bytes()))
            {
                book.add_extra(
                    kind,
                    &tail[first..last + memchr::memchr(b'>', &tail[last..]).unwrap_or(0)],
                );
            }
        }
        for at in memmem::find_iter(&xml, b" hidden=\"")
            .filter(|at| matches!(xml.get(at + 9), Some(b'1' | b't')))
        {
            book.add_extra(
                "hidden rows or columns",
                &xml[memchr::memrchr(b'<', &xml[..at]).unwrap_or(at)..at],
            );
        }
    }
}

pub fn read_xls(bytes: &[u8], book: &mut Spreadsheet) -> Result<(), Unreadable> {
    let mut file = Xls::new(Cursor::new(bytes)).map_err(|error| match error {
        XlsError::Password => Unreadable::password(),
        error => Unreadable::damaged(error),
    })?;
    let options = number_format::options(file.has_1904_epoch());
    read_ranges(&mut file, book, &CellFormats::read(bytes), &options)
}

pub fn read_xlsb(bytes: &[u8], book: &mut Spreadsheet) -> Result<(), Unreadable> {
    let mut file = Xlsb::new(Cursor::new(bytes)).map_err(Unreadable::damaged)?;
    let options = number_format::options(file.has_1904_epoch());
    read_ranges(&mut file, book, &CellFormats::default(), &options)
}

fn read_ranges<'a, File: Reader<Source<'a>, Error: std::fmt::Display>>(
    file: &mut File,
    book: &mut Spreadsheet,
    formats: &CellFormats,
    options: &FormatOptions,
) -> Result<(), Unreadable> {
    each_sheet(file, book, |file, name, book| {
        let values = file.worksheet_range(name).map_err(Unreadable::damaged)?;
        let formulas = file.worksheet_formula(name).map_err(Unreadable::damaged)?;
        let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
            start.map_or((0, 0), |start| (start.0 + row as u32, start.1 + column as u32))
        };
        let mut cells: BTreeMap<_, (DataRef, Option<&str>)> = BTreeMap::new();
        for (row, column, value) in values.used_cells() {
            cells.entry(place(values.start(), row, column)).or_default().0 = borrowed(value);
        }
        for (row, column, formula) in formulas.used_cells() {
            cells.entry(place(formulas.start(), row, column)).or_default().1 = Some(formula);
        }
        let sheet = book.sheets.len() - 1;
        cells.into_iter().try_for_each(|(place, cell)| {
            push(book, place, cell, formats.of(sheet, place), options)
        })
    })
}

fn each_sheet<'a, File: Reader<Source<'a>>>(
    file: &mut File,
    book: &mut Spreadsheet,
    mut read: impl FnMut(&mut File, &str, &mut Spreadsheet) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    file.defined_names().iter().for_each(|name| book.add_extra("named ranges", name));
    for sheet in file.sheets_metadata().to_vec() {
        let note = match (sheet.typ, sheet.visible) {
            (SheetType::WorkSheet, SheetVisible::Visible) => None,
            (SheetType::WorkSheet, _) => Some("This sheet is hidden."),
            (SheetType::ChartSheet, _) => Some("This sheet is a chart, which Belay does not draw."),
            _ => Some("This sheet holds macros or a dialog, which Belay does not show."),
        };
        book.start_sheet(&sheet.name, note);
        if sheet.typ == SheetType::WorkSheet {
            read(file, &sheet.name, book)?;
        }
    }
    Ok(())
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            DataRef::SharedString(text)
        }
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(date) => DataRef::DateTime(*date),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

fn push(
    book: &mut Spreadsheet,
    (row, column): (u32, u32),
    (value, formula): (DataRef, Option<&str>),
    format: Option<&NumberFormat>,
    options: &FormatOptions,
) -> Result<(), Unreadable> {
    let formula =
        formula.filter(|it| !it.is_empty()).map(|it| format!("={}", it.trim_start_matches('=')));
    let mut push = |cell: Cell| {
        book.push(
            [row as usize, column as usize],
            Cell { formula: formula.as_deref().unwrap_or_default(), ..cell },
        )
    };
    let mut number = |number: f64, format: Option<&NumberFormat>| {
        let formatted = format.map(|format| format.format(number, options)).unwrap_or_default();
        push(Cell { formatted: formatted.trim(), ..Cell::plain(&number_format::exact(number)) })
    };
    match &value {
        DataRef::Int(whole) => number(*whole as f64, format),
        DataRef::Float(float) => number(*float, format),
        DataRef::DateTime(date) if format.is_none() => {
            number(date.as_f64(), number_format::of_date(date).as_ref())
        }
        DataRef::DateTime(date) => number(date.as_f64(), format),
        DataRef::SharedString(text) => push(Cell::text(text)),
        DataRef::String(text) => push(Cell::text(text)),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => push(Cell::plain(text)),
        DataRef::Bool(truth) => push(Cell::plain(if *truth { "TRUE" } else { "FALSE" })),
        DataRef::Error(error) => push(Cell::plain(&error.to_string())),
        DataRef::Empty => push(Cell::default()),
    }
}
