//! Sorts what was written while a check ran into its own by-products and changes to what it was testing.

use std::collections::{BTreeMap, BTreeSet};

use belay_git::{NotAddable, Repository};
use belay_ids::StepId;
use belay_review::RelPath;
use belay_store::Store;
use belay_workspace::Workspace;

use super::timeline::{NOTHING, Timeline, Version, version_change};
use crate::failure::Result;

/// The files and folders that test runners write under these names, whether or not git ignores them.
const REPORTS: &[&str] = &[
    ".coverage",
    ".eslintcache",
    ".hypothesis",
    ".nyc_output",
    ".phpunit.result.cache",
    ".rspec_status",
    ".testmondata",
    "cover.out",
    "coverage.json",
    "coverage.out",
    "coverage.txt",
    "coverage.xml",
    "htmlcov",
    "junit.xml",
    "lcov-report",
    "lcov.info",
    "playwright-report",
    "test-results",
];
const REPORT_ENDINGS: &[&str] = &[".gcda", ".gcov", ".log", ".profraw", ".pyc", ".tsbuildinfo"];

#[derive(Default)]
pub struct Writes {
    pub by_products: Vec<Version>,
    /// All else that changed.
    pub changed: BTreeSet<RelPath>,
    /// Whether one of those was there at the start, so that the run saw no one state of the files.
    pub is_mixed: bool,
}

#[derive(Default)]
struct Trace {
    /// Oldest first. Empty for a file that changed and changed back between two snapshots.
    versions: Vec<Version>,
    is_by_turn: bool,
}

/// The run began after the step `start`, and a snapshot has just been taken. The watcher saw the files `rewritten`.
pub fn classify(
    store: &Store,
    workspace: &Workspace,
    timeline: &Timeline,
    start: StepId,
    rewritten: BTreeSet<RelPath>,
) -> Result<Writes> {
    let mut traces: BTreeMap<_, _> =
        rewritten.into_iter().map(|path| (path, Trace::default())).collect();
    for step in store.steps(workspace.id(), start)? {
        for transition in store.entry_changes(step.id)? {
            let moved = version_change(&transition);
            if moved[0] != moved[1] {
                let trace = traces.entry(transition.path).or_default();
                trace.versions.extend(moved);
                trace.is_by_turn |= step.origins.iter().any(|origin| origin.is_turn());
            }
        }
    }
    let [ignored, tracked] = ignored_and_tracked(workspace, traces.keys().collect());
    let mut writes = Writes::default();
    for (path, Trace { versions, is_by_turn }) in traces {
        let counts = |version: &Version| timeline.weight(*version) != NOTHING;
        let was_there = versions.first().is_none_or(counts);
        // Git ignores settings too, and a check does not write those.
        let may_be_input = path.name().starts_with(b".env") || (was_there && is_by_turn);
        // A fixture can be named like a report.
        let is_report = is_report(&path) && !tracked.contains(&path);
        if is_report || (ignored.contains(&path) && !may_be_input) {
            writes.by_products.extend(versions.into_iter().filter(counts));
        } else if was_there || versions.last().is_some_and(counts) {
            writes.is_mixed |= was_there;
            writes.changed.insert(path);
        }
    }
    Ok(writes)
}

fn is_report(path: &RelPath) -> bool {
    let name = path.name();
    path.parts().any(|part| REPORTS.iter().any(|known| known.as_bytes() == part))
        || REPORT_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
        || name.starts_with(b".coverage.")
        || path.parent().name() == b"coverage" && name.ends_with(b".json")
}

/// The view knows which pending files are ignored, also outside a repository. Git is asked about the rest, such as
/// deleted ones.
fn ignored_and_tracked(workspace: &Workspace, paths: Vec<&RelPath>) -> [BTreeSet<RelPath>; 2] {
    let (root, view) = (workspace.root(), workspace.view());
    let (mut ignored, unknown): (BTreeSet<_>, BTreeSet<_>) =
        paths.into_iter().cloned().partition(|path| view.ignored.contains(path));
    let Some(top) = belay_git::find_top(root).filter(|_| !unknown.is_empty()) else {
        return [ignored, BTreeSet::new()];
    };
    let repository = Repository::internal(top);
    let (prefix, tracked) = (repository.prefix(root), repository.tracked(root));
    let Ok(tracked) = tracked.map(BTreeSet::from_iter) else { return [ignored, BTreeSet::new()] };
    let names = Vec::from_iter(unknown.difference(&tracked).map(|it| prefix.join(it.as_bytes())));
    let mut found = repository.not_addable(&names).unwrap_or_default();
    found.retain(|_, reason| *reason == NotAddable::Ignored);
    ignored.extend(found.keys().map(|name| name.moved(&prefix, &RelPath::default())));
    [ignored, tracked]
}
