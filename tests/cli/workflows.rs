//! The requests that stand for several others. A window test sends a check's failure to an agent.

use belay_protocol::checks::GetChecks;
use belay_protocol::git::CreateInWorktree;
use belay_protocol::projects::{ApproveProject, GetProject};
use belay_protocol::sessions::{CreateSession, ListSessions, Session};
use belay_protocol::settings::SetSetting;
use belay_protocol::terminals::Launch;
use belay_protocol::workflows::*;

use crate::harness::{Machine, wait_until};

/// A repository with this settings file, whose commands are approved.
fn repository(settings: &str) -> Machine {
    let machine = Machine::new();
    machine.write(".belay.toml", settings);
    machine.sh("git init -qb main && git add . && git -c user.name=A -c user.email=a@example.com commit -qm first").ok();
    let (mut client, folder) = (machine.client(), &machine.workspace);
    let commands = client.call(&GetProject { folder: folder.clone().into() }).unwrap().commands;
    client.call(&ApproveProject { folder: folder.clone().into(), commands }).unwrap();
    machine
}

fn create(machine: &Machine, in_worktree: bool) -> Session {
    let folder = machine.workspace.clone().into();
    let session = CreateSession { folder, title: None, sandbox: None };
    match in_worktree {
        true => machine.client().call(&CreateInWorktree { session, base: None, env: None }),
        false => machine.client().call(&session),
    }
    .unwrap()
}

#[test]
fn a_first_task_starts_at_once_unless_a_set_up_must_come_first() {
    for in_worktree in [false, true] {
        let machine = repository(
            "worktree.setup = 'until [ -e ~/go ]; do sleep 0.05; done; echo set up >> ~/log'",
        );
        let session = create(&machine, in_worktree).id;
        let launch = Launch::CommandLine { line: "echo task >> ~/log".into() };
        let started = machine.client().call(&StartFirstTask { session, launch, size: None });
        assert_eq!(started.unwrap().is_none(), in_worktree);

        machine.write("../home/go", "");
        let expected = if in_worktree { "set up\ntask\n" } else { "task\n" };
        wait_until(expected, || {
            machine.exists("../home/log") && machine.read("../home/log") == expected
        });
    }
}

#[test]
fn a_discarded_session_leaves_no_worktree_and_no_branch() {
    for made_worktree in [false, true] {
        let machine = repository("");
        let Session { id: session, workspace, .. } = create(&machine, made_worktree);
        machine.client().call(&DiscardSession { session, made_worktree }).unwrap();

        let overview = machine.client().call(&ListSessions {}).unwrap();
        assert!(overview.sessions.is_empty() && overview.left_worktrees.is_empty());
        assert_eq!(workspace.as_path().exists(), !made_worktree);
        machine.sh("test \"$(git branch)\" = '* main' && test -e .belay.toml").ok();
    }
}

#[test]
fn a_saved_check_runs_unless_another_command_of_the_file_needs_approval() {
    for (settings, runs) in [("", 1), ("worktree.setup = 'true'", 0)] {
        let machine = Machine::new();
        machine.write(".belay.toml", settings);
        let (mut client, session) = (machine.client(), create(&machine, false).id);
        let command = "echo tested".into();
        client.call(&SaveAndRunCheck { session, command, after_turn: false }).unwrap();

        assert!(machine.read(".belay.toml").contains("echo tested"));
        assert_eq!(client.call(&GetChecks { session, scan: false }).unwrap().runs.len(), runs);
    }
}

#[test]
fn a_limit_is_not_lowered_when_another_is_refused() {
    let machine = Machine::new();
    let set = |size: &str| {
        let limits = [("history.days", "1"), ("history.max_mb", size)];
        let limits = limits.map(|(key, value)| SetSetting { key: key.into(), value: value.into() });
        machine.client().call(&SetLimits { limits: limits.into() })
    };
    set(&u64::MAX.to_string()).unwrap_err();
    machine.sh("test $(belay config history.days) != 1").ok();
    set("9000").unwrap();
    machine.sh("test $(belay config history.days)-$(belay config history.max_mb) = 1-9000").ok();
}
