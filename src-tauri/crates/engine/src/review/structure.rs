//! Changes in their format's own terms.

use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_preview::compare::{Comparer, Inputs};
use belay_protocol::ErrorCode;
use belay_protocol::compare::*;
use belay_review::{ContentId, Entry, FileState, Texts};
use parking_lot::Mutex;

use super::sources::state_in;
use super::{Reviews, scope};
use crate::failure::{Result, failure, refused};
use crate::paths::{inside, own_program};

/// Each is a process that holds both versions.
const KEPT: usize = 2;
/// Long enough to read a page and ask for the next.
const KEPT_FOR: Duration = Duration::from_secs(60);

/// The comparisons that a window has lately paged through.
#[derive(Default)]
pub struct Comparisons(Arc<Mutex<Cache>>);

#[derive(Default)]
struct Cache {
    kept: Vec<Kept>,
    has_expiry_thread: bool,
}

struct Kept {
    of: Contents,
    comparer: Comparer,
    bytes: u64,
    used: Instant,
}

type Contents = (Inputs, [Option<ContentId>; 2]);

impl Comparisons {
    /// Asks a comparison that was kept, or a new one. It is the caller's meanwhile, so no other waits for it.
    pub fn ask<T>(
        &self,
        inputs: &Inputs,
        (state, texts): (&FileState, &Texts),
        keep: bool,
        question: impl FnOnce(&mut Comparer) -> belay_protocol::Result<T>,
    ) -> belay_workspace::Result<T> {
        let of = (inputs.clone(), [state.base.content(), state.disk.content()]);
        let known = self.0.lock().kept.extract_if(.., |kept| kept.of == of).next();
        let mut comparer = match known {
            Some(kept) => kept.comparer,
            None => {
                check_comparable(inputs, state).map_err(refused)?;
                let both = bytes_of(state, texts)?;
                Comparer::start(
                    &own_program(),
                    inputs,
                    both.each_ref().map(|it| (&it[..], it.len() as u64)),
                )
                .map_err(refused)?
            }
        };
        let answer = question(&mut comparer).map_err(refused)?;
        if keep {
            self.keep(Kept { of, comparer, bytes: size_of(state), used: Instant::now() });
        }
        Ok(answer)
    }

    fn keep(&self, newest: Kept) {
        let mut cache = self.0.lock();
        let kept = &mut cache.kept;
        kept.retain(|older| older.of.0 != newest.of.0);
        // The window reads small files ahead, which must not push out the large one that is open.
        kept.sort_by_key(|older| std::cmp::Reverse(older.bytes));
        kept.truncate(KEPT - 1);
        kept.push(newest);
        if !std::mem::replace(&mut cache.has_expiry_thread, true) {
            let shared = Self(self.0.clone());
            std::thread::spawn(move || shared.expire());
        }
    }

    fn expire(self) {
        loop {
            let mut cache = self.0.lock();
            cache.kept.retain(|kept| kept.used.elapsed() < KEPT_FOR);
            let Some(oldest) = cache.kept.iter().map(|kept| kept.used).min() else {
                cache.has_expiry_thread = false;
                return;
            };
            drop(cache);
            std::thread::sleep(KEPT_FOR.saturating_sub(oldest.elapsed()));
        }
    }
}

fn size_of(state: &FileState) -> u64 {
    [&state.base, &state.disk].into_iter().filter_map(Entry::file).map(|file| file.size).sum()
}

fn check_comparable(inputs: &Inputs, state: &FileState) -> belay_protocol::Result<()> {
    let size = |entry: &Entry| match entry {
        Entry::Absent => Some(0),
        Entry::File(file) => Some(file.size),
        Entry::Uncaptured(skipped)
            if skipped.reason == belay_review::UncapturedReason::TooLarge =>
        {
            Some(skipped.size)
        }
        _ => None,
    };
    let Some((old, new)) = size(&state.base).zip(size(&state.disk)) else {
        let message = format!("Belay has no two versions of {} as a file.", inputs.names[1]);
        return Err(
            failure(ErrorCode::Failed, message, "`belay changes` says what became of it.").0
        );
    };
    inputs.check_sizes([old, new])
}

/// A side that is no file is empty.
pub fn bytes_of(state: &FileState, texts: &Texts) -> belay_review::Result<[Arc<Vec<u8>>; 2]> {
    let bytes = |entry: &Entry| entry.file().map_or(Ok(Arc::default()), |file| texts.bytes(file));
    Ok([bytes(&state.base)?, bytes(&state.disk)?])
}

impl Reviews {
    fn ask_comparison<T>(
        &self,
        Versions { session, path, scope: wanted }: &Versions,
        options: CompareOptions,
        (keep, most_bytes): (bool, Option<u64>),
        question: impl Fn(&mut Comparer) -> belay_protocol::Result<T>,
    ) -> Result<Option<T>> {
        let ((workspace, reviewer), path) = (self.open(*session)?, inside(path)?);
        let inputs = Inputs { options, ..Inputs::of(path.as_bytes()) };
        inputs.check_sizes([0, 0])?;
        Ok(workspace.read_view(scope(*wanted, &reviewer), |view, texts| {
            state_in(view, &path)
                .filter(|state| most_bytes.is_none_or(|most| size_of(state) <= most))
                .map(|state| self.comparisons.ask(&inputs, (state, texts), keep, &question))
                .transpose()
        })?)
    }

    pub fn differences(
        &self,
        ListDifferences { versions, options }: ListDifferences,
    ) -> Result<Differences> {
        let (workspace, _) = self.open(versions.session)?;
        workspace.refresh(belay_workspace::ScanMode::Full)?;
        super::known_path(&workspace, &versions.path)?;
        let listed =
            self.ask_comparison(&versions, options, (false, None), Comparer::differences)?;
        Ok(listed.unwrap_or_default())
    }

    pub fn show_differences(
        &self,
        ShowDifferences { versions, options, page, most_bytes }: ShowDifferences,
    ) -> Result<ComparisonPage> {
        self.ask_comparison(&versions, options, (true, most_bytes), |comparer| comparer.show(page))?
            .ok_or_else(|| {
                failure(
                    ErrorCode::NotFound,
                    format!("{} has no changes.", versions.path),
                    "It is as it was accepted.",
                )
            })
    }
}
