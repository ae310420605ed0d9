//! Brings git's objects and Belay's entries into one form, so that they can be compared line by line.
//!
//! A filter's output can be anything, so filtered files are compared as they are in the folder. Line endings are
//! compared as they are in git, since several in the folder can stand for the same there.

use std::collections::{BTreeSet, HashMap};

use belay_git::{Object, Repository, Settings, fields, names};
use belay_review::{Entry, File, HunkId, MAX_TEXT_BYTES, RelPath, Texts, UncapturedReason};

use super::blobs::Blobs;
use crate::fault::Result;

const ATTRIBUTES: [&str; 5] = ["text", "eol", "filter", "ident", "working-tree-encoding"];

/// What git does to one file on its way in.
#[derive(Clone, Copy, Default)]
pub struct Form {
    /// The same for files that git filters in the same way.
    pub filter: Option<HunkId>,
    drops_crs: bool,
    /// With `text=auto` or `core.autocrlf`, a file that was committed with CRLF keeps them.
    spares_committed_crs: bool,
    /// The mode that every version has, where git is told not to trust the folder's.
    fixed_mode: Option<u32>,
    /// Without `core.symlinks`, a file stands for the link that was committed there.
    is_link: bool,
}

pub struct Forms {
    by_path: HashMap<RelPath, Form>,
    trusts_modes: bool,
    has_links: bool,
    blobs: Blobs,
}

impl Forms {
    pub fn new(
        repository: &Repository,
        settings: &Settings,
        paths: &BTreeSet<RelPath>,
    ) -> Result<Self> {
        let blobs = Blobs::new(repository)?;
        let is_auto = matches!(settings.get("core.autocrlf"), Some("true" | "input"));
        let git = repository.git(&[&["check-attr", "-z", "--stdin"][..], &ATTRIBUTES].concat());
        let output = git.input(names(paths)).bytes()?;
        let output: Vec<_> = fields(&output).collect();
        let form = |triples: &[[&[u8]; 3]; ATTRIBUTES.len()]| {
            let values = triples.map(|[_, _, value]| value);
            let [text, eol, filters @ ..] = values;
            let is_given = |value: &[u8]| !matches!(value, b"unspecified" | b"unset");
            let form = Form {
                filter: filters.into_iter().any(is_given).then(|| HunkId::of(values)),
                drops_crs: text != b"unset" && (is_given(text) || is_given(eol) || is_auto),
                spares_committed_crs: text == b"auto" || !(is_given(text) || is_given(eol)),
                ..Form::default()
            };
            Some((RelPath::new(triples[0][0])?, form))
        };
        let by_path = output.as_chunks().0.as_chunks().0.iter().filter_map(form).collect();
        Ok(Self {
            by_path,
            blobs,
            trusts_modes: settings.get("core.filemode") != Some("false"),
            has_links: settings.get("core.symlinks") != Some("false"),
        })
    }

    pub fn filter(&self, path: &RelPath) -> Option<HunkId> {
        self.by_path.get(path)?.filter
    }

    /// `head` is what HEAD has there, as it is stored.
    pub fn of(&self, path: &RelPath, head: &Entry, texts: &Texts) -> Result<Form> {
        let mut form = self.by_path.get(path).copied().unwrap_or_default();
        if form.drops_crs
            && form.spares_committed_crs
            && form.filter.is_none()
            && has_crlf(head, texts)?
        {
            form.drops_crs = false;
        }
        form.fixed_mode = (!self.trusts_modes).then(|| head.file().map_or(0o644, |file| file.mode));
        form.is_link = !self.has_links && matches!(head, Entry::Link(_));
        Ok(form)
    }

    /// An object as git stores it.
    pub fn stored(&self, object: Option<&Object>, texts: &Texts) -> Result<Entry> {
        let Some(Object { mode, id }) = object.filter(|it| it.mode != Object::SUBMODULE) else {
            return Ok(Entry::Absent);
        };
        let bytes = self.blobs.read(id)?;
        Ok(match *mode {
            Object::LINK => Entry::Link(bytes.into()),
            mode => Entry::File(texts.make(bytes, plain_mode(mode))),
        })
    }
}

impl Form {
    /// Git knows no folders or pipes, and of a mode only whether it is executable.
    pub fn entry(self, entry: &Entry, texts: &Texts) -> Result<Entry> {
        let Entry::File(file) = entry else {
            return Ok(if is_for_git(entry) { entry.clone() } else { Entry::Absent });
        };
        if self.is_link {
            return Ok(Entry::Link(texts.bytes(file)?.as_slice().into()));
        }
        let mode = self.fixed_mode.unwrap_or(plain_mode(file.mode));
        if self.drops_crs && has_crlf(entry, texts)? {
            let bytes = texts.bytes(file)?;
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            let parts = lines
                .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |it| [it, b"\n"]));
            let converted = parts.collect::<Vec<_>>().concat();
            // Git may take a file with a NUL or a lone CR for a binary one, so that is left for git to judge.
            if !converted.contains(&b'\r') && !converted.contains(&0) {
                return Ok(Entry::File(texts.make(converted, mode)));
            }
        }
        Ok(Entry::File(file.with_permissions((mode, Default::default()))))
    }

    /// For what comes from git, whose modes and links are true.
    pub fn for_objects(self) -> Self {
        Self { fixed_mode: None, is_link: false, ..self }
    }

    /// Whether git could store other bytes than these.
    pub fn may_convert(self, bytes: &[u8]) -> bool {
        self.filter.is_some() || (self.drops_crs && bytes.contains(&b'\r'))
    }
}

/// Whether it is a file or a link.
pub fn is_for_git(entry: &Entry) -> bool {
    entry.exists()
        && !entry.is_folder()
        && entry.uncaptured().is_none_or(|it| it.reason != UncapturedReason::Special)
}

pub fn plain_mode(mode: u32) -> u32 {
    if mode & 0o100 == 0 { 0o644 } else { 0o755 }
}

fn has_crlf(entry: &Entry, texts: &Texts) -> Result<bool> {
    Ok(match entry.file() {
        Some(File { text: Some(shape), .. }) => shape.crlf_lines > 0,
        Some(file) if file.size > MAX_TEXT_BYTES => {
            texts.bytes(file)?.windows(2).any(|it| it == b"\r\n")
        }
        _ => false,
    })
}
