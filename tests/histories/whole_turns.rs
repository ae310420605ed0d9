//! Turns that do their worst to a real repository. After each, whatever differs has to be listed; after its revert,
//! nothing may differ that Belay did not name. The judges are a plain walk of the disk, and git.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_ids::SessionId;
use belay_protocol::history::{GetTimeline, TimelineEntry, TimelineRange};
use belay_protocol::review::*;
use belay_protocol::sessions::{BeginRun, CreateSession, EndRun, StopEngine};
use belay_protocol::{Client, Connection, ErrorCode, Home};
use proptest::collection::vec;
use proptest::prelude::*;

/// With a budget of 1 MiB, `huge` is only listed.
const PROJECT: &str = r#"
    git init -q -b main .
    printf 'data/\nhuge/\n*.log\n.env\nnode_modules/\n' > .gitignore
    mkdir -p app/lib app/node_modules/x data/raw huge private
    for name in a.txt b.txt app/main app/lib/one app/lib/two private/key; do seq -f "$name %g" 12 > $name; done
    : > app/lib/empty; ln -s a.txt link; chmod 700 private
    git add .; git commit -qm first; git tag v1
    git checkout -qb side; echo side >> b.txt; echo side > side.txt; git add .; git commit -qm side; git checkout -q main
    echo second >> a.txt; git commit -qam second
    echo stashed >> app/main; git stash -q
    echo staged >> private/key; git add private/key; echo unstaged >> app/lib/one
    echo x > app/node_modules/x/index.js; echo secret > .env; echo line > run.log
    seq 9 > data/rows; seq 5 > data/raw/in; truncate -s 2M huge/one; truncate -s 3M huge/two
"#;

/// `$f` is a file and `$d` a folder that are there, and `$n` is a new name.
const FILE_COMMANDS: &[&str] = &[
    r#"echo "$n" >> "$f""#,
    r#"sed -i "2s/.*/$n/" "$f""#,
    r#"rm "$f""#,
    r#"mv "$f" "$n""#,
    r#"mv "$f" "$d/$n"; echo "$n" >> "$d/$n""#,
    r#"seq -f "$n %g" 4 > "$d/$n""#,
    r#"rm -rf "$d""#,
    r#"mv "$d" "$n""#,
    r#"mkdir "$n"; mv "$d" "$n/"; echo "$n" > "$n/new""#,
    r#"chmod 600 "$f""#,
    r#"chmod -R 777 "$d""#,
    "chmod -R g+w .",
    r#"rm "$f"; mkdir "$f"; echo "$n" > "$f/inner""#,
    r#"ln -s "$f" "$n""#,
    r#"truncate -s 2M "$d/$n.log""#,
    r#"echo "$n" > .gitignore"#,
];
const GIT_COMMANDS: &[&str] = &[
    r#"git add -A; git commit -m "$n""#,
    r#"git commit -a --amend -m "$n""#,
    "git reset --hard HEAD~1",
    "git reset --soft HEAD~1",
    "git reset",
    r#"git add -f "$f""#,
    "git clean -fdx",
    "git checkout -f side",
    r#"git checkout -b "$n""#,
    "git checkout --detach",
    "git branch -D side",
    "git tag -d v1",
    "git stash",
    "git stash drop",
    "git stash pop",
    "git rebase --autostash side",
    "git cherry-pick side",
    "git merge --no-edit side",
    r#"git mv "$f" "$n""#,
    "git reflog expire --expire=now --all; git gc --prune=now",
    r#"echo "echo $n" > .git/hooks/pre-push"#,
    r#"git config core.pager "$n""#,
    "rm -rf .git",
    r#"git init "$n""#,
];

#[derive(Debug, Clone)]
pub struct Round {
    /// What the user does first.
    edit: Option<Step>,
    turn: Vec<Step>,
    after: After,
}

#[derive(Debug, Clone)]
struct Step {
    command: &'static str,
    file: usize,
    folder: usize,
}

#[derive(Debug, Clone, Copy)]
enum After {
    Leave,
    Accept,
    Revert,
    AcceptAndRevert,
    RevertAndUndo,
}

pub fn history() -> impl Strategy<Value = Vec<Round>> {
    let step = |commands: &'static [&'static str]| {
        (proptest::sample::select(commands), 0..60usize, 0..60usize)
            .prop_map(|(command, file, folder)| Step { command, file, folder })
    };
    let any_step = prop_oneof![3 => step(FILE_COMMANDS), 2 => step(GIT_COMMANDS)];
    let after = proptest::sample::select(
        &[
            After::Revert,
            After::Revert,
            After::Leave,
            After::Accept,
            After::AcceptAndRevert,
            After::RevertAndUndo,
        ][..],
    );
    let round = (proptest::option::weighted(0.3, step(FILE_COMMANDS)), vec(any_step, 1..4), after);
    vec(round.prop_map(|(edit, turn, after)| Round { edit, turn, after }), 1..5)
}

/// By path, or by `git NAME` for what git reports.
type Picture = BTreeMap<String, String>;

struct Project {
    client: Client,
    workspace: PathBuf,
    names: usize,
    /// Whether a file beyond the budget has been made or moved.
    has_large_file: bool,
    is_traced: bool,
    _folder: tempfile::TempDir,
}

pub fn play(history: &[Round], is_traced: bool) {
    let mut project = Project::new(is_traced);
    // A stash that had lost its log comes back with one, so that `git stash list` shows it.
    let mut has_erased_logs = false;
    for (number, round) in (1..).zip(history) {
        let had_erased_logs = has_erased_logs;
        has_erased_logs |= round.turn.iter().any(|step| step.command.contains("reflog expire"));
        round.edit.iter().for_each(|step| project.run(step));
        let before = project.picture();
        let session = || "1".to_owned();
        project
            .client
            .call(&BeginRun {
                session: session().parse().unwrap(),
                command: vec!["agent".into()],
                env: None,
            })
            .unwrap();
        round.turn.iter().for_each(|step| project.run(step));
        project
            .client
            .call(&EndRun { session: session().parse().unwrap(), failed: false })
            .unwrap();
        let after = project.picture();
        project.assert_listed(number, &differences(&before, &after));

        if matches!(round.after, After::Accept | After::AcceptAndRevert) {
            project.decide(Verdict::Accept, Target::All, true);
            assert_eq!(differences(&after, &project.picture()), [""; 0], "an accept wrote");
        }
        if matches!(round.after, After::Leave | After::Accept) {
            continue;
        }
        let outcome = project.decide(Verdict::Revert, Target::Turn { number }, false);
        let reverted = project.picture();
        let mut unnamed = differences(&before, &reverted);
        let (left, notes) = (
            outcome.left.iter().map(ToString::to_string).collect::<Vec<_>>(),
            outcome.notes.concat(),
        );
        unnamed.retain(|name| match name.strip_prefix("git ") {
            _ if name.starts_with("git ") && left.iter().any(|it| it == ".git/") => false,
            Some("stash") if had_erased_logs => false,
            Some("HEAD" | "index") => !notes.contains(" stays where it is"),
            Some(name) => !notes.contains(&format!("{name} stays where it is")),
            None => !left.iter().any(|it| covers(it, name)),
        });
        assert!(unnamed.is_empty(), "{unnamed:?} still differ after {outcome:?}");
        if !project.sh("test ! -d .git || git fsck --connectivity-only --no-dangling 2>&1").0 {
            assert!(
                left.iter().any(|it| it == ".git/"),
                "the repository is damaged after {outcome:?}"
            );
        }
        if matches!(round.after, After::RevertAndUndo) && outcome.operation.is_some() {
            let undo = Undo {
                session: session().parse().unwrap(),
                operation: None,
                options: Default::default(),
            };
            project.client.call(&undo).unwrap();
            let mut differing = differences(&after, &project.picture());
            differing.retain(|name| name != "git stash" || !has_erased_logs);
            assert_eq!(differing, [""; 0], "the undo is not exact");
        }
    }
}

fn differences(one: &Picture, other: &Picture) -> Vec<String> {
    let names: BTreeSet<_> = one.keys().chain(other.keys()).collect();
    names.into_iter().filter(|name| one.get(*name) != other.get(*name)).cloned().collect()
}

/// A folder's label stands for all in it, and any label for the folders that come and go with it.
fn covers(label: &str, path: &str) -> bool {
    let is_folder = label.ends_with('/');
    Path::new(label).starts_with(path) || (is_folder && Path::new(path).starts_with(label))
}

impl Project {
    fn new(is_traced: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (home, workspace) =
            (Home::at(&folder.path().join("belay")), folder.path().join("workspace"));
        for folder in [&workspace, home.settings_file().parent().unwrap()] {
            std::fs::create_dir_all(folder).unwrap();
        }
        std::fs::write(home.settings_file(), "[protection]\nmax_mb = 1\n").unwrap();
        let client =
            Connection::open(&home, Path::new(env!("CARGO_BIN_EXE_belay"))).unwrap().into();
        let mut project =
            Self { client, workspace, names: 0, has_large_file: false, is_traced, _folder: folder };
        assert!(project.sh(&format!("set -e; {PROJECT}")).0);
        let folder = project.workspace.clone().into();
        project.client.call(&CreateSession { folder, title: None, sandbox: None }).unwrap();
        project
    }

    fn sh(&self, script: &str) -> (bool, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(&self.workspace).env_clear();
        shell
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CEILING_DIRECTORIES", self.workspace.parent().unwrap());
        for name in ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"] {
            shell.env(name, "test");
        }
        let output = shell.env("GIT_OPTIONAL_LOCKS", "0").output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stdout).into())
    }

    fn run(&mut self, step: &Step) {
        let mut picture = Picture::new();
        walk(&self.workspace, "", &mut picture);
        let pick = |kind: &str, index: usize| {
            let paths: Vec<_> = picture
                .iter()
                .filter(|(path, what)| what.starts_with(kind) && !path.contains(".git"))
                .collect();
            paths.get(index % paths.len().max(1)).map_or("none", |(path, _)| path.as_str())
        };
        self.names += 1;
        let script = format!(
            "f={} d={} n=new{}; {}",
            pick("file", step.file),
            pick("folder", step.folder),
            self.names,
            step.command
        );
        if self.is_traced {
            println!("{script}");
        }
        self.has_large_file |= script.contains("truncate") || script.contains("huge");
        self.sh(&script);
    }

    fn picture(&self) -> Picture {
        let mode = self.workspace.metadata().unwrap().mode();
        let mut picture = Picture::from([(".".into(), format!("{mode:o}"))]);
        walk(&self.workspace, "", &mut picture);
        let (_, said) = self.sh(
            "git for-each-ref --format='%(refname:lstrip=2) %(objectname)' refs/heads refs/tags || exit
             echo HEAD $(git symbolic-ref -q HEAD || git rev-parse HEAD)
             echo stash $(git stash list --format=%H)
             echo index $(git ls-files --stage)",
        );
        let lines = said.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
        picture.extend(lines.map(|(name, value)| (format!("git {name}"), value.into())));
        picture
    }

    fn assert_listed(&mut self, number: u32, differing: &[String]) {
        let request = GetReview {
            session: SessionId(1),
            scan: true,
            scope: Some(TimelineRange::Turn { number }),
        };
        let changes = self.client.call(&request).unwrap().changes;
        let labels: Vec<_> = changes
            .iter()
            .flat_map(|it| [&it.path].into_iter().chain(&it.old_path))
            .map(ToString::to_string)
            .collect();
        let timeline = self.client.call(&GetTimeline { session: SessionId(1) }).unwrap();
        let events = timeline.into_iter().flat_map(|moment| match moment {
            TimelineEntry::Turn { turn, git, .. } if turn.number == number => git,
            _ => Vec::new(),
        });
        let events: Vec<_> = events.collect();
        if self.is_traced {
            println!("  turn {number} lists {labels:?} {events:?}");
        }
        let is_listed = |name: &&String| match name.strip_prefix("git ") {
            Some(_) if labels.iter().any(|it| it == ".git/") => true,
            Some("HEAD" | "index") => !events.is_empty(),
            Some(name) => events.iter().any(|event| event.name == name),
            None => labels.iter().any(|label| covers(label, name)),
        };
        let unlisted: Vec<_> = differing.iter().filter(|name| !is_listed(name)).collect();
        assert!(
            unlisted.is_empty(),
            "{unlisted:?} differ, but turn {number} lists {labels:?} and {events:?}"
        );
    }

    /// The only conflicts that there may be are over what could be a last copy, or has no copy and is in the way.
    fn decide(&mut self, verdict: Verdict, target: Target, others: bool) -> Outcome {
        let options = OperationOptions { others, ..Default::default() };
        let mut decide = Decide { session: SessionId(1), verdict, target, options };
        let outcome = self.client.call(&decide).unwrap_or_else(|error| {
            let is_in_the_way =
                error.message.starts_with("Another file or folder") && self.has_large_file;
            let is_expected = is_in_the_way || error.message.starts_with("The turn also lost");
            assert!(error.code == ErrorCode::Conflict && is_expected, "{error}");
            decide.options.skip_conflicts = true;
            self.client.call(&decide).unwrap()
        });
        if self.is_traced {
            println!(
                "  {}: left {:?} {:?}",
                outcome.summary,
                Vec::from_iter(outcome.left.iter().map(ToString::to_string)),
                outcome.notes
            );
        }
        outcome
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = self.client.call(&StopEngine { force: true });
    }
}

/// Of a `.git`, only that it is there, its settings and its hooks. Nothing of `node_modules`, nor of a folder that is
/// only there to hold one.
fn walk(folder: &Path, prefix: &str, picture: &mut Picture) {
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let (name, metadata) =
            (entry.file_name().into_string().unwrap(), entry.metadata().unwrap());
        let is_git_file =
            prefix.ends_with(".git/") && !["hooks", "config"].contains(&name.as_str());
        if name == "node_modules" || name.ends_with(".sample") || is_git_file {
            continue;
        }
        let (path, mode) = (format!("{prefix}{name}"), metadata.mode() & 0o7777);
        let what = if metadata.is_dir() {
            walk(&entry.path(), &format!("{path}/"), picture);
            if prefix.ends_with(".git/") {
                continue;
            }
            format!("folder {mode:o}")
        } else if metadata.is_symlink() {
            format!("link {:?}", entry.path().read_link().unwrap())
        } else {
            let bytes = std::fs::read(entry.path()).unwrap();
            let start = bytes.iter().position(|&byte| byte != 0).unwrap_or(bytes.len());
            format!(
                "file {mode:o} {start} {}",
                String::from_utf8_lossy(&bytes[start..]).trim_end_matches('\0')
            )
        };
        picture.insert(path, what);
    }
}
