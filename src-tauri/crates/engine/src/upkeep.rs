//! Storage use and expiry.

use std::time::Duration;

use belay_protocol::history::{CollectGarbage, GetStorage, Storage, WorkspaceUse};
use belay_store::Retention;

use crate::fault::Result;
use crate::peer::Peer;
use crate::{Engine, settings};

/// How long deleting a session waits for a long snapshot or upkeep, before it leaves the space to a later sweep.
const PATIENCE: Duration = Duration::from_secs(2);

impl Engine {
    /// For when a session has been deleted.
    pub fn collect_garbage(&self) -> Result<()> {
        self.store.has_room();
        crate::pasted::sweep(self)?;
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
        match settings::load(&self.home) {
            // The defaults that stand in for a broken file may be shorter than what the user had asked for.
            settings if settings.problem.is_some() => Retention { days: u32::MAX, bytes: u64::MAX },
            settings => Retention {
                days: settings.history_days,
                bytes: u64::from(settings.history_mb) << 20,
            },
        }
    }
}

pub fn storage(peer: &Peer, _: GetStorage) -> Result<Storage> {
    let (usage, settings) = (peer.store.usage()?, settings::load(&peer.home));
    let used = |row: belay_store::WorkspaceRow| {
        Some(WorkspaceUse {
            bytes: *usage.get(&row.id).filter(|&&bytes| bytes > 0)?,
            workspace: row.path.into(),
        })
    };
    let mut workspaces: Vec<_> = peer.store.workspaces()?.into_iter().filter_map(used).collect();
    workspaces.sort_by(|one, other| one.workspace.cmp(&other.workspace));
    Ok(Storage {
        bytes: peer.store.size(),
        workspaces,
        keep_days: settings.history_days,
        max_bytes: u64::from(settings.history_mb) << 20,
    })
}

pub fn collect(peer: &Peer, _: CollectGarbage) -> Result<u64> {
    let before = peer.store.size();
    peer.store.has_room();
    crate::pasted::sweep(peer)?;
    // First, so that no turn expires for the sake of room that deltas give.
    peer.store.compact()?;
    peer.store.expire(peer.retention())?;
    peer.store.sweep()?;
    let sessions = peer.store.sessions()?.iter().map(|row| row.id.to_string()).collect();
    peer.events.send(belay_protocol::Event::Files { sessions, paths: Some(Vec::new()) });
    Ok(before.saturating_sub(peer.store.size()))
}
