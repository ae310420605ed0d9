//! What is stored has to open in every later release.

mod database;

use std::path::Path;

use belay_ids::{MessageId, SessionId, StepId};
use belay_review::*;
use belay_store::{Authors, Budget, Committed, KeyPlace, Notes, Store};
use database::connect;

/// If this fails, a stored type has changed its shape. Put it back, or add a migration and a test of it.
#[test]
fn stored_values_keep_their_encoding() {
    let (file, origins) = (
        File { content: ContentId([7; 32]), ..File::of(b"a\r\nb", 0o644) },
        [
            Origin::Turn { session: SessionId(1), number: 2 },
            Origin::Turn { session: SessionId(1), number: 3 },
            Origin::Inherited(SessionId(3)),
            Origin::Operation(SessionId(4)),
            Origin::Outside,
            Origin::Git,
            Origin::Concurrent,
        ],
    );
    let skipped = [
        UncapturedReason::OverBudget,
        UncapturedReason::Rebuildable,
        UncapturedReason::TooLarge,
        UncapturedReason::Unreadable,
        UncapturedReason::Special,
        UncapturedReason::Waiting,
    ];
    let entries = [
        Entry::Absent,
        Entry::Link((*b"to").into()),
        Entry::Folder {
            mode: 0o755,
            attributes: Attributes::new(
                Some(Owner { user: 1, group: 2 }),
                [(vec![3], vec![4])].into(),
            ),
        },
        Entry::Uncaptured(Uncaptured {
            reason: UncapturedReason::TooLarge,
            is_folder: false,
            size: 5,
            modified: 6,
            mode: Some(0o644),
        }),
    ];
    let spans = [Span::Lines(Edit { old: 1..2, new: 3..4 }), Span::Whole, Span::Mode, Span::Rename];
    let hunk = Hunk {
        id: "9".parse().unwrap(),
        span: Span::Whole,
        origins: origins.into(),
        overwrote: true,
        moved_in: false,
    };
    let path = RelPath::new(b"p").unwrap();
    let lines = |number: u32| {
        let edit = Edit { old: 3 * number..3 * number + 1, new: 4 * number..4 * number + 2 };
        Hunk::new("1".parse().unwrap(), Span::Lines(edit), Origins::new())
    };
    let hunks = vec![lines(1), lines(2)];
    let state = FileState {
        renamed: Some(Renamed { from: path.clone(), base: Entry::Absent, hunks }.into()),
        ..FileState::new(Entry::Absent, Entry::File(file), vec![hunk])
    };
    let long = FileState::new(Entry::Absent, Entry::Absent, (0..100).map(lines).collect());
    let notes = Notes {
        protected: [path.clone()].into(),
        recovery: Some("r".into()),
        committed: [(path.clone(), Committed { content: None, by_agent: true })].into(),
        extras: [path.clone()].into(),
        budget: Some(Budget { bytes: 5, files: 6 }),
    };

    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    let workspace =
        store.create_workspace(Path::new("/project"), &notes, std::iter::empty()).unwrap();
    let step = [Transition { path, before: state.into(), after: long.into() }];
    let authors = Authors { origins: &Origins::new(), by_tool: false };
    store.add_snapshot(workspace, &[], authors, &step, &[], std::iter::empty()).unwrap();
    assert_eq!(store.transitions(StepId(1)).unwrap(), step);
    drop(store);

    let [before, after, notes] = connect(folder.path())
        .query_row("SELECT before, after, notes FROM step_files, workspaces", [], |row| {
            Ok([row.get(0)?, row.get(1)?, row.get(2)?])
        })
        .unwrap();
    let encoded = [before, after, notes, postcard::to_stdvec(&(entries, skipped, spans)).unwrap()];
    assert_eq!(
        encoded.map(|bytes| hex::encode(bytes).replace(&"07".repeat(32), "<hash>")),
        [
            "0001<hash>04a4030102010001000015090106000202020106010208010301040105010100010170000012010003010402000000010002010202000000",
            "0000012462564b48d855bf6b53339d1e70043f30af5dca40d994c7b49e15e446bc522100",
            "0101700101700001010172010170010506",
            "000202746f03ed03010101020101030104040200050c01a4030001020304050001020304010203"
        ]
    );
}

#[test]
fn sessions_turns_messages_and_content_are_there_after_reopening() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    let workspace = store
        .create_workspace(Path::new("/project"), &Notes::default(), std::iter::empty())
        .unwrap();
    let session = store.create_session(workspace, "'; DROP TABLE sessions; --").unwrap();
    store.begin_turn(session, Some("Round the prices")).unwrap();
    let mut large = vec![0; 3 << 20];
    blake3::Hasher::new().finalize_xof().fill(&mut large);
    let writer = store.content_writer();
    for bytes in [&b""[..], &large] {
        writer.add(ContentId::of(bytes), bytes).unwrap();
    }
    writer.finish().unwrap();
    drop(store);

    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    assert_eq!(store.sessions().unwrap()[0].title, "'; DROP TABLE sessions; --");
    assert_eq!(store.turns(session).unwrap()[0].number, 1);
    assert_eq!(store.messages(session, MessageId(0)).unwrap()[0].text, "Round the prices");
    for bytes in [&b""[..], &large] {
        assert!(store.content(ContentId::of(bytes)).unwrap() == bytes);
    }
}

#[test]
fn versions_of_a_large_file_share_most_of_their_space() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    let mut bytes = vec![0; 8 << 20];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    for _ in 0..3 {
        bytes.insert(1000, 1);
        let writer = store.content_writer();
        writer.add(ContentId::of(&bytes), &bytes).unwrap();
        writer.finish().unwrap();
    }
    drop(store);
    assert!(folder.path().join("belay.db").metadata().unwrap().len() < 11 << 20);
}
