//! A database's file with a hot journal rolled back and the committed frames of its WAL laid over it. As in SQLite,
//! a log counts up to its first flaw.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const JOURNAL_MAGIC: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
/// With the lowest bit set, checksums take big-endian words.
const WAL_MAGIC: u32 = 0x377f_0682;
const WAL_VERSION: u32 = 3_007_000;
const WAL_HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
const LARGEST_PAGE: u64 = 65536;
/// The page with this byte holds SQLite's locks, and no data.
const LOCK_BYTE: u64 = 1 << 30;
const LONGEST_PATH: u64 = 4096;

/// The database's file or one of its logs, as long as it was when it was opened.
pub enum Part {
    File(File, u64),
    Copy(Vec<u8>),
}

impl Part {
    pub fn of(file: Option<File>) -> io::Result<Self> {
        let Some(file) = file else { return Ok(Self::Copy(Vec::new())) };
        file.metadata().map(|metadata| Self::File(file, metadata.len()))
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::File(_, size) => *size,
            Self::Copy(bytes) => bytes.len() as u64,
        }
    }

    pub fn copy_into(&self, copy: &mut Vec<u8>) -> io::Result<()> {
        copy.resize(self.size() as usize, 0);
        self.fill(copy, 0)
    }

    fn bytes(&self, at: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.fill(&mut bytes, at).map(|()| bytes)
    }

    /// Zeros stand for what lies beyond the end.
    fn fill(&self, bytes: &mut [u8], at: u64) -> io::Result<()> {
        match self {
            Self::File(file, _) => super::fill(file, bytes, at),
            Self::Copy(all) => {
                let count = all.get(at as usize..).unwrap_or_default().read(bytes)?;
                bytes[count..].fill(0);
                Ok(())
            }
        }
    }
}

/// What a log makes of the database.
struct Overlay {
    page_size: u64,
    page_count: u64,
    /// Where in the log each page is, by its number from 1.
    pages: BTreeMap<u64, u64>,
}

pub struct Image {
    /// The file, the journal and the WAL.
    parts: [Part; 3],
    page_size: u64,
    /// The part and the place in it, by the page's number from 0.
    pages: BTreeMap<u64, (usize, u64)>,
    size: u64,
    position: u64,
}

impl Image {
    pub fn of(parts: [Part; 3]) -> io::Result<Self> {
        let [file, journal, wal] = &parts;
        let overlays = [(1, rolled_back(journal)?), (2, committed(wal)?)];
        let mut page_size = match word(&file.bytes(16, 4)?, 0) >> 16 {
            0 | 1 => LARGEST_PAGE,
            size => size.into(),
        };
        let (mut size, mut pages) = (file.size(), BTreeMap::new());
        for (part, overlay) in overlays.into_iter().filter_map(|(part, it)| Some((part, it?))) {
            let claimed = overlay.page_count * overlay.page_size;
            // SQLite calls these corrupt too. Only a journal can come from before a change of the page size.
            if claimed > size + parts[part].size() + LARGEST_PAGE
                || (part == 2 && overlay.page_size != page_size)
            {
                continue;
            }
            (size, page_size) = (claimed, overlay.page_size);
            pages.extend(overlay.pages.into_iter().map(|(page, at)| (page - 1, (part, at))));
        }
        Ok(Self { parts, page_size, pages, size, position: 0 })
    }

    pub fn size(&self) -> u64 {
        self.size
    }
}

impl Read for Image {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (page, within) = (self.position / self.page_size, self.position % self.page_size);
        let (part, at, end) = match self.pages.range(page..).next() {
            Some((&next, &(part, at))) if next == page => {
                (part, at + within, (page + 1) * self.page_size)
            }
            Some((next, _)) => (0, self.position, next * self.page_size),
            None => (0, self.position, self.size),
        };
        let count = (end.min(self.size) - self.position).min(bytes.len() as u64);
        self.parts[part].fill(&mut bytes[..count as usize], at)?;
        self.position += count;
        Ok(count as usize)
    }
}

fn committed(wal: &Part) -> io::Result<Option<Overlay>> {
    let header = wal.bytes(0, WAL_HEADER as u64)?;
    let (magic, page_size) = (word(&header, 0), word(&header, 8).into());
    let add = |mut sum: [u32; 2], bytes: &[u8]| {
        let read = if magic & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
        for &[a, b, c, d, e, f, g, h] in bytes.as_chunks().0 {
            sum[0] = sum[0].wrapping_add(read([a, b, c, d])).wrapping_add(sum[1]);
            sum[1] = sum[1].wrapping_add(read([e, f, g, h])).wrapping_add(sum[0]);
        }
        sum
    };
    let mut sum = add([0, 0], &header[..24]);
    if magic & !1 != WAL_MAGIC
        || word(&header, 4) != WAL_VERSION
        || !is_size(page_size, 512)
        || sum != [word(&header, 24), word(&header, 28)]
    {
        return Ok(None);
    }
    let mut overlay = Overlay { page_size, page_count: 0, pages: BTreeMap::new() };
    let (mut frame, mut open) = (vec![0; FRAME_HEADER + page_size as usize], Vec::new());
    let mut at = WAL_HEADER as u64;
    while at + frame.len() as u64 <= wal.size() {
        wal.fill(&mut frame, at)?;
        sum = add(add(sum, &frame[..8]), &frame[FRAME_HEADER..]);
        let (page, count_after_commit) = (word(&frame, 0), word(&frame, 4));
        let has_salts = frame[8..16] == header[16..24];
        if page == 0 || !has_salts || sum != [word(&frame, 16), word(&frame, 20)] {
            break;
        }
        open.push((page.into(), at + FRAME_HEADER as u64));
        if count_after_commit != 0 {
            overlay.page_count = count_after_commit.into();
            overlay.pages.extend(open.drain(..));
        }
        at += frame.len() as u64;
    }
    Ok((overlay.page_count > 0).then_some(overlay))
}

/// A transaction that is still going on is rolled back like one that crashed.
fn rolled_back(journal: &Part) -> io::Result<Option<Overlay>> {
    let first = journal.bytes(0, 28)?;
    let [page_count, sector, page_size] = [16, 20, 24].map(|at| u64::from(word(&first, at)));
    if first[..8] != JOURNAL_MAGIC
        || !is_size(sector, 32)
        || !is_size(page_size, 512)
        || journal.size() < sector
        || was_committed_with_others(journal)?
    {
        return Ok(None);
    }
    let mut pages = BTreeMap::new();
    let (mut record, mut at) = (vec![0; page_size as usize + 8], 0);
    'segments: while at + sector <= journal.size() {
        let header = journal.bytes(at, 16)?;
        if header[..8] != JOURNAL_MAGIC {
            break;
        }
        at += sector;
        for _ in 0..word(&header, 8) {
            journal.fill(&mut record, at)?;
            let (page, data) = (u64::from(word(&record, 0)), &record[4..record.len() - 4]);
            let sampled = data.iter().rev().skip(199).step_by(200);
            let sum = sampled.fold(word(&header, 12), |sum, &byte| sum.wrapping_add(byte.into()));
            if at + record.len() as u64 > journal.size()
                || [0, LOCK_BYTE / page_size + 1].contains(&page)
                || (page <= page_count && sum != word(&record, record.len() - 4))
            {
                break 'segments;
            }
            pages.insert(page, at + 4);
            at += record.len() as u64;
        }
        at = at.next_multiple_of(sector);
    }
    Ok(Some(Overlay { page_size, page_count, pages }))
}

/// A transaction over several databases commits by deleting the super-journal that each of their journals names.
fn was_committed_with_others(journal: &Part) -> io::Result<bool> {
    let end = journal.size().saturating_sub(16);
    let trailer = journal.bytes(end, 16)?;
    let length = u64::from(word(&trailer, 0));
    if trailer[8..] != JOURNAL_MAGIC || !(1..=end.min(LONGEST_PATH)).contains(&length) {
        return Ok(false);
    }
    let name = journal.bytes(end - length, length)?;
    Ok(matches!(Path::new(OsStr::from_bytes(&name)).try_exists(), Ok(false)))
}

fn is_size(size: u64, least: u64) -> bool {
    size.is_power_of_two() && (least..=LARGEST_PAGE).contains(&size)
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
}
