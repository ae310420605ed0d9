//! Open files, a page at a time.

mod change;
mod open;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use belay_protocol::paging::*;
use parking_lot::Mutex;

use self::open::Open;
use crate::fault::Result;
use crate::peer::Peer;

/// Each is a process. One that is pushed out costs only the time to read its file again.
const KEPT: usize = 8;

/// The one that was used last comes last.
#[derive(Default)]
pub struct Readers(Mutex<Vec<Kept>>);

struct Kept {
    /// Tells the clients apart, too.
    client_has_left: Arc<AtomicBool>,
    number: u32,
    open: Arc<Mutex<Option<Open>>>,
}

impl Readers {
    fn take(&self, peer: &Peer, number: u32) -> Option<Kept> {
        let is_it = |kept: &mut Kept| {
            kept.number == number && Arc::ptr_eq(&kept.client_has_left, &peer.has_left)
        };
        self.0.lock().extract_if(.., is_it).next()
    }

    fn slot(&self, peer: &Peer, number: u32) -> Arc<Mutex<Option<Open>>> {
        let open = self.take(peer, number).map(|kept| kept.open).unwrap_or_default();
        let mut all = self.0.lock();
        all.push(Kept { client_has_left: peer.has_left.clone(), number, open: open.clone() });
        all.retain(|kept| !kept.client_has_left.load(SeqCst));
        let surplus = all.len().saturating_sub(KEPT);
        all.drain(..surplus);
        open
    }
}

pub fn page(peer: &Peer, call: ReadPage) -> Result<Page> {
    open::page(&mut peer.readers.slot(peer, call.reader).lock(), peer, call)
}

pub fn close(peer: &Peer, call: CloseReader) -> Result<()> {
    peer.readers.take(peer, call.reader);
    Ok(())
}

/// For a client that has gone.
pub fn close_abandoned(peer: &Peer) {
    peer.readers.0.lock().retain(|kept| !kept.client_has_left.load(SeqCst));
}
