use std::ffi::OsString;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use belay_guard::Redactor;
use belay_runner::execution::{Ending, Executor, Failure, Limits, Outcome, clip, without_secrets};

fn run_within(limits: Limits, command: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let executor = Executor { limits, ..Executor::new(folder.path()) };
    executor.run(command, &Redactor::default(), &AtomicBool::new(false), &mut |_| {}).unwrap()
}

fn run(command: &str) -> Outcome {
    run_within(Limits::default(), command)
}

fn is_running(pid: &str) -> bool {
    let listed =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
    !matches!(listed.stdout.trim_ascii().first(), None | Some(b'Z'))
}

#[test]
fn a_command_has_a_terminal_and_gives_plain_text_and_its_status() {
    let outcome = run(
        r"[ -t 0 ] && [ -t 1 ] && printf '\033[31mred\033[m \033]0;title\a中\r\n10%%\r99%%\n'; echo $TERM >&2; exit 3",
    );
    assert_eq!(outcome.report(), "red 中\n99%\ndumb\n[exit status 3]");
    assert_eq!(run("kill -TERM $$").ending, Ending::Exited(143));
    assert_eq!(run("--version").failure(), Some(Failure::CommandNotFound));
}

#[test]
fn output_arrives_live_and_a_cancellation_ends_the_command() {
    let (folder, cancel) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
    let executor = Executor::new(folder.path());
    let outcome = executor
        .run("echo $$; sleep 600", &Redactor::default(), &cancel, &mut |_| {
            cancel.store(true, Relaxed)
        })
        .unwrap();
    assert_eq!((outcome.ending, outcome.failure()), (Ending::Cancelled, None));
    assert!(!is_running(outcome.output.trim()));
}

#[test]
fn the_time_limit_ends_even_a_command_that_ignores_signals_or_never_pauses() {
    let limits = Limits { time: Duration::from_millis(300), ..Limits::default() };
    for command in ["trap '' HUP TERM INT; sleep 600", "yes"] {
        let outcome = run_within(limits, command);
        assert_eq!(outcome.ending, Ending::TimedOut);
        assert_eq!(outcome.failure(), Some(Failure::TimeAndResources));
    }
}

#[test]
fn children_that_are_left_behind_are_ended() {
    let outcome = run("sleep 600 & echo $!; set -m; sleep 600 & echo $!");
    assert_eq!(outcome.ending, Ending::Exited(0));
    assert_eq!(outcome.output.lines().map(is_running).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn a_question_gets_the_end_of_input_and_one_that_insists_is_stopped() {
    assert_eq!(run("cat; read name </dev/tty || echo none").output, "none\n");
    assert_eq!(run("until read -p 'Name: ' name; do :; done").ending, Ending::WantedInput);
    assert_eq!(run("stty raw; cat >/dev/null").ending, Ending::WantedInput);
}

#[test]
fn long_output_keeps_whole_lines_from_both_ends() {
    for last in [5_000, 300_000] {
        let Outcome { output, bytes, .. } = run(&format!("seq {last}"));
        assert!(output.starts_with("1\n2\n") && output.ends_with(&format!("\n{last}\n")));
        assert!((11_000..=12_000).contains(&output.chars().count()));
        let (_, after) = output.split_once(&format!(" of {bytes} bytes cut here")).unwrap();
        let numbers: Vec<u32> = after.lines().skip(1).map(|line| line.parse().unwrap()).collect();
        assert!(numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]));
    }
}

#[test]
fn clipping_counts_characters() {
    let text = "界".repeat(1_000);
    assert_eq!(clip(&text, 1_000), text);
    let clipped = clip(&text, 999);
    assert!(clipped.starts_with('界') && clipped.ends_with('界') && clipped.chars().count() <= 999);
    assert!(clip(&text, 0).contains("3000 of 3000 bytes cut"));
}

#[test]
fn secrets_are_not_inherited() {
    let env = [
        ("OPENAI_API_KEY", "dummy"),
        ("BELAY_TOKEN", "dummy"),
        ("BELAY_MCP_URL", "http://127.0.0.1:1/mcp"),
        ("SSH_AUTH_SOCK", "/nowhere"),
        ("DATABASE_URL", "postgres://app:madeup-Passw0rd@db/app"),
        ("LANG", "C.UTF-8"),
    ];
    let kept = without_secrets(env.map(|(name, value)| (name.into(), value.into())));
    assert_eq!(kept, [("LANG".into(), "C.UTF-8".into())]);
}

#[test]
fn cpu_and_file_size_are_limited() {
    let limits = Limits { cpu: Duration::from_secs(1), file_bytes: 1 << 20, ..Limits::default() };
    let outcome = run_within(limits, "while :; do :; done");
    assert_eq!(outcome.ending, Ending::Exited(128 + libc::SIGXCPU));
    let outcome = run_within(limits, "head -c 2000000 /dev/zero >big");
    assert_eq!(outcome.failure(), Some(Failure::TimeAndResources));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_limited() {
    let command = "dd if=/dev/zero of=/dev/null bs=100M count=1";
    let limits = Limits { memory_bytes: 64 << 20, ..Limits::default() };
    assert_eq!(run_within(limits, command).failure(), Some(Failure::TimeAndResources));
    assert_eq!(run(command).ending, Ending::Exited(0));
}

#[test]
fn the_default_limits_leave_cargo_and_node_working() {
    let wasm = "new WebAssembly.Memory({ initial: 1, maximum: 65536 })";
    let outcome =
        run(&format!("'{}' -V && if command -v node; then node -e '{wasm}'; fi", env!("CARGO")));
    assert_eq!(outcome.ending, Ending::Exited(0), "{}", outcome.output);
}

#[test]
fn a_back_end_is_a_prefix_and_a_missing_one_runs_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let behind = |prefix: &[&str]| {
        let prefix = prefix.iter().map(OsString::from).collect();
        let executor = Executor { prefix, ..Executor::new(folder.path()) };
        executor.run(
            "echo $PLACE $(ulimit -c)",
            &Redactor::default(),
            &AtomicBool::new(false),
            &mut |_| {},
        )
    };
    assert_eq!(behind(&["env", "PLACE=inside"]).unwrap().output, "inside 0\n");
    assert!(behind(&["no-such-back-end"]).unwrap_err().to_string().contains("no-such-back-end"));
}

#[test]
fn failures_are_classed_and_come_with_advice() {
    use Failure::*;
    for (command, failure) in [
        ("no-such-tool", Some(CommandNotFound)),
        ("touch script; ./script", Some(Permission)),
        ("if then", Some(Syntax)),
        ("grep x /dev/null", None),
        ("echo 'AssertionError, but it passed'", None),
    ] {
        let outcome = run(command);
        assert_eq!(outcome.failure(), failure, "{command}");
        assert!(outcome.report().ends_with(failure.map_or("]", Failure::advice)));
    }
    for (status, output, failure) in [
        (1, "ModuleNotFoundError: No module named 'yaml'\nFAILED (errors=1)", MissingDependency),
        (1, "Error: Cannot find module 'left-pad'\nnot ok 1 - pad", MissingDependency),
        (127, "app: error while loading shared libraries: libz.so.1", MissingDependency),
        (1, "AssertionError: 'Permission denied' != 'ok'", FailedAssertion),
        (101, "assertion `left == right` failed\ntest result: FAILED.", FailedAssertion),
        (1, "--- FAIL: TestSum (0.00s)", FailedAssertion),
        (101, "error: expected one of `,` or `}`", Syntax),
        (1, "SyntaxError: invalid syntax\nFAILED (errors=1)", Syntax),
        (2, "sh: 1: tsc: not found\nmake: *** [all] Error 127", CommandNotFound),
        (1, "touch: cannot touch '/etc/x': Read-only file system", Permission),
        (134, "FATAL ERROR: JavaScript heap out of memory", TimeAndResources),
    ] {
        let ending = Ending::Exited(status);
        let outcome = Outcome { output: output.into(), bytes: 0, ending, elapsed: Duration::ZERO };
        assert_eq!(outcome.failure(), Some(failure), "{output}");
        assert_eq!(serde_json::to_value(failure).unwrap(), failure.name());
    }
}
