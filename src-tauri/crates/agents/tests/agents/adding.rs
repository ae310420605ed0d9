use belay_agents::Agents;
use belay_protocol::agents::{AddAgent, Agent, AgentStatus};
use belay_protocol::{ErrorCode, Result};

use crate::machine::{Machine, list, pick};

fn add(agents: &Agents, command: &str) -> Result<Agent> {
    agents.add(&AddAgent { command: command.into(), path: None })
}

#[test]
fn an_added_command_is_probed_and_still_known_after_a_restart() {
    let machine = Machine::new();
    machine.script("bin/helper", "echo helper 0.3.1");
    let added = add(&machine.agents(), " helper ").unwrap();
    assert_eq!((added.status, added.version.as_deref()), (AgentStatus::Available, Some("0.3.1")));
    assert_eq!(pick(&list(&machine.agents()), "helper"), added);
    assert_eq!(add(&machine.agents(), "helper").unwrap(), added);
    assert_eq!(std::fs::read_dir(machine.at("agents")).unwrap().count(), 1);
}

#[test]
fn paths_with_spaces_and_commands_with_arguments_can_be_added() {
    let machine = Machine::new();
    let agents = machine.agents();
    machine.script("my \"tools\"/odd one", "echo 1.0");
    assert_eq!(add(&agents, "~/my \"tools\"/odd one").unwrap().name, "odd-one");
    machine.script("bin/python3", "[ \"$1\" = '/a b/bot.py' ] && echo 2.5");
    let bot = add(&agents, "python3 '/a b/bot.py'").unwrap();
    assert_eq!((bot.name.as_str(), bot.version.as_deref()), ("bot", Some("2.5")));
    assert!(!agents.recognises(&["python3".into(), "other.py".into()]));
}

#[test]
fn a_built_in_agent_added_by_path_keeps_the_rest_of_its_profile() {
    let machine = Machine::new();
    let program = machine.script("elsewhere/claude", "echo 2.0");
    let added = add(&machine.agents(), program.to_str().unwrap()).unwrap();
    assert_eq!((added.title.as_str(), added.path), ("Claude Code", Some(program.into())));
}

#[test]
fn an_existing_profile_file_is_never_overwritten() {
    let machine = Machine::new();
    machine.write("agents/helper.toml", "half written");
    machine.script("bin/helper", "echo 1.0");
    assert_eq!(add(&machine.agents(), "helper").unwrap().name, "helper-2");
    assert_eq!(machine.read("agents/helper.toml"), "half written");
}

#[test]
fn what_cannot_run_is_refused_with_the_cause() {
    let machine = Machine::new();
    machine.write("notes", "");
    machine.program("bin/bot", "#!/usr/bin/env node");
    for (command, code, cause) in [
        ("", ErrorCode::Invalid, "No command"),
        ("tool 'open", ErrorCode::Invalid, "missing closing quote"),
        ("absent", ErrorCode::NotFound, "not found on your PATH"),
        ("a\0b", ErrorCode::NotFound, "not found on your PATH"),
        ("~/notes", ErrorCode::NotFound, "not executable"),
        ("~/bin", ErrorCode::NotFound, "is a folder"),
        ("./bot", ErrorCode::NotFound, "full path"),
        ("bot", ErrorCode::NotFound, "needs node"),
    ] {
        let error = add(&machine.agents(), command).unwrap_err();
        assert!(error.code == code && error.message.contains(cause), "{command}: {error:?}");
    }
    assert!(!machine.at("agents").exists());
}
