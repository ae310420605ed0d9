//! Turns git's errors into a cause and a way forward.

use belay_git::Error;
use belay_protocol::ErrorCode;

use crate::fault::{Fault, fault};

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let (code, hint) = match &error {
            Error::NotInstalled(_) => {
                (ErrorCode::Failed, "Install git, or put it on your PATH.".into())
            }
            Error::NotRun(_) => (
                ErrorCode::Failed,
                "Check that the folder for temporary files has room, then try again.".into(),
            ),
            Error::NoRepository { .. } => {
                (ErrorCode::Failed, "Mend it or remove it, then try again.".into())
            }
            Error::Failed { .. } => (ErrorCode::Failed, "Mend that, then try again.".into()),
            Error::UnderWay { operation, .. } => (
                ErrorCode::Busy,
                format!(
                    "Nothing was changed. End it with `git {} --continue` or `--abort` first.",
                    operation.command()
                ),
            ),
            Error::Moved(_) => (ErrorCode::Stale, "Nothing was changed. Try again.".into()),
        };
        fault(code, format!("{error}.\n{}", error.said()).trim_end(), hint)
    }
}

/// The message is one sentence, and then git's own words on lines of their own.
pub fn refusal(sentence: &str, said: &str, hint: &str) -> Fault {
    fault(ErrorCode::Failed, format!("{sentence}\n{said}").trim_end(), hint)
}

pub fn not_run(cause: std::io::Error) -> Fault {
    Error::NotRun(cause).into()
}
