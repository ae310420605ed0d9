//! What is stored has to open in every later release.

use std::path::Path;

use belay_review::*;
use belay_store::{Committed, KeyPlace, Notes, Store};

/// If this fails, a stored type has changed its shape. Put it back, or add a migration and a test of it.
#[test]
fn stored_values_keep_their_encoding() {
    let (file, origins) = (
        File { content: ContentId([7; 32]), ..File::of(b"a\r\nb", 0o644) },
        [
            Origin::Turn { session: 1, number: 2 },
            Origin::Turn { session: 1, number: 3 },
            Origin::Inherited(3),
            Origin::Operation(4),
            Origin::Outside,
            Origin::Git,
        ],
    );
    let skipped = [
        Skipped::OverBudget,
        Skipped::Rebuildable,
        Skipped::TooLarge,
        Skipped::Unreadable,
        Skipped::Special,
    ];
    let entries = [
        Entry::Absent,
        Entry::Link((*b"to").into()),
        Entry::Folder { mode: 0o755, attributes: Attributes::default() },
        Entry::Uncaptured(Uncaptured {
            reason: Skipped::TooLarge,
            is_folder: false,
            size: 5,
            modified: 6,
        }),
    ];
    let spans = [Span::Lines(Edit { old: 1..2, new: 3..4 }), Span::Whole, Span::Mode];
    let hunk = Hunk {
        id: "9".parse().unwrap(),
        span: Span::Whole,
        origins: origins.into(),
        overwrote: true,
        moved_in: false,
    };
    let state = FileState::new(Entry::Absent, Entry::File(file), vec![hunk]);
    let path = RelPath::new(b"p").unwrap();
    let notes = Notes {
        protected: [path.clone()].into(),
        recovery: Some("r".into()),
        committed: [(path, Committed { content: None, by_agent: true })].into(),
        ..Notes::default()
    };

    assert_eq!(
        postcard::from_bytes::<FileState>(&postcard::to_stdvec(&state).unwrap()).unwrap(),
        state
    );
    let encoded = [
        postcard::to_stdvec(&state),
        postcard::to_stdvec(&(entries, skipped, spans)),
        postcard::to_stdvec(&notes),
    ];
    assert_eq!(
        encoded.map(|bytes| hex::encode(bytes.unwrap()).replace(&"07".repeat(32), "<hash>")),
        [
            "0001<hash>04a403010201000101090105000202020106010208010301040101",
            "000202746f03ed03040200050c000102030400010203040102",
            "010170080101700001010172"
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
    let intake = store.intake();
    for bytes in [&b""[..], &large] {
        intake.add(ContentId::of(bytes), bytes).unwrap();
    }
    intake.finish().unwrap();
    drop(store);

    let store = Store::open(folder.path(), KeyPlace::File).unwrap();
    assert_eq!(store.sessions().unwrap()[0].title, "'; DROP TABLE sessions; --");
    assert_eq!(store.turns(session).unwrap()[0].number, 1);
    assert_eq!(store.messages(session, 0).unwrap()[0].text, "Round the prices");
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
        let intake = store.intake();
        intake.add(ContentId::of(&bytes), &bytes).unwrap();
        intake.finish().unwrap();
    }
    drop(store);
    assert!(folder.path().join("belay.db").metadata().unwrap().len() < 11 << 20);
}
