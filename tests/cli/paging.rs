//! Large files, a page at a time: the engine and its workers, as the window asks them.

use std::fs;

use belay_protocol::compare::{CompareOptions, Versions};
use belay_protocol::history::TimelineRange;
use belay_protocol::paging::*;
use belay_protocol::{Client, ErrorCode, Result};

use crate::harness::*;

struct Window {
    client: Client,
    session: String,
}

impl Window {
    fn open(machine: &Machine) -> Self {
        let session = machine.new_session();
        Self { client: machine.client(), session }
    }

    fn ask(&mut self, path: &str, scope: Option<TimelineRange>) -> Result<Page> {
        self.client.call(&ReadPage {
            reader: 1,
            versions: Versions { session: self.session.parse().unwrap(), path: path.into(), scope },
            options: CompareOptions::default(),
            wanted: RowRequest {
                count: 10,
                goal: Some(RowTarget::Opening),
                ..RowRequest::default()
            },
        })
    }

    fn read(&mut self, path: &str, scope: Option<TimelineRange>) -> (String, Page) {
        let page = self.ask(path, scope).unwrap();
        let rows: Vec<_> = page.rows.iter().map(|row| row.cells.join(",")).collect();
        (rows.join(" "), page)
    }
}

fn workers(machine: &Machine) -> usize {
    let threads = fs::read_dir(format!("/proc/{}/task", machine.engine_pid().unwrap())).unwrap();
    let children = threads.flatten().flat_map(|it| fs::read_to_string(it.path().join("children")));
    let children = children.collect::<Vec<_>>().join(" ");
    let holds_log = |pid: &&str| {
        fs::read_link(format!("/proc/{pid}/fd/0")).is_ok_and(|file| file.ends_with("app.log"))
    };
    children.split_whitespace().filter(holds_log).count()
}

#[test]
fn each_turn_shows_what_it_appended() {
    let machine = Machine::new();
    machine.write("app.log", "one\n");
    machine.write("a.csv", "id,n\na,1\nb,2\n");
    let mut window = Window::open(&machine);
    machine.turn("printf 'two\\nthree\\n' >> app.log");
    machine.turn("echo four >> app.log; sed -i s/2/5/ a.csv");

    let appended = |index, rows| Some(ChangedRows { index, appended: Some(rows) });
    let (text, page) = window.read("app.log", Some(TimelineRange::Turn { number: 1 }));
    assert_eq!(
        (&*text, page.change, page.origin),
        ("one two three", appended(1, 2), PageOrigin::Store)
    );
    assert_eq!(
        window.read("app.log", Some(TimelineRange::Turn { number: 2 })).1.change,
        appended(3, 1)
    );
    assert_eq!(window.read("app.log", None).1.change, appended(1, 3));
    assert_eq!(window.read("a.csv", None).1.change, Some(ChangedRows { index: 1, appended: None }));

    machine.belay(&["accept", "app.log"]).ok();
    assert_eq!(window.read("app.log", None).1.change, None);
    machine.turn("rm a.csv");
    assert_eq!(window.read("a.csv", None).0, "a,1 b,2");
}

#[test]
fn an_unprotected_log_is_followed_across_truncation_and_rotation() {
    const LOG: &str = "node_modules/app.log";
    let machine = Machine::new();
    machine.write(LOG, "one\n");
    let mut window = Window::open(&machine);
    assert_eq!(window.read(LOG, None).0, "one");

    for (script, expected, origin) in [
        ("echo two >> app.log", "one two", PageOrigin::Disk),
        ("echo three > app.log", "three", PageOrigin::Disk),
        ("mv app.log app.log.1; echo four >> app.log.1", "three four", PageOrigin::Gone),
        ("echo five > app.log", "five", PageOrigin::Disk),
    ] {
        machine.sh(&format!("cd node_modules; {script}")).ok();
        let (text, page) = window.read(LOG, None);
        assert_eq!((&*text, page.origin), (expected, origin), "{script}");
    }
}

#[test]
fn a_worker_lasts_until_its_reader_closes_or_its_client_leaves() {
    let machine = Machine::new();
    machine.write("app.log", "one\n");
    let mut window = Window::open(&machine);
    window.read("app.log", None);
    window.read("app.log", None);
    wait_until("one worker", || workers(&machine) == 1);
    window.client.call(&CloseReader { reader: 1 }).unwrap();
    assert_eq!(workers(&machine), 0);

    window.read("app.log", None);
    drop(window);
    wait_until("the worker to end", || workers(&machine) == 0);
}

#[test]
fn only_files_inside_the_workspace_are_read() {
    let machine = Machine::new();
    machine.write("../private.log", "private\n");
    machine.sh("ln -s ../private.log link.log; ln -s .. up; mkdir folder.log").ok();
    let mut window = Window::open(&machine);
    for path in ["../private.log", "link.log", "up/private.log", "folder.log"] {
        assert!(window.ask(path, None).is_err(), "{path}");
    }
    assert_eq!(window.ask("missing.log", None).unwrap_err().code, ErrorCode::NotFound);
}
