//! What a session's [`Redactor`] knows: the values that its workspace's `.env` files have or had, and its secret variables.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Weak};

use belay_guard::env_file::{self, Assignment};
use belay_guard::{Guard, PROBLEM_HINT, Redactor, is_secret_variable};
use belay_ids::{MessageId, SessionId, StepId};
use belay_protocol::ErrorCode;
use belay_protocol::hooks::TOKEN_VARIABLE;
use belay_review::{ContentId, Entry, RelPath};
use belay_store::{SessionRow, Store};
use parking_lot::Mutex;

use super::Secrets;
use crate::failure::{Result, failure};
use crate::paths::on_disk;

/// A shorter value is in a message by chance.
const LEAST_SAID_BYTES: usize = 6;

/// The log belongs to no session, so its redactor knows what any has learnt.
static EVERY_SECRET: Mutex<BTreeSet<Assignment>> = Mutex::new(BTreeSet::new());

#[derive(Default)]
pub struct BySession(Mutex<HashMap<SessionId, Arc<Known>>>);

/// Each part has its own lock, so that a launch never waits for a reading of the store.
#[derive(Default)]
struct Known {
    /// A token dies with its program, so only those in use are secret.
    tokens: Mutex<Vec<Weak<str>>>,
    files: Mutex<EnvFiles>,
    variables: Mutex<Variables>,
}

/// It only grows, so each step and each version is read once.
#[derive(Default)]
struct EnvFiles {
    paths: BTreeSet<RelPath>,
    read_until: Option<StepId>,
    versions: HashSet<ContentId>,
    assignments: BTreeSet<Assignment>,
}

#[derive(Default)]
struct Variables {
    secret: BTreeSet<Assignment>,
    /// The last message of the transcript that was searched for them.
    searched_until: MessageId,
}

impl Secrets {
    /// For all that Belay says of a session. It fails while the user's patterns cannot be read.
    pub fn redactor(&self, session: SessionId) -> Result<Redactor> {
        let mut secrets = self.of_session(&self.sessions.get(session)?)?;
        let tokens: Vec<_> =
            self.by_session.of(session).tokens.lock().iter().filter_map(Weak::upgrade).collect();
        secrets.extend(tokens.iter().map(|token| (TOKEN_VARIABLE.into(), token.to_string())));
        Ok(self.redactor_for(None)?.with_assignments(&secrets))
    }

    /// For text that belongs to no session, but perhaps to a folder.
    pub fn redactor_for(&self, folder: Option<&Path>) -> Result<Redactor> {
        let guard = self.guard();
        let redactor =
            guard.redactor().map_err(|it| failure(ErrorCode::Failed, it, PROBLEM_HINT))?;
        let redactor = redactor.with_variables(self.agents.environment(None));
        Ok(folder.map_or(redactor.clone(), |folder| redactor.with_env_files_around(folder)))
    }

    pub fn of_session(&self, session: &SessionRow) -> Result<BTreeSet<Assignment>> {
        let secrets = self.by_session.of(session.id);
        let mut files = secrets.files.lock();
        files.read_steps(self.store, session)?;
        // The watcher knows of files that no step has yet, and a baseline outlives the steps that led from it.
        if let Some(workspace) = self.sessions.workspace_if_open(session) {
            let view = workspace.view();
            for (path, state) in
                view.pending.iter().filter(|it| env_file::is_env_file(it.0.as_bytes()))
            {
                files.paths.insert(path.clone());
                files.read_version(self.store, &state.base)?;
            }
        }
        let read = |path| env_file::read(&on_disk(&session.folder, path));
        let now: Vec<_> = files.paths.iter().flat_map(read).collect();
        files.assignments.extend(now.into_iter().chain(env_file::around(&session.folder)));
        // A worktree has none of its project's ignored files, but its commands may read them.
        files.assignments.extend(env_file::around(&self.projects.main_checkout(&session.folder)));

        let mut all = files.assignments.clone();
        all.extend(self.store.said_secrets(session.id)?);
        all.extend(secrets.variables.lock().secret.iter().cloned());
        EVERY_SECRET.lock().extend(all.iter().cloned());
        Ok(all)
    }

    /// It counts as a secret until the caller drops it.
    pub fn learn_token(&self, session: SessionId, token: &Arc<str>) {
        let known = self.by_session.of(session);
        let mut tokens = known.tokens.lock();
        tokens.retain(|token| token.strong_count() > 0);
        tokens.push(Arc::downgrade(token));
    }

    /// For the environment of each program that is started in the session.
    pub fn learn_variables(&self, session: SessionId, env: &[(OsString, OsString)]) {
        let text = |text: &OsString| text.to_string_lossy().into_owned();
        let secret = env
            .iter()
            .filter(|(name, value)| name != TOKEN_VARIABLE && is_secret_variable(name, value));
        let secret: Vec<_> = secret.map(|(name, value)| (text(name), text(value))).collect();
        EVERY_SECRET.lock().extend(secret.iter().cloned());
        self.by_session.of(session).variables.lock().secret.extend(secret);
    }

    /// An environment is never stored. A value that the transcript holds is in the store anyway, and must still be
    /// known for a secret after a restart.
    pub fn store_mentioned(&self, session: SessionId) {
        let secrets = self.by_session.of(session);
        let mut variables = secrets.variables.lock();
        let mut keep = || {
            for message in self.store.messages(session, variables.searched_until)? {
                let is_said = |(_, value): &&Assignment| {
                    value.len() >= LEAST_SAID_BYTES && message.text.contains(value.trim())
                };
                for (name, value) in variables.secret.iter().filter(is_said) {
                    self.store.add_said_secret(session, name, value)?;
                }
                variables.searched_until = message.id;
            }
            Ok::<_, belay_store::Error>(())
        };
        if let Err(error) = keep() {
            tracing::warn!("cannot note which secrets a transcript holds: {error}");
        }
    }
}

/// A log must go on while the user's patterns cannot be read.
pub fn log_redactor(guard: &Guard) -> Redactor {
    let without_patterns = |_| Redactor::default().with_variables(std::env::vars_os());
    let secrets = EVERY_SECRET.lock().clone();
    guard.redactor().unwrap_or_else(without_patterns).with_assignments(&secrets)
}

impl BySession {
    fn of(&self, session: SessionId) -> Arc<Known> {
        self.0.lock().entry(session).or_default().clone()
    }
}

impl EnvFiles {
    fn read_steps(&mut self, store: &Store, session: &SessionRow) -> Result<()> {
        let (paths, latest) =
            store.paths_since(session.workspace, self.read_until, env_file::is_env_file)?;
        for path in paths {
            let since = self.read_until.unwrap_or_default();
            for (_, change) in store.path_entries(session.workspace, &path, since)? {
                self.read_version(store, &change.before.disk)?;
                self.read_version(store, &change.after.disk)?;
            }
            self.paths.insert(path);
        }
        self.read_until = Some(latest);
        Ok(())
    }

    fn read_version(&mut self, store: &Store, entry: &Entry) -> Result<()> {
        let Some(file) = entry.file().filter(|file| file.size <= env_file::MAX_BYTES) else {
            return Ok(());
        };
        if !self.versions.contains(&file.content) && store.has_content(file.content)? {
            self.assignments.extend(env_file::parse(&store.content(file.content)?));
            self.versions.insert(file.content);
        }
        Ok(())
    }
}
