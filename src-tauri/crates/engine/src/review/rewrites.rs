//! Decisions on cells, values and blocks, and repairs, as the review model takes them.

use std::collections::{BTreeMap, BTreeSet};

use belay_preview::compare::{Comparer, Inputs, file_prefix, file_prefix_in};
use belay_preview::damage::Inspector;
use belay_protocol::ErrorCode;
use belay_protocol::compare::CompareOptions;
use belay_protocol::review::Verdict;
use belay_review::{Entry, FileState, RelPath, Rewrite, Rewritten, Side, Texts};
use belay_workspace::{ScanMode, Workspace};

use super::structure::{Comparisons, bytes_of};
use crate::failure::{Result, failure, refused};
use crate::paths::own_program;

/// One rewrite for each file that these differences are in.
pub fn decisions<'a>(
    comparisons: &'a Comparisons,
    workspace: &Workspace,
    (verdict, side): (Verdict, Side),
    ids: Vec<String>,
    options: CompareOptions,
    skip_vanished: bool,
) -> Result<Vec<Rewrite<'a>>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    workspace.refresh(ScanMode::Incremental)?;
    let view = workspace.view();
    let by_mark: BTreeMap<_, _> =
        view.pending.keys().map(|path| (file_prefix(path.as_bytes()), path)).collect();
    let mut by_path: BTreeMap<&RelPath, BTreeSet<String>> = BTreeMap::new();
    for id in ids {
        match file_prefix_in(&id).and_then(|mark| by_mark.get(&mark)) {
            Some(path) => drop(by_path.entry(path).or_default().insert(id)),
            None if skip_vanished => {}
            None => {
                let message =
                    format!("A change has been edited or decided since it was shown ({id}).");
                let hint = "Nothing was written. Look at the changes again.";
                return Err(failure(ErrorCode::Stale, message, hint));
            }
        }
    }

    let rewrite = |(path, ids): (&RelPath, BTreeSet<String>)| {
        let inputs = Inputs { options: options.clone(), ..Inputs::of(path.as_bytes()) };
        let chosen = ids.clone();
        let make = move |state: &FileState, texts: &Texts| {
            let (own, other) = (state.side(side), state.side(side.other()));
            let Some(file) = own.file().or(other.file()).filter(|_| !state.hunks.is_empty()) else {
                return Ok(Rewritten { entry: own.clone(), is_stale: true });
            };
            let settle = |comparer: &mut Comparer| {
                let decided = comparer.decide(verdict, chosen.clone())?;
                // Deciding all that an added or deleted file holds is deciding the file.
                let is_whole = !(own.exists() && other.exists())
                    && comparer.differences()?.differences.iter().all(|it| chosen.contains(&it.id));
                let entry = match is_whole {
                    true => other.clone(),
                    false => Entry::File(texts.make_with(decided.bytes, file.permissions())),
                };
                Ok(Rewritten { entry, is_stale: !decided.vanished.is_empty() })
            };
            Ok(comparisons.ask(&inputs, (state, texts), false, settle)?)
        };
        Rewrite { path: path.clone(), ids, make: Box::new(make) }
    };
    Ok(by_path.into_iter().map(rewrite).collect())
}

pub fn repair(path: RelPath, encoding: Option<String>) -> Rewrite<'static> {
    let name = path.clone();
    let make = move |state: &FileState, texts: &Texts| {
        let entry = match (&state.base, &state.disk) {
            (Entry::File(old), Entry::File(new)) if old.content != new.content => {
                let bytes = bytes_of(state, texts)?;
                let repaired = Inspector::start(&own_program()).and_then(|mut inspector| {
                    inspector.repair(name.as_bytes(), [&bytes[0], &bytes[1]], encoding.as_deref())
                });
                Entry::File(texts.make_with(repaired.map_err(refused)?, old.permissions()))
            }
            (Entry::File(_), Entry::File(_)) => state.base.clone(),
            _ => state.disk.clone(),
        };
        Ok(Rewritten { entry, is_stale: false })
    };
    Rewrite { path, ids: BTreeSet::new(), make: Box::new(make) }
}
