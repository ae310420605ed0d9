//! Random git commands, taken back and brought back. `BELAY_GIT_SEEDS` asks for more rounds.

use crate::site::{Dice, Site};

/// `F` is a file, `B` a branch and `N` a number. Any of them may fail.
const COMMANDS: [&str; 32] = [
    "echo N > F",
    "echo N > F; git add F",
    "echo N > F; git add F",
    "echo N > F; git add -N F",
    "save F N",
    "save F N",
    "git commit -qam N",
    "git commit -qa --amend -m N",
    "git rm -qrf F",
    "git rm -qrf d; echo N > d; git add d",
    "git mv F moved",
    "git update-index --chmod=+x F",
    "git reset -q --hard HEAD~",
    "git reset -q --soft HEAD~",
    "git reset -q B",
    "git reset -q --hard",
    "git switch -q B",
    "git switch -qc B",
    "git switch -q --detach B",
    "git branch -f B HEAD~",
    "git branch -qD B",
    "git branch -m B",
    "git tag -f v1",
    "git tag -fam N v2",
    "git tag -d v1 v2",
    "echo N > F; git stash -qu",
    "git stash pop -q",
    "git stash drop -q stash@{1}",
    "git merge -q B",
    "git rebase -q B",
    "git cherry-pick B",
    "git pack-refs --all",
];

fn script(dice: &mut Dice, length: usize) -> String {
    let mut line = || {
        let command = dice.pick(&COMMANDS).replace(" N", &format!(" {}", dice.below(1000)));
        let command = command.replace(" F", &format!(" {}", dice.pick(&["a", "b", "d/e", "new"])));
        let branch = dice.pick(&["main", "side", "side", "x", "x/y"]);
        format!("({}) || true\n", command.replace(" B", &format!(" {branch}")))
    };
    (0..length).map(|_| line()).collect()
}

#[test]
fn any_turn_is_taken_back_exactly_and_so_is_the_revert() {
    let rounds = std::env::var("BELAY_GIT_SEEDS").map_or(2, |it| it.parse().unwrap());
    for round in 0..rounds {
        for (at, site) in Site::of_each_kind(round).enumerate() {
            let dice = &mut Dice((round * 100 + at) as u64);
            let first = script(dice, 8);
            site.run(&first);
            site.run(
                "for it in rebase merge cherry-pick; do git $it --quit || true; done 2>/dev/null",
            );
            let (before, old) = (site.picture(), site.repository().state().unwrap());
            // With its tag, the turn does more than add commits.
            let scripts = [
                script(dice, 4),
                script(dice, 4) + "git tag turn $(git hash-object -w -t tree /dev/null)",
            ];
            let changes = scripts.each_ref().map(|script| site.turn(script));
            let (after, story) =
                (site.picture(), format!("{}\n{first}\n{}", site.kind, scripts.join("\n")));

            let plan = site.plan(&changes, false);
            let now = site.repository().state().unwrap();
            let kept = now.refs.iter().filter(|(name, _)| {
                !old.refs.contains_key(name) && !plan.change.refs.contains_key(name)
            });
            let kept: Vec<_> = kept.collect();
            if plan.conflicts.iter().any(|it| it.message.contains("in the way")) {
                assert!(!kept.is_empty(), "{story}");
                continue;
            }
            assert_eq!(plan.conflicts, [], "{story}");
            let done = site.apply(plan);
            let mut picture = site.picture();
            for (name, id) in kept {
                let older = crate::site::joined(old.refs.values().chain(&old.head.commit));
                assert_ne!(site.run(&format!("git rev-list {id} --not {older}")), "", "{story}");
                picture = picture.replace(&format!("{name} {id}\n"), "");
            }
            assert_eq!(picture, before, "{story}");
            site.repository().check_ready().unwrap();
            assert!(site.plan(&changes, false).change.is_empty(), "{story}");
            site.undo(&done);
            assert_eq!(site.picture(), after, "{story}");
        }
    }
}
