use crate::{Entry, FileState, Skipped};

/// Something about a change that takes no reading of the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Warning {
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
    if let (Entry::File(old), Entry::File(new)) = (&state.base, &state.disk)
        && old.mode != new.mode
    {
        warnings.push(Warning::Mode { old: old.mode, new: new.mode });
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
