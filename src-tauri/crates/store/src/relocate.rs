use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rusqlite::params;

use crate::{Result, Store};

impl Store {
    /// Gives the workspace at `from`, and the worktrees there or made from there, their new place. A workspace that
    /// was known at `to` has no session, and takes the old place.
    pub fn relocate(&self, from: &Path, to: &Path) -> Result<()> {
        let [from, to] = [from, to].map(|path| path.as_os_str().as_bytes());
        self.write(|db| {
            for (old, new) in [(to, &b"\0"[..]), (from, to), (b"\0", from)] {
                db.execute("UPDATE workspaces SET path = ?2 WHERE path = ?1", params![old, new])?;
            }
            db.execute("UPDATE OR REPLACE worktrees SET path = ?2 WHERE path = ?1", [from, to])?;
            db.execute("UPDATE worktrees SET repository = ?2 WHERE repository = ?1", [from, to])
                .map(drop)
        })
    }
}
