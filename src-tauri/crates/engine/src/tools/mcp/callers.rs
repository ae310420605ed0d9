//! Who is calling. The token alone names the session, so no argument of a tool can reach another.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use belay_ids::SessionId;
use parking_lot::Mutex;

use super::HostTools;
use crate::terminals::{Monitor, TokenHolder};

/// A token may make this many requests at once, and then one in each interval.
const BURST: u32 = 200;
const INTERVAL: Duration = Duration::from_millis(50);

/// By token.
#[derive(Default)]
pub struct Callers(Mutex<HashMap<String, Arc<CallerState>>>);

#[derive(Clone)]
pub struct Caller {
    pub tools: &'static HostTools,
    pub holder: TokenHolder,
    state: Arc<CallerState>,
}

/// What lasts from one request to the next.
struct CallerState {
    of: Weak<Monitor>,
    /// When its requests so far will have been paid off.
    rested_at: Mutex<Instant>,
    /// The shell's folder, as it was last told.
    folder: Mutex<Option<PathBuf>>,
}

impl HostTools {
    pub(super) fn caller(&'static self, token: &str) -> Option<Caller> {
        let holder = self.terminals.token_holder(token.as_bytes())?;
        let mut states = self.callers.0.lock();
        states.retain(|_, state| state.of.strong_count() > 0);
        let state = states.entry(token.into()).or_insert_with(|| {
            Arc::new(CallerState {
                of: Arc::downgrade(&holder.monitor),
                rested_at: Mutex::new(Instant::now()),
                folder: Mutex::default(),
            })
        });
        Some(Caller { tools: self, holder, state: state.clone() })
    }
}

impl Caller {
    pub fn session(&self) -> SessionId {
        self.holder.monitor.session
    }

    /// Counts a request, unless it is one too many.
    pub fn is_within_rate_limit(&self) -> bool {
        let (mut rested_at, now) = (self.state.rested_at.lock(), Instant::now());
        let is_within = *rested_at < now + INTERVAL * BURST;
        if is_within {
            *rested_at = now.max(*rested_at) + INTERVAL;
        }
        is_within
    }

    /// Gives the folder back if this caller has not heard of it yet.
    pub fn folder_if_new(&self, folder: PathBuf) -> Option<PathBuf> {
        let told = self.state.folder.lock().replace(folder.clone());
        (told.as_ref() != Some(&folder)).then_some(folder)
    }
}
