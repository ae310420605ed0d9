//! Parquet files, as a book of one sheet.

use std::sync::Arc;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::{ReaderIter, TreeBuilder};
use parquet::schema::printer::print_schema;

use super::block::{BLOCK_ROWS, Block, Cell, NULL};
use super::book::{Book, Count, Sheet};
use crate::align::digest;
use crate::compare::Extras;
use crate::data::Data;
use crate::reading::Unreadable;
use crate::table::MAX_COLUMNS;

struct Parquet {
    file: Box<dyn FileReader>,
    sheet: [Sheet; 1],
    /// Of each column.
    types: Vec<Option<LogicalType>>,
    /// The first row of each group, and where one more would start.
    starts: Vec<u64>,
    /// A group can be read only from its start, so reading goes on from here where it can.
    cursor: Option<Cursor>,
}

struct Cursor {
    group: usize,
    next: u64,
    rows: ReaderIter,
}

impl From<parquet::errors::ParquetError> for Unreadable {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::damaged(error.to_string().trim_start_matches("Parquet error: "))
    }
}

pub fn open(data: Data<'_>) -> Result<Box<dyn Book + '_>, Unreadable> {
    match &data.start(4).map_err(Unreadable::damaged)?[..] {
        b"PAR1" => {}
        b"PARE" => return Err(Unreadable::password()),
        _ => return Err(Unreadable::new("The file does not begin as a Parquet file does.")),
    }
    let file: Box<dyn FileReader> = match data {
        Data::File(file) => Box::new(SerializedFileReader::new(file)?),
        Data::Memory(bytes) => {
            Box::new(SerializedFileReader::new(bytes::Bytes::from(bytes.into_owned()))?)
        }
    };
    let (root, mut schema) = (file.metadata().file_metadata().schema(), Vec::new());
    if root.get_fields().len() > MAX_COLUMNS {
        return Err(Unreadable::limit("The file has more than 16,384 columns."));
    }
    root.get_fields().iter().for_each(|field| {
        print_schema(&mut schema, field);
    });
    let sheet = Sheet {
        name: "data".into(),
        columns: Some(root.get_fields().iter().map(|field| field.name().into()).collect()),
        width: root.get_fields().len(),
        schema: Some(String::from_utf8_lossy(&schema).trim_end().into()),
        ..Sheet::default()
    };
    let types = root
        .get_fields()
        .iter()
        .map(|it| it.get_basic_info().logical_type_ref().cloned())
        .collect();
    let mut starts = vec![0u64];
    for group in file.metadata().row_groups() {
        starts.push(starts[starts.len() - 1].saturating_add(group.num_rows().max(0) as u64));
    }
    Ok(Box::new(Parquet { file, sheet: [sheet], types, starts, cursor: None }))
}

impl Parquet {
    fn total(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    fn row(&mut self, index: u64) -> Result<Vec<(String, Field)>, Unreadable> {
        let group = self.starts.partition_point(|&start| start <= index) - 1;
        let mut cursor = match self.cursor.take() {
            Some(cursor) if cursor.group == group && cursor.next <= index => cursor,
            _ => {
                let schema = self.file.metadata().file_metadata().schema_descr_ptr();
                let rows = TreeBuilder::new().as_iter(schema, &*self.file.get_row_group(group)?)?;
                Cursor { group, next: self.starts[group], rows }
            }
        };
        let row = cursor.rows.nth((index - cursor.next) as usize);
        let row = row.ok_or_else(|| Unreadable::damaged("it has fewer rows than it says"))??;
        self.cursor = Some(Cursor { next: index + 1, ..cursor });
        Ok(row.into_columns())
    }
}

impl Book for Parquet {
    fn sheets(&self) -> &[Sheet] {
        &self.sheet
    }

    fn block(&mut self, _: usize, index: usize) -> Result<Arc<Block>, Unreadable> {
        let (first, mut block) = ((index * BLOCK_ROWS) as u64, Block::default());
        for index in first..self.total().min(first + BLOCK_ROWS as u64) {
            block.start_row(index + 1);
            for (column, (_, field)) in self.row(index)?.iter().enumerate() {
                match field {
                    Field::Str(text) => block.push(column, Cell::text(text)),
                    // Older writers do not mark their strings as such.
                    Field::Bytes(bytes) => {
                        match bytes.as_utf8().ok().filter(|it| !it.contains(char::is_control)) {
                            Some(text) => block.push(column, Cell::text(text)),
                            None => block.push_bytes(column, bytes.data()),
                        }
                    }
                    _ => block.push(
                        column,
                        Cell::plain(&shown(field, self.types.get(column).and_then(Option::as_ref))),
                    ),
                }
            }
        }
        Ok(block.into())
    }

    fn count(&mut self, _: usize) -> Result<Count, Unreadable> {
        Ok(Count { rows: self.total(), is_final: true })
    }

    fn extras(&self) -> Extras {
        let pairs = self.file.metadata().file_metadata().key_value_metadata().into_iter().flatten();
        [(
            "the writer's metadata",
            digest(pairs.map(|it| (&it.key, &it.value)).collect::<Vec<_>>()),
        )]
        .into()
    }
}

fn shown(field: &Field, kind: Option<&LogicalType>) -> String {
    let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    match (field, kind) {
        (Field::Null, _) => NULL.into(),
        (Field::Float(number), _) => format!("{number:?}"),
        (Field::Double(number), _) => format!("{number:?}"),
        (Field::Str(text), _) => serde_json::Value::from(&text[..]).to_string(),
        (Field::Long(nanos), Some(LogicalType::Timestamp(it))) if it.unit == TimeUnit::NANOS => {
            let digits = format!("{:03} ", nanos.rem_euclid(1000));
            moment(
                &Field::TimestampMicros(nanos.div_euclid(1000))
                    .to_string()
                    .replace(" +", &(digits + "+")),
                kind,
            )
        }
        (Field::TimestampMillis(_) | Field::TimestampMicros(_), _) => {
            moment(&field.to_string(), kind)
        }
        (Field::ListInternal(items), _) => {
            format!("[{}]", list(&mut items.elements().iter().map(|it| shown(it, None))))
        }
        (Field::Group(row), _) => {
            format!(
                "{{{}}}",
                list(
                    &mut row
                        .get_column_iter()
                        .map(|(name, it)| format!("{name}: {}", shown(it, None)))
                )
            )
        }
        (Field::MapInternal(map), _) => {
            format!(
                "{{{}}}",
                list(&mut map.entries().iter().map(|(key, it)| format!(
                    "{}: {}",
                    shown(key, None),
                    shown(it, None)
                )))
            )
        }
        _ => field.to_string(),
    }
}

/// The library writes every time as UTC, and with all the digits that its unit has.
fn moment(written: &str, kind: Option<&LogicalType>) -> String {
    let time = written.trim_end_matches(" +00:00").trim_end_matches('0').trim_end_matches('.');
    let is_utc = matches!(kind, Some(LogicalType::Timestamp(it)) if it.is_adjusted_to_u_t_c);
    format!("{time}{}", if is_utc { " UTC" } else { "" })
}
