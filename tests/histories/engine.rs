//! A real engine on a real folder. Its ledger is read back from the store.

use std::path::{Path, PathBuf};

use belay_ids::{SessionId, WorkspaceId};
use belay_protocol::review::*;
use belay_protocol::sessions::{BeginRun, CreateSession, EndRun, StopEngine};
use belay_protocol::{Client, Connection, ErrorCode, Home, OsText};
use belay_review::{ContentId, Ledger};
use belay_store::{KeyPlace, Store};
use rustix::process::{Pid, Signal, kill_process};

use crate::disk;
use crate::model::tree::Tree;
use crate::model::{Action, Options, Subject};

pub struct Engine {
    client: Client,
    pid: u32,
    store: Store,
    home: Home,
    workspace: PathBuf,
    _folder: tempfile::TempDir,
}

fn connect(home: &Home) -> (Client, u32) {
    let connection = Connection::open(home, Path::new(env!("CARGO_BIN_EXE_belay"))).unwrap();
    let pid = connection.engine.pid;
    (connection.into(), pid)
}

impl Engine {
    pub fn open(tree: &Tree) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (home, workspace) =
            (Home::at(&folder.path().join("belay")), folder.path().join("workspace"));
        std::fs::create_dir(&workspace).unwrap();
        disk::write(&workspace, tree);
        let (mut client, pid) = connect(&home);
        for _ in 0..2 {
            client
                .call(&CreateSession {
                    folder: workspace.clone().into(),
                    title: None,
                    sandbox: None,
                })
                .unwrap();
        }
        Self {
            client,
            pid,
            store: Store::open(&home.state, KeyPlace::File).unwrap(),
            home,
            workspace,
            _folder: folder,
        }
    }

    fn call(
        &mut self,
        session: SessionId,
        action: &Action,
        options: OperationOptions,
    ) -> belay_protocol::Result<Outcome> {
        let session = session.to_string();
        let mut decide = |verdict, target| {
            let verdict = if verdict == belay_review::Verdict::Accept {
                Verdict::Accept
            } else {
                Verdict::Revert
            };
            self.client.call(&Decide {
                session: session.parse().unwrap(),
                verdict,
                target,
                options: options.clone(),
            })
        };
        match action.clone() {
            Action::Path(verdict, path) => {
                decide(verdict, Target::Paths { paths: vec![OsText(path.as_bytes().into())] })
            }
            Action::Hunk(verdict, id) => {
                decide(verdict, Target::Hunks { ids: vec![id.to_string()], options: None })
            }
            Action::Lines(verdict, id, old, new) => {
                decide(verdict, Target::Lines { id: id.to_string(), old, new })
            }
            Action::Turn(verdict, number) => decide(verdict, Target::Turn { number }),
            Action::Restore(turn) => {
                self.client.call(&Restore { session: session.parse().unwrap(), turn, options })
            }
            Action::Undo => self.client.call(&Undo {
                session: session.parse().unwrap(),
                operation: None,
                options,
            }),
            Action::Redo => self.client.call(&Redo { session: session.parse().unwrap(), options }),
        }
    }

    /// A dry run of nothing stores what has changed so far.
    fn snapshot(&mut self) {
        let options = OperationOptions { dry_run: true, ..Default::default() };
        self.client
            .call(&Decide {
                session: SessionId(1),
                verdict: Verdict::Accept,
                target: Target::Hunks { ids: Vec::new(), options: None },
                options,
            })
            .unwrap();
    }
}

impl Subject for Engine {
    fn edit(&mut self, session: Option<SessionId>, tree: &Tree) {
        let Some(session) = session.map(|session| session.to_string()) else {
            disk::write(&self.workspace, tree);
            // This snapshot goes by the watcher alone.
            return self.snapshot();
        };
        self.client
            .call(&BeginRun {
                session: session.parse().unwrap(),
                command: vec!["edit".into()],
                env: None,
            })
            .unwrap();
        disk::write(&self.workspace, tree);
        let live = self
            .client
            .call(&GetReview { session: session.parse().unwrap(), scan: true, scope: None })
            .unwrap();
        self.client.call(&EndRun { session: session.parse().unwrap(), failed: false }).unwrap();
        let stored = self
            .client
            .call(&GetReview { session: session.parse().unwrap(), scan: false, scope: None })
            .unwrap();
        assert_eq!(live.changes, stored.changes, "the live view is not what was stored");
    }

    fn operate(&mut self, session: SessionId, action: &Action, options: Options) -> bool {
        let Options { others, skip_conflicts, answer } = options;
        let mut options = OperationOptions { others, skip_conflicts, ..Default::default() };
        while let Some(take) = answer {
            let explained = self
                .call(session, action, OperationOptions { explain: Some(true), ..options.clone() })
                .unwrap();
            let regions: Vec<_> =
                explained.conflicts.into_iter().flat_map(|conflict| conflict.regions).collect();
            if regions.is_empty() {
                break;
            }
            options.choices.get_or_insert_default().extend(
                regions.into_iter().map(|region| ConflictChoice { region: region.id, take }),
            );
        }
        self.call(session, action, options)
            .inspect_err(|error| assert_eq!(error.code, ErrorCode::Conflict, "{error}"))
            .is_ok()
    }

    fn restart(&mut self) {
        kill_process(Pid::from_raw(self.pid as i32).unwrap(), Signal::KILL).unwrap();
        (self.client, self.pid) = connect(&self.home);
        self.snapshot();
    }

    fn disk(&self) -> Tree {
        disk::read(&self.workspace)
    }

    fn ledger(&self) -> Ledger {
        let files = self.store.files(WorkspaceId(1)).unwrap().into_iter();
        files.filter(|(path, ..)| !path.is_root()).map(|(path, state, _)| (path, state)).collect()
    }

    fn content(&self, id: ContentId) -> Vec<u8> {
        self.store.content(id).unwrap()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.client.call(&StopEngine { force: true });
    }
}
