//! In a process of its own, since it counts that process's descriptors and threads.
#![cfg(target_os = "linux")]

mod support;

use support::{sh, wait_until};

#[test]
fn exited_terminals_hold_no_descriptors_or_threads() {
    let counts =
        || ["fd", "task"].map(|of| std::fs::read_dir(format!("/proc/self/{of}")).unwrap().count());
    let before = counts();
    let run = |_| {
        let (terminal, exit) = sh("echo hi");
        let viewer = terminal.attach(None);
        assert_eq!((exit.status(), terminal.text().as_str()), (0, "hi\n"));
        (terminal, viewer)
    };
    let _kept: Vec<_> = (0..200).map(run).collect();
    wait_until("the counts to return", || counts() == before);
}
