//! A small project and a turn that changes it in every way, with a record of the folder before and after.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::rig::{Engine, assert_store_is_whole};
use crate::harness::Machine;

const PROJECT: &str = "set -e
    git init -q --template=; git init -q --template= nested
    git init -q --template= --separate-git-dir .git/module submodule
    mkdir was-folder sealed
    for name in edited nested/edited submodule/same deleted moved was-file was-folder/inner sealed/inner; do
        echo \"$name, as it was\" > $name
    done
    chmod 750 deleted; chmod 555 sealed; ln -s edited link";

pub const TURN: &str = "echo agent >> edited; echo agent >> nested/edited; echo agent > added
    rm deleted; mv moved renamed; ln -sf added link
    rm was-file; mkdir was-file; echo agent > was-file/inner
    rm -r was-folder; echo agent > was-folder
    chmod 755 sealed; rm -r sealed";

/// The type, mode and bytes of everything in a folder: every `.git` and any temporary file too.
#[derive(Clone, PartialEq)]
pub struct Picture(pub BTreeMap<String, (u32, Vec<u8>)>);

impl Picture {
    pub fn of(root: &Path) -> Self {
        let (mut found, mut folders) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let bytes = if metadata.is_dir() {
                    folders.push(path.clone());
                    Vec::new()
                } else if metadata.is_symlink() {
                    path.read_link().unwrap().into_os_string().into_vec()
                } else {
                    std::fs::read(&path).unwrap()
                };
                let name = path.strip_prefix(root).unwrap().to_str().unwrap();
                found.insert(name.into(), (metadata.mode(), bytes));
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

#[track_caller]
pub fn assert_folder_is(machine: &Machine, expected: &Picture, when: impl std::fmt::Debug) {
    let differences = Picture::of(&machine.workspace).differences(expected);
    assert!(differences.is_empty(), "{differences:?} differ after {when:?}");
}

pub struct Scene {
    pub engine: Engine,
    pub machine: Machine,
    pub original: Picture,
}

impl Scene {
    pub fn without_session() -> Self {
        let machine = Machine::new();
        machine.sh(PROJECT).ok();
        let (engine, original) = (Engine::start(&machine), Picture::of(&machine.workspace));
        Self { engine, machine, original }
    }

    pub fn new() -> Self {
        let scene = Self::without_session();
        scene.machine.new_session();
        scene
    }

    /// With the folder as the turn left it.
    pub fn after_turn() -> (Self, Picture) {
        let scene = Self::new();
        scene.machine.turn(TURN);
        let changed = scene.picture();
        (scene, changed)
    }

    pub fn picture(&self) -> Picture {
        Picture::of(&self.machine.workspace)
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
