//! What aliases stand for, and the limit on how much they may repeat.

use foldhash::HashMap;

use crate::tree::{Span, Stop};

/// A few lines of aliases to aliases can stand for gigabytes.
const MAX_REPEATED_MIB: usize = 8;

#[derive(Default)]
pub struct Anchors {
    by_id: HashMap<usize, Anchored>,
    /// The id and node of each that still has a node, in the order of the text.
    placed: Vec<(usize, usize)>,
    repeated: usize,
}

#[derive(Clone, Copy)]
pub struct Anchored {
    pub target: Target,
    pub size: ExpandedSize,
}

#[derive(Clone, Copy)]
pub enum Target {
    Node(usize),
    /// The JSON of a key, as keys have no nodes.
    Key(Span),
}

/// The size of a value with its aliases filled in.
#[derive(Clone, Copy, Default)]
pub struct ExpandedSize {
    pub bytes: usize,
    pub height: usize,
}

impl Anchors {
    /// Called once the value is finished. The id 0 is no anchor.
    pub fn define(&mut self, id: usize, node: usize, size: ExpandedSize) {
        if id != 0 {
            self.by_id.insert(id, Anchored { target: Target::Node(node), size });
            self.placed.push((id, node));
        }
    }

    /// The nodes from `first` on have become one string.
    pub fn flatten(&mut self, first: usize, json: Span) {
        while let Some((id, _)) = self.placed.pop_if(|&mut (_, node)| node >= first) {
            let size = ExpandedSize { bytes: json.range().len(), height: 0 };
            self.by_id.insert(id, Anchored { target: Target::Key(json), size });
        }
    }

    pub fn repeat(&mut self, id: usize) -> Result<Anchored, Stop> {
        let endless = || Stop::Unsupported("an alias stands for a value that it is inside".into());
        let anchored = *self.by_id.get(&id).ok_or_else(endless)?;
        self.repeated += anchored.size.bytes;
        if self.repeated > MAX_REPEATED_MIB << 20 {
            return Err(Stop::Limit(format!("aliases repeat more than {MAX_REPEATED_MIB} MiB")));
        }
        Ok(anchored)
    }
}
