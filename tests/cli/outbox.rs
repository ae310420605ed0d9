//! The queue, comments and notes, driven as the window drives them.

mod context;
mod questions;
pub mod secrets;
mod whole;

use std::fs;
use std::process::Stdio;

use belay_ids::QueuedId;
use belay_protocol::outbox::OutboxChange::*;
use belay_protocol::outbox::*;
use belay_protocol::{ErrorCode, OsText};

use crate::harness::*;

/// Records all that it is sent, starts work at an Enter, and reports whichever status is written to `../status`.
const AGENT: &str = r#"stty raw -echo; printf '\033[?2004h'; : > ../received
    say() { printf '\033]7501;state=%s\033\\' "$1"; }
    while sleep 0.05; do [ -s ../status ] && state=$(cat ../status) && rm ../status && say "$state"; done &
    while keys=$(command -p dd bs=65536 count=1 2> /dev/null; echo .); [ "$keys" != . ]; do
        case $keys in *"$(printf '\r')".) say working;; *) [ ! -e ../ask ] || { rm ../ask; say blocked; };; esac
        printf %s "${keys%.}" >> ../received; printf +
    done"#;

struct Desk {
    machine: Machine,
    session: String,
    terminal: String,
}

impl Desk {
    fn new(files: &[(&str, &str)]) -> Self {
        let machine = Machine::new();
        files.iter().for_each(|(path, text)| machine.write(path, text));
        Self { session: machine.new_session(), machine, terminal: String::new() }
    }

    fn with_agent(status: &str) -> Self {
        let mut desk = Self::new(&[("a.txt", "one\ntwo\n")]);
        desk.start_agent(status);
        desk
    }

    fn start_agent(&mut self, status: &str) {
        self.terminal = self.machine.start(AGENT);
        self.agent_is(status);
    }

    fn agent_is(&self, status: &str) {
        self.machine.write("../status", status);
        // A later status that is written before the agent has removed this one would be lost.
        wait_until("the agent to read it", || !self.machine.exists("../status"));
        self.wait_for_activity(if status == "blocked" { "needs-you" } else { status });
    }

    fn wait_for_activity(&self, activity: &str) {
        let newest = || self.machine.json(&["terminals"]).as_array()?.last().cloned();
        wait_until(activity, || newest().is_some_and(|it| it["activity"] == activity));
    }

    fn try_change(&self, change: OutboxChange) -> belay_protocol::Result<()> {
        self.machine.client().call(&ChangeOutbox { session: self.session.parse().unwrap(), change })
    }

    #[track_caller]
    fn change(&self, change: OutboxChange) {
        self.try_change(change).unwrap();
    }

    fn outbox(&self) -> Outbox {
        self.machine.client().call(&GetOutbox { session: self.session.parse().unwrap() }).unwrap()
    }

    fn queue(&self, text: &str) {
        self.change(Queue { terminal: self.terminal.parse().unwrap(), text: text.into() });
    }

    fn comment(&self, path: &str, line: u32, quote: &str, text: &str) {
        let path = Some(OsText(path.into()));
        let anchor =
            CommentAnchor { path, line: Some(line), lines: 1, place: None, quote: quote.into() };
        self.change(AddComment { anchor, text: text.into() });
    }

    /// Gives the messages' ids.
    #[track_caller]
    fn wait_for_queue(&self, states: &[QueueState]) -> Vec<QueuedId> {
        wait_for(&format!("{states:?}"), || {
            let queue = self.outbox().queue;
            queue
                .iter()
                .map(|it| &it.state)
                .eq(states)
                .then(|| queue.iter().map(|it| it.id).collect())
        })
    }

    fn presses(&self, keys: &str) {
        self.machine.press(&self.terminal, keys);
    }

    fn types(&self, keys: &str) {
        self.presses(keys);
        self.received_up_to(keys);
    }

    /// All that the agent has been sent, once it ends with this. Pastes are between `<` and `>`.
    #[track_caller]
    fn received_up_to(&self, end: &str) -> String {
        wait_for(end, || {
            let received = fs::read_to_string(self.machine.root.join("received")).ok()?;
            Some(received.replace("\x1b[200~", "<").replace("\x1b[201~", ">"))
                .filter(|it| it.ends_with(end))
        })
    }
}

#[test]
fn a_queued_message_goes_after_a_held_revert_and_tells_of_it() {
    let desk = Desk::with_agent("working");
    desk.machine.write("a.txt", "one\nagent\n");
    assert_eq!(desk.machine.json(&["revert", "a.txt", "--after-turn"])["held"], true);
    desk.queue("go on");
    desk.wait_for_queue(&[QueueState::Waiting]);
    desk.machine.write("../status", "idle");
    let received = desk.received_up_to("\r");
    assert!(received.contains("a.txt") && received.contains("go on"), "{received}");
    assert_eq!(desk.machine.read("a.txt"), "one\ntwo\n");
}

#[test]
fn queued_messages_wait_out_a_question_and_go_one_a_turn_as_last_edited() {
    let desk = Desk::with_agent("blocked");
    ["first", "second", "third\nline"].iter().for_each(|text| desk.queue(text));
    let ids = desk.wait_for_queue(&[QueueState::Waiting; 3]);
    desk.change(Pause { id: ids[0] });
    desk.change(Remove { id: ids[1] });
    desk.types("y");
    desk.agent_is("idle");
    desk.wait_for_queue(&[QueueState::Paused, QueueState::Waiting]);

    desk.change(Edit { id: ids[0], text: "1st".into() });
    desk.wait_for_queue(&[QueueState::Waiting]);
    assert_eq!(desk.received_up_to("\r"), "y<1st>\r");
    assert_eq!(desk.try_change(Pause { id: ids[0] }).unwrap_err().code, ErrorCode::Stale);
    desk.machine.write("../status", "idle");
    assert_eq!(desk.received_up_to("line>\r"), "y<1st>\r<third\nline>\r");
    let draft =
        desk.machine.client().call(&GetDraft { session: desk.session.parse().unwrap() }).unwrap();
    assert_eq!(draft.history, ["third\nline", "second", "1st"]);
}

#[test]
fn a_question_that_comes_up_after_the_paste_gets_no_enter() {
    let desk = Desk::with_agent("idle");
    desk.machine.write("../ask", "");
    let mut send = desk.machine.command(&["send", "go"]).stdout(Stdio::null()).spawn().unwrap();
    desk.wait_for_activity("needs-you");
    desk.received_up_to("<go>");
    // A second message can only be listed behind the first, which is still waiting for its Enter.
    desk.queue("next");
    desk.wait_for_queue(&[QueueState::Sending, QueueState::Waiting]);
    assert_eq!(desk.received_up_to(""), "<go>");
    desk.machine.write("../status", "idle");
    assert!(send.wait().unwrap().success());
    assert!(desk.received_up_to("\r").starts_with("<go>\r"));
}

#[test]
fn the_enter_is_left_to_the_user_if_a_question_comes_up_or_the_paste_does_not_show() {
    let desk = Desk::with_agent("idle");
    desk.machine.write("../ask", "");
    desk.queue("go");
    desk.wait_for_queue(&[QueueState::Pasted]);
    desk.types("z");
    assert_eq!(desk.received_up_to("z"), "<go>z");

    let mut desk = Desk::new(&[]);
    desk.terminal = desk
        .machine
        .start(r"stty raw -echo; printf '\033]7501;state=idle\033\\'; cat > ../received");
    desk.wait_for_activity("idle");
    desk.queue("two\nlines");
    desk.wait_for_queue(&[QueueState::Pasted]);
    desk.types("\r");
    desk.wait_for_queue(&[]);
    assert_eq!(desk.received_up_to("\r"), "two lines\r");
}

#[test]
fn a_message_does_not_submit_what_the_user_has_half_typed() {
    let desk = Desk::with_agent("idle");
    desk.types("half");
    desk.queue("go");
    desk.wait_for_queue(&[QueueState::BehindTyping]);
    desk.presses("\x15");
    assert_eq!(desk.received_up_to("\r"), "half\x15<go>\r");
}

#[test]
fn after_an_interrupt_the_queue_waits_for_the_user() {
    let desk = Desk::with_agent("working");
    desk.queue("go");
    desk.types("\x1b");
    desk.agent_is("idle");
    let ids = desk.wait_for_queue(&[QueueState::BehindTyping]);
    desk.change(Send { id: ids[0], terminal: desk.terminal.parse().unwrap() });
    assert!(desk.received_up_to("go>\r").starts_with('\x1b'));
}

#[test]
fn nothing_typed_is_lost_with_the_agent_or_the_engine_and_none_of_it_goes_to_the_next_agent_unasked()
 {
    let mut desk = Desk::with_agent("working");
    desk.queue("outlives the agent");
    desk.machine.json(&["stop"]);
    desk.wait_for_queue(&[QueueState::Held]);
    desk.start_agent("working");
    desk.queue("outlives the engine");
    desk.change(SaveDraft { text: "half a thought".into() });
    desk.machine.kill_engine();

    desk.start_agent("idle");
    let ids = desk.wait_for_queue(&[QueueState::Held; 2]);
    let draft =
        desk.machine.client().call(&GetDraft { session: desk.session.parse().unwrap() }).unwrap();
    assert_eq!(draft.text, "half a thought");
    desk.change(Send { id: ids[1], terminal: desk.terminal.parse().unwrap() });
    assert_eq!(desk.received_up_to("\r"), "<outlives the engine>\r");
    desk.wait_for_queue(&[QueueState::Held]);
}

#[test]
fn send_is_listed_while_it_waits_and_leaves_with_its_sender_or_its_agent() {
    let desk = Desk::with_agent("blocked");
    let send = || desk.machine.command(&["send", "yes"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut interrupted = send();
    desk.wait_for_queue(&[QueueState::Waiting]);
    interrupted.kill().unwrap();
    interrupted.wait().unwrap();
    desk.wait_for_queue(&[]);

    let stranded = send();
    desk.wait_for_queue(&[QueueState::Waiting]);
    desk.machine.json(&["stop"]);
    let output = stranded.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("was not sent"));
    assert_eq!((desk.outbox().queue, desk.received_up_to("")), (vec![], String::new()));
}

#[test]
fn a_comment_follows_its_text_through_edits_and_a_rename_and_says_when_it_is_gone() {
    let desk = Desk::new(&[("a.txt", "one\ntwo\nthree\n")]);
    let place = || {
        let ReviewComment { anchor, gone, .. } = desk.outbox().comments.remove(0);
        (anchor.path.unwrap().to_string(), anchor.line.unwrap(), gone)
    };
    desk.comment("a.txt", 2, "two", "Why?");
    desk.machine.turn("mv a.txt b.txt");
    assert_eq!(place(), ("b.txt".into(), 2, false));
    desk.machine.turn("mv b.txt a.txt; sed -i '1i zero' a.txt");
    desk.machine.kill_engine();
    assert_eq!(place(), ("a.txt".into(), 3, false));
    desk.machine.turn("sed -i s/two/2/ a.txt");
    assert_eq!(place(), ("a.txt".into(), 3, true));
    desk.machine.json(&["revert", "--turn", "3"]);
    assert_eq!(place(), ("a.txt".into(), 3, false));

    // The file has moved on since this one's editor was opened.
    desk.comment("a.txt", 1, "three", "And this?");
    assert_eq!(desk.outbox().comments[1].anchor.line, Some(4));
    desk.machine.json(&["delete"]);
}

#[test]
fn a_comment_follows_renames_that_are_edited_accepted_or_reverted_and_is_sent_under_the_new_name() {
    let mut desk = Desk::new(&[("app/a.txt", "one\ntwo\nthree\nfour\n")]);
    let place = || {
        let ReviewComment { anchor, gone, .. } = desk.outbox().comments.remove(0);
        (anchor.path.unwrap().to_string(), anchor.line.unwrap(), gone)
    };
    desk.comment("app/a.txt", 2, "two", "Why?");
    desk.machine.turn("mv app/a.txt app/z.txt; sed -i '1i zero' app/z.txt");
    assert_eq!(place(), ("app/z.txt".into(), 3, false));
    desk.machine.json(&["revert", "--turn", "1"]);
    assert_eq!(place(), ("app/a.txt".into(), 2, false));
    desk.machine.json(&["undo"]);
    desk.machine.json(&["accept", "--all"]);
    desk.machine.turn("echo another > app/a.txt");
    assert_eq!(place(), ("app/z.txt".into(), 3, false));
    desk.machine.turn("mv app web");
    assert_eq!(place(), ("web/z.txt".into(), 3, false));

    desk.start_agent("idle");
    desk.queue("Go.");
    assert!(desk.received_up_to("\r").contains("On web/z.txt, line 3:\n> two\nWhy?"));
}

#[test]
fn a_note_tells_of_a_rename_as_one_and_of_a_repository_without_its_files() {
    let text = "one\ntwo\nthree\nfour\n";
    let desk = Desk::new(&[("a.txt", text), ("app/b.txt", "b\n"), ("app/c.txt", "c\n")]);
    let note_after = |script: &str| {
        desk.machine.turn(script);
        desk.machine.json(&["revert", "--all"]);
        desk.outbox().notes.pop().unwrap().details
    };
    assert_eq!(
        note_after("mv a.txt z.txt; sed -i s/two/2/ z.txt"),
        "z.txt: renamed to a.txt\na.txt, line 2:\n- 2\n+ two"
    );
    assert_eq!(note_after("mv app web"), "web/: renamed to app/");
    desk.machine.sh("git init -q").ok();
    assert_eq!(note_after("rm -rf .git"), ".git/: brought back");
    assert_eq!(note_after("echo exit > .git/hooks/pre-commit"), ".git/hooks/pre-commit: deleted");
}

#[test]
fn comments_and_reverts_go_once_with_the_next_message_and_carry_no_escape_code() {
    let mut desk = Desk::new(&[("a.txt", "one\ntwo\n")]);
    desk.machine.turn(r"printf 'one\n\033[201~\003\n' > a.txt");
    desk.machine.json(&["revert", "--all"]);
    desk.comment("a.txt", 1, "one\x1b", "Keep this.");
    desk.start_agent("idle");
    desk.queue("Try again.");
    let expected = "<Try again.\n\nMy review comments:\n\nOn a.txt, line 1:\n> one\nKeep this.\n\n\
        I took back these changes on purpose. Do not make them again unless I ask. \
        Lines with - are gone from the file, and lines with + are back.\n\n\
        Reverted 1 change in a.txt:\na.txt, line 2:\n- [201~\n+ two>\r";
    assert_eq!(desk.received_up_to("\r"), expected);
    let Outbox { comments, notes, .. } = desk.outbox();
    assert_eq!((comments, notes), (vec![], vec![]));

    desk.machine.json(&["undo"]);
    assert_eq!(desk.outbox().notes[0].summary, "Undone: Reverted 1 change in a.txt");
}

#[test]
fn a_prompt_hook_is_handed_what_is_waiting_once() {
    let mut desk = Desk::new(&[("a.txt", "one\n")]);
    desk.comment("a.txt", 1, "one", "Why?");
    let anchor = CommentAnchor {
        path: None,
        line: None,
        lines: 0,
        place: Some("your plan".into()),
        quote: "Drop it".into(),
    };
    desk.change(AddComment { anchor, text: "Keep it.".into() });
    desk.terminal = desk.machine.start(
        r#"for n in 1 2; do
            echo '{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"go"}' | belay hook > ../hook$n
        done; echo done; read line"#,
    );
    desk.machine.wait_for_screen("done");
    let first: serde_json::Value = serde_json::from_str(&desk.machine.read("../hook1")).unwrap();
    assert_eq!(
        first["hookSpecificOutput"]["additionalContext"],
        "My review comments:\n\nOn a.txt, line 1:\n> one\nWhy?\n\nOn your plan:\n> Drop it\nKeep it."
    );
    assert!(!desk.machine.read("../hook2").contains("Why?"));
    let Outbox { comments, hooked, .. } = desk.outbox();
    assert_eq!((comments, hooked), (vec![], vec![desk.terminal.parse().unwrap()]));
}

#[test]
fn a_command_takes_no_comments_along_and_the_message_behind_it_gets_no_enter() {
    let desk = Desk::with_agent("working");
    desk.comment("a.txt", 1, "one", "Why?");
    ["/model", "go"].iter().for_each(|text| desk.queue(text));
    desk.machine.write("../status", "idle");
    assert_eq!(desk.received_up_to("\r"), "</model>\r");
    desk.machine.write("../status", "idle");
    desk.wait_for_queue(&[QueueState::Pasted]);
    assert!(desk.received_up_to("Why?>").starts_with("</model>\r<go\n\nMy review"));
}

#[test]
fn an_undo_withdraws_a_note_and_the_user_can_drop_one() {
    let desk = Desk::new(&[("mine", "a\n")]);
    desk.machine.write("mine", "b\n");
    desk.machine.json(&["revert", "--others", "mine"]);
    assert_eq!(desk.outbox().notes, [], "the user's own edit is no news to an agent");

    desk.machine.turn("touch new; rm mine");
    desk.machine.json(&["revert", "--turn", "1"]);
    assert_eq!(desk.outbox().notes[0].details, "mine: brought back\nnew: deleted");
    desk.machine.json(&["undo"]);
    assert_eq!(desk.outbox().notes, []);
    desk.machine.json(&["redo"]);
    desk.change(DropNote { id: desk.outbox().notes[0].id });
    desk.machine.json(&["undo"]);
    assert_eq!(desk.outbox().notes, []);
}

#[test]
fn one_key_pastes_comments_after_what_is_typed_and_they_survive_an_exit_before_the_enter() {
    let desk = Desk::with_agent("idle");
    desk.comment("a.txt", 2, "two", "Why?");
    desk.types("Fix:");
    desk.change(Paste { terminal: desk.terminal.parse().unwrap() });
    desk.wait_for_queue(&[QueueState::Pasted]);
    assert_eq!(
        desk.received_up_to("?>"),
        "Fix:<\n\nMy review comments:\n\nOn a.txt, line 2:\n> two\nWhy?>"
    );
    desk.machine.json(&["stop"]);
    desk.wait_for_queue(&[QueueState::Held]);
    let held = desk.outbox().queue.remove(0);
    assert!(held.attached.ends_with("Why?"));
    desk.change(Remove { id: held.id });
    let draft =
        desk.machine.client().call(&GetDraft { session: desk.session.parse().unwrap() }).unwrap();
    assert_eq!(draft.history, [held.attached]);
}

#[test]
fn bad_messages_and_comments_are_refused_with_a_reason() {
    let mut desk = Desk::new(&[("a.txt", "one\n")]);
    let comment = |path: &str, line, text: &str| {
        let path = Some(OsText(path.into()));
        let anchor =
            CommentAnchor { path, line: Some(line), lines: line, place: None, quote: "x".into() };
        desk.try_change(AddComment { anchor, text: text.into() }).map_err(|error| error.code)
    };
    assert_eq!(comment("../a.txt", 1, "x"), Err(ErrorCode::Invalid));
    assert_eq!(comment("a.txt", 1, " \n"), Err(ErrorCode::Invalid));
    assert_eq!(comment("a.txt", 1, &"x".repeat((1 << 20) + 1)), Err(ErrorCode::TooLarge));
    assert_eq!([0, u32::MAX].map(|line| comment("a.txt", line, "x")), [Ok(()), Ok(())]);
    assert!(desk.outbox().comments.iter().all(|comment| comment.gone));

    desk.terminal = text(&desk.machine.json(&["start", "shell"])["terminal"]);
    let to_shell = Queue { terminal: desk.terminal.parse().unwrap(), text: "hello".into() };
    assert_eq!(desk.try_change(to_shell).unwrap_err().code, ErrorCode::Invalid);
}

#[test]
fn a_path_is_completed_from_any_part_of_it_with_changed_files_first() {
    let paths =
        ["src/Money.rs", "docs/money.md", "money/tax.rs", "memo/only.txt", "mo\nney", "other"];
    let desk = Desk::new(&paths.map(|path| (path, "")));
    desk.machine.turn("echo > docs/money.md");
    let found = desk
        .machine
        .client()
        .call(&CompletePath { session: desk.session.parse().unwrap(), typed: "mon".into() });
    let found: Vec<_> = found.unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(found, ["docs/money.md", "src/Money.rs", "money/tax.rs", "memo/only.txt"]);
}
