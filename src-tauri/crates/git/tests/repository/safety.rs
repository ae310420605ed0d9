use belay_git::{Error, Repository, risky_settings};
use belay_review::RelPath;

use crate::site::{Site, joined};

#[test]
fn nothing_that_the_repository_names_is_run() {
    for site in Site::with_each_git() {
        site.run(
            "echo 3 > b; git stash -q; echo x > later; git add -N later; echo mine > c; git add c",
        );
        let repository = site.repository();
        let before = repository.state().unwrap();
        site.run("git stash drop -q; git reset -q --hard HEAD~; git switch -q side; save a 3; ! git cherry-pick $(git rev-parse main@{1})");
        site.run(
            r#"printf '#!/bin/sh\necho "$0 $*" >> ~/ran\n' > ~/note; chmod +x ~/note; mkdir -p .git/hooks .git/info
               for hook in reference-transaction post-index-change post-checkout; do cp ~/note .git/hooks/$hook; done
               for key in core.fsmonitor core.pager pager.log gpg.program diff.external diff.x.textconv \
                   filter.a=b.clean filter.a=b.smudge filter.long.process; do git config $key ~/note; done
               git config filter.long.required true; git config log.showSignature true
               printf '* filter=a=b diff=x\nb filter=long\n' > .git/info/attributes
               touch -t 200001010000 .git/index"#,
        );
        let now = repository.state().unwrap();
        let change = repository.change(&before, &now).unwrap();
        let paths = ["a", "b", "c"].map(|name| RelPath::new(name.as_bytes()).unwrap());
        assert_eq!(joined(repository.same_as_head(paths).unwrap()), "b c");
        repository.tracked(&site.top).unwrap();
        let done = site.revert(&[change]);
        assert_eq!(repository.state().unwrap().staged, before.staged);
        repository.roll_back(&done).unwrap();
        assert_eq!(site.run("cat ~/ran 2>/dev/null || true"), "");
        assert_ne!(site.run("git branch proof; cat ~/ran"), "");
    }
}

#[test]
fn a_partial_clone_fetches_nothing() {
    for mut site in Site::with_each_git() {
        site.run("git config uploadpack.allowFilter true; git clone -q --filter=tree:0 file://$PWD ../clone");
        site.top.set_file_name("clone");
        let before = site.repository().state().unwrap();
        site.run("git update-ref HEAD origin/side");
        let packs = site.run("ls .git/objects/pack");
        assert!(site.repository().state().is_err_and(|error| !error.is_transient()));
        assert_eq!(site.run("ls .git/objects/pack"), packs);
        site.run("git update-ref HEAD origin/main");
        assert_eq!(site.repository().state().unwrap().head, before.head);
    }
}

#[test]
fn a_damaged_repository_is_not_mistaken_for_the_one_around_it() {
    let damages = [
        "rm .git/HEAD",
        "rm -rf .git",
        "rm -rf .git; echo x > .git",
        "echo '[' > .git/config",
        "rm -rf \"$PWD\"",
    ];
    for site in Site::with_each_git() {
        for (damage, name) in damages.into_iter().flat_map(|it| [(it, "inner"), (it, "a:b/inner")])
        {
            site.run(&format!("rm -rf {name}; git init -q {name}; cd {name}; {damage}"));
            let inner = Repository::internal_with(&site.top.join(name), site.env.clone());
            let errors =
                [inner.state().err(), inner.layout().err(), inner.tracked(&inner.top).err()];
            for error in errors {
                assert!(matches!(error, Some(Error::NoRepository { .. })), "{damage}: {error:?}");
            }
        }
    }
}

#[test]
fn a_missing_git_is_told_from_a_passing_failure() {
    let site = Site::plain();
    let path = vec![("PATH".into(), site.home.path().into())];
    let state = || Repository::internal_with(&site.top, path.clone()).state().unwrap_err();
    assert!(matches!(state(), Error::NotInstalled(_)), "{:?}", state());
    for failure in ["ulimit -n 4; exec $git \"\\$@\"", "kill -9 \\$\\$"] {
        site.run(&format!(
            "git=$(command -v git); cat > ~/git <<END\n#!/bin/sh\n{failure}\nEND\nchmod +x ~/git"
        ));
        assert!(state().is_transient(), "{:?}", state());
    }
}

#[test]
fn only_known_settings_are_harmless() {
    let site = Site::plain();
    site.run("git config user.name Bo; git config branch.main.merge refs/heads/main; git config branch.main.remote .");
    assert_eq!(risky_settings(site.run("cat .git/config").as_bytes()).unwrap(), []);
    let text = b"[remote \"origin\"]\nurl = ../x\n[branch \"a.b\"]\nremote = origin\n[branch \"c\"]\nremote = ../y\n\
        [CORE]\nHooksPath = h\nfsmonitor\n[include]\npath = /dev/zero\n[alias]\nst = !ls\n[user \"x\"]\nname = y\n";
    let found = risky_settings(text).unwrap();
    assert_eq!(
        joined(found.iter().map(|(key, value)| format!("{key}={value}"))),
        "remote.origin.url=../x branch.c.remote=../y core.hookspath=h core.fsmonitor=true \
         include.path=/dev/zero alias.st=!ls user.x.name=y"
    );
    assert!(risky_settings(b"").unwrap().is_empty() && risky_settings(b"[").is_err());
}
