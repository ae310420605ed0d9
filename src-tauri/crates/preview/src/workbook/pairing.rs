//! Which sheets are the same in two versions, and both as the CSV that is to be compared.

use belay_protocol::Result;
use belay_protocol::review::ChangeKind;
use belay_protocol::words::clip;
use foldhash::HashSet;

use super::block::Cell;
use super::references::{self, AllMoves, Axis, Moves};
use super::render::Rendered;
use crate::align::{Matching, NEW, OLD, SIDES, digest, for_both};
use crate::compare::{Pair, kind_of};
use crate::table::{self, Written, letters};

/// Sheets, and the rows of each, that are looked at for a rename or a header.
const SAMPLE: usize = 200;

/// A version that lacks the sheet has an empty one.
pub struct SheetPair {
    pub kind: ChangeKind,
    pub versions: [Rendered; 2],
    pub texts: [String; 2],
}

/// The first formula that became a constant, as part of a sentence, and how many did.
pub type Replaced = Option<(String, usize)>;

/// By name, and then a sheet that went with one that came and has most of its first rows. Also says whether their order changed.
pub fn pair_up(pair: &Pair, mut sheets: [Vec<(Rendered, String)>; 2]) -> (Vec<SheetPair>, bool) {
    let mut matching = Matching::new(sheets.each_ref().map(Vec::len));
    matching.link_in_turn(|side, at| Some(digest(&sheets[side][at].0.sheet.name)));
    let [gone, come] = SIDES.map(|side| {
        let lines =
            |at: usize| sheets[side][at].1.lines().take(SAMPLE).map(digest).collect::<HashSet<_>>();
        matching.free(side).into_iter().take(SAMPLE).map(|at| (at, lines(at))).collect::<Vec<_>>()
    });
    for (old, was) in &gone {
        let free = come.iter().filter(|(new, _)| matching.is_free(NEW, *new));
        let shares = free.map(|(new, is)| {
            (was.intersection(is).count() * 100 / was.len().max(is.len()).max(1), *new)
        });
        if let Some((51.., new)) = shares.max() {
            matching.link([*old, new]);
        }
    }
    let pairs = matching.in_order_of(NEW).into_iter().map(|link| {
        let at = SIDES.map(|side| link.at(side));
        let [old, new] = SIDES.map(|side| {
            at[side].map(|at| std::mem::take(&mut sheets[side][at])).unwrap_or_default()
        });
        let mut both =
            SheetPair { kind: kind_of(at), versions: [old.0, new.0], texts: [old.1, new.1] };
        if pair.options.header.is_none() {
            both.agree_on_header();
        }
        both
    });
    (pairs.collect(), matching.is_reordered())
}

/// Writes the old version's formulas as they would be after the rows, columns and sheets have moved.
pub fn follow_references(pair: &Pair, sheets: &mut [SheetPair]) -> Result<Replaced> {
    if !sheets.iter().any(SheetPair::has_formulas) {
        return Ok(None);
    }
    let (mut all, mut replaced) = (AllMoves::default(), None);
    for sheet in sheets.iter().filter(|it| it.kind == ChangeKind::Modified) {
        let moves = sheet.moves(pair)?;
        sheet.note_replaced(&moves, &mut replaced);
        all.insert(sheet.versions[OLD].sheet.name.to_lowercase(), moves);
    }
    let all = [all, AllMoves::default()];
    for sheet in sheets.iter_mut().filter(|it| it.has_formulas()) {
        sheet.texts = for_both(sheet.texts[NEW].len(), |side| {
            let version = &sheet.versions[side];
            version
                .written(&|formula| references::followed(formula, &version.sheet.name, &all[side]))
        });
    }
    Ok(replaced)
}

/// What the table comparison needs to know of a sheet.
pub fn written<'a>(pair: &Pair, versions: &[Rendered; 2], texts: [&'a str; 2]) -> Written<'a> {
    let [old, new] = versions.each_ref().map(|it| &it.sheet);
    let has_all = |key: &&Vec<String>| {
        let has =
            |it: &Rendered, name| it.head.header.as_ref().is_some_and(|names| names.contains(name));
        versions.iter().all(|it| key.iter().all(|name| has(it, name)))
    };
    let own_key = Some(&new.key).filter(|key| !key.is_empty());
    Written {
        texts,
        titles: versions.each_ref().map(|it| it.head.titles.len()),
        has_header: versions.iter().any(|it| it.head.header.is_some()),
        key: pair.options.key.as_ref().filter(has_all).or(own_key.filter(has_all)).cloned(),
        is_ordered: !old.is_unordered && !new.is_unordered,
        origin: None,
    }
}

impl SheetPair {
    fn has_formulas(&self) -> bool {
        self.versions.iter().any(|it| it.sheet.has_formulas)
    }

    /// Both have a header or neither has. One that stands among the other's data was misjudged.
    fn agree_on_header(&mut self) {
        let [old, new] = &self.versions;
        if old.rows().next().is_none()
            || new.rows().next().is_none()
            || old.head.header == new.head.header
        {
            return;
        }
        let first = |it: &Rendered, skipped| {
            let rows = it.rows().skip(it.head.titles.len() + skipped).take(SAMPLE);
            rows.map(|row| row.texts(it.sheet.width, Cell::shown)).collect::<Vec<_>>()
        };
        let is_data = |own: &Rendered, other| {
            own.head.header.as_ref().is_some_and(|it| first(other, 1).contains(it))
        };
        let are_alike = first(old, 0).first() == first(new, 0).first();
        let both_have = old.head.header.is_some() && new.head.header.is_some();
        let has_header = are_alike || both_have && !is_data(old, new) && !is_data(new, old);
        for (version, text) in self.versions.iter_mut().zip(&mut self.texts) {
            if version.head.header.is_some() != has_header {
                version.set_header(has_header);
                *text = version.written(&references::shape);
            }
        }
    }

    fn moves(&self, pair: &Pair) -> Result<Moves> {
        let [old, new] = &self.versions;
        let (rows, columns) = match self.texts.each_ref().map(String::as_str) {
            [was, is] if was == is => {
                let alike = |count| (0..count).map(|at| [at, at]).collect();
                (alike(old.rows().count().saturating_sub(old.head.rows)), alike(old.sheet.width))
            }
            texts => {
                table::Changes::of_written(pair, written(pair, &self.versions, texts))?.pairs()
            }
        };
        // Titles are counted from the header up, since a new one usually comes on top.
        let [was, is] = [old, new]
            .map(|it| it.rows().take(it.head.rows).map(|row| row.number).collect::<Vec<_>>());
        let heads = was.into_iter().rev().zip(is.into_iter().rev()).map(<[u64; 2]>::from);
        let rows = heads.chain(rows.into_iter().map(|[was, is]| [old.number(was), new.number(is)]));
        let columns = columns.into_iter().map(|pair| pair.map(|index| index as u64 + 1));
        Ok(Moves {
            new_name: new.sheet.name.clone(),
            rows: Axis::new(rows.collect(), old.rows().last().map_or(0, |row| row.number)),
            columns: Axis::new(columns.collect(), old.sheet.width as u64),
        })
    }

    fn note_replaced(&self, moves: &Moves, replaced: &mut Replaced) {
        let [old, new] = &self.versions;
        let now: Vec<_> = new.rows().collect();
        for row in old.rows() {
            let found = moves
                .rows
                .partner(row.number)
                .and_then(|it| now.binary_search_by_key(&it, |row| row.number).ok());
            let Some(partner) = found.map(|at| now[at]) else { continue };
            let mut cells = vec![Cell::default(); new.sheet.width];
            partner.spread(&mut cells);
            for (column, was) in row.cells().filter(|(_, cell)| !cell.formula.is_empty()) {
                // A column that was renamed and lost its formulas is matched with none, but has kept its place.
                let own = column as u64 + 1;
                let column = moves
                    .columns
                    .partner(own)
                    .or((old.sheet.width == new.sheet.width).then_some(own));
                let Some(column) = column.map(|it| it as usize - 1) else { continue };
                let Some(is) =
                    cells.get(column).filter(|it| it.formula.is_empty() && !it.value.is_empty())
                else {
                    continue;
                };
                let told = || {
                    let (name, kind) = (&new.sheet.name, if is.is_text { "the text " } else { "" });
                    let [from, to] = [was.formula, is.shown()].map(|it| clip(it, 40));
                    (
                        format!(
                            "{name}!{}{} went from {from} to {kind}{to}",
                            letters(column),
                            partner.number
                        ),
                        0,
                    )
                };
                replaced.get_or_insert_with(told).1 += 1;
            }
        }
    }
}
