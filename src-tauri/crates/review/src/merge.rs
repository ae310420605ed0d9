//! Carries a past change, or its inverse, over to a file as it is now.

use crate::fold::{Cause, fold_lines, shift};
use crate::hunk::origins_of;
use crate::lines::{align, moved};
use crate::{
    Context, Edit, Entry, File, FileState, Hunk, Lines, Origin, Origins, RelPath, Result, Side,
    Texts, Transition, diff,
};

/// Makes `change` on `current`, which has gone its own way since `step` left the file as `change.before`.
/// Gives nothing if later edits overlap it.
pub(crate) fn carry(
    context: &Context,
    change: &Transition,
    step: i64,
    current: &FileState,
) -> Result<Option<FileState>> {
    let Transition { path, before: from, after: to } = change;
    if (&current.base, &current.disk) == (&from.base, &from.disk) {
        return Ok(Some((**to).clone()));
    }
    let stayed = from.ids();
    let returning: Vec<_> = to.hunks.iter().filter(|hunk| !stayed.contains(&hunk.id)).collect();
    let origins = origins_of(returning.iter().copied());
    let mut state = current.clone();
    for side in [Side::Base, Side::Disk].into_iter().filter(|&side| change.moves(side)) {
        let later = || context.texts.history.versions(path, side, step);
        let Some(merged) =
            merge(path, from.side(side), to.side(side), state.side(side), later, context.texts)?
        else {
            return Ok(None);
        };
        let with_origins = |(edit, source): (Edit, Edit)| {
            (edit, origins_at(&returning, side, &source).unwrap_or(origins.clone()))
        };
        let edits = merged.edits.map(|edits| edits.into_iter().map(with_origins).collect());
        state = shift(
            path,
            &state,
            side,
            merged.entry,
            Cause { origins: &origins, edits },
            context.texts,
        )?;
    }
    for hunk in state.hunks.iter_mut().filter(|hunk| hunk.origins.is_empty()) {
        hunk.origins.insert(Origin::Operation(context.viewer.session));
    }
    Ok(Some(state))
}

/// The origins of the hunks that lie where `source` puts its lines.
fn origins_at(hunks: &[&Hunk], side: Side, source: &Edit) -> Option<Origins> {
    let lines = |hunk: &Hunk| {
        hunk.edit().map(|edit| if side == Side::Base { edit.old.clone() } else { edit.new.clone() })
    };
    let touches = |hunk: &&Hunk| {
        lines(hunk)
            .is_some_and(|lines| lines.start <= source.new.end && source.new.start <= lines.end)
    };
    Some(origins_of(hunks.iter().copied().filter(touches))).filter(|origins| !origins.is_empty())
}

struct Merged {
    entry: Entry,
    /// Each edit to the current text, with the edit of the past that it repeats.
    edits: Option<Vec<(Edit, Edit)>>,
}

fn merge(
    path: &RelPath,
    from: &Entry,
    to: &Entry,
    current: &Entry,
    later: impl FnOnce() -> Result<Vec<Entry>>,
    texts: &Texts,
) -> Result<Option<Merged>> {
    let whole = |entry: Entry| Merged { entry, edits: None };
    let (Entry::File(from), Entry::File(to), Entry::File(current)) = (from, to, current) else {
        let is_folder = |entry: &Entry| matches!(entry, Entry::Folder { .. });
        let same =
            |one: &Entry, other: &Entry| one == other || (is_folder(one) && is_folder(other));
        return Ok(if same(current, to) {
            Some(current)
        } else {
            same(current, from).then_some(to)
        }
        .cloned()
        .map(whole));
    };
    let Some(mode) = pick(from.mode, to.mode, current.mode) else { return Ok(None) };
    if [from, to, current].iter().any(|file| file.text.is_none())
        || to.content == from.content
        || to.content == current.content
    {
        let content = pick(from.content, to.content, current.content);
        let file = |content| File { mode, ..*(if content == to.content { to } else { current }) };
        return Ok(content.map(|content| whole(Entry::File(file(content)))));
    }

    let (start, wanted, now) = (texts.lines(from)?, texts.lines(to)?, texts.lines(current)?);
    let ours = diff(&start, &wanted);
    let theirs = if from.content == current.content {
        Vec::new()
    } else {
        compose(path, from, &start, later()?, current, texts)?
    };
    let (mut edits, mut growth) = (Vec::new(), 0);
    for region in align(&ours, &wanted, &theirs, &now) {
        let (target, present) = (wanted.slice(&region.left.lines), now.slice(&region.right.lines));
        if region.left.edits.is_empty() || target == present {
            continue;
        }
        if present != start.slice(&region.middle) {
            return Ok(None);
        }
        let at = moved(&region.right.lines, growth).start;
        let edit = Edit { old: region.right.lines, new: at..at + region.left.lines.len() as u32 };
        growth += edit.growth();
        edits.push((edit, Edit { old: region.middle, new: region.left.lines }));
    }
    let bytes = now
        .spliced(edits.iter().map(|(edit, source)| (edit.old.clone(), wanted.slice(&source.new))));
    Ok(Some(Merged { entry: Entry::File(texts.make(bytes, mode)), edits: Some(edits) }))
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
