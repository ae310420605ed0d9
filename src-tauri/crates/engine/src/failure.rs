//! Turns the errors of every layer into a cause and a way forward.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;

use belay_protocol::{Error, ErrorCode, OsText};
use belay_review::{Obstacle, RelPath};

pub const DAMAGED_HINT: &str = "Your own files are untouched. Stop the engine, then put belay.db, belay.db-wal and key \
    back from one backup, or move all three aside to start afresh.";

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl Failure {
    pub fn with_paths<'a>(self, paths: impl IntoIterator<Item = &'a RelPath>) -> Self {
        Self(self.0.with_paths(wire(paths)))
    }

    /// The message and the hint, for where there is only one text.
    pub fn text(&self) -> String {
        format!("{} {}", self.0.message, self.0.hint)
    }
}

pub fn failure(code: ErrorCode, message: impl Into<String>, hint: impl Into<String>) -> Failure {
    Failure(Error::new(code, message, hint))
}

/// For what works on the lines of a file.
pub fn no_text(path: &RelPath, exists: bool, hint: &str) -> Failure {
    let (code, message) = match exists {
        true => (ErrorCode::Invalid, format!("{path} is not a text file of up to 8 MiB.")),
        false => (ErrorCode::NotFound, format!("There is no {path} in this folder.")),
    };
    failure(code, message, hint).with_paths([path])
}

/// Carries a format's error through an operation, which gives it back as it is.
pub fn refused(error: Error) -> belay_workspace::Error {
    belay_workspace::Error::Refused(error.into())
}

impl From<belay_store::Error> for Failure {
    fn from(error: belay_store::Error) -> Self {
        use belay_store::Error::*;
        let (code, hint) = match error {
            Locked(_) => (
                ErrorCode::Locked,
                "Unlock your keychain or put the key file back, then try again. Belay never replaces a key.",
            ),
            Damaged(_) => (ErrorCode::Failed, DAMAGED_HINT),
            TooNew => (ErrorCode::Version, "Install the newer Belay again."),
            NoSpace => (ErrorCode::NoSpace, "Free some space, then try again."),
            Other(_) => (ErrorCode::Failed, "Try again. `belay doctor` says where the store is."),
        };
        failure(code, format!("{error}."), hint)
    }
}

impl From<belay_workspace::Error> for Failure {
    fn from(error: belay_workspace::Error) -> Self {
        use belay_workspace::Error::*;
        const LOOK_AGAIN: &str = "Nothing was written. Look at the changes again, and decide anew.";
        let message = format!("{error}.");
        let code_for = |cause: &std::io::Error| match cause.kind() {
            ErrorKind::NotFound => ErrorCode::NotFound,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ErrorCode::NoSpace,
            _ => ErrorCode::Failed,
        };
        Self(match error {
            Store(cause) => return cause.into(),
            Folder { cause, .. } => Error::new(
                code_for(&cause),
                message,
                "Put the folder back or mend its permissions. Your changes wait in Belay meanwhile.",
            ),
            Read { path, cause } => {
                Error::new(code_for(&cause), message, "Check that it is still there, and readable.")
                    .with_paths(wire([&path]))
            }
            Write { path, cause, kept } => {
                let state = match kept.len() {
                    0 => "Everything is as it was.".into(),
                    _ => format!("Everything is as it was, except {}.", names(&kept)),
                };
                let hint = format!(
                    "{state} Check the folder's permissions and free space, then try again."
                );
                Error::new(code_for(&cause), message, hint)
                    .with_paths(wire([&path].into_iter().chain(&kept)))
            }
            HalfDone { path, cause } => Error::new(
                code_for(&cause),
                message,
                "Belay holds a copy of every file. Free some space or mend the disk, and it puts the rest back.",
            )
            .with_paths(wire([&path])),
            Blocked(obstacles) => blocked(&obstacles),
            GitBlocked(conflicts) => {
                let sentences: Vec<_> = conflicts.iter().map(|it| it.message.as_str()).collect();
                let offer = match conflicts.iter().any(|it| it.yields_to_branch) {
                    true => " --keep-commits keeps the lost commits on a new branch instead.",
                    false => "",
                };
                let hint = format!("Nothing was written. --skip-conflicts goes on without that.{offer}");
                Error::new(ErrorCode::Conflict, sentences.join(" "), hint).with_paths(wire(conflicts.iter().map(|it| &it.path).collect::<BTreeSet<_>>()))
            }
            Git(cause) => return cause.into(),
            NoOperation => Error::new(ErrorCode::NotFound, message, "`belay log` lists the operations."),
            Vanished(ids) => {
                let ids =
                    ids.iter().take(5).map(ToString::to_string).collect::<Vec<_>>().join(", ");
                Error::new(
                    ErrorCode::Stale,
                    format!("A change has been edited or decided since it was shown ({ids})."),
                    LOOK_AGAIN,
                )
            }
            Unexpected => Error::new(ErrorCode::Stale, message, LOOK_AGAIN),
            KeepsChanging(path) => Error::new(ErrorCode::Busy, message, "Try again in a moment.")
                .with_paths(wire([&path])),
            Refused(cause) => cause.downcast().map_or_else(|_| Error::new(ErrorCode::Failed, message, LOOK_AGAIN), |own| *own),
            NoTurn(_) => Error::new(ErrorCode::NotFound, message, "`belay log` lists the turns."),
            Expired => Error::new(
                ErrorCode::Expired,
                message,
                "Pending changes can still be reverted. The settings history.days and history.max_mb say how much is kept.",
            ),
            Cancelled => Error::new(
                ErrorCode::Cancelled,
                message,
                "Choose a smaller folder, such as one project's.",
            ),
        })
    }
}

pub fn sentence(obstacle: Obstacle, files: &str) -> String {
    match obstacle {
        Obstacle::Stale => format!("Changed since it was shown: {files}."),
        Obstacle::Shared => {
            format!("This would also take work that is not this session's alone, in {files}.")
        }
        Obstacle::Overlap => format!("Later edits overlap this in {files}."),
        Obstacle::NoRoom => format!("Another file or folder is in the way of {files}."),
        Obstacle::OpenForWriting => format!(
            "A running program has {files} open for writing, and would lose its later lines."
        ),
        Obstacle::Denied => format!("A folder's permissions forbid changing {files}."),
        Obstacle::Mounted => format!("Something is mounted on {files}, so it cannot be replaced."),
        Obstacle::LastCopy => format!(
            "The turn also lost something that cannot be restored, and {files} may hold its last copy."
        ),
        Obstacle::HardLinked => {
            format!("Other hard links share the bytes of {files}, and would not follow.")
        }
    }
}

fn blocked(obstacles: &BTreeMap<RelPath, Obstacle>) -> Error {
    let kinds: BTreeSet<_> = obstacles.values().copied().collect();
    let sentence = |kind: &Obstacle| {
        let paths = obstacles.iter().filter(|(_, it)| *it == kind).map(|(path, _)| path);
        sentence(*kind, &names(paths))
    };
    let others =
        if kinds.contains(&Obstacle::Shared) { " --others takes that work too." } else { "" };
    Error::new(
        if kinds.contains(&Obstacle::Stale) { ErrorCode::Stale } else { ErrorCode::Conflict },
        kinds.iter().map(sentence).collect::<Vec<_>>().join(" "),
        format!("Nothing was written. --skip-conflicts goes on without these files.{others}"),
    )
    .with_paths(wire(obstacles.keys()))
}

/// Such as "a, b, c and 2 more".
pub fn names<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> String {
    const SHOWN: usize = 3;
    let paths: Vec<_> = paths.into_iter().collect();
    let first = paths.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if paths.len() > SHOWN { format!("{first} and {} more", paths.len() - SHOWN) } else { first }
}

/// Paths as the protocol carries them.
pub fn wire<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<OsText> {
    paths.into_iter().map(wire_path).collect()
}

pub fn wire_path(path: &RelPath) -> OsText {
    OsText(path.as_bytes().into())
}
