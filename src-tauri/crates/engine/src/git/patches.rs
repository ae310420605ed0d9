//! Git's own diff, file by file, for the sheets that show what will land.

use belay_git::Repository;
use belay_protocol::OsText;
use belay_protocol::commit::FilePatch;

use crate::fault::Result;

/// Of text, for one file and for all. Lines beyond these are still counted.
const FILE_BYTES: usize = 256 << 10;
const TOTAL_BYTES: usize = 4 << 20;
const HEADER: &[u8] = b"diff --git ";

/// `command` is `diff-tree` or `diff-index`, with what it compares. The paths are from the top of the checkout.
pub fn patches(repository: &Repository, command: &[&str]) -> Result<Vec<FilePatch>> {
    let settings = ["-c", "core.bigFileThreshold=8m", "-c", "diff.suppressBlankEmpty=false"];
    let options = ["-r", "-z", "--raw", "--patch", "--find-renames", "--ignore-submodules=none"];
    let (verb, compared) = command.split_at(1);
    let output =
        repository.git(&[&settings[..], verb, &options, compared, &["--"]].concat()).bytes()?;
    let (mut files, mut rest) = (Vec::new(), &output[..]);
    while rest.starts_with(b":") {
        files.push(record(&mut rest));
    }
    let lines = rest.strip_prefix(b"\0").unwrap_or(rest).split_inclusive(|&byte| byte == b'\n');
    let lines: Vec<_> = lines.collect();
    let (mut sections, mut room) =
        (lines.chunk_by(|_, next| !next.starts_with(HEADER)), TOTAL_BYTES);
    for (file, parts) in &mut files {
        for section in sections.by_ref().take(*parts) {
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
    }
    Ok(files.into_iter().map(|(file, _)| file).collect())
}

/// Takes one record of the raw format. It also gives how many sections of the patch are that file's.
fn record(rest: &mut &[u8]) -> (FilePatch, usize) {
    let mut field = || {
        let all = *rest;
        let end = all.iter().position(|&byte| byte == 0).unwrap_or(all.len());
        *rest = all.get(end + 1..).unwrap_or_default();
        all[..end].to_vec()
    };
    let words = String::from_utf8_lossy(&field()[1..]).into_owned();
    let words: Vec<_> = words.split(' ').collect();
    let status = words.last().and_then(|word| word.chars().next());
    let note = match (status, &words[..]) {
        (Some('A'), _) => "new",
        (Some('D'), _) => "deleted",
        (Some('T'), _) => "changed in type",
        (_, ["100644", "100755", ..]) => "now executable",
        (_, ["100755", "100644", ..]) => "no longer executable",
        _ => "",
    };
    let old_path = (status == Some('R')).then(|| OsText(field()));
    let path = OsText(field());
    let file = FilePatch {
        path,
        old_path,
        note: note.into(),
        added: 0,
        removed: 0,
        text: String::new(),
        is_cut: false,
    };
    // Git shows a change of type as a deletion and an addition.
    (file, if status == Some('T') { 2 } else { 1 })
}
