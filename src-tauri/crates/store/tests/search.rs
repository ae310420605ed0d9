//! The index must find exactly what reading every message would.

use std::path::Path;

use belay_ids::{MessageId, SessionId};
use belay_store::record::{NewMessage, Role};
use belay_store::search::Query;
use belay_store::{KeyPlace, Notes, Store};
use tempfile::TempDir;

struct Library {
    store: Store,
    _folder: TempDir,
}

impl Library {
    /// Two sessions, of which the first has these messages.
    fn of(texts: &[impl AsRef<str>]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), KeyPlace::File).unwrap();
        let workspace = store
            .create_workspace(Path::new("/shop"), &Notes::default(), std::iter::empty())
            .unwrap();
        for title in ["One", "Two"] {
            store.create_session(workspace, title).unwrap();
        }
        let library = Self { store, _folder: folder };
        texts.iter().for_each(|text| library.say(1, None, text.as_ref()));
        library
    }

    fn say(&self, session: i64, turn: Option<u32>, text: &str) {
        let message = NewMessage {
            session: SessionId(session),
            turn,
            role: Role::Assistant,
            tool: None,
            text,
        };
        self.store.add_message(&message).unwrap();
    }

    /// The matching part of each message found, newest first.
    fn find(&self, text: &str) -> Vec<String> {
        let found = self.store.find_messages(&Query::new(text).unwrap(), usize::MAX).unwrap();
        found.into_iter().map(|(_, excerpt)| excerpt.matched).collect()
    }
}

#[test]
fn any_script_is_found_in_any_case_and_by_any_part() {
    let library = Library::of(&[
        "把价格四舍五入到分",
        "端数を切り捨てる 가격을 반올림",
        "ОКРУГЛИТЬ ΟΔΟΣ Straße İzmir",
        "cafe\u{301} au\n\tlait 🙂",
        "ราคา السعر",
    ]);
    for (query, matched) in [
        ("价", "价"),
        ("分", "分"),
        ("价格", "价格"),
        ("四舍五入", "四舍五入"),
        ("捨て", "捨て"),
        ("가격", "가격"),
        ("округл", "ОКРУГЛ"),
        ("οδος", "ΟΔΟΣ"),
        ("STRASSE", "Straße"),
        ("izmir", "İzmir"),
        ("CAFÉ", "café"),
        (" au lait ", "au lait"),
        ("🙂", "🙂"),
        ("คา", "คา"),
        ("سعر", "سعر"),
    ] {
        assert_eq!(library.find(query), [matched]);
    }
    for absent in ["格价", "价分", "가겨", "lait au"] {
        assert_eq!(library.find(absent), [""; 0]);
    }
}

#[test]
fn no_query_is_syntax() {
    let queries = [
        "\"", "a\"b", "*", "a*", "%", "_", "x OR y", "NEAR(", "-x", "words:", "^", "';--", "\\",
        "\0",
    ];
    let library = Library::of(&["plain x and y, a b"]);
    queries.iter().for_each(|query| assert_eq!(library.find(query), [""; 0]));
    library.say(1, None, &queries.join(" "));
    queries.iter().for_each(|query| assert_eq!(library.find(query), [*query]));
    assert!(Query::new(" \n").is_none());
}

#[test]
fn the_index_agrees_with_reading_everything() {
    let letters: Vec<_> = "aAb1 .®\"中文ßs".chars().collect();
    let mut seeded = blake3::Hasher::new().finalize_xof();
    let mut random = |length| {
        let mut bytes = vec![0; length];
        seeded.fill(&mut bytes);
        bytes.iter().map(|&byte| letters[byte as usize % letters.len()]).collect::<String>()
    };
    let texts: Vec<_> = (0..60).map(&mut random).collect();
    let library = Library::of(&texts);
    for text in (0..300).map(|round| random(1 + round % 4)).chain(texts.clone()) {
        let Some(query) = Query::new(&text) else { continue };
        let read = texts.iter().rev().filter_map(|text| Some(query.find_in(text)?.matched));
        assert_eq!(library.find(&text), read.collect::<Vec<_>>(), "{text:?}");
    }
}

#[test]
fn a_long_message_is_stored_whole_and_quoted_around_its_match() {
    let text = format!("{} needle {}", "é".repeat(500), "文".repeat(100_000));
    let library = Library::of(&[&text]);
    let (row, excerpt) =
        library.store.find_messages(&Query::new("NEEDLE").unwrap(), 1).unwrap().remove(0);
    assert!(row.text == text);
    assert_eq!(excerpt.before, format!("…{} ", "é".repeat(60)));
    assert_eq!(excerpt.after, format!(" {}…", "文".repeat(119)));
}

#[test]
fn a_deleted_session_leaves_the_index_even_when_its_ids_are_used_again() {
    let library = Library::of(&["secret plan", "second secret"]);
    library.store.delete_session(SessionId(1)).unwrap();
    assert_eq!(library.find("secret"), [""; 0]);
    library.say(2, None, "open plan");
    assert_eq!((library.find("secret").len(), library.find("plan").len()), (0, 1));
    assert_eq!(library.store.problems().unwrap(), [""; 0]);
}

#[test]
fn what_was_said_in_a_forgotten_turn_does_not_pass_to_the_next() {
    let library = Library::of(&[""; 0]);
    let turn = library.store.begin_turn(SessionId(1), None).unwrap();
    library.say(1, Some(turn), "Welcome");
    library.store.forget_turn(SessionId(1), turn).unwrap();
    library.store.begin_turn(SessionId(1), Some("Go")).unwrap();
    let turns: Vec<_> = library
        .store
        .messages(SessionId(1), MessageId(0))
        .unwrap()
        .iter()
        .map(|row| row.turn)
        .collect();
    assert_eq!(turns, [None, Some(turn)]);
}

#[test]
fn a_reworded_turn_is_found_by_its_new_prompt_alone() {
    let library = Library::of(&[""; 0]);
    let turn = library.store.begin_turn(SessionId(1), Some("as typed")).unwrap();
    library.store.reword_turn(SessionId(1), turn, "as heard").unwrap();
    assert_eq!((library.find("typed").len(), library.find("as").len()), (0, 1));
    assert_eq!(library.store.messages(SessionId(1), MessageId(1)).unwrap()[0].text, "as heard");
    assert_eq!(library.store.turns(SessionId(1)).unwrap()[0].prompt.as_deref(), Some("as heard"));
}
