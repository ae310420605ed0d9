//! Three-way merge: applies a past change, or its inverse, to a file as it is now.

use std::collections::HashMap;

use belay_ids::StepId;

use crate::fold::{Cause, fold_lines, set_side};
use crate::hunk::origins_of;
use crate::lines::{align, moved};
use crate::rename::LogicalFile;
use crate::{
    ConflictRegion, Context, Edit, Entry, File, FileState, Hunk, HunkId, Lines, Origin, Origins,
    RelPath, Result, Side, Span, Texts, diff,
};

/// A file's new state, or the places where later edits overlap the change.
pub(crate) type MergeResult<T> = std::result::Result<T, Vec<ConflictRegion>>;

/// Applies the change from `from` to `to` to `current`, which is what has become of `from` since `step`.
pub(crate) fn reapply(
    context: &Context,
    [from, to]: [&LogicalFile; 2],
    step: StepId,
    current: &LogicalFile,
) -> Result<MergeResult<LogicalFile>> {
    let sides = |file: &LogicalFile| (file.state.base.clone(), file.state.disk.clone());
    let state = match sides(current) == sides(from) {
        true => to.state.clone(),
        false => match reapply_sides(context, [from, to], step, current)? {
            Ok(state) => state,
            Err(regions) => return Ok(Err(regions)),
        },
    };
    let mut next = current.with_state(state);
    for side in [Side::Base, Side::Disk] {
        let names = [from, to, current].map(|file| file.name(side));
        let id = HunkId::of(("name", names));
        let chosen = || context.choices.get(&id).map(|&take| names[if take { 1 } else { 2 }]);
        let Some(name) = pick(names[0], names[1], names[2]).or_else(chosen) else {
            let [current, wanted] = [&current.state.disk, &next.state.disk].map(Entry::clone);
            return Ok(Err(vec![ConflictRegion { id, current, wanted, lines: None }]));
        };
        *next.name_mut(side) = name.clone();
    }
    // A side that comes into being has the name that the file goes by.
    for side in [Side::Base, Side::Disk] {
        if !current.state.side(side).exists() && to.name(side) == to.name(side.other()) {
            *next.name_mut(side) = next.name(side.other()).clone();
        }
    }
    let by_operation = || Hunk::new(HunkId::of(()), Span::Rename, context.origins());
    let is_as_then = (&next.base_name, &next.disk_name) == (&to.base_name, &to.disk_name);
    let known = if is_as_then { [to, current] } else { [current, to] }.map(|it| it.rename.clone());
    next.rename = (next.base_name != next.disk_name)
        .then(|| known.into_iter().flatten().next().unwrap_or_else(by_operation));
    Ok(Ok(next))
}

/// As [`reapply`], but always by merging, and without the names. The hunks of the past only supply origins.
pub(crate) fn reapply_sides(
    context: &Context,
    [then, wanted]: [&LogicalFile; 2],
    step: StepId,
    current: &LogicalFile,
) -> Result<MergeResult<FileState>> {
    let (path, from, to, current) =
        (&current.disk_name, &then.state, &wanted.state, &current.state);
    let stayed = from.ids();
    let returning: Vec<_> = to.hunks.iter().filter(|hunk| !stayed.contains(&hunk.id)).collect();
    let mut state = current.clone();
    for side in
        [Side::Base, Side::Disk].into_iter().filter(|&side| from.side(side) != to.side(side))
    {
        let later = || {
            let versions = context.texts.versions_since(then.name(side), side, step)?;
            Ok(versions.into_iter().map(|version| version.entry).collect())
        };
        let entries = [from, to, &state].map(|it| it.side(side));
        let merged = match merge(context, path, entries, later)? {
            Ok(merged) => merged,
            Err(regions) => return Ok(Err(regions)),
        };
        // Text that is written to the disk needs an author, or it could pass for the user's and be accepted.
        let signed = |origins: Origins| {
            if origins.is_empty() && side == Side::Disk { context.origins() } else { origins }
        };
        let is_replaced =
            merged.edits.is_none() && merged.entry.content() != state.side(side).content();
        let mut origins =
            signed(if is_replaced { to.origins() } else { origins_of(returning.iter().copied()) });
        // What has been accepted since is pending again too, and could be anyone's.
        if is_replaced && side == Side::Base && state.base.content() != from.base.content() {
            origins.insert(Origin::Outside);
        }
        let with_origins = |(edit, source): (Edit, Edit)| {
            let near =
                origins_of(returning.iter().copied().filter(|it| reaches(it, side, &source, 1)));
            let within = origins_of(to.hunks.iter().filter(|hunk| reaches(hunk, side, &source, 0)));
            (edit, if near.is_empty() { &origins | &within } else { &near | &within })
        };
        let edits = merged.edits.map(|edits| edits.into_iter().map(with_origins).collect());
        let cause = Cause { origins: &origins, edits };
        state = set_side(path, &state, side, merged.entry, cause, context.texts)?;
    }
    // A change of origins alone.
    if (&from.base, &from.disk) == (&to.base, &to.disk) {
        let earlier: HashMap<_, _> = to.hunks.iter().map(|hunk| (hunk.id, hunk)).collect();
        for hunk in &mut state.hunks {
            hunk.origins = earlier.get(&hunk.id).map_or(&hunk.origins, |it| &it.origins).clone();
        }
    }
    for hunk in state.hunks.iter_mut().filter(|hunk| hunk.origins.is_empty()) {
        hunk.origins = context.origins();
    }
    Ok(Ok(state))
}

/// Whether the hunk lies where `source` puts its lines or, with a `margin` of 1, next to there.
fn reaches(hunk: &Hunk, side: Side, source: &Edit, margin: u32) -> bool {
    let lines = hunk.edit().map(|edit| if side == Side::Base { &edit.old } else { &edit.new });
    lines.map_or(hunk.span == Span::Whole, |lines| {
        lines.start < source.new.end + margin && source.new.start < lines.end + margin
    })
}

struct Merged {
    entry: Entry,
    /// Each edit to the current text, with the edit of the past that it repeats.
    edits: Option<Vec<(Edit, Edit)>>,
}

fn merge(
    context: &Context,
    path: &RelPath,
    [from, to, current]: [&Entry; 3],
    later: impl FnOnce() -> Result<Vec<Entry>>,
) -> Result<MergeResult<Merged>> {
    let whole = |entry: Option<Entry>| {
        let region = ConflictRegion::whole(path, current, to);
        let chosen =
            || context.choices.get(&region.id).map(|&take| if take { to } else { current }.clone());
        let entry = entry.or_else(chosen);
        Ok(entry.map(|entry| Merged { entry, edits: None }).ok_or_else(|| vec![region]))
    };
    let (Entry::File(was), Entry::File(wanted), Entry::File(now)) = (from, to, current) else {
        let is_folder = |entry: &Entry| matches!(entry, Entry::Folder { .. });
        if is_folder(from) && is_folder(to) {
            // The permissions of a folder that has gone since are of no account.
            let is_gone = !is_folder(current);
            return whole(if is_gone { Some(current) } else { pick(from, to, current) }.cloned());
        }
        let same = |one: &Entry, other: &Entry| {
            // Older steps know no owners, and those are no reason to keep a file.
            let plain = |entry: &Entry| entry.with_attributes(Default::default());
            plain(one) == plain(other) || (is_folder(one) && is_folder(other))
        };
        let entry = same(current, to).then_some(current).or(same(current, from).then_some(to));
        return whole(entry.cloned());
    };
    let mode = pick(was.mode, wanted.mode, now.mode);
    let Some(permissions) = mode.zip(pick(was.attributes, wanted.attributes, now.attributes))
    else {
        return whole(None);
    };
    if [was, wanted, now].iter().any(|file| file.text.is_none())
        || [was.content, now.content].contains(&wanted.content)
    {
        let file = |content| {
            let file = if content == wanted.content { wanted } else { now };
            Entry::File(file.with_permissions(permissions))
        };
        return whole(pick(was.content, wanted.content, now.content).map(file));
    }

    let texts = context.texts;
    let (start, wanted_text, text) = (texts.lines(was)?, texts.lines(wanted)?, texts.lines(now)?);
    let ours = diff(&start, &wanted_text);
    let theirs = if was.content == now.content {
        Vec::new()
    } else {
        compose(path, was, &start, later()?, now, texts)?
    };
    let (mut edits, mut regions, mut growth) = (Vec::new(), Vec::new(), 0);
    for region in align(&ours, &wanted_text, &theirs, &text) {
        let (target, present) =
            (wanted_text.slice(&region.left.lines), text.slice(&region.right.lines));
        if region.left.edits.is_empty() || target == present {
            continue;
        }
        if present != start.slice(&region.middle) {
            let id = HunkId::of((path, region.middle.start, present, target));
            let choice = context.choices.get(&id);
            if choice.is_none() {
                let lines =
                    Some(Edit { old: region.right.lines.clone(), new: region.left.lines.clone() });
                let (current, wanted) = (current.clone(), to.clone());
                regions.push(ConflictRegion { id, current, wanted, lines });
            }
            if choice != Some(&true) {
                continue;
            }
        }
        let at = moved(&region.right.lines, growth).start;
        let edit = Edit { old: region.right.lines, new: at..at + region.left.lines.len() as u32 };
        growth += edit.growth();
        edits.push((edit, Edit { old: region.middle, new: region.left.lines }));
    }
    if !regions.is_empty() {
        return Ok(Err(regions));
    }
    let bytes = text.spliced(
        edits.iter().map(|(edit, source)| (edit.old.clone(), wanted_text.slice(&source.new))),
    );
    Ok(Ok(Merged { entry: Entry::File(texts.make_with(bytes, permissions)), edits: Some(edits) }))
}

/// A three-way merge of one value.
fn pick<T: PartialEq>(from: T, to: T, current: T) -> Option<T> {
    if from == to || current == to { Some(current) } else { (current == from).then_some(to) }
}

/// The edits from `from` to `current`, by way of the versions in between. Unlike one diff, that keeps two edits
/// apart that only happen to be neighbours.
fn compose(
    path: &RelPath,
    from: &File,
    start: &Lines,
    later: Vec<Entry>,
    current: &File,
    texts: &Texts,
) -> Result<Vec<Edit>> {
    let (mut hunks, mut previous, mut previous_id) = (Vec::new(), start.clone(), from.content);
    for file in later.iter().filter_map(Entry::text).chain([current]) {
        if file.content == previous_id {
            continue;
        }
        let next = texts.lines(file)?;
        let edits: Vec<_> =
            diff(&previous, &next).into_iter().map(|edit| (edit, Origins::new())).collect();
        hunks = if file.content == from.content {
            Vec::new()
        } else {
            fold_lines(path, start, &next, &hunks, &edits)
        };
        (previous, previous_id) = (next, file.content);
    }
    Ok(hunks.iter().filter_map(Hunk::edit).cloned().collect())
}
