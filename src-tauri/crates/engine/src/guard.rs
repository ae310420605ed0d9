//! The user's command rules and secret patterns as they are on disk now, and the door that text leaves by.

mod door;
mod ignored;

use belay_guard::{FILE_NAME, Guard};
use belay_protocol::Home;
use parking_lot::Mutex;

pub use self::door::log_door;
pub use self::ignored::Unquotable;
use crate::Engine;

#[derive(Default)]
pub struct Current {
    /// The last guard, and the bytes of the file that it was made from.
    loaded: Mutex<Option<(Vec<u8>, Guard)>>,
    secrets: door::Sessions,
}

impl Current {
    /// The file is small, and its bytes show an edit that its times could miss.
    pub fn get(&self, home: &Home) -> Guard {
        let read = std::fs::read(home.config.join(FILE_NAME));
        let source = read.unwrap_or_else(|cause| cause.to_string().into());
        let mut last = self.loaded.lock();
        last.take_if(|(known, _)| *known != source);
        let load = || (source, Guard::load(&home.config).with_secrets(std::env::vars_os()));
        last.get_or_insert_with(load).1.clone()
    }
}

impl Engine {
    pub(crate) fn guard(&self) -> Guard {
        self.guard.get(&self.home)
    }
}
