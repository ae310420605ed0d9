use crate::{FileState, UncapturedReason};

/// Something about a change that takes no reading of the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Warning {
    Mode {
        old: u32,
        new: u32,
    },
    /// Belay has no copy of one side, for this reason.
    Uncaptured(UncapturedReason),
    Overwrote,
    Owner,
    /// Extended attributes, which include ACLs.
    Attributes,
    MovedIn,
}

/// The most serious first.
pub fn warnings(state: &FileState) -> Vec<Warning> {
    let mut warnings = Vec::new();
    warnings.extend(state.is_moved_in().then_some(Warning::MovedIn));
    let uncaptured = state.base.uncaptured().or(state.disk.uncaptured()).map(|it| it.reason);
    warnings.extend(uncaptured.filter(|_| state.base != state.disk).map(Warning::Uncaptured));
    if state.hunks.iter().any(|hunk| hunk.overwrote) {
        warnings.push(Warning::Overwrote);
    }
    if let Some(((old, had), (new, has))) = state.base.permissions().zip(state.disk.permissions())
        && !state.swaps_folder()
    {
        warnings.extend((old != new).then_some(Warning::Mode { old, new }));
        warnings.extend((had.owner() != has.owner()).then_some(Warning::Owner));
        warnings.extend((had.extended() != has.extended()).then_some(Warning::Attributes));
    }
    warnings
}
