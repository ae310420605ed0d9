//! What stays staged after a commit.

use crate::lines::align;
use crate::{Entry, File, Result, Texts, diff};

/// What the index must hold for the `staged` work to stay staged once `head` has become `committed`, and whether the
/// two overlap. Where they do, the commit's lines win.
pub fn restage([head, committed, staged]: [&Entry; 3], texts: &Texts) -> Result<(Entry, bool)> {
    let (Entry::File(was), Entry::File(new), Entry::File(kept)) = (head, committed, staged) else {
        return Ok((committed.clone(), staged != head && staged != committed));
    };
    let mode = if new.mode == was.mode { kept.mode } else { new.mode };
    if new.content == was.content {
        return Ok((Entry::File(File { mode, ..*kept }), false));
    }
    let is_apart = ![was.content, new.content].contains(&kept.content);
    if !is_apart || [was, new, kept].iter().any(|file| file.text.is_none()) {
        return Ok((Entry::File(File { mode, ..*new }), is_apart));
    }
    let (start, ours, theirs) = (texts.lines(was)?, texts.lines(new)?, texts.lines(kept)?);
    let mut regions = align(&diff(&start, &ours), &ours, &diff(&start, &theirs), &theirs);
    regions.retain(|region| !region.left.edits.is_empty());
    let overlaps = regions.iter().any(|region| {
        !region.right.edits.is_empty()
            && ours.slice(&region.left.lines) != theirs.slice(&region.right.lines)
    });
    let edits = regions.iter().map(|it| (it.right.lines.clone(), ours.slice(&it.left.lines)));
    Ok((Entry::File(texts.make(theirs.spliced(edits), mode)), overlaps))
}
