//! Throwaway repositories.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use belay_git::{Change, Repository, RevertPlan};
use tempfile::TempDir;

/// Each leaves the shell in a checkout of `main` with no commit, or with an empty one.
const KINDS: [(&str, &str); 9] = [
    ("plain", "git init -q r; cd r"),
    ("reftable", "git init -q --ref-format=reftable r; cd r"),
    ("sha256", "git init -q --object-format=sha256 r; cd r"),
    ("no log", "git init -q r; cd r; git config core.logAllRefUpdates false"),
    ("split index", "git init -q r; cd r; git config core.splitIndex true"),
    ("nested, with a colon", "git init -q a:b; cd a:b; git init -q r; cd r"),
    (
        "worktree",
        "git init -q -b first p; cd p; git commit -q --allow-empty -m start
         git worktree add -q -b main ../r; cd ../r",
    ),
    (
        "reftable worktree",
        "git init -q --ref-format=reftable -b first p; cd p; git commit -q --allow-empty -m start
         git worktree add -q -b main ../r; cd ../r",
    ),
    (
        "submodule",
        "git init -q s; git -C s commit -q --allow-empty -m start; git init -q p; cd p
         git -c protocol.file.allow=always submodule -q add ../s r; cd r; git remote remove origin",
    ),
];
const SETTINGS: &str = "[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n\
    [core]\neditor = true\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
/// `save NAME TEXT` commits one file.
const FUNCTIONS: &str = r#"save() { echo "$2" > "$1"; git add -- "$1"; git commit -qm "$1 $2"; }"#;
/// Two commits, and a branch that parts from the first.
const START: &str =
    "mkdir d; for f in a b c d/e; do echo 1 > $f; done; git add .; git commit -qm one
    git switch -qc side; save b side; git switch -q main; save a 2";

/// A folder for each version of git on the PATH, oldest first.
static GITS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let version = |folder: PathBuf| {
        Some((Command::new(folder.join("git")).arg("--version").output().ok()?.stdout, folder))
    };
    let path = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&path)
        .filter_map(version)
        .collect::<BTreeMap<_, _>>()
        .into_values()
        .collect()
});

pub struct Site {
    pub kind: &'static str,
    pub home: TempDir,
    pub top: PathBuf,
    pub env: Vec<(OsString, OsString)>,
}

impl Site {
    /// Nothing if this git cannot make that kind.
    fn new(git: &Path, (kind, script): (&'static str, &str)) -> Option<Self> {
        let home = tempfile::tempdir().unwrap();
        let top = home.path().canonicalize().unwrap();
        std::fs::write(top.join(".gitconfig"), SETTINGS).unwrap();
        let path = std::env::join_paths([git, Path::new("/usr/bin"), Path::new("/bin")]).unwrap();
        let env =
            [("PATH", path), ("HOME", top.clone().into()), ("GIT_CONFIG_NOSYSTEM", "1".into())];
        let env = env.map(|(name, value)| (name.into(), value)).into();
        let mut site = Self { kind, home, top, env };
        let made = site.attempt(&format!("{script}; pwd -P"));
        assert!(made.status.success() || kind.contains("reftable"), "{kind}: {made:?}");
        site.top = String::from_utf8_lossy(&made.stdout).trim_end().into();
        made.status.success().then_some(site)
    }

    /// With no commit.
    pub fn empty() -> Self {
        Self::new(&GITS[0], KINDS[0]).unwrap()
    }

    pub fn plain() -> Self {
        Self::empty().started()
    }

    pub fn with_each_git() -> impl Iterator<Item = Self> {
        GITS.iter().map(|git| Self::new(git, KINDS[0]).unwrap().started())
    }

    /// The versions of git take turns, starting at `first`.
    pub fn of_each_kind(first: usize) -> impl Iterator<Item = Self> {
        KINDS.into_iter().enumerate().filter_map(move |(at, kind)| {
            let mut gits = GITS.iter().cycle().skip(first + at).take(GITS.len());
            gits.find_map(|git| Self::new(git, kind)).map(Self::started)
        })
    }

    fn started(self) -> Self {
        self.run(START);
        self
    }

    pub fn repository(&self) -> Repository {
        Repository::internal_with(&self.top, self.env.clone())
    }

    pub fn attempt(&self, script: &str) -> Output {
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().envs(self.env.clone()).current_dir(&self.top);
        shell.args(["-ec", &format!("{FUNCTIONS}\n{script}")]).output().unwrap()
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let output = self.attempt(script);
        assert!(output.status.success(), "{}: {script}: {output:?}", self.kind);
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// All that a revert puts back, in git's own words.
    pub fn picture(&self) -> String {
        self.run(
            "git for-each-ref --format='%(refname) %(objectname)'
             git symbolic-ref -q HEAD || echo detached; git rev-parse -q --verify HEAD || echo unborn
             git stash list --format='%H %gs %gn %gd' --date=raw; git ls-files --stage -v
             git diff-index --cached --ita-invisible-in-index --name-status $(git hash-object -t tree /dev/null)",
        )
    }

    #[track_caller]
    pub fn turn(&self, script: &str) -> Change {
        let repository = self.repository();
        let before = repository.state().unwrap();
        self.run(script);
        repository.change(&before, &repository.state().unwrap()).unwrap()
    }

    pub fn plan(&self, changes: &[Change], keep_lost: bool) -> RevertPlan {
        let repository = self.repository();
        repository.plan_revert(changes, &repository.state().unwrap(), keep_lost).unwrap()
    }

    /// Gives what was applied.
    #[track_caller]
    pub fn revert(&self, changes: &[Change]) -> Change {
        self.apply(self.plan(changes, false))
    }

    #[track_caller]
    pub fn undo(&self, done: &Change) -> Change {
        let repository = self.repository();
        self.apply(repository.plan_undo(done, &repository.state().unwrap()).unwrap())
    }

    #[track_caller]
    pub fn apply(&self, plan: RevertPlan) -> Change {
        assert_eq!(plan.conflicts, [], "{}", self.kind);
        self.repository().apply(&plan.change).unwrap();
        plan.change
    }
}

/// Such as `amend main!`, with the mark for a loss.
pub fn told(change: &Change) -> String {
    let word = |it: &belay_git::Event| {
        format!("{} {}{}", it.kind.as_str(), it.name, if it.is_loss { "!" } else { "" })
    };
    change.events.iter().map(word).collect::<Vec<_>>().join(", ")
}

pub fn joined(all: impl IntoIterator<Item = impl ToString>) -> String {
    all.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" ")
}

/// The same choices for the same seed.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }
}
