//! Unified diffs: plain, from git, or in mails.

mod mail;

use std::iter::Peekable;

use belay_protocol::preview::{
    PatchLine, PatchLineKind, PatchPreview, PatchedFile, PreviewContent,
};

use crate::formats::{Read, Spec, TEXT};
use crate::reading::{Input, Report, lines};

pub(crate) const SPEC: Spec =
    Spec { label: Some("Patch"), extensions: &["patch", "diff"], read: Read::Text(read), ..TEXT };

fn read(input: &Input, report: &mut Report) -> PreviewContent {
    let text = input.whole_lines();
    // A lone CR is part of a patched line, unless the patch has no other line ending.
    let lines: Box<dyn Iterator<Item = &str>> =
        if text.contains('\n') { Box::new(text.lines()) } else { Box::new(lines(text)) };
    let mut parser = Parser {
        lines: (1..).zip(lines).peekable(),
        files: Vec::new(),
        subject: None,
        room: input.limit,
        cut_end: input.cut_end,
        report,
    };
    parser.run();
    let files = parser.files;
    if files.is_empty() && !text.trim().is_empty() {
        let what = match text.contains("\x1b[") {
            true => "the diff was saved with its colours. Save it again with `--color=never`",
            false => "no unified diff starts here or further on",
        };
        parser.report.syntax(1, what);
    }
    PreviewContent::Patch(PatchPreview { files })
}

struct Parser<'a, Lines: Iterator> {
    lines: Peekable<Lines>,
    files: Vec<PatchedFile>,
    subject: Option<String>,
    /// How many more lines to keep. The rest are still counted.
    room: usize,
    cut_end: bool,
    report: &'a mut Report,
}

impl<'a, Lines: Iterator<Item = (usize, &'a str)>> Parser<'a, Lines> {
    fn run(&mut self) {
        while let Some((number, line)) = self.lines.next() {
            if let Some(names) = line.strip_prefix("diff --git ") {
                let file = self.git_header(names.trim_end());
                self.begin(file);
            } else if let Some(old) = line.strip_prefix("--- ")
                && let Some(new) = self.next_after("+++ ")
            {
                self.begin(plain_header(old, new));
            } else if let Some(names) = line.strip_prefix("Binary files ")
                && let Some((old, new)) = names.trim_end_matches(" differ").split_once(" and ")
            {
                let mut file = plain_header(old, new);
                file.notes.push("Binary".into());
                self.begin(file);
            } else if line.starts_with("@@") && !self.files.is_empty() {
                self.hunk(number, line);
            } else if let Some(subject) = line.strip_prefix("Subject: ") {
                let mut subject = subject.to_owned();
                while let Some(more) = self.next_after(" ") {
                    subject.extend([" ", more]);
                }
                self.subject = Some(mail::decode_header(&subject));
            } else if let Some(encoding) = mail::body_encoding(line) {
                let what = format!(
                    "the mail is in {encoding}, which Belay does not decode. `git mailinfo` gives the patch in it"
                );
                self.report.syntax(number, what);
            }
        }
    }

    fn next_after(&mut self, prefix: &str) -> Option<&'a str> {
        self.lines
            .next_if(|(_, line)| line.starts_with(prefix))
            .map(|(_, line)| &line[prefix.len()..])
    }

    fn begin(&mut self, file: PatchedFile) {
        self.files.push(PatchedFile { subject: self.subject.take(), ..file });
    }

    fn git_header(&mut self, names: &str) -> PatchedFile {
        let (old, new) = split_git_names(names);
        let mut file = plain_header(old, new);
        while let Some(&(_, line)) = self.lines.peek() {
            let mut words = line.splitn(3, ' ');
            let [first, second, rest] = std::array::from_fn(|_| words.next().unwrap_or_default());
            match (first, second) {
                ("new", "file") => file.notes.push("New file".into()),
                ("deleted", "file") => file.notes.push("Deleted".into()),
                ("new", "mode") => file.notes.push(format!("Mode {rest}")),
                ("rename" | "copy", "from") => {
                    file.notes.push(if first == "copy" { "Copied" } else { "Renamed" }.into());
                    file.old_path = Some(unquote(rest));
                }
                ("rename" | "copy", "to") => file.path = unquote(rest),
                ("Binary", "files") | ("GIT", "binary") => file.notes.push("Binary".into()),
                ("old", "mode") | ("index" | "similarity" | "dissimilarity" | "---" | "+++", _) => {
                }
                _ => break,
            }
            self.lines.next();
        }
        file
    }

    fn hunk(&mut self, number: usize, heading: &str) {
        let Some([(mut old, mut old_left), (mut new, mut new_left)]) = ranges(heading) else {
            let what = "the hunk's heading is not of the form @@ -1,2 +1,2 @@";
            return self.report.syntax(number, what);
        };
        self.keep(PatchLineKind::Note, heading, None, None);
        while let Some(&(_, line)) = self.lines.peek() {
            let (kind, in_old, in_new) = match line.bytes().next() {
                // Mailers and editors strip the space from an empty line.
                Some(b' ') | None => (PatchLineKind::Context, true, true),
                Some(b'-') => (PatchLineKind::Removed, true, false),
                Some(b'+') => (PatchLineKind::Added, false, true),
                Some(b'\\') => (PatchLineKind::Note, false, false),
                _ => break,
            };
            if in_old && old_left == 0 || in_new && new_left == 0 {
                break;
            }
            let text = line.get(1..).unwrap_or_default();
            self.keep(kind, text, in_old.then_some(old), in_new.then_some(new));
            (old, old_left) = (old + usize::from(in_old), old_left - usize::from(in_old));
            (new, new_left) = (new + usize::from(in_new), new_left - usize::from(in_new));
            self.lines.next();
        }

        let next = self.lines.peek().map(|&(_, line)| line);
        // "-- " starts a mail's signature, and "--" a MIME boundary or the next file.
        let goes_on =
            next.is_some_and(|line| line.starts_with(['+', '-']) && !line.starts_with("--"));
        if goes_on {
            let what = "the hunk has more lines than its heading says, and those are left out";
            self.report.syntax(number, what);
        } else if old_left + new_left > 0 && !(self.cut_end && next.is_none()) {
            self.report.syntax(number, "the hunk has fewer lines than its heading says");
        }
    }

    fn keep(&mut self, kind: PatchLineKind, text: &str, old: Option<usize>, new: Option<usize>) {
        let Some(file) = self.files.last_mut() else { return };
        file.added += usize::from(kind == PatchLineKind::Added);
        file.removed += usize::from(kind == PatchLineKind::Removed);
        if self.room == 0 {
            self.report.truncated = true;
        } else {
            self.room -= 1;
            file.lines.push(PatchLine { kind, text: text.into(), old, new });
        }
    }
}

/// The start and length of each side, from `@@ -1,2 +1,3 @@`.
fn ranges(heading: &str) -> Option<[(usize, usize); 2]> {
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, length.parse::<u32>().ok()? as usize))
    };
    let (old, rest) = heading.strip_prefix("@@ -")?.split_once(" +")?;
    Some([range(old)?, range(rest.split_once(" @@")?.0)?])
}

fn plain_header(old: &str, new: &str) -> PatchedFile {
    // A tab sets off the time stamp.
    let [old, new] =
        [old, new].map(|name| unquote(name.split('\t').next().unwrap_or_default().trim_end()));
    let (path, note) = match (old.as_str(), new.as_str()) {
        ("/dev/null", new) => (new.strip_prefix("b/").unwrap_or(new), Some("New file")),
        (old, "/dev/null") => (old.strip_prefix("a/").unwrap_or(old), Some("Deleted")),
        // With no prefixes, a folder may really be named b.
        (old, new) if old == new => (new, None),
        (old, new) => match [old, new].map(|name| name.split_at_checked(2)) {
            [Some(("a/" | "b/" | "c/" | "i/", _)), Some(("a/" | "b/" | "i/" | "w/", path))] => {
                (path, None)
            }
            _ => (new, None),
        },
    };
    let notes = note.into_iter().map(String::from).collect();
    PatchedFile { path: path.into(), notes, ..Default::default() }
}

/// Names may hold spaces, but they are equally long unless the file was renamed, which later lines then spell out.
fn split_git_names(names: &str) -> (&str, &str) {
    let halves = names.split_at_checked(names.len() / 2);
    let equal = halves.and_then(|(old, new)| Some((old, new.strip_prefix(' ')?)));
    let at_prefix = || names.find(" b/").map(|space| (&names[..space], &names[space + 1..]));
    equal.or_else(at_prefix).or_else(|| names.split_once(' ')).unwrap_or((names, names))
}

/// Undoes the C-style quoting that git gives to unusual names.
fn unquote(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return name.into();
    };
    let (mut rest, mut bytes) = (quoted.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', byte @ (b'\\' | b'"'), ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
