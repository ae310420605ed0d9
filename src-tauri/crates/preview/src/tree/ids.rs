//! Ids for differences that outlast decisions on the others.
//!
//! An index into a list shifts whenever an insertion before it is decided, so a difference goes by the keys that lead
//! to it, the identifiers of the records on the way, and its two values. Only duplicates, which have all that in common, go
//! by their places. Their ids also hold the lengths of the lists, so a shift makes them stale and never swaps them.

use foldhash::HashMap;

use super::Kind;
use super::identity::identifier;
use super::links::{Overlay, State};
use super::version::key_digest;
use crate::align::{NEW, OLD, digest};

pub struct DifferenceId {
    pub link: usize,
    pub listed: u64,
    /// Still good once its duplicates have been decided.
    pub by_place: u64,
}

/// In the order of the links.
pub fn ids(overlay: &Overlay) -> Vec<DifferenceId> {
    let mut ids = Vec::new();
    add_ids_inside(overlay, 0, (0, 0), &mut ids);
    let mut holders = HashMap::<u64, u32>::default();
    for id in &ids {
        *holders.entry(id.listed).or_default() += 1;
    }
    for id in ids.iter_mut().filter(|id| holders[&id.listed] > 1) {
        id.listed = id.by_place;
    }
    ids
}

fn add_ids_inside(
    overlay: &Overlay,
    parent: usize,
    (path, place): (u64, u64),
    ids: &mut Vec<DifferenceId>,
) {
    let is_list = overlay.latest(parent).kind() == Kind::Array;
    let length = if is_list { overlay.children(parent).count() } else { 0 };
    let mut repeats = HashMap::<u64, usize>::default();
    for (rank, link) in overlay.children(parent).enumerate() {
        if overlay.links[link].state == State::Same {
            continue;
        }
        let key = key_digest(overlay.latest(link));
        let rank =
            if is_list { rank } else { *repeats.entry(key).and_modify(|it| *it += 1).or_default() };
        let identity = |side: usize| {
            let member = identifier(overlay.value(link, side).filter(|_| is_list)?)?;
            Some(overlay.versions[side].digest(member))
        };
        let path = digest((path, key, identity(OLD).filter(|&old| identity(NEW) == Some(old))));
        let place = digest((place, rank, length));
        if overlay.links[link].state == State::Contains {
            add_ids_inside(overlay, link, (path, place), ids);
        } else {
            let listed = digest((path, overlay.digest(link, OLD), overlay.digest(link, NEW)));
            ids.push(DifferenceId { link, listed, by_place: digest((listed, place)) });
        }
    }
}
