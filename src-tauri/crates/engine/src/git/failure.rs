//! Turns git's errors into a cause and a way forward.

use belay_git::Error;
use belay_protocol::ErrorCode::{Busy, Conflict, Failed, Stale};
use belay_review::Unreadable;

use crate::failure::{Failure, failure, names};

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (code, hint) = match error {
            Error::NotInstalled(_) => (Failed, "Install git, or put it on your PATH."),
            Error::NotRun(_) => {
                (Failed, "Check that the folder for temporary files has room, then try again.")
            }
            Error::NoRepository { .. } => (Failed, "Mend it or remove it, then try again."),
            Error::Failed { .. } => (Failed, "Mend that, then try again."),
            Error::InProgress { operation, .. } => {
                let command = operation.command();
                let hint = format!(
                    "Nothing was changed. End it with `git {command} --continue` or `--abort` first."
                );
                return failure(Busy, format!("{error}."), hint);
            }
            Error::Moved(_) => (Stale, "Nothing was changed. Try again."),
            Error::HeadMoved | Error::FileChanged(_) => {
                (Stale, "Nothing was committed. Try again.")
            }
            Error::IndexLocked(_) => (
                Busy,
                "Nothing was committed. Wait for it, or remove that file if none is running.",
            ),
            Error::CommitFailed { .. } => {
                (Failed, "Deal with what git or its hook says, then try again.")
            }
            Error::HookAdded(ref paths) => {
                let hint = "The commit was taken back. Commit or stash that work first; --others lets it in.";
                let message = format!("{error}, in {}.", names(paths));
                return failure(Conflict, message, hint).with_paths(paths);
            }
            Error::Unreadable(cause) => return cause.into(),
        };
        failure(code, format!("{error}.\n{}", error.stderr()).trim_end(), hint)
    }
}

impl From<Unreadable> for Failure {
    fn from(cause: Unreadable) -> Self {
        belay_workspace::Error::from(cause).into()
    }
}

/// The message is one sentence, and then git's own words on lines of their own.
pub fn refusal(sentence: &str, stderr: &str, hint: &str) -> Failure {
    failure(Failed, format!("{sentence}\n{stderr}").trim_end(), hint)
}
