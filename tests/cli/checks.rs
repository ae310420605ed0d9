//! A project's test command, driven as the window drives it.

mod results;

use belay_ids::CheckId;
use belay_protocol::checks::CheckOutcome::*;
use belay_protocol::checks::*;
use belay_protocol::projects::ApproveProject;
use belay_protocol::{Client, ErrorCode, OsText};

use crate::harness::*;

struct Desk {
    machine: Machine,
    session: String,
    client: Client,
}

impl Desk {
    fn new(settings: &str) -> Self {
        let machine = Machine::new();
        machine.write(".belay.toml", settings);
        let session = machine.new_session();

        Self { client: machine.client(), machine, session }
    }

    fn approved(settings: &str) -> Self {
        let mut desk = Self::new(settings);
        let project = desk.checks().project;
        let folder = project.folder().to_owned().into();
        desk.client.call(&ApproveProject { folder, commands: project.commands }).unwrap();
        desk
    }

    fn checks(&mut self) -> Checks {
        self.client
            .call(&GetChecks { session: self.session.parse().unwrap(), scan: false })
            .unwrap()
    }

    fn run(&mut self) -> belay_protocol::Result<CheckId> {
        self.client.call(&RunCheck {
            session: self.session.parse().unwrap(),
            command: None,
            env: None,
        })
    }

    fn save(&mut self, command: &str) -> belay_protocol::Result<()> {
        let (session, command) = (self.session.clone(), command.into());
        self.client.call(&SaveCheck {
            session: session.parse().unwrap(),
            command,
            after_turn: false,
        })
    }

    #[track_caller]
    fn wait_for_outcomes(&mut self, expected: &[(u32, CheckOutcome)]) {
        wait_until(&format!("{expected:?}"), || {
            self.checks()
                .runs
                .iter()
                .map(|run| (run.turn.unwrap_or(0), run.outcome))
                .eq(expected.iter().copied())
        });
    }

    fn output(&mut self, turn: u32) -> String {
        let run = self.checks().runs.into_iter().rfind(|run| run.turn == Some(turn));
        let pieces = run.map(|run| self.styled(run.id)).unwrap_or_default();
        pieces.into_iter().map(|piece| piece.text).collect()
    }

    fn styled(&mut self, run: CheckId) -> Vec<StyledText> {
        let call = ReadCheck { session: self.session.parse().unwrap(), run };
        self.client.call(&call).unwrap().unwrap_or_default()
    }

    /// For a check that prints the id of a child and waits.
    fn child(&mut self, turn: u32) -> u32 {
        wait_for("the check's child", || self.output(turn).trim().parse().ok())
    }
}

#[test]
fn each_turn_that_changes_a_file_gets_a_result_which_outlives_the_engine() {
    let mut desk = Desk::approved("check = 'grep good state'\ncheck_after_turn = true\n");
    desk.machine.turn("echo bad > state");
    desk.wait_for_outcomes(&[(1, Failed { status: 1 })]);
    desk.machine.turn("true");
    desk.machine.turn("echo good > state");
    let outcomes = [(1, Failed { status: 1 }), (3, Passed)];
    desk.wait_for_outcomes(&outcomes);

    desk.machine.kill_engine();
    desk.client = desk.machine.client();
    desk.wait_for_outcomes(&outcomes);
    assert_eq!(desk.output(3).trim(), "good");
}

#[test]
fn a_command_runs_only_as_it_was_approved() {
    assert_eq!(Desk::new("").run().unwrap_err().code, ErrorCode::NotFound);
    assert!(Desk::new("\ncheck = 3").run().unwrap_err().message.contains("line 2"));

    let mut desk = Desk::approved("check = 'true'\ncheck_after_turn = true\n");
    desk.machine.turn("sed -i 's/.true./\"touch ran\"/' .belay.toml");
    assert_eq!(desk.run().unwrap_err().code, ErrorCode::Forbidden);
    assert!(desk.checks().runs.is_empty() && !desk.machine.exists("ran"));
}

#[test]
fn a_failure_is_worded_by_its_end_and_without_secrets() {
    let mut desk = Desk::approved(
        "check = 'read answer; seq 50000; echo postgres://app:hunter2hunter2@db/x; exit 3'",
    );
    let run = desk.run().unwrap();
    desk.wait_for_outcomes(&[(0, Failed { status: 3 })]);
    let report = desk
        .client
        .call(&FormatCheckReport { session: desk.session.parse().unwrap(), run })
        .unwrap();
    assert!(report.contains("status 3") && report.contains("\n> 50000\n> postgres://"), "{report}");
    assert!(report.len() < 10_000 && !report.contains("hunter2"), "{report}");
}

#[test]
fn the_next_turn_and_the_sessions_end_stop_a_check_with_its_children() {
    let mut desk = Desk::approved("check = 'sleep 600 & echo $!; wait'\ncheck_after_turn = true");
    desk.machine.turn("touch a");
    let first = desk.child(1);
    desk.machine.turn("touch b");
    let second = desk.child(2);
    assert!(!is_running(first));
    desk.wait_for_outcomes(&[(2, Running)]);

    desk.machine.json(&["complete"]);
    assert!(!is_running(second));
    desk.wait_for_outcomes(&[]);
}

#[test]
fn a_check_cannot_accept_the_agents_work() {
    let mut desk = Desk::approved(&format!("check = '{BELAY} accept --all'"));
    desk.machine.turn("touch a");
    desk.run().unwrap();
    desk.wait_for_outcomes(&[(1, Failed { status: 1 })]);
    assert_eq!(column(&desk.machine.json(&["changes"]), "path"), serde_json::json!(["a"]));
}

#[test]
fn output_keeps_its_colours_and_its_names_lead_to_files() {
    let mut desk = Desk::approved(r#"check = "printf '\\033[31mred\\033[0m plain'""#);
    for file in ["src/a.rs", "pkg/tax_test.go", "one/mod.rs", "two/mod.rs", "../outside"] {
        desk.machine.write(file, "");
    }
    let run = desk.run().unwrap();
    desk.wait_for_outcomes(&[(0, Passed)]);
    let pieces: Vec<_> = desk.styled(run).into_iter().map(|it| (it.text, it.color)).collect();
    assert_eq!(pieces, [("red".into(), Some(1)), (" plain".into(), None)]);

    let names = ["./src/a.rs", "tax_test.go", "mod.rs", "../outside"].map(String::from).into();
    let found =
        desk.client.call(&LocateCheckFiles { session: desk.session.parse().unwrap(), names });
    assert_eq!(
        found.unwrap(),
        [Some(OsText::from("src/a.rs")), Some("pkg/tax_test.go".into()), None, None]
    );
}

#[test]
fn a_saved_command_is_approved_and_the_rest_of_the_file_stays() {
    let mut desk =
        Desk::approved("# Ours\r\ncheck = 'old' # why\r\n\r\n[worktree]\r\nsetup = 'true'\r\n");
    desk.machine.json(&["check", "--", "true"]);
    desk.save(" exit 4 ").unwrap();
    assert_eq!(
        desk.machine.read(".belay.toml"),
        "# Ours\r\ncheck = \"exit 4\" # why\r\n\r\n[worktree]\r\nsetup = 'true'\r\n"
    );
    assert_eq!(desk.machine.belay(&["--json", "check"]).json()["exit"], 4);
    assert_eq!(desk.save(" ").unwrap_err().code, ErrorCode::Invalid);
}

#[test]
fn saving_a_check_approves_no_set_up_and_follows_no_link() {
    let mut desk = Desk::new("[worktree]\nsetup = 'touch unseen'\n");
    desk.save("true").unwrap();
    let project = desk.checks().project;
    assert_eq!((project.commands.check.as_deref(), project.approved), (Some("true"), false));

    desk.machine.sh("mv .belay.toml ../shared.toml; ln -s ../shared.toml .belay.toml").ok();
    let before = desk.machine.read("../shared.toml");
    assert!(desk.save("false").unwrap_err().message.contains("link"));
    assert_eq!(desk.machine.read("../shared.toml"), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandboxed_sessions_check_is_confined() {
    let mut desk = Desk::approved("check = 'touch inside; touch ../outside; true'");
    let (session, sandbox) = (desk.session.clone(), Some(true));
    use belay_protocol::sessions::UpdateSession;
    let update = UpdateSession {
        session: session.parse().unwrap(),
        title: None,
        description: None,
        status: None,
        sandbox,
    };
    desk.client.call(&update).unwrap();
    desk.run().unwrap();
    desk.wait_for_outcomes(&[(0, Passed)]);
    assert!(desk.machine.exists("inside") && !desk.machine.exists("../outside"));
}
