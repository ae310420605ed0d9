//! Modes, owners, ACLs and other extended attributes.

use super::{REVERT, Running, assert_round_trip, is_root};
use crate::faults::rig::Engine;
use crate::faults::scene::{Picture, assert_folder_is};
use crate::harness::Machine;

#[test]
fn modes_and_attributes_come_back_for_a_user_whom_they_bind() {
    const PROJECT: &str = "mkdir -p private/inner shared; echo a > private/inner/a; echo b > private/b
        echo c > shared/c; echo d > d; echo e > e
        setfattr -n user.origin -v mine private/b private d; setfattr -n user.long -v $(printf %0999d 7) d
        setfacl -m g::r,m::rw,g:$GROUP:rw d shared/c
        setfacl -d -m g:$GROUP:rwx shared; chmod 444 private/b; chmod 2750 private/inner; chmod 700 private";
    let project = PROJECT.replace("$GROUP", &rustix::process::getegid().as_raw().to_string());
    for turn in [
        "chmod -R 777 private d",
        "rm -rf private shared d",
        "setfacl -R -b .; chmod u+w private/b; setfattr -x user.origin private/b private d",
        "setfattr -n user.origin -v agent d e shared private; setfacl -m m::r d e",
        "chmod 600 d; echo agent >> d",
        "echo agent > private/inner/a; echo agent > private/added; chmod -R a-w private",
    ] {
        let machine = Machine::new();
        let _engine = Engine::start(&machine);
        assert_round_trip(&machine, &project, turn);
    }
}

#[test]
fn what_comes_back_inherits_no_acl_that_it_did_not_have() {
    let group = rustix::process::getegid().as_raw();
    let project =
        format!("mkdir -p a/b; echo c > a/b/c; echo d > a/d; setfacl -d -m g:{group}:rwx a");
    assert_round_trip(&Machine::new(), &project, "rm -r a/b; echo agent > a/d");
}

#[test]
fn owners_come_back_with_the_bits_and_capabilities_that_a_new_owner_clears() {
    if !is_root() {
        return;
    }
    const PROJECT: &str =
        "mkdir theirs; echo a > theirs/tool; echo b > ours; ln -s tool theirs/link
        chown -hR 1234:4321 theirs; chmod 6755 theirs/tool ours
        setfattr -n security.capability -v 0sAQAAAgAgAAAAAAAAAAAAAAAAAAA= theirs/tool";
    for turn in
        ["rm -r theirs", "chown 77:88 theirs theirs/tool ours", "rm ours; echo x > theirs/tool"]
    {
        assert_round_trip(&Machine::new(), PROJECT, turn);
    }
}

#[test]
fn a_file_comes_back_though_its_owner_cannot() {
    if !is_root() {
        return;
    }
    const CAP_CHOWN: libc::c_ulong = 0;
    let machine = Machine::new();
    let _engine = Engine::without(&machine, &[CAP_CHOWN]);
    machine.sh("echo a > tool; chown 1234:4321 tool; chmod 4755 tool").ok();
    machine.new_session();
    machine.turn("rm tool");
    machine.json(REVERT);
    assert_eq!(machine.sh("cat tool; stat -c '%a %u' tool").stdout, "a\n755 0\n");
}

#[test]
fn a_folder_that_a_turn_shut_is_opened_again() {
    for mode in ["000", "111", "444", "555"] {
        let machine = Machine::new();
        let _engine = Engine::start(&machine);
        machine.sh("mkdir -p sub/inner; echo 1 > sub/inner/k; setfattr -n user.a -v b sub").ok();
        let original = Picture::of(&machine.workspace);
        machine.new_session();
        machine.turn("echo 2 > sub/inner/k");
        machine.turn(&format!("chmod {mode} sub"));
        for command in [REVERT, &["undo"], &["redo"]] {
            machine.json(command);
            if command == ["undo"] {
                let now = machine.sh("stat -c %03a sub").stdout;
                assert_eq!(now.trim(), mode);
            } else {
                assert_folder_is(&machine, &original, (mode, command));
            }
        }
    }
}

#[test]
fn permissions_alone_change_in_place_even_in_a_file_that_is_open_or_linked() {
    let machine = Machine::new();
    machine.sh("echo a > open; echo b > linked; ln linked twin").ok();
    let _writer = Running::writer_of(&machine, "open");
    let identities = || machine.sh("stat -c '%i %y' open linked twin").ok().stdout;
    let before = identities();
    assert_round_trip(&machine, "true", "chmod 700 open linked; setfattr -n user.a -v b open");
    assert_eq!(identities(), before);
}
