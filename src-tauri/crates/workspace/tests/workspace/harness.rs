use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use belay_ids::SessionId;
use belay_review::{
    Change, Hunk, HunkId, Obstacle, Origin, Ownership, RelPath, Reviewer, Selection, Verdict,
};
use belay_store::{Budget, KeyPlace, Store};
use belay_workspace::{
    Action, Callbacks, Error, OperationResult, Progress, Request, Result, ScanMode, Turn, Workspace,
};
use tempfile::TempDir;

pub const MIB: u64 = 1 << 20;

/// A throwaway folder that Belay has not seen yet. Its parent is throwaway too.
pub struct Folder {
    pub path: PathBuf,
    top: TempDir,
}

/// A folder with a session on it.
pub struct Project {
    pub workspace: Arc<Workspace>,
    pub store: Arc<Store>,
    /// The session that acts.
    pub session: SessionId,
    folder: Folder,
}

/// The type, mode and owner of each path, with its bytes or its link's target.
pub type Picture = BTreeMap<PathBuf, ([u32; 3], Vec<u8>)>;

impl Folder {
    pub fn new() -> Self {
        static ISOLATED: Once = Once::new();
        // The workspace runs git in this process's environment, which must not be that of whoever runs the tests.
        // SAFETY: every test starts here, so none reads the environment until this has returned.
        ISOLATED.call_once(|| unsafe {
            let names = std::env::vars_os().map(|(name, _)| name);
            names.filter(|name| name != "TMPDIR").for_each(|name| std::env::remove_var(name));
            std::env::set_var("HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/no-home"));
            std::env::set_var("PATH", "/usr/bin:/bin");
        });
        let top = tempfile::tempdir().unwrap();
        for name in ["home", "state", "workspace"] {
            fs::create_dir(top.path().join(name)).unwrap();
        }
        Self { path: top.path().canonicalize().unwrap().join("workspace"), top }
    }

    pub fn after(script: &str) -> Self {
        let folder = Self::new();
        folder.sh(script);
        folder
    }

    /// Takes the first snapshot, and starts a session.
    pub fn open(self) -> Project {
        self.open_with_budget(2048 * MIB)
    }

    pub fn open_with_budget(self, bytes: u64) -> Project {
        let store = Arc::new(Store::open(&self.top.path().join("state"), KeyPlace::File).unwrap());
        let budget = Box::new(move || Budget { bytes, files: 100_000 });
        let host = Callbacks { listener: Box::new(|_, _| {}), budget };
        let workspace =
            Workspace::create(store.clone(), &self.path, host, &Progress::default()).unwrap();
        let session = store.create_session(workspace.id(), "Test").unwrap();
        Project { workspace, store, session, folder: self }
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).current_dir(&self.path).stdin(Stdio::null());
        shell.env("HOME", self.top.path().join("home")).env("LANG", "C.UTF-8");
        shell
    }

    /// Runs a script, which must succeed, and gives its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = self.shell(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path.join(path)).unwrap()
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
    }

    pub fn picture(&self) -> Picture {
        picture_of(&self.path)
    }
}

pub fn picture_of(root: &Path) -> Picture {
    let (mut picture, mut folders) = (Picture::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let stat = path.symlink_metadata().unwrap();
            folders.extend(stat.is_dir().then(|| path.clone()));
            let target = path.read_link().map(|target| target.into_os_string().into_vec());
            let bytes = target.or_else(|_| fs::read(&path)).unwrap_or_default();
            let name = path.strip_prefix(root).unwrap().into();
            picture.insert(name, ([stat.mode(), stat.uid(), stat.gid()], bytes));
        }
    }
    picture
}

impl std::ops::Deref for Project {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

/// What the user can add to an operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Flag {
    Others,
    SkipConflicts,
}

impl Project {
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = Folder::new();
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder.open()
    }

    /// Runs a script as one turn.
    #[track_caller]
    pub fn turn(&self, script: &str) {
        let turn = self.begin_turn();
        self.sh(script);
        self.workspace.end_turn(turn).unwrap();
    }

    pub fn begin_turn(&self) -> Turn {
        self.workspace.begin_turn(self.session, Some("go")).unwrap()
    }

    /// The operation must succeed.
    #[track_caller]
    pub fn apply(&self, action: &Action) -> OperationResult {
        self.apply_with(action, &[])
    }

    #[track_caller]
    pub fn apply_with(&self, action: &Action, flags: &[Flag]) -> OperationResult {
        self.operate(action, flags).unwrap()
    }

    /// The operation must be refused as a conflict. Gives the paths that are in the way.
    #[track_caller]
    pub fn conflicts(&self, action: &Action, flags: &[Flag]) -> Vec<String> {
        match self.operate(action, flags).map(|done| done.summary) {
            Err(Error::Blocked(paths)) if !paths.values().any(|it| *it == Obstacle::Stale) => {
                paths.keys().map(RelPath::to_string).collect()
            }
            other => panic!("{other:?} is no conflict"),
        }
    }

    pub fn operate(&self, action: &Action, flags: &[Flag]) -> Result<OperationResult> {
        wait_until("other tests to start their programs", || !has_unstarted_child());
        let request = Request {
            reviewer: self.reviewer(),
            dry_run: false,
            expect: None,
            others: flags.contains(&Flag::Others),
            skip_conflicts: flags.contains(&Flag::SkipConflicts),
            keep_commits: false,
            explain: false,
            choices: BTreeMap::new(),
        };
        self.workspace.operate(&request, action)
    }

    /// The changes that this session has to review, without other sessions' hunks.
    pub fn listed(&self) -> Vec<Change> {
        self.workspace.refresh(ScanMode::Full).unwrap();
        let (reviewer, mut changes) = (self.reviewer(), self.workspace.view().changes().to_vec());
        for change in &mut changes {
            let hunks = &mut Arc::make_mut(&mut change.state).hunks;
            hunks.retain(|hunk| reviewer.ownership(&hunk.origins) != Ownership::Other);
        }
        changes.retain(|change| !change.state.hunks.is_empty());
        changes
    }

    /// Each change with its origins, as in `a modified [1,outside]`.
    pub fn changes(&self) -> Vec<String> {
        let line = |change: &Change| {
            let kind = format!("{:?}", change.kind).to_lowercase();
            format!("{} {kind} [{}]", text(&change.label()), origins(&change.state.hunks))
        };
        self.listed().iter().map(line).collect()
    }

    pub fn changed_paths(&self) -> Vec<String> {
        self.listed().iter().map(|change| text(&change.label())).collect()
    }

    #[track_caller]
    pub fn hunks(&self, name: &str) -> Vec<Hunk> {
        let change = self.listed().into_iter().find(|change| change.path == path(name));
        change.unwrap().state.hunks.clone()
    }

    fn reviewer(&self) -> Reviewer {
        let sessions = self.store.sessions().unwrap();
        Reviewer { session: self.session, open: sessions.iter().map(|row| row.id).collect() }
    }
}

/// Until a child starts its program it holds this process's files open, and so passes for their writer.
fn has_unstarted_child() -> bool {
    let (program, parent) = (std::env::current_exe().unwrap(), std::process::id());
    let mut processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    processes.any(|process| {
        process.join("exe").read_link().is_ok_and(|its| its == program)
            && fs::read_to_string(process.join("status"))
                .is_ok_and(|status| status.contains(&format!("PPid:\t{parent}\n")))
    })
}

pub fn path(name: &str) -> RelPath {
    RelPath::new(name.as_bytes()).unwrap()
}

/// `.` stands for all.
pub fn accept(name: &str) -> Action<'static> {
    Action::Decide(Verdict::Accept, Selection::Paths([path(name)].into()), Vec::new())
}

/// `.` stands for all.
pub fn revert(name: &str) -> Action<'static> {
    Action::Decide(Verdict::Revert, Selection::Paths([path(name)].into()), Vec::new())
}

pub fn accept_turn(number: u32) -> Action<'static> {
    Action::Decide(Verdict::Accept, Selection::Turn(number), Vec::new())
}

pub fn decide_hunk(verdict: Verdict, id: HunkId) -> Action<'static> {
    Action::Decide(verdict, Selection::Hunks([id].into()), Vec::new())
}

/// The two ways to take back a session's only turn.
pub fn both_reverts() -> [Action<'static>; 2] {
    [revert("."), Action::RevertTurn(1)]
}

/// What an operation was aimed at, and left.
pub fn left(done: OperationResult) -> Vec<String> {
    done.plan.left.iter().map(|label| text(label)).collect()
}

/// As in `1,outside`.
pub fn origins(hunks: &[Hunk]) -> String {
    let name = |origin: &Origin| match origin {
        Origin::Turn { number, .. } => number.to_string(),
        Origin::Concurrent => "outside".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    let names: BTreeSet<_> = hunks.iter().flat_map(|hunk| &hunk.origins).map(name).collect();
    Vec::from_iter(names).join(",")
}

pub fn numbered(lines: u32) -> String {
    (1..=lines).map(|line| format!("{line}\n")).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
