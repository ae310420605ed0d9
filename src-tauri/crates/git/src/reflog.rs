//! HEAD's log, which tells by which commands it moved. It may be off, cut short or expired.

use serde::{Deserialize, Serialize};

use crate::error::unless_failed;
use crate::{Repository, Result, State, fields};

/// Several, since a script can make the same entry twice in a second.
const REMEMBERED: usize = 8;
/// Nearly every change is within the first. Beyond the last, the commits themselves tell what happened.
const DEPTHS: [usize; 2] = [64, 8192];
/// The largest count that git takes.
pub(crate) const WHOLE_LOG: usize = i32::MAX as usize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogEntry {
    /// Where HEAD went.
    pub commit: String,
    pub time: i64,
    /// Such as `commit (amend): Round prices`.
    pub message: String,
}

impl LogEntry {
    /// The message up to its colon, and the rest.
    pub fn parts(&self) -> (&str, &str) {
        self.message.split_once(": ").unwrap_or((self.message.trim_end_matches(':'), ""))
    }
}

impl Repository {
    pub(crate) fn latest_log(&self) -> Result<Vec<LogEntry>> {
        self.ref_log("HEAD", REMEMBERED)
    }

    /// The entries that came after one state and up to another, oldest first.
    pub(crate) fn log_between(&self, before: &State, after: &State) -> Result<Vec<LogEntry>> {
        if before.log == after.log || after.log.is_empty() {
            return Ok(Vec::new());
        }
        let mut log = after.log.clone();
        let mut is_whole = log.len() < REMEMBERED;
        for depth in DEPTHS {
            if is_whole || position(&log, &before.log).is_some() {
                break;
            }
            let deeper = self.ref_log("HEAD", depth)?;
            is_whole = deeper.len() < depth;
            if let Some(start) = position(&deeper, &after.log) {
                log = deeper[start..].into();
            }
        }
        log.truncate(position(&log, &before.log).unwrap_or_else(|| count_new(&log, before)));
        log.reverse();
        Ok(log)
    }

    /// Newest first. Git shows none while the ref has no commit.
    pub(crate) fn ref_log(&self, name: &str, most: usize) -> Result<Vec<LogEntry>> {
        let listed = self.reflog(name, "%H%x00%gd%x00%gs", most)?;
        let texts: Vec<_> = fields(&listed).map(String::from_utf8_lossy).collect();
        let entries = texts.as_chunks().0.iter().map(|[commit, selector, message]| LogEntry {
            commit: commit.to_string(),
            time: date(selector).split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0),
            message: message.to_string(),
        });
        Ok(entries.collect())
    }

    pub(crate) fn reflog(&self, name: &str, format: &str, most: usize) -> Result<Vec<u8>> {
        let (format, limit) = (format!("--format={format}"), format!("--max-count={most}"));
        let git = self.git(&["log", "-g", "-z", "--date=raw", "--encoding=none", &format, &limit]);
        Ok(unless_failed(git.arg("--no-show-signature").arg(name).arg("--").bytes())?
            .unwrap_or_default())
    }
}

/// From `HEAD@{1700000000 +0100}`.
pub(crate) fn date(selector: &str) -> &str {
    selector.rsplit('{').next().unwrap_or_default().trim_end_matches('}')
}

/// Where `part` starts in `log`. A part that is cut off by the end counts if it is long enough to be sure of.
fn position(log: &[LogEntry], part: &[LogEntry]) -> Option<usize> {
    let least = part.len().min(REMEMBERED / 2);
    let fits = |at: &usize| log[*at..].iter().zip(part).all(|(one, other)| one == other);
    (0..(log.len() + 1).checked_sub(least).filter(|_| least > 0)?).find(fits)
}

/// How many entries are new, where the log no longer has what `before` remembers of it.
fn count_new(log: &[LogEntry], before: &State) -> usize {
    match before.log.first() {
        Some(last) => {
            log.iter().take_while(|it| it.time >= last.time && !before.log.contains(it)).count()
        }
        // On a new branch with no commit, an older log was only hidden.
        None if before.head.commit.is_none() && before.tips().next().is_some() => {
            let leaving = format!("checkout: moving from {} to ", before.head.name());
            let is_first = |it: &LogEntry| {
                it.message.starts_with(&leaving) || it.parts().0.contains("initial")
            };
            log.iter().position(is_first).map_or(0, |at| at + 1)
        }
        None => log.len(),
    }
}
