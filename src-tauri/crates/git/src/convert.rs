//! Brings git's objects and Belay's entries into one form, so that they can be compared line by line.
//!
//! Line endings and modes are always as git has them, since several in the folder can stand for the same there. For a
//! file that has a filter, the caller chooses a [`Form`].

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use belay_review::{
    ContentId, Entry, File, HunkId, MAX_TEXT_BYTES, RelPath, Texts, UncapturedReason,
};

use crate::blobs::BlobReader;
use crate::index::nul_separated;
use crate::{CommitBuilder, Object, Repository, Result, fields};

const ATTRIBUTES: [&str; 5] = ["text", "eol", "filter", "ident", "working-tree-encoding"];

/// The same for files that git filters in the same way.
pub type FilterId = HunkId;

#[derive(Clone, Copy)]
pub enum Form<'a> {
    /// As git stores it: for Git LFS, a pointer.
    Stored,
    /// As a checkout would write it, and so without what the filter drops.
    CheckedOut,
    /// As it is in the folder. The function may know which version an object stands for, from its id and its content.
    Working(&'a dyn Fn(&str, &File) -> Option<File>),
}

/// What git does to one file on its way in.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub filter: Option<FilterId>,
    /// Whether that filter is a program of the user's, whose output can be anything.
    pub has_driver: bool,
    drops_crs: bool,
    /// With `text=auto` or `core.autocrlf`, a file that was committed with CRLF keeps them.
    keeps_committed_crs: bool,
    /// The mode that every version has, where git is told not to trust the folder's.
    fixed_mode: Option<u32>,
    /// Without `core.symlinks`, a file stands for the link that was committed there.
    is_link: bool,
}

/// For a set of paths. It writes no object to the repository.
pub struct Converters {
    repository: Repository,
    by_path: HashMap<RelPath, Rules>,
    trusts_modes: bool,
    has_links: bool,
    blobs: BlobReader,
}

/// For the versions of one file.
pub struct Converter<'a> {
    pub name: &'a RelPath,
    pub texts: &'a Texts<'a>,
    pub rules: Rules,
    all: &'a Converters,
    form: Form<'a>,
    /// With its content as git stores it.
    head: (Option<&'a Object>, Entry),
    filtered: RefCell<HashMap<ContentId, File>>,
}

impl Converters {
    pub fn new(builder: &CommitBuilder, paths: &BTreeSet<RelPath>) -> Result<Self> {
        let (repository, settings) = (builder.dry_run.clone(), &builder.settings);
        let (blobs, is_auto) =
            (BlobReader::new(&repository)?, settings.flag("core.autocrlf", false));
        let git = repository.git(&[&["check-attr", "-z", "--stdin"][..], &ATTRIBUTES].concat());
        let output = git.input(nul_separated(paths)).bytes()?;
        let output: Vec<_> = fields(&output).collect();
        let rules = |triples: &[[&[u8]; 3]; ATTRIBUTES.len()]| {
            let values = triples.map(|[_, _, value]| value);
            let [text, eol, filters @ ..] = values;
            let is_given = |value: &[u8]| !matches!(value, b"unspecified" | b"unset");
            let rules = Rules {
                filter: filters.into_iter().any(is_given).then(|| FilterId::of(values)),
                has_driver: is_given(filters[0]),
                drops_crs: text != b"unset" && (is_given(text) || is_given(eol) || is_auto),
                keeps_committed_crs: text == b"auto" || !(is_given(text) || is_given(eol)),
                ..Rules::default()
            };
            Some((RelPath::new(triples[0][0])?, rules))
        };
        Ok(Self {
            by_path: output.as_chunks().0.as_chunks().0.iter().filter_map(rules).collect(),
            trusts_modes: settings.flag("core.filemode", true),
            has_links: settings.flag("core.symlinks", true),
            repository,
            blobs,
        })
    }

    pub fn filter(&self, name: &RelPath) -> Option<FilterId> {
        self.by_path.get(name)?.filter
    }

    /// `head` is what HEAD has there.
    pub fn of<'a>(
        &'a self,
        name: &'a RelPath,
        head: Option<&'a Object>,
        form: Form<'a>,
        texts: &'a Texts<'a>,
    ) -> Result<Converter<'a>> {
        let (mut rules, stored) =
            (self.by_path.get(name).copied().unwrap_or_default(), self.stored(head, texts)?);
        if let Some(file) = stored.file().filter(|_| rules.drops_crs && rules.keeps_committed_crs) {
            rules.drops_crs = rules.filter.is_some() || !has_crlf(file, texts)?;
        }
        rules.fixed_mode = (!self.trusts_modes).then(|| stored.file().map_or(0o644, |it| it.mode));
        rules.is_link = !self.has_links && matches!(stored, Entry::Link(_));
        let (head, filtered) = ((head, stored), RefCell::default());
        Ok(Converter { name, texts, rules, all: self, form, head, filtered })
    }

    /// An object just as git stores it. A submodule counts as no file.
    pub fn stored(&self, object: Option<&Object>, texts: &Texts) -> Result<Entry> {
        let Some(Object { mode, id }) = object.filter(|it| !it.is_submodule()) else {
            return Ok(Entry::Absent);
        };
        let bytes = self.blobs.read(id)?;
        Ok(match *mode {
            Object::LINK => Entry::Link(bytes.into()),
            mode => Entry::File(texts.make(bytes, plain_mode(mode))),
        })
    }
}

impl Converter<'_> {
    /// A version from the folder. Git knows no folders or pipes.
    pub fn entry(&self, entry: &Entry) -> Result<Entry> {
        match entry {
            Entry::File(file) if self.rules.is_link => {
                Ok(Entry::Link(self.texts.bytes(file)?.as_slice().into()))
            }
            Entry::File(file) => self.with_line_endings(&self.filtered(file)?, self.mode(file)),
            _ => Ok(if is_file_or_link(entry) { entry.clone() } else { Entry::Absent }),
        }
    }

    /// A version from git.
    pub fn object(&self, object: Option<&Object>) -> Result<Entry> {
        let stored = match &self.head {
            (head, stored) if *head == object => stored.clone(),
            _ => self.all.stored(object, self.texts)?,
        };
        let (Some(object), Entry::File(file)) = (object, &stored) else { return Ok(stored) };
        let known = match (self.form, self.rules.filter) {
            (Form::Stored, _) | (_, None) => Some(*file),
            (Form::CheckedOut, _) => None,
            (Form::Working(recognise), _) => recognise(&object.id, file),
        };
        self.with_line_endings(&known.map_or_else(|| self.read(&object.id), Ok)?, file.mode)
    }

    /// The mode that git would give a file in the folder.
    pub fn mode(&self, file: &File) -> u32 {
        self.rules.fixed_mode.unwrap_or(plain_mode(file.mode))
    }

    /// Whether adding a checkout of HEAD's object gives that object again. If not, the checkout may hide some of it.
    pub fn round_trips(&self) -> Result<bool> {
        let (Some(Object { id, .. }), Entry::File(_)) = &self.head else { return Ok(true) };
        let (repository, name) = (&self.all.repository, self.name);
        Ok(repository.clean(name, &repository.smudge(name, id)?)? == *id)
    }

    fn filtered(&self, file: &File) -> Result<File> {
        if self.rules.filter.is_none() || matches!(self.form, Form::Working(_)) {
            return Ok(*file);
        } else if let Some(known) = self.filtered.borrow().get(&file.content) {
            return Ok(*known);
        }
        let found = self.read(&self.all.repository.clean(self.name, &self.texts.bytes(file)?)?)?;
        self.filtered.borrow_mut().insert(file.content, found);
        Ok(found)
    }

    fn read(&self, id: &str) -> Result<File> {
        let bytes = match self.form {
            Form::Stored => self.all.blobs.read(id)?,
            _ => self.all.repository.smudge(self.name, id)?,
        };
        Ok(self.texts.make(bytes, 0))
    }

    fn with_line_endings(&self, file: &File, mode: u32) -> Result<Entry> {
        if self.rules.drops_crs && has_crlf(file, self.texts)? {
            let bytes = self.texts.bytes(file)?;
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            let parts = lines
                .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |it| [it, b"\n"]));
            let converted = parts.collect::<Vec<_>>().concat();
            // Git may take a file with a NUL or a lone CR for a binary one, so that is left for git to judge.
            if !converted.contains(&b'\r') && !converted.contains(&0) {
                return Ok(Entry::File(self.texts.make(converted, mode)));
            }
        }
        Ok(Entry::File(file.with_permissions((mode, Default::default()))))
    }
}

impl Rules {
    /// Whether git could store other bytes than these.
    pub(crate) fn may_convert(self, bytes: &[u8]) -> bool {
        self.filter.is_some() || (self.drops_crs && bytes.contains(&b'\r'))
    }
}

pub fn is_file_or_link(entry: &Entry) -> bool {
    entry.exists()
        && !entry.is_folder()
        && entry.uncaptured().is_none_or(|it| it.reason != UncapturedReason::Special)
}

/// Of a mode, git knows only whether it is executable.
pub(crate) fn plain_mode(mode: u32) -> u32 {
    if mode & 0o100 == 0 { 0o644 } else { 0o755 }
}

fn has_crlf(file: &File, texts: &Texts) -> Result<bool> {
    Ok(match file.text {
        Some(shape) => shape.crlf_lines > 0,
        None => file.size > MAX_TEXT_BYTES && texts.bytes(file)?.windows(2).any(|it| it == b"\r\n"),
    })
}
