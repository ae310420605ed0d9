//! Each row is an input, with the activity and the effects that must follow. Timers fire as the clock passes them.

use std::time::{Duration, Instant};

use Activity::{Idle, NeedsYou, Unknown, Working};
use Effect::*;
use Input::{ExpectEcho, Launch, Output};
use Step::{Fails, Feed, Wait};
use belay_activity::{Config, Effect, HookState, Input, Program, Tracker, WriteScope};
use belay_agents::{HookEvent, StatusRules, Tool};
use belay_protocol::terminals::Activity;
use serde_json::json;

const ANYWHERE: WriteScope = WriteScope::Anywhere { only_copies: false };
const ANNOUNCED: Effect = CorrectScope(WriteScope::Announced, None);
const UNSURE: Effect = CorrectScope(WriteScope::UNSURE, None);
const REOPEN: Effect = Resume { is_new: false, ends_phase: false };
const NEW: Effect = Resume { is_new: true, ends_phase: false };

#[derive(Debug, Clone)]
enum Step {
    Feed(Input),
    /// The same, with no snapshot possible.
    Fails(Input),
    /// In milliseconds.
    Wait(u64),
}

struct Table(Tracker, Instant);

impl Table {
    fn new(config: Config) -> Self {
        let now = Instant::now();
        Self(Tracker::new(config, now), now)
    }

    /// An agent with hooks, in its first turn.
    fn prompted(program: Program) -> Self {
        let config =
            Config { has_profile: true, has_hooks: true, reports_tools: true, ..Config::default() };
        Self::new(Config { program, ..config }).check(&[(
            prompt("go"),
            Working,
            &[begin("go"), ANNOUNCED],
        )])
    }

    #[track_caller]
    fn check(mut self, rows: &[(Step, Activity, &[Effect])]) -> Self {
        for (row, (step, activity, expected)) in rows.iter().enumerate() {
            let (mut effects, mut until) = (Vec::new(), self.1);
            match step.clone() {
                Feed(input) => self.feed(input, true, &mut effects),
                Fails(input) => self.feed(input, false, &mut effects),
                Wait(time) => until += Duration::from_millis(time),
            }
            while let Some((at, timer)) = self.0.next_timer(self.1).filter(|it| it.0 <= until) {
                self.1 = self.1.max(at);
                self.feed(Input::Timer(timer), true, &mut effects);
                if matches!(timer, belay_activity::Timer::Exited(_)) {
                    break;
                }
            }
            self.1 = until;
            // The recordings have these.
            effects.retain(|it| {
                !matches!(
                    it,
                    ListProcesses | ForgetProcesses | WatchNewProcesses | ReadScreen | AfterTurn
                )
            });
            let found = (self.0.status().activity, &effects[..]);
            assert_eq!(found, (*activity, *expected), "in row {row}, {step:?}");
        }
        self
    }

    fn feed(&mut self, input: Input, succeeds: bool, effects: &mut Vec<Effect>) {
        if let Input::Hook { event, is_late, .. } = &input {
            let is_prompt = matches!(event, HookEvent::Prompt(_));
            self.feed(Input::HookArrived { is_prompt, is_late: *is_late }, succeeds, effects);
        }
        for effect in self.0.handle(input, self.1) {
            effects.push(effect.clone());
            match effect {
                Begin(_) | Resume { .. } => self.feed(Input::Opened(succeeds), succeeds, effects),
                End => self.feed(Input::Ended { is_kept: true }, succeeds, effects),
                _ => {}
            }
        }
    }
}

fn hook(event: HookEvent) -> Step {
    Feed(Input::Hook { event, is_own: true, is_late: false, has_changes: true })
}

fn prompt(text: &str) -> Step {
    hook(HookEvent::Prompt(text.into()))
}

fn stop() -> Step {
    hook(HookEvent::Stop { reply: None })
}

fn bash() -> Tool {
    Tool { name: "Bash".into(), may_write_anywhere: true, ..Tool::default() }
}

fn signal(state: &str) -> Step {
    Feed(Input::Escape(state.into()))
}

fn enter(text: &str) -> Input {
    Input::Enter(Some(text.into()))
}

fn screen(text: &str) -> Step {
    Feed(Input::Screen { screen: text.into(), line: text.into() })
}

fn begin(prompt: &str) -> Effect {
    Begin(Some(prompt.into()))
}

fn rules(json: serde_json::Value) -> StatusRules {
    serde_json::from_value(json).unwrap()
}

#[test]
fn a_program_that_reports_nothing_has_turns_by_keys_output_and_quiet() {
    Table::new(Config::default()).check(&[
        (Feed(Launch(None)), Working, &[Begin(None)]),
        (Wait(2000), Working, &[]),
        (Feed(Input::FilesChanged), Working, &[]),
        (Wait(2999), Working, &[]),
        (Wait(1), Unknown, &[End]),
        (Feed(Input::Key), Unknown, &[Snapshot]),
        (Feed(ExpectEcho), Unknown, &[]),
        (Feed(Output), Unknown, &[]),
        (Feed(Input::Key), Unknown, &[]),
        (Feed(enter("go")), Working, &[begin("go")]),
        (Feed(enter("more")), Working, &[End, begin("more")]),
        (Wait(3000), Unknown, &[End]),
        (Feed(Output), Working, &[REOPEN, CorrectScope(ANYWHERE, None)]),
        (Wait(3000), Unknown, &[End]),
        (Feed(Input::Exit(0)), Unknown, &[EndInDoubt]),
    ]);
}

#[test]
fn a_program_that_is_stopped_opens_no_turn_by_its_last_words() {
    Table::new(Config::default()).check(&[
        (Wait(1), Unknown, &[]),
        (Feed(Input::Stop), Unknown, &[]),
        (Feed(Output), Unknown, &[]),
        (Feed(Input::Exit(129)), Unknown, &[]),
    ]);
}

#[test]
fn a_turn_that_cannot_begin_leaves_the_state_as_it_was() {
    Table::new(Config::default()).check(&[
        (Fails(enter("go")), Unknown, &[begin("go")]),
        (Feed(enter("again")), Working, &[begin("again")]),
    ]);
}

#[test]
fn a_dropped_stop_hook_leaves_it_unknown() {
    Table::prompted(Program::Agent)
        .check(&[(Wait(9999), Working, &[]), (Wait(1), Unknown, &[End])]);
}

#[test]
fn a_silent_tool_is_work_and_a_question_never_runs_out() {
    let call = || {
        let rows: &[(_, _, &[_])] = &[
            (hook(HookEvent::BeforeTool(bash())), Working, &[SetScope(ANYWHERE)]),
            (Wait(599_999), Working, &[]),
        ];
        Table::prompted(Program::Agent).check(rows)
    };
    call().check(&[(Wait(1), Unknown, &[End])]);
    call().check(&[
        (
            hook(HookEvent::Question { tool: Some(bash()) }),
            NeedsYou,
            &[AbandonAllEdits, SetScope(WriteScope::Waiting)],
        ),
        (Wait(86_400_000), NeedsYou, &[]),
        (Feed(Input::Enter(None)), Working, &[SetScope(ANYWHERE)]),
        // No report of the command's end, so the answer was no.
        (stop(), Idle, &[ANNOUNCED, End]),
    ]);
}

#[test]
fn an_edit_is_announced_and_a_failed_one_abandoned() {
    let files = vec!["a".into()];
    let edit = Tool { name: "Write".into(), files: files.clone(), ..Tool::default() };
    let (failed, only_edits) =
        (Tool { has_failed: true, ..edit.clone() }, || SetScope(WriteScope::Announced));
    Table::prompted(Program::Agent).check(&[
        (
            hook(HookEvent::BeforeTool(edit.clone())),
            Working,
            &[only_edits(), BeginEdit(files.clone())],
        ),
        (hook(HookEvent::AfterTool(edit)), Working, &[EndEdit(files.clone()), only_edits()]),
        (hook(HookEvent::AfterTool(failed.clone())), Working, &[AbandonEdit(files), only_edits()]),
        (stop(), Idle, &[End]),
        (hook(HookEvent::AfterTool(failed)), Idle, &[]),
    ]);
}

#[test]
fn after_an_interrupt_no_hook_is_waited_for() {
    Table::prompted(Program::Agent).check(&[
        (hook(HookEvent::BeforeTool(bash())), Working, &[SetScope(ANYWHERE)]),
        (Feed(Input::Interrupt), Working, &[AbandonAllEdits, SetScope(WriteScope::Waiting)]),
        (Wait(3000), Unknown, &[End]),
    ]);
}

#[test]
fn only_the_signal_takes_back_a_question_that_it_told_of() {
    let read = Tool { name: "Read".into(), ..Tool::default() };
    Table::prompted(Program::Agent).check(&[
        (signal("blocked"), NeedsYou, &[]),
        (Feed(Input::Enter(None)), NeedsYou, &[]),
        (Feed(Input::Interrupt), NeedsYou, &[AbandonAllEdits, SetScope(WriteScope::Announced)]),
        (hook(HookEvent::AfterTool(read)), NeedsYou, &[SetScope(WriteScope::Announced)]),
        (signal("working"), Working, &[]),
    ]);
}

#[test]
fn a_stop_hook_waits_briefly_for_a_signal_that_still_says_working() {
    let stopped = || {
        let rows: &[(_, _, &[_])] = &[
            (signal("working"), Working, &[]),
            (stop(), Working, &[End]),
            (Wait(2999), Working, &[]),
        ];
        Table::prompted(Program::Agent).check(rows)
    };
    stopped().check(&[(signal("done"), Idle, &[])]);
    stopped().check(&[(Wait(1), Idle, &[])]);
}

#[test]
fn an_idle_from_before_the_prompt_is_stale_for_a_while_whatever_is_drawn() {
    Table::new(Config::default()).check(&[
        (Feed(Launch(Some("go".into()))), Working, &[begin("go")]),
        (signal("idle"), Working, &[]),
        (Wait(2999), Working, &[]),
        (Feed(Output), Working, &[]),
        (Wait(1), Idle, &[End]),
    ]);
}

#[test]
fn a_resumed_agent_is_not_idle_until_it_shows_its_conversation() {
    let rules = rules(json!({ "resumed": "said" }));
    Table::new(Config { rules, is_resumed: true, ..Config::default() }).check(&[
        (signal("idle"), Working, &[]),
        (screen("loading"), Working, &[]),
        (screen("what was said"), Idle, &[]),
    ]);
}

#[test]
fn an_agent_with_a_prompt_line_works_until_that_line_is_back() {
    let rules = rules(json!({ "line": { "idle": "^> $" } }));
    Table::new(Config { rules, ..Config::default() }).check(&[
        (Feed(Launch(None)), Working, &[Begin(None)]),
        (Wait(29_000), Working, &[]),
        (screen("> "), Idle, &[End]),
        (Feed(enter("go")), Working, &[begin("go")]),
        (Wait(500_000), Working, &[]),
        (screen("> "), Idle, &[End]),
    ]);
}

#[test]
fn the_prompt_hook_claims_the_turn_that_an_enter_began() {
    let table = Table::new(Config { has_hooks: true, ..Config::default() })
        .check(&[(Feed(enter("typo")), Working, &[begin("typo")]), (Wait(3000), Unknown, &[End])]);
    assert_eq!(table.0.status().hooks, HookState::Missed { has_heard: false });
    let claim = [ANNOUNCED, EndPhase, SetPrompt("go on".into()), CorrectScope(ANYWHERE, None)];
    let table = table.check(&[
        (Feed(enter("go")), Working, &[begin("go")]),
        (prompt("go on"), Working, &claim),
        (stop(), Idle, &[End]),
        // From now on an Enter leaves it to the hook, or else to a signal.
        (Feed(enter("next")), Working, &[Snapshot]),
        (
            signal("working"),
            Working,
            &[NEW, CorrectScope(ANYWHERE, None), SetPrompt("next".into())],
        ),
    ]);
    assert_eq!(table.0.status().hooks, HookState::Complete);
}

#[test]
fn work_with_a_lost_or_late_hook_is_in_doubt() {
    let event = HookEvent::AfterTool(bash());
    let late = Feed(Input::Hook { event, is_own: true, is_late: true, has_changes: false });
    Table::prompted(Program::Agent).check(&[
        (stop(), Idle, &[End]),
        (hook(HookEvent::Idle), Idle, &[]),
        (stop(), Idle, &[NEW, UNSURE, End]),
        (hook(HookEvent::BeforeTool(bash())), Working, &[NEW, UNSURE, SetScope(ANYWHERE)]),
        (late, Working, &[UNSURE, SetScope(WriteScope::Announced)]),
    ]);
}

#[test]
fn a_run_has_no_timers_and_a_command_that_it_cannot_see_end_is_in_doubt() {
    let end = Input::EndRun { command: "claude".into(), has_changes: true };
    Table::prompted(Program::Run).check(&[
        (hook(HookEvent::BeforeTool(bash())), Working, &[SetScope(ANYWHERE)]),
        (Wait(86_400_000), Working, &[]),
        (Feed(end), Working, &[WatchLeftovers, UNSURE, End]),
    ]);
}

#[test]
fn in_a_shell_only_a_known_agent_has_turns() {
    Table::new(Config { program: Program::Shell, ..Config::default() }).check(&[
        (signal("working"), Unknown, &[]),
        (Feed(Input::Foreground(None)), Unknown, &[]),
        (Feed(Input::Foreground(Some(Box::default()))), Unknown, &[]),
        (Feed(enter("go")), Working, &[begin("go")]),
        (Feed(Input::Foreground(None)), Unknown, &[End, AgentLeft]),
    ]);
}

#[test]
fn the_processes_of_an_agent_that_has_only_started_are_not_a_turns() {
    for (signals, is_watched) in [(&["idle"][..], false), (&["working", "idle"], true)] {
        let config = Config { has_profile: true, has_hooks: true, ..Config::default() };
        let Table(mut tracker, now) = Table::new(Config { program: Program::Agent, ..config });
        let signals = signals.iter().map(|state| Input::Escape(state.to_string()));
        for input in [Launch(None), Input::Opened(true)].into_iter().chain(signals) {
            tracker.handle(input, now);
        }
        let effects = tracker.handle(Input::Timer(belay_activity::Timer::Finished), now);
        assert!(effects.contains(&End), "{effects:?}");
        assert_eq!(effects.contains(&WatchNewProcesses), is_watched);
    }
}
