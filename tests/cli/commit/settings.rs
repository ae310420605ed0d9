//! A commit is what `git add` and `git commit` would have made.

use serde_json::json;

use super::{accepted, commit, conflicts, repository, says};
use crate::harness::{Machine, wait_until};

/// Keeps lines that start with `out` from git, as nbstripout does a notebook's outputs.
const LOSSY: &str = "git config filter.strip.clean 'sed /^out/d'; git config filter.strip.smudge cat
    echo '*.nb filter=strip' > .gitattributes; printf 'a\\nout 1\\nb\\nout 2\\nc\\nd\\ne\\n' > n.nb";
const SUBMODULE: &str = "git config --global protocol.file.allow always
    git init -qb main ~/lib; (cd ~/lib; echo 1 > f; git add .; git commit -qm lib)";

/// Commits, and compares the result with what git makes of the whole folder.
#[track_caller]
fn commits_as_git_does(machine: &Machine) {
    let expected = says(
        machine,
        "cp -p .git/index ~/index; export GIT_INDEX_FILE=~/index; git add -A; git write-tree",
    );
    commit(machine, &[]);
    assert_eq!(says(machine, &format!("git diff {expected} HEAD; git status --short")), "");
}

#[test]
fn automatic_gc_keeps_what_the_user_staged_long_ago() {
    let machine = repository(
        "git config gc.autoPackLimit 1; git config gc.autoDetach false; git config maintenance.autoDetach false
        git repack -q; echo 1 > c; git add c; git -c maintenance.auto=false commit -qm more; git repack -q
        echo precious > s; git add s; rm s; touch -d '30 days ago' .git/objects/??/*",
    );
    accepted(&machine, "echo 10 >> a");
    commit(&machine, &[]);
    let is_collected = "test ! -e .git/gc.pid && test $(ls .git/objects/pack/*.pack | wc -l) = 1";
    wait_until("git's upkeep", || machine.sh(is_collected).status == 0);
    assert_eq!(says(&machine, "git show :s"), "precious");
}

#[test]
fn a_lossy_filter_makes_no_uncommitted_work_out_of_what_it_drops() {
    let machine = repository(&format!("{LOSSY}; git add .; git commit -qm more"));
    accepted(&machine, "sed -i 's/^a/agent/; s/out 1/out 3/' n.nb");
    commits_as_git_does(&machine);
    accepted(&machine, "sed -i 's/out 2/out 4/' n.nb");
    assert_eq!(commit(&machine, &["--dry-run"])["written"], json!([]));
    assert_eq!(commit(&machine, &[])["operation"], json!(null));

    machine.sh("sed -i 's/^e/mine/; s/out 4/out 5/' n.nb").ok();
    accepted(&machine, "sed -i 's/^b/both/; s/out 5/out 6/' n.nb");
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:n.nb"), "agent both c d e");

    machine.turn("sed -i s/^c/again/ n.nb");
    machine.sh("sed -i s/^mine/apart/ n.nb").ok();
    machine.json(&["accept", "--all", "--others"]);
    commit(&machine, &[]);
    assert_eq!(says(&machine, "git show HEAD:n.nb"), "agent both again d e");
}

#[test]
fn filters_run_for_many_files_in_a_few_git_processes() {
    let machine = repository(
        "git config filter.shout.clean 'tr a-z A-Z'; echo '*.txt filter=shout' > .gitattributes
        for n in $(seq 60); do echo old $n > $n.txt; done; git add .; git commit -qm more",
    );
    accepted(&machine, "sed -i s/old/new/ *.txt");
    machine.sh("GIT_TRACE=~/trace belay commit -m work").ok();
    let processes: u32 = says(&machine, "grep -c 'built-in: git' ~/trace").parse().unwrap();
    assert!(processes < 30, "{processes}");
    assert_eq!(says(&machine, "git show HEAD:7.txt; git status --short"), "NEW 7");
}

#[test]
fn with_links_and_modes_off_the_committed_ones_stay() {
    let machine = repository(
        "ln -s a link; chmod +x b; git add .; git commit -qm more
        git config core.symlinks false; git config core.filemode false; rm link b; git checkout -q .; chmod -x b",
    );
    accepted(&machine, "printf b > link; echo 10 >> b; chmod +x a; echo 1 > new; chmod +x new");
    commits_as_git_does(&machine);
    assert_eq!(says(&machine, "git ls-tree HEAD | cut -c1-6"), "100644 100755 120000 100644");
}

#[test]
fn a_submodule_is_added_moved_and_removed_as_git_does_it() {
    let machine = repository(SUBMODULE);
    accepted(&machine, "git submodule -q add ~/lib vendor/lib");
    commits_as_git_does(&machine);
    assert_eq!(says(&machine, "git ls-tree HEAD vendor/lib | cut -c1-6"), "160000");

    accepted(&machine, "echo 2 > vendor/lib/f");
    let made = commit(&machine, &[]);
    assert_eq!([&made["operation"], &made["left"]], [&json!(null), &json!(["vendor/lib/f"])]);
    machine.turn("cd vendor/lib; echo 1 > g; git add .; git commit -qm more");
    assert_eq!(conflicts(&machine), json!(["vendor/lib"]));
    machine.json(&["accept", "--all"]);
    commits_as_git_does(&machine);

    accepted(&machine, "git rm -q vendor/lib");
    commits_as_git_does(&machine);
}

#[test]
fn a_submodule_that_the_user_added_or_moved_stays_out() {
    let machine =
        repository(&format!("{SUBMODULE}; git submodule -q add ~/lib old; git commit -qm more"));
    machine.sh("git submodule -q add ~/lib new; git -C old commit -q --allow-empty -m mine").ok();
    accepted(&machine, "echo 10 >> a; echo 2 > old/f; echo 2 > new/f");
    assert_eq!(commit(&machine, &[])["written"], json!(["a"]));
    assert_eq!(says(&machine, "git diff --cached --name-only"), ".gitmodules new");
}

#[test]
fn a_sparse_checkout_keeps_what_it_leaves_out() {
    let machine = repository(
        "mkdir in out; echo 1 > in/f; echo 1 > out/f; git add .; git commit -qm more
        git sparse-checkout set --sparse-index in",
    );
    accepted(&machine, "echo 2 > in/f; echo 1 > in/g");
    commits_as_git_does(&machine);
    assert_eq!(says(&machine, "git show HEAD:out/f; git ls-files -v out"), "1 S out/f");
}

#[test]
fn an_intent_to_add_stays_and_a_forced_file_goes_in() {
    let machine = repository("echo 1 > later; git add -N later; echo '*.log' > .git/info/exclude");
    accepted(&machine, "echo 1 > kept.log; git add -f kept.log; echo 1 > new; git add -N new");
    assert_eq!(commit(&machine, &[])["written"], json!(["kept.log", "new"]));
    assert_eq!(machine.sh("git status --short").stdout, " A later\n");
}
