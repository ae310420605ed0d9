//! Versions that become deltas, expire and are swept, judged by copies kept in memory.

use std::path::Path;
use std::sync::Arc;

use belay_ids::{StepId, WorkspaceId};
use belay_review::{ContentId, Entry, File, FileState, Origins, RelPath, Transition};
use belay_store::{Authors, Expiry, KeyPlace, Notes, Retention, Store};
use tempfile::TempDir;

/// A workspace with one file, whose every version enters the baseline.
struct Timeline {
    store: Arc<Store>,
    workspace: WorkspaceId,
    state: Arc<FileState>,
}

fn open() -> (TempDir, Arc<Store>) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    (folder, store.into())
}

impl Timeline {
    fn new(store: &Arc<Store>, root: &str) -> Self {
        let workspace =
            store.create_workspace(Path::new(root), &Notes::default(), std::iter::empty()).unwrap();
        Self { store: store.clone(), workspace, state: Arc::default() }
    }

    fn write(&mut self, bytes: &[u8]) {
        let (_pause, writer, file) =
            (self.store.pause_cleanup(), self.store.content_writer(), File::of(bytes, 0));
        writer.add(file.content, bytes).unwrap();
        writer.finish().unwrap();
        let after = Arc::new(FileState::clean(Entry::File(file)));
        let before = std::mem::replace(&mut self.state, after.clone());
        let step = [Transition { path: RelPath::new(b"file").unwrap(), before, after }];
        let authors = Authors { origins: &Origins::new(), by_tool: false };
        self.store
            .add_snapshot(self.workspace, &[], authors, &step, &[], std::iter::empty())
            .unwrap();
    }
}

fn noise(seed: usize, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

fn holds(store: &Store, bytes: &[u8]) -> bool {
    store.content(ContentId::of(bytes)).is_ok_and(|stored| stored == bytes)
}

#[test]
fn every_version_comes_back_whatever_order_they_came_in() {
    let (_folder, store) = open();
    let mut timeline = Timeline::new(&store, "/project");
    let mut versions = vec![noise(0, 30_000)];
    for (number, &dice) in noise(1, 150).iter().enumerate() {
        let mut bytes = versions[number].clone();
        match dice {
            ..30 => bytes = versions[usize::from(dice) * number / 30].clone(),
            _ => bytes.insert(usize::from(dice) * 100, dice),
        }
        timeline.write(&bytes);
        versions.push(bytes);
    }
    store.compact().unwrap();
    store.sweep().unwrap();
    assert!(versions[1..].iter().all(|bytes| holds(&store, bytes)));
    let used = store.usage().unwrap()[&timeline.workspace];
    assert!(used < 150 * 30_000 / 8, "{used}");

    store.expire(Retention { days: 0, bytes: u64::MAX }).unwrap();
    store.sweep().unwrap();
    assert!(holds(&store, &versions[150]) && store.problems().unwrap().is_empty());
    assert!(versions.iter().filter(|bytes| holds(&store, bytes)).count() < 10);
}

#[test]
fn scattered_changes_to_a_large_file_cost_little() {
    let (_folder, store) = open();
    let (mut timeline, mut bytes) = (Timeline::new(&store, "/project"), noise(0, 2 << 20));
    let mut versions = Vec::new();
    for round in 0..5 {
        bytes.iter_mut().skip(round).step_by(50_000).for_each(|byte| *byte ^= 1);
        timeline.write(&bytes);
        versions.push(bytes.clone());
    }
    let used = store.usage().unwrap()[&timeline.workspace];
    assert!(used < 3 << 20, "{used}");
    assert!(versions.iter().all(|bytes| holds(&store, bytes)));
}

#[test]
fn rows_count_toward_the_size_limit() {
    let (_folder, store) = open();
    let mut timeline = Timeline::new(&store, "/project");
    (0..100).for_each(|number| timeline.write(&[number % 2]));
    store.expire(Retention { days: 30, bytes: 10_000 }).unwrap();
    let steps = store.steps(timeline.workspace, StepId(0)).unwrap();
    assert_eq!((steps[0].expiry, steps[99].expiry), (Expiry::Forgotten, Expiry::Kept));
    assert!((9000..=10_000).contains(&store.usage().unwrap()[&timeline.workspace]));
}

#[test]
fn a_sweep_leaves_what_a_snapshot_takes_up_again_meanwhile() {
    let (_folder, store) = open();
    let mut timeline = Timeline::new(&store, "/project");
    let unused = Vec::from_iter((0..1500).map(|seed| noise(seed, 100)));
    let writer = store.content_writer();
    unused.iter().for_each(|bytes| writer.add(ContentId::of(bytes), bytes).unwrap());
    writer.finish().unwrap();
    let is_stored = |bytes: &Vec<u8>| store.content_size(ContentId::of(bytes)).unwrap().is_some();
    std::thread::scope(|scope| {
        let sweep = scope.spawn(|| store.sweep().unwrap());
        while unused[100..200].iter().all(is_stored) && !sweep.is_finished() {
            std::thread::yield_now();
        }
        // The sweep has made its list by now, and a hold must neither wait for it nor hold it up.
        let _pause = store.pause_cleanup();
        unused[..100].iter().for_each(|bytes| timeline.write(bytes));
        sweep.join().unwrap();
    });
    assert!(unused[..100].iter().all(|bytes| holds(&store, bytes)));
    assert!(!unused[100..].iter().any(is_stored));
}

#[test]
fn the_small_files_of_a_large_step_become_deltas_later() {
    let (_folder, store) = open();
    let workspace = Timeline::new(&store, "/project").workspace;
    let (writer, mut versions) = (store.content_writer(), Vec::new());
    let mut state = |bytes: Vec<u8>| {
        let file = File::of(&bytes, 0);
        writer.add(file.content, &bytes).unwrap();
        versions.push(bytes);
        Arc::new(FileState::clean(Entry::File(file)))
    };
    // More than one batch of them.
    let step = Vec::from_iter((0..200).map(|seed: usize| Transition {
        path: RelPath::new(seed.to_string().as_bytes()).unwrap(),
        before: state(noise(seed, 5000)),
        after: state(noise(seed, 5001)),
    }));
    writer.finish().unwrap();
    let authors = Authors { origins: &Origins::new(), by_tool: false };
    store.add_snapshot(workspace, &[], authors, &step, &[], std::iter::empty()).unwrap();
    store.compact().unwrap();
    let used = store.usage().unwrap()[&workspace];
    assert!(used < 200 * 6000, "{used}");
    assert!(versions.iter().all(|bytes| holds(&store, bytes)));
}
