//! What the store takes of the disk.

use std::path::Path;

use belay_ids::WorkspaceId;
use belay_review::{ContentId, Entry, RelPath};
use belay_store::{KeyPlace, Notes, Store};

#[test]
fn files_of_mixed_sizes_leave_little_room_unused() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    store.sweep().unwrap();
    let (empty, writer) = (store.size(), store.content_writer());
    let (mut noise, mut total) = (blake3::Hasher::new().finalize_xof(), 0);
    for number in 0..1000 {
        let mut bytes = vec![0; [300, 900, 2500, 6000, 11_000, 30_000][number % 6] + number];
        noise.fill(&mut bytes);
        writer.add(ContentId::of(&bytes), &bytes).unwrap();
        total += bytes.len() as u64;
    }
    writer.finish().unwrap();
    drop(store);
    let grown = folder.path().join("belay.db").metadata().unwrap().len() - empty;
    // In the order they come, these take 22% more than their bytes.
    assert!((total..total * 110 / 100).contains(&grown), "{total} bytes took {grown}");
}

#[test]
fn a_first_snapshot_that_breaks_off_is_no_workspace_and_is_swept_away() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    let paths: Vec<_> =
        (0..6000).filter_map(|it| RelPath::new(format!("{it}").as_bytes())).collect();
    let entry = Entry::Folder { mode: 0o755, attributes: Default::default() };
    let files = || paths.iter().map(|path| (path, &entry, None));
    let (root, notes) = (Path::new("/project"), Notes::default());

    // The last row repeats the first, so its part fails after another has been stored.
    assert!(store.create_workspace(root, &notes, files().chain(files().take(1))).is_err());
    assert!(
        store.workspaces().unwrap().is_empty() && !store.files(WorkspaceId(1)).unwrap().is_empty()
    );
    let id = store.create_workspace(root, &notes, files()).unwrap();
    store.sweep().unwrap();
    assert!(store.files(WorkspaceId(1)).unwrap().is_empty());
    assert_eq!(store.workspaces().unwrap()[0].path, root);
    assert_eq!(store.files(id).unwrap().len(), paths.len());
}
