//! Alone in its process, so that the peak is its own.
#![cfg(target_os = "linux")]

use std::sync::atomic::AtomicBool;

use belay_guard::Redactor;
use belay_runner::execution::Executor;

fn peak_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn memory_does_not_grow_with_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let executor = Executor::new(folder.path());
    let print = |bytes: u64| {
        let command = format!("yes 'a line of a long log' | head -c {bytes}");
        let outcome = executor
            .run(&command, &Redactor::default(), &AtomicBool::new(false), &mut |_| {})
            .unwrap();
        assert_eq!(outcome.bytes, bytes);
        peak_kib()
    };
    let (small, large) = (print(1 << 20), print(64 << 20));
    assert!(large - small < 4 << 10, "{small} KiB, then {large} KiB");
}
