//! Knows each session's secrets, so that they can be redacted from all text that leaves Belay.

mod ignored;
mod redactor;

use belay_agents::Agents;
use belay_guard::{FILE_NAME, Guard};
use belay_protocol::Home;
use belay_store::Store;
use derive_new::new;
use parking_lot::Mutex;

pub use self::ignored::IgnoredFiles;
pub use self::redactor::log_redactor;
use crate::sessions::Sessions;
use crate::sessions::projects::Projects;

#[derive(new)]
pub struct Secrets {
    home: &'static Home,
    store: &'static Store,
    agents: &'static Agents,
    sessions: &'static Sessions,
    projects: &'static Projects,
    #[new(default)]
    guard: GuardCache,
    #[new(default)]
    by_session: redactor::BySession,
}

impl Secrets {
    /// The user's command rules and secret patterns, as they are on disk now.
    pub fn guard(&self) -> Guard {
        self.guard.get(self.home)
    }
}

/// The last guard, and the bytes of the file that it was made from.
#[derive(Default)]
pub struct GuardCache(Mutex<Option<(Vec<u8>, Guard)>>);

impl GuardCache {
    /// The file is small, and its bytes show an edit that its times could miss.
    pub fn get(&self, home: &Home) -> Guard {
        let read = std::fs::read(home.config.join(FILE_NAME));
        let source = read.unwrap_or_else(|cause| cause.to_string().into());
        let mut last = self.0.lock();
        last.take_if(|(known, _)| *known != source);
        let load = || (source, Guard::load(&home.config).with_secrets(std::env::vars_os()));
        last.get_or_insert_with(load).1.clone()
    }
}
