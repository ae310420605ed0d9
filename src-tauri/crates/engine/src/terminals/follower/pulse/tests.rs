//! What takes too long to wait for with a real agent.

use super::*;

fn working(now: Instant) -> Pulse {
    let mut pulse = Pulse::new(StatusRules::default(), true, false, now);
    pulse.output(now);
    pulse.hook_prompt(now);
    pulse.turn_opened(now);
    pulse
}

fn say(pulse: &mut Pulse, state: &str, now: Instant) {
    pulse.signal(Signal::Status(state.into()), now);
}

#[test]
fn a_dropped_stop_hook_leaves_it_unknown() {
    let now = Instant::now();
    let mut pulse = working(now);
    assert_eq!(pulse.take_due(now, now + QUIET), Err(Some(now + LONG_QUIET)));
    assert_eq!(pulse.take_due(now, now + LONG_QUIET), Ok(Due::Quiet));
    pulse.fall_quiet();
    pulse.turn_closed(now, now);
    assert_eq!(pulse.activity(), Unknown);
}

#[test]
fn a_silent_tool_is_work_and_a_question_never_runs_out() {
    let now = Instant::now();
    let mut pulse = working(now);
    pulse.hook_tool("Bash", false, true, now);
    assert_eq!(pulse.quiet_at(now), Some(now + SILENCE));
    pulse.hook_question(Some("Bash".into()), now);
    assert_eq!(pulse.quiet_at(now), None);
}

#[test]
fn only_the_signal_takes_back_a_question_that_it_told_of() {
    let now = Instant::now();
    let mut pulse = working(now);
    say(&mut pulse, "blocked", now);
    pulse.answer(now);
    pulse.interrupt(now);
    pulse.hook_tool("Read", true, true, now);
    assert_eq!(pulse.activity(), NeedsYou);
}

#[test]
fn a_stop_hook_waits_briefly_for_a_signal_that_still_says_working() {
    let now = Instant::now();
    let mut pulse = working(now);
    say(&mut pulse, "working", now);
    pulse.hook_stop(now);
    assert_eq!((pulse.activity(), pulse.quiet_at(now)), (Working, Some(now + QUIET)));
    say(&mut pulse, "done", now);
    assert_eq!(pulse.activity(), Idle);
}

#[test]
fn an_idle_from_before_the_prompt_is_stale_for_a_while_whatever_is_drawn() {
    let now = Instant::now();
    let mut pulse = Pulse::new(StatusRules::default(), true, false, now);
    pulse.submit(true, now);
    say(&mut pulse, "idle", now);
    pulse.output(now + QUIET);
    assert_eq!((pulse.activity(), pulse.quiet_at(now)), (Working, Some(now + QUIET)));
    pulse.fall_quiet();
    assert_eq!(pulse.activity(), Idle);
}

#[test]
fn a_resumed_agent_is_not_idle_until_it_shows_its_conversation() {
    let (now, rules) = (Instant::now(), toml_edit::de::from_str("resumed = 'said'").unwrap());
    let mut pulse = Pulse::new(rules, true, false, now).resumed();
    say(&mut pulse, "idle", now);
    for (screen, activity) in [("loading", Working), ("what was said", Idle)] {
        pulse.look(&Sight { screen: screen.into(), line: String::new() }, now);
        assert_eq!(pulse.activity(), activity);
    }
}
