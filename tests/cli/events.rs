//! What a subscribed client is told.

use std::collections::BTreeSet;
use std::io::{BufRead, Write};
use std::time::Duration;

use belay_ids::{CommentId, SessionId};
use belay_protocol::outbox::{ChangeOutbox, OutboxChange};
use belay_protocol::{Connection, Home};
use serde_json::Value;

use crate::harness::{Machine, text};

/// Every kind that the window knows of, so that a new one fails this test until it is sent too.
fn kinds() -> BTreeSet<String> {
    let types = include_str!("../../ui/src/host/protocol.ts");
    let (_, event) = types.split_once("export type Event =").unwrap();
    let event = event.split("export type").next().unwrap();
    let kind = |rest: &str| rest.split('"').next().unwrap().to_owned();
    event.split(r#""type": ""#).skip(1).map(kind).collect()
}

#[test]
fn a_client_that_falls_behind_is_told_to_ask_again_for_everything() {
    let machine = Machine::with_session(&[]);
    let mut slow = Connection::existing(&Home::at(&machine.root.join("belay"))).unwrap().unwrap();
    slow.writer.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
    writeln!(slow.writer, r#"{{"id":1,"method":"subscribe","params":{{}}}}"#).unwrap();
    let mut lines = slow.reader.lines();
    lines.find(|line| line.as_ref().unwrap().contains("reply")).unwrap().unwrap();

    let mut busy = machine.client();
    for _ in 0..8000 {
        let change = OutboxChange::RemoveComment { id: CommentId(0) };
        busy.call(&ChangeOutbox { session: SessionId(1), change }).unwrap();
    }

    let mut missing = kinds();
    // A request to show a file stands for nothing that could be asked for again.
    assert!(missing.remove("show_file") && missing.len() >= 10, "{missing:?}");
    while !missing.is_empty() {
        let line = lines.next().unwrap().unwrap_or_else(|_| panic!("never sent: {missing:?}"));
        missing.remove(&text(&serde_json::from_str::<Value>(&line).unwrap()["event"]["type"]));
    }
}
