//! A [`Tree`] on the real disk.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use belay_review::RelPath;

use crate::model::tree::{Node, Tree};

pub fn read(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![(RelPath::default(), root.to_owned())]);
    while let Some((folder, location)) = folders.pop() {
        for entry in location.read_dir().unwrap().map(Result::unwrap) {
            let (path, metadata) =
                (folder.join(entry.file_name().as_bytes()), entry.metadata().unwrap());
            let node = if metadata.is_dir() {
                folders.push((path.clone(), entry.path()));
                Node::Folder(metadata.permissions().mode() & 0o7777)
            } else if metadata.is_symlink() {
                Node::Link(entry.path().read_link().unwrap().into_os_string().into_vec())
            } else {
                Node::File(fs::read(entry.path()).unwrap(), metadata.permissions().mode() & 0o7777)
            };
            tree.insert(path, node);
        }
    }
    tree
}

/// Touches only what differs, and rewrites files in place.
pub fn write(root: &Path, tree: &Tree) {
    let (old, location) =
        (read(root), |path: &RelPath| root.join(OsStr::from_bytes(path.as_bytes())));
    for (path, node) in old.iter().rev().filter(|(path, node)| tree.get(path) != Some(node)) {
        match (node, tree.get(path)) {
            (Node::File(..), Some(Node::File(..))) | (Node::Folder(_), Some(Node::Folder(_))) => {}
            (Node::Folder(_), _) => fs::remove_dir(location(path)).unwrap(),
            _ => fs::remove_file(location(path)).unwrap(),
        }
    }
    for (path, node) in tree.iter().filter(|(path, node)| old.get(path) != Some(node)) {
        match node {
            Node::Folder(mode) => {
                fs::create_dir_all(location(path)).unwrap();
                fs::set_permissions(location(path), PermissionsExt::from_mode(*mode)).unwrap();
            }
            Node::Link(target) => symlink(OsStr::from_bytes(target), location(path)).unwrap(),
            Node::File(bytes, mode) => {
                fs::write(location(path), bytes).unwrap();
                fs::set_permissions(location(path), PermissionsExt::from_mode(*mode)).unwrap();
            }
        }
    }
}
