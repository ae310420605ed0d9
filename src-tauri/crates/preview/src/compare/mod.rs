//! Comparing two versions of a file in its format's own terms, and deciding what differs.

mod comparer;
mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use belay_protocol::compare::{
    CompareOptions, ComparisonPage, Difference, Differences, PageChanges, PageRequest,
};
use belay_protocol::preview::JsonDocument;
use belay_protocol::review::{ChangeKind, Verdict, Warning};
use belay_protocol::{Error, ErrorCode, OsText, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub use self::comparer::Comparer;
pub(crate) use self::comparer::serve;
pub(crate) use self::texts::Texts;
use crate::align::{NEW, OLD, SIDE_NAMES, for_both};
pub(crate) use crate::decoded::TextEdit;
use crate::formats::{Format, MIB};
use crate::reading::{Unreadable, guarded};

/// For each version.
pub const MAX_BYTES: u64 = 100 * MIB;

#[derive(Clone, Copy)]
pub(crate) struct ComparisonSpec {
    /// Files of two formats can be compared if this is the same for both, as it is for JSON and YAML.
    pub family: Format,
    /// The family, in a list of what can be compared.
    pub noun: &'static str,
    /// Whether each change to such a file is compared in the background, for its summary and warnings.
    pub finds_damage: bool,
    /// What else can differ when nothing that it compares does.
    pub ignores: &'static str,
    /// Set if only the whole file can be decided: the `at` that stands for no part of it.
    pub whole_file: Option<&'static str>,
    /// Fails, naming the version and the line, if either cannot be read well enough to compare.
    pub compare: for<'a> fn(&Pair<'a>) -> Result<Box<dyn Comparison + 'a>>,
}

/// What a format makes of two versions.
pub(crate) trait Comparison {
    fn differences(&self) -> Vec<Difference>;

    fn show(&self, page: PageRequest) -> PageChanges;

    /// The bytes of the side `target`, with these differences taken over from the other side. `ids` is left holding
    /// those that name nothing.
    fn decide(&self, _target: usize, _ids: &mut BTreeSet<String>) -> Result<Vec<u8>> {
        let message = "A part of this kind of file cannot be accepted or reverted alone.";
        Err(Error::new(ErrorCode::Invalid, message, "Decide the file, by its path."))
    }

    /// Mistakes in the files that the comparison could go past.
    fn problems(&self) -> Vec<String>;

    /// What is known to differ and is not compared, such as "styles".
    fn unshown(&self) -> Vec<String> {
        Vec::new()
    }

    /// Such as "3 rows".
    fn summary(&self) -> Option<String> {
        None
    }

    /// Damage that only this format can tell.
    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }

    /// The new version with lost zeros and rounded ids brought back, and with `breaks` the line breaks in values.
    fn repaired(&self, _breaks: bool) -> Option<Result<Vec<u8>>> {
        None
    }
}

/// The old version and the new. A format that is text starts with [`Texts::decode`].
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    /// A version that does not exist is empty.
    pub bytes: [&'a [u8]; 2],
    /// They differ for a renamed file, and for any two that the user compares.
    pub names: [&'a [u8]; 2],
    pub options: &'a CompareOptions,
    /// Owns the texts that are made of a version, so that a comparison can borrow them.
    converted: &'a [OnceLock<Vec<String>>; 2],
}

impl<'a> Pair<'a> {
    /// At most once for a side.
    pub fn keep(&self, side: usize, texts: Vec<String>) -> &'a [String] {
        self.converted[side].get_or_init(|| texts)
    }

    /// Reads both versions at once, each with its side.
    pub fn read<T: Send>(
        &self,
        read: impl Fn(usize, &'a [u8]) -> std::result::Result<T, Unreadable> + Sync,
    ) -> Result<[T; 2]> {
        let [old, new] = for_both(usize::MAX, |side| {
            guarded(|| read(side, self.bytes[side])).map_err(|why| self.refusal(side, why))
        });
        Ok([old?, new?])
    }

    pub fn refusal(&self, side: usize, why: Unreadable) -> Error {
        let name = OsText(self.names[side].into());
        why.into_error(format_args!("The {} version of {name}", SIDE_NAMES[side]))
    }

    /// `parts` must tell a difference from all others, change when it does, and outlast decisions on the others.
    pub fn id(&self, parts: impl Hash) -> String {
        format!("{:012x}-{:016x}", file_prefix(self.names[1]), hash(parts))
    }
}

/// Of something that differs, by the sides that have it.
pub(crate) fn kind_of<T>(sides: [Option<T>; 2]) -> ChangeKind {
    match sides {
        [None, _] => ChangeKind::Added,
        [_, None] => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    }
}

/// What a file holds besides what is compared: a digest for each kind of thing, by its name.
pub(crate) type Extras = BTreeMap<&'static str, u64>;

/// The names of those that differ.
pub(crate) fn differing([old, new]: [&Extras; 2]) -> Vec<String> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).map(|&it| it.into()).collect()
}

pub(crate) fn json(value: impl Serialize) -> JsonDocument {
    JsonDocument(to_raw_value(&value).unwrap_or_default())
}

/// The start of the ids of a file's differences, by which an id alone finds its file.
pub fn file_prefix(name: &[u8]) -> u64 {
    hash(name) >> 16
}

/// The prefix of the file that a difference is in, if this is a difference's id.
pub fn file_prefix_in(id: &str) -> Option<u64> {
    u64::from_str_radix(id.split_once('-')?.0, 16).ok()
}

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Which two files are compared, and how.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The old, then the new.
    pub names: [OsText; 2],
    pub options: CompareOptions,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decided {
    /// The old version with the differences accepted, or the new with them reverted.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// The ids that named nothing.
    pub vanished: BTreeSet<String>,
}

/// Two versions that have been read and matched.
pub struct Compared<'a> {
    pub(crate) comparison: Box<dyn Comparison + 'a>,
    pair: Pair<'a>,
    spec: ComparisonSpec,
}

impl Inputs {
    /// Two versions of one file, with the default options.
    pub fn of(name: &[u8]) -> Self {
        Self { names: [name, name].map(|name| OsText(name.into())), options: Default::default() }
    }

    pub fn is_comparable(&self) -> bool {
        self.spec().is_ok()
    }

    /// Says, before anything is read, whether files of these sizes can be compared.
    pub fn check_sizes(&self, sizes: [u64; 2]) -> Result<()> {
        self.spec()?;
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
    pub fn compare_in_process<T>(
        &self,
        bytes: [&[u8]; 2],
        read: impl FnOnce(&Compared) -> T,
    ) -> Result<T> {
        let names = self.names.each_ref().map(|name| &name.0[..]);
        let pair = Pair { bytes, names, options: &self.options, converted: &Default::default() };
        let spec = self.spec()?;
        let compared = Compared { comparison: (spec.compare)(&pair)?, pair, spec };
        Ok(read(&compared))
    }

    /// A name such as `prices.csv.bak` goes by the other's format.
    fn spec(&self) -> Result<ComparisonSpec> {
        let [old, new] = &self.names;
        match [old, new].map(|name| Format::of(&name.0).spec().comparison) {
            [Some(was), Some(is)] if was.family != is.family => {
                let message = format!("{old} and {new} are different kinds of file.");
                Err(Error::new(ErrorCode::Failed, message, "Compare two of one kind."))
            }
            [_, Some(spec)] | [Some(spec), _] => Ok(spec),
            [None, None] => {
                let specs = Format::ALL.iter().filter_map(|format| format.spec().comparison);
                let mut nouns: Vec<_> = specs.map(|spec| spec.noun).collect();
                nouns.dedup();
                let last = nouns.pop().unwrap_or_default();
                let message = format!("{new} is not {} or {last}.", nouns.join(", "));
                let hint = "Other files are compared by lines, with `belay diff`.";
                Err(Error::new(ErrorCode::Failed, message, hint))
            }
        }
    }
}

impl Compared<'_> {
    pub fn differences(&self) -> Differences {
        let (mut differences, mut unshown) =
            (self.comparison.differences(), self.comparison.unshown());
        if differences.is_empty() && self.pair.bytes[OLD] != self.pair.bytes[NEW] {
            if unshown.is_empty() {
                unshown.push(self.spec.ignores.into());
            }
            // No diff of lines shows what is left, so a script must not be given an empty list.
            differences.extend(self.spec.whole_file.map(|at| Difference {
                id: self.pair.id(self.pair.bytes),
                kind: ChangeKind::Modified,
                place: "what is not shown".into(),
                at: JsonDocument(RawValue::from_string(at.into()).unwrap_or_default()),
                old: json(()),
                new: json(()),
            }));
        }
        Differences { differences, unshown, problems: self.comparison.problems() }
    }

    pub fn show(&self, page: PageRequest) -> ComparisonPage {
        ComparisonPage {
            changes: self.comparison.show(page),
            unshown: self.comparison.unshown(),
            problems: self.comparison.problems(),
        }
    }

    pub fn decide(&self, verdict: Verdict, mut ids: BTreeSet<String>) -> Result<Decided> {
        let target = if verdict == Verdict::Accept { OLD } else { NEW };
        let bytes = self.comparison.decide(target, &mut ids).map_err(|error| {
            match self.spec.whole_file {
                Some(_) => error.with_paths(vec![OsText(self.pair.names[NEW].into())]),
                None => error,
            }
        })?;
        Ok(Decided { bytes, vanished: ids })
    }
}
