//! A real keychain: GNOME Keyring, on a bus of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::harness::{Machine, Ran, run, wait_until};

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// As a desktop user, with no `BELAY_HOME`.
struct Desktop {
    machine: Machine,
    bus: String,
}

impl Desktop {
    fn command(&self, program: &str, arguments: &[&str]) -> std::process::Command {
        let mut command = self.machine.program(program);
        command.args(arguments).env_remove("BELAY_HOME").env("DBUS_SESSION_BUS_ADDRESS", &self.bus);
        command
    }

    fn belay(&self, arguments: &[&str]) -> Ran {
        run(&mut self.command(crate::harness::BELAY, arguments))
    }

    fn start_bus(&self) -> Daemon {
        // It has no folder of services, so nothing starts unless the test starts it.
        let settings = self.machine.root.join("bus.conf");
        let policy = r#"<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>"#;
        let bus = &self.bus;
        let text = format!(
            r#"<busconfig><listen>{bus}</listen><policy context="default">{policy}</policy></busconfig>"#
        );
        std::fs::write(&settings, text).unwrap();
        let mut command =
            self.command("/usr/bin/dbus-daemon", &["--print-address", "--config-file"]);
        let mut bus = Daemon(command.arg(settings).stdout(Stdio::piped()).spawn().unwrap());
        BufReader::new(bus.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        bus
    }

    fn start_keychain(&self) -> Daemon {
        let arguments = ["--foreground", "--unlock", "--components=secrets"];
        let mut command = self.command("/usr/bin/gnome-keyring-daemon", &arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut keychain = Daemon(command.spawn().unwrap());
        keychain.0.stdin.take().unwrap().write_all(b"password").unwrap();
        let ping = [
            "--print-reply",
            "--dest=org.freedesktop.secrets",
            "/",
            "org.freedesktop.DBus.Peer.Ping",
        ];
        wait_until("the keychain", || {
            run(&mut self.command("/usr/bin/dbus-send", &ping)).status == 0
        });
        keychain
    }

    fn key_file(&self) -> String {
        std::fs::read_to_string(self.machine.root.join("home/.local/share/belay/key")).unwrap()
    }

    fn new() -> Self {
        let machine = Machine::new();
        Self { bus: format!("unix:path={}", machine.root.join("bus").display()), machine }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.belay(&["engine", "stop", "--force"]);
    }
}

#[test]
#[ignore = "needs dbus-daemon and gnome-keyring"]
fn the_key_lives_in_the_keychain_and_the_store_is_locked_without_it() {
    let desktop = Desktop::new();
    let (_bus, keychain) = (desktop.start_bus(), desktop.start_keychain());
    desktop.belay(&["new", ".", "--title", "kept"]).ok();
    assert!(desktop.belay(&["doctor"]).stdout.contains("In the system keychain"));
    let pointer = desktop.key_file();
    assert!(pointer.starts_with("keychain store-"), "{pointer}");

    desktop.belay(&["engine", "stop"]).ok();
    drop(keychain);
    assert_eq!(desktop.belay(&["--json", "sessions"]).json()["error"]["code"], "locked");
    assert_eq!(desktop.key_file(), pointer);

    let _keychain = desktop.start_keychain();
    assert!(desktop.belay(&["sessions"]).ok().stdout.contains("kept"));
}

#[test]
fn with_no_keychain_the_key_goes_in_a_file_and_doctor_says_so() {
    let desktop = Desktop::new();
    desktop.belay(&["new", "."]).ok();
    assert!(desktop.belay(&["doctor"]).ok().stdout.contains("not in a keychain"));
    assert_eq!(desktop.key_file().trim().len(), 64);
}

#[test]
fn a_key_in_a_keychain_that_is_not_there_is_never_replaced() {
    let desktop = Desktop::new();
    desktop.belay(&["new", "."]).ok();
    desktop.belay(&["engine", "stop"]).ok();
    desktop.machine.sh("echo keychain store-1 > ~/.local/share/belay/key").ok();
    assert_eq!(desktop.belay(&["--json", "sessions"]).json()["error"]["code"], "locked");
    assert_eq!(desktop.key_file(), "keychain store-1\n");
}
