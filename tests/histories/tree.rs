use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use belay_review::RelPath;

pub type Tree = BTreeMap<RelPath, Node>;

#[derive(Clone, PartialEq)]
pub enum Node {
    File(Vec<u8>, u32),
    Link(Vec<u8>),
    Folder,
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(bytes, mode) => write!(f, "{mode:o} \"{}\"", bytes.escape_ascii()),
            Self::Link(target) => write!(f, "-> {}", target.escape_ascii()),
            Self::Folder => write!(f, "folder"),
        }
    }
}

pub fn remove(tree: &mut Tree, path: &RelPath) {
    tree.retain(|other, _| !other.is_within(path));
}

/// Replaces whatever is in the way.
pub fn put(tree: &mut Tree, path: &RelPath, node: Node) {
    remove(tree, path);
    tree.extend(path.ancestors().map(|folder| (folder, Node::Folder)));
    tree.insert(path.clone(), node);
}

pub fn read(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![(RelPath::default(), root.to_owned())]);
    while let Some((folder, location)) = folders.pop() {
        for entry in location.read_dir().unwrap().map(Result::unwrap) {
            let (path, metadata) =
                (folder.join(entry.file_name().as_bytes()), entry.metadata().unwrap());
            let node = if metadata.is_dir() {
                folders.push((path.clone(), entry.path()));
                Node::Folder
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
            (Node::File(..), Some(Node::File(..))) => {}
            (Node::Folder, _) => fs::remove_dir(location(path)).unwrap(),
            _ => fs::remove_file(location(path)).unwrap(),
        }
    }
    for (path, node) in tree.iter().filter(|(path, node)| old.get(path) != Some(node)) {
        match node {
            Node::Folder => fs::create_dir(location(path)).unwrap(),
            Node::Link(target) => symlink(OsStr::from_bytes(target), location(path)).unwrap(),
            Node::File(bytes, mode) => {
                fs::write(location(path), bytes).unwrap();
                fs::set_permissions(location(path), PermissionsExt::from_mode(*mode)).unwrap();
            }
        }
    }
}
