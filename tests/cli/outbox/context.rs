//! Capabilities and summaries that go with a message, and the budget that they share with comments.

use belay_protocol::capabilities::*;

use super::*;
use crate::capabilities::skill;

impl Desk {
    fn preview(&self, text: &str, choices: &ContextChoices) -> MessagePreview {
        // A listing looks at the folders again, which a preview does only now and then.
        self.machine.json(&["capabilities"]);
        let (terminal, choices) = (self.terminal.clone(), choices.clone());
        self.machine
            .client()
            .call(&PreviewMessage {
                terminal: terminal.parse().unwrap(),
                text: text.into(),
                choices,
                parts_only: None,
            })
            .unwrap()
    }

    /// Sends a message from the box, and checks that the agent gets just what the preview showed.
    #[track_caller]
    fn sends(&self, text: &str, choices: ContextChoices) -> MessagePreview {
        let preview = self.preview(text, &choices);
        self.machine.write("../received", "");
        self.change(QueueWith {
            terminal: self.terminal.parse().unwrap(),
            text: text.into(),
            choices,
        });
        assert_eq!(self.received_up_to("\r"), format!("<{}>\r", preview.text));
        self.wait_for_queue(&[]);
        self.wait_for_activity("working");
        self.agent_is("idle");
        preview
    }

    fn trace(&self) -> Vec<CapabilityLoad> {
        self.machine
            .client()
            .call(&GetContext { session: self.session.parse().unwrap() })
            .unwrap()
            .loads
    }

    fn loaded(&self) -> Vec<String> {
        self.trace().into_iter().filter(|it| it.unloaded.is_none()).map(|it| it.name).collect()
    }
}

fn statuses(preview: &MessagePreview) -> Vec<(&str, ContextPartStatus)> {
    preview.parts.iter().map(|part| (part.id.as_str(), part.status)).collect()
}

fn choices(added: &[&str], removed: &[&str]) -> ContextChoices {
    let owned = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect();
    ContextChoices { added: owned(added), removed: owned(removed) }
}

#[test]
fn a_skill_goes_once_with_the_message_that_names_it_and_unloads_when_the_agent_leaves() {
    let desk = Desk::with_agent("idle");
    skill(&desk.machine, ".claude/skills/money", "", "Round half\x1b[201~ to even.");
    skill(&desk.machine, ".claude/skills/git", "", "Rebase.");
    skill(&desk.machine, ".claude/skills/pdf", "", "Flatten forms.");

    let first = desk.sends("Fix money and git", choices(&["skill:pdf"], &["skill:git"]));
    assert!(first.text.contains("Round half[201~ to even.") && !first.text.contains("Rebase"));
    let second = desk.sends("More money", ContextChoices::default());
    assert_eq!(
        (second.text.as_str(), statuses(&second)),
        ("More money", vec![("skill:money", ContextPartStatus::Known)])
    );
    skill(&desk.machine, ".claude/skills/money", "", "Round half up.");
    assert!(desk.sends("money again", ContextChoices::default()).text.contains("Round half up."));
    assert_eq!(desk.preview("/review git", &ContextChoices::default()).text, "/review git");

    desk.machine.json(&["stop"]);
    wait_until("the unloads", || desk.loaded().is_empty());
    desk.machine.kill_engine();
    let reasons = |it: CapabilityLoad| [it.name, it.loaded.reason, it.unloaded.unwrap().reason];
    let left = "The task ended: its agent left.";
    assert_eq!(
        desk.trace().into_iter().map(reasons).collect::<Vec<_>>(),
        [
            ["money", "The message says “money”, its name.", left],
            ["money", "The message says “money”, its name.", "Its text was sent anew."],
            ["pdf", "You added it to the message.", left],
        ]
    );
}

#[test]
fn over_the_budget_the_least_relevant_unloads_and_a_long_skill_is_only_pointed_at() {
    let desk = Desk::with_agent("idle");
    desk.machine.json(&["config", "context.budget_tokens", "400"]);
    for (name, about) in [("alpha", "invoices"), ("beta", "charts"), ("gamma", "maps")] {
        let header = format!("description: About {about}");
        skill(&desk.machine, &format!(".belay/skills/{name}"), &header, &"word ".repeat(100));
    }
    skill(&desk.machine, ".belay/skills/huge", "", &"word ".repeat(1000));

    desk.sends("alpha and beta", ContextChoices::default());
    desk.sends("gamma for the invoices", ContextChoices::default());
    assert_eq!(desk.loaded(), ["gamma", "alpha"]);
    let unloaded = desk.trace().pop().unwrap();
    assert!(
        unloaded.name == "beta" && unloaded.unloaded.unwrap().reason.contains("least relevant")
    );

    let huge = desk.sends("huge", ContextChoices::default());
    assert_eq!(statuses(&huge), [("skill:huge", ContextPartStatus::Shortened)]);
    assert!(huge.text.contains("huge/SKILL.md before you begin") && !huge.text.contains("word"));
}

#[test]
fn one_budget_covers_comments_skills_and_summaries_and_a_long_comment_keeps_waiting() {
    let mut desk = Desk::new(&[("a.txt", "one\ntwo\n")]);
    (1..=9).for_each(|turn| {
        desk.machine.turn(&format!("echo {turn} > b.txt # {}", "why ".repeat(90)))
    });
    desk.start_agent("idle");
    desk.machine.json(&["config", "context.budget_tokens", "650"]);
    skill(&desk.machine, "../home/.agents/skills/money", "", "Round half to even.");
    desk.comment("a.txt", 1, "one", &"long ".repeat(600));
    desk.comment("a.txt", 2, "two", "short");

    let sent = desk.sends("money", choices(&["summary:session", "summary:changes"], &[]));
    use ContextPartStatus::*;
    assert_eq!(
        statuses(&sent),
        [
            ("comments", Shortened),
            ("skill:money", Whole),
            ("summary:changes", Whole),
            ("summary:session", Shortened)
        ]
    );
    assert!(sent.spent <= 650 && sent.tokens <= 652, "{sent:?}");
    for part in ["> two\nshort", "- `b.txt`: added", "\nTurn 2: I asked", "### Turn 9"] {
        assert!(sent.text.contains(part), "{part} in {}", sent.text);
    }
    assert_eq!(desk.outbox().comments.len(), 1);
    assert!(desk.sends("", ContextChoices::default()).text.ends_with("long long"));
    assert!(desk.outbox().comments.is_empty());
}

#[test]
fn what_an_agent_loads_for_itself_is_not_sent_and_a_first_prompt_takes_the_rest() {
    let mut desk = Desk::new(&[]);
    skill(&desk.machine, ".claude/skills/money", "", "Round half to even.");
    skill(&desk.machine, ".agents/skills/pdf", "", "Flatten forms.");
    let probes = r#"case $1 in --version | --help) echo 9.9.9; exit;; esac"#;
    desk.machine.install("claude", &format!("{probes}\nprintf %s \"$*\" > ../arguments\n{AGENT}"));
    let started = desk.machine.json(&["start", "claude", "--prompt", "money in a pdf"]);
    desk.terminal = text(&started["terminal"]);
    desk.agent_is("idle");
    let arguments = desk.machine.read("../arguments");
    assert!(
        arguments.contains("Flatten forms.") && !arguments.contains("Round half"),
        "{arguments}"
    );

    let again = desk.preview("money in a pdf", &ContextChoices::default());
    assert_eq!(again.text, "money in a pdf");
    assert!(
        again.parts.len() == 2
            && again.parts.iter().all(|part| part.status == ContextPartStatus::Known)
    );
    let added = desk.preview("go", &choices(&["skill:money"], &[]));
    assert!(added.text.ends_with("Load money yourself."), "{added:?}");
}

#[test]
fn a_script_takes_skills_along_and_they_never_act_as_an_enter() {
    let machine = Machine::with_session(&[]);
    skill(&machine, ".claude/skills/money", "", "Round\nhalf to even.");
    machine.start("echo ready; while read -r line; do echo \"$line\" >> ../lines; echo done; done");
    machine.wait_for_screen("ready");
    ["money", "money"].iter().for_each(|text| drop(machine.json(&["send", text])));
    wait_until("both lines", || {
        machine.exists("../lines") && machine.read("../lines").ends_with("\nmoney\n")
    });
    let lines = machine.read("../lines");
    assert!(lines.lines().count() == 2 && lines.contains("Round half to even."), "{lines}");
}

#[test]
fn a_cleared_conversation_and_a_dead_engine_both_unload() {
    let desk = Desk::new(&[]);
    skill(&desk.machine, ".claude/skills/money", "", "Round.");
    desk.machine.start(
        r#"hook() { printf '{"hook_event_name":"%s","session_id":"%s","source":"clear"}' "$@" | belay hook; }
        hook UserPromptSubmit one; hook Stop one; echo ready
        while read -r line; do case $line in /clear) hook SessionStart two;; esac; hook Stop two; done"#,
    );
    desk.machine.wait_for_screen("ready");
    desk.machine.json(&["send", "money"]);
    assert_eq!(desk.loaded(), ["money"]);
    desk.machine.json(&["send", "/clear"]);
    wait_until("the unload", || desk.loaded().is_empty());
    desk.machine.json(&["send", "money"]);
    desk.machine.kill_engine();
    let reasons: Vec<_> = desk.trace().into_iter().map(|it| it.unloaded.unwrap().reason).collect();
    assert_eq!(
        reasons,
        [
            "The task ended: Belay's engine stopped.",
            "The agent cleared or compacted its conversation."
        ]
    );
}
