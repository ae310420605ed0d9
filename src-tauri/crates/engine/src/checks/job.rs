//! One run of a check, in a terminal that nobody types into.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_ids::{CheckId, StepId};
use belay_protocol::checks::CheckOutcome;
use belay_protocol::git::Environment;
use belay_review::RelPath;
use belay_store::SessionRow;
use belay_terminal::{Ancestry, Listener, Plan, Size, Terminal};
use parking_lot::{Condvar, Mutex};

use super::{Checks, output};
use crate::environment::from_wire;

/// Longer than a test suite that anyone waits for, so a check that reaches it has hung.
pub const TIME_LIMIT: Duration = Duration::from_mins(30);
const SIZE: Size = Size { cols: 120, rows: 40 };
/// Test runners print their failures last, so the end of the output is enough.
const ROWS_KEPT: usize = 2_000;
/// How often clients hear that there is more output.
const NEWS_INTERVAL: Duration = Duration::from_millis(400);
/// Test runners then neither watch for changes nor wait in a pager.
const UNATTENDED: [(&str, &str); 3] = [("CI", "true"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];

pub struct Request<'a> {
    pub command: &'a str,
    pub folder: &'a Path,
    pub env: Environment,
    /// Begun by a turn's end, and not by the user.
    pub is_automatic: bool,
}

pub struct Job {
    pub id: CheckId,
    /// The latest step when it began.
    pub start: StepId,
    pub is_automatic: bool,
    /// The files that the watcher has seen with other content since.
    pub rewritten: Mutex<BTreeSet<RelPath>>,
    /// Or the reason that it could not start.
    terminal: Result<Terminal, String>,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    /// Whether there is output that clients have not heard of, and the exit status.
    state: Mutex<(bool, Option<i32>)>,
    exited: Condvar,
}

impl Listener for Progress {
    fn output(&self) {
        self.state.lock().0 = true;
    }

    fn exited(&self, status: i32) {
        self.state.lock().1 = Some(status);
        self.exited.notify_all();
    }
}

impl Job {
    pub fn start(
        checks: &Checks,
        session: &SessionRow,
        (id, start): (CheckId, StepId),
        Request { command, folder, env, is_automatic }: Request,
    ) -> Self {
        let progress = Arc::<Progress>::default();
        let spawn = || {
            let mut env = checks.agents.environment(env.map(from_wire));
            checks.secrets.learn_variables(session.id, &env);
            env.extend(UNATTENDED.map(|(name, value)| (name.into(), value.into())));
            // With no input, a question fails at once instead of waiting out the time limit.
            let script = format!("exec < /dev/null\n{command}");
            let mut argv = checks.sandboxes.prefix(session, &env).map_err(|it| it.text())?;
            argv.extend(["/bin/sh", "-c", &script].map(OsString::from));
            let plan = Plan { argv, env, folder: folder.into(), size: SIZE, scrollback: ROWS_KEPT };
            Terminal::spawn(plan, progress.clone())
                .map_err(|cause| format!("The check cannot start: {cause}."))
        };
        Self { terminal: spawn(), id, start, is_automatic, rewritten: Mutex::default(), progress }
    }

    /// Waits for its end, and then ends whatever it has left running.
    pub fn wait(&self, on_output: impl Fn()) -> CheckOutcome {
        if self.terminal.is_err() {
            return CheckOutcome::NotStarted;
        }
        let (deadline, mut state) = (Instant::now() + TIME_LIMIT, self.progress.state.lock());
        while state.1.is_none() && Instant::now() < deadline {
            self.progress.exited.wait_for(&mut state, NEWS_INTERVAL);
            if std::mem::take(&mut state.0) {
                on_output();
            }
        }
        let status = state.1;
        drop(state);
        self.stop();
        match status {
            Some(0) => CheckOutcome::Passed,
            Some(status) => CheckOutcome::Failed { status },
            None => CheckOutcome::TimedOut,
        }
    }

    pub fn stop(&self) {
        if let Ok(terminal) = &self.terminal {
            terminal.stop();
        }
    }

    pub fn has_started(&self, process: &Ancestry) -> bool {
        self.terminal.as_ref().is_ok_and(|terminal| terminal.has_started(process))
    }

    pub fn output(&self) -> String {
        self.terminal.as_ref().map_or_else(String::clone, |it| output::from_replay(&it.replay().1))
    }
}
