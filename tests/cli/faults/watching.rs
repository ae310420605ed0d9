//! The system's limit on watches.

use std::fs;

use super::rig::{Engine, in_namespace};
use crate::harness::{Machine, wait_until};
use crate::review::changes;

fn watches(engine: &Engine) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", engine.pid())).unwrap();
    let texts = descriptors.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok());
    texts.map(|text| text.matches("inotify wd:").count()).sum()
}

/// As the live view has it, with no scan asked for.
fn protected_files(machine: &Machine) -> u32 {
    use belay_protocol::sessions::ListSessions;
    machine.client().call(&ListSessions {}).unwrap().sessions[0].protection.files
}

fn ignored_folders_use_no_watches(count: u32) {
    let machine = Machine::new();
    machine
        .sh("git init -q --template=; echo build/ > .gitignore; mkdir src private; chmod 0 private")
        .ok();
    for number in 0..count {
        let top = if number % 2 == 0 { "build" } else { "node_modules" };
        fs::create_dir_all(machine.workspace.join(format!("{top}/{}/{number}", number % 100)))
            .unwrap();
    }
    let engine = Engine::start(&machine);
    machine.new_session();
    machine.write("src/a", "the user's\n");
    wait_until("the watcher to see it", || protected_files(&machine) == 2);
    assert_eq!(changes(&machine, &[]), ["src/a added [outside]"]);
    let in_git = machine.sh("ls -R .git").ok().stdout.matches(":\n").count();
    assert_eq!(watches(&engine), 2 + in_git, "the root, src and git's folders");
    machine.sh("chmod 700 private").ok();
}

#[test]
fn ignored_and_unreadable_folders_use_no_watches() {
    ignored_folders_use_no_watches(1_000);
}

#[test]
#[ignore = "makes 50,000 folders"]
fn fifty_thousand_ignored_folders_use_no_watches() {
    ignored_folders_use_no_watches(50_000);
}

#[test]
fn past_the_limit_on_watches_the_user_is_told_and_changes_are_still_found() {
    in_namespace(|| {
        for (limit, value) in [("max_inotify_watches", "5"), ("max_inotify_instances", "0")] {
            // These are this namespace's own limits.
            let limit = format!("/proc/sys/user/{limit}");
            if fs::write(&limit, value).is_err() {
                return super::rig::report("SKIPPED, since this machine's /proc/sys is read-only");
            }
            let machine = Machine::new();
            machine.sh("mkdir $(seq 20)").ok();
            machine.new_session();
            let warning = machine.belay(&["changes"]).ok().stderr;
            assert!(warning.contains("cannot watch this folder"), "{warning}");
            assert!(
                warning
                    .contains(&limit.replace("/proc/sys/user/max_inotify", "fs.inotify.max_user")),
                "{warning}"
            );

            machine.sh("for n in $(seq 20); do echo user > $n/a; done").ok();
            wait_until("a scan to find them", || protected_files(&machine) == 20);
            machine.sh("for n in $(seq 20); do echo user > $n/b; done").ok();
            machine.turn("echo agent > 20/c");
            assert_eq!(machine.json(&["revert", "--all"])["deleted"], serde_json::json!(["20/c"]));

            fs::write(&limit, "1000").unwrap();
            changes(&machine, &[]);
            assert_eq!(machine.belay(&["changes"]).ok().stderr, "");
        }
    });
}
