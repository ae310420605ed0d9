//! A folder in memory.

use std::collections::BTreeMap;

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
