//! Comparing two versions of a file in its format's own terms, and deciding what differs.

mod held;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use belay_protocol::compare::{
    CompareOptions, Difference, Differences, Showing, Shown, ShownChanges,
};
use belay_protocol::review::{Verdict, Warning};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use serde::{Deserialize, Serialize};

pub use self::held::Held;
pub(crate) use self::held::serve;
use crate::decoded::Decoded;
pub(crate) use crate::decoded::TextEdit;
use crate::formats::{self, MIB};

/// For each version.
pub const MAX_BYTES: u64 = 100 * MIB;

/// Fails, naming the version and the line, if either cannot be read well enough to compare.
pub(crate) type Compare = for<'a> fn(&Pair<'a>) -> Result<Box<dyn Comparison + 'a>>;

/// What a format makes of two versions.
pub(crate) trait Comparison {
    fn differences(&self) -> Vec<Difference>;

    fn show(&self, page: Showing) -> ShownChanges;

    /// Edits to the old text that accept these differences, or to the new text that revert them. `ids` is left
    /// holding those that name nothing.
    fn settle(&self, verdict: Verdict, ids: &mut BTreeSet<String>) -> Result<Vec<TextEdit>>;

    /// Such as "3 rows".
    fn summary(&self) -> Option<String> {
        None
    }

    /// Damage that only this format can tell.
    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }

    /// Edits to the new text that bring back lost zeros and rounded ids, and with `breaks` the line breaks in values.
    fn repairs(&self, _breaks: bool) -> Vec<TextEdit> {
        Vec::new()
    }

    /// What was read in doubt.
    fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A version that does not exist is empty. Neither has a byte order mark.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// The old name and the new, which differ for a renamed file and for any two that the user compares.
    pub names: [&'a [u8]; 2],
    pub options: &'a CompareOptions,
}

impl Pair<'_> {
    /// `parts` must tell a difference from all others, change when it does, and outlast decisions on the others.
    pub fn id(&self, parts: impl Hash) -> String {
        format!("{:012x}-{:016x}", file_mark(self.names[1]), hash(parts))
    }
}

/// The start of the ids of a file's differences, by which an id alone finds its file.
pub fn file_mark(name: &[u8]) -> u64 {
    hash(name) >> 16
}

/// The mark of the file that a difference is in, if this is a difference's id.
pub fn file_mark_in(id: &str) -> Option<u64> {
    u64::from_str_radix(id.split_once('-')?.0, 16).ok()
}

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Which two files are compared, and how.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The old, then the new.
    pub names: [OsText; 2],
    pub options: CompareOptions,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Settled {
    /// The old version with the differences accepted, or the new with them reverted.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The ids that named nothing.
    pub vanished: BTreeSet<String>,
}

/// Two versions that have been read and matched.
pub struct Compared<'a> {
    pub(crate) comparison: Box<dyn Comparison + 'a>,
    versions: &'a [Decoded<'a>; 2],
}

impl Subject {
    /// One file under one name, read as Belay would unasked.
    pub fn of(name: &[u8]) -> Self {
        Self { names: [name, name].map(|name| OsText(name.into())), options: Default::default() }
    }

    pub fn is_comparable(&self) -> bool {
        self.comparer().is_ok()
    }

    /// Says, before anything is read, whether files of these sizes can be compared.
    pub fn admit(&self, sizes: [u64; 2]) -> Result<()> {
        self.comparer()?;
        match self.names.iter().zip(sizes).find(|&(_, size)| size > MAX_BYTES) {
            None => Ok(()),
            Some((name, _)) => Err(Error::new(
                ErrorCode::TooLarge,
                format!("{name} is larger than 100 MiB, which is where comparison stops."),
                "It can still be read, filtered and searched.",
            )),
        }
    }

    /// Compares in this process, with no limit on memory or time.
    pub fn compare_unguarded<T>(
        &self,
        bytes: [&[u8]; 2],
        read: impl FnOnce(&Compared) -> T,
    ) -> Result<T> {
        let encoding = crate::encoding(self.options.encoding.as_deref())?;
        let versions = bytes.map(|bytes| Decoded::new(bytes, encoding));
        let pair = Pair {
            old: &versions[0].text,
            new: &versions[1].text,
            names: [&self.names[0].0, &self.names[1].0],
            options: &self.options,
        };
        let compared = Compared { comparison: self.comparer()?(&pair)?, versions: &versions };
        Ok(read(&compared))
    }

    /// A name such as `prices.csv.bak` goes by the other's format.
    fn comparer(&self) -> Result<Compare> {
        let [old, new] = self.names.each_ref().map(|name| formats::of(&name.0));
        if old.compare.is_some() && new.compare.is_some() && old.label != new.label {
            let [old, new] = &self.names;
            let message = format!("{old} and {new} are different kinds of file.");
            return Err(Error::new(ErrorCode::Failed, message, "Compare two of one kind."));
        }
        new.compare.or(old.compare).ok_or_else(|| {
            Error::new(
                ErrorCode::Failed,
                format!("{} is not a table, JSON, YAML or Markdown.", self.names[1]),
                "Other files are compared by lines, with `belay diff`.",
            )
        })
    }
}

impl Compared<'_> {
    pub fn differences(&self) -> Differences {
        Differences { differences: self.comparison.differences(), problems: self.problems() }
    }

    pub fn show(&self, page: Showing) -> Shown {
        Shown { changes: self.comparison.show(page), problems: self.problems() }
    }

    pub fn settle(&self, verdict: Verdict, mut ids: BTreeSet<String>) -> Result<Settled> {
        let edits = self.comparison.settle(verdict, &mut ids)?;
        Ok(Settled { bytes: self.edited(verdict, edits)?, vanished: ids })
    }

    /// The new version without the damage to its values.
    pub(crate) fn repaired(&self, breaks: bool) -> Result<Vec<u8>> {
        self.edited(Verdict::Revert, self.comparison.repairs(breaks))
    }

    fn edited(&self, verdict: Verdict, edits: Vec<TextEdit>) -> Result<Vec<u8>> {
        let [old, new] = self.versions;
        let (target, source) = if verdict == Verdict::Accept { (old, new) } else { (new, old) };
        // What stands for bytes that did not decode must never be written in their place.
        let is_lossy = |edit: &TextEdit| edit.text.contains(char::REPLACEMENT_CHARACTER);
        if (source.malformed || target.malformed) && edits.iter().any(is_lossy) {
            return Err(if source.malformed { source } else { target }.unwritable());
        }
        target.edited(edits)
    }

    fn problems(&self) -> Vec<String> {
        let undecoded = self.versions.iter().find(|version| version.malformed).map(|version| {
            format!(
                "Some bytes are not {}, and changes to them may not show. \
                 Choose the encoding that the file was saved in.",
                version.encoding.name()
            )
        });
        undecoded.into_iter().chain(self.comparison.problems()).collect()
    }
}
