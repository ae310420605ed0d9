//! The checks of `belay doctor`.

use belay_agents::Agents;
use belay_protocol::Home;
use belay_protocol::sessions::{Doctor, DoctorCheck, DoctorStatus as Status};
use belay_store::{KeyPlace, SessionRow, Store};
use belay_workspace::ScanMode;
use derive_new::new;

use crate::failure::{DAMAGED_HINT, Result};
use crate::secrets::Secrets;
use crate::sessions::{Sessions, sandbox};

#[derive(new)]
pub struct Diagnostics {
    home: &'static Home,
    store: &'static Store,
    agents: &'static Agents,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
}

impl Diagnostics {
    pub fn examine(&self, _: Doctor) -> Result<Vec<DoctorCheck>> {
        let log = self.home.log_file();
        let running =
            format!("Running as process {}. Its log is {}.", std::process::id(), log.display());
        let mut checks = vec![("engine", (Status::Ok, running)), ("store", self.store())];
        if !self.store.has_room() {
            let detail = "The store's disk is full, so no turn can start. Free some space, or run `belay gc`.";
            checks.push(("space", (Status::Failed, detail.into())));
        }
        if self.agents.mcp_url().is_none() {
            let detail = "Their server could not start, so agents run without them. The engine's log says why.";
            checks.push(("host tools", (Status::Warning, detail.into())));
        }
        checks.push(("key", self.key()));
        checks.push(("settings", self.settings()));
        checks.push(("sandbox", sandbox::examine()));
        if let Some(problem) = self.secrets.guard().problem() {
            checks.push(("guard", (Status::Failed, problem.into())));
        }
        if cfg!(target_os = "macos") {
            let detail =
                "macOS cannot tell that a file is open for writing. Close it before you revert it.";
            checks.push(("open files", (Status::Warning, detail.into())));
        }

        // A store that cannot be read has been reported above.
        let mut open = self.sessions.all_open().unwrap_or_default();
        open.sort_by_key(|row| row.workspace);
        open.dedup_by_key(|row| row.workspace);
        checks.extend(open.iter().map(|session| ("workspace", self.workspace(session))));
        let named =
            |(name, (status, detail))| DoctorCheck { name: String::from(name), status, detail };
        Ok(checks.into_iter().map(named).collect())
    }

    fn store(&self) -> (Status, String) {
        let file = self.store.file();
        let problems =
            self.store.problems().unwrap_or_else(|error| vec![error.to_string()]).join("; ");
        if !problems.is_empty() {
            let detail = format!("{} is damaged: {problems}. {DAMAGED_HINT}", file.display());
            return (Status::Failed, detail);
        }
        match self.store.lost_writes() {
            Some(loss) => (Status::Failed, loss),
            None => (Status::Ok, format!("{}, encrypted and whole.", file.display())),
        }
    }

    fn key(&self) -> (Status, String) {
        if let KeyPlace::Keychain = self.store.key_place() {
            return (Status::Ok, "In the system keychain.".into());
        }
        let detail = format!(
            "In the file {}, which only you can read, and not in a keychain. Back it up with the store.",
            self.store.file().with_file_name("key").display()
        );
        (if self.home.portable { Status::Ok } else { Status::Warning }, detail)
    }

    fn settings(&self) -> (Status, String) {
        match belay_settings::load(self.home).problem {
            None => (Status::Ok, self.home.settings_file().display().to_string()),
            Some(problem) => (Status::Failed, problem),
        }
    }

    fn workspace(&self, session: &SessionRow) -> (Status, String) {
        let folder = session.folder.display();
        let workspace = match self.sessions.workspace(session) {
            Ok(workspace) => workspace,
            Err(failure) => return (Status::Failed, format!("{folder}: {}", failure.0.message)),
        };
        // A failure shows as the view's notice.
        let _ = workspace.refresh(ScanMode::Incremental);
        let view = workspace.view();
        match &view.notice {
            None => {
                (Status::Ok, format!("{folder}: watched. Protected files: {}.", view.protected))
            }
            Some(notice) => (Status::Warning, format!("{folder}: {notice}")),
        }
    }
}
