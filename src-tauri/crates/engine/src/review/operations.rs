//! Accept, revert, repair, restore and redo: from a request to the workspace, and back to its outcome.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use belay_ids::SessionId;
use belay_preview::compare::file_prefix_in;
use belay_protocol::review::*;
use belay_protocol::{ErrorCode, OsText};
use belay_review::{Entry, RelPath, Reviewer, Selection, Side};
use belay_store::SessionRow;
use belay_workspace::{Action, OperationResult, Request, Workspace};

use super::{Reviews, conflicts, describe, known, notes, rewrites, timeline};
use crate::failure::{Result, failure};
use crate::paths::inside;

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
                Target::Paths { paths } => Selection::Paths(
                    paths.iter().map(|path| known(workspace, path)).collect::<Result<_>>()?,
                ),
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
            let path = known(workspace, &path)?;
            if workspace.root().join(OsStr::from_bytes(path.as_bytes())).is_dir() {
                let message = format!(
                    "{} is a folder.",
                    if path.is_root() { ".".into() } else { path.to_string() }
                );
                return Err(failure(ErrorCode::Invalid, message, "Name the file to repair."));
            }
            Ok(Action::Repair(rewrites::repair(path, encoding)))
        })
    }

    pub fn restore(&self, Restore { session, turn, options }: Restore) -> Result<Outcome> {
        self.operate(session, options, |_| Ok(Action::Restore(turn)))
    }

    pub fn mine(&self, ClaimChanges { session, paths, options }: ClaimChanges) -> Result<Outcome> {
        self.operate(session, options, |workspace| {
            Ok(Action::Mine(
                paths.iter().map(|path| known(workspace, path)).collect::<Result<_>>()?,
            ))
        })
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
            return Err(failure(
                ErrorCode::Invalid,
                message,
                "Do it now, or once the turn has ended.",
            ));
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
        Ok(outcome(
            done,
            (notes, conflicts),
            by_tools.iter().map(|path| OsText(path.as_bytes().into())).collect(),
            &request.reviewer,
        ))
    }
}

fn hunk_ids(ids: &[HunkId]) -> Result<std::collections::BTreeSet<belay_review::HunkId>> {
    ids.iter().map(hunk_id).collect()
}

fn hunk_id(id: &HunkId) -> Result<belay_review::HunkId> {
    id.parse().map_err(|_| {
        failure(
            ErrorCode::Stale,
            format!("There is no change with the id {id:?}."),
            "`belay diff --json` gives the ids.",
        )
    })
}

fn outcome(
    done: OperationResult,
    (notes, conflicts): (Vec<String>, Vec<Conflict>),
    by_tools: Vec<OsText>,
    reviewer: &Reviewer,
) -> Outcome {
    let OperationResult { operation, summary, plan, .. } = done;
    let work = |(path, origins): (&RelPath, _)| OverwrittenWork {
        path: OsText(path.as_bytes().into()),
        origins: describe::origins(origins, reviewer),
    };
    let work = plan.work.iter().filter(|(path, _)| !path.is_git_internal()).map(work).collect();
    let moved: Vec<_> =
        plan.transitions.iter().filter(|transition| transition.moves(Side::Disk)).collect();
    let is_leaf = |entry: &Entry| entry.exists() && !entry.is_folder();
    let (mut written, mut deleted) = (Vec::new(), Vec::new());
    for transition in &moved {
        let (path, was, is) = (&transition.path, &transition.before.disk, &transition.after.disk);
        let name = || OsText(path.as_bytes().into());
        if let Some(folder) = path.git_folder().filter(|_| path.is_git_internal()) {
            let goes = moved
                .binary_search_by(|it| it.path.cmp(&folder))
                .is_ok_and(|at| !moved[at].after.disk.exists());
            if goes { &mut deleted } else { &mut written }.push(OsText(folder.label(true)));
            continue;
        }
        if is_leaf(is) {
            written.push(name());
        } else if is_leaf(was) {
            deleted.push(name());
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
    let token = plan.token();
    Outcome {
        operation: operation.map(|step| step.to_string()),
        summary,
        written,
        deleted,
        left: plan.left.into_iter().map(OsText).collect(),
        token,
        notes,
        conflicts,
        work,
        by_tools,
    }
}
