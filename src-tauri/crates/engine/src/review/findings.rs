//! What reading each changed file has shown: its damage, and its change in its format's own terms.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use belay_guard::Guard;
use belay_ids::WorkspaceId;
use belay_preview::damage::{Findings, Inspector, is_inspected};
use belay_protocol::Event;
use belay_protocol::review::WarningCode;
use belay_review::{Change, ContentId, MAX_TEXT_BYTES, RelPath, Reviewer};
use belay_workspace::{Scope, Workspace};
use parking_lot::{Condvar, Mutex};

use super::structure::bytes_of;
use super::{Reviews, secrets};
use crate::paths::own_program;

/// A window's list waits this long for findings. Later ones follow with an event.
const PATIENCE: Duration = Duration::from_millis(25);

/// For each workspace, those of what is pending and of the stretch of the past that was last looked at.
#[derive(Default)]
pub struct Inspections(Mutex<HashMap<(WorkspaceId, bool), Scoped>>);

type Scoped = (Scope, Arc<Inspection>);

/// The old version, unless the file is new, and the new one.
type Contents = (Option<ContentId>, ContentId);

#[derive(Default)]
pub struct Inspection {
    progress: Mutex<Progress>,
    finished: Condvar,
}

#[derive(Default)]
struct Progress {
    found: HashMap<RelPath, (Contents, Findings)>,
    is_running: bool,
    /// Whether a list has gone out without what is being found.
    is_overdue: bool,
}

impl Inspections {
    fn of(&self, workspace: WorkspaceId, scope: Scope) -> Arc<Inspection> {
        let mut all = self.0.lock();
        let fresh = || (scope, Arc::default());
        let known = all.entry((workspace, scope == Scope::Pending)).or_insert_with(fresh);
        if known.0 != scope {
            *known = fresh();
        }
        known.1.clone()
    }
}

impl Reviews {
    /// Reads the changed files that have not been read as they are now. Unless `is_thorough`, it hardly waits for that.
    pub fn inspect(
        &self,
        (workspace, reviewer): (&Arc<Workspace>, &Reviewer),
        scope: Scope,
        is_thorough: bool,
    ) -> Arc<Inspection> {
        let inspection = self.inspections.of(workspace.id(), scope);
        if is_thorough {
            inspection.catch_up(workspace, scope, &self.secrets.guard());
            return inspection;
        }
        let view = (scope == Scope::Pending).then(|| workspace.view());
        let mut progress = inspection.progress.lock();
        if view.is_some_and(|view| progress.unread(view.changes()).is_empty()) {
            return inspection.clone();
        }
        if !std::mem::replace(&mut progress.is_running, true) {
            let (shared, workspace, events, guard) =
                (inspection.clone(), workspace.clone(), self.events, self.secrets.guard());
            let sessions = reviewer.open.iter().chain([&reviewer.session]).copied().collect();
            std::thread::spawn(move || {
                let has_news = shared.catch_up(&workspace, scope, &guard);
                let mut progress = shared.progress.lock();
                progress.is_running = false;
                shared.finished.notify_all();
                if std::mem::take(&mut progress.is_overdue) && has_news {
                    events.send(Event::Files { sessions, paths: Some(Vec::new()) });
                }
            });
            inspection.finished.wait_while_for(&mut progress, |it| it.is_running, PATIENCE);
        }
        progress.is_overdue = progress.is_running;
        inspection.clone()
    }
}

impl Inspection {
    /// Those of an earlier version stand in while a newer one is read, so that a warning does not flicker.
    pub fn findings(&self, change: &Change) -> Findings {
        let progress = self.progress.lock();
        let found = contents(change).and(progress.found.get(&change.path));
        found.map(|(_, findings)| findings.clone()).unwrap_or_default()
    }

    /// Returns whether it read any file.
    fn catch_up(&self, workspace: &Workspace, scope: Scope, guard: &Guard) -> bool {
        let outcome = workspace.read_view(scope, |view, texts| {
            let unread = self.progress.lock().unread(view.changes());
            let mut inspector = None;
            for &(change, contents) in &unread {
                let [old, new] =
                    match bytes_of(&change.state, texts).map_err(belay_workspace::Error::from) {
                        Ok(bytes) => bytes,
                        // The watcher brings this file round again.
                        Err(belay_workspace::Error::KeepsChanging(_)) => continue,
                        Err(_) => Default::default(),
                    };
                let damage = |_| {
                    let mut worker =
                        inspector.take().map_or_else(|| Inspector::start(&own_program()), Ok)?;
                    let findings = worker.inspect(change.path.as_bytes(), [&old, &new])?;
                    inspector = Some(worker);
                    Ok(findings)
                };
                let inspected: belay_protocol::Result<_> =
                    contents.0.map_or(Ok(Findings::default()), damage);
                let mut findings =
                    inspected.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
                findings.warnings.extend(secrets::added(guard, [&old, &new]));
                findings.warnings.sort_by_key(|warning| rank(warning.code));
                self.progress.lock().found.insert(change.path.clone(), (contents, findings));
            }
            Ok(!unread.is_empty())
        });
        outcome.unwrap_or(false)
    }
}

impl Progress {
    /// It forgets the files that are no longer among these.
    fn unread<'a>(&mut self, changes: &'a [Change]) -> Vec<(&'a Change, Contents)> {
        let wanted: Vec<_> =
            changes.iter().filter_map(|change| Some((change, contents(change)?))).collect();
        let paths: HashSet<_> = wanted.iter().map(|(change, _)| &change.path).collect();
        self.found.retain(|path, _| paths.contains(path));
        let is_read = |(change, contents): &(&Change, _)| {
            self.found.get(&change.path).is_some_and(|(read, _)| read == contents)
        };
        wanted.into_iter().filter(|wanted| !is_read(wanted)).collect()
    }
}

/// Nothing unless they can be inspected. A new file can only add a secret.
fn contents(change: &Change) -> Option<Contents> {
    let (old, new) = (change.state.base.file(), change.state.disk.file()?);
    let is_read = match old {
        Some(old) => old.content != new.content,
        None => new.size <= MAX_TEXT_BYTES,
    };
    let size = old.map_or(0, |old| old.size).max(new.size);
    (is_read && is_inspected(change.path.as_bytes(), size))
        .then_some((old.map(|old| old.content), new.content))
}

/// A file's row has room for its first warning only, so the most serious comes first.
fn rank(code: WarningCode) -> u8 {
    use WarningCode::*;
    match code {
        TooLarge | Uncaptured | LastCopy | Overwrote | Repository => 0,
        Secret => 1,
        Invalid | Elided | SheetRemoved | FormulaReplaced => 2,
        DroppedRows | EmptiedCells | SwappedDates => 3,
        Shrunk | OutputsDropped | OutputsStale => 4,
        RoundedIds | LeadingZeros => 5,
        Encoding => 6,
        LineEndings | Bom | Mode => 7,
        FinalNewline => 8,
    }
}
