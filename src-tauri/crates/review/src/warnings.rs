use crate::{Entry, File, FileState, Shape, Skipped};

/// Something about a change that its lines do not make plain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Warning {
    LineEndings {
        to_crlf: bool,
    },
    Bom {
        added: bool,
    },
    FinalNewline {
        added: bool,
    },
    Mode {
        old: u32,
        new: u32,
    },
    /// Belay has no copy of one side, for this reason.
    Uncaptured(Skipped),
    Overwrote,
}

pub fn warnings(state: &FileState) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let (Entry::File(old), Entry::File(new)) = (&state.base, &state.disk) {
        if let (Some(was), Some(is)) = (old.text, new.text)
            && old.size > 0
            && new.size > 0
        {
            if endings_changed(old, was, new, is) {
                warnings.push(Warning::LineEndings { to_crlf: is.crlf_lines > was.crlf_lines });
            }
            if was.bom != is.bom {
                warnings.push(Warning::Bom { added: is.bom });
            }
            if was.unterminated != is.unterminated {
                warnings.push(Warning::FinalNewline { added: was.unterminated });
            }
        }
        if old.mode != new.mode {
            warnings.push(Warning::Mode { old: old.mode, new: new.mode });
        }
    }
    warnings.extend(
        state
            .base
            .uncaptured()
            .or(state.disk.uncaptured())
            .map(|side| Warning::Uncaptured(side.reason)),
    );
    if state.hunks.iter().any(|hunk| hunk.overwrote) {
        warnings.push(Warning::Overwrote);
    }
    warnings
}

/// Whether a kind of ending came or went, or a mixed file differs by nothing but its CRs.
fn endings_changed(old: &File, was: Shape, new: &File, is: Shape) -> bool {
    let kinds = |shape: Shape| {
        (shape.crlf_lines > 0, shape.lines - u32::from(shape.unterminated) > shape.crlf_lines)
    };
    let without_crs =
        |file: &File, shape: Shape| (shape.lines, file.size - u64::from(shape.crlf_lines));
    let has_endings = ![kinds(was), kinds(is)].contains(&(false, false));
    has_endings
        && (kinds(was) != kinds(is)
            || (was.crlf_lines != is.crlf_lines && without_crs(old, was) == without_crs(new, is)))
}
