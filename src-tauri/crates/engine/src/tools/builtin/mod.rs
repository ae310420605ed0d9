//! The engine's side of the built-in agent, which is a client like any other: its model's settings, and its record.

mod record;
mod setup;

use belay_agents::Agents;
use belay_protocol::Home;
use belay_store::Store;
use derive_new::new;

use crate::events::Events;
use crate::messages::capabilities::Capabilities;
use crate::messages::transcript::Transcripts;
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::terminals::Terminals;

#[derive(new)]
pub struct BuiltinAgent {
    home: &'static Home,
    store: &'static Store,
    events: &'static Events,
    agents: &'static Agents,
    sessions: &'static Sessions,
    secrets: &'static Secrets,
    capabilities: &'static Capabilities,
    transcripts: &'static Transcripts,
    terminals: &'static Terminals,
}
