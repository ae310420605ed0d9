//! The number formats of an .xls file's cells, which the library reads but does not give.

use std::io::{Cursor, Read};

use foldhash::HashMap;
use ssfmt::NumberFormat;

use super::number_format;

// Record types, from [MS-XLS] 2.3.
const BOF: u16 = 0x0809;
const SHEET: u16 = 0x0085;
const FORMAT: u16 = 0x041e;
const XF: u16 = 0x00e0;
const MUL_RK: u16 = 0x00bd;
const NUMBERS: [u16; 3] = [0x0006, 0x0203, 0x027e];
const BIFF_8: u16 = 0x0600;

#[derive(Default)]
pub struct CellFormats {
    by_style: Vec<Option<NumberFormat>>,
    /// By sheet, row and column.
    styles: HashMap<(usize, u16, u16), u16>,
}

impl CellFormats {
    /// What is read before a fault is kept: the library judges whether the file is sound.
    pub fn read(file: &[u8]) -> Self {
        let mut formats = Self::default();
        formats.scan(&stream(file).unwrap_or_default());
        formats
    }

    pub fn of(&self, sheet: usize, (row, column): (u32, u32)) -> Option<&NumberFormat> {
        self.by_style
            .get(usize::from(*self.styles.get(&(sheet, row as u16, column as u16))?))?
            .as_ref()
    }

    fn scan(&mut self, stream: &[u8]) -> Option<()> {
        let (mut at, mut sheet, mut starts, mut codes) =
            (0, 0, HashMap::default(), HashMap::default());
        let has_unicode = word(stream, 4)? == BIFF_8;
        loop {
            let (kind, length) = (word(stream, at)?, usize::from(word(stream, at + 2)?));
            let record = stream.get(at + 4..at + 4 + length)?;
            match kind {
                SHEET => {
                    _ = starts
                        .insert(u32::from_le_bytes(*record.first_chunk()?) as usize, starts.len())
                }
                BOF => sheet = starts.get(&at).copied().unwrap_or(sheet),
                FORMAT => {
                    let (encoding, start) = match has_unicode {
                        true if record.get(4)? & 1 == 1 => (encoding_rs::UTF_16LE, 5),
                        _ => (encoding_rs::WINDOWS_1252, if has_unicode { 5 } else { 3 }),
                    };
                    codes.insert(
                        word(record, 0)?,
                        encoding.decode_without_bom_handling(record.get(start..)?).0,
                    );
                }
                XF => {
                    let id = word(record, 2)?;
                    self.by_style.push(number_format::parse(
                        Some(id.into()),
                        codes.get(&id).map(|code| &code[..]),
                    ));
                }
                _ if kind == MUL_RK || NUMBERS.contains(&kind) => {
                    let (row, first) = (word(record, 0)?, word(record, 2)?);
                    let count = if kind == MUL_RK { length.saturating_sub(6) / 6 } else { 1 };
                    for cell in 0..count {
                        self.styles.insert(
                            (sheet, row, first.wrapping_add(cell as u16)),
                            word(record, 4 + cell * 6)?,
                        );
                    }
                }
                _ => {}
            }
            at += 4 + length;
        }
    }
}

fn stream(file: &[u8]) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (cfb::CompoundFile::open(Cursor::new(file)).ok()?, Vec::new());
    let name = ["/Workbook", "/Book"].into_iter().find(|name| file.exists(name))?;
    file.open_stream(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}
