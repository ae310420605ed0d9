//! Two versions of a PDF. Words are compared across pages, so text that only flows onto another page is no change.

use std::ops::Range;
use std::time::{Duration, Instant};

use belay_protocol::Result;
use belay_protocol::compare::{Difference, PageChanges, PageRequest};
use belay_protocol::pdfs::{ComparedPage, PdfChanges, WordEdit};
use belay_protocol::words::counted;
use foldhash::HashMap;
use hayro::RenderCache;
use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::Pdf;
use serde_json::json;
use similar::{Algorithm, DiffTag};

use super::fingerprint::Fingerprints;
use super::words::{self, Word};
use super::{CUT_SHORT, is_cut_short, open, render};
use crate::align::{Matching, NEW, OLD, SIDE_NAMES, SIDES, best_pairs, digest, for_both, gaps};
use crate::compare::{self, Comparison, Extras, Pair, json, kind_of};
use crate::reading::guarded;

/// Of the worker's 20 seconds: for finding words that stayed, and for drawing pages whose words are the same.
const DIFF_TIME: Duration = Duration::from_secs(3);
const DRAWING_TIME: Duration = Duration::from_secs(8);
/// Words shown on each side of an edit.
const CONTEXT: usize = 6;
/// A stretch with more pairs of pages than this is paired in place.
const MAX_PAIRS: usize = 1_000_000;

#[derive(Default)]
struct Version {
    pdf: Option<Pdf>,
    fingerprints: Vec<u64>,
    extras: Extras,
}

/// The words of a stretch of pages, each with the index of its page.
type Words<'a> = Vec<(usize, &'a Word)>;

struct Changes<'a> {
    pair: Pair<'a>,
    pages: Vec<ComparedPage>,
    unshown: Vec<String>,
    problems: Vec<String>,
}

pub(super) fn compare<'a>(pair: &Pair<'a>) -> Result<Box<dyn Comparison + 'a>> {
    let versions = pair.read(|_, bytes| {
        if bytes.is_empty() {
            return Ok(Version::default());
        }
        let pdf = open(bytes.into())?;
        let mut digests = Fingerprints::new(&pdf);
        let fingerprints = pdf.pages().iter().map(|page| digests.page(page)).collect();
        Ok(Version { fingerprints, extras: digests.extras(), pdf: Some(pdf) })
    })?;
    let whole = versions.each_ref().map(|version| 0..version.fingerprints.len());
    let mut same = Matching::new(whole.clone().map(|pages| pages.end));
    same.link_unique(|side, page| versions[side].fingerprints[page]);
    same.link_neighbours(|side, page| versions[side].fingerprints[page]);
    let stretches: Vec<_> = gaps(whole, same.pairs_in_order()).map(|(gap, _)| gap).collect();

    let read = |side: usize| {
        let (cache, pages) =
            (InterpreterCache::new(), versions[side].pdf.as_ref().map_or(&[][..], |it| it.pages()));
        let wanted = stretches.iter().flat_map(|stretch| stretch[side].clone());
        Ok(wanted.map(|page| (page, words::of(&pages[page], &cache))).collect::<HashMap<_, _>>())
    };
    let [old, new] =
        for_both(usize::MAX, |side| guarded(|| read(side)).map_err(|why| pair.refusal(side, why)));
    let (words, deadline) = ([old?, new?], Instant::now() + DIFF_TIME);
    let mut pages: Vec<_> =
        stretches.iter().flat_map(|it| compare_stretch(it, &words, deadline)).collect();

    let mut unshown = compare::differing([&versions[OLD].extras, &versions[NEW].extras]);
    let undrawn = drop_those_that_look_alike(&versions, &mut pages);
    unshown.extend((undrawn > 0).then(|| {
        format!(
            "the look of {} with the same words, which took too long to draw",
            counted(undrawn, "page")
        )
    }));
    let cut =
        SIDES.into_iter().filter(|&side| versions[side].pdf.as_ref().is_some_and(is_cut_short));
    let problems =
        cut.map(|side| format!("The {} version {CUT_SHORT}.", SIDE_NAMES[side])).collect();
    Ok(Box::new(Changes { pair: *pair, pages, unshown, problems }))
}

fn compare_stretch(
    stretch: &[Range<usize>; 2],
    by_page: &[HashMap<usize, Vec<Word>>; 2],
    deadline: Instant,
) -> Vec<ComparedPage> {
    let words: [Words; 2] = SIDES.map(|side| {
        stretch[side]
            .clone()
            .flat_map(|page| by_page[side][&page].iter().map(move |word| (page, word)))
            .collect()
    });
    let [old, new] = words
        .each_ref()
        .map(|words| words.iter().map(|(_, word)| digest(&word.text)).collect::<Vec<_>>());
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, Some(deadline));
    let steps: Vec<_> = steps.iter().map(|step| step.as_tag_tuple()).collect();

    let mut shared = HashMap::<[usize; 2], u32>::default();
    for (_, old, new) in steps.iter().filter(|step| step.0 == DiffTag::Equal) {
        old.clone().zip(new.clone()).for_each(|(old, new)| {
            *shared.entry([words[OLD][old].0, words[NEW][new].0]).or_default() += 1
        });
    }
    let mut pages = pair_pages(stretch, &shared);
    let places = SIDES.map(|side| {
        let numbers = pages
            .iter()
            .enumerate()
            .filter_map(|(at, page)| Some(([page.old, page.new][side]? as usize - 1, at)));
        numbers.collect::<HashMap<_, _>>()
    });
    for (_, old, new) in steps.into_iter().filter(|step| step.0 != DiffTag::Equal) {
        let runs = [old, new];
        // An edit is cut where its words are on different pages. Its first removed and first added words stay together.
        let mut parts = SIDES.map(|side| {
            words[side][runs[side].clone()].chunk_by(|one, next| one.0 == next.0).peekable()
        });
        let mut ends = runs.clone().map(|run| run.start);
        while let Some(place) =
            SIDES.into_iter().filter_map(|side| Some(places[side][&parts[side].peek()?[0].0])).min()
        {
            let taken = SIDES.map(|side| {
                parts[side].next_if(|part| places[side][&part[0].0] == place).unwrap_or_default()
            });
            let side = if taken[NEW].is_empty() { OLD } else { NEW };
            let (start, end) = (ends[side], ends[side] + taken[side].len());
            let [before, after] =
                [start.saturating_sub(CONTEXT)..start, end..words[side].len().min(end + CONTEXT)]
                    .map(|it| joined(&words[side][it]));
            let page = &mut pages[place];
            page.edits.push(WordEdit {
                before,
                old: joined(taken[OLD]),
                new: joined(taken[NEW]),
                after,
            });
            page.removed.extend(taken[OLD].iter().map(|(_, word)| word.area));
            page.added.extend(taken[NEW].iter().map(|(_, word)| word.area));
            ends = SIDES.map(|side| ends[side] + taken[side].len());
        }
    }
    pages
}

/// Pages go together by how many words that stayed they share, and else by their place.
fn pair_pages(stretch: &[Range<usize>; 2], shared: &HashMap<[usize; 2], u32>) -> Vec<ComparedPage> {
    let ([old, new], lengths) =
        (stretch.clone().map(|it| it.start), stretch.clone().map(|it| it.len()));
    let pairs = match lengths[OLD] * lengths[NEW] <= MAX_PAIRS {
        true => best_pairs(lengths, |was, is| {
            Some(1 + 2 * shared.get(&[old + was, new + is]).unwrap_or(&0))
        }),
        false => (0..lengths[OLD].min(lengths[NEW])).map(|at| [at, at]).collect(),
    };
    let page = |indexes: [Option<usize>; 2]| {
        let [old, new] = indexes.map(|index| Some(index? as u32 + 1));
        ComparedPage { old, new, edits: Vec::new(), removed: Vec::new(), added: Vec::new() }
    };
    let mut pages = Vec::new();
    for ([gone, come], pair) in
        gaps(stretch.clone(), pairs.into_iter().map(|[was, is]| [old + was, new + is]))
    {
        let alone = gone.map(|it| [Some(it), None]).chain(come.map(|it| [None, Some(it)]));
        pages.extend(alone.chain(pair.map(|pair| pair.map(Some))).map(page));
    }
    pages
}

fn joined(words: &[(usize, &Word)]) -> String {
    words.iter().map(|(_, word)| &word.text[..]).collect::<Vec<_>>().join(" ")
}

/// Gives how many of the pages with the same words there was no time to draw. They are dropped too.
fn drop_those_that_look_alike(versions: &[Version; 2], pages: &mut Vec<ComparedPage>) -> usize {
    let doubtful =
        |page: &ComparedPage| Some([page.old?, page.new?]).filter(|_| page.edits.is_empty());
    let (wanted, began): (Vec<_>, _) =
        (pages.iter().filter_map(doubtful).collect(), Instant::now());
    let [old, new] = for_both(usize::MAX, |side| {
        let (cache, all) =
            (RenderCache::new(), versions[side].pdf.as_ref().map_or(&[][..], |it| it.pages()));
        let pixels = |numbers: &[u32; 2]| {
            let drawn = guarded(|| Ok(render(&all[numbers[side] as usize - 1], 1.0, &cache)));
            drawn.ok().map(|it| digest((it.width(), it.data_as_u8_slice())))
        };
        wanted.iter().take_while(|_| began.elapsed() < DRAWING_TIME).map(pixels).collect::<Vec<_>>()
    });
    let mut differ = old.iter().zip(&new).map(|(old, new)| old != new || old.is_none());
    pages.retain(|page| doubtful(page).is_none() || differ.next() == Some(true));
    wanted.len() - old.len().min(new.len())
}

impl Comparison for Changes<'_> {
    fn differences(&self) -> Vec<Difference> {
        let mut differences = Vec::new();
        for page in &self.pages {
            let number = page.new.or(page.old).unwrap_or_default();
            let mut add = |kind, place: String, texts: [Option<&str>; 2]| {
                let ([old, new], id) = (texts.map(json), self.pair.id((differences.len(), texts)));
                differences.push(Difference {
                    id,
                    kind,
                    place,
                    at: json(json!({ "page": number })),
                    old,
                    new,
                });
            };
            for WordEdit { old, new, .. } in &page.edits {
                let texts = [old, new].map(|text| Some(&text[..]).filter(|text| !text.is_empty()));
                add(kind_of(texts), format!("page {number}"), texts);
            }
            if page.edits.is_empty() {
                let how =
                    if page.old.is_some() && page.new.is_some() { ", how it looks" } else { "" };
                add(kind_of([page.old, page.new]), format!("page {number}{how}"), [None; 2]);
            }
        }
        differences
    }

    fn show(&self, _: PageRequest) -> PageChanges {
        PageChanges::Pdf(PdfChanges { pages: self.pages.clone() })
    }

    fn problems(&self) -> Vec<String> {
        self.problems.clone()
    }

    fn unshown(&self) -> Vec<String> {
        self.unshown.clone()
    }
}
