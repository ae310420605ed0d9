//! Ignore rules, as git reads and matches them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gix_glob::wildmatch;
use gix_glob::wildmatch::Mode;

use crate::process::both;
use crate::{Repository, Result, fields};

const WILDCARDS: &[u8] = b"*?[\\";

/// The lines of one ignore file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patterns(Vec<Pattern>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Pattern {
    text: Box<[u8]>,
    /// How many bytes come before the first wildcard.
    literal: usize,
    /// Whether it is a star and then no more wildcards.
    is_suffix: bool,
    ignores: bool,
    wants_folder: bool,
    /// Whether it is for the whole path, and not for a name at any depth.
    is_anchored: bool,
}

/// The rules that apply from a repository's top, besides its `.gitignore` files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IgnoreSources {
    /// Weakest first. They need not exist.
    pub files: Vec<PathBuf>,
    pub ignore_case: bool,
}

impl Patterns {
    pub fn parse(bytes: &[u8]) -> Self {
        Self(lines(bytes).filter_map(Pattern::parse).collect())
    }

    /// The lines of a `.gitattributes` file that set or unset one attribute, so that a verdict is its value. Quoted
    /// patterns and macros are passed over.
    pub fn of_attribute(bytes: &[u8], name: &str) -> Self {
        let pattern = |line: &[u8]| {
            let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            let pattern = Pattern::parse(words.next()?).filter(|it| it.ignores)?;
            let ignores = words.rev().find_map(|word| match word {
                [b'-' | b'!', rest @ ..] => (rest == name.as_bytes()).then_some(false),
                _ => match word.strip_prefix(name.as_bytes())? {
                    b"" | b"=true" => Some(true),
                    value => value.starts_with(b"=").then_some(false),
                },
            })?;
            Some(Pattern { ignores, ..pattern })
        };
        Self(lines(bytes).filter_map(pattern).collect())
    }

    /// Whether the last line that matches ignores `path` or includes it again. The path starts at the folder that
    /// the patterns are for. The folders above it are not judged: in one that is ignored, everything is.
    pub fn verdict(&self, path: &[u8], is_folder: bool, ignore_case: bool) -> Option<bool> {
        let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
        let mut fitting = self.0.iter().rev().filter(|it| is_folder || !it.wants_folder);
        let found =
            fitting.find(|it| it.matches(if it.is_anchored { path } else { name }, ignore_case));
        found.map(|pattern| pattern.ignores)
    }
}

impl Pattern {
    fn parse(line: &[u8]) -> Option<Self> {
        let line = fields(line.strip_suffix(b"\r").unwrap_or(line)).next()?;
        let line = without_trailing_spaces(Some(line).filter(|it| !it.starts_with(b"#"))?);
        let (ignores, text) = line.strip_prefix(b"!").map_or((true, line), |rest| (false, rest));
        let (wants_folder, text) = text.strip_suffix(b"/").map_or((false, text), |it| (true, it));
        let is_anchored = text.contains(&b'/');
        let text = text.strip_prefix(b"/").unwrap_or(text);
        let literal = |text: &[u8]| text.iter().take_while(|it| !WILDCARDS.contains(it)).count();
        let (first, rest) = text.split_first()?;
        Some(Self {
            text: text.into(),
            literal: literal(text),
            is_suffix: !is_anchored && *first == b'*' && literal(rest) == rest.len(),
            ignores,
            wants_folder,
            is_anchored,
        })
    }

    fn matches(&self, text: &[u8], ignore_case: bool) -> bool {
        let same = |a: &[u8], b: &[u8]| a == b || (ignore_case && a.eq_ignore_ascii_case(b));
        if self.is_suffix {
            let start = text.len().checked_sub(self.text.len() - 1);
            return start.is_some_and(|start| same(&text[start..], &self.text[1..]));
        }
        let (prefix, glob) = self.text.split_at(self.literal);
        let Some((start, rest)) = text.split_at_checked(self.literal) else { return false };
        let case = if ignore_case { Mode::IGNORE_CASE } else { Mode::empty() };
        same(start, prefix)
            && wildmatch(glob.into(), rest.into(), case | Mode::NO_MATCH_SLASH_LITERAL)
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).split(|&byte| byte == b'\n')
}

/// A space after a backslash stays.
fn without_trailing_spaces(line: &[u8]) -> &[u8] {
    let (mut at, mut end) = (0, 0);
    while let Some(&byte) = line.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte != b' ' {
            end = at.min(line.len());
        }
    }
    &line[..end]
}

impl Repository {
    pub fn ignore_sources(&self) -> Result<IgnoreSources> {
        let chosen =
            || self.git(&["config", "-z", "--path", "--get", "core.excludesFile"]).answer();
        let exclude = || self.git_path("info/exclude");
        let ((chosen, exclude), settings) = both(|| both(chosen, exclude), || self.settings())?;
        let folder = |name| self.variable(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let global = match chosen {
            Some(answer) => {
                fields(&answer).find(|it| !it.is_empty()).map(|it| OsStr::from_bytes(it).into())
            }
            None => folder("XDG_CONFIG_HOME")
                .or_else(|| Some(folder("HOME")?.join(".config")))
                .map(|folder| folder.join("git/ignore")),
        };
        let files = global.map(|file| self.top.join(file)).into_iter().chain([exclude]).collect();
        Ok(IgnoreSources { files, ignore_case: settings.flag("core.ignorecase", false) })
    }
}
