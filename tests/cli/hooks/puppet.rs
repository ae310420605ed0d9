//! A scripted agent that does whatever a test cues, inside its own terminal.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::*;

/// `hook` runs the command in the file that `--settings` names, as Claude Code would.
const SCRIPT: &str = r#"
case "$1" in --version | --help) echo 9.9.9; exit;; esac
for word; do [ "$last" = --settings ] && settings=$word; last=$word; done
run=$([ -f "$settings" ] && sed -n 's/.*"Stop".*"command": "\(.*\)".*/\1/p' "$settings")
hook() { printf '%s' "$1" | sh -c "${run:-belay hook}"; }
signal() { printf '\033]7501;state=%s:app=puppet\033\\' "$1"; }
title() { printf '\033]0;%s\007' "$1"; }
cue=$HOME/cue-${STAGE:-main}
printf '%s\n' "$@" > "$cue.arguments"
echo started
while :; do
    [ -e "$cue" ] && { mv "$cue" "$cue.now"; . "$cue.now"; rm "$cue.now"; }
    sleep 0.02
done
"#;

pub struct Puppet<'a> {
    machine: &'a Machine,
    cue: PathBuf,
    pub terminal: String,
    /// The `belay run` around it, if it has no terminal.
    run: Option<Child>,
}

impl Drop for Puppet<'_> {
    fn drop(&mut self) {
        if let Some(mut run) = self.run.take() {
            signal(run.id(), rustix::process::Signal::TERM);
            let _ = run.wait();
        }
    }
}

/// What both hooks of a shell command say.
pub fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

/// Installs the script as the agent `name`.
pub fn install(machine: &Machine, name: &str) {
    machine.install(name, SCRIPT);
}

pub fn write_profile(machine: &Machine, name: &str, text: &str) {
    machine.write(format!("../belay/agents/{name}.toml"), text);
}

pub fn origins(machine: &Machine) -> Value {
    column(&machine.json(&["changes"]), "origins")
}

pub fn prompts(machine: &Machine) -> Value {
    let log = machine.json(&["log"]);
    let turns = log.as_array().unwrap().iter().filter(|entry| entry["type"] == "turn");
    turns.map(|turn| turn["prompt"].clone()).collect()
}

impl<'a> Puppet<'a> {
    /// `arguments` are those of `belay start`, the agent's name first.
    pub fn start(machine: &'a Machine, arguments: &[&str]) -> Self {
        Self::start_on("main", machine, arguments)
    }

    /// Each of several puppets needs a stage of its own.
    pub fn start_on(stage: &str, machine: &'a Machine, arguments: &[&str]) -> Self {
        if !machine.root.join("bin").join(arguments[0]).exists() && arguments[0] != "shell" {
            install(machine, arguments[0]);
        }
        let mut start = machine.command(&[&["--json", "start"], arguments].concat());
        let terminal = text(&run(start.env("STAGE", stage)).ok().json()["terminal"]);
        Self { machine, cue: machine.root.join(format!("home/cue-{stage}")), terminal, run: None }
    }

    /// As the agent `claude`, asked for a second opinion.
    pub fn give_opinion(machine: &'a Machine) -> Self {
        install(machine, "claude");
        let terminal = text(&machine.json(&["opinion", "claude"])["terminal"]);
        Self { machine, cue: machine.root.join("home/cue-main"), terminal, run: None }
    }

    /// `arguments` are those of `belay run`, and start the agent `claude`.
    pub fn run(machine: &'a Machine, arguments: &[&str]) -> Self {
        install(machine, "claude");
        let mut command = machine.command(&[&["run"], arguments].concat());
        let run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
        let cue = machine.root.join("home/cue-main");
        let puppet = Self { machine, cue, terminal: String::new(), run };
        puppet.act("true");
        puppet
    }

    /// Has it exit, and waits for the end of its run.
    pub fn exit(mut self) {
        self.cue("rm \"$cue.now\"; exit");
        self.run.take().unwrap().wait().unwrap();
    }

    /// Has it run `script`, and does not wait.
    pub fn cue(&self, script: &str) {
        fs::write(self.cue.with_extension("next"), script).unwrap();
        fs::rename(self.cue.with_extension("next"), &self.cue).unwrap();
    }

    #[track_caller]
    pub fn act(&self, script: &str) {
        self.cue(script);
        wait_until(script, || !self.cue.exists() && !self.cue.with_extension("now").exists());
    }

    /// Fires a hook, and gives its output.
    #[track_caller]
    pub fn hook(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["cwd"] = json!(self.machine.workspace);
        self.act(&format!("hook {} > \"$cue.output\"", shell_words::quote(&fields.to_string())));
        fs::read_to_string(self.cue.with_extension("output")).unwrap()
    }

    #[track_caller]
    pub fn prompt(&self, prompt: &str) -> String {
        self.hook("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    #[track_caller]
    pub fn stop(&self) {
        self.hook("Stop", json!({}));
    }

    /// Runs `write` between the two hooks of an edit to `path`.
    #[track_caller]
    pub fn edit(&self, path: &str, write: impl FnOnce()) {
        let call = json!({ "tool_name": "Write", "tool_input": { "file_path": path } });
        self.hook("PreToolUse", call.clone());
        write();
        self.hook("PostToolUse", call);
    }

    /// Runs a command between its two hooks.
    #[track_caller]
    pub fn shell(&self, command: &str) {
        self.hook("PreToolUse", bash(command));
        self.act(command);
        self.hook("PostToolUse", bash(command));
    }

    /// Those of its latest launch.
    pub fn arguments(&self) -> Vec<String> {
        self.act("true");
        let lines = fs::read_to_string(self.cue.with_extension("arguments")).unwrap();
        lines.lines().map(String::from).collect()
    }

    pub fn screen(&self) -> String {
        self.machine.belay(&["read", "-t", &self.terminal]).ok().stdout
    }

    pub fn activity(&self) -> String {
        let terminals = self.machine.json(&["terminals"]);
        let own = terminals.as_array().unwrap().iter().find(|it| it["terminal"] == self.terminal);
        text(&own.unwrap()["activity"])
    }

    #[track_caller]
    pub fn becomes(&self, activity: &str) {
        wait_until(activity, || self.activity() == activity);
    }

    /// Presses keys in its terminal, as a window would.
    pub fn press(&self, keys: &str) {
        self.machine.press(&self.terminal, keys);
    }
}
