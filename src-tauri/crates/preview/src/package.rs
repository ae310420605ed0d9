//! The zip archive that an Office or OpenDocument file is.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use crate::align::digest;
use crate::compare::Extras;
use crate::formats::MIB;
use crate::reading::Unreadable;

/// A workbook at the limit of cells has half as much XML.
const MAX_EXPANDED: u64 = 512 * MIB;
/// Real XML shrinks to a tenth or a thirtieth. Small files are exempt, since they can do no harm.
const MAX_RATIO: u64 = 200;
const HARMLESS: u64 = 32 * MIB;
const MAX_PARTS: usize = 50_000;

/// How the older Office formats begin, and also the newer ones once they are encrypted.
pub const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/// What a part is for, by a word of its name. The first that fits counts.
const KINDS: &[(&str, &str)] = &[
    ("vba", "macros"),
    ("basic/", "macros"),
    ("chart", "charts"),
    ("object", "embedded objects"),
    ("embeddings/", "embedded objects"),
    ("diagrams/", "diagrams"),
    ("pivot", "pivot tables"),
    ("externallink", "links to other files"),
    ("connections", "links to other files"),
    ("worksheets/_rels/", "links"),
    ("comment", "comments"),
    ("thumbnail", "document properties"),
    ("media/", "images"),
    ("pictures/", "images"),
    ("drawing", "drawings"),
    ("tables/", "table ranges"),
    ("styles", "styles"),
    ("theme", "styles"),
    ("numbering", "styles"),
    ("fonttable", "styles"),
    ("settings", "settings"),
    ("docprops/", "document properties"),
    ("meta.xml", "document properties"),
];

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
}

impl<'a> Package<'a> {
    /// Once it is open, no part expands to more than it claims.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))
            .map_err(|_| Unreadable::damaged("it lacks the index that ends a zip archive"))?;
        let claimed = zip.decompressed_size().unwrap_or(u128::MAX);
        let most = (bytes.len() as u64 * MAX_RATIO).clamp(HARMLESS, MAX_EXPANDED);
        let too_large = || {
            Unreadable::limit(format!(
                "The file expands to more than {} MiB. Belay reads up to {} MiB, and {MAX_RATIO} times a file's size.",
                most / MIB,
                MAX_EXPANDED / MIB
            ))
        };
        if zip.len() > MAX_PARTS {
            return Err(Unreadable::limit("The file has more than 50,000 parts."));
        }
        let mut room = most;
        for index in 0..zip.len() {
            if zip.by_index_raw(index).is_ok_and(|part| part.encrypted()) {
                return Err(Unreadable::password());
            }
            let part = zip.by_index(index).map_err(Unreadable::damaged)?;
            let size = part.size();
            room = room
                .checked_sub(size)
                .filter(|_| claimed == u128::MAX || claimed <= most.into())
                .ok_or_else(too_large)?;
            let found = io::copy(&mut part.take(size + 1), &mut io::sink());
            if found.map_err(Unreadable::damaged)? > size {
                return Err(Unreadable::damaged("a part expands to more than it says"));
            }
        }
        Ok(Self { zip })
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.zip.len())
            .filter_map(|index| Some(self.zip.name_for_index(index)?.ok()?.into()))
            .collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.index_of(name).is_some()
    }

    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        let mut part = self.zip.by_index(self.index_of(name)?).ok()?;
        let mut bytes = Vec::with_capacity(part.size() as usize);
        part.read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        Some(encoding_rs::UTF_8.decode(&self.read(name)?).0.into_owned())
    }

    /// The digests of the parts that no reader here looks at, but for the kinds that the caller `shows`.
    pub fn extras(&mut self, shows: &[&str]) -> Extras {
        let mut extras = Extras::new();
        for index in 0..self.zip.len() {
            let Ok(part) = self.zip.by_index_raw(index) else { continue };
            let name = String::from_utf8_lossy(part.name_raw()).to_ascii_lowercase();
            let kind = KINDS.iter().find(|(word, _)| name.contains(word) && !part.is_dir());
            if let Some((_, kind)) = kind.filter(|(_, kind)| !shows.contains(kind)) {
                let sum = extras.entry(kind).or_default();
                *sum = sum.wrapping_add(digest((part.crc32(), part.size())));
            }
        }
        extras
    }

    /// Office takes the names of parts in any letter case.
    fn index_of(&self, name: &str) -> Option<usize> {
        self.zip.index_for_name(name).or_else(|| {
            let mut names = (0..self.zip.len()).map(|index| self.zip.name_for_index(index));
            names.position(|it| {
                it.is_some_and(|it| it.is_ok_and(|it| it.eq_ignore_ascii_case(name)))
            })
        })
    }
}

/// Whether it is a newer Office file that has been encrypted.
pub fn is_encrypted(bytes: &[u8]) -> bool {
    cfb::CompoundFile::open(Cursor::new(bytes)).is_ok_and(|it| it.exists("/EncryptedPackage"))
}
