use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A path inside a workspace, as bytes, with no `.`, `..` or empty part. The root is empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RelPath(Arc<[u8]>);

impl RelPath {
    /// Gives nothing for a path that could lead out of the workspace.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let parts: Vec<_> =
            bytes.split(|&byte| byte == b'/').filter(|part| !matches!(*part, b"" | b".")).collect();
        let escapes = bytes.starts_with(b"/") || bytes.contains(&0) || parts.contains(&&b".."[..]);
        (!escapes).then(|| Self(parts.join(&b'/').into()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path as it is listed: a folder's ends in `/`.
    pub fn label(&self, is_folder: bool) -> Vec<u8> {
        let name = if self.is_root() && is_folder { b"." } else { self.as_bytes() };
        [name, if is_folder { b"/" } else { b"" }].concat()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self) -> &[u8] {
        self.parts().next_back().unwrap_or_default()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'/').filter(|part| !part.is_empty())
    }

    /// `name` is one directory entry's name.
    pub fn join(&self, name: &[u8]) -> Self {
        Self(if self.is_root() { name.into() } else { [&self.0, &b"/"[..], name].concat().into() })
    }

    /// The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0[..memchr::memrchr(b'/', &self.0).unwrap_or(0)].into())
    }

    /// Nearest first, without the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        memchr::memrchr_iter(b'/', &self.0).map(|end| Self(self.0[..end].into()))
    }

    /// Itself, and then its [`Self::ancestors`].
    pub fn with_ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::once(self.clone()).chain(self.ancestors())
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        folder.is_root() || matches!(self.0.strip_prefix(&*folder.0), Some([] | [b'/', ..]))
    }

    /// This path once the folder `from`, which it lies within, has become `to`.
    pub fn moved(&self, from: &Self, to: &Self) -> Self {
        self.parts().skip(from.parts().count()).fold(to.clone(), |path, name| path.join(name))
    }

    /// The entries of `map` that lie below this path.
    pub fn below<'a, T>(
        &self,
        map: &'a BTreeMap<Self, T>,
    ) -> std::collections::btree_map::Range<'a, Self, T> {
        if self.is_root() {
            return map.range((Bound::Excluded(self), Bound::Unbounded));
        }
        // `0` is the byte after `/`.
        let bound = |byte: u8| Self([&self.0[..], &[byte]].concat().into());
        map.range(bound(b'/')..bound(b'0'))
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}
