//! Skills and tools: what there is, what a text calls for, and what each agent has been given.

mod on_demand;
mod packing;
mod programs;
mod shelf;
mod suggesting;

use std::path::Path;

use belay_capabilities::embeddings::Embeddings;
use belay_protocol::capabilities::*;
use belay_protocol::{ErrorCode, Event, OsText};
use belay_review::SessionId;
use belay_store::capabilities::LoadRow;
use parking_lot::Mutex;

pub use self::packing::{Packing, Request};
pub use self::suggesting::{Asker, SUGGESTED};
use crate::fault::{Fault, Result, fault};
pub use crate::outbox::{own_words, with_comments};
use crate::peer::Peer;
use crate::{Engine, settings};

#[derive(Default)]
pub struct State {
    shelves: shelf::Shelves,
    embeddings: Embeddings,
    /// Held while an agent's own request is answered, so that two at once load nothing twice.
    loading: Mutex<()>,
}

impl Engine {
    pub fn context_budget(&self) -> usize {
        settings::load(&self.home).budget_tokens as usize
    }

    /// For the end of an agent's task. `terminal` is absent for a command that a client runs.
    pub fn unload_capabilities(&self, session: SessionId, terminal: Option<i64>, reason: &str) {
        let unload = || {
            let held = self.store.held(session, terminal)?;
            let unloads = held.iter().map(|row| (row.id, reason.into())).collect();
            Packing { unloads, ..Packing::default() }.record(self, session, terminal)
        };
        if let Err(Fault(error)) = unload() {
            tracing::warn!("cannot record an unload: {error}");
        }
    }

    fn announce_capabilities(&self, session: Option<SessionId>) {
        self.events.send(Event::Capabilities { session: session.map(|id| id.to_string()) });
    }
}

pub fn list(peer: &Peer, call: ListCapabilities) -> Result<Catalogue> {
    let ListCapabilities { folder, path, wait } = call;
    let shelf = peer.shelf(folder.as_ref().map(OsText::as_path), true)?;
    let entries = shelf.catalogue.entries.iter().cloned();
    let entries = entries.chain(programs::agents(peer, path.clone(), wait));
    let mut capabilities: Vec<_> = entries.map(|entry| entry.about).collect();
    programs::note_missing(peer, &mut capabilities, path.as_ref());
    let show = |folder: &Path| folder.display().to_string();
    Ok(Catalogue {
        capabilities,
        folders: shelf.folders.iter().map(|folder| show(&folder.path)).collect(),
        problems: shelf.listing.problems.clone(),
    })
}

pub fn find(peer: &Peer, call: MatchCapabilities) -> Result<Matched> {
    let MatchCapabilities { folder, text, path, wait } = call;
    let shelf = peer.shelf(Some(folder.as_path()), wait)?;
    let matching = shelf.catalogue.compare(&text);
    let matches = packing::with_tools(&shelf.catalogue, matching.matches());
    let (suggestions, problem) = peer.rank_capabilities(
        Asker::Folder(folder.as_path()),
        &shelf.catalogue,
        &matching,
        &text,
        wait,
        SUGGESTED,
    );
    let skills: Vec<_> = matches.iter().map(|it| it.entry.about.id.as_str()).collect();
    let programs = peer.named_programs(&shelf.catalogue, &text, &skills, path.as_ref())?;
    let matches = matches.into_iter().map(Into::into).collect();
    Ok(Matched { matches, suggestions, programs, problem })
}

pub fn change(peer: &Peer, change: ChangeCapabilities) -> Result<()> {
    peer.refuse_agents()?;
    match change {
        ChangeCapabilities::Probe { name, path } => programs::probe(peer, &name, path.as_ref())?,
        ChangeCapabilities::Dismiss { name } => peer.store.keep_probe(&name, None)?,
        ChangeCapabilities::Approve { folder, digests } => {
            approve(peer, folder.as_path(), &digests)?
        }
        ChangeCapabilities::Unload { session, load } => {
            let unloads = vec![(load, "You unloaded it.".into())];
            let session = peer.session(&session)?.id;
            return Packing { unloads, ..Packing::default() }.record(peer, session, None);
        }
    }
    peer.capabilities.shelves.clear();
    peer.announce_capabilities(None);
    Ok(())
}

/// An approval names the text that was shown, so one for a file that has changed since is refused.
fn approve(peer: &Peer, folder: &Path, digests: &[String]) -> Result<()> {
    let shelf = peer.shelf(Some(folder), true)?;
    let waiting = shelf.catalogue.entries.iter().filter_map(|entry| {
        let digest =
            &entry.about.unapproved.as_ref().filter(|it| digests.contains(&it.digest))?.digest;
        Some((peer.origin(entry.project.as_ref()?), digest.as_str()))
    });
    let waiting: Vec<_> = waiting.collect();
    if !digests.iter().all(|digest| waiting.iter().any(|(_, it)| it == digest)) {
        let message = "A skill has been changed or approved since it was shown.";
        return Err(fault(ErrorCode::Stale, message, "Look at it again."));
    }
    Ok(peer.store.approve_skills(&waiting)?)
}

pub fn context(peer: &Peer, GetContext { session }: GetContext) -> Result<Context> {
    let describe = |LoadRow { id, terminal, at, unloaded, load }| CapabilityLoad {
        id,
        capability: load.capability,
        name: load.name,
        terminal: terminal.map(|id| id.to_string()),
        tokens: load.tokens,
        loaded: TraceEntry { at, reason: load.reason },
        unloaded: unloaded.map(|(at, reason)| TraceEntry { at, reason }),
    };
    let trace = peer.store.capability_trace(peer.session(&session)?.id)?;
    let loads = trace.into_iter().map(describe).collect();
    Ok(Context { loads, budget: peer.context_budget() as u32 })
}
