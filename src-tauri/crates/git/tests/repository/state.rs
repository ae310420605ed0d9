use std::path::Path;

use belay_git::{Change, IndexEntry, State};
use belay_review::RelPath;

use crate::site::{Site, joined};

#[test]
fn the_state_is_what_git_reports_in_every_kind_of_repository() {
    for site in Site::of_each_kind(0) {
        let before = site.repository().state().unwrap();
        site.run(
            r#"git tag -am note v1; git branch "$(printf 'caf\351')"; echo 3 > a; git stash -q
               echo 4 > c; : > empty; git add c empty; git rm -q b; echo x > later; git add -N later"#,
        );
        let state = site.repository().state().unwrap();
        assert_eq!(state.branch().as_deref(), Some("main"), "{}", site.kind);
        assert_eq!(state.head.commit, Some(site.run("git rev-parse HEAD")));
        assert_eq!(
            joined(state.refs.iter().map(|(name, id)| format!("{name}={id}"))),
            site.run(
                "echo $(git for-each-ref --format='%(refname)=%(objectname)' refs/heads refs/tags)"
            )
        );
        assert_eq!(
            joined(state.stash.iter().map(|it| &it.commit)),
            site.run("git rev-parse stash")
        );
        assert_eq!(joined(state.staged.keys()), "b c empty later");
        let entries: Vec<_> = state.staged.values().map(|it| &it.index).collect();
        use IndexEntry::*;
        assert!(matches!(entries[..], [Absent, Present(_), Present(_), IntentToAdd(0o100644)]));

        let mut change = site.repository().change(&before, &state).unwrap();
        change.rewritten.clear();
        let all = (state, change);
        let stored = postcard::to_allocvec(&all).unwrap();
        assert_eq!(postcard::from_bytes::<(State, Change)>(&stored).unwrap(), all);
    }
}

#[test]
fn head_may_be_unborn_or_detached() {
    let site = Site::empty();
    site.run("echo 1 > a; git add a");
    let state = site.repository().state().unwrap();
    assert_eq!((state.branch(), &state.head.commit), (Some("main".into()), &None));
    assert_eq!(joined(state.staged.keys()), "a");
    site.run("git commit -qm one; git switch -q --detach");
    let state = site.repository().state().unwrap();
    assert_eq!((state.branch(), state.head.commit), (None, Some(site.run("git rev-parse HEAD"))));
}

#[test]
fn the_fingerprint_changes_with_the_state_and_not_with_a_look() {
    let scripts = [
        "git branch deep/er/name",
        "git branch -f deep/er/name side",
        "git tag v1",
        "git notes add -m note",
        "git pack-refs --all",
        "git tag -d v1",
        "echo 3 > a; git add a",
        "git stash -q; echo 4 > a; git stash -q",
        "git stash drop -q stash@{1}",
        "git symbolic-ref HEAD refs/heads/side",
        "git config a.b c",
    ];
    for site in Site::of_each_kind(1) {
        let layout = site.repository().layout().unwrap();
        for script in scripts {
            let before = layout.fingerprint();
            site.run(script);
            assert_ne!(layout.fingerprint(), before, "{}: {script}", site.kind);
        }
        let before = layout.fingerprint();
        site.repository().state().unwrap();
        assert_eq!(layout.fingerprint(), before, "{}", site.kind);
        assert!(layout.folders_to_watch().contains(&layout.git_folder));
    }
}

#[test]
fn the_layout_names_the_folders_that_git_uses() {
    for site in Site::of_each_kind(0) {
        let real = |option| site.run(&format!("cd \"$(git rev-parse {option})\"; pwd -P"));
        let layout = site.repository().layout().unwrap();
        assert_eq!(layout.git_folder, Path::new(&real("--git-dir")));
        assert_eq!(layout.common_folder, Path::new(&real("--git-common-dir")));
        assert_eq!(layout.hooks_folder, layout.common_folder.join("hooks"));
        assert!(!layout.is_index_locked());
        site.run(
            "git config core.hooksPath .husky/_; : > \"$(git rev-parse --git-path index.lock)\"",
        );
        assert_eq!(site.repository().layout().unwrap().hooks_folder, site.top.join(".husky/_"));
        assert!(layout.is_index_locked());
    }
}

#[test]
fn tracked_files_are_listed_from_any_folder() {
    let site = Site::plain();
    site.run(r#"mkdir '*' d2; touch '*/x' d2/y "$(printf 'd/\377')"; git add ."#);
    let tracked = |folder| site.repository().tracked(&site.top.join(folder)).unwrap();
    assert_eq!(tracked("d"), [&b"e"[..], b"\xff"].map(|name| RelPath::new(name).unwrap()));
    assert_eq!(joined(tracked("*")), "x");
    assert_eq!(tracked("").len(), 7);
}

#[test]
fn files_are_the_same_as_head_by_gits_own_judgement() {
    for site in Site::of_each_kind(0).take(3) {
        site.run(
            r#"printf 'kept\r\n' > kept; git add kept; git commit -qm kept; git config core.autocrlf true
               git config filter.up.clean 'tr a-z A-Z'; echo 'filtered filter=up' > .gitattributes
               printf 'x\r\n' > crlf; echo x > filtered; touch -t 200001010000 filtered
               ln -s a link; ln -s a moved; echo x > '"odd'; git add . 2>/dev/null; git commit -qm more
               echo 3 > a; rm b; chmod +x c; rm moved; ln -s b moved; echo x > new"#,
        );
        let names = "\"odd a b c crlf d/e filtered kept link moved never new".split(' ');
        let paths = names.map(|name| RelPath::new(name.as_bytes()).unwrap());
        let same = site.repository().same_as_head(paths).unwrap();
        assert_eq!(joined(same), "\"odd crlf d/e filtered kept link never", "{}", site.kind);
        assert_eq!(site.run("echo $(git status --porcelain | cut -c4-)"), "a b c moved new");
    }
}
