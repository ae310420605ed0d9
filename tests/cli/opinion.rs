//! A second opinion, by a scripted agent that does its worst in its copy.

use belay_protocol::ErrorCode;
use belay_protocol::sessions::UpdateSession;
use belay_protocol::terminals::RestartTerminal;
use serde_json::{Value, json};

use crate::commit::{repository, says};
use crate::harness::*;
use crate::hooks::puppet::{Puppet, write_profile};
use crate::mcp::caller::{Caller, TELL};

/// A session with one pending turn, and the agent `critic`, which runs `script` and then waits.
fn with_critic(set_up: &str, script: &str) -> Machine {
    let machine = repository(set_up);
    machine.turn("sed -i 2s/$/x/ a");
    machine.install(
        "critic",
        &format!("case $1 in --*) exit;; esac\n{script}\necho critic-is-done; exec cat"),
    );
    write_profile(&machine, "critic", r#"prompt_args = ["{prompt}"]"#);
    machine
}

fn without_sandbox(machine: &Machine) {
    machine.sh("rm -f ../bin/bwrap").ok();
}

fn copies(machine: &Machine) -> usize {
    machine.root.join("belay/opinions").read_dir().map_or(0, Iterator::count)
}

fn places(machine: &Machine) -> Value {
    let all = machine.json(&["comments"]);
    json!([column(&all, "path"), column(&all, "line"), column(&all, "author")])
}

#[test]
fn with_no_sandbox_nothing_in_the_copy_leads_back_and_no_turn_is_made() {
    let set_up = r#"mkdir sub; echo "gitdir: $PWD/.git" > sub/.git; echo s > sub/s
        ln -s "$PWD/b" absolute; ln -s . here; ln -s here/../../../workspace/b relative; ln -s "$PWD/new" dangling
        ln -s a inside; echo local > .gitignore; echo private > local; echo KEY=1 > .env"#;
    let script = r#"echo "$1"; grep 2x review-*.patch; echo has: $(ls -A . sub | grep -v patch)
        for link in absolute relative dangling; do echo ruined > $link; done
        git commit -qam ruined; git -C sub branch ruined; rm b; echo ruined > a
        belay comment a:2 'Why x?'; belay comment local:1 Hidden"#;
    let machine = with_critic(set_up, script);
    without_sandbox(&machine);
    let state = || {
        says(
            &machine,
            "cat a b; ls -A; git for-each-ref; git status --short; belay --json log; belay --json changes",
        )
    };
    let before = state();
    let started = machine.sh("GIT_DIR=$PWD/.git belay opinion critic --prompt 'Mind the x.'").ok();
    assert!(started.stderr.contains("is not confined"), "{started:?}");
    let screen = machine.wait_for_screen("critic-is-done");
    for part in [
        "Mind the x.",
        "+2x",
        "has: .: .gitignore a b here inside sub sub: s\n",
        "local is not a file",
    ] {
        assert!(screen.replace('\n', "").contains(part.trim_end()), "{part}: {screen}");
    }
    machine.json(&["send", "anything else?"]);
    assert_eq!(copies(&machine), 1);
    machine.json(&["stop"]);
    assert_eq!((state(), copies(&machine)), (before, 0));
    assert_eq!(places(&machine), json!([["a"], [2], ["critic (second opinion)"]]));
}

#[cfg(target_os = "linux")]
#[test]
fn in_the_sandbox_it_cannot_write_the_real_files_but_can_comment() {
    let script = "echo ruined > ~/../workspace/a; echo own > b && belay comment a:2 'Why x?'; echo in$BELAY_SANDBOX.";
    let machine = with_critic("", script);
    assert_eq!(machine.belay(&["opinion", "critic"]).ok().stderr, "");
    assert!(!machine.wait_for_screen("critic-is-done").contains("in."));
    assert_eq!(says(&machine, "head -2 a; head -1 b"), "1 2x 1");
    assert_eq!(places(&machine)[1], json!([2]));
    machine.json(&["complete"]);
    assert_eq!(copies(&machine), 0);
}

#[test]
fn its_lines_count_in_the_copy_and_it_takes_nothing_that_waits_for_the_agent() {
    let machine = with_critic("", &format!("pwd > ~/copy; {TELL}"));
    without_sandbox(&machine);
    machine.json(&["comment", "b:1", "For the author"]);
    machine.json(&["opinion", "critic"]);
    let critic = Caller::told(&machine);
    machine.turn("sed -i 1i0 a; mv a c");
    let file = format!("{}/a", machine.read("../home/copy").trim());
    let added = critic.json("add_comment", json!({ "path": file, "line": 2, "text": "Why x?" }));
    assert_eq!([&added["path"], &added["line"]], [&json!("c"), &json!(3)]);
    for tool in ["check_for_updates", "suggest_input", "read_terminal"] {
        assert!(
            critic.call(tool, json!({ "input": "ls" })).unwrap_err().contains("second opinion")
        );
    }
    assert_eq!(column(&machine.json(&["comments"]), "state"), json!(["waiting", "waiting"]));
}

#[test]
fn its_hooks_give_its_status_and_leave_no_other_trace() {
    let machine = with_critic("", "");
    without_sandbox(&machine);
    machine.json(&["comment", "b:1", "For the author"]);
    let record =
        || [machine.json(&["log"]), machine.json(&["export"]), machine.json(&["comments"])];
    let before = record();
    let critic = Puppet::give_opinion(&machine);
    assert_eq!(critic.prompt("Review this"), "");
    critic.becomes("working");
    machine.sh("echo mine >> b").ok();
    critic.shell("echo ruined > a");
    critic.hook("Stop", json!({ "last_assistant_message": "Looks fine" }));
    critic.becomes("idle");
    critic.cue("exit 3");
    critic.becomes("exited");
    assert_eq!((record(), copies(&machine)), (before, 0));
    assert_eq!(column(&machine.json(&["changes"]), "origins"), json!([[1], ["outside"]]));
    assert_eq!(machine.json(&["sessions"])[0]["status"], "active");
    let again = RestartTerminal { terminal: critic.terminal.parse().unwrap(), size: None };
    assert_eq!(machine.client().call(&again).unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(machine.error(2, &["resume"])["code"], "invalid");
}

#[test]
fn it_starts_only_for_the_user_within_its_limits_and_a_crash_leaves_no_copy() {
    let machine = with_critic("", "mkdir -p locked/in; chmod 500 locked");
    without_sandbox(&machine);
    let by_agent = machine.belay(&["run", "--", "belay", "--json", "opinion", "critic"]);
    assert_eq!(by_agent.json()["error"]["code"], "forbidden");
    assert_eq!(machine.error(1, &["opinion", "nobody"])["code"], "not-found");
    assert_eq!(machine.error(2, &["opinion", "belay"])["code"], "invalid");
    for _ in 0..3 {
        machine.json(&["opinion", "critic"]);
        machine.wait_for_screen("critic-is-done");
    }
    assert_eq!(machine.error(1, &["opinion", "critic"])["code"], "busy");
    machine.kill_engine();

    let session = text(&machine.json(&["sessions"])[0]["id"]).parse().unwrap();
    assert_eq!(copies(&machine), 0);
    machine.sh("for n in $(seq 65); do truncate -s 8M big$n; done").ok();
    assert_eq!(machine.error(1, &["opinion", "critic"])["code"], "too-large");
    machine.sh("rm big*").ok();
    let confined = UpdateSession {
        session,
        title: None,
        description: None,
        status: None,
        sandbox: Some(true),
    };
    machine.client().call(&confined).unwrap();
    assert!(text(&machine.error(1, &["opinion", "critic"])["message"]).contains("sandbox"));
    machine.json(&["accept", "--all"]);
    assert_eq!(machine.error(2, &["opinion", "critic"])["code"], "invalid");
    assert_eq!(copies(&machine), 0);
}
