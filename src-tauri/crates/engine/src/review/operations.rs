//! Accept, revert, repair, restore and redo: from a request to the workspace, and back to its outcome.

use std::collections::BTreeSet;

use belay_ids::SessionId;
use belay_preview::compare::file_prefix_in;
use belay_protocol::review::*;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{Entry, RelPath, Selection, Side, Transition};
use belay_store::SessionRow;
use belay_workspace::{Action, OperationResult, Request, Workspace};

use super::{Reviews, conflicts, describe, known_path, notes, overview, rewrites, timeline};
use crate::failure::{Result, failure, wire, wire_path};
use crate::paths::{inside, on_disk};

impl Reviews {
    pub(super) fn decide_now(
        &self,
        session: &SessionRow,
        (verdict, target): (Verdict, Target),
        options: OperationOptions,
    ) -> Result<Outcome> {
        let skip_vanished = options.skip_conflicts;
        let model_verdict = match verdict {
            Verdict::Accept => belay_review::Verdict::Accept,
            Verdict::Revert => belay_review::Verdict::Revert,
        };
        self.apply(session, options, |workspace| {
            let mut rewrites = Vec::new();
            let selection = match target {
                Target::All => Selection::Paths([RelPath::default()].into()),
                Target::Paths { paths } => Selection::Paths(all_known(workspace, &paths)?),
                Target::Hunks { ids, .. } if ids.iter().any(|id| overview::is_group_id(id)) => {
                    let reviewer = self.sessions.reviewer(session)?;
                    return self.decide_groups((workspace, &reviewer), model_verdict, &ids);
                }
                Target::Hunks { ids, options } => {
                    let (differences, hunks): (Vec<_>, Vec<_>) =
                        ids.into_iter().partition(|id| file_prefix_in(id).is_some());
                    let (verdict, options) =
                        ((verdict, model_verdict.side()), options.unwrap_or_default());
                    rewrites = rewrites::decisions(
                        &self.comparisons,
                        workspace,
                        verdict,
                        differences,
                        options,
                        skip_vanished,
                    )?;
                    Selection::Hunks(hunk_ids(&hunks)?)
                }
                Target::Shown { files } => Selection::Shown(
                    files
                        .iter()
                        .map(|file| Ok((inside(&file.path)?, hunk_ids(&file.ids)?)))
                        .collect::<Result<_>>()?,
                ),
                Target::Lines { id, old, new } => Selection::Lines {
                    id: hunk_id(&id)?,
                    old: old.into_iter().collect(),
                    new: new.into_iter().collect(),
                },
                Target::Turn { number } if verdict == Verdict::Revert => {
                    return Ok(Action::RevertTurn(number));
                }
                Target::Turn { number } => Selection::Turn(number),
            };
            Ok(Action::Decide(model_verdict, selection, rewrites))
        })
    }

    pub fn repair(&self, Repair { session, path, encoding, options }: Repair) -> Result<Outcome> {
        self.operate(session, options, |workspace| {
            let path = known_path(workspace, &path)?;
            if on_disk(workspace.root(), &path).is_dir() {
                let name = if path.is_root() { ".".into() } else { path.to_string() };
                let message = format!("{name} is a folder.");
                return Err(failure(ErrorCode::Invalid, message, "Name the file to repair."));
            }
            Ok(Action::Repair(rewrites::repair(path, encoding)))
        })
    }

    pub fn restore(&self, Restore { session, turn, options }: Restore) -> Result<Outcome> {
        self.operate(session, options, |_| Ok(Action::Restore(turn)))
    }

    pub fn claim_changes(
        &self,
        ClaimChanges { session, paths, options }: ClaimChanges,
    ) -> Result<Outcome> {
        self.operate(session, options, |workspace| Ok(Action::Mine(all_known(workspace, &paths)?)))
    }

    pub fn redo(&self, Redo { session, options }: Redo) -> Result<Outcome> {
        self.operate(session, options, |_| Ok(Action::Redo))
    }

    pub(super) fn operate<'a>(
        &self,
        session: SessionId,
        options: OperationOptions,
        action: impl FnOnce(&Workspace) -> Result<Action<'a>>,
    ) -> Result<Outcome> {
        self.apply(&self.decidable(session)?, options, action)
    }

    pub(super) fn decidable(&self, session: SessionId) -> Result<SessionRow> {
        let session = self.sessions.get(session)?;
        if !session.is_open() {
            let hint =
                "Reopen it, or make a new session in its folder, which takes over what is pending.";
            return Err(failure(ErrorCode::Failed, "This session is completed.", hint));
        }
        Ok(session)
    }

    fn apply<'a>(
        &self,
        session: &SessionRow,
        options: OperationOptions,
        action: impl FnOnce(&Workspace) -> Result<Action<'a>>,
    ) -> Result<Outcome> {
        let OperationOptions {
            dry_run,
            expect,
            others,
            skip_conflicts,
            explain,
            choices,
            keep_commits,
            after_turn,
        } = options;
        if after_turn == Some(true) {
            let message = "Only a revert can wait for a turn to end.";
            let hint = "Do it now, or once the turn has ended.";
            return Err(failure(ErrorCode::Invalid, message, hint));
        }
        let choices = choices
            .iter()
            .flatten()
            .map(|choice| Ok((hunk_id(&choice.region)?, choice.take)))
            .collect::<Result<_>>()?;
        let (workspace, reviewer) =
            (self.sessions.workspace(session)?, self.sessions.reviewer(session)?);
        let request = Request {
            reviewer,
            dry_run,
            expect,
            others,
            skip_conflicts,
            keep_commits: keep_commits == Some(true),
            explain: explain == Some(true),
            choices,
        };
        let action = action(&workspace)?;
        let done = workspace.operate(&request, &action)?;
        // Whoever takes back everything, or a whole turn, expects git to be as it was too.
        let mut git_losses = timeline::git_losses(&workspace.view(), session.id);
        git_losses.retain(|loss| match &action {
            Action::Decide(belay_review::Verdict::Revert, Selection::Paths(paths), _) => {
                paths.contains(&RelPath::default())
            }
            Action::Decide(belay_review::Verdict::Revert, Selection::Shown(files), _) => {
                files.len() > 1
            }
            Action::Restore(number) => loss.turn > *number,
            _ => false,
        });
        let notes = notes::notes(&done, &git_losses);
        let conflicts =
            conflicts::describe(self.store, (&workspace, &request.reviewer), &action, &done);
        let by_tools = if dry_run { workspace.written_by_tools()? } else { Default::default() };
        let (written, deleted) = written_and_deleted(&done.plan.transitions);
        let OperationResult { operation, summary, plan, .. } = done;
        let work = plan.work.iter().filter(|(path, _)| !path.is_git_internal());
        let work = work.map(|(path, origins)| OverwrittenWork {
            path: wire_path(path),
            origins: describe::origins(origins, &request.reviewer),
        });
        Ok(Outcome {
            operation: operation.map(|step| step.to_string()),
            summary,
            written,
            deleted,
            token: plan.token(),
            work: work.collect(),
            left: plan.left.into_iter().map(OsText).collect(),
            notes,
            conflicts,
            by_tools: wire(&by_tools),
        })
    }
}

fn all_known(workspace: &Workspace, paths: &[OsText]) -> Result<BTreeSet<RelPath>> {
    paths.iter().map(|path| known_path(workspace, path)).collect()
}

fn hunk_ids(ids: &[HunkId]) -> Result<BTreeSet<belay_review::HunkId>> {
    ids.iter().map(hunk_id).collect()
}

fn hunk_id(id: &HunkId) -> Result<belay_review::HunkId> {
    id.parse().map_err(|_| {
        let hint = "`belay diff --json` gives the ids.";
        failure(ErrorCode::Stale, format!("There is no change with the id {id:?}."), hint)
    })
}

fn written_and_deleted(transitions: &[Transition]) -> (Vec<OsText>, Vec<OsText>) {
    let moved: Vec<_> =
        transitions.iter().filter(|transition| transition.moves(Side::Disk)).collect();
    let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
    let (mut written, mut deleted) = (Vec::new(), Vec::new());
    for transition in &moved {
        let (path, was, is) = (&transition.path, &transition.before.disk, &transition.after.disk);
        if let Some(folder) = path.git_folder().filter(|_| path.is_git_internal()) {
            let goes = moved
                .binary_search_by(|it| it.path.cmp(&folder))
                .is_ok_and(|at| !moved[at].after.disk.exists());
            if goes { &mut deleted } else { &mut written }.push(OsText(folder.label(true)));
            continue;
        }
        if is_leaf(is) {
            written.push(wire_path(path));
        } else if is_leaf(was) {
            deleted.push(wire_path(path));
        }
        // A folder is named only when no file accounts for it.
        let folder = path.label(true);
        let next = moved.partition_point(|other| other.path.as_bytes() < &folder[..]);
        if was.is_folder() && is.is_folder() {
            written.push(OsText(folder));
        } else if was.is_folder() != is.is_folder()
            && moved.get(next).is_none_or(|other| !other.path.is_within(path))
        {
            if is.is_folder() { &mut written } else { &mut deleted }.push(OsText(folder));
        }
    }
    for names in [&mut written, &mut deleted] {
        names.sort();
        names.dedup();
    }
    (written, deleted)
}
