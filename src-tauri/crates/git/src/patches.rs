//! Git's own diff, file by file, for the sheets that show what will land.

use crate::raw::{Record, take_record};
use crate::{Delta, Repository, Result};

/// Of text, for one file and for all: more than anyone reads in a sheet. Lines beyond these are still counted.
const FILE_BYTES: usize = 256 << 10;
const TOTAL_BYTES: usize = 4 << 20;
const HEADER: &[u8] = b"diff --git ";

#[derive(Default)]
pub struct Patch {
    /// From the top of the checkout.
    pub path: Vec<u8>,
    pub old_path: Option<Vec<u8>>,
    /// Such as "new" or "binary".
    pub note: String,
    pub added: u32,
    pub removed: u32,
    pub text: String,
    pub is_cut: bool,
}

impl Repository {
    /// `command` is `diff-tree` or `diff-index`.
    pub fn patches(&self, command: &str, compared: [&str; 2]) -> Result<Vec<Patch>> {
        let settings = ["-c", "core.bigFileThreshold=8m", "-c", "diff.suppressBlankEmpty=false"];
        let options =
            ["-r", "-z", "--raw", "--patch", "--find-renames", "--ignore-submodules=none"];
        let git = self.git(&[&settings[..], &[command], &options, &compared, &["--"]].concat());
        let mut rest = &git.bytes()?[..];
        let records = Vec::from_iter(std::iter::from_fn(|| take_record(&mut rest)));
        let lines = rest.strip_prefix(b"\0").unwrap_or(rest).split_inclusive(|&byte| byte == b'\n');
        let (lines, mut room) = (Vec::from_iter(lines), TOTAL_BYTES);
        let mut sections = lines.chunk_by(|_, next| !next.starts_with(HEADER));
        let patch = |record: Record| {
            let (path, old_path) = (record.path.into(), record.old_path.map(Vec::from));
            let mut file = Patch { path, old_path, note: note(&record).into(), ..Patch::default() };
            // Git shows a change of type as a deletion and an addition.
            for section in sections.by_ref().take(if record.status == 'T' { 2 } else { 1 }) {
                if section.iter().any(|line| line.starts_with(b"Binary files ")) {
                    file.note = format!("{} binary", file.note).trim_start().into();
                }
                for line in section.iter().skip_while(|line| !line.starts_with(b"@@")) {
                    file.added += u32::from(line.starts_with(b"+"));
                    file.removed += u32::from(line.starts_with(b"-"));
                    file.is_cut |= line.len() > room || file.text.len() + line.len() > FILE_BYTES;
                    if !file.is_cut {
                        file.text += &String::from_utf8_lossy(line);
                        room -= line.len();
                    }
                }
            }
            file
        };
        Ok(records.into_iter().map(patch).collect())
    }
}

fn note(Record { status, object: Delta { before, after }, .. }: &Record) -> &'static str {
    match (status, [before, after].map(|it| it.as_ref().map_or(0, |it| it.mode))) {
        ('A', _) => "new",
        ('D', _) => "deleted",
        ('T', _) => "changed in type",
        (_, [0o100_644, 0o100_755]) => "now executable",
        (_, [0o100_755, 0o100_644]) => "no longer executable",
        _ => "",
    }
}
