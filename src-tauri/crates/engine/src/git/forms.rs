//! Brings git's objects and Belay's entries into one form, so that they can be compared line by line.
//!
//! A filter's output can be anything, so filtered files are compared as they are in the folder. Line endings are
//! compared as they are in git, since several in the folder can stand for the same there.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, ChildStdout};

use belay_git::{Object, Repository, fields};
use belay_review::{Entry, File, MAX_TEXT_BYTES, RelPath, Texts};

use super::fault::not_run;
use crate::fault::Result;

const ATTRIBUTES: [&str; 5] = ["text", "eol", "filter", "ident", "working-tree-encoding"];

/// What git does to one file on its way in.
#[derive(Clone, Copy, Default)]
pub struct Form {
    is_filtered: bool,
    drops_crs: bool,
    /// With `text=auto` or `core.autocrlf`, a file that was committed with CRLF keeps them.
    spares_committed_crs: bool,
    /// The mode that every version has, where git is told not to trust the folder's.
    fixed_mode: Option<u32>,
}

pub struct Forms<'a> {
    repository: &'a Repository,
    by_path: HashMap<RelPath, Form>,
    trusts_modes: bool,
    reader: Child,
    answers: BufReader<ChildStdout>,
}

impl<'a> Forms<'a> {
    pub fn new<'p>(
        repository: &'a Repository,
        paths: impl Iterator<Item = &'p RelPath>,
    ) -> Result<Self> {
        let is_auto =
            matches!(repository.setting("core.autocrlf")?.as_deref(), Some("true" | "input"));
        let trusts_modes = repository.setting("core.filemode")?.is_none_or(|it| it != "false");
        let names: Vec<_> = paths.flat_map(|path| [path.as_bytes(), b"\0"].concat()).collect();
        let git = repository.git(&[&["check-attr", "-z", "--stdin"][..], &ATTRIBUTES].concat());
        let output = git.input(names).bytes()?;
        let output: Vec<_> = fields(&output).collect();
        let form = |triples: &[[&[u8]; 3]; ATTRIBUTES.len()]| {
            let [text, eol, filters @ ..] = triples.map(|[_, _, value]| value);
            let is_given = |value: &[u8]| !matches!(value, b"unspecified" | b"unset");
            let form = Form {
                is_filtered: filters.into_iter().any(is_given),
                drops_crs: text != b"unset" && (is_given(text) || is_given(eol) || is_auto),
                spares_committed_crs: text == b"auto" || !(is_given(text) || is_given(eol)),
                fixed_mode: None,
            };
            Some((RelPath::new(triples[0][0])?, form))
        };
        let by_path = output.as_chunks().0.as_chunks().0.iter().filter_map(form).collect();
        let mut reader = repository.git(&["cat-file", "--batch"]).converse()?;
        let answers =
            reader.stdout.take().ok_or_else(|| not_run(io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { repository, by_path, trusts_modes, reader, answers: BufReader::new(answers) })
    }

    /// The form of a path, and HEAD's version in it.
    pub fn of(
        &mut self,
        path: &RelPath,
        head: Option<&Object>,
        texts: &Texts,
    ) -> Result<(Form, Entry)> {
        let mut form = self.by_path.get(path).copied().unwrap_or_default();
        let entry = self.read(path, head, Form { drops_crs: false, ..form }, texts)?;
        if form.spares_committed_crs && !form.is_filtered && has_crlf(&entry, texts)? {
            form.drops_crs = false;
        }
        form.fixed_mode =
            (!self.trusts_modes).then(|| entry.file().map_or(0o644, |file| file.mode));
        Ok((form, form.entry(&entry, texts)?))
    }

    pub fn read(
        &mut self,
        path: &RelPath,
        object: Option<&Object>,
        form: Form,
        texts: &Texts,
    ) -> Result<Entry> {
        let Some(Object { mode, id }) = object else { return Ok(Entry::Absent) };
        if *mode == Object::LINK {
            return Ok(Entry::Link(self.blob(id).map_err(not_run)?.into()));
        }
        let bytes = match form.is_filtered {
            true => self
                .repository
                .git(&["cat-file", "--filters"])
                .arg(path_option(path))
                .arg(id)
                .bytes()?,
            false => self.blob(id).map_err(not_run)?,
        };
        Form { fixed_mode: None, ..form }.entry(&Entry::File(texts.make(bytes, *mode)), texts)
    }

    fn blob(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let requests = self.reader.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let size =
            size.ok_or_else(|| io::Error::other(format!("the repository lacks the object {id}")))?;
        let mut bytes = vec![0; size + 1];
        self.answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Forms<'_> {
    fn drop(&mut self) {
        let _ = self.reader.kill();
        let _ = self.reader.wait();
    }
}

impl Form {
    /// Git knows no folders, and of a mode only whether it is executable.
    pub fn entry(self, entry: &Entry, texts: &Texts) -> Result<Entry> {
        let Entry::File(file) = entry else {
            return Ok(if entry.is_folder() { Entry::Absent } else { entry.clone() });
        };
        let mode = self.fixed_mode.unwrap_or(if file.mode & 0o100 == 0 { 0o644 } else { 0o755 });
        if self.drops_crs && has_crlf(entry, texts)? {
            let bytes = texts.bytes(file)?;
            let lines = bytes.split_inclusive(|&byte| byte == b'\n');
            let parts = lines
                .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |it| [it, b"\n"]));
            let converted: Vec<_> = parts.flatten().copied().collect();
            // Git may take a file with a NUL or a lone CR for a binary one, so that is left for git to judge.
            if !converted.contains(&b'\r') && !converted.contains(&0) {
                return Ok(Entry::File(texts.make(converted, mode)));
            }
        }
        Ok(Entry::File(file.with_permissions((mode, Default::default()))))
    }

    /// Whether git could store other bytes than these.
    pub fn may_convert(self, bytes: &[u8]) -> bool {
        self.is_filtered || (self.drops_crs && bytes.contains(&b'\r'))
    }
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

/// Tells git whose attributes apply to some bytes.
pub fn path_option(path: &RelPath) -> std::ffi::OsString {
    OsStr::from_bytes(&[b"--path=", path.as_bytes()].concat()).into()
}
