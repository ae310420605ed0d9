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
    Folder(u32),
}

impl Node {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder(_))
    }
}

impl std::fmt::Debug for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(bytes, mode) => write!(f, "{mode:o} \"{}\"", bytes.escape_ascii()),
            Self::Link(target) => write!(f, "-> {}", target.escape_ascii()),
            Self::Folder(mode) => write!(f, "{mode:o} folder"),
        }
    }
}

pub fn remove(tree: &mut Tree, path: &RelPath) {
    tree.retain(|other, _| !other.is_within(path));
}

/// Replaces whatever is in the way.
pub fn put(tree: &mut Tree, path: &RelPath, node: Node) {
    remove(tree, path);
    let folders: Vec<_> =
        path.ancestors().filter(|it| !tree.get(it).is_some_and(Node::is_folder)).collect();
    tree.extend(folders.into_iter().map(|folder| (folder, Node::Folder(0o755))));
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
