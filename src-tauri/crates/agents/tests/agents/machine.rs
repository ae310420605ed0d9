use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use belay_agents::{Agents, Host};
use belay_protocol::agents::{Agent, AgentList, ListAgents};

pub const PATIENCE: Duration = Duration::from_secs(60);

/// A home folder and a PATH of its own, on which no real agent can be found.
pub struct Machine(tempfile::TempDir);

impl Machine {
    pub fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.login_profile("");
        machine.program(
            "shell",
            "#!/bin/sh\nwhile [ $1 != -c ]; do flags=$flags$1; shift; done\n. \"$HOME/.profile\"\neval \"$2\"",
        );
        machine
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        std::fs::write(self.at(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.at(path)).unwrap_or_default()
    }

    pub fn login_profile(&self, text: &str) {
        self.write(".profile", text);
    }

    /// Another process writes the file: one written here could be busy in a sibling test's fork.
    pub fn program(&self, path: &str, text: &str) -> PathBuf {
        let file = self.at(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        let script = r#"printf '%s\n' "$1" > "$0" && chmod +x "$0""#;
        assert!(
            Command::new("sh")
                .args(["-c", script])
                .arg(&file)
                .arg(text)
                .status()
                .unwrap()
                .success()
        );
        file
    }

    pub fn script(&self, path: &str, body: &str) -> PathBuf {
        self.program(path, &format!("#!/bin/sh\nPATH=$PATH:/usr/bin:/bin\n{body}"))
    }

    pub fn env(&self) -> Vec<(OsString, OsString)> {
        [("HOME", self.at("")), ("PATH", self.at("bin")), ("SHELL", self.at("shell"))]
            .map(|(name, value)| (name.into(), value.into()))
            .into()
    }

    pub fn agents(&self) -> Agents {
        self.watched_agents(PATIENCE).0
    }

    pub fn watched_agents(&self, time_limit: Duration) -> (Agents, Receiver<()>) {
        let (sender, changes) = channel();
        let host = Host {
            env: self.env(),
            time_limit,
            hook_command: "'/opt/my \"tools\"/belay' hook".into(),
        };
        let on_change = move || _ = sender.send(());
        (Agents::with_host(host, self.at("agents"), self.at(""), on_change), changes)
    }
}

pub fn list(agents: &Agents) -> AgentList {
    agents.list(&ListAgents { path: None, wait: true, refresh: false })
}

pub fn pick(list: &AgentList, name: &str) -> Agent {
    list.agents.iter().find(|agent| agent.name == name).unwrap().clone()
}

pub fn wait_until_gone(pid_file: &Path) {
    let pid = std::fs::read_to_string(pid_file).unwrap();
    let start = Instant::now();
    // An orphan stays a zombie where nothing reaps it.
    while std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()))
        .is_ok_and(|stat| !stat.contains(") Z"))
    {
        assert!(start.elapsed() < PATIENCE, "process {pid} lives on");
        std::thread::sleep(Duration::from_millis(10));
    }
}
