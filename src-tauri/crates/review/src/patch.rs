//! Changes in the form that `git apply` takes.

use sha1::{Digest, Sha1};

use crate::fold::resolve_hunks;
use crate::git_folder::GIT;
use crate::lines::{diff_within, moved};
use crate::{Change, Edit, Entry, Hunk, Lines, RelPath, Result, Side, Span, Texts, diff};

/// As many lines as git gives.
const CONTEXT: u32 = 3;
const LINK_MODE: u32 = 0o120_000;

/// One side of a file, as git sees it.
struct Blob {
    mode: u32,
    lines: Lines,
    is_text: bool,
}

/// A patch from the baseline to the baseline with the `included` hunks. It leaves out what git cannot express:
/// folders, uncaptured files, and modes other than the executable bit. `changes` has no renamed folder.
pub fn patch(
    changes: &[Change],
    included: impl Fn(&Hunk) -> bool,
    texts: &Texts,
) -> Result<Vec<u8>> {
    let (in_git, others): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.paths().flat_map(RelPath::parts).any(|name| name == GIT));
    // Git refuses a patch that names its own files, but passes over comments.
    let unapplied = patch_of(&in_git, &included, texts)?;
    let comments =
        unapplied.split_inclusive(|&byte| byte == b'\n').flat_map(|line| [b"# ", line].concat());
    Ok(comments.chain(patch_of(&others, &included, texts)?).collect())
}

fn patch_of(
    changes: &[&Change],
    included: &impl Fn(&Hunk) -> bool,
    texts: &Texts,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for change in changes.iter().filter(|change| !change.is_folder) {
        let (path, state) = (&change.path, &change.state);
        if state.base.uncaptured().or(state.disk.uncaptured()).is_some() {
            continue;
        }
        let hunks: Vec<_> = state.hunks.iter().filter(|hunk| included(hunk)).collect();
        let old_path = change.old_path.as_ref().unwrap_or(path);
        let path = if hunks.iter().any(|hunk| hunk.span == Span::Rename) { path } else { old_path };
        let chosen = hunks.iter().map(|hunk| hunk.id).collect();
        let mut edits = (**state).clone();
        edits.hunks.retain(|hunk| hunk.span != Span::Rename);
        let target = resolve_hunks(path, &edits, Side::Base, &chosen, texts)?.base;
        let (old, new) = (blob(&state.base, texts)?, blob(&target, texts)?);
        match (&old, &new) {
            _ if chosen.is_empty() => {}
            (Some(was), Some(is)) if (was.mode == LINK_MODE) != (is.mode == LINK_MODE) => {
                write_file(&mut out, path, path, old.as_ref(), None, &[]);
                write_file(&mut out, path, path, None, new.as_ref(), &[]);
            }
            _ => {
                write_file(&mut out, old_path, path, old.as_ref(), new.as_ref(), &stretches(&hunks))
            }
        }
    }
    Ok(out)
}

/// Where the hunks of lines lie in the baseline and in the text that they make of it, with neighbours joined.
fn stretches(hunks: &[&Hunk]) -> Vec<Edit> {
    let (mut stretches, mut growth) = (Vec::<Edit>::new(), 0);
    for edit in hunks.iter().filter_map(|hunk| hunk.edit()) {
        let start = moved(&edit.old, growth).start;
        let new = start..start + edit.new.len() as u32;
        growth += edit.growth();
        match stretches.last_mut() {
            Some(last) if last.old.end == edit.old.start => {
                (last.old.end, last.new.end) = (edit.old.end, new.end);
            }
            _ => stretches.push(Edit { old: edit.old.clone(), new }),
        }
    }
    stretches
}

fn blob(entry: &Entry, texts: &Texts) -> Result<Option<Blob>> {
    Ok(match entry {
        Entry::File(file) => {
            let mode = if file.mode & 0o100 == 0 { 0o100_644 } else { 0o100_755 };
            Some(Blob { mode, lines: texts.lines(file)?, is_text: file.text.is_some() })
        }
        Entry::Link(target) => {
            Some(Blob { mode: LINK_MODE, lines: Lines::new(target.to_vec()), is_text: true })
        }
        _ => None,
    })
}

/// The texts are the same outside `stretches`, if there are any.
fn write_file(
    out: &mut Vec<u8>,
    old_path: &RelPath,
    new_path: &RelPath,
    old: Option<&Blob>,
    new: Option<&Blob>,
    stretches: &[Edit],
) {
    let empty = Lines::new(Vec::new());
    let (before, after) =
        (old.map_or(&empty, |blob| &blob.lines), new.map_or(&empty, |blob| &blob.lines));
    let same_bytes = before.bytes() == after.bytes();
    let mut header = match (old, new) {
        (None, Some(new)) => format!("new file mode {:o}\n", new.mode),
        (Some(old), None) => format!("deleted file mode {:o}\n", old.mode),
        (Some(old), Some(new)) if old.mode != new.mode => {
            format!("old mode {:o}\nnew mode {:o}\n", old.mode, new.mode)
        }
        _ => String::new(),
    };
    if old_path != new_path {
        header += if same_bytes { "similarity index 100%\n" } else { "" };
        header +=
            &format!("rename from {}\nrename to {}\n", quoted("", old_path), quoted("", new_path));
    }
    if header.is_empty() && same_bytes {
        return;
    }
    let (a, b) = (quoted("a/", old_path), quoted("b/", new_path));
    out.extend(format!("diff --git {a} {b}\n{header}").bytes());
    if same_bytes {
        return;
    }
    let kept_mode = old.zip(new).filter(|(old, new)| old.mode == new.mode);
    let kept_mode = kept_mode.map(|(old, _)| format!(" {:o}", old.mode));
    let is_text = [old, new].into_iter().flatten().all(|blob| blob.is_text);
    // Git checks a binary against its full id. For text the line only has to say that a link is one.
    let digits = if is_text { 7 } else { 40 };
    let (was, is, mode) = (side_id(old), side_id(new), kept_mode.unwrap_or_default());
    out.extend(format!("index {was:.digits$}..{is:.digits$}{mode}\n").bytes());
    if !is_text {
        return write_binary(out, after.bytes());
    }
    let name = |blob: Option<&Blob>, name: String| match blob {
        None => "/dev/null".into(),
        // The tab tells patch programs where a name with spaces ends.
        Some(_) if name.contains(' ') => name + "\t",
        Some(_) => name,
    };
    out.extend(format!("--- {}\n+++ {}\n", name(old, a), name(new, b)).bytes());
    let edits = match stretches {
        [] => diff(before, after),
        _ => stretches.iter().flat_map(|stretch| diff_within(before, after, stretch)).collect(),
    };
    for group in edits.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT) {
        write_hunk(out, before, after, group);
    }
}

fn write_hunk(out: &mut Vec<u8>, before: &Lines, after: &Lines, edits: &[Edit]) {
    let (first, last) = (&edits[0], &edits[edits.len() - 1]);
    let (lead, trail) =
        (first.old.start.min(CONTEXT), (before.all().end - last.old.end).min(CONTEXT));
    let range = |start: u32, end: u32| {
        let (start, end) = (start - lead, end + trail);
        format!("{},{}", start + u32::from(end > start), end - start)
    };
    let (old, new) = (range(first.old.start, last.old.end), range(first.new.start, last.new.end));
    out.extend(format!("@@ -{old} +{new} @@\n").bytes());
    let mut write = |sign: u8, text: &Lines, lines: std::ops::Range<u32>| {
        for line in text.each(&lines) {
            out.push(sign);
            out.extend_from_slice(line);
            if !line.ends_with(b"\n") {
                out.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    };
    let mut next = first.old.start - lead;
    for edit in edits {
        write(b' ', before, next..edit.old.start);
        write(b'-', before, edit.old.clone());
        write(b'+', after, edit.new.clone());
        next = edit.old.end;
    }
    write(b' ', before, next..next + trail);
}

/// Git's own format: deflated, then base 85 in lines that each start with a letter for their length.
fn write_binary(out: &mut Vec<u8>, bytes: &[u8]) {
    const DIGITS: &[u8; 85] =
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
    out.extend(format!("GIT binary patch\nliteral {}\n", bytes.len()).bytes());
    for line in miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1).chunks(52) {
        out.push(DIGITS[9 + line.len()]);
        for group in line.chunks(4) {
            let mut word = [0; 4];
            word[..group.len()].copy_from_slice(group);
            let digit = |power| u32::from_be_bytes(word) / 85u32.pow(power) % 85;
            out.extend((0..5).rev().map(|power| DIGITS[digit(power) as usize]));
        }
        out.push(b'\n');
    }
    out.push(b'\n');
}

fn side_id(blob: Option<&Blob>) -> String {
    blob.map_or_else(|| "0".repeat(40), |blob| blob_id(blob.lines.bytes()))
}

/// The name that git gives these bytes.
pub fn blob_id(bytes: &[u8]) -> String {
    let hash = Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes);
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The name, in C's quotes if it holds anything that could be misread.
fn quoted(prefix: &str, path: &RelPath) -> String {
    let is_plain = |character: char| !character.is_control() && !matches!(character, '"' | '\\');
    match std::str::from_utf8(path.as_bytes()) {
        Ok(name) if name.chars().all(is_plain) && name.trim() == name => format!("{prefix}{name}"),
        _ => {
            let escape = |&byte: &u8| match char::from(byte) {
                plain if byte.is_ascii() && is_plain(plain) => plain.to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("\"{prefix}{}\"", path.as_bytes().iter().map(escape).collect::<String>())
        }
    }
}
