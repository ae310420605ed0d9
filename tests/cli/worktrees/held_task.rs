//! A task that waits for its set-up belongs to the engine.

use belay_protocol::git::{CreateInWorktree, HoldTask, ReleaseTask};
use belay_protocol::projects::ApproveProject;
use belay_protocol::sessions::{CreateSession, ListSessions, Session};
use belay_protocol::terminals::Launch;

use super::{project, settings};
use crate::harness::{Machine, wait_for, wait_until};

/// As a window that starts a task and closes. The set-up exits with the status in `~/go`, once that is there.
fn holding() -> Machine {
    let machine = project("");
    let setup = "until [ -s ~/go ]; do sleep 0.05; done; echo ready > out; exit $(cat ~/go)";
    machine.write(".belay.toml", format!("worktree.setup = '{setup}'"));
    let (mut window, folder) = (machine.client(), machine.workspace.clone());
    let commands = settings(&machine, &folder).commands;
    window.call(&ApproveProject { folder: folder.clone().into(), commands }).unwrap();
    let session = CreateSession { folder: folder.into(), title: None, sandbox: None };
    let mut made = window.call(&CreateInWorktree { session, base: None, env: None }).unwrap();
    let launch = Launch::CommandLine { line: "echo task $(cat out) >> ~/ran".into() };
    let set_up = made.terminals.remove(0).id;
    window.call(&HoldTask { session: made.id, set_up, launch, size: None }).unwrap();
    machine
}

fn session(machine: &Machine) -> Session {
    machine.client().call(&ListSessions {}).unwrap().sessions.remove(0)
}

fn wait_for_task(machine: &Machine, said: &str) {
    let ran = || std::fs::read_to_string(machine.root.join("home/ran")).unwrap_or_default();
    wait_until(said, || ran() == said && session(machine).held_task.is_none());
    assert_eq!(session(machine).terminals.len(), 2);
}

#[test]
fn it_starts_after_the_set_up_with_no_window_open() {
    let machine = holding();
    assert_eq!(session(&machine).held_task.unwrap().problem, None);
    machine.write("../home/go", "0");
    wait_for_task(&machine, "task ready\n");
}

#[test]
fn it_outlasts_a_failed_set_up_and_a_dead_engine_and_then_starts_once() {
    for (is_killed, problem, said) in
        [(false, "status 3", "task ready\n"), (true, "cut short", "task\n")]
    {
        let machine = holding();
        if is_killed {
            machine.kill_engine()
        } else {
            machine.write("../home/go", "3")
        }
        let found = wait_for(problem, || session(&machine).held_task.unwrap().problem);
        assert!(found.contains(problem) && !machine.exists("../home/ran"), "{found}");
        for _ in 0..2 {
            machine
                .client()
                .call(&ReleaseTask { session: session(&machine).id, start: true })
                .unwrap();
        }
        wait_for_task(&machine, said);
    }
}
