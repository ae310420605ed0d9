//! A file that holds disk space for the day the disk fills up, so that a revert and a clean-up still have room.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::Store;

const FILE: &str = "reserve";
const RESERVE_BYTES: u64 = 8 << 20;
/// With less free space than this, the disk counts as full.
const LOW_WATER: u64 = 2 << 20;

impl Store {
    /// Whether the reserve is in place. It is released when the disk is full, and made again once there is room.
    pub fn has_room(&self) -> bool {
        let _one_at_a_time = self.reserving.lock();
        let reserve = self.file.with_file_name(FILE);
        let free = free_bytes(&self.file);
        let is_held = reserve.metadata().is_ok_and(|file| file.len() == RESERVE_BYTES);
        // Random bytes, since a file system that compresses would keep no room for zeros.
        let fill = || {
            let (mut file, mut noise, mut block) =
                (File::create(&reserve)?, blake3::Hasher::new().finalize_xof(), vec![0; 64 << 10]);
            (0..RESERVE_BYTES / block.len() as u64).try_for_each(|_| {
                noise.fill(&mut block);
                file.write_all(&block)
            })
        };
        let has_room = if is_held {
            free >= LOW_WATER
        } else {
            free >= RESERVE_BYTES + 2 * LOW_WATER && fill().is_ok()
        };
        if !has_room {
            self.release_reserve();
        }
        has_room
    }

    /// How much a snapshot may add on a full disk, and still leave half of the reserve to operations.
    pub fn spare_bytes(&self) -> u64 {
        // Everything is written twice: to the log, and then to the database.
        free_bytes(&self.file).saturating_sub(RESERVE_BYTES / 2) / 2
    }

    pub fn release_reserve(&self) {
        let _ = std::fs::remove_file(self.file.with_file_name(FILE));
    }
}

/// Even opening the database takes some room.
pub(crate) fn release_if_full(folder: &Path) {
    if free_bytes(folder) < LOW_WATER {
        let _ = std::fs::remove_file(folder.join(FILE));
    }
}

/// Some file systems give no figures, and then count as having room.
fn free_bytes(path: &Path) -> u64 {
    rustix::fs::statvfs(path)
        .ok()
        .filter(|disk| disk.f_blocks > 0)
        .map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
