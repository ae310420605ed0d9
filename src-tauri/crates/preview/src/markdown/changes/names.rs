//! Blocks that say what they are about: headings, rows by their key, definitions, and items such as `- port: 80`.

use belay_protocol::documents::BlockRole;

use super::Version;
use crate::align::{SIDES, heaviest_increasing, unique_pairs};
use crate::identity::{canonical, is_identifying_column, is_same};

/// More before a colon is a sentence.
const MAX_LABEL_BYTES: usize = 60;

#[derive(Clone, Copy)]
struct Name<'t> {
    /// Names compare only within one role and, for rows, under one heading of their column.
    scope: (BlockRole, &'t str),
    text: &'t str,
    /// Under another name it is another thing. Other names get reworded.
    is_id: bool,
}

pub struct Names<'t> {
    names: [Vec<Option<Name<'t>>>; 2],
    /// For each side, whether a block's name is found once in each version.
    has_same_name: [Vec<bool>; 2],
    /// The pairs with the same name that stay in order, as the old block and the new.
    pub anchors: Vec<[usize; 2]>,
}

impl<'t> Names<'t> {
    pub fn new(versions: &'t [Version; 2]) -> Self {
        let names = versions.each_ref().map(names_in);
        let mut has_same_name = names.each_ref().map(|names| vec![false; names.len()]);
        let lengths = names.each_ref().map(Vec::len);
        let same_names = unique(lengths, |side, block| {
            names[side][block].map(|it| (it.scope, canonical(it.text)))
        });
        for &[old, new] in &same_names {
            (has_same_name[0][old], has_same_name[1][new]) = (true, true);
        }
        if same_names.is_empty() {
            return Self { names, has_same_name, anchors: same_names };
        }

        // Other text has a vote, so that one name which moved far does not turn all that it passed into changes.
        let mut pairs = unique(lengths, |side, block| {
            (!has_same_name[side][block]).then(|| versions[side].unnumbered(block))
        });
        pairs.extend(same_names);
        pairs.sort_unstable();
        // A name (3) outweighs equal text (2), and a heading outweighs all the text of its section.
        let weight = |pair @ [old, _]: [usize; 2]| {
            let section = |side: usize| {
                let below = &versions[side].blocks[pair[side] + 1..];
                below.iter().take_while(|block| block.role != BlockRole::Heading).count()
            };
            match versions[0].blocks[old].role {
                _ if !has_same_name[0][old] => 2,
                BlockRole::Heading => 3 + 3 * section(0).min(section(1)),
                _ => 3,
            }
        };
        let mut anchors = heaviest_increasing(&pairs, |[_, new]| new, weight);
        anchors.retain(|&[old, _]| has_same_name[0][old]);
        Self { names, has_same_name, anchors }
    }

    /// Whether two blocks are about the same thing, if their names tell.
    pub fn are_same(&self, old: usize, new: usize) -> Option<bool> {
        let (was, is) =
            self.names[0][old].zip(self.names[1][new]).filter(|(was, is)| was.scope == is.scope)?;
        let tells = was.is_id || self.has_same_name[0][old] || self.has_same_name[1][new];
        tells.then(|| is_same(was.text, is.text))
    }
}

/// The blocks that are alone, in each version, in having their feature.
fn unique<T: std::hash::Hash + Eq>(
    lengths: [usize; 2],
    feature: impl Fn(usize, usize) -> Option<T>,
) -> Vec<[usize; 2]> {
    let feature = &feature;
    let keyed = |side: usize| {
        (0..lengths[side]).filter_map(move |block| Some((block, feature(side, block)?)))
    };
    unique_pairs(SIDES.map(keyed)).collect()
}

fn names_in<'t>(version: &'t Version) -> Vec<Option<Name<'t>>> {
    // The place and heading of the current table's key, and whether it is named as one.
    let mut key = (0, "", false);
    let name = |block: usize| {
        let (role, text) = (version.blocks[block].role, version.text_of(block).trim());
        let (column, text, is_id) = match role {
            BlockRole::Heading => ("", text.trim_matches(['#', ' ']), false),
            BlockRole::HeaderRow => {
                let named = cells(text).enumerate().find(|(_, cell)| is_identifying_column(cell));
                key = named.map_or((0, cells(text).next()?, false), |(at, cell)| (at, cell, true));
                return None;
            }
            BlockRole::Row => {
                // A first column of bare numbers may only count the rows.
                let cell =
                    cells(text).nth(key.0).filter(|cell| key.2 || cell.parse::<f64>().is_err())?;
                (key.1, cell, key.2)
            }
            BlockRole::Item => {
                let (_, words) = text.split_once(' ')?;
                let (label, _) = words.split_once(": ").or(words.split_once(":** "))?;
                ("", Some(label).filter(|it| it.len() <= MAX_LABEL_BYTES)?, false)
            }
            BlockRole::Source | BlockRole::Prose => {
                let (label, _) = text.strip_prefix('[')?.split_once("]:")?;
                ("", Some(label).filter(|it| !it.contains(']'))?, true)
            }
        };
        (!text.is_empty()).then_some(Name { scope: (role, column), text, is_id })
    };
    (0..version.blocks.len()).map(name).collect()
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let line = row.lines().next().unwrap_or_default();
    line.strip_prefix('|')
        .unwrap_or(line)
        .split('|')
        .map(|cell| cell.trim_matches([' ', '\t', '*', '`']))
}
