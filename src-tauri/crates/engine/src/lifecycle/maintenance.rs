//! Storage use and expiry.

use std::time::Duration;

use belay_protocol::Home;
use belay_protocol::history::{CollectGarbage, GetStorage, Storage, WorkspaceUse};
use belay_store::{Retention, Store};
use derive_new::new;

use crate::events::Events;
use crate::failure::Result;
use crate::sessions::Sessions;

/// How long deleting a session waits for a long snapshot or upkeep, before it leaves the space to a later sweep.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(new)]
pub struct Maintenance {
    home: &'static Home,
    store: &'static Store,
    events: &'static Events,
    sessions: &'static Sessions,
}

impl Maintenance {
    /// For when a session has been deleted.
    pub fn collect_garbage(&self) -> Result<()> {
        self.store.has_room();
        self.sessions.sweep_pasted()?;
        if self.store.is_idle_within(PATIENCE) {
            self.store.expire(self.retention())?;
            self.store.sweep()?;
        }
        Ok(())
    }

    /// For the engine's own rounds, which sweep only if something is due.
    pub fn expire_quietly(&self) {
        let outcome = self
            .store
            .compact()
            .and_then(|()| self.store.expire(self.retention()))
            .and_then(|is_due| if is_due { self.store.sweep() } else { Ok(()) });
        if let Err(error) = outcome {
            tracing::warn!("cannot expire old history: {error}");
        }
    }

    fn retention(&self) -> Retention {
        match belay_settings::load(self.home) {
            // The defaults that stand in for a broken file may be shorter than what the user had asked for.
            settings if settings.problem.is_some() => Retention { days: u32::MAX, bytes: u64::MAX },
            settings => Retention {
                days: settings.history_days,
                bytes: u64::from(settings.history_mb) << 20,
            },
        }
    }

    pub fn storage(&self, _: GetStorage) -> Result<Storage> {
        let (usage, settings) = (self.store.usage()?, belay_settings::load(self.home));
        let used = |row: belay_store::WorkspaceRow| {
            Some(WorkspaceUse {
                bytes: *usage.get(&row.id).filter(|&&bytes| bytes > 0)?,
                workspace: row.path.into(),
            })
        };
        let mut workspaces: Vec<_> =
            self.store.workspaces()?.into_iter().filter_map(used).collect();
        workspaces.sort_by(|one, other| one.workspace.cmp(&other.workspace));
        Ok(Storage {
            bytes: self.store.size(),
            workspaces,
            keep_days: settings.history_days,
            max_bytes: u64::from(settings.history_mb) << 20,
        })
    }

    pub fn collect(&self, _: CollectGarbage) -> Result<u64> {
        let before = self.store.size();
        self.store.has_room();
        self.sessions.sweep_pasted()?;
        // First, so that no turn expires for the sake of room that deltas give.
        self.store.compact()?;
        self.store.expire(self.retention())?;
        self.store.sweep()?;
        let sessions = self.store.sessions()?.iter().map(|row| row.id).collect();
        self.events.send(belay_protocol::Event::Files { sessions, paths: Some(Vec::new()) });
        Ok(before.saturating_sub(self.store.size()))
    }
}
