//! Open files, a page at a time.

mod change;
mod open;

use std::sync::Arc;

use belay_protocol::paging::{Page, ReadPage};
use parking_lot::Mutex;

use self::open::OpenFile;
use super::Reviews;
use crate::failure::Result;

/// Each is a process. One that is pushed out costs only the time to read its file again.
const KEPT: usize = 8;

type Slot = Arc<Mutex<Option<OpenFile>>>;

/// One client's open files, by the number that it gave each. The one that was used last comes last.
#[derive(Default)]
pub struct Readers(Mutex<Vec<(u32, Slot)>>);

impl Readers {
    pub fn page(&self, reviews: &Reviews, call: ReadPage) -> Result<Page> {
        open::page(&mut self.slot(call.reader).lock(), reviews, call)
    }

    pub fn close(&self, number: u32) {
        self.take(number);
    }

    fn take(&self, number: u32) -> Option<Slot> {
        self.0.lock().extract_if(.., |kept| kept.0 == number).next().map(|(_, slot)| slot)
    }

    fn slot(&self, number: u32) -> Slot {
        let slot = self.take(number).unwrap_or_default();
        let mut all = self.0.lock();
        all.push((number, slot.clone()));
        let surplus = all.len().saturating_sub(KEPT);
        all.drain(..surplus);
        slot
    }
}
