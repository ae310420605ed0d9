//! Tells kinds of failure apart by the status and by what common tools print.

use serde::Serialize;

use super::{Ending, Outcome};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failure {
    CommandNotFound,
    Permission,
    Syntax,
    FailedAssertion,
    MissingDependency,
    TimeAndResources,
}

/// In lower case, and parted by `|`. A test runner reports every failure as a failed test, so causes come first and
/// its verdict last.
const SIGNS: [(Failure, &str); 7] = [
    (
        Failure::FailedAssertion,
        "assertionerror|assertion failed|assertion `|assertionfailederror|err_assertion|expect(received)",
    ),
    (
        Failure::TimeAndResources,
        "out of memory|memoryerror|cannot allocate|memory allocation of|memory exhausted|bad_alloc\
         |array buffer allocation failed|no space left on device|disk quota exceeded|file size limit exceeded\
         |file too large|cpu time limit exceeded|too many open files",
    ),
    (
        Failure::MissingDependency,
        "no module named|cannot find module|cannot find package|err_module_not_found|can't find crate\
         |unlinked crate|undeclared crate|no matching package named|no required module provides package\
         |cannot load such file|error while loading shared libraries|.h: no such file|cannot find -l\
         |classnotfoundexception|could not resolve dependenc|there is no package called",
    ),
    (
        Failure::Syntax,
        "syntax error|syntaxerror|indentationerror|taberror|parse error|unexpected token|unexpected eof\
         |unclosed delimiter|mismatched closing delimiter|error: expected",
    ),
    (Failure::CommandNotFound, ": command not found|: not found\n"),
    (
        Failure::Permission,
        "permission denied|operation not permitted|read-only file system|permissionerror|eacces|eperm|erofs",
    ),
    (
        Failure::FailedAssertion,
        "test result: failed|--- fail:|\nfailed |\nfail |\nfail:|\nnot ok | failing\n",
    ),
];

impl Failure {
    pub fn name(self) -> &'static str {
        match self {
            Self::CommandNotFound => "command-not-found",
            Self::Permission => "permission",
            Self::Syntax => "syntax",
            Self::FailedAssertion => "failed-assertion",
            Self::MissingDependency => "missing-dependency",
            Self::TimeAndResources => "time-and-resources",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::CommandNotFound => {
                "Command not found. Check its spelling, look for it with `command -v` or among the project's own \
                 scripts, or use another tool."
            }
            Self::Permission => {
                "Permission was refused. Work inside the workspace, and do not use sudo or try to get round it. \
                 If the task needs that access, ask the user."
            }
            Self::Syntax => {
                "Syntax error. Read the line that the message names, in the file or in your command, and fix that \
                 before anything else."
            }
            Self::FailedAssertion => {
                "An assertion failed. Compare the expected and actual values, fix the code rather than the test, \
                 and run only that test again."
            }
            Self::MissingDependency => {
                "A dependency is missing. Check the name, the project's manifest and any local environment. Ask \
                 the user before installing anything outside the project."
            }
            Self::TimeAndResources => {
                "It ran out of time or resources. Run something smaller, such as one test. Nobody can type into a \
                 command, and servers, watchers and background jobs are stopped, so use flags that ask nothing."
            }
        }
    }
}

impl Outcome {
    /// Nothing for a success, a cancellation, or a failure of no known kind.
    pub fn failure(&self) -> Option<Failure> {
        let status = match self.ending {
            Ending::Exited(0) | Ending::Cancelled => return None,
            Ending::TimedOut | Ending::WantedInput => return Some(Failure::TimeAndResources),
            Ending::Exited(status) => status,
        };
        if [libc::SIGKILL, libc::SIGXCPU, libc::SIGXFSZ].contains(&(status - 128)) {
            return Some(Failure::TimeAndResources);
        }
        let output = format!("\n{}\n", self.output.to_lowercase());
        let shown =
            SIGNS.iter().find(|(_, signs)| signs.split('|').any(|sign| output.contains(sign)));
        match (status, shown) {
            // The loader exits with 127 too, for a missing library.
            (127, Some((Failure::MissingDependency, _))) => Some(Failure::MissingDependency),
            (127, _) => Some(Failure::CommandNotFound),
            (126, _) => Some(Failure::Permission),
            _ => shown.map(|(failure, _)| *failure),
        }
    }
}
