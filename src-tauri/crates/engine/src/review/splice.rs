//! Puts typed lines into a file's bytes. Its encoding, byte order mark, line endings and final newline stay, and so
//! does every byte of a line that reads the same afterwards.

use std::ops::Range;

use belay_protocol::words::counted;
use belay_review::{Lines, MAX_TEXT_BYTES, diff};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why not, as a clause, and the way forward.
pub type Refusal = (String, &'static str);

const ELSEWHERE: &str = "Use your own editor.";
const OTHER_ENCODING: &str = "Choose the file's encoding, and edit it again.";

pub fn splice(
    bytes: &[u8],
    encoding: &'static Encoding,
    range: Range<u32>,
    text: &str,
) -> Result<Vec<u8>, Refusal> {
    if text.contains('\0') || text.len() as u64 > MAX_TEXT_BYTES {
        return Err(("the new text holds a NUL, or is over 8 MiB".into(), ELSEWHERE));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((encoding, 0));
    let ((mark, body), has_nul) = (bytes.split_at(mark), bytes.contains(&0));
    let is_marked = !mark.is_empty() && range.start == 0;
    let text = text.strip_prefix('\u{feff}').filter(|_| is_marked).unwrap_or(text);
    let body = if encoding.is_ascii_compatible() && !has_nul {
        splice_lines(body, encoding, range, text)?
    } else if [UTF_16LE, UTF_16BE].contains(&encoding) && has_nul {
        let old = encoding.decode_without_bom_handling_and_without_replacement(body);
        let old = old.ok_or_else(|| (not_valid(encoding), ELSEWHERE))?;
        let new = splice_lines(old.as_bytes(), UTF_8, range, text)?;
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        String::from_utf8_lossy(&new).encode_utf16().flat_map(unit).collect()
    } else {
        return Err(("it is not text whose lines can be replaced".into(), ELSEWHERE));
    };
    Ok([mark, &body].concat())
}

fn not_valid(encoding: &'static Encoding) -> String {
    format!("some of its bytes are not {}", encoding.name())
}

/// A line's text and its ending.
fn parts(line: &[u8]) -> (&[u8], &[u8]) {
    let ending = [&b"\r\n"[..], b"\n"].into_iter().find(|ending| line.ends_with(ending));
    line.split_at(line.len() - ending.map_or(0, <[u8]>::len))
}

/// For an encoding in which the byte LF ends a line.
fn splice_lines(
    bytes: &[u8],
    encoding: &'static Encoding,
    range: Range<u32>,
    text: &str,
) -> Result<Vec<u8>, Refusal> {
    let old: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').map(parts).collect();
    let (start, end) = (range.start as usize, range.end as usize);
    let Some(replaced) = old.get(start..end) else {
        return Err((format!("it has only {}", counted(old.len(), "line")), "Look at it again."));
    };
    let typed: Vec<_> = text.lines().collect();
    let shown: Vec<_> =
        replaced.iter().map(|it| encoding.decode_without_bom_handling(it.0).0).collect();
    let is_valid = !encoding.decode_without_bom_handling(bytes).1;
    // Only the last line can lack one.
    let ending_near = |index: usize| {
        let earlier = old.iter().take(index + 1).rev();
        earlier.map(|it| it.1).find(|ending| !ending.is_empty()).unwrap_or(b"\n")
    };

    let (mut new, mut kept_from) = (Vec::new(), 0);
    for edit in diff(&joined(&shown), &joined(&typed)) {
        let gone = start + edit.old.start as usize..start + edit.old.end as usize;
        new.extend(old[kept_from..gone.start].iter().map(|it| (it.0.into(), it.1)));
        kept_from = gone.end;
        for (offset, line) in
            typed[edit.new.start as usize..edit.new.end as usize].iter().enumerate()
        {
            // Its stray bytes would be lost, or it would end up in two encodings.
            if !is_valid && !line.is_ascii() {
                return Err((not_valid(encoding), OTHER_ENCODING));
            }
            let (encoded, _, is_lossy) = encoding.encode(line);
            if is_lossy {
                let reason = format!("{} cannot hold all of the new text", encoding.name());
                return Err((reason, "Leave out the characters that it lacks."));
            }
            new.push((encoded, ending_near((gone.start + offset).min(gone.end.saturating_sub(1)))));
        }
    }
    new.extend(old[kept_from..].iter().map(|it| (it.0.into(), it.1)));

    let is_unterminated = old.last().is_some_and(|it| it.1.is_empty());
    let mut bytes = Vec::with_capacity(bytes.len() + text.len());
    for (index, (line, ending)) in new.iter().enumerate() {
        bytes.extend_from_slice(line);
        if index + 1 < new.len() || !is_unterminated || line.is_empty() {
            bytes.extend_from_slice(if ending.is_empty() {
                ending_near(old.len())
            } else {
                ending
            });
        }
    }
    Ok(bytes)
}

fn joined(lines: &[impl AsRef<str>]) -> Lines {
    Lines::new(lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect::<String>().into_bytes())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

    use super::*;

    fn edited(old: &str, range: Range<u32>, text: &str) -> String {
        String::from_utf8(splice(old.as_bytes(), UTF_8, range, text).unwrap()).unwrap()
    }

    #[test]
    fn lines_are_replaced_inserted_and_deleted() {
        assert_eq!(edited("a\nb\nc\n", 1..2, "x\ny"), "a\nx\ny\nc\n");
        assert_eq!(edited("a\nb\n", 2..2, "c\n"), "a\nb\nc\n");
        assert_eq!(edited("a\nb\n", 0..1, ""), "b\n");
        assert_eq!(edited("a\nb\n", 0..1, "\n"), "\nb\n");
        assert_eq!(edited("", 0..0, "a"), "a\n");
    }

    #[test]
    fn endings_the_mark_and_a_missing_final_newline_stay() {
        assert_eq!(edited("a\r\nb\r\n", 0..0, "x\ny\n"), "x\r\ny\r\na\r\nb\r\n");
        assert_eq!(edited("a\nb\n", 0..1, "x\r\n"), "x\nb\n");
        assert_eq!(edited("a\r\nb\nc\r\n", 0..3, "a\nB\nc\nd\n"), "a\r\nB\nc\r\nd\r\n");
        assert_eq!(edited("a\r\nb", 2..2, "c\n"), "a\r\nb\r\nc");
        assert_eq!(edited("a\nb", 1..2, "B\n"), "a\nB");
        for typed in ["x\n", "\u{feff}x\n"] {
            assert_eq!(edited("\u{feff}a\nb\n", 0..1, typed), "\u{feff}x\nb\n");
        }
    }

    #[test]
    fn the_encoding_stays() {
        assert_eq!(splice(b"\xe9\nb\n", WINDOWS_1252, 1..2, "€\n").unwrap(), b"\xe9\n\x80\n");
        assert_eq!(splice(b"a\n", SHIFT_JIS, 0..1, "語\n").unwrap(), b"\x8c\xea\n");
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        let edited = splice(&utf16("\u{feff}a\r\nb\r\n"), UTF_8, 1..2, "🙂\n");
        assert_eq!(edited.unwrap(), utf16("\u{feff}a\r\n🙂\r\n"));
    }

    #[test]
    fn bytes_that_did_not_decode_are_kept_or_the_edit_is_refused() {
        let old = b"caf\xe9\nb\n";
        assert_eq!(splice(old, UTF_8, 0..2, "caf\u{fffd}\nB\n").unwrap(), b"caf\xe9\nB\n");
        for typed in ["Caf\u{fffd}\nb\n", "caf\u{fffd}\né\n"] {
            assert_eq!(splice(old, UTF_8, 0..2, typed).unwrap_err().1, OTHER_ENCODING);
        }
    }

    #[test]
    fn what_cannot_be_written_is_refused() {
        assert!(splice(b"a\n", WINDOWS_1252, 0..1, "語\n").is_err());
        assert!(splice(b"a\0\n", UTF_8, 0..1, "b\n").is_err());
        assert!(splice(b"a\n", UTF_8, 0..1, "\0\n").is_err());
        assert_eq!(splice(b"a\n", UTF_8, 1..u32::MAX, "").unwrap_err().0, "it has only 1 line");
    }
}
