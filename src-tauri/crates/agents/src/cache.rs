//! Remembers what probes found, until the program changes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::locate::{Interpreter, Located};
use crate::probe::{Probe, ProbeResult};

/// A version manager's shim stays the same file while the program behind it is upgraded.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Trouble often passes: the machine was busy, or an install was half done.
const TROUBLE_LIFETIME: Duration = Duration::from_secs(60);

pub struct Cache {
    file: PathBuf,
    /// By command line. Read from the file on first use.
    entries: Mutex<Option<BTreeMap<String, Arc<Entry>>>>,
}

/// One probe, finished or not. Everyone who wants its result shares it.
pub struct Entry {
    identity: String,
    result: OnceLock<(SystemTime, ProbeResult)>,
}

type Saved = BTreeMap<String, SavedEntry>;

#[derive(Serialize, Deserialize)]
struct SavedEntry {
    identity: String,
    time: SystemTime,
    findings: ProbeResult,
}

impl Cache {
    pub fn new(file: PathBuf) -> Self {
        Self { file, entries: Mutex::default() }
    }

    /// The entry for a program as it is now, and whether that entry is new.
    pub fn entry(&self, located: &Located, args: &[String]) -> (Arc<Entry>, bool) {
        let (key, identity) = (key(located, args), identity(located));
        let mut entries = self.entries();
        if let Some(entry) = entries.get(&key).filter(|entry| entry.holds_for(&identity)) {
            return (Arc::clone(entry), false);
        }
        let entry = Arc::new(Entry { identity, result: OnceLock::new() });
        entries.insert(key, Arc::clone(&entry));
        (entry, true)
    }

    /// What is known already, if anything.
    pub fn findings(&self, located: &Located, args: &[String]) -> Option<ProbeResult> {
        self.entries().get(&key(located, args))?.findings().cloned()
    }

    /// Runs the probe, or waits for the thread that is running it.
    pub fn finish(&self, entry: &Entry, probe: &Probe) {
        if entry.findings().is_none() {
            entry.result.get_or_init(|| {
                let findings = probe.run();
                (SystemTime::now(), findings)
            });
            // Without the file, the next engine merely probes again.
            let _ = self.save();
        }
    }

    pub fn clear(&self) {
        self.entries().clear();
    }

    fn entries(&self) -> MappedMutexGuard<'_, BTreeMap<String, Arc<Entry>>> {
        MutexGuard::map(self.entries.lock(), |entries| entries.get_or_insert_with(|| self.read()))
    }

    fn read(&self) -> BTreeMap<String, Arc<Entry>> {
        let bytes = std::fs::read(&self.file).unwrap_or_default();
        let saved: Saved = serde_json::from_slice(&bytes).unwrap_or_default();
        let restore = |SavedEntry { identity, time, findings }| {
            Arc::new(Entry { identity, result: OnceLock::from((time, findings)) })
        };
        saved.into_iter().map(|(key, entry)| (key, restore(entry))).collect()
    }

    fn save(&self) -> io::Result<()> {
        let entries = self.entries();
        let sound = entries.iter().filter_map(|(key, entry)| {
            let (time, findings) = entry.result.get()?.clone();
            let keep = findings.trouble.is_none() && entry.holds_for(&entry.identity);
            keep.then(|| {
                (key.clone(), SavedEntry { identity: entry.identity.clone(), time, findings })
            })
        });
        let mut file = tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(".".as_ref()))?;
        file.write_all(&serde_json::to_vec(&sound.collect::<Saved>())?)?;
        file.persist(&self.file)?;
        Ok(())
    }
}

impl Entry {
    pub fn findings(&self) -> Option<&ProbeResult> {
        self.result.get().map(|(_, findings)| findings)
    }

    fn holds_for(&self, identity: &str) -> bool {
        self.identity == identity
            && self.result.get().is_none_or(|(time, findings)| {
                let lifetime = if findings.trouble.is_some() { TROUBLE_LIFETIME } else { LIFETIME };
                time.elapsed().is_ok_and(|age| age < lifetime)
            })
    }
}

fn key(located: &Located, args: &[String]) -> String {
    format!("{:?} {args:?} {:?}", located.program, located.interpreter)
}

/// Package managers give every file one fixed modification time, so the change time is what tells.
fn identity(located: &Located) -> String {
    let stamp = |file: &Path| {
        file.metadata().ok().map(|file| (file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
    };
    let interpreter = match &located.interpreter {
        Interpreter::Found(file) => stamp(file),
        Interpreter::NotNeeded | Interpreter::Missing(_) => None,
    };
    format!("{:?} {interpreter:?}", stamp(&located.program))
}
