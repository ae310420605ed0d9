//! A small project and a turn that changes it in every way, with a record of the folder before and after.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use super::rig::{Engine, Fuse, assert_store_is_whole};
use crate::harness::{Machine, run};

pub const PROJECT: &str = "set -e
    git init -q --template=; git init -q --template= nested
    git init -q --template= --separate-git-dir .git/module submodule
    mkdir was-folder sealed
    for name in edited nested/edited submodule/same deleted moved was-file was-folder/inner sealed/inner; do
        echo \"$name, as it was\" > $name
    done
    chmod 750 deleted; chmod 555 sealed; ln -s edited link
    mkdir -p lib/app/node_modules private; echo dependency > lib/app/node_modules/index.js
    echo same > lib/app/same; seq 9 > lib/app/main; echo tool > tool; chmod 700 private tool
    setfattr -n user.origin -v mine deleted tool
    sqlite3 data.db 'pragma journal_mode=wal' 'create table t(a)' 'insert into t values (1)' > /dev/null";

pub const TURN: &str = "echo agent >> edited; echo agent >> nested/edited; echo agent > added
    rm deleted; mv moved renamed; ln -sf added link
    rm was-file; mkdir was-file; echo agent > was-file/inner
    rm -r was-folder; echo agent > was-folder
    chmod 755 sealed; rm -r sealed
    mv lib/app web; rmdir lib; echo agent >> web/main
    chmod 777 private tool; setfattr -x user.origin tool; setfattr -n user.origin -v agent private
    sqlite3 data.db '.dbconfig no_ckpt_on_close on' 'insert into t values (2)' > /dev/null";

const LOGS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// The type, mode and bytes of everything in a folder: every `.git` and any temporary file too. Owners and
/// extended attributes have entries of their own. A database is as sqlite3 would leave it, without logs.
#[derive(Clone, PartialEq)]
pub struct Picture(pub BTreeMap<String, (u32, Vec<u8>)>);

impl Picture {
    pub fn of(root: &Path) -> Self {
        let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
        let usual = root.metadata().unwrap();
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                // FUSE keeps a removed file for a moment after it has been closed.
                if path.file_name().unwrap().as_encoded_bytes().starts_with(b".fuse_hidden") {
                    continue;
                }
                let metadata = path.symlink_metadata().unwrap();
                let bytes = if metadata.is_dir() {
                    folders.push(path.clone());
                    Vec::new()
                } else if metadata.is_symlink() {
                    path.read_link().unwrap().into_os_string().into_vec()
                } else if !metadata.is_file() {
                    Vec::new()
                } else if is_log(&path) {
                    continue;
                } else {
                    contents(&path)
                };
                let name = path.strip_prefix(root).unwrap().to_str().unwrap();
                found.insert(name.into(), (metadata.mode(), bytes));
                let owner = (metadata.uid(), metadata.gid());
                if owner != (usual.uid(), usual.gid()) {
                    found.insert(format!("{name}, owned by {owner:?}"), (0, Vec::new()));
                }
                for (attribute, value) in attributes(&path) {
                    found.insert(format!("{name}, with {attribute}"), (0, value));
                }
            }
        }
        Self(found)
    }

    pub fn differences(&self, other: &Self) -> Vec<String> {
        let added = other.0.keys().filter(|name| !self.0.contains_key(*name));
        let changed = self.0.keys().filter(|name| self.0.get(*name) != other.0.get(*name));
        changed.chain(added).cloned().collect()
    }
}

fn is_database(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"SQLite format 3\0"))
}

fn is_log(path: &Path) -> bool {
    let database = LOGS.iter().find_map(|ending| path.to_str()?.strip_suffix(ending));
    database.is_some_and(|database| is_database(database.as_ref()))
}

fn contents(path: &Path) -> Vec<u8> {
    let beside = |path: &Path, ending| format!("{}{ending}", path.display());
    let logs = Vec::from_iter(LOGS.into_iter().filter(|it| Path::new(&beside(path, *it)).exists()));
    if logs.is_empty() || !is_database(path) {
        return std::fs::read(path).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy");
    for ending in logs.into_iter().chain([""]) {
        std::fs::write(beside(&copy, ending), std::fs::read(beside(path, ending)).unwrap())
            .unwrap();
    }
    run(Command::new("sqlite3")
        .args(["-init", "/dev/null"])
        .arg(&copy)
        .arg("pragma wal_checkpoint"));
    std::fs::read(copy).unwrap()
}

fn attributes(path: &Path) -> Vec<(String, Vec<u8>)> {
    let mut names = [0; 1024];
    let length = rustix::fs::llistxattr(path, &mut names).unwrap_or(0);
    let names = str::from_utf8(&names[..length]).unwrap().split_terminator('\0');
    let value = |name: &str| {
        let mut value = [0; 1024];
        let length = rustix::fs::lgetxattr(path, name, &mut value).unwrap();
        value[..length].to_vec()
    };
    names.map(|name| (name.into(), value(name))).collect()
}

#[track_caller]
pub fn assert_folder_is(machine: &Machine, expected: &Picture, when: impl std::fmt::Debug) {
    let differences = Picture::of(&machine.workspace).differences(expected);
    assert!(differences.is_empty(), "{differences:?} differ after {when:?}");
}

#[derive(Clone, Copy, PartialEq)]
pub enum Disk {
    Plain,
    /// It cannot exchange two files, nor promise that a rename replaces nothing.
    Fuse,
}

pub struct Scene {
    pub engine: Engine,
    fuse: Option<Fuse>,
    pub machine: Machine,
    pub original: Picture,
}

impl Scene {
    pub fn without_session() -> Self {
        Self::on(Disk::Plain)
    }

    fn on(disk: Disk) -> Self {
        let machine = Machine::new();
        let fuse = (disk == Disk::Fuse).then(|| Fuse::under(&machine));
        machine.sh(PROJECT).ok();
        let (engine, original) = (Engine::start(&machine), Picture::of(&machine.workspace));
        Self { engine, fuse, machine, original }
    }

    pub fn new() -> Self {
        let scene = Self::without_session();
        scene.machine.new_session();
        scene
    }

    /// With the folder as the turn left it.
    pub fn after_turn() -> (Self, Picture) {
        Self::after_turn_on(Disk::Plain)
    }

    pub fn after_turn_on(disk: Disk) -> (Self, Picture) {
        let scene = Self::on(disk);
        scene.machine.new_session();
        scene.machine.turn(TURN);
        scene.machine.sh("cp data.db* ../tmp").ok();
        let changed = scene.picture();
        (scene, changed)
    }

    /// A rollback or an undo gives the database without logs. This splits it up again, as the turn left it.
    pub fn split_database(&self) {
        self.machine.sh("cp ../tmp/data.db* .").ok();
    }

    pub fn picture(&self) -> Picture {
        // FUSE shows a write under a file's other link only after a while.
        let folder = if self.fuse.is_some() { "behind" } else { "workspace" };
        Picture::of(&self.machine.root.join(folder))
    }

    pub fn restart(&mut self) {
        self.engine.restart(&self.machine);
    }

    /// Checks that the store is whole, and can take the folder all the way back.
    #[track_caller]
    pub fn assert_reverts(&self, when: impl std::fmt::Debug) {
        assert_store_is_whole(&self.machine);
        self.machine.json(&["revert", "--all", "--others"]);
        assert_folder_is(&self.machine, &self.original, when);
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // Or only root could remove it.
        self.machine.sh("chmod -R u+rwx .");
    }
}
