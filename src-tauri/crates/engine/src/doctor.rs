//! The checks of `belay doctor`.

use belay_agents::Agents;
use belay_protocol::Home;
use belay_protocol::sessions::{Doctor, DoctorCheck, DoctorStatus};
use belay_store::{KeyPlace, Store};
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
        let mut checks = Vec::new();
        let mut report = |name: &str, status, detail: String| {
            checks.push(DoctorCheck { name: name.into(), status, detail })
        };
        let (store, log) = (self.store.file(), self.home.log_file());
        report(
            "engine",
            DoctorStatus::Ok,
            format!("Running as process {}. Its log is {}.", std::process::id(), log.display()),
        );
        match self.store.problems().unwrap_or_else(|error| vec![error.to_string()]).join("; ") {
            none if none.is_empty() => match self.store.lost_writes() {
                Some(loss) => report("store", DoctorStatus::Failed, loss),
                None => {
                    let detail = format!("{}, encrypted and whole.", store.display());
                    report("store", DoctorStatus::Ok, detail)
                }
            },
            problems => {
                report(
                    "store",
                    DoctorStatus::Failed,
                    format!("{} is damaged: {problems}. {DAMAGED_HINT}", store.display()),
                );
            }
        }
        if !self.store.has_room() {
            report(
            "space",
            DoctorStatus::Failed,
            "The store's disk is full, so no turn can start. Free some space, or run `belay gc`."
                .into(),
        );
        }
        if self.agents.mcp_url().is_none() {
            let detail = "Their server could not start, so agents run without them. The engine's log says why.";
            report("host tools", DoctorStatus::Warning, detail.into());
        }
        let key_file = store.with_file_name("key");
        match self.store.key_place() {
            KeyPlace::Keychain => report("key", DoctorStatus::Ok, "In the system keychain.".into()),
            KeyPlace::File => report(
                "key",
                if self.home.portable { DoctorStatus::Ok } else { DoctorStatus::Warning },
                format!(
                    "In the file {}, which only you can read, and not in a keychain. Back it up with the store.",
                    key_file.display()
                ),
            ),
        }
        match belay_settings::load(self.home).problem {
            None => report(
                "settings",
                DoctorStatus::Ok,
                self.home.settings_file().display().to_string(),
            ),
            Some(problem) => report("settings", DoctorStatus::Failed, problem),
        }
        let (status, detail) = sandbox::examine();
        report("sandbox", status, detail);

        if let Some(problem) = self.secrets.guard().problem() {
            report("guard", DoctorStatus::Failed, problem.into());
        }
        if cfg!(target_os = "macos") {
            let detail =
                "macOS cannot tell that a file is open for writing. Close it before you revert it.";
            report("open files", DoctorStatus::Warning, detail.into());
        }

        // A store that cannot be read has been reported above.
        let mut open: Vec<_> = self
            .store
            .sessions()
            .unwrap_or_default()
            .into_iter()
            .filter(|row| row.is_open())
            .collect();
        open.sort_by_key(|row| row.workspace);
        open.dedup_by_key(|row| row.workspace);
        for session in open {
            let workspace = match self.sessions.workspace(&session) {
                Ok(workspace) => workspace,
                Err(failure) => {
                    let detail = format!("{}: {}", session.folder.display(), failure.0.message);
                    report("workspace", DoctorStatus::Failed, detail);
                    continue;
                }
            };
            // A failure shows as the view's notice.
            let _ = workspace.refresh(ScanMode::Incremental);
            let (view, folder) = (workspace.view(), session.folder.display());
            match &view.notice {
                None => report(
                    "workspace",
                    DoctorStatus::Ok,
                    format!("{folder}: watched. Protected files: {}.", view.protected),
                ),
                Some(notice) => {
                    report("workspace", DoctorStatus::Warning, format!("{folder}: {notice}"))
                }
            }
        }
        Ok(checks)
    }
}
