//! Every file and socket that these tests try is a stand-in under a throwaway home.
#![cfg(target_os = "linux")]

mod launches;

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::harness::*;

const COMMIT: &str =
    "git -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m";

fn confined(machine: &Machine, script: &str) -> Ran {
    machine.belay(&["run", "--sandbox", "--", "sh", "-c", script])
}

/// A script that prints those of the commands that succeed.
fn each_of(commands: &[&str]) -> String {
    commands.iter().map(|it| format!("if ({it}) >/dev/null 2>&1; then echo '{it}'; fi\n")).collect()
}

#[track_caller]
fn assert_refused(machine: &Machine, commands: &[&str]) {
    assert_eq!(confined(machine, &each_of(commands)).ok().stdout, "");
}

#[test]
fn writes_reach_the_workspace_and_a_private_temporary_folder_only() {
    let machine = Machine::with_session(&[("../home/notes", "mine")]);
    let script =
        "echo new >inside && echo scratch >$TMPDIR/file && cat $TMPDIR/file ~/notes; exit 7";
    let ran = confined(&machine, script);
    assert_eq!((ran.status, &*ran.stdout), (7, "scratch\nmine"), "{ran:?}");
    assert_refused(
        &machine,
        &[
            "cat $TMPDIR/file",
            "touch ~/new",
            "rm ~/notes",
            "ln -s ~/notes $TMPDIR/link; echo x >$TMPDIR/link",
        ],
    );
    assert_eq!(column(&machine.json(&["changes"]), "path"), json!(["inside"]));
    assert_eq!(machine.sh("ls -A").stdout, "inside\n");
}

#[test]
fn credentials_sockets_and_belays_own_files_are_hidden() {
    let machine = Machine::new();
    for path in
        [".ssh/id", ".netrc", ".config/gh/hosts.yml", ".codex/auth.json", "store/settings.toml"]
    {
        machine.write(format!("../home/{path}"), "# stand-in\n");
    }
    let _sockets = ["bus", "agent", "editor"]
        .map(|it| UnixListener::bind(machine.root.join("home").join(it)).unwrap());
    let looks = [
        "cat ~/.ssh/id",
        "grep stand-in ~/.netrc",
        "cat ~/.config/gh/hosts.yml",
        "grep stand-in ~/.codex/auth.json",
        "cat ~/store/key",
        "cat ~/store/belay.db",
        "cat ~/store/settings.toml",
        "test -S ~/store/engine.sock",
        "belay sessions",
        "test -S ~/bus",
        "test -S ~/agent",
        "test -S ~/editor",
        "test -n \"$SSH_AUTH_SOCK$DBUS_SESSION_BUS_ADDRESS\"",
    ];
    machine.write("looks", each_of(&looks));
    let ran = machine.sh("export BELAY_HOME=~/store; belay new . >/dev/null
         export SSH_AUTH_SOCK=~/agent DBUS_SESSION_BUS_ADDRESS=unix:path=$HOME/bus
         sh looks | wc -l; belay run --sandbox -- sh looks; echo $?; belay engine stop >/dev/null");
    assert_eq!(ran.stdout, format!("{}\n0\n", looks.len()), "{ran:?}");
}

#[test]
fn git_can_commit_but_its_hooks_and_config_stay() {
    let machine = Machine::new();
    machine.sh("git init -q --template= && git config core.hooksPath tools/hooks").ok();
    machine.new_session();
    confined(&machine, &format!("echo a >a && git add -A && {COMMIT} One")).ok();
    assert_refused(
        &machine,
        &[
            "git config user.name Other",
            "mkdir -p .git/hooks && touch .git/hooks/pre-commit",
            "rmdir .git/hooks",
            "mkdir -p tools/hooks && touch tools/hooks/pre-commit",
            "echo elsewhere >.git/commondir",
            "mv .git moved",
            "echo check >.belay.toml",
            "rm .belay.toml",
        ],
    );
    assert_eq!(machine.sh("git ls-files; git status --short; ls -A").ok().stdout, "a\n.git\na\n");
    assert!(!machine.exists(".git/hooks") && !machine.exists(".git/commondir"));
}

#[test]
fn nothing_that_a_command_does_unprotects_git_for_the_next() {
    let machine = Machine::new();
    let add = "git -c protocol.file.allow=always submodule -q add ~/lib libs/one";
    machine
        .sh(&format!("git init -q ~/lib && (cd ~/lib && {COMMIT} One) && git init -q && {add}"))
        .ok();
    machine.new_session();
    confined(
        &machine,
        "mkdir .git/reftable; echo [core] > .git/modules/libs/config; : > .gitmodules",
    )
    .ok();
    assert_refused(
        &machine,
        &[
            "echo elsewhere >.git/commondir",
            "touch .git/modules/libs/one/hooks/pre-commit",
            "echo >>.git/modules/libs/one/config",
            "echo elsewhere >libs/one/.git",
        ],
    );
}

#[test]
fn a_reftable_repository_commits_and_is_not_left_pointing_elsewhere() {
    let machine = Machine::new();
    if machine.sh("git init -q --ref-format=reftable").status != 0 {
        return eprintln!("This git has no reftables.");
    }
    machine.new_session();
    confined(&machine, &format!("{COMMIT} One && echo elsewhere >.git/commondir")).ok();
    assert_eq!(machine.sh("git log --format=%s").ok().stdout, "One\n");
}

#[test]
fn an_agents_login_is_hidden_from_every_other_program() {
    let logins = [
        ("copilot", ".copilot/config.json"),
        ("goose", ".config/goose/secrets.yaml"),
        ("aider", ".aider/oauth-keys.env"),
        ("codex", "moved/auth.json"),
    ];
    let machine = Machine::with_session(&[]);
    for (agent, login) in logins {
        machine.write(format!("../home/{login}"), format!("{agent}\n"));
        machine.install(agent, "for last; do :; done; eval \"$last\"");
    }
    machine.write(
        "look",
        logins.map(|(_, login)| format!("cat ~/{login} 2>/dev/null\n")).concat() + "true",
    );
    let seen_by = |program: &str| {
        machine
            .sh(&format!("CODEX_HOME=~/moved belay run --sandbox -- {program} 'sh look'"))
            .ok()
            .stdout
    };
    assert_eq!(seen_by("sh -c"), "");
    logins.iter().for_each(|(agent, _)| assert_eq!(seen_by(agent), format!("{agent}\n")));
}

#[test]
fn a_worktree_commits_to_its_shared_folder() {
    let machine = Machine::new();
    let add = "git worktree add -q -b side ../../workspace";
    machine.sh(&format!("git init -q ~/project && cd ~/project && {COMMIT} One && {add}")).ok();
    machine.new_session();
    confined(&machine, &format!("{COMMIT} Two")).ok();
    assert_refused(
        &machine,
        &[
            "touch ~/project/file",
            "touch ~/project/.git/hooks/pre-commit",
            "git config user.name Other",
            "echo elsewhere >.git",
            "echo elsewhere >~/project/.git/worktrees/workspace/commondir",
            "echo elsewhere >~/project/.git/worktrees/workspace/gitdir",
            "mv ~/project/.git/worktrees ~/project/.git/moved",
        ],
    );
    assert_eq!(machine.sh("git -C ~/project log -1 --format=%s side").stdout, "Two\n");
}

#[test]
fn an_agent_writes_its_state_but_not_its_settings() {
    let machine = Machine::with_session(&[("shared.json", "{}")]);
    machine.install("claude", "for last; do :; done; eval \"$last\"");
    machine.sh("mkdir .claude; ln -s ../shared.json .claude/settings.json").ok();
    let script = each_of(&[
        "touch ~/.claude/history",
        "echo {} >~/.claude.json",
        "echo x >~/.claude/settings.json",
        "touch ~/.claude/hooks/script",
        "echo x >.claude/settings.local.json",
        "echo x >shared.json",
        "rm .claude/settings.json",
        "mv .claude moved",
        "echo x >.mcp.json",
        "git init",
    ]);
    let ran = machine.belay(&["run", "--sandbox", "--", "claude", &script]).ok();
    assert_eq!(ran.stdout, "touch ~/.claude/history\necho {} >~/.claude.json\n");
    assert_eq!(machine.sh("ls -A ~/.claude; ls -A .claude").stdout, "history\nsettings.json\n");
    assert_refused(&machine, &["touch ~/.claude/history", "rm .claude/settings.json"]);
}

#[test]
fn the_network_can_be_turned_off() {
    let machine = Machine::with_session(&[]);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!(": </dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    let status = |flag| machine.belay(&["run", flag, "--", "bash", "-c", &connect]).status;
    assert_eq!((status("--sandbox"), status("--no-network")), (0, 1));
}

#[test]
fn where_it_cannot_start_nothing_runs() {
    let machine = Machine::new();
    machine.sh("rm ../bin/bwrap").ok();
    machine.new_session();
    let assert_fails = |reason: &str| {
        for (status, command) in [(125, "run"), (1, "start")] {
            let error = machine.error(status, &[command, "--sandbox", "--", "touch", "ran"]);
            assert!(text(&error["message"]).contains(reason), "{error}");
        }
    };
    assert_fails("bubblewrap (bwrap) was not found");
    assert!(machine.belay(&["doctor"]).stdout.contains("bubblewrap (bwrap) was not found"));
    machine.install("bwrap", "echo 'bwrap: No permissions to create a namespace' >&2; exit 1");
    assert_fails("No permissions to create a namespace");
    assert!(machine.belay(&["doctor"]).stdout.contains("bwrap-userns-restrict"));
    assert_eq!(machine.sh("ls -A").stdout, "");
}
