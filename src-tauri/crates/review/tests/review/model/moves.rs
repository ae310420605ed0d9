//! What a history is made of. Numbers pick among whatever exists when the move is played, so any list of moves is valid.

use belay_review::{RelPath, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;

use super::Options;
use super::tree::{self, Node, Tree};

const NAMES: [&[u8]; 9] = [
    b"a",
    b"b",
    b"a/inner",
    b"a.txt",
    b"d/e/deep",
    b"d/caf\xe9",
    b"-rf \n\"*",
    b"d/e",
    "日本語".as_bytes(),
];
const FOLDER_NAMES: [&[u8]; 4] = [b"d", b"web", b"lib/d", b"d/e"];
/// Lines that repeat, so that a diff has many equally good answers.
const COMMON_LINES: [&[u8]; 6] =
    [b"\n", b"}\n", b"}\n", b"x\r\n", b"\xff\r\xfe\n", b"\xef\xbb\xbf\n"];

#[derive(Debug, Clone)]
pub enum Move {
    Turn(i64, Vec<Edit>),
    Outside(Edit),
    Operate { session: i64, kind: Kind, pick: usize, options: Options, is_undone_at_once: bool },
    Restart,
}

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    All(Verdict),
    Path(Verdict),
    Hunk(Verdict),
    Lines(Verdict, u8, u8),
    Turn(Verdict),
    Restore,
    Undo,
    Redo,
}

#[derive(Debug, Clone, Copy)]
pub enum Edit {
    Splice {
        file: usize,
        at: usize,
        remove: usize,
        insert: usize,
    },
    ToggleFinalNewline(usize),
    Create(usize),
    Binary(usize),
    Link(usize),
    Folder(usize),
    Chmod(usize),
    Remove(usize),
    Rename(usize, usize),
    /// To a free name, with one line changed.
    RenameChanged(usize, usize),
    MoveFolder(usize, usize),
    ChmodFolder(usize),
}

/// With whether lines repeat. Otherwise each is signed by its author and is like no other.
pub fn history() -> impl Strategy<Value = (bool, Vec<Move>)> {
    let pick = || 0..60usize;
    let edit = || {
        prop_oneof![
                   24 => (pick(), pick(), 0..3usize, 0..4usize).prop_map(|(file, at, remove, insert)| Edit::Splice { file, at, remove, insert }),
                   2 => pick().prop_map(Edit::ToggleFinalNewline),
                   3 => pick().prop_map(Edit::Create),
                   1 => pick().prop_map(Edit::Binary),
                   1 => pick().prop_map(Edit::Link),
                   1 => pick().prop_map(Edit::Folder),
                   2 => pick().prop_map(Edit::Chmod),
                   2 => pick().prop_map(Edit::Remove),
                   2 => (pick(), pick()).prop_map(|(from, to)| Edit::Rename(from, to)),
        4 => (pick(), pick()).prop_map(|(from, to)| Edit::RenameChanged(from, to)),
        3 => (pick(), pick()).prop_map(|(from, to)| Edit::MoveFolder(from, to)),
        1 => pick().prop_map(Edit::ChmodFolder),
               ]
    };
    let verdict = || prop_oneof![Just(Verdict::Accept), Just(Verdict::Revert)];
    let kind = prop_oneof![
        1 => verdict().prop_map(Kind::All),
        2 => verdict().prop_map(Kind::Path),
        3 => verdict().prop_map(Kind::Hunk),
        2 => (verdict(), 0..8u8, 0..8u8).prop_map(|(verdict, old, new)| Kind::Lines(verdict, old, new)),
        1 => Just(Kind::Turn(Verdict::Accept)),
        4 => Just(Kind::Turn(Verdict::Revert)),
        1 => Just(Kind::Restore),
        3 => Just(Kind::Undo),
        1 => Just(Kind::Redo),
    ];
    let sometimes = || proptest::bool::weighted(0.25);
    let options = (sometimes(), sometimes(), proptest::option::weighted(0.25, any::<bool>()))
        .prop_map(|(others, skip_conflicts, answer)| Options { others, skip_conflicts, answer });
    let one = prop_oneof![
        1 => Just(Move::Restart),
        16 => (1..=2i64, vec(edit(), 1..4)).prop_map(|(session, edits)| Move::Turn(session, edits)),
        8 => edit().prop_map(Move::Outside),
        20 => (1..=2i64, kind, pick(), options, sometimes()).prop_map(
            |(session, kind, pick, options, is_undone_at_once)| Move::Operate { session, kind, pick, options, is_undone_at_once }
        ),
    ];
    (any::<bool>(), vec(one, 30..50))
}

/// Writes lines.
pub struct Pen {
    pub has_common_lines: bool,
    pub author: String,
    pub count: usize,
}

impl Pen {
    fn lines(&mut self, count: usize) -> Vec<u8> {
        let line = |_| {
            self.count += 1;
            match COMMON_LINES
                .get(self.count * self.count / 3 % 8)
                .filter(|_| self.has_common_lines)
            {
                Some(line) => line.to_vec(),
                None => format!("<{} {}>\n", self.author, self.count).into_bytes(),
            }
        };
        (0..count).flat_map(line).collect()
    }

    pub fn first_tree(&mut self) -> Tree {
        let mut tree = Tree::new();
        for index in [0, 1, 5] {
            tree::put(&mut tree, &name(index), Node::File(self.lines(10), 0o644));
        }
        tree
    }

    pub fn apply(&mut self, edit: Edit, tree: &mut Tree) {
        let files: Vec<_> = tree
            .iter()
            .filter(|(_, node)| matches!(node, Node::File(..)))
            .map(|(path, _)| path.clone())
            .collect();
        let file = |pick: usize| files.get(pick % files.len().max(1)).cloned().unwrap_or_default();
        let folders: Vec<_> = tree
            .iter()
            .filter(|(_, node)| node.is_folder())
            .map(|(path, _)| path.clone())
            .collect();
        let folder = |pick: usize| folders.get(pick % folders.len().max(1));
        match edit {
            Edit::RenameChanged(from, to) => {
                // Anything else would be a new file, and its lines the work of whoever copied them there.
                let is_long_text = |bytes: &[u8]| {
                    !bytes.contains(&0) && bytes.split(|&byte| byte == b'\n').count() > 5
                };
                if !matches!(tree.get(&file(from)), Some(Node::File(bytes, _)) if is_long_text(bytes))
                {
                    return;
                }
                self.apply(Edit::Splice { file: from, at: to, remove: to % 2, insert: 1 }, tree);
                let free = (to..to + NAMES.len()).map(name).find(|name| !tree.contains_key(name));
                if let Some(to) = free
                    && let Some(node) = tree.remove(&file(from))
                {
                    tree::put(tree, &to, node);
                }
            }
            Edit::MoveFolder(from, to) => {
                let to = RelPath::new(FOLDER_NAMES[to % FOLDER_NAMES.len()]).unwrap();
                let Some(from) =
                    folder(from).filter(|from| !to.is_within(from) && !tree.contains_key(&to))
                else {
                    return;
                };
                let moved: Vec<_> = tree.extract_if(.., |path, _| path.is_within(from)).collect();
                for (path, node) in moved {
                    tree::put(tree, &path.moved(from, &to), node);
                }
            }
            Edit::ChmodFolder(pick) => tree.extend(
                folder(pick)
                    .map(|path| (path.clone(), Node::Folder([0o755, 0o700, 0o777][pick % 3]))),
            ),
            Edit::Create(pick) => {
                tree::put(tree, &name(pick), Node::File(self.lines(pick % 7), 0o644))
            }
            Edit::Binary(pick) => tree::put(
                tree,
                &name(pick),
                Node::File([b"\0\n".to_vec(), self.lines(2)].concat(), 0o644),
            ),
            Edit::Link(pick) => tree::put(tree, &name(pick), Node::Link(NAMES[pick % 2].into())),
            Edit::Folder(pick) => tree::put(tree, &name(pick), Node::Folder(0o755)),
            Edit::Remove(pick) => tree::remove(
                tree,
                &tree.keys().nth(pick % tree.len().max(1)).cloned().unwrap_or_default(),
            ),
            Edit::Rename(from, to) => {
                if let Some(node) = tree.remove(&file(from)) {
                    tree::put(tree, &name(to), node);
                }
            }
            Edit::Chmod(pick)
            | Edit::ToggleFinalNewline(pick)
            | Edit::Splice { file: pick, .. } => {
                let Some(Node::File(bytes, mode)) = tree.get_mut(&file(pick)) else { return };
                match edit {
                    Edit::Splice { at, remove, insert, .. } => {
                        let mut lines: Vec<_> = bytes
                            .split_inclusive(|&byte| byte == b'\n')
                            .map(<[u8]>::to_vec)
                            .collect();
                        let at = at % (lines.len() + 1);
                        lines.splice(at..(at + remove).min(lines.len()), [self.lines(insert)]);
                        *bytes = lines.concat();
                    }
                    Edit::Chmod(_) => *mode = [0o644, 0o755, 0o600][pick % 3],
                    _ if bytes.ends_with(b"\n") => drop(bytes.pop()),
                    _ => bytes.push(b'\n'),
                }
            }
        }
    }
}

pub fn name(pick: usize) -> RelPath {
    RelPath::new(NAMES[pick % NAMES.len()]).unwrap()
}
