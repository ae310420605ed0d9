//! `belay finish`.

use belay_protocol::checks::{CheckOutcome, CheckRun, GetChecks};
use belay_protocol::finish::{self, *};
use belay_protocol::{Client, Result};
use indicatif::ProgressBar;
use serde_json::json;

use crate::output::{Output, note, safe, safe_lines, warn};
use crate::progress;
use crate::selection::Selected;
use crate::terminals::own_env;
use crate::worktrees::report_kept_worktree;

#[derive(clap::Args)]
pub struct Finish {
    /// Merge the worktree's branch into the one that it came from
    #[arg(long)]
    merge: bool,
    /// The commit message; repeat it for more paragraphs [default: drafted from the task]
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Vec<String>,
    /// Commit your own edits and other sessions' changes where the accepted ones build on them
    #[arg(long)]
    others: bool,
    /// Commit without the files that are in conflict
    #[arg(long)]
    skip_conflicts: bool,
    /// Commit even files that seem to add a key, token or password
    #[arg(long)]
    allow_secrets: bool,
    /// Go on although the branch holds lines that you have not accepted
    #[arg(long)]
    allow_unreviewed: bool,
    /// Leave the worktree in place
    #[arg(long)]
    keep_worktree: bool,
}

pub fn finish(
    out: Output,
    Selected { mut client, session }: Selected,
    given: Finish,
) -> Result<()> {
    let commit = FinishCommit {
        message: (!given.message.is_empty()).then(|| given.message.join("\n\n")),
        others: given.others,
        secrets: given.allow_secrets,
        skip_conflicts: given.skip_conflicts,
        expect: None,
    };
    let request = finish::Finish {
        session: session.id,
        commit: Some(commit),
        merge: given.merge,
        unreviewed: Some(given.allow_unreviewed),
        expect: None,
        remove: !given.keep_worktree,
        discard: Vec::new(),
        env: own_env(),
    };
    // The worktree may be gone afterwards.
    let checks = client.call(&GetChecks { session: session.id, scan: true });
    let outcome = follow(out, &mut client, request);
    // A window need not tell of it again.
    let _ = client.call(&DismissFinish { session: session.id });
    let Finished { summary, commit, merged, removed, kept, output } = outcome?;
    if !output.is_empty() {
        note(safe_lines(&output));
    }
    if let Some(check_warning) = checks.ok().and_then(|it| check_warning(&it.runs)) {
        warn(&check_warning);
    }
    match &kept {
        Some(_) => note("note: `belay worktrees` reopens or removes a worktree that stays."),
        None => _ = report_kept_worktree(&mut client, &session.workspace),
    }
    let value = json!({ "commit": commit, "merged": merged, "removed": removed, "kept": kept });
    out.show(&value, || {
        let kept = kept.as_ref().map(|why| format!("The worktree stays. {}\n", safe_lines(why)));
        format!("{}\n{}", safe(&summary), kept.unwrap_or_default())
    })
}

/// A warning, if the check failed or is out of date.
fn check_warning(runs: &[CheckRun]) -> Option<String> {
    let ended = || runs.iter().filter(|run| run.outcome != CheckOutcome::Running);
    let run = ended().rfind(|run| run.current).or(ended().next_back())?;
    let command = safe(&run.command);
    match (run.current, run.outcome == CheckOutcome::Passed) {
        (true, true) => None,
        (true, false) => Some(format!("The check `{command}` failed on the session's files.")),
        (false, _) => {
            Some(format!("The check `{command}` has not run on the session's last files."))
        }
    }
}

fn follow(out: Output, watcher: &mut Client, request: finish::Finish) -> Result<Finished> {
    let (cancel, interrupted) =
        (CancelFinish { session: request.session }, progress::interrupt_flag());
    let bar = if out.json { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    let request = move |client: &mut Client| client.call(&request);
    progress::follow(watcher, request, &interrupted, &cancel, &bar, |all| {
        let own = all.sessions.into_iter().find(|it| it.id == cancel.session);
        if let Some(FinishState::Running { step, .. }) = own.and_then(|it| it.finish) {
            bar.set_message(progress_message(step));
        }
    })
}

fn progress_message(step: FinishStep) -> &'static str {
    match step {
        FinishStep::Look | FinishStep::Compare => "Comparing the branch with what you accepted",
        FinishStep::Commit => "Committing, with git's hooks. Ctrl+C stops it.",
        FinishStep::Merge => "Merging",
        FinishStep::Complete => "Completing the session",
        FinishStep::Remove => "Removing the worktree",
    }
}
